//! Small scenes, their trip through a conversion, and what must hold afterwards.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use rcsf::{Budget, ConvertOptions, Format, LoadOptions, NoSideFiles, Report};
use rcsf_scene::{
    Asset, Clip, Hierarchy, Influences, Mesh, MeshId, Node, NodeId, Primitive, Skin, SkinId, SourceSpace,
    Target, Track, Transform, Vertices,
};
use serde_json::{Value, json};

/// Metres. Rewritten clips may stray by a twentieth of a millimetre at each joint.
const UNMOVED: f32 = 3e-4;

/// A scene that is written as it is, faults included, as one that came from glTF is.
#[derive(Clone, Debug)]
pub struct Scene(pub Asset);

impl Scene {
    /// Each node's name, its parent's, and its translation.
    pub fn of(nodes: &[(&str, &str, [f64; 3])]) -> Self {
        let mut scene = Self(Asset { space: SourceSpace::METRES_Y_UP, ..Asset::default() });
        scene.0.extra.insert("asset".to_owned(), json!({ "version": "2.0" }));
        for &(name, parent, at) in nodes {
            let node = Node {
                name: name.to_owned(),
                rest: Transform::from_translation(at.into()),
                ..Node::default()
            };
            let parent = scene.find(parent);
            scene.0.add_node(node, parent);
        }
        scene
    }

    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.0.node_ids().find(|&node| self.0.nodes[node].name == name)
    }

    #[track_caller]
    pub fn id(&self, name: &str) -> NodeId {
        self.find(name).expect(name)
    }

    #[track_caller]
    pub fn node(&mut self, name: &str) -> &mut Node {
        let id = self.id(name);
        &mut self.0.nodes[id]
    }

    #[track_caller]
    pub fn parent(&self, name: &str) -> &str {
        let parent = Hierarchy::new(&self.0.nodes).unwrap().parent(self.id(name));
        parent.map_or("", |parent| &self.0.nodes[parent].name)
    }

    /// A bone's length in millimetres, and whether it is connected.
    #[track_caller]
    pub fn bone(&self, name: &str) -> (Option<i64>, bool) {
        let bone = self.0.nodes[self.id(name)].bone.as_ref().expect(name);
        (bone.length.map(|length| (1000.0 * length).round() as i64), bone.connected)
    }

    /// Puts a mesh on `holder`. Each of the first `weighted` joints carries a triangle that reaches 0.2 along its +Y.
    /// With no joints, the holder carries one.
    pub fn with_mesh(mut self, holder: &str, joints: &[&str], weighted: usize) -> Self {
        let world = Hierarchy::new(&self.0.nodes).unwrap().world(&self.0.rest_pose().locals);
        let joints = Vec::from_iter(joints.iter().map(|name| self.id(name)));
        let corners = [DVec3::X * 0.05, DVec3::X * -0.05, DVec3::Y * 0.2];
        let mut vertices =
            Vertices { positions: corners.map(|corner| corner.as_vec3()).into(), ..Vertices::default() };
        if !joints.is_empty() {
            let placed = joints[..weighted]
                .iter()
                .flat_map(|&joint| corners.map(|at| world[joint].transform_point3(at)));
            vertices.positions = placed.map(|point| point.as_vec3()).collect();
            let slots = (0..3 * weighted as u16).map(|vertex| [vertex / 3, 0, 0, 0]).collect();
            vertices.influences.push(Influences { slots, weights: vec![[1.0, 0.0, 0.0, 0.0]; 3 * weighted] });
            let inverse_binds = joints.iter().map(|&joint| world[joint].inverse()).collect();
            self.node(holder).skin = Some(SkinId(self.0.skins.len()));
            self.0.skins.push(Skin { joints, inverse_binds, ..Skin::default() });
        }
        self.node(holder).mesh = Some(MeshId(self.0.meshes.len()));
        let primitives = vec![Primitive { vertices: Arc::new(vertices), ..Primitive::default() }];
        self.0.meshes.push(Mesh { name: holder.to_owned(), primitives, ..Mesh::default() });
        self
    }

    /// Adds a track with keys at 0 and 1 s to its one clip.
    pub fn with_track(mut self, name: &str, target: fn(NodeId) -> Target, values: &[f32]) -> Self {
        let track = Track::linear(target(self.id(name)), [0.0, 1.0].into(), values.to_vec());
        self.0.clips.resize_with(1, Clip::default);
        self.0.clips[0].tracks.push(track);
        self
    }

    pub fn turning(self, name: &str) -> Self {
        self.with_track(name, Target::Rotation, &[0.0, 0.0, 0.0, 1.0, 0.6, 0.0, 0.0, 0.8])
    }

    /// Gives a node the extension as raw JSON.
    pub fn marked(mut self, name: &str, bone: Value) -> Self {
        self.node(name).extra.insert("extensions".to_owned(), json!({ "KHR_skeleton_bone": bone }));
        self
    }

    /// Written, loaded, converted, written and read.
    pub fn converted(&self, change: impl FnOnce(&mut ConvertOptions)) -> Converted {
        let (budget, mut options) = (Budget::default(), ConvertOptions::default());
        change(&mut options);
        let input = Format::write(&self.0, "in.glb", &budget, &mut Report::default()).unwrap();
        let loaded =
            rcsf::load_bytes("in.glb", &input[0].bytes, &NoSideFiles, &LoadOptions::default(), &budget);
        Converted::of(&rcsf::convert(&loaded.unwrap(), &options, &budget).unwrap())
    }

    /// Repaired, which must meet the rules and move nothing.
    #[track_caller]
    pub fn repaired(&self) -> Converted {
        let result = self.converted(|options| options.bones.khr_skeleton_bone = Some(true));
        result.assert_meets_the_rules();
        for time in [None, Some(0.0), Some(0.37), Some(1.0)] {
            let (before, after) = (self.surface(time), result.scene.surface(time));
            assert!(before.keys().eq(after.keys()));
            for (was, is) in before.values().flatten().zip(after.values().flatten()) {
                assert!(
                    was.distance(*is) < UNMOVED * was.length().max(1.0),
                    "at {time:?}, {was} moved to {is}"
                );
            }
        }
        result
    }

    /// Each mesh's vertices, at rest or in the clip.
    fn surface(&self, time: Option<f32>) -> BTreeMap<&str, Vec<Vec3>> {
        let asset = &self.0;
        let pose =
            asset.clips.first().zip(time).map_or(asset.rest_pose(), |(clip, time)| asset.pose_at(clip, time));
        let world = Hierarchy::new(&asset.nodes).unwrap().world(&pose.locals);
        let shown = asset.node_ids().filter_map(|node| Some((node, &asset.meshes[asset.nodes[node].mesh?])));
        let placed =
            |node, mesh: &Mesh| asset.deform(node, &mesh.primitives[0].vertices, &world, &[]).positions;
        shown.map(|(node, mesh)| (mesh.name.as_str(), placed(node, mesh))).collect()
    }
}

pub struct Converted {
    pub scene: Scene,
    pub json: Value,
    pub report: Report,
}

impl Converted {
    pub fn of(asset: &rcsf::Asset) -> Self {
        let budget = Budget::default();
        let output = asset.encode("out.glb", &budget).unwrap();
        let scene = Format::Glb.read(&output.files[0].bytes, &NoSideFiles, &budget, &mut Report::default());
        let json = serde_json::from_slice(&asset.encode("out.gltf", &budget).unwrap().files[0].bytes);
        Self { scene: Scene(scene.unwrap()), json: json.unwrap(), report: output.report }
    }

    /// The extension on a node, as it was written.
    #[track_caller]
    pub fn written(&self, name: &str) -> &Value {
        &self.json["nodes"][self.scene.id(name).0]["extensions"]["KHR_skeleton_bone"]
    }

    pub fn lists_it_in(&self, list: &str) -> bool {
        self.json[list].as_array().is_some_and(|names| names.contains(&json!("KHR_skeleton_bone")))
    }

    #[track_caller]
    pub fn assert_meets_the_rules(&self) {
        let asset = &self.scene.0;
        let (hierarchy, is_bone) = (Hierarchy::new(&asset.nodes).unwrap(), asset.joint_flags());
        let root = |bone: NodeId| hierarchy.lineage(bone).find(|&node| !is_bone[node]);
        assert_eq!(self.lists_it_in("extensionsUsed"), is_bone.contains(&true));
        assert!(!self.lists_it_in("extensionsRequired"));
        for skin in &asset.skins {
            assert!(
                skin.joints.iter().all(|&joint| root(joint) == skin.skeleton),
                "{skin:?} has no one root"
            );
        }
        for (id, node) in asset.node_ids().zip(&asset.nodes) {
            let (name, parent) = (&node.name, hierarchy.parent(id));
            assert!(
                !is_bone[id] || (root(id).is_some() && !node.shows_something()),
                "{name} is no sound bone"
            );
            assert!(
                node.skin.is_none_or(|skin| asset.skins[skin].skeleton == parent),
                "{name} is not under its root"
            );
            let Some(bone) = &node.bone else { continue };
            assert!(
                bone.length.is_none_or(|length| length >= 0.0 && bone.states_connection),
                "{name}: {bone:?}"
            );
            if bone.connected {
                let tail = DVec3::Y * asset.nodes[parent.unwrap()].bone.as_ref().unwrap().length.unwrap();
                let played =
                    asset.clips.iter().flat_map(|clip| [0.0, 0.5, 1.0].map(|time| asset.pose_at(clip, time)));
                for pose in played.chain([asset.rest_pose()]) {
                    assert!(
                        pose.locals[id].translation.distance(tail) < 1e-5,
                        "{name} is off its parent's tail"
                    );
                }
            }
        }
    }
}
