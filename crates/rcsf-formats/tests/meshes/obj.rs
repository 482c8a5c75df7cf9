use glam::{Vec2, Vec4};
use rcsf_scene::{AlphaMode, SourceSpace};

use crate::*;

const POINTS: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

#[test]
fn vertices_keep_their_order_however_the_text_is_spelt() {
    let plain = format!("{POINTS}f 3 4 1 2\n");
    let spellings = [
        plain.replace('\n', "\r\n"),
        plain.replace('\n', "\r"),
        format!("\u{feff}{}", plain.replace(' ', "\t")),
        plain.replace("v 1 0 0", "v 1,0 +0e0 \\\n 0 1 # weight"),
        format!("{POINTS}f -2 -1 -4 -3 # backwards"),
        format!("f 3/1/1 4/1/1 1// 2/0\n{POINTS}"),
        plain,
    ];
    for text in spellings {
        let (asset, report) = read("tile.obj", &text, &[]);
        assert_eq!(first(&asset).vertices.positions, SQUARE, "{text}");
        assert_eq!(triangles(&asset), [[2, 3, 0], [2, 0, 1]]);
        assert_eq!((asset.nodes[0].name.as_str(), asset.space), ("tile", SourceSpace::default()));
        assert!(report.findings().is_empty());
    }
}

#[test]
fn groups_are_named_meshes_under_their_objects_with_a_primitive_for_each_material() {
    let faces = "g body\nusemtl a\nf 1 2 3\ng helper hair\nf 1 3 4\ng body\nusemtl b\nf 1 2 4\nusemtl a\nf 2 3 4\n\
                 o hat\nf 1 2 3\no shoe\ng sole\nf 1 2 3\nl 1 5\nv 9 9 9";
    let (asset, report) = read("a.obj", format!("{POINTS}{faces}"), &[]);
    let names: Vec<_> = asset.nodes.iter().map(|node| (node.name.as_str(), node.children.len())).collect();
    assert_eq!(names, [("body", 0), ("helper hair", 0), ("hat", 0), ("shoe", 1), ("sole", 0)]);
    let parts = asset.meshes[0].primitives.iter();
    let parts =
        parts.map(|part| (asset.materials[part.material.unwrap()].name.as_str(), part.triangles().count()));
    assert_eq!(parts.collect::<Vec<_>>(), [("a", 2), ("b", 1)]);
    assert!(report.has("mesh-data-not-read") && report.has("loose-vertices-dropped"));
}

#[test]
fn a_seam_splits_its_vertex_and_colours_become_linear() {
    let text = POINTS.replace("v 0 0 0", "v 0 0 0 1 0.5 0")
        + "vt 0 0\nvt .5 1\nvn 0 0 2\nf 1/1/1 2/1/1 3/1/1\nf 1/1 3/2 4/1";
    let asset = read("a.obj", text.replace("f 1/1 ", "f 1/1/1 "), &[]).0;
    let vertices = &first(&asset).vertices;
    assert_eq!(vertices.positions, [0, 1, 2, 2, 3].map(|point| SQUARE[point]));
    assert!(vertices.uvs[0][0] == Vec2::Y && vertices.uvs[0].contains(&Vec2::new(0.5, 0.0)));
    assert_eq!(vertices.normals, [Vec3::Z; 5]);
    assert!(vertices.colors[0][0].abs_diff_eq(Vec4::new(1.0, 0.214, 0.0, 1.0), 1e-3));
    assert_eq!(asset.materials[0].base_color, [1.0; 4]);
    assert_robust("a.obj", text.as_bytes());
}

#[test]
fn materials_and_their_textures_are_found_beside_the_library() {
    let library = b"newmtl my skin\nKd 0 0 0\nmap_Kd -s 2 2 -clamp off the skin.png\nmap_d C:\\art\\mask.png\n\
                    map_Ks gloss.png\nbump -bm 1 mask.png\nmap_Ke lost.png\nnewmtl glass\nKd .1 .2 .3\nTr 0.75\nPm 1\n";
    let faces = "usemtl my skin\nf 1 2 3\nusemtl glass\nf 1 3 4";
    let (skin, mask) = (png([200, 0, 0]), png([255; 3]));
    let beside = [("sub/my look.mtl", &library[..]), ("sub/the skin.png", &skin), ("mask.png", &mask)];
    let (asset, report) = read("a.obj", format!("mtllib sub\\my look.mtl\n{POINTS}{faces}"), &beside);
    let [skin, glass] = &asset.materials[..] else { panic!("two materials") };
    assert_eq!((skin.base_color, skin.alpha_mode), ([1.0; 4], AlphaMode::Mask));
    let placement = &skin.base_color_texture.as_ref().unwrap().extra["extensions"]["KHR_texture_transform"];
    assert_eq!(placement.to_string(), r#"{"offset":[0.0,-1.0],"scale":[2.0,2.0]}"#);
    assert_eq!((asset.images[0].name.as_str(), skin.normal_texture.is_none()), ("the skin", true));
    assert_eq!(
        (glass.base_color, glass.alpha_mode, glass.metallic),
        ([0.1, 0.2, 0.3, 0.25], AlphaMode::Blend, 1.0)
    );
    assert!(report.has("texture-not-carried") && report.has("texture-missing") && !report.has("mtl-missing"));

    let renamed = format!("mtllib old.mtl\n{POINTS}{faces}");
    assert_eq!(read("a.obj", &renamed, &[("a.mtl", library)]).0.materials[1].metallic, 1.0);
    assert!(read("a.obj", &renamed, &[]).1.has("mtl-missing"));
}

#[test]
fn faults_are_refused_by_their_line() {
    let faults = [
        ("f 1 2 5", "line 5: a face has vertex 5, and there are 4"),
        ("f 1 2 0", "line 5: \"0\" is not a corner"),
        ("f 1 2 -5", "line 5: \"-5\" is not a corner"),
        ("vt 0 0\nf 1/2 2/1 3/1", "line 6: a face has texture coordinate 2"),
        ("v 1 x 2", "line 5: \"x\" is not a number"),
        ("v 1 nan 2", "line 5: a vertex lies at"),
        ("v 1 2", "line 5: a vertex has fewer"),
        ("", "no faces"),
    ];
    faults.into_iter().for_each(|(rest, words)| assert_refused("a.obj", format!("{POINTS}{rest}"), words));
}
