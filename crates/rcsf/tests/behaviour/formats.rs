//! A character and a clip, written to each format and read back.

use std::collections::BTreeMap;

use glam::DAffine3;
use rcsf::{Asset, Axis, Budget, ConvertOptions, EncodeOptions, LoadOptions, Standard};
use rcsf_scene::Transform;
use rcsf_scene::{Hierarchy, NodeId};

use crate::kit::*;

const METRES: f64 = 1e-4;
const DEGREES: f64 = 0.01;

/// What comes back from a format.
#[derive(Clone, Copy, PartialEq)]
enum Carries {
    /// Joints, their motion, and the skinned surface.
    Surface,
    /// Joints and their motion.
    Joints,
    /// Joints at rest.
    Skeleton,
    /// Rotations, on a body that is not the character's.
    Rotations,
}
use Carries::*;

/// The extension, the standard that the fixture is put in first, and what the format carries.
const FORMATS: [(&str, Option<&str>, Carries); 16] = [
    ("glb", None, Surface),
    ("gltf", None, Surface),
    ("vrm", Some("vrm"), Surface),
    ("fbx", None, Surface),
    ("usda", None, Surface),
    ("usdz", None, Surface),
    ("dae", None, Surface),
    ("x3d", Some("hanim"), Surface),
    ("bvh", None, Joints),
    ("amc", None, Joints),
    ("amc", Some("asf"), Joints),
    ("asf", Some("asf"), Skeleton),
    ("vrma", Some("vrm"), Joints),
    ("npz", Some("smpl"), Rotations),
    ("npz", Some("smplh"), Rotations),
    ("npz", Some("smplx"), Rotations),
];

/// A scene, measured by the last part of its joints' names.
struct Measured(rcsf_scene::Asset);

impl Measured {
    fn of(asset: &Asset) -> Self {
        Self(Playback::of(asset).scene)
    }

    fn world(&self, time: Option<f32>) -> Vec<DAffine3> {
        let pose = time.map_or(self.0.rest_pose(), |time| self.0.pose_at(&self.0.clips[0], time));
        Hierarchy::new(&self.0.nodes).unwrap().world(&pose.locals)
    }

    fn joints(&self) -> BTreeMap<&str, NodeId> {
        let flags = self.0.joint_flags();
        let nodes = self.0.node_ids().filter(|&node| flags[node] || !flags.contains(&true));
        nodes.map(|node| (self.0.nodes[node].name.rsplit('/').next().unwrap(), node)).collect()
    }

    fn surface(&self, world: &[DAffine3]) -> Vec<DVec3> {
        let shown =
            self.0.node_ids().filter_map(|node| Some((node, &self.0.meshes[self.0.nodes[node].mesh?])));
        let lists = shown.flat_map(|(node, mesh)| mesh.distinct_vertices().map(move |list| (node, list)));
        lists
            .flat_map(|(node, list)| self.0.deform(node, list, world, &[]).positions)
            .map(|v| v.as_dvec3())
            .collect()
    }
}

fn fixture(standard: Option<&str>) -> Asset {
    let character = Toy::new().bound_in(Pose::new().arms_down(30.0)).build().with_random_axes(11).load();
    let (mut options, budget) = (ConvertOptions::default(), Budget::default());
    options.to = standard.map(|name| Standard::named(name).unwrap());
    let character = rcsf::convert(&character, &options, &budget).unwrap();
    rcsf::retarget([&performer().load()], &character, &exact(), &budget).unwrap()
}

#[track_caller]
fn through(asset: &Asset, extension: &str, options: &EncodeOptions) -> Asset {
    let (name, budget) = (format!("hero.{extension}"), Budget::default());
    let output = asset.encode_with(&name, options, &budget).unwrap();
    assert!(
        output.files == asset.encode_with(&name, options, &budget).unwrap().files,
        "{name} differs between runs"
    );
    let files: BTreeMap<String, Vec<u8>> =
        output.files.into_iter().map(|file| (file.name, file.bytes)).collect();
    let mut reading = LoadOptions::default();
    // BVH has no room to say.
    reading.unit = (extension == "bvh").then_some(options.unit.unwrap_or(1.0));
    rcsf::load_bytes(&name, &files[&name], &files, &reading, &budget).unwrap()
}

#[track_caller]
fn assert_comes_back(before: &Measured, after: &Measured, carries: Carries, what: &str) {
    let (joints, rests) = (after.joints(), [before, after].map(|file| file.world(None)));
    let frames = [0, 7, 19, 30].map(|frame| Some(frame as f32 / 30.0));
    for time in if carries == Skeleton { &[None][..] } else { &frames } {
        let worlds = [before, after].map(|file| file.world(*time));
        for (name, node) in before.joints() {
            let (nodes, what) =
                ([node, *joints.get(name).expect(name)], format!("{what}: {name} at {time:?}"));
            let turn = |side: usize| {
                Transform::from_affine(&(worlds[side][nodes[side]] * rests[side][nodes[side]].inverse()))
                    .rotation
            };
            assert_under(degrees_apart(turn(0), turn(1)), DEGREES, &what);
            // A capture has no place at rest, only in its clip.
            let place = |side: usize| {
                worlds[side][nodes[side]].translation
                    - if carries == Skeleton {
                        worlds[side][[before.joints(), after.joints()][side]["root"]].translation
                    } else {
                        DVec3::ZERO
                    }
            };
            if carries != Rotations {
                assert_under(place(0).distance(place(1)), METRES, &what);
            }
        }
        if carries == Surface {
            let [a, b] = [before.surface(&worlds[0]), after.surface(&worlds[1])];
            let farthest = |from: &[DVec3], to: &[DVec3]| {
                most(
                    from.iter()
                        .map(|point| to.iter().map(|other| point.distance(*other)).fold(f64::MAX, f64::min)),
                )
            };
            assert_under(
                farthest(&a, &b).max(farthest(&b, &a)),
                METRES,
                format_args!("{what}: the surface at {time:?}"),
            );
        }
    }
}

#[test]
fn every_format_gives_back_what_it_carries() {
    for (extension, standard, carries) in FORMATS {
        let original = fixture(standard);
        let back = Measured::of(&through(&original, extension, &EncodeOptions::default()));
        assert_comes_back(&Measured::of(&original), &back, carries, &format!("{extension} {standard:?}"));
        assert_eq!(back.0.meshes.is_empty(), carries != Surface, "{extension}");
    }
}

#[test]
fn a_unit_and_an_up_axis_change_the_numbers_and_not_the_body() {
    let (original, mut options) = (fixture(None), EncodeOptions::default());
    (options.unit, options.up) = (Some(0.0254), Some(Axis::Z));
    for (extension, carries) in
        [("fbx", Surface), ("usda", Surface), ("dae", Surface), ("bvh", Joints), ("amc", Joints)]
    {
        let back = through(&original, extension, &options);
        let space = rcsf::inspect(&back, &Budget::default()).unwrap().space;
        assert!((space.unit_m - 0.0254).abs() < 1e-6 && space.up == Axis::Z, "{extension}: {space:?}");
        assert_comes_back(&Measured::of(&original), &Measured::of(&back), carries, extension);
    }
    assert!(
        original.encode_with("hero.glb", &options, &Budget::default()).unwrap().report.has("space-fixed")
    );
}

#[test]
fn without_meshes_the_joints_move_as_they_did() {
    let mut options = EncodeOptions::default();
    options.no_mesh = true;
    for (extension, standard, _) in FORMATS.into_iter().filter(|row| row.2 == Surface && row.0 != "vrm") {
        let original = fixture(standard);
        let back = Measured::of(&through(&original, extension, &options));
        assert!(
            back.0.meshes.is_empty()
                && back.0.materials.is_empty()
                && back.0.nodes.iter().all(|node| node.name != "Body"),
            "{extension}"
        );
        assert_comes_back(&Measured::of(&original), &back, Joints, extension);
    }
}

#[test]
fn joint_positions_come_back_on_rigid_bones() {
    let original = fixture(Some("smpl"));
    let (name, budget, mut reading) = ("hero.npy", Budget::default(), LoadOptions::default());
    reading.fps = Some(30.0);
    let bytes = original.encode(name, &budget).unwrap().files.remove(0).bytes;
    let back = rcsf::load_bytes(name, &bytes, &rcsf::NoSideFiles, &reading, &budget).unwrap();
    let (before, after) = (Measured::of(&original), Measured::of(&back));
    for time in [0.0, 0.5, 1.0].map(Some) {
        for (name, node) in before.joints() {
            let gap = before.world(time)[node]
                .translation
                .distance(after.world(time)[after.joints()[name]].translation);
            assert_under(gap, METRES, format_args!("{name} at {time:?}"));
        }
    }
}

#[test]
fn collada_has_morph_targets_only_on_request() {
    let mut model = character();
    for vertices in
        model.scene.meshes[0].primitives.iter_mut().map(|part| std::sync::Arc::make_mut(&mut part.vertices))
    {
        let positions = vec![glam::Vec3::Z; vertices.positions.len()];
        vertices.morphs.push(rcsf_scene::Morph { positions, ..Default::default() });
    }
    let (asset, mut options) = (model.load(), EncodeOptions::default());
    for wanted in [false, true] {
        options.collada_morphs = wanted;
        assert_eq!(
            Measured::of(&through(&asset, "dae", &options)).0.meshes[0].morph_count(),
            usize::from(wanted)
        );
        assert_eq!(
            asset
                .encode_with("a.dae", &options, &Budget::default())
                .unwrap()
                .report
                .has("collada-morphs-dropped"),
            !wanted
        );
    }
}

#[test]
fn a_capture_keeps_its_rate_when_one_track_has_a_key_more() {
    let mut model =
        Toy::new().playing(probe().keyed_at((0..=120).map(|frame| f64::from(frame) / 120.0))).build();
    let track = &mut model.scene.clips[0].tracks[0];
    let width = track.width();
    track.times = [0.0, 0.003].into_iter().chain(track.times[1..].iter().copied()).collect();
    track.values.splice(..0, track.values[..width].to_vec());
    let back = through(&model.load(), "bvh", &EncodeOptions::default());
    assert_eq!(Measured::of(&back).0.clips[0].frame_count(), 121);
}

#[test]
fn two_keys_a_month_apart_are_not_written_as_frames() {
    let mut model = Toy::new().playing(probe().keyed_at([0.0, 1.0])).build();
    model.scene.clips[0].tracks.iter_mut().for_each(|track| track.times = [0.0, 2.6e6].into());
    let outcome = model.load().encode("long.bvh", &Budget::default());
    assert_refused(outcome, rcsf::ErrorKind::OverBudget, &["keys"]);
}
