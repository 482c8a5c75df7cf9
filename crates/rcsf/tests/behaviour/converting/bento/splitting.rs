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

#[test]
fn a_ninth_material_starts_another_mesh() {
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
    let avatar = Avatar::of(&loaded(&scene), &to("bento"), "a.glb");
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
