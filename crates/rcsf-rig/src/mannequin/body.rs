//! The shape of the mannequin, apart from its hands.

use glam::Vec3;
use rcsf_skeleton::Joint;

use super::shell::Paint::{Flex, Hard, Mark};
use super::shell::{FORWARD, LEFTWARD, Section, Shell, Spot, UPWARD};
use super::skeleton::*;

/// From the crotch to the top of the neck, inside the head.
const TRUNK: &[Section] = &[
    ([826, 0, 0, -8, -8, 20], Hard),
    ([837, -30, 30, -54, 38, 22], Hard),
    ([875, -76, 76, -94, 68, 22], Hard),
    ([925, -126, 126, -108, 84, 24], Hard),
    ([975, -154, 154, -102, 90, 25], Hard),
    ([1022, -146, 146, -87, 92, 24], Hard),
    ([1042, -138, 138, -80, 91, 24], Flex),
    ([1090, -126, 126, -72, 91, 24], Flex),
    ([1142, -128, 128, -78, 96, 24], Hard),
    ([1162, -135, 135, -86, 103, 24], Hard),
    ([1235, -149, 149, -104, 112, 25], Hard),
    ([1290, -159, 159, -114, 113, 26], Hard),
    ([1340, -167, 167, -118, 106, 26], Hard),
    ([1400, -180, 180, -113, 85, 25], Hard),
    ([1452, -182, 182, -98, 58, 22], Hard),
    ([1482, -130, 130, -86, 42, 20], Hard),
    ([1506, -66, 66, -73, 36, 20], Flex),
    ([1530, -51, 51, -63, 40, 20], Flex),
    ([1590, -48, 48, -55, 46, 20], Flex),
    ([1630, 0, 0, -4, -4, 20], Flex),
];

const TRUNK_SWELLS: &[(Spot, f32)] = &[
    // The chest, the shoulder blades and the buttocks.
    (Spot([78.0, 1325.0, 100.0], [100.0, 85.0, 80.0]), 14.0),
    (Spot([80.0, 1350.0, -110.0], [85.0, 120.0, 70.0]), -10.0),
    (Spot([62.0, 915.0, -105.0], [75.0, 95.0, 80.0]), -12.0),
];

/// From under the chin to the crown.
const SKULL: &[Section] = &[
    ([1526, 0, 0, 60, 60, 20], Hard),
    ([1533, -30, 30, 22, 88, 21], Hard),
    ([1556, -56, 56, -24, 98, 21], Hard),
    ([1585, -68, 68, -60, 101, 21], Hard),
    ([1615, -74, 74, -82, 101, 22], Hard),
    ([1645, -77, 77, -94, 99, 22], Hard),
    ([1685, -76, 76, -96, 94, 22], Hard),
    ([1728, -55, 55, -72, 68, 21], Hard),
    ([1750, 0, 0, -5, -5, 20], Hard),
];

/// A band across the eyes, mostly sunk in the head.
const VISOR: &[Section] = &[
    ([1616, 0, 0, 45, 45, 20], Mark),
    ([1618, -50, 50, -5, 96, 22], Mark),
    ([1625, -69, 69, -20, 104, 23], Mark),
    ([1645, -74, 74, -24, 104, 23], Mark),
    ([1663, -73, 73, -24, 102, 23], Mark),
    ([1669, -56, 56, -5, 93, 22], Mark),
    ([1671, 0, 0, 45, 45, 20], Mark),
];

/// From the ball of the shoulder to the wrist, measured from the shoulder's centre.
const ARM: &[Section] = &[
    ([-47, 0, 0, 0, 0, 20], Hard),
    ([-32, -37, 37, -41, 41, 20], Hard),
    ([8, -51, 56, -59, 59, 20], Hard),
    ([60, -50, 57, -56, 56, 20], Hard),
    ([115, -46, 44, -48, 48, 20], Hard),
    ([180, -42, 40, -46, 49, 20], Hard),
    ([245, -36, 35, -39, 37, 20], Hard),
    ([262, -34, 34, -37, 34, 20], Flex),
    ([285, -33, 33, -35, 32, 20], Flex),
    ([308, -35, 35, -37, 36, 20], Hard),
    ([355, -39, 39, -41, 43, 20], Hard),
    ([440, -28, 28, -32, 33, 20], Hard),
    ([515, -21, 21, -26, 26, 20], Hard),
    ([530, -17, 17, -21, 21, 20], Flex),
    ([538, 0, 0, 0, 0, 20], Flex),
];

/// From the ankle to the ball of the hip.
const LEG: &[Section] = &[
    ([70, 90, 90, 0, 0, 20], Flex),
    ([85, 65, 115, -28, 28, 20], Flex),
    ([112, 61, 119, -33, 32, 20], Hard),
    ([165, 60, 121, -36, 32, 20], Hard),
    ([260, 48, 134, -58, 37, 20], Hard),
    ([355, 35, 147, -79, 43, 20], Hard),
    ([425, 40, 143, -65, 46, 20], Hard),
    ([465, 43, 138, -52, 48, 21], Flex),
    ([495, 42, 138, -47, 52, 21], Flex),
    ([525, 39, 141, -50, 56, 21], Hard),
    ([590, 30, 151, -59, 66, 21], Hard),
    ([700, 17, 167, -75, 83, 20], Hard),
    ([810, 8, 177, -88, 89, 20], Hard),
    ([905, 8, 175, -90, 83, 20], Hard),
    ([975, 32, 154, -62, 60, 20], Hard),
    ([1003, 90, 90, 0, 0, 20], Hard),
];

/// From the heel to the tip of the toes.
const SHOE: &[Section] = &[
    ([-62, 90, 90, 26, 26, 20], Hard),
    ([-53, 68, 112, -2, 58, 26], Hard),
    ([-25, 57, 123, -7, 88, 28], Hard),
    ([20, 55, 127, -8, 98, 26], Hard),
    ([70, 51, 134, -6, 72, 27], Hard),
    ([122, 46, 141, -4, 47, 30], Flex),
    ([138, 45, 141, -4, 42, 30], Hard),
    ([175, 48, 132, -3, 33, 30], Hard),
    ([197, 58, 110, 1, 26, 25], Hard),
    ([204, 80, 80, 13, 13, 20], Hard),
];

/// A sphere of radius 100.
const BALL: &[Section] = &[
    ([-100, 0, 0, 0, 0, 20], Flex),
    ([-71, -71, 71, -71, 71, 20], Flex),
    ([0, -100, 100, -100, 100, 20], Flex),
    ([71, -71, 71, -71, 71, 20], Flex),
    ([100, 0, 0, 0, 0, 20], Flex),
];

/// The radius of the ball in each hinge, which keeps it full when the skin over it is bent thin.
const BALLS: [(Joint, f32); 3] = [(LOWER_ARM, 31.0), (HAND, 23.0), (LOWER_LEG, 45.0)];

pub(super) fn shells() -> Vec<Shell> {
    let trunk = Shell {
        paired: false,
        around: 44,
        handovers: vec![
            (SPINE, [1000.0, 1110.0]),
            (CHEST, [1090.0, 1220.0]),
            (UPPER_CHEST, [1200.0, 1350.0]),
            (NECK, [1480.0, 1535.0]),
            (HEAD, [1535.0, 1600.0]),
        ],
        grips: vec![(SHOULDER, Spot([180.0, 1430.0, -15.0], [165.0, 170.0, 230.0]))],
        swells: TRUNK_SWELLS,
        ..Shell::new(HIPS, UPWARD, TRUNK)
    };
    let head = Shell { paired: false, around: 36, rings: 3, ..Shell::new(HEAD, UPWARD, SKULL) };
    let visor = Shell { paired: false, around: 36, ..Shell::new(HEAD, UPWARD, VISOR) };
    let arm = Shell {
        origin: place(UPPER_ARM).as_vec3(),
        around: 20,
        handovers: vec![
            (UPPER_ARM, [60.0, 240.0]),
            (LOWER_ARM, [255.0, 315.0]),
            (LOWER_ARM_TWIST, [330.0, 500.0]),
        ],
        ..Shell::new(UPPER_ARM_TWIST, LEFTWARD, ARM)
    };
    let leg = Shell {
        around: 24,
        handovers: vec![(LOWER_LEG, [60.0, 112.0]), (UPPER_LEG, [455.0, 535.0])],
        ..Shell::new(FOOT, UPWARD, LEG)
    };
    let shoe =
        Shell { around: 20, handovers: vec![(TOES, [112.0, 148.0])], ..Shell::new(FOOT, FORWARD, SHOE) };
    let balls = BALLS.map(|(joint, radius)| {
        let along = (joint.rest_rotation().as_quat() * Vec3::Y).abs();
        let axes = [along, Vec3::Z.cross(along), Vec3::Z].map(|axis| axis * radius / 100.0);
        Shell { origin: place(joint).as_vec3(), ..Shell::new(joint, axes, BALL) }
    });
    [trunk, head, visor, arm, leg, shoe].into_iter().chain(balls).collect()
}
