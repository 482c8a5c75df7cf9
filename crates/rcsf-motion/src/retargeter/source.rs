//! The source body as the target sees it: at the target's size and, if asked, in a mirror.

use glam::{DQuat, DVec3};
use rcsf_humanoid::{Humanoid, LimbKind, geometry::best_by};
use rcsf_scene::{NodeId, Placement};
use rcsf_skeleton::{Joint, Part, Side};

use crate::Rig;

/// Swaps the body's left and right: a scale of -1 and a half turn about X.
const MIRROR: Placement =
    Placement { rotation: DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0), position: DVec3::ZERO, scale: -1.0 };
/// A node with no role is another's mirror image if it lies within this share of the leg of it.
const TWIN_REACH: f64 = 0.02;

/// Answers as the source's [`Humanoid`] does, with sides swapped in a mirror.
#[derive(Clone)]
pub struct SourceView<'a> {
    pub rig: Rig<'a>,
    pub mirrored: bool,
    /// From the source's body space to the target's.
    pub to_target: Placement,
    /// In the target's body space.
    pub t_pose: Vec<Placement>,
}

impl<'a> SourceView<'a> {
    pub fn new(rig: Rig<'a>, target: &Humanoid, mirrored: bool) -> Self {
        // A tracked hand is where it is, whatever the size of the one that plays it.
        let legs = [target, rig.body].map(|body| body.limb_length(LimbKind::Leg));
        let scale = if target.is_whole() && rig.body.is_whole() { legs[0] / legs[1] } else { 1.0 };
        let to_target =
            Placement { scale, ..Placement::IDENTITY } * if mirrored { MIRROR } else { Placement::IDENTITY };
        let t_pose = rig.body.t_pose().iter().map(|&placement| to_target * placement).collect();
        Self { rig, mirrored, to_target, t_pose }
    }

    /// The source's own side that plays `side`.
    pub fn side(&self, side: Side) -> Side {
        if self.mirrored { side.opposite() } else { side }
    }

    pub fn node(&self, joint: impl Into<Joint>) -> Option<NodeId> {
        let joint = joint.into();
        self.rig.body.node(if self.mirrored { joint.mirrored() } else { joint })
    }

    pub fn series(&self, parts: &[Part]) -> Vec<NodeId> {
        let own = |part: &Part| part.side().map_or(*part, |side| part.on(self.side(side)));
        self.rig.body.series(&parts.iter().map(own).collect::<Vec<_>>())
    }

    /// The node that plays one with no role.
    pub fn stand_in(&self, node: NodeId) -> Option<NodeId> {
        if !self.mirrored {
            return Some(node);
        }
        let (body, pose) = (self.rig.body, self.rig.body.t_pose());
        let gap = |other: NodeId| pose[other].position.distance(MIRROR.point(pose[node].position));
        let others = body.tree().subtree(body.hips()).iter().copied();
        let alike = others.filter(|&other| {
            body.role(other).is_none() && body.tree().depth(other) == body.tree().depth(node)
        });
        let twin = best_by(std::iter::once(node).chain(alike), |&other| -gap(other))?;
        (gap(twin) < TWIN_REACH * body.limb_length(LimbKind::Leg)).then_some(twin)
    }
}
