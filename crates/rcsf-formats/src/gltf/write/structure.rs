//! Nodes, skins and scenes, with what glTF demands of them and other formats do not. New nodes and skins
//! are appended, and none of them moves anything.

use std::collections::{BTreeSet, HashSet};

use glam::{DAffine3, DMat4, Mat4};
use rcsf_scene::{Asset, Bone, Code, Hierarchy, Node, NodeId, NodeKind, Scene, Skin, Transform};

use super::binary::{Binary, Data, Usage};
use super::item::Item;
use super::{PLACEHOLDER, came_from_gltf, mesh};
use crate::gltf::codes::Shape;
use crate::gltf::json::Fields;
use crate::gltf::repair::{Repair, Repairs};

const NODE_ADDED: Repair = Repair(
    Code::changed("node-added"),
    "nodes were added, because a glTF skin's joints must have one root and must all differ",
);

pub(super) struct Structure {
    nodes: Vec<Node>,
    skins: Vec<Skin>,
    scenes: Vec<Scene>,
    pub default_scene: Option<usize>,
}

impl Structure {
    pub fn new(asset: &Asset, hierarchy: &Hierarchy, repairs: &mut Repairs) -> Self {
        let mut structure = Self {
            nodes: asset.nodes.clone(),
            skins: if asset.skins.is_empty() { armatures(asset, hierarchy) } else { asset.skins.clone() },
            scenes: asset.scenes.clone(),
            default_scene: asset.default_scene,
        };
        if asset.scenes.is_empty() && !asset.nodes.is_empty() {
            structure.scenes.push(Scene { roots: hierarchy.roots().collect(), ..Scene::default() });
            structure.default_scene = Some(0);
        }
        if !came_from_gltf(asset) {
            structure.default_scene = structure.default_scene.or((!structure.scenes.is_empty()).then_some(0));
            structure.root_skins(hierarchy, repairs);
            structure.separate_joints(repairs);
        }
        structure.fill_empty_skins(asset.uses_skeleton_bone(), repairs);
        structure
    }

    fn add_node(&mut self, name: String, children: Vec<NodeId>) -> NodeId {
        self.nodes.push(Node { name, children, ..Node::default() });
        NodeId(self.nodes.len() - 1)
    }

    /// Gives each skin's joints a common root, and puts that in every scene that shows the skin.
    fn root_skins(&mut self, hierarchy: &Hierarchy, repairs: &mut Repairs) {
        let mut tops = vec![NodeId(0); self.nodes.len()];
        for root in hierarchy.roots() {
            hierarchy.subtree(root).iter().for_each(|&node| tops[node] = root);
        }
        let mut scattered = BTreeSet::new();
        for skin in &mut self.skins {
            skin.skeleton =
                skin.skeleton.filter(|&top| skin.joints.iter().all(|&joint| hierarchy.contains(top, joint)));
            if skin.joints.windows(2).any(|pair| tops[pair[0]] != tops[pair[1]]) {
                scattered.extend(skin.joints.iter().map(|&joint| tops[joint]));
            }
        }
        let common = (!scattered.is_empty())
            .then(|| self.add_node("Skeleton".to_owned(), scattered.iter().copied().collect()));
        repairs.count(&NODE_ADDED, usize::from(common.is_some()));
        let top = |node: NodeId| common.filter(|_| scattered.contains(&tops[node])).unwrap_or(tops[node]);

        for scene in &mut self.scenes {
            let shown = scene.roots.iter().flat_map(|&root| hierarchy.subtree(root));
            let joints = shown.filter_map(|&node| self.skins[self.nodes[node].skin?].joints.first());
            let mut seen = HashSet::new();
            scene.roots = scene
                .roots
                .iter()
                .chain(joints)
                .map(|&node| top(node))
                .filter(|&root| seen.insert(root))
                .collect();
        }
    }

    /// Where a skin lists a joint again, with an inverse bind of its own, a child in the same place stands in.
    fn separate_joints(&mut self, repairs: &mut Repairs) {
        let mut skins = std::mem::take(&mut self.skins);
        for skin in &mut skins {
            let mut seen = HashSet::new();
            for (slot, joint) in skin.joints.iter_mut().enumerate().filter(|(_, joint)| !seen.insert(**joint))
            {
                let twin = self.add_node(format!("{}.slot{slot}", self.nodes[*joint].name), Vec::new());
                self.nodes[*joint].children.push(twin);
                *joint = twin;
                repairs.count(&NODE_ADDED, 1);
            }
        }
        self.skins = skins;
    }

    /// A skin with no joints gets one outside every scene, and no node uses it. `KHR_skeleton_bone` has every
    /// skin name a root.
    fn fill_empty_skins(&mut self, needs_root: bool, repairs: &mut Repairs) {
        for node in &mut self.nodes {
            node.skin = node.skin.filter(|&skin| !self.skins[skin].joints.is_empty());
        }
        for skin in 0..self.skins.len() {
            if self.skins[skin].joints.is_empty() {
                let (joints, inverse_binds) =
                    (vec![self.add_node(String::new(), Vec::new())], vec![DAffine3::IDENTITY]);
                let skeleton = needs_root.then(|| self.add_node(String::new(), joints.clone()));
                self.skins[skin] =
                    Skin { joints, inverse_binds, skeleton, ..std::mem::take(&mut self.skins[skin]) };
                repairs.count(&PLACEHOLDER, 1);
            }
        }
    }

    pub fn scenes(&self) -> impl Iterator<Item = Item> {
        self.scenes.iter().map(|scene| {
            Item::named(&scene.name)
                .list("nodes", scene.roots.iter().map(|root| root.0))
                .and_unread(&scene.extra)
        })
    }

    pub fn nodes(&self, asset: &Asset, repairs: &mut Repairs) -> Vec<Item> {
        // For each mesh that draws something, whether it has skin weights.
        let weighted: Vec<Option<bool>> = (asset.meshes.iter())
            .map(|mesh| {
                mesh::drawn(mesh).map(|part| !part.vertices.influences.is_empty()).reduce(|a, b| a | b)
            })
            .collect();
        let usual = Transform::IDENTITY;
        let nodes = self.nodes.iter().map(|node| {
            let mesh = node.mesh.filter(|&mesh| weighted[mesh].is_some());
            let skin = node.skin.filter(|_| mesh.is_some_and(|mesh| weighted[mesh] == Some(true)));
            let weights = mesh
                .into_iter()
                .flat_map(|mesh| mesh::morph_weights(&node.morph_weights, &asset.meshes[mesh]));
            Item::named(&node.name)
                .list("children", node.children.iter().map(|child| child.0))
                .unless("translation", node.rest.translation.to_array(), usual.translation.to_array())
                .unless(
                    "rotation",
                    repairs.node_rotation(node.rest.rotation).to_array(),
                    usual.rotation.to_array(),
                )
                .unless("scale", node.rest.scale.to_array(), usual.scale.to_array())
                .maybe("mesh", mesh.map(|mesh| mesh.0))
                .maybe("skin", skin.map(|skin| skin.0))
                .list("weights", weights)
                .maybe("extensions", node.bone.as_ref().map(|bone| extensions(node, bone)))
                .and_unread(&node.extra)
        });
        nodes.collect()
    }

    pub fn skins(&self, binary: &mut Binary<'_>) -> Vec<Item> {
        let skins = self.skins.iter().map(|skin| {
            let matrices: Vec<Mat4> =
                skin.inverse_binds.iter().map(|&matrix| DMat4::from(matrix).as_mat4()).collect();
            let data = Data::floats(&[], Some(matrices), Shape::MAT4);
            Item::named(&skin.name)
                .list("joints", skin.joints.iter().map(|joint| joint.0))
                .with(
                    "inverseBindMatrices",
                    binary.accessor(data, Usage::Other, skin.extra.object("inverseBindMatrices")),
                )
                .maybe("skeleton", skin.skeleton.map(|top| top.0))
                .and_unread(&skin.extra)
        });
        skins.collect()
    }
}

/// The extensions of a node that is marked as a bone.
fn extensions(node: &Node, bone: &Bone) -> Item {
    let connected = (bone.connected || bone.states_connection).then_some(bone.connected);
    let own = Item::default().maybe("length", bone.length).maybe("connected", connected);
    Item::default()
        .with(Bone::EXTENSION, own.and_unread(&bone.extra))
        .merge(node.extra.object("extensions"), &[])
}

/// A skin for each skeleton, bound at rest. glTF has no other way to say that a node is a bone, and without
/// it importers make loose objects instead of an armature.
fn armatures(asset: &Asset, hierarchy: &Hierarchy) -> Vec<Skin> {
    let world = hierarchy.world(&asset.nodes.iter().map(|node| node.rest).collect::<Vec<_>>());
    let inverse_bind = |&joint: &NodeId| {
        let inverse = Some(world[joint])
            .filter(|world| world.matrix3.determinant().is_normal())
            .map(|world| world.inverse());
        inverse.filter(|inverse| inverse.as_affine3a().is_finite()).unwrap_or(DAffine3::IDENTITY)
    };
    let mut skins: Vec<Skin> = Vec::new();
    for &node in hierarchy.order().iter().filter(|&&node| asset.nodes[node].kind == NodeKind::Bone) {
        if skins.last().is_some_and(|skin| hierarchy.contains(skin.joints[0], node)) {
            continue;
        }
        let below = hierarchy.subtree(node).iter().copied();
        let joints: Vec<NodeId> = below.filter(|&joint| asset.nodes[joint].kind != NodeKind::Plain).collect();
        let inverse_binds = joints.iter().map(inverse_bind).collect();
        // `KHR_skeleton_bone`'s root is the node above the marked bones.
        let skeleton = hierarchy.lineage(node).find(|&top| asset.nodes[top].bone.is_none()).or(Some(node));
        skins.push(Skin { joints, inverse_binds, skeleton, ..Skin::default() });
    }
    skins
}
