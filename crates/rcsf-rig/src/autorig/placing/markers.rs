//! The points that a user gives for a body whose joints cannot be found without help.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};
use rcsf_skeleton::{Joint, Part, Side};

use crate::autorig::Fit;

/// A chin lies this share of the way down from the head's joint to the neck's.
pub(super) const CHIN_DROP: f64 = 0.3;

/// A point of a mesh that has been turned to stand along +Y and face +Z, but not moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marker {
    /// As seen from the front. It lies in the middle of the flesh there.
    Front(DVec2),
    /// Exactly here.
    At(DVec3),
}

impl Marker {
    /// Where it is as seen from the front.
    pub fn front(self) -> DVec2 {
        match self {
            Self::Front(point) => point,
            Self::At(point) => point.truncate(),
        }
    }

    pub(super) fn changed(self, change: impl Fn(DVec3) -> DVec3) -> Self {
        match self {
            Self::Front(point) => Self::Front(change(point.extend(0.0)).truncate()),
            Self::At(point) => Self::At(change(point)),
        }
    }
}

/// Pairs are by side: left, then right. With none of the eight, the joints are found without help and then pinned.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Markers {
    /// The lowest point of the face.
    pub chin: Option<Marker>,
    /// Where the legs meet.
    pub groin: Option<Marker>,
    /// The middle of each wrist.
    pub wrists: [Option<Marker>; 2],
    /// The middle of each elbow.
    pub elbows: [Option<Marker>; 2],
    /// The middle of each knee.
    pub knees: [Option<Marker>; 2],
    /// Joints that are to be exactly here.
    pub pins: BTreeMap<Joint, Marker>,
}

impl Markers {
    /// Whether it has none of the eight.
    pub fn are_only_pins(&self) -> bool {
        Self { pins: BTreeMap::new(), ..self.clone() } == Self::default()
    }

    pub(super) fn moved(&self, by: DVec3) -> Self {
        let mut moved = self.clone();
        let Self { chin, groin, wrists, elbows, knees, pins } = &mut moved;
        let all = [chin, groin]
            .into_iter()
            .chain(wrists)
            .chain(elbows)
            .chain(knees)
            .flatten()
            .chain(pins.values_mut());
        all.for_each(|marker| *marker = marker.changed(|point| point + by));
        moved
    }

    /// Those that give this fit again, or nearly.
    pub(super) fn of(fit: &Fit) -> Self {
        let at = |part: Part| fit.joints[&part.into()];
        let front = |point: DVec3| Some(Marker::Front(point.truncate()));
        let pair = |part: fn(Side) -> Part| Side::BOTH.map(|side| front(at(part(side))));
        let between = |part: fn(Side) -> Part| at(part(Side::Left)).midpoint(at(part(Side::Right)));
        let pelvis = between(Part::UpperLeg);
        Self {
            chin: front(at(Part::Head).lerp(at(Part::Neck), CHIN_DROP)),
            groin: front(pelvis.with_y(pelvis.y - super::leg::hip_over(0.0, between(Part::UpperArm).y))),
            wrists: pair(Part::Hand),
            elbows: pair(Part::LowerArm),
            knees: pair(Part::LowerLeg),
            pins: BTreeMap::new(),
        }
    }
}
