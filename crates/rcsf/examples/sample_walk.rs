//! Writes the sample walk: `cargo run -p rcsf --example sample_walk > samples/walk.bvh`.
//!
//! The feet follow paths on which whatever touches the floor stays still, and the legs are solved to reach
//! them. The rest of the body swings in time. Lengths are in centimetres and angles in degrees, with +Y up,
//! +Z forward and the left at +X. A phase counts strides from a strike of the left heel.

use std::f64::consts::TAU;
use std::fmt::Write;

use glam::{DMat3, DQuat, DVec3, EulerRot, dvec3};

const FRAMES_A_SECOND: f64 = 30.0;
const FRAMES_A_STRIDE: usize = 34;
const STRIDES: usize = 3;
const STRIDE: f64 = 120.0;

/// Steps of rounding in a unit: fine where it could move a planted foot, and otherwise coarse, for size.
const FINE: f64 = 100.0;
const COARSE: f64 = 10.0;

const THIGH: f64 = 41.0;
const SHIN: f64 = 37.5;
const ANKLE_HEIGHT: f64 = 7.0;
const HIPS_TO_HIP: DVec3 = dvec3(8.5, -6.0, 0.0);
const HIPS_HEIGHT: f64 = ANKLE_HEIGHT + SHIN + THIGH - HIPS_TO_HIP.y;
const ANKLE_TO_HEEL: DVec3 = dvec3(0.0, -ANKLE_HEIGHT, -5.0);
const ANKLE_TO_BALL: DVec3 = dvec3(0.0, -5.5, 12.5);
const BALL_TO_TIP: DVec3 = dvec3(0.0, 0.0, 6.0);

/// Joints, each with its offset from the one before. The zero pose is a T with the palms down.
type Chain = [(&'static str, DVec3)];

const TRUNK: &Chain = &[("Chest", dvec3(0.0, 11.0, 0.0)), ("Chest2", dvec3(0.0, 17.0, 0.0))];
const NECK: &Chain = &[("Neck", dvec3(0.0, 21.0, 0.0)), ("Head", dvec3(0.0, 9.0, 0.0))];
const HEAD_TO_CROWN: DVec3 = dvec3(0.0, 16.0, 0.0);
const ARM: &Chain = &[
    ("Collar", dvec3(3.0, 15.5, 0.0)),
    ("Shoulder", dvec3(13.0, 0.0, 0.0)),
    ("Elbow", dvec3(28.0, 0.0, 0.0)),
    ("Wrist", dvec3(22.5, 0.0, 0.0)),
];
const LEG: &Chain = &[
    ("Hip", HIPS_TO_HIP),
    ("Knee", dvec3(0.0, -THIGH, 0.0)),
    ("Ankle", dvec3(0.0, -SHIN, 0.0)),
    ("Toe", ANKLE_TO_BALL),
];

/// Each digit's name, its root from the wrist, its span from there, and the roll and yaw that relax each of
/// its three joints.
const DIGITS: [(&str, DVec3, DVec3, [[i8; 2]; 3]); 5] = [
    ("Thumb", dvec3(2.2, -0.6, 1.8), dvec3(6.5, 0.0, 6.5), [[-24, 8], [0, 14], [0, 16]]),
    ("Index", dvec3(8.4, 0.0, 2.8), dvec3(7.6, 0.0, 0.0), [[-9, 0], [-24, 0], [-9, 0]]),
    ("Middle", dvec3(8.6, 0.0, 0.9), dvec3(8.4, 0.0, 0.0), [[-15, 0], [-30, 0], [-12, 0]]),
    ("Ring", dvec3(8.3, 0.0, -1.0), dvec3(7.8, 0.0, 0.0), [[-20, 0], [-34, 0], [-14, 0]]),
    ("Pinky", dvec3(7.7, 0.0, -2.7), dvec3(6.4, 0.0, 0.0), [[-25, 0], [-36, 0], [-16, 0]]),
];
/// The share of a digit's span in each of its bones.
const PHALANGES: [f64; 3] = [0.45, 0.3, 0.25];

/// Each side's name, sign of X, and lag in strides.
const SIDES: [(&str, f64, f64); 2] = [("Left", 1.0, 0.0), ("Right", -1.0, 0.5)];

/// Where the left ankle is while its foot lies flat, from under the hips at heel strike.
const FOOTPRINT: DVec3 = dvec3(6.5, ANKLE_HEIGHT, 26.3);
const TURN_OUT: f64 = 6.0;
/// The phase at which the toes leave the floor.
const TOE_OFF: f64 = 0.59;

/// A phase, a value, and the value's change in a stride at that rate.
type Key = (f64, f64, f64);

/// How far the foot points down: heel strike, flat, heel rise, toe-off and swing.
const FOOT_PITCH: [Key; 7] = [
    (0.0, -18.0, 60.0),
    (0.11, 0.0, 0.0),
    (0.27, 0.0, 0.0),
    (0.5, 22.0, 280.0),
    (0.655, 66.0, 0.0),
    (0.85, 3.0, -290.0),
    (1.0, -18.0, 60.0),
];
/// The same of the toes, which stay flat until the foot rolls over their tip.
const TOE_PITCH: [Key; 6] = [
    (0.0, -22.0, 60.0),
    (0.12, 0.0, 0.0),
    (0.53, 0.0, 0.0),
    (0.68, 54.0, 0.0),
    (0.85, -3.0, -290.0),
    (1.0, -22.0, 60.0),
];
/// The ankle's height in mid-swing, where the toes just clear the floor.
const SWING_HEIGHTS: [Key; 2] = [(0.675, 23.5, 0.0), (0.86, 11.6, -35.0)];

/// The cubic spline through `keys`.
fn spline(keys: &[Key], phase: f64) -> f64 {
    let next = keys.partition_point(|key| key.0 <= phase).clamp(1, keys.len() - 1);
    let ((start, from, leaving), (end, to, arriving)) = (keys[next - 1], keys[next]);
    let u = (phase - start) / (end - start);
    from + (to - from) * u * u * (3.0 - 2.0 * u)
        + (end - start) * u * (1.0 - u) * ((1.0 - u) * leaving - u * arriving)
}

/// Swings between 1 and -1 once a stride, and is 1 at `peak`.
fn each_stride(phase: f64, peak: f64) -> f64 {
    (TAU * (phase - peak)).cos()
}

/// Likewise, twice a stride.
fn each_step(phase: f64, peak: f64) -> f64 {
    each_stride(2.0 * phase, 2.0 * peak)
}

/// A turn to the left, then a bow forward, then a lift of the left side.
fn turn(yaw: f64, pitch: f64, roll: f64) -> DQuat {
    DQuat::from_euler(EulerRot::YXZ, yaw.to_radians(), pitch.to_radians(), roll.to_radians())
}

/// The place and world rotation of the hips.
fn pelvis(phase: f64) -> (DVec3, DQuat) {
    let sway = 1.7 * each_stride(phase, 0.29);
    let height = HIPS_HEIGHT - 2.2 + 1.35 * each_step(phase, 0.26);
    let travel = STRIDE * phase + 0.9 * each_step(phase, 0.16);
    (dvec3(sway, height, travel), turn(-5.0 * each_stride(phase, 0.02), 2.0, 2.5 * each_stride(phase, 0.15)))
}

/// The world rotations of the left foot and its toes.
fn foot(phase: f64) -> [DQuat; 2] {
    [&FOOT_PITCH[..], &TOE_PITCH].map(|keys| turn(TURN_OUT, spline(keys, phase), 0.0))
}

/// The left ankle while the foot rocks on its heel, lies flat, or rolls over its ball and tip.
fn planted_ankle(phase: f64) -> DVec3 {
    let (flat, [foot, toes]) = (turn(TURN_OUT, 0.0, 0.0), foot(phase));
    let moved = |rotation: DQuat, to_pivot: DVec3| flat * to_pivot - rotation * to_pivot;
    if spline(&FOOT_PITCH, phase) < 0.0 {
        FOOTPRINT + moved(foot, ANKLE_TO_HEEL)
    } else {
        FOOTPRINT + moved(foot, ANKLE_TO_BALL) + moved(toes, BALL_TO_TIP)
    }
}

/// The left ankle. Its swing leaves one footprint and meets the next with no jump in speed.
fn ankle(phase: f64) -> DVec3 {
    if phase <= TOE_OFF {
        return planted_ankle(phase);
    }
    let speed = |phase: f64| (planted_ankle(phase + 1e-6) - planted_ankle(phase)) / 1e-6;
    let (from, to) = (planted_ankle(TOE_OFF), planted_ankle(0.0) + DVec3::Z * STRIDE);
    DVec3::from_array(std::array::from_fn(|axis| {
        let (first, last) = ((TOE_OFF, from[axis], speed(TOE_OFF)[axis]), (1.0, to[axis], speed(0.0)[axis]));
        spline(&[&[first][..], if axis == 1 { &SWING_HEIGHTS } else { &[] }, &[last]].concat(), phase)
    }))
}

/// The local rotations of the left leg's joints.
fn leg(phase: f64) -> Vec<DQuat> {
    let (hips, pelvis) = pelvis(phase);
    let up = hips + pelvis * HIPS_TO_HIP - ankle(phase);
    let reach = up.length();
    assert!(reach < THIGH + SHIN, "the leg cannot reach its foot at phase {phase}: {reach}");
    let corner =
        |near: f64, far: f64| ((near * near + reach * reach - far * far) / (2.0 * near * reach)).acos();
    // The knee points where the foot does.
    let hinge = (turn(TURN_OUT, 0.0, 0.0) * DVec3::X).reject_from(up).normalize();
    let straight = DQuat::from_mat3(&DMat3::from_cols(hinge, up / reach, hinge.cross(up / reach)));
    let [thigh, shin] =
        [-corner(THIGH, SHIN), corner(SHIN, THIGH)].map(|bend| straight * DQuat::from_rotation_x(bend));
    let [foot, toes] = foot(phase);
    locals(pelvis, [thigh, shin, foot, toes])
}

/// The local rotations of the left arm's joints. It swings against its leg, and the forearm trails.
fn arm(phase: f64) -> Vec<DQuat> {
    let forward = |lag: f64| each_stride(phase, 0.5 + lag);
    let relaxed = DIGITS.iter().flat_map(|digit| digit.3);
    let digits = relaxed.map(|[roll, yaw]| turn(0.0, 0.0, roll.into()) * turn(yaw.into(), 0.0, 0.0));
    let arm = [
        turn(-2.5 * forward(0.0), 0.0, -3.0),
        // Lowering the arm from the T leaves the palm towards the thigh.
        turn(-4.0, 4.5 - 15.0 * forward(0.0), -78.0),
        turn(-21.0 - 11.0 * forward(0.05), 0.0, 0.0),
        turn(-3.0 * forward(0.12), 0.0, -4.0),
    ];
    arm.into_iter().chain(digits).collect()
}

/// The local rotations of the trunk and neck. The chest turns against the pelvis, and the head stays level.
fn spine(phase: f64) -> Vec<DQuat> {
    let (twist, nod, sway) = (each_stride(phase, 0.03), each_step(phase, 0.12), each_stride(phase, 0.2));
    let world = [
        turn(-0.5 * twist, 2.0 + 0.4 * nod, -0.3 * sway),
        turn(4.0 * twist, 2.5 + 0.7 * nod, -0.9 * sway),
        turn(2.0 * twist, 5.0 + 0.5 * nod, -0.3 * sway),
        turn(0.7 * twist, 1.5 - 0.4 * nod, 0.0),
    ];
    locals(pelvis(phase).1, world)
}

fn locals(mut parent: DQuat, world: [DQuat; 4]) -> Vec<DQuat> {
    world.map(|rotation| std::mem::replace(&mut parent, rotation).inverse() * rotation).into()
}

fn numbers(values: impl IntoIterator<Item = f64>, steps_in_one: f64) -> String {
    // Adding zero turns -0 into 0.
    let rounded = values.into_iter().map(|value| (value * steps_in_one).round() / steps_in_one + 0.0);
    rounded.map(|value| value.to_string()).collect::<Vec<_>>().join(" ")
}

fn row(frame: usize) -> String {
    let phase = (frame % FRAMES_A_STRIDE) as f64 / FRAMES_A_STRIDE as f64;
    let (hips, pelvis) = pelvis(phase);
    let both = |limb: fn(f64) -> Vec<DQuat>| {
        SIDES.map(|(_, sign, lag)| {
            let on_side = |q: DQuat| DQuat::from_xyzw(q.x, sign * q.y, sign * q.z, q.w);
            limb((phase + lag).fract()).into_iter().map(on_side).collect::<Vec<_>>()
        })
    };
    let angles = |rotations: Vec<DQuat>, steps| {
        let radians = rotations.into_iter().flat_map(|q| <[f64; 3]>::from(q.to_euler(EulerRot::ZXY)));
        numbers(radians.map(f64::to_degrees), steps)
    };
    let place = hips + DVec3::Z * STRIDE * (frame / FRAMES_A_STRIDE) as f64;
    let parts = [
        numbers(place.to_array(), FINE),
        angles(vec![pelvis], FINE),
        angles(spine(phase), COARSE),
        angles(both(arm).concat(), COARSE),
        angles(both(leg).concat(), FINE),
    ];
    parts.join(" ")
}

/// Nested blocks of text.
#[derive(Default)]
struct Blocks {
    text: String,
    depth: usize,
}

impl Blocks {
    fn line(&mut self, line: &str) {
        writeln!(self.text, "{}{line}", "\t".repeat(self.depth)).expect("a String takes any text");
    }

    fn open(&mut self, heading: &str, offset: DVec3) {
        self.line(heading);
        self.line("{");
        self.depth += 1;
        self.line(&format!("OFFSET {}", numbers(offset.to_array(), FINE)));
    }

    fn close(&mut self, count: usize) {
        for _ in 0..count {
            self.depth -= 1;
            self.line("}");
        }
    }

    /// Opens a block for each joint. `sign` is that of X on its side.
    fn open_chain(&mut self, chain: &Chain, prefix: &str, sign: f64) {
        for (name, offset) in chain {
            self.open(&format!("JOINT {prefix}{name}"), offset.with_x(sign * offset.x));
            self.line("CHANNELS 3 Zrotation Xrotation Yrotation");
        }
    }

    fn whole_chain(&mut self, chain: &Chain, end: DVec3, prefix: &str, sign: f64) {
        self.open_chain(chain, prefix, sign);
        self.open("End Site", end.with_x(sign * end.x));
        self.close(chain.len() + 1);
    }
}

fn main() {
    let mut file = Blocks::default();
    file.line("HIERARCHY");
    file.open("ROOT Hips", DVec3::Y * HIPS_HEIGHT);
    file.line("CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation");
    file.open_chain(TRUNK, "", 1.0);
    file.whole_chain(NECK, HEAD_TO_CROWN, "", 1.0);
    for (side, sign, _) in SIDES {
        file.open_chain(ARM, side, sign);
        for (name, root, span, _) in DIGITS {
            let [first, second, last] = PHALANGES.map(|share| span * share);
            file.whole_chain(
                &[("1", root), ("2", first), ("3", second)],
                last,
                &format!("{side}{name}"),
                sign,
            );
        }
        file.close(ARM.len());
    }
    file.close(TRUNK.len());
    for (side, sign, _) in SIDES {
        file.whole_chain(LEG, BALL_TO_TIP, side, sign);
    }
    file.close(1);

    // The last frame repeats the first, further on, so that the clip loops.
    let frames = STRIDES * FRAMES_A_STRIDE + 1;
    file.line(&format!("MOTION\nFrames: {frames}\nFrame Time: {:.7}", FRAMES_A_SECOND.recip()));
    (0..frames).for_each(|frame| file.line(&row(frame)));
    print!("{}", file.text);
}
