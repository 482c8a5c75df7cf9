//! Geometry and appearance.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use glam::{DVec3, Vec2, Vec3, Vec4};
use rcsf_scene::{AlphaMode, Budget, Wrap};

use crate::fixture::*;

fn triangles(geometry: &str) -> Vec<[DVec3; 3]> {
    let (asset, _) = read(&scene(&format!("<Shape>{geometry}</Shape>")));
    corners(&asset, &asset.rest_pose()).as_chunks().0.to_vec()
}

#[test]
fn every_kind_of_face_set_makes_the_same_square() {
    let (around, zigzag) = ("0 0 0 1 0 0 1 1 0 0 1 0", "0 0 0 1 0 0 0 1 0 1 1 0");
    for (kind, fields, points) in [
        ("IndexedFaceSet", "coordIndex='0 1 2 3'", around),
        ("IndexedFaceSet", "coordIndex='3,2,1,0,-1' ccw='false'", around),
        ("IndexedTriangleSet", "index='0 1 2 0 2 3'", around),
        ("IndexedQuadSet", "index='0 1 2 3'", around),
        ("IndexedTriangleFanSet", "index='0 1 2 3 -1'", around),
        ("IndexedTriangleStripSet", "index='0 1 2 3'", zigzag),
        ("TriangleSet", "", "0 0 0 1 0 0 1 1 0 0 0 0 1 1 0 0 1 0"),
        ("QuadSet", "", around),
        ("TriangleFanSet", "fanCount='4'", around),
        ("TriangleStripSet", "stripCount='4'", zigzag),
    ] {
        let found = triangles(&format!("<{kind} {fields}><Coordinate point='{points}'/></{kind}>"));
        let normals: Vec<DVec3> = found.iter().map(|[a, b, c]| (b - a).cross(c - a)).collect();
        assert_eq!(normals, [DVec3::Z; 2], "{kind} {fields}");
    }
}

#[test]
fn solids_are_closed_and_face_outwards() {
    for (solid, volume) in [
        ("<Box size='1 2 3'/>", 6.0),
        ("<Sphere radius='2'/>", 32.0 / 3.0 * PI),
        ("<Cylinder height='3'/>", 3.0 * PI),
        ("<Cone bottomRadius='2'/>", 8.0 / 3.0 * PI),
    ] {
        let found: f64 =
            triangles(solid).iter().map(|[a, b, c]| (a + 1.0).dot((b - a).cross(c - a)) / 6.0).sum();
        assert!((found / volume - 1.0).abs() < 0.04, "{solid}: {found}");
    }
}

#[test]
fn the_crease_angle_and_colours_of_faces_split_vertices() {
    let roof = |fields: &str, inside: &str| {
        let (asset, _) = read(&scene(&format!(
            "<Shape><IndexedFaceSet coordIndex='0 1 2 -1 1 0 3' {fields}>
            <Coordinate point='0 0 0 1 0 0 0 1 0 0 0 1'/>{inside}</IndexedFaceSet></Shape>"
        )));
        asset.meshes[0].primitives[0].vertices.clone()
    };
    assert_eq!(roof("creaseAngle='1.5'", "").positions.len(), 6);
    assert!(roof("creaseAngle='1.6'", "").normals[0].abs_diff_eq(Vec3::new(0.0, 1.0, 1.0).normalize(), 1e-6));
    let painted = roof("colorPerVertex='false' colorIndex='1 0'", "<Color color='1 0 0 0 0 1'/>");
    assert_eq!(painted.colors[0][4..], [Vec4::new(0.0, 0.0, 1.0, 1.0), Vec4::new(1.0, 0.0, 0.0, 1.0)]);
}

#[test]
fn a_used_shape_shares_its_mesh_and_a_switch_shows_one_child() {
    let shape = TRIANGLE.replace("<Shape>", "<Shape DEF='S'>");
    let moved = |x: u8| format!("<Transform translation='{x} 0 0'><Shape USE='S'/></Transform>");
    let (asset, _) =
        read(&scene(&format!("{shape}<Switch whichChoice='1'>{}{}</Switch>", moved(3), moved(5))));
    let xs: Vec<f64> = corners(&asset, &asset.rest_pose()).iter().map(|corner| corner.x).collect();
    assert_eq!((asset.meshes.len(), xs), (1, vec![5.0, 6.0, 5.0, 0.0, 1.0, 0.0]));
}

#[test]
fn a_segment_s_displacer_is_a_morph_target() {
    let shape = TRIANGLE.replace("<Coordinate", "<Coordinate DEF='P'");
    let (asset, _) = read(&scene(&format!(
        "<HAnimSegment>{shape}<Coordinate USE='P' containerField='coord'/>
        <HAnimDisplacer name='jaw' weight='0.5' coordIndex='2' displacements='0 0 4'/></HAnimSegment>"
    )));
    assert_eq!(asset.meshes[0].morph_names, ["jaw"]);
    assert_near(&corners(&asset, &asset.rest_pose())[2..], &[[0.0, 1.0, 2.0]]);
}

#[test]
fn a_phong_material_keeps_its_colour_and_texture() {
    let text = scene(&TRIANGLE.replace(
        "<Shape>",
        r#"<Shape><Appearance><Material DEF='Cloth' diffuseColor='1 0.5 0' transparency='0.25'/>
        <ImageTexture url='"gone.png" "my%20cloth.png"' repeatT='false'/><TextureTransform scale='2 1'/></Appearance>"#,
    ));
    let files = BTreeMap::from([("my cloth.png".to_owned(), png())]);
    let (asset, _) = try_read(&text, &files, &Budget::default()).unwrap();
    let material = &asset.materials[0];
    assert_eq!(
        (&*material.name, material.alpha_mode, material.base_color[3]),
        ("Cloth", AlphaMode::Blend, 0.75)
    );
    assert!((material.base_color[1] - 0.214).abs() < 1e-3 && material.base_color_texture.is_some());
    assert_eq!(asset.samplers[0].wrap, [Wrap::Repeat, Wrap::Clamp]);
    assert_eq!(asset.meshes[0].primitives[0].vertices.uvs, [[Vec2::Y, Vec2::new(2.0, 1.0), Vec2::ZERO]]);

    let (old, _) = try_read(&text.replace("4.0", "3.3"), &files, &Budget::default()).unwrap();
    assert_eq!(old.materials[0].base_color, [1.0, 1.0, 1.0, 0.75]);
    assert!(read(&text).1.has("texture-missing"));
}
