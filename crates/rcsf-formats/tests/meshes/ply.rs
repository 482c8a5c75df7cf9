use glam::{Vec2, Vec4};

use crate::*;

/// A square with a colour and texture coordinates at each vertex, and a property and an element that are not read.
fn square(format: &str) -> Vec<u8> {
    let header = "element vertex 4\nproperty float x\nproperty double y\nproperty short z\nproperty uchar red\n\
                  property uchar green\nproperty uchar blue\nproperty float s\nproperty float t\nproperty int quality\n\
                  element edge 1\nproperty list uchar int ends\n\
                  element face 1\nproperty list uchar uint vertex_indices\nend_header\n";
    let mut bytes = format!("ply\nformat {format} 1.0\ncomment not the end_header\n{header}").into_bytes();
    let mut put = |value: f32, mut own: Vec<u8>| {
        match format {
            "ascii" => own = format!("{value} ").into_bytes(),
            "binary_big_endian" => own.reverse(),
            _ => {}
        }
        bytes.extend(own);
    };
    for Vec3 { x, y, .. } in SQUARE {
        put(x, x.to_le_bytes().into());
        put(y, f64::from(y).to_le_bytes().into());
        put(-2.0, (-2_i16).to_le_bytes().into());
        [255, 128, 0].into_iter().for_each(|channel: u8| put(channel.into(), vec![channel]));
        [x, y, 0.0].into_iter().for_each(|value| put(value, value.to_le_bytes().into()));
    }
    for list in [&[0_u32, 1][..], &[2, 3, 0, 1]] {
        put(list.len() as f32, vec![list.len() as u8]);
        list.iter().for_each(|&index| put(index as f32, index.to_le_bytes().into()));
    }
    bytes
}

fn with_faces(header: &str, rows: &str) -> String {
    let start =
        "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z";
    format!("{start}\n{header}\nend_header\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n{rows}\n")
}

#[test]
fn all_three_encodings_give_the_same_mesh() {
    for format in ["ascii", "binary_little_endian", "binary_big_endian"] {
        let (asset, report) = read("scan.ply", square(format), &[]);
        let vertices = &first(&asset).vertices;
        assert_eq!(vertices.positions, SQUARE.map(|point| point.with_z(-2.0)), "{format}");
        assert_eq!(triangles(&asset), [[2, 3, 0], [2, 0, 1]]);
        assert_eq!(vertices.uvs[0][1], Vec2::ONE);
        assert!(vertices.colors[0][3].abs_diff_eq(Vec4::new(1.0, 0.216, 0.0, 1.0), 1e-3));
        assert!(report.findings()[0].message.ends_with("vertex.quality, edge.ends"));
        assert_robust("scan.ply", &square(format));
    }
}

#[test]
fn faces_may_have_their_own_texture_coordinates_and_textures() {
    let header = "comment TextureFile my a.png\ncomment TextureFile b.png\nelement face 2\n\
                  property list uchar int vertex_index\nproperty list uchar float texcoord\nproperty int texnumber";
    let text =
        with_faces(header, "3 0 1 2 6 0 0 1 0 1 1 1\n3 0 2 3 6 .5 .25 1 1 0 1 0").replace('\n', "\r\n");
    let asset = read("a.ply", &text, &[("my a.png", &png([1; 3])), ("b.png", &png([2; 3]))]).0;
    assert_eq!(asset.images.iter().map(|image| &image.name).collect::<Vec<_>>(), ["my a", "b"]);
    assert_eq!(first(&asset).vertices.uvs[0][0], Vec2::new(0.5, 0.75));
    assert_robust("a.ply", text.as_bytes());
}

#[test]
fn strips_keep_their_winding() {
    let text = with_faces("element tristrips 1\nproperty list int int vertex_indices", "8 0 1 3 2 -1 0 1 2");
    assert_eq!(triangles(&read("a.ply", text, &[]).0), [[0, 1, 3], [3, 1, 2], [0, 1, 2]]);
}

#[test]
fn faults_are_refused_by_their_place() {
    let faces = "element face 1\nproperty list uchar int vertex_indices";
    let faults = [
        (with_faces(faces, "3 0 1 4"), "face 0: it has vertex 4, and there are 4"),
        (with_faces(faces, "3 0 1"), "face 0: the file is cut short"),
        (with_faces(faces, "4000000000 0 1"), "does not fit"),
        (with_faces(&faces.replace("1", "99999999999"), "3 0 1 2"), "face 1: the file is cut short"),
        (with_faces(&faces.replace("uchar", "word"), ""), "line 8: \"word\" is not a type"),
        (with_faces("element nothing 99999999999", ""), "no faces"),
        (with_faces(faces, "").replace("vertex 4", "vertex 99999999999"), "--limit vertices"),
    ];
    faults.into_iter().for_each(|(text, words)| assert_refused("a.ply", text, words));
}
