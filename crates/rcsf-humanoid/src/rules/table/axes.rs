//! The axes that a standard's clips count on.

use glam::{DQuat, DVec3};
use rcsf_scene::{Code, rotation_angle};
use rcsf_skeleton::{Axes, JointKind, StandardJoint};

use crate::geometry::arc;
use crate::rules::pose::clear_end;
use crate::rules::{Cast, Frame, Rule, Violations};

pub(in crate::rules) const BONE_AXES: Rule = Rule(
    Code::error("bone-axes"),
    "Run `rcsf convert --to STANDARD`, which turns the axes and keeps the skin and clips",
);

/// Degrees that a joint may be turned in a standard that has no rotations at rest.
const UNTURNED_WITHIN: f64 = 1.0;
/// In the others, each character's axes follow its own bones. Past this many degrees, an axis is nearer another.
const TURNED_WITHIN: f64 = 45.0;

pub(in crate::rules) fn check_axes(cast: &Cast<'_>, frame: Frame, found: &mut Violations<'_>) {
    if !cast.fixes_axes() {
        return;
    }
    let (standard, rows) = (cast.standard, &cast.standard.joints);
    let within = if standard.axes == Axes::World { UNTURNED_WITHIN } else { TURNED_WITHIN };
    let matters = turning_rows(rows);
    // The turn from the standard's rest pose to the rig's own. A wrong pose is reported as that.
    let mut carried: Vec<DQuat> = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let above = row.parent.map_or(DQuat::IDENTITY, |parent| carried[parent]);
        let aim = row.role.filter(|role| role.is_base() && !cast.is_vrm0()).and_then(|role| {
            let bone = frame.bone(cast, [cast.node(role)?, cast.node(clear_end(role.part())?)?]);
            Some(arc(above * row.pose * role.rest_rotation() * DVec3::Y, bone))
        });
        carried.push(aim.unwrap_or_default() * above);

        let Some(node) = cast.nodes[index].filter(|_| matters[index]) else { continue };
        let off =
            |turn: DQuat| rotation_angle(turn * row.axes, cast.subject.rest[node].rotation).to_degrees();
        let degrees = off(standard.facing()).min(off(frame.0)).min(off(frame.0 * carried[index]));
        if degrees > within {
            found.add(
                &BONE_AXES,
                node,
                format!("its axes are {degrees:.1} degrees from those of {}", standard.title),
            );
        }
    }
}

/// The rows whose axes bear on the body: all but plain nodes, end markers and IK targets.
fn turning_rows(rows: &[StandardJoint]) -> Vec<bool> {
    let mut turns: Vec<bool> =
        rows.iter().map(|row| row.role.is_some_and(|role| !role.part().is_tip())).collect();
    for (index, row) in rows.iter().enumerate().rev() {
        if let Some(parent) = row.parent {
            turns[parent] |= turns[index];
        }
        turns[index] &= row.kind != JointKind::Node;
    }
    turns
}
