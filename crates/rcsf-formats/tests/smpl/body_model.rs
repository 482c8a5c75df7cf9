//! A small model of our own in the real layout: a triangle round each joint.

use glam::{DAffine3, DQuat, DVec3};
use rcsf_formats::ReadOptions;
use rcsf_scene::{Asset, Budget, ErrorKind, NodeId, Report, Result, rotation_angle};
use rcsf_skeleton::Standard;

use crate::fixture::*;

const CORNERS: [DVec3; 3] =
    [DVec3::new(0.02, 0.0, 0.01), DVec3::new(-0.02, 0.0, 0.01), DVec3::new(0.0, 0.0, -0.02)];
const HAND_MEAN: f64 = 0.125;

struct Model {
    parents: Vec<Option<usize>>,
    template: Vec<DVec3>,
}

impl Model {
    fn new(standard: &str) -> Self {
        let parents: Vec<_> =
            Standard::named(standard).unwrap().joints.iter().map(|joint| joint.parent).collect();
        let body = read(&amass(parents.len())).0;
        let rest = body.check(&Budget::default()).unwrap().world(&body.rest_pose().locals);
        let around = |joint: &DAffine3| {
            CORNERS.map(|corner| 0.9 * joint.translation + corner - DVec3::new(0.01, 1.1, -0.03))
        };
        Self { parents, template: rest.iter().flat_map(around).collect() }
    }

    /// The first shape makes it taller, and the second wider.
    fn shaped(&self, [tall, wide]: [f64; 2]) -> Vec<DVec3> {
        self.template
            .iter()
            .map(|point| *point * DVec3::new(1.0 + 0.05 * wide, 1.0 + 0.1 * tall, 1.0))
            .collect()
    }

    fn weight(&self, vertex: usize, joint: usize) -> f64 {
        let own = vertex / 3;
        0.75 * f64::from(joint == own) + 0.25 * f64::from(joint == self.parents[own].unwrap_or(own))
    }

    fn arrays(&self) -> Arrays {
        let (joints, count) = (self.parents.len(), self.template.len());
        let table = |rows: usize, width: usize, value: &dyn Fn(usize, usize) -> f64| {
            array(
                &[rows, width],
                &(0..rows * width).map(|at| value(at / width, at % width)).collect::<Vec<_>>(),
            )
        };
        let directions = self.template.iter().flat_map(|p| [0.0, 0.05 * p.x, 0.1 * p.y, 0.0, 0.0, 0.0]);
        let tree = self.parents.iter().map(|parent| parent.map_or(u32::MAX, |parent| parent as u32));
        let hand = || table(45, 45, &|row, column| f64::from(row + 1 == column));
        vec![
            ("v_template", array(&[count, 3], &flat(&self.template))),
            ("shapedirs", array(&[count, 3, 2], &directions.collect::<Vec<_>>())),
            ("J_regressor", table(joints, count, &|joint, vertex| f64::from(vertex / 3 == joint) / 3.0)),
            ("weights", table(count, joints, &|vertex, joint| self.weight(vertex, joint))),
            (
                "kintree_table",
                raw("<u4", false, &[2, joints], tree.chain(0..joints as u32).flat_map(u32::to_le_bytes)),
            ),
            ("f", raw("<u4", false, &[joints, 3], (0..count as u32).flat_map(u32::to_le_bytes))),
            (
                "posedirs",
                raw("<f4", false, &[count, 3, 9 * (joints - 1)], vec![0; count * 108 * (joints - 1)]),
            ),
            ("hands_meanl", array(&[45], &[HAND_MEAN; 45])),
            ("hands_meanr", array(&[45], &[-HAND_MEAN; 45])),
            ("hands_componentsl", hand()),
            ("hands_componentsr", hand()),
        ]
    }

    /// The model's own equations, in the file's world.
    fn skinned(&self, betas: [f64; 2], frame: usize) -> Vec<DVec3> {
        let (points, poses) = (self.shaped(betas), poses(self.parents.len()));
        let mut moves: Vec<DAffine3> = Vec::new();
        for (joint, parent) in self.parents.iter().enumerate() {
            let (pivot, turn) =
                (points[3 * joint..][..3].iter().sum::<DVec3>() / 3.0, turn(&poses, frame, joint));
            let own = DAffine3::from_rotation_translation(turn, pivot - turn * pivot);
            moves.push(parent.map_or(own, |parent| moves[parent] * own));
        }
        let moved = |(vertex, point): (usize, &DVec3)| {
            let shares = moves
                .iter()
                .enumerate()
                .map(|(j, own)| self.weight(vertex, j) * own.transform_point3(*point));
            shares.sum::<DVec3>() + DVec3::from_slice(&trans()[3 * frame..])
        };
        points.iter().enumerate().map(moved).collect()
    }
}

fn read_on(model: &Arrays, arrays: &Arrays) -> Result<(Asset, Report)> {
    try_read(arrays, ReadOptions { body_model: Some(&npz(model)), ..ReadOptions::default() })
}

#[test]
fn the_mesh_moves_as_the_model_s_equations_say_and_the_poses_come_back() {
    for standard in ["smpl", "smplh", "smplx"] {
        let model = Model::new(standard);
        let joints = model.parents.len();
        let (asset, report) = read_on(&model.arrays(), &amass(joints)).unwrap();
        assert!(report.has("pose-correctives-dropped") && !report.has("approximate-body"));
        let vertices = &asset.meshes[0].primitives[0].vertices;
        assert_eq!(vertices.positions.iter().map(|point| point.y).reduce(f32::min), Some(0.0));
        for frame in 0..FRAMES {
            let world = asset.check(&Budget::default()).unwrap().world(&pose(&asset, frame));
            let found = asset.deform(NodeId(joints), vertices, &world, &[]).positions;
            let wanted: Vec<DVec3> = model.skinned([0.5, -1.25], frame).into_iter().map(upright).collect();
            assert_close(
                &flat(&found.iter().map(|point| point.as_dvec3()).collect::<Vec<_>>()),
                &flat(&wanted),
            );
        }
        let (file, _) = write(&asset, "a.npz").unwrap();
        assert_close(&numbers_of(&file, "trans"), &trans());
        assert_close(&numbers_of(&file, "poses"), &poses(joints));
    }
}

#[test]
fn the_mean_hand_is_added_only_where_the_file_counts_from_it() {
    let (model, all) = (Model::new("smplh").arrays(), poses(52));
    let own = DVec3::from_slice(&all[66..]);
    let flag = |flat: u8| vec![("flat_hand_mean", raw("|b1", false, &[], [flat]))];
    let with_hand = |hand: Vec<u8>| {
        let parts = vec![("global_orient", columns(&all, 0..3)), ("body_pose", columns(&all, 3..66))];
        changed(changed(amass(52), &["poses"], parts), &[], vec![("left_hand_pose", hand)])
    };
    let cases = [
        (amass(52), own),
        (changed(amass(52), &[], flag(0)), own + HAND_MEAN),
        (with_hand(columns(&all, 66..111)), own + HAND_MEAN),
        (changed(with_hand(columns(&all, 66..111)), &[], flag(1)), own),
        (with_hand(columns(&all, 66..78)), DVec3::new(0.0, own.x, own.y) + HAND_MEAN),
    ];
    for (case, (arrays, wanted)) in cases.iter().enumerate() {
        let found = pose(&read_on(&model, arrays).unwrap().0, 0)[22].rotation;
        assert!(rotation_angle(found, DQuat::from_scaled_axis(*wanted)) < 1e-6, "case {case}");
        assert_eq!(read(arrays).1.has("hand-model-missing"), *wanted != own, "case {case}");
    }
    assert_eq!(data_of(&write(&read(&cases[1].0).0, "a.npz").unwrap().0, "flat_hand_mean"), [0]);
}

#[test]
fn a_model_that_does_not_fit_is_reported_or_refused() {
    let smpl = Model::new("smpl").arrays();
    let longer = changed(amass(52), &[], vec![("betas", array(&[3], &[0.0, 0.0, 1.0]))]);
    let (asset, report) = read_on(&smpl, &longer).unwrap();
    assert!(
        asset.skins[0].joints.len() == 24 && report.has("joints-not-in-model") && report.has("betas-unused")
    );
    assert_refused(read_on(&smpl, &amass(55)), ErrorKind::InvalidOption, "Give a SMPL-X model");
    assert_refused(try_read(&smpl, ReadOptions::default()), ErrorKind::NoMotion, "--body-model");
    let faults = [
        ("J_regressor", raw("|O", false, &[], []), ErrorKind::Unsupported, "named J_regressor"),
        ("weights", array(&[1, 24], &[0.0; 24]), ErrorKind::Unsupported, "weights: its shape is (1, 24)"),
        ("kintree_table", array(&[2, 24], &[0.0; 48]), ErrorKind::Unsupported, "not those of SMPL"),
        ("f", array(&[1, 3], &[0.0, 1.0, 72.0]), ErrorKind::Corrupt, "the body model: f: a face"),
    ];
    for (key, bytes, kind, words) in faults {
        assert_refused(read_on(&changed(smpl.clone(), &[], vec![(key, bytes)]), &amass(24)), kind, words);
    }
}
