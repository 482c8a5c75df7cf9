//! Finds a solid's sections from the vertices of a body part, however few they are and whatever it wears.

use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};

use glam::{FloatExt, Vec2, Vec3A, Vec3Swizzles};

use super::solid::{SECTIONS, Section};

/// Left, right, front and back, and then the diagonals.
const DIRECTIONS: [Vec2; 8] = {
    let d = FRAC_1_SQRT_2;
    let [a, b, c, d] = [Vec2::new(d, d), Vec2::new(d, -d), Vec2::new(-d, d), Vec2::new(-d, -d)];
    [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y, a, b, c, d]
};
/// A level that reaches less than this share of the hull around it has no vertex on that side: a long face spans it.
const SPANNED: f32 = 0.5;
/// A level with fewer vertices than this is too coarse to show a waist.
const WHOLE_RING: usize = 24;
/// Vertices this far past an end, as a share of the length, count for that end. A box has no others.
const OVERHANG: f32 = 0.25;
/// A waist is no narrower than this share of the hull around it.
const DEEPEST_WAIST: f32 = 0.8;
/// In arm lengths. It keeps a flat part from having no inside.
const THINNEST: f32 = 0.01;

/// Where a part's sections are taken.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// The ends of a line inside it: the bottom, then the top.
    pub axis: [Vec3A; 2],
    /// No level reaches farther than this many times the median level. What does is a skirt, a brim or an ear.
    pub widest: f32,
    /// Whether its left is like its right, so that what is on one side only is luggage.
    pub symmetric: bool,
}

impl Column {
    /// The axis at the height of a section.
    pub fn centre(&self, section: usize) -> Vec2 {
        self.axis[0].lerp(self.axis[1], section as f32 / (SECTIONS - 1) as f32).xz()
    }

    /// `None` if the points do not surround the axis.
    pub fn sections(&self, points: impl Iterator<Item = Vec3A>) -> Option<[Section; SECTIONS]> {
        let [bottom, top] = self.axis;
        let mut reaches = [[0.0_f32; SECTIONS]; DIRECTIONS.len()];
        let mut counts = [0; SECTIONS];
        for point in points {
            let level = (point.y - bottom.y) / (top.y - bottom.y);
            if (-OVERHANG..1.0 + OVERHANG).contains(&level) {
                let level = level.clamp(0.0, 1.0);
                let (place, across) =
                    ((level * (SECTIONS - 1) as f32 + 0.5) as usize, (point - bottom.lerp(top, level)).xz());
                counts[place] += 1;
                for (reaches, direction) in reaches.iter_mut().zip(DIRECTIONS) {
                    reaches[place] = reaches[place].max(across.dot(direction));
                }
            }
        }
        if reaches.iter().any(|reaches| reaches.iter().all(|&reach| reach == 0.0)) {
            return None;
        }
        let reaches = reaches.map(|reaches| filled(reaches, counts));
        let limits = reaches
            .map(|mut reaches| self.widest * *reaches.select_nth_unstable_by(SECTIONS / 2, f32::total_cmp).1);
        Some(std::array::from_fn(|place| {
            let all = reaches.map(|reaches| reaches[place]);
            let cut_corner = (all[..4].iter().sum::<f32>() * SQRT_2 - all[4..].iter().sum::<f32>()) / 4.0;
            let [mut left, mut right, front, mut back] = [0, 1, 2, 3].map(|way| all[way].min(limits[way]));
            if self.symmetric {
                (left, right) = (left.min(right), left.min(right));
                // What is farther behind is a pack, a cape or hair.
                back = back.min(front.max(left));
            }
            let half = (Vec2::new(left + right, front + back) / 2.0).max(Vec2::splat(THINNEST));
            Section {
                centre: self.centre(place) + Vec2::new(left - right, front - back) / 2.0,
                half,
                radius: (cut_corner / (SQRT_2 - 1.0)).max(0.0).min(half.min_element()),
            }
        }))
    }
}

/// The reach of each level in one direction, with the levels that have no vertex there filled in.
fn filled(reaches: [f32; SECTIONS], counts: [usize; SECTIONS]) -> [f32; SECTIONS] {
    let known = || (0..SECTIONS).filter(|&place| reaches[place] > 0.0);
    let filled: [f32; SECTIONS] = std::array::from_fn(|place| {
        let spans = known().filter(|&below| below < place).flat_map(|below| {
            let between = move |above: usize| {
                reaches[below].lerp(reaches[above], (place - below) as f32 / (above - below) as f32)
            };
            known().filter(|&above| above > place).map(between)
        });
        let nearest =
            || known().min_by_key(|other| other.abs_diff(place)).map_or(0.0, |other| reaches[other]);
        let hull = spans.reduce(f32::max).unwrap_or_else(nearest);
        let is_spanned = reaches[place] < SPANNED * hull;
        let narrowest = if is_spanned || counts[place] < WHOLE_RING { 1.0 } else { DEEPEST_WAIST };
        reaches[place].max(narrowest * hull)
    });
    // A dip at one level alone is a ring of vertices that lies partly in the next.
    std::array::from_fn(|place| {
        filled[place].max(filled[place.saturating_sub(1)].min(filled[(place + 1).min(SECTIONS - 1)]))
    })
}
