//! Assets from other formats are brought within glTF's rules, and stored compactly.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Mat4, Vec3, Vec4};
use rcsf_scene::{
    Asset, Clip, Extra, Image, ImageData, ImageId, Influences, Interpolation, Material, MaterialId, Mesh,
    MeshId, Morph, Node, NodeId, NodeKind, Primitive, Skin, SkinId, Target, Texture, TextureId, TextureUse,
    Track, Transform, Vertices,
};
use serde_json::{Value, json};

use crate::fixture::{CORNERS, U8, U16, U32, assert_near, picture, round_trip, surface, write, written};

fn showing(vertices: Vertices) -> Asset {
    let primitive = Primitive { vertices: Arc::new(vertices), ..Primitive::default() };
    let nodes = vec![Node { mesh: Some(MeshId(0)), ..Node::default() }];
    Asset { nodes, meshes: vec![Mesh { primitives: vec![primitive], ..Mesh::default() }], ..Asset::default() }
}

fn triangle() -> Vertices {
    Vertices { positions: CORNERS.to_vec(), ..Vertices::default() }
}

fn add(asset: &mut Asset, kind: NodeKind, parent: Option<NodeId>) -> NodeId {
    let rest = Transform::from_translation(DVec3::Y);
    asset.add_node(Node { kind, rest, ..Node::default() }, parent)
}

fn bind(asset: &mut Asset, joints: Vec<NodeId>) {
    let inverse_binds = (0..joints.len()).map(|slot| DAffine3::from_rotation_z(slot as f64)).collect();
    asset.skins.push(Skin { skeleton: joints.first().copied(), joints, inverse_binds, ..Skin::default() });
    asset.nodes[0].skin = Some(SkinId(0));
}

fn has_empty_list(json: &Value) -> bool {
    match json {
        Value::Array(items) => items.is_empty() || items.iter().any(has_empty_list),
        Value::Object(fields) => fields.values().any(has_empty_list),
        _ => false,
    }
}

#[test]
fn each_bare_skeleton_gets_a_skin_and_all_roots_a_scene() {
    let mut asset = Asset::default();
    let group = add(&mut asset, NodeKind::Plain, None);
    for parent in [Some(group), None] {
        let hips = add(&mut asset, NodeKind::Bone, parent);
        let socket = add(&mut asset, NodeKind::Plain, Some(hips));
        let hand = add(&mut asset, NodeKind::Bone, Some(socket));
        add(&mut asset, NodeKind::EndSite, Some(hand));
    }
    let (out, report) = written(&asset);
    let skins = &out.json["skins"];
    assert_eq!((&skins[0]["joints"], &skins[1]["joints"]), (&json!([1, 3, 4]), &json!([5, 7, 8])));
    assert_eq!(
        out.values::<Mat4>(&skins[0]["inverseBindMatrices"])[1],
        Mat4::from_translation(Vec3::Y * -4.0)
    );
    assert_eq!((&out.json["scene"], &out.json["scenes"]), (&json!(0), &json!([{ "nodes": [0, 5] }])));
    assert_eq!(report.findings(), []);
}

#[test]
fn scattered_and_repeated_joints_are_made_legal_without_moving_the_surface() {
    let influences = Influences {
        slots: vec![[0, 1, 2, 1], [2, 7, 7, 7], [1, 0, 0, 0]],
        weights: vec![[0.3; 4], [2.0, 0.0, 0.0, 0.0], [0.1, 0.7, 0.0, 0.0]],
    };
    let mut asset = showing(Vertices { influences: vec![influences], ..triangle() });
    let [left, right] = [(); 2].map(|()| add(&mut asset, NodeKind::Bone, None));
    bind(&mut asset, vec![left, right, left]);
    let (mut out, report) = written(&asset);
    assert!(report.has("node-added") && report.has("weights-normalised"));
    assert_eq!(
        (&out.json["nodes"][3]["children"], &out.json["scenes"][0]["nodes"]),
        (&json!([1, 2]), &json!([0, 3]))
    );
    assert_eq!(
        (&out.json["skins"][0]["joints"], &out.json["skins"][0]["skeleton"]),
        (&json!([1, 2, 4]), &Value::Null)
    );
    let attributes = out.primitive()["attributes"].clone();
    assert_eq!(out.values::<[u8; 4]>(&attributes["JOINTS_0"]), [[0, 1, 2, 0], [2, 0, 0, 0], [1, 0, 0, 0]]);
    assert!(
        out.values::<Vec4>(&attributes["WEIGHTS_0"])
            .iter()
            .all(|four| (four.element_sum() - 1.0).abs() < 2e-7)
    );
    assert_near(&surface(&out.read().0, None), &surface(&asset, None));
}

#[test]
fn indices_and_joints_take_the_smallest_type_that_fits() {
    for (highest_index, index_type, highest_slot, slot_type) in
        [(65534, U16, 255, U8), (65535, U32, 256, U16)]
    {
        let count = highest_index as usize + 1;
        let influences = Influences {
            slots: vec![[highest_slot, 0, 0, 0]; count],
            weights: vec![[1.0, 0.0, 0.0, 0.0]; count],
        };
        let mut asset = showing(Vertices {
            positions: vec![Vec3::ONE; count],
            influences: vec![influences],
            ..Vertices::default()
        });
        asset.meshes[0].primitives[0].indices = Some(Arc::new(vec![0, 1, highest_index]));
        let (mut out, _) = written(&asset);
        let primitive = out.primitive().clone();
        assert_eq!(out.at(&primitive["indices"])["componentType"], index_type);
        assert_eq!(out.at(&primitive["attributes"]["JOINTS_0"])["componentType"], slot_type);
        assert!(out.read().0.meshes == asset.meshes);
    }
}

#[test]
fn morph_targets_are_sparse_where_that_is_smaller() {
    let (all, mut few) = (vec![Vec3::ONE; 99], vec![Vec3::ZERO; 99]);
    few[40] = Vec3::new(1.0, -2.0, 3.0);
    let morphs = vec![
        Morph { positions: all.clone(), normals: few.clone(), ..Morph::default() },
        Morph { positions: few.clone(), ..Morph::default() },
        Morph::default(),
    ];
    let asset =
        showing(Vertices { positions: all, normals: vec![Vec3::Y; 99], morphs, ..Vertices::default() });
    let (mut out, _) = written(&asset);
    let targets = out.primitive()["targets"].clone();
    let [dense, sparse, none] = [0, 1, 2].map(|target| out.at(&targets[target]["POSITION"]));
    assert_eq!((&dense["sparse"], &dense["min"]), (&Value::Null, &json!([1.0, 1.0, 1.0])));
    assert_eq!((&sparse["min"], &sparse["max"]), (&json!([0.0, -2.0, 0.0]), &json!([1.0, 0.0, 3.0])));
    assert_eq!(
        [sparse, none, out.at(&targets[1]["NORMAL"])].map(|accessor| &accessor["sparse"]["count"]),
        [1; 3]
    );
    assert_eq!(out.read().0.meshes[0].primitives[0].vertices.morphs[1].positions, few);
}

#[test]
fn materials_get_their_extensions_uvs_and_ranges() {
    let mut asset = showing(Vertices { colors: vec![vec![Vec4::splat(1.5); 3]], ..triangle() });
    let bytes = Arc::new(picture(image::ImageFormat::WebP, 1));
    let data = ImageData::Encoded { mime_type: "image/webp".to_owned(), bytes };
    asset.images.push(Image { name: String::new(), data, extra: Extra::new() });
    asset.textures.push(Texture { image: Some(ImageId(0)), ..Texture::default() });
    let extra = json!({ "extensions": { "KHR_texture_transform": { "scale": [2, 2] } }, "extras": { "extensions": { "NOT_one": {} } } });
    let used = TextureUse { texture: TextureId(0), uv_set: 1, extra: extra.as_object().unwrap().clone() };
    asset.materials.push(Material {
        base_color_texture: Some(used),
        emissive: [3.0, 0.5, -1.0],
        ..Material::default()
    });
    asset.meshes[0].primitives[0].material = Some(MaterialId(0));
    let (out, report) = written(&asset);
    assert_eq!(out.json["extensionsUsed"], json!(["EXT_texture_webp", "KHR_texture_transform"]));
    assert_eq!(out.json["textures"][0], json!({ "extensions": { "EXT_texture_webp": { "source": 0 } } }));
    assert_eq!(out.json["materials"][0]["emissiveFactor"], json!([1.0, 0.5, 0.0]));
    let vertices = &out.read().0.meshes[0].primitives[0].vertices;
    assert_eq!((vertices.uvs.len(), vertices.colors[0][0]), (2, Vec4::ONE));
    assert!(report.has("uvs-missing") && report.has("colours-clamped"));
}

#[test]
fn clips_start_at_zero_or_later_and_have_unit_rotations() {
    let mut asset = showing(triangle());
    let turning = Track::linear(
        Target::Rotation(NodeId(0)),
        [-0.5, 0.5].into(),
        vec![0.0, 0.0, 0.0, 2.0, 0.0, 3.0, 0.0, 0.0],
    );
    let lone =
        Track::linear(Target::Scale(NodeId(0)), [0.0].into(), (1..10).map(|number| number as f32).collect());
    let lone = Track { interpolation: Interpolation::CubicSpline, ..lone };
    asset.clips.push(Clip { tracks: vec![turning.clone(), turning, lone], ..Clip::default() });
    let (out, report) = written(&asset);
    let samplers = out.json["animations"][0]["samplers"].as_array().unwrap();
    assert_eq!(samplers.len(), 2);
    assert_eq!(out.values::<f32>(&samplers[0]["input"]), [0.0, 1.0]);
    assert_eq!(out.values::<Vec4>(&samplers[0]["output"]), [Vec4::W, Vec4::Y]);
    assert_eq!(out.at(&samplers[1]["input"])["max"], json!([0.5]));
    assert_eq!(out.values::<f32>(&samplers[1]["output"]), [4.0, 5.0, 6.0]);
    assert!(report.has("clip-shifted") && report.has("channel-dropped"));
}

#[test]
fn empty_items_keep_their_numbers_without_empty_lists() {
    let mut asset = showing(Vertices::default());
    bind(&mut asset, Vec::new());
    asset.clips =
        ["empty", "also empty"].map(|name| Clip { name: name.to_owned(), ..Clip::default() }).to_vec();
    let (out, report) = written(&asset);
    assert!(!has_empty_list(&out.json) && report.has("placeholder-written"));
    let back = out.read().0;
    assert_eq!((back.meshes.len(), back.skins.len(), back.clips[1].name.as_str()), (1, 1, "also empty"));
    assert_eq!(surface(&back, Some(0.0)), []);
}

#[test]
fn an_empty_asset_has_no_buffer() {
    assert_eq!(written(&Asset::default()).0.json.as_object().unwrap().len(), 1);
    assert_eq!(write(&Asset::default(), "a.gltf").len(), 1);
    assert_eq!(round_trip(&Asset::default(), "a.glb").nodes, []);
}
