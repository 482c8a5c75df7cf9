//! A hand's rotations from MediaPipe's 21 points.

use glam::{DQuat, DVec3};

use super::SteamVrBone::Wrist;
use super::{DIGITS, Layout, TrackedHand, palm_directions};
use crate::Side;

/// MediaPipe's Y points down and its Z away from the camera.
const TO_Y_UP: DVec3 = DVec3::new(1.0, -1.0, -1.0);
/// The sines of a thumb's bend from which its plane is believed at all, and wholly.
const TELLING_BEND: [f64; 2] = [0.2, 0.7];
/// Radians that a thumb rolls from the bind pose, at most.
const MOST_THUMB_ROLL: f64 = 0.8;

/// A digit's four points, from its first knuckle to its tip.
fn digit_points(points: &[DVec3; 21], digit: usize) -> [DVec3; 4] {
    std::array::from_fn(|joint| points[1 + 4 * digit + joint])
}

fn spokes(points: &[DVec3; 21]) -> [DVec3; 4] {
    [1, 2, 3, 4].map(|finger| digit_points(points, finger)[0] - points[0])
}

/// How far the fingertips lie on the side of the palm that a left hand curls to, in palm lengths. It is negative for
/// a right hand, and near zero for a flat one.
pub fn landmarks_leftness(points: &[DVec3; 21]) -> f64 {
    let Some([along, back]) = palm_directions(&spokes(points), Side::Left) else { return 0.0 };
    let tips = (0..5).map(|digit| digit_points(points, digit)[3] - points[0]);
    Some(-tips.sum::<DVec3>().dot(back) / (5.0 * along.length())).filter(|x| x.is_finite()).unwrap_or(0.0)
}

impl TrackedHand {
    /// From MediaPipe's world landmarks as it gives them: X to the right, Y down and Z away from the camera. The
    /// camera then looks along -Z.
    ///
    /// Only the bones' directions are taken, since their lengths vary from picture to picture. The lengths and the
    /// metacarpals are those of [`TrackedHand::bind`].
    pub fn from_mediapipe(side: Side, landmarks: &[DVec3; 21]) -> Option<Self> {
        let (points, bind) = (landmarks.map(|point| point * TO_Y_UP), Self::bind(side));
        let mut model = bind.model();
        let palm = |spokes: [DVec3; 4]| {
            Some(Layout::OpenXr.rotation_from(side, true, palm_directions(&spokes, side)?))
        };
        let wrist = model[Wrist as usize];
        let own = [1, 2, 3, 4].map(|finger| model[DIGITS[finger].start + 1].position - wrist.position);
        let turn = palm(spokes(&points))? * palm(own)?.conjugate();
        model[Wrist as usize].position = points[0];
        model[Wrist as usize].rotation = turn * wrist.rotation;

        for (digit, bones) in DIGITS.into_iter().enumerate() {
            let joints = digit_points(&points, digit);
            // A bone lies along its +X on the left, and along its -X on the right.
            let along = |bone: usize| ((joints[bone + 1] - joints[bone]) * side.sign()).try_normalize();
            let axes = [along(0)?, along(1)?, along(2)?];
            let mut above = model[Wrist as usize];
            for bone in bones.clone() {
                let mut own = above * bind.locals()[bone];
                match (bone + 4).checked_sub(bones.end) {
                    Some(0) if digit == 0 => own.rotation = thumb_base(own.rotation, axes),
                    Some(place @ 0..3) => own.rotation = flexed_to(above.rotation, axes[place]),
                    _ => {}
                }
                (model[bone], above) = (own, own);
            }
        }
        Self::from_joints(side, Layout::SteamVr, &model[1..])
    }
}

/// A parent's rotation, flexed about its Z and then spread, but not rolled, until its X lies along `axis`.
fn flexed_to(parent: DQuat, axis: DVec3) -> DQuat {
    let local = parent.conjugate() * axis;
    parent
        * DQuat::from_rotation_z(local.y.atan2(local.x))
        * DQuat::from_rotation_y(-local.z.clamp(-1.0, 1.0).asin())
}

/// The thumb's metacarpal aimed along the first axis, and rolled so that the thumb bends about its Z.
fn thumb_base(usual: DQuat, axes: [DVec3; 3]) -> DQuat {
    let aimed = DQuat::from_rotation_arc(usual * DVec3::X, axes[0]) * usual;
    let bends = aimed.conjugate() * (axes[0].cross(axes[1]) + axes[1].cross(axes[2]));
    // A thumb that bends backwards has the same hinge.
    let hinge = bends * 1f64.copysign(bends.z);
    let belief = ((hinge.z - TELLING_BEND[0]) / (TELLING_BEND[1] - TELLING_BEND[0])).clamp(0.0, 1.0);
    aimed
        * DQuat::from_rotation_x(belief * (-hinge.y).atan2(hinge.z).clamp(-MOST_THUMB_ROLL, MOST_THUMB_ROLL))
}
