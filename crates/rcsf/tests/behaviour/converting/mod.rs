//! Conversion between skeletons.

mod bento;
mod budgets;
mod missing_joints;
mod own_standards;
mod passengers;
mod standards;
mod weights;

use glam::DAffine3;
use rcsf::{Asset, Budget, ConvertOptions, Standard};
use rcsf_scene::{Hierarchy, NodeId, Target};

use crate::kit::*;

/// The moments at which clips are compared. None is a key's.
const MOMENTS: [f64; 3] = [0.31, 0.77, 1.88];
/// Metres within which a result is the same.
const SAME: f64 = 1e-4;

fn to(standard: &str) -> ConvertOptions {
    onto(Standard::named(standard).unwrap())
}

fn onto(standard: Standard) -> ConvertOptions {
    let mut options = ConvertOptions::default();
    options.to = Some(standard);
    options
}

fn skeleton_of(character: &Asset) -> ConvertOptions {
    onto(Standard::of(character, &Budget::default()).unwrap())
}

fn with(mut options: ConvertOptions, change: impl FnOnce(&mut ConvertOptions)) -> ConvertOptions {
    change(&mut options);
    options
}

fn try_convert(asset: &Asset, options: &ConvertOptions) -> rcsf::Result<Asset> {
    rcsf::convert(asset, options, &Budget::default())
}

#[track_caller]
fn convert(model: &Model, options: &ConvertOptions) -> Saved {
    Saved::of(&try_convert(&model.load(), options).unwrap())
}

/// A file as it is read back, measured by its nodes' names and in its own world.
#[derive(Clone)]
struct Saved {
    scene: rcsf_scene::Asset,
    report: rcsf::Report,
}

impl Saved {
    #[track_caller]
    fn of(asset: &Asset) -> Self {
        let Playback { scene, report, .. } = Playback::of(asset);
        Self { scene, report }
    }

    fn find(&self, name: &str) -> Option<NodeId> {
        self.scene.node_ids().find(|&node| self.scene.nodes[node].name == name)
    }

    #[track_caller]
    fn node(&self, name: &str) -> NodeId {
        self.find(name).expect(name)
    }

    fn hierarchy(&self) -> Hierarchy {
        Hierarchy::new(&self.scene.nodes).unwrap()
    }

    #[track_caller]
    fn parent(&self, name: &str) -> Option<&str> {
        self.hierarchy().parent(self.node(name)).map(|parent| self.scene.nodes[parent].name.as_str())
    }

    fn joints(&self) -> Vec<&str> {
        let flags = self.scene.joint_flags();
        self.scene
            .node_ids()
            .filter(|&node| flags[node])
            .map(|node| self.scene.nodes[node].name.as_str())
            .collect()
    }

    /// Every node's matrix at a time of the last clip, or at rest.
    fn world(&self, time: Option<f64>) -> Vec<DAffine3> {
        let pose = time.map_or(self.scene.rest_pose(), |time| {
            self.scene.pose_at(self.scene.clips.last().unwrap(), time as f32)
        });
        self.hierarchy().world(&pose.locals)
    }

    #[track_caller]
    fn matrix(&self, name: &str, time: Option<f64>) -> DAffine3 {
        self.world(time)[self.node(name)]
    }

    #[track_caller]
    fn at(&self, name: &str, time: Option<f64>) -> DVec3 {
        self.matrix(name, time).translation
    }

    /// Every vertex, mesh by mesh, with each morph target at this weight.
    fn surface(&self, time: Option<f64>, morph: f32) -> Vec<DVec3> {
        let (world, scene) = (self.world(time), &self.scene);
        let mut shown: Vec<_> =
            scene.node_ids().filter_map(|node| Some((scene.nodes[node].mesh?, node))).collect();
        shown.sort();
        let lists = shown
            .into_iter()
            .flat_map(|(mesh, node)| scene.meshes[mesh].distinct_vertices().map(move |list| (node, list)));
        lists
            .flat_map(|(node, list)| scene.deform(node, list, &world, &[morph; 4]).positions)
            .map(|v| v.as_dvec3())
            .collect()
    }

    /// The sum of all vertices' weights on a joint.
    #[track_caller]
    fn weight(&self, name: &str) -> f32 {
        let slot = self.scene.skins[0].joints.iter().position(|&joint| joint == self.node(name));
        let lists = self.scene.meshes.iter().flat_map(|mesh| mesh.distinct_vertices());
        let pairs =
            lists.flat_map(|list| (0..list.positions.len()).flat_map(|vertex| list.influences_of(vertex)));
        pairs.filter(|pair| Some(pair.0) == slot).map(|pair| pair.1).sum()
    }

    /// The same playing another file's rotation keys, copied by name as an engine does.
    fn playing_by_name(mut self, other: &Self) -> Self {
        let mut clip = other.scene.clips.last().unwrap().clone();
        clip.tracks.retain_mut(|track| {
            let Target::Rotation(node) = track.target else { return false };
            self.find(&other.scene.nodes[node].name).map(|own| track.target = Target::Rotation(own)).is_some()
        });
        self.scene.clips.push(clip);
        self
    }
}

/// The farthest apart that two lists of points are.
#[track_caller]
fn gap(a: &[DVec3], b: &[DVec3]) -> f64 {
    assert_eq!(a.len(), b.len());
    most(a.iter().zip(b).map(|(a, b)| a.distance(*b)))
}

/// The farthest apart that two files' surfaces are in their last clips.
#[track_caller]
fn drift_between(a: &Saved, b: &Saved) -> f64 {
    most(MOMENTS.map(|time| gap(&a.surface(Some(time), 0.0), &b.surface(Some(time), 0.0))))
}

/// A standard's name for an RCSF joint.
#[track_caller]
fn name_of(standard: &str, role: &str) -> &'static str {
    let table = rcsf_skeleton::Standard::named(standard).unwrap();
    &table.joints[table.row(role.parse::<rcsf::Joint>().unwrap()).expect(role)].name
}

/// Five spine joints, two neck joints, metacarpals, twists, IK targets and a tail.
fn rich_toy() -> Toy {
    let toy =
        Toy::game_rig().with_joint_before("Chest", "Spine1", 0.5).with_joint_before("Neck", "Chest1", 0.4);
    let toy = toy.with_joint_before("Neck", "Chest2", 0.5).with_joint_before("Head", "Neck1", 0.5);
    let toy = FINGERS.iter().fold(toy, |toy, finger| {
        toy.with_joint_before(&format!("Left{finger}Proximal"), &format!("Left{finger}Metacarpal"), 0.3)
    });
    toy.with_chain("Tail", "Hips", &[[0.0, 0.95, -0.15], [0.0, 0.9, -0.3], [0.0, 0.8, -0.4]], 0.02)
}

/// The probe clip, with every joint of the trunk and the tail bending too.
fn rich_motion() -> Motion {
    Motion::new(2.0, |time| {
        let bent = ["Spine1", "Chest1", "Chest2", "Neck1", "Tail1", "Tail2", "LeftRingMetacarpal"];
        bent.iter().fold(probe_pose(time / 2.0), |pose, label| pose.turn(label, X, 5.0 * time))
    })
}
