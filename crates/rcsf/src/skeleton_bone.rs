//! `KHR_skeleton_bone` in a conversion.

use std::collections::HashSet;

use rcsf_rig::skeleton_bone::{self, Known};
use rcsf_scene::{Budget, Code, NodeKind, Report, Result};
use rcsf_skeleton::Standard;

use crate::Asset;

const HOLDER_CHANGED: Code = Code::warning("mesh-node-changed");

/// How bones' lengths are written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BoneOptions {
    /// Whether to write `KHR_skeleton_bone`, repairing what breaks its rules. With `None` it is written for RCSF,
    /// and for an input that has it.
    pub extension: Option<bool>,
    /// Marks the tails of the last bones with `_end` nodes, where the extension would replace those with lengths.
    pub end_bones: bool,
}

/// The last step of every conversion. `by_default` says that the standard is RCSF, which has the extension unless it is turned off.
pub(crate) fn finish(
    asset: &mut Asset,
    options: &BoneOptions,
    by_default: bool,
    budget: &Budget,
) -> Result<()> {
    finish_for(asset, options, Standard::named("rcsf").filter(|_| by_default), budget)
}

/// The last step of a conversion `to` a standard, or of one that keeps the skeleton.
pub(crate) fn finish_for(
    asset: &mut Asset,
    options: &BoneOptions,
    to: Option<&Standard>,
    budget: &Budget,
) -> Result<()> {
    let has_it = asset.scene.uses_skeleton_bone();
    if has_it {
        skeleton_bone::declare(&mut asset.scene);
    }
    let repairs = options.extension.unwrap_or(to.is_some_and(|to| to.grammar || has_it));
    let strips = options.extension == Some(false);
    if !(repairs || strips || options.end_bones) {
        return Ok(());
    }

    let can_renumber = rcsf_formats::holds_no_node_index(&asset.scene);
    let known = known(asset, to, options.end_bones || !can_renumber, budget)?;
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
    (asset.scene, asset.body) = (scene, Default::default());
    asset.report.absorb(report, &asset.name);
    Ok(())
}

fn known(asset: &Asset, to: Option<&Standard>, keeps_all: bool, budget: &Budget) -> Result<Known> {
    let scene = &asset.scene;
    let listed: HashSet<&str> =
        to.iter().flat_map(|to| &to.joints).map(|joint| joint.name.as_str()).collect();
    let kept = scene.node_ids().filter(|&node| keeps_all || listed.contains(scene.nodes[node].name.as_str()));
    let mut known = Known { joints: Vec::new(), kept: kept.collect(), is_converted: to.is_some() };
    if !scene.joint_flags().contains(&true) {
        let body = asset.identified(budget)?.humanoid.iter();
        known.joints.extend(body.flat_map(|body| body.joints()).map(|(_, found)| found.node));
    }
    Ok(known)
}
