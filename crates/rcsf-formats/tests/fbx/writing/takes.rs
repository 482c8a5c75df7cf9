//! Clips, and the morph targets that they drive.

use glam::{EulerRot, Quat};
use rcsf_scene::{Interpolation, Morph, rotation_angle};

use super::*;

/// A node's transform as `ufbx` plays the file's curves, at any time.
fn played(scene: &ufbx::Scene, take: usize, name: &str, time: f64) -> ufbx::Transform {
    ufbx::evaluate_transform(&scene.anim_stacks[take].anim, scene.find_node(name).unwrap(), time)
}

#[test]
fn rotations_keep_to_the_shorter_arc_between_keys_even_by_gimbal_lock() {
    let mut asset = character();
    let by_the_pole = |time: f32| Quat::from_rotation_x(0.01) * Quat::from_rotation_y(14.0 * time);
    let tumbling = |time: f32| Quat::from_euler(EulerRot::XZY, 20.0 * time, 9.0 * time, -13.0 * time);
    let turns: [&dyn Fn(f32) -> Quat; 2] = [&by_the_pole, &tumbling];
    let spin = |turn: &dyn Fn(f32) -> Quat| track(Target::Rotation(SPINE), 30, |time| turn(time).to_array());
    asset.clips = turns.map(|turn| clip("", vec![spin(turn)])).to_vec();
    let scene = write(&asset).scene();
    for (take, step) in (0..2).flat_map(|take| (0..=600).map(move |step| (take, step))) {
        let time = f64::from(step) / 600.0;
        let found = played(&scene, take, "Spine", time).rotation;
        let expected = asset.clips[take].tracks[0].sample_quat(time as f32).as_dquat().normalize();
        let degrees =
            rotation_angle(DQuat::from_xyzw(found.x, found.y, found.z, found.w), expected).to_degrees();
        assert!(
            degrees < if step % 20 == 0 { 0.001 } else { 0.5 },
            "{degrees} degrees off at {time} s of {take}"
        );
    }
}

#[test]
fn each_take_keeps_its_name_and_rate_and_rests_what_only_others_move() {
    let mut asset = character();
    asset
        .clips
        .push(clip("Walk", vec![track(Target::Translation(SPINE), 24, |time| [time * time, 0.0, 0.0])]));
    let written = write(&asset);
    let (scene, read) = (written.scene(), written.read());
    let clips: Vec<_> = read.asset.clips.iter().map(|clip| (&*clip.name, clip.frame_count())).collect();
    assert_eq!(clips, [("Walk", 31), ("Walk_2", 25)]);
    assert_eq!(scene.settings.frames_per_second, 30.0);
    assert!(scene.anim_layers.iter().all(|layer| layer.anim_props.len() == 3));
    assert_same_surfaces(&asset, &read.asset);
}

#[test]
fn a_rate_with_no_time_mode_is_stated_as_a_number() {
    let mut asset = character();
    asset.clips[0].tracks = vec![track(Target::Translation(HIPS), 20, |time| [time; 3])];
    assert_eq!(write(&asset).scene().settings.frames_per_second, 20.0);
}

#[test]
fn steps_and_keys_between_frames_are_kept_and_the_take_starts_at_zero() {
    let mut asset = character();
    let values = [0.0, 1.0, 0.0].into_iter().flat_map(|x| [x, 0.0, 0.0]).collect();
    let peak = Track::linear(Target::Translation(HIPS), [2.0, 2.3037, 3.0].into(), values);
    let step =
        Track { target: Target::Translation(SPINE), interpolation: Interpolation::Step, ..peak.clone() };
    asset.clips[0].tracks = vec![peak, step];
    let scene = write(&asset).scene();
    let x = |name, time| played(&scene, 0, name, time).translation.x;
    assert!((x("Hips", 0.3037) - 100.0).abs() < 0.001);
    assert_eq!([0.303, 0.304, 0.999, 1.0].map(|time| x("Spine", time)), [0.0, 100.0, 100.0, 0.0]);
}

#[test]
fn morph_targets_keep_their_names_resting_weights_and_animation() {
    let mut asset = character();
    asset.nodes[ARMATURE].rest.rotation = DQuat::from_rotation_z(1.0);
    let smile = Morph { positions: vec![Vec3::ZERO, Vec3::X, Vec3::Z], ..Morph::default() };
    vertices_mut(&mut asset).morphs = vec![Morph::default(), smile];
    asset.meshes[0].morph_names = vec!["blank".into(), "Body.smile".into()];
    asset.meshes[0].morph_weights = vec![0.0, 0.25];
    asset.clips.push(clip("Grin", vec![track(Target::MorphWeights(BODY), 30, |time| [1.0 - time, time])]));
    let read = write(&asset).read();
    assert_eq!(read.asset.meshes[0].morph_names, asset.meshes[0].morph_names);
    assert_same_surfaces(&asset, &read.asset);
}
