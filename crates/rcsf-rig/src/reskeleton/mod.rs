//! Gives a character the skeleton of a standard, on its own proportions.
//!
//! The standard's rows are paired with the character's nodes, the rows that are left over are placed, the nodes
//! that are left over ride along or are retired, and one [`Edit`] then makes it so.

mod budget;
mod floor;
mod frames;
mod hand;
mod model;
mod names;
mod nominal;
mod outcome;
mod pairing;
mod passengers;
mod placing;
mod sharing;
mod subject;
mod worn;

use std::borrow::Cow;

use glam::DAffine3;
use rcsf_motion::Rig;
use rcsf_scene::{
    Asset, Bake, Budget, Code, DeclaredMap, Edit, Error, ErrorKind, NodeId, NodeKind, Report, Result,
    SourceSpace,
};
use rcsf_skeleton::bento::{MOST_JOINTS, Platform};
use rcsf_skeleton::{Joint, JointKind, Part, Standard};

pub use budget::Lod;
pub use hand::{HandChoice, reskeleton_hand};
pub use model::standard_of;
pub use outcome::{Conversion, Cost, KeptJoint, LostJoint, SurfaceChange, listed};
use pairing::Pairing;
use passengers::Fate;
use subject::Subject;
pub use worn::{Upload, adopt, standard_of_body};

const CORE_FALLBACK: Code = Code::lost("fell-back-to-core");
const NODE_DATA_DROPPED: Code = Code::lost("node-data-dropped");
const MOVED_TO_ORIGIN: Code = Code::changed("moved-to-origin");

/// A body that is moved by more metres than this did not stand at the origin.
const NOTICED_MOVE: f64 = 1e-3;
/// Metres that clips may stray by where joints are lost anyway. It saves most of the keys that would be added.
const LOSSY_TOLERANCE: f64 = 5e-4;

/// How much of the character's skeleton and skin may stay.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// The set of joints.
    pub lod: Lod,
    /// The most joints.
    pub joints: Option<usize>,
    /// The most joints that move one vertex.
    pub influences: Option<usize>,
    /// Whether to keep only the core joints, and not refuse, if the standard or `joints` cannot be met otherwise.
    pub fall_back_to_core: bool,
}

impl Limits {
    /// The most joints that move one vertex, by these limits and by the standard.
    fn influences_in(&self, standard: &Standard) -> Option<usize> {
        self.influences.into_iter().chain(standard.influences).min()
    }
}

/// The rows that the result will have, and what becomes of each node.
struct Layout {
    table: Standard,
    pairing: Pairing,
    fates: Vec<Fate>,
}

impl Layout {
    /// Has those of the table's rows that `keep_row` allows, and retires the passengers that `keep_node` does not.
    fn new(subject: &Subject<'_>, table: &Standard, keep_row: &[bool], keep_node: &[bool]) -> Self {
        let mut table = table.with_rows(keep_row);
        let pairing = Pairing::new(subject, &table);
        if pairing.is_its_own {
            table.origin = table.own_origin;
        }
        // A reference with no names should not take a character's away.
        for joint in table.joints.iter_mut().filter(|joint| joint.name.is_empty() && !pairing.is_its_own) {
            joint.name.extend(joint.role.map(|role| role.to_string()));
        }
        let fates = passengers::fates(subject, &table, &pairing, keep_node);
        Self { table, pairing, fates }
    }
}

/// The character on the standard's skeleton, or else on its own within the limits. Retired nodes are still there, for [`Asset::drop_retired`].
pub fn reskeleton(
    rig: Rig<'_>,
    standard: Option<&Standard>,
    limits: &Limits,
    budget: &Budget,
    report: &mut Report,
) -> Result<(Asset, Conversion)> {
    rcsf_motion::check_scales(
        rig,
        rig.body.joints().flat_map(|(_, found)| rig.body.hierarchy().lineage(found.node)),
        report,
    )?;
    let mut subject = Subject::new(rig, standard.is_none());
    let platform = standard.and_then(|standard| standard.worn_in);
    if platform.is_some() {
        subject.rest_as_modelled();
    }
    // Homeworldz takes one skin, so what is too much for it is folded and not split.
    let most_joints = platform.filter(|&platform| platform == Platform::Homeworldz).map(|_| MOST_JOINTS);
    let limits = &Limits { joints: limits.joints.into_iter().chain(most_joints).min(), ..*limits };
    let standard = &*standard.map_or_else(|| Cow::Owned(model::own_standard(&subject)), Cow::Borrowed);
    let layout = match lay_out(&subject, standard, limits, false) {
        Err(error) if limits.fall_back_to_core => {
            let layout = lay_out(&subject, standard, limits, true)?;
            report.add(CORE_FALLBACK, format!("only its core joints are kept, because {}", error.cause()));
            layout
        }
        outcome => outcome?,
    };
    subject.shift(worn::shift_to_body(&subject, &layout.table, &layout.pairing).unwrap_or_default());
    let world = layout.table.to_world() * subject.to_body;
    if world.position.length() > NOTICED_MOVE {
        report.add(
            MOVED_TO_ORIGIN,
            format!(
                "it is moved by {:.3} m, as are any clips, to stand where the standard has it",
                world.position.length()
            ),
        );
    }

    let places = placing::places(&subject, &layout.table, &layout.pairing);
    let rest = frames::Rest::new(&subject, &layout.table, &layout.pairing, &places);
    let before = match platform {
        Some(_) => {
            worn::prepare(rig.asset, rig.body.tree(), &subject.is_joint, rig.body.hips(), budget, report)?
        }
        None => rig.asset.clone(),
    };
    let before = floor::on_one_floor(before, &subject, world.position.y);
    let mut edit = Edit::new(before.clone())?;
    edit.repose(rest.posed.iter().copied(), world);
    edit.rebind(if rest.pose == frames::NewPose::Standard || platform.is_some() {
        Bake::Pose
    } else {
        Bake::Space
    });
    if layout.fates.iter().zip(&subject.is_weighted).any(|(fate, &weighted)| weighted && fate.is_retired()) {
        edit.allow_error(LOSSY_TOLERANCE);
    }
    let shown = unload_joints(&mut edit, &subject, &layout);
    let nodes = seat_rows(&mut edit, &subject, &layout, &rest);
    let joints = passengers::seat(&mut edit, &subject, &layout, &nodes);
    settle_meshes(&mut edit, standard);
    edit.list_joints(joints);
    let mut asset = edit.apply(budget)?;

    let had_data =
        |&node: &NodeId| layout.fates[node].is_retired() && !rig.asset.nodes[node].extra.is_empty();
    let had_data: Vec<String> =
        rig.asset.node_ids().filter(had_data).map(|node| rig.asset.node_label(node)).collect();
    if !had_data.is_empty() {
        report.add(
            NODE_DATA_DROPPED,
            format!("nodes are gone that had extras or extensions: {}", outcome::listed(&had_data)),
        );
    }
    if !subject.keeps_skeleton {
        names::make_distinct(&mut asset, rig.asset.nodes.len(), standard, &nodes, report);
    }
    declare(&mut asset, &layout.table, &nodes);
    let most = limits.influences_in(standard);
    if platform.is_none() {
        sharing::share(&mut asset, &layout, &nodes, most, budget)?;
    }
    sharing::limit_influences(&mut asset, most, budget, report)?;
    let heir = |node: NodeId| match layout.fates[node] {
        Fate::Retires(heir) if subject.is_weighted[node] => Some(heir),
        _ => None,
    };
    let heirs: Vec<Option<NodeId>> = rig.asset.node_ids().map(heir).collect();
    let change = outcome::Change {
        before: &before,
        after: &asset,
        world: world.to_affine().as_affine3a(),
        shown: &shown,
        heirs: &heirs,
        bound: platform.map(|_| &rest.posed[..]),
    };
    let mut conversion = change.measure(Some(&standard.name), budget)?;
    conversion.add_findings(rest.pose, report);
    if let Some(platform) = platform {
        let surface = worn::surface(&before, Some(&rest.posed), platform);
        let bound = worn::Bound {
            asset,
            platform,
            table: &layout.table,
            nodes: &nodes,
            floor: Some(subject.stands_at.y),
            surface,
        };
        let (worn, upload) = bound.finish(budget, report)?;
        (asset, conversion.upload) = (worn, Some(upload));
    }
    Ok((asset, conversion))
}

/// Any Asset with at most this many influences a vertex, and its skeleton as it was.
pub fn with_influences(
    asset: &Asset,
    most: usize,
    budget: &Budget,
    report: &mut Report,
) -> Result<(Asset, Conversion)> {
    let mut after = asset.clone();
    sharing::limit_influences(&mut after, Some(most), budget, report)?;
    let (shown, heirs): (Vec<_>, Vec<_>) = asset.node_ids().map(|node| (node, None)).unzip();
    let change = outcome::Change {
        before: asset,
        after: &after,
        world: Default::default(),
        shown: &shown,
        heirs: &heirs,
        bound: None,
    };
    let conversion = change.measure(None, budget)?;
    Ok((after, conversion))
}

/// Chooses the rows and the passengers. With `core_only`, nothing is demanded or kept but the core joints.
fn lay_out(subject: &Subject<'_>, standard: &Standard, limits: &Limits, core_only: bool) -> Result<Layout> {
    let body = subject.rig.body;
    let table = if standard.grammar {
        let core = Joint::named().into_iter().filter(|joint| joint.is_core());
        standard.with_grammar(core.chain(body.joints().map(|(joint, _)| joint)))
    } else {
        standard.clone()
    };
    let pairing = Pairing::new(subject, &table);
    let leads_on = table.with_ancestors(pairing.nodes.iter().map(Option::is_some).collect());
    let is_core = |row: usize| table.joints[row].role.is_some_and(Joint::is_core);
    let is_required = |row: usize| table.joints[row].required && (is_core(row) || !core_only);
    let missing = (0..table.joints.len())
        .filter(|&row| is_required(row) && !leads_on[row] && table.joints[row].role.is_some());
    let missing: Vec<usize> = missing.collect();
    if !missing.is_empty() {
        let name = |&row: &usize| {
            format!("{} ({})", table.joints[row].name, table.joints[row].role.unwrap_or(Part::Hips.into()))
        };
        let cause = format!(
            "it lacks {}, which {} demands",
            missing.iter().map(name).collect::<Vec<_>>().join(", "),
            table.title
        );
        let remedy = if missing.iter().any(|&row| is_core(row)) { "" } else { ", or add --fallback-core" };
        return Err(Error::new(ErrorKind::MissingJoints, cause).with_remedy(format!(
            "If it has them, name them in a joint map; if not, add them in a modelling program{remedy}"
        )));
    }

    // A digit's joints go in order, so one that lies before another is added.
    let fills_a_gap = |row: usize| match table.joints[row].role.map(Joint::part) {
        Some(Part::Digit(..)) => leads_on[row],
        _ => standard.grammar && is_core(row) && leads_on[row],
    };
    let is_wanted =
        |row: usize| table.complete || pairing.nodes[row].is_some() || is_required(row) || fills_a_gap(row);
    let wanted: Vec<bool> = match table.worn_in {
        Some(_) => worn::wanted_rows(subject, &table, &pairing),
        None => (0..table.joints.len()).map(is_wanted).collect(),
    };
    let full = Layout::new(subject, &table, &wanted, &vec![true; subject.rig.asset.nodes.len()]);
    if limits.lod == Lod::Desktop && limits.joints.is_none() && !core_only {
        return Ok(full);
    }
    let (rows, nodes) = budget::choose(subject, &full, limits, core_only)?;
    Ok(Layout::new(subject, &full.table, &rows, &nodes))
}

/// Moves meshes, cameras and lights off the nodes that become joints or are retired. Returns, for each node, the
/// one that now shows what it did.
fn unload_joints(edit: &mut Edit, subject: &Subject<'_>, layout: &Layout) -> Vec<NodeId> {
    let asset = subject.rig.asset;
    let unload = |node: NodeId| match layout.fates[node] {
        Fate::Rides { is_joint: false, carries_joints: false, .. } => node,
        _ => edit.unload(node, &asset.nodes[node].name).unwrap_or(node),
    };
    asset.node_ids().map(unload).collect()
}

/// Puts the nodes that are no joints where their formats want them.
fn settle_meshes(edit: &mut Edit, standard: &Standard) {
    let has_no_axes = standard.declares.as_deref() == Some("vrm0");
    for node in edit.asset().node_ids() {
        let (own, frame) = (&edit.asset().nodes[node], edit.frame(node));
        if edit.asset().is_skinned(node) {
            // Its node does not move a skinned mesh, and glTF wants it at the top with no transform.
            edit.reparent(node, None);
            edit.reframe(node, DAffine3::IDENTITY);
            edit.hold_still(node);
        } else if has_no_axes && (own.mesh.is_some() || !own.shows_something()) && frame.inverse().is_finite()
        {
            // VRM 0.x allows no rotation or scale on any node, so a prop's go into its vertices.
            edit.reframe(node, DAffine3::from_translation(frame.translation));
        }
    }
}

/// Gives each row a node, adding those that the character lacks.
fn seat_rows(edit: &mut Edit, subject: &Subject<'_>, layout: &Layout, rest: &frames::Rest) -> Vec<NodeId> {
    let Layout { table, pairing, .. } = layout;
    let mut nodes: Vec<NodeId> = Vec::new();
    for (row, joint) in table.joints.iter().enumerate() {
        let kind = if joint.kind == JointKind::Node { NodeKind::Plain } else { NodeKind::Bone };
        let parent = joint.parent.map(|parent| nodes[parent]);
        let node = pairing.nodes[row]
            .unwrap_or_else(|| edit.add(&joint.name, kind, subject.leader(joint).or(parent)));
        edit.rename(node, &joint.name, kind);
        edit.reparent(node, parent);
        edit.reframe(node, rest.frames[row]);
        edit.turn_with(node, pairing.turns[row].clone());
        nodes.push(node);
    }
    nodes
}

/// Gives an Asset its standard's space and humanoid table.
fn declare(asset: &mut Asset, table: &Standard, nodes: &[NodeId]) {
    asset.declared_map = declared_map(table, nodes);
    asset.space =
        SourceSpace { unit: table.unit.or(asset.space.unit), up: table.up.or(asset.space.up), forward: None };
}

/// The humanoid table of a standard whose files carry one.
fn declared_map(table: &Standard, nodes: &[NodeId]) -> Option<DeclaredMap> {
    let words = Standard::named(table.declares.as_deref()?)?;
    let joints =
        words.joints.iter().filter_map(|joint| Some((joint.name.clone(), nodes[table.row(joint.role?)?])));
    Some(DeclaredMap { standard: words.name.clone(), joints: joints.collect() })
}
