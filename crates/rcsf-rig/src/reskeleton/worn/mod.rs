//! What a conversion to Bento adds to the others.
//!
//! A viewer takes only positions from a mesh's joints, and plays every animation from its own T-pose. So the skin is
//! bound as it was modelled, with that pose in the inverse binds, and the joints then rest unturned.

mod adopt;
mod binding;
mod names;
mod pairing;
mod parts;
mod preparing;
mod seating;
mod words;

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use rcsf_scene::{Asset, Avatar, Budget, Edit, Error, ErrorKind, NodeId, Placement, Report, Result};
use rcsf_skeleton::Standard;
use rcsf_skeleton::bento::{LEAST_OVERRIDE, Platform, Stock};
use serde::Serialize;

pub use adopt::{adopt, standard_of_body};
pub(super) use binding::{bind, shift_to_body};
pub(super) use pairing::{pair_first, place, wanted_rows};
pub(super) use preparing::prepare;
pub(super) use words::pair_by_words;

/// The joints that end a limb's bones.
const LIMB_ENDS: [&str; 8] = [
    "mElbowLeft",
    "mElbowRight",
    "mWristLeft",
    "mWristRight",
    "mKneeLeft",
    "mKneeRight",
    "mAnkleLeft",
    "mAnkleRight",
];
/// Two exports of one skeleton have bones within this share of each other's length.
const SAME_LENGTH: f64 = 0.02;

/// What to tell the uploader of a Bento mesh.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Upload {
    /// The joints whose positions override the stock ones. If there are any, they must be included in the upload.
    pub overrides: Vec<String>,
    /// The Z offset that stands it on the ground, in metres.
    pub pelvis_offset_m: f64,
    /// The names of its meshes, once they are split at the limits.
    pub meshes: Vec<String>,
    #[serde(skip)]
    #[doc(hidden)]
    pub platform: Platform,
    /// The input's vertices as they were modelled, in viewer space.
    #[serde(skip)]
    #[doc(hidden)]
    pub surface: Arc<[Vec3]>,
    /// For each stock joint, its position on the body that this is worn with.
    #[serde(skip)]
    #[doc(hidden)]
    pub body: Arc<[Option<DVec3>]>,
    /// Whether the input was Bento already, so that the binds are its own.
    #[serde(skip)]
    pub(crate) keeps_binds: bool,
}

/// A skin that is bound to Bento's joints, while they still rest in the pose that it was modelled in.
pub(super) struct Bound<'a> {
    pub asset: Asset,
    pub platform: Platform,
    /// The rows that it has, and the node of each.
    pub table: &'a Standard,
    pub nodes: &'a [NodeId],
    /// The height of its soles, if its legs are to be stood on the ground again once they are straight.
    pub floor: Option<f64>,
    pub surface: Vec<Vec3>,
}

impl Bound<'_> {
    /// Puts the joints into the viewer's rest pose, and splits the meshes at its limits.
    pub fn finish(self, budget: &Budget, report: &mut Report) -> Result<(Asset, Upload)> {
        let stock = Stock::get();
        let (mut joints, mut body) = (vec![None; stock.joints.len()], vec![None; stock.joints.len()]);
        for (row, &node) in self.table.joints.iter().zip(self.nodes) {
            let joint = stock.index(&row.name);
            (joints[joint], body[joint]) = (Some(node), row.worn.map(|worn| worn.position));
        }
        self.require_same_limbs(&joints, &body)?;
        let positions = self.positions(&joints, &body);
        let is_moved: Vec<bool> =
            positions.iter().zip(stock.positions()).map(|(&own, usual)| own != usual).collect();

        let Self { asset, platform, nodes, surface, .. } = self;
        let mut edit = Edit::new(asset)?;
        let mut posed: Vec<DAffine3> = edit.asset().node_ids().map(|node| edit.frame(node)).collect();
        for (node, world) in joints.iter().zip(stock.world(&positions)) {
            node.inspect(|&node| posed[node] = platform.node_frame(world));
        }
        edit.repose(posed, Placement::IDENTITY);
        for node in edit.asset().node_ids().filter(|node| !nodes.contains(node)) {
            if !edit.asset().nodes[node].shows_something() {
                edit.retire(node, None);
            }
        }
        let mut asset = edit.apply(budget)?;
        // Only its terms of use mean anything without the joints and meshes that the rest refers to.
        asset.avatar =
            asset.avatar.map(|own| Avatar { meta: own.meta, retired: own.retired, ..Avatar::default() });
        let meshes = parts::split(&mut asset, platform, &joints, &is_moved, budget, report)?;

        let moved = stock.joints.iter().zip(is_moved).filter(|joint| joint.1);
        let upload = Upload {
            overrides: moved.map(|joint| joint.0.name.to_owned()).collect(),
            pelvis_offset_m: stock.pelvis_offset(&positions),
            meshes,
            platform,
            surface: surface.into(),
            body: body.into(),
            keeps_binds: self.floor.is_none(),
        };
        Ok((asset, upload))
    }

    /// Refuses a character that is to be worn with a body of other proportions, whose joints would tear it.
    fn require_same_limbs(&self, joints: &[Option<NodeId>], body: &[Option<DVec3>]) -> Result<()> {
        for name in LIMB_ENDS.into_iter().filter(|_| self.floor.is_some()) {
            let joint = Stock::get().index(name);
            let Some((node, other)) = joints[joint].zip(body[joint]) else { continue };
            let (own, other) = (self.asset.nodes[node].rest.translation.length(), other.length());
            if (own - other).abs() > SAME_LENGTH * other {
                let cause = format!(
                    "it was not made for {}: its bone to {name} is {own:.3} m long, and that body's {other:.3} m",
                    self.table.title
                );
                let remedy = "Use --to bento for a body of its own, `rcsf rig --like` to fit clothing, or `rcsf retarget --onto` for a clip";
                return Err(Error::new(ErrorKind::InvalidOption, cause).with_remedy(remedy));
            }
        }
        Ok(())
    }

    /// Each stock joint's position in its parent: the body's that it is worn with, or else its own.
    fn positions(&self, joints: &[Option<NodeId>], body: &[Option<DVec3>]) -> Vec<DVec3> {
        let (stock, mut positions) = (Stock::get(), Stock::get().positions());
        for (joint, node) in joints.iter().enumerate().filter_map(|(joint, node)| Some((joint, (*node)?))) {
            let axes =
                if joint == Stock::PELVIS { self.platform.to_world() } else { self.platform.to_node() };
            positions[joint] = axes.conjugate() * self.asset.nodes[node].rest.translation;
        }
        let ankles = ["mAnkleLeft", "mAnkleRight"].map(|name| stock.index(name));
        if let Some((floor, [Some(left), Some(right)])) =
            self.floor.zip(Some(ankles.map(|ankle| joints[ankle])))
        {
            let bound = |ankle: NodeId| {
                let lineage = stock
                    .lineage(stock.index(&self.asset.nodes[ankle].name))
                    .filter_map(|joint| joints[joint]);
                lineage
                    .fold(DVec3::ZERO, |point, node| {
                        self.asset.nodes[node].rest.to_affine().transform_point3(point)
                    })
                    .y
            };
            let straight = stock.world(&positions);
            let [straight, bound] =
                [ankles.map(|ankle| straight[ankle].translation.z), [left, right].map(bound)];
            positions[Stock::PELVIS].z += (bound[0] + bound[1] - straight[0] - straight[1]) / 2.0 - floor;
        }
        for ((position, joint), body) in positions.iter_mut().zip(&stock.joints).zip(body) {
            let own = body.unwrap_or(*position);
            // A viewer would ignore it, so it is rounding and no override.
            *position = if own.distance(joint.rest.translation) > LEAST_OVERRIDE {
                own
            } else {
                joint.rest.translation
            };
        }
        positions
    }
}

/// Every corner of every triangle in viewer space, with `world` holding each node's matrix.
pub(super) fn surface(asset: &Asset, world: Option<&[DAffine3]>, platform: Platform) -> Vec<Vec3> {
    let (to_viewer, mut points) = (platform.to_world().conjugate().as_quat(), Vec::new());
    for node in asset.node_ids() {
        let mut lists = std::collections::HashMap::new();
        for primitive in asset.nodes[node].mesh.iter().flat_map(|&mesh| &asset.meshes[mesh].primitives) {
            let list = &primitive.vertices;
            let unseen: &mut Vec<Option<Vec3>> = lists.entry(Arc::as_ptr(list)).or_insert_with(|| {
                let posed = world.map(|world| asset.deform(node, list, world, &[]).positions);
                posed
                    .as_ref()
                    .unwrap_or(&list.positions)
                    .iter()
                    .map(|&point| Some(to_viewer * point))
                    .collect()
            });
            points
                .extend(primitive.triangles().flatten().filter_map(|corner| unseen[corner as usize].take()));
        }
    }
    points
}
