//! Fingers and toes: which are present, and metatarsals that stay on their toes.

use std::collections::{BTreeMap, HashMap, HashSet};

use rcsf_scene::{Budget, Clip, Code, NodeId, Placement, Result, Track};
use rcsf_skeleton::{Digit, Extremity, Finger, Joint, Part, Prefixes, Segment, Side};

use crate::rules::{Cast, Rule, Subject, Violations};

const THUMB_BASE: Rule = Rule(
    Code::warning("thumb-metacarpal-missing"),
    "Name a thumb's joints Metacarpal, Proximal and Distal, from the wrist",
);
const DIGIT_SKIPPED: Rule = Rule(
    Code::warning("digit-skipped"),
    "Take the names in order from the thumb's side: Index, Middle, Ring, Pinky",
);
const EXTRA_DIGIT_EARLY: Rule =
    Rule(Code::warning("extra-digit-early"), "Use the standard names before any with Pre or Post");
const EXTRA_DIGIT_FREE: Rule = Rule(
    Code::warning("extra-digit-unconstrained"),
    "Add a constraint that copies the rotation of the digit that it is named after",
);
const METATARSAL_ADRIFT: Rule =
    Rule(Code::error("metatarsal-adrift"), "Key the metatarsal so that its end stays on the toe");

/// The share of its length by which a metatarsal's end may leave its toe. Toes that bend about one joint for
/// the whole foot move by about a tenth.
const ADRIFT: f64 = 0.25;
/// A metatarsal is looked at in this many moments of each clip.
const MOMENTS: u16 = 64;

pub(super) fn check(cast: &Cast<'_>, budget: &Budget, found: &mut Violations<'_>) -> Result<()> {
    let mut digits: BTreeMap<(Side, Digit), Vec<NodeId>> = BTreeMap::new();
    for (joint, &node) in &cast.roles {
        if let Part::Digit(side, digit, _) = joint.part() {
            digits.entry((side, digit)).or_default().push(node);
        }
    }
    let constrained = constrained_nodes(cast.subject);
    for (&(side, digit), nodes) in &digits {
        let has = |finger| digits.contains_key(&(side, Digit { finger, prefixes: Prefixes::NONE, ..digit }));
        let joint = |segment| Joint::new(Part::Digit(side, digit, segment));
        let base = joint(Segment::Metacarpal);
        if (digit.extremity, digit.finger) == (Extremity::Hand, Finger::Thumb) && cast.node(base).is_none() {
            found.add_missing(&THUMB_BASE, &base.to_string(), None, "the thumb has other joints");
        }
        if digit.prefixes != Prefixes::NONE {
            if !has(digit.finger) || !Finger::ALL[1..].iter().all(|&finger| has(finger)) {
                found.add(
                    &EXTRA_DIGIT_EARLY,
                    nodes[0],
                    "it is an extra digit, though a standard name is unused",
                );
            }
            if !nodes.iter().any(|node| constrained.contains(node)) {
                found.add(&EXTRA_DIGIT_FREE, nodes[0], "it is an extra digit, which nothing drives");
            }
            continue;
        }
        if let Some(skipped) = Finger::ALL[1..].iter().find(|&&before| before < digit.finger && !has(before))
        {
            found.add(&DIGIT_SKIPPED, nodes[0], format!("there is no {skipped:?} digit before it"));
        }
        if let (Extremity::Foot, Some(metatarsal), Some(toe)) =
            (digit.extremity, cast.node(base), cast.node(joint(Segment::Proximal)))
        {
            check_metatarsal(cast.subject, [metatarsal, toe], budget, found)?;
        }
    }
    Ok(())
}

/// The nodes that an avatar's constraints move, or that carry an extension named as a constraint.
fn constrained_nodes(subject: &Subject<'_>) -> HashSet<NodeId> {
    let asset = subject.asset;
    let carries_one = |&node: &NodeId| {
        let extensions = asset.nodes[node].extra.get("extensions").and_then(|json| json.as_object());
        extensions.is_some_and(|extensions| extensions.keys().any(|name| name.contains("constraint")))
    };
    asset
        .node_ids()
        .filter(carries_one)
        .chain(asset.avatar.iter().flat_map(|avatar| &avatar.constraints).map(|constraint| constraint.node))
        .collect()
}

fn check_metatarsal(
    subject: &Subject<'_>,
    [metatarsal, toe]: [NodeId; 2],
    budget: &Budget,
    found: &mut Violations<'_>,
) -> Result<()> {
    let Some(fork) = subject.hierarchy.common_ancestor(metatarsal, toe) else { return Ok(()) };
    let paths = [metatarsal, toe].map(|node| subject.hierarchy.path_below(fork, node));
    let end = subject.rest[metatarsal].local_point(subject.rest[toe].position);
    let drift = |clip: &Clip| {
        let mut tracks: HashMap<NodeId, Vec<&Track>> = HashMap::new();
        for track in &clip.tracks {
            track.target.node().inspect(|&node| tracks.entry(node).or_default().push(track));
        }
        let local = |node: NodeId, time: f32| {
            let mut local = subject.asset.nodes[node].rest;
            tracks.get(&node).into_iter().flatten().for_each(|track| track.apply(time, &mut local));
            local.placement()
        };
        let (start, stop) = clip.span();
        let times = (0..=MOMENTS).map(|step| start + (stop - start) * f32::from(step) / f32::from(MOMENTS));
        let gaps = times.map(|time| {
            let [metatarsal, toe] = paths
                .each_ref()
                .map(|path| path.iter().fold(Placement::IDENTITY, |above, &node| above * local(node, time)));
            metatarsal.local_point(toe.position).distance(end)
        });
        gaps.fold(0.0, f64::max) / end.length()
    };
    let clips = &subject.asset.clips;
    for (index, clip) in clips.iter().enumerate() {
        budget.checkpoint("validating", index, clips.len())?;
        let share = drift(clip);
        if share.is_finite() && share > ADRIFT {
            let (toe, percent) = (subject.quote(toe), 100.0 * share);
            let message = format!("in clip {index} its end leaves {toe} by {percent:.0}% of its length");
            found.add(&METATARSAL_ADRIFT, metatarsal, message);
            break;
        }
    }
    Ok(())
}
