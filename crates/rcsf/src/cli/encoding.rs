//! The arguments that say what goes into a file, which `convert` and `retarget` share.

use crate::{AnimOptions, Axis, EncodeOptions, HandPose, RotationOrder};
use clap::Args;
use clap::builder::TypedValueParser;

use crate::cli::args::{choice, range, unit};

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
    /// Give all joints of a BVH this order of channels [default: for each, one that avoids gimbal lock]
    #[arg(long, value_name = "ORDER", value_parser = rotation_order())]
    pub rotation_order: Option<RotationOrder>,
    /// Write morph targets into COLLADA: Blender reads them, and Assimp refuses the file
    #[arg(long)]
    pub collada_morphs: bool,
    /// Write a Bento mesh of which the gate could decide nothing; the exit status is 1 all the same
    #[arg(long)]
    pub keep_unproven: bool,
    #[command(flatten)]
    anim: Anim,
}

#[derive(Args)]
#[command(next_help_heading = "Second Life animations (`convert` keeps the settings of an .anim)")]
struct Anim {
    /// From 0 to 6: each joint follows the animation with the highest [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=6))]
    priority: Option<u8>,
    /// Repeat it until it is stopped: all of it, or with --loop=IN..OUT these seconds
    #[arg(long = "loop", value_name = "IN..OUT", value_parser = range)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "..")]
    looped: Option<(Option<f64>, Option<f64>)>,
    /// Play it once [default, but for a single pose]
    #[arg(long, conflicts_with = "looped")]
    no_loop: bool,
    /// Fade in for this long [default: 0.3]
    #[arg(long, value_name = "SECONDS")]
    ease_in: Option<f64>,
    /// Fade out for this long [default: 0.3]
    #[arg(long, value_name = "SECONDS")]
    ease_out: Option<f64>,
    /// The classic avatar's hands, such as spread, fist, point-left or typing [default: relaxed]
    #[arg(long, value_name = "POSE")]
    hand_pose: Option<HandPose>,
    /// Do not move and turn a clip that starts far from the origin, or facing away, to start as the avatar stands
    #[arg(long)]
    keep_place: bool,
}

fn rotation_order() -> impl TypedValueParser<Value = RotationOrder> {
    use RotationOrder::{Xyz, Xzy, Yxz, Yzx, Zxy, Zyx};
    choice(&[
        ("zxy", Zxy, ""),
        ("zyx", Zyx, ""),
        ("yxz", Yxz, ""),
        ("xyz", Xyz, ""),
        ("yzx", Yzx, ""),
        ("xzy", Xzy, ""),
    ])
}

impl Anim {
    fn options(&self) -> AnimOptions {
        let mut options = AnimOptions::default();
        options.looped = (self.looped.is_some() || self.no_loop).then_some(!self.no_loop);
        (options.loop_in, options.loop_out) = self.looped.unwrap_or_default();
        (options.priority, options.ease_in, options.ease_out) = (self.priority, self.ease_in, self.ease_out);
        (options.hand_pose, options.keep_place) = (self.hand_pose, self.keep_place);
        options
    }
}

impl Encoding {
    pub fn options(&self) -> EncodeOptions {
        let mut options = EncodeOptions::default();
        (options.no_mesh, options.split_clips, options.humanml3d) =
            (self.no_mesh, self.split_clips, self.humanml3d);
        (options.unit, options.up, options.collada_morphs) =
            (self.out_unit, self.out_up, self.collada_morphs);
        (options.anim, options.rotation_order) = (self.anim.options(), self.rotation_order);
        options.keep_unproven = self.keep_unproven;
        options
    }
}
