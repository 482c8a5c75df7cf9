//! The arguments that say what goes into a file, which `convert` and `retarget` share.

use clap::Args;
use rcsf::{Axis, EncodeOptions};

use crate::args::unit;

#[derive(Args)]
#[command(next_help_heading = "What is written")]
pub struct Encoding {
    /// Write the skeleton and the clips alone
    #[arg(long)]
    pub no_mesh: bool,
    /// Write NAME_CLIP.EXT for each clip
    #[arg(long)]
    pub split_clips: bool,
    /// The output's unit, where its format does not fix one [default: the standard's or the input's; cm for FBX]
    #[arg(long, value_name = "UNIT", value_parser = unit)]
    pub out_unit: Option<f64>,
    /// The output's up axis, y or z, likewise
    #[arg(long, value_name = "AXIS")]
    pub out_up: Option<Axis>,
    /// Write an .npy as HumanML3D's 22 joints at 20 frames a second, and not as SMPL's 24
    #[arg(long)]
    pub humanml3d: bool,
    /// Write morph targets into COLLADA: Blender reads them, and Assimp refuses the file
    #[arg(long)]
    pub collada_morphs: bool,
}

impl Encoding {
    pub fn options(&self) -> EncodeOptions {
        let mut options = EncodeOptions::default();
        (options.no_mesh, options.split_clips, options.humanml3d) =
            (self.no_mesh, self.split_clips, self.humanml3d);
        (options.unit, options.up, options.collada_morphs) =
            (self.out_unit, self.out_up, self.collada_morphs);
        options
    }
}
