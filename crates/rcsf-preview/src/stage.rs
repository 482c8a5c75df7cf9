//! Subjects made ready for a list of shots, and the drawing of each view.

use glam::{DAffine3, DVec3, Vec3};
use image::RgbImage;
use rcsf_scene::{Budget, Code, Limit, Report, Result};

use crate::camera::{Framing, Shape};
use crate::canvas::Canvas;
use crate::color;
use crate::figure::Figure;
use crate::floor::{self, Floor};
use crate::settings::{Settings, Subject};
use crate::shadow::shadow;
use crate::tracking::Tracking;

/// What does not stand is this share of its size above the floor, at least.
const HOVER: f64 = 0.1;

/// The subject has no triangle and no bone of any size, so its views are of the floor alone.
const NOTHING_TO_DRAW: Code = Code::warning("nothing-to-draw");

/// An instant, and the side that it is seen from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shot {
    /// In seconds since each clip's start.
    pub time: f32,
    pub yaw_degrees: f64,
}

/// One subject, with the camera's path and distance worked out.
struct Stand<'a> {
    figure: Figure<'a>,
    /// For each shot, from the world's space to the stage's.
    to_stage: Vec<DAffine3>,
    framing: Framing,
    /// The floor's height in the world.
    floor: f64,
    /// The side of a grid square, in metres.
    square: f64,
}

impl<'a> Stand<'a> {
    fn new(
        subject: &'a Subject<'a>,
        shots: &[Shot],
        settings: &Settings,
        budget: &Budget,
        report: &mut Report,
    ) -> Result<Self> {
        let figure = Figure::new(subject, settings, budget, report)?;
        let times: Vec<f32> = shots.iter().map(|shot| shot.time).collect();
        let tracking = Tracking::new(&figure, &times, budget)?;
        let size = tracking.size.unwrap_or_else(|| {
            report.add(NOTHING_TO_DRAW, "it has no mesh or bone of a size that can be drawn");
            1.0
        });

        let heading = Some(subject.forward.x.atan2(subject.forward.z)).filter(|angle| angle.is_finite());
        let mut framing = Framing::new(settings.pitch_degrees.to_radians() as f32);
        let (mut all_to_stage, mut floor) = (Vec::new(), 0.0_f64);
        for (done, (shot, &anchor)) in shots.iter().zip(&tracking.anchors).enumerate() {
            budget.checkpoint("framing", done, shots.len())?;
            let to_stage = DAffine3::from_scale(DVec3::splat(size.recip()))
                * DAffine3::from_rotation_y(-heading.unwrap_or(0.0) - shot.yaw_degrees.to_radians())
                * DAffine3::from_translation(-anchor);
            if tracking.size.is_some() {
                figure.visit_framed(&figure.pose(shot.time).moved(&to_stage), |point| {
                    framing.include(point);
                    if !subject.stands {
                        floor = floor.min(anchor.y + size * (f64::from(point.y) - HOVER));
                    }
                });
            }
            all_to_stage.push(to_stage);
        }
        if tracking.grounded || tracking.clearance > 0.0 {
            for axis in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y] {
                framing.include(axis * tracking.clearance);
            }
        }
        Ok(Self { figure, to_stage: all_to_stage, framing, floor, square: floor::square_for(size) })
    }
}

/// Every subject, in views of one size.
pub(crate) struct Stage<'a> {
    stands: Vec<Stand<'a>>,
    shots: &'a [Shot],
    shape: Shape,
    height: u32,
    canvas: Canvas,
    budget: &'a Budget,
}

impl<'a> Stage<'a> {
    /// `samples` is the number along each side of a pixel.
    pub fn new(
        subjects: &'a [Subject<'a>],
        shots: &'a [Shot],
        samples: usize,
        settings: &Settings,
        budget: &'a Budget,
        report: &mut Report,
    ) -> Result<Self> {
        let mut stands = Vec::new();
        for subject in subjects {
            let mut findings = Report::default();
            let stand = Stand::new(subject, shots, settings, budget, &mut findings);
            stands.push(stand.map_err(|error| error.in_file(&subject.label))?);
            report.absorb(findings, &subject.label);
        }
        let shape = stands.iter().map(|stand| stand.framing.shape()).max().unwrap_or_default();
        Ok(Self { stands, shots, shape, height: settings.cell_size, canvas: Canvas::new(samples), budget })
    }

    /// The width and height of one view, in pixels.
    pub fn view_size(&self) -> (u32, u32) {
        (self.shape.width(self.height), self.height)
    }

    /// A blank picture with room for a grid of views, if the budget allows it.
    pub fn picture(&self, columns: usize, rows: usize) -> Result<RgbImage> {
        let (width, height) = self.view_size();
        let (width, height) = (u64::from(width) * columns as u64, u64::from(height) * rows as u64);
        self.budget.check(Limit::Pixels, width.saturating_mul(height)).map_err(|error| {
            error.at(format!("a picture of {width} by {height}")).with_remedy(
                "Ask for a smaller size, or for fewer moments or files, or raise it with --limit pixels=N",
            )
        })?;
        Ok(RgbImage::new(width as u32, height as u32))
    }

    /// The side of a square of a subject's grid, in metres.
    pub fn square(&self, subject: usize) -> f64 {
        self.stands[subject].square
    }

    /// Draws one shot of one subject into the picture, at a column and row of views.
    pub fn draw(
        &mut self,
        subject: usize,
        shot: usize,
        picture: &mut RgbImage,
        [column, row]: [usize; 2],
    ) -> Result<()> {
        let stand = &self.stands[subject];
        let (camera, to_stage) = (stand.framing.camera(self.shape, self.height), &stand.to_stage[shot]);
        let floor =
            Floor::new(&(*to_stage * DAffine3::from_translation(DVec3::Y * stand.floor)), stand.square);
        let layers =
            stand.figure.layers(&stand.figure.pose(self.shots[shot].time).moved(to_stage), floor.height);
        let shadow =
            shadow(layers.iter().flat_map(|(models, _)| models), floor.height, &camera, self.budget)?;
        let mut view = floor.draw(&camera, &shadow);
        for (models, opacity) in &layers {
            self.canvas.draw(models, &camera, *opacity, &mut view, self.budget)?;
        }

        let (left, top) = (column * camera.width, row * camera.height);
        let picture_width = picture.width() as usize;
        let lines = picture.as_chunks_mut::<3>().0.chunks_mut(picture_width).skip(top);
        for (y, (line, colors)) in lines.zip(view.chunks(camera.width)).enumerate() {
            for (x, (pixel, &color)) in line[left..].iter_mut().zip(colors).enumerate() {
                let divides = (x == 0 && column > 0) || (y == 0 && row > 0);
                *pixel = if divides { [u8::MAX; 3] } else { color::srgb(color) };
            }
        }
        Ok(())
    }
}
