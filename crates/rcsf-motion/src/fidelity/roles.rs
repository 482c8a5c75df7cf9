//! Which RCSF joints two bodies share.

use std::collections::BTreeMap;

use rcsf_humanoid::Humanoid;
use rcsf_scene::NodeId;
use rcsf_skeleton::{Joint, Part};
use serde::Serialize;

use super::tally::figure;
use crate::retargeter::drivers::pelvis;

/// The RCSF joints of a result against those of its source. Roles are compared, so names do not matter.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JointChanges {
    /// The share of the source's joints that the result has too.
    pub kept_pct: f64,
    /// Those that both have.
    pub kept: Vec<Joint>,
    /// Those that only the source has.
    pub lost: Vec<Joint>,
    /// Those that only the result has.
    pub added: Vec<Joint>,
}

impl JointChanges {
    /// If `mirrored`, each joint of the source stands for the result's on the other side.
    #[doc(hidden)]
    pub fn between(source: &Humanoid, result: &Humanoid, mirrored: bool) -> Self {
        let is_in = |body: &Humanoid, joint: Joint| body.node(across(joint, mirrored)).is_some();
        let (kept, lost): (Vec<Joint>, Vec<Joint>) =
            source.joints().map(|(joint, _)| joint).partition(|&joint| is_in(result, joint));
        let added = result.joints().map(|(joint, _)| joint).filter(|&joint| !is_in(source, joint)).collect();
        let share = kept.len() as f64 / (kept.len() + lost.len()) as f64;
        Self { kept_pct: figure(100.0 * share).unwrap_or_default(), kept, lost, added }
    }
}

fn across(joint: Joint, mirrored: bool) -> Joint {
    if mirrored { joint.mirrored() } else { joint }
}

/// A tip only marks where a bone ends, and a twist joint's share of a roll is each rig's own affair.
pub fn turns_visibly(joint: Joint) -> bool {
    joint.twist().is_none() && !joint.part().is_tip()
}

/// Each part's joints from the hips outwards. The spine and the chest are one chain, under `Chest`.
pub fn chains(body: &Humanoid, mirrored: bool) -> BTreeMap<Part, Vec<(Joint, NodeId)>> {
    let mut chains: BTreeMap<Part, Vec<_>> = BTreeMap::new();
    for (joint, found) in body.joints().filter(|&(joint, _)| turns_visibly(joint)) {
        let (part, node) = match across(joint, mirrored).part() {
            Part::Hips => (Part::Hips, pelvis(body)),
            Part::Spine => (Part::Chest, found.node),
            part => (part, found.node),
        };
        chains.entry(part).or_default().push((joint, node));
    }
    chains
}

/// The joint of a chain that stands for all of it: the one that turns the next part, or in a lower limb the
/// one that bends, since those after it only spread a roll.
pub fn leader<T: Copy>(part: Part, chain: &[T]) -> T {
    match part {
        Part::Chest | Part::Shoulder(_) | Part::UpperArm(_) | Part::UpperLeg(_) => chain[chain.len() - 1],
        _ => chain[0],
    }
}

/// The joints that should turn alike, each under the result's name, with the source's node and the result's.
/// Where a chain's length differs, the joints inside it lie at other places and have no counterpart.
pub fn counterparts(source: &Humanoid, result: &Humanoid, mirrored: bool) -> Vec<(Joint, [NodeId; 2])> {
    let (sources, mut pairs) = (chains(source, mirrored), Vec::new());
    let pair = |(_, from): (Joint, NodeId), (joint, to): (Joint, NodeId)| (joint, [from, to]);
    for (part, chain) in chains(result, false) {
        match sources.get(&part) {
            Some(own) if own.len() == chain.len() => {
                pairs.extend(own.iter().zip(chain).map(|(&a, b)| pair(a, b)))
            }
            Some(own) if part != Part::Neck => pairs.push(pair(leader(part, own), leader(part, &chain))),
            _ => {}
        }
    }
    pairs
}
