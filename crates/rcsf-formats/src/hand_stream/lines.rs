//! One line of a stream.

use glam::DVec3;
use rcsf_scene::{Error, ErrorKind, Result};
use rcsf_skeleton::Side;
use rcsf_skeleton::hand::{JointPose, Layout};
use serde::Deserialize;

use super::VERSION;

const EXAMPLE: &str =
    r#"Write each line as {"time": 0.011, "hand": "left", "webxr": [[x, y, z, qx, qy, qz, qw], ...]}"#;

/// What a tracker said. A number that it did not have is NaN.
pub(super) enum Joints {
    Posed(Layout, Vec<JointPose>),
    Landmarks(Box<[DVec3; 21]>),
    Lost,
}

pub(super) struct Line {
    pub time: f64,
    pub side: Side,
    pub joints: Joints,
}

#[derive(Deserialize)]
struct Json {
    version: Option<u64>,
    time: f64,
    hand: String,
    #[serde(default, deserialize_with = "stated")]
    steamvr: Option<Rows<Numbers>>,
    #[serde(default, deserialize_with = "stated")]
    openxr: Option<Rows<Numbers>>,
    #[serde(default, deserialize_with = "stated")]
    webxr: Option<Rows<Numbers>>,
    #[serde(default, deserialize_with = "stated")]
    mediapipe: Option<Rows<Landmark>>,
}

type Rows<T> = Vec<Option<T>>;
type Numbers = Vec<Option<f64>>;

#[derive(Deserialize)]
#[serde(untagged, expecting = "a landmark is neither [x, y, z] nor an object with x, y and z")]
enum Landmark {
    Listed([Option<f64>; 3]),
    Named { x: Option<f64>, y: Option<f64>, z: Option<f64> },
}

/// A key that is there with `null` has no rows, and is not a missing key.
fn stated<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(
    json: D,
) -> std::result::Result<Option<Vec<T>>, D::Error> {
    Ok(Some(Option::deserialize(json)?.unwrap_or_default()))
}

fn invalid(cause: impl Into<String>) -> Error {
    Error::corrupt(cause).with_remedy(EXAMPLE)
}

impl Line {
    pub fn parse(text: &str) -> Result<Self> {
        // Python's `json` writes these words, which JSON does not have.
        let text = ["NaN", "-Infinity", "Infinity"]
            .iter()
            .fold(text.to_owned(), |text, word| text.replace(word, "null"));
        let json: Json = serde_json::from_str(&text).map_err(|error| {
            let cause = error.to_string();
            invalid(format!(
                "{}, at column {}",
                cause.split(" at line ").next().unwrap_or_default(),
                error.column()
            ))
        })?;
        if let Some(version) = json.version.filter(|&version| version != VERSION) {
            let cause =
                format!("it is a hand stream of version {version}, and this rcsf reads version {VERSION}");
            return Err(Error::new(ErrorKind::Unsupported, cause).with_remedy("Update rcsf"));
        }
        let side = match json.hand.to_ascii_lowercase().as_str() {
            "left" => Side::Left,
            "right" => Side::Right,
            _ => return Err(invalid("its hand is neither \"left\" nor \"right\"")),
        };
        let joints = match (json.steamvr, json.openxr, json.webxr, json.mediapipe) {
            (Some(rows), None, None, None) => posed(Layout::SteamVr, rows),
            (None, Some(rows), None, None) => posed(Layout::OpenXr, rows),
            (None, None, Some(rows), None) => posed(Layout::WebXr, rows),
            (None, None, None, Some(rows)) => landmarks(rows),
            _ => Err(invalid("it needs exactly one of the keys steamvr, openxr, webxr and mediapipe")),
        };
        Ok(Self { time: json.time, side, joints: joints? })
    }
}

fn check_count(name: &str, count: usize, wanted: usize) -> Result<()> {
    (count == wanted)
        .then_some(())
        .ok_or_else(|| invalid(format!("it has {count} joints, and {name} has {wanted}")))
}

fn posed(layout: Layout, rows: Rows<Numbers>) -> Result<Joints> {
    if rows.is_empty() {
        return Ok(Joints::Lost);
    }
    check_count(layout.name(), rows.len(), layout.standard().joints.len())?;
    let joint = |(index, row): (usize, Option<Numbers>)| match row.unwrap_or(vec![None; 7]) {
        // An eighth number is the joint's radius.
        row if (7..=8).contains(&row.len()) => {
            Ok(JointPose::from_array(std::array::from_fn(|place| row[place].unwrap_or(f64::NAN))))
        }
        row => Err(invalid(format!(
            "joint {index} has {} numbers, not 7; a decimal comma would do that",
            row.len()
        ))),
    };
    Ok(Joints::Posed(layout, rows.into_iter().enumerate().map(joint).collect::<Result<_>>()?))
}

fn landmarks(rows: Rows<Landmark>) -> Result<Joints> {
    if rows.is_empty() {
        return Ok(Joints::Lost);
    }
    check_count("mediapipe", rows.len(), 21)?;
    let point = |index: usize| match rows[index] {
        Some(
            Landmark::Listed([Some(x), Some(y), Some(z)])
            | Landmark::Named { x: Some(x), y: Some(y), z: Some(z) },
        ) => DVec3::new(x, y, z),
        _ => DVec3::NAN,
    };
    Ok(Joints::Landmarks(Box::new(std::array::from_fn(point))))
}
