//! The `preview` command.

use std::path::PathBuf;

use clap::Args;
use rcsf::{Joint, PreviewOptions, Result};
use serde_json::json;

use crate::args::Reading;
use crate::commands::{Done, Session, file_name};

// Here --skeleton draws the joints.
#[derive(Args)]
#[command(mut_arg("asf", |arg| arg.long("asf")))]
pub struct Preview {
    /// Any files that rcsf reads, folders of them, or `mannequin`
    #[arg(required = true)]
    pub file: Vec<PathBuf>,
    /// The picture to write: .png or .gif
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// The clip to show [default: each file's last]
    #[arg(long, value_name = "NAME")]
    pub clip: Option<String>,
    /// Show the rest pose from four sides
    #[arg(long, conflicts_with = "clip")]
    pub rest: bool,
    /// The height of one view in pixels
    #[arg(long, value_name = "PIXELS", default_value_t = PreviewOptions::default().size)]
    pub size: u32,
    /// How many evenly spaced moments a sheet shows [default: 6]
    #[arg(long, value_name = "N")]
    pub frames: Option<usize>,
    /// A sheet's exact moments, or a GIF's start and end, with commas between
    #[arg(long, value_name = "SECONDS", value_delimiter = ',', conflicts_with = "frames")]
    pub times: Vec<f32>,
    /// A GIF's frames a second
    #[arg(long, default_value_t = PreviewOptions::default().fps)]
    pub fps: f32,
    /// How far the camera stands round from the body's front, towards its left
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, default_value_t = PreviewOptions::default().yaw)]
    pub yaw: f64,
    /// How far the camera looks down
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, default_value_t = PreviewOptions::default().pitch)]
    pub pitch: f64,
    /// Draw the joints over a mesh too
    #[arg(long)]
    pub skeleton: bool,
    /// Show one RCSF joint close up, such as LeftHand
    #[arg(long, value_name = "JOINT")]
    pub focus: Option<Joint>,
    #[command(flatten)]
    pub reading: Reading,
}

impl Preview {
    pub fn run(&self, session: &Session) -> Result<Done> {
        session.saving.check(&self.output)?;
        let mut options = PreviewOptions::default();
        (options.clip, options.rest, options.focus) = (self.clip.clone(), self.rest, self.focus);
        (options.frames, options.times, options.fps) = (self.frames, self.times.clone(), self.fps);
        (options.size, options.yaw, options.pitch, options.skeleton) =
            (self.size, self.yaw, self.pitch, self.skeleton);
        let assets = session.load_all(&self.file, &self.reading)?;
        session.save(
            rcsf::preview(&assets, &file_name(&self.output), &options, &session.budget)?,
            &self.output,
            json!({}),
        )
    }
}
