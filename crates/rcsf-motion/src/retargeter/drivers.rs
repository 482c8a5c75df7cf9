//! Chooses, for each joint of the target, the joints of the source that turn it.

use std::collections::HashMap;

use glam::DVec3;
use rcsf_humanoid::{Humanoid, JointMap, LimbKind};
use rcsf_scene::{NodeId, Placement, Result};
use rcsf_skeleton::{Digit, Extremity, Finger, Joint, Part, Segment, Side};

use super::hands::{HandTransfer, is_of_hand};
use super::source::SourceView;
use crate::Rig;

/// A turn from the T-pose that lies `share` of the way from one source joint's to another's.
#[derive(Clone, Copy, Debug)]
pub struct Driver {
    pub from: [NodeId; 2],
    pub share: f64,
}

impl From<NodeId> for Driver {
    fn from(node: NodeId) -> Self {
        Self { from: [node; 2], share: 0.0 }
    }
}

/// For each node of the target, what turns it. Where there are `hands`, nothing else is turned.
pub fn drivers(
    source: &SourceView<'_>,
    target: Rig<'_>,
    hands: &[HandTransfer],
) -> Result<Vec<Option<Driver>>> {
    let body = target.body;
    let mut drivers = vec![None; target.asset.nodes.len()];
    let is_played = |joint: Joint| hands.is_empty() || hands.iter().any(|hand| is_of_hand(joint, hand.side));
    for (joint, found) in body.joints().filter(|&(joint, _)| is_played(joint)) {
        drivers[found.node] = direct(source, body, joint).map(Driver::from);
    }
    if !hands.is_empty() {
        return Ok(drivers);
    }
    let pelvis = pelvis(source.rig.body);
    drivers[body.hips()] = Some(pelvis.into());

    let spine = [Part::Spine, Part::Chest];
    let (from, to) =
        (Chain::of(source.series(&spine), source.rig.body), Chain::of(body.series(&spine), body));
    let chest = from.nodes.last().copied().unwrap_or(pelvis);
    from.spread(&to, [pelvis, chest], &mut drivers);
    // Shoulders and head stay right only if the last joint is the source's last.
    to.nodes.last().inspect(|&&last| drivers[last] = Some(chest.into()));
    if let Some(head) = source.node(Part::Head) {
        let (from, to) = (
            Chain::of(source.series(&[Part::Neck]), source.rig.body),
            Chain::of(body.series(&[Part::Neck]), body),
        );
        from.spread(&to, [chest, head], &mut drivers);
    }

    for (from, to) in passengers(source.rig, target)? {
        drivers[to] = source.stand_in(from).map(Driver::from);
    }
    Ok(drivers)
}

/// The source joint that a target joint copies. The spine and neck are chains, and are spread instead.
fn direct(source: &SourceView<'_>, target: &Humanoid, joint: Joint) -> Option<NodeId> {
    match joint.part() {
        _ if joint.twist().is_some() => None,
        Part::Spine | Part::Chest | Part::Neck | Part::ToesTip(_) | Part::Digit(_, _, Segment::Tip) => None,
        Part::Digit(side, digit, segment) => digit_driver(source, target, side, digit, segment),
        part => {
            let series = source.series(&[part]);
            // A limb's upper bone takes the last of its segments, whose roll the elbow or knee bends in.
            // The lower bone takes the first, since the others only spread the wrist's or ankle's roll.
            match part {
                _ if series.len() == target.series(&[part]).len() => source.node(joint),
                Part::Shoulder(_) | Part::UpperArm(_) | Part::UpperLeg(_) => series.last().copied(),
                _ => series.first().copied(),
            }
        }
    }
}

fn digit_driver(
    source: &SourceView<'_>,
    target: &Humanoid,
    side: Side,
    digit: Digit,
    segment: Segment,
) -> Option<NodeId> {
    let of = |digit: Digit, segment: Segment| source.node(Part::Digit(side, digit, segment));
    // A digit that the source lacks moves with its nearest neighbour.
    let fingers = digit.finger.stand_ins();
    let standard = fingers.into_iter().map(|finger| Digit { finger, prefixes: Default::default(), ..digit });
    let stand_in = std::iter::once(digit)
        .chain(standard)
        .find(|&digit| digit.finger.knuckles().into_iter().any(|knuckle| of(digit, knuckle).is_some()));
    let own = stand_in
        .filter(|&found| found == digit || segment != Segment::Metacarpal)
        .and_then(|digit| of(digit, segment));

    // With no hand or toe joint of its own, the target's digits stand in for it.
    let carrier = if digit.extremity == Extremity::Hand { Part::Hand(side) } else { Part::Toes(side) };
    let before = digit.finger.segments().iter().take_while(|&&earlier| earlier < segment);
    let is_first =
        before.into_iter().all(|&earlier| target.node(Part::Digit(side, digit, earlier)).is_none());
    let carried = source.node(carrier).filter(|_| is_first && target.node(carrier).is_none());
    if segment == Segment::Metacarpal && digit.finger != Finger::Thumb {
        carried.or(own)
    } else {
        own.or(carried)
    }
}

/// The joint that the thighs turn with. In some rigs that is a pelvis under the hips.
pub fn pelvis(body: &Humanoid) -> NodeId {
    let [left, right] = Side::BOTH.map(|side| body.limb(LimbKind::Leg, side)[0]);
    let fork = body.tree().common_ancestor(left, right);
    fork.filter(|&fork| body.role(fork).is_none() && body.tree().contains(body.hips(), fork))
        .unwrap_or(body.hips())
}

/// The bones of a spine or neck.
struct Chain {
    nodes: Vec<NodeId>,
    /// The middle of each bone, as a share of the chain's length.
    middles: Vec<f64>,
}

impl Chain {
    fn of(nodes: Vec<NodeId>, body: &Humanoid) -> Self {
        let pose: &[Placement] = body.t_pose();
        let is_neck =
            nodes.first().and_then(|&first| body.role(first)).is_some_and(|joint| joint.part() == Part::Neck);
        let shoulders = Side::BOTH.map(|side| pose[body.limb(LimbKind::Arm, side)[0]].position);
        let head = body.node(Part::Head).filter(|_| is_neck).map(|head| pose[head].position);
        let points: Vec<DVec3> = nodes
            .iter()
            .map(|&node| pose[node].position)
            .chain([head.unwrap_or(shoulders[0].midpoint(shoulders[1]))])
            .collect();
        let lengths: Vec<f64> = points.windows(2).map(|bone| bone[0].distance(bone[1])).collect();
        let total = lengths.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let middles = lengths.iter().scan(0.0, |before, length| {
            Some((std::mem::replace(before, *before + length) + length / 2.0) / total)
        });
        let mut middles: Vec<f64> = middles.collect();
        // A spine ends in its last bone, which carries the shoulders. A neck ends in the head, after its last.
        let end = middles.last().copied().filter(|&last| !is_neck && last > 0.0).unwrap_or(1.0);
        middles.iter_mut().for_each(|middle| *middle /= end);
        Self { nodes, middles }
    }

    /// Gives each bone of `target` the turn at its own place along this chain, which runs between `ends`.
    fn spread(&self, target: &Chain, ends: [NodeId; 2], drivers: &mut [Option<Driver>]) {
        let bones = self.middles.iter().copied().zip(self.nodes.iter().copied());
        let stops: Vec<(f64, NodeId)> =
            std::iter::once((0.0, ends[0])).chain(bones).chain([(1.0, ends[1])]).collect();
        for (place, (&node, &middle)) in target.nodes.iter().zip(&target.middles).enumerate() {
            let after = stops.partition_point(|stop| stop.0 <= middle).clamp(1, stops.len() - 1);
            let ((start, a), (end, b)) = (stops[after - 1], stops[after]);
            let blend = Driver {
                from: [a, b],
                share: ((middle - start) / (end - start).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0),
            };
            drivers[node] =
                Some(if self.nodes.len() == target.nodes.len() { self.nodes[place].into() } else { blend });
        }
    }
}

/// Source and target nodes with no role that go together: those that share a name and hang from the same
/// part of the body, and those that either map pairs.
fn passengers(source: Rig<'_>, target: Rig<'_>) -> Result<Vec<(NodeId, NodeId)>> {
    let (ours, theirs) = (loose_joints(source), loose_joints(target));
    let mut by_name: HashMap<(&str, Part), Option<NodeId>> = HashMap::new();
    for &(key, node) in &ours {
        by_name.entry(key).and_modify(|ambiguous| *ambiguous = None).or_insert(Some(node));
    }
    let mut pairs: Vec<_> =
        theirs.iter().filter_map(|(key, node)| Some(((*by_name.get(key)?)?, *node))).collect();

    if !source.map.pairs.is_empty() || !target.map.pairs.is_empty() {
        let finders = [source, target].map(|rig| (JointMap::finder(rig.asset), rig.name));
        let find =
            |rig: usize, label: &str| finders[rig].0(label).map_err(|error| error.in_file(finders[rig].1));
        for (from, to) in
            source.map.pairs.iter().chain(target.map.pairs.iter().map(|(own, other)| (other, own)))
        {
            pairs.push((find(0, from)?, find(1, to)?));
        }
    }
    Ok(pairs)
}

/// Named joints on side branches of the body, each under its name and the part that it hangs from.
fn loose_joints(rig: Rig<'_>) -> Vec<((&str, Part), NodeId)> {
    let (body, flagged) = (rig.body, rig.asset.joint_flags());
    let in_a_chain = body.tree().with_ancestors(
        body.joints().filter(|(joint, _)| joint.twist().is_none()).map(|(_, found)| found.node),
    );
    let mut holders = vec![Part::Hips; flagged.len()];
    let mut loose = Vec::new();
    for &node in body.tree().subtree(body.hips()) {
        let above = body.tree().parent(node).map_or(Part::Hips, |parent| holders[parent]);
        holders[node] = match body.role(node).map(Joint::part) {
            Some(Part::Spine | Part::Chest) => Part::Hips,
            part => part.unwrap_or(above),
        };
        let name = rig.asset.nodes[node].name.rsplit(':').next().unwrap_or_default();
        if flagged[node] && !in_a_chain[node] && !name.is_empty() {
            loose.push(((name, above), node));
        }
    }
    loose
}
