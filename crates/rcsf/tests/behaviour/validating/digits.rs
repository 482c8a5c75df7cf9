//! RCSF's rules for fingers and toes.

use serde_json::json;

use super::*;

fn with_extra_finger() -> Toy {
    Toy::new().with_marker("LeftPostPinkyProximal", "LeftHand", dvec3(0.79, 1.45, -0.055))
}

fn with_a_toe() -> Toy {
    let toy = Toy::new().with_marker("LeftIndexToeMetatarsal", "LeftFoot", dvec3(0.1, 0.03, 0.06));
    toy.with_marker("LeftIndexToeProximal", "LeftToes", dvec3(0.1, 0.02, 0.135))
}

#[test]
fn a_thumb_has_its_metacarpal() {
    let found = judged(&on_rcsf(Toy::new().without("ThumbMetacarpal")), "rcsf");
    finds(&found, "warning thumb-metacarpal-missing LeftThumbMetacarpal");
    assert!(found.valid);
}

#[test]
fn fewer_fingers_take_their_names_from_the_thumb_s_side() {
    finds_only(&judged(&on_rcsf(Toy::new().without("Pinky")), "rcsf"), &[]);
    finds(&judged(&on_rcsf(Toy::new().without("Ring")), "rcsf"), "warning digit-skipped LeftPinkyProximal");
}

#[test]
fn an_extra_digit_comes_last_and_is_constrained() {
    let mut model = on_rcsf(with_extra_finger());
    finds_only(&judged(&model, "rcsf"), &["warning extra-digit-unconstrained *PostPinkyProximal"]);
    for (side, _) in SIDES {
        let [node, source] =
            ["PostPinky", "Pinky"].map(|digit| model.node(&format!("{side}{digit}Proximal")));
        let constraint = json!({"specVersion": "1.0", "constraint": {"rotation": {"source": source.0}}});
        model.scene.nodes[node]
            .extra
            .insert("extensions".into(), json!({"VRMC_node_constraint": constraint}));
    }
    finds_only(&judged(&model, "rcsf"), &[]);
    let early = judged(&on_rcsf(with_extra_finger().without("Ring")), "rcsf");
    finds(&early, "warning extra-digit-early LeftPostPinkyProximal");
}

#[test]
fn a_metacarpal_is_in_its_finger_s_chain_and_a_metatarsal_is_not() {
    let beside = Toy::new().with_marker("LeftIndexMetacarpal", "LeftHand", dvec3(0.74, 1.45, 0.02));
    finds(&judged(&on_rcsf(beside), "rcsf"), "error wrong-parent LeftIndexProximal");
    assert!(judged(&on_rcsf(with_a_toe()), "rcsf").valid);
    let chained = with_a_toe().hung_from("LeftIndexToeProximal", "LeftIndexToeMetatarsal");
    finds(&judged(&on_rcsf(chained), "rcsf"), "error wrong-parent LeftIndexToeProximal");
}

#[test]
fn clips_keep_a_metatarsal_on_its_toe() {
    let bending = |label: &'static str| {
        let motion = Motion::new(1.0, move |time| Pose::new().turn(label, X, -40.0 * time));
        judged(&on_rcsf(with_a_toe().playing(motion)), "rcsf")
    };
    assert!(bending("LeftToes").valid);
    finds(&bending("LeftIndexToeMetatarsal"), "error metatarsal-adrift LeftIndexToeMetatarsal");
}
