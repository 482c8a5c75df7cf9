//! Node constraints.

use super::*;

fn constraint<'a>(file: &'a File, name: &str) -> &'a Value {
    let extensions = file.scene.nodes[file.node(name)].extra.get("extensions");
    extensions.map_or(&Value::Null, |json| &json["VRMC_node_constraint"]["constraint"])
}

pub(super) fn constrain(model: &mut Model, label: &str, constraint: Value) {
    let (node, json) = (model.node(label), json!({ "specVersion": "1.0", "constraint": constraint }));
    model.scene.nodes[node].extra.insert("extensions".into(), json!({ "VRMC_node_constraint": json }));
}

#[test]
fn an_extra_finger_turns_with_its_neighbour() {
    let (mut toy, mut parent) = (Toy::new(), "LeftHand".to_owned());
    for (segment, x) in [("Proximal", 0.79), ("Intermediate", 0.82), ("Distal", 0.845)] {
        let label = format!("LeftPostPinky{segment}");
        toy = toy.with_bone(&label, &parent, dvec3(x, 1.45, -0.055), 0.008);
        parent = label;
    }
    let hero = File::of(&toy.build().with_random_axes(4));
    let after = hero.to("vrm");
    for (extra, own) in
        [("LeftPostPinkyProximal", "leftLittleProximal"), ("RightPostPinkyDistal", "rightLittleDistal")]
    {
        assert_eq!(constraint(&after, extra)["rotation"]["source"], after.node(own));
        assert!(
            after.world(after.node(extra)).matrix3.abs_diff_eq(after.world(after.node(own)).matrix3, 1e-5)
        );
    }
    after.says("digits-constrained", "6 joints");
    assert!(!after.to("vrm").report.has("digits-constrained"), "they have constraints already");
    hero.to("vrm0").says("vrm-settings-dropped", "extra digits");
}

#[test]
fn constraints_act_about_the_same_axes_after_the_bones_are_given_others() {
    let toy = Toy::new()
        .with_bone("Sleeve", "Chest", dvec3(0.1, 1.3, 0.15), 0.02)
        .with_bone("Badge", "Chest", dvec3(0.0, 1.4, 0.15), 0.02)
        .with_bone("Charm", "Hips", dvec3(0.0, 0.9, 0.15), 0.02);
    let mut model = toy.build().with_random_axes(7);
    let [head, sleeve] = ["Head", "Sleeve"].map(|label| model.node(label).0);
    constrain(
        &mut model,
        "Sleeve",
        json!({ "aim": { "source": head, "aimAxis": "NegativeY", "weight": 0.5 } }),
    );
    constrain(&mut model, "Badge", json!({ "rotation": { "source": sleeve } }));
    constrain(&mut model, "Charm", json!({ "rotation": { "source": head } }));
    let (before, after) = (new(model.clone()), new(model).to("vrm"));

    let aim = &constraint(&after, "Sleeve")["aim"];
    assert_eq!((after.name(&aim["source"]), &aim["weight"]), ("head", &json!(0.5)));
    let name = aim["aimAxis"].as_str().unwrap().replace("Positive", "+").replace("Negative", "-");
    let axis = name.parse::<rcsf::Axis>().unwrap().vector();
    assert_at(after.world(after.node("Sleeve")).matrix3 * axis, before.world(sleeve).matrix3 * -Y);
    for name in ["Badge", "Charm"] {
        // Takes the world axis that the source turns about to the one that the node then does.
        let link = |file: &File| {
            let source = index(&constraint(file, name)["rotation"]["source"]);
            file.world(file.node(name)).matrix3 * file.world(source).matrix3.inverse()
        };
        assert!(link(&after).abs_diff_eq(link(&before), 1e-5), "{name}");
    }
    before.to("mixamo").says("vrm-settings-dropped", "bone axes");
}
