//! The Asset and the parts that make its structure.

use std::collections::BTreeMap;

use glam::DAffine3;

use crate::{
    Avatar, Bone, Clip, Expression, Image, Material, Mesh, MeshId, NodeId, Sampler, SkinId, SourceSpace,
    Texture, Transform,
};

/// The glTF JSON of an item that has no typed field: `extras`, extensions and unknown keys.
/// Ids are stable, so the indices in it stay true.
pub type Extra = serde_json::Map<String, serde_json::Value>;

/// A scene in glTF's terms: right-handed, and +Y up in metres once its [`SourceSpace`] is settled.
///
/// Readers end with [`Asset::check`], so other code may index by any id that it finds here.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Asset {
    /// In the file's order, in which a child may come before its parent.
    pub nodes: Vec<Node>,
    /// Empty means one scene of every node that has no parent.
    pub scenes: Vec<Scene>,
    /// Index of the scene to show.
    pub default_scene: Option<usize>,
    /// Shapes, each shown by any number of nodes.
    pub meshes: Vec<Mesh>,
    /// Bindings of meshes to joints.
    pub skins: Vec<Skin>,
    /// Surface looks.
    pub materials: Vec<Material>,
    /// Pairs of an image and a sampler.
    pub textures: Vec<Texture>,
    /// Ways to look up an image.
    pub samplers: Vec<Sampler>,
    /// Encoded pictures.
    pub images: Vec<Image>,
    /// Animations.
    pub clips: Vec<Clip>,
    /// The unit and axes of the file that this came from.
    pub space: SourceSpace,
    /// The joint map that the file itself states.
    pub declared_map: Option<DeclaredMap>,
    /// The facial expressions that the file itself states. Until there is an `avatar`, their JSON in `extra` is what is written.
    pub expressions: Vec<Expression>,
    /// Its VRM data, once that is taken out of `extra` to be edited.
    pub avatar: Option<Avatar>,
    /// Binary data that only unread JSON refers to.
    pub carried: Carried,
    /// The rest of the file's top level: cameras, VRM data, the `asset` object and so on.
    pub extra: Extra,
}

impl Asset {
    /// The id of every node.
    pub fn node_ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + Clone + use<> {
        (0..self.nodes.len()).map(NodeId)
    }

    /// Appends a node, under `parent` if one is given. A node without a parent joins no listed scene.
    pub fn add_node(&mut self, node: Node, parent: Option<NodeId>) -> NodeId {
        let id = NodeId(self.nodes.len());
        self.nodes.push(node);
        if let Some(parent) = parent {
            self.nodes[parent].children.push(id);
        }
        id
    }

    /// What users call a node: its name, or `#INDEX` if it has none.
    pub fn node_label(&self, node: NodeId) -> String {
        match self.nodes[node].name.as_str() {
            "" => format!("#{}", node.0),
            name => name.to_owned(),
        }
    }

    /// For each node, whether it is a bone or a joint of some skin.
    pub fn joint_flags(&self) -> Vec<bool> {
        let mut flags: Vec<bool> =
            self.nodes.iter().map(|node| node.kind == NodeKind::Bone || node.bone.is_some()).collect();
        for &joint in self.skins.iter().flat_map(|skin| &skin.joints) {
            flags[joint] = true;
        }
        flags
    }
}

/// What a format that tells bones from other nodes calls a node. glTF does not: see [`Asset::joint_flags`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NodeKind {
    /// A group, a mesh holder, or a node of a format that does not say.
    #[default]
    Plain,
    /// A bone, whether or not a skin uses it.
    Bone,
    /// The far end of its parent's bone, which cannot be animated: BVH's `End Site`.
    EndSite,
    /// What is left of a node that an edit took out, which only keeps the numbering.
    Retired,
}

/// A place in the hierarchy.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// May be empty, and need not be unique.
    pub name: String,
    /// Bone or not.
    pub kind: NodeKind,
    /// In the file's order.
    pub children: Vec<NodeId>,
    /// The placement in the parent when no clip plays.
    pub rest: Transform,
    /// The mesh shown here.
    pub mesh: Option<MeshId>,
    /// The skin that deforms the mesh. The node's own transform then has no effect on it.
    pub skin: Option<SkinId>,
    /// Resting morph weights. Empty means the mesh's own.
    pub morph_weights: Vec<f32>,
    /// Its length and connection, where the file marks it as a bone.
    pub bone: Option<Bone>,
    /// Unread JSON, such as a camera.
    pub extra: Extra,
}

/// A set of top-level nodes that are shown together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// May be empty.
    pub name: String,
    /// Nodes with no parent.
    pub roots: Vec<NodeId>,
    /// Unread JSON.
    pub extra: Extra,
}

/// A skinned vertex lies at `Σ weight · joint's world matrix · inverse bind · vertex`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// May be empty.
    pub name: String,
    /// The node in each slot that [`Influences`](crate::Influences) refer to.
    pub joints: Vec<NodeId>,
    /// For each slot, from the mesh's space to the joint's.
    pub inverse_binds: Vec<DAffine3>,
    /// The top of the skeleton, where the file names one.
    pub skeleton: Option<NodeId>,
    /// Unread JSON.
    pub extra: Extra,
}

/// A file's own statement of which node is which joint, in its standard's words.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DeclaredMap {
    /// The standard whose joint names are used: `vrm` or `vrm0`.
    pub standard: String,
    /// That standard's name for a joint, and the node.
    pub joints: Vec<(String, NodeId)>,
}

/// glTF accessors and buffer views that unread JSON may refer to, under their numbers in the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Carried {
    /// By accessor index.
    pub accessors: BTreeMap<usize, CarriedAccessor>,
    /// Each view's bytes and unread JSON, by view index.
    pub views: BTreeMap<usize, (Vec<u8>, Extra)>,
}

/// An accessor whose meaning is not known.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CarriedAccessor {
    /// Its JSON, without the keys that say where the data lies.
    pub json: Extra,
    /// Its elements, tightly packed.
    pub bytes: Vec<u8>,
}
