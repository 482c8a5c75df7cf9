//! Between sRGB, which files and screens hold, and linear light, in which all mixing is done.

use std::sync::LazyLock;

use glam::Vec3A;
use rcsf_scene::{linear_to_srgb, srgb_to_linear};

/// Enough that neighbouring steps are less than one sRGB level apart, even near black.
const LINEAR_STEPS: usize = 4096;

static TO_LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| srgb_to_linear(level as f32 / 255.0)));

static TO_SRGB: LazyLock<[u8; LINEAR_STEPS + 1]> = LazyLock::new(|| {
    std::array::from_fn(|step| (linear_to_srgb(step as f32 / LINEAR_STEPS as f32) * 255.0).round() as u8)
});

#[inline]
pub(crate) fn linear([red, green, blue]: [u8; 3]) -> Vec3A {
    let table = &*TO_LINEAR;
    Vec3A::new(table[usize::from(red)], table[usize::from(green)], table[usize::from(blue)])
}

#[inline]
pub(crate) fn srgb(color: Vec3A) -> [u8; 3] {
    let (table, steps) = (&*TO_SRGB, color * LINEAR_STEPS as f32 + 0.5);
    let level = |step: f32| table[(step as usize).min(LINEAR_STEPS)];
    [level(steps.x), level(steps.y), level(steps.z)]
}
