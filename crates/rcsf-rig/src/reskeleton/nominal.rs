//! Where a standard's joints lie on its own body, in the T-pose.

use std::collections::HashMap;

use glam::DVec3;
use rcsf_humanoid::LimbKind;
use rcsf_skeleton::{Joint, Part, Side, Standard};

/// Metres from the built-in body's head joint to its crown.
const HEAD_REACH: f64 = 0.16;
/// Metres past its parent for a last joint that the table does not place: a finger bone's length.
const LAST_STEP: f64 = 0.025;

/// A place for every row: the table's, the built-in body's, or one between its neighbours.
pub(super) struct Nominal {
    pub places: Vec<DVec3>,
    /// The mean length of its limbs.
    pub size: f64,
    built_in: HashMap<Joint, DVec3>,
}

fn limb_size(place: impl Fn(Part) -> Option<DVec3>) -> Option<f64> {
    let length = |kind: LimbKind| {
        let [upper, lower, end] = kind.parts(Side::Left).map(&place);
        Some(upper?.distance(lower?) + lower?.distance(end?))
    };
    Some(f64::midpoint(length(LimbKind::Arm)?, length(LimbKind::Leg)?)).filter(|size| size.is_normal())
}

impl Nominal {
    pub fn new(table: &Standard) -> Self {
        let built_in: HashMap<Joint, DVec3> = crate::mannequin::joint_places().into_iter().collect();
        let usual = |role: Joint| built_in.get(&role).copied().filter(|_| role.twist().is_none());
        let known: Vec<Option<DVec3>> =
            table.joints.iter().map(|joint| joint.at.or(joint.role.and_then(usual))).collect();
        let of_part = |part: Part| table.row(part).map_or(usual(part.into()), |row| known[row]);
        // For each row, the first placed row at or below it, and the steps to that.
        let mut onward: Vec<Option<(DVec3, f64)>> =
            known.iter().map(|place| place.map(|place| (place, 1.0))).collect();
        for (row, joint) in table.joints.iter().enumerate().rev() {
            if let Some((parent, (place, steps))) =
                joint.parent.filter(|&parent| known[parent].is_none()).zip(onward[row])
            {
                onward[parent] = Some((place, steps + 1.0));
            }
        }

        let (mut places, hips) = (Vec::<DVec3>::new(), table.row(Part::Hips));
        for (row, joint) in table.joints.iter().enumerate() {
            let parent = joint.parent.map_or(DVec3::ZERO, |parent| places[parent]);
            let on_its_bone = joint.role.and_then(|role| {
                let twists =
                    (0..).take_while(|&twist| table.row(role.with_twist(Some(twist))).is_some()).count();
                let share =
                    f64::from(role.twist()? + 1) / (twists.max(usize::from(role.twist()?) + 1) + 1) as f64;
                Some(of_part(role.part())?.lerp(of_part(role.part().limb_end()?)?, share))
            });
            let is_in_body = table.lineage(row).any(|above| Some(above) == hips);
            let between =
                onward[row].filter(|_| is_in_body).map(|(place, steps)| parent.lerp(place, steps.recip()));
            let past = joint
                .role
                .filter(|role| role.twist().is_none())
                .map(|role| parent + role.rest_rotation() * DVec3::Y * LAST_STEP);
            places.push(known[row].or(on_its_bone).or(between).or(past).unwrap_or(parent));
        }
        let size = limb_size(of_part).or(limb_size(|part| usual(part.into()))).unwrap_or(1.0);
        Self { places, size, built_in }
    }

    /// How far the flesh of a head, hand, foot or digit reaches along its bone on the standard's body.
    pub fn reach(&self, role: Joint) -> Option<f64> {
        let (start, along) = (*self.built_in.get(&role)?, role.rest_rotation() * DVec3::Y);
        let reach = match role.part() {
            Part::Head => HEAD_REACH,
            Part::Hand(_) | Part::Foot(_) | Part::Toes(_) | Part::Digit(..) => {
                let is_below = |joint: Joint| {
                    std::iter::successors(Some(joint), |joint| joint.parent()).any(|above| above == role)
                };
                let below = self.built_in.iter().filter(|(joint, _)| is_below(**joint));
                below.map(|(_, &place)| (place - start).dot(along)).fold(0.0, f64::max)
            }
            _ => return None,
        };
        let built_in_size = limb_size(|part| self.built_in.get(&part.into()).copied())?;
        Some(reach * self.size / built_in_size).filter(|reach| reach.is_normal())
    }
}
