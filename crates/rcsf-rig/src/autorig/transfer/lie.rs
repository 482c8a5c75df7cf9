//! Whether a mesh was made to be worn by a reference, as it stands.

use rcsf_scene::{Budget, Result};

use super::Reference;
use crate::autorig::Soup;
use crate::autorig::pacing::pace;
use crate::autorig::weights::skeleton::Skeleton;
use crate::autorig::weights::surface::Surface;
use crate::autorig::weights::tree::Tree;

/// Places that are looked at, evenly by area.
const SAMPLES: f64 = 600.0;
/// The room in a coat, and how deep cloth may dip into the skin. Of the skeleton's size.
const NEAR: f32 = 0.045;
const SUNK: f32 = 0.004;
/// Of a mesh that lies on a body, the least share that is near it and the most that is sunk in it.
const ON: [f64; 2] = [0.95, 0.08];
/// The least share that is near it of one that hangs from it, of which twice as much may be sunk.
const AROUND: f64 = 0.15;

/// How a mesh lies towards a [`Reference`], in that one's world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lie {
    /// It is that body's surface, or follows it closely from outside: [`Reference::dress`] it.
    On,
    /// Part of it is near: a gown or a cape, or another body in the same place. Dress it if it is no humanoid.
    Around,
    /// It is elsewhere, or of another size.
    Apart,
}

impl Reference<'_> {
    /// How a soup in this body's world lies towards it.
    pub fn lie_of(&self, soup: &Soup, budget: &Budget) -> Result<Lie> {
        let skeleton = Skeleton::of(&self.fit.bones())?;
        let surface = Surface::of(&self.soup, &skeleton, budget)?;
        let tree = Tree::of(&surface.points, &surface.triangles, budget)?;
        let triangles = || soup.corners().map(|corners| corners.map(|corner| corner.as_dvec3()));
        let area = |[a, b, c]: [glam::DVec3; 3]| (b - a).cross(c - a).length();
        let whole: f64 = triangles().map(area).sum();
        let (mut owed, mut near, mut sunk) = (0.0, 0.0, 0.0);
        for (done, corners) in triangles().enumerate() {
            pace(budget, "comparing with the reference", done, soup.triangles.len())?;
            owed += area(corners) / whole;
            if owed * SAMPLES >= 1.0 {
                let share = std::mem::take(&mut owed);
                let spot =
                    tree.nearest(skeleton.local((corners[0] + corners[1] + corners[2]) / 3.0), NEAR, |_| {
                        true
                    });
                near += if spot.is_some() { share } else { 0.0 };
                sunk +=
                    if spot.is_some_and(|spot| spot.is_exit && spot.distance > SUNK) { share } else { 0.0 };
            }
        }
        Ok(match near {
            _ if near >= ON[0] && sunk <= ON[1] => Lie::On,
            AROUND.. if sunk <= 2.0 * ON[1] => Lie::Around,
            _ => Lie::Apart,
        })
    }
}
