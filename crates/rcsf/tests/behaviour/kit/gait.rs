//! Motions of the plain toy whose feet are placed exactly, so that any slide in a result is rcsf's.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DQuat, DVec3, dvec3};

use super::{Motion, Pose, SIDES, X, Y, Z, noise};

/// Metres a second. A stride, which is two steps, takes one second.
pub const WALKING_SPEED: f64 = 0.9;
/// How far the hips swing to each side in a walk.
pub const WALKING_SWAY: f64 = 0.03;
/// Seconds after a heel strikes at which the foot lies flat, the heel rises, and the toes leave.
pub const STANCE: [f64; 3] = [0.1, 0.4, 0.6];

const HIPS: DVec3 = dvec3(0.0, 1.0, 0.0);
const THIGH: DVec3 = dvec3(0.0, -0.43, 0.01);
const SHIN: DVec3 = dvec3(0.0, -0.44, -0.01);

/// Rises smoothly from 0 to 1 between two times.
pub fn ease(time: f64, from: f64, to: f64) -> f64 {
    let share = ((time - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

impl Pose {
    /// Bends a leg so that its foot is where `moved` takes it from the T-pose. Pose the hips first.
    #[track_caller]
    pub fn with_foot(self, side: &str, moved: DAffine3) -> Self {
        let (across, (hips, shift)) = (if side == "Left" { 0.1 } else { -0.1 }, self.of("Hips"));
        let ankle = moved.transform_point3(dvec3(across, 0.08, 0.0));
        let leg = hips.conjugate() * (ankle - HIPS - shift) - dvec3(across, -0.05, 0.0);
        let cosine = (leg.length_squared() - THIGH.length_squared() - SHIN.length_squared())
            / (2.0 * THIGH.length() * SHIN.length());
        assert!(cosine <= 1.0, "the leg does not reach {ankle}");
        let knee = DQuat::from_rotation_x(cosine.acos() - THIGH.angle_between(SHIN));
        let thigh = DQuat::from_rotation_arc((THIGH + knee * SHIN).normalize(), leg.normalize());
        let foot = (hips * thigh * knee).conjugate() * DQuat::from_affine3(&moved);
        [("UpperLeg", thigh), ("LowerLeg", knee), ("Foot", foot)]
            .into_iter()
            .fold(self, |pose, (part, turn)| pose.turned(&format!("{side}{part}"), turn))
    }

    /// Bends both legs so that the feet are level, and this far from where they are in the T-pose.
    #[track_caller]
    pub fn with_feet(self, left: DVec3, right: DVec3) -> Self {
        self.with_foot("Left", DAffine3::from_translation(left))
            .with_foot("Right", DAffine3::from_translation(right))
    }

    /// Bends both legs so that the feet stay where they are in the T-pose.
    #[track_caller]
    pub fn planted(self) -> Self {
        self.with_feet(DVec3::ZERO, DVec3::ZERO)
    }
}

/// At ease: the arms hang clear of the trunk, and the hips are this far from their place.
pub fn standing(hips: DVec3) -> Pose {
    Pose::new().arms_down(65.0).shift("Hips", hips)
}

/// A foot that is tipped about its ball, toes down, or for a negative angle about the back of its heel.
pub fn rocked(degrees: f64) -> DAffine3 {
    let pivot = if degrees < 0.0 { dvec3(0.0, 0.0, -0.045) } else { dvec3(0.0, 0.02, 0.13) };
    let turn = DQuat::from_rotation_x(degrees.to_radians());
    DAffine3::from_rotation_translation(turn, pivot - turn * pivot)
}

/// A walk from heel to toe that bears left by `turning` degrees a second. The left heel strikes at each whole
/// second, and the right half a second later.
pub fn walk_pose(time: f64, turning: f64) -> Pose {
    let path = |time: f64| {
        let (heading, distance) = (turning.to_radians() * time, WALKING_SPEED * time);
        let chord =
            if heading == 0.0 { distance } else { distance * (heading / 2.0).sin() / (heading / 2.0) };
        let place = DQuat::from_rotation_y(heading / 2.0) * Z * chord;
        DAffine3::from_rotation_translation(DQuat::from_rotation_y(heading), place)
    };
    let (sway, swing) = (TAU * (time - 0.05)).sin_cos();
    let hips = dvec3(WALKING_SWAY * sway, -0.045 - 0.012 * (2.0 * TAU * (time - 0.05)).cos(), 0.0);
    let mut pose = standing(path(time).transform_point3(hips))
        .turn("Hips", Y, turning * time - 4.0 * swing)
        .turn("LeftUpperArm", X, 20.0 * swing)
        .turn("RightUpperArm", X, -20.0 * swing)
        .turn_both("LowerArm", X, -30.0 + 15.0 * sway);

    let ([flat, rises, leaves], [strike, push]) = (STANCE, [-15.0, 30.0]);
    for ((side, _), lag) in SIDES.into_iter().zip([0.0, 0.5]) {
        let phase = (time - lag).rem_euclid(1.0);
        let swung = ease(phase, leaves, 1.0);
        let pitch = strike * (1.0 - ease(phase, 0.0, flat)) + push * ease(phase, rises, leaves);
        let pitch = pitch + (strike - push) * swung;
        let lift = 0.07 * (PI * ((phase - leaves) / (1.0 - leaves)).max(0.0)).sin().powi(2);
        let ground = path(time - phase + 0.27 + swung) * DAffine3::from_translation(Y * lift);
        pose = pose.with_foot(side, ground * rocked(pitch)).turn(&format!("{side}Toes"), X, -pitch.max(0.0));
    }
    pose
}

/// A straight walk. It loops if it lasts whole seconds.
pub fn walk(seconds: f64) -> Motion {
    Motion::new(seconds, |time| walk_pose(time, 0.0))
}

/// The same walk with its travel taken out.
pub fn treadmill(seconds: f64) -> Motion {
    Motion::new(seconds, |time| walk_pose(time, 0.0).shift("Hips", -Z * WALKING_SPEED * time))
}

/// Two seconds in which the hips swing 10 cm to each side, and turn, over planted feet. It loops.
pub fn sway() -> Motion {
    Motion::new(2.0, |time| {
        let (across, along) = (PI * time).sin_cos();
        standing(dvec3(0.1 * across, -0.06, 0.03 * along)).turn("Hips", Y, 12.0 * across).planted()
    })
}

/// Four seconds: down by 35 cm over planted feet, and up again.
pub fn squat() -> Motion {
    Motion::new(4.0, |time| {
        let depth = (PI * time / 4.0).sin().powi(2);
        let pose = standing(dvec3(0.0, -0.02 - 0.35 * depth, -0.15 * depth));
        pose.turn("Hips", X, 25.0 * depth).turn_both("UpperArm", X, -70.0 * depth).planted()
    })
}

/// A walk as an optical capture gives it: every joint of the legs shakes by a fraction of a degree.
pub fn shaky_walk() -> Motion {
    Motion::new(3.0, |time| {
        let frame = (time * 30.0).round() as usize;
        let joints = ["Hips", "LeftUpperLeg", "LeftLowerLeg", "RightUpperLeg", "RightLowerLeg"];
        let shake = |pose: Pose, (seed, label)| pose.turn(label, X + Z, 0.2 * noise(seed, frame));
        (0..).zip(joints).fold(walk_pose(time, 0.0), shake)
    })
}

/// Crouches, leaves the floor at 0.8 s, is 30 cm up at 1.05 s, and lands 50 cm ahead at 1.3 s.
pub fn jump() -> Motion {
    Motion::new(2.2, |time| {
        let flown = ((time - 0.8) / 0.5).clamp(0.0, 1.0);
        let feet = dvec3(0.0, 1.2 * flown * (1.0 - flown), 0.5 * flown);
        let dip = |from: f64| (PI * ((time - from) / 0.5).clamp(0.0, 1.0)).sin().powi(2);
        standing(feet - Y * (0.02 + 0.2 * (dip(0.3) + dip(1.3)))).with_feet(feet, feet)
    })
}

/// Two seconds: up onto the balls of both feet.
pub fn tiptoe() -> Motion {
    Motion::new(2.0, |time| {
        let pitch = 35.0 * ease(time, 0.3, 1.0);
        let pose = standing(dvec3(0.0, -0.02, 0.0) + dvec3(0.0, 0.06, 0.06) * pitch / 35.0);
        let feet = rocked(pitch);
        pose.with_foot("Left", feet).with_foot("Right", feet).turn_both("Toes", X, -pitch)
    })
}

/// Three seconds: back and down onto a chair, over planted feet.
pub fn sit_down() -> Motion {
    Motion::new(3.0, |time| standing(dvec3(0.0, -0.41, -0.42) * ease(time, 0.3, 1.8) - Y * 0.02).planted())
}
