//! Which of the character's nodes becomes which row of the standard.

use std::collections::{BTreeMap, HashMap};

use rcsf_humanoid::geometry::{best_by, fraction_along};
use rcsf_scene::NodeId;
use rcsf_skeleton::{Digit, Finger, Joint, JointKind, Part, Segment, Side, Standard};

use super::names::own_name;
use super::nominal::Nominal;
use super::subject::Subject;
use super::worn;

/// Of several nodes with a row's name, only this many are weighed by their place.
const MOST_NAMESAKES: usize = 256;

pub(super) struct Pairing {
    /// For each row, its node, unless it has to be added.
    pub nodes: Vec<Option<NodeId>>,
    /// For each node, its row.
    pub rows: Vec<Option<usize>>,
    /// For each row that stands for several nodes, those with their weights.
    pub turns: Vec<Vec<(NodeId, f64)>>,
    pub nominal: Nominal,
    /// Whether the character is the one that the standard was taken from, which then gets exactly what it had.
    pub is_its_own: bool,
}

/// The joints of one part on both skeletons, in RCSF's order.
#[derive(Default)]
struct Members {
    rows: Vec<(Joint, usize)>,
    nodes: Vec<(Joint, NodeId)>,
}

/// Those that are no twist joints, without their roles.
fn series<T: Copy>(members: &[(Joint, T)]) -> Vec<T> {
    members.iter().filter(|member| member.0.twist().is_none()).map(|member| member.1).collect()
}

pub(super) fn is_upper_bone(part: Part) -> bool {
    matches!(part, Part::UpperArm(_) | Part::UpperLeg(_))
}

impl Pairing {
    pub fn new(subject: &Subject<'_>, table: &Standard) -> Self {
        let (body, count) = (subject.rig.body, table.joints.len());
        let mut pairing = Self {
            nodes: vec![None; count],
            rows: vec![None; subject.rig.asset.nodes.len()],
            turns: vec![Vec::new(); count],
            nominal: Nominal::new(table),
            is_its_own: false,
        };
        let mut parts: BTreeMap<Part, Members> = BTreeMap::new();
        for (row, role) in table.joints.iter().enumerate().filter_map(|(row, joint)| Some((row, joint.role?)))
        {
            parts.entry(role.part()).or_default().rows.push((role, row));
        }
        body.joints()
            .for_each(|(role, found)| parts.entry(role.part()).or_default().nodes.push((role, found.node)));
        parts.values_mut().for_each(|members| members.rows.sort());

        // A character that is back from RCSF says by its names which joint was which, however its shape is read.
        for node in subject.rig.asset.node_ids().filter(|&node| subject.is_joint[node]) {
            let row =
                subject.rig.asset.nodes[node].name.parse::<Joint>().ok().and_then(|role| table.row(role));
            pairing.pair(row.filter(|&row| subject.rests_on(node, &table.joints[row])), Some(node));
        }
        if table.worn_in.is_some() {
            worn::pair_first(&mut pairing, subject, table);
        }
        let none = Members::default();
        let chains = [&[Part::Spine, Part::Chest][..], &[Part::Neck]];
        let chains =
            chains.map(|chain| chain.iter().map(|part| parts.get(part).unwrap_or(&none)).collect::<Vec<_>>());
        if !table.grammar {
            chains.iter().for_each(|chain| pairing.pair_chain(chain, table.complete));
            parts.iter().for_each(|(&part, members)| pairing.pair_roll_joints(subject, table, part, members));
        }
        let is_chain = |part: &Part| !table.grammar && matches!(part, Part::Spine | Part::Chest | Part::Neck);
        for members in parts.iter().filter(|(part, _)| !is_chain(part)).map(|(_, members)| members) {
            for &(role, row) in &members.rows {
                pairing.pair(Some(row), body.node(role));
            }
        }
        for side in Side::BOTH {
            for toe in [Finger::Index, Finger::Thumb]
                .map(|toe| Part::Digit(side, Digit::of_foot(toe), Segment::Proximal))
            {
                pairing.pair(
                    table.row(toe).filter(|_| table.row(Part::Toes(side)).is_none()),
                    body.node(Part::Toes(side)),
                );
                pairing
                    .pair(table.row(Part::Toes(side)), body.node(toe).filter(|_| table.row(toe).is_none()));
            }
        }
        let root = table.joints.iter().position(|joint| joint.kind == JointKind::Root);
        pairing.pair(root, rcsf_motion::root_joint(subject.rig));
        if table.worn_in.is_some() {
            worn::pair_by_words(&mut pairing, subject, table);
        } else if !table.grammar {
            pairing.pair_by_name(subject, table);
        }

        chains.iter().for_each(|chain| pairing.share_chain_turns(subject, chain));
        let others = parts
            .iter()
            .filter(|(part, _)| !matches!(part, Part::Hips | Part::Spine | Part::Chest | Part::Neck));
        others.for_each(|(&part, members)| pairing.share_part_turns(subject, part, members));
        Side::BOTH.into_iter().for_each(|side| pairing.turn_added_hand(subject, table, side));
        let mut core = table
            .joints
            .iter()
            .zip(&pairing.nodes)
            .filter(|(joint, _)| joint.role.is_some_and(Joint::is_core));
        pairing.is_its_own = core.all(|(joint, node)| node.is_none_or(|node| subject.rests_on(node, joint)));
        pairing
    }

    /// Pairs them if both are there and free.
    pub fn pair(&mut self, row: Option<usize>, node: Option<NodeId>) {
        if let Some((row, node)) =
            row.zip(node).filter(|&(row, node)| self.nodes[row].is_none() && self.rows[node].is_none())
        {
            (self.nodes[row], self.rows[node]) = (Some(node), Some(row));
        }
    }

    /// Pairs a spine or a neck so that no joint is lost while another is added. Where that allows it, each part's
    /// first joints go together, and the others are spread evenly.
    fn pair_chain(&mut self, chain: &[&Members], is_complete: bool) {
        let parts: Vec<_> =
            chain.iter().map(|members| (series(&members.rows), series(&members.nodes))).collect();
        let has_spare = |rows: bool| {
            parts
                .iter()
                .any(|part| if rows { part.0.len() > part.1.len() } else { part.1.len() > part.0.len() })
        };
        if !(has_spare(true) && has_spare(false)) {
            return parts.iter().for_each(|(rows, nodes)| self.spread(rows, nodes));
        }
        let mut rows: Vec<usize> = parts.iter().flat_map(|part| part.0.clone()).collect();
        let nodes: Vec<NodeId> = parts.iter().flat_map(|part| part.1.clone()).collect();
        if !is_complete {
            rows.truncate(nodes.len());
        }
        self.spread(&rows, &nodes);
    }

    fn spread(&mut self, rows: &[usize], nodes: &[NodeId]) {
        let fewer = rows.len().min(nodes.len());
        // Rounded to the nearest, and down at a tie: the sixth of eleven, and the first of two.
        let place = |index: usize, count: usize| (2 * index * count + fewer - 1) / (2 * fewer);
        (0..fewer).for_each(|index| {
            self.pair(Some(rows[place(index, rows.len())]), Some(nodes[place(index, nodes.len())]))
        });
    }

    /// Pairs the joints that share out a limb bone's roll by their places, since rigs number them either way. Those
    /// whose roll differs most from the bone's own come first: at the shoulder or hip, and at the wrist or ankle.
    fn pair_roll_joints(&mut self, subject: &Subject<'_>, table: &Standard, part: Part, members: &Members) {
        let body = subject.rig.body;
        let Some(end) = part.limb_end() else { return };
        let Some((row, node)) = table.row(part).zip(body.node(part)) else { return };
        let (places, pose) = (&self.nominal.places, &subject.t_pose);
        let along = Joint::new(part).rest_rotation() * glam::DVec3::Y;
        let row_end = table.row(end).map_or(places[row] + along, |end| places[end]);
        let node_end = body.node(end).map_or(pose[node].position + along, |end| pose[end].position);
        let is_alike =
            members.rows.iter().map(|member| member.0).eq(members.nodes.iter().map(|member| member.0));
        let rolls =
            |role: Joint| role.twist().is_some() || (role.number() > 0 && !is_upper_bone(part) && !is_alike);
        fn ranked<T: Copy>(
            members: &[(Joint, T)],
            rolls: impl Fn(Joint) -> bool,
            rank: impl Fn(T) -> f64,
        ) -> Vec<T> {
            // Joints in one place keep their order, whatever the rounding.
            const STEPS: f64 = 100.0;
            let mut ranked: Vec<T> =
                members.iter().filter(|member| rolls(member.0)).map(|member| member.1).collect();
            ranked.sort_by_key(|&member| (STEPS * rank(member)).round() as i64);
            ranked
        }
        let sign = if is_upper_bone(part) { 1.0 } else { -1.0 };
        let rows =
            ranked(&members.rows, rolls, |other| sign * fraction_along(places[other], places[row], row_end));
        let nodes = ranked(&members.nodes, rolls, |other| {
            sign * fraction_along(pose[other].position, pose[node].position, node_end)
        });
        rows.into_iter().zip(nodes).for_each(|(row, node)| self.pair(Some(row), Some(node)));
    }

    /// Pairs the rest by their names: sockets, IK targets, hair, and the nodes above the hips.
    fn pair_by_name(&mut self, subject: &Subject<'_>, table: &Standard) {
        let (asset, body) = (subject.rig.asset, subject.rig.body);
        let mut namesakes: HashMap<&str, Vec<NodeId>> = HashMap::new();
        for node in asset.node_ids().filter(|&node| self.rows[node].is_none()) {
            if subject.is_joint[node] || !asset.nodes[node].shows_something() {
                namesakes.entry(own_name(&asset.nodes[node].name)).or_default().push(node);
            }
        }
        let scale = subject.size / self.nominal.size;
        for (row, joint) in table.joints.iter().enumerate() {
            let above = table.lineage(row).skip(1).find_map(|above| self.nodes[above]);
            let fits = |&node: &NodeId| match joint.role {
                Some(_) => {
                    body.role(node).is_none() && above.is_some_and(|above| body.tree().contains(above, node))
                }
                None => !joint.name.is_empty() || subject.is_joint[node] == (joint.kind != JointKind::Node),
            };
            let candidates =
                namesakes.get(joint.name.as_str()).into_iter().flatten().take(MOST_NAMESAKES).copied();
            let gap = |node: NodeId| subject.t_pose[node].position.distance(self.nominal.places[row] * scale);
            self.pair(
                Some(row),
                best_by(candidates.filter(|&node| self.rows[node].is_none()).filter(fits), |&node| {
                    -gap(node)
                }),
            );
        }
    }

    /// On a rig with no wrist, the palm's bones do its work.
    fn turn_added_hand(&mut self, subject: &Subject<'_>, table: &Standard, side: Side) {
        let palm = Finger::ALL[1..]
            .iter()
            .filter_map(|&finger| subject.rig.body.node(Part::finger(side, finger, Segment::Metacarpal)));
        if let Some(hand) = table.row(Part::Hand(side)).filter(|&hand| self.nodes[hand].is_none()) {
            self.turns[hand] = palm.map(|node| (node, 1.0)).collect();
        }
    }

    /// A spine joint that replaces several lies along them all, so it takes their mean turn by their lengths. The
    /// last of several takes the last one's, so that the shoulders and the neck sit on it as they did.
    fn share_chain_turns(&mut self, subject: &Subject<'_>, chain: &[&Members]) {
        let nodes: Vec<NodeId> = chain.iter().flat_map(|members| series(&members.nodes)).collect();
        let (body, pose) = (subject.rig.body, &subject.t_pose);
        let last = nodes.last().copied().unwrap_or(body.hips());
        let end = [Part::Neck, Part::Head]
            .into_iter()
            .filter_map(|part| body.node(part))
            .find(|end| !nodes.contains(end));
        let ends = nodes.iter().copied().skip(1).chain([end.unwrap_or(last)]);
        let bones: Vec<(NodeId, f64)> = nodes
            .iter()
            .zip(ends)
            .map(|(&node, end)| (node, pose[node].position.distance(pose[end].position)))
            .collect();
        let runs: Vec<&[(NodeId, f64)]> = bones.chunk_by(|_, next| self.rows[next.0].is_none()).collect();
        for (index, run) in runs.iter().enumerate().filter(|(_, run)| run.len() > 1) {
            let is_last_of_several = index > 0 && index + 1 == runs.len();
            if let Some(row) = self.rows[run[0].0] {
                self.turns[row] = if is_last_of_several { vec![(last, 1.0)] } else { run.to_vec() };
            }
        }
    }

    /// A joint that replaces its extended and twist joints turns as their flesh does on average. A limb's upper bone
    /// turns as its last segment, whose roll the elbow or knee bends in.
    fn share_part_turns(&mut self, subject: &Subject<'_>, part: Part, members: &Members) {
        let Some(&(_, base)) = members.nodes.first() else { return };
        let folded: Vec<(Joint, NodeId)> =
            members.nodes.iter().copied().filter(|member| self.rows[member.1].is_none()).collect();
        let Some(row) = self.rows[base].filter(|_| !folded.is_empty()) else { return };
        self.turns[row] = if is_upper_bone(part) {
            let is_alone = series(&members.rows).len() == 1;
            Vec::from_iter(series(&folded).last().filter(|_| is_alone).map(|&last| (last, 1.0)))
        } else if members.rows.len() == 1 {
            let nodes = std::iter::once(base).chain(folded.iter().map(|member| member.1));
            nodes.map(|node| (node, subject.rig.body.flesh(node).share)).filter(|turn| turn.1 > 0.0).collect()
        } else {
            Vec::new()
        };
    }
}
