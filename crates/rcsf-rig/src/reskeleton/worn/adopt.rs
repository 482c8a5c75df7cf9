//! A mesh that is Bento already. It keeps its binds and its joints' positions, and needs no whole body.

use glam::{DAffine3, DQuat, DVec3};
use rcsf_humanoid::geometry::{align, best_by, degrees_between};
use rcsf_scene::{
    Asset, Bake, Budget, Edit, Hierarchy, NodeId, NodeKind, Placement, Report, Result, Transform,
};
use rcsf_skeleton::bento::{MOST_JOINTS, Platform, Stock, StockKind, VIEWER_TO_BODY};
use rcsf_skeleton::{Standard, WornPlace};

use super::super::outcome::{Change, Conversion};
use super::super::{Limits, Lod, declare, frames::NewPose, settle_meshes, sharing};
use super::{Bound, names, prepare, surface};

/// A rig whose limbs rest more degrees than this off the stock ones is posed, and is converted as any other.
const MOST_LIMB_ANGLE: f64 = 10.0;
/// Skinning matrices that agree to this much are one: a tenth of a millimetre, as files round them.
const SAME_MATRIX: f64 = 1e-4;
/// A collision volume whose skin is this many times too large at rest has its scale in its bind and not on its node.
const INFLATED: f64 = 100.0;

/// A rig with Bento's names, in the viewer's rest pose.
struct Named {
    hierarchy: Hierarchy,
    /// For each node, its stock joint, and for each stock joint, its first node.
    joints: Vec<Option<usize>>,
    nodes: Vec<Option<NodeId>>,
    is_weighted: Vec<bool>,
    /// From the Asset's world to viewer space.
    to_viewer: DQuat,
}

impl Named {
    fn of(asset: &Asset, table: &Standard) -> Result<Option<Self>> {
        let is_weighted = asset.weighted_flags();
        let Some(joints) = names::stock_joints(asset, &asset.joint_flags(), &is_weighted) else {
            return Ok(None);
        };
        let (stock, hierarchy) = (Stock::get(), Hierarchy::new(&asset.nodes)?);
        let mut nodes = vec![None; stock.joints.len()];
        hierarchy
            .order()
            .iter()
            .rev()
            .for_each(|&node| _ = joints[node].inspect(|&joint| nodes[joint] = Some(node)));
        let world = hierarchy.world(&asset.rest_pose().locals);
        let to_viewer = orientation(&nodes, &world);
        let is_astray = |(row, joint): (usize, &rcsf_skeleton::StandardJoint)| {
            let end = table.row(joint.role?.part().limb_end()?)?;
            let own = world[nodes[end]?].translation - world[nodes[row]?].translation;
            let usual = stock.joints[end].world.translation - stock.joints[row].world.translation;
            Some(degrees_between(to_viewer * own, usual) > MOST_LIMB_ANGLE)
        };
        let is_posed = table.joints.iter().enumerate().any(|row| is_astray(row) == Some(true));
        Ok((!is_posed).then_some(Self { hierarchy, joints, nodes, is_weighted, to_viewer }))
    }

    /// For each row, whether a vertex or a clip uses it or a joint below it, or a skin lists it to move it.
    fn wanted_rows(&self, asset: &Asset, table: &Standard, frames: &[DAffine3]) -> Vec<bool> {
        let stock = Stock::get();
        let mut wanted: Vec<bool> = table.joints.iter().map(|joint| joint.worn.is_some()).collect();
        let is_moved = |node: &NodeId| {
            self.joints[*node].is_some_and(|joint| {
                let parent =
                    stock.joints[joint].parent.map_or(DVec3::ZERO, |parent| frames[parent].translation);
                (frames[joint].translation - parent).distance(stock.joints[joint].rest.translation)
                    > super::LEAST_OVERRIDE
            })
        };
        let animated =
            asset.clips.iter().flat_map(|clip| &clip.tracks).filter_map(|track| track.target.node());
        let used = asset.node_ids().filter(|&node| self.is_weighted[node] || asset.meshes.is_empty());
        for node in asset
            .skins
            .iter()
            .flat_map(|skin| &skin.joints)
            .copied()
            .filter(is_moved)
            .chain(used)
            .chain(animated)
        {
            self.hierarchy
                .lineage(node)
                .find_map(|above| self.joints[above])
                .inspect(|&joint| wanted[joint] = true);
        }
        wanted[Stock::PELVIS] = true;
        table.with_ancestors(wanted)
    }
}

/// The quarter turns that best lay a rig on the stock skeleton. A spine alone cannot show the facing, so the first
/// to be tried is that in which the top joint's axes are a platform's.
fn orientation(nodes: &[Option<NodeId>], world: &[DAffine3]) -> DQuat {
    let stock = Stock::get();
    let present = || {
        stock
            .joints
            .iter()
            .zip(nodes)
            .filter_map(|(joint, node)| Some((joint.world.translation, world[(*node)?])))
    };
    let Some((origin, top)) = present().next() else { return DQuat::IDENTITY };
    let is_unturned =
        rcsf_scene::rotation_angle(Transform::from_affine(&top).rotation, DQuat::IDENTITY) < SAME_MATRIX;
    let likely = if is_unturned { Platform::Homeworldz } else { Platform::SecondLife }.to_world().conjugate();
    let axes = || DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let turns = axes().flat_map(|up| {
        axes()
            .filter(move |left| left.dot(up) == 0.0)
            .map(move |left| align([up, left], [DVec3::Z, DVec3::Y]))
    });
    let fit = |turn: &DQuat| {
        let along = |(usual, own): (DVec3, DAffine3)| {
            (*turn * (own.translation - top.translation)).dot((usual - origin).with_x(0.0))
        };
        // In steps, so that rounding breaks no tie.
        (present().map(along).sum::<f64>() / SAME_MATRIX).round()
    };
    best_by([likely].into_iter().chain(turns), fit).unwrap_or(likely)
}

/// The Asset as an upload for `table`'s platform, if its rig is Bento's and `limits` ask for no other joints.
pub fn adopt(
    asset: &Asset,
    table: &Standard,
    limits: &Limits,
    budget: &Budget,
    report: &mut Report,
) -> Result<Option<(Asset, Conversion)>> {
    let Some(platform) = table.worn_in.filter(|_| limits.lod == Lod::Desktop) else { return Ok(None) };
    let Some(named) = Named::of(asset, table)? else { return Ok(None) };
    let Some(&top) = named.nodes.iter().flatten().next() else { return Ok(None) };

    let earlier = report.clone();
    let is_joint: Vec<bool> = named.joints.iter().map(Option::is_some).collect();
    let mut before = prepare(asset, &named.hierarchy, &is_joint, top, budget, report)?;
    before.convert_space(&named.hierarchy, platform.to_world() * named.to_viewer, 1.0);
    scale_volumes(&mut before, &named, platform);
    let named = Named { is_weighted: before.weighted_flags(), ..named };
    let world = named.hierarchy.world(&before.rest_pose().locals);
    let frames = stock_frames(&named, &world, platform);
    let rows = table.with_rows(&named.wanted_rows(&before, table, &frames));
    let used = named.nodes.iter().flatten().filter(|&&node| named.is_weighted[node]).count();
    if limits.joints.is_some_and(|most| rows.joints.len() > most)
        || (platform == Platform::Homeworldz && used > MOST_JOINTS)
    {
        *report = earlier;
        return Ok(None);
    }

    let mut edit = Edit::new(before.clone())?;
    edit.rebind(bake(&before, &world, platform));
    edit.keep_unused_binds();
    let shown: Vec<NodeId> = before
        .node_ids()
        .map(|node| {
            let is_joint = named.joints[node].is_some() || named.is_weighted[node];
            is_joint
                .then(|| edit.unload(node, &format!("{}_mesh", before.nodes[node].name)))
                .flatten()
                .unwrap_or(node)
        })
        .collect();
    let (mut nodes, mut kept) = (Vec::<NodeId>::new(), vec![None; frames.len()]);
    for row in &rows.joints {
        let (joint, parent) = (Stock::get().index(&row.name), row.parent.map(|parent| nodes[parent]));
        let node = named.nodes[joint].unwrap_or_else(|| edit.add(&row.name, NodeKind::Bone, parent));
        edit.rename(node, &row.name, NodeKind::Bone);
        edit.reparent(node, parent);
        edit.reframe(node, platform.node_frame(frames[joint]));
        kept[joint] = Some(*nodes.push_mut(node));
    }
    let mut heirs = vec![None; before.nodes.len()];
    for node in before
        .node_ids()
        .filter(|&node| !nodes.contains(&node) && !edit.asset().nodes[node].shows_something())
        .collect::<Vec<_>>()
    {
        let heir =
            named.hierarchy.lineage(node).find_map(|above| kept[named.joints[above]?]).unwrap_or(nodes[0]);
        edit.retire(node, Some(heir));
        heirs[node] = named.is_weighted[node].then_some(heir);
    }
    settle_meshes(&mut edit, table);
    let mut after = edit.apply(budget)?;
    super::super::names::make_distinct(&mut after, before.nodes.len(), table, &nodes, report);
    declare(&mut after, &rows, &nodes);
    sharing::limit_influences(&mut after, limits.influences_in(table), budget, report)?;

    let change = Change {
        before: &before,
        after: &after,
        world: Default::default(),
        shown: &shown,
        heirs: &heirs,
        bound: None,
    };
    let mut conversion = change.measure(Some(&table.name), budget)?;
    let surface = surface(&after, None, platform);
    let (after, upload) = Bound { asset: after, platform, table: &rows, nodes: &nodes, floor: None, surface }
        .finish(budget, report)?;
    conversion.upload = Some(upload);
    conversion.add_findings(NewPose::AsItWas, report);
    Ok(Some((after, conversion)))
}

/// Each stock joint's matrix in viewer space: at its node, or else at its stock place in its parent.
fn stock_frames(named: &Named, world: &[DAffine3], platform: Platform) -> Vec<DAffine3> {
    let mut frames: Vec<DAffine3> = Vec::new();
    for (joint, node) in Stock::get().joints.iter().zip(&named.nodes) {
        let usual = joint.parent.map_or(DAffine3::IDENTITY, |parent| frames[parent]) * joint.rest.to_affine();
        let own = node.map(|node| platform.joint_frame(world[node]).translation);
        frames.push(DAffine3 { translation: own.unwrap_or(usual.translation), ..usual });
    }
    frames
}

/// A viewer gives a collision volume its stock scale whatever its node has, and some exporters count on that.
fn scale_volumes(asset: &mut Asset, named: &Named, platform: Platform) {
    let world = named.hierarchy.world(&asset.rest_pose().locals);
    for skin in &asset.skins {
        let sizes = skin
            .joints
            .iter()
            .zip(&skin.inverse_binds)
            .map(|(&node, bind)| (node, (world[node] * *bind).matrix3.determinant()));
        let usual = sizes.clone().find(|size| {
            named.joints[size.0].is_some_and(|joint| Stock::get().joints[joint].kind == StockKind::Bone)
        });
        for (node, _) in sizes.filter(|size| size.1 > INFLATED * usual.map_or(1.0, |usual| usual.1)) {
            let stock = named.joints[node].map(|joint| &Stock::get().joints[joint]);
            if let Some((joint, parent)) =
                stock.filter(|joint| joint.kind == StockKind::Volume).zip(named.hierarchy.parent(node))
            {
                let frame =
                    DAffine3 { translation: world[node].translation, ..platform.node_frame(joint.world) };
                asset.nodes[node].rest = Transform::from_affine(&(world[parent].inverse() * frame));
            }
        }
    }
}

/// Binds may hold a pose or a body shape, which stays in them. Homeworldz has one skin, so there it cannot.
fn bake(asset: &Asset, world: &[DAffine3], platform: Platform) -> Bake {
    let is_rigid = |(skin, weighted): (&rcsf_scene::Skin, Vec<bool>)| {
        let slots = skin.joints.iter().zip(&skin.inverse_binds).zip(weighted).filter(|slot| slot.1);
        let placed: Vec<DAffine3> = slots.map(|((&node, bind), _)| world[node] * *bind).collect();
        placed.iter().all(|matrix| matrix.abs_diff_eq(placed[0], SAME_MATRIX))
    };
    match asset.skins.iter().zip(asset.weighted_slots()).all(is_rigid) {
        true => Bake::Space,
        false if platform == Platform::Homeworldz && asset.skins.len() > 1 => Bake::Pose,
        false => Bake::Axes,
    }
}

/// For a body that is Bento, the standard that gives clothes and hair its joints' positions.
pub fn standard_of_body(body: &Asset, name: &str, budget: &Budget) -> Result<Option<Standard>> {
    let tables = ["bento", "homeworldz"].map(Standard::named);
    let [Some(bento), Some(homeworldz)] = tables else { return Ok(None) };
    let Some(named) = Named::of(body, bento)?.filter(|named| named.is_weighted.contains(&true)) else {
        return Ok(None);
    };
    let faces_ahead = (named.to_viewer * Platform::Homeworldz.to_world()).is_near_identity();
    let mut table = if faces_ahead { homeworldz } else { bento }.clone();
    // As the uploader's, whose skins keep their own binds.
    let Some((asset, _)) = adopt(body, bento, &Limits::default(), budget, &mut Report::default())? else {
        return Ok(None);
    };
    let platform = Platform::SecondLife;
    for (&node, bind) in asset.skins.iter().rev().flat_map(|skin| skin.joints.iter().zip(&skin.inverse_binds))
    {
        let Some(joint) = Stock::get().find(&asset.nodes[node].name) else { continue };
        let axes = if joint == Stock::PELVIS { platform.to_world() } else { DQuat::IDENTITY };
        let frame = Transform::from_affine(&platform.joint_frame(bind.inverse()));
        let turn = frame.rotation * Stock::get().joints[joint].rest.rotation.conjugate();
        let bound = Placement {
            position: VIEWER_TO_BODY * frame.translation,
            ..Placement::from_rotation(VIEWER_TO_BODY * turn * VIEWER_TO_BODY.conjugate())
        };
        let position = axes.conjugate() * asset.nodes[node].rest.translation;
        table.joints[joint].worn = Some(WornPlace { position, bound: frame.is_finite().then_some(bound) });
    }
    table.title = format!("the skeleton of {name}");
    Ok(Some(table))
}
