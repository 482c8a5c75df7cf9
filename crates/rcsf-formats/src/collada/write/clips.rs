//! Clips: a channel of matrices for each node, and one of numbers for each morph target.

use std::collections::BTreeMap;

use rcsf_scene::{Clip, Interpolation, NodeId, Result, Target, Track, rotation_angle};

use super::controllers::weights_id;
use super::plan::Plan;
use super::source::{self, Row, floats, input, matrix};
use super::{LEFT_OUT, identity, library};
use crate::collada::keys::{self, Keys, Passage};
use crate::export::xml::{Xml, numbers};
use crate::job::Job;

/// Some readers blend matrices number by number, which shrinks a limb by 1% in a turn of this many radians.
const WIDE_TURN: f64 = 0.28;
/// Keys this near to the rest differ from it only by rounding.
const AT_REST: f32 = 1e-6;
/// About the bytes of text for one number.
const NUMBER_BYTES: usize = 10;

/// The tracks of one clip that become one channel, or one for each morph target.
type Channels<'a> = BTreeMap<(NodeId, Animates), Vec<&'a Track>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Animates {
    Transform,
    MorphWeights,
}

/// Each clip has animations of its own from time zero. They are not nested, which three.js could not play.
pub(super) fn write(plan: &Plan<'_>, xml: &mut Xml, job: &mut Job<'_>) -> Result<()> {
    let clips = plan.asset.clips.iter().map(|clip| (clip, channels(plan, clip, job)));
    let clips: Vec<(&Clip, Channels<'_>)> = clips.filter(|clip| !clip.1.is_empty()).collect();
    let mut written = Vec::new();
    library("library_animations", clips.iter().enumerate(), xml, |(index, (clip, channels)), xml| {
        let mut take = Take { index, name: &clip.name, start: clip.span().0.min(0.0), ids: Vec::new() };
        for (done, (&(node, animates), tracks)) in channels.iter().enumerate() {
            job.tally.budget.checkpoint("writing clips", done, channels.len())?;
            take.add(plan, node, animates, tracks, xml, job)?;
        }
        written.push((take, clip.span().1));
        Ok(())
    })?;
    library("library_animation_clips", written, xml, |(take, end), xml| {
        let (id, end) = (format!("clip-{}", take.index), numbers([end - take.start]));
        xml.open("animation_clip", &[identity(&id, take.name), vec![("start", "0"), ("end", &end)]].concat());
        for id in take.ids {
            xml.empty("instance_animation", &[("url", &format!("#{id}"))]);
        }
        xml.close();
        Ok(())
    })
}

fn channels<'a>(plan: &Plan<'_>, clip: &'a Clip, job: &mut Job<'_>) -> Channels<'a> {
    let mut channels = Channels::new();
    for track in &clip.tracks {
        let key = match (&track.target, track.target.node()) {
            (Target::MorphWeights(_), Some(node)) => plan.shape(node).map(|_| (node, Animates::MorphWeights)),
            (_, Some(node)) if plan.only_holds_a_skin(node) || !plan.is_written(node) => None,
            (_, Some(node)) => Some((node, Animates::Transform)),
            (_, None) => {
                job.notes.add(LEFT_OUT, "the animation of anything but nodes and morphs");
                None
            }
        };
        key.into_iter().for_each(|key| channels.entry(key).or_default().push(track));
    }
    // Blender leaves a node with a channel out of its turn to +Z up, and three.js fails on any channel of a morph.
    // So those that move nothing are left out, unless the clip needs them for its length.
    let mut moving = channels.clone();
    moving.retain(|&(node, animates), tracks| {
        (animates == Animates::Transform && plan.is_joint[node])
            || !tracks.iter().all(|track| rests(track, node, plan))
    });
    let tracks = || moving.values().flatten();
    let (start, end) = clip.span();
    if tracks().any(|track| track.times[0] == start) && tracks().any(|track| track.times.last() == Some(&end))
    {
        return moving;
    }
    if channels.is_empty() {
        job.notes.add(LEFT_OUT, format!("the clip {:?}, which moves nothing", clip.name));
    }
    channels
}

fn rests(track: &Track, node: NodeId, plan: &Plan<'_>) -> bool {
    let local = plan.rest.locals[node];
    let rest: &[f32] = match track.target {
        Target::Translation(_) => &local.translation.as_vec3().to_array(),
        Target::Rotation(_) => &local.rotation.as_quat().to_array(),
        Target::Scale(_) => &local.scale.as_vec3().to_array(),
        _ => &plan.rest.morph_weights[node],
    };
    track.interpolation != Interpolation::CubicSpline
        && track.values.iter().zip(rest.iter().cycle()).all(|(value, rest)| (value - rest).abs() <= AT_REST)
}

fn keys_of(track: &Track) -> Keys<'_> {
    let value = |key: usize| &track.values[key * track.width()..][..track.width()];
    let turn = |key: usize| track.sample_quat(track.times[key]).as_dquat();
    let passage = |key: usize| match track.interpolation {
        Interpolation::CubicSpline => Passage::Curved,
        _ if value(key) == value(key + 1) => Passage::Still,
        Interpolation::Step => Passage::Held,
        _ if matches!(track.target, Target::Rotation(_))
            && rotation_angle(turn(key), turn(key + 1)) > WIDE_TURN =>
        {
            Passage::Curved
        }
        Interpolation::Linear => Passage::Straight,
    };
    (&track.times, (0..track.times.len() - 1).map(passage).collect())
}

/// A clip that is being written.
struct Take<'a> {
    index: usize,
    name: &'a str,
    /// The clip's time that becomes zero.
    start: f32,
    /// Of its animations so far.
    ids: Vec<String>,
}

impl Take<'_> {
    fn add(
        &mut self,
        plan: &Plan<'_>,
        node: NodeId,
        animates: Animates,
        tracks: &[&Track],
        xml: &mut Xml,
        job: &mut Job<'_>,
    ) -> Result<()> {
        let curves: Vec<Keys<'_>> = tracks.iter().map(|track| keys_of(track)).collect();
        let timing = keys::merge(&curves, &mut job.tally)?;
        let Some(shape) = plan.shape(node).filter(|_| animates == Animates::MorphWeights) else {
            job.tally.table(timing.0.len(), 16 * NUMBER_BYTES)?;
            let matrices = timing.0.iter().flat_map(|&time| {
                let mut local = plan.rest.locals[node];
                tracks.iter().for_each(|track| track.apply(time, &mut local));
                matrix(local.to_affine())
            });
            self.animation(&format!("{}/transform", plan.ids[node]), &timing, Row::Matrix, matrices, xml);
            return Ok(());
        };
        let rest = &plan.rest.morph_weights[node];
        job.tally.table(timing.0.len(), rest.len() * NUMBER_BYTES)?;
        let mut values = vec![0.0; timing.0.len() * rest.len()];
        for (&time, weights) in timing.0.iter().zip(values.chunks_exact_mut(rest.len())) {
            tracks.iter().for_each(|track| track.sample(time, weights));
        }
        let column = |morph: usize| values.iter().skip(morph).step_by(rest.len()).copied();
        // The first is always written, so that a clip that only rests keeps its length.
        for morph in (0..rest.len()).filter(|&morph| morph == 0 || column(morph).any(|w| w != rest[morph])) {
            let target = format!("{}({morph})", weights_id(shape));
            self.animation(&target, &timing, Row::Numbers(&["MORPH_WEIGHT"]), column(morph), xml);
        }
        Ok(())
    }

    fn animation(
        &mut self,
        target: &str,
        (times, interpolation): &(Vec<f32>, Interpolation),
        row: Row<'_>,
        values: impl Iterator<Item = f32>,
        xml: &mut Xml,
    ) {
        let id = format!("clip-{}-{}", self.index, self.ids.len());
        let word = if *interpolation == Interpolation::Step { "STEP" } else { "LINEAR" };
        xml.open("animation", &identity(&id, self.name));
        floats(
            &format!("{id}-times"),
            Row::Numbers(&["TIME"]),
            times.iter().map(|time| time - self.start),
            xml,
        );
        floats(&format!("{id}-values"), row, values, xml);
        source::names(&format!("{id}-kinds"), "INTERPOLATION", times.iter().map(|_| word), xml);
        let sampler = format!("#{id}-sampler");
        xml.open("sampler", &[("id", &sampler[1..])]);
        for (semantic, part) in [("INPUT", "times"), ("OUTPUT", "values"), ("INTERPOLATION", "kinds")] {
            input(semantic, &id, part, &[], xml);
        }
        xml.close().empty("channel", &[("source", &sampler), ("target", target)]).close();
        self.ids.push(id);
    }
}
