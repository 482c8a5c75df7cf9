//! The three skeletons, and how they are found among an Asset's nodes.

use std::collections::HashMap;

use rcsf_scene::{Asset, Error, ErrorKind, NodeId, Result};
use rcsf_skeleton::{Standard, StandardJoint};
use serde::{Deserialize, Serialize};

/// The joints that all three start with: the pelvis and the body out to the wrists.
pub(super) const BODY_JOINTS: usize = 22;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Family {
    Smpl,
    Smplh,
    Smplx,
}

impl Family {
    /// From the fewest joints to the most.
    const ALL: [Self; 3] = [Self::Smpl, Self::Smplh, Self::Smplx];

    pub fn table(self) -> &'static Standard {
        Standard::named(["smpl", "smplh", "smplx"][self as usize]).expect("the three are built in")
    }

    /// In the order of the pose arrays.
    pub fn joints(self) -> &'static [StandardJoint] {
        &self.table().joints
    }

    pub fn row(self, name: &str) -> Option<usize> {
        self.joints().iter().position(|joint| joint.name == name)
    }

    pub fn with_joints(count: usize) -> Option<Self> {
        Self::ALL.into_iter().find(|family| family.joints().len() == count)
    }

    /// From a name such as `smplx_locked_head` or `SMPL+H`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace(['-', '+'], "");
        Self::ALL.into_iter().rfind(|family| name.starts_with(&family.table().name))
    }

    /// Whether `betas` and `trans` mean the same in both. SMPL-H is SMPL with fingers; SMPL-X is another body.
    pub fn has_the_body_of(self, other: Self) -> bool {
        (self == Self::Smplx) == (other == Self::Smplx)
    }

    /// The fullest skeleton whose names the Asset has, and the node of each of its joints.
    pub fn find_in(asset: &Asset) -> Result<(Self, Vec<NodeId>)> {
        let named: HashMap<&str, NodeId> =
            asset.node_ids().rev().map(|node| (asset.nodes[node].name.as_str(), node)).collect();
        let found = Self::ALL.into_iter().rev().find_map(|family| {
            let nodes = family.joints().iter().map(|joint| named.get(joint.name.as_str()).copied());
            Some((family, nodes.collect::<Option<_>>()?))
        });
        found.ok_or_else(|| unconverted("the format holds only the skeletons of SMPL, SMPL-H and SMPL-X"))
    }
}

pub(super) fn unconverted(cause: &str) -> Error {
    Error::new(ErrorKind::Unsupported, cause).with_remedy("Convert it with --to smpl, smplh or smplx")
}
