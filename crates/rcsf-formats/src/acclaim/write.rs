//! Writes an ASF, and an AMC to go with it. Every bone has the world's axes.

use glam::{DQuat, DVec3, EulerRot};
use rcsf_scene::{Asset, Clip, Code, Result};

use super::bones::{Bone, Bones};
use super::{INCH, RATE_COMMENT};
use crate::OutputFile;
use crate::export::decimals::{ANGLE_DECIMALS, append, length_decimals};
use crate::export::{EulerCurve, Folded, Local};
use crate::files::{GENERATOR, Writing, stem};
use crate::job::Notes;

const JOINTS_MOVED: Code = Code::changed("asf-joints-moved");

/// Metres by which a joint may stray unreported.
const UNSEEN: f64 = 1e-4;
/// The last of these moves the end of a bone 1 m long by a hundredth of a micron.
const DIRECTION_DECIMALS: usize = 8;
/// Enough for a unit or a frame rate to come back as it was.
const FACTOR_DECIMALS: usize = 12;

pub(crate) fn write_skeleton(asset: &Asset, writing: Writing<'_>) -> Result<Vec<OutputFile>> {
    let name = writing.name;
    let [skeleton, _] = texts(asset, None, writing)?;
    Ok(vec![OutputFile::new(name, skeleton.into_bytes())])
}

pub(crate) fn write_motion(asset: &Asset, writing: Writing<'_>) -> Result<Vec<OutputFile>> {
    let name = writing.name;
    let [skeleton, motion] = texts(asset, asset.clips.first(), writing)?;
    let beside = OutputFile::new(format!("{}.asf", stem(name)), skeleton.into_bytes());
    Ok(vec![OutputFile::new(name, motion.into_bytes()), beside])
}

/// The ASF and the AMC. With no clip, the motion is one frame at rest.
fn texts(
    asset: &Asset,
    clip: Option<&Clip>,
    Writing { space, budget, report, .. }: Writing<'_>,
) -> Result<[String; 2]> {
    let hierarchy = asset.check(budget)?;
    let (folded, mut notes, still) = (Folded::rooted(asset, &hierarchy)?, Notes::default(), Clip::default());
    // Some readers add the root's resting place to its motion and others replace it. With none, they agree.
    let position = if clip.is_some() { DVec3::ZERO } else { folded.joints[0].offset };
    let clip = clip.unwrap_or(&still);
    let frames = folded.frames(clip, budget)?;
    let bones = Bones::new(&folded, &folded.survey(clip, &frames, budget, |_, _| {})?, space, &mut notes);

    let mut motion = format!("# {GENERATOR}\n{RATE_COMMENT}");
    append(&mut motion, [frames.rate], FACTOR_DECIMALS);
    motion += "\n:FULLY-SPECIFIED\n:DEGREES\n";
    let mut curves = vec![EulerCurve::new(EulerRot::ZYX); bones.list.len()];
    let (mut frame, mut strayed, decimals) = (0, 0.0_f64, length_decimals(space.unit));
    folded.play(clip, &frames, budget, |locals, _| {
        frame += 1;
        motion += &format!("{frame}\n");
        for (bone, curve) in bones.list.iter().zip(&mut curves) {
            let Some(joint) = bone.turns_with else { continue };
            motion += &bone.name;
            if bone.shifts_with.is_some() {
                append(&mut motion, shift(bone, locals).to_array(), decimals);
            }
            append(
                &mut motion,
                curve.next(locals[joint].rotation).to_array().into_iter().rev(),
                ANGLE_DECIMALS,
            );
            motion.push('\n');
        }
        strayed = strayed.max(farthest_error(&bones, &folded, locals));
    })?;

    let is_displaced = |&joint: &usize| bones.displacements[joint].length() * space.unit > UNSEEN;
    let displaced = (0..folded.joints.len()).filter(is_displaced).map(|joint| {
        format!(
            "{} starts {:.1} mm away",
            folded.name(joint),
            1000.0 * space.unit * bones.displacements[joint].length()
        )
    });
    let strayed = (strayed * space.unit > UNSEEN)
        .then(|| format!("the clip's joints stray by up to {:.1} mm", 1000.0 * space.unit * strayed));
    let changes: Vec<String> = displaced.chain(strayed).collect();
    if !changes.is_empty() {
        report.add(
            JOINTS_MOVED,
            format!("on CMU's skeleton each bone stays at its parent's end: {}", changes.join(", ")),
        );
    }
    folded.note_losses(&clip.tracks, &mut notes);
    notes.add_to(report);
    Ok([skeleton_text(&bones.list, position, space.unit), motion])
}

fn shift(bone: &Bone, locals: &[Local]) -> DVec3 {
    bone.shifts_with.map_or(DVec3::ZERO, |(joint, origin)| locals[joint].position - origin)
}

/// The greatest distance in one frame between a joint and the place on its bone that stands for it.
fn farthest_error(bones: &Bones, folded: &Folded<'_>, locals: &[Local]) -> f64 {
    let under = |parent: Option<&Local>, local: Local| {
        let Local { position, rotation } = parent.copied().unwrap_or_default();
        Local { position: position + rotation * local.position, rotation: rotation * local.rotation }
    };
    let mut written: Vec<Local> = Vec::with_capacity(bones.list.len());
    for bone in &bones.list {
        let position = bones.list[bone.parent].vector + shift(bone, locals);
        let rotation = bone.turns_with.map_or(DQuat::IDENTITY, |joint| locals[joint].rotation);
        written.push(under(written.get(bone.parent), Local { position, rotation }));
    }
    let mut wanted: Vec<Local> = Vec::with_capacity(locals.len());
    for (joint, &local) in folded.joints.iter().zip(locals) {
        wanted.push(under(joint.parent.map(|parent| &wanted[parent]), local));
    }
    let errors =
        wanted.iter().zip(&bones.of_joint).zip(&bones.displacements).filter_map(|((at, bone), &way)| {
            Some((at.position + at.rotation * way).distance(written[(*bone)?].position))
        });
    errors.fold(0.0, f64::max)
}

fn skeleton_text(bones: &[Bone], position: DVec3, unit: f64) -> String {
    let mut text = format!("# {GENERATOR}\n:version 1.10\n:name rcsf\n:units\n  mass 1.0\n  length");
    append(&mut text, [INCH / unit], FACTOR_DECIMALS);
    text += "\n  angle deg\n:root\n  order TX TY TZ RX RY RZ\n  axis XYZ\n  position";
    append(&mut text, position.to_array(), length_decimals(unit));
    text += "\n  orientation 0 0 0\n:bonedata\n";
    let mut children = vec![String::new(); bones.len()];
    for (id, bone) in bones.iter().enumerate().skip(1) {
        children[bone.parent].extend([" ", &bone.name]);
        text += &format!("  begin\n    id {id}\n    name {}\n    direction", bone.name);
        append(&mut text, bone.vector.normalize_or(DVec3::Y).to_array(), DIRECTION_DECIMALS);
        text += "\n    length";
        append(&mut text, [bone.vector.length()], length_decimals(unit));
        text += "\n    axis 0 0 0 XYZ\n";
        if bone.turns_with.is_some() {
            let (dofs, count) =
                if bone.shifts_with.is_some() { ("tx ty tz rx ry rz", 6) } else { ("rx ry rz", 3) };
            // Common readers expect limits after every dof.
            text +=
                &format!("    dof {dofs}\n    limits {}\n", vec!["(-inf inf)"; count].join("\n           "));
        }
        text += "  end\n";
    }
    text += ":hierarchy\n  begin\n";
    for (bone, children) in bones.iter().zip(children).filter(|(_, children)| !children.is_empty()) {
        text += &format!("    {}{children}\n", bone.name);
    }
    text + "  end\n"
}
