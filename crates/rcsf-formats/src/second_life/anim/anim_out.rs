//! A motion as the bytes of an `.anim`, whose numbers are steps of 16 bits.

use glam::{DQuat, DVec3};
use rcsf_scene::{Budget, Code, Error, ErrorKind, Report, Result};
use rcsf_skeleton::bento::{Stock, StockKind};

use super::motion::{Motion, with_narrow_turns};
use super::rig::Rig;
use super::settings::Settings;
use super::{FARTHEST, KeyReducer, MOST_BYTES, MOST_SECONDS};

pub(super) const REDUCED: Code = Code::changed("anim-keys-reduced");

pub(super) const VERSION: [u16; 2] = [1, 0];
/// As a joint's priority, this stands for the file's.
pub(super) const FILE_PRIORITY: i32 = -1;
const STEPS: f64 = u16::MAX as f64;
/// Metres: the least tolerance worth trying, which is that of the file's steps, and the most that leaves the motion itself.
const TOLERANCES: [f64; 2] = [0.000_25, 0.256];
/// Tries that each halve the ratio between a tolerance that fits and one that does not. Six leave 11%.
const TRIES: usize = 6;

/// The bytes, with as many of the keys as there is room for.
pub(super) fn within_limit(
    motion: &Motion,
    settings: &Settings,
    reduce: Option<KeyReducer<'_>>,
    budget: &Budget,
    report: &mut Report,
) -> Result<Vec<u8>> {
    let whole = bytes(motion, settings);
    if whole.len() <= MOST_BYTES {
        return Ok(whole);
    }
    let asset = motion.to_asset();
    let hierarchy = asset.check(budget)?;
    let ([mut too_fine, mut enough], mut best) = (TOLERANCES, None);
    if let Some((reduce, rig)) = reduce.zip(Rig::of(&asset, &hierarchy)) {
        for _ in 0..TRIES {
            let (tolerance, mut clip) = ((too_fine * enough).sqrt(), asset.clips[0].clone());
            let error = reduce(&asset, &mut clip, tolerance)?;
            let reduced = bytes(&rig.motion(&clip, Some(settings), budget)?, settings);
            if reduced.len() <= MOST_BYTES {
                (enough, best) = (tolerance, Some((reduced, error)));
            } else {
                too_fine = tolerance;
            }
        }
    }
    let (reduced, error) = best.ok_or_else(|| too_large(whole.len()))?;
    let (before, after, millimetres) = (whole.len(), reduced.len(), 1000.0 * error);
    report.add(
        REDUCED,
        format!("keys were removed to bring it from {before} bytes to {after}, within the limit of {MOST_BYTES}; nothing moves by more than {millimetres:.1} mm"),
    );
    Ok(reduced)
}

pub(super) fn too_large(bytes: usize) -> Error {
    let cause = format!(
        "its keys take {bytes} bytes, and cannot be reduced to the {MOST_BYTES} that Second Life takes"
    );
    Error::new(ErrorKind::Unsupported, cause).with_remedy("Take a part of it with --range")
}

pub(super) fn bytes(motion: &Motion, settings: &Settings) -> Vec<u8> {
    let duration = motion.duration.min(MOST_SECONDS);
    let text = |text: &str| [text.as_bytes(), &[0]].concat();
    let mut bytes = [
        VERSION.map(u16::to_le_bytes).as_flattened(),
        &settings.priority.to_le_bytes(),
        &duration.to_le_bytes(),
        &text(&settings.emote),
        settings.loop_points.map(|point| point.min(duration).to_le_bytes()).as_flattened(),
        &i32::from(settings.looped).to_le_bytes(),
        settings.ease.map(f32::to_le_bytes).as_flattened(),
        &settings.hand_pose.to_le_bytes(),
        &(motion.joints.len() as u32).to_le_bytes(),
    ]
    .concat();
    for (&joint, curves) in &motion.joints {
        let joint = &Stock::get().joints[joint];
        // An attachment point's own name has spaces, and older viewers know no other.
        let spaced = (joint.kind == StockKind::Attachment).then(|| joint.name.replace('_', " "));
        bytes.extend(text(spaced.as_deref().unwrap_or(joint.name)));
        let priority = settings.priorities.get(joint.name).copied().unwrap_or(settings.priority);
        bytes.extend(priority.max(FILE_PRIORITY).to_le_bytes());
        let rotations = with_narrow_turns(&curves.rotations, DQuat::slerp);
        let position_steps = |at: DVec3| at.to_array().map(|metres| step_of(metres, FARTHEST).round() as u16);
        for keys in [
            stepped(&rotations, duration, DQuat::slerp, rotation_steps),
            stepped(&curves.positions, duration, DVec3::lerp, position_steps),
        ] {
            bytes.extend((keys.len() as i32).to_le_bytes());
            bytes.extend(keys.into_iter().flatten().flat_map(u16::to_le_bytes));
        }
    }
    // No constraints.
    bytes.extend(0_i32.to_le_bytes());
    bytes
}

/// Each key as its time and its three numbers. Those that only repeat their neighbours are left out.
fn stepped<T: Copy>(
    keys: &[(f32, T)],
    duration: f32,
    blend: fn(T, T, f64) -> T,
    steps: impl Fn(T) -> [u16; 3],
) -> Vec<[u16; 4]> {
    let step = |(index, &(time, value)): (usize, &(f32, T))| {
        let moment = (f64::from(time) / f64::from(duration) * STEPS).round() as u16;
        // A step of time is up to 0.9 ms, in which a fast hand moves a centimetre. So the value is that of the step.
        let shift = time_of(moment, duration) - time;
        let towards = keys.get(if shift > 0.0 { index + 1 } else { index.wrapping_sub(1) });
        let share = |other: f32| f64::from(shift / (other - time)).min(1.0);
        let towards = towards.filter(|key| key.0 != time);
        let [x, y, z] = steps(towards.map_or(value, |&(other, next)| blend(value, next, share(other))));
        [moment, x, y, z]
    };
    let mut all: Vec<[u16; 4]> = keys.iter().enumerate().map(step).collect();
    all.dedup_by_key(|key| key[0]);
    let runs: Vec<&[[u16; 4]]> = all.chunk_by(|a, b| a[1..] == b[1..]).collect();
    let ends = |run: &&[[u16; 4]]| [Some(run[0]), run[1..].last().copied().filter(|_| runs.len() > 1)];
    runs.iter().flat_map(ends).flatten().collect()
}

/// Where a value between `-range` and `range` lies among the steps.
fn step_of(value: f64, range: f64) -> f64 {
    (value + range) / (2.0 * range) * STEPS
}

/// Of the steps around a rotation, those that come nearest. Near half a turn, w magnifies the rounding of the others.
fn rotation_steps(rotation: DQuat) -> [u16; 3] {
    let vector = if rotation.w < 0.0 { -rotation.xyz() } else { rotation.xyz() };
    let below = vector.to_array().map(|part| step_of(part, 1.0) as u16);
    let corners =
        (0..8_u16).map(|corner| [0, 1, 2].map(|axis| below[axis].saturating_add(corner >> axis & 1)));
    let scored = corners.map(|steps| (rotation_of(steps).dot(rotation).abs(), steps));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(below, |best| best.1)
}

pub(super) fn time_of(step: u16, duration: f32) -> f32 {
    (f64::from(step) / STEPS * f64::from(duration)) as f32
}

/// Zero lies between two steps, and a viewer takes both for it.
pub(super) fn vector_of(steps: [u16; 3], range: f64) -> DVec3 {
    let value =
        |step: u16| Some(2.0 * f64::from(step) - STEPS).filter(|halves| halves.abs() > 1.0).unwrap_or(0.0);
    DVec3::from(steps.map(value)) * range / STEPS
}

pub(super) fn rotation_of(steps: [u16; 3]) -> DQuat {
    let vector = vector_of(steps, 1.0);
    DQuat::from_vec4(vector.extend((1.0 - vector.length_squared()).max(0.0).sqrt())).normalize()
}
