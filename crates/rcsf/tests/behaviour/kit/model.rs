//! A toy as one file, and what that file's nodes really are.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3};
use rcsf::{Asset, Budget, Format, Inspection, LoadOptions, NoSideFiles, Report};
use rcsf_scene::{MeshId, Node, NodeId, Skin, SkinId, SourceSpace, Transform};
use rcsf_skeleton::KnownRig;
use serde_json::{Value, json};

use super::{Playback, Pose, Toy, bvh, flesh};

/// The kind of file that a model is written as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Container {
    Glb,
    /// Faces -Z, as VRM 0.x asks.
    Vrm0,
    Vrm1,
    /// Holds the first clip, and neither mesh nor rest rotations.
    Bvh,
}

/// What a node was before any disguise.
#[derive(Clone)]
pub(super) struct Truth {
    pub label: String,
    /// From the bone's own space, which has the world's axes in the T-pose, to the node's.
    pub bone_to_node: DAffine3,
    /// The far end of the bone, in its own space.
    pub tip: DVec3,
}

impl Truth {
    pub fn new(label: &str) -> Self {
        Self { label: label.to_owned(), bone_to_node: DAffine3::IDENTITY, tip: DVec3::ZERO }
    }
}

/// A file to load.
#[derive(Clone)]
pub struct Model {
    /// What the file holds. A test may edit it, and add nodes with [`Model::add_node`].
    pub scene: rcsf_scene::Asset,
    /// What it is loaded with.
    pub options: LoadOptions,
    stem: String,
    container: Container,
    /// For each node.
    pub(super) truths: Vec<Truth>,
    /// From the file's world to the toy's.
    pub(super) view: DAffine3,
}

impl Toy {
    /// The toy as `toy.glb`, with its labels for names. Its mesh is on a last node, labelled `Body`.
    pub fn build(&self) -> Model {
        let parent = |bone: &super::toy::Bone| self.find(bone.hung_from.as_ref().unwrap_or(&bone.parent));
        let parents: Vec<Option<usize>> = self.bones.iter().map(parent).collect();
        let locals = |pose: &Pose| -> Vec<Transform> {
            let world = self.world(pose);
            let above =
                parents.iter().map(|parent| parent.map_or(DAffine3::IDENTITY, |parent| world[parent]));
            above.zip(&world).map(|(above, own)| Transform::from_affine(&(above.inverse() * *own))).collect()
        };
        let (rest, bind) = (locals(self.rest.as_ref().unwrap_or(&self.bind)), self.world(&self.bind));

        let mut model = Model {
            scene: rcsf_scene::Asset { space: SourceSpace::METRES_Y_UP, ..Default::default() },
            options: LoadOptions::default(),
            stem: "toy".to_owned(),
            container: Container::Glb,
            truths: Vec::new(),
            view: DAffine3::IDENTITY,
        };
        for (index, bone) in self.bones.iter().enumerate() {
            let children = (0..parents.len()).filter(|&child| parents[child] == Some(index)).map(NodeId);
            let node = Node { rest: rest[index], children: children.collect(), ..Node::default() };
            model.add_node(&bone.label, node, None);
            model.truths[index].tip = self.end(&bone.label) - bone.at;
        }
        model.scene.clips = self.motions.iter().map(|motion| motion.clip(&rest, locals)).collect();
        if !self.meshless {
            let joints: Vec<NodeId> =
                model.scene.node_ids().filter(|&node| self.bones[node].is_joint).collect();
            let inverse_binds = joints.iter().map(|&joint| bind[joint].inverse()).collect();
            model.scene.skins.push(Skin { joints, inverse_binds, ..Skin::default() });
            model.scene.meshes.push(flesh::mesh(self, &bind));
            model.add_node(
                "Body",
                Node { mesh: Some(MeshId(0)), skin: Some(SkinId(0)), ..Node::default() },
                None,
            );
        }
        let unbend = |node: NodeId| bind.get(node.0).map(|world| DQuat::from_affine3(world).conjugate());
        model.with_axes(|node| unbend(node).unwrap_or_default())
    }
}

impl Model {
    /// The node with a label.
    #[track_caller]
    pub fn node(&self, label: &str) -> NodeId {
        NodeId(self.truths.iter().position(|truth| truth.label == label).expect(label))
    }

    /// Appends a node, with its label for a name.
    pub fn add_node(&mut self, label: &str, node: Node, parent: Option<NodeId>) -> NodeId {
        self.truths.push(Truth::new(label));
        self.scene.add_node(Node { name: label.to_owned(), ..node }, parent)
    }

    /// The same as another kind of file.
    pub fn stored_as(self, container: Container) -> Self {
        let half_turn = DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0);
        let model = Self { container, ..self };
        if container == Container::Vrm0 { model.in_space(half_turn, 1.0) } else { model }
    }

    /// The same with another file name, given without its extension.
    pub fn called(self, stem: &str) -> Self {
        Self { stem: stem.to_owned(), ..self }
    }

    /// The same, to be loaded with a joint map.
    #[track_caller]
    pub fn with_map(mut self, toml: &str) -> Self {
        self.options.map = rcsf::JointMap::parse(toml).unwrap();
        self
    }

    /// Its file's name.
    pub fn file_name(&self) -> String {
        let extension = match self.container {
            Container::Glb => "glb",
            Container::Vrm0 | Container::Vrm1 => "vrm",
            Container::Bvh => "bvh",
        };
        format!("{}.{extension}", self.stem)
    }

    /// Its file.
    pub fn bytes(&self) -> Vec<u8> {
        let mut scene = self.scene.clone();
        let extension = match self.container {
            Container::Bvh => return bvh::text(self).into_bytes(),
            Container::Glb => None,
            Container::Vrm0 => {
                let bones = self.vrm_bones("vrm0").map(|(bone, node)| json!({"bone": bone, "node": node}));
                Some((
                    "VRM",
                    json!({"specVersion": "0.0", "humanoid": {"humanBones": Value::from_iter(bones)}}),
                ))
            }
            Container::Vrm1 => {
                let bones =
                    Value::from_iter(self.vrm_bones("vrm").map(|(bone, node)| (bone, json!({"node": node}))));
                let meta = json!({"name": "toy", "authors": ["rcsf"], "licenseUrl": "https://vrm.dev/licenses/1.0/"});
                Some((
                    "VRMC_vrm",
                    json!({"specVersion": "1.0", "meta": meta, "humanoid": {"humanBones": bones}}),
                ))
            }
        };
        if let Some((name, content)) = extension {
            scene.extra.insert("extensionsUsed".into(), json!([name]));
            scene.extra.insert("extensions".into(), json!({name: content}));
        }
        let files = Format::write(&scene, &self.file_name(), &Budget::default(), &mut Report::default());
        files.unwrap()[0].bytes.to_vec()
    }

    fn vrm_bones(&self, standard: &str) -> impl Iterator<Item = (&'static str, usize)> {
        let node = |role: String| self.truths.iter().position(|truth| truth.label == role);
        let table = KnownRig::named(standard).unwrap().joints();
        table.filter_map(move |(bone, role)| Some((bone, node(role.to_string())?)))
    }

    /// The outcome of loading its file.
    pub fn try_load(&self, budget: &Budget) -> rcsf::Result<Asset> {
        rcsf::load_bytes(&self.file_name(), &self.bytes(), &NoSideFiles, &self.options, budget)
    }

    /// Its file, loaded.
    #[track_caller]
    pub fn load(&self) -> Asset {
        self.try_load(&Budget::default()).unwrap()
    }

    /// Its file, inspected.
    #[track_caller]
    pub fn inspect(&self) -> Inspection {
        rcsf::inspect(&self.load(), &Budget::default()).unwrap()
    }

    /// For each RCSF joint that is found, the label of the node that is taken for it.
    #[track_caller]
    pub fn roles(&self) -> BTreeMap<String, String> {
        let found = self.inspect();
        assert!(found.humanoid, "refused: {:?}", found.refusal);
        let labels = match self.container {
            Container::Bvh => bvh::labels(self),
            _ => self.truths.iter().map(|truth| truth.label.clone()).collect(),
        };
        found.joints.iter().map(|(role, found)| (role.to_string(), labels[found.index].clone())).collect()
    }

    /// The model playing its own last clip, which rcsf has no part in.
    pub fn playback(&self) -> Playback {
        Playback::new(self.scene.clone(), self.truths.clone(), self.view, Report::default())
    }

    /// A result that has this model's nodes, playing its last clip with the disguises undone. Not for BVH.
    #[track_caller]
    pub fn playback_of(&self, result: &Asset) -> Playback {
        let (scene, report) = super::playback::read_back(result);
        Playback::new(scene, self.truths.clone(), self.view, report)
    }
}
