//! The pose in which the skin was bound, which may differ from the nodes' rest pose.

use glam::{DAffine3, DMat3, DVec3};
use rcsf_scene::{Asset, Axis, Hierarchy, NodeId, Placement, Skin, Transform};

use super::Flesh;

/// A weightless joint's bind matrix is often left unset. It is believed if its bone's length is within
/// this share of the resting one.
const LENGTH_TOLERANCE: f64 = 0.1;
/// If the joints next to the top one rest within about this many radians of how they were bound, so does it.
const UNPOSED: f64 = 0.01;

/// Every node's world placement in the bind pose, or `None` without a usable skin. A node that no skin
/// places keeps its resting place in its parent. `rest` holds the world matrices.
pub fn bind_pose(
    asset: &Asset,
    hierarchy: &Hierarchy,
    rest: &[DAffine3],
    flesh: &[Flesh],
) -> Option<Vec<Placement>> {
    let mut skins: Vec<&Skin> = asset.skins.iter().collect();
    skins.sort_by_cached_key(|skin| {
        std::cmp::Reverse(skin.joints.iter().filter(|&&j| flesh[j].deforms).count())
    });
    let mut bound: Vec<Option<DAffine3>> = vec![None; asset.nodes.len()];
    for skin in skins {
        let slots = || skin.joints.iter().copied().zip(skin.inverse_binds.iter().copied());
        // Inverse binds may hold the mesh's own transform, which differs from skin to skin.
        let top = slots()
            .filter(|&(joint, _)| flesh[joint].deforms)
            .min_by_key(|&(joint, _)| hierarchy.depth(joint));
        let Some((top, top_bind)) = top else { continue };
        let at_rest = rest[top] * top_bind;
        let mut next = slots()
            .filter(|&(joint, _)| flesh[joint].deforms && hierarchy.depth(joint) <= hierarchy.depth(top) + 2);
        let size = at_rest.matrix3.x_axis.length();
        let is_posed = next
            .any(|(joint, bind)| !(rest[joint] * bind).matrix3.abs_diff_eq(at_rest.matrix3, UNPOSED * size));
        let mesh_to_world = match bound[top] {
            Some(known) => known * top_bind,
            None if is_posed => squared_up(at_rest),
            None => at_rest,
        };
        for (joint, inverse_bind) in slots() {
            let world = mesh_to_world * inverse_bind.inverse();
            bound[joint] = bound[joint].or(world.is_finite().then_some(world));
        }
    }
    if bound.iter().all(Option::is_none) {
        return None;
    }

    let mut world = rest.to_vec();
    for &node in hierarchy.order() {
        let parent = hierarchy.parent(node);
        let carried = parent.map_or(rest[node], |parent| world[parent] * asset.nodes[node].rest.to_affine());
        let believed = |bound: &DAffine3| {
            let length = |from: NodeId, to: &DAffine3| world[from].translation.distance(to.translation);
            let fits = |from| {
                (length(from, bound) - length(from, &carried)).abs()
                    <= LENGTH_TOLERANCE * length(from, &carried)
            };
            flesh[node].deforms || parent.is_some_and(fits)
        };
        world[node] = bound[node].filter(believed).unwrap_or(carried);
    }
    // Through local transforms, so that a mirror is split from the rotation just as it is at rest.
    let local = |node: NodeId| {
        let matrix =
            hierarchy.parent(node).map_or(world[node], |parent| world[parent].inverse() * world[node]);
        Some(Transform::from_affine(&matrix)).filter(Transform::is_finite).unwrap_or(asset.nodes[node].rest)
    };
    Some(hierarchy.placements(&asset.node_ids().map(local).collect::<Vec<_>>()))
}

/// The same matrix with its rotation rounded to right angles: meshes are modelled square to the axes,
/// so what is left over is the top joint's resting pose.
fn squared_up(matrix: DAffine3) -> DAffine3 {
    let square = |column: DVec3| Axis::nearest(column).vector() * column.length();
    let linear = matrix.matrix3;
    let squared = DMat3::from_cols(square(linear.x_axis), square(linear.y_axis), square(linear.z_axis));
    let same_hand = squared.determinant() * linear.determinant() > 0.0;
    DAffine3 { matrix3: if same_hand { squared } else { linear }, ..matrix }
}
