//! The `preview` command.

use std::path::PathBuf;

use crate::{Asset, Joint, LoadOptions, Output, PreviewOptions, Result, Standard, WearOptions};
use clap::Args;
use serde_json::json;

use crate::cli::args::Reading;
use crate::cli::batch::Deriving;
use crate::cli::commands::{Done, Session, file_name};

#[derive(Args)]
pub struct Preview {
    /// Any files that rcsf reads, folders of them, or `mannequin`
    #[arg(required = true)]
    pub file: Vec<PathBuf>,
    /// The picture to write: .png or .gif. With --format, a folder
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
    pub times: Vec<f64>,
    /// A GIF's frames a second
    #[arg(long, default_value_t = PreviewOptions::default().fps)]
    pub fps: f64,
    /// How far the camera stands round from the body's front, towards its left
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, default_value_t = PreviewOptions::default().yaw)]
    pub yaw: f64,
    /// How far the camera looks down
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, default_value_t = PreviewOptions::default().pitch)]
    pub pitch: f64,
    /// Draw the joints over a mesh too
    #[arg(long)]
    pub joints: bool,
    /// Show one RCSF joint close up, such as LeftHand
    #[arg(long, value_name = "JOINT")]
    pub focus: Option<Joint>,
    /// Draw them on a Second Life avatar, as a viewer skins them. Give =homeworldz for that platform's glTF
    #[arg(long, value_name = "STANDARD", num_args = 0..=1, require_equals = true)]
    #[arg(value_parser = ["bento", "homeworldz"], default_missing_value = "bento")]
    pub as_worn: Option<String>,
    /// Retarget this clip onto each. With --as-worn, an .anim or an uploader's BVH plays as it is
    #[arg(long, value_name = "FILE", conflicts_with = "rest")]
    pub animation: Option<PathBuf>,
    /// Put all the files on one avatar, and not each on its own
    #[arg(long, requires = "as_worn", conflicts_with = "format")]
    pub together: bool,
    #[command(flatten)]
    pub deriving: Deriving,
    #[command(flatten)]
    pub reading: Reading,
}

impl Preview {
    pub fn run(&self, session: &Session) -> Result<Done> {
        if session.keeper.is_none() {
            session.saving.check(&self.output)?;
        }
        let (assets, wearing) = (session.load_all(&self.file, &self.reading)?, self.wearing(session)?);
        let picture = self.picture(&assets, &wearing, &file_name(&self.output), session)?;
        session.save(picture, &self.output, json!({}))
    }

    pub fn picture(
        &self,
        files: &[Asset],
        wearing: &WearOptions,
        name: &str,
        session: &Session,
    ) -> Result<Output> {
        let mut options = PreviewOptions::default();
        (options.clip, options.rest, options.focus) = (self.clip.clone(), self.rest, self.focus);
        (options.frames, options.times, options.fps) = (self.frames, self.times.clone(), self.fps);
        (options.size, options.yaw, options.pitch, options.joints) =
            (self.size, self.yaw, self.pitch, self.joints);
        options.clip.take_if(|_| self.animation.is_some());
        if self.as_worn.is_none() {
            let Some(clip) = &wearing.animation else {
                return crate::preview(files, name, &options, &session.budget);
            };
            let playing =
                files.iter().map(|file| crate::retarget([clip], file, &Default::default(), &session.budget));
            return crate::preview(&playing.collect::<Result<Vec<_>>>()?, name, &options, &session.budget);
        }
        let each = if self.together { files.len().max(1) } else { 1 };
        let avatars = files.chunks(each).map(|worn| crate::wear(worn, wearing, &session.budget));
        crate::preview(&avatars.collect::<Result<Vec<_>>>()?, name, &options, &session.budget)
    }

    /// What `--as-worn` and `--animation` ask for.
    pub fn wearing(&self, session: &Session) -> Result<WearOptions> {
        let load = |path: &PathBuf| {
            // The other corrections are for the files that are drawn.
            let LoadOptions { fps, skeleton, body_model, .. } = session.reading(&self.reading)?;
            let of_clip = LoadOptions { fps, skeleton, body_model, ..LoadOptions::default() };
            session.load(path, &of_clip)?.with_only_clips(self.clip.as_slice())
        };
        Ok(WearOptions {
            standard: self.as_worn.as_deref().map(Standard::named).transpose()?,
            animation: self.animation.as_ref().map(load).transpose()?,
        })
    }
}
