//! What is written reads back as the same character.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DQuat, DVec3, Quat, Vec2};
use rcsf_formats::Format;
use rcsf_scene::{
    AlphaMode, Asset, Budget, Clip, ErrorKind, Image, ImageData, ImageId, Interpolation, Material, Node,
    NodeKind, Report, Target, Texture, TextureId, Track, Transform, rotation_angle,
};

use crate::fixture::*;

/// The main file's text, what it reads back as, and the writer's report.
fn written(asset: &Asset) -> (String, Asset, Report) {
    let mut report = Report::default();
    let files = Format::write(asset, "out.x3d", &Budget::default(), &mut report).unwrap();
    let text = String::from_utf8(files[0].bytes.clone()).unwrap();
    let files: BTreeMap<_, _> = files.into_iter().map(|file| (file.name, file.bytes)).collect();
    let (back, _) = try_read(&text, &files, &Budget::default()).unwrap();
    (text, back, report)
}

/// The arm under a turned and scaled wrapper, with a tail of its own axes that carries a prop, and every kind of track.
fn character(interpolation: Interpolation) -> Asset {
    let wrapper = "DEF='Body' rotation='0 1 0 0.5' scale='2 2 2' translation='1 0 0'";
    let (mut asset, _) = read(&arm("", "").replace("DEF='Body'", wrapper));
    let (elbow, skin) =
        (node(&asset, "l_elbow"), asset.node_ids().find(|&node| asset.is_skinned(node)).unwrap());
    let rest =
        Transform { translation: DVec3::Z, rotation: DQuat::from_rotation_x(1.0), scale: DVec3::splat(0.5) };
    let tail = Node { name: "tail <1>".into(), kind: NodeKind::Bone, rest, ..Node::default() };
    let tail = asset.add_node(tail, Some(elbow));
    asset.add_node(
        Node { name: "prop".into(), mesh: asset.nodes[skin].mesh, rest, ..Node::default() },
        Some(tail),
    );
    asset.add_node(Node { name: "tip".into(), rest, ..Node::default() }, Some(tail));
    let turns = [Quat::from_rotation_z(0.3), Quat::from_rotation_y(2.0)].map(|turn| turn.to_array()).concat();
    let tracks = [
        (Target::Rotation(elbow), turns.clone()),
        (Target::Rotation(tail), turns),
        (Target::Translation(tail), vec![0.0, 1.0, 0.0, 1.0, 0.0, 2.0]),
        (Target::Scale(tail), vec![1.0, 1.0, 1.0, 0.5, 1.0, 2.0]),
        (Target::MorphWeights(skin), vec![0.2, 1.0]),
    ];
    let track =
        |(target, values)| Track { interpolation, ..Track::linear(target, [0.1, 0.7].into(), values) };
    asset.clips.push(Clip {
        name: "a \"wag\" & more".into(),
        tracks: tracks.map(track).into(),
        ..Clip::default()
    });
    asset
}

#[test]
fn joints_props_and_morphs_move_as_they_did() {
    for interpolation in [Interpolation::Linear, Interpolation::Step] {
        let asset = character(interpolation);
        let (_, back, report) = written(&asset);
        assert_eq!((report.findings(), &back.clips[0].name), (&[][..], &asset.clips[0].name));
        for time in [0.0, 0.33, 0.699, 0.7] {
            let [before, after] = [&asset, &back].map(|asset| asset.pose_at(&asset.clips[0], time));
            assert_near(&corners(&back, &after), &corners(&asset, &before));
            for name in ["humanoid_root", "l_elbow", "tail <1>", "tip"] {
                let [a, b] = [(&asset, &before), (&back, &after)]
                    .map(|(asset, pose)| Transform::from_affine(&world(asset, pose)[node(asset, name)]));
                assert_near(&[a.translation], &[b.translation]);
                assert!(rotation_angle(a.rotation, b.rotation) < 1e-5, "{name} at {time}");
            }
        }
    }
}

#[test]
fn joints_have_no_transform_at_rest_and_only_one_clip_plays() {
    let mut asset = character(Interpolation::Linear);
    asset.clips.push(asset.clips[0].clone());
    let (text, back, _) = written(&asset);
    let mut joints = text.lines().filter(|line| line.starts_with("<HAnimJoint DEF"));
    assert_eq!(joints.clone().count(), 3);
    assert!(
        joints
            .all(|line| [" rotation=", " translation=", " scale="].iter().all(|field| !line.contains(field)))
    );
    assert_eq!((back.clips.len(), text.matches("enabled=\"true\"").count()), (2, 1));
}

#[test]
fn a_spline_is_sampled() {
    let (mut asset, _) = read(&arm("", ""));
    let values = [[0.0; 3], [0.0, 1.0, 0.0], [4.0, 0.0, 0.0], [0.0; 3], [0.0, 2.0, 0.0], [0.0; 3]].concat();
    let track = Track::linear(Target::Translation(node(&asset, "humanoid_root")), [0.0, 1.0].into(), values);
    asset.clips.push(Clip {
        tracks: vec![Track { interpolation: Interpolation::CubicSpline, ..track }],
        ..Clip::default()
    });
    let (_, back, report) = written(&asset);
    let [before, after] = [&asset, &back].map(|asset| corners(asset, &asset.pose_at(&asset.clips[0], 0.25)));
    assert_near(&after, &before);
    assert!(report.has("x3d-splines-sampled"));
}

#[test]
fn materials_and_textures_survive() {
    let (mut asset, _) = read(&arm("", ""));
    let data = ImageData::Encoded { mime_type: "image/png".into(), bytes: Arc::new(png()) };
    asset.images.push(Image { name: "skin".into(), data, extra: Default::default() });
    asset.textures.push(Texture { image: Some(ImageId(0)), ..Texture::default() });
    asset.materials[0] = Material {
        name: "Skin".into(),
        base_color: [0.5, 0.25, 1.0, 0.75],
        base_color_texture: Some(TextureId(0).into()),
        metallic: 0.25,
        emissive: [0.0, 0.5, 0.0],
        alpha_mode: AlphaMode::Mask,
        double_sided: true,
        ..Material::default()
    };
    let uvs = vec![vec![Vec2::ZERO, Vec2::new(0.5, 0.25), Vec2::ONE]];
    Arc::make_mut(&mut asset.meshes[0].primitives[0].vertices).uvs = uvs.clone();
    let (_, back, _) = written(&asset);
    assert_eq!((&back.materials, &back.images[0].data), (&asset.materials, &asset.images[0].data));
    assert_eq!(back.meshes[0].primitives[0].vertices.uvs, uvs);
}

#[test]
fn a_skin_that_was_bound_in_another_pose_is_reported() {
    let (asset, _) = read(&arm("", "").replace("DEF='Elbow'", "DEF='Elbow' rotation='0 0 1 1'"));
    let (_, back, report) = written(&asset);
    assert_near(&corners(&back, &back.rest_pose()), &corners(&asset, &asset.rest_pose()));
    assert!(report.has("x3d-skin-rebound"));
}

#[test]
fn another_skeleton_is_refused() {
    let (asset, _) = read(&arm("", "").replace("humanoid_root", "Hips"));
    let error = Format::write(&asset, "out.x3d", &Budget::default(), &mut Report::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
}
