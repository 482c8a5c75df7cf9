//! Polygons, vertex attributes, instances, levels of detail and blend shapes.

use glam::{Vec2, Vec3, Vec4};
use image::ImageFormat;

use crate::fixture::{Fbx, ROOT, array, assert_near, layer, picture};

const SQUARE: [[f64; 3]; 4] = [[0.0, 0.0, 0.0], [100.0, 0.0, 0.0], [100.0, 100.0, 0.0], [0.0, 100.0, 0.0]];

#[test]
fn corners_are_welded_unless_an_attribute_differs() {
    let smooth = [0.0, 0.0, 1.0, 0.0, 1.0, 0.25, -0.0, 0.0, 1.0, 0.25, 0.0, 1.0];
    let mut seamed = smooth;
    seamed[6] = 0.5;
    for (second_set, expected) in [(smooth, [0, 1, 2, 0, 2, 3]), (seamed, [0, 1, 2, 3, 2, 4])] {
        let mut fbx = Fbx::new(&[]);
        let node = fbx.node("Square", "Mesh", ROOT, &[]);
        let layers = layer("UV", "UV", 0, "a", &smooth) + &layer("UV", "UV", 1, "b", &second_set);
        fbx.geometry(node, &SQUARE, &[&[0, 1, 2], &[0, 2, 3]], &layers);
        let read = fbx.read();
        assert_eq!(**read.asset.meshes[0].primitives[0].indices.as_ref().unwrap(), expected);
        assert_eq!(read.vertices().uvs[1][2], Vec2::new(1.0, 0.75));
        assert!(read.vertices().normals.iter().all(|&normal| normal == Vec3::Z));
    }
}

#[test]
fn polygons_are_triangulated_and_split_by_material() {
    let mut fbx = Fbx::new(&[]);
    let node = fbx.node("Arrow", "Mesh", ROOT, &[]);
    let points = [&SQUARE[..], &[[50.0, 50.0, 0.0]]].concat();
    let materials = format!(
        "LayerElementMaterial: 0 {{\nMappingInformationType: \"ByPolygon\"\n{}}}\n",
        array("Materials", [2, 0, 0])
    );
    fbx.geometry(node, &points, &[&[0, 1, 2, 4, 3], &[2, 3, 4], &[0, 1]], &materials);
    for name in ["Notch", "Unused", "Concave"] {
        fbx.material(node, name, "lambert", &[]);
    }
    let read = fbx.read();
    let parts = read.asset.meshes[0].primitives.iter();
    let parts =
        parts.map(|part| (&*read.asset.materials[part.material.unwrap()].name, part.triangles().count()));
    assert_eq!(parts.collect::<Vec<_>>(), [("Notch", 1), ("Concave", 3)]);
    let corners = read.corners("Arrow", &read.asset.rest_pose());
    let area: f64 = corners.chunks(3).map(|it| (it[1] - it[0]).cross(it[2] - it[0]).length() / 2.0).sum();
    assert!((area - 1.0).abs() < 1e-6);
    assert_eq!(read.codes(), ["fbx-not-read"]);
}

#[test]
fn normals_with_no_direction_take_that_of_their_face() {
    let mut fbx = Fbx::new(&[]);
    fbx.triangle(
        "Sail",
        ROOT,
        &[],
        &layer("Normal", "Normals", 0, "", &[0., 0., 0., 0., 5., 0., 0., 0., 0.]),
    );
    assert_eq!(fbx.read().vertices().normals, [Vec3::Z, Vec3::Y, Vec3::Z]);
}

#[test]
fn instances_share_a_mesh_unless_their_materials_differ() {
    let mut fbx = Fbx::new(&[]);
    let (_, geometry) = fbx.triangle("Left", ROOT, &[], "");
    let right = fbx.node("Right", "Mesh", ROOT, &[("Lcl Scaling", &[-2.0, 2.0, 2.0])]);
    let red = fbx.node("Red", "Mesh", ROOT, &[]);
    fbx.connect(geometry, right);
    fbx.connect(geometry, red);
    fbx.material(red, "Red", "lambert", &[]);
    let read = fbx.read();
    assert_eq!(read.asset.nodes.iter().map(|node| node.mesh.unwrap().0).collect::<Vec<_>>(), [0, 0, 1]);
    assert_near(
        &read.corners("Right", &read.asset.rest_pose()),
        &[[0.0; 3], [-2.0, 0.0, 0.0], [0.0, 2.0, 0.0]],
    );
    let worn = read.asset.meshes[1].primitives[0].material.unwrap();
    assert_eq!(read.asset.materials[worn].name, "Red");
}

#[test]
fn only_the_top_level_of_detail_is_used() {
    let mut fbx = Fbx::new(&[]);
    let group = fbx.node("Levels", "LodGroup", ROOT, &[]);
    fbx.triangle("Near", group, &[], "");
    let far = fbx.node("Far", "Null", group, &[]);
    fbx.triangle("FarBody", far, &[], "");
    let read = fbx.read();
    assert_eq!(read.asset.nodes.iter().map(|node| &*node.name).collect::<Vec<_>>(), ["Levels", "Near"]);
    assert_eq!((read.asset.meshes.len(), read.codes()), (1, vec!["lod-dropped"]));
}

#[test]
fn hidden_meshes_are_left_out_unless_nothing_else_shows() {
    let hidden = [("Visibility", &[0.0][..])];
    let mut fbx = Fbx::new(&[]);
    let group = fbx.node("Targets", "Null", ROOT, &hidden);
    fbx.triangle("Smile", group, &[], "");
    assert_eq!(fbx.read().asset.meshes.len(), 1);

    let hand = fbx.node("Hand", "LimbNode", ROOT, &hidden);
    fbx.triangle("Sword", hand, &[], "");
    let read = fbx.read();
    assert_eq!(read.asset.meshes.iter().map(|mesh| &*mesh.name).collect::<Vec<_>>(), ["Sword"]);
    assert_eq!(read.codes(), ["hidden-mesh-dropped"]);
}

#[test]
fn vertex_colours_show_only_where_they_cannot_spoil_the_surface() {
    let read = |color: [f64; 4], is_painted| {
        let mut fbx = Fbx::new(&[]);
        let (node, _) = fbx.triangle("Body", ROOT, &[], &layer("Color", "Colors", 0, "", &color.repeat(3)));
        let material = fbx.material(node, "Skin", "lambert", &[]);
        if is_painted {
            fbx.paint(material, "DiffuseColor", "skin.png", &picture(ImageFormat::Png, &[[9, 9, 9]]));
        }
        let read = fbx.read();
        assert_eq!(read.report.has("vertex-colors-set-aside"), !read.vertices().custom.is_empty());
        (read.vertices().colors.first().map(|set| set[0]), read.vertices().custom.len())
    };
    let (orange, set_aside) = read([1.0, 0.5, 0.0, 0.0], false);
    assert!(orange.unwrap().abs_diff_eq(Vec4::new(1.0, 0.214, 0.0, 1.0), 1e-3) && set_aside == 0);
    assert_eq!(read([1.0, 0.5, 0.0, 1.0], true), (None, 1));
    assert_eq!(read([0.0, 0.0, 0.0, 1.0], false), (None, 1));
    assert_eq!(read([1.0; 4], true), (None, 0));
}

#[test]
fn blend_shapes_keep_their_names_weights_and_animation() {
    let mut fbx = Fbx::new(&[]);
    let (_, geometry) = fbx.triangle("Face", ROOT, &[("Lcl Scaling", &[2.0; 3])], "");
    fbx.blend_channel(geometry, "shapes.Smile", 25.0, &[(100.0, [40.0, 0.0, 0.0])]);
    let blink =
        fbx.blend_channel(geometry, "Blink", 0.0, &[(50.0, [0.0, 0.0, 10.0]), (100.0, [0.0, 20.0, 0.0])]);
    let take = fbx.take("Wink", 0.0, 2.0);
    fbx.animate(take, blink, "DeformPercent", &[(0.0, [0.0]), (2.0, [100.0])]);
    let read = fbx.read();

    assert_eq!(read.asset.meshes[0].morph_names, ["Smile", "Blink@50", "Blink"]);
    assert_eq!(read.asset.meshes[0].morph_weights, [0.25, 0.0, 0.0]);
    let path = [0.0, 0.5, 1.0, 1.5, 2.0]
        .map(|time| read.corners("Face", &read.asset.pose_at(&read.asset.clips[0], time))[0]);
    assert_near(
        &path,
        &[[0.2, 0.0, 0.0], [0.2, 0.0, 0.1], [0.2, 0.0, 0.2], [0.2, 0.2, 0.1], [0.2, 0.4, 0.0]],
    );
    assert_eq!(read.codes(), ["in-between-shapes-split"]);
}

#[test]
fn a_blend_shape_goes_on_past_both_ends_of_its_range() {
    for percent in [-50.0, 150.0] {
        let mut fbx = Fbx::new(&[]);
        let (_, geometry) = fbx.triangle("Face", ROOT, &[], "");
        fbx.blend_channel(geometry, "Smile", percent, &[(100.0, [40.0, 0.0, 0.0])]);
        assert_eq!(fbx.read().asset.meshes[0].morph_weights, [percent as f32 / 100.0]);
    }
}
