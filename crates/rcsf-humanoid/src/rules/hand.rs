//! What SteamVR, OpenXR and WebXR ask of a hand, beyond its joints' names and parents.

use glam::DVec3;
use rcsf_scene::{Budget, Code, NodeId, Placement, Result, Target, Track, Transform, rotation_angle};
use rcsf_skeleton::hand::{Layout, NamedHand, find_named, palm_directions};
use rcsf_skeleton::{Finger, JointKind, Part, Segment, Standard, StandardJoint};

use super::cast::{NAMES_FOREIGN, NO_SKELETON};
use super::table::BONE_AXES;
use super::{Cast, Rule, Subject, Violations, skin, table};
use crate::geometry::degrees_between;

const CONVERT: &str = "Run `rcsf convert --to STANDARD`";
const ROOT_MOVED: Rule = Rule(Code::error("hand-root-moved"), CONVERT);
const TIP_TURNED: Rule = Rule(Code::error("tip-turned"), CONVERT);
const AUX_ASTRAY: Rule = Rule(Code::error("aux-off-knuckle"), CONVERT);
const WEIGHT_FORBIDDEN: Rule = Rule(Code::error("weight-forbidden"), CONVERT);
const WEIGHT_ON_MARKER: Rule = Rule(Code::warning("weight-on-marker"), CONVERT);
const OUT_OF_ORDER: Rule = Rule(Code::warning("joints-out-of-order"), CONVERT);
const TURNED_ROUND: Rule = Rule(Code::warning("hand-turned-round"), CONVERT);

/// Metres and radians that are a file's rounding.
const ROUNDING: [f64; 2] = [1e-3, 0.01];
/// Degrees that a joint's axes may be off its bone. Past this, another axis is nearer.
const TURNED_WITHIN: f64 = 45.0;
/// A thumb's flat side is anywhere within this many degrees of the way that a resting finger's is.
const THUMB_ROLL: f64 = 180.0;
/// Valve's own gloves have up to 1.6% of a vertex on a tip.
const STRAY_WEIGHT: f32 = 0.02;
/// Keys of each clip at which the aux bones are looked at.
const MOMENTS: usize = 16;

pub(super) fn check(
    subject: &Subject<'_>,
    standard: &Standard,
    layout: Layout,
    budget: &Budget,
    found: &mut Violations<'_>,
) -> Result<()> {
    let hands = find_named(subject.asset, &subject.hierarchy, standard);
    if hands.is_empty() {
        found.judge_as(&Cast::new(subject, standard, vec![None; standard.joints.len()]));
        match subject.body.filter(|body| !body.hands().is_empty()) {
            Some(_) => {
                found.add_for_file(&NAMES_FOREIGN, format!("no hand has the names of the {}", standard.title))
            }
            None => found.add_for_file(&NO_SKELETON, "it has no hand with fingers"),
        };
    }
    for hand in &hands {
        // Applications look joints up by their exact names.
        let is_exact = |node: NodeId, row: &StandardJoint| {
            subject.name(node).rsplit([':', '/']).next().is_some_and(|own| own == row.name)
        };
        let exact =
            hand.nodes.iter().zip(&hand.table.joints).map(|(node, row)| node.filter(|&n| is_exact(n, row)));
        let mut cast = Cast::new(subject, &hand.table, exact.collect());
        hands.iter().filter(|other| other.side != hand.side).for_each(|other| {
            cast.members.nodes.retain(|node| !other.nodes.contains(&Some(*node)));
        });
        found.judge_as(&cast);
        table::check_structure(&cast, found);
        skin::check(&cast, found);
        check_axes(subject, hand, layout, found);
        check_weights(&cast, layout, found);
        if layout == Layout::SteamVr {
            check_still_joints(&cast, found);
            check_aux(&cast, budget, found)?;
            check_order(&cast, found);
        }
    }
    Ok(())
}

fn is_tip(row: &StandardJoint) -> bool {
    matches!(row.role.map(|role| role.part()), Some(Part::Digit(_, _, Segment::Tip)))
}

fn check_axes(subject: &Subject<'_>, hand: &NamedHand, layout: Layout, found: &mut Violations<'_>) {
    let (rest, side) = (&subject.rest, hand.side);
    let knuckles = Finger::ALL[1..]
        .iter()
        .filter_map(|&finger| hand.node(Part::finger(side, finger, Segment::Proximal)));
    let Some(wrist) = hand.node(Part::Hand(side)) else { return };
    let spokes: Vec<DVec3> = knuckles.map(|knuckle| rest[knuckle].position - rest[wrist].position).collect();
    let Some([along, back]) = palm_directions(&spokes, side) else { return };
    let mut judge = |node: NodeId, bone: DVec3, roll_within: f64| {
        let own = layout.directions_of(side, node == wrist, rest[node].rotation);
        // However a finger curls, its hinge lies across the palm.
        let roll = degrees_between(own[0].cross(own[1]), along.cross(back));
        let degrees = degrees_between(own[0], bone).max(if roll > roll_within { roll } else { 0.0 });
        if degrees > TURNED_WITHIN {
            found.add(
                &BONE_AXES,
                node,
                format!("its axes are {degrees:.1} degrees from those of the {}", hand.table.title),
            );
        }
    };
    judge(wrist, along, TURNED_WITHIN);
    for finger in Finger::ALL {
        let nodes =
            finger.segments().iter().filter_map(|&segment| hand.node(Part::finger(side, finger, segment)));
        for pair in Vec::from_iter(nodes).windows(2) {
            let roll_within = if finger == Finger::Thumb { THUMB_ROLL } else { TURNED_WITHIN };
            judge(pair[0], rest[pair[1]].position - rest[pair[0]].position, roll_within);
        }
    }
    if layout == Layout::SteamVr && along.z > 0.0 {
        found.add(
            &TURNED_ROUND,
            wrist,
            "its fingers rest along +Z, and the runtime's poses point them along -Z",
        );
    }
}

/// SteamVR skins only the wrist and the knuckles. WebXR's own model has weights on its tips.
fn check_weights(cast: &Cast<'_>, layout: Layout, found: &mut Violations<'_>) {
    let asset = cast.subject.asset;
    let mut heaviest = vec![0.0f32; asset.nodes.len()];
    let uses: std::collections::HashSet<_> =
        asset.nodes.iter().filter_map(|node| node.mesh.zip(node.skin)).collect();
    for (mesh, skin) in uses {
        for list in asset.meshes[mesh].distinct_vertices() {
            for (slot, weight) in (0..list.positions.len()).flat_map(|vertex| list.influences_of(vertex)) {
                let most = &mut heaviest[asset.skins[skin].joints[slot]];
                *most = most.max(weight);
            }
        }
    }
    for (_, node) in
        cast.rows().filter(|&(row, node)| (row.role.is_none() || is_tip(row)) && heaviest[node] > 0.0)
    {
        let is_forbidden = layout == Layout::SteamVr && heaviest[node] > STRAY_WEIGHT;
        let rule = if is_forbidden { &WEIGHT_FORBIDDEN } else { &WEIGHT_ON_MARKER };
        found.add(
            rule,
            node,
            format!("it only marks a place, and has up to {:.1}% of a vertex", 100.0 * heaviest[node]),
        );
    }
}

/// The root stays at the origin, and no tip turns.
fn check_still_joints(cast: &Cast<'_>, found: &mut Violations<'_>) {
    let asset = cast.subject.asset;
    for (row, node) in cast.rows().filter(|(row, _)| row.kind == JointKind::Root || is_tip(row)) {
        let (rest, is_root) = (asset.nodes[node].rest, row.kind == JointKind::Root);
        let wanted = if is_root { Transform::IDENTITY } else { rest };
        let differs = |local: Transform| {
            (is_root && local.translation.length() > ROUNDING[0])
                || rotation_angle(local.rotation, wanted.rotation) > ROUNDING[1]
        };
        let moves = |track: &Track| {
            let at = |&time: &f32| {
                let mut local = wanted;
                track.apply(time, &mut local);
                local
            };
            track.target.node() == Some(node) && track.times.iter().map(at).any(differs)
        };
        if differs(rest) {
            found.add(&ROOT_MOVED, node, "it rests moved or turned, and only the wrist may be");
        } else if let Some(clip) = asset.clips.iter().find(|clip| clip.tracks.iter().any(moves)) {
            let rule = if is_root { &ROOT_MOVED } else { &TIP_TURNED };
            found.add(rule, node, format!("the clip {} animates it", super::violation::quoted(&clip.name)));
        }
    }
}

fn check_aux(cast: &Cast<'_>, budget: &Budget, found: &mut Violations<'_>) -> Result<()> {
    let (subject, asset) = (cast.subject, cast.subject.asset);
    let pairs = cast.rows().filter_map(|(row, node)| Some((node, cast.node(row.follows?)?, [0.0f64; 2])));
    let mut pairs: Vec<(NodeId, NodeId, [f64; 2])> = pairs.collect();
    let mut measure = |pose: &[Placement]| {
        for (aux, knuckle, worst) in &mut pairs {
            worst[0] = worst[0].max(pose[*aux].position.distance(pose[*knuckle].position));
            worst[1] = worst[1].max(rotation_angle(pose[*aux].rotation, pose[*knuckle].rotation));
        }
    };
    measure(&subject.rest);
    for (index, clip) in asset.clips.iter().enumerate() {
        budget.checkpoint("validating", index, asset.clips.len())?;
        // Between keys an aux bone goes straight and its knuckle round, as they are meant to.
        let turns = clip.tracks.iter().filter(|track| matches!(track.target, Target::Rotation(_)));
        let keys =
            turns.map(|track| &*track.times).filter(|keys| keys.len() > 2).min_by_key(|keys| keys.len());
        let ends = <[f32; 2]>::from(clip.span());
        let keys = keys.unwrap_or(&ends);
        for &time in keys.iter().step_by(keys.len().div_ceil(MOMENTS)) {
            measure(&subject.hierarchy.placements(&asset.pose_at(clip, time).locals));
        }
    }
    for (aux, _, [metres, radians]) in pairs {
        if metres > ROUNDING[0] || radians > ROUNDING[1] {
            let (millimetres, degrees) = (1000.0 * metres, radians.to_degrees());
            found.add(
                &AUX_ASTRAY,
                aux,
                format!("it is up to {millimetres:.1} mm and {degrees:.1} degrees from its last knuckle"),
            );
        }
    }
    Ok(())
}

/// Applications index a skin's joints by the API's numbers.
fn check_order(cast: &Cast<'_>, found: &mut Violations<'_>) {
    let wanted: Vec<NodeId> = cast.rows().map(|(_, node)| node).collect();
    let misplaced = cast.subject.asset.skins.iter().find_map(|skin| {
        let rows: Vec<usize> =
            skin.joints.iter().filter_map(|joint| wanted.iter().position(|n| n == joint)).collect();
        rows.windows(2).find(|pair| pair[0] > pair[1]).map(|pair| wanted[pair[1]])
    });
    misplaced
        .inspect(|&node| _ = found.add(&OUT_OF_ORDER, node, "its skin does not list it in the API's order"));
}
