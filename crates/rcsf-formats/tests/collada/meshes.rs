//! Faces, attributes and morphs.

use glam::{Vec2, Vec3};

use crate::fixture::{SHOWN, assert_corners, document, geometry, input, morph, read, source, triangle};

const SQUARE: &str = "0 0 0 1 0 0 1 1 0 0 1 0";

#[test]
fn every_kind_of_face_covers_the_square_from_the_front() {
    for faces in [
        "<triangles>VERTEX<p>0 1 2 0 2 3</p></triangles>",
        "<triangles>VERTEX<p>0 1 2</p></triangles><triangles>VERTEX<p/></triangles><triangles>VERTEX<p>0 2 3</p></triangles>",
        "<polylist>VERTEX<vcount>4</vcount><p>0 1 2 3</p></polylist>",
        "<polygons>VERTEX<p>0 1 2</p><ph><p>0 2 3</p></ph></polygons>",
        "<tristrips>VERTEX<p>0 1 3 2</p></tristrips>",
        "<trifans>VERTEX<p>0 1 2 3</p></trifans>",
    ] {
        let corners = read(&document(&geometry("tri", SQUARE, faces), SHOWN)).corners(None);
        let areas: Vec<Vec3> = corners.chunks(3).map(|c| (c[1] - c[0]).cross(c[2] - c[0])).collect();
        assert_eq!(areas, [Vec3::Z; 2], "{faces}");
        assert!(
            [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::X + Vec3::Y].iter().all(|point| corners.contains(point))
        );
    }
}

#[test]
fn attributes_have_indices_of_their_own() {
    let sources = source("n", 3, "0 0 2") + &source("uv", 3, "0 0 9 1 0.25 9");
    let inputs = input("TEXCOORD", "uv", 3) + &input("NORMAL", "n", 1) + &input("TEXTANGENT", "n", 2);
    let faces = format!("{sources}<triangles>VERTEX{inputs}<p>0 0 0 1  1 0 0 0  2 0 0 -1</p></triangles>");
    let file = read(&document(&geometry("tri", SQUARE, &faces), SHOWN));
    let vertices = &file.asset.meshes[0].primitives[0].vertices;
    assert_eq!(vertices.normals, [Vec3::Z; 3]);
    assert_eq!(vertices.uvs, [[Vec2::new(1.0, 0.75), Vec2::Y, Vec2::Y]]);
}

#[test]
fn a_morph_holds_whole_shapes_or_offsets_and_need_not_be_instanced() {
    let instanced = r##"<node><instance_controller url="#morph"/></node>"##;
    for (method, points) in [("NORMALIZED", "0 0 4 1 0 0 0 1 0"), ("RELATIVE", "0 0 4 0 0 0 0 0 0")] {
        for nodes in [SHOWN, instanced] {
            let file = read(&document(&(triangle() + &morph(method, points)), nodes));
            assert_corners(&file.corners(None), &[[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
            assert_eq!(file.asset.meshes[0].morph_names, ["smile"]);
        }
    }
}
