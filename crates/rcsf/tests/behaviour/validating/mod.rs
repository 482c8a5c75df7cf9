//! Validation. Each area has a fixture that breaks no rule, and each test breaks it in one way.

mod anatomy;
mod digits;
mod rcsf_rules;
mod skeleton_bone;
mod standards;
mod vrm;

use glam::DAffine3;
use rcsf::{Asset, Budget, Joint, Profile, ValidateOptions, Validation};
use rcsf_scene::Edit;

use crate::kit::*;

#[track_caller]
fn validated(asset: &Asset, profile: Option<Profile>) -> Validation {
    let mut options = ValidateOptions::default();
    options.profile = profile;
    rcsf::validate(asset, &options, &Budget::default()).unwrap()
}

#[track_caller]
fn judged(model: &Model, profile: &str) -> Validation {
    validated(&model.load(), Some(Profile::load(profile, &Budget::default()).unwrap()))
}

/// Each violation as `kind code joint`.
fn lines(found: &Validation) -> Vec<String> {
    let line = |fault: &rcsf::Violation| {
        assert!(!fault.message.is_empty() && !fault.remedy.is_empty(), "{fault:?}");
        format!("{} {} {}", fault.kind, fault.code, fault.joint.as_deref().unwrap_or("-"))
    };
    found.findings.iter().map(line).collect()
}

/// Checks that these are all the violations. A `*` stands for `Left` and for `Right`.
#[track_caller]
fn finds_only(found: &Validation, wanted: &[&str]) {
    let both = wanted.iter().flat_map(|line| SIDES.map(|(side, _)| line.replace('*', side)));
    let (wanted, mut actual) =
        (Vec::from_iter(both.collect::<std::collections::BTreeSet<_>>()), lines(found));
    actual.sort();
    assert_eq!(actual, wanted, "{:#?}", found.findings);
    assert_eq!(found.valid, !wanted.iter().any(|line| line.starts_with("error")));
}

#[track_caller]
fn finds(found: &Validation, wanted: &str) {
    assert!(lines(found).iter().any(|line| line == wanted), "no {wanted} in {:#?}", lines(found));
}

/// Gives nodes other world rotations at rest, and keeps the skin and the clips.
fn with_rotations(mut model: Model, rotation: impl Fn(&str, DQuat) -> DQuat) -> Model {
    let mut edit = Edit::new(model.scene.clone()).unwrap();
    for node in model.scene.node_ids().filter(|&node| model.scene.nodes[node].mesh.is_none()) {
        let (_, old, at) = edit.frame(node).to_scale_rotation_translation();
        let new = rotation(&model.scene.nodes[node].name, old);
        edit.reframe(node, DAffine3::from_rotation_translation(new, at));
    }
    model.scene = edit.apply(&Budget::default()).unwrap();
    model
}

/// The toy with RCSF's axes, which a pose that it rests in carries with it.
fn on_rcsf(toy: Toy) -> Model {
    let nominal = |name: &str| name.parse().map_or(DQuat::IDENTITY, Joint::rest_rotation);
    with_rotations(toy.build(), |name, posed| posed * nominal(name))
}

/// Turns one joint's axes about one of them.
fn turned(model: Model, name: &str, axis: DVec3, degrees: f64) -> Model {
    let turn = DQuat::from_axis_angle(axis, degrees.to_radians());
    with_rotations(model, |own, old| if own == name { old * turn } else { old })
}

fn scaled(mut model: Model, label: &str, scale: DVec3) -> Model {
    let node = model.node(label);
    model.scene.nodes[node].rest.scale = scale;
    model
}

fn turned_round(model: Model, turn: DQuat) -> Model {
    model.under("Stage", rcsf_scene::Transform { rotation: turn, ..rcsf_scene::Transform::IDENTITY })
}
