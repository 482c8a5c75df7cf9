//! The joints. In H-Anim each has the humanoid's axes and no transform at rest, and turns about its `center`.

use glam::{DAffine3, DQuat, DVec3};
use rcsf_scene::{
    Asset, Error, ErrorKind, Hierarchy, NodeId, NodeKind, Result, Target, Transform, rotation_angle,
};
use rcsf_skeleton::Standard;

use super::skin::Skin;
use super::{JOINT_PREFIX, OWN_PREFIX, axis_angle, id_characters, vector};
use crate::export::legal_names;
use crate::export::xml::{Xml, legal_text, numbers, words};
use crate::job::Notes;
use crate::x3d::ROOT_NAMES;

/// A smaller turn, in radians, is the rounding of single precision.
const NO_TURN: f64 = 1e-6;

/// The levels of articulation, highest first.
const LEVELS: [(i32, &str); 4] = [(4, "hanim4"), (3, "hanim3"), (2, "hanim2"), (1, "hanim1")];

pub(super) struct Joint {
    pub node: NodeId,
    name: String,
    /// Its `DEF`.
    pub id: String,
    depth: usize,
    /// The rest matrix of its node's parent, which need not be a joint.
    pub above: DAffine3,
    /// The rotation in `above`.
    pub above_rotation: DQuat,
    /// Empty nodes at the ends of the hierarchy, with their names.
    sites: Vec<(NodeId, String)>,
}

pub(super) struct Joints<'a> {
    asset: &'a Asset,
    /// Depth first.
    pub list: Vec<Joint>,
    /// For each node, the index of the joint that it is or rides on.
    pub carrier: Vec<Option<usize>>,
    /// Each node's matrix at rest.
    pub world: Vec<DAffine3>,
}

impl<'a> Joints<'a> {
    /// The Asset's joints, and any other node that a clip moves. The nodes between them never move, and are folded in.
    pub fn of(asset: &'a Asset, hierarchy: &Hierarchy, notes: &mut Notes) -> Result<Self> {
        if !asset.nodes.iter().any(|node| ROOT_NAMES.contains(&node.name.as_str())) {
            let cause = "X3D is written with an H-Anim skeleton, and this one has no humanoid_root";
            return Err(
                Error::new(ErrorKind::Unsupported, cause).with_remedy("Convert it with --to hanim2 first")
            );
        }
        let mut is_joint = asset.joint_flags();
        for track in asset.clips.iter().flat_map(|clip| &clip.tracks) {
            if let Target::Translation(node) | Target::Rotation(node) | Target::Scale(node) = track.target {
                is_joint[node] = true;
            }
        }
        let world = hierarchy.world(&asset.rest_pose().locals);
        let mut joints = Self { asset, list: Vec::new(), carrier: vec![None; world.len()], world };
        for &node in hierarchy.order() {
            let (parent, own) = (hierarchy.parent(node), &asset.nodes[node]);
            let carrier = parent.and_then(|parent| joints.carrier[parent]);
            joints.carrier[node] = carrier;
            if is_joint[node]
                || ROOT_NAMES.contains(&own.name.as_str())
                || (own.mesh.is_none() && is_standard(&own.name))
            {
                let above = parent.map_or(DAffine3::IDENTITY, |parent| joints.world[parent]);
                let depth = carrier.map_or(0, |carrier| joints.list[carrier].depth + 1);
                let (name, id, sites) = Default::default();
                joints.carrier[node] = Some(joints.list.len());
                joints.list.push(Joint {
                    node,
                    name,
                    id,
                    depth,
                    above,
                    above_rotation: rotation_of(above),
                    sites,
                });
            } else if own.children.is_empty() && own.mesh.is_none() && own.kind != NodeKind::Retired {
                let carrier = carrier.filter(|_| !own.name.is_empty());
                carrier.inspect(|&carrier| joints.list[carrier].sites.push((node, own.name.clone())));
            }
        }
        let names = joints.list.iter().map(|joint| asset.nodes[joint.node].name.as_str());
        let names = legal_names(names, "joint", |name| legal_text(name).into_owned(), notes);
        let ids =
            legal_names(names.iter().map(String::as_str), "joint", id_characters, &mut Notes::default());
        for ((joint, name), id) in joints.list.iter_mut().zip(names).zip(ids) {
            (joint.name, joint.id) = (name, format!("{JOINT_PREFIX}{id}"));
        }
        Ok(joints)
    }

    /// The highest level of articulation whose joints are all there, or H-Anim's -1 for none.
    pub fn level(&self) -> i32 {
        let is_whole = |standard: &Standard| {
            standard.joints.iter().all(|row| self.list.iter().any(|joint| joint.name == row.name))
        };
        LEVELS.iter().find(|level| Standard::named(level.1).is_some_and(is_whole)).map_or(-1, |level| level.0)
    }

    /// The middle of the joints and the skin, and their greatest extent.
    pub fn extent(&self, skin: &Skin<'_>) -> (DVec3, f64) {
        let centers = || self.list.iter().map(|joint| self.world[joint.node].translation);
        let points = || centers().chain(skin.points.iter().map(|point| point.as_dvec3()));
        let [low, high] = [DVec3::min, DVec3::max].map(|pick| points().reduce(pick).unwrap_or_default());
        (low.midpoint(high), (high - low).max_element())
    }

    pub fn write(&self, skin: &Skin<'_>, xml: &mut Xml) {
        let mut open = 0;
        for (index, joint) in self.list.iter().enumerate() {
            (joint.depth..open).for_each(|_| _ = xml.close());
            open = joint.depth + 1;
            let mut fields = vec![("center", vector(self.world[joint.node].translation))];
            // These have no effect at rest. They are the axes of scale keys, and give a reader the node's own axes back.
            let axes = joint.above_rotation * self.asset.nodes[joint.node].rest.rotation;
            if rotation_angle(axes, DQuat::IDENTITY) > NO_TURN {
                fields.push(("scaleOrientation", numbers(axis_angle(axes))));
            }
            let shares = &skin.shares[index];
            if !shares.is_empty() {
                fields.push(("skinCoordIndex", words(shares.iter().map(|share| share.0))));
                fields.push(("skinCoordWeight", numbers(shares.iter().map(|share| share.1))));
            }
            let mut attributes = vec![("DEF", joint.id.as_str()), ("name", joint.name.as_str())];
            attributes.extend((joint.depth == 0).then_some(("containerField", "skeleton")));
            attributes.extend(fields.iter().map(|(field, value)| (*field, value.as_str())));
            xml.open("HAnimJoint", &attributes);
            skin.write_displacers(index, xml);
            self.write_sites(index, xml);
        }
        (0..open).for_each(|_| _ = xml.close());
    }

    /// Sites must lie in a segment.
    fn write_sites(&self, index: usize, xml: &mut Xml) {
        let joint = &self.list[index];
        if joint.sites.is_empty() {
            return;
        }
        xml.open(
            "HAnimSegment",
            &[("DEF", &segment_id(index)), ("name", &format!("{}_segment", joint.name))],
        );
        for (node, name) in &joint.sites {
            let world = self.world[*node];
            let (place, turn) = (vector(world.translation), numbers(axis_angle(rotation_of(world))));
            xml.empty(
                "HAnimSite",
                &[("DEF", &site_id(*node)), ("name", name), ("translation", &place), ("rotation", &turn)],
            );
        }
        xml.close();
    }

    /// The humanoid's flat lists, through which browsers find the joints of its skin.
    pub fn write_lists(&self, xml: &mut Xml) {
        for joint in &self.list {
            xml.empty("HAnimJoint", &[("USE", &joint.id), ("containerField", "joints")]);
        }
        for (index, _) in self.list.iter().enumerate().filter(|(_, joint)| !joint.sites.is_empty()) {
            xml.empty("HAnimSegment", &[("USE", &segment_id(index)), ("containerField", "segments")]);
        }
        for (node, _) in self.list.iter().flat_map(|joint| &joint.sites) {
            xml.empty("HAnimSite", &[("USE", &site_id(*node)), ("containerField", "sites")]);
        }
    }
}

/// Whether a name is that of one of H-Anim's joints. A glTF marks only the joints that a skin lists.
fn is_standard(name: &str) -> bool {
    let has_it = |standard: &Standard| standard.joints.iter().any(|row| row.name == name);
    LEVELS.iter().filter_map(|level| Standard::named(level.1)).any(has_it)
}

fn segment_id(joint: usize) -> String {
    format!("{OWN_PREFIX}segment{joint}")
}

fn site_id(node: NodeId) -> String {
    format!("{OWN_PREFIX}site{}", node.0)
}

/// A mirror counts as a scale of -1 on all three axes, which turns nothing.
fn rotation_of(matrix: DAffine3) -> DQuat {
    let unmirrored = matrix.matrix3 * matrix.matrix3.determinant().signum();
    Transform::from_affine(&DAffine3::from_mat3(unmirrored)).rotation
}
