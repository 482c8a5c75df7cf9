//! A square picture of one part of a subject, with no floor and no labels: an avatar's icon.

use glam::{DAffine3, DVec3, Vec3};
use image::RgbImage;
use rcsf_scene::{Budget, Limit, Report, Result};

use crate::camera::{Framing, Shape};
use crate::canvas::Canvas;
use crate::figure::Figure;
use crate::floor::SKY;
use crate::settings::{Settings, Subject};
use crate::{color, sheet};

/// Along each side of a pixel.
const SAMPLES: usize = 2;

/// A PNG of the ball of `radius` about `centre`, which are in the world's space, `cell_size` pixels each way.
pub fn portrait(
    subject: &Subject<'_>,
    (centre, radius): (DVec3, f64),
    settings: &Settings,
    budget: &Budget,
    report: &mut Report,
) -> Result<Vec<u8>> {
    settings.check(std::slice::from_ref(subject))?;
    let size = settings.cell_size;
    budget.check(Limit::Pixels, u64::from(size).pow(2))?;
    let figure = Figure::new(subject, settings, budget, report)?;
    let heading = subject.forward.x.atan2(subject.forward.z) + settings.yaw_degrees.to_radians();
    let to_stage = DAffine3::from_scale(DVec3::splat(radius.recip()))
        * DAffine3::from_rotation_y(-heading)
        * DAffine3::from_translation(-centre);
    let mut framing = Framing::new(settings.pitch_degrees.to_radians() as f32);
    [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y].into_iter().for_each(|point| framing.include(point));
    let camera = framing.camera(Shape::SQUARE, size);

    let (mut canvas, mut view) =
        (Canvas::new(SAMPLES), vec![color::linear(SKY); camera.width * camera.height]);
    for (models, opacity) in figure.layers(&figure.pose(0.0).moved(&to_stage), f32::MIN) {
        canvas.draw(&models, &camera, opacity, &mut view, budget)?;
    }
    sheet::png(&RgbImage::from_fn(size, size, |x, y| color::srgb(view[(y * size + x) as usize]).into()))
}
