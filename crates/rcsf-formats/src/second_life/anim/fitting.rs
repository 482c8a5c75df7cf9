//! What a clip needs before an avatar can play it, and the limits that it must be within.

use glam::{DQuat, DVec3};
use rcsf_scene::{Clip, Code, Error, ErrorKind, Report, Result};
use rcsf_skeleton::bento::Stock;

use super::motion::{Motion, SPINE_GROUP};
use super::{AnimationJob, FARTHEST, MOST_SECONDS};

const SCALED: Code = Code::changed("anim-travel-scaled");
const CENTRED: Code = Code::changed("anim-centred");

/// Seconds by which a clip of the greatest length may be over it, since its times are rounded.
const ROUNDING: f32 = 1e-3;
/// A clip that starts more metres than this from the origin has the place of a capture, and not a pose's lean.
const OFF_CENTRE: f64 = 0.5;
/// So has one that starts turned by more than this, which no sidestep or fighting stance is.
const FACING_AWAY: f64 = 100.0_f64.to_radians();
/// Legs within this share of the stock ones are the stock ones.
const SAME_LEGS: f64 = 1e-3;
const LEG_BONES: [&str; 4] = ["mKneeLeft", "mAnkleLeft", "mKneeRight", "mAnkleRight"];

pub(super) fn check_length(clip: &Clip) -> Result<()> {
    if clip.duration() <= MOST_SECONDS + ROUNDING {
        return Ok(());
    }
    let cause =
        format!("the clip lasts {:.2} s, and Second Life plays at most {MOST_SECONDS}", clip.duration());
    Err(Error::new(ErrorKind::Unsupported, cause)
        .with_remedy(format!("Take a part of it with --range, as in --range 0..{MOST_SECONDS}")))
}

/// Refuses a motion that has no keys, or keys that the file called `name` cannot hold.
pub(super) fn check_keys(motion: &Motion, name: &str) -> Result<()> {
    if motion.joints.is_empty() {
        let error = Error::new(ErrorKind::NoMotion, "the clip moves none of Second Life's bones");
        return Err(error.with_remedy("Pick another with --clip"));
    }
    let mut rotations = motion.joints.values().flat_map(|curves| &curves.rotations);
    let positions = || motion.joints.values().flat_map(|curves| &curves.positions);
    if !rotations.all(|key| key.1.is_finite()) || !positions().all(|key| key.1.is_finite()) {
        return Err(Error::corrupt("its joints are scaled to nothing, or lie too far away to be written"));
    }
    let reach = |key: &(f32, DVec3)| key.1.abs().max_element();
    // A key at the very limit has been rounded on its way through a clip.
    let Some((time, _)) = positions().find(|key| reach(key) > FARTHEST + f64::from(ROUNDING)) else {
        return Ok(());
    };
    let farthest = positions().map(reach).fold(0.0, f64::max);
    let cause = format!(
        "it travels {farthest:.1} m from where the avatar stands, and passes the {FARTHEST} m that Second Life allows at {time:.1} s"
    );
    Err(Error::new(ErrorKind::Unsupported, cause).with_remedy(format!(
        "Play it on the spot with `rcsf retarget CLIP --onto bento --root-motion in-place -o {name}`, or take a part of it with --range"
    )))
}

pub(super) fn fit(motion: &mut Motion, job: AnimationJob<'_>, report: &mut Report) {
    hold_joints_between(motion);
    if job.for_stock_avatar {
        scale_to_stock_legs(motion, report);
    }
    if !job.options.keep_place {
        start_at_the_origin(motion, report);
    }
}

/// A joint between two that have keys is held at rest, or another animation would turn all that is below it.
fn hold_joints_between(motion: &mut Motion) {
    let stock = Stock::get();
    for joint in Vec::from_iter(motion.joints.keys().copied()) {
        let lineage: Vec<usize> = stock.lineage(joint).collect();
        let top = lineage.iter().rposition(|above| motion.joints.contains_key(above)).unwrap_or(0);
        // Few animations turn the extra spine joints, and those mean to play over others.
        for &between in lineage[..=top].iter().filter(|&&above| stock.joints[above].group != SPINE_GROUP) {
            let rotations = &mut motion.joints.entry(between).or_default().rotations;
            if rotations.is_empty() {
                rotations.push((0.0, DQuat::IDENTITY));
            }
        }
    }
}

fn pelvis_path(motion: &mut Motion) -> &mut [(f32, DVec3)] {
    motion.joints.get_mut(&Stock::PELVIS).map_or(&mut [], |curves| &mut curves.positions)
}

fn scale_to_stock_legs(motion: &mut Motion, report: &mut Report) {
    let stock = Stock::get();
    let legs = |rest: &[DVec3]| LEG_BONES.iter().map(|name| rest[stock.index(name)].length()).sum::<f64>();
    let scale = legs(&stock.positions()) / legs(&motion.rest);
    if !scale.is_normal() || (scale - 1.0).abs() < SAME_LEGS {
        return;
    }
    motion.rest.iter_mut().for_each(|position| *position *= scale);
    pelvis_path(motion).iter_mut().for_each(|key| key.1 *= scale);
    if !pelvis_path(motion).is_empty() {
        report.add(
            SCALED,
            format!("the pelvis's travel is scaled by {scale:.3}, to suit the stock avatar's legs"),
        );
    }
}

/// A capture starts wherever its actor stood in the room, and facing any way.
fn start_at_the_origin(motion: &mut Motion, report: &mut Report) {
    let Some(pelvis) = motion.joints.get_mut(&Stock::PELVIS) else { return };
    let start = pelvis.positions.first().map_or(DVec3::ZERO, |key| key.1.with_z(0.0));
    // The line of the hips gives the heading of a body that sits or lies too, unless it is on its side.
    let left = pelvis.rotations.first().map_or(DVec3::Y, |key| key.1 * DVec3::Y);
    let heading = if left.z.abs() < left.with_z(0.0).length() { (-left.x).atan2(left.y) } else { 0.0 };
    if start.length() <= OFF_CENTRE && heading.abs() <= FACING_AWAY {
        return;
    }
    let back = DQuat::from_rotation_z(-heading);
    pelvis.positions.iter_mut().for_each(|key| key.1 = back * (key.1 - start));
    pelvis.rotations.iter_mut().for_each(|key| key.1 = back * key.1);
    let (metres, degrees) = (start.length(), heading.abs().to_degrees());
    let turn = if degrees < 1.0 { String::new() } else { format!(" and turned by {degrees:.0} degrees") };
    report.add(
        CENTRED,
        format!("it is moved by {metres:.2} m{turn}, to start as the avatar stands; --keep-place leaves it as it is"),
    );
}
