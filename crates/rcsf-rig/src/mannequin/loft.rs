//! Stretches a smooth, weighted surface over a shell's sections.

use std::f32::consts::TAU;

use glam::{FloatExt, Mat3, Vec2, Vec3, vec3};
use rcsf_skeleton::Joint;

use super::shell::{Paint, Section, Shell};

const MILLIMETRES_IN_A_METRE: f32 = 1000.0;

/// A smaller share moves no vertex visibly.
const LEAST_WEIGHT: f32 = 0.005;

/// A shell as triangles, in metres.
#[derive(Default)]
pub(super) struct Surface {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// For each vertex, up to four joints, the strongest first.
    pub weights: Vec<Vec<(Joint, f32)>>,
    pub triangles: Vec<(Paint, [u32; 3])>,
}

/// The numbers of a [`Section`], at or between the sections.
type Ring = [f32; 6];

impl Surface {
    pub fn of(shell: &Shell) -> Self {
        let rings = rings(shell.sections, shell.rings);
        let frame = Mat3::from_cols(shell.axes[0], shell.axes[1], shell.axes[2]);
        let mut surface = Self::default();
        for (index, ring) in rings.iter().enumerate() {
            let is_end = index == 0 || index + 1 == rings.len();
            for step in 0..if is_end { 1 } else { shell.around } {
                let mut point =
                    shell.origin + frame * point_on(ring, TAU * step as f32 / shell.around as f32);
                let both = [point, point * vec3(-1.0, 1.0, 1.0)];
                for (spot, push) in shell.swells {
                    point.z += push * (spot.strength(both[0]) + spot.strength(both[1]));
                }
                // The feet are drawn a little into the floor, which makes their soles flat.
                point.y = point.y.max(0.0);
                surface.positions.push(point / MILLIMETRES_IN_A_METRE);
                surface.weights.push(weights(shell, ring[0], both));
            }
        }
        surface.join(shell, rings.len(), frame.determinant() < 0.0);
        surface
    }

    /// Makes the triangles and the normals.
    fn join(&mut self, shell: &Shell, rings: usize, left_handed: bool) {
        let last = self.positions.len() - 1;
        let vertex = |ring: usize, step: usize| match ring {
            0 => 0,
            _ => last.min(1 + (ring - 1) * shell.around + step % shell.around),
        };
        self.normals = vec![Vec3::ZERO; last + 1];
        for ring in 0..rings - 1 {
            for step in 0..shell.around {
                let mut quad =
                    [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(on, round)| vertex(ring + on, step + round));
                if left_handed {
                    quad.reverse();
                }
                // Diagonals lean the other way in each quarter, so that the triangles are symmetric too.
                quad.rotate_left(4 * step / shell.around % 2);
                let [a, b, c, d] = quad;
                let at = &self.positions;
                let normal = (at[c] - at[a]).cross(at[d] - at[b]).normalize();
                for corner in quad {
                    self.normals[corner] += normal;
                }
                let halves =
                    [[a, b, c], [a, c, d]].into_iter().filter(|[a, b, c]| a != b && b != c && c != a);
                let paint = shell.sections[ring / shell.rings].1;
                self.triangles.extend(halves.map(|corners| (paint, corners.map(|corner| corner as u32))));
            }
        }
        for normal in &mut self.normals {
            *normal = normal.normalize();
        }
    }
}

/// Samples a cubic spline through the sections, whose parameter is the distance along the outline.
fn rings(sections: &[Section], per_section: usize) -> Vec<Ring> {
    let knots: Vec<Ring> = sections.iter().map(|section| section.0.map(f32::from)).collect();
    let outline = |ring: &Ring| Vec2::new(ring[0], (ring[2] - ring[1] + ring[4] - ring[3]) / 4.0);
    let spans: Vec<f32> =
        knots.windows(2).map(|pair| outline(&pair[0]).distance(outline(&pair[1]))).collect();
    let chord = |span: usize, i: usize| (knots[span + 1][i] - knots[span][i]) / spans[span];
    let slope = |knot: usize, i: usize| {
        if knot == 0 || knot == spans.len() {
            // The outline leaves the axis at a right angle, which rounds the ends.
            return if i == 0 { 0.0 } else { 1.2 * chord(knot.saturating_sub(1), i) };
        }
        let (before, after) = (spans[knot - 1], spans[knot]);
        (chord(knot - 1, i) * after + chord(knot, i) * before) / (before + after)
    };
    let ring = |index: usize| {
        let span = (index / per_section).min(spans.len() - 1);
        let u = (index - span * per_section) as f32 / per_section as f32;
        std::array::from_fn(|i| {
            let bow = u * (1.0 - u) * ((1.0 - u) * slope(span, i) - u * slope(span + 1, i));
            knots[span][i] + spans[span] * (u.smoothstep(0.0, 1.0) * chord(span, i) + bow)
        })
    };
    (0..=spans.len() * per_section).map(ring).collect()
}

/// A point of the ring's superellipse, on the shell's axes.
fn point_on(&[along, left, right, back, front, squareness]: &Ring, angle: f32) -> Vec3 {
    let (direction, power) = (Vec2::from_angle(angle), squareness / 10.0);
    let unit = direction / direction.abs().powf(power).element_sum().powf(power.recip());
    let (low, high) = (Vec2::new(left, back), Vec2::new(right, front));
    let across = (low + high + unit * (high - low)) / 2.0;
    vec3(along, across.x, across.y)
}

/// The joints that move a point, given with its mirror image, that is `along` the shell.
fn weights(shell: &Shell, along: f32, [point, mirrored]: [Vec3; 2]) -> Vec<(Joint, f32)> {
    let handovers = shell.handovers.iter().map(|&(joint, [from, to])| (joint, along.smoothstep(from, to)));
    let grips = shell.grips.iter().flat_map(|&(joint, spot)| {
        [(joint, spot.strength(point)), (joint.mirrored(), spot.strength(mirrored))]
    });
    let mut weights = vec![(shell.joint, 1.0)];
    for (joint, share) in handovers.chain(grips) {
        weights.iter_mut().for_each(|earlier| earlier.1 *= 1.0 - share);
        match weights.iter_mut().find(|earlier| earlier.0 == joint) {
            Some(earlier) => earlier.1 += share,
            None => weights.push((joint, share)),
        }
    }
    weights.retain(|weight| weight.1 >= LEAST_WEIGHT);
    weights.sort_by(|a, b| b.1.total_cmp(&a.1));
    weights.truncate(4);
    let total: f32 = weights.iter().map(|weight| weight.1).sum();
    weights.iter_mut().for_each(|weight| weight.1 /= total);
    weights
}
