//! Key reduction within a world-space tolerance.
//!
//! Each track is first thinned alone, to the tolerance at the far end of what it moves. The errors
//! of a chain add up, so the whole clip is then measured, and keys are put back until the tolerance holds.

mod gauge;
mod selection;

use std::collections::BTreeMap;
use std::sync::Arc;

use rcsf_scene::{Asset, Budget, Clip, Error, ErrorKind, Limit, NodeId, Result, Target};
use serde::Serialize;

use crate::clip::player::Player;
use gauge::Gauge;
use selection::Selection;

const STAGE: &str = "reducing keys";
const FRAMES_PER_CHECKPOINT: usize = 256;
/// Half a millimetre on a shape that moves the skin by 10 cm.
const MORPH_TOLERANCE: f64 = 0.005;
/// Rounds in which a gap at fault gets back only its worst key. After them it gets all, which bounds the time.
const THRIFTY_ROUNDS: usize = 12;

/// What key reduction did to a clip.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reduction {
    /// Keys of all tracks, as it was.
    pub keys_before: usize,
    /// Keys of all tracks, as it is.
    pub keys_after: usize,
    /// The farthest that a node, or a point of the flesh around it, moved at any of the original key times.
    pub error_m: f64,
}

/// Drops the keys of linear tracks that `clip` can do without, so that nothing in `asset` moves by more than
/// `tolerance_m`. Every track keeps its first and last key. On failure the clip is as it was.
///
/// `flesh` gives how far a node's surface reaches from it, in its own space, or 0 if that is not known.
pub fn reduce_keys(
    asset: &Asset,
    clip: &mut Clip,
    flesh: impl Fn(NodeId) -> f64,
    tolerance_m: f64,
    budget: &Budget,
) -> Result<Reduction> {
    if !(tolerance_m.is_finite() && tolerance_m >= 0.0) {
        let error = Error::new(ErrorKind::InvalidOption, format!("a tolerance cannot be {tolerance_m} m"));
        return Err(error.with_remedy("Give a length in metres, such as 0.001"));
    }
    let mut gauge = Gauge::new(asset, clip, flesh)?;
    let times = gauge.key_times(clip);
    budget.check(Limit::Keys, (times.len() as u64).saturating_mul(gauge.track_count() as u64))?;

    let mut selections = Vec::with_capacity(clip.tracks.len());
    for (index, track) in clip.tracks.iter().enumerate() {
        budget.checkpoint(STAGE, index, clip.tracks.len())?;
        let allowed = match track.target {
            Target::MorphWeights(_) => MORPH_TOLERANCE,
            _ => tolerance_m / gauge.leverage(&track.target),
        };
        selections.push(Selection::thin(track, allowed));
    }

    // The error at each time, or `None` where the keys have changed since it was measured.
    let mut errors: Vec<Option<f64>> = vec![None; times.len()];
    let mut round = 0;
    let reduced = loop {
        let reduced = assemble(clip, &selections);
        let mut players = [&*clip, &reduced].map(|clip| Player::new(asset, clip, gauge.needed()));
        // For each track and gap between its kept keys: the worst error that it caused, and the key to put back.
        let mut faults: BTreeMap<(usize, usize), (f64, usize)> = BTreeMap::new();
        let unmeasured = times.iter().zip(&mut errors).enumerate().filter(|(_, (_, error))| error.is_none());
        for (count, (frame, (&time, error))) in unmeasured.enumerate() {
            if count % FRAMES_PER_CHECKPOINT == 0 {
                budget.checkpoint(STAGE, frame, times.len())?;
            }
            let poses = players.each_mut().map(|player| player.seek(time));
            *error = Some(gauge.measure(poses));
            let dropped = |track: usize| selections[track].dropped_near(time);
            for (track, excess) in gauge.culprits(poses, tolerance_m, |track| dropped(track).is_some()) {
                let Some(key) = dropped(track) else { continue };
                let worst =
                    faults.entry((track, selections[track].gap_around(key).start)).or_insert((excess, key));
                if excess > worst.0 {
                    *worst = (excess, key);
                }
                // A frame at fault is looked at again even if its gap gets back some other key.
                *error = None;
            }
        }
        if faults.is_empty() {
            break reduced;
        }
        for ((track, _), (_, key)) in faults {
            let gap = selections[track].gap_around(key);
            let (start, end) = (clip.tracks[track].times[gap.start - 1], clip.tracks[track].times[gap.end]);
            errors[times.partition_point(|&time| time <= start)..times.partition_point(|&time| time < end)]
                .fill(None);
            selections[track].keep(if round < THRIFTY_ROUNDS { key..key + 1 } else { gap });
        }
        for selection in &mut selections {
            if selection.give_up_if_dearer() {
                errors.fill(None);
            }
        }
        round += 1;
    };

    let keys = |clip: &Clip| clip.tracks.iter().map(|track| track.times.len()).sum();
    let error_m = errors.into_iter().flatten().fold(0.0, f64::max);
    let reduction = Reduction { keys_before: keys(clip), keys_after: keys(&reduced), error_m };
    clip.tracks = reduced.tracks;
    Ok(reduction)
}

/// The clip's tracks with only their selected keys. Those that are left with the same times share one list.
fn assemble(clip: &Clip, selections: &[Selection<'_>]) -> Clip {
    let mut lists: BTreeMap<Vec<u32>, Arc<[f32]>> = BTreeMap::new();
    let mut tracks = Vec::with_capacity(clip.tracks.len());
    for mut track in selections.iter().map(Selection::to_track) {
        let bits = track.times.iter().map(|time| time.to_bits()).collect();
        track.times = Arc::clone(lists.entry(bits).or_insert(track.times));
        tracks.push(track);
    }
    Clip { tracks, ..Clip::default() }
}
