//! Adds a skeleton to an Asset, and binds its meshes to that.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DQuat};
use rcsf_motion::Rig;
use rcsf_scene::{
    Asset, Bake, Budget, Code, Edit, Hierarchy, Influences, MeshId, Node, NodeId, NodeKind, Placement,
    Report, Result, Skin, SkinId, Target, Transform,
};
use rcsf_skeleton::Joint;

use super::{Fit, Likeness, Soup};

const CLIPS_DROPPED: Code = Code::lost("part-clips-dropped");

/// One node of a skeleton.
struct Member {
    name: String,
    role: Option<Joint>,
    kind: NodeKind,
    /// The index of an earlier one.
    parent: Option<usize>,
    /// In the mesh's space.
    world: DAffine3,
}

/// A skeleton, and the weights of a [`Soup`]'s vertices on it.
pub struct Rigging {
    members: Vec<Member>,
    /// For each slot of the influences, its member.
    slots: Vec<usize>,
    influences: Influences,
}

impl Rigging {
    /// RCSF's joints. The influences are those on the fit's bones, and `to_body` is from the mesh's space to the fit's.
    pub fn of_fit(fit: &Fit, influences: Influences, to_body: Placement) -> Self {
        let (joints, to_mesh) = (fit.in_order(), to_body.relative(&Placement::IDENTITY));
        let index = |joint: Joint| joints.iter().position(|&other| other == joint);
        let member = |&joint: &Joint| Member {
            name: joint.to_string(),
            role: Some(joint),
            kind: NodeKind::Bone,
            parent: fit.parent(joint).and_then(index),
            world: (to_mesh
                * Placement {
                    position: fit.joints[&joint],
                    ..Placement::from_rotation(joint.rest_rotation())
                })
            .to_affine(),
        };
        let slots = fit.bones().iter().filter_map(|bone| index(bone.joint)).collect();
        Self { members: joints.iter().map(member).collect(), slots, influences }
    }

    /// A reference's joints, with the nodes above them.
    pub fn like(reference: Rig<'_>, likeness: Likeness, to_body: Placement) -> Self {
        let (asset, hierarchy) = (reference.asset, reference.body.hierarchy());
        let mut is_joint = asset.joint_flags();
        likeness.joints.iter().for_each(|&node| is_joint[node] = true);
        let is_kept = hierarchy.with_ancestors(asset.node_ids().filter(|&node| is_joint[node]));
        let (mut members, mut indices) = (Vec::new(), vec![0; asset.nodes.len()]);
        for &node in hierarchy.order().iter().filter(|&&node| is_kept[node]) {
            indices[node] = members.len();
            members.push(Member {
                name: asset.nodes[node].name.clone(),
                role: reference.body.role(node),
                kind: if is_joint[node] { NodeKind::Bone } else { NodeKind::Plain },
                parent: hierarchy.parent(node).map(|parent| indices[parent]),
                world: to_body.to_affine().inverse() * likeness.world[node],
            });
        }
        Self {
            members,
            slots: likeness.joints.iter().map(|&node| indices[node]).collect(),
            influences: likeness.influences,
        }
    }

    /// The Asset that `soup` was gathered from, rigged and then turned. Returns the node of each RCSF joint too.
    pub fn attach(
        &self,
        bare: &Asset,
        soup: &Soup,
        turn: DQuat,
        budget: &Budget,
        report: &mut Report,
    ) -> Result<(Asset, Vec<(Joint, NodeId)>)> {
        let mut asset = Asset { skins: Vec::new(), declared_map: None, ..bare.clone() };
        asset.nodes.iter_mut().for_each(|node| (node.skin, node.kind, node.bone) = Default::default());
        drop_node_tracks(&mut asset, report);
        let node_of = |member: usize| NodeId(bare.nodes.len() + member);
        for Member { name, kind, parent, world, .. } in &self.members {
            let local = parent.map_or(*world, |parent| self.members[parent].world.inverse() * *world);
            let rest = Some(Transform::from_affine(&local)).filter(Transform::is_finite).unwrap_or_default();
            let node = asset.add_node(
                Node { name: name.clone(), kind: *kind, rest, ..Node::default() },
                parent.map(node_of),
            );
            asset.scenes.iter_mut().filter(|_| parent.is_none()).for_each(|scene| scene.roots.push(node));
        }
        self.bind(&mut asset, soup, Vec::from_iter(self.slots.iter().copied().map(node_of)))?;

        let mut edit = Edit::new(asset)?;
        for &(node, _) in &soup.starts {
            edit.reparent(node, None);
            edit.reframe(node, DAffine3::IDENTITY);
        }
        // What is left of an earlier skeleton would only be in the way.
        let was_joint = bare.joint_flags();
        bare.node_ids()
            .filter(|&node| was_joint[node] && !bare.nodes[node].shows_something())
            .for_each(|node| edit.retire(node, None));
        edit.rebind(Bake::Space);
        edit.list_joints(
            (0..self.members.len())
                .filter(|&member| self.members[member].kind == NodeKind::Bone)
                .map(node_of)
                .collect(),
        );
        let mut asset = edit.apply(budget)?;
        asset.convert_space(&Hierarchy::new(&asset.nodes)?, turn, 1.0);
        let roles = self
            .members
            .iter()
            .enumerate()
            .filter_map(|(index, member)| Some((member.role?, node_of(index))));
        Ok((asset, roles.collect()))
    }

    /// Gives each node that shows a mesh its own copy of that, with weights, and a skin that leaves it where it is.
    fn bind(&self, asset: &mut Asset, soup: &Soup, joints: Vec<NodeId>) -> Result<()> {
        let world = Hierarchy::new(&asset.nodes)?.world(&asset.rest_pose().locals);
        let (mut is_taken, mut skins) = (vec![false; asset.meshes.len()], HashMap::new());
        for (node, starts) in &soup.starts {
            let Some(id) = asset.nodes[*node].mesh else { continue };
            let (mut mesh, mut lists) = (asset.meshes[id].clone(), HashMap::new());
            for (primitive, &start) in mesh.primitives.iter_mut().zip(starts) {
                let (own, range) = (&primitive.vertices, start..start + primitive.vertices.positions.len());
                primitive.vertices = Arc::clone(lists.entry(range.clone()).or_insert_with(|| {
                    let Influences { slots, weights } = &self.influences;
                    let influences = vec![Influences {
                        slots: slots[range.clone()].to_vec(),
                        weights: weights[range].to_vec(),
                    }];
                    Arc::new(rcsf_scene::Vertices { influences, ..(**own).clone() })
                }));
            }
            if std::mem::replace(&mut is_taken[id], true) {
                asset.nodes[*node].mesh = Some(MeshId(asset.meshes.len()));
                asset.meshes.push(mesh);
            } else {
                asset.meshes[id] = mesh;
            }
            asset.nodes[*node].skin =
                Some(*skins.entry(world[*node].to_cols_array().map(f64::to_bits)).or_insert_with(|| {
                    let bind = |joint: &NodeId| {
                        Some(world[*joint].inverse() * world[*node])
                            .filter(DAffine3::is_finite)
                            .unwrap_or_default()
                    };
                    asset.skins.push(Skin {
                        joints: joints.clone(),
                        inverse_binds: joints.iter().map(bind).collect(),
                        ..Skin::default()
                    });
                    SkinId(asset.skins.len() - 1)
                }));
        }
        Ok(())
    }
}

/// A skinned mesh does not follow its node.
fn drop_node_tracks(asset: &mut Asset, report: &mut Report) {
    let moves_a_node =
        |target: &Target| matches!(target, Target::Translation(_) | Target::Rotation(_) | Target::Scale(_));
    if asset.clips.iter().flat_map(|clip| &clip.tracks).any(|track| moves_a_node(&track.target)) {
        report.add(CLIPS_DROPPED, "its clips moved its parts, which now follow the new joints");
        asset.clips.iter_mut().for_each(|clip| clip.tracks.retain(|track| !moves_a_node(&track.target)));
        asset.clips.retain(|clip| !clip.tracks.is_empty());
    }
}
