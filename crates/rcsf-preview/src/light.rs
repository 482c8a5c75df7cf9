//! The lights. They are fixed to the camera, so every view is lit alike.

use glam::{FloatExt, Vec3A};

use crate::look::Finish;

/// Towards each light in the camera's space, of unit length, and its linear colour.
const KEY: (Vec3A, Vec3A) = (Vec3A::new(-0.48, 0.6, 0.64), Vec3A::new(0.80, 0.77, 0.72));
const FILL: (Vec3A, Vec3A) = (Vec3A::new(0.8, 0.0, 0.6), Vec3A::new(0.17, 0.19, 0.23));
/// Light from all around, on a surface that faces down and on one that faces up.
const AMBIENT: (f32, f32) = (0.13, 0.27);
/// Halfway between the key light and the eye.
const HIGHLIGHT: Vec3A = Vec3A::new(-0.265, 0.331, 0.906);
const HIGHLIGHT_STRENGTH: f32 = 0.16;
/// A sheen where a surface turns away from the eye, which parts one dark limb from another.
const RIM_STRENGTH: f32 = 0.07;
/// The share of its colour that a toon surface keeps in full shade.
const TOON_SHADE: f32 = 0.6;

/// The linear colour that marks what is below the floor. Magenta, as many characters are red.
const SUNK: Vec3A = Vec3A::new(1.0, 0.0, 0.6);
const SUNK_SHARE: f32 = 0.85;

/// The colour of a surface whose unit `normal` is in the camera's space.
#[inline]
pub(crate) fn shade(base: Vec3A, normal: Vec3A, finish: Finish) -> Vec3A {
    match finish {
        Finish::Unlit => base,
        Finish::Toon => base * (TOON_SHADE + (1.0 - TOON_SHADE) * normal.dot(KEY.0).smoothstep(-0.2, 0.8)),
        Finish::Lit { gloss } => {
            let ambient = AMBIENT.0 + (AMBIENT.1 - AMBIENT.0) * (0.5 + 0.5 * normal.y);
            let diffuse = KEY.1 * normal.dot(KEY.0).max(0.0) + FILL.1 * normal.dot(FILL.0).max(0.0) + ambient;
            let highlight = normal.dot(HIGHLIGHT).max(0.0).powi(24) * gloss * HIGHLIGHT_STRENGTH;
            base * diffuse + highlight + (1.0 - normal.z.abs()).powi(3) * RIM_STRENGTH
        }
    }
}

/// A colour as it shows below the floor, with enough of its brightness kept to show form.
#[inline]
pub(crate) fn sink(color: Vec3A) -> Vec3A {
    color.lerp(SUNK * (0.3 + 0.7 * color.max_element().min(1.0)), SUNK_SHARE)
}
