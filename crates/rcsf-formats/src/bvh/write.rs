//! An Asset's skeleton and clip as BVH.

use glam::{DMat3, DVec3, EulerRot};
use rcsf_scene::{Asset, Budget, Clip, Code, Report, Result};

use crate::export::decimals::{ANGLE_DECIMALS, append, length_decimals};
use crate::export::{EulerCurve, Folded, Frames, SAME_PLACE, legal_names};
use crate::files::Writing;
use crate::job::{Note, Notes};
use crate::{OutputFile, WriteSpace};

const SPACE: Code = Code::assumed("bvh-space");
const POSITION_CHANNELS: Note = Note(
    Code::warning("position-channels"),
    "joints below the root move in their parents, and have position channels that some readers ignore or add to the OFFSET",
);

/// Orders of rotation channels with their axes, as `RotationOrder` lists them: the most widely read first.
const ORDERS: [(EulerRot, [usize; 3]); 6] = [
    (EulerRot::ZXY, [2, 0, 1]),
    (EulerRot::ZYX, [2, 1, 0]),
    (EulerRot::YXZ, [1, 0, 2]),
    (EulerRot::XYZ, [0, 1, 2]),
    (EulerRot::YZX, [1, 2, 0]),
    (EulerRot::XZY, [0, 2, 1]),
];
/// The sine of 70 degrees. With the middle angle past that, the other two swing three times as fast as the joint.
const NEAR_LOCK: f64 = 0.94;
/// Deeper blocks are indented no further, so that a long chain's text grows with its length and not its square.
const DEEPEST_INDENT: usize = 32;
const ADDED_ROOT: &str = "Root";

/// How one joint is written.
struct Block {
    name: String,
    offset: DVec3,
    /// Its index in [`ORDERS`], or `None` for an end site.
    order: Option<usize>,
    has_position: bool,
}

pub(crate) fn write(
    asset: &Asset,
    Writing { name, space, budget, report }: Writing<'_>,
) -> Result<Vec<OutputFile>> {
    let unit = space.unit as f32;
    report.add(SPACE, format!("BVH cannot state its space: one unit is {unit} m, and {} is up", space.up));
    Ok(vec![OutputFile::new(name, text_of(asset, None, space, budget, report)?.into_bytes())])
}

/// The file, with these frames or else those that suit the clip.
pub(crate) fn text_of(
    asset: &Asset,
    frames: Option<Frames>,
    space: WriteSpace,
    budget: &Budget,
    report: &mut Report,
) -> Result<String> {
    let hierarchy = asset.check(budget)?;
    let (folded, mut notes, still) = (Folded::rooted(asset, &hierarchy)?, Notes::default(), Clip::default());
    let clip = asset.clips.first().unwrap_or(&still);
    let frames = frames.map_or_else(|| folded.frames(clip, budget), Ok)?;

    // For each joint and order, the greatest sine of the middle angle.
    let mut locks = vec![[0.0_f64; ORDERS.len()]; folded.joints.len()];
    let activities = folded.survey(clip, &frames, budget, |locals, _| {
        for (locks, local) in locks.iter_mut().zip(locals) {
            let matrix = DMat3::from_quat(local.rotation);
            for (lock, (_, [first, _, last])) in locks.iter_mut().zip(ORDERS) {
                *lock = lock.max(matrix.col(last)[first].abs());
            }
        }
    })?;
    let mut blocks = Vec::new();
    for (joint, (activity, locks)) in activities.iter().zip(&locks).enumerate() {
        let (is_root, moves) = (joint == 0, activity.travel * space.unit > SAME_PLACE);
        // Some readers add position channels to the OFFSET and others replace it. With none, they agree.
        let rest = if is_root { DVec3::ZERO } else { folded.joints[joint].offset };
        blocks.push(Block {
            name: String::new(),
            offset: if is_root || moves { rest } else { activity.start },
            order: (moves || !folded.is_end_site(joint))
                .then(|| space.rotation_order.map_or_else(|| safest_order(locks), |order| order as usize)),
            has_position: is_root || moves,
        });
    }
    name_blocks(&mut blocks, &folded, &mut notes);
    for block in blocks[1..].iter().filter(|block| block.has_position) {
        notes.add(POSITION_CHANNELS, &block.name);
    }

    let decimals = length_decimals(space.unit);
    let mut text = hierarchy_text(&blocks, &folded, &folded.tips(space.up.vector()), decimals);
    text += &format!("MOTION\nFrames: {}\nFrame Time: {:.10}\n", frames.count, frames.rate.recip());
    let mut curves: Vec<Option<EulerCurve>> =
        blocks.iter().map(|block| block.order.map(|order| EulerCurve::new(ORDERS[order].0))).collect();
    let mut row = String::new();
    folded.play(clip, &frames, budget, |locals, _| {
        row.clear();
        for ((block, curve), local) in blocks.iter().zip(&mut curves).zip(locals) {
            if block.has_position {
                append(&mut row, local.position.to_array(), decimals);
            }
            if let Some(curve) = curve {
                append(&mut row, curve.next(local.rotation).to_array(), ANGLE_DECIMALS);
            }
        }
        text.extend([row.trim_start(), "\n"]);
    })?;

    folded.note_losses(&clip.tracks, &mut notes);
    notes.add_to(report);
    Ok(text)
}

/// The first order that stays clear of gimbal lock, or else the one that stays farthest from it.
fn safest_order(locks: &[f64; ORDERS.len()]) -> usize {
    let risk = |&order: &usize| locks[order].max(NEAR_LOCK);
    (0..ORDERS.len()).min_by(|a, b| risk(a).total_cmp(&risk(b))).unwrap_or(0)
}

fn name_blocks(blocks: &mut [Block], folded: &Folded<'_>, notes: &mut Notes) {
    let named: Vec<usize> = (0..blocks.len()).filter(|&joint| blocks[joint].order.is_some()).collect();
    let unnamed = if folded.joints[0].node.is_none() { ADDED_ROOT } else { "Joint" };
    let is_forbidden = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '{' | '}');
    let own = named.iter().map(|&joint| folded.name(joint));
    let names = legal_names(own, unnamed, |name| name.replace(is_forbidden, "_"), notes);
    named.into_iter().zip(names).for_each(|(joint, name)| blocks[joint].name = name);
}

fn hierarchy_text(blocks: &[Block], folded: &Folded<'_>, tips: &[DVec3], decimals: usize) -> String {
    let mut text = String::from("HIERARCHY\n");
    let mut line = |depth: usize, words: &str| {
        text.extend(std::iter::repeat_n("\t", depth.min(DEEPEST_INDENT)).chain([words, "\n"]));
    };
    let offset = |offset: DVec3| {
        let mut words = String::from("OFFSET");
        append(&mut words, offset.to_array(), decimals);
        words
    };
    let mut open: Vec<usize> = Vec::new();
    for (joint, block) in blocks.iter().enumerate() {
        let next_parent = folded.joints.get(joint + 1).and_then(|next| next.parent);
        let mut end_site = Some(block.offset);
        if let Some(order) = block.order {
            let depth = open.len();
            line(depth, &format!("{} {}", if joint == 0 { "ROOT" } else { "JOINT" }, block.name));
            line(depth, "{");
            line(depth + 1, &offset(block.offset));
            let count = if block.has_position { "6 Xposition Yposition Zposition" } else { "3" };
            let [a, b, c] = ORDERS[order].1.map(|axis| ['X', 'Y', 'Z'][axis]);
            line(depth + 1, &format!("CHANNELS {count} {a}rotation {b}rotation {c}rotation"));
            open.push(joint);
            end_site = (next_parent != Some(joint)).then(|| tips[joint]);
        }
        if let Some(end) = end_site {
            line(open.len(), "End Site");
            line(open.len(), "{");
            line(open.len() + 1, &offset(end));
            line(open.len(), "}");
        }
        while open.pop_if(|last| Some(*last) != next_parent).is_some() {
            line(open.len(), "}");
        }
    }
    text
}
