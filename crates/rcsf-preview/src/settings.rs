//! What to draw, and how.

use std::ops::RangeInclusive;

use glam::DVec3;
use rcsf_scene::{Asset, Clip, Error, ErrorKind, NodeId, Result};
use rcsf_skeleton::Side;

/// Below this a body is a smudge. Above it, one view's samples take over half a gigabyte.
const CELL_SIZES: RangeInclusive<u32> = 32..=2048;
/// More columns than any screen can show.
const MOST_MOMENTS: usize = 1000;
/// A GIF counts in hundredths of a second, and browsers slow down a frame that lasts under two.
const FRAME_RATES: RangeInclusive<f32> = 0.1..=50.0;

/// One Asset to draw.
#[derive(Clone, Debug)]
pub struct Subject<'a> {
    /// Sound, and +Y up.
    pub asset: &'a Asset,
    /// Written above it, and the file that its findings name.
    pub label: String,
    /// One of the Asset's clips. `None` shows the rest pose.
    pub clip: Option<&'a Clip>,
    /// The way that the body faces at the start. The camera's yaw is measured from it.
    pub forward: DVec3,
    /// The hips, where known. The camera tracks their smoothed position on the floor.
    pub follow: Option<NodeId>,
    /// Asks for a close-up of this node's subtree and the flesh that it drives.
    pub focus: Option<NodeId>,
    /// False for what has nothing to do with the floor, such as a lone hand. The floor is then kept under it.
    pub stands: bool,
    /// For each node, or empty. Colours the skeleton, left blue and right orange; a node with no side takes its parent's.
    pub sides: Vec<Option<Side>>,
}

impl<'a> Subject<'a> {
    /// The whole Asset at rest, facing +Z.
    pub fn new(asset: &'a Asset, label: impl Into<String>) -> Self {
        let (label, sides) = (label.into(), Vec::new());
        Self { asset, label, clip: None, forward: DVec3::Z, follow: None, focus: None, stands: true, sides }
    }

    /// In seconds. Zero with no clip.
    pub(crate) fn duration(&self) -> f32 {
        self.clip.map_or(0.0, Clip::duration).min(f32::MAX)
    }

    fn check(&self) -> Result<()> {
        let count = self.asset.nodes.len();
        let fits = self.follow.iter().chain(&self.focus).all(|node| node.0 < count)
            && [0, count].contains(&self.sides.len());
        require(fits, "the nodes to follow, focus on or colour are not this file's", "Name its own nodes")
            .map_err(|error| error.in_file(&self.label))
    }
}

/// How to draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The height of one view in pixels, from 32 to 2048. Its width is chosen to fit the subjects.
    pub cell_size: u32,
    /// How many evenly spaced moments a sheet shows. `None` means six.
    pub frames: Option<usize>,
    /// A sheet's exact moments instead, in seconds since each clip's start. A GIF plays from the
    /// earliest of them to the latest, or on from a single one.
    pub times: Vec<f32>,
    /// A GIF's frames in a second, from 0.1 to 50.
    pub fps: f32,
    /// How far the camera stands round from the body's front, towards its left.
    pub yaw_degrees: f64,
    /// How far the camera looks down, from -90 to 90.
    pub pitch_degrees: f64,
    /// Draws the joints over a mesh too.
    pub skeleton: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            cell_size: 360,
            frames: None,
            times: Vec::new(),
            fps: 25.0,
            yaw_degrees: 35.0,
            pitch_degrees: 15.0,
            skeleton: false,
        }
    }
}

impl Settings {
    /// Refuses what cannot be drawn.
    pub(crate) fn check(&self, subjects: &[Subject<'_>]) -> Result<()> {
        require(!subjects.is_empty(), "there is nothing to preview", "Give at least one file")?;
        require(
            CELL_SIZES.contains(&self.cell_size),
            format!("a view cannot be {} pixels high", self.cell_size),
            format!("Give a size from {} to {}", CELL_SIZES.start(), CELL_SIZES.end()),
        )?;
        let moments = if self.times.is_empty() { self.frames.unwrap_or(1) } else { self.times.len() };
        require(
            (1..=MOST_MOMENTS).contains(&moments),
            format!("a sheet cannot show {moments} moments"),
            format!("Ask for 1 to {MOST_MOMENTS}"),
        )?;
        require(
            self.times.iter().all(|time| (0.0..f32::INFINITY).contains(time)),
            "a time is negative or not a number",
            "Give seconds since the clip's start",
        )?;
        require(
            FRAME_RATES.contains(&self.fps),
            format!("a GIF cannot play {} frames a second", self.fps),
            format!("Give a rate from {} to {}", FRAME_RATES.start(), FRAME_RATES.end()),
        )?;
        require(
            self.yaw_degrees.is_finite() && self.pitch_degrees.abs() <= 90.0,
            format!("the camera cannot stand at yaw {} and pitch {}", self.yaw_degrees, self.pitch_degrees),
            "Give degrees, with a pitch from -90 to 90",
        )?;
        subjects.iter().try_for_each(Subject::check)
    }
}

/// The duration of the longest clip, in seconds.
pub(crate) fn longest_duration(subjects: &[Subject<'_>]) -> f32 {
    subjects.iter().map(Subject::duration).fold(0.0, f32::max)
}

pub(crate) fn require(holds: bool, cause: impl Into<String>, remedy: impl Into<String>) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(ErrorKind::InvalidOption, cause).with_remedy(remedy)) }
}
