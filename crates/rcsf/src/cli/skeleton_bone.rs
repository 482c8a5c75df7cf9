//! The arguments on `KHR_skeleton_bone`.

use crate::BoneOptions;
use clap::Args;

#[derive(Args)]
pub struct Bones {
    /// Write bones' lengths as KHR_skeleton_bone, and repair what breaks its rules [default with --to rcsf]
    #[arg(long)]
    pub khr_skeleton_bone: bool,
    /// Leave KHR_skeleton_bone out, even if the input has it
    #[arg(long, conflicts_with = "khr_skeleton_bone")]
    pub no_khr_skeleton_bone: bool,
    /// Mark the tails of the last bones with `_end` nodes, for programs that do not read lengths
    #[arg(long)]
    pub end_bones: bool,
}

impl Bones {
    pub fn options(&self) -> BoneOptions {
        BoneOptions {
            khr_skeleton_bone: (self.khr_skeleton_bone || self.no_khr_skeleton_bone)
                .then_some(self.khr_skeleton_bone),
            end_bones: self.end_bones,
        }
    }
}
