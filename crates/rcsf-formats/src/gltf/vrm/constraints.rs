//! `VRMC_node_constraint`.

use glam::{DQuat, DVec3};
use rcsf_scene::{
    Asset, Avatar, Axis, Constraint, ConstraintKind, Error, Hierarchy, NodeId, Result, rotation_angle,
};
use serde_json::{Value, json};

use super::CONSTRAINT;
use super::lower::Unsaid;
use super::values::{Reader, SHARE, extend};

/// In the order of the variants: the name of each as an aim axis, and as a roll axis.
const AXES: [(Axis, &str, &str); 6] = [
    (Axis::X, "PositiveX", "X"),
    (Axis::Y, "PositiveY", "Y"),
    (Axis::Z, "PositiveZ", "Z"),
    (Axis::NegX, "NegativeX", "X"),
    (Axis::NegY, "NegativeY", "Y"),
    (Axis::NegZ, "NegativeZ", "Z"),
];
/// A constraint whose axes are off by no more than this still looks right. Five degrees.
const MOST_MISALIGNED: f64 = 5.0_f64.to_radians();

/// `extensions` has each node's JSON, or null.
pub(super) fn read(extensions: &[Value], reader: &mut Reader<'_>) -> Result<Vec<Constraint>> {
    let each = extensions.iter().enumerate().map(|(node, json)| {
        let tie = constraint(NodeId(node), &json["constraint"], reader);
        reader.checked(json, tie)
    });
    let ties: Vec<Option<Constraint>> = each.collect();
    Hierarchy::from_parents(ties.iter().map(|tie| tie.map(|tie| tie.source)).collect()).map_err(
        |circle| {
            Error::corrupt("its constraint depends on itself, through those of other nodes")
                .at(circle.place().unwrap_or_default())
                .with_remedy("Remove one constraint of the circle")
        },
    )?;
    Ok(ties.into_iter().flatten().collect())
}

fn constraint(node: NodeId, json: &Value, reader: &mut Reader<'_>) -> Option<Constraint> {
    let key = ["roll", "aim", "rotation"].into_iter().find(|&key| json[key].is_object())?;
    let json = &json[key];
    let kind = match key {
        "roll" => ConstraintKind::Roll(AXES.iter().find(|row| json["rollAxis"] == row.2)?.0.vector()),
        "aim" => ConstraintKind::Aim(AXES.iter().find(|row| json["aimAxis"] == row.1)?.0.vector()),
        _ => ConstraintKind::Rotation(DQuat::IDENTITY),
    };
    let source = reader.node(&json["source"]).filter(|&source| source != node)?;
    Some(Constraint { node, source, weight: reader.number(&json["weight"], 1.0, SHARE), kind })
}

pub(super) fn write(asset: &mut Asset, avatar: &Avatar, unsaid: &mut Unsaid) {
    let names = |axis: DVec3| AXES[Axis::nearest(axis) as usize];
    for &Constraint { node, source, weight, kind } in &avatar.constraints {
        if rotation_angle(kind.misalignment(), DQuat::IDENTITY) > MOST_MISALIGNED {
            unsaid.insert("constraints that do not lie along the new bone axes");
            continue;
        }
        let (key, mut json) = match kind {
            ConstraintKind::Roll(axis) => ("roll", json!({ "rollAxis": names(axis).2 })),
            ConstraintKind::Aim(axis) => ("aim", json!({ "aimAxis": names(axis).1 })),
            ConstraintKind::Rotation(_) => ("rotation", json!({})),
        };
        (json["source"], json["weight"]) = (source.0.into(), weight.into());
        let json = json!({ "specVersion": "1.0", "constraint": { key: json } });
        extend(&mut asset.nodes[node].extra, CONSTRAINT, json);
    }
}
