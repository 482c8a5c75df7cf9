//! VR hands: the trackers' layouts, poses made from others, live use, streams, and hands with no body.

mod layouts;
mod live;
mod lone;
mod shaping;
mod streams;

use rcsf::{Asset, Budget, LoadOptions, NoSideFiles, Side};
use rcsf_motion::hands::Curls;
use rcsf_skeleton::hand::{JointPose, SteamVrBone, TrackedHand};
use serde_json::{Value, json};

use crate::kit::*;

const LAYOUTS: [&str; 4] = ["steamvr", "openxr", "webxr", "mediapipe"];
const DIGITS: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Pinky"];
/// SteamVR's index of each digit's tip. Its three knuckles come just before it.
const TIPS: [usize; 5] = [5, 10, 15, 20, 25];
const WRIST: usize = SteamVrBone::Wrist as usize;

/// An open hand with one digit curled.
fn curling(side: Side, digit: usize, curl: f64) -> TrackedHand {
    let curls = std::array::from_fn(|own| if own == digit { curl } else { 0.0 });
    Curls { curls, splays: [0.4; 4] }.pose(side)
}

/// No two digits alike, and the wrist somewhere in a room.
fn gesture(side: Side) -> TrackedHand {
    let hand = Curls { curls: [0.3, 0.1, 0.45, 0.7, 0.55], splays: [0.7, 0.2, 0.5, 0.9] }.pose(side);
    edited(&hand, |bones| {
        bones[WRIST] = JointPose {
            position: dvec3(0.2, 1.3, -0.4),
            rotation: DQuat::from_scaled_axis(dvec3(0.4, 2.0, -0.7)),
        }
    })
}

/// With a change to its bones in parent space.
fn edited(hand: &TrackedHand, change: impl FnOnce(&mut [JointPose; 31])) -> TrackedHand {
    let mut bones = hand.steamvr();
    change(&mut bones);
    TrackedHand::from_steamvr(hand.side(), &bones).unwrap()
}

/// As MediaPipe would see it, with Y down and Z away.
fn landmarks(hand: &TrackedHand) -> [DVec3; 21] {
    let (bones, mut indices) = (hand.steamvr_model(), TIPS.into_iter().flat_map(|tip| tip - 3..=tip));
    std::array::from_fn(|point| {
        bones[if point == 0 { WRIST } else { indices.next().unwrap() }].position * dvec3(1.0, -1.0, -1.0)
    })
}

/// One line of a stream.
fn line(time: f64, hand: &TrackedHand, layout: &str) -> Value {
    let rows = |joints: &[JointPose]| json!(Vec::from_iter(joints.iter().map(|joint| joint.to_array())));
    let joints = match layout {
        "steamvr" => rows(&hand.steamvr()),
        "openxr" => rows(&hand.openxr()),
        "webxr" => rows(&hand.webxr()),
        _ => json!(landmarks(hand).map(|point| point.to_array())),
    };
    json!({ "time": time, "hand": hand.side().name(), layout: joints })
}

fn text_of(lines: impl IntoIterator<Item = Value>) -> String {
    lines.into_iter().map(|line| format!("{line}\n")).collect()
}

fn try_load(name: &str, bytes: impl AsRef<[u8]>) -> rcsf::Result<Asset> {
    rcsf::load_bytes(name, bytes.as_ref(), &NoSideFiles, &LoadOptions::default(), &Budget::default())
}

#[track_caller]
fn stream(lines: impl IntoIterator<Item = Value>) -> Asset {
    try_load("hands.jsonl", text_of(lines)).unwrap()
}

fn word(side: Side) -> &'static str {
    SIDES[side as usize].0
}

/// A hand's wrist, and the three knuckles of each digit.
struct Shape {
    wrist: DVec3,
    digits: [[DVec3; 3]; 5],
}

impl Shape {
    fn tracked(hand: &TrackedHand) -> Self {
        let bones = hand.steamvr_model();
        let digits = TIPS.map(|tip| [3, 2, 1].map(|back| bones[tip - back].position));
        Self { wrist: bones[WRIST].position, digits }
    }

    fn shown(frame: &Frame<'_>, side: Side) -> Self {
        let digits = DIGITS.map(|digit| {
            let segments = match digit {
                "Thumb" => ["Metacarpal", "Proximal", "Distal"],
                _ => ["Proximal", "Intermediate", "Distal"],
            };
            segments.map(|segment| frame.position(&format!("{}{digit}{segment}", word(side))))
        });
        Self { wrist: frame.position(&format!("{}Hand", word(side))), digits }
    }

    /// The directions of each digit's first two bones in the palm's axes: X to the middle knuckle, and Y out of the
    /// back of a left hand or the palm of a right one.
    fn directions(&self) -> [[DVec3; 2]; 5] {
        let spoke = |digit: usize| self.digits[digit][0] - self.wrist;
        let y = spoke(1).cross(spoke(4)).normalize();
        let x = spoke(2).reject_from(y).normalize();
        let seen = |bone: DVec3| dvec3(bone.dot(x), bone.dot(y), bone.dot(x.cross(y))).normalize();
        self.digits.map(|[first, middle, last]| [seen(middle - first), seen(last - middle)])
    }

    /// For each digit, the most degrees between a bone's directions in the two palms.
    fn degrees_from(&self, other: &Self) -> [f64; 5] {
        let (own, other) = (self.directions(), other.directions());
        std::array::from_fn(|digit| {
            most([0, 1].map(|bone| degrees_between(own[digit][bone], other[digit][bone])))
        })
    }
}

#[track_caller]
fn assert_same_bones(a: &[JointPose], b: &[JointPose], metres: f64) {
    assert_eq!(a.len(), b.len());
    for (bone, (a, b)) in a.iter().zip(b).enumerate() {
        assert_under(a.position.distance(b.position), metres, format_args!("the place of bone {bone}"));
        assert_under(
            degrees_apart(a.rotation, b.rotation),
            0.01,
            format_args!("the rotation of bone {bone}"),
        );
    }
}
