//! `KHR_skeleton_bone` in a conversion.

use rcsf_rig::skeleton_bone::{self, Known};
use rcsf_scene::{Budget, Code, NodeId, NodeKind, Report, Result};

use crate::Asset;

const HOLDER_CHANGED: Code = Code::warning("mesh-node-changed");

/// How bones' lengths are written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BoneOptions {
    /// Whether to write `KHR_skeleton_bone`, repairing what breaks its rules. With `None` it is written for RCSF,
    /// and for an input that has it.
    pub khr_skeleton_bone: Option<bool>,
    /// Marks the tails of the last bones with `_end` nodes, where the extension would replace those with lengths.
    pub end_bones: bool,
}

/// The last step of every conversion. RCSF has the extension unless it is turned off.
pub(crate) fn finish(asset: &mut Asset, options: &BoneOptions, is_rcsf: bool, budget: &Budget) -> Result<()> {
    let is_converted = asset.conversion.as_ref().is_some_and(|conversion| conversion.standard.is_some());
    let has_it = asset.scene.uses_skeleton_bone();
    if has_it {
        skeleton_bone::declare(&mut asset.scene);
    }
    let repairs = options.khr_skeleton_bone.unwrap_or(is_rcsf || (is_converted && has_it));
    let strips = options.khr_skeleton_bone == Some(false);
    if !(repairs || strips || options.end_bones) {
        return Ok(());
    }

    let can_renumber = rcsf_formats::holds_no_node_index(&asset.scene);
    // Another standard's skeleton has the leaves that it lists. No name of RCSF's is an end marker's.
    let keeps_markers = options.end_bones || !can_renumber || (is_converted && !is_rcsf);
    let known = Known { joints: body_joints(asset, budget)?, keeps_markers, is_converted };
    let (mut scene, mut report) = (std::mem::take(&mut asset.scene), Report::default());
    if repairs {
        let holders: Vec<_> = scene.node_ids().filter(|&node| scene.nodes[node].mesh.is_some()).collect();
        scene = skeleton_bone::repair(scene, &known, budget, &mut report)?;
        let emptied = holders.iter().filter(|&&node| scene.nodes[node].mesh.is_none()).count();
        if emptied > 0 && !can_renumber {
            let doubt = "meshes moved to new nodes, and an extension may still name the old ones";
            report.add(HOLDER_CHANGED, format!("{doubt} ({emptied})"));
        }
    }
    if options.end_bones {
        scene = skeleton_bone::add_end_markers(scene, &known, budget, &mut report)?;
    }
    if strips {
        scene = skeleton_bone::strip(scene, &mut report);
    }
    if can_renumber && scene.nodes.iter().any(|node| node.kind == NodeKind::Retired) {
        scene.drop_retired();
    }
    (asset.scene, asset.body, asset.origin) = (scene, Default::default(), None);
    asset.report.absorb(report, &asset.name);
    Ok(())
}

/// The joints of its humanoid, which is only searched for if the file does not say which nodes are bones.
fn body_joints(asset: &Asset, budget: &Budget) -> Result<Vec<NodeId>> {
    if asset.scene.joint_flags().contains(&true) {
        return Ok(Vec::new());
    }
    let body = asset.identified(budget)?.humanoid.iter();
    Ok(body.flat_map(|body| body.joints()).map(|(_, found)| found.node).collect())
}
