//! The times at which curves with keys of their own are sampled together.

use rcsf_scene::{Interpolation, Result};

use crate::job::Tally;

/// Keys this many seconds apart or closer are the frames of a baked clip, which need none between them.
const BAKED_GAP: f64 = 1.0 / 19.0;
/// Samples a second along a curve.
const CURVE_RATE: f64 = 60.0;
/// The most samples from one key to the next. A curve is as smooth with these however slow it is.
const MOST_SAMPLES: f64 = 240.0;

/// How a value gets from one key to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passage {
    /// It does not change.
    Still,
    /// It jumps at the next key.
    Held,
    Straight,
    Curved,
}

/// One curve's times, and the passage that follows each but the last.
pub(super) type Keys<'a> = (&'a [f32], Vec<Passage>);

/// Rising times that hold every key, and the interpolation that follows the curves between them.
pub(super) fn merge(curves: &[Keys<'_>], tally: &mut Tally<'_>) -> Result<(Vec<f32>, Interpolation)> {
    let passages = || curves.iter().flat_map(|curve| &curve.1);
    let only_jumps = passages().all(|passage| matches!(passage, Passage::Still | Passage::Held))
        && passages().any(|&passage| passage == Passage::Held);
    let mut times = Vec::new();
    for (keys, passages) in curves {
        times.extend_from_slice(keys);
        for (pair, passage) in keys.windows(2).zip(passages) {
            let (start, gap) = (f64::from(pair[0]), f64::from(pair[1]) - f64::from(pair[0]));
            match passage {
                Passage::Held if !only_jumps => times.push(pair[1].next_down()),
                Passage::Curved if gap > BAKED_GAP => {
                    let parts = (gap * CURVE_RATE).round().min(MOST_SAMPLES);
                    tally.table(parts as usize, size_of::<f32>())?;
                    times
                        .extend((1..parts as u32).map(|part| (start + gap * f64::from(part) / parts) as f32));
                }
                _ => {}
            }
        }
    }
    times.sort_by(f32::total_cmp);
    times.dedup();
    tally.keys(times.len() as u64)?;
    Ok((times, if only_jumps { Interpolation::Step } else { Interpolation::Linear }))
}
