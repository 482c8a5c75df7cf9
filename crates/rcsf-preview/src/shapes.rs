//! The solids that a stick figure is made of.

use glam::{Vec3, Vec4};
use rcsf_scene::Surface;

/// The share of white in a bone's ridge.
const RIDGE_WHITENESS: f32 = 0.6;
/// The face opposite the ridge is dark, so that one or the other shows from any side.
const KEEL_BRIGHTNESS: f32 = 0.25;
/// Where along a bone it is widest, and the share of that width which its far end keeps.
const WAIST: f32 = 0.2;
const TIP_WIDTH: f32 = 0.3;
/// Faces round a bone or a ball.
const BONE_FACES: usize = 6;
const BALL_FACES: usize = 10;

#[derive(Default)]
pub(crate) struct Shapes {
    pub surface: Surface,
    pub colors: Vec<Vec4>,
    pub triangles: Vec<[u32; 3]>,
}

impl Shapes {
    pub fn add_bone(&mut self, [from, to]: [Vec3; 2], ridge: Vec3, radius: f32, color: Vec3) {
        let Some(along) = (to - from).try_normalize() else { return };
        let ridge = ridge
            .reject_from_normalized(along)
            .try_normalize()
            .unwrap_or_else(|| along.any_orthonormal_vector());
        let rings = [(0.0, 0.0), (WAIST, 1.0), (1.0, TIP_WIDTH), (1.0, 0.0)];
        for face in 0..BONE_FACES {
            let color = match face {
                0 => color.lerp(Vec3::ONE, RIDGE_WHITENESS),
                _ if 2 * face == BONE_FACES => color * KEEL_BRIGHTNESS,
                _ => color,
            };
            self.add_grid(rings.len(), 2, color, |ring, edge| {
                let angle = std::f32::consts::TAU * ((face + edge) as f32 - 0.5) / BONE_FACES as f32;
                let outwards = ridge * angle.cos() + along.cross(ridge) * angle.sin();
                // With no normal, a face is shaded flat.
                (from.lerp(to, rings[ring].0) + outwards * radius * rings[ring].1, Vec3::ZERO)
            });
        }
    }

    pub fn add_ball(&mut self, centre: Vec3, radius: f32, color: Vec3) {
        let step = std::f32::consts::TAU / BALL_FACES as f32;
        self.add_grid(BALL_FACES / 2 + 1, BALL_FACES + 1, color, |ring, edge| {
            let ((width, height), (z, x)) = ((ring as f32 * step).sin_cos(), (edge as f32 * step).sin_cos());
            let normal = Vec3::new(x * width, height, z * width);
            (centre + normal * radius, normal)
        });
    }

    /// Adds a sheet of quads, given the position and normal at each of its crossings.
    fn add_grid(
        &mut self,
        rows: usize,
        columns: usize,
        color: Vec3,
        at: impl Fn(usize, usize) -> (Vec3, Vec3),
    ) {
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            let (here, (position, normal)) = (self.colors.len() as u32, at(row, column));
            self.surface.positions.push(position);
            self.surface.normals.push(normal);
            self.colors.push(color.extend(1.0));
            if row > 0 && column > 0 {
                let above = here - columns as u32;
                self.triangles.extend([[above - 1, above, here], [above - 1, here, here - 1]]);
            }
        }
    }
}
