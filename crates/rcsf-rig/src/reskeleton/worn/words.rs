//! Pairs the joints that RCSF has no role for by the words in their names: the rest of a face, a tail and wings.

use glam::DVec3;
use rcsf_scene::NodeId;
use rcsf_skeleton::{Part, Side, Standard};

use super::super::pairing::Pairing;
use super::super::subject::Subject;

/// A joint whose flesh is within this share of a limb of the midline is on it: 4 mm on an adult.
const MIDLINE: f64 = 0.006;
/// An unnamed chain behind the hips is a tail if it has this many joints. A pocket or a holster has fewer.
const SHORTEST_TAIL: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Half {
    Upper,
    Lower,
}

/// How several joints of one feature are dealt out.
#[derive(Clone, Copy)]
enum Order {
    /// From its root to its tip.
    Chain,
    /// From the midline outwards.
    Outward,
    /// From the top down.
    Downward,
}

/// The words for a feature, which half of it, the order, and its Bento joints. `*` stands for a side, and a feature
/// without one lies on the midline. The muscles' names are those of anatomical rigs such as MakeHuman's.
type Feature = (&'static [&'static str], Option<Half>, Order, &'static [&'static str]);

const LID: &[&str] = &["lid", "eyelid", "blink", "orbicularis"];
const LIP: &[&str] = &["lip", "lips", "upperlip", "lowerlip", "mouth", "oris"];
const TEETH: &[&str] = &["teeth", "tooth"];

const FACE: [Feature; 14] = [
    (TEETH, Some(Half::Upper), Order::Outward, &["mFaceTeethUpper"]),
    (TEETH, Some(Half::Lower), Order::Outward, &["mFaceTeethLower"]),
    (&["tongue"], None, Order::Chain, &["mFaceTongueBase", "mFaceTongueTip"]),
    (LID, Some(Half::Upper), Order::Outward, &["mFaceEyeLidUpper*"]),
    (LID, Some(Half::Lower), Order::Outward, &["mFaceEyeLidLower*"]),
    (LIP, Some(Half::Upper), Order::Outward, &["mFaceLipUpper*"]),
    (LIP, Some(Half::Lower), Order::Outward, &["mFaceLipLower*"]),
    (LIP, Some(Half::Upper), Order::Outward, &["mFaceLipUpperCenter"]),
    (LIP, Some(Half::Lower), Order::Outward, &["mFaceLipLowerCenter"]),
    (
        &["brow", "eyebrow", "oculi"],
        None,
        Order::Outward,
        &["mFaceEyebrowInner*", "mFaceEyebrowCenter*", "mFaceEyebrowOuter*"],
    ),
    (&["cheek", "masseter", "risorius"], None, Order::Downward, &["mFaceCheekUpper*", "mFaceCheekLower*"]),
    (&["nose", "nostril"], None, Order::Outward, &["mFaceNose*"]),
    (&["forehead"], None, Order::Outward, &["mFaceForehead*"]),
    (&["ear"], None, Order::Chain, &["mFaceEar1*", "mFaceEar2*"]),
];
const TAIL: Feature =
    (&["tail"], None, Order::Chain, &["mTail1", "mTail2", "mTail3", "mTail4", "mTail5", "mTail6"]);
const WING: Feature = (&["wing"], None, Order::Chain, &["mWing1*", "mWing2*", "mWing3*", "mWing4*"]);

const HALVES: [(&[&str], Half); 2] = [
    (&["upper", "upperlip", "up", "top", "t"], Half::Upper),
    (&["lower", "lowerlip", "low", "bottom", "bot", "down", "b"], Half::Lower),
];

/// A joint that is still free.
struct Candidate {
    node: NodeId,
    words: Vec<String>,
    /// The middle of its flesh, from between the thighs.
    middle: DVec3,
    is_in_head: bool,
}

impl Candidate {
    fn says(&self, words: &[&str]) -> bool {
        self.words.iter().any(|word| words.contains(&word.as_str()))
    }

    /// By its name, or else by the eye or the jaw.
    fn half(&self, subject: &Subject<'_>) -> Half {
        let body = subject.rig.body;
        let is_lower = || match body.node(Part::Eye(Side::Left)).filter(|_| self.says(LID)) {
            Some(eye) => self.middle.y < subject.t_pose[eye].position.y - body.pelvis(&subject.t_pose).y,
            None => body.node(Part::Jaw).is_some_and(|jaw| body.tree().contains(jaw, self.node)),
        };
        let named = HALVES.iter().find(|half| self.says(half.0)).map(|half| half.1);
        named.unwrap_or_else(|| if is_lower() { Half::Lower } else { Half::Upper })
    }

    fn side(&self, subject: &Subject<'_>) -> Option<Side> {
        Side::BOTH.into_iter().find(|side| self.middle.x * side.sign() > MIDLINE * subject.size)
    }
}

pub(in crate::reskeleton) fn pair_by_words(pairing: &mut Pairing, subject: &Subject<'_>, table: &Standard) {
    let candidates = candidates(pairing, subject);
    let features = FACE.iter().map(|feature| (feature, true)).chain([(&TAIL, false), (&WING, false)]);
    for (&(words, half, order, joints), is_in_head) in features {
        let sides = if joints[0].ends_with('*') { Side::BOTH.map(Some).to_vec() } else { vec![None] };
        for side in sides {
            // A tail may curl to one side.
            let fits = |found: &&Candidate| {
                found.is_in_head == is_in_head
                    && found.says(words)
                    && half.is_none_or(|half| found.half(subject) == half)
                    && (found.side(subject) == side || (side.is_none() && !is_in_head))
            };
            let mut found: Vec<&Candidate> = candidates.iter().filter(fits).collect();
            if found.is_empty() && words == TAIL.0 {
                found = unnamed_tail(&candidates, subject);
            }
            found.retain(|found| pairing.rows[found.node].is_none());
            let named = |name: &&str| {
                table.row_named(&name.replace('*', &side.map_or(String::new(), |side| format!("{side:?}"))))
            };
            let is_free = |row: &Option<usize>| row.is_none_or(|row| pairing.nodes[row].is_none());
            let rows: Vec<Option<usize>> = joints.iter().map(named).filter(is_free).collect();
            let nodes = in_order(found, order, subject);
            deal(&rows, &nodes, order).for_each(|(row, node)| pairing.pair(row, Some(node)));
        }
    }
}

/// The free joints that move some flesh. Without any mesh, all free joints.
fn candidates(pairing: &Pairing, subject: &Subject<'_>) -> Vec<Candidate> {
    let (asset, body, pose) = (subject.rig.asset, subject.rig.body, &subject.t_pose);
    let is_free = |&node: &NodeId| {
        subject.is_joint[node]
            && pairing.rows[node].is_none()
            && (asset.meshes.is_empty() || subject.has_flesh(node))
    };
    let candidate = |node: NodeId| Candidate {
        node,
        words: rcsf_humanoid::tokens(&asset.nodes[node].name),
        middle: pose[node].point(body.flesh(node).middle().unwrap_or_default()) - body.pelvis(pose),
        is_in_head: body.node(Part::Head).is_some_and(|head| body.tree().contains(head, node)),
    };
    body.tree().subtree(body.hips()).iter().copied().filter(is_free).map(candidate).collect()
}

/// A chain that leaves the hips or the lower back along the midline, and runs more backwards than down as a skirt does.
fn unnamed_tail<'a>(candidates: &'a [Candidate], subject: &Subject<'_>) -> Vec<&'a Candidate> {
    let body = subject.rig.body;
    let is_on_the_rump = |found: &&Candidate| {
        let holder = body.tree().lineage(found.node).find_map(|node| body.role(node));
        body.role(found.node).is_none()
            && holder.is_some_and(|role| [Part::Hips.into(), Part::Spine.into()].contains(&role))
            && found.side(subject).is_none()
            && -found.middle.z > -found.middle.y.min(0.0)
    };
    let found: Vec<&Candidate> = candidates.iter().filter(is_on_the_rump).collect();
    if in_order(found.clone(), Order::Chain, subject).len() < SHORTEST_TAIL { Vec::new() } else { found }
}

fn in_order(mut found: Vec<&Candidate>, order: Order, subject: &Subject<'_>) -> Vec<NodeId> {
    let tree = subject.rig.body.tree();
    let key = |found: &Candidate| match order {
        Order::Chain => tree.depth(found.node) as f64,
        Order::Outward => found.middle.x.abs(),
        Order::Downward => -found.middle.y,
    };
    found.sort_by(|a, b| key(a).total_cmp(&key(b)));
    if let (Order::Chain, Some(tip)) = (order, found.last().map(|tip| tip.node)) {
        found.retain(|found| tree.contains(found.node, tip));
    }
    found.into_iter().map(|found| found.node).collect()
}

/// Spreads the fewer over the more, from end to end. A short chain takes the first rows, and a lone joint the middle one.
fn deal<'a>(
    rows: &'a [Option<usize>],
    nodes: &'a [NodeId],
    order: Order,
) -> impl Iterator<Item = (Option<usize>, NodeId)> + 'a {
    let fewer = rows.len().min(nodes.len());
    let spread = move |index: usize, count: usize| match order {
        Order::Chain => index * count / fewer,
        _ if fewer == 1 => (count - 1) / 2,
        _ => index * (count - 1) / (fewer - 1),
    };
    let row =
        move |index: usize| if matches!(order, Order::Chain) { index } else { spread(index, rows.len()) };
    (0..fewer).map(move |index| (rows[row(index)], nodes[spread(index, nodes.len())]))
}
