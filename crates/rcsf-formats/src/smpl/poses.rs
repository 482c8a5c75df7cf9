//! The joints' turns in each frame, from one array of whole poses or from an array for each part of the body.

use glam::{DMat3, DQuat, DVec3};
use rcsf_scene::{Code, Error, ErrorKind, Report, Result};

use super::archive::{Arrays, Entry};
use super::family::{BODY_JOINTS, Family};
use super::model::{HAND_NUMBERS, Hand};

const HANDS_UNKNOWN: Code = Code::lost("hand-model-missing");

const WHOLE: &[&str] = &["poses", "pose", "full_pose", "smpl_poses", "pose_aa", "thetas"];
const ROOT: &[&str] = &["root_orient", "global_orient", "global_orientation", "root_pose"];
const TRUNK: &[&str] = &["pose_body", "body_pose"];
/// The other parts: their keys, their first joint and the count of their joints.
const PARTS: [(&[&str], &str, usize); 5] = [
    (&["pose_hand", "hand_pose"], FIRST_FINGERS[0], 2 * HAND_JOINTS),
    (&["pose_jaw", "jaw_pose"], "jaw", 1),
    (&["pose_eye", "eye_pose"], "left_eye_smplhf", 2),
    (&["leye_pose"], "left_eye_smplhf", 1),
    (&["reye_pose"], "right_eye_smplhf", 1),
];
/// The keys of the `smplx` package, which by default counts from the mean hand pose. AMASS counts from a flat hand.
const HANDS: [&[&str]; 2] = [&["left_hand_pose", "lhand_pose"], &["right_hand_pose", "rhand_pose"]];
const FIRST_FINGERS: [&str; 2] = ["left_index1", "right_index1"];
const HAND_JOINTS: usize = HAND_NUMBERS / 3;

/// A list of frames, each of `width` numbers.
pub(super) struct Rows {
    pub entry: Entry,
    width: usize,
}

impl Rows {
    /// The last axes must make one of `widths`. Of the others, only one may be longer than 1.
    pub fn new(entry: Entry, widths: &[usize], wanted: &str) -> Result<Self> {
        let shape = &entry.array.shape;
        let split = (0..shape.len()).rev().map(|axis| shape.split_at(axis)).find(|(frames, row)| {
            widths.contains(&row.iter().product()) && frames.iter().filter(|&&axis| axis > 1).count() <= 1
        });
        match split.map(|(_, row)| row.iter().product()) {
            Some(width) => Ok(Self { entry, width }),
            None => Err(entry.misshapen(wanted).with_remedy("Save one person's frames along the first axis")),
        }
    }

    pub fn frames(&self) -> usize {
        self.entry.array.count() / self.width
    }

    /// Refuses another count of frames than this. A single frame is held throughout.
    pub fn covers(&self, frames: usize) -> Result<()> {
        if [1, frames].contains(&self.frames()) {
            return Ok(());
        }
        let cause = format!("it has {} frames, and the poses have {frames}", self.frames());
        Err(Error::corrupt(cause).at(&self.entry.key))
    }

    pub fn number(&self, frame: usize, column: usize) -> f64 {
        self.entry.array.number(frame.min(self.frames() - 1) * self.width + column)
    }

    pub fn vector(&self, frame: usize, column: usize) -> DVec3 {
        DVec3::from_array([0, 1, 2].map(|axis| self.number(frame, column + axis)))
    }
}

/// The turns of joints that follow one another in a family's table.
struct Part {
    rows: Rows,
    first: &'static str,
    joints: usize,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    AxisAngle,
    Matrix,
    /// Amounts of a hand's principal poses.
    Components,
}

impl Part {
    fn new(entry: Entry, first: &'static str, counts: &[usize]) -> Result<Self> {
        let has_matrices = matches!(entry.array.shape[..], [_, .., 3, 3]);
        let (form, numbers) = if has_matrices { (Form::Matrix, 9) } else { (Form::AxisAngle, 3) };
        let widths: Vec<usize> = counts.iter().map(|joints| joints * numbers).collect();
        let wanted: Vec<String> = counts.iter().map(|joints| format!("(N, {})", 3 * joints)).collect();
        let rows = Rows::new(entry, &widths, &wanted.join(" or "))?;
        Ok(Self { joints: rows.width / numbers, rows, first, form })
    }

    fn hand(entry: Entry, first: &'static str) -> Result<Self> {
        match entry.array.shape[..] {
            [.., width] if width != 3 && width < HAND_NUMBERS => {
                let rows = Rows::new(entry, &[width], "(N, 45)")?;
                Ok(Self { rows, first, joints: HAND_JOINTS, form: Form::Components })
            }
            _ => Self::new(entry, first, &[HAND_JOINTS]),
        }
    }

    /// As an axis times an angle. `None` where that takes principal poses that the model lacks.
    fn turn(&self, frame: usize, joint: usize, hand: Option<&Hand>) -> Option<DVec3> {
        Some(match self.form {
            Form::AxisAngle => self.rows.vector(frame, 3 * joint),
            Form::Matrix => {
                let [x, y, z] = [0, 3, 6].map(|row| self.rows.vector(frame, 9 * joint + row));
                let turn = DQuat::from_mat3(&DMat3::from_cols(x, y, z).transpose()).normalize();
                (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis()
            }
            Form::Components => {
                let poses = hand?.components.as_ref()?.chunks_exact(HAND_NUMBERS).take(self.rows.width);
                let shares = poses.enumerate().map(|(column, pose)| (self.rows.number(frame, column), pose));
                shares.map(|(amount, pose)| amount * DVec3::from_slice(&pose[3 * joint..])).sum()
            }
        })
    }
}

pub(super) struct Poses {
    pub family: Family,
    /// Whether the file shows its family. A body's 22 joints fit all three.
    pub is_family_known: bool,
    pub frames: usize,
    counts_from_hand_mean: bool,
    parts: Vec<Part>,
}

/// Each joint's turn in every frame. A joint that the file does not turn has none.
pub(super) struct Turns {
    pub joints: Vec<Vec<DQuat>>,
    pub lacks_hand_mean: bool,
}

impl Poses {
    pub fn read(arrays: &mut Arrays<'_>) -> Result<Self> {
        let parts = parts(arrays)?;
        let frames = parts.iter().map(|part| part.rows.frames()).max().unwrap_or(1);
        parts.iter().try_for_each(|part| part.rows.covers(frames))?;

        let named = arrays.text(&["surface_model_type", "model_type", "model"])?;
        let shown = |part: &Part| match Family::Smplh.row(part.first) {
            None => Some(Family::Smplx),
            Some(first) => Family::with_joints(first + part.joints),
        };
        let has_fingers = parts.iter().any(|part| FIRST_FINGERS.contains(&part.first));
        let by_count = parts.iter().filter(|part| !FIRST_FINGERS.contains(&part.first)).find_map(shown);
        let family = by_count.or(named.as_deref().and_then(Family::named));
        let family = if has_fingers && family != Some(Family::Smplx) { Some(Family::Smplh) } else { family };

        let has_own_hands = parts.iter().any(|part| part.joints == HAND_JOINTS);
        let counts_from_hand_mean =
            arrays.number(&["flat_hand_mean"])?.map_or(has_own_hands, |flat| flat == 0.0);
        let is_family_known = family.is_some();
        Ok(Self {
            family: family.unwrap_or(Family::Smpl),
            is_family_known,
            frames,
            counts_from_hand_mean,
            parts,
        })
    }

    /// `hands` are the body model's.
    pub fn turns(&self, hands: Option<&[Hand; 2]>, report: &mut Report) -> Turns {
        let mut turns =
            Turns { joints: vec![Vec::new(); self.family.joints().len()], lacks_hand_mean: false };
        let mut lacks_components = false;
        for part in &self.parts {
            let Some(first) = self.family.row(part.first) else { continue };
            for (joint, row) in (first..turns.joints.len()).take(part.joints).enumerate() {
                let on_hand = |side: usize| {
                    let place = row.checked_sub(self.family.row(FIRST_FINGERS[side])?)?;
                    (place < HAND_JOINTS).then(|| (hands.map(|hands| &hands[side]), place))
                };
                let finger = on_hand(0).or(on_hand(1));
                let mean = finger
                    .filter(|_| self.counts_from_hand_mean)
                    .map(|(hand, place)| Some(DVec3::from_slice(&hand?.mean.as_ref()?[3 * place..])));
                turns.lacks_hand_mean |= mean == Some(None);
                let turn = |frame| {
                    let own = part.turn(frame, joint, finger.and_then(|finger| finger.0))?;
                    Some(DQuat::from_scaled_axis(own + mean.flatten().unwrap_or_default()))
                };
                turns.joints[row] = (0..self.frames).map(turn).collect::<Option<_>>().unwrap_or_default();
                lacks_components |= turns.joints[row].is_empty();
            }
        }
        let faults = [
            (
                lacks_components,
                "are amounts of the body model's principal poses, so the fingers are left flat",
            ),
            (
                turns.lacks_hand_mean,
                "count from the body model's relaxed hand, so the fingers are too straight",
            ),
        ];
        if let Some((_, fault)) = faults.iter().find(|fault| fault.0) {
            report.add(
                HANDS_UNKNOWN,
                format!("its hand poses {fault}; give a --body-model that has hand data"),
            );
        }
        turns
    }
}

fn parts(arrays: &mut Arrays<'_>) -> Result<Vec<Part>> {
    const WHOLE_JOINTS: [usize; 4] = [BODY_JOINTS, 24, 52, 55];
    if let Some(whole) = arrays.numbers(WHOLE)? {
        // Stage-ii files repeat the poses part by part.
        let repeats = PARTS.iter().map(|part| part.0).chain(HANDS).chain([ROOT, TRUNK]);
        repeats.for_each(|keys| arrays.pass_over(keys));
        return Ok(vec![Part::new(whole, "pelvis", &WHOLE_JOINTS)?]);
    }
    let trunk = arrays.numbers(TRUNK)?.ok_or_else(|| no_poses(arrays))?;
    let mut parts = match arrays.numbers(ROOT)? {
        Some(root) => vec![Part::new(root, "pelvis", &[1])?, Part::new(trunk, "left_hip", &[21, 23])?],
        None => {
            let trunk = Part::new(trunk, "pelvis", &[21, BODY_JOINTS, 23, 24])?;
            vec![if WHOLE_JOINTS.contains(&trunk.joints) {
                trunk
            } else {
                Part { first: "left_hip", ..trunk }
            }]
        }
    };
    for (keys, first, joints) in PARTS {
        parts.extend(arrays.numbers(keys)?.map(|entry| Part::new(entry, first, &[joints])).transpose()?);
    }
    for (keys, first) in HANDS.into_iter().zip(FIRST_FINGERS) {
        parts.extend(arrays.numbers(keys)?.map(|entry| Part::hand(entry, first)).transpose()?);
    }
    Ok(parts)
}

fn no_poses(arrays: &Arrays<'_>) -> Error {
    /// Enough to recognise the file by.
    const MOST_NAMED: usize = 12;
    let keys = arrays.left()[..arrays.left().len().min(MOST_NAMED)].join(", ");
    let remedy = if arrays.has("shapedirs") {
        "This is a body model: give it with --body-model, beside a file of poses"
    } else if arrays.has("markers_latent") {
        "This is the shape of a stage-i fit: the motion is in the files that end in _stageii.npz"
    } else {
        "Save axis-angle rotations as a plain array named poses; Python objects are never unpickled"
    };
    Error::new(ErrorKind::NoMotion, format!("it has no array of SMPL poses among its keys ({keys})"))
        .with_remedy(remedy)
}
