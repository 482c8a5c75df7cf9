//! Units, axes, facing and scale.

use rcsf::{Axis, ErrorKind};
use rcsf_scene::{Target, Transform};

use crate::kit::*;

#[test]
fn centimetres_and_z_up_under_a_wrapper_move_as_metres_do() {
    let plain = performer().playback();
    let result = retarget(&performer().wrapped(z_up(), 0.01), &character());
    assert_same(&result, &plain);
    assert_eq!(result.scene.nodes.len(), character().scene.nodes.len());
    assert!(result.scene.nodes.iter().all(|node| node.rest.scale == DVec3::ONE));
    assert!(result.clip().tracks.iter().all(|track| !matches!(track.target, Target::Scale(_))));

    assert_same(&retarget(&performer(), &character().wrapped(z_up(), 0.01)), &plain);
}

#[test]
fn a_wrapper_at_any_angle_changes_nothing() {
    for turn in [DQuat::from_rotation_y(0.5), DQuat::from_rotation_z(0.6)] {
        assert_same(&retarget(&performer(), &character().wrapped(turn, 1.0)), &performer().playback());
        assert_same(&retarget(&performer().wrapped(turn, 1.0), &character()), &performer().playback());
    }
}

#[test]
fn a_character_that_is_placed_at_an_angle_walks_the_way_that_it_faces() {
    let placed = Transform { rotation: DQuat::from_rotation_y(0.5), ..Transform::from_translation(X * 3.0) };
    let result = retarget(&performer(), &character().under("Placed", placed));
    assert_same(&result, &performer().under("Placed", placed).playback());
}

#[test]
fn a_source_in_any_orientation_gives_the_same_map_and_motion() {
    for turn in axis_orientations() {
        let source = performer().anonymous().in_space(turn, 1.0);
        assert_identified(&source);
        let result = retarget(&source, &character());
        assert_same(&result, &performer().playback());
        assert_eq!(result.report.has("not-upright"), Axis::nearest(turn * Y) != Axis::Y, "{turn}");
    }
}

#[test]
fn a_character_in_any_orientation_moves_the_way_that_it_stands() {
    for turn in axis_orientations() {
        let target = character().anonymous().in_space(turn, 1.0);
        assert_same(&retarget(&performer(), &target), &performer().playback());
        assert_eq!(target.inspect().pose.unwrap().facing, Axis::nearest(turn * Z));
    }
}

#[test]
fn a_wrong_unit_and_up_axis_in_a_file_can_be_corrected() {
    let mut target = character().in_space(z_up(), 0.01);
    (target.options.unit, target.options.up) = (Some(0.01), Some(Axis::Z));
    let result = Playback::of(&try_retarget(&performer(), &target, &exact()).unwrap());
    assert_same(&result, &performer().playback());
    assert!(!result.report.has("not-upright"));
}

#[test]
fn each_version_of_vrm_raises_its_own_left_arm_and_walks_the_way_that_it_faces() {
    for (container, forward) in [(Container::Vrm0, -Z), (Container::Vrm1, Z)] {
        let avatar = character().stored_as(container);
        let result = try_retarget(&performer(), &avatar, &exact()).unwrap();
        assert_same(&avatar.playback_of(&result), &performer().playback());

        let in_file = Playback::of(&result);
        let (start, end) = (in_file.at(0.0), in_file.end());
        assert_same_points(&[end.position("Hips") - start.position("Hips")], &[forward * 1.5], "the travel");
        assert!(start.position("LeftHand").dot(Y.cross(forward)) > 0.7);
        assert!(end.between("RightHand", "LeftHand").y > 0.4);

        assert_same(&retarget(&performer().stored_as(container), &character()), &performer().playback());
    }
}

fn scaled(model: Model, scale: DVec3) -> Model {
    model.under("Scaled", Transform { scale, ..Transform::IDENTITY })
}

/// Both show the same skin, though one's left joints carry what the other's right joints do.
#[track_caller]
fn assert_same_with_sides_swapped(a: &Playback, b: &Playback) {
    for time in [0.0, 0.5, 1.0] {
        let (a, b) = (a.at(time), b.at(time));
        for label in character().playback().labels() {
            let other = b.flesh(&label.parse::<rcsf::Joint>().unwrap().mirrored().to_string());
            for point in a.flesh(label) {
                let gap = other.iter().map(|other| other.distance(point)).fold(f64::INFINITY, f64::min);
                assert_near(gap, 0.0, SAME_METRES, format!("{label} at {time} s"));
            }
        }
    }
}

#[test]
fn a_mirrored_source_is_followed_as_it_appears() {
    let source = scaled(performer(), dvec3(-1.0, 1.0, 1.0));
    assert_same_with_sides_swapped(&retarget(&source, &character()), &source.playback());
}

#[test]
fn a_mirrored_character_appears_as_the_source_does() {
    let target = scaled(character(), dvec3(-1.0, 1.0, 1.0));
    assert_same_with_sides_swapped(&retarget(&performer(), &target), &performer().playback());
}

#[test]
fn a_very_uneven_scale_is_refused_by_name() {
    let tall = scaled(performer(), dvec3(1.0, 2.0, 1.0));
    for (source, target) in [(&tall, &character()), (&performer(), &tall)] {
        assert_refused(
            try_retarget(source, target, &exact()),
            ErrorKind::Unsupported,
            &["\"Scaled\"", "uneven"],
        );
    }
}

#[test]
fn a_refusal_for_uneven_scale_names_the_file_at_fault() {
    let tall = scaled(character(), dvec3(1.0, 2.0, 1.0)).called("tall");
    let error = try_retarget(&performer(), &tall, &exact()).unwrap_err();
    assert_eq!(error.file(), Some("tall.glb"), "{error}");
}

#[test]
fn a_slightly_uneven_scale_is_a_warning() {
    let result = retarget(&performer(), &scaled(character(), dvec3(1.0, 1.04, 1.0)));
    assert!(result.report.has("uneven-scale"));
    assert_close(&result, &performer().playback());
}
