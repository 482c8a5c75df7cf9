//! A skeleton standard as data: names, hierarchy, bone axes, facing and rest pose.
//!
//! Rotations and places are in *body space*, in which a body faces +Z with +Y up and its soles at 0, whatever
//! way the standard has it face.

mod built_in;
mod table;

use glam::{DQuat, DVec3};
use rcsf_scene::{Axis, Placement};
use serde::{Deserialize, Serialize};

use crate::bento::{Platform, Stock, StockKind};
use crate::hand::Layout;
use crate::{Joint, Side};
pub use table::toml_string;

/// One skeleton that characters can be converted to.
#[derive(Clone, Debug, PartialEq)]
pub struct Standard {
    /// Such as `ue5`.
    pub name: String,
    /// Such as `Unreal Engine 5 mannequin`.
    pub title: String,
    /// Degrees about +Y from facing +Z.
    pub heading: f64,
    /// The point of the world that a body stands on, in metres.
    pub origin: DVec3,
    /// Where its own character stands, if it is a character's skeleton. Only that character is put back there.
    pub own_origin: DVec3,
    /// Metres in the unit that its files usually have.
    pub unit: Option<f64>,
    /// The up axis that they usually have.
    pub up: Option<Axis>,
    /// The axes of the joints that state none.
    pub axes: Axes,
    /// Whether its clips count on every joint, so that those which a character lacks are added.
    pub complete: bool,
    /// Whether hair, tails and other joints of a character's own may stay.
    pub extras: bool,
    /// Whether a character is put into its rest pose and bound there. Otherwise it keeps its own.
    pub rebind: bool,
    /// Whether every name of the RCSF grammar is one of its joints, beside those that it lists.
    pub grammar: bool,
    /// Whether its joints come from a statistical body model, which rcsf does not evaluate.
    pub body_model: bool,
    /// The most joints that may move one vertex.
    pub influences: Option<usize>,
    /// The standard in whose words its files carry a humanoid table: `vrm` or `vrm0`.
    pub declares: Option<String>,
    /// What wears it, if it is Bento. Its rows are then the stock skeleton's.
    pub worn_in: Option<Platform>,
    /// The API whose axes it has, if it is a lone hand. Its rows are then the left hand's: see [`Standard::on_side`].
    pub hand: Option<Layout>,
    /// Each after its parent.
    pub joints: Vec<StandardJoint>,
}

/// How a standard's joints are turned at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Axes {
    /// RCSF's nominal frames, the same on every body.
    #[default]
    Rcsf,
    /// RCSF's frames, with +Y aimed along each bone of the body.
    Bone,
    /// Not at all: every joint has the world's axes.
    World,
}

/// What a row of a standard is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum JointKind {
    /// A joint of the body, or one that goes with it.
    #[default]
    Joint,
    /// The joint above the hips that carries the body over the floor.
    Root,
    /// A node that is no joint, such as Blender's `Armature`.
    Node,
}

/// One row of a standard.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StandardJoint {
    /// The standard's own name for it.
    pub name: String,
    /// Index of an earlier row.
    pub parent: Option<usize>,
    /// The RCSF joint that it is.
    pub role: Option<Joint>,
    /// Joint, root or plain node.
    pub kind: JointKind,
    /// Whether the standard demands it.
    pub required: bool,
    /// For an IK target, the joint whose place it marks.
    pub follows: Option<Joint>,
    /// The joint at whose place it must be, wherever a character has it.
    pub starts_at: Option<Joint>,
    /// Its place in the T-pose on the standard's own body, in metres. `None` means the built-in body's.
    pub at: Option<DVec3>,
    /// Its place at rest, if the standard is a character's skeleton.
    pub rests_at: Option<DVec3>,
    /// The turn from the T-pose to the standard's rest pose.
    pub pose: DQuat,
    /// Its world rotation at rest.
    pub axes: DQuat,
    /// Where it is on the Bento body that the standard was taken from.
    pub worn: Option<WornPlace>,
}

/// A joint of a Bento body, which all that is worn with that body shares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WornPlace {
    /// In its parent, in viewer space.
    pub position: DVec3,
    /// Its place in the pose that the body was modelled in, and its turn from rest.
    pub bound: Option<Placement>,
}

impl Standard {
    /// The turn from body space to the standard's world.
    pub fn facing(&self) -> DQuat {
        match self.heading.rem_euclid(360.0) {
            // Exact, so that a half turn leaves no rounding in a file.
            180.0 => DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0),
            degrees => DQuat::from_rotation_y(degrees.to_radians()),
        }
    }

    /// From body space to the standard's world.
    pub fn to_world(&self) -> Placement {
        Placement { position: self.origin, ..Placement::from_rotation(self.facing()) }
    }

    /// The flags, one for each row, with that of every ancestor of a flagged row set too.
    pub fn with_ancestors(&self, mut flags: Vec<bool>) -> Vec<bool> {
        for (row, joint) in self.joints.iter().enumerate().rev() {
            joint.parent.filter(|_| flags[row]).inspect(|&parent| flags[parent] = true);
        }
        flags
    }

    /// The same with only the flagged rows, each under its nearest ancestor among them.
    #[must_use]
    pub fn with_rows(&self, keep: &[bool]) -> Self {
        let (mut joints, mut holders) = (Vec::new(), Vec::<Option<usize>>::new());
        for (joint, &keep) in self.joints.iter().zip(keep) {
            let parent = joint.parent.and_then(|parent| holders[parent]);
            holders.push(if keep { Some(joints.len()) } else { parent });
            joints.extend(keep.then(|| StandardJoint { parent, ..joint.clone() }));
        }
        Self { joints, ..self.clone() }
    }

    /// A hand's standard for one side.
    #[must_use]
    pub fn on_side(&self, side: Side) -> Self {
        let turned = |joint: Joint| if side == Side::Left { joint } else { joint.mirrored() };
        let joints = self.joints.iter().enumerate().map(|(row, joint)| StandardJoint {
            name: self.name_on_side(row, side),
            role: joint.role.map(turned),
            follows: joint.follows.map(turned),
            ..joint.clone()
        });
        Self { joints: joints.collect(), ..self.clone() }
    }

    /// On the right, a name has `r` for each `l` that stands alone between underscores.
    pub(crate) fn name_on_side(&self, row: usize, side: Side) -> String {
        let words = self.joints[row].name.split('_');
        Vec::from_iter(words.map(|word| if (word, side) == ("l", Side::Right) { "r" } else { word }))
            .join("_")
    }

    /// The index of the row that has a role.
    pub fn row(&self, role: impl Into<Joint>) -> Option<usize> {
        let role = Some(role.into());
        self.joints.iter().position(|joint| joint.role == role)
    }

    /// The index of the row that has a name.
    pub fn row_named(&self, name: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.name == name)
    }

    /// A row's scale at rest. Only Bento's collision volumes have any.
    pub fn scale(&self, joint: &StandardJoint) -> DVec3 {
        let stock = self.worn_in.and_then(|platform| Some((platform, Stock::get().find(&joint.name)?)));
        let volume = stock.filter(|&(_, joint)| Stock::get().joints[joint].kind == StockKind::Volume);
        volume.map_or(DVec3::ONE, |(platform, joint)| {
            (platform.to_node() * Stock::get().joints[joint].rest.scale).abs()
        })
    }

    /// A row, its parent, and so on up.
    pub fn lineage(&self, row: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(row), |&row| self.joints[row].parent)
    }

    /// The axes of a row that states none. Those of a row with no role are its parent's.
    fn usual_axes(&self, joint: &StandardJoint) -> DQuat {
        match (self.axes, joint.role) {
            (Axes::World, _) => self.facing().conjugate(),
            (_, Some(role)) => joint.pose * role.rest_rotation(),
            (_, None) => joint.parent.map_or(DQuat::IDENTITY, |parent| self.joints[parent].axes),
        }
    }
}
