//! The arguments on `KHR_skeleton_bone`.

use clap::Args;
use rcsf::BoneOptions;

#[derive(Args)]
pub struct Bones {}

impl Bones {
    pub fn options(&self) -> BoneOptions {
        BoneOptions::default()
    }
}
