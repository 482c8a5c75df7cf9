//! An Asset's skeleton alone, for the formats that hold nothing else or keep it apart from the scene.

use rcsf_scene::{Asset, Error, ErrorKind, Hierarchy, NodeId, NodeKind, Result};

/// Joints, and the plain nodes between them. The nodes above them are not listed, and must go into the top joints.
#[derive(Clone, Debug)]
pub(crate) struct Skeleton {
    /// Depth first.
    pub nodes: Vec<NodeId>,
    /// For each of `nodes`, the index of its parent among them.
    pub parents: Vec<Option<usize>>,
    /// For each node of the Asset, its index among `nodes`.
    pub index_of: Vec<Option<usize>>,
}

impl Skeleton {
    /// All of an Asset's joints, which may form several trees. In a file that marks none, the animated nodes count.
    pub fn of(asset: &Asset, hierarchy: &Hierarchy) -> Result<Self> {
        let mut is_joint = asset.joint_flags();
        if !is_joint.contains(&true) {
            let animated =
                asset.clips.iter().flat_map(|clip| &clip.tracks).filter_map(|track| track.target.node());
            let animated = hierarchy.with_ancestors(animated);
            for &node in hierarchy.order() {
                is_joint[node] = asset.nodes[node].mesh.is_none()
                    && (animated[node] || hierarchy.parent(node).is_some_and(|parent| is_joint[parent]));
            }
        }
        let is_listed = |&node: &NodeId| is_joint[node] || asset.nodes[node].kind == NodeKind::EndSite;
        let leads_to_a_joint = hierarchy.with_ancestors(asset.node_ids().filter(is_listed));
        let mut skeleton =
            Self { nodes: Vec::new(), parents: Vec::new(), index_of: vec![None; asset.nodes.len()] };
        for &node in hierarchy.order() {
            let parent = hierarchy.parent(node).and_then(|parent| skeleton.index_of[parent]);
            if is_joint[node] || (parent.is_some() && leads_to_a_joint[node]) {
                skeleton.index_of[node] = Some(skeleton.nodes.len());
                skeleton.nodes.push(node);
                skeleton.parents.push(parent);
            }
        }
        if skeleton.nodes.is_empty() {
            let error =
                Error::new(ErrorKind::Unsupported, "the format needs a skeleton, and the input has none");
            return Err(error.with_remedy("End the output's name with .glb"));
        }
        Ok(skeleton)
    }
}
