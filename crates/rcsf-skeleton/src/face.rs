//! The face shapes that we know by name, from the one table `data/face-shapes.csv`.
//!
//! It holds ARKit's 52 shapes, the presets of VRM 0.x and 1.0, the 15 visemes of Oculus and VRChat, and the
//! names that VRoid, MMD and Autodesk's Character Generator use for the same things. The names are the
//! rigs' own; the pairing is model-labelled.

use crate::Side;

const TABLE: &str = include_str!("../data/face-shapes.csv");

/// One thing that a face does, with both its halves or with either.
#[derive(Clone, Copy, Debug)]
pub struct FaceShape {
    /// ARKit's name for it without the side, or else VRM 1.0's or the viseme's. One that moves towards a side
    /// ends in that side, as `jawLeft` does.
    pub name: &'static str,
    nearest: &'static str,
    names: &'static str,
}

impl FaceShape {
    /// Every known shape.
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.lines().skip(1).filter_map(|row| {
            let mut cells = row.split(',');
            Some(Self { name: cells.next()?, nearest: cells.next()?, names: cells.next()? })
        })
    }

    /// Each of its names, with the half of the face for a name that means only one. Any other name means a
    /// half when a side is added to it.
    pub fn names(self) -> impl Iterator<Item = (&'static str, Option<Side>)> {
        let sided = |name: &'static str| match name.split_once('=') {
            Some((name, "left")) => (name, Some(Side::Left)),
            Some((name, _)) => (name, Some(Side::Right)),
            None => (name, None),
        };
        std::iter::once(self.name).chain(self.names.split_whitespace()).map(sided)
    }

    /// The shapes that may stand in for it on a face that lacks it, the best first.
    pub fn nearest(self) -> impl Iterator<Item = &'static str> {
        self.nearest.split_whitespace()
    }
}
