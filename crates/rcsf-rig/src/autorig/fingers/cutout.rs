//! The triangles of one hand, without the thigh beside it or the staff in it.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DVec3, Vec3};
use rcsf_scene::{Budget, Result};
use rcsf_skeleton::{Joint, Part, Side};

use super::{STAGE, leftward};
use crate::autorig::lists::groups;
use crate::autorig::pacing::{pace, paced};
use crate::autorig::soup::bounds;
use crate::autorig::{Fit, Soup};

/// The box in hand space that holds a hand, however it is spread or curled, and some of the forearm.
const ROOM: [Vec3; 2] = [Vec3::new(-0.15, -1.0, -1.0), Vec3::new(1.6, 1.0, 1.0)];
/// A piece that leaves the room beyond this X is neither the hand nor its sleeve.
const LAST_SLEEVE: f32 = 0.3;
/// A hand with its wrist has an area of about 2. Past this it is a heap of triangles, and slow to sample.
const MOST_AREA: f32 = 100.0;
/// Beyond this X a hand is wider than it is thick, with little of the thumb to skew it.
const FLAT_PART: f32 = 0.5;

/// Where a hand is said to be, in body space and mirrored to the left.
#[derive(Clone, Copy)]
pub(super) struct Arm {
    side: Side,
    pub wrist: DVec3,
    pub tip: DVec3,
    /// The direction from the elbow to the wrist.
    pub forearm: DVec3,
    pub is_wrist_pinned: bool,
}

impl Arm {
    pub fn of(fit: &Fit, side: Side, pinned: &[Joint]) -> Option<Self> {
        let place = |part: Part| fit.joints.get(&part.into()).map(|&place| place * leftward(side));
        let (wrist, tip) = (place(Part::Hand(side))?, fit.hand_tips[side as usize] * leftward(side));
        let forearm =
            place(Part::LowerArm(side)).map_or(tip - wrist, |elbow| wrist - elbow).normalize_or_zero();
        Some(Self { side, wrist, tip, forearm, is_wrist_pinned: pinned.contains(&Part::Hand(side).into()) })
    }
}

/// A hand's surface. A right hand is mirrored, so that both are found alike.
pub(super) struct Cutout {
    /// In hand space, where +Y is the edge of the palm that is more to the body's front.
    pub triangles: Vec<[Vec3; 3]>,
    /// From hand space to the left side of body space.
    pub to_body: DAffine3,
    /// The length that the hand was taken to have, as a share of the given one.
    pub length: f64,
}

impl Cutout {
    pub fn of(soup: &Soup, arm: &Arm, length: f64, budget: &Budget) -> Result<Option<Self>> {
        let wrist = arm.wrist - arm.forearm * (length - 1.0) * arm.tip.distance(arm.wrist);
        let Some(x) = (arm.tip - wrist).try_normalize() else { return Ok(None) };
        let y = DVec3::Z.reject_from(x).try_normalize().unwrap_or(DVec3::Y);
        let axes = DMat3::from_cols(x, y, x.cross(y)) * arm.tip.distance(wrist);
        let to_body = DAffine3::from_mat3_translation(axes, wrist);
        let to_hand = to_body.inverse() * DAffine3::from_scale(leftward(arm.side));
        let points: Vec<Vec3> =
            soup.positions.iter().map(|point| to_hand.transform_point3(point.as_dvec3()).as_vec3()).collect();

        let mut near = Vec::new();
        for (done, corners) in soup.triangles.iter().enumerate() {
            pace(budget, STAGE, done, soup.triangles.len())?;
            let corners = corners.map(|corner| points[corner as usize]);
            let [least, greatest] = bounds(corners);
            if least.cmple(ROOM[1]).all()
                && greatest.cmpge(ROOM[0]).all()
                && corners.iter().all(|at| at.is_finite())
            {
                near.push(corners);
            }
        }
        let mut triangles = Vec::new();
        without_strays(near, budget)?.into_iter().for_each(|corners| clip(corners, &mut triangles));
        let area: f32 = triangles.iter().map(area).sum();
        Ok((area > 0.0 && area < MOST_AREA).then(|| Self { triangles, to_body, length }.rolled_flat()))
    }

    /// Turned about X until the hand is widest along Y.
    fn rolled_flat(mut self) -> Self {
        // Both hold the sums of Y squared, Z squared and their product: of places, and of directions along the surface.
        let (mut places, mut directions) = (Vec3::ZERO, Vec3::ZERO);
        let (mut total, mut sum) = (0.0, Vec3::ZERO);
        let squares = |Vec3 { y, z, .. }| Vec3::new(y * y, z * z, y * z);
        for &[a, b, c] in &self.triangles {
            let normal = (b - a).cross(c - a);
            let (weight, along) = (normal.length(), normal.normalize_or_zero().cross(Vec3::X));
            for corner in [a, b, c].into_iter().filter(|corner| corner.x > FLAT_PART) {
                total += weight;
                sum += weight * corner;
                places += weight * squares(corner);
                directions += weight * squares(along);
            }
        }
        // Curled fingers spread along Z as well, but then most of the surface still faces that way.
        let both =
            [places - squares(sum) / total, directions].map(|moments| moments / (moments.x + moments.y));
        let moments: Vec3 = both.into_iter().filter(|moments| moments.is_finite()).sum();
        let roll = (2.0 * moments.z).atan2(moments.x - moments.y) / 2.0;
        let back = glam::Mat3::from_rotation_x(-roll);
        self.triangles.iter_mut().flatten().for_each(|corner| *corner = back * *corner);
        self.to_body *= DAffine3::from_rotation_x(f64::from(roll));
        self
    }
}

pub(super) fn area(&[a, b, c]: &[Vec3; 3]) -> f32 {
    (b - a).cross(c - a).length() / 2.0
}

fn is_in_room(point: Vec3) -> bool {
    point.cmpge(ROOM[0]).all() && point.cmple(ROOM[1]).all()
}

/// Drops each connected piece that leaves the room by any way but the arm.
fn without_strays(triangles: Vec<[Vec3; 3]>, budget: &Budget) -> Result<Vec<[Vec3; 3]>> {
    let mut first_users = HashMap::new();
    let joins = paced(budget, STAGE, triangles.len(), |index| {
        triangles[index].map(|corner| {
            [*first_users.entry(corner.to_array().map(f32::to_bits)).or_insert(index as u32), index as u32]
        })
    })?;
    let (count, pieces) = groups(triangles.len(), joins.into_iter().flatten());
    let mut is_stray = vec![false; count];
    for (corners, &piece) in triangles.iter().zip(&pieces) {
        is_stray[piece as usize] |=
            corners.iter().any(|&corner| corner.x > LAST_SLEEVE && !is_in_room(corner));
    }
    Ok(triangles
        .into_iter()
        .zip(pieces)
        .filter(|kept| !is_stray[kept.1 as usize])
        .map(|kept| kept.0)
        .collect())
}

/// Adds the part of a triangle that is in the room.
fn clip(corners: [Vec3; 3], triangles: &mut Vec<[Vec3; 3]>) {
    if corners.into_iter().all(is_in_room) {
        return triangles.push(corners);
    }
    let mut outline = corners.to_vec();
    for (wall, inward) in ROOM.into_iter().zip([1.0, -1.0]) {
        for axis in 0..3 {
            let whole = std::mem::take(&mut outline);
            for (&from, &to) in whole.iter().zip(whole.iter().cycle().skip(1)) {
                let [here, there] = [from, to].map(|point| (point - wall)[axis] * inward);
                outline.extend((here >= 0.0).then_some(from));
                outline
                    .extend(((here >= 0.0) != (there >= 0.0)).then(|| from.lerp(to, here / (here - there))));
            }
        }
    }
    // Rounding can leave a corner of a vast triangle far outside.
    outline.iter_mut().for_each(|corner| *corner = corner.max(ROOM[0]).min(ROOM[1]));
    triangles.extend((2..outline.len()).map(|last| [outline[0], outline[last - 1], outline[last]]));
}
