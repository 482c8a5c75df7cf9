//! Works out what a VRM needs beyond its skeleton: look-at, expressions, constraints and spring bones.

mod colliders;
mod constraints;
mod expressions;
mod head;
mod springs;

pub use constraints::{align_constraints, tie_extra_digits};
pub use expressions::bind_expressions;
pub use head::{look_at, portrait_ball};
pub use springs::add_springs;

use glam::{DAffine3, DVec3};
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{Asset, NodeId};

/// The length of an adult's leg from hip to ankle, in metres. Lengths in this module are for such a body.
const ADULT_LEG: f64 = 0.85;

/// A body as it stands at rest.
pub struct Standing<'a> {
    asset: &'a Asset,
    body: &'a Humanoid,
    world: Vec<DAffine3>,
}

impl<'a> Standing<'a> {
    /// `body` is the Asset's own.
    pub fn new(asset: &'a Asset, body: &'a Humanoid) -> Self {
        Self { asset, body, world: body.hierarchy().world(&asset.rest_pose().locals) }
    }

    /// The way that it faces in the world.
    pub fn forward(&self) -> DVec3 {
        self.body.stage().vector(DVec3::Z).normalize_or(DVec3::Z)
    }

    /// Its size beside an adult's.
    fn size(&self) -> f64 {
        self.body.limb_length(LimbKind::Leg) * self.body.stage().scale.abs() / ADULT_LEG
    }

    fn place(&self, node: NodeId) -> DVec3 {
        self.world[node].translation
    }

    /// The surface that a node carries, in the world.
    fn surface(&self, node: NodeId) -> impl Iterator<Item = DVec3> + Clone {
        self.body
            .flesh(node)
            .points
            .iter()
            .map(move |point| self.world[node].transform_point3(point.as_dvec3()))
    }

    /// A point of the world in a node's space. A node with no size has only its origin.
    fn local(&self, node: NodeId, point: DVec3) -> DVec3 {
        Some(self.world[node].inverse().transform_point3(point))
            .filter(|point| point.is_finite())
            .unwrap_or_default()
    }
}
