//! The shape that stands in for a trunk, head, thigh or shin: a stack of rounded rectangles.
//!
//! A solid stands upright in the T-pose, and all points here are in that pose.

use glam::{FloatExt, Vec2, Vec3A, Vec3Swizzles, Vec4, Vec4Swizzles};

/// Enough to show a waist, or the curve of a skull.
pub const SECTIONS: usize = 9;

/// One level cut, in X and Z.
#[derive(Clone, Copy, Debug, Default)]
pub struct Section {
    pub centre: Vec2,
    pub half: Vec2,
    /// Of its corners: none for a box, and the lesser of `half` for a round shape.
    pub radius: f32,
}

/// How a point lies to a surface.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clearance {
    /// Negative inside.
    pub distance: f32,
    /// The way out.
    pub normal: Vec3A,
}

#[derive(Clone, Debug)]
pub struct Solid {
    /// Evenly spaced, from the bottom to the top.
    sections: [Section; SECTIONS],
    /// How each one's centre and half size change with height.
    flares: [Vec4; SECTIONS],
    /// The corners of the box around it.
    low: Vec3A,
    high: Vec3A,
    /// Depth under an end counts this many times, so that an end that joins another part is no way out.
    end_depth: f32,
}

impl Solid {
    pub fn new(sections: [Section; SECTIONS], [bottom, top]: [f32; 2], end_depth: f32) -> Self {
        let outline = |place: usize| Vec4::from((sections[place].centre, sections[place].half));
        let flares = std::array::from_fn(|place| {
            let (below, above) = (place.saturating_sub(1), (place + 1).min(SECTIONS - 1));
            (outline(above) - outline(below)) * (SECTIONS - 1) as f32
                / ((above - below) as f32 * (top - bottom))
        });
        let low = sections.iter().map(|cut| cut.centre - cut.half).fold(Vec2::MAX, Vec2::min);
        let high = sections.iter().map(|cut| cut.centre + cut.half).fold(Vec2::MIN, Vec2::max);
        let (low, high) = (Vec3A::new(low.x, bottom, low.y), Vec3A::new(high.x, top, high.y));
        Self { sections, flares, low, high, end_depth }
    }

    /// False only if the point is farther than `reach` from it.
    pub fn may_be_within(&self, point: Vec3A, reach: f32) -> bool {
        point.distance_squared(point.max(self.low).min(self.high)) < reach * reach
    }

    /// A point's height, from 0 at the bottom to 1 at the top.
    pub fn level(&self, point: Vec3A) -> f32 {
        (point.y - self.low.y) / (self.high.y - self.low.y)
    }

    fn section(&self, level: f32) -> (Section, Vec4) {
        let place = level.clamp(0.0, 1.0) * (SECTIONS - 1) as f32;
        let below = (place as usize).min(SECTIONS - 2);
        let (a, b, share) = (&self.sections[below], &self.sections[below + 1], place - below as f32);
        let section = Section {
            centre: a.centre.lerp(b.centre, share),
            half: a.half.lerp(b.half, share),
            radius: a.radius.lerp(b.radius, share),
        };
        (section, self.flares[below].lerp(self.flares[below + 1], share))
    }

    pub fn clearance(&self, point: Vec3A) -> Clearance {
        let level = self.level(point);
        let (section, flare) = self.section(level);
        let across = point.xz() - section.centre;
        let past_core = across.abs() - section.half + section.radius;
        let (distance, outward) = if past_core.min_element() > 0.0 {
            (past_core.length(), past_core.normalize())
        } else if past_core.x > past_core.y {
            (past_core.x, Vec2::X)
        } else {
            (past_core.y, Vec2::Y)
        };
        let facing = outward.copysign(across);
        let slope = facing.dot(flare.xy()) + outward.dot(flare.zw());
        let upright = (1.0 + slope * slope).sqrt().recip();
        let (side, normal) =
            ((distance - section.radius) * upright, Vec3A::new(facing.x, -slope, facing.y) * upright);

        let (end, up) =
            ((point.y - self.high.y).max(self.low.y - point.y), Vec3A::Y * (level - 0.5).signum());
        if side > 0.0 && end > 0.0 {
            let distance = (side * side + end * end).sqrt();
            return Clearance { distance, normal: (normal * side + up * end).normalize_or(up) };
        }
        let end = end.min(end * self.end_depth);
        if side > end {
            Clearance { distance: side, normal }
        } else {
            Clearance { distance: end, normal: up }
        }
    }

    /// The point that lies in `other` as `point` does in this one.
    pub fn counterpart(&self, point: Vec3A, other: &Self) -> Vec3A {
        let level = self.level(point);
        let (own, theirs) = (self.section(level).0, other.section(level).0);
        let across = theirs.centre + (point.xz() - own.centre) / own.half * theirs.half;
        Vec3A::new(across.x, other.low.y.lerp(other.high.y, level), across.y)
    }
}
