//! What is known before the search: the user's corrections, and the file's own table.

use std::collections::{BTreeMap, HashMap};

use rcsf_scene::{Asset, Error, ErrorKind, NodeId, Result};
use rcsf_skeleton::{Joint, KnownRig};

use crate::Evidence;

/// A user's corrections to an automatic joint map. Whatever it leaves out is still found automatically.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct JointMap {
    /// The node for a joint: its name, or `#INDEX`. `None` says that the rig has no such joint.
    pub joints: BTreeMap<Joint, Option<String>>,
    /// For nodes with no RCSF role, such as a tail: this rig's node, and the other rig's node that goes with it.
    pub pairs: BTreeMap<String, String>,
}

impl JointMap {
    /// Looks nodes up by their labels. An index wins over a name, a joint over a mesh of the same name, then the earlier node.
    pub fn finder(asset: &Asset) -> impl Fn(&str) -> Result<NodeId> + '_ {
        let flags = asset.joint_flags();
        let mut nodes: Vec<NodeId> = asset.node_ids().collect();
        nodes.sort_by_key(|&node| (!flags[node], asset.nodes[node].mesh.is_some()));
        let by_name: HashMap<&str, NodeId> =
            nodes.iter().rev().map(|&n| (asset.nodes[n].name.as_str(), n)).collect();
        move |label| {
            let by_index =
                || label.strip_prefix('#')?.parse().ok().filter(|&i| i < asset.nodes.len()).map(NodeId);
            by_index().or(by_name.get(label).copied()).ok_or_else(|| {
                invalid(format!("the joint map names the node {label:?}, which the file does not have"))
                    .with_remedy(
                        "Run `rcsf inspect` with --save-map for a map that lists the file's own names",
                    )
            })
        }
    }
}

fn invalid(cause: String) -> Error {
    Error::new(ErrorKind::InvalidOption, cause)
}

/// Joints that are settled before the search. `None` is a joint that must stay empty.
pub type Pins = BTreeMap<Joint, Option<(NodeId, Evidence)>>;

/// The user's map over the file's own table.
pub fn pins(asset: &Asset, map: &JointMap) -> Result<Pins> {
    let mut pins = Pins::new();
    let mut taken = HashMap::new();
    if !map.joints.is_empty() {
        let find = JointMap::finder(asset);
        for (&joint, label) in &map.joints {
            let node = label.as_deref().map(&find).transpose()?;
            if let Some(other) = node.and_then(|node| taken.insert(node, joint)) {
                let cause = format!(
                    "the joint map gives the node {:?} to both {other} and {joint}",
                    label.as_deref().unwrap_or("")
                );
                return Err(invalid(cause)
                    .with_remedy("Give it to one, and set the other to \"\" if the rig has no such joint"));
            }
            pins.insert(joint, node.map(|node| (node, Evidence::Map)));
        }
    }
    let Some(declared) = &asset.declared_map else { return Ok(pins) };
    let roles: HashMap<&str, Joint> =
        KnownRig::named(&declared.standard).into_iter().flat_map(KnownRig::joints).collect();
    for (name, node) in &declared.joints {
        if let Some(&joint) = roles.get(name.as_str()).filter(|joint| !pins.contains_key(joint))
            && taken.insert(*node, joint).is_none()
        {
            pins.insert(joint, Some((*node, Evidence::Declared)));
        }
    }
    Ok(pins)
}
