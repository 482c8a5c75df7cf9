//! Where an avatar looks from, and what its icon shows.

use glam::DVec3;
use rcsf_humanoid::geometry::bounds;
use rcsf_scene::{Anchor, LookAt, NodeId};
use rcsf_skeleton::{Part, Side};

use super::Standing;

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

    /// The middle and the size of the box round all that the head carries, without hair that hangs below it.
    fn skull(&self) -> (DVec3, DVec3) {
        let (head, base) = (self.head(), self.place(self.head()));
        let points = self.body.hierarchy().subtree(head).iter().flat_map(|&node| {
            let is_face = self.body.role(node).is_some();
            self.surface(node).filter(move |point| is_face || point.y > base.y)
        });
        let usual = DVec3::splat(ADULT_HEAD * self.size());
        match bounds(points).filter(|[low, high]| (high - low).min_element() > 0.0) {
            Some([low, high]) => (low.midpoint(high), high - low),
            None => (base + DVec3::Y * usual / 2.0, usual),
        }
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
