//! Joints as ASF's bones. Each starts at its parent's one end, and the root has no length.

use glam::DVec3;
use rcsf_scene::Code;
use rcsf_skeleton::Standard;

use super::ROOT;
use crate::WriteSpace;
use crate::export::{Activity, Folded, SAME_PLACE, legal_names};
use crate::job::{Note, Notes};

const FILLERS: Note = Note(
    Code::changed("asf-bones-added"),
    "an ASF starts at a joint named root, and each bone at its parent's end, so bones were added",
);
const SHIFTS: Note = Note(
    Code::warning("position-channels"),
    "bones move in their parents, and have tx, ty and tz degrees of freedom that some readers do not know",
);

pub(super) struct Bone {
    pub name: String,
    /// The index of an earlier bone. The root is its own parent.
    pub parent: usize,
    /// From its start to its end, at rest.
    pub vector: DVec3,
    /// The joint whose rotation it has, if it is free to turn.
    pub turns_with: Option<usize>,
    /// The joint whose position it has, if it is free to move, and the position at which that is a shift of zero.
    pub shifts_with: Option<(usize, DVec3)>,
}

pub(super) struct Bones {
    /// The root first.
    pub list: Vec<Bone>,
    /// For each joint but an end site, the bone that starts at it.
    pub of_joint: Vec<Option<usize>>,
    /// For each joint, the way from it to where its bone starts. Zero except on CMU's skeleton.
    pub displacements: Vec<DVec3>,
}

/// Programs that expect CMU's skeleton take no other bones, and no shifts but the root's.
fn is_cmu(folded: &Folded<'_>) -> bool {
    let joints = (0..folded.joints.len()).filter(|&joint| !folded.is_end_site(joint));
    let mut names: Vec<&str> = joints.map(|joint| folded.name(joint)).collect();
    let rows = Standard::named("asf").into_iter().flat_map(|table| &table.joints);
    let mut wanted: Vec<&str> = rows.map(|row| row.name.as_str()).collect();
    names.sort_unstable();
    wanted.sort_unstable();
    names == wanted && folded.name(0) == ROOT
}

impl Bones {
    pub fn new(folded: &Folded<'_>, activities: &[Activity], space: WriteSpace, notes: &mut Notes) -> Self {
        let (is_cmu, tips, children) = (is_cmu(folded), folded.tips(space.up.vector()), folded.children());
        let moves = |joint: usize| activities[joint].travel * space.unit > SAME_PLACE;
        let offset =
            |joint: usize| if moves(joint) { folded.joints[joint].offset } else { activities[joint].start };
        // A bone ends at the child that lies most nearly in line with it, and at an end site only if it has no other.
        let end = |joint: usize| {
            let along = if joint == 0 { space.up.vector() } else { offset(joint) };
            let merit =
                |&child: &usize| (!folded.is_end_site(child), offset(child).normalize_or_zero().dot(along));
            let best = children[joint]
                .iter()
                .max_by(|a, b| merit(a).partial_cmp(&merit(b)).unwrap_or(std::cmp::Ordering::Equal));
            best.map_or(tips[joint], |&child| offset(child))
        };

        let root = Bone {
            name: ROOT.to_owned(),
            parent: 0,
            vector: DVec3::ZERO,
            turns_with: Some(0),
            shifts_with: Some((0, DVec3::ZERO)),
        };
        let count = folded.joints.len();
        let mut bones =
            Self { list: vec![root], of_joint: vec![None; count], displacements: vec![DVec3::ZERO; count] };
        let mut added = Vec::new();
        for joint in (0..count).filter(|&joint| !folded.is_end_site(joint)) {
            let name = folded.name(joint);
            let mut bone = Bone {
                name: name.to_owned(),
                parent: 0,
                vector: end(joint),
                turns_with: None,
                shifts_with: None,
            };
            if let Some(above) = folded.joints[joint].parent {
                bone.parent = bones.of_joint[above].unwrap_or(0);
                let gap = offset(joint) - bones.displacements[above] - bones.list[bone.parent].vector;
                if is_cmu {
                    bones.displacements[joint] = -gap;
                    bone.vector += gap;
                } else if gap.length() * space.unit > SAME_PLACE {
                    let filler = Bone { name: format!("to_{name}"), vector: gap, ..bone };
                    bone.parent = bones.list.len();
                    added.push(bone.parent);
                    bones.list.push(filler);
                }
                let is_fixed = is_cmu && name.ends_with("hipjoint") && !activities[joint].turns;
                bone.turns_with = (!is_fixed).then_some(joint);
                bone.shifts_with = (moves(joint) && !is_cmu).then(|| (joint, offset(joint)));
            } else if name.is_empty() || name == ROOT {
                added.extend(folded.joints[joint].node.is_none().then_some(0));
                bones.of_joint[joint] = Some(0);
                continue;
            } else {
                // The top joint keeps its name, as a bone that is fixed to the root.
                added.push(0);
            }
            bones.of_joint[joint] = Some(bones.list.len());
            bones.list.push(bone);
        }

        let names = legal_names(bones.list.iter().map(|bone| bone.name.as_str()), "bone", mend, notes);
        bones.list.iter_mut().zip(names).for_each(|(bone, name)| bone.name = name);
        added.into_iter().for_each(|bone| notes.add(FILLERS, &bones.list[bone].name));
        let shifting = bones.list[1..].iter().filter(|bone| bone.shifts_with.is_some());
        shifting.for_each(|bone| notes.add(SHIFTS, &bone.name));
        bones
    }
}

/// One word that is no keyword, comment or number.
fn mend(name: &str) -> String {
    let word = name.replace(|c: char| c.is_whitespace() || c.is_control() || "#,()".contains(c), "_");
    let is_reserved = ["begin", "end"].iter().any(|keyword| word.eq_ignore_ascii_case(keyword))
        || word.starts_with([':', ';', '/'])
        || word.parse::<f64>().is_ok();
    if is_reserved { format!("_{word}") } else { word }
}
