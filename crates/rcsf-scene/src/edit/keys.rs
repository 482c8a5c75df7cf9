//! Rewrites clips for an edited hierarchy, so that every node moves through the world as it did.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DAffine3, Vec4};

use super::Edit;
use super::route::Route;
use crate::{
    Asset, Budget, Clip, Hemisphere, Interpolation, Limit, NodeId, Result, Target, Track, Transform,
    rotation_angle,
};

/// Metres from a joint to the farthest flesh that it swings, which turns a tolerance into an angle.
const REACH: f64 = 0.5;
/// A track is left out, or held, if it stays within this share of the tolerance: such errors add up along a limb.
const STILL_SHARE: f64 = 0.2;
/// Keys are not added closer together than this many seconds.
const SHORTEST_GAP: f32 = 1.0 / 250.0;
/// A gap between two keys is halved this often at most.
const MOST_HALVINGS: u32 = 5;

/// About what one track takes in memory and in a file's JSON, however few its keys.
const TRACK_BYTES: u64 = 2048;

const CHANNELS: [fn(NodeId) -> Target; 3] = [Target::Translation, Target::Rotation, Target::Scale];

/// The node that a track moves, and its index in [`CHANNELS`].
fn channel_of(track: &Track) -> Option<(NodeId, usize)> {
    let node = track.target.node()?;
    Some((node, CHANNELS.iter().position(|target| target(node) == track.target)?))
}

/// How far apart two transforms put a point, in metres, by each channel.
fn gaps(a: &Transform, b: &Transform) -> [f64; 3] {
    let scale = (a.scale - b.scale).abs().max_element() / a.scale.abs().max_element().max(f64::MIN_POSITIVE);
    [a.translation.distance(b.translation), REACH * rotation_angle(a.rotation, b.rotation), REACH * scale]
}

/// One node's old local transform through one clip.
#[derive(Clone)]
struct Played<'a> {
    /// Its rest, with the tracks that never change.
    held: Transform,
    matrix: DAffine3,
    varying: Vec<&'a Track>,
    rotation_is_keyed: bool,
}

impl Played<'_> {
    fn at(&self, time: f32) -> DAffine3 {
        if self.varying.is_empty() {
            return self.matrix;
        }
        let mut local = self.held;
        self.varying.iter().for_each(|track| track.apply(time, &mut local));
        local.to_affine()
    }

    fn resting(held: Transform) -> Self {
        Self { held, matrix: held.to_affine(), varying: Vec::new(), rotation_is_keyed: false }
    }
}

/// The nodes that a clip moves.
fn play<'a>(asset: &Asset, clip: &'a Clip) -> BTreeMap<NodeId, Played<'a>> {
    let mut played = BTreeMap::new();
    for (track, (node, _)) in clip.tracks.iter().filter_map(|track| Some((track, channel_of(track)?))) {
        let played = played.entry(node).or_insert_with(|| Played::resting(asset.nodes[node].rest));
        let width = track.width();
        played.rotation_is_keyed |= track.target == Target::Rotation(node);
        if track.values_per_key() == 1 && track.values[width..] == track.values[..track.values.len() - width]
        {
            track.apply(0.0, &mut played.held);
            played.matrix = played.held.to_affine();
        } else {
            played.varying.push(track);
        }
    }
    played
}

pub(super) fn rewrite(
    edit: &mut Edit,
    routes: &[Option<Route>],
    rests: &[Transform],
    budget: &Budget,
) -> Result<()> {
    let mut clips = std::mem::take(&mut edit.asset.clips);
    let (asset, tolerance, count) = (&edit.asset, edit.tolerance, clips.len());
    let halvings = if edit.adds_keys { MOST_HALVINGS } else { 0 };
    // A skinned mesh does not go where its node does, so only that node's children could need its keys.
    let is_idle = |node: NodeId| {
        edit.plans[node].is_still && asset.is_skinned(node) && asset.nodes[node].children.is_empty()
    };
    let route = |node: NodeId| routes[node].as_ref().filter(|_| !is_idle(node));
    let resting: Vec<Played<'_>> = asset.nodes.iter().map(|node| Played::resting(node.rest)).collect();
    // Only two kinds of node need a look in each clip: those whose rest has changed, and those that read what it moves.
    let (mut reposed, mut readers) = (Vec::new(), vec![Vec::new(); asset.nodes.len()]);
    let at_rest =
        Rewriter { played: BTreeMap::new(), resting: &resting, ends: Arc::from([0.0]), tolerance, halvings };
    for (node, route) in asset.node_ids().filter(|_| count > 0).filter_map(|node| Some((node, route(node)?)))
    {
        route.nodes().for_each(|old| readers[old].push(node));
        reposed.extend((!at_rest.tracks(node, route, &rests[node]).is_empty()).then_some(node));
    }

    let (mut keys, mut bytes) = (0, 0);
    for (index, clip) in clips.iter_mut().enumerate() {
        let (start, end) = clip.span();
        let ends: Arc<[f32]> = if end > start { Arc::from([start, end]) } else { Arc::from([start]) };
        let rewriter = Rewriter {
            played: play(asset, clip),
            resting: &resting,
            ends: Arc::clone(&ends),
            tolerance,
            halvings,
        };
        let touched: BTreeSet<NodeId> =
            rewriter.played.keys().flat_map(|&old| &readers[old]).chain(&reposed).copied().collect();
        let mut tracks = Vec::new();
        for (node, route) in touched.into_iter().filter_map(|node| Some((node, route(node)?))) {
            budget.checkpoint("converting clips", index, count)?;
            for track in rewriter.tracks(node, route, &rests[node]) {
                (keys, bytes) = (keys + track.times.len() as u64, bytes + TRACK_BYTES);
                budget.check(Limit::Keys, keys).and(budget.check(Limit::DecodedBytes, bytes))?;
                tracks.push(track);
            }
        }
        let had_tracks = !clip.tracks.is_empty();
        clip.tracks.retain(|track| {
            let is_rewritten = channel_of(track).is_some_and(|(node, _)| routes[node].is_some());
            !is_rewritten && track.target.node().is_none_or(|node| edit.plans[node].retired.is_none())
        });
        clip.tracks.splice(..0, tracks);
        if had_tracks && (clip.tracks.is_empty() || clip.span() != (start, end)) {
            let kept = edit
                .skeleton
                .iter()
                .copied()
                .chain(asset.node_ids())
                .filter(|&node| edit.plans[node].retired.is_none());
            clip.tracks.extend(idle_track(clip, kept, rests, ends));
        }
    }
    edit.asset.clips = clips;
    Ok(())
}

/// A track that changes nothing but keeps a clip's length, when its longest track went with a joint.
fn idle_track(
    clip: &Clip,
    nodes: impl Iterator<Item = NodeId>,
    rests: &[Transform],
    ends: Arc<[f32]>,
) -> Option<Track> {
    let keyed: BTreeSet<(NodeId, usize)> = clip.tracks.iter().filter_map(channel_of).collect();
    let (node, channel) = nodes.flat_map(|node| [(node, 1), (node, 0)]).find(|free| !keyed.contains(free))?;
    let values = values(channel, ends.iter().map(|_| &rests[node]));
    Some(Track::linear(CHANNELS[channel](node), ends, values))
}

struct Rewriter<'a> {
    played: BTreeMap<NodeId, Played<'a>>,
    resting: &'a [Played<'a>],
    /// The times of a track that holds one value, which keep the clip's length.
    ends: Arc<[f32]>,
    tolerance: f64,
    halvings: u32,
}

impl Rewriter<'_> {
    fn old(&self, node: NodeId) -> &Played<'_> {
        self.played.get(&node).unwrap_or(&self.resting[node])
    }

    /// The tracks that a node needs in order to differ from its new rest as it should.
    fn tracks(&self, node: NodeId, route: &Route, rest: &Transform) -> Vec<Track> {
        let sources: Vec<&Track> = route.nodes().flat_map(|old| &self.old(old).varying).copied().collect();
        let are_all = |interpolation| sources.iter().all(|track| track.interpolation == interpolation);
        let steps = !sources.is_empty() && are_all(Interpolation::Step);
        let at = |time: f32| Transform::from_affine(&route.local(&|old| self.old(old).at(time)));
        let mut times = merged_times(&sources, steps).unwrap_or_else(|| Arc::clone(&self.ends));
        let mut keys: Vec<(f32, Transform)> = times.iter().map(|&time| (time, at(time))).collect();
        if !(steps || sources.is_empty() || (route.is_direct() && are_all(Interpolation::Linear))) {
            let mut finer = vec![keys[0]];
            keys[1..].iter().for_each(|&key| self.reach(&mut finer, key, self.halvings, &at));
            if finer.len() > keys.len() {
                (times, keys) = (finer.iter().map(|key| key.0).collect(), finer);
            }
        }

        let stays_near = |to: &Transform| {
            let worst = keys
                .iter()
                .map(|key| gaps(to, &key.1))
                .fold([0.0; 3], |a, b| [0, 1, 2].map(|i| f64::max(a[i], b[i])));
            worst.map(|gap| gap < STILL_SHARE * self.tolerance)
        };
        let (rests, holds) = (stays_near(rest), stays_near(&keys[0].1));
        // An engine that blends clips leaves a joint with no track where the last clip had it.
        let is_needed =
            |&channel: &usize| !rests[channel] || (channel == 1 && self.old(node).rotation_is_keyed);
        let track = |channel: usize| {
            let (times, stride) = if holds[channel] { (&self.ends, 0) } else { (&times, 1) };
            let values = values(channel, (0..times.len()).map(|key| &keys[key * stride].1));
            let interpolation = if steps { Interpolation::Step } else { Interpolation::Linear };
            Track { interpolation, ..Track::linear(CHANNELS[channel](node), Arc::clone(times), values) }
        };
        (0..CHANNELS.len()).filter(is_needed).map(track).collect()
    }

    /// Appends `to`, after the keys that keep the way there within the tolerance. Two turns that are each
    /// interpolated do not make one that is.
    fn reach(
        &self,
        keys: &mut Vec<(f32, Transform)>,
        to: (f32, Transform),
        halvings: u32,
        at: &impl Fn(f32) -> Transform,
    ) {
        let from = keys[keys.len() - 1];
        let time = from.0.midpoint(to.0);
        if halvings > 0 && time - from.0 >= SHORTEST_GAP && time < to.0 {
            let (wanted, share) = (at(time), f64::from((time - from.0) / (to.0 - from.0)));
            let straight = Transform {
                translation: from.1.translation.lerp(to.1.translation, share),
                rotation: from.1.rotation.slerp(to.1.rotation, share),
                scale: from.1.scale.lerp(to.1.scale, share),
            };
            if gaps(&wanted, &straight).iter().any(|&gap| gap > self.tolerance) {
                self.reach(keys, (time, wanted), halvings - 1, at);
                return self.reach(keys, to, halvings - 1, at);
            }
        }
        keys.push(to);
    }
}

/// Every time at which one of the tracks has a key. Unless the result `steps`, a step gets one just before it too.
fn merged_times(tracks: &[&Track], steps: bool) -> Option<Arc<[f32]>> {
    let first = &tracks.first()?.times;
    let jumps = |track: &Track| !steps && track.interpolation == Interpolation::Step;
    if tracks.iter().all(|track| !jumps(track) && track.times == *first) {
        return Some(Arc::clone(first));
    }
    let before_jumps = tracks.iter().filter(|track| jumps(track)).flat_map(|track| &track.times[1..]);
    let own = tracks.iter().flat_map(|track| track.times.iter().copied());
    let mut times: Vec<f32> = own.chain(before_jumps.map(|time| time.next_down())).collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    Some(times.into())
}

/// One channel's numbers, with each rotation on the same side as the one before.
fn values<'a>(channel: usize, keys: impl Iterator<Item = &'a Transform>) -> Vec<f32> {
    let (mut values, mut last) = (Vec::new(), Vec4::W);
    for key in keys {
        match channel {
            0 => values.extend(key.translation.as_vec3().to_array()),
            1 => {
                let rotation = Vec4::from(key.rotation.as_quat());
                last = rotation.beside(last);
                values.extend(last.to_array());
            }
            _ => values.extend(key.scale.as_vec3().to_array()),
        }
    }
    values
}
