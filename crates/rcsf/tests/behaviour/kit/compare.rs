//! Assertions, in metres and degrees.

use std::fmt::Display;

use glam::{DQuat, DVec3};
use rcsf::{Error, ErrorKind, Evidence, Joint};

use super::{Model, Playback, character, retarget};

/// Places within this are the same.
pub const SAME_METRES: f64 = 1e-4;
/// Orientations within this are the same.
pub const SAME_DEGREES: f64 = 0.01;
/// Orientations within this are close.
pub const CLOSE_DEGREES: f64 = 2.0;

/// The angle between two orientations.
pub fn degrees_apart(a: DQuat, b: DQuat) -> f64 {
    rcsf_scene::rotation_angle(a, b).to_degrees()
}

/// The angle between two directions.
pub fn degrees_between(a: DVec3, b: DVec3) -> f64 {
    a.cross(b).length().atan2(a.dot(b)).to_degrees()
}

/// Fails on NaN too.
#[track_caller]
pub fn assert_near(actual: f64, expected: f64, within: f64, what: impl Display) {
    assert!((actual - expected).abs() <= within, "{what}: {actual} is not within {within} of {expected}");
}

/// Two lists of points are the same, in order.
#[track_caller]
pub fn assert_same_points(actual: &[DVec3], expected: &[DVec3], what: impl Display) {
    assert_eq!(actual.len(), expected.len(), "{what}: the numbers of points differ");
    for (index, (a, b)) in actual.iter().zip(expected).enumerate() {
        assert!(a.distance(*b) <= SAME_METRES, "{what}: point {index} is at {a:.5}, not {b:.5}");
    }
}

/// Fails with the worst `error` of any label at any key of either clip, if that is over `within`.
#[track_caller]
fn assert_errors<'a>(
    pair: [&Playback; 2],
    labels: impl IntoIterator<Item = &'a str>,
    (within, unit): (f64, &str),
    error: impl Fn(&[super::playback::Frame<'_>; 2], &str) -> f64,
) {
    let labels: Vec<&str> = labels.into_iter().collect();
    assert!(!labels.is_empty(), "there is nothing to compare");
    let mut worst = vec![(0.0, 0.0); labels.len()];
    for time in key_times(pair) {
        let frames = pair.map(|playback| playback.at(time));
        for (label, worst) in labels.iter().zip(&mut worst) {
            let error = error(&frames, label);
            if error.is_nan() || error > worst.0 {
                *worst = (error, time);
            }
        }
    }
    let over = labels.iter().zip(worst).filter(|(_, (error, _))| error.is_nan() || *error > within);
    let over: Vec<String> =
        over.map(|(label, (error, time))| format!("{label} {error:.4} at {time:.3} s")).collect();
    assert!(over.is_empty(), "{} are off by more than {within} {unit}: {}", over.len(), over.join(", "));
}

fn key_times(pair: [&Playback; 2]) -> Vec<f64> {
    let mut times = pair.map(Playback::times).concat();
    times.sort_by(f64::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < 1e-5);
    times
}

/// The labels that both have.
pub fn shared<'a>(a: &'a Playback, b: &Playback) -> Vec<&'a str> {
    a.labels().filter(|&label| b.labels().any(|other| other == label)).collect()
}

/// These bones turn alike throughout.
#[track_caller]
pub fn assert_turns<'a>(a: &Playback, b: &Playback, labels: impl IntoIterator<Item = &'a str>, degrees: f64) {
    assert_errors([a, b], labels, (degrees, "degrees"), |[a, b], label| {
        degrees_apart(a.turn(label), b.turn(label))
    });
}

/// These joints take the same paths throughout.
#[track_caller]
pub fn assert_paths<'a>(a: &Playback, b: &Playback, labels: impl IntoIterator<Item = &'a str>, metres: f64) {
    assert_errors([a, b], labels, (metres, "m"), |[a, b], label| {
        a.position(label).distance(b.position(label))
    });
}

/// Every bone that both have is close in orientation throughout.
#[track_caller]
pub fn assert_close(a: &Playback, b: &Playback) {
    assert_turns(a, b, shared(a, b), CLOSE_DEGREES);
}

/// Every joint that both have is the same in place and orientation throughout.
#[track_caller]
pub fn assert_same_joints(a: &Playback, b: &Playback) {
    assert_near(a.clip().duration().into(), b.clip().duration().into(), 1e-5, "the duration");
    assert_turns(a, b, shared(a, b), SAME_DEGREES);
    assert_paths(a, b, shared(a, b), SAME_METRES);
}

/// Joints and skinned vertices are the same throughout.
#[track_caller]
pub fn assert_same(a: &Playback, b: &Playback) {
    assert_same_joints(a, b);
    for time in key_times([a, b]) {
        assert_same_points(&a.at(time).surface(), &b.at(time).surface(), format!("the skin at {time:.3} s"));
    }
}

/// Every node whose label is an RCSF name is found as that joint, and no other node has a role, unless as a
/// twist joint or a tip.
#[track_caller]
pub fn assert_identified(model: &Model) {
    let (roles, mut faults) = (model.roles(), Vec::new());
    for label in model.playback().labels().filter(|label| label.parse::<Joint>().is_ok()) {
        if roles.get(label).is_none_or(|found| found != label) {
            faults.push(format!("{label} is taken to be {:?}", roles.get(label)));
        }
    }
    for (role, label) in roles.iter().filter(|(role, label)| role != label) {
        if !role.contains("Twist") && !role.ends_with("Tip") {
            faults.push(format!("{label:?} has the role {role}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("; "));
}

/// The error, which is of this kind, holds these words and says what to try.
#[track_caller]
pub fn assert_refused<T>(outcome: rcsf::Result<T>, kind: ErrorKind, words: &[&str]) -> Error {
    let Err(error) = outcome else { panic!("it was not refused") };
    assert_eq!(error.kind(), kind, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "{word:?} is not in: {error}");
    }
    assert!(kind == ErrorKind::Cancelled || error.remedy().is_some(), "no remedy in: {error}");
    error
}

/// The model's own saved map gives the same joints and the same motion.
#[track_caller]
pub fn assert_saved_map_loads_back(model: Model) {
    let saved = String::from_utf8(model.inspect().map_file().files[0].bytes.to_vec()).unwrap();
    let mapped = model.clone().with_map(&saved);
    assert_eq!(mapped.roles(), model.roles());
    assert!(mapped.inspect().joints.values().all(|found| found.evidence[0] == Evidence::Map));
    assert_same(&retarget(&mapped, &character()), &retarget(&model, &character()));
}
