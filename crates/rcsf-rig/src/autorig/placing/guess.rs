//! Markers for the user to correct.

use glam::DVec2;
use rcsf_skeleton::Side;

use super::arm::Arm;
use super::leg::Column;
use super::{Marker, Markers, Prior, View};

/// A guess for a body that was not made out: its neck, crotch and arms where they show, and else an adult's proportions.
pub(super) fn guess(view: &View) -> Markers {
    const NECK: Prior = Prior { usual: 0.78, spread: 0.1 };
    let (height, half, mut markers) = (view.height(), &view.halves[0], Markers::default());
    let width = |share: f64| {
        half.span(half.pixel(DVec2::Y * share * height))
            .filter(|_| share < 0.9)
            .map_or(height, |span| span.width() + half.cell)
    };
    let chin = height * NECK.best(|share| 4.0 * width(share).ln());
    let groin = Column::of(half, height).crotch(0.93 * chin).unwrap_or(0.5 * chin);
    for (side, half) in Side::BOTH.into_iter().zip(&view.halves) {
        let front = |point: DVec2| Some(Marker::Front(point.with_x(point.x * side.sign())));
        let near_edge = |y: f64| {
            let outermost = half.span(half.pixel(DVec2::new(2.0 * height, y)));
            DVec2::new(
                outermost.map_or(0.0, |flesh| flesh.middle.x.max(flesh.greatest.x - 0.025 * height)),
                y,
            )
        };
        let arm = Arm::find(half, height).map(|arm| [arm.elbow.truncate(), arm.wrist.truncate()]);
        let hanging = [0.73 * chin, 0.57 * chin].map(near_edge);
        [markers.elbows[side as usize], markers.wrists[side as usize]] = arm.unwrap_or(hanging).map(front);
        let knee = half.span(half.pixel(DVec2::Y * 0.65 * groin));
        markers.knees[side as usize] =
            front(DVec2::new(knee.map_or(0.0, |knee| knee.middle.x), 0.65 * groin));
    }
    [markers.chin, markers.groin] = [chin, groin].map(|y| Some(Marker::Front(DVec2::Y * y)));
    markers
}
