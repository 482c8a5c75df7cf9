//! Rigs whose files hang a joint from something other than the bone that carries it.

use rcsf::Joint;

use crate::kit::*;

/// Loose bones on each side of the face. Rigify's has about 45.
const FACE_BONES: usize = 36;
const TRUNK: [&str; 7] = ["Hips", "Spine", "Chest", "Chest1", "Neck", "Neck1", "Head"];

/// The joints that Rigify's human deforms, each below the one that carries it.
fn rigify_body() -> Toy {
    let mut toy = Toy::new()
        .with_joint_before("Neck", "Chest1", 0.5)
        .with_joint_before("Head", "Neck1", 0.5)
        .reparented("LeftShoulder", "Chest1")
        .with_root();
    for (bone, end) in LIMB_BONES {
        toy = toy.with_joint_before(end, &format!("{bone}1"), 0.5);
    }
    for finger in FINGERS {
        toy =
            toy.with_joint_before(&format!("Left{finger}Proximal"), &format!("Left{finger}Metacarpal"), 0.3);
    }
    (0..FACE_BONES).fold(toy, |toy, index| {
        let (label, column, row) = (format!("LeftSkin{index}"), (index % 6) as f64, (index / 6) as f64);
        let at = dvec3(0.01 + 0.012 * column, 1.63 + 0.025 * row, 0.095 - 0.008 * column);
        toy.with_bone(&label, "Head", at, 0.004).with_tip(&label, X * 0.01).hung_from(&label, "Root")
    })
}

/// Exported with its deforming bones alone, which leaves every part on the root.
fn rigify_deforming_bones() -> Toy {
    let parts = ["LeftUpperLeg", "LeftShoulder", "LeftUpperArm"];
    parts.into_iter().fold(rigify_body(), |toy, part| toy.hung_from(part, "Root"))
}

/// Exported whole: the parts hang from a second skeleton with no weights, which also lies over the fingers.
fn rigify_with_copies() -> Toy {
    let copy_chain = |mut toy: Toy, parent: &str, labels: &[&str]| {
        let mut parent = parent.to_owned();
        for label in labels {
            let (copy, at) = (format!("{label}Copy"), toy.at(label));
            toy = toy.with_marker(&copy, label, at).hung_from(&copy, &parent);
            parent = copy;
        }
        toy
    };
    let mut toy = copy_chain(rigify_body(), "Root", &TRUNK);
    toy = copy_chain(toy, "HipsCopy", &["LeftUpperLeg", "LeftLowerLeg", "LeftFoot", "LeftToes"]);
    toy = copy_chain(toy, "Chest1Copy", &["LeftShoulder", "LeftUpperArm", "LeftLowerArm", "LeftHand"]);
    for finger in FINGERS {
        let joints =
            ["Metacarpal", "Proximal", "Intermediate", "Distal"].map(|at| format!("Left{finger}{at}"));
        let palm = format!("{}Copy", joints[0]);
        toy = copy_chain(toy, "LeftHand", &joints.each_ref().map(String::as_str));
        toy = toy.hung_from(&joints[0], &palm).hung_from(&joints[1], &palm);
    }
    (0..FACE_BONES)
        .fold(toy, |toy, index| toy.hung_from(&format!("LeftSkin{index}"), "HeadCopy"))
        .hung_from("LeftUpperLeg", "HipsCopy")
        .hung_from("LeftShoulder", "LeftShoulderCopy")
        .hung_from("LeftUpperArm", "LeftShoulderCopy")
}

fn rigify_name(label: &str) -> Option<String> {
    let own = |label: &str| name_in("rigify", label);
    let face = || {
        let (side, number) = label.split_once("Skin")?;
        Some(format!("DEF-forehead.{}.{number:0>3}", &side[..1]))
    };
    let copy = || Some(format!("ORG-{}", own(label.strip_suffix("Copy")?)?));
    let second_half = || Some(format!("DEF-{}.001", own(label.strip_suffix('1')?)?));
    own(label).map(|name| format!("DEF-{name}")).or_else(face).or_else(copy).or_else(second_half)
}

fn as_rigify(model: Model) -> Model {
    model.renamed(|label, _| rigify_name(label).unwrap_or_else(|| label.to_lowercase()))
}

/// The same body with every joint hung from the one that carries it, playing the probe clip.
fn expected() -> Playback {
    rigify_body().playing(probe()).build().playback()
}

/// The labels of the body's own joints: neither the root nor, as their roles are open, the face's.
fn body_labels(playback: &Playback) -> impl Iterator<Item = &str> {
    playback.labels().filter(|&label| label != "Root" && label.parse::<Joint>().is_ok())
}

#[track_caller]
fn assert_body_found(model: &Model) {
    let (mut roles, expected) = (model.roles(), expected());
    // A palm bone's copy is the parent of both that bone and its finger, so it is the one to turn.
    roles.values_mut().for_each(|label| *label = label.replace("MetacarpalCopy", "Metacarpal"));
    let found = body_labels(&expected).map(|label| (label, roles.get(label).map(String::as_str)));
    assert_eq!(found.filter(|&(label, found)| found != Some(label)).collect::<Vec<_>>(), []);
    let copies = roles.iter().filter(|(_, label)| label.contains("Copy"));
    assert_eq!(copies.collect::<Vec<_>>(), [], "weightless copies have roles");
}

#[track_caller]
fn assert_works_as_a_character(toy: Toy) {
    let target = as_rigify(toy.build());
    assert_body_found(&target);
    let source = rigify_body().without("Skin").playing(probe()).build();
    let (result, expected) = (retarget(&source, &target), expected());
    assert!(!result.report.has("skin-left-behind"));
    assert_paths(&result, &expected, expected.labels().filter(|&label| label != "Root"), 0.001);
    assert_turns(&result, &expected, body_labels(&expected), CLOSE_DEGREES);
}

#[track_caller]
fn assert_works_as_a_clip(toy: Toy) {
    let clip = as_rigify(toy.meshless().playing(probe()).build());
    let (target, expected) = (rigify_body().without("Skin").build(), expected());
    for source in [clip.clone(), clip.stored_as(Container::Bvh)] {
        assert_body_found(&source);
        assert_turns(&retarget(&source, &target), &expected, body_labels(&expected), CLOSE_DEGREES);
    }
}

#[test]
fn rigify_s_loose_limbs_and_face_follow_its_trunk() {
    assert_works_as_a_character(rigify_deforming_bones());
}

#[test]
fn rigify_s_weightless_copies_are_passed_over_for_the_bones_that_deform() {
    assert_works_as_a_character(rigify_with_copies());
}

#[test]
fn a_rigify_clip_with_no_skin_is_read() {
    assert_works_as_a_clip(rigify_deforming_bones());
}

#[test]
fn a_rigify_clip_with_copies_and_no_skin_is_read() {
    assert_works_as_a_clip(rigify_with_copies());
}

#[test]
fn a_map_saved_from_rigify_loads_back() {
    for toy in [rigify_deforming_bones(), rigify_with_copies()] {
        assert_saved_map_loads_back(as_rigify(toy.playing(probe()).build()));
    }
}

#[test]
fn a_map_saved_from_a_rigify_clip_loads_back() {
    for toy in [rigify_deforming_bones(), rigify_with_copies()] {
        assert_saved_map_loads_back(as_rigify(toy.meshless().playing(probe()).build()));
    }
}

/// Every joint directly under the root.
fn flat() -> Toy {
    character().playback().labels().fold(Toy::new().with_root(), |toy, label| toy.hung_from(label, "Root"))
}

#[test]
fn a_flat_rig_is_put_together_by_a_known_rig_s_names() {
    let expected = performer().playback();
    for rig in ["mixamo", "ue4", "vrm"] {
        let [target, clip, capture] = in_each_form(&flat()).map(|model| model.named_as(rig, ""));
        assert_identified(&target);
        assert_same(&retarget(&performer(), &target), &expected);
        for source in [clip, capture] {
            assert_identified(&source);
            assert_close(&retarget(&source, &character()), &expected);
        }
    }
}

#[test]
fn exact_adds_no_keys_for_a_biped_whose_limbs_hang_from_its_spine_and_neck() {
    let toy = Toy::new().hung_from("LeftUpperLeg", "Spine").hung_from("LeftShoulder", "Neck");
    let source = performing(probe().keyed_at([0.0, 0.4, 1.0]));
    let result = retarget(&source, &toy.build().named_as("biped", "Bip01 "));
    assert!(!result.report.has("keys-added"));
    assert_eq!(result.times(), source.playback().times());
    assert_same(&result, &source.playback());
}

#[test]
fn skin_on_a_joint_outside_the_body_is_reported() {
    let with_statue = |parent: &str| {
        let statue = [[1.5, 0.0, -1.0], [1.5, 0.6, -1.0]];
        Toy::new().with_root().with_chain("Statue", parent, &statue, 0.2).build()
    };
    let result = retarget(&performer(), &with_statue("Root"));
    assert!(result.report.has("skin-left-behind"));
    assert_under(drift(&result.path("Statue2")), SAME_METRES, "the statue's drift");
    assert!(!retarget(&performer(), &with_statue("Hips")).report.has("skin-left-behind"));
}
