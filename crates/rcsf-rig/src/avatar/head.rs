//! Where an avatar looks from, and what its icon shows.

use glam::DVec3;
use rcsf_scene::{Anchor, LookAt, NodeId};
use rcsf_skeleton::{Part, Side};

use super::{Standing, bounds};

/// The height of an adult's head, in metres, for a head that carries no surface.
const ADULT_HEAD: f64 = 0.23;
/// How far the eyes are from the middle of the head towards the face.
const EYES_FORWARD: f64 = 0.7;
/// An icon's radius and how far its centre is below the head's, in head sizes. That takes in the shoulders.
const PORTRAIT_RADIUS: f64 = 0.72;
const PORTRAIT_DROP: f64 = 0.2;

impl Standing<'_> {
    /// The head, or the highest joint of a body that has none.
    fn head(&self) -> NodeId {
        let highest = || self.body.series(&[Part::Spine, Part::Chest, Part::Neck]).pop();
        self.body.node(Part::Head).or_else(highest).unwrap_or(self.body.hips())
    }

    /// The middle and the size of the box round the head and its face, without hair that has joints.
    fn skull(&self) -> (DVec3, DVec3) {
        let (head, below) = (self.head(), self.body.hierarchy().subtree(self.head()));
        let face = below.iter().filter(|&&node| self.body.role(node).is_some());
        let around = |nodes: &mut dyn Iterator<Item = &NodeId>| {
            let corners = bounds(nodes.flat_map(|&node| self.surface(node)));
            corners.filter(|(low, high)| (high - low).min_element() > 0.0)
        };
        let usual = DVec3::splat(ADULT_HEAD * self.size());
        (around(&mut { face }).or_else(|| around(&mut below.iter())))
            .map_or((self.place(head) + DVec3::Y * usual / 2.0, usual), |(low, high)| {
                (low.midpoint(high), high - low)
            })
    }
}

/// Looks from between the eyes, with their bones if it has both and otherwise with expressions.
pub fn look_at(standing: &Standing<'_>) -> LookAt {
    let [left, right] =
        Side::BOTH.map(|side| standing.body.node(Part::Eye(side)).map(|eye| standing.place(eye)));
    let between = left.zip(right).map(|(left, right)| left.midpoint(right));
    let origin = between.unwrap_or_else(|| {
        let (middle, size) = standing.skull();
        middle + standing.forward() * size / 2.0 * EYES_FORWARD
    });
    let node = standing.head();
    LookAt::new(Anchor { node, offset: standing.local(node, origin) }, between.is_none())
}

/// The centre and radius of the ball round the head and shoulders.
pub fn portrait_ball(standing: &Standing<'_>) -> (DVec3, f64) {
    let (middle, size) = standing.skull();
    let size = size.x.max(size.y);
    (middle - DVec3::Y * size * PORTRAIT_DROP, size * PORTRAIT_RADIUS)
}
