//! Skin weights after a conversion: a share for the spine and twist joints that were added, and a limit for each vertex.

use std::collections::{BTreeMap, HashMap};

use glam::{DAffine3, DVec3};
use rcsf_humanoid::geometry::fraction_along;
use rcsf_scene::{Asset, Budget, Code, Hierarchy, NodeId, Report, Result};
use rcsf_skeleton::{Joint, Part};

use super::Layout;
use super::pairing::is_upper_bone;

const INFLUENCES_DROPPED: Code = Code::lost("influences-dropped");

/// What most engines and viewers skin with. Sharing gives no vertex more than this.
const USUAL_INFLUENCES: usize = 4;

/// One of the character's bones, and the joints that now divide it.
struct Divided {
    bone: [DVec3; 2],
    /// Each joint, and the share of the bone at which the flesh is wholly its own. In order.
    stops: Vec<(f64, NodeId)>,
}

/// Spreads a bone's weights over the joints that were added along it, so that the standard's clips bend a spine
/// smoothly and wring no wrist. The character's own clips move those joints with the bone, and look as they did.
pub(super) fn share(
    asset: &mut Asset,
    layout: &Layout,
    nodes: &[NodeId],
    most: Option<usize>,
    budget: &Budget,
) -> Result<()> {
    let world = Hierarchy::new(&asset.nodes)?.world(&asset.rest_pose().locals);
    let divided = divided_bones(layout, nodes, &world);
    if divided.is_empty() {
        return Ok(());
    }
    let (skins, most) = (asset.skins.clone(), most.unwrap_or(usize::MAX).min(USUAL_INFLUENCES));
    asset.edit_skinned(budget, |_, skin, vertices| {
        let skin = &skins[skin];
        let slots: HashMap<NodeId, u16> = skin.joints.iter().copied().zip(0..=u16::MAX).collect();
        // Only where the added joints are bound as the bone is does a share for them move nothing.
        let by_slot: Vec<Option<(&Divided, DAffine3)>> = (skin.joints.iter().zip(&skin.inverse_binds))
            .map(|(joint, bind)| {
                const ROUNDING: f64 = 1e-4;
                let (bone, to_world) = (divided.get(joint)?, world[*joint] * *bind);
                let is_bound_alike = |&(_, node): &(f64, NodeId)| {
                    slots.get(&node).is_some_and(|&slot| {
                        (world[node] * skin.inverse_binds[usize::from(slot)]).abs_diff_eq(to_world, ROUNDING)
                    })
                };
                bone.stops.iter().all(is_bound_alike).then_some((bone, to_world))
            })
            .collect();
        let positions = vertices.positions.clone();
        vertices.reweigh(|vertex, influences| {
            for index in 0..influences.len() {
                let (slot, weight) = influences[index];
                let Some((Divided { bone, stops }, to_world)) = by_slot[usize::from(slot)] else { continue };
                let along =
                    fraction_along(to_world.transform_point3(positions[vertex].as_dvec3()), bone[0], bone[1]);
                let after = stops.partition_point(|stop| stop.0 <= along).clamp(1, stops.len() - 1);
                let ((start, a), (end, b)) = (stops[after - 1], stops[after]);
                let share = ((along - start) / (end - start).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0) as f32;
                let share = if influences.len() < most { share } else { share.round() };
                influences[index] =
                    if share < 1.0 { (slots[&a], weight * (1.0 - share)) } else { (slots[&b], weight) };
                influences.extend((share > 0.0 && share < 1.0).then(|| (slots[&b], weight * share)));
            }
        });
    })
}

/// By the node that has the bone's weights.
fn divided_bones(layout: &Layout, nodes: &[NodeId], world: &[DAffine3]) -> HashMap<NodeId, Divided> {
    let Layout { table, pairing, .. } = layout;
    let chain = |role: Joint| if role.part() == Part::Chest { Part::Spine } else { role.part() };
    let chain_of = |row: usize| table.joints[row].role.map(chain);
    let is_twist = |row: usize| table.joints[row].role.is_some_and(|role| role.twist().is_some());
    let mut added: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for row in (0..nodes.len()).filter(|&row| pairing.nodes[row].is_none()) {
        let owner = table.lineage(row).find(|&above| pairing.nodes[above].is_some());
        owner
            .filter(|&owner| chain_of(row).is_some() && chain_of(owner) == chain_of(row))
            .inspect(|&owner| added.entry(owner).or_default().push(row));
    }
    let divide = |(owner, added): (usize, Vec<usize>)| {
        let (part, place) = (chain_of(owner)?, |row: usize| world[nodes[row]].translation);
        let end = match part {
            Part::Spine | Part::Neck => {
                let is_next = |row: &usize| {
                    table.joints[*row].parent == added.last().copied()
                        && matches!(chain_of(*row), Some(Part::Spine | Part::Neck | Part::Head))
                };
                (0..nodes.len()).find(is_next)?
            }
            // A limb that has a joint of its own for the roll is weighted as its artist wanted.
            _ if (0..nodes.len())
                .any(|row| row != owner && chain_of(row) == Some(part) && pairing.nodes[row].is_some()) =>
            {
                return None;
            }
            _ => table.row(part.limb_end()?)?,
        };
        let bone = [place(owner), place(end)];
        let along = |row: usize| fraction_along(place(row), bone[0], bone[1]).clamp(0.0, 1.0);
        // A segment has the flesh at its middle. A twist joint has that at its place, and its bone that at the end which does not roll.
        let segments: Vec<usize> =
            std::iter::once(owner).chain(added.iter().copied().filter(|&row| !is_twist(row))).collect();
        let ends = segments.iter().skip(1).map(|&row| along(row)).chain([1.0]);
        let mut stops: Vec<(f64, NodeId)> =
            segments.iter().zip(ends).map(|(&row, end)| (along(row).midpoint(end), nodes[row])).collect();
        if segments.len() == 1 {
            stops[0].0 = f64::from(is_upper_bone(part));
        }
        stops.extend(added.iter().filter(|&&row| is_twist(row)).map(|&row| (along(row), nodes[row])));
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        Some((nodes[owner], Divided { bone, stops }))
    };
    added.into_iter().filter_map(divide).collect()
}

/// Keeps each vertex's `most` heaviest influences.
pub(super) fn limit_influences(
    asset: &mut Asset,
    most: Option<usize>,
    budget: &Budget,
    report: &mut Report,
) -> Result<()> {
    let Some(most) = most else { return Ok(()) };
    let (mut count, mut worst) = (0, 0.0f32);
    asset.edit_skinned(budget, |_, _, vertices| {
        if vertices.influences.len() <= most.div_ceil(4) && vertices.most_influences() <= most {
            return;
        }
        vertices.reweigh(|_, influences| {
            influences.sort_by(|a, b| b.1.total_cmp(&a.1));
            let lost: f32 = influences.drain(most.min(influences.len())..).map(|pair| pair.1).sum();
            (count, worst) = (count + usize::from(lost > 0.0), worst.max(lost));
        });
    })?;
    if count > 0 {
        let message = format!(
            "{count} vertices keep only their {most} heaviest influences; the most that one lost is {:.1}% of its weight",
            100.0 * worst
        );
        report.add(INFLUENCES_DROPPED, message);
    }
    Ok(())
}
