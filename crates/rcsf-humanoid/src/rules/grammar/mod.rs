//! RCSF's own rules, for a skeleton whose joints are any names of its grammar.

mod axes;
mod digits;
mod names;
mod places;
mod tree;

use rcsf_scene::{Budget, Result};

use super::{Cast, Frame, Violations};

pub(super) fn check_structure(cast: &Cast<'_>, budget: &Budget, found: &mut Violations<'_>) -> Result<()> {
    names::check(cast, found);
    tree::check(cast, found);
    digits::check(cast, budget, found)
}

pub(super) fn check_geometry(cast: &Cast<'_>, frame: Frame, found: &mut Violations<'_>) {
    axes::check(cast, frame, found);
    places::check(cast, found);
}
