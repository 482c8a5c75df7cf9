//! Constraints for the digits that VRM has no bone for, and the axes that a file needs for any constraint.

use glam::{DAffine3, DQuat};
use rcsf_scene::{
    Asset, Avatar, Budget, Code, Constraint, ConstraintKind, Edit, Hierarchy, Report, Result, Transform,
    rotation_angle,
};
use rcsf_skeleton::{Extremity, Joint, Part, Prefixes};

use super::Standing;

const TIED: Code = Code::changed("digits-constrained");

/// Radians by which axes may differ through rounding alone.
const ALIGNED: f64 = 1e-5;

/// Has each joint of an extra finger turn as that of the finger that it is named after.
pub fn tie_extra_digits(standing: &Standing<'_>, avatar: &mut Avatar, report: &mut Report) {
    let Standing { asset, body, world } = standing;
    let mut is_free = vec![true; asset.nodes.len()];
    avatar.needed_nodes().into_iter().for_each(|node| is_free[node] = false);
    let ties = asset.node_ids().filter(|&node| is_free[node]).filter_map(|node| {
        let joint = asset.nodes[node].name.parse::<Joint>().ok().filter(|joint| joint.is_base())?;
        let Part::Digit(side, digit, segment) = joint.part() else { return None };
        let is_extra = digit.extremity == Extremity::Hand && digit.prefixes != Prefixes::NONE;
        let bends = digit.finger.knuckles().contains(&segment);
        let source = body.node(Part::finger(side, digit.finger, segment)).filter(|_| is_extra && bends)?;
        let [own, sources] = [node, source].map(|node| Transform::from_affine(&world[node]).rotation);
        let kind = ConstraintKind::Rotation(own.conjugate() * sources);
        (source != node).then_some(Constraint { node, source, weight: 1.0, kind })
    });
    let ties: Vec<Constraint> = ties.collect();
    if !ties.is_empty() {
        report.add(TIED, format!("{} joints of extra fingers turn with the fingers beside them", ties.len()));
    }
    avatar.constraints.extend(ties);
}

/// Turns the axes of constrained nodes to those that a file can hold, which moves nothing. `None` if they all are.
pub fn align_constraints(asset: &Asset, budget: &Budget) -> Result<Option<Asset>> {
    let mut ties = vec![None; asset.nodes.len()];
    asset.avatar.iter().flat_map(|avatar| &avatar.constraints).for_each(|tie| ties[tie.node] = Some(tie));
    let sources = Hierarchy::from_parents(ties.iter().map(|tie| tie.map(|tie| tie.source)).collect())?;
    let (mut turns, mut turned) = (vec![DQuat::IDENTITY; ties.len()], Vec::new());
    for tie in sources.order().iter().filter_map(|&node| ties[node]) {
        let copies_turn = matches!(tie.kind, ConstraintKind::Rotation(_));
        let turn = tie.kind.misalignment() * if copies_turn { turns[tie.source] } else { DQuat::IDENTITY };
        if rotation_angle(turn, DQuat::IDENTITY) > ALIGNED {
            turns[tie.node] = turn;
            turned.push(tie.node);
        }
    }
    if turned.is_empty() {
        return Ok(None);
    }
    let mut edit = Edit::new(asset.clone())?;
    for node in turned {
        edit.unload(node, &format!("{}_mesh", asset.node_label(node)));
        edit.reframe(node, edit.frame(node) * DAffine3::from_quat(turns[node]));
    }
    edit.apply(budget).map(Some)
}
