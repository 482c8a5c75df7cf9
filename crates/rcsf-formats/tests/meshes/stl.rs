use crate::*;

const TRIANGLES: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

fn binary() -> Vec<u8> {
    let mut bytes = format!("{:80}\x02\0\0\0", "solid, though binary").into_bytes();
    for triangle in TRIANGLES {
        let corners = triangle.into_iter().flat_map(|point| SQUARE[point as usize].to_array());
        bytes.extend([0.0; 3].into_iter().chain(corners).flat_map(f32::to_le_bytes).chain([0, 0]));
    }
    bytes
}

fn text(name: &str) -> String {
    let vertex =
        |point: u32| format!("  vertex {} {} -0\n", SQUARE[point as usize].x, SQUARE[point as usize].y);
    let facet = |points: [u32; 3]| {
        format!("facet normal 0 0 1\n outer loop\n{} endloop\nendfacet\n", points.map(vertex).concat())
    };
    format!("solid {name}\n{}endsolid {name}\n", TRIANGLES.map(facet).concat())
}

#[test]
fn equal_corners_are_joined_in_both_encodings() {
    for bytes in [binary(), text("").into_bytes(), text("").to_uppercase().replace('\n', "\r\n").into_bytes()]
    {
        let asset = read("part.stl", &bytes, &[]).0;
        assert_eq!(first(&asset).vertices.positions, SQUARE);
        assert_eq!((triangles(&asset), asset.meshes[0].name.as_str()), (TRIANGLES.to_vec(), "part"));
        assert_robust("part.stl", &bytes);
    }
}

#[test]
fn each_solid_is_a_mesh() {
    let asset = read("a.stl", text("left arm") + &text("head"), &[]).0;
    assert_eq!(asset.meshes.iter().map(|mesh| &mesh.name).collect::<Vec<_>>(), ["left arm", "head"]);
}

#[test]
fn faults_are_refused() {
    let (mut holed, mut boasting) = (binary(), binary());
    holed[146..150].fill(0xff);
    boasting[80..83].fill(0xff);
    assert_refused("a.stl", holed, "triangle 1: a vertex lies at NaN");
    assert_refused("a.stl", boasting, "declares 16777215 triangles, and holds 2");
    assert_refused("a.stl", text("").replace("endsolid", ""), "cut short");
    assert_refused("a.stl", text("").replacen("  vertex 0 0 -0\n", "", 1), "line 7: a facet has fewer");
}
