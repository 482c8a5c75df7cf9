//! Each joint against the vertices that it drives, as they are worn at rest. No joint map writes the vertices, so
//! this is the one check that a wrong map cannot satisfy by being wrong throughout.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};
use rcsf_humanoid::rules::Rule;
use rcsf_scene::{Budget, Code, Result};
use rcsf_skeleton::bento::{Stock, StockKind};

use super::found::{Found, length};
use super::wearer::{Part, Wearer};

const REMEDY: &str =
    "Check which joint has which name, and that the mesh and its skeleton have one scale and facing";
const FAR: Rule = Rule(Code::error("bento-joint-far"), REMEDY);
const STRAY: Rule = Rule(Code::warning("bento-stray-weights"), "Look at it with `rcsf preview --as-worn`");
const ORDER: Rule = Rule(Code::error("bento-limb-order"), REMEDY);

/// A bone may lie this share of the body's size outside the box around its flesh: 8 cm on an adult.
const MOST_GAP: f64 = 0.05;
/// And this share of the box's diagonal more, since a large piece such as a cape hangs farther off.
const GAP_PER_DIAGONAL: f64 = 0.25;
/// The same as [`MOST_GAP`] for a mesh that follows one joint, such as a shield or a halo.
const MOST_PROP_GAP: f64 = 0.25;
/// When this share of a mesh's joints are far, the mesh is misplaced. Fewer are an artist's stray weights.
const MISPLACED_SHARE: f64 = 0.2;

/// Joints whose flesh must follow in this order, and the joint at the limb's end.
const LIMBS: [[&str; 3]; 2] = [["mShoulder", "mElbow", "mWrist"], ["mHip", "mKnee", "mAnkle"]];
/// Flesh that reaches all of these would fit any joint.
const EXTREMES: [&str; 5] = ["mHead", "mElbowLeft", "mElbowRight", "mKneeLeft", "mKneeRight"];

/// The vertices whose heaviest joint is one and the same.
#[derive(Clone, Copy)]
struct Flesh {
    low: DVec3,
    high: DVec3,
}

impl Flesh {
    fn distance(&self, point: DVec3) -> f64 {
        point.distance(point.max(self.low).min(self.high))
    }

    fn centre(&self) -> DVec3 {
        self.low.midpoint(self.high)
    }

    /// How far a bone may be from it, given what is allowed for a point.
    fn reach(&self, least: f64) -> f64 {
        least + GAP_PER_DIAGONAL * self.low.distance(self.high)
    }
}

/// Returns whether any flesh could have shown a fault.
pub(super) fn check(wearer: &Wearer<'_>, budget: &Budget, found: &mut Found<'_>) -> Result<bool> {
    let (stock, mut is_decided) = (Stock::get(), false);
    let bones = bones(wearer);
    for (done, part) in wearer.parts.iter().enumerate() {
        budget.checkpoint("checking joints", done, wearer.parts.len())?;
        let (name, driven) = (&part.mesh.name, driven(wearer, part));
        let least = wearer.size * if driven.len() == 1 { MOST_PROP_GAP } else { MOST_GAP };
        let mut far = Vec::new();
        for (&joint, flesh) in &driven {
            let gap = bones[joint].iter().map(|&point| flesh.distance(point)).fold(f64::INFINITY, f64::min);
            far.extend((gap > flesh.reach(least)).then_some((joint, gap)));
            is_decided |= EXTREMES
                .iter()
                .any(|name| flesh.distance(wearer.place(stock.index(name))) > flesh.reach(least));
        }
        // Left and right are the commonest mistake, and one pair of them is a small share.
        let is_misplaced = far.len() as f64 >= MISPLACED_SHARE * driven.len() as f64
            || far.iter().any(|&(joint, _)| is_of_the_frame(joint));
        found.add_worst(if is_misplaced { &FAR } else { &STRAY }, far, |gap| {
            format!("it lies {} from the vertices of {name:?} that it drives", length(gap))
        });
        found.add_worst(&ORDER, out_of_order(wearer, &driven), |_| {
            format!("what it drives of {name:?} lies nearer to the body than what the joint above it drives")
        });
    }
    Ok(is_decided)
}

/// Whether every animation turns it, so that flesh far from it is flung about.
fn is_of_the_frame(joint: usize) -> bool {
    let joint = &Stock::get().joints[joint];
    matches!(joint.group, "Arms" | "Legs") || matches!(joint.name, "mHead" | "mNeck")
}

/// For each joint, points from it to each bone below it.
fn bones(wearer: &Wearer<'_>) -> Vec<Vec<DVec3>> {
    const STEPS: u8 = 4;
    let mut bones = Vec::from_iter(wearer.world.iter().map(|joint| vec![joint.translation]));
    for (child, joint) in
        Stock::get().joints.iter().enumerate().filter(|(_, joint)| joint.kind == StockKind::Bone)
    {
        let Some(parent) = joint.parent else { continue };
        let point = |step| wearer.place(parent).lerp(wearer.place(child), f64::from(step) / f64::from(STEPS));
        bones[parent].extend((1..=STEPS).map(point));
    }
    bones
}

fn driven(wearer: &Wearer<'_>, part: &Part<'_>) -> BTreeMap<usize, Flesh> {
    let slots = part.joints.iter().zip(&part.mesh.joints);
    let palette: Vec<Option<DAffine3>> =
        slots.map(|(&joint, listed)| Some(wearer.world[joint?] * listed.inverse_bind)).collect();
    let mut driven = BTreeMap::new();
    for (list, vertex) in part.vertices() {
        let heaviest = list.influences_of(vertex).max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((joint, matrix)) = heaviest.and_then(|(slot, _)| part.joints.get(slot)?.zip(palette[slot]))
        else {
            continue;
        };
        let point = matrix.transform_point3(list.positions[vertex].as_dvec3());
        let flesh = driven.entry(joint).or_insert(Flesh { low: point, high: point });
        *flesh = Flesh { low: flesh.low.min(point), high: flesh.high.max(point) };
    }
    driven
}

/// Neighbours in a limb that have each other's flesh still touch it.
fn out_of_order(wearer: &Wearer<'_>, driven: &BTreeMap<usize, Flesh>) -> Vec<(usize, f64)> {
    let mut cases = Vec::new();
    for (limb, side) in LIMBS.iter().flat_map(|limb| [(limb, "Left"), (limb, "Right")]) {
        let joints = limb.map(|name| Stock::get().index(&format!("{name}{side}")));
        let outwards = (wearer.place(joints[2]) - wearer.place(joints[0])).normalize_or_zero();
        let centre = |joint: usize| Some(driven.get(&joint)?.centre().dot(outwards));
        for pair in joints.windows(2) {
            let behind = centre(pair[0]).zip(centre(pair[1])).map(|(upper, lower)| upper - lower);
            cases.extend(
                behind.filter(|&behind| behind > MOST_GAP * wearer.size).map(|behind| (pair[1], behind)),
            );
        }
    }
    cases
}
