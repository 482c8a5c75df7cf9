//! What the standards hold, and the mapping between any two.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use rcsf_skeleton::{Joint, JointKind, Part, Standard as Table, StandardJoint};
use serde::{Serialize, Serializer};

use crate::Standard;

/// A standard in a few figures.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StandardSummary {
    /// Such as `ue5`.
    pub name: String,
    /// Such as `Unreal Engine 5 mannequin`.
    pub title: String,
    /// How many joints it lists.
    pub joints: usize,
    /// How many of those are RCSF joints.
    pub with_role: usize,
    /// How many a character must have.
    pub required: usize,
}

/// One joint that a standard lists.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListedJoint {
    /// The standard's name for it.
    pub name: String,
    /// Its parent's name.
    pub parent: Option<String>,
    /// The RCSF joint that it is.
    pub role: Option<Joint>,
    /// Whether a character must have it.
    pub required: bool,
}

/// How the joints of two standards answer to each other.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mapping {
    /// The first standard's name.
    pub from: String,
    /// The second's.
    pub to: String,
    /// How far apart the two are.
    pub tier: Tier,
    /// The first's joints in its order, and then those that only the second has.
    pub joints: Vec<MappedJoint>,
}

/// A joint of one standard or of both.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MappedJoint {
    /// The RCSF joint that it is.
    pub role: Option<Joint>,
    /// Its name in the first standard.
    pub from: Option<String>,
    /// Its name in the second.
    pub to: Option<String>,
}

/// RCSF's conversion tier. It describes names and hierarchy only, not axes or poses. In JSON it is its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Tier {
    /// The joints that both have hang directly from each other, in the same way.
    StructuralAlignment = 1,
    /// They have the same hierarchy, but with joints between them that only one standard has.
    SemanticTranslation = 2,
    /// Their hierarchies differ, or one is a set of optional roles and the other a fixed skeleton.
    AbstractionBridging = 3,
    /// One takes its joints from a statistical body model, and the other does not.
    ParadigmTranslation = 4,
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self {
            Self::StructuralAlignment => "structural alignment",
            Self::SemanticTranslation => "semantic translation",
            Self::AbstractionBridging => "abstraction bridging",
            Self::ParadigmTranslation => "paradigm translation",
        };
        write!(f, "{}, {name}", *self as u8)
    }
}

impl Serialize for Tier {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(*self as u8)
    }
}

impl Standard {
    /// Its title and its counts of joints.
    pub fn summary(&self) -> StandardSummary {
        let joints = self.joints();
        StandardSummary {
            name: self.table.name.clone(),
            title: self.table.title.clone(),
            joints: joints.len(),
            with_role: joints.iter().filter(|joint| joint.role.is_some()).count(),
            required: joints.iter().filter(|joint| joint.required).count(),
        }
    }

    /// Its joints, each after its parent.
    pub fn joints(&self) -> Vec<ListedJoint> {
        let rows = &self.table.joints;
        let listed = |row: &StandardJoint| ListedJoint {
            name: row.name.clone(),
            parent: row.parent.map(|parent| rows[parent].name.clone()),
            role: row.role,
            required: row.required,
        };
        rows.iter().filter(|row| row.kind != JointKind::Node).map(listed).collect()
    }

    /// Pairs its joints with another's.
    ///
    /// ```
    /// use rcsf::Standard;
    ///
    /// let mapping = Standard::named("mixamo")?.mapping_to(&Standard::named("ue5")?);
    /// let hips = mapping.joints.iter().find(|joint| joint.from.as_deref() == Some("mixamorig:Hips"));
    /// assert_eq!(hips.unwrap().to.as_deref(), Some("pelvis"));
    /// # Ok::<(), rcsf::Error>(())
    /// ```
    pub fn mapping_to(&self, other: &Self) -> Mapping {
        let (from, to) = (spelled_out(&self.table, &other.table), spelled_out(&other.table, &self.table));
        let (forth, back) = partners(&from, &to);
        let own = from
            .joints
            .iter()
            .zip(&forth)
            .map(|(row, partner)| (Some(row), partner.map(|at| &to.joints[at])));
        let added =
            to.joints.iter().zip(&back).filter(|pair| pair.1.is_none()).map(|pair| (None, Some(pair.0)));
        let joints = own.chain(added).filter_map(|(a, b)| {
            let role = a.or(b).filter(|row| row.kind != JointKind::Node)?.role;
            let name = |row: &StandardJoint| row.name.clone();
            Some(MappedJoint { role, from: a.map(name), to: b.map(name) })
        });
        let tier = tier(&from, &to, &forth, &back);
        Mapping { from: from.name.clone(), to: to.name.clone(), tier, joints: joints.collect() }
    }
}

/// A standard that takes any RCSF name has the other's extended joints too.
fn spelled_out<'a>(table: &'a Table, other: &Table) -> Cow<'a, Table> {
    if !table.grammar {
        return Cow::Borrowed(table);
    }
    let roles = other.joints.iter().filter_map(|joint| joint.role);
    Cow::Owned(table.with_grammar(Joint::named().into_iter().chain(roles)))
}

/// What makes two rows the same joint.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Role(Joint),
    Root,
    Name(&'a str),
}

/// For each row of either table, the other's row that is the same joint.
fn partners(from: &Table, to: &Table) -> (Vec<Option<usize>>, Vec<Option<usize>>) {
    fn identity(row: &StandardJoint) -> Identity<'_> {
        let roleless = if row.kind == JointKind::Root { Identity::Root } else { Identity::Name(&row.name) };
        row.role.map_or(roleless, Identity::Role)
    }
    let mut unpaired: HashMap<Identity<'_>, Vec<usize>> = HashMap::new();
    for (index, row) in to.joints.iter().enumerate().rev() {
        unpaired.entry(identity(row)).or_default().push(index);
    }
    let forth: Vec<Option<usize>> =
        from.joints.iter().map(|row| unpaired.get_mut(&identity(row))?.pop()).collect();
    let mut back = vec![None; to.joints.len()];
    for (index, partner) in forth.iter().enumerate() {
        partner.inspect(|&partner| back[partner] = Some(index));
    }
    (forth, back)
}

/// For each row, the nearest row above it that has a partner.
fn paired_parents(table: &Table, partners: &[Option<usize>]) -> Vec<Option<usize>> {
    let mut found: Vec<Option<usize>> = Vec::new();
    for row in &table.joints {
        found.push(row.parent.and_then(|parent| partners[parent].map_or(found[parent], |_| Some(parent))));
    }
    found
}

fn tier(from: &Table, to: &Table, forth: &[Option<usize>], back: &[Option<usize>]) -> Tier {
    if from.body_model != to.body_model {
        return Tier::ParadigmTranslation;
    }
    if from.complete != to.complete {
        return Tier::AbstractionBridging;
    }
    let (above_from, above_to) = (paired_parents(from, forth), paired_parents(to, back));
    let tier_of = |(a, b): (usize, usize)| {
        if above_from[a].and_then(|parent| forth[parent]) != above_to[b] {
            Tier::AbstractionBridging
        } else if above_from[a] != from.joints[a].parent || above_to[b] != to.joints[b].parent {
            Tier::SemanticTranslation
        } else {
            Tier::StructuralAlignment
        }
    };
    // A root above the hips, and the IK targets beside them, are no part of the body.
    let is_below_hips =
        |&(row, _): &(usize, usize)| from.joints[row].role.is_some_and(|role| role != Part::Hips.into());
    let pairs = forth.iter().enumerate().filter_map(|(a, &b)| Some((a, b?)));
    pairs.filter(is_below_hips).map(tier_of).max().unwrap_or(Tier::StructuralAlignment)
}
