//! glTF as the viewer's uploader and a Homeworldz server read it.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use rcsf_scene::{Asset, Influences, Material, Morph, Node, NodeId, Texture, Topology, Transform};
use rcsf_skeleton::bento::{Platform, Worn};
use serde_json::{Value, json};

use crate::fixture::*;

const HOMEWORLDZ: Platform = Platform::Homeworldz;

fn uploaded(scene: &Asset, platform: Platform) -> Worn {
    decode("a.glb", write(scene, "a.glb"), platform)
}

/// Decodes a GLB whose JSON is changed, as our writer would not have it.
fn edited(scene: &Asset, platform: Platform, edit: impl FnOnce(&mut Value)) -> Worn {
    let bytes = write(scene, "a.glb");
    let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let mut json: Value = serde_json::from_slice(&bytes[20..end]).unwrap();
    edit(&mut json);
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let [whole, own] =
        [bytes.len() - end + 20 + text.len(), text.len()].map(|length| (length as u32).to_le_bytes());
    decode("a.glb", [&bytes[..8], &whole, &own, b"JSON", &text, &bytes[end..]].concat(), platform)
}

fn wrap(scene: &mut Asset, child: NodeId, rest: Transform) -> NodeId {
    scene.add_node(Node { name: "group".into(), rest, children: vec![child], ..Node::default() }, None)
}

#[test]
fn each_platform_wears_its_own_axes_and_not_the_other_s() {
    for (platform, other) in [(VIEWER, HOMEWORLDZ), (HOMEWORLDZ, VIEWER)] {
        let scene = asset(&body(), platform);
        assert!(gap(&uploaded(&scene, platform), &worn([body()])) < 1e-5);
        disagrees(&judged(&uploaded(&scene, other), other), "bento-facing");
    }
    finds(&judged(&uploaded(&asset(&body(), VIEWER), VIEWER), VIEWER), &[]);
    finds(&judged(&uploaded(&asset(&Figure::stock().body(), HOMEWORLDZ), HOMEWORLDZ), HOMEWORLDZ), &[]);
}

#[test]
fn the_mesh_s_node_is_applied() {
    for platform in [VIEWER, HOMEWORLDZ] {
        let scene = asset(&Figure::stock().body(), platform);
        let moved = edited(&scene, platform, |json| {
            json["nodes"][node(&scene, "holder").0]["translation"] = json!([0, 1, 0])
        });
        assert!((gap(&moved, &worn([Figure::stock().body()])) - 1.0).abs() < 1e-5);
    }
}

#[test]
fn the_viewer_composes_only_one_node_above_the_joints() {
    let mut scene = asset(&body(), VIEWER);
    let rest = std::mem::take(&mut scene.nodes[0].rest);
    let group = wrap(&mut scene, NodeId(0), rest);
    finds(&judged(&uploaded(&scene, VIEWER), VIEWER), &[]);
    scene.nodes[group].rest = Transform::IDENTITY;
    wrap(&mut scene, group, rest);
    let verdict = judged(&uploaded(&scene, VIEWER), VIEWER);
    disagrees(&verdict, "upload-nodes-ignored");
}

#[test]
fn joints_with_gltf_s_axes_spoil_an_a_pose_in_the_viewer_but_not_a_t_pose() {
    let gap_of = |figure: Figure| {
        let mut scene = asset(&figure.body(), VIEWER);
        let turn = std::mem::replace(&mut scene.nodes[0].rest.rotation, DQuat::IDENTITY);
        scene.nodes[1..].iter_mut().for_each(|node| node.rest.translation = turn * node.rest.translation);
        scene.skins[0].inverse_binds.iter_mut().for_each(|bind| *bind = DAffine3::from_quat(turn) * *bind);
        gap(&uploaded(&scene, VIEWER), &worn([figure.body()]))
    };
    assert!(gap_of(Figure::stock()) < 1e-5);
    assert!(gap_of(Figure::lopsided()) > 0.3);
}

#[test]
fn shoulders_that_look_turned_yaw_the_file() {
    let mut scene = asset(&Figure::stock().body(), HOMEWORLDZ);
    let unturned = uploaded(&scene, VIEWER);
    let turn = DAffine3::from_rotation_z(FRAC_PI_2) * DAffine3::from_rotation_x(FRAC_PI_2);
    for shoulder in ["mShoulderLeft", "mShoulderRight"].map(|name| node(&scene, name).0) {
        assert!(!codes(&judged(&uploaded(&scene, VIEWER), VIEWER)).contains("upload-yawed"));
        scene.skins[0].inverse_binds[shoulder] = turn * scene.skins[0].inverse_binds[shoulder];
    }
    let turned = uploaded(&scene, VIEWER);
    assert!(codes(&judged(&turned, VIEWER)).contains("upload-yawed"));
    let elbow = |worn: &Worn| worn.positions()[index("mElbowLeft")].normalize();
    assert!(elbow(&unturned).abs_diff_eq(DVec3::X, 1e-5) && elbow(&turned).abs_diff_eq(DVec3::Y, 1e-5));
}

#[test]
fn the_viewer_drops_unknown_joints_and_prunes_long_lists() {
    let mut scene = asset(&body(), VIEWER);
    let foot = node(&scene, "mFootLeft");
    scene.nodes[foot].name = "ball_l".into();
    finds(&judged(&uploaded(&scene, VIEWER), VIEWER), &["upload-joint-dropped", "bento-unweighted"]);

    finds(&judged(&uploaded(&asset(&Figure::stock().crowd(110), VIEWER), VIEWER), VIEWER), &[]);
    finds(
        &judged(&uploaded(&asset(&Figure::stock().crowd(111), VIEWER), VIEWER), VIEWER),
        &["bento-joint-limit"],
    );
    let mut tail = Figure::stock().crowd(133);
    let kept = slot(&tail, "mTail3");
    list(&mut tail).influences[0].slots.fill([kept as u16, 0, 0, 0]);
    let pruned = uploaded(&asset(&tail, VIEWER), VIEWER);
    assert!(codes(&judged(&pruned, VIEWER)).contains("upload-joints-pruned"));
    assert_eq!(pruned.meshes[0].joints.len(), 6 + 5, "the tail and the torso");
    assert!(gap(&pruned, &worn([tail])) < 1e-5);
}

#[test]
fn only_the_first_set_of_weights_is_read() {
    let mut mesh = Figure::stock().body();
    let own = list(&mut mesh);
    let count = own.positions.len();
    own.influences[0].weights.fill([0.75, 0.0, 0.0, 0.0]);
    own.influences
        .push(Influences { slots: vec![[1, 0, 0, 0]; count], weights: vec![[0.25, 0.0, 0.0, 0.0]; count] });
    let decoded = uploaded(&asset(&mesh, VIEWER), VIEWER);
    assert_eq!(Vec::from_iter(decoded.meshes[0].faces[0].vertices.influences_of(0)), [(0, 1.0)]);
    finds(&judged(&decoded, VIEWER), &["upload-weights-dropped"]);
    finds(&judged(&uploaded(&asset(&mesh, HOMEWORLDZ), HOMEWORLDZ), HOMEWORLDZ), &["upload-refused"]);
}

#[test]
fn a_vertex_with_no_weight_is_not_mended() {
    let scene = asset(&body(), VIEWER);
    let decoded = edited(&scene, VIEWER, |json| {
        let weights = json["meshes"][0]["primitives"][0]["attributes"]["WEIGHTS_0"].as_u64().unwrap();
        json["accessors"][weights as usize].as_object_mut().unwrap().retain(|key, _| !key.starts_with('b'));
    });
    disagrees(&judged(&decoded, VIEWER), "bento-unweighted");
}

#[test]
fn what_the_viewer_refuses_or_may_turn() {
    let mut scene = asset(&body(), VIEWER);
    let edits: [fn(&mut Value); 2] = [
        |json| json["extensionsRequired"] = json!(["EXT_texture_webp"]),
        |json| json.as_object_mut().unwrap().retain(|key, _| !key.starts_with("scene")),
    ];
    for edit in edits {
        finds(&judged(&edited(&scene, VIEWER, edit), VIEWER), &["upload-refused"]);
    }
    scene.meshes[0].primitives[0].topology = Topology::TriangleStrip;
    finds(&judged(&uploaded(&scene, VIEWER), VIEWER), &["upload-misread"]);

    let fitted = Figure::lopsided().mesh("fitted", &["PELVIS", "mChest"]);
    let decoded = uploaded(&asset(&fitted, VIEWER), VIEWER);
    assert!(gap(&decoded, &worn([fitted])) < 1e-5);
    finds(&judged(&decoded, VIEWER), &["upload-volume-turned"]);
}

#[test]
fn homeworldz_s_limits_and_refusals() {
    let scene = asset(&Figure::stock().body(), HOMEWORLDZ);
    type Change = fn(&mut Asset);
    let changes: [(Change, &[&str]); 6] = [
        (|scene| scene.materials = vec![Material::default(); 8], &[]),
        (|scene| scene.materials = vec![Material::default(); 9], &["homeworldz-limit"]),
        (|scene| scene.textures = vec![Texture::default(); 17], &["homeworldz-limit"]),
        (|scene| scene.skins.push(scene.skins[0].clone()), &["homeworldz-limit"]),
        (
            |scene| scene.meshes[0].primitives[0].indices = Some(Arc::new([0, 1, 2].repeat(262_145))),
            &["homeworldz-limit"],
        ),
        (
            |scene| {
                let list = Arc::make_mut(&mut scene.meshes[0].primitives[0].vertices);
                list.morphs.push(Morph { positions: list.positions.clone(), ..Morph::default() });
                scene.meshes[0].morph_weights = vec![0.5];
            },
            &["upload-refused"],
        ),
    ];
    for (change, expected) in changes {
        let mut scene = scene.clone();
        change(&mut scene);
        finds(&judged(&uploaded(&scene, HOMEWORLDZ), HOMEWORLDZ), expected);
    }
    for (key, value) in
        [("extensionsUsed", json!(["KHR_materials_sheen"])), ("images", json!([{"uri": "skin.png"}]))]
    {
        finds(
            &judged(&edited(&scene, HOMEWORLDZ, |json| json[key] = value), HOMEWORLDZ),
            &["upload-refused"],
        );
    }
}
