//! The `rig` command.

use std::path::{Path, PathBuf};

use crate::{Asset, Axis, ErrorKind, LoadOptions, Result, RigOptions};
use clap::Args;
use serde_json::json;

use crate::cli::args::Reading;
use crate::cli::batch::Deriving;
use crate::cli::commands::{Done, Session, file_name};
use crate::cli::converting::Converting;
use crate::cli::encoding::Encoding;

#[derive(Args)]
pub struct Rig {
    /// A humanoid with no skeleton, or with --like its clothing; with --format, any number of files and folders
    #[arg(required = true)]
    pub mesh: Vec<PathBuf>,
    /// The file to write, in any format that `convert` writes. With --format, a folder
    #[arg(short, long, value_name = "OUT", required_unless_present = "save_markers")]
    pub output: Option<PathBuf>,
    /// A rigged body, or `mannequin`, to take the skeleton and the weights from
    #[arg(long, value_name = "BODY")]
    pub like: Option<PathBuf>,
    /// A TOML file that marks the chin, wrists, elbows, knees and groin, or pins any joint
    #[arg(long, value_name = "FILE")]
    pub markers: Option<PathBuf>,
    /// Write markers to correct, and a labelled picture with the same name
    #[arg(long, value_name = "FILE", conflicts_with = "format")]
    save_markers: Option<PathBuf>,
    /// The axis that it faces along, with +Y up or after --up: x, z, -x or -z [default: as its feet show]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true)]
    facing: Option<Axis>,
    /// Keep only the mesh or OBJ group of this name; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    #[command(flatten)]
    pub deriving: Deriving,
    #[command(flatten)]
    pub converting: Converting,
    #[command(flatten)]
    pub encoding: Encoding,
    #[command(flatten)]
    pub reading: Reading,
}

impl Rig {
    pub fn options(&self, session: &Session) -> Result<RigOptions> {
        Ok(RigOptions {
            like: self.like.as_ref().map(|like| session.load(like, &LoadOptions::default())).transpose()?,
            markers: self
                .markers
                .as_ref()
                .map(|path| session.sources.markers(path, &session.budget))
                .transpose()?,
            facing: self.facing,
            only: self.only.clone(),
            ..RigOptions::default()
        })
    }

    /// The same with the conversion for a file called `name`.
    pub fn converting(&self, mut options: RigOptions, name: &str, session: &Session) -> Result<RigOptions> {
        // A new rig is RCSF's, as the built-in body is, whatever the file that it came from declared.
        options.convert = self.converting.options(&Asset::mannequin(), None, name, session)?;
        Ok(options)
    }

    pub fn run(&self, session: &Session) -> Result<Done> {
        self.output.iter().try_for_each(|output| session.check_output(output, &self.encoding))?;
        let mesh = session.load(&self.mesh[0], &session.reading(&self.reading)?)?;
        let options = self.options(session)?;
        let propose = |path: &Path| {
            session.save(
                crate::propose_markers(&mesh, &file_name(path), &options, &session.budget)?,
                path,
                json!({}),
            )
        };
        let proposed = self.save_markers.as_deref().map(propose).transpose()?.unwrap_or_default();
        let Some(output) = &self.output else { return Ok(proposed) };

        let rigging = self.converting(options.clone(), &file_name(output), session)?;
        match crate::rig(&mesh, &rigging, &session.budget) {
            Err(error) if error.kind() == ErrorKind::NeedsMarkers && session.keeper.is_none() => {
                let path = self.save_markers.clone().unwrap_or_else(|| output.with_extension("markers.toml"));
                // An earlier guess may have been corrected since, so it is never replaced unasked.
                let verb = match self.save_markers.is_none() && path.exists() {
                    true => "an earlier guess is",
                    false => self
                        .save_markers
                        .is_none()
                        .then(|| propose(&path))
                        .transpose()
                        .map(|_| "a guess is")?,
                };
                let (markers, picture) = (path.display(), path.with_extension("png"));
                let others = if mesh.scene.meshes.len() > 1 && self.only.is_empty() {
                    "If some of its meshes are no part of the body, name the others with --only. "
                } else {
                    ""
                };
                Err(error.with_remedy(format!(
                    "{others}Mark them: {verb} in {markers}; correct it with the help of {}, and add --markers {markers}",
                    picture.display()
                )))
            }
            rigged => {
                let done = session.save_asset(rigged?, output, &self.encoding)?;
                Ok(Done { text: proposed.text + &done.text, ..done })
            }
        }
    }
}
