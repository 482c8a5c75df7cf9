//! The limits of one mesh.

use std::collections::HashMap;

use rcsf_scene::{Material, MaterialId};

use super::*;

fn weighting(count: usize) -> WornMesh {
    let joints = Vec::from_iter(0..count);
    stock_mesh(&joints, &joints)
}

fn triangles(avatar: &Avatar) -> usize {
    avatar.worn.meshes.iter().flat_map(|mesh| &mesh.faces).map(|face| face.triangles().count()).sum()
}

/// Pitfall L2.
#[test]
fn a_mesh_of_110_joints_stays_whole_and_one_of_111_is_split() {
    for (count, file, meshes) in [(110, "a.dae", 1), (111, "a.dae", 2), (111, "a.glb", 2), (159, "a.glb", 2)]
    {
        let avatar = Avatar::of(&loaded(&stock_scene(weighting(count))), &to("bento"), file);
        assert_eq!((avatar.worn.meshes.len(), triangles(&avatar)), (meshes, count));
        assert!(avatar.worn.meshes.iter().all(|mesh| mesh.joints.len() <= 110));
        assert!(Stock::get().joints[..count].iter().all(|joint| avatar.weight(joint.name) == 3.0));
        assert_eq!(avatar.report.has("meshes-split"), meshes > 1);
    }
}

#[test]
fn homeworldz_has_one_skin_so_joints_are_folded() {
    let avatar = Avatar::of(&loaded(&stock_scene(weighting(159))), &to("homeworldz"), "a.glb");
    assert_eq!((avatar.worn.meshes.len(), triangles(&avatar)), (1, 159));
    assert!(avatar.worn.meshes[0].joints.len() <= 110 && avatar.report.has("joints-folded"));
}

#[test]
fn no_seam_opens_where_a_mesh_is_split() {
    let (stock, mut mesh) = (Stock::get(), weighting(159));
    // Each joint's triangle is joined to its parent's, so that the surface is one piece.
    let bridges = (1..159).map(|joint| (3 * joint, 3 * stock.joints[joint as usize].parent.unwrap() as u32));
    let bridges = bridges.flat_map(|(own, above)| [own, own + 1, above]);
    mesh.faces[0].indices = Some(Arc::new((0..3 * 159).chain(bridges).collect()));
    let avatar = Avatar::of(&loaded(&stock_scene(mesh)), &to("bento"), "a.dae");
    assert_eq!(triangles(&avatar), 159 + 158);

    let (bound, worn) = avatar.vertices(&[("mChest", Y, 30.0), ("mHead", Z, 50.0), ("mWristLeft", X, 60.0)]);
    let mut places = HashMap::new();
    for (own, moved) in bound.iter().zip(worn) {
        assert_under(
            places.entry(own.to_array().map(f64::to_bits)).or_insert(moved).distance(moved),
            1e-6,
            "a seam",
        );
    }
    assert!(bound.len() > places.len(), "there is a seam");
}

fn of_ten_materials() -> rcsf_scene::Asset {
    let mut scene = stock_scene(weighting(30));
    let whole = scene.meshes[0].primitives.remove(0);
    for index in 0..10 {
        scene.materials.push(Material { name: format!("cloth{index}"), ..Material::default() });
        let indices = Some(Arc::new(Vec::from_iter(9 * index as u32..9 * index as u32 + 9)));
        scene.meshes[0].primitives.push(Primitive {
            indices,
            material: Some(MaterialId(index)),
            ..whole.clone()
        });
    }
    scene
}

#[test]
fn a_ninth_material_starts_another_mesh() {
    let avatar = Avatar::of(&loaded(&of_ten_materials()), &to("bento"), "a.glb");
    assert_eq!(Vec::from_iter(avatar.worn.meshes.iter().map(|mesh| mesh.faces.len())), [8, 2]);
    assert_eq!(
        (triangles(&avatar), &avatar.upload().meshes[..]),
        (30, &["part", "part_2"].map(String::from)[..])
    );
}

#[test]
fn a_face_is_split_at_the_vertex_limit() {
    let mut mesh = weighting(30);
    let corners = Vec::from_iter((0..3 * 22_000).map(|corner| corner % 90));
    mesh.faces[0].vertices = Arc::new(mesh.faces[0].vertices.picked(&corners));
    let avatar = Avatar::of(&loaded(&stock_scene(mesh)), &to("bento"), "a.glb");
    let counts: Vec<usize> =
        avatar.worn.meshes[0].faces.iter().map(|face| face.vertices.positions.len()).collect();
    assert_eq!(counts, [65_523, 477]);
}

#[test]
fn a_face_keeps_the_coordinates_and_the_colour_that_it_shows_and_no_other_extension() {
    let mut scene = stock_scene(weighting(30));
    let mut webp = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(2, 2, [200, 0, 0].into())
        .write_to(&mut webp, image::ImageFormat::WebP)
        .unwrap();
    let data =
        rcsf_scene::ImageData::Encoded { mime_type: "image/webp".into(), bytes: Arc::new(webp.into_inner()) };
    scene.images.push(rcsf_scene::Image { name: "skin".into(), data, extra: Default::default() });
    scene.textures.push(rcsf_scene::Texture { image: Some(rcsf_scene::ImageId(0)), ..Default::default() });
    let placed = serde_json::json!({ "KHR_texture_transform": { "offset": [0.25, 0.0] } });
    let old = serde_json::json!({ "KHR_materials_pbrSpecularGlossiness": { "diffuseTexture": { "index": 0, "texCoord": 1, "extensions": placed } } });
    scene.materials.push(Material {
        extra: [("extensions".to_owned(), old)].into_iter().collect(),
        ..Material::default()
    });
    let face = &mut scene.meshes[0].primitives[0];
    face.material = Some(MaterialId(0));
    Arc::make_mut(&mut face.vertices).uvs = [0.1, 0.5, 0.9].map(|u| vec![glam::Vec2::splat(u); 90]).to_vec();

    for (standard, file) in UPLOADS {
        let result = try_convert(&loaded(&scene), &to(standard)).unwrap();
        let files = result.encode(file, &Budget::default()).unwrap().files;
        assert!(files.iter().any(|file| file.bytes.windows(4).any(|bytes| bytes == b"\x89PNG")), "{file}");
        let Saved { scene, report } = Saved::of(&result);
        assert_eq!(scene.meshes[0].primitives[0].vertices.uvs, [vec![glam::vec2(0.75, 0.5); 90]]);
        assert_eq!(scene.materials[0].base_color_texture, Some(rcsf_scene::TextureId(0).into()));
        assert!(scene.materials[0].extra.is_empty() && report.has("looks-not-worn"));
    }
    let plain = loaded(&scene).encode("a.dae", &Budget::default()).unwrap();
    assert_eq!(plain.files.len(), 2, "any other format gets the texture too");
}

#[test]
fn a_file_that_the_gate_disagrees_with_is_refused_with_its_faults() {
    let (result, budget) =
        (try_convert(&lopsided().build().load(), &to("bento")).unwrap(), Budget::default());
    assert_eq!(result.encode("a.dae", &budget).unwrap().outcome, Some(rcsf::Outcome::Agrees));
    let mut options = rcsf::EncodeOptions::default();
    (options.unit, options.up, options.keep_unproven) = (Some(0.01), Some(rcsf::Axis::Y), true);
    assert!(result.encode_with("a.dae", &options, &budget).unwrap().report.has("space-fixed"));

    let too_many = try_convert(&loaded(&of_ten_materials()), &to("homeworldz")).unwrap();
    let error = too_many.encode_with("a.glb", &options, &budget).unwrap_err();
    assert_eq!(error.kind(), rcsf::ErrorKind::GateDisagrees);
    assert!(error.faults().iter().any(|fault| fault.code == "homeworldz-limit"), "{error}");
    assert!(too_many.encode("a.llmesh", &budget).unwrap_err().remedy().unwrap().contains("--to bento"));
}
