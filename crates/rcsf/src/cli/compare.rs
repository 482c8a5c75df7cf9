//! The `compare` command's arguments, and its result as a table.

use std::path::PathBuf;

use crate::{Axis, CompareOptions, Comparison, Fidelity, Joint, RangeFigures};
use clap::Args;

use crate::cli::args::{Reading, unit};
use crate::cli::text::printable;

/// The joints that a list names before it only counts the rest.
const NAMED_JOINTS: usize = 6;

#[derive(Args)]
pub struct Compare {
    /// A motion or a character, or `mannequin`
    pub source: PathBuf,
    /// The file that is measured against it
    pub result: PathBuf,
    /// Compare only the source's clip of this name; may be repeated
    #[arg(long, value_name = "NAME")]
    pub clip: Vec<String>,
    /// Pair only with the result's clip of this name; may be repeated
    #[arg(long, value_name = "NAME")]
    pub result_clip: Vec<String>,
    /// The result starts this far into the source's clip, as after `retarget --range`
    #[arg(long, value_name = "SECONDS", default_value_t = CompareOptions::default().start)]
    pub start: f64,
    /// The result is the source's mirror image
    #[arg(long)]
    pub mirror: bool,
    /// The result plays in place: ignore its travel and its foot slide
    #[arg(long)]
    pub in_place: bool,
    #[command(flatten)]
    pub reading: Reading,
    /// As --map, for the result
    #[arg(long, value_name = "FILE")]
    pub result_map: Option<PathBuf>,
    /// As --unit, for the result
    #[arg(long, value_name = "UNIT", value_parser = unit)]
    pub result_unit: Option<f64>,
    /// As --up, for the result
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true)]
    pub result_up: Option<Axis>,
}

impl Compare {
    pub fn options(&self) -> CompareOptions {
        let mut options = CompareOptions::default();
        (options.clips, options.result_clips) = (self.clip.clone(), self.result_clip.clone());
        (options.start, options.mirror, options.in_place) = (self.start, self.mirror, self.in_place);
        options
    }
}

type Row = (&'static str, String);

pub fn table(found: &Comparison) -> String {
    let (joints, kept) = (&found.joints, found.joints.kept.len());
    let mut blocks = vec![vec![
        ("source", found.source.clone()),
        ("result", found.result.clone()),
        ("joints kept", format!("{kept} of {} ({:.0}%)", kept + joints.lost.len(), joints.kept_pct)),
        ("joints lost", list(&joints.lost)),
        ("joints added", list(&joints.added)),
    ]];
    blocks.extend(found.clips.iter().map(|clip| {
        let Fidelity { seconds, frames, .. } = clip.fidelity;
        let heading =
            format!("{} and {}: {seconds:.2} s, {frames} frames", clip.source_clip, clip.result_clip);
        [("clips", heading)].into_iter().chain(figures(&clip.fidelity)).collect()
    }));
    let line = |(label, value): &Row| format!("{label:<15} {}\n", printable(value));
    blocks.iter().map(|rows| rows.iter().map(line).collect()).collect::<Vec<String>>().join("\n")
}

fn figures(found: &Fidelity) -> [Row; 7] {
    let (angles, ends, slide) = (&found.joint_angles, &found.end_effectors, &found.foot_slide);
    let angle_error = format!(
        "mean {}, worst {} degrees{}",
        number(angles.mean_error_deg, 2),
        number(angles.worst_error_deg, 2),
        place(angles.worst_joint, angles.worst_at_s)
    );
    let [hands, feet, head, worst] = [
        ends.hands_error_pct_height,
        ends.feet_error_pct_height,
        ends.head_error_pct_height,
        ends.worst_error_pct_height,
    ]
    .map(|error| number(error, 1));
    let at = place(ends.worst_joint, ends.worst_at_s);
    let [a, b, added] = [slide.source_pct_leg_per_s, slide.result_pct_leg_per_s, slide.added_pct_leg_per_s]
        .map(|speed| number(speed, 2));
    [
        ("angle error", angle_error),
        ("correlation", number(angles.correlation, 4)),
        ("end effectors", format!("hands {hands}, feet {feet}, head {head}, worst {worst} % of height{at}")),
        (
            "smoothness",
            format!("{} times the source's angular acceleration", number(found.acceleration_ratio, 2)),
        ),
        ("foot slide", format!("source {a}, result {b}, added {added} % of the leg a second")),
        ("source range", out_of_range(&found.source_out_of_range)),
        ("result range", out_of_range(&found.result_out_of_range)),
    ]
}

fn number(figure: Option<f64>, decimals: usize) -> String {
    figure.map_or_else(|| "n/a".to_owned(), |figure| format!("{figure:.decimals$}"))
}

fn place(joint: Option<Joint>, time: Option<f64>) -> String {
    joint.zip(time).map_or_else(String::new, |(joint, time)| format!(" ({joint} at {time:.2} s)"))
}

fn list(joints: &[Joint]) -> String {
    let names: Vec<String> = joints.iter().take(NAMED_JOINTS).map(Joint::to_string).collect();
    match joints.len() {
        0 => "none".to_owned(),
        count @ ..=NAMED_JOINTS => format!("{count}: {}", names.join(", ")),
        count => format!("{count}: {} and {} more", names.join(", "), count - NAMED_JOINTS),
    }
}

fn out_of_range(found: &RangeFigures) -> String {
    if found.frames == 0 {
        return "inside in every frame".to_owned();
    }
    let joints = found
        .joints
        .iter()
        .map(|one| format!("{} in {} by up to {:.0}", one.joint, one.frames, one.worst_excess_deg.ceil()));
    format!(
        "outside in {} frames ({}%): {} degrees",
        found.frames,
        number(found.frames_pct, 1),
        joints.collect::<Vec<_>>().join(", ")
    )
}
