//! IK targets: joints outside a limb that mark where its hand or foot is.

use rcsf_scene::{NodeId, Placement};
use rcsf_skeleton::Side;

use super::Assignment;
use crate::LimbKind;
use crate::names::Word;
use crate::search::{Body, SAME_PLACE};
use crate::survey::Survey;

/// A joint that is to go where a hand or foot goes.
#[derive(Clone, Copy, Debug)]
pub struct Follower {
    /// The IK target.
    pub node: NodeId,
    /// The hand or foot.
    pub leader: NodeId,
    /// The target's place in the leader's space.
    pub offset: Placement,
}

/// The joints with no flesh that rest on a wrist or ankle but do not hang from the body, or are named as its IK target.
pub fn followers(survey: &Survey<'_>, body: &Body, found: &Assignment) -> Vec<Follower> {
    let Some(hips) = found.node(rcsf_skeleton::Part::Hips) else { return Vec::new() };
    let (tree, rest) = (&survey.tree, &survey.rest);
    let skeleton = tree.lineage(hips).last().map_or(&[][..], |top| tree.subtree(top));
    let outside =
        |&node: &NodeId| survey.flagged[node] && !tree.contains(hips, node) && !tree.contains(node, hips);
    let follower = |node: NodeId| {
        let mut ends = LimbKind::with_sides();
        ends.find_map(|(kind, side)| {
            let (part, name) = (kind.parts(side)[2], survey.name(node));
            let offset = rest[found.node(part)?].relative(&rest[node]);
            let on_it = rest[found.node(part)?].position.distance(rest[node].position)
                < 2.0 * SAME_PLACE * body.limb(kind, side).length();
            // Characters that were fitted to Unreal's skeleton often leave these where the mannequin had them.
            let named = name.says(Word::Ik)
                && name.side() == Some(side)
                && name.parts().first() == Some(&part.on(Side::Left));
            let offset =
                if on_it { offset } else { Placement { scale: offset.scale, ..Placement::IDENTITY } };
            (on_it || named).then_some(Follower { node, leader: found.node(part)?, offset })
        })
    };
    skeleton
        .iter()
        .copied()
        .filter(outside)
        .filter(|&node| survey.carried(node) == 0.0)
        .filter_map(follower)
        .collect()
}
