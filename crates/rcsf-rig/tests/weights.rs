//! Skin weights for bare meshes, on bodies made of tubes and balls.

use std::f32::consts::{PI, TAU};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use glam::{DQuat, DVec3, Vec3, vec3};
use rcsf_humanoid::{Humanoid, JointMap, identify};
use rcsf_motion::Rig;
use rcsf_rig::autorig::{Bone, Fit, Lie, Likeness, Reference, Soup, weigh};
use rcsf_rig::mannequin;
use rcsf_scene::{Asset, Budget, ErrorKind, Influences, Report};
use rcsf_skeleton::{Joint, Part, Side};

const AROUND: u32 = 16;

/// A mesh that is being made, and its bones.
#[derive(Clone, Default)]
struct Figure {
    soup: Soup,
    bones: Vec<Bone>,
}

impl Figure {
    /// A trunk, a head, and limbs that hang 2 mm from it and from each other.
    fn standing() -> Self {
        let mut figure = Self::default();
        let spine =
            [("Hips", 0.95), ("Spine", 1.1), ("Chest", 1.25), ("Neck", 1.47), ("Head", 1.57), ("", 1.76)];
        figure.chain(&spine, 0.0);
        figure.tube(vec3(0.0, 0.92, 0.0), vec3(0.0, 1.76, 0.0), |along| match along {
            ..0.64 => 0.15,
            ..0.76 => 0.05,
            _ => 0.09,
        });
        for (side, sign) in [("Left", 1.0), ("Right", -1.0)] {
            let arm = [("UpperArm", 1.42), ("LowerArm", 1.15), ("Hand", 0.9), ("", 0.75)];
            let leg = [("UpperLeg", 0.9), ("LowerLeg", 0.5), ("Foot", 0.1), ("", 0.02)];
            for (limb, x, radius) in [(arm, 0.187, 0.035), (leg, 0.076, 0.075)] {
                figure.chain(&limb.map(|(name, y)| (format!("{side}{name}"), y)), sign * x);
                figure.tube(vec3(sign * x, limb[0].1, 0.0), vec3(sign * x, limb[3].1, 0.0), |_| radius);
            }
        }
        figure
    }

    /// Upright bones between some heights.
    fn chain(&mut self, joints: &[(impl AsRef<str>, f32)], x: f32) {
        for pair in joints.windows(2) {
            let joint: Joint = pair[0].0.as_ref().parse().unwrap();
            let parent = joint.parent_among(|other| self.bones.iter().any(|bone| bone.joint == other));
            let [start, end] = [0, 1].map(|end| vec3(x, pair[end].1, 0.0).as_dvec3());
            let parent = self.bones.iter().position(|bone| Some(bone.joint) == parent);
            self.bones.push(Bone { joint, parent, start, end });
        }
    }

    /// A surface around a line, with `rings` spans along it.
    fn lathe(&mut self, [from, to]: [Vec3; 2], rings: u32, shape: impl Fn(f32) -> [f32; 2]) -> Range<usize> {
        let (first, axis) = (self.soup.positions.len(), (to - from).normalize());
        let across = axis.cross(Vec3::Z).normalize();
        for (ring, step) in (0..=rings).flat_map(|ring| (0..AROUND).map(move |step| (ring, step))) {
            let ([along, radius], turn) =
                (shape(ring as f32 / rings as f32), TAU * step as f32 / AROUND as f32);
            let out = across * turn.cos() + axis.cross(across) * turn.sin();
            self.soup.positions.push(from.lerp(to, along) + out * radius);
            let [a, b] = [step, (step + 1) % AROUND].map(|step| first as u32 + ring * AROUND + step);
            let quad = [[a, b, b + AROUND], [a, b + AROUND, a + AROUND]];
            self.soup.triangles.extend(quad.into_iter().filter(|_| ring < rings));
        }
        first..self.soup.positions.len()
    }

    /// Open at both ends.
    fn tube(&mut self, from: Vec3, to: Vec3, radius: impl Fn(f32) -> f32) -> Range<usize> {
        self.lathe([from, to], 40, |along| [along, radius(along)])
    }

    fn ball(&mut self, middle: Vec3, radius: f32) -> Range<usize> {
        let poles = [middle - Vec3::Y * radius, middle + Vec3::Y * radius];
        self.lathe(poles, 8, |along| [(1.0 - (PI * along).cos()) / 2.0, radius * (PI * along).sin()])
    }

    /// The vertices of the trunk, the left arm and leg, and the right ones.
    fn parts() -> [Range<usize>; 5] {
        [0, 1, 2, 3, 4].map(|part| part * 41 * AROUND as usize..(part + 1) * 41 * AROUND as usize)
    }

    fn weighed(&self) -> Skin {
        let influences = weigh(&self.soup, &self.bones, &Budget::default()).unwrap();
        Skin::of(&self.soup, influences, self.bones.iter().map(|bone| bone.joint.to_string()).collect())
    }
}

/// Weights that are known to be sound, and the name of each slot.
struct Skin(Influences, Vec<String>);

impl Skin {
    fn of(soup: &Soup, influences: Influences, names: Vec<String>) -> Self {
        assert_eq!([influences.slots.len(), influences.weights.len()], [soup.positions.len(); 2]);
        assert!(influences.slots.as_flattened().iter().all(|&slot| usize::from(slot) < names.len()));
        for weights in &influences.weights {
            assert!(weights.iter().all(|weight| (0.0..=1.0).contains(weight)), "{weights:?}");
            assert!((weights.iter().sum::<f32>() - 1.0).abs() < 1e-5, "{weights:?}");
        }
        Self(influences, names)
    }

    /// A vertex's weight on the slots whose names pass a test.
    fn sum(&self, vertex: usize, counts: impl Fn(&str) -> bool) -> f32 {
        let pairs = self.0.slots[vertex].iter().zip(self.0.weights[vertex]);
        pairs.filter(|pair| counts(&self.1[usize::from(*pair.0)])).map(|pair| pair.1).sum()
    }

    /// The least and the greatest weight that some vertices have on the joints with a word in their names.
    fn range(&self, vertices: impl IntoIterator<Item = usize>, word: &str) -> [f32; 2] {
        let weights: Vec<f32> =
            vertices.into_iter().map(|at| self.sum(at, |name| name.contains(word))).collect();
        [f32::min, f32::max].map(|pick| weights.iter().copied().reduce(pick).unwrap())
    }

    /// The greatest difference in any joint's weight between one vertex and one of another skin.
    fn apart(&self, vertex: usize, other: &Self, theirs: usize) -> f32 {
        let differs =
            |own: &String| self.sum(vertex, |name| name == own) - other.sum(theirs, |name| name == own);
        self.1.iter().map(differs).map(f32::abs).fold(0.0, f32::max)
    }

    fn most_apart(&self, other: &Self, vertices: Range<usize>) -> f32 {
        vertices.map(|vertex| self.apart(vertex, other, vertex)).fold(0.0, f32::max)
    }
}

#[test]
fn loose_pieces_move_rigidly_and_leave_the_body_alone() {
    let (bare, mut figure) = (Figure::standing(), Figure::standing());
    let eyes = [-0.03, 0.03].map(|x| figure.ball(vec3(x, 1.66, 0.075), 0.012));
    let button = figure.ball(vec3(0.0, 1.235, 0.154), 0.006);
    let floating = figure.ball(vec3(0.6, 0.8, 0.1), 0.02);
    let skin = figure.weighed();
    assert!(skin.most_apart(&bare.weighed(), 0..bare.soup.positions.len()) < 1e-3);
    for piece in eyes.iter().chain([&button, &floating]) {
        assert!(piece.clone().all(|vertex| skin.apart(vertex, &skin, piece.start) < 1e-6));
    }
    assert!(skin.range(eyes.into_iter().flatten(), "Head")[0] > 0.999);
    assert!(skin.range(floating, "LeftHand")[0] > 0.5);
    let distance = |&vertex: &usize| figure.soup.positions[vertex].distance(vec3(0.0, 1.235, 0.15));
    let beneath = (0..bare.soup.positions.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap();
    assert!(skin.apart(button.start, &skin, beneath) < 0.05);
}

#[test]
fn dirty_geometry_is_weighed_as_clean_geometry_is() {
    let (clean, mut figure) = (Figure::standing(), Figure::standing());
    let (Soup { positions, triangles, .. }, count) = (&mut figure.soup, clean.soup.positions.len() as u32);
    positions.extend([vec3(9.0, 9.0, 9.0), positions[100] * 1.01]);
    triangles.drain(200..204);
    triangles.iter_mut().step_by(3).for_each(|corners| corners.reverse());
    triangles.extend([[5, 5, 6], [7, 7, 7], [100, 101, count + 1], triangles[0]]);
    assert!(figure.weighed().most_apart(&clean.weighed(), 0..count as usize) < 0.2);
}

#[test]
fn no_weight_crosses_a_gap_of_two_millimetres() {
    let mut figure = Figure::standing();
    let [trunk, left_arm, left_leg, _, right_leg] = Figure::parts();
    for shift in [DVec3::ZERO, DVec3::new(0.02, 0.015, -0.01)] {
        figure
            .bones
            .iter_mut()
            .for_each(|bone| (bone.start, bone.end) = (bone.start + shift, bone.end + shift));
        let skin = figure.weighed();
        let ribs = trunk.clone().filter(|&vertex| figure.soup.positions[vertex].y < 1.22);
        assert!(skin.range(ribs, "Arm")[1] < 0.01);
        assert!(skin.range(left_leg.clone().chain(right_leg.clone()), "Hand")[1] < 0.01);
        assert!(
            skin.range(left_leg.clone(), "Right")[1] < 0.01
                && skin.range(right_leg.clone(), "Left")[1] < 0.01
        );
        assert!(
            skin.range(left_arm.clone().filter(|&at| figure.soup.positions[at].y < 1.3), "Left")[0] > 0.99
        );
    }
}

#[test]
fn a_thin_finger_does_not_pull_a_thick_one() {
    let mut figure = Figure::standing();
    let fingers = [("Index", 0.175, 0.012), ("Middle", 0.195, 0.006)].map(|(finger, x, radius)| {
        let joints = [("Proximal", 0.75), ("Intermediate", 0.72), ("Distal", 0.69), ("Tip", 0.66)];
        figure.chain(&joints.map(|(segment, y)| (format!("Left{finger}{segment}"), y)), x);
        figure.tube(vec3(x, 0.75, 0.0), vec3(x, 0.66, 0.0), |_| radius)
    });
    let (skin, [index, middle]) = (figure.weighed(), fingers);
    assert!(skin.range(index.clone(), "Middle")[1] < 0.01 && skin.range(middle, "Index")[1] < 0.01);
    assert!(skin.range([index.end - 1], "IndexDistal")[0] > 0.9);
}

#[test]
fn doubled_vertices_get_equal_weights() {
    let (whole, mut split) = (Figure::standing(), Figure::standing());
    split.soup.positions = whole.soup.corners().flatten().collect();
    split.soup.triangles =
        (0..whole.soup.triangles.len() as u32).map(|at| [0, 1, 2].map(|corner| 3 * at + corner)).collect();
    let (before, after) = (whole.weighed(), split.weighed());
    let mut corners = whole.soup.triangles.as_flattened().iter().enumerate();
    assert!(corners.all(|(double, &vertex)| after.apart(double, &before, vertex as usize) < 1e-4));
}

#[test]
fn a_lined_skirt_moves_as_one_and_blends_between_the_legs() {
    let mut figure = Figure::standing();
    figure
        .soup
        .triangles
        .retain(|corners| ![1, 3].iter().any(|&arm| Figure::parts()[arm].contains(&(corners[0] as usize))));
    figure.bones.iter_mut().filter(|bone| bone.start.x.abs() > 0.1).for_each(|bone| {
        (bone.start.x, bone.end.x) = (3.0 * bone.start.x, 3.0 * bone.end.x);
    });
    let [lining, outer] = [0.16, 0.163]
        .map(|waist| figure.tube(vec3(0.0, 1.0, 0.0), vec3(0.0, 0.55, 0.0), |along| waist + 0.08 * along));
    let skin = figure.weighed();
    assert!(lining.zip(outer.clone()).all(|(a, b)| skin.apart(a, &skin, b) < 0.03));
    let hem: Vec<usize> = outer.rev().take(AROUND as usize).collect();
    let left = |vertex: usize| skin.range([vertex], "Left")[0];
    assert!(hem.windows(2).all(|pair| (left(pair[0]) - left(pair[1])).abs() < 0.35));
    assert!(skin.range(hem, "Left")[1] > 0.9);
}

#[test]
fn long_hair_follows_the_head_and_the_ball_of_a_joint_its_bone() {
    let mut figure = Figure::standing();
    let hair = figure.tube(vec3(0.0, 1.75, -0.1), vec3(0.0, 1.35, -0.19), |_| 0.02);
    let ball = figure.ball(vec3(0.187, 1.15, 0.0), 0.04);
    let skin = figure.weighed();
    assert!(skin.range(hair, "Head")[0] > 0.999 && skin.range(ball, "LeftLowerArm")[0] > 0.999);
}

#[test]
fn the_unit_changes_nothing() {
    let metres = Figure::standing();
    let skin = metres.weighed();
    assert_eq!(skin.0, metres.weighed().0);
    for scale in [100.0, 0.0254] {
        let mut figure = metres.clone();
        figure.soup.positions.iter_mut().for_each(|point| *point *= scale as f32);
        figure
            .bones
            .iter_mut()
            .for_each(|bone| (bone.start, bone.end) = (bone.start * scale, bone.end * scale));
        assert!(figure.weighed().most_apart(&skin, 0..figure.soup.positions.len()) < 1e-4);
    }
}

#[test]
fn a_dense_mesh_gets_the_weights_of_a_coarse_one_without_steps() {
    let [(coarse, few), (dense, many)] = [80, 2000].map(|rings| {
        let mut figure = Figure::default();
        figure.chain(&[("LeftUpperLeg", 0.9), ("LeftLowerLeg", 0.5), ("", 0.1)], 0.0);
        figure.lathe([vec3(0.0, 0.9, 0.0), vec3(0.0, 0.1, 0.0)], rings, |along| [along, 0.06]);
        (figure.weighed(), rings as usize)
    });
    let ring = AROUND as usize;
    assert!((0..=few).all(|at| coarse.apart(at * ring, &dense, at * ring * many / few) < 0.05));
    assert!((0..many).all(|at| dense.apart(at * ring, &dense, (at + 1) * ring) < 0.02));
}

#[test]
fn it_stops_at_whichever_stage_it_is_cancelled_in() {
    let (figure, stages) = (Figure::standing(), Arc::new(Mutex::new(Vec::<String>::new())));
    let heard = Arc::clone(&stages);
    let listening =
        Budget::default().with_progress(move |progress| heard.lock().unwrap().push(progress.stage.into()));
    weigh(&figure.soup, &figure.bones, &listening).unwrap();
    let mut stages = stages.lock().unwrap().clone();
    stages.dedup();
    assert!(stages.len() >= 5);
    for stage in stages {
        let budget = Budget::default();
        let cancel = budget.canceller();
        let budget = budget.with_progress(move |progress| {
            if progress.stage == stage {
                cancel.cancel();
            }
        });
        assert_eq!(weigh(&figure.soup, &figure.bones, &budget).unwrap_err().kind(), ErrorKind::Cancelled);
    }
}

#[test]
fn senseless_input_is_weighed_or_refused() {
    let spoilt = |change: fn(&mut Figure)| {
        let mut figure = Figure::standing();
        change(&mut figure);
        figure
    };
    let refused: [fn(&mut Figure); 5] = [
        |figure| figure.bones.clear(),
        |figure| figure.bones[3].end.x = f64::NAN,
        |figure| figure.bones[1].parent = Some(9),
        |figure| figure.soup.positions[0].x = f32::INFINITY,
        |figure| figure.soup.triangles[0][0] = u32::MAX,
    ];
    for figure in refused.map(spoilt) {
        assert!(weigh(&figure.soup, &figure.bones, &Budget::default()).is_err());
    }
    let weighed: [fn(&mut Figure); 6] = [
        |figure| figure.soup = Soup::default(),
        |figure| figure.soup.triangles.clear(),
        |figure| figure.soup.positions.fill(Vec3::ONE),
        |figure| figure.soup.positions[40] = Vec3::splat(1e30),
        |figure| figure.bones.iter_mut().for_each(|bone| bone.end = bone.start),
        |figure| {
            (figure.soup.triangles.iter_mut().zip(0..))
                .for_each(|(corners, at)| corners[2] = at * 7919 % 3000)
        },
    ];
    for figure in weighed.map(spoilt) {
        figure.weighed();
    }
}

/// The mannequin, as a reference.
struct Model {
    asset: Asset,
    body: Humanoid,
    map: JointMap,
}

impl Model {
    fn new() -> Self {
        let (asset, map) = (mannequin(), JointMap::default());
        let body = identify(&asset, &map, &Budget::default(), &mut Report::default()).unwrap();
        Self { asset, body, map }
    }

    fn reference(&self) -> Reference<'_> {
        let rig = Rig { name: "mannequin", asset: &self.asset, body: &self.body, map: &self.map };
        Reference::of(rig, &Budget::default()).unwrap()
    }

    fn soup(&self) -> Soup {
        Soup::of(&self.asset, &Budget::default()).unwrap()
    }

    fn own_skin(&self) -> Skin {
        let names = self.asset.skins[0].joints.iter().map(|&node| self.asset.nodes[node].name.clone());
        Skin(self.asset.meshes[0].primitives[0].vertices.influences[0].clone(), names.collect())
    }

    fn skin(&self, soup: &Soup, likeness: Likeness) -> Skin {
        let names = likeness.joints.iter().map(|&node| self.asset.nodes[node].name.clone());
        Skin::of(soup, likeness.influences, names.collect())
    }
}

fn mean_apart(a: &Skin, b: &Skin) -> f32 {
    (0..a.0.slots.len()).map(|vertex| a.apart(vertex, b, vertex)).sum::<f32>() / a.0.slots.len() as f32
}

#[test]
fn a_body_of_another_pose_size_and_build_takes_the_references_weights_and_skeleton() {
    let (model, mut other, budget) = (Model::new(), Model::new(), Budget::default());
    for side in Side::BOTH {
        let [arm, shin] =
            [Part::UpperArm(side), Part::LowerLeg(side)].map(|part| model.body.node(part).unwrap());
        let (own, rest) = (model.body.t_pose()[arm].rotation, &mut other.asset.nodes[arm].rest);
        rest.rotation *= own.conjugate() * DQuat::from_rotation_z(-0.8 * side.sign()) * own;
        other.asset.nodes[shin].rest.translation *= 1.1;
    }
    let (mut soup, world) = (other.soup(), other.body.hierarchy().world(&other.asset.rest_pose().locals));
    soup.positions.iter_mut().for_each(|point| *point *= 100.0);
    let found = model
        .body
        .joints()
        .filter(|(joint, _)| joint.twist().is_none() && !matches!(joint.part(), Part::Eye(_) | Part::Jaw));
    let joints = found.map(|(joint, found)| (joint, 100.0 * world[found.node].translation)).collect();
    let fit = Fit { joints, crown: DVec3::Y * 175.0, hand_tips: [DVec3::ZERO; 2] };

    let likeness = model.reference().transfer(&soup, &fit, &budget).unwrap();
    for (joint, found) in model.body.joints() {
        let (got, wanted) = (likeness.world[found.node], world[found.node]);
        assert!(got.translation.distance(100.0 * wanted.translation) < 1.5, "{joint}");
        assert!(got.matrix3.abs_diff_eq(wanted.matrix3, 0.15), "{joint}");
    }
    let apart = mean_apart(&model.skin(&soup, likeness), &model.own_skin());
    assert!(apart < 0.15, "{apart}");
    assert_eq!(model.reference().lie_of(&soup, &budget).unwrap(), Lie::Apart);
    assert_eq!(model.reference().lie_of(&other.soup(), &budget).unwrap(), Lie::Around);
}

#[test]
fn the_references_own_surface_gets_its_weights_back() {
    let (model, budget) = (Model::new(), Budget::default());
    let (reference, soup) = (model.reference(), model.soup());
    assert_eq!(reference.lie_of(&soup, &budget).unwrap(), Lie::On);
    let apart = mean_apart(&model.skin(&soup, reference.dress(&soup, &budget).unwrap()), &model.own_skin());
    assert!(apart < 0.02, "{apart}");
}

#[test]
fn clothing_follows_the_body_beneath_it() {
    let (model, budget, mut clothes) = (Model::new(), Budget::default(), Figure::default());
    let at = |part: Part| model.body.t_pose()[model.body.node(part).unwrap()].position.as_vec3();
    let [shoulder, wrist] = [Part::UpperArm(Side::Left), Part::Hand(Side::Left)].map(at);
    let (reference, sleeve) = (model.reference(), clothes.tube(shoulder.lerp(wrist, 0.2), wrist, |_| 0.06));
    assert_eq!(reference.lie_of(&clothes.soup, &budget).unwrap(), Lie::On);
    let skirt = clothes.tube(vec3(0.0, 1.0, 0.0), vec3(0.0, 0.5, 0.0), |along| 0.17 + 0.2 * along);
    assert_eq!(reference.lie_of(&clothes.soup, &budget).unwrap(), Lie::Around);

    let likeness = reference.dress(&clothes.soup, &budget).unwrap();
    assert_eq!(likeness.world, model.body.hierarchy().world(&model.asset.rest_pose().locals));
    let skin = model.skin(&clothes.soup, likeness);
    assert!(skin.range([sleeve.start], "LeftUpperArm")[0] > 0.8);
    assert!(skin.range([sleeve.end - 8 * AROUND as usize], "LeftLowerArm")[0] > 0.8);
    assert!(skin.range(skirt.clone(), "Arm")[1] < 0.01);
    let hem: Vec<usize> = skirt.rev().take(AROUND as usize).collect();
    assert!(hem.windows(2).all(|pair| skin.apart(pair[0], &skin, pair[1]) < 0.35));
    assert!(skin.range(hem.clone(), "Left")[1] > 0.6 && skin.range(hem, "Right")[1] > 0.6);
}
