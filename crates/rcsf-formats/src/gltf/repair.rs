//! Brings numbers within glTF's rules. The reader does it for other exporters' files, and the writer for
//! Assets from elsewhere. Each function returns `None` for data that is already right, and copies nothing.

use glam::{DQuat, Vec3, Vec4, Vec4Swizzles};
use rcsf_scene::{Code, Influences, Report};

/// A kind of finding, and its message, to which the number of cases is added.
#[derive(PartialEq)]
pub(super) struct Repair(pub Code, pub &'static str);

const NORMALS: Repair =
    Repair(Code::changed("normals-repaired"), "normals that were not of unit length were made so");
const TANGENTS: Repair =
    Repair(Code::changed("tangents-repaired"), "tangents that were not of unit length were made so");
const ROTATIONS: Repair =
    Repair(Code::changed("rotations-normalised"), "rotations that were not unit quaternions were made so");
const WEIGHTS: Repair = Repair(
    Code::changed("weights-normalised"),
    "vertices whose skin weights did not sum to one were corrected",
);
const UNWEIGHTED: Repair = Repair(
    Code::warning("vertices-unweighted"),
    "vertices with no skin weight were bound to their skin's first joint, as viewers do",
);
const KEY_TIMES: Repair = Repair(
    Code::changed("key-times-repaired"),
    "keys that repeated the time of the one before were moved just after it",
);
const DANGLING: Repair =
    Repair(Code::warning("reference-dropped"), "references to items that do not exist were left out");
pub(super) const NO_TARGET: Repair = Repair(
    Code::lost("channel-dropped"),
    "animation channels with no usable target, or with that of an earlier channel, were left out",
);
pub(super) const NOT_FINITE: Repair =
    Repair(Code::warning("numbers-replaced"), "values that were not finite numbers were replaced");

/// How far the square of a unit length may be from one: well inside what the Khronos validator allows.
const UNIT_TOLERANCE: f32 = 2e-4;
/// The same for a node's rotation, whose error grows down a chain. Single precision stays within it.
const NODE_UNIT_TOLERANCE: f64 = 1e-6;
/// How far a vertex's weights may sum from one, for each weight. The validator allows 2e-7.
const SUM_TOLERANCE: f32 = 1.5e-7;
/// A length or sum nearer to one than this is only rounded, as by eight bits, and is corrected unreported.
const ROUNDING: f32 = 0.02;
/// Seconds between keys that had the same time: too short to see, so that a jump stays a jump.
const KEY_GAP: f32 = 1e-5;

/// Counts repairs, so that each kind is reported once.
#[derive(Default)]
pub(super) struct Repairs {
    counts: Vec<(&'static Repair, usize)>,
    leaves_unweighted: bool,
}

impl Repairs {
    /// Repairs that bind no vertex that the file leaves without weights.
    pub fn leaving_unweighted() -> Self {
        Self { leaves_unweighted: true, ..Self::default() }
    }

    pub fn count(&mut self, repair: &'static Repair, cases: usize) {
        if cases == 0 {
            return;
        }
        match self.counts.iter_mut().find(|(known, _)| *known == repair) {
            Some((_, total)) => *total += cases,
            None => self.counts.push((repair, cases)),
        }
    }

    pub fn report(self, report: &mut Report) {
        for (Repair(code, message), cases) in self.counts {
            report.add(*code, format!("{message} ({cases})"));
        }
    }

    /// An optional reference into a list of `count` items, unless it is past the end.
    pub fn existing(&mut self, index: Option<usize>, count: usize) -> Option<usize> {
        self.count(&DANGLING, usize::from(index.is_some_and(|index| index >= count)));
        index.filter(|&index| index < count)
    }

    fn count_unless_rounded(&mut self, repair: &'static Repair, size: f32) {
        let rounded = (size - 1.0).abs() < ROUNDING;
        self.count(repair, usize::from(!rounded));
    }

    pub fn normals(&mut self, normals: &[Vec3]) -> Option<Vec<Vec3>> {
        mend(
            normals,
            |normal| is_unit(normal.length_squared()),
            |_, normal| {
                self.count_unless_rounded(&NORMALS, normal.length());
                normal.normalize_or(Vec3::Y)
            },
        )
    }

    /// `normals` are of unit length, or empty.
    pub fn tangents(&mut self, tangents: &[Vec4], normals: &[Vec3]) -> Option<Vec<Vec4>> {
        mend(
            tangents,
            |tangent| is_unit(tangent.truncate().length_squared()) & (tangent.w.abs() == 1.0),
            |vertex, tangent| {
                self.count_unless_rounded(&TANGENTS, tangent.truncate().length() * tangent.w.abs());
                let any = normals.get(vertex).map_or(Vec3::X, |normal| normal.any_orthonormal_vector());
                tangent.truncate().normalize_or(any).extend(if tangent.w < 0.0 { -1.0 } else { 1.0 })
            },
        )
    }

    /// A rotation track's values. With three to a key, the outer two are tangents, of any length.
    pub fn rotation_keys(&mut self, values: &[f32], per_key: usize) -> Option<Vec<f32>> {
        let keys = values.as_chunks::<4>().0;
        let sound = |key: &[f32; 4]| is_unit(Vec4::from_array(*key).length_squared());
        if keys.iter().skip(per_key / 2).step_by(per_key).all(sound) {
            return None;
        }
        let mut keys = keys.to_vec();
        for key in keys.iter_mut().skip(per_key / 2).step_by(per_key).filter(|key| !sound(key)) {
            self.count_unless_rounded(&ROTATIONS, Vec4::from_array(*key).length());
            *key = Vec4::from_array(*key).normalize_or(Vec4::W).to_array();
        }
        Some(keys.into_flattened())
    }

    pub fn node_rotation(&mut self, rotation: DQuat) -> DQuat {
        if (rotation.length_squared() - 1.0).abs() <= NODE_UNIT_TOLERANCE {
            return rotation;
        }
        self.count_unless_rounded(&ROTATIONS, rotation.length() as f32);
        DQuat::from_vec4(glam::DVec4::from(rotation).normalize_or(glam::DVec4::W))
    }

    /// Makes sorted times rise strictly.
    pub fn key_times(&mut self, times: &mut [f32]) {
        for key in 1..times.len() {
            let before = times[key - 1];
            if times[key] <= before {
                times[key] = (before + KEY_GAP).max(before.next_up());
                self.count(&KEY_TIMES, 1);
            }
        }
    }

    /// Sets what is not finite to zero.
    pub fn finite(&mut self, numbers: &mut [f32]) {
        let faults = numbers.iter().filter(|number| !number.is_finite()).count();
        if faults > 0 {
            numbers.iter_mut().filter(|number| !number.is_finite()).for_each(|number| *number = 0.0);
            self.count(&NOT_FINITE, faults);
        }
    }

    /// Makes each vertex's weights positive and sum to one, with no slot twice and unused slots zero.
    pub fn influences(&mut self, sets: &[Influences]) -> Option<Vec<Influences>> {
        let mut mended: Option<Vec<Influences>> = None;
        let mut pairs = Vec::new();
        for vertex in 0..sets.first()?.slots.len() {
            // One set is by far the commonest, and is checked where it lies.
            if matches!(sets, [set] if is_sound_set(set.slots[vertex], set.weights[vertex])) {
                continue;
            }
            pairs.clear();
            pairs.extend(sets.iter().flat_map(|set| set.slots[vertex].into_iter().zip(set.weights[vertex])));
            if !self.mend_vertex(&mut pairs) {
                continue;
            }
            let sets = mended.get_or_insert_with(|| sets.to_vec());
            for (set, four) in sets.iter_mut().zip(pairs.as_chunks::<4>().0) {
                (set.slots[vertex], set.weights[vertex]) = (four.map(|pair| pair.0), four.map(|pair| pair.1));
            }
        }
        mended
    }

    /// Returns whether it changed anything.
    fn mend_vertex(&mut self, pairs: &mut [(u16, f32)]) -> bool {
        let mut changed = false;
        for place in 0..pairs.len() {
            let (slot, weight) = pairs[place];
            if weight > 0.0 && weight.is_finite() {
                let same = pairs[..place].iter_mut().find(|pair| pair.0 == slot && pair.1 > 0.0);
                let Some(earlier) = same else { continue };
                earlier.1 = (earlier.1 + weight).min(f32::MAX);
            }
            changed |= (slot, weight) != (0, 0.0);
            pairs[place] = (0, 0.0);
        }
        if sums_to_one(pairs.iter().map(|pair| pair.1)) {
            return changed;
        }
        let sum: f64 = pairs.iter().map(|pair| f64::from(pair.1)).sum();
        if sum == 0.0 && self.leaves_unweighted {
            return changed;
        } else if sum == 0.0 {
            pairs[0] = (0, 1.0);
            self.count(&UNWEIGHTED, 1);
        } else {
            for pair in pairs {
                let weight = (f64::from(pair.1) / sum) as f32;
                *pair = (if weight > 0.0 { pair.0 } else { 0 }, weight);
            }
            self.count_unless_rounded(&WEIGHTS, sum as f32);
        }
        true
    }
}

fn is_unit(length_squared: f32) -> bool {
    (length_squared - 1.0).abs() <= UNIT_TOLERANCE
}

fn sums_to_one(weights: impl Iterator<Item = f32>) -> bool {
    let (sum, used) =
        weights.fold((0.0, 0), |(sum, used), weight| (sum + weight, used + u16::from(weight > 0.0)));
    (sum - 1.0).abs() <= SUM_TOLERANCE * f32::from(used)
}

/// Has no branches, because which slots are used cannot be predicted.
fn is_sound_set(slots: [u16; 4], weights: [f32; 4]) -> bool {
    let (own, shares) = (Vec4::from(slots.map(f32::from)), Vec4::from(weights));
    let used = shares.cmpgt(Vec4::ZERO);
    let tidy = used | (own.cmpeq(Vec4::ZERO) & shares.cmpeq(Vec4::ZERO));
    // NaN is unequal to everything.
    let own = Vec4::select(used, own, Vec4::NAN);
    let repeated = own.cmpeq(own.yzwx()) | own.cmpeq(own.zwxy());
    (tidy & !repeated).all() & sums_to_one(weights.into_iter())
}

/// A copy in which `mended` has replaced each item that is not `sound`, if there is such an item.
pub(super) fn mend<T: Copy>(
    items: &[T],
    sound: impl Fn(T) -> bool,
    mut mended: impl FnMut(usize, T) -> T,
) -> Option<Vec<T>> {
    if items.iter().all(|&item| sound(item)) {
        return None;
    }
    Some(
        items
            .iter()
            .enumerate()
            .map(|(at, &item)| if sound(item) { item } else { mended(at, item) })
            .collect(),
    )
}
