//! OpenUSD, through `Format::read` and `Format::write`.

use std::collections::BTreeMap;

use glam::Vec3;
use rcsf_formats::Format;
use rcsf_scene::{Asset, Budget, ErrorKind, Report, Result};

/// In centimetres. The animation lists only the child joint, and turns it a quarter about Z in one second.
const ARM: &str = r#"#usda 1.0
(defaultPrim = "Arm"; metersPerUnit = .01)
def SkelRoot "Arm" {
    rel skel:skeleton = </Arm/Bones>
    rel skel:animationSource = </Arm/Wave>
    def Skeleton "Bones" {
        uniform token[] joints = ["A", "A/B"]
        uniform matrix4d[] bindTransforms = [((1,0,0,0),(0,1,0,0),(0,0,1,0),(0,0,0,1)), ((1,0,0,0),(0,1,0,0),(0,0,1,0),(100,0,0,1))]
    }
    def SkelAnimation "Wave" {
        uniform token[] joints = ["A/B"]
        quatf[] rotations.timeSamples = { 0: [(1,0,0,0)], 24: [(0.70710678,0,0,0.70710678)] }
        uniform token[] blendShapes = ["lift"]
        float[] blendShapeWeights.timeSamples = { 0: [0], 24: [1] }
    }
    def Mesh "Skin" {
        point3f[] points = [(200,0,0), (100,0,0), (100,-50,0)]
        int[] faceVertexCounts = [3]
        int[] faceVertexIndices = [0, 1, 2]
        int[] primvars:skel:jointIndices = [1]
        float[] primvars:skel:jointWeights = [1]
        uniform token[] skel:blendShapes = ["lift"]
        rel skel:blendShapeTargets = <Lift>
        def BlendShape "Lift" {
            uniform vector3f[] offsets = [(0,0,30)]
            uniform int[] pointIndices = [0]
        }
    }
}
"#;

fn read(bytes: &[u8]) -> Result<Asset> {
    let beside = BTreeMap::from([("parts/arm.usda".to_owned(), ARM.as_bytes().to_vec())]);
    Format::Usd.read(bytes, &beside, &Budget::default(), &mut Report::default())
}

fn assert_first_point(asset: &Asset, time: f32, expected: Vec3) {
    let pose = asset.pose_at(&asset.clips[0], time);
    let world = asset.check(&Budget::default()).unwrap().world(&pose.locals);
    let node = asset.node_ids().find(|&node| asset.nodes[node].mesh.is_some()).unwrap();
    let found =
        asset.deform(node, &asset.meshes[0].primitives[0].vertices, &world, &pose.morph_weights[node]);
    assert!(found.positions[0].distance(expected) < 1e-4, "{} at {time}", found.positions[0]);
}

#[test]
fn joints_and_shapes_move_a_mesh_before_and_after_writing() {
    let asset = read(ARM.as_bytes()).unwrap();
    let written = ["a.usda", "a.usdz"].map(|name| {
        read(&Format::write(&asset, name, &Budget::default(), &mut Report::default()).unwrap()[0].bytes)
            .unwrap()
    });
    for asset in written.iter().chain([&asset]) {
        assert!(asset.nodes.iter().any(|node| node.name == "A/B"));
        assert_first_point(asset, 0.0, Vec3::new(2.0, 0.0, 0.0));
        assert_first_point(asset, 1.0, Vec3::new(1.0, 1.0, 0.3));
    }
}

#[test]
fn a_reference_in_a_variant_is_renamed_and_retimed() {
    let shot = br#"#usda 1.0
def "Hero" (variants = { string cast = "arm" }; prepend variantSets = "cast") {
    variantSet "cast" = { "none" {} "arm" (prepend references = @./parts/arm.usda@ (offset = 48)) {} }
}"#;
    let asset = read(shot).unwrap();
    assert_first_point(&asset, 2.0, Vec3::new(2.0, 0.0, 0.0));
    assert_first_point(&asset, 3.0, Vec3::new(1.0, 1.0, 0.3));
}

#[test]
fn cycles_and_missing_layers_are_reported() {
    let text =
        b"#usda 1.0\ndef Xform \"A\" (references = [</B>, @gone.usd@]) {}\ndef \"B\" (references = </A>) {}";
    let mut report = Report::default();
    Format::Usda.read(text, &rcsf_formats::NoSideFiles, &Budget::default(), &mut report).unwrap();
    assert!(report.has("reference-dropped") && report.has("usd-layer-missing"));
}

#[test]
fn deep_nesting_and_cut_files_are_refused() {
    let deep = format!("#usda 1.0\n{}", "def \"A\" {".repeat(100_000));
    assert_eq!(read(deep.as_bytes()).unwrap_err().kind(), ErrorKind::OverBudget);
    assert!((0..ARM.len() - 1).all(|length| read(&ARM.as_bytes()[..length]).is_err()));
    let boastful =
        [&b"PXR-USDC\0\x08\0\0\0\0\0\0"[..], &24u64.to_le_bytes(), &u64::MAX.to_le_bytes()].concat();
    assert_eq!(read(&boastful).unwrap_err().kind(), ErrorKind::Corrupt);
}

#[test]
fn a_package_may_have_backslashes_in_its_names() {
    let top = "#usda 1.0\ndef \"Hero\" (references = @./inner/arm.usda@) {}";
    let mut package = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored);
    for (name, text) in [("top.usda", top), (r"inner\arm.usda", ARM)] {
        package.start_file(name, stored).unwrap();
        std::io::Write::write_all(&mut package, text.as_bytes()).unwrap();
    }
    let asset = read(&package.finish().unwrap().into_inner()).unwrap();
    assert_first_point(&asset, 0.0, Vec3::new(2.0, 0.0, 0.0));
}
