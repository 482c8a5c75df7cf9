//! A track as FBX curves, one for each number.

use glam::{DQuat, DVec3, EulerRot, Vec3Swizzles};
use rcsf_scene::{Interpolation, Track, rotation_angle};

use super::record::Record;
use super::takes::ticks;
use crate::export::{EulerCurve, Frames, ON_FRAME};

/// FBX's usual order, which it calls XYZ because X turns first.
const ORDER: EulerRot = EulerRot::ZYX;

/// Degrees by which Euler angles may stray from the shorter arc halfway between two keys.
const MOST_STRAY: f64 = 0.25;
/// Degrees by which an angle may change between two keys. Importers take a half turn for a flip, and "mend" it.
const LONGEST_STEP: f64 = 90.0;
/// A pass close by gimbal lock would be halved without end. After this many, the stray lasts under 2% of a frame.
const MOST_HALVINGS: u32 = 6;

/// `KeyAttrFlags`: the interpolation, and for a line the automatic tangents that Autodesk's writer adds.
const CONSTANT: i32 = 0x2;
const LINEAR: i32 = 0x104;
/// `KeyAttrDataFloat`: no slopes, both tangent weights at a third as two packed 16-bit numbers, and no velocities.
const NO_TANGENTS: [f32; 4] = [0.0, 0.0, f32::from_bits(0x0d05_0d05), 0.0];

pub(super) fn euler_curve() -> EulerCurve {
    EulerCurve::new(ORDER)
}

/// The angles of [`euler_curve`] as FBX lists them.
pub(super) fn xyz(angles: DVec3) -> DVec3 {
    angles.zyx()
}

/// When a track is keyed, in the file's ticks and in the clip's seconds: on every frame, since importers differ in
/// what they put between keys, and at any key of its own that lies between frames.
pub(super) fn moments(track: &Track, frames: &Frames) -> Vec<(i64, f32)> {
    let mut moments: Vec<(i64, f32)> = Vec::with_capacity(frames.count);
    let mut push = |frame: f64, time: f32| {
        let tick = ticks(frame / frames.rate);
        if moments.last().is_none_or(|last| last.0 < tick) {
            moments.push((tick, time));
        }
    };
    let mut keys =
        track.times.iter().map(|&time| ((f64::from(time) - frames.start) * frames.rate, time)).peekable();
    for frame in (0..frames.count).map(|frame| frame as f64) {
        while let Some((between, time)) = keys.next_if(|key| key.0 < frame - ON_FRAME) {
            push(between, time);
        }
        // Of several keys on one frame the last counts, as it does for a step.
        let own = std::iter::from_fn(|| keys.next_if(|key| key.0 <= frame + ON_FRAME)).last();
        push(frame, own.map_or((frames.start + frame / frames.rate) as f32, |key| key.1));
    }
    moments
}

/// The keys of some curves that share their times.
pub(super) struct Keys {
    ticks: Vec<i64>,
    /// For each curve.
    values: Vec<Vec<f32>>,
    steps: bool,
}

impl Keys {
    /// Curves that hold these values from the start to `stop`.
    pub fn held(values: impl IntoIterator<Item = f64>, stop: i64) -> Self {
        let ticks = if stop > 0 { vec![0, stop] } else { vec![0] };
        let values = values.into_iter().map(|value| vec![value as f32; ticks.len()]).collect();
        Self { ticks, values, steps: false }
    }

    /// A track that is no rotation. `convert` changes each sample in place.
    pub fn sampled(track: &Track, moments: &[(i64, f32)], convert: impl Fn(&mut [f32])) -> Self {
        let (mut keys, mut sample) = (Self::empty(track, track.width()), vec![0.0; track.width()]);
        for &(tick, time) in moments {
            track.sample(time, &mut sample);
            convert(&mut sample);
            keys.push(tick, &sample);
        }
        keys
    }

    /// A rotation track as angles that start near those of `rest`.
    pub fn angles(track: &Track, moments: &[(i64, f32)], rest: DQuat) -> Self {
        let (mut keys, mut curve) = (Self::empty(track, 3), euler_curve());
        curve.next(rest);
        let mut last = None;
        for &(tick, time) in moments {
            let key = (tick, track.sample_quat(time).as_dquat().normalize());
            let halvings = if keys.steps { 0 } else { MOST_HALVINGS };
            keys.turn(&mut curve, last.replace(key), key, halvings);
        }
        keys
    }

    /// Adds the key `to`, and before it those that keep the angles on the shorter arc from the last one.
    fn turn(&mut self, curve: &mut EulerCurve, from: Option<(i64, DQuat)>, to: (i64, DQuat), halvings: u32) {
        let mut ahead = *curve;
        let angles = xyz(ahead.next(to.1));
        if let Some(from) = from.filter(|from| halvings > 0 && to.0 - from.0 > 1) {
            let before =
                DVec3::from_array([0, 1, 2].map(|axis| self.values[axis][self.ticks.len() - 1].into()));
            let halfway = before.midpoint(angles).map(f64::to_radians);
            let middle = (from.0.midpoint(to.0), from.1.slerp(to.1, 0.5));
            let stray = rotation_angle(DQuat::from_euler(ORDER, halfway.z, halfway.y, halfway.x), middle.1);
            if stray.to_degrees() > MOST_STRAY || (angles - before).abs().max_element() > LONGEST_STEP {
                self.turn(curve, Some(from), middle, halvings - 1);
                return self.turn(curve, Some(middle), to, halvings - 1);
            }
        }
        *curve = ahead;
        self.push(to.0, &angles.as_vec3().to_array());
    }

    fn empty(track: &Track, width: usize) -> Self {
        let steps = track.interpolation == Interpolation::Step;
        Self { ticks: Vec::new(), values: vec![Vec::new(); width], steps }
    }

    fn push(&mut self, tick: i64, sample: &[f32]) {
        self.ticks.push(tick);
        self.values.iter_mut().zip(sample).for_each(|(curve, &value)| curve.push(value));
    }

    pub fn len(&self) -> usize {
        self.ticks.len()
    }

    /// Each curve's first value, and the children of its record. One that never changes keeps only its ends.
    pub fn curves(&self) -> impl Iterator<Item = (f64, Vec<Record>)> {
        let all_ticks = std::cell::LazyCell::new(|| Record::new("KeyTime").value(&*self.ticks));
        self.values.iter().map(move |values| {
            let is_still = values.len() > 2 && values.iter().all(|&value| value == values[0]);
            let (times, values) = if is_still {
                let ends = [self.ticks[0], self.ticks[self.ticks.len() - 1]];
                (Record::new("KeyTime").value(ends.as_slice()), &values[..2])
            } else {
                (Record::clone(&all_ticks), &values[..])
            };
            let children = vec![
                Record::new("Default").value(f64::from(values[0])),
                Record::new("KeyVer").value(4008),
                times,
                Record::new("KeyValueFloat").value(values),
                // One set of attributes, which all the keys share.
                Record::new("KeyAttrFlags").value([if self.steps { CONSTANT } else { LINEAR }].as_slice()),
                Record::new("KeyAttrDataFloat").value(NO_TANGENTS.as_slice()),
                Record::new("KeyAttrRefCount").value([values.len() as i32].as_slice()),
            ];
            (f64::from(values[0]), children)
        })
    }
}
