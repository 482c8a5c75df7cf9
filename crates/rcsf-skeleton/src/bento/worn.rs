//! A file as an uploader decodes it, with none of our readers' normalising.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use rcsf_scene::{
    Asset, Code, Mesh, MeshId, Node, NodeId, NodeKind, Primitive, Skin, SkinId, SourceSpace, Transform,
};

use super::{LEAST_OVERRIDE, Platform, Stock, StockKind};

/// One entry of a mesh's joint list.
#[derive(Clone, Debug, PartialEq)]
pub struct WornJoint {
    /// As the file has it, which may be an alias or no legal name at all.
    pub name: String,
    /// From the mesh's vertices to the joint's own space in the viewer. Any bind shape matrix is in the vertices.
    pub inverse_bind: DAffine3,
    /// Its position in its stock parent, which overrides the stock one. `None` if the file has none to give.
    pub position: Option<DVec3>,
}

/// One mesh of an upload.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WornMesh {
    /// May be empty.
    pub name: String,
    /// Empty if it is not rigged. The influences' slots index this.
    pub joints: Vec<WornJoint>,
    /// Triangles, one primitive for each material. A vertex's influences are the file's, however many.
    pub faces: Vec<Primitive>,
}

/// Something that an uploader refuses, drops or misreads, and that the decoded meshes do not show.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    /// An error or a warning.
    pub code: Code,
    /// What to do about it.
    pub remedy: &'static str,
    /// A clause in lower case.
    pub message: String,
}

/// Meshes that one avatar wears.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Worn {
    /// In the file's order.
    pub meshes: Vec<WornMesh>,
    /// Holds the materials, textures and images that the faces refer to, and nothing else.
    pub looks: Asset,
    /// By stock joint, the position in its parent that the file's node has, whether or not a mesh lists the joint.
    pub nodes: BTreeMap<usize, DVec3>,
    /// What the gate has to be told.
    pub remarks: Vec<Remark>,
    /// The farthest, in metres, that a mesh asset's 16-bit positions can have moved a vertex. Zero for an upload.
    pub rounding: f64,
    /// Metres that a mesh asset raises the avatar by. An upload leaves that to the dialog.
    pub pelvis_offset: Option<f64>,
}

impl WornMesh {
    /// For each listed joint, whether a vertex follows it.
    pub fn weighted(&self) -> Vec<bool> {
        let (mut weighted, mut seen) = (vec![false; self.joints.len()], std::collections::HashSet::new());
        for face in self.faces.iter().filter(|face| seen.insert(Arc::as_ptr(&face.vertices))) {
            let shares = (0..face.vertices.positions.len()).flat_map(|i| face.vertices.influences_of(i));
            shares.for_each(|(slot, _)| weighted.get_mut(slot).into_iter().for_each(|flag| *flag = true));
        }
        weighted
    }
}

impl Worn {
    /// Adds a remark. `rule` is its code and its remedy.
    pub fn remark(&mut self, (code, remedy): (Code, &'static str), message: impl Into<String>) {
        self.remarks.push(Remark { code, remedy, message: message.into() });
    }

    /// Every stock joint's position in its parent once the meshes are worn. In a conflict the last mesh wins.
    pub fn positions(&self) -> Vec<DVec3> {
        let (stock, mut positions) = (Stock::get(), Stock::get().positions());
        for listed in self.meshes.iter().flat_map(|mesh| &mesh.joints) {
            if let Some((joint, position)) = stock.find(&listed.name).zip(listed.position)
                && position.distance(stock.joints[joint].rest.translation) > LEAST_OVERRIDE
            {
                positions[joint] = position;
            }
        }
        positions
    }

    /// The avatar as a `bento` Asset: the stock joints first and in their order, and then a node for each mesh. With
    /// no meshes it is the stock skeleton. A mesh that lists an unknown joint is not skinned, as in a viewer.
    pub fn to_asset(&self) -> Asset {
        let (stock, turn) = (Stock::get(), Platform::SecondLife.to_world());
        let mut asset = Asset {
            space: SourceSpace { up: Some(rcsf_scene::Axis::Z), ..SourceSpace::METRES_Y_UP },
            ..self.looks.clone()
        };
        let top = |rest: Transform| Transform {
            translation: turn * rest.translation,
            rotation: turn * rest.rotation,
            ..rest
        };
        for (joint, translation) in stock.joints.iter().zip(self.positions()) {
            let rest = Transform { translation, ..joint.rest };
            let node = Node {
                name: joint.name.to_owned(),
                kind: if joint.kind == StockKind::Attachment { NodeKind::Plain } else { NodeKind::Bone },
                rest: if joint.parent.is_some() { rest } else { top(rest) },
                ..Node::default()
            };
            asset.add_node(node, joint.parent.map(NodeId));
        }
        for mesh in &self.meshes {
            let joints: Option<Vec<NodeId>> =
                mesh.joints.iter().map(|joint| stock.find(&joint.name).map(NodeId)).collect();
            let skin = joints.filter(|joints| !joints.is_empty()).map(|joints| {
                let inverse_binds = mesh.joints.iter().map(|joint| joint.inverse_bind).collect();
                asset.skins.push(Skin { joints, inverse_binds, ..Skin::default() });
                SkinId(asset.skins.len() - 1)
            });
            let mut primitives = mesh.faces.clone();
            if skin.is_none() {
                primitives.iter_mut().for_each(|face| Arc::make_mut(&mut face.vertices).influences.clear());
            }
            asset.meshes.push(Mesh { name: mesh.name.clone(), primitives, ..Mesh::default() });
            let rotation = if skin.is_some() { DQuat::IDENTITY } else { turn };
            let node = Node {
                name: mesh.name.clone(),
                mesh: Some(MeshId(asset.meshes.len() - 1)),
                skin,
                rest: Transform { rotation, ..Transform::IDENTITY },
                ..Node::default()
            };
            asset.add_node(node, None);
        }
        asset
    }
}
