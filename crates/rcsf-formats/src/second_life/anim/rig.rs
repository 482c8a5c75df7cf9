//! Finds the viewer's skeleton in an Asset, and takes a clip's keys off it.

use std::collections::{BTreeMap, HashMap};

use glam::{DAffine3, DMat3, DQuat, DVec3};
use rcsf_scene::{
    Asset, Budget, Clip, Code, Hierarchy, Interpolation, Limit, NodeId, Result, Target, Track, Transform,
};
use rcsf_skeleton::bento::{Platform, Stock, StockKind};

use super::motion::{Curves, Motion};
use super::settings::Settings;
use crate::export::{Folded, Frames};
use crate::job::{Note, Notes};

const POSITIONS: Note = Note(
    Code::lost("animation-not-held"),
    "position keys would undo the shape of whoever plays them, so these joints only turn",
);

/// Axes within this of the viewer's are the viewer's: about 0.06 degrees.
const SAME_AXES: f64 = 1e-3;
/// A joint that stays within this many metres of its resting position loses nothing with its position keys.
const UNNOTICED: f64 = 1e-3;
/// Splines, steps and a pelvis under moving nodes become keys this many times a second.
const SAMPLING_RATE: f64 = 60.0;

/// Whether its bones have Second Life's names, parents and axes, so that a viewer can play its keys as they are.
pub fn has_viewer_skeleton(asset: &Asset) -> bool {
    Hierarchy::new(&asset.nodes).is_ok_and(|hierarchy| Rig::of(asset, &hierarchy).is_some())
}

pub(super) struct Rig<'a> {
    asset: &'a Asset,
    hierarchy: &'a Hierarchy,
    platform: Platform,
    /// The node of each stock joint that it has.
    nodes: BTreeMap<usize, NodeId>,
    /// Every stock joint's resting position in its parent.
    rest: Vec<DVec3>,
}

impl<'a> Rig<'a> {
    /// Aliases do not count: Poser's and Daz's rigs have the same, and are not Second Life's.
    pub fn of(asset: &'a Asset, hierarchy: &'a Hierarchy) -> Option<Self> {
        let stock = Stock::get();
        let named = |node: NodeId| {
            let name = &asset.nodes[node].name;
            let joint = stock.find(name).filter(|&joint| stock.joints[joint].name == name)?;
            asset.nodes[node].mesh.is_none().then_some((joint, node))
        };
        let nodes: BTreeMap<usize, NodeId> = asset.node_ids().rev().filter_map(named).collect();
        nodes.get(&Stock::PELVIS)?;
        let world = hierarchy.world(&asset.rest_pose().locals);
        [Platform::SecondLife, Platform::Homeworldz].into_iter().find_map(|platform| {
            let frame = |node: NodeId| platform.joint_frame(world[node]);
            let mut rest = stock.positions();
            for (&joint, &node) in nodes.iter().filter(|(joint, _)| is_bone(**joint)) {
                let missing = stock.lineage(joint).skip(1).take_while(|above| !nodes.contains_key(above));
                let skipped: DVec3 = missing.map(|above| rest[above]).sum();
                let parent = stock.lineage(joint).skip(1).find_map(|above| nodes.get(&above).copied());
                let hangs_right = parent.is_none() || parent == hierarchy.parent(node);
                if !hangs_right || !frame(node).matrix3.abs_diff_eq(DMat3::IDENTITY, SAME_AXES) {
                    return None;
                }
                let from = parent.map_or(DVec3::ZERO, |parent| frame(parent).translation);
                rest[joint] = frame(node).translation - from - skipped;
            }
            stands_facing_forwards(&rest).then(|| Self {
                asset,
                hierarchy,
                platform,
                nodes: nodes.clone(),
                rest,
            })
        })
    }

    /// The rotations of the bones that a clip drives and the position of the pelvis, with all else that `own` had.
    pub fn motion(&self, clip: &Clip, own: Option<&Settings>, budget: &Budget) -> Result<Motion> {
        let mut tracks: HashMap<NodeId, Vec<&Track>> = HashMap::new();
        for track in &clip.tracks {
            if let Target::Translation(node) | Target::Rotation(node) | Target::Scale(node) = track.target {
                tracks.entry(node).or_default().push(track);
            }
        }
        let (stock, (start, end)) = (Stock::get(), clip.span());
        let frames = Frames::at_rate(clip, SAMPLING_RATE, 0, budget)?;
        let sampled: Vec<f32> =
            (0..frames.count).map(|frame| (start + (frame as f64 / frames.rate) as f32).min(end)).collect();
        let mut motion = Motion { rest: self.rest.clone(), ..Motion::new(end - start) };
        let mut keys = 0;
        for (&joint, &node) in self.nodes.iter().filter(|(joint, _)| own.is_some() || is_bone(**joint)) {
            budget.checkpoint("writing keys", joint, stock.joints.len())?;
            // A top joint takes in whatever moves the nodes above it.
            let is_top = stock.joints[joint].parent.is_none();
            let chain: Vec<NodeId> = if is_top { self.hierarchy.lineage(node).collect() } else { vec![node] };
            let of = |node: NodeId| tracks.get(&node).into_iter().flatten().copied();
            let is_carried = chain[1..].iter().any(|&above| of(above).next().is_some());
            let mut times = |target: Target| -> Result<&[f32]> {
                let times = match of(node).find(|track| track.target == target) {
                    Some(track) if track.interpolation == Interpolation::Linear && !is_carried => {
                        &*track.times
                    }
                    None if !is_carried => &[],
                    _ => &sampled[..],
                };
                keys += (times.len() * chain.len()) as u64;
                budget.check(Limit::Keys, keys).map(|()| times)
            };
            let local = |node: NodeId, time: f32| {
                let mut local = self.asset.nodes[node].rest;
                of(node).for_each(|track| track.apply(time, &mut local));
                Transform { scale: if node == chain[0] { DVec3::ONE } else { local.scale }, ..local }
                    .to_affine()
            };
            let to_node = DAffine3::from_quat(self.platform.to_node());
            let at = |time: f32| {
                let matrix = chain.iter().fold(DAffine3::IDENTITY, |below, &node| local(node, time) * below);
                let frame = if is_top {
                    self.platform.joint_frame(matrix)
                } else {
                    to_node.inverse() * matrix * to_node
                };
                Transform::from_affine(&frame)
            };

            let rotation = |&time: &f32| -> (f32, DQuat) { (time - start, at(time).rotation) };
            let mut curves = Curves::default();
            curves.rotations.extend(times(Target::Rotation(node))?.iter().map(rotation));
            if joint == Stock::PELVIS || own.is_some_and(|own| own.moved.contains(stock.joints[joint].name)) {
                let origin = if joint == Stock::PELVIS { self.rest[joint] } else { DVec3::ZERO };
                let position = |&time: &f32| (time - start, at(time).translation - origin);
                curves.positions.extend(times(Target::Translation(node))?.iter().map(position));
            }
            if !curves.rotations.is_empty() || !curves.positions.is_empty() {
                motion.joints.insert(joint, curves);
            }
        }
        Ok(motion)
    }

    /// Names what the clip does and the motion does not.
    pub fn note_losses(&self, clip: &Clip, motion: &Motion, notes: &mut Notes) {
        let held: HashMap<NodeId, usize> = (self.nodes.iter().map(|(&joint, &node)| (node, joint)))
            .filter(|&(_, joint)| is_bone(joint) || motion.joints.contains_key(&joint))
            .collect();
        for track in &clip.tracks {
            if let Target::Translation(node) = track.target
                && let Some(joint) = held.get(&node)
                && motion.joints.get(joint).is_none_or(|curves| curves.positions.is_empty())
            {
                let rest = self.asset.nodes[node].rest.translation;
                if track
                    .times
                    .iter()
                    .any(|&time| track.sample_vec3(time).as_dvec3().distance(rest) > UNNOTICED)
                {
                    notes.add(POSITIONS, &self.asset.nodes[node].name);
                }
            }
        }
        Folded::of_nodes(self.asset, self.hierarchy, |node| held.contains_key(&node))
            .note_losses(&clip.tracks, notes);
    }
}

pub(super) fn is_bone(joint: usize) -> bool {
    Stock::get().joints[joint].kind == StockKind::Bone
}

/// Right axes do not tell which way a body faces, nor that its resting pelvis is where it stands.
fn stands_facing_forwards(rest: &[DVec3]) -> bool {
    let of = |name: &str| rest[Stock::get().index(name)];
    let across = of("mHipLeft") - of("mHipRight");
    across.y > across.x.abs() && rest[Stock::PELVIS].z > of("mKneeLeft").length()
}
