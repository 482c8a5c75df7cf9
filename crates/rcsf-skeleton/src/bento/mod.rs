//! Second Life's "Bento" skeleton, and what a viewer makes of a mesh that is bound to it.
//!
//! *Viewer space* is Second Life's own: +X forward, +Y left, +Z up, in metres.

mod stock;
mod worn;

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::{KnownRig, StandardJoint};
pub use stock::{Stock, StockJoint, StockKind};
pub use worn::{Remark, Worn, WornJoint, WornMesh};

/// The most joints that one mesh may list.
pub const MOST_JOINTS: usize = 110;
/// The most joints that may move one vertex.
pub const MOST_INFLUENCES: usize = 4;
/// The most materials, or *faces*, of one mesh.
pub const MOST_FACES: usize = 8;
/// The most vertices of one face. The glTF uploader splits a face that has one more.
pub const MOST_FACE_VERTICES: usize = 65_524;
/// A joint position within this many metres of the stock one is no override to a viewer.
pub const LEAST_OVERRIDE: f64 = 1e-4;

/// From viewer space to body space, which is also Homeworldz's map to glTF.
pub const VIEWER_TO_BODY: DQuat = DQuat::from_xyzw(-0.5, -0.5, -0.5, 0.5);

/// What takes a Bento file in. Each maps glTF's axes to viewer space in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Platform {
    /// The uploader of a Second Life or OpenSim viewer. The body faces +X, and joints have the viewer's axes.
    SecondLife,
    /// A Homeworldz server. The body faces +Z, and joints have glTF's axes.
    Homeworldz,
}

impl Platform {
    /// From viewer space to an Asset's world.
    pub const fn to_world(self) -> DQuat {
        match self {
            Self::SecondLife => DQuat::from_xyzw(-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2),
            Self::Homeworldz => VIEWER_TO_BODY,
        }
    }

    /// From a joint's own space in the viewer to that of its node.
    pub const fn to_node(self) -> DQuat {
        match self {
            Self::SecondLife => DQuat::IDENTITY,
            Self::Homeworldz => VIEWER_TO_BODY,
        }
    }

    /// The world matrix of the node for a joint that has this one in viewer space.
    pub fn node_frame(self, joint: DAffine3) -> DAffine3 {
        DAffine3::from_quat(self.to_world()) * joint * DAffine3::from_quat(self.to_node().conjugate())
    }

    /// The reverse of [`Platform::node_frame`].
    pub fn joint_frame(self, node: DAffine3) -> DAffine3 {
        DAffine3::from_quat(self.to_world().conjugate()) * node * DAffine3::from_quat(self.to_node())
    }

    /// The rows of its standard: every joint that hangs from the pelvis, in the stock skeleton's order.
    pub(crate) fn rows(self) -> Vec<StandardJoint> {
        let (stock, roles) = (Stock::get(), KnownRig::named("bento").into_iter().flat_map(KnownRig::joints));
        let roles: std::collections::HashMap<_, _> = roles.collect();
        let row = |joint: &StockJoint| StandardJoint {
            name: joint.name.to_owned(),
            parent: joint.parent,
            role: roles.get(joint.name).copied(),
            at: Some(VIEWER_TO_BODY * joint.world.transform_point3(DVec3::ZERO)),
            axes: VIEWER_TO_BODY * joint.rest.rotation * self.to_node().conjugate(),
            ..StandardJoint::default()
        };
        stock.on_the_body().iter().map(row).collect()
    }
}
