//! What makes a character a VRM avatar, as typed data that edits keep true.
//!
//! It is in VRM 1.0's terms, whichever version it came from. Expressions are the Asset's own, and MToon, which
//! refers to no node, is each material's `VRMC_materials_mtoon`.

mod follow;
mod licence;
mod springs;

use glam::{DQuat, DVec3};

use crate::{Asset, Extra, ImageId, MeshId, NodeId};
pub use licence::{Commons, Licence, Permission};
pub use springs::{Collider, ColliderGroup, Spring, Swing, strands};

/// Licence, look-at, spring bones and constraints.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Avatar {
    /// `None` if the file states neither author nor terms.
    pub meta: Option<Meta>,
    /// How the eyes follow a target.
    pub look_at: Option<LookAt>,
    /// Which meshes the wearer sees. One that is not listed is [`SeenBy::Auto`].
    pub first_person: Vec<(MeshId, SeenBy)>,
    /// No two share a joint.
    pub springs: Vec<Spring>,
    /// What springs bounce off.
    pub colliders: Vec<Collider>,
    /// Sets of those.
    pub collider_groups: Vec<ColliderGroup>,
    /// At most one for a node.
    pub constraints: Vec<Constraint>,
    /// How many swinging joints and constraints edits have taken away, and no one has yet reported.
    pub retired: usize,
    /// The parts of a 0.x file's JSON that refer to no node. They supply what 1.0 cannot say to a 0.x result.
    pub legacy: Extra,
}

/// What an avatar says of itself. Text that is not given is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Meta {
    /// The avatar's.
    pub name: String,
    /// The first is the main one.
    pub authors: Vec<String>,
    /// The avatar's, in its author's words.
    pub version: String,
    /// The copyright notice.
    pub copyright: String,
    /// How to reach the author.
    pub contact: String,
    /// The works that it derives from.
    pub references: Vec<String>,
    /// The licences of parts that others made.
    pub third_party: String,
    /// Its icon.
    pub thumbnail: Option<ImageId>,
    /// What others may do with it.
    pub licence: Licence,
}

/// A point that moves with a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    /// Which node.
    pub node: NodeId,
    /// In its space.
    pub offset: DVec3,
}

/// How the eyes follow a target.
#[derive(Clone, Debug, PartialEq)]
pub struct LookAt {
    /// Between the eyes, where a headset sits.
    pub origin: Anchor,
    /// Whether the four `look…` expressions move the eyes, and not their bones.
    pub by_expressions: bool,
    /// Inwards, outwards, down and up: the degrees to the target at which the eye stops, and how far it has
    /// then gone, in degrees or as an expression's weight.
    pub ranges: [[f64; 2]; 4],
}

impl LookAt {
    /// With the ranges that VRM's own exporter starts from.
    pub fn new(origin: Anchor, by_expressions: bool) -> Self {
        Self { origin, by_expressions, ranges: [[90.0, if by_expressions { 1.0 } else { 10.0 }]; 4] }
    }
}

/// Whose camera shows a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeenBy {
    /// Everyone's, but the wearer's leaves out what the head carries.
    Auto,
    /// Everyone's.
    Everyone,
    /// Not the wearer's.
    Others,
    /// Only the wearer's.
    Wearer,
}

/// Has one node turn with another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constraint {
    /// The node that is turned.
    pub node: NodeId,
    /// The node that is read.
    pub source: NodeId,
    /// From 0 to 1.
    pub weight: f64,
    /// What is taken from the source.
    pub kind: ConstraintKind,
}

/// What a [`Constraint`] takes from its source. A file can hold only a coordinate axis, and only the identity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConstraintKind {
    /// Its turn about this direction in the node's space.
    Roll(DVec3),
    /// Its place, at which this direction in the node's space points.
    Aim(DVec3),
    /// Its whole local turn, whose axis this takes from the source's space to the node's.
    Rotation(DQuat),
}

impl ConstraintKind {
    /// The turn of the node's own axes after which a file can hold it.
    pub fn misalignment(self) -> DQuat {
        match self {
            Self::Roll(axis) | Self::Aim(axis) => {
                let nearest = crate::Axis::nearest(axis).vector();
                // Exact near zero, which glam's own arc is not.
                DQuat::from_vec4(nearest.cross(axis).extend(1.0 + nearest.dot(axis))).normalize()
            }
            Self::Rotation(turn) => turn,
        }
    }
}

impl Avatar {
    /// The nodes that its spring bones and constraints move or read, which a conversion should keep.
    pub fn needed_nodes(&self) -> Vec<NodeId> {
        let swinging = self.springs.iter().flat_map(|spring| spring.nodes().chain([spring.tail.node]));
        swinging.chain(self.constraints.iter().flat_map(|tie| [tie.node, tie.source])).collect()
    }

    /// The nodes that something is fixed to, which may as well be their heirs.
    pub fn carriers(&self) -> impl Iterator<Item = NodeId> {
        (self.colliders.iter().map(|collider| collider.centre.node))
            .chain(self.springs.iter().filter_map(|spring| spring.space))
            .chain(self.look_at.iter().map(|look_at| look_at.origin.node))
    }

    /// Whether all that it refers to exists.
    pub(crate) fn is_sound(&self, asset: &Asset) -> bool {
        let mut groups = self.springs.iter().flat_map(|spring| &spring.collider_groups);
        let mut colliders = self.collider_groups.iter().flat_map(|group| &group.colliders);
        let thumbnail = self.meta.as_ref().and_then(|meta| meta.thumbnail);
        self.needed_nodes().into_iter().chain(self.carriers()).all(|node| node.0 < asset.nodes.len())
            && self.springs.iter().all(|spring| !spring.joints.is_empty())
            && groups.all(|&group| group < self.collider_groups.len())
            && colliders.all(|&collider| collider < self.colliders.len())
            && self.first_person.iter().all(|(mesh, _)| mesh.0 < asset.meshes.len())
            && thumbnail.is_none_or(|image| image.0 < asset.images.len())
    }
}
