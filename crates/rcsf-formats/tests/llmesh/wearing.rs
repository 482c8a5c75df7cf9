//! The avatar that a viewer draws.

use std::sync::Arc;

use glam::DVec3;
use rcsf_formats::NoSideFiles;
use rcsf_formats::second_life::{Wearer, decode_upload};
use rcsf_scene::{
    Asset, Budget, Clip, Influences, Material, MaterialId, NodeId, Primitive, Report, Target, Track,
};
use rcsf_skeleton::bento::{Platform, Stock, Worn, WornJoint, WornMesh};

use crate::fixture::*;

const PELVIS: NodeId = NodeId(Stock::PELVIS);

fn upload(mesh: WornMesh) -> Worn {
    Worn { meshes: vec![mesh], ..Worn::default() }
}

fn avatar(files: impl IntoIterator<Item = Worn>, clip: Option<Clip>) -> (Asset, Report) {
    let (mut wearer, mut report) = (Wearer::default(), Report::default());
    files.into_iter().for_each(|file| wearer.wear(file, Platform::SecondLife, &mut report));
    let asset = wearer.to_asset(clip, &mut report);
    asset.check(&Budget::default()).unwrap();
    (asset, report)
}

#[test]
fn an_unknown_joint_or_one_too_many_disables_the_skin() {
    let listing = |count: usize, last: &str| {
        let mut mesh = mesh("sleeve", vec![stretch(0..2)]);
        mesh.joints.resize(count, WornJoint { name: last.to_owned(), position: None, ..joints().remove(0) });
        let (asset, report) = avatar([upload(mesh)], None);
        assert_eq!(asset.skins.is_empty(), report.has("worn-skin-disabled"));
        (asset.skins.len(), asset.nodes[PELVIS].rest.translation.y > 1.2)
    };
    assert_eq!(listing(110, "lHand"), (1, true));
    assert_eq!(listing(111, "lHand"), (0, false), "and its overrides go with it");
    assert_eq!(listing(5, "LeftHand"), (0, false));
}

#[test]
fn weights_are_the_four_heaviest_of_the_last_vertex_at_a_position() {
    let (mut first, mut second) = (stretch(0..1), stretch(1..2));
    Arc::make_mut(&mut first.vertices).influences[0].weights[3] = [0.0; 4];
    let list = Arc::make_mut(&mut second.vertices);
    let set = |slots, weights| Influences { slots: vec![slots; 50], weights: vec![weights; 50] };
    list.influences =
        vec![set([0, 1, 2, 3], [0.1, 0.3, 0.2, 0.15]), set([4, 0, 0, 0], [0.25, 0.0, 0.0, 0.0])];
    let mut mesh = mesh("sleeve", vec![first, second]);
    mesh.joints.push(joints().remove(0));
    let (asset, _) = avatar([upload(mesh)], None);
    let slots = |vertex| {
        Vec::from_iter(asset.meshes[0].primitives[0].vertices.influences_of(vertex).map(|share| share.0))
    };
    assert_eq!([slots(3), slots(AROUND as usize + 3)], [vec![0], vec![1, 4, 2, 3]]);
}

#[test]
fn the_pelvis_stands_by_its_offset_and_travels_from_there() {
    let bytes = write(&sleeve()).remove(0).bytes;
    let (budget, mut report) = (Budget::default(), Report::default());
    let asset =
        decode_upload("a.llmesh", &bytes, &NoSideFiles, Platform::SecondLife, &budget, &mut report).unwrap();
    let stock = Stock::get().joints[PELVIS.0].rest.translation.z;
    let step = Track::linear(Target::Translation(PELVIS), [0.0].into(), vec![0.3, stock as f32 - 0.1, 0.0]);
    let clip = Clip { tracks: vec![step], ..Clip::default() };
    // With no offset, a viewer raises it only by the 5 cm that it finds in the leg.
    for (offset, raised) in [(asset.pelvis_offset, 0.2), (Some(0.0), 0.05), (None, 0.2)] {
        let (avatar, report) = avatar([Worn { pelvis_offset: offset, ..asset.clone() }], Some(clip.clone()));
        let at = avatar.pose_at(&avatar.clips[0], 0.0).locals[PELVIS].translation;
        assert!(at.distance(DVec3::new(0.3, stock + raised - 0.1, 0.0)) < 1e-5, "{offset:?}: {at}");
        assert_eq!(report.has("worn-pelvis-offset"), offset.is_none());
    }
}

#[test]
fn an_upload_with_its_pelvis_at_the_origin_stands_on_the_floor() {
    let mut mesh = mesh("sleeve", vec![stretch(0..1)]);
    mesh.joints
        .iter_mut()
        .filter(|joint| joint.name == "mPelvis")
        .for_each(|joint| joint.position = Some(DVec3::ZERO));
    let height = avatar([upload(mesh)], None).0.nodes[PELVIS].rest.translation.y;
    assert!((height - (1.067 + 0.05)).abs() < 1e-5, "{height}");
}

#[test]
fn files_that_are_worn_together_keep_their_own_materials() {
    let dyed = |name: &str| {
        let mut worn = upload(mesh(name, vec![Primitive { material: Some(MaterialId(0)), ..stretch(0..1) }]));
        worn.looks.materials.push(Material { name: name.to_owned(), ..Material::default() });
        worn
    };
    let (asset, _) = avatar(["red", "blue"].map(dyed), None);
    assert_eq!(asset.meshes.len(), 2);
    assert!(
        asset
            .meshes
            .iter()
            .all(|mesh| asset.materials[mesh.primitives[0].material.unwrap()].name == mesh.name)
    );
}
