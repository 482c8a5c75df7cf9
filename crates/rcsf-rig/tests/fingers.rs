//! Finding the fingers of a bare mesh.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3, IVec3, Vec3, vec3};
use rcsf_rig::autorig::{Fit, Soup, find_fingers};
use rcsf_rig::mannequin;
use rcsf_scene::{Budget, Hierarchy};
use rcsf_skeleton::Finger::{self, Index, Middle, Pinky, Ring, Thumb};
use rcsf_skeleton::Side::{self, Left, Right};
use rcsf_skeleton::{Joint, Part, Segment};

/// A mesh, and what is known of it before its fingers are.
#[derive(Clone, Default)]
struct Bare {
    soup: Soup,
    fit: Fit,
    truth: BTreeMap<Joint, DVec3>,
}

/// A line with a radius, in centimetres from the left wrist.
type Capsule = ([f32; 3], [f32; 3], f32);

const WRIST: Vec3 = vec3(0.7, 1.4, 0.0);
const FOREARM: Capsule = ([-9.0, 0.0, 0.0], [0.0, 0.0, 0.0], 2.4);
const THUMB: Capsule = ([2.5, 0.0, 2.0], [9.0, -1.5, 7.5], 1.1);

fn digit(side: Side, finger: Finger, segment: Segment) -> Joint {
    Part::finger(side, finger, segment).into()
}

/// A flat palm that ends so many centimetres from the wrist.
fn slab(length: f32) -> impl Iterator<Item = Capsule> {
    (-6..=6).map(move |rib| ([2.0, 0.0, rib as f32 * 0.3], [length - 1.4, 0.0, rib as f32 * 0.5], 1.4))
}

/// A palm, a thumb, and fingers that lie side by side.
fn hand(fingers: usize, radius: f32, pitch: f32) -> Vec<Capsule> {
    let finger = |index: usize| {
        let across = ((fingers - 1) as f32 / 2.0 - index as f32) * pitch;
        ([9.0, 0.0, across], [[17.0, 18.0, 17.2, 15.4][index], 0.0, across], radius)
    };
    slab(10.5).chain([FOREARM, THUMB]).chain((0..fingers).map(finger)).collect()
}

/// A hand whose fingers are each two parts that float clear of one another and of the palm.
fn jointed() -> Vec<Capsule> {
    let parts = [3.3, 1.1, -1.1, -3.3]
        .map(|z| [([11.9, 0.0, z], [13.6, 0.0, z], 0.85), ([15.9, 0.0, z], [18.0, 0.0, z], 0.85)]);
    slab(10.5).chain([FOREARM, THUMB]).chain(parts.into_iter().flatten()).collect()
}

impl Bare {
    /// The mannequin, with each joint turned about its own axes.
    fn mannequin(turn: impl Fn(Part) -> DQuat) -> Self {
        let mut asset = mannequin();
        let nodes: Vec<_> = asset.skins[0]
            .joints
            .iter()
            .map(|&node| (node, asset.nodes[node].name.parse::<Joint>().unwrap()))
            .collect();
        for &(node, joint) in nodes.iter().filter(|named| named.1.is_base()) {
            asset.nodes[node].rest.rotation *= turn(joint.part());
        }
        let world = Hierarchy::new(&asset.nodes).unwrap().world(&asset.rest_pose().locals);
        let truth: BTreeMap<_, _> =
            nodes.iter().map(|&(node, joint)| (joint, world[node].translation)).collect();
        let mut joints = truth.clone();
        joints.retain(|joint, _| !matches!(joint.part(), Part::Digit(..)));
        let hand_tips = Side::BOTH.map(|side| truth[&digit(side, Middle, Segment::Tip)]);
        let fit = Fit { joints, hand_tips, ..Fit::default() };
        Self { soup: Soup::of(&asset, &Budget::default()).unwrap(), fit, truth }
    }

    /// With so many degrees of bend in each knuckle.
    fn curled(degrees: f64) -> Self {
        Self::mannequin(|part| match part {
            Part::Digit(_, digit, segment)
                if digit.finger != Thumb && digit.finger.knuckles().contains(&segment) =>
            {
                DQuat::from_rotation_x(degrees.to_radians())
            }
            _ => DQuat::IDENTITY,
        })
    }

    /// One skin around some capsules for each hand, as a scan has it.
    fn cast(hands: [&[Capsule]; 2]) -> Self {
        const STEP: f32 = 0.25;
        let mut bare = Self::default();
        for (side, capsules) in Side::BOTH.into_iter().zip(hands) {
            let placed = |point: Vec3| (WRIST + point / 100.0) * vec3(side.sign() as f32, 1.0, 1.0);
            let outside = |point: Vec3| {
                let offsets = capsules.iter().map(|&(from, to, radius)| {
                    let (from, line) = (point - Vec3::from(from), Vec3::from(to) - Vec3::from(from));
                    let offset = from - line * (from.dot(line) / line.length_squared()).clamp(0.0, 1.0);
                    (offset.length() - radius, offset)
                });
                offsets.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
            };
            let is_inside = |cell: IVec3| outside((cell.as_vec3() + 0.5) * STEP).0 < 0.0;
            let cells = (-48..88)
                .flat_map(|x| (-28..28).flat_map(move |y| (-32..40).map(move |z| IVec3::new(x, y, z))));
            for (cell, axis) in
                cells.filter(|&cell| is_inside(cell)).flat_map(|cell| (0..6).map(move |axis| (cell, axis)))
            {
                let [out, u, v] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
                if !is_inside(if axis < 3 { cell + out } else { cell - out }) {
                    let (first, start) =
                        (if axis < 3 { cell + out } else { cell }, bare.soup.positions.len() as u32);
                    bare.soup.positions.extend([first, first + u, first + u + v, first + v].map(|corner| {
                        let (gap, offset) = outside(corner.as_vec3() * STEP);
                        placed(corner.as_vec3() * STEP - offset.normalize_or_zero() * gap)
                    }));
                    bare.soup
                        .triangles
                        .extend([[start, start + 1, start + 2], [start, start + 2, start + 3]]);
                }
            }
            let length = capsules.iter().map(|capsule| capsule.1[0] + capsule.2).fold(0.0, f32::max);
            bare.fit.joints.insert(Part::Hand(side).into(), placed(Vec3::ZERO).as_dvec3());
            bare.fit.hand_tips[side as usize] = placed(Vec3::X * length).as_dvec3();
        }
        bare
    }

    fn found_with(&self, pinned: &[Joint]) -> Fit {
        let mut fit = self.fit.clone();
        find_fingers(&self.soup, &mut fit, pinned, &Budget::default()).unwrap();
        fit
    }

    fn found(&self) -> Fit {
        self.found_with(&[])
    }

    /// Checks that all ten digits are found, with no joint farther from its place than so many metres.
    #[track_caller]
    fn assert_found_within(&self, most: f64) {
        let fit = self.found();
        for side in Side::BOTH {
            assert_eq!(digits(&fit, side), Finger::ALL);
        }
        for (joint, place) in fit.joints {
            let error = place.distance(self.truth[&joint]);
            assert!(error < most, "{joint} is {error} m off");
        }
    }

    fn move_wrists(&mut self, outward: f64) {
        for side in Side::BOTH {
            self.fit.joints.get_mut(&Part::Hand(side).into()).unwrap().x += outward * side.sign();
        }
    }
}

fn digits(fit: &Fit, side: Side) -> Vec<Finger> {
    Finger::ALL
        .into_iter()
        .filter(|&finger| fit.joints.contains_key(&digit(side, finger, Segment::Tip)))
        .collect()
}

#[test]
fn straight_and_curled_fingers_are_found() {
    for degrees in [0.0, 15.0, 30.0, 45.0] {
        Bare::curled(degrees).assert_found_within(0.016);
    }
}

#[test]
fn a_fist_gets_no_fingers() {
    let fist = Bare::curled(85.0);
    assert_eq!(fist.found(), fist.fit);
}

#[test]
fn the_palm_may_face_any_way() {
    for eighths in 1..8 {
        let roll = |side: Side| DQuat::from_rotation_y(side.sign() * f64::from(eighths * 45).to_radians());
        Bare::mannequin(|part| if let Part::Hand(side) = part { roll(side) } else { DQuat::IDENTITY })
            .assert_found_within(0.016);
    }
}

#[test]
fn a_coarse_or_torn_mesh_will_do() {
    let mut coarse = Bare::curled(10.0);
    coarse.soup.positions.iter_mut().for_each(|point| *point = (*point / 0.006).round() * 0.006);
    coarse.assert_found_within(0.02);
    let mut torn = Bare::curled(10.0);
    torn.soup.triangles =
        (0..).zip(torn.soup.triangles).filter(|(index, _)| index % 17 != 0).map(|kept| kept.1).collect();
    torn.assert_found_within(0.02);
}

#[test]
fn a_thigh_or_a_staff_is_not_part_of_the_hand() {
    let mut bare = Bare::curled(20.0);
    let (wrist, start) = (bare.truth[&Part::Hand(Left).into()].as_vec3(), bare.soup.positions.len() as u32);
    for end in [-0.6, 0.6] {
        let ring = (0..8).map(|step| (step as f32 * 45.0).to_radians().sin_cos());
        bare.soup.positions.extend(ring.map(|(x, y)| wrist + vec3(0.1 + 0.02 * x, 0.02 * y - 0.03, end)));
    }
    let sides = (0..8).flat_map(|at| [[at, (at + 1) % 8, at + 8], [(at + 1) % 8, (at + 1) % 8 + 8, at + 8]]);
    bare.soup.triangles.extend(sides.map(|corners| corners.map(|corner| start + corner)));
    assert_eq!(bare.found(), Bare::curled(20.0).found());
}

#[test]
fn the_hands_are_exact_mirror_images_in_any_unit() {
    let mut bare = Bare::curled(15.0);
    let metres = bare.found();
    for (joint, place) in metres.joints.iter().filter(|joint| matches!(joint.0.part(), Part::Digit(..))) {
        assert_eq!(metres.joints[&joint.mirrored()], *place * DVec3::new(-1.0, 1.0, 1.0));
    }
    bare.soup.positions.iter_mut().for_each(|point| *point *= 1000.0);
    bare.fit.joints.values_mut().chain(&mut bare.fit.hand_tips).for_each(|point| *point *= 1000.0);
    let millimetres = bare.found();
    assert!(
        metres.joints.iter().all(|(joint, place)| place.distance(millimetres.joints[joint] / 1000.0) < 1e-3)
    );
}

#[test]
fn a_wrist_that_is_clearly_off_is_moved_unless_it_is_pinned() {
    let (wrist, knuckle) = (Part::Hand(Left).into(), digit(Left, Index, Segment::Proximal));
    for outward in [-0.04, 0.04, 0.09] {
        let mut bare = Bare::curled(0.0);
        bare.move_wrists(outward);
        bare.assert_found_within(0.018);
        bare.fit.joints.insert(knuckle, DVec3::ONE);
        let fit = bare.found_with(&[wrist, knuckle]);
        assert_eq!([fit.joints[&wrist], fit.joints[&knuckle]], [bare.fit.joints[&wrist], DVec3::ONE]);
    }
}

#[test]
fn each_kind_of_hand_gets_the_digits_that_it_has() {
    let kinds: [(&str, Vec<Capsule>, &[Finger]); 9] = [
        ("fused", hand(4, 1.1, 1.9), &[Thumb, Index, Middle, Ring, Pinky]),
        ("in parts", jointed(), &Finger::ALL),
        ("four digits", hand(3, 1.2, 2.9), &[Thumb, Index, Middle, Ring]),
        ("three digits", hand(2, 1.4, 4.0), &[Thumb, Index, Middle]),
        ("mitten", slab(18.0).chain([FOREARM, THUMB]).collect(), &[Thumb, Index]),
        ("paddle", slab(18.0).chain([FOREARM]).collect(), &[Index]),
        ("stump", vec![FOREARM, ([0.0; 3], [12.0, 0.0, 0.0], 2.6)], &[]),
        ("ball", vec![FOREARM, ([5.0, 0.0, 0.0], [5.1, 0.0, 0.0], 5.5)], &[]),
        ("disc", slab(8.0).chain([FOREARM]).collect(), &[]),
    ];
    for (kind, capsules, expected) in kinds {
        let fit = Bare::cast([&capsules; 2]).found();
        assert_eq!([digits(&fit, Left), digits(&fit, Right)], [expected; 2], "{kind}");
        let tips = expected.iter().map(|&finger| fit.joints[&digit(Left, finger, Segment::Tip)].z);
        assert!(tips.is_sorted_by(|a, b| a > b), "{kind}");
    }
}

#[test]
fn a_hand_lends_no_fingers_to_a_mitten() {
    let mitten: Vec<Capsule> = slab(19.0).chain([FOREARM, THUMB]).collect();
    let fit = Bare::cast([&hand(4, 0.9, 2.2), &mitten]).found();
    assert_eq!([digits(&fit, Left), digits(&fit, Right)], [&Finger::ALL[..], &[Thumb, Index]]);
}

#[test]
fn nonsense_adds_nothing() {
    let whole = Bare::curled(0.0);
    let wrist = whole.truth[&Part::Hand(Left).into()];
    for tip in [wrist, wrist + 1e-12, wrist + 1e-3, DVec3::splat(1e30), DVec3::INFINITY, DVec3::NAN] {
        let mut bare = whole.clone();
        bare.fit.hand_tips = [tip, tip * DVec3::new(-1.0, 1.0, 1.0)];
        assert_eq!(bare.found().joints, whole.fit.joints, "{tip}");
    }
    assert_eq!(Bare { soup: Soup::default(), ..whole.clone() }.found(), whole.fit);
    assert_eq!(Bare { fit: Fit::default(), ..whole }.found(), Fit::default());
}

#[test]
fn it_can_be_cancelled() {
    let (mut bare, budget) = (Bare::curled(0.0), Budget::default());
    budget.canceller().cancel();
    assert!(find_fingers(&bare.soup, &mut bare.fit, &[], &budget).is_err());
}
