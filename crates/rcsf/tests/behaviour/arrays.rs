//! Clips as arrays, in and out, and transforms in a caller's own space.

use bytemuck::cast;
use glam::{Quat, Vec3};
use rcsf::{
    Asset, Axis, Budget, ErrorKind, FrameOptions, Frames, Handedness, Limit, LoadOptions, Poses, Skeleton,
    Space,
};
use rcsf_scene::Transform;

use crate::kit::*;

/// Single precision, at a few metres from the origin.
const ROUNDING: f64 = 2e-5;

fn frames(asset: &Asset) -> Frames {
    asset.frames(&FrameOptions::default(), &Budget::default()).unwrap()
}

fn poses(frames: &Frames) -> Poses {
    Poses::new(frames.times.clone(), frames.rotations.clone(), frames.translations.clone())
}

fn farthest(a: &[[f32; 3]], b: &[[f32; 3]]) -> f64 {
    assert_eq!(a.len(), b.len());
    most(a.iter().zip(b).map(|(&a, &b)| f64::from(Vec3::from(a).distance(b.into()))))
}

#[test]
fn positions_are_where_the_scene_has_them_in_any_disguise() {
    let uneven = Transform { scale: dvec3(1.0, 1.3, 0.8), ..Transform::IDENTITY };
    let plain = performer();
    for model in
        [plain.clone().shuffled(3).with_random_axes(5).wrapped(z_up(), 0.01), plain.under("Squash", uneven)]
    {
        let (asset, playback) = (model.load(), model.playback());
        let (found, nodes) = (frames(&asset), asset.node_names().len());
        assert_eq!(found.times, playback.times());
        for label in ["Hips", "LeftHand", "RightToes"] {
            let own = found.positions.iter().skip(model.node(label).0).step_by(nodes);
            let gaps = own
                .zip(playback.path(label))
                .map(|(&own, true_one)| true_one.distance(Vec3::from(own).into()));
            assert_under(most(gaps), ROUNDING, label);
        }
    }
}

#[test]
fn world_rotations_compose_the_local_ones_and_keep_their_sign_through_a_spin() {
    let asset = performing(Motion::new(2.0, |time| Pose::new().turn("Hips", Y, 360.0 * time))).load();
    let (found, parents) = (frames(&asset), asset.node_parents());
    for (index, &world) in found.world_rotations.iter().enumerate() {
        let first = index - index % parents.len();
        let above = parents[index - first]
            .map_or(Quat::IDENTITY, |up| Quat::from_array(found.world_rotations[first + up]));
        let composed = above * Quat::from_array(found.rotations[index]);
        assert!(composed.dot(Quat::from_array(world)).abs() > 0.99999);
    }
    for list in [&found.rotations, &found.world_rotations] {
        assert!(
            list.iter()
                .zip(&list[parents.len()..])
                .all(|(&a, &b)| Quat::from_array(a).dot(Quat::from_array(b)) > 0.9)
        );
    }
}

#[test]
fn frames_can_be_taken_at_a_rate_within_the_budget() {
    let (asset, mut options) = (performing(walk(2.0)).load(), FrameOptions::default());
    options.fps = Some(20.0);
    let times = asset.frames(&options, &Budget::default()).unwrap().times;
    assert_eq!(times.len(), 41);
    assert_under(most((0..41).map(|frame| (times[frame] - frame as f64 / 20.0).abs())), 1e-6, "times");

    let tight = Budget::default().with_limit(Limit::Keys, 100);
    assert_eq!(asset.frames(&options, &tight).unwrap_err().kind(), ErrorKind::OverBudget);
    assert_eq!(character().load().frames(&options, &tight).unwrap_err().kind(), ErrorKind::NoMotion);
}

#[test]
fn a_foot_is_planted_in_its_stance_and_not_in_its_swing_on_a_floor_or_a_belt() {
    for (motion, settled) in [(walk(3.0), 0.0), (treadmill(3.0), 1.0)] {
        let found =
            performing(motion).load().foot_contacts(&FrameOptions::default(), &Budget::default()).unwrap();
        assert_eq!(found.planted.len(), 91);
        for (time, planted) in found.times.iter().zip(&found.planted).filter(|(time, _)| **time >= settled) {
            for (foot, lag) in planted.chunks(2).zip([0.0, 0.5]) {
                let phase = (time - lag).rem_euclid(1.0);
                if (STANCE[0] + 0.05..STANCE[1]).contains(&phase) {
                    assert_eq!(foot, [true, true], "flat at {time} s");
                } else if (STANCE[2] + 0.1..0.9).contains(&phase) {
                    assert_eq!(foot, [false, false], "swinging at {time} s");
                }
            }
        }
    }
}

#[test]
fn the_root_follows_a_walk_round_more_than_a_circle() {
    let model = performing(Motion::new(5.0, |time| walk_pose(time, 90.0))).with_random_axes(2);
    let travel = model.load().root_travel(&FrameOptions::default(), &Budget::default()).unwrap();
    let hips =
        model.playback().throughout(|at| at.position("LeftUpperLeg").midpoint(at.position("RightUpperLeg")));
    let under = Vec::from_iter(hips.iter().map(|hips| hips.with_y(0.0).as_vec3().to_array()));
    assert_under(farthest(&travel.positions, &under), ROUNDING, "the path");
    let misses = travel
        .times
        .iter()
        .zip(&travel.headings)
        .map(|(time, &own)| (f64::from(own).to_degrees() - 90.0 * time).abs());
    assert_under(most(misses), 4.1, "degrees, of which the hips swing 4");
}

#[test]
fn a_clip_s_arrays_make_the_same_clip_on_its_asset_and_on_a_bare_skeleton() {
    let (asset, budget) = (performing(walk(1.0)).shuffled(1).with_random_axes(4).load(), Budget::default());
    let found = frames(&asset);
    let again = asset.with_clip("again", &poses(&found), &budget).unwrap();
    assert_eq!(again.clip_names()[1], "again");
    assert_under(farthest(&frames(&again).positions, &found.positions), ROUNDING, "on the asset");

    let skeleton = Skeleton::new(Vec::new(), asset.node_parents(), asset.rest_pose());
    let built =
        rcsf::from_skeleton("built", &skeleton, Some(&poses(&found)), &LoadOptions::default(), &budget)
            .unwrap();
    assert_under(farthest(&frames(&built).positions, &found.positions), ROUNDING, "on the skeleton");
    assert!(rcsf::inspect(&built, &budget).unwrap().humanoid);
}

#[test]
fn arrays_that_do_not_fit_are_refused_before_any_pose_is_given() {
    let asset = performing(walk(1.0)).load();
    let good = poses(&frames(&asset));
    let faults: [fn(&mut Poses); 5] = [
        |poses| _ = poses.rotations.pop(),
        |poses| _ = poses.translations.pop(),
        |poses| *poses.rotations.last_mut().unwrap() = [0.0; 4],
        |poses| poses.translations[7][1] = f32::NAN,
        |poses| poses.times[30] = f64::INFINITY,
    ];
    for fault in faults {
        let mut bad = good.clone();
        fault(&mut bad);
        let refusal =
            bad.for_each(&asset, &Budget::default(), |_, _| panic!("a pose was given")).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::InvalidOption);
        assert!(asset.with_clip("bad", &bad, &Budget::default()).is_err());
    }
    for parents in [vec![Some(1), Some(0)], vec![None, Some(2)], vec![None]] {
        let skeleton = Skeleton::new(Vec::new(), parents, vec![rcsf::Transform::IDENTITY; 2]);
        assert!(
            rcsf::from_skeleton("bad", &skeleton, None, &LoadOptions::default(), &Budget::default()).is_err()
        );
    }
}

#[test]
fn every_space_keeps_a_transform_s_effect_and_gives_it_back() {
    let axes = [Axis::X, Axis::Y, Axis::Z, Axis::NegX, Axis::NegY, Axis::NegZ];
    let rotation = DQuat::from_scaled_axis(dvec3(0.3, -0.8, 0.5));
    let own = Transform { translation: dvec3(1.0, 2.0, 3.0), rotation, scale: dvec3(1.0, 2.0, 0.5) };
    for (up, forward) in axes.into_iter().flat_map(|up| axes.map(|forward| (up, forward))) {
        for (handedness, sign) in [(Handedness::Right, 1.0), (Handedness::Left, -1.0)] {
            let Ok(space) = Space::new(up, forward, handedness, 0.01) else {
                assert_eq!(up.vector().abs(), forward.vector().abs());
                continue;
            };
            let export = |own: Transform| cast::<_, Transform>(space.export(&cast(own)));
            let point = |point: DVec3| export(Transform::from_translation(point)).translation;
            assert_eq!([point(Y), point(Z)], [up, forward].map(|axis| 100.0 * axis.vector()));
            assert_eq!(point(X).cross(point(Y)).dot(point(Z)).signum(), sign);
            let (theirs, local) = (export(own), dvec3(0.2, -0.4, 0.9));
            let moved = theirs.to_affine().transform_point3(point(local));
            assert!(moved.abs_diff_eq(point(own.to_affine().transform_point3(local)), 1e-9));
            assert!(
                cast::<_, Transform>(space.import(&cast(theirs)))
                    .to_affine()
                    .abs_diff_eq(own.to_affine(), 1e-12)
            );
        }
    }
}

#[test]
fn a_new_clip_cannot_take_the_name_of_another() {
    let (asset, budget) = (performer().load(), Budget::default());
    let frames = asset.frames(&Default::default(), &budget).unwrap();
    let poses = Poses::new(frames.times, frames.rotations, frames.translations);
    let named = asset.with_clip("again", &poses, &budget).unwrap();
    assert_refused(named.with_clip("again", &poses, &budget), ErrorKind::InvalidOption, &["again"]);
}
