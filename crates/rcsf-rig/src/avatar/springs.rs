//! Finds hair and tails among the joints that are no part of the body, and has them swing.

use glam::DVec3;
use rcsf_humanoid::tokens;
use rcsf_scene::{Anchor, Avatar, Code, NodeId, Report, Spring, Swing, strands};
use rcsf_skeleton::Part;

use super::Standing;
use super::colliders::add_colliders;

const ADDED: Code = Code::assumed("springs-added");
const NONE_FOUND: Code = Code::warning("springs-not-found");

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Hair,
    Tail,
}

/// For an adult. There is no gravity, so that the shape at rest is the one that was modelled.
const HAIR: Swing = Swing { stiffness: 0.8, drag: 0.4, gravity: 0.0, down: DVec3::NEG_Y, radius: 0.02 };
const TAIL: Swing = Swing { stiffness: 1.5, drag: 0.5, radius: 0.04, ..HAIR };

/// The starts of words that name something that swings.
const WORDS: [&str; 12] =
    ["hair", "tail", "pony", "pigtail", "twintail", "braid", "bang", "ahoge", "髪", "前髪", "後髪", "尻尾"];
/// Chains on a head that do not.
const STIFF_WORDS: [&str; 9] = ["tongue", "teeth", "jaw", "eye", "lip", "brow", "lid", "nose", "horn"];
/// The fewest joints of a chain that its name vouches for. One alone may carry the whole scalp.
const SHORTEST_NAMED: usize = 2;
/// The same for a chain that only its place vouches for. A prop is often two.
const SHORTEST_UNNAMED: usize = 3;

/// More names than this make a message that nobody reads.
const MOST_NAMED: usize = 8;

/// Adds a spring for each chain of hair or tail that has none, and colliders on the body for them.
pub fn add_springs(standing: &Standing<'_>, avatar: &mut Avatar, report: &mut Report) {
    let hierarchy = standing.body.hierarchy();
    let (mut taken, mut springs) = (unfit(standing, avatar), Vec::new());
    let (mut named, mut carriers) = (vec![false; taken.len()], vec![None; taken.len()]);
    for &node in hierarchy.order() {
        let parent = hierarchy.parent(node);
        let role = standing.body.role(node).map(|joint| joint.part());
        carriers[node] = role.or_else(|| carriers[parent?]);
        if taken[node] {
            continue;
        }
        named[node] = parent.is_some_and(|parent| named[parent]) || says(standing, node, &WORDS);
        // A joint that several strands hang from holds still.
        let is_start = hierarchy.children(node).count() == 1;
        let Some(kind) = kind_of(standing, node, named[node], carriers[node]).filter(|_| is_start) else {
            continue;
        };
        let found = strands(hierarchy, node, &mut taken);
        springs.extend(found.into_iter().filter_map(|strand| spring(standing, strand, kind)));
    }
    if springs.is_empty() {
        return report.add(
            NONE_FOUND,
            "no spring bones were added: it has no hair or tail joints that do not swing already",
        );
    }
    let group = add_colliders(standing, &springs, avatar);
    springs.iter_mut().for_each(|spring| spring.collider_groups.extend(group));
    let names: Vec<&str> = springs.iter().take(MOST_NAMED).map(|spring| spring.name.as_str()).collect();
    let (names, count) = (names.join(", "), springs.len());
    report.add(
        ADDED,
        format!("chains of joints that look like hair or tails now swing: {count} in all, such as {names}"),
    );
    avatar.springs.extend(springs);
}

/// The nodes that may not swing: those that are or carry a part of the body or another spring, and those that
/// move no surface, unless they mark the end of one that does.
fn unfit(standing: &Standing<'_>, avatar: &Avatar) -> Vec<bool> {
    let (body, hierarchy) = (standing.body, standing.body.hierarchy());
    let joints = standing.asset.node_ids().filter(|&node| body.role(node).is_some());
    let doubles = body.doubles().iter().map(|pair| pair.0);
    let busy = hierarchy.with_ancestors(joints.chain(doubles).chain(avatar.needed_nodes()));
    let moves_surface =
        hierarchy.with_ancestors(standing.asset.node_ids().filter(|&node| body.flesh(node).deforms));
    let marks_end = |node| {
        hierarchy.subtree(node).len() == 1 && hierarchy.parent(node).is_some_and(|up| moves_surface[up])
    };
    standing.asset.node_ids().map(|node| busy[node] || !(moves_surface[node] || marks_end(node))).collect()
}

fn says(standing: &Standing<'_>, node: NodeId, starts: &[&str]) -> bool {
    tokens(&standing.asset.nodes[node].name)
        .iter()
        .any(|word| starts.iter().any(|start| word.starts_with(start)))
}

/// What a chain that starts at `top` is. `carrier` is the part of the body that it hangs from.
fn kind_of(standing: &Standing<'_>, top: NodeId, is_named: bool, carrier: Option<Part>) -> Option<Kind> {
    let kind = match carrier? {
        Part::Head | Part::Neck => Kind::Hair,
        Part::Hips | Part::Spine => Kind::Tail,
        Part::Chest if is_named => Kind::Hair,
        _ => return None,
    };
    let nodes = standing.body.hierarchy().subtree(top);
    if is_named {
        return (nodes.len() >= SHORTEST_NAMED).then_some(kind);
    }
    // Hair falls or trails, and a tail leaves the body backwards. A tongue, a horn and a skirt do neither.
    let reach = (standing.place(*nodes.last()?) - standing.place(top)).normalize_or_zero();
    let (back, down) = (-reach.dot(standing.forward()), -reach.y);
    let trails = if kind == Kind::Hair { back.max(down) } else { back } > std::f64::consts::FRAC_1_SQRT_2;
    (trails && nodes.len() >= SHORTEST_UNNAMED && !says(standing, top, &STIFF_WORDS)).then_some(kind)
}

fn spring(standing: &Standing<'_>, mut strand: Vec<NodeId>, kind: Kind) -> Option<Spring> {
    let (name, last) = (standing.asset.node_label(strand[0]), strand[strand.len() - 1]);
    let tail = match standing.body.flesh(last).tip().filter(|tip| *tip != DVec3::ZERO) {
        Some(offset) => Anchor { node: last, offset },
        None => Anchor { node: strand.pop()?, offset: DVec3::ZERO },
    };
    let (usual, size) = (if kind == Kind::Hair { HAIR } else { TAIL }, standing.size());
    let swing = Swing { stiffness: usual.stiffness * size, radius: usual.radius * size, ..usual };
    let joints: Vec<(NodeId, Swing)> = strand.into_iter().map(|node| (node, swing)).collect();
    (!joints.is_empty()).then_some(Spring { name, joints, tail, space: None, collider_groups: Vec::new() })
}
