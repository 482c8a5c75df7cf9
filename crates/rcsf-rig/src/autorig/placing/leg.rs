//! Finds a standing leg, from its sole upwards.

use glam::{DVec3, IVec2};
use rcsf_humanoid::geometry::median;

use super::silhouette::{Half, Section};
use super::{Doubt, Prior};

// Heights are shares of the shoulder's, which a big head or a hat does not change.

/// The midline is clear over at least this much under a crotch. Less is a gap between a robot's parts.
const CLEAR_RUN: f64 = 0.05;
/// Thighs that touch leave a groove: the midline is thinner than this share of them.
const GROOVE: f64 = 0.5;
/// The hip joints lie this far above the crotch.
const ABOVE_CROTCH: f64 = 0.085;
/// A leg that shows for less than this under a dress or a robe gives nothing to go by.
const SHORTEST_LEG: f64 = 0.16;
const HIGHEST_CROTCH: f64 = 0.8;
/// The ankle's height, and the foot's length.
const ANKLE: f64 = 0.067;
const FOOT: f64 = 0.185;
/// A cartoon's is up to three times that. A longer one is the leg of something on all fours, seen from above.
const LONGEST_FOOT: f64 = 0.75;
/// The width of a cartoon's boot, as a share of the whole height.
const WIDEST_FOOT: f64 = 0.115;
/// The share of the way from the ankle to the hip at which the knee is.
const KNEE: Prior = Prior { usual: 0.505, spread: 0.025 };
/// The ball of the foot: its share of the way from the heel to the tip, and of the ankle's height.
const BALL: [f64; 2] = [0.72, 0.25];

const NO_LEG: Doubt = "it does not stand on two legs that are apart";

#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    pub hip: DVec3,
    pub knee: DVec3,
    pub ankle: DVec3,
    pub ball: DVec3,
    pub tip: DVec3,
}

/// A leg's section in each row, from the floor up.
pub(super) struct Column<'a> {
    half: &'a Half,
    sections: Vec<Option<Section>>,
}

impl<'a> Column<'a> {
    pub fn of(half: &'a Half, height: f64) -> Self {
        /// The feet are the flesh within this share of the height of the floor.
        const FEET: f64 = 0.04;
        let feet = half.section(half.pixels().take_while(|pixel| pixel.y <= half.row(FEET * height)));
        let mut x = feet.map(|feet| half.pixel(feet.middle.truncate()).x);
        let section = |y: i32| {
            let found = half.span(IVec2::new(x?, y))?;
            x = Some(half.pixel(found.middle.truncate()).x);
            Some(found)
        };
        Self { half, sections: (0..half.size.y).map(section).collect() }
    }

    fn between(&self, from: f64, to: f64) -> impl Iterator<Item = &Section> {
        (self.half.row(from)..=self.half.row(to))
            .filter_map(|y| self.sections.get(usize::try_from(y).ok()?)?.as_ref())
    }

    /// The median of the sections' middles within `reach` of a height, at that height.
    fn middle(&self, height: f64, reach: f64) -> Option<DVec3> {
        let along = |axis: usize| {
            median(self.between(height - reach, height + reach).map(|section| section.middle[axis]))
        };
        Some(DVec3::new(along(0)?, height, along(2)?))
    }

    /// How far the foot reaches towards +Z beyond how far it reaches back, from under the shin.
    pub fn lead(&self, height: f64) -> Option<f64> {
        let [heel, tip] = self.sole(ANKLE * height)?;
        Some(heel + tip - 2.0 * self.middle(2.0 * ANKLE * height, ANKLE * height / 2.0)?.z)
    }

    /// Refuses flesh at the floor that runs on from one side to the other, far wider than feet that touch.
    pub fn check_foot(&self, height: f64) -> Result<(), Doubt> {
        let is_base = |section: &Section| {
            section.least.x < self.half.cell / 2.0 && section.greatest.x > WIDEST_FOOT * height
        };
        if self.between(0.0, ANKLE * height / 3.0).any(is_base) {
            Err("it stands on a base, or in a robe, and no feet show")
        } else {
            Ok(())
        }
    }

    fn sole(&self, top: f64) -> Option<[f64; 2]> {
        let spans = self.between(0.0, top * 0.7).map(|section| [section.least.z, section.greatest.z]);
        spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// The top of the gap between the legs.
    pub fn crotch(&self, shoulder: f64) -> Result<f64, Doubt> {
        let half = self.half;
        let is_clear = |y: i32| {
            let leg = self.sections[y as usize].map_or(0.0, |leg| leg.greatest.z - leg.least.z);
            half.depth(IVec2::new(0, y)).is_none_or(|depth| depth.thickness() < GROOVE * leg)
        };
        let run = half.row(CLEAR_RUN * shoulder) - half.row(0.0);
        let mut rows =
            (half.row(SHORTEST_LEG * shoulder)..half.row(HIGHEST_CROTCH * shoulder).min(half.size.y)).rev();
        let top = rows.find(|&y| ((y - run).max(0)..=y).all(is_clear)).ok_or(NO_LEG)?;
        // A leg is there all the way down, and is no ring or arch.
        let has_leg =
            (0..top).filter(|&y| self.sections[y as usize].is_some()).count() as f64 > 0.8 * f64::from(top);
        if has_leg && !is_clear(top + 1) { Ok(half.point(IVec2::new(0, top)).y) } else { Err(NO_LEG) }
    }

    /// `hip` is the height of the hip joint.
    pub fn leg(&self, hip: f64, crotch: f64, shoulder: f64) -> Result<Leg, Doubt> {
        let [heel, tip] = self.sole(ANKLE * shoulder).ok_or(NO_LEG)?;
        if tip - heel > LONGEST_FOOT * shoulder {
            return Err("its feet would be out of all proportion to the body");
        }
        // A big foot has a high ankle.
        let ankle = ANKLE * shoulder * ((tip - heel) / (FOOT * shoulder)).sqrt().clamp(0.5, 1.5);
        let reach = (hip - ankle) / 20.0;
        let girth = |share: f64| {
            let height = ankle + share * (hip - ankle);
            median(self.between(height - reach / 2.0, height + reach / 2.0).map(Section::girth))
                .unwrap_or(hip)
        };
        let knee = ankle + (hip - ankle) * KNEE.best(|share| 3.0 * girth(share).ln());
        let middle = |height: f64| self.middle(height, reach).ok_or(NO_LEG);
        let (foot, thigh) =
            (middle(ankle / 2.0)?, middle(crotch.max(hip - 2.0 * ABOVE_CROTCH * shoulder).min(hip) - reach)?);
        let above_foot = middle(ankle + 1.5 * reach)?;
        Ok(Leg {
            hip: DVec3::new(thigh.x.min(middle(hip)?.x * 1.3), hip, middle(hip)?.z.midpoint(thigh.z)),
            knee: middle(knee)?,
            ankle: above_foot.with_y(ankle),
            ball: DVec3::new(foot.x, BALL[1] * ankle, heel + BALL[0] * (tip - heel)),
            tip: DVec3::new(foot.x, BALL[1] * ankle, tip),
        })
    }
}

/// The height of the hip joints. Trousers and skirts hide the crotch, so a low one is believed only as far as the
/// body's other proportions allow: the bigger its head, the shorter its legs.
pub(super) fn hip_height(crotch: f64, shoulder: f64, height: f64) -> f64 {
    let usual = shoulder * (0.12 + 0.665 * shoulder / height);
    let seen = hip_over(crotch, shoulder).max(usual - 0.03 * shoulder);
    (usual + 0.35 * (seen - usual)).max(crotch + ABOVE_CROTCH * shoulder / 3.0)
}

/// The height of the hip joints over a crotch that is known.
pub(super) fn hip_over(crotch: f64, shoulder: f64) -> f64 {
    crotch + ABOVE_CROTCH * shoulder
}
