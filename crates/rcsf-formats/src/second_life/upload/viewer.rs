//! A glTF skin as the viewer's `LLGLTFLoader` rebuilds it.

use std::collections::{HashMap, HashSet};
use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use rcsf_scene::{Code, Extra, NodeId, Skin};
use rcsf_skeleton::bento::{MOST_JOINTS, Platform, Stock, StockKind, Worn, WornJoint, WornMesh};

use super::gltf::{Scene, names};
use super::joints::Overridden;
use super::{REFUSED, Rule};
use crate::geometry::inverse;

const DROPPED: Rule = (
    Code::error("upload-joint-dropped"),
    "Run `rcsf convert --to STANDARD`, which folds its weights into a Bento joint",
);
const PRUNED: Rule =
    (Code::warning("upload-joints-pruned"), "Give each mesh a skin of its own, with at most 110 joints");
const NOT_COMPOSED: Rule = (
    Code::warning("upload-nodes-ignored"),
    "List every joint above a listed one in the skin, and put at most one node above mPelvis",
);
const YAWED: Rule = (Code::warning("upload-yawed"), "If the body then faces sideways, upload it as .dae");
const TURNED_VOLUME: Rule = (Code::warning("upload-volume-turned"), "Upload it as .dae");

/// The extensions that a file may require.
const EXTENSIONS: [&str; 3] =
    ["KHR_materials_unlit", "KHR_texture_transform", "KHR_materials_pbrSpecularGlossiness"];
/// The uploader's own test of a matrix term for zero.
const SMALL_TERM: f64 = 0.5;
/// Matrices whose terms are this near place a joint alike, to a millimetre.
const SAME_MATRIX: f64 = 1e-3;

pub(super) fn check_json(json: &Extra, worn: &mut Worn) {
    for name in names(json, "extensionsRequired").filter(|name| !EXTENSIONS.contains(name)) {
        worn.remark(REFUSED, format!("the file requires the extension {name}"));
    }
}

/// Each joint's matrix as the uploader composes it: up through the skin's joints, and the first other node.
fn composed(scene: &Scene<'_>, skin: &Skin) -> Vec<DAffine3> {
    let local = |node: NodeId| scene.asset.nodes[node].rest.to_affine();
    let (mut order, mut known) = (skin.joints.clone(), HashMap::new());
    order.sort_by_key(|&node| scene.hierarchy.depth(node));
    for node in order {
        let above = scene
            .hierarchy
            .parent(node)
            .map(|parent| known.get(&parent).copied().unwrap_or_else(|| local(parent)));
        known.insert(node, above.unwrap_or_default() * local(node));
    }
    skin.joints.iter().map(|joint| known[joint]).collect()
}

/// The quarter turn that the uploader gives a file when both shoulders of its first skin look turned.
pub(super) fn yaw(scene: &Scene<'_>, worn: &mut Worn) -> DAffine3 {
    let Some(skin) = scene.asset.skins.first() else { return DAffine3::IDENTITY };
    let stock = Stock::get();
    let shoulders = ["mShoulderLeft", "mShoulderRight"].map(|name| Some(stock.index(name)));
    let looks_turned = |((_, rest), inverse_bind): ((&NodeId, DAffine3), &DAffine3)| {
        let test = rest.inverse().matrix3 * inverse_bind.matrix3;
        [test.x_axis.x, test.y_axis.y, test.z_axis.z].iter().all(|term| term.abs() < SMALL_TERM)
    };
    let slots = skin.joints.iter().zip(composed(scene, skin)).zip(&skin.inverse_binds);
    let slots =
        slots.filter(|((node, _), _)| shoulders.contains(&stock.find(&scene.asset.nodes[**node].name)));
    if Vec::from_iter(slots.map(looks_turned)) != [true; 2] {
        return DAffine3::IDENTITY;
    }
    worn.remark(YAWED, "the uploader turns the file by 90 degrees, because of its shoulders' matrices");
    DAffine3::from_rotation_z(FRAC_PI_2)
}

/// One for each of the skin's slots. The bind becomes `O·G⁻¹·B`: the viewer's joint at rest, the node, the file's bind.
pub(super) fn joints(scene: &Scene<'_>, skin: &Skin, to_viewer: DAffine3, worn: &mut Worn) -> Vec<WornJoint> {
    let (stock, rests) = (Stock::get(), composed(scene, skin));
    let slots = || skin.joints.iter().copied().zip(&rests);
    let viewer = Overridden::of(
        scene,
        slots().map(|(node, rest)| (node, to_viewer.transform_point3(rest.translation))),
    );
    if let Some((node, _)) = slots().find(|&(node, rest)| !rest.abs_diff_eq(scene.world[node], SAME_MATRIX)) {
        let name = scene.asset.node_label(node);
        worn.remark(
            NOT_COMPOSED,
            format!("the uploader ignores nodes above {name}, because its skin does not list them"),
        );
    }
    let joint = |((node, &rest), &inverse_bind): ((NodeId, &DAffine3), &DAffine3)| {
        let name = scene.asset.node_label(node);
        match stock.find(&name).filter(|&joint| stock.joints[joint].kind != StockKind::Attachment) {
            Some(joint) => WornJoint {
                name,
                inverse_bind: inverse_bind * rest * inverse(viewer.world[joint]).unwrap_or_default(),
                position: viewer.positions.get(&joint).copied(),
            },
            // An attachment point is a legal name, but not in the skeleton that the uploader walks.
            None => {
                let inverse_bind = inverse_bind * DAffine3::from_quat(Platform::SecondLife.to_world());
                WornJoint { name, inverse_bind, position: Some(DVec3::ZERO) }
            }
        }
    };
    let joints: Vec<WornJoint> = slots().zip(&skin.inverse_binds).map(joint).collect();
    let unknown =
        Vec::from_iter(joints.iter().map(|joint| &joint.name).filter(|name| stock.find(name).is_none()));
    for name in unknown {
        worn.remark(
            DROPPED,
            format!("the uploader drops the joint {name:?}, which is not Bento's, and its weights"),
        );
    }
    joints
}

/// Takes out the joints that the uploader does not know, and from too long a list those of unused groups.
pub(super) fn prune(mesh: &mut WornMesh, worn: &mut Worn) {
    let (stock, weighted) = (Stock::get(), mesh.weighted());
    let known: Vec<(usize, usize)> = mesh
        .joints
        .iter()
        .enumerate()
        .filter_map(|(slot, joint)| Some((slot, stock.find(&joint.name)?)))
        .collect();
    let (mut kept, unused): (Vec<_>, Vec<_>) =
        known.iter().copied().partition(|&(slot, _)| weighted[slot] || known.len() <= MOST_JOINTS);
    let is_turned = |joint: usize| {
        stock.joints[joint].kind == StockKind::Volume && stock.joints[joint].rest.rotation != DQuat::IDENTITY
    };
    if let Some(&(_, joint)) = kept.iter().find(|&&(slot, joint)| weighted[slot] && is_turned(joint)) {
        let (name, volume) = (&mesh.name, stock.joints[joint].name);
        worn.remark(
            TURNED_VOLUME,
            format!(
                "{name:?} follows {volume}, whose rotation the glTF uploader of some viewers adds to the mesh"
            ),
        );
    }
    if known.len() > MOST_JOINTS {
        let used = kept.iter().flat_map(|&(_, joint)| stock.lineage(joint).take(2));
        let groups: HashSet<&str> = used.map(|joint| stock.joints[joint].group).chain(["Torso"]).collect();
        // The uploader stops only when the list is over the limit.
        let room = (MOST_JOINTS + 1).saturating_sub(kept.len());
        kept.extend(
            unused.into_iter().filter(|&(_, joint)| groups.contains(stock.joints[joint].group)).take(room),
        );
        if kept.len() < known.len() {
            let (name, listed, kept) = (&mesh.name, known.len(), kept.len());
            worn.remark(PRUNED, format!("the uploader keeps {kept} of the {listed} joints of {name:?}"));
        }
    }
    if kept.len() < mesh.joints.len() {
        keep_slots(mesh, &Vec::from_iter(kept.into_iter().map(|(slot, _)| slot)));
    }
}

fn keep_slots(mesh: &mut WornMesh, kept: &[usize]) {
    let new_slots: HashMap<usize, u16> = kept.iter().copied().zip(0..=u16::MAX).collect();
    mesh.joints = kept.iter().map(|&slot| mesh.joints[slot].clone()).collect();
    let mut lists = HashMap::new();
    for face in &mut mesh.faces {
        // The old list is kept alive with the new one, so that its address is not used again.
        let [_, new] = lists.entry(Arc::as_ptr(&face.vertices)).or_insert_with(|| {
            let mut new = Arc::clone(&face.vertices);
            Arc::make_mut(&mut new).reweigh(|_, shares| {
                shares.retain_mut(|share| {
                    new_slots.get(&usize::from(share.0)).map(|&new| share.0 = new).is_some()
                });
            });
            [Arc::clone(&face.vertices), new]
        });
        face.vertices = Arc::clone(new);
    }
}
