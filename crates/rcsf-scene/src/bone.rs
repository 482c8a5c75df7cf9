//! What a file says of a bone beyond its joint: its length, and whether it starts where its parent ends.

use glam::{DAffine3, DVec3};

use crate::{Asset, Budget, Edit, Extra, NodeId, NodeKind, Result};

/// A tail that leaves +Y by more than this share of the bone's length no longer lies on it.
const OFF_AXIS: f64 = 1e-4;

/// A node's `KHR_skeleton_bone`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bone {
    /// Metres from the joint to the bone's tail along its +Y, before its scale. A faulty file's is negative.
    pub length: Option<f64>,
    /// Whether the joint sits on its parent's tail.
    pub connected: bool,
    /// Whether `connected` is written even when it is false, which is its default.
    pub states_connection: bool,
    /// Unread JSON. A `length` or `connected` of the wrong type stays here.
    pub extra: Extra,
}

impl Bone {
    /// The extension's name.
    pub const EXTENSION: &str = "KHR_skeleton_bone";

    /// The same in another space, into which `change` leads. It has a length there if its tail is still on +Y.
    pub(crate) fn changed(self, change: &DAffine3) -> Self {
        let tail = self.length.map(|length| change.transform_point3(DVec3::Y * length));
        let length = tail.filter(|tail| tail.with_y(0.0).length() <= OFF_AXIS * tail.y).map(|tail| tail.y);
        Self { length, ..self }
    }
}

impl Asset {
    /// Whether a node has `KHR_skeleton_bone` or the file lists it, either of which binds every skin to its rules.
    pub fn uses_skeleton_bone(&self) -> bool {
        let lists = ["extensionsUsed", "extensionsRequired"].map(|key| self.extra.get(key)?.as_array());
        lists.into_iter().flatten().flatten().any(|name| name == Bone::EXTENSION)
            || self.nodes.iter().any(|node| node.bone.is_some())
    }

    /// For formats that have no lengths: adds a leaf named `NAME_end` at each bone's tail, unless a child shows
    /// the length already. The leaves are the last nodes.
    pub fn with_end_markers(self, budget: &Budget) -> Result<Self> {
        let unmarked_length = |node: NodeId| {
            let length = self.nodes[node].bone.as_ref()?.length.filter(|&length| length > 0.0)?;
            let mut heights =
                self.nodes[node].children.iter().map(|&child| self.nodes[child].rest.translation.y);
            heights.all(|height| (height - length).abs() > OFF_AXIS * length).then_some((node, length))
        };
        let tails: Vec<(NodeId, f64)> = self.node_ids().filter_map(unmarked_length).collect();
        if tails.is_empty() {
            return Ok(self);
        }
        let mut edit = Edit::new(self)?;
        for (bone, length) in tails {
            let name = format!("{}_end", edit.asset().node_label(bone));
            let marker = edit.add(&name, NodeKind::EndSite, Some(bone));
            edit.reframe(marker, edit.frame(bone) * DAffine3::from_translation(DVec3::Y * length));
        }
        edit.apply(budget)
    }
}
