//! Each joint against the vertices that it drives, as they are worn at rest. No joint map writes the vertices, so
//! this is the one check that a wrong map cannot satisfy by being wrong throughout.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};
use rcsf_humanoid::rules::Rule;
use rcsf_scene::{Budget, Code, Result};
use rcsf_skeleton::bento::{Stock, StockKind};

use super::found::{Found, length};
use super::rest::SIDES;
use super::wearer::{Part, Wearer, twins};

const REMEDY: &str =
    "Check which joint has which name, and that the mesh and its skeleton have one scale and facing";
const FAR: Rule = Rule(Code::error("bento-joint-far"), REMEDY);
const STRAY: Rule = Rule(Code::warning("bento-stray-weights"), "Look at it with `rcsf preview --as-worn`");
const ORDER: Rule = Rule(Code::error("bento-limb-order"), REMEDY);

/// A bone is near its flesh within this share of the avatar's height, outside the box around it: 11 cm on an adult,
/// since a patch of clothing lies the body's girth from its bone.
const NEAR: f64 = 0.06;
/// Past this share not even a shield or a halo belongs to the bone.
const REMOTE: f64 = 0.25;
/// Both grow by this share of the box's diagonal, since a large piece such as a cape hangs farther off.
const GAP_PER_DIAGONAL: f64 = 0.25;
/// When this share of a mesh's joints are not near, the mesh is misplaced. Fewer are an artist's stray weights.
const MISPLACED_SHARE: f64 = 0.25;
/// And when they are this many, which is more than a head and its eyes.
const LEAST_MISPLACED: usize = 4;
/// Flesh is crossed from this share of the way from its joint to the twin.
const CROSSED_SHARE: f64 = 0.75;
/// Twins that are closer than this share of the body's size have no sides: 3 cm on an adult.
const LEAST_TWIN_GAP: f64 = 0.02;

/// Joints whose flesh must follow in this order.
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
    fn with(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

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

/// By stock joint.
type Driven = BTreeMap<usize, Flesh>;

/// Returns whether any flesh could have shown a fault.
pub(super) fn check(wearer: &Wearer<'_>, budget: &Budget, found: &mut Found<'_>) -> Result<bool> {
    let mut meshes = Vec::new();
    for (done, part) in wearer.parts.iter().enumerate() {
        budget.checkpoint("checking joints", done, wearer.parts.len())?;
        meshes.push((&part.mesh.name, driven(wearer, part)));
    }
    let all = || meshes.iter().flat_map(|mesh| &mesh.1);
    // A cartoon's head may be larger than all of its skeleton.
    let whole = all().map(|(_, &flesh)| flesh).reduce(Flesh::with);
    let height = whole.map_or(0.0, |whole| whole.high.z - whole.low.z).max(wearer.size);
    // The pelvis gets what a root drove, such as a plate under the feet.
    let has_others = all().any(|(&joint, _)| joint != Stock::PELVIS);
    let (bones, twins) = (bones(wearer), Vec::from_iter(twins()));
    for (name, driven) in &meshes {
        let (mut far, mut is_misplaced) = (Vec::new(), false);
        for (&joint, flesh) in driven {
            let gap = bones[joint].iter().map(|&point| flesh.distance(point)).fold(f64::INFINITY, f64::min);
            let is_remote = gap > flesh.reach(REMOTE * height);
            let is_prop = driven.len() == 1;
            far.extend((is_remote || (!is_prop && gap > flesh.reach(NEAR * height))).then_some((joint, gap)));
            is_misplaced |= is_remote && !(joint == Stock::PELVIS && has_others);
        }
        is_misplaced |=
            far.len() >= LEAST_MISPLACED && far.len() as f64 >= MISPLACED_SHARE * driven.len() as f64;
        found.add_worst(if is_misplaced { &FAR } else { &STRAY }, far, |gap| {
            format!("it lies {} from the vertices of {name:?} that it drives", length(gap))
        });
        found.add_worst(&SIDES, crossed(wearer, &twins, driven), |_| {
            format!("what it drives of {name:?} is on the other side of the body")
        });
        found.add_worst(&ORDER, out_of_order(wearer, driven), |_| {
            format!("what it drives of {name:?} lies nearer to the body than what the joint above it drives")
        });
    }
    let extremes = EXTREMES.map(|name| wearer.place(Stock::get().index(name)));
    Ok(all()
        .any(|(_, flesh)| extremes.iter().any(|&point| flesh.distance(point) > flesh.reach(NEAR * height))))
}

/// Legs and eyes are so close that each is near the other's flesh. Flesh is crossed when it is nearer to the twin
/// than to the middle.
fn crossed(wearer: &Wearer<'_>, twins: &[[usize; 2]], driven: &Driven) -> Vec<(usize, f64)> {
    let past = |[joint, twin]: [usize; 2]| {
        let (own, other) = (wearer.place(joint).y, wearer.place(twin).y);
        let share = (driven.get(&joint)?.centre().y - own) / (other - own);
        ((other - own).abs() > LEAST_TWIN_GAP * wearer.size && share > CROSSED_SHARE)
            .then_some((joint, share))
    };
    twins.iter().flat_map(|&[left, right]| [[left, right], [right, left]]).filter_map(past).collect()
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

fn driven(wearer: &Wearer<'_>, part: &Part<'_>) -> Driven {
    let slots = part.joints.iter().zip(&part.mesh.joints);
    let palette: Vec<Option<DAffine3>> =
        slots.map(|(&joint, listed)| Some(wearer.world[joint?] * listed.inverse_bind)).collect();
    let mut driven = BTreeMap::new();
    for (list, vertex) in part.vertices() {
        let heaviest = list.heaviest_slot(vertex);
        let Some((joint, matrix)) = heaviest.and_then(|slot| part.joints.get(slot)?.zip(palette[slot]))
        else {
            continue;
        };
        let point = matrix.transform_point3(list.positions[vertex].as_dvec3());
        let point = Flesh { low: point, high: point };
        driven.entry(joint).and_modify(|flesh: &mut Flesh| *flesh = flesh.with(point)).or_insert(point);
    }
    driven
}

/// Neighbours in a limb that have each other's flesh still touch it.
fn out_of_order(wearer: &Wearer<'_>, driven: &Driven) -> Vec<(usize, f64)> {
    let mut cases = Vec::new();
    for (limb, side) in LIMBS.iter().flat_map(|limb| [(limb, "Left"), (limb, "Right")]) {
        let joints = limb.map(|name| Stock::get().index(&format!("{name}{side}")));
        let outwards = (wearer.place(joints[2]) - wearer.place(joints[0])).normalize_or_zero();
        let centre = |joint: usize| Some(driven.get(&joint)?.centre().dot(outwards));
        for pair in joints.windows(2) {
            let behind = centre(pair[0]).zip(centre(pair[1])).map(|(upper, lower)| upper - lower);
            cases
                .extend(behind.filter(|&behind| behind > NEAR * wearer.size).map(|behind| (pair[1], behind)));
        }
    }
    cases
}
