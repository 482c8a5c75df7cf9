//! Box, Sphere, Cylinder and Cone as faces, with X3D's texture coordinates.

use std::f32::consts::{PI, TAU};

use glam::{DVec3, Vec2, Vec3};
use rcsf_scene::Result;

use super::element::Element;
use super::faces::Geometry;
use crate::import::Polygons;

/// Faces around a round solid, and from pole to pole: its outline is then within 1% of a circle.
const AROUND: usize = 24;
const RINGS: usize = 12;

/// Each side of a box: the way that it faces, and the way that is up in its texture.
const BOX_SIDES: [(Vec3, Vec3); 6] = [
    (Vec3::Z, Vec3::Y),
    (Vec3::NEG_Z, Vec3::Y),
    (Vec3::X, Vec3::Y),
    (Vec3::NEG_X, Vec3::Y),
    (Vec3::Y, Vec3::NEG_Z),
    (Vec3::NEG_Y, Vec3::Z),
];
const SQUARE: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];

/// A corner's point, normal and texture coordinates.
type Corner = (Vec3, Vec3, Vec2);

/// `None` if the node is none of them.
pub(super) fn read(element: Element<'_>) -> Result<Option<Geometry>> {
    // Defaults are in metres, whatever the file's unit.
    let metre = element.file.metres.recip();
    let length =
        |field: &str, default: f64| element.number(field, default * metre).map(|length| length as f32);
    let mut faces: Vec<Vec<Corner>> = Vec::new();
    match element.kind() {
        "Box" => {
            let half = element.vector("size", DVec3::splat(2.0 * metre))?.as_vec3() / 2.0;
            faces.extend(BOX_SIDES.map(|(out, up)| {
                let point = |uv: Vec2| out + up.cross(out) * (2.0 * uv.x - 1.0) + up * (2.0 * uv.y - 1.0);
                SQUARE.map(|uv| (half * point(uv), out, uv)).to_vec()
            }));
        }
        "Sphere" => {
            let radius = length("radius", 1.0)?;
            faces.extend(grid(RINGS, |uv| {
                let normal = outward(uv.x) * (PI * uv.y).sin() - Vec3::Y * (PI * uv.y).cos();
                (radius * normal, normal, uv)
            }));
        }
        kind @ ("Cylinder" | "Cone") => {
            let height = length("height", 2.0)?;
            let bottom = length(if kind == "Cone" { "bottomRadius" } else { "radius" }, 1.0)?;
            let top = if kind == "Cone" { 0.0 } else { bottom };
            let side = grid(1, |uv| {
                let point =
                    outward(uv.x) * (bottom + (top - bottom) * uv.y) + Vec3::Y * height * (uv.y - 0.5);
                (point, outward(uv.x) * height + Vec3::Y * (bottom - top), uv)
            });
            faces.extend(side.filter(|_| element.flag("side", true)));
            for (field, radius, sign) in [("bottom", bottom, -1.0), ("top", top, 1.0)] {
                let rim = (0..AROUND).map(|i| outward(sign * i as f32 / AROUND as f32)).map(|out| {
                    let uv = Vec2::new(out.x, -sign * out.z) / 2.0 + 0.5;
                    (out * radius + Vec3::Y * sign * height / 2.0, Vec3::Y * sign, uv)
                });
                faces.extend((radius > 0.0 && element.flag(field, true)).then(|| rim.collect()));
            }
        }
        _ => return Ok(None),
    }
    let corners = || faces.iter().flatten();
    let polygons = Polygons {
        sizes: faces.iter().map(|face| face.len() as u32).collect(),
        corners: (0..corners().count() as u32).collect(),
        normals: corners().map(|corner| corner.1).collect(),
        uvs: vec![corners().map(|corner| corner.2).collect()],
        colors: Vec::new(),
    };
    Ok(Some(Geometry { points: corners().map(|corner| corner.0).collect(), polygons }))
}

/// The direction at a share of a turn, which starts at the back and runs anticlockwise from above.
fn outward(turn: f32) -> Vec3 {
    let (sin, cos) = (TAU * turn).sin_cos();
    Vec3::new(-sin, 0.0, -cos)
}

/// Quadrilaterals that cover the unit square of texture coordinates.
fn grid(rows: usize, corner: impl Fn(Vec2) -> Corner) -> impl Iterator<Item = Vec<Corner>> {
    let size = Vec2::new(AROUND as f32, rows as f32);
    (0..AROUND * rows).map(move |cell| {
        let low = Vec2::new((cell % AROUND) as f32, (cell / AROUND) as f32);
        SQUARE.map(|offset| corner((low + offset) / size)).to_vec()
    })
}
