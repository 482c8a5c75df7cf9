//! A skeleton and a clip from joint positions alone.
//!
//! A draft whose joints only translate is identified first. The joints are then turned from the hips outwards:
//! each is aimed along its bone, and rolled about it by whatever shows the roll. No rotation means the T-pose.

mod aims;
mod paths;
mod roll;
mod smoothing;

use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};
use rcsf_humanoid::geometry::best_by;
use rcsf_humanoid::{Humanoid, JointMap, LimbKind};
use rcsf_scene::{
    Asset, Axis, Budget, Clip, Error, ErrorKind, Hierarchy, Limit, Node, NodeId, NodeKind, Report, Result,
    Target, Track, Transform,
};

use crate::clip::recorder::Recorder;
use aims::Anatomy;
use paths::Paths;

const STAGE: &str = "solving rotations";
/// Frames a second that can be given.
const RATES: std::ops::RangeInclusive<f64> = 0.1..=10_000.0;

/// The largest coordinate, in any unit. Keys have single precision, and must stay finite when they are brought to
/// metres afterwards, which multiplies those of a tiny body by up to a billion.
const FARTHEST: f32 = 1e18;

/// Where each joint of a body is in each frame.
#[derive(Clone, Copy, Debug)]
pub struct JointPositions<'a> {
    /// One for each joint, or none at all.
    pub names: &'a [String],
    /// The index of each joint's parent.
    pub parents: &'a [Option<usize>],
    /// Every joint of the first frame, then of the second, and so on. A point that is not finite is missing.
    pub points: &'a [[f32; 3]],
    /// Frames a second.
    pub fps: f64,
}

/// An Asset with one node for each joint, a standing T-pose at rest and one unnamed clip, in the positions' own
/// unit and axes. With it comes the joint map that it was solved for, which includes `map`.
pub fn solve_positions(
    positions: JointPositions<'_>,
    map: &JointMap,
    up: Option<Axis>,
    budget: &Budget,
    report: &mut Report,
) -> Result<(Asset, JointMap)> {
    let mut asset = skeleton(positions, budget)?;
    let hierarchy = asset.check(budget).map_err(|error| match error.kind() {
        ErrorKind::Corrupt => error.with_remedy("Give parents that form a tree"),
        _ => error,
    })?;
    let mut paths = Paths::bridged(positions, &asset, &hierarchy, budget, report)?;
    let times: Arc<[f32]> = (0..paths.frames()).map(|frame| (frame as f64 / positions.fps) as f32).collect();

    let body = rcsf_humanoid::identify(&draft(&asset, &hierarchy, &paths, &times), map, budget, report)?;
    // Noise and spans are measured in legs, and a lone hand has none.
    if !body.limb_length(LimbKind::Leg).is_normal() {
        let error = Error::new(ErrorKind::NoHumanoid, "it has no legs of any length");
        return Err(error.with_remedy("Give the positions of a whole body"));
    }
    // The draft's pose is thrown away, and what was said of it with it.
    report.retain(|finding| !finding.code.starts_with("t-pose"));
    let upright = up.unwrap_or_else(|| Axis::nearest(body.stage().rotation * DVec3::Y)).turn_to_y();
    paths.turn(upright);

    let anatomy = Anatomy::new(&body, &paths);
    let mut world: Vec<Vec<DQuat>> = vec![Vec::new(); asset.nodes.len()];
    let unturned = vec![DQuat::IDENTITY; paths.frames()];
    for (done, &node) in hierarchy.order().iter().enumerate() {
        budget.checkpoint(STAGE, done, asset.nodes.len())?;
        let parent = hierarchy.parent(node);
        let carried = parent.map_or(&unturned, |parent| &world[parent]);
        if let Some(parent) = parent {
            asset.nodes[node].rest.translation = paths.offset(parent, node, carried, anatomy.leg);
        }
        world[node] = anatomy.solve(node, carried);
    }
    stand_on_the_floor(&mut asset, &hierarchy, &body);
    asset.clips = vec![record(&asset, &body, &paths, &world, &times)];
    asset.convert_space(&hierarchy, upright.conjugate(), 1.0);
    let map = name_joints(&mut asset, &body, map);
    asset.check(budget)?;
    Ok((asset, map))
}

/// The joints as nodes, all at the origin.
fn skeleton(positions: JointPositions<'_>, budget: &Budget) -> Result<Asset> {
    let JointPositions { names, parents, points, fps } = positions;
    let (joints, bad) =
        (parents.len(), |cause: String, remedy: &str| Error::corrupt(cause).with_remedy(remedy));
    budget.check(Limit::Nodes, joints as u64)?;
    budget.check(Limit::Keys, points.len() as u64)?;
    if !RATES.contains(&fps) {
        let error = Error::new(ErrorKind::InvalidOption, format!("a clip cannot have {fps} frames a second"));
        return Err(error.with_remedy(format!("Give a rate from {} to {}", RATES.start(), RATES.end())));
    }
    if points.is_empty() {
        return Err(Error::new(ErrorKind::NoMotion, "it has no frames").with_remedy("Give at least one"));
    }
    if !points.len().is_multiple_of(joints) {
        let cause = format!("its {} points are not whole frames of {joints} joints", points.len());
        return Err(bad(cause, "Give one point for each joint in each frame, frame by frame"));
    }
    if !names.is_empty() && names.len() != joints {
        let cause = format!("it has {} names for {joints} joints", names.len());
        return Err(bad(cause, "Give one name for each joint, or none"));
    }
    let is_too_far = |point: &[f32; 3]| {
        let point = Vec3::from(*point);
        point.is_finite() && point.abs().max_element() > FARTHEST
    };
    if let Some(index) = points.iter().position(is_too_far) {
        let cause = format!("{:?} is too far away for a position", points[index]);
        let place = format!("frame {}, joint {}", index / joints, index % joints);
        return Err(bad(cause, "Give NaN for a point that is missing").at(place));
    }
    let node = |joint| Node {
        name: names.get(joint).cloned().unwrap_or_default(),
        kind: NodeKind::Bone,
        ..Node::default()
    };
    let mut nodes: Vec<Node> = (0..joints).map(node).collect();
    for (joint, &parent) in parents.iter().enumerate() {
        let Some(parent) = parent else { continue };
        let missing = || {
            let cause = format!("its parent is joint {parent}, but the joints are 0 to {}", joints - 1);
            bad(cause, "Count joints from 0, and give the root no parent").at(format!("joint {joint}"))
        };
        nodes.get_mut(parent).ok_or_else(missing)?.children.push(NodeId(joint));
    }
    Ok(Asset { nodes, ..Asset::default() })
}

/// The skeleton moved by translations alone, and resting in the frame in which it is most spread out.
fn draft(skeleton: &Asset, hierarchy: &Hierarchy, paths: &Paths, times: &Arc<[f32]>) -> Asset {
    let spread = |&frame: &usize| {
        let points = || skeleton.node_ids().map(|node| paths.at(node, frame));
        let middle = points().sum::<DVec3>() / skeleton.nodes.len() as f64;
        points().map(|point| point.distance_squared(middle)).sum()
    };
    let widest = best_by(0..paths.frames(), spread).unwrap_or(0);
    let (mut draft, mut clip) = (skeleton.clone(), Clip::default());
    for node in skeleton.node_ids() {
        let above = |frame| hierarchy.parent(node).map_or(DVec3::ZERO, |parent| paths.at(parent, frame));
        let offset = |frame| paths.at(node, frame) - above(frame);
        draft.nodes[node].rest = Transform::from_translation(offset(widest));
        let values = (0..paths.frames()).flat_map(|frame| offset(frame).as_vec3().to_array()).collect();
        clip.tracks.push(Track::linear(Target::Translation(node), times.clone(), values));
    }
    draft.clips.push(clip);
    draft
}

/// Moves the resting hips over the origin, so high that the lowest joint below them is at height 0.
fn stand_on_the_floor(asset: &mut Asset, hierarchy: &Hierarchy, body: &Humanoid) {
    let rest = hierarchy.placements(&asset.rest_pose().locals);
    let lowest =
        hierarchy.subtree(body.hips()).iter().map(|&node| rest[node].position.y).fold(f64::MAX, f64::min);
    asset.nodes[body.hips()].rest.translation -= body.pelvis(&rest).with_y(lowest);
}

/// Every joint turns. The hips, and joints that do not hang from them, also follow their own paths.
fn record(asset: &Asset, body: &Humanoid, paths: &Paths, world: &[Vec<DQuat>], times: &[f32]) -> Clip {
    let hierarchy = body.hierarchy();
    let travels = |&node: &NodeId| node == body.hips() || !hierarchy.contains(body.hips(), node);
    let targets = asset
        .node_ids()
        .map(Target::Rotation)
        .chain(asset.node_ids().filter(travels).map(Target::Translation));
    let mut recorder = Recorder::new(targets.collect(), times.len());
    let leg = body.limb_length(LimbKind::Leg);
    let places: Vec<Vec<DVec3>> = asset.node_ids().map(|node| paths.steadied(node, leg)).collect();
    let rest = asset.rest_pose().locals;
    let mut pose = rest.clone();
    for frame in 0..times.len() {
        let placed = |node: NodeId| (world[node][frame], places[node][frame]);
        for node in asset.node_ids() {
            let (above, own) = (hierarchy.parent(node).map(placed).unwrap_or_default(), placed(node));
            pose[node].rotation = (above.0.conjugate() * own.0).normalize();
            pose[node].translation = above.0.conjugate() * (own.1 - above.1);
        }
        recorder.push(&pose);
    }
    let essential = |target: &Target| target.node().is_some_and(|node| body.role(node).is_some());
    Clip { tracks: recorder.finish(times, &rest, essential), ..Clip::default() }
}

/// Gives nameless joints their RCSF names, so that a saved file is read the same way, and lists every joint's node.
fn name_joints(asset: &mut Asset, body: &Humanoid, given: &JointMap) -> JointMap {
    let mut map = given.clone();
    for (joint, found) in body.joints() {
        if asset.nodes[found.node].name.is_empty() {
            asset.nodes[found.node].name = joint.to_string();
        }
        map.joints.insert(joint, Some(format!("#{}", found.node.0)));
    }
    map
}
