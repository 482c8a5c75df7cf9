//! Judges what an uploader made of a file, before anyone pays to upload it.
//!
//! The checks compare things that one wrong joint map cannot write alike: the skeleton with the stock one, the binds
//! with the skeleton, and both with the flesh.

mod binds;
mod flesh;
mod found;
mod limits;
mod overrides;
mod rest;
mod stock;
mod surface;
mod wearer;

use std::fmt;

use glam::{DVec3, Vec3};
use rcsf_humanoid::rules::Violation;
use rcsf_scene::{Budget, Result};
use rcsf_skeleton::bento::{Platform, Worn};
use serde::Serialize;

use crate::Upload;
use found::Found;
pub use stock::check_stock;
use wearer::Wearer;

/// What a check of a Second Life file comes to. Only [`Outcome::Agrees`] is success.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    /// Nothing is wrong, and something would have shown it.
    Agrees,
    /// There is an error.
    Disagrees,
    /// There is no error, but no check could decide anything.
    Unproven,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// What is known of a file from outside it.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Expected<'a> {
    /// The vertices of the input's triangles as they were modelled, in viewer space, in any order and with repeats.
    pub surface: Option<&'a [Vec3]>,
    /// By stock joint, its position on the body that this is worn with, where the body gives it one.
    pub positions: Option<&'a [Option<DVec3>]>,
    /// Whether the binds are the input's own. They may then hold a body shape, and not only a pose.
    pub keeps_binds: bool,
}

impl<'a> From<&'a Upload> for Expected<'a> {
    fn from(upload: &'a Upload) -> Self {
        Self {
            surface: Some(&upload.surface),
            positions: Some(&upload.body),
            keeps_binds: upload.keeps_binds,
        }
    }
}

/// An outcome, and the reasons for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// Agrees, Disagrees or Unproven.
    pub outcome: Outcome,
    /// The errors and then the warnings. Their `file` is left empty.
    pub violations: Vec<Violation>,
    /// Of the stock check: the weighted joint that is farthest from its stock place, and the metres between them.
    pub farthest: Option<(&'static str, f64)>,
}

/// Every fault of meshes that are worn together.
pub fn gate(worn: &Worn, platform: Platform, expected: Expected<'_>, budget: &Budget) -> Result<Verdict> {
    let mut found = Found::new(worn, platform);
    found.add_remarks(worn);
    let body = expected.positions.unwrap_or_default();
    let wearer = Wearer::of(worn, body, budget)?;
    limits::check(&wearer, platform, budget, &mut found)?;
    overrides::check(&wearer, worn, body, platform, &mut found);
    rest::check(&wearer, &mut found);
    binds::check(&wearer, expected.surface.is_some() && !expected.keeps_binds, &mut found);
    let is_decided = flesh::check(&wearer, budget, &mut found)?;
    if let Some(input) = expected.surface {
        surface::check(&wearer, input, worn.rounding, budget, &mut found)?;
    }
    if platform == Platform::Homeworldz {
        stock::warn_of_refusal(worn, budget, &mut found)?;
    }
    Ok(found.verdict(is_decided, "no joint has flesh that shows where it is or which way it faces"))
}
