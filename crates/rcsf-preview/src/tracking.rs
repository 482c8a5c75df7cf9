//! A subject's size, and the path on which the camera goes with it.

use glam::{DAffine3, DVec3};
use rcsf_scene::{Budget, Result};

use crate::bounds::Bounds;
use crate::figure::Figure;

/// The subject's position is averaged over this many seconds each way: about a stride, so the hips' sway goes.
const SMOOTHING_SECONDS: f32 = 0.5;
const SMOOTHING_STEPS: i32 = 5;
/// The camera stands still for a subject that keeps within this share of its size, as sliding then shows best.
const STILL_RANGE: f64 = 0.4;
/// The camera leaves the floor for a subject that gets this many of its sizes away from it.
const FARTHEST_FROM_FLOOR: f64 = 2.5;
/// A close-up takes in this much more than its focus, to show the joint above.
const CLOSE_UP_MARGIN: f64 = 1.25;

pub(crate) struct Tracking {
    /// The longest side of the box around what is framed, at its largest. `None` if nothing has any extent.
    pub size: Option<f64>,
    /// For each moment, the point in the world that the camera holds still.
    pub anchors: Vec<DVec3>,
    /// Whether the anchors are on the floor, which is then kept in view.
    pub grounded: bool,
    /// The radius about the anchor that is kept in view whatever is there, as a share of the size.
    pub clearance: f32,
}

impl Tracking {
    /// For the moments at `times`, in seconds since the clip's start. There is at least one.
    pub fn new(figure: &Figure<'_>, times: &[f32], budget: &Budget) -> Result<Self> {
        let (mut size, mut centres) = (0.0_f64, Vec::new());
        for (done, &time) in times.iter().enumerate() {
            budget.checkpoint("measuring", done, times.len())?;
            let posed = figure.pose(time);
            let (position, mut bounds) = (figure.position(&posed), Bounds::EMPTY);
            let posed = posed.moved(&DAffine3::from_translation(-position));
            figure.visit_framed(&posed, |point| bounds.include(point.as_dvec3()));
            size = size.max(if bounds.size() > 0.0 { bounds.size() } else { figure.limb_length(&posed) });
            centres.push(position + bounds.centre().unwrap_or_default());
        }
        let size = Some(size).filter(|&size| (size as f32).is_normal());
        let Some(length) = size else {
            return Ok(Self {
                size,
                anchors: vec![DVec3::ZERO; times.len()],
                grounded: true,
                clearance: 0.5,
            });
        };
        if figure.subject.focus.is_some() {
            let clearance = (CLOSE_UP_MARGIN / 2.0) as f32;
            return Ok(Self { size, anchors: centres, grounded: false, clearance });
        }

        let grounded = figure.subject.stands
            && centres.iter().all(|centre| centre.y.abs() <= FARTHEST_FROM_FLOOR * length);
        let mut anchors = Vec::new();
        for (done, &time) in times.iter().enumerate() {
            budget.checkpoint("tracking", done, times.len())?;
            anchors.push(smoothed_position(figure, time));
        }
        // The node that is followed may lie far from what is drawn, as the origin of a bare mesh can.
        let offsets = centres.iter().zip(&anchors).map(|(centre, anchor)| *centre - *anchor);
        let offset = offsets.sum::<DVec3>() / times.len() as f64;
        for anchor in &mut anchors {
            *anchor = (*anchor + offset) * if grounded { DVec3::new(1.0, 0.0, 1.0) } else { DVec3::ONE };
        }
        let range: Bounds = anchors.iter().copied().collect();
        if let Some(centre) = range.centre().filter(|_| range.size() <= STILL_RANGE * length) {
            anchors.fill(centre);
        }
        Ok(Self { size, anchors, grounded, clearance: 0.0 })
    }
}

fn smoothed_position(figure: &Figure<'_>, time: f32) -> DVec3 {
    let duration = figure.subject.duration();
    let (time, at) = (time.min(duration), |time| figure.position(&figure.pose(time)));
    let (mut sum, mut total) = (DVec3::ZERO, 0.0);
    for step in 1 - SMOOTHING_STEPS..SMOOTHING_STEPS {
        let wanted = time + SMOOTHING_SECONDS.min(duration) * step as f32 / SMOOTHING_STEPS as f32;
        // Past an end the path is continued by reflection, or the camera would lag there.
        let end = wanted.clamp(0.0, duration);
        let position = if end == wanted { at(wanted) } else { 2.0 * at(end) - at(2.0 * end - wanted) };
        let weight = f64::from(SMOOTHING_STEPS - step.abs());
        (sum, total) = (sum + position * weight, total + weight);
    }
    sum / total
}
