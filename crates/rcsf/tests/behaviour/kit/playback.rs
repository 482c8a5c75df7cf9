//! A result as a viewer would show it, measured by label in the toy's world.

use glam::{DAffine3, DQuat, DVec3};
use rcsf::{Asset, Budget, Format, NoSideFiles, Report};
use rcsf_scene::{Clip, Hierarchy, NodeId, Transform};

use super::model::Truth;

/// A scene and one of its clips.
#[derive(Clone)]
pub struct Playback {
    /// The file's contents.
    pub scene: rcsf_scene::Asset,
    /// What rcsf said in making it.
    pub report: Report,
    truths: Vec<Truth>,
    view: DAffine3,
    clip: Option<usize>,
}

/// Writes a result as GLB and reads that, so that tests see what a user gets.
#[track_caller]
pub(super) fn read_back(result: &Asset) -> (rcsf_scene::Asset, Report) {
    let budget = Budget::default();
    let output = result.encode("result.glb", &budget).unwrap();
    let scene = Format::Glb.read(&output.files[0].bytes, &NoSideFiles, &budget, &mut Report::default());
    (scene.unwrap(), output.report)
}

impl Playback {
    pub(super) fn new(scene: rcsf_scene::Asset, truths: Vec<Truth>, view: DAffine3, report: Report) -> Self {
        Self { clip: scene.clips.len().checked_sub(1), scene, report, truths, view }
    }

    /// Any asset, playing its last clip. Labels are the roles that rcsf finds, or else names, and turns are
    /// from the rest pose. Use it where the nodes are not those of a [`Model`](super::Model).
    #[track_caller]
    pub fn of(asset: &Asset) -> Self {
        let (scene, report) = read_back(asset);
        let rest = Hierarchy::new(&scene.nodes).unwrap().world(&scene.rest_pose().locals);
        let truth = |node: NodeId| Truth {
            bone_to_node: DAffine3::from_mat3(rest[node].matrix3.inverse()),
            ..Truth::new(&scene.nodes[node].name)
        };
        let mut truths: Vec<Truth> = scene.node_ids().map(truth).collect();
        for (role, found) in rcsf::inspect(asset, &Budget::default()).unwrap().joints {
            truths[found.index].label = role.to_string();
        }
        Self::new(scene, truths, DAffine3::IDENTITY, report)
    }

    /// The same, playing another of its clips.
    pub fn playing(&self, clip: usize) -> Self {
        Self { clip: Some(clip), ..self.clone() }
    }

    /// The clip that plays.
    pub fn clip(&self) -> &Clip {
        &self.scene.clips[self.clip.expect("there is no clip")]
    }

    /// The times of the clip's keys.
    pub fn times(&self) -> Vec<f64> {
        let longest = self.clip().tracks.iter().max_by_key(|track| track.times.len()).unwrap();
        longest.times.iter().map(|&time| f64::from(time)).collect()
    }

    /// The labels of its nodes, less those that hold a mesh or that a disguise added.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        let nodes = self.truths.iter().zip(&self.scene.nodes).filter(|(_, node)| node.mesh.is_none());
        nodes.map(|(truth, _)| truth.label.as_str()).filter(|&label| label != "Wrapper")
    }

    /// The scene at a time, in seconds.
    pub fn at(&self, time: f64) -> Frame<'_> {
        self.frame(&self.scene.pose_at(self.clip(), time as f32).locals)
    }

    /// The scene at the clip's last key.
    pub fn end(&self) -> Frame<'_> {
        self.at(f64::from(self.clip().span().1))
    }

    /// The scene with no clip playing.
    pub fn rest(&self) -> Frame<'_> {
        self.frame(&self.scene.rest_pose().locals)
    }

    fn frame(&self, locals: &[Transform]) -> Frame<'_> {
        let world = Hierarchy::new(&self.scene.nodes).unwrap().world(locals);
        Frame { playback: self, world: world.into_iter().map(|matrix| self.view * matrix).collect() }
    }
}

/// One instant of a [`Playback`].
pub struct Frame<'a> {
    playback: &'a Playback,
    world: Vec<DAffine3>,
}

impl Frame<'_> {
    #[track_caller]
    fn node(&self, label: &str) -> NodeId {
        NodeId(self.playback.truths.iter().position(|truth| truth.label == label).expect(label))
    }

    /// Where a joint is.
    #[track_caller]
    pub fn position(&self, label: &str) -> DVec3 {
        self.world[self.node(label)].translation
    }

    /// From one joint to another.
    #[track_caller]
    pub fn between(&self, from: &str, to: &str) -> DVec3 {
        self.position(to) - self.position(from)
    }

    /// How a bone has turned from the T-pose, whatever its axes.
    #[track_caller]
    pub fn turn(&self, label: &str) -> DQuat {
        let node = self.node(label);
        Transform::from_affine(&(self.world[node] * self.playback.truths[node].bone_to_node)).rotation
    }

    /// The skinned vertices that mainly follow a joint.
    #[track_caller]
    pub fn flesh(&self, label: &str) -> Vec<DVec3> {
        let node = self.node(label);
        let own = self.skinned().into_iter().filter(|&(_, joint)| joint == node);
        let points: Vec<DVec3> = own.map(|(point, _)| point).collect();
        assert!(!points.is_empty(), "{label} has no flesh");
        points
    }

    /// Every skinned vertex, in the order of the meshes and then of their skins.
    pub fn surface(&self) -> Vec<DVec3> {
        self.skinned().into_iter().map(|(point, _)| point).collect()
    }

    /// Each skinned vertex, and its heaviest joint.
    fn skinned(&self) -> Vec<(DVec3, NodeId)> {
        let scene = &self.playback.scene;
        let shown = |node: NodeId| Some((scene.nodes[node].mesh?, scene.nodes[node].skin?, node));
        let mut instances: Vec<_> = scene.node_ids().filter_map(shown).collect();
        instances.sort();
        let mut points = Vec::new();
        for (mesh, skin, node) in instances {
            for vertices in scene.meshes[mesh].distinct_vertices() {
                let surface = scene.deform(node, vertices, &self.world, &[]);
                for (vertex, position) in surface.positions.iter().enumerate() {
                    let (slot, _) =
                        vertices.influences_of(vertex).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
                    points.push((position.as_dvec3(), scene.skins[skin].joints[slot]));
                }
            }
        }
        points
    }
}
