//! The places of a SMPL skeleton's joints in each frame, as one array.

use std::sync::Arc;

use glam::Vec3;
use rcsf_scene::{
    Asset, Budget, Clip, Code, Error, ErrorKind, Node, NodeId, Report, Result, Target, Track, Transform,
};

use super::array::{Array, encode};
use super::family::{BODY_JOINTS, Family};
use super::write::note_other_keys;
use super::{USUAL_RATE, unstated_rate};
use crate::OutputFile;
use crate::export::Frames;
use crate::files::{Reading, Writing};
use crate::job::{Notes, Tally};

const ONLY_POSITIONS: Code = Code::lost("only-positions");

const HUMANML3D_RATE: f64 = 20.0;
/// Arrays that are often taken for joint positions, by the numbers in one frame.
const LOOK_ALIKES: [(&[usize], &str, &str); 4] = [
    (
        &[263],
        "HumanML3D's 263 motion features",
        "Take the file of the same name in new_joints, or save the result of recover_from_ric",
    ),
    (&[251], "KIT-ML's 251 motion features", "Save the positions of SMPL's joints"),
    (&[21, 3], "KIT-ML's 21 joints", "Save the positions of SMPL's joints"),
    (&[72], "72 numbers a frame", "Reshape positions to (N, 24, 3), or save rotations as poses in an .npz"),
];

/// The content of an `.npy`, before rotations are solved for it.
#[derive(Clone, Debug)]
pub struct JointPoints {
    /// For each joint.
    pub names: Vec<String>,
    /// For each joint.
    pub parents: Vec<Option<usize>>,
    /// Every joint of the first frame, then of the second, and so on. A point that is not finite is missing.
    pub points: Vec<[f32; 3]>,
    /// Frames a second.
    pub fps: f64,
    /// Whether it has HumanML3D's layout, which is in metres with +Y up.
    pub is_humanml3d: bool,
}

fn family_of(joints: usize) -> Option<Family> {
    Family::with_joints(joints).or((joints == BODY_JOINTS).then_some(Family::Smpl))
}

impl JointPoints {
    /// Reads a file's bytes. `fps` is the user's frame rate.
    pub fn read(bytes: &[u8], fps: Option<f64>, budget: &Budget, report: &mut Report) -> Result<Self> {
        budget.check(rcsf_scene::Limit::InputBytes, bytes.len() as u64)?;
        let array = Array::parse(bytes.into())?.filter(Array::is_numeric).ok_or_else(|| {
            Error::new(ErrorKind::Unsupported, "it holds Python objects or text, and rcsf never unpickles")
                .with_remedy(
                    "Save the positions alone, as in numpy.save(\"walk.npy\", results[\"motion\"][0])",
                )
        })?;
        let shape = match array.shape[..] {
            [1, _, _, _] => &array.shape[1..],
            _ => &array.shape[..],
        };
        // The steps from one frame, one joint and one coordinate to the next.
        let (frames, joints, steps) = match *shape {
            [frames, joints, 3] if family_of(joints).is_some() => (frames, joints, [3 * joints, 3, 1]),
            [joints, 3, frames] => (frames, joints, [1, 3 * frames, frames]),
            [joints, 3] => (1, joints, [0, 3, 1]),
            _ => return Err(misshapen(&array)),
        };
        let table = &family_of(joints).ok_or_else(|| misshapen(&array))?.joints()[..joints];
        if frames == 0 {
            return Err(Error::new(ErrorKind::NoMotion, "it has no frames"));
        }
        let mut tally = Tally::new(budget);
        tally.keys((frames * joints) as u64)?;
        tally.table(frames * joints, size_of::<Vec3>())?;
        let point = |index: usize| {
            let first = index / joints * steps[0] + index % joints * steps[1];
            [0, 1, 2].map(|axis| array.number(first + axis * steps[2]) as f32)
        };
        let is_humanml3d = joints == BODY_JOINTS;
        Ok(Self {
            names: table.iter().map(|joint| joint.name.clone()).collect(),
            parents: table.iter().map(|joint| joint.parent).collect(),
            points: (0..frames * joints).map(point).collect(),
            fps: unstated_rate(fps, if is_humanml3d { HUMANML3D_RATE } else { USUAL_RATE }, report),
            is_humanml3d,
        })
    }
}

fn misshapen(array: &Array<'_>) -> Error {
    // MDM puts the frames last, after an axis of 1.
    let holds = |frame: &[usize]| {
        array.shape.ends_with(frame) || matches!(array.shape[..], [.., width, 1, _] if frame == [width])
    };
    match LOOK_ALIKES.iter().find(|row| holds(row.0)) {
        Some((_, content, remedy)) => {
            Error::new(ErrorKind::Unsupported, format!("it holds {content}, and not SMPL's joint positions"))
                .with_remedy(*remedy)
        }
        None => array
            .misshapen("(N, J, 3) or (J, 3, N) with J of 22, 24, 52 or 55")
            .with_remedy("Save the joint positions of one motion"),
    }
}

/// The points as they are: a loose node for each joint, with a key wherever it is not missing.
pub(crate) fn read(Reading { bytes, options, budget, report, .. }: Reading<'_>) -> Result<Asset> {
    let JointPoints { names, points, fps, .. } = JointPoints::read(bytes, options.fps, budget, report)?;
    let (mut asset, mut clip) = (Asset::default(), Clip::default());
    for (joint, name) in names.iter().enumerate() {
        let path = points[joint..].iter().step_by(names.len()).map(|&point| Vec3::from(point)).enumerate();
        let keys = path.filter(|(_, point)| point.is_finite());
        let times: Arc<[f32]> = keys.clone().map(|(frame, _)| (frame as f64 / fps) as f32).collect();
        let rest = Transform::from_translation(keys.clone().next().unwrap_or_default().1.as_dvec3());
        let node = asset.add_node(Node { name: name.clone(), rest, ..Node::default() }, None);
        let values = keys.flat_map(|(_, point)| point.to_array()).collect();
        clip.tracks
            .extend((!times.is_empty()).then(|| Track::linear(Target::Translation(node), times, values)));
    }
    asset.clips.push(clip);
    Ok(asset)
}

pub(crate) fn write(
    asset: &Asset,
    Writing { name, space, budget, report }: Writing<'_>,
) -> Result<Vec<OutputFile>> {
    let (family, nodes) = Family::find_in(asset)?;
    let table = Family::Smpl.joints();
    let table = if space.humanml3d { &table[..BODY_JOINTS] } else { table };
    // By role, since SMPL's hands are the others' middle knuckles.
    let nodes: Vec<NodeId> =
        table.iter().filter_map(|joint| Some(nodes[family.table().row(joint.role?)?])).collect();
    let (hierarchy, still) = (asset.check(budget)?, Clip::default());
    let clip = asset.clips.first().unwrap_or(&still);
    let frames = match space.humanml3d {
        true => Frames::at_rate(clip, HUMANML3D_RATE, 3 * nodes.len(), budget)?,
        false => Frames::of(clip, 3 * nodes.len(), budget)?,
    };
    let mut numbers = Vec::new();
    frames.play(asset, clip, budget, |_, pose| {
        let world = hierarchy.world(&pose.locals);
        numbers.extend(nodes.iter().flat_map(|&node| world[node].translation.as_vec3().to_array()));
        Ok(())
    })?;
    let rate = frames.rate as f32;
    report.add(
        ONLY_POSITIONS,
        format!("the format holds neither the bones' roll nor its frame rate, which is {rate} a second"),
    );
    let mut notes = Notes::default();
    note_other_keys(asset, clip, &hierarchy.with_ancestors(nodes.iter().copied()), &mut notes);
    notes.add_to(report);
    let bytes =
        encode("<f4", &[frames.count, nodes.len(), 3], numbers.into_iter().flat_map(f32::to_le_bytes));
    Ok(vec![OutputFile::new(name, bytes)])
}
