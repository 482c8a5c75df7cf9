//! From a SMPL, SMPL-H or SMPL-X skeleton and its clip to an `.npz` in AMASS's layout.

use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec3};
use rcsf_scene::{Asset, Axis, Budget, Clip, Code, NodeId, Placement, Report, Result, Target};

use super::archive::pack;
use super::array::{encode, encode_numbers, encode_text};
use super::body::Body;
use super::facts::Facts;
use super::family::{Family, unconverted};
use super::read::{REST_JOINTS, UP_AXIS};
use crate::OutputFile;
use crate::export::Frames;
use crate::files::{GENERATOR, Writing};
use crate::job::{Note, Notes};

const TRAVEL_SCALED: Code = Code::changed("trans-scaled");
const SHAPE_LOST: Code = Code::lost("betas-dropped");
const KEYS_LOST: Code = Code::lost("smpl-keys-dropped");
const SHIFTS_LOST: Note =
    Note(KEYS_LOST, "the format only turns joints, so these lose their translation or scale");
const OTHERS_LOST: Note =
    Note(KEYS_LOST, "only the body model's own joints are written, so these lose their keys");

/// AMASS's counts of shape and soft-tissue parameters.
const BETAS: usize = 16;
const DMPLS: usize = 8;
/// The columns of `poses` that AMASS's SMPL-X files repeat under keys of their own.
const SMPLX_PARTS: [(&str, usize, usize); 5] = [
    ("root_orient", 0, 3),
    ("pose_body", 3, 66),
    ("pose_jaw", 66, 69),
    ("pose_eye", 69, 75),
    ("pose_hand", 75, 165),
];

/// A joint that strays by fewer metres than this, or by a smaller share of its scale, has lost nothing.
const NOTICED_SHIFT: f64 = 1e-4;
/// Degrees that an arm's bones may be off level in the zero pose. The models' own are within about 10.
const MOST_DROOP: f64 = 25.0;
/// Captures pass half a turn to stay continuous. Beyond this, a quaternion's sign is more likely an accident.
const LONGEST_TURN: f64 = 1.75 * PI;
/// A clip within this share of a frame of the length that its file's rate gives still has that rate.
const SAME_LENGTH: f64 = 0.02;

pub(crate) fn write(
    asset: &Asset,
    Writing { name, budget, report, .. }: Writing<'_>,
) -> Result<Vec<OutputFile>> {
    let (family, nodes) = Family::find_in(asset)?;
    let hierarchy = asset.check(budget)?;
    let of_joints =
        |world: Vec<Placement>| -> Vec<Placement> { nodes.iter().map(|&node| world[node]).collect() };
    let rest = of_joints(hierarchy.placements(&asset.rest_pose().locals));
    let (mut body, facing) = zero_pose(family, &rest)?;
    let facts = facts_for(asset, family, report);
    let model_pelvis = facts.as_ref().and_then(|facts| facts.pelvis);
    if let Some(pelvis) = model_pelvis {
        (body.pelvis, body.size) = (pelvis.into(), 1.0);
    } else if (body.size - 1.0).abs() > NOTICED_SHIFT {
        let message =
            format!("its travel is scaled by {:.3}, to suit the model's mean body", body.size.recip());
        report.add(TRAVEL_SCALED, message);
    }

    let still = Clip::default();
    let clip = asset.clips.first().unwrap_or(&still);
    let frames = frames(clip, facts.as_ref(), 3 * nodes.len(), budget)?;
    let to_world = Axis::Z.turn_to_y().conjugate();
    let longest = if model_pelvis.is_some() { LONGEST_TURN } else { PI };
    let (mut poses, mut trans, mut strays) = (Vec::new(), Vec::new(), vec![false; nodes.len()]);
    frames.play(asset, clip, budget, |_, pose| {
        let posed = of_joints(hierarchy.placements(&pose.locals));
        // Taken from the rest pose, so that the joints' own axes do not matter.
        let turn = |row: usize| posed[row].rotation * rest[row].rotation.conjugate() * facing;
        for (row, joint) in family.joints().iter().enumerate() {
            let above = joint.parent.map_or(to_world, |parent| turn(parent).conjugate());
            poses.extend(axis_angle(above * turn(row), longest).to_array());
            let rigid = |parent: usize| {
                posed[parent].position + turn(parent) * (body.places[row] - body.places[parent])
            };
            let shift = joint.parent.map_or(0.0, |parent| rigid(parent).distance(posed[row].position));
            strays[row] |= shift.max((posed[row].scale / rest[row].scale - 1.0).abs()) > NOTICED_SHIFT;
        }
        trans.extend((to_world * posed[0].position / body.size - body.pelvis).to_array());
        Ok(())
    })?;
    let mut notes = Notes::default();
    let strayed = family.joints().iter().zip(strays).filter(|(_, strays)| *strays);
    strayed.for_each(|(joint, _)| notes.add(SHIFTS_LOST, &joint.name));
    note_other_keys(asset, clip, &hierarchy.with_ancestors(nodes.iter().copied()), &mut notes);
    notes.add_to(report);

    let mut arrays = amass_arrays(family, frames, &poses, trans, facts);
    if model_pelvis.is_none() {
        let places = body.places.iter().flat_map(DVec3::to_array);
        arrays.push((REST_JOINTS, encode_numbers(&[nodes.len(), 3], places)));
    }
    Ok(vec![OutputFile::new(name, pack(&arrays)?)])
}

/// The rest pose as a body that faces +Z, and the turn from that to the Asset's world.
fn zero_pose(family: Family, rest: &[Placement]) -> Result<(Body, DQuat)> {
    let place = |name: &str| family.row(name).map_or(DVec3::ZERO, |row| rest[row].position);
    let up = Axis::nearest(place("neck") - place("pelvis")).vector();
    let left = Axis::nearest((place("left_hip") - place("right_hip")).reject_from_normalized(up)).vector();
    let is_level = |(side, outward): (&str, DVec3)| {
        let arm = ["shoulder", "elbow", "wrist"].map(|joint| place(&format!("{side}_{joint}")));
        arm.windows(2).all(|bone| (bone[1] - bone[0]).angle_between(outward) < MOST_DROOP.to_radians())
    };
    let refusal = || unconverted("its joints have SMPL's names, but do not rest in SMPL's T-pose");
    if left.dot(up) != 0.0 || ![("left", left), ("right", -left)].into_iter().all(is_level) {
        return Err(refusal());
    }
    let facing = DQuat::from_mat3(&DMat3::from_cols(left, up, left.cross(up)));
    let places = rest.iter().map(|joint| facing.conjugate() * joint.position).collect();
    Ok((Body::of_character(family, places).ok_or_else(refusal)?, facing))
}

/// What still holds of the file that the Asset came from.
fn facts_for(asset: &Asset, family: Family, report: &mut Report) -> Option<Facts> {
    let facts = Facts::of(asset)?;
    if facts.model.has_the_body_of(family) {
        return Some(facts);
    }
    if facts.betas.iter().any(|&beta| beta != 0.0) {
        let (own, other) = (&facts.model.table().title, &family.table().title);
        report.add(SHAPE_LOST, format!("its shape parameters are for {own}, and mean nothing to {other}"));
    }
    Some(Facts { betas: Vec::new(), pelvis: None, ..facts })
}

/// At the source's exact rate if the clip still has it, since key times are too coarse to give it back.
fn frames(clip: &Clip, facts: Option<&Facts>, values: usize, budget: &Budget) -> Result<Frames> {
    let steps = clip.frame_count().saturating_sub(1) as f64;
    let fits = |&rate: &f64| rate > 0.0 && (f64::from(clip.duration()) * rate - steps).abs() < SAME_LENGTH;
    match facts.map(|facts| facts.frame_rate).filter(fits) {
        Some(rate) => Frames::at_rate(clip, rate, values, budget),
        None => Frames::of(clip, values, budget),
    }
}

/// The turn that a quaternion's sign gives, or the other way round if that is over `longest` radians.
fn axis_angle(turn: DQuat, longest: f64) -> DVec3 {
    let angle = 2.0 * turn.xyz().length().atan2(turn.w);
    turn.xyz().normalize_or_zero() * if angle > longest { angle - 2.0 * PI } else { angle }
}

/// `is_held` says for each node whether its motion reaches the file.
pub(super) fn note_other_keys(asset: &Asset, clip: &Clip, is_held: &[bool], notes: &mut Notes) {
    for track in &clip.tracks {
        let is_lost = |node: &NodeId| matches!(track.target, Target::MorphWeights(_)) || !is_held[*node];
        if let Some(node) = track.target.node().filter(is_lost) {
            notes.add(OTHERS_LOST, asset.node_label(node));
        }
    }
}

fn amass_arrays(
    family: Family,
    Frames { count, rate, .. }: Frames,
    poses: &[f64],
    trans: Vec<f64>,
    facts: Option<Facts>,
) -> Vec<(&'static str, Vec<u8>)> {
    let width = 3 * family.joints().len();
    let columns = |first: usize, end: usize| {
        encode_numbers(&[count, end - first], poses.chunks(width).flat_map(|pose| &pose[first..end]).copied())
    };
    let (betas, gender, lacks_hand_mean) =
        facts.map(|facts| (facts.betas, facts.gender, facts.lacks_hand_mean)).unwrap_or_default();
    let betas = if betas.is_empty() { vec![0.0; BETAS] } else { betas };
    let mut arrays = vec![
        ("poses", columns(0, width)),
        ("trans", encode_numbers(&[count, 3], trans)),
        ("betas", encode_numbers(&[betas.len()], betas)),
        ("gender", encode_text(gender.as_deref().unwrap_or("neutral"))),
        (
            if family == Family::Smplx { "mocap_frame_rate" } else { "mocap_framerate" },
            encode_numbers(&[], [rate]),
        ),
        ("surface_model_type", encode_text(&family.table().name)),
        (UP_AXIS, encode_text("z")),
        ("generator", encode_text(GENERATOR)),
    ];
    match family {
        Family::Smpl => {}
        Family::Smplh => arrays.push(("dmpls", encode_numbers(&[count, DMPLS], vec![0.0; count * DMPLS]))),
        Family::Smplx => arrays.extend(SMPLX_PARTS.map(|(key, first, end)| (key, columns(first, end)))),
    }
    arrays.extend(lacks_hand_mean.then(|| ("flat_hand_mean", encode("|b1", &[], [0]))));
    arrays
}
