//! How far the result's hands, feet and head are from where the source's are, at the result's size.

use glam::DVec3;
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{NodeId, Placement};
use rcsf_skeleton::{Joint, Part, Side};
use serde::Serialize;

use super::tally::{Errors, Mean};
use crate::retargeter::SourceView;

/// The height of an adult's shoulder joints over their stature.
const SHOULDER_HEIGHT: f64 = 0.82;

/// Distances in % of the result's body height. Other proportions show here even when every angle is right.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EffectorFigures {
    /// Over both wrists, both ankles and the head, in all frames.
    pub mean_error_pct_height: Option<f64>,
    /// The mean of the wrists.
    pub hands_error_pct_height: Option<f64>,
    /// The mean of the ankles.
    pub feet_error_pct_height: Option<f64>,
    /// The mean of the head. `None` unless both bodies have one.
    pub head_error_pct_height: Option<f64>,
    /// Of any of them in any frame.
    pub worst_error_pct_height: Option<f64>,
    /// The result's joint that has it.
    pub worst_joint: Option<Joint>,
    /// When, in the result's clip.
    pub worst_at_s: Option<f64>,
}

#[derive(Clone, Copy)]
enum Group {
    Hands,
    Feet,
    Head,
}

struct Effector {
    part: Part,
    group: Group,
    /// A node and a point in its space: the source's, then the result's.
    points: [(NodeId, DVec3); 2],
    /// Scales its reach from the pelvis further, once the source's legs are the result's length.
    reach: f64,
}

pub struct Effectors<'a> {
    bodies: [&'a Humanoid; 2],
    to_result: Placement,
    effectors: Vec<Effector>,
    /// How much higher the result's pelvis is than the source's when both stand on their floors.
    lift: f64,
    /// Where the result's pelvis starts, seen from above, from the source's. A clip may be placed anywhere.
    shift: Option<DVec3>,
    ignore_travel: bool,
    height: f64,
    errors: Errors,
    groups: [Mean; 3],
}

impl<'a> Effectors<'a> {
    pub fn new(source: &SourceView<'a>, result: &'a Humanoid, floors: [f64; 2], ignore_travel: bool) -> Self {
        let (own, to_result) = (source.rig.body, source.to_target);
        let by_height = ankles_to_shoulders(result) / (ankles_to_shoulders(own) * to_result.scale.abs());
        let ends = |kind, side| [own.limb_end(kind, source.side(side)), result.limb_end(kind, side)];
        let limbs = Side::BOTH.into_iter().flat_map(|side| {
            [
                (Part::Hand(side), Group::Hands, ends(LimbKind::Arm, side), by_height),
                (Part::Foot(side), Group::Feet, ends(LimbKind::Leg, side), 1.0),
            ]
        });
        let head = own.node(Part::Head).zip(result.node(Part::Head));
        let head =
            head.map(|(a, b)| (Part::Head, Group::Head, [(a, DVec3::ZERO), (b, DVec3::ZERO)], by_height));
        let effectors =
            limbs.chain(head).map(|(part, group, points, reach)| Effector { part, group, points, reach });
        let standing = own.pelvis(&source.t_pose).y + floors[0] * to_result.scale.abs();
        Self {
            bodies: [own, result],
            to_result,
            effectors: effectors.collect(),
            lift: result.pelvis(result.t_pose()).y + floors[1] - standing,
            shift: None,
            ignore_travel,
            height: height(result),
            errors: Errors::default(),
            groups: Default::default(),
        }
    }

    pub fn add(&mut self, [source, result]: [&[Placement]; 2], time: f64) {
        let pelvis = self.to_result.point(self.bodies[0].pelvis(source));
        let apart = (self.bodies[1].pelvis(result) - pelvis).with_y(self.lift);
        let shift = if self.ignore_travel { apart } else { *self.shift.get_or_insert(apart) };
        for effector in &self.effectors {
            let [(from, on_source), (to, on_result)] = effector.points;
            let reach = (self.to_result.point(source[from].point(on_source)) - pelvis) * effector.reach;
            let error = 100.0 * result[to].point(on_result).distance(pelvis + shift + reach) / self.height;
            self.errors.add(error, effector.part.into(), time);
            self.groups[effector.group as usize].add(error);
        }
    }

    pub fn figures(&self) -> EffectorFigures {
        let (worst_error_pct_height, worst_joint, worst_at_s) = self.errors.worst();
        EffectorFigures {
            mean_error_pct_height: self.errors.mean.figure(),
            hands_error_pct_height: self.groups[Group::Hands as usize].figure(),
            feet_error_pct_height: self.groups[Group::Feet as usize].figure(),
            head_error_pct_height: self.groups[Group::Head as usize].figure(),
            worst_error_pct_height,
            worst_joint,
            worst_at_s,
        }
    }
}

fn shoulder_height(body: &Humanoid) -> f64 {
    let [left, right] = Side::BOTH.map(|side| body.t_pose()[body.limb(LimbKind::Arm, side)[0]].position.y);
    left.midpoint(right)
}

/// The height that joints alone show, so that a bare skeleton and a skinned body are measured alike.
fn ankles_to_shoulders(body: &Humanoid) -> f64 {
    body.limb_length(LimbKind::Leg) + shoulder_height(body) - body.pelvis(body.t_pose()).y
}

/// To the top of the head's surface. A bare skeleton is given an adult's head.
fn height(body: &Humanoid) -> f64 {
    let top = body.node(Part::Head).and_then(|head| {
        let placed = body.t_pose()[head];
        let up = (placed.rotation.conjugate() * DVec3::Y * placed.scale).as_vec3();
        let above = body.flesh(head).points.iter().map(|point| point.dot(up)).reduce(f32::max)?;
        Some(placed.position.y + f64::from(above))
    });
    let shoulders = shoulder_height(body);
    top.filter(|&top| top > shoulders).unwrap_or(shoulders / SHOULDER_HEIGHT)
}
