//! The extension through a change of skeleton.

use rcsf::{Asset, Budget, ConvertOptions, Standard};

use super::fixture::Converted;
use crate::kit;

fn converted(asset: &Asset, to: &str, extension: Option<bool>) -> Asset {
    let mut options = ConvertOptions::default();
    (options.to, options.bones.khr_skeleton_bone) = (Some(Standard::named(to).unwrap()), extension);
    rcsf::convert(asset, &options, &Budget::default()).unwrap()
}

#[test]
fn only_rcsf_has_it_by_default() {
    let toy = kit::performer().load();
    let result = Converted::of(&converted(&toy, "rcsf", None));
    result.assert_meets_the_rules();
    assert!(result.scene.bone("LeftUpperArm").0.is_some() && result.scene.bone("LeftLowerArm").1);
    for (to, extension) in [("rcsf", Some(false)), ("mixamo", None)] {
        assert!(!Converted::of(&converted(&toy, to, extension)).lists_it_in("extensionsUsed"), "{to}");
    }
}

#[test]
fn an_input_that_has_it_still_meets_its_rules_in_every_standard() {
    let marked = converted(&Asset::mannequin(), "rcsf", None);
    // Uploaders take no such extension.
    for to in crate::kit::body_standards().filter(|name| !["bento", "homeworldz"].contains(name)) {
        let result = Converted::of(&converted(&marked, to, None));
        assert!(result.lists_it_in("extensionsUsed"), "{to}");
        result.assert_meets_the_rules();
    }
}

#[test]
fn a_standard_keeps_the_end_markers_that_it_lists() {
    let result = Converted::of(&converted(&Asset::mannequin(), "mixamo", Some(true))).scene;
    for joint in Standard::named("mixamo").unwrap().joints() {
        assert!(result.find(&joint.name).is_some(), "{}", joint.name);
    }
}
