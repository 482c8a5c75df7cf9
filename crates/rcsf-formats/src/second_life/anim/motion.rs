//! An animation as a viewer holds it, and the way from there to a clip.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3};
use rcsf_scene::{Asset, Clip, Hemisphere, Node, NodeId, NodeKind, Target, Track, Transform, rotation_angle};
use rcsf_skeleton::bento::{Platform, Stock};

/// A viewer blends a quaternion's numbers, where a clip follows the arc. Within this turn they differ by 0.02 degrees.
const WIDEST_TURN: f64 = 25.0_f64.to_radians();
/// The stock skeleton's groups that make the 19 joints of a whole body.
const BODY_GROUPS: [&str; 3] = ["Torso", "Arms", "Legs"];
/// The group of `mSpine1` to `mSpine4`, which go out and back between the joints of the torso.
pub(super) const SPINE_GROUP: &str = "Spine";

/// One joint's keys in viewer space, each with its time in seconds.
#[derive(Clone, Debug, Default)]
pub(super) struct Curves {
    /// In its parent.
    pub rotations: Vec<(f32, DQuat)>,
    /// In its parent, or for the pelvis from where it stands.
    pub positions: Vec<(f32, DVec3)>,
}

#[derive(Clone, Debug)]
pub(super) struct Motion {
    /// By stock index. A joint that is not here is left to other animations.
    pub joints: BTreeMap<usize, Curves>,
    /// In seconds. The keys lie between 0 and this.
    pub duration: f32,
    /// Every stock joint's resting position in its parent, on the body that it was made for.
    pub rest: Vec<DVec3>,
}

impl Motion {
    /// One with no keys, for the stock avatar.
    pub fn new(duration: f32) -> Self {
        Self { joints: BTreeMap::new(), duration, rest: Stock::get().positions() }
    }

    /// The clip for the Asset of `Worn::to_asset`, turning between keys as a viewer does.
    pub fn on_stock_skeleton(mut self) -> Clip {
        for curves in self.joints.values_mut() {
            curves.rotations = with_narrow_turns(&curves.rotations, DQuat::lerp);
        }
        self.clip(Platform::SecondLife, NodeId)
    }

    /// The clip on a skeleton of the body and the joints that have keys. It faces +Z, and bones have the world's axes.
    pub fn to_asset(&self) -> Asset {
        let (stock, platform) = (Stock::get(), Platform::Homeworldz);
        let body = (0..stock.joints.len()).filter(|&joint| BODY_GROUPS.contains(&stock.joints[joint].group));
        let mut is_needed = vec![false; stock.joints.len()];
        for joint in body.chain(self.joints.keys().copied()).flat_map(|joint| stock.lineage(joint)) {
            is_needed[joint] = stock.joints[joint].group != SPINE_GROUP || self.joints.contains_key(&joint);
        }
        let world: Vec<DAffine3> =
            stock.world(&self.rest).into_iter().map(|at| platform.node_frame(at)).collect();
        let (mut asset, mut nodes) = (Asset::default(), vec![NodeId(0); stock.joints.len()]);
        for joint in (0..stock.joints.len()).filter(|&joint| is_needed[joint]) {
            let parent = stock.lineage(joint).skip(1).find(|&above| is_needed[above]);
            let local = parent.map_or(world[joint], |parent| world[parent].inverse() * world[joint]);
            let name = stock.joints[joint].name.to_owned();
            let node =
                Node { name, kind: NodeKind::Bone, rest: Transform::from_affine(&local), ..Node::default() };
            nodes[joint] = asset.add_node(node, parent.map(|parent| nodes[parent]));
        }
        asset.clips.push(self.clip(platform, |joint| nodes[joint]));
        asset
    }

    fn clip(&self, platform: Platform, node_of: impl Fn(usize) -> NodeId) -> Clip {
        let mut tracks = Vec::new();
        for (&joint, Curves { rotations, positions }) in &self.joints {
            let is_top = Stock::get().joints[joint].parent.is_none();
            let to_parent = if is_top { platform.to_world() } else { platform.to_node() };
            let origin = if joint == Stock::PELVIS { self.rest[joint] } else { DVec3::ZERO };
            let mut before = DQuat::IDENTITY;
            let rotation = |&(time, rotation): &(f32, DQuat)| {
                let own = to_parent * rotation * platform.to_node().conjugate();
                before = own.beside(before);
                (time, before.as_quat().to_array())
            };
            let position =
                |&(time, at): &(f32, DVec3)| (time, (to_parent * (origin + at)).as_vec3().to_array());
            // One track carries the length, which the keys need not reach.
            let mut span = Some(self.duration).filter(|_| tracks.is_empty());
            tracks.extend(track(Target::Rotation(node_of(joint)), rotations.iter().map(rotation), &mut span));
            tracks.extend(track(
                Target::Translation(node_of(joint)),
                positions.iter().map(position),
                &mut span,
            ));
        }
        Clip { tracks, ..Clip::default() }
    }
}

/// `None` if there are no keys. Otherwise it takes any `span`, and holds its ends out to 0 and to that.
fn track<const N: usize>(
    target: Target,
    keys: impl Iterator<Item = (f32, [f32; N])>,
    span: &mut Option<f32>,
) -> Option<Track> {
    let mut keys: Vec<(f32, [f32; N])> = keys.collect();
    let (first, last) = (*keys.first()?, *keys.last()?);
    if let Some(end) = span.take() {
        keys.splice(..0, (first.0 > 0.0).then_some((0.0, first.1)));
        keys.extend((last.0 < end).then_some((end, last.1)));
    }
    let times = keys.iter().map(|key| key.0).collect();
    Some(Track::linear(target, times, keys.iter().flat_map(|key| key.1).collect()))
}

/// The same keys, with more from `blend` where two are so far apart that a viewer and a clip would differ between them.
pub(super) fn with_narrow_turns(
    keys: &[(f32, DQuat)],
    blend: fn(DQuat, DQuat, f64) -> DQuat,
) -> Vec<(f32, DQuat)> {
    let between = keys.iter().zip(keys.iter().skip(1)).flat_map(|(&(start, from), &(end, to))| {
        let steps = (rotation_angle(from, to) / WIDEST_TURN).ceil().max(1.0);
        let shares = (0..steps as usize).map(move |step| step as f64 / steps);
        shares.map(move |share| (start + (end - start) * share as f32, blend(from, to, share)))
    });
    let mut keys: Vec<(f32, DQuat)> = between.chain(keys.last().copied()).collect();
    keys.dedup_by(|later, earlier| later.0 <= earlier.0);
    keys
}
