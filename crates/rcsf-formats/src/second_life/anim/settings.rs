//! How a viewer plays an animation: what a user chooses, and what a file holds.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use rcsf_scene::{Clip, Code, Error, ErrorKind, Report, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::MOST_SECONDS;

const SETTINGS: Code = Code::assumed("anim-settings");

/// Where a clip carries them: in its glTF `extras`, so that they outlast a trip through a GLB.
const EXTRAS_KEY: &str = "secondLife";
pub(super) const HIGHEST_PRIORITY: i32 = 6;
/// One above the uploader's 2, so that it plays over what was uploaded with that and leaves room above.
const USUAL_PRIORITY: i32 = 3;
/// The uploader's seconds for fading in, and out.
const USUAL_EASE: f32 = 0.3;
/// Seconds by which a loop's end may be past the clip's, as typed to the precision that reports have.
const TYPED_PRECISION: f32 = 0.01;

/// The shape of the classic avatar's hands. Mesh hands ignore it, and follow their finger joints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the shape that it names, of both hands unless it names one")]
pub enum HandPose {
    Spread,
    #[default]
    Relaxed,
    Point,
    Fist,
    RelaxedLeft,
    PointLeft,
    FistLeft,
    RelaxedRight,
    PointRight,
    FistRight,
    SaluteRight,
    Typing,
    PeaceRight,
    PalmRight,
}

/// In the order of the variants, which is that of the file's numbers.
const HAND_POSES: [(HandPose, &str); 14] = [
    (HandPose::Spread, "spread"),
    (HandPose::Relaxed, "relaxed"),
    (HandPose::Point, "point"),
    (HandPose::Fist, "fist"),
    (HandPose::RelaxedLeft, "relaxed-left"),
    (HandPose::PointLeft, "point-left"),
    (HandPose::FistLeft, "fist-left"),
    (HandPose::RelaxedRight, "relaxed-right"),
    (HandPose::PointRight, "point-right"),
    (HandPose::FistRight, "fist-right"),
    (HandPose::SaluteRight, "salute-right"),
    (HandPose::Typing, "typing"),
    (HandPose::PeaceRight, "peace-right"),
    (HandPose::PalmRight, "palm-right"),
];

impl HandPose {
    /// The pose that has this number in a file, or else the relaxed one.
    pub(super) fn numbered(number: u32) -> Self {
        HAND_POSES.get(number as usize).map_or(Self::Relaxed, |row| row.0)
    }
}

impl fmt::Display for HandPose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(HAND_POSES[*self as usize].1)
    }
}

impl FromStr for HandPose {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        HAND_POSES.iter().find(|row| row.1 == name).map(|row| row.0).ok_or_else(|| {
            Error::new(ErrorKind::InvalidOption, format!("no hand pose is named {name:?}"))
                .with_remedy(format!("Give one of {}", HAND_POSES.map(|row| row.1).join(", ")))
        })
    }
}

/// How Second Life plays an `.anim`. `None` keeps what a clip had as an `.anim`, and otherwise takes the default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AnimOptions {
    /// From 0 to 6. Each joint follows the animation with the highest. By default 3.
    pub priority: Option<u8>,
    /// Whether it repeats until it is stopped. By default only a pose does, and a clip that is given a loop's end.
    pub looped: Option<bool>,
    /// Seconds from the start at which each repeat begins. By default 0.
    pub loop_in: Option<f64>,
    /// Seconds from the start at which each repeat ends. By default the clip's end.
    pub loop_out: Option<f64>,
    /// Seconds in which it fades in. By default 0.3, or half of a shorter clip that plays once.
    pub ease_in: Option<f64>,
    /// Seconds in which it fades out, likewise.
    pub ease_out: Option<f64>,
    /// By default relaxed.
    pub hand_pose: Option<HandPose>,
    /// Leaves a clip that starts far from the origin or facing away as it is, as one half of a dance for two needs.
    pub keep_place: bool,
}

/// All of a file but its keys.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Settings {
    pub priority: i32,
    pub looped: bool,
    /// In and out, in seconds.
    pub loop_points: [f32; 2],
    /// In and out, in seconds.
    pub ease: [f32; 2],
    pub hand_pose: u32,
    /// The classic face's expression, or empty.
    pub emote: String,
    /// The joints that have another priority than the file's.
    pub priorities: BTreeMap<String, i32>,
    /// The joints below the pelvis that have position keys.
    pub moved: BTreeSet<String>,
}

impl Settings {
    /// Those of a clip that was read from an `.anim`.
    pub fn of(clip: &Clip) -> Option<Self> {
        Self::deserialize(clip.extra.get("extras")?.get(EXTRAS_KEY)?).ok()
    }

    pub fn attach_to(&self, clip: &mut Clip) {
        let extras = clip.extra.entry("extras").or_insert(json!({}));
        extras.as_object_mut().map(|extras| extras.insert(EXTRAS_KEY.to_owned(), json!(self)));
    }
}

/// Keeps the loop of a clip from an `.anim` in its place, once so many seconds are cut from the clip's start.
pub fn skip_seconds(clip: &mut Clip, seconds: f32) {
    if let Some(mut settings) = Settings::of(clip) {
        settings.loop_points = settings.loop_points.map(|point| (point - seconds).max(0.0));
        settings.attach_to(clip);
    }
}

/// Keeps at the end of a clip from an `.anim` a loop that reached its end when that was at `before` seconds.
pub fn move_end(clip: &mut Clip, before: f32) {
    if let Some(mut settings) =
        Settings::of(clip).filter(|own| own.loop_points[1] >= before - TYPED_PRECISION)
    {
        settings.loop_points[1] = clip.duration();
        settings.attach_to(clip);
    }
}

impl AnimOptions {
    /// The settings for a clip of this many seconds that has `own`.
    pub(super) fn settle(
        self,
        own: Option<Settings>,
        duration: f32,
        report: &mut Report,
    ) -> Result<Settings> {
        let refuse =
            |cause: String, remedy: String| Error::new(ErrorKind::InvalidOption, cause).with_remedy(remedy);
        let has_loop_points = self.loop_in.or(self.loop_out).is_some();
        let looped =
            self.looped.unwrap_or(has_loop_points || own.as_ref().map_or(duration == 0.0, |own| own.looped));
        let mut settings = own.unwrap_or_else(|| Settings {
            priority: USUAL_PRIORITY,
            loop_points: [0.0, duration],
            ease: [if looped { USUAL_EASE } else { USUAL_EASE.min(duration / 2.0) }; 2],
            hand_pose: HandPose::Relaxed as u32,
            ..Settings::default()
        });
        // What a clip carries may have been edited, or be for more of it than is left.
        settings.priority = settings.priority.clamp(0, HIGHEST_PRIORITY);
        settings.loop_points = settings.loop_points.map(|point| point.clamp(0.0, duration));
        settings.ease = settings.ease.map(|seconds| seconds.clamp(0.0, MOST_SECONDS));
        settings.emote.retain(|letter| letter != '\0');
        let hands = self.hand_pose.unwrap_or(HandPose::numbered(settings.hand_pose));
        (settings.looped, settings.hand_pose) = (looped, hands as u32);

        if let Some(priority) = self.priority.map(i32::from) {
            if priority > HIGHEST_PRIORITY {
                let remedy = format!("Give one from 0 to {HIGHEST_PRIORITY}");
                return Err(refuse(format!("an animation cannot have priority {priority}"), remedy));
            }
            (settings.priority, settings.priorities) = (priority, BTreeMap::new());
        }
        let chosen = |given: [Option<f64>; 2], own: [f32; 2]| {
            [0, 1].map(|end| given[end].map_or(own[end], |s| s as f32))
        };
        settings.ease = chosen([self.ease_in, self.ease_out], settings.ease);
        if let Some(seconds) = settings.ease.iter().find(|seconds| !(0.0..=MOST_SECONDS).contains(*seconds)) {
            let remedy = format!("Give seconds from 0 to {MOST_SECONDS}");
            return Err(refuse(format!("an animation cannot fade for {seconds} s"), remedy));
        }
        let [from, to] = chosen([self.loop_in, self.loop_out], settings.loop_points);
        if has_loop_points && !((0.0..=to).contains(&from) && to <= duration + TYPED_PRECISION) {
            let cause = format!("a clip of {duration:.2} s cannot loop from {from} s to {to} s");
            return Err(refuse(
                cause,
                "Give seconds from the start of what is written, as in --loop=0.5..2".into(),
            ));
        }
        settings.loop_points = [from.min(duration), to.min(duration)];

        let Settings { priority, ease: [ease_in, ease_out], loop_points: [from, to], .. } = settings;
        let plays =
            if looped { format!("loops from {from:.2} s to {to:.2} s") } else { "plays once".to_owned() };
        let but = if settings.priorities.is_empty() { "" } else { " but for joints that have their own" };
        report.add(
            SETTINGS,
            format!("it {plays} at priority {priority}{but}, fades in for {ease_in:.2} s and out for {ease_out:.2} s, and has the hand pose {hands}"),
        );
        Ok(settings)
    }
}
