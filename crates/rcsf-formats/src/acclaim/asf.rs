//! Reads an ASF: the joints, and what each number of a motion does to them.

use std::collections::HashMap;

use glam::{DQuat, DVec3};
use rcsf_scene::{Asset, Budget, Error, Limit, Node, NodeId, NodeKind, Result, Transform};

use super::{INCH, ROOT, angle_unit, words};
use crate::import::number;
use crate::import::text::Text;

/// A degree of freedom. An axis is 0 for X.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dof {
    Shift(usize),
    Turn(usize),
    Stretch,
}

const DOFS: [(&str, Dof); 7] = [
    ("tx", Dof::Shift(0)),
    ("ty", Dof::Shift(1)),
    ("tz", Dof::Shift(2)),
    ("rx", Dof::Turn(0)),
    ("ry", Dof::Turn(1)),
    ("rz", Dof::Turn(2)),
    ("l", Dof::Stretch),
];

/// How a motion moves one bone.
pub(super) struct Freedom {
    pub node: NodeId,
    /// The axes that its degrees of freedom are along, in the world at rest.
    pub axes: DQuat,
    /// In the order of a motion's numbers, which is also that in which they are applied.
    pub dofs: Vec<Dof>,
}

pub(super) struct Skeleton {
    /// In the file's unit.
    pub asset: Asset,
    /// Metres in that unit, if the file says.
    pub unit: Option<f64>,
    /// Radians in its unit of angle.
    pub angle: f64,
    /// The root's, and then each bone's.
    pub freedoms: Vec<Freedom>,
}

/// A bone, or the root, as the file has it.
struct Record<'a> {
    start: Text<'a>,
    name: &'a str,
    direction: Option<DVec3>,
    length: Option<f64>,
    axis: DVec3,
    axis_order: [usize; 3],
    dofs: Vec<Dof>,
}

impl<'a> Record<'a> {
    fn new(start: Text<'a>) -> Self {
        let (axis, axis_order) = (DVec3::ZERO, [0, 1, 2]);
        Self { start, name: "", direction: None, length: None, axis, axis_order, dofs: Vec::new() }
    }
}

struct File<'a> {
    /// The root first.
    records: Vec<Record<'a>>,
    /// Whether the last record still lacks its `end`.
    in_bone: bool,
    position: DVec3,
    units_in_an_inch: Option<f64>,
    angle: f64,
    /// Each line of the hierarchy.
    families: Vec<(Text<'a>, &'a str)>,
}

pub(super) fn read(bytes: &[u8], budget: &Budget) -> Result<Skeleton> {
    let (decoded, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut text = Text::new(&decoded);
    let dofs = DOFS[..6].iter().map(|row| row.1).collect();
    let root =
        Record { name: ROOT, direction: Some(DVec3::ZERO), length: Some(0.0), dofs, ..Record::new(text) };
    let mut file = File {
        records: vec![root],
        in_bone: false,
        position: DVec3::ZERO,
        units_in_an_inch: None,
        angle: 1.0_f64.to_radians(),
        families: Vec::new(),
    };
    let (mut section, mut has_root) = (String::new(), false);
    while let Some((start, line)) = text.line() {
        let mut words: Vec<&str> = words(line).collect();
        if let Some(name) = words.first().and_then(|word| word.strip_prefix(':')) {
            section = name.to_ascii_lowercase();
            has_root |= section == ROOT;
            words.remove(0);
        }
        let Some((key, values)) = words.split_first() else { continue };
        let key = key.to_ascii_lowercase();
        let read = match section.as_str() {
            "units" => file.unit(&key, values),
            "root" => file.root(&key, values),
            "bonedata" => file.bone(start, &key, values),
            "hierarchy" if !values.is_empty() && !line.starts_with(':') => {
                file.families.push((start, line));
                Ok(())
            }
            _ => Ok(()),
        };
        read.and_then(|()| budget.check(Limit::Nodes, file.records.len() as u64))
            .map_err(|error| error.at(start.place()))?;
        budget.checkpoint("reading", text.at, decoded.len())?;
    }
    if !has_root {
        return Err(Error::corrupt("it has no :root section, so it is not an ASF file")
            .with_remedy("Check that its extension is right, or export it again"));
    }
    // A factor of 1 is what exporters write when they know nothing of the unit.
    let is_ours = decoded.starts_with("# rcsf ");
    let unit = file.units_in_an_inch.filter(|&units| units != 1.0 || is_ours).map(|units| INCH / units);
    file.into_skeleton(unit)
}

fn numbers<const N: usize>(key: &str, values: &[&str]) -> Result<[f64; N]> {
    let parsed: Vec<f64> =
        values.iter().take(N).map_while(|word| number::parse_bounded(word.as_bytes())).collect();
    let count = if N == 1 { "a number" } else { "three numbers" };
    parsed.try_into().map_err(|_| Error::corrupt(format!("{key} must be followed by {count}")))
}

fn axis_order(word: Option<&&str>) -> Result<[usize; 3]> {
    let letters = word.map_or("xyz".to_owned(), |word| word.to_ascii_lowercase());
    let mut order = [0, 1, 2];
    order.sort_by_key(|&axis| letters.find(['x', 'y', 'z'][axis]));
    let is_sound = letters.len() == 3 && "xyz".chars().all(|letter| letters.contains(letter));
    is_sound.then_some(order).ok_or_else(|| Error::corrupt("an axis must end in an order such as XYZ"))
}

fn dofs(values: &[&str]) -> Result<Vec<Dof>> {
    let mut dofs = Vec::new();
    for word in values {
        let dof = DOFS.iter().find(|row| row.0.eq_ignore_ascii_case(word)).map(|row| row.1);
        dofs.push(dof.filter(|dof| !dofs.contains(dof)).ok_or_else(|| {
            Error::corrupt("degrees of freedom must be tx, ty, tz, rx, ry, rz or l, each at most once")
        })?);
    }
    Ok(dofs)
}

impl<'a> File<'a> {
    fn unit(&mut self, key: &str, values: &[&str]) -> Result<()> {
        if key == "length" {
            let [units] = numbers(key, values)?;
            // From a unit of 25 km to one of 25 nm.
            if !(1e-6..=1e6).contains(&units) {
                return Err(Error::corrupt(format!("an inch cannot be {units} units long")));
            }
            self.units_in_an_inch = Some(units);
        } else if key == "angle" {
            let unit = values.first().and_then(|word| angle_unit(word));
            self.angle = unit.ok_or_else(|| Error::corrupt("angle must be followed by deg or rad"))?;
        }
        Ok(())
    }

    fn root(&mut self, key: &str, values: &[&str]) -> Result<()> {
        let root = &mut self.records[0];
        match key {
            "order" => root.dofs = dofs(values)?,
            "axis" => root.axis_order = axis_order(values.last())?,
            "position" => self.position = numbers::<3>(key, values)?.into(),
            "orientation" => root.axis = numbers::<3>(key, values)?.into(),
            _ => {}
        }
        Ok(())
    }

    /// Limits, masses and ids are passed over.
    fn bone(&mut self, start: Text<'a>, key: &str, values: &[&'a str]) -> Result<()> {
        if (key == "begin") == self.in_bone {
            return Err(Error::corrupt("each bone must lie between a begin and an end"));
        }
        let last = self.records.len() - 1;
        let bone = &mut self.records[last];
        match key {
            "begin" => self.records.push(Record::new(start)),
            "name" => bone.name = values.first().copied().unwrap_or_default(),
            "direction" => bone.direction = Some(numbers::<3>(key, values)?.into()),
            "length" => bone.length = Some(numbers::<1>(key, values)?[0]),
            "axis" => {
                (bone.axis, bone.axis_order) = (numbers::<3>(key, values)?.into(), axis_order(values.get(3))?)
            }
            "dof" => bone.dofs = dofs(values)?,
            _ => {}
        }
        self.in_bone = key != "end";
        Ok(())
    }

    /// For each record, its children.
    fn children(&self) -> Result<Vec<Vec<usize>>> {
        let mut by_name = HashMap::new();
        for (index, record) in self.records.iter().enumerate() {
            if record.name.is_empty() || by_name.insert(record.name, index).is_some() {
                return Err(Error::corrupt("this bone has no name of its own").at(record.start.place()));
            }
        }
        let mut children = vec![Vec::new(); self.records.len()];
        let mut is_placed: Vec<bool> = (0..self.records.len()).map(|index| index == 0).collect();
        for &(start, line) in &self.families {
            let fault = |cause: String| Error::corrupt(cause).at(start.place());
            let mut parent = None;
            for name in words(line) {
                let found = by_name.get(name).copied().or(name.eq_ignore_ascii_case(ROOT).then_some(0));
                let index = found.ok_or_else(|| fault(format!("no bone is named {name:?}")))?;
                match parent {
                    None => parent = Some(index),
                    Some(parent) if !std::mem::replace(&mut is_placed[index], true) => {
                        children[parent].push(index)
                    }
                    Some(_) => return Err(fault(format!("{name:?} cannot have another parent"))),
                }
            }
        }
        Ok(children)
    }

    fn into_skeleton(self, unit: Option<f64>) -> Result<Skeleton> {
        let children = self.children()?;
        let (mut asset, mut freedoms) = (Asset::default(), Vec::new());
        let mut is_reached = vec![false; self.records.len()];
        let mut pending = vec![(0, None, self.position)];
        while let Some((index, parent, offset)) = pending.pop() {
            let record = &self.records[index];
            let (direction, length) = record.direction.zip(record.length).ok_or_else(|| {
                Error::corrupt(format!("{:?} lacks a direction or a length", record.name))
                    .at(record.start.place())
            })?;
            let joint = |name, kind, at| Node {
                name,
                kind,
                rest: Transform::from_translation(at),
                ..Node::default()
            };
            let node = asset.add_node(joint(record.name.to_owned(), NodeKind::Bone, offset), parent);
            let end = direction.normalize_or_zero() * length;
            if children[index].is_empty() && index > 0 {
                asset.add_node(joint(format!("{}_End", record.name), NodeKind::EndSite, end), Some(node));
            }
            pending.extend(children[index].iter().rev().map(|&child| (child, Some(node), end)));
            let turns = record.axis_order.map(|axis| turn(axis, record.axis[axis] * self.angle));
            freedoms.push(Freedom { node, axes: turns[2] * turns[1] * turns[0], dofs: record.dofs.clone() });
            is_reached[index] = true;
        }
        if let Some((record, _)) = self.records.iter().zip(is_reached).find(|(_, is_reached)| !is_reached) {
            return Err(Error::corrupt(format!(
                "the :hierarchy does not join {:?} to the root",
                record.name
            ))
            .at(record.start.place())
            .with_remedy("The file may be cut short: copy or export it again"));
        }
        Ok(Skeleton { asset, unit, angle: self.angle, freedoms })
    }
}

pub(super) fn turn(axis: usize, radians: f64) -> DQuat {
    DQuat::from_axis_angle(DVec3::AXES[axis], radians)
}
