//! A standard as a TOML table: the form of the built-in ones, and of users' own.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use glam::{DQuat, DVec3, DVec4};
use rcsf_scene::{Error, ErrorKind, Result, SourceSpace, rotation_angle};
use serde::{Deserialize, Serialize};

use super::{Axes, JointKind, Standard, StandardJoint};
use crate::bento::Platform;
use crate::hand::{Layout, SteamVrBone};
use crate::{Joint, Part, Side};

/// The version of the format that is written, and the newest that is read.
const VERSION: u32 = 1;
/// Film rigs have under a thousand joints, and matching takes time with the square of the count.
const MOST_JOINTS: usize = 4096;
/// Rotations are written to six places, which is a ten-thousandth of a degree.
const PLACES: f64 = 1e6;
/// A rotation within this many radians of the one that a reader would assume is not written.
const AS_USUAL: f64 = 1e-5;
/// No joint is this many metres from its body.
const FARTHEST: f64 = 1e6;
const EXAMPLE: &str = "See the table that `rcsf standards` writes with --save-table";

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Head {
    version: Option<u32>,
    name: Option<String>,
    title: Option<String>,
    heading: f64,
    origin: [f64; 3],
    unit: Option<f64>,
    up: Option<String>,
    axes: Axes,
    complete: Option<bool>,
    extras: Option<bool>,
    rebind: Option<bool>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    grammar: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    body_model: bool,
    influences: Option<std::num::NonZeroUsize>,
    declares: Option<String>,
    worn_in: Option<Platform>,
    hand: Option<Layout>,
    #[serde(skip_serializing)]
    joints: toml::Table,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Row {
    parent: Option<String>,
    role: Option<String>,
    kind: Option<JointKind>,
    required: Option<bool>,
    follows: Option<String>,
    starts_at: Option<String>,
    at: Option<[f64; 3]>,
    pose: Option<[f64; 4]>,
    axes: Option<[f64; 4]>,
}

fn invalid(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOption, cause).with_remedy(EXAMPLE)
}

fn point(numbers: [f64; 3]) -> Result<DVec3> {
    Some(DVec3::from(numbers))
        .filter(|point| point.length() < FARTHEST)
        .ok_or_else(|| invalid(format!("{numbers:?} is not a place in metres")))
}

fn rotation(xyzw: [f64; 4]) -> Result<DQuat> {
    let unit = DVec4::from(xyzw).try_normalize().map(DQuat::from_vec4);
    unit.ok_or_else(|| invalid(format!("{xyzw:?} is not a rotation")))
}

fn rounded<const N: usize>(numbers: [f64; N]) -> [f64; N] {
    numbers.map(|number| (number * PLACES).round() / PLACES + 0.0)
}

impl Standard {
    /// Reads a table.
    pub fn parse(text: &str) -> Result<Self> {
        let head: Head = toml::from_str(text).map_err(|error| {
            invalid(error.message().trim()).at_offset(text, error.span().map_or(0, |span| span.start))
        })?;
        if let Some(version) = head.version.filter(|&version| version != VERSION) {
            let cause = format!(
                "it is a standard's table of version {version}, and this rcsf reads version {VERSION}"
            );
            return Err(Error::new(ErrorKind::Unsupported, cause).with_remedy("Update rcsf"));
        }
        if !head.heading.is_finite() {
            return Err(invalid("its heading is not a number of degrees"));
        }
        if head.unit.is_some_and(|unit| !SourceSpace::UNITS.contains(&unit)) {
            return Err(invalid("its unit is not a length in metres"));
        }
        if head.declares.as_deref().is_some_and(|table| !["vrm", "vrm0"].contains(&table)) {
            return Err(invalid("it can only declare the humanoid table of \"vrm\" or \"vrm0\""));
        }
        let name = head.name.unwrap_or_else(|| "custom".to_owned());
        let mut standard = Self {
            title: head.title.unwrap_or_else(|| name.clone()),
            name,
            heading: head.heading,
            origin: point(head.origin)?,
            own_origin: DVec3::ZERO,
            unit: head.unit,
            up: head.up.as_deref().map(str::parse).transpose()?,
            axes: head.axes,
            complete: head.complete.unwrap_or(true),
            extras: head.extras.unwrap_or(true),
            rebind: head.rebind.unwrap_or(true),
            grammar: head.grammar,
            body_model: head.body_model,
            influences: head.influences.map(usize::from),
            declares: head.declares,
            worn_in: head.worn_in,
            hand: head.hand,
            joints: head.worn_in.map(Platform::rows).unwrap_or_default(),
        };
        if head.worn_in.is_some() && !head.joints.is_empty() {
            return Err(invalid("with `worn_in`, its joints are Bento's, and it lists none"));
        }
        let mut rows = HashMap::new();
        for (name, row) in head.joints.into_iter().take(MOST_JOINTS + 1) {
            let joint =
                standard.read_row(&name, row, &rows).map_err(|error| error.at(format!("joint {name:?}")))?;
            rows.insert(name, standard.joints.len());
            standard.joints.push(joint);
        }
        standard.check()?;
        Ok(if standard.grammar { standard.with_grammar(Joint::named()) } else { standard })
    }

    fn read_row(&self, name: &str, row: toml::Value, rows: &HashMap<String, usize>) -> Result<StandardJoint> {
        let row: Row = row.try_into().map_err(|error: toml::de::Error| invalid(error.message().trim()))?;
        let role = |name: Option<String>| {
            name.map(|name| Joint::in_any_case(&name).map_err(|error| invalid(error.to_string()))).transpose()
        };
        let parent = row.parent.map(|parent| {
            rows.get(&parent)
                .copied()
                .ok_or_else(|| invalid(format!("its parent {parent:?} is not listed before it")))
        });
        let parent = parent.transpose()?;
        let mut joint = StandardJoint {
            name: name.to_owned(),
            parent,
            role: role(row.role)?,
            kind: row.kind.unwrap_or_default(),
            required: row.required.unwrap_or_default(),
            follows: role(row.follows)?,
            starts_at: role(row.starts_at)?,
            at: row.at.map(point).transpose()?,
            rests_at: None,
            pose: row.pose.map_or(Ok(self.usual_pose(parent)), rotation)?,
            axes: DQuat::IDENTITY,
            worn: None,
        };
        let above = parent.and_then(|parent| self.lineage(parent).find_map(|above| self.joints[above].role));
        if let Some((own, above)) = joint.role.zip(above)
            && std::iter::successors(above.parent(), |joint| joint.parent()).any(|higher| higher == own)
        {
            return Err(invalid(format!("{own} cannot hang from {above}")));
        }
        joint.axes = row.axes.map_or(Ok(self.usual_axes(&joint)), rotation)?;
        Ok(joint)
    }

    fn usual_pose(&self, parent: Option<usize>) -> DQuat {
        parent.map_or(DQuat::IDENTITY, |parent| self.joints[parent].pose)
    }

    /// Refuses a standard that no body could be given.
    pub fn check(&self) -> Result<()> {
        if self.joints.len() > MOST_JOINTS {
            let error =
                Error::new(ErrorKind::OverBudget, format!("a standard has at most {MOST_JOINTS} joints"));
            return Err(error.with_remedy("Leave out the joints that clips do not move"));
        }
        let mut roles = HashSet::new();
        for joint in &self.joints {
            if let Some(role) = joint.role.filter(|&role| !roles.insert(role)) {
                return Err(
                    invalid(format!("an earlier joint is {role} too")).at(format!("joint {:?}", joint.name))
                );
            }
        }
        if self.grammar && !roles.is_empty() {
            return Err(invalid("with `grammar`, it lists only the joints above the hips"));
        }
        if self.hand.is_some() {
            let of_hand = SteamVrBone::ALL.into_iter().filter_map(|bone| bone.joint(Side::Left));
            let mut followed = self.joints.iter().filter_map(|joint| joint.follows);
            if roles != of_hand.collect()
                || !followed.all(|role| roles.contains(&role))
                || self.worn_in.is_some()
            {
                return Err(invalid(
                    "with `hand`, its roles are \"LeftHand\" and the 24 joints of its digits",
                ));
            }
        } else if !self.grammar && self.row(Part::Hips).is_none() {
            return Err(invalid("none of its joints has the role \"Hips\""));
        }
        Ok(())
    }

    /// Its table, which [`Standard::parse`] reads back. A name that is empty or repeated gets a number.
    pub fn to_table(&self) -> String {
        let head = Head {
            version: Some(VERSION),
            name: Some(self.name.clone()),
            title: Some(self.title.clone()),
            heading: self.heading,
            origin: rounded(self.origin.to_array()),
            unit: self.unit,
            up: self.up.map(|up| up.to_string()),
            axes: self.axes,
            complete: Some(self.complete),
            extras: Some(self.extras),
            rebind: Some(self.rebind),
            grammar: self.grammar,
            body_model: self.body_model,
            influences: self.influences.and_then(std::num::NonZeroUsize::new),
            declares: self.declares.clone(),
            worn_in: self.worn_in,
            hand: self.hand,
            joints: toml::Table::new(),
        };
        let mut text = toml::to_string(&head).unwrap_or_default() + "\n[joints]\n";
        let (mut names, mut taken) = (Vec::<String>::new(), HashSet::from([String::new()]));
        let is_listed =
            |joint: &&StandardJoint| self.worn_in.is_none() && (!self.grammar || joint.role.is_none());
        for (index, joint) in self.joints.iter().take_while(is_listed).enumerate() {
            let numbered = (index..).map(|number| format!("{}#{number}", joint.name));
            let mut candidates = std::iter::once(joint.name.clone()).chain(numbered);
            names.push(candidates.find(|name| taken.insert(name.clone())).unwrap_or_default());
            let unless = |rotation: DQuat, usual: DQuat| {
                (rotation_angle(rotation, usual) > AS_USUAL).then(|| rounded(rotation.to_array()))
            };
            let row = Row {
                parent: joint.parent.map(|parent| names[parent].clone()),
                role: joint.role.map(|role| role.to_string()),
                kind: Some(joint.kind).filter(|&kind| kind != JointKind::Joint),
                required: joint.required.then_some(true),
                follows: joint.follows.map(|role| role.to_string()),
                starts_at: joint.starts_at.map(|role| role.to_string()),
                at: joint.at.map(|at| rounded(at.to_array())),
                pose: unless(joint.pose, self.usual_pose(joint.parent)),
                axes: unless(joint.axes, self.usual_axes(joint)),
            };
            if let Ok(row) = toml::Value::try_from(row) {
                _ = writeln!(text, "{} = {row}", crate::toml_string(&names[index]));
            }
        }
        text
    }
}

/// Text as a TOML string on one line, which also serves as a key.
pub fn toml_string(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}
