//! Spring bones and their colliders.

use rcsf::Springs;

use super::*;

fn chains(file: &File) -> Vec<Vec<&str>> {
    let springs = list(&file.extension("VRMC_springBone")["springs"]).iter();
    springs
        .map(|spring| list(&spring["joints"]).iter().map(|joint| file.name(&joint["node"])).collect())
        .collect()
}

/// With the world's axes, as 0.x asks.
fn swinging_old() -> File {
    let hero = File::of(&long_haired().build()).to("vrm0");
    let animation = json!({
        "boneGroups": [{
            "comment": "hair", "stiffiness": 2.5, "gravityPower": 0.5, "gravityDir": { "x": 0.6, "y": 0.0, "z": 0.8 },
            "dragForce": 0.3, "center": -1, "hitRadius": 0.02, "colliderGroups": [0], "bones": [hero.node("Hair1")],
        }],
        "colliderGroups": [{
            "node": hero.node("head"), "colliders": [{ "offset": { "x": 0.01, "y": 0.1, "z": 0.03 }, "radius": 0.1 }],
        }],
    });
    hero.with(&["VRM", "secondaryAnimation"], animation)
}

#[test]
fn an_old_chain_is_spelt_out_with_its_branches_and_its_seven_centimetres() {
    let after = swinging_old().to("vrm");
    assert_eq!(chains(&after), [vec!["Hair1", "Hair2", "Hair3", "Hair3_end"], vec!["Wisp", "Wisp_end"]]);
    let [above, last, end] =
        ["Hair2", "Hair3", "Hair3_end"].map(|name| after.world(after.node(name)).translation);
    assert_at(end, last + (last - above).normalize() * 0.07);

    let json = after.extension("VRMC_springBone");
    let joint = &json["springs"][1]["joints"][0];
    assert_eq!([&joint["stiffness"], &joint["dragForce"], &joint["hitRadius"]], [2.5, 0.3, 0.02]);
    // Unity's +X is the avatar's right, and its +Z the front.
    assert_at(vector(&joint["gravityDir"]), dvec3(-0.6, 0.0, 0.8));
    assert_eq!(after.name(&json["colliders"][0]["node"]), "head");
    assert_at(vector(&json["colliders"][0]["shape"]["sphere"]["offset"]), dvec3(-0.01, 0.1, 0.03));
}

#[test]
fn it_comes_back_as_it_was() {
    let (before, after) = (swinging_old(), swinging_old().to("vrm").to("vrm0"));
    assert_eq!(after.extension("VRM")["secondaryAnimation"], before.extension("VRM")["secondaryAnimation"]);
    assert_eq!(after.scene.nodes.len(), before.scene.nodes.len());
}

/// Has any axes and a scale, a capsule on the chest, and a chain that goes by its first joint's second child.
fn swinging_new() -> File {
    let model = long_haired().build().with_random_axes(5).wrapped(DQuat::IDENTITY, 0.5);
    let [top, wisp, chest, hips] = ["Hair1", "Wisp", "Chest", "Hips"].map(|label| model.node(label).0);
    let capsule = json!({ "offset": [0.1, 0.0, 0.0], "tail": [0.1, 0.4, 0.2], "radius": 0.2 });
    let json = json!({
        "specVersion": "1.0",
        "colliders": [{ "node": chest, "shape": { "capsule": capsule } }],
        "colliderGroups": [{ "colliders": [0] }],
        "springs": [{ "joints": [{ "node": top, "stiffness": 3.0 }, { "node": wisp }], "colliderGroups": [0], "center": hips }],
    });
    new(model).with(&["VRMC_springBone"], json)
}

/// The capsule's ends, and its radius, in the world.
fn capsule(file: &File) -> ([DVec3; 2], f64) {
    let collider = &file.extension("VRMC_springBone")["colliders"][0];
    let (shape, scale) =
        (&collider["shape"]["capsule"], file.world(index(&collider["node"])).x_axis.length());
    (
        ["offset", "tail"].map(|key| file.point(&collider["node"], &shape[key])),
        shape["radius"].as_f64().unwrap() * scale,
    )
}

#[test]
fn springs_stay_true_on_any_other_skeleton() {
    let before = swinging_new();
    let (ends, radius) = capsule(&before);
    for standard in ["vrm", "mixamo", "ue5", "rcsf"] {
        let after = before.to(standard);
        assert_eq!(chains(&after), [["Hair1", "Wisp"]], "{standard}");
        // Another rest pose stands the body a little higher or lower.
        let lift = Y * (after.world(after.node("Hair1")).translation.y - long_haired().at("Hair1").y);
        assert_at(capsule(&after).0[0], ends[0] + lift);
        assert_at(capsule(&after).0[1], ends[1] + lift);
        assert_number(&capsule(&after).1.into(), radius);
        let centre = &after.extension("VRMC_springBone")["springs"][0]["center"];
        assert_at(after.world(index(centre)).translation, Toy::new().at("Hips") + lift);
        assert_eq!(after.extension("VRMC_vrm").is_object(), standard == "vrm");
    }
}

#[test]
fn the_old_version_gets_spheres_and_the_chain_as_first_children() {
    let (([start, end], radius), after) = (capsule(&swinging_new()), swinging_new().to("vrm0"));
    let json = &after.extension("VRM")["secondaryAnimation"];
    let (group, turned) = (&json["colliderGroups"][0], |point: DVec3| point * dvec3(-1.0, 1.0, -1.0));
    let spheres = list(&group["colliders"]);
    assert_eq!(spheres.len(), 4);
    assert_at(after.point(&group["node"], &spheres[0]["offset"]), turned(start));
    assert_at(after.point(&group["node"], &spheres[3]["offset"]), turned(end));
    assert_number(&spheres[1]["radius"], radius);
    let top = index(&json["boneGroups"][0]["bones"][0]);
    assert_eq!(after.scene.nodes[top].children[0].0, after.node("Wisp"));
    assert_eq!(json["boneGroups"][0]["stiffiness"], 3.0);
    after.says("vrm-settings-dropped", "capsule");
    after.says("vrm-settings-dropped", "now swing");
}

fn furry() -> Model {
    let tail = [[0.0, 0.98, -0.2], [0.0, 0.95, -0.35], [0.0, 0.9, -0.5]];
    let tongue = [[0.0, 1.64, 0.05], [0.0, 1.64, 0.08], [0.0, 1.64, 0.11]];
    let sword = [[0.85, 1.42, 0.1], [0.85, 1.42, 0.3], [0.85, 1.42, 0.5]];
    (long_haired().without("Wisp").with_chain("Tail", "Hips", &tail, 0.03))
        .with_chain("Tongue", "Head", &tongue, 0.01)
        .with_chain("Sword", "LeftHand", &sword, 0.01)
        .build()
}

fn automatic(file: &File) -> File {
    file.try_to("vrm", |options| options.springs = Springs::Auto).unwrap()
}

#[test]
fn hair_and_tails_are_found_with_or_without_their_names() {
    for model in [furry(), furry().renamed(|_, index| format!("Bone{index}"))] {
        let after = automatic(&File::of(&model));
        let mut tops: Vec<DVec3> =
            chains(&after).iter().map(|chain| after.world(after.node(chain[0])).translation).collect();
        tops.sort_by(|a, b| a.y.total_cmp(&b.y));
        assert_eq!(chains(&after).iter().map(Vec::len).collect::<Vec<_>>(), [4, 4]);
        assert_at(tops[0], dvec3(0.0, 0.98, -0.2));
        assert_at(tops[1], dvec3(0.0, 1.72, -0.14));
    }
    assert!(chains(&File::of(&furry()).to("vrm")).is_empty(), "only on request");
    automatic(&File::of(&character())).says("springs-not-found", "no hair or tail");
}

#[test]
fn their_colliders_fill_the_body_and_touch_no_joint_at_rest() {
    let after = automatic(&File::of(&furry().with_random_axes(2)));
    let json = after.extension("VRMC_springBone");
    let mut carriers = Vec::new();
    for collider in list(&json["colliders"]).iter().filter(|collider| collider["shape"]["sphere"].is_object())
    {
        let sphere = &collider["shape"]["sphere"];
        let (centre, radius) =
            (after.point(&collider["node"], &sphere["offset"]), sphere["radius"].as_f64().unwrap());
        assert!((0.07..0.2).contains(&radius), "{collider}");
        for pair in list(&json["springs"]).iter().flat_map(|spring| list(&spring["joints"]).windows(2)) {
            let gap = after.world(index(&pair[1]["node"])).translation.distance(centre) - radius;
            assert!(gap > pair[0]["hitRadius"].as_f64().unwrap() - 1e-5);
        }
        carriers.push(after.name(&collider["node"]));
    }
    assert!(carriers.contains(&"head") && carriers.contains(&"chest"), "{carriers:?}");
}

#[test]
fn an_author_s_springs_are_not_doubled_and_go_only_on_request() {
    assert_eq!(chains(&automatic(&swinging_old())), chains(&swinging_old().to("vrm")));
    let still = swinging_old().try_to("vrm", |options| options.springs = Springs::None).unwrap();
    assert!(still.extension("VRMC_springBone").is_null());
    still.says("springs-removed", "(2)");
}

#[test]
fn springs_that_go_with_their_joints_are_reported() {
    let (mut options, budget) = (ConvertOptions::default(), Budget::default());
    options.lod = rcsf::Lod::Console;
    let output = rcsf::convert(&swinging_old().load().unwrap(), &options, &budget)
        .unwrap()
        .encode("out.vrm", &budget)
        .unwrap();
    let after = File::read(&output.files[0].bytes, output.report);
    assert_eq!(after.extension("VRM")["secondaryAnimation"]["boneGroups"], json!([]));
    after.says("springs-removed", "(4)");
}
