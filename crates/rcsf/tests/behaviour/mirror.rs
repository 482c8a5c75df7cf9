//! The character does on its left what the source does on its right.

use rcsf::{Budget, RetargetOptions};

use crate::kit::*;

fn mirroring(mut options: RetargetOptions) -> RetargetOptions {
    options.transfer.mirror = true;
    options
}

#[track_caller]
fn assert_mirrored(result: &Playback, original: &Playback) {
    for time in original.times() {
        let (own, theirs) = (result.at(time), original.at(time));
        for label in original.labels() {
            let (from, to) = if label.starts_with("Left") { ("Left", "Right") } else { ("Right", "Left") };
            let other = label.replace(from, to);
            let (place, turn) = (theirs.position(&other), theirs.turn(&other));
            let gap = own.position(label).distance(place * dvec3(-1.0, 1.0, 1.0));
            assert_under(gap, SAME_METRES, format!("the place of {label} at {time:.2} s"));
            let off = degrees_apart(own.turn(label), DQuat::from_xyzw(turn.x, -turn.y, -turn.z, turn.w));
            assert_under(off, SAME_DEGREES, format!("the turn of {label} at {time:.2} s"));
        }
    }
}

/// The probe, with one finger pointing, the tail swung aside and one braid lifted.
fn lopsided(toy: Toy) -> Model {
    let pose = |time: f64| {
        probe_pose(time)
            .turn("LeftIndexProximal", Z, 70.0 * time)
            .turn("Tail1", Y, 30.0 * time)
            .turn("Tail2", Y + X, 25.0 * time)
            .turn("LeftHair1", Z, 40.0 * time)
    };
    toy.playing(Motion::new(1.0, pose)).build()
}

fn with_tail_and_braids() -> Toy {
    Toy::new()
        .with_chain("Tail", "Hips", &[[0.0, 0.95, -0.12], [0.0, 0.8, -0.3], [0.0, 0.6, -0.4]], 0.03)
        .with_chain("LeftHair", "Head", &[[0.09, 1.75, -0.05], [0.2, 1.55, -0.1], [0.22, 1.3, -0.12]], 0.03)
}

#[test]
fn every_joint_mirrors_its_opposite_down_to_the_fingers() {
    let source = lopsided(Toy::new());
    assert_mirrored(&retarget_with(&source, &character(), &mirroring(exact())), &source.playback());
}

#[test]
fn a_tail_swings_the_other_way_and_the_other_braid_lifts() {
    let (source, target) = (lopsided(with_tail_and_braids()), with_tail_and_braids().build());
    assert_mirrored(&retarget_with(&source, &target, &mirroring(exact())), &source.playback());
}

#[test]
fn the_joints_axes_and_the_file_s_space_do_not_matter() {
    let source = lopsided(Toy::new()).with_random_axes(1).in_space(z_up(), 0.01);
    let target = character().with_random_axes(2).wrapped(z_up(), 0.01).anonymous();
    assert_mirrored(&retarget_with(&source, &target, &mirroring(exact())), &source.playback());
}

#[test]
fn mirroring_twice_gives_the_clip_back() {
    let (source, target) = (lopsided(with_tail_and_braids()), with_tail_and_braids().build());
    let once = try_retarget(&source, &target, &mirroring(exact())).unwrap();
    let twice = rcsf::retarget([&once], &target.load(), &mirroring(exact()), &Budget::default()).unwrap();
    assert_same(&target.playback_of(&twice), &source.playback());
}

#[test]
fn corrections_treat_both_sides_alike() {
    let target = Toy::stocky().with_twist("LeftLowerArmTwist", ["LeftLowerArm", "LeftHand"], 0.5).build();
    for source in [performer(), performing(Motion::new(2.3, |time| walk_pose(time, 30.0)))] {
        let result = retarget_with(&source, &target, &mirroring(RetargetOptions::default()));
        assert_mirrored(&result, &corrected(&source, &target));
    }
}
