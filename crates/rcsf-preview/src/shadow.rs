//! The shadow on the floor. It is deepest around what touches, so a foot that floats is seen to lack it.

use glam::{FloatExt, Vec2, Vec3, Vec3A, Vec3Swizzles};
use rcsf_scene::{Budget, Result};

use crate::camera::Camera;
use crate::canvas::{Model, TRIANGLES_PER_CHECKPOINT};
use crate::raster;

/// How far a point's shadow lies from the spot below it, for each unit of height: away from the key light.
const SLANT: Vec2 = Vec2::new(0.12, -0.1);
const CAST_DARKNESS: f32 = 0.3;
const CONTACT_DARKNESS: f32 = 0.7;
/// Contact fades out between these heights, in the subject's sizes: 1 and 5 cm for an adult.
const CONTACT_HEIGHTS: (f32, f32) = (0.005, 0.03);
/// The shadow spreads by one step for each this many pixels of the view's height.
const PIXELS_PER_STEP: usize = 240;

/// The darkness at each pixel of the view, from 0 to 1, of a floor at height `floor`.
pub(crate) fn shadow<'a>(
    models: impl Iterator<Item = &'a Model<'a>>,
    floor: f32,
    camera: &Camera,
    budget: &Budget,
) -> Result<Vec<f32>> {
    let mut lowest = vec![f32::INFINITY; camera.width * camera.height];
    for model in models {
        cast(model, floor, camera, &mut lowest, budget)?;
    }
    let mut cast: Vec<f32> = lowest.iter().map(|height| f32::from(height.is_finite())).collect();
    let mut contact: Vec<f32> =
        lowest.iter().map(|&height| 1.0 - height.smoothstep(CONTACT_HEIGHTS.0, CONTACT_HEIGHTS.1)).collect();

    let grow = |before: f32, here: f32, after: f32| here.max(before).max(after);
    let blur = |before: f32, here: f32, after: f32| (before + here + after) / 3.0;
    for _ in 0..camera.height.div_ceil(PIXELS_PER_STEP) {
        // A sole hides its own contact, unless that reaches out from under it.
        filter(&mut contact, camera.width, grow);
        filter(&mut contact, camera.width, blur);
        filter(&mut cast, camera.width, blur);
    }
    let light = |(cast, contact)| (1.0 - CAST_DARKNESS * cast) * (1.0 - CONTACT_DARKNESS * contact);
    Ok(cast.into_iter().zip(contact).map(|pair: (f32, f32)| 1.0 - light(pair)).collect())
}

/// Records at each pixel the least distance from the floor of any surface that shades it.
fn cast(model: &Model<'_>, floor: f32, camera: &Camera, lowest: &mut [f32], budget: &Budget) -> Result<()> {
    let spot = |point: &Vec3| {
        let height = point.y - floor;
        let spot = point.xz() + SLANT * height.max(0.0);
        camera.project(Vec3::new(spot.x, floor, spot.y)).with_z(height)
    };
    let spots: Vec<Vec3> = model.surface.positions.iter().map(spot).collect();
    let mut record = |pixel: usize, height: f32| {
        if height > -CONTACT_HEIGHTS.1 {
            lowest[pixel] = lowest[pixel].min(height.abs());
        }
    };
    for batch in model.batches.iter().filter(|batch| batch.look.casts_shadow()) {
        for (done, &[a, b, c]) in batch.triangles.iter().enumerate() {
            if done % TRIANGLES_PER_CHECKPOINT == 0 {
                budget.checkpoint("casting shadows", done, batch.triangles.len())?;
            }
            let (a, b, c) = (spots[a as usize], spots[b as usize], spots[c as usize]);
            raster::fill([a, b, c], camera.width, camera.height, |pixel, shares| {
                record(pixel, shares.dot(Vec3A::new(a.z, b.z, c.z)));
            });
            // The tip of a toe or the edge of a heel can fall between pixels, and must still be seen to touch.
            for (from, to) in [(a, b), (b, c), (c, a)] {
                if from.z.min(to.z) < CONTACT_HEIGHTS.1 {
                    raster::trace(from, to, camera.width, camera.height, &mut record);
                }
            }
        }
    }
    Ok(())
}

/// Mixes each value with its neighbours in its row, and then with those in its column.
fn filter(values: &mut [f32], width: usize, mix: impl Fn(f32, f32, f32) -> f32) {
    let pass = |values: &mut [f32], step: usize| {
        let old = values.to_vec();
        for ((value, &before), &after) in values[step..].iter_mut().zip(&old).zip(&old[2 * step..]) {
            *value = mix(before, *value, after);
        }
    };
    values.chunks_mut(width).for_each(|row| pass(row, 1));
    pass(values, width);
}
