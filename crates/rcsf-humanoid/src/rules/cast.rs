//! Which node the file itself gives each joint of a standard.

use std::collections::{BTreeMap, HashMap};

use glam::DVec3;
use rcsf_scene::{Code, NodeId};
use rcsf_skeleton::{Joint, Part, Standard, StandardJoint};

use super::subject::Members;
use super::{Rule, Subject, Violations};

pub(super) const NO_SKELETON: Rule =
    Rule(Code::error("no-skeleton"), "Rig it, or name its joints in a joint map and pass that with --map");
pub(super) const NAMES_FOREIGN: Rule = Rule(
    Code::error("names-foreign"),
    "Run `rcsf convert --to STANDARD`, or give the standard that it follows with --as",
);
pub(super) const NAME_REPEATED: Rule =
    Rule(Code::error("name-repeated"), "Give each joint a name of its own");

/// A rig with less than this share of its core joints under the standard's names follows another standard.
/// Mixamo's names without their prefix are RCSF's for 10 of the 19.
const OWN_NAMES: f64 = 2.0 / 3.0;

pub(super) struct Cast<'a> {
    pub subject: &'a Subject<'a>,
    pub standard: &'a Standard,
    pub members: Members,
    /// The node of each row of the standard.
    pub nodes: Vec<Option<NodeId>>,
    pub roles: BTreeMap<Joint, NodeId>,
    /// Whether each node is one of the standard's joints.
    pub is_cast: Vec<bool>,
}

impl<'a> Cast<'a> {
    /// With these nodes for the standard's rows.
    pub fn new(subject: &'a Subject<'a>, standard: &'a Standard, nodes: Vec<Option<NodeId>>) -> Self {
        let hips = standard.row(Part::Hips).map_or("Hips", |row| &standard.joints[row].name);
        let is_cast = vec![false; subject.asset.nodes.len()];
        let (members, roles) = (subject.members(hips), BTreeMap::new());
        let mut cast = Self { subject, standard, members, nodes: vec![None; nodes.len()], roles, is_cast };
        for (row, node) in nodes.into_iter().enumerate() {
            node.inspect(|&node| cast.give(row, node));
        }
        cast
    }

    /// By the rows' names. Among namesakes, the one under the right parent is taken.
    pub fn by_name(subject: &'a Subject<'a>, standard: &'a Standard) -> Self {
        let mut cast = Self::new(subject, standard, vec![None; standard.joints.len()]);
        let mut namesakes: HashMap<&str, Vec<NodeId>> = HashMap::new();
        for &node in &cast.members.nodes {
            namesakes.entry(subject.name(node)).or_default().push(node);
        }
        for (index, row) in standard.joints.iter().enumerate() {
            let parent = row.parent.and_then(|parent| cast.nodes[parent]);
            let free = namesakes.get(row.name.as_str()).into_iter().flatten().copied();
            let best = free.filter(|&node| !cast.is_cast[node]).min_by_key(|&node| {
                let under_parent = parent.is_some() && subject.hierarchy.parent(node) == parent;
                (!under_parent, subject.identified(node) != row.role)
            });
            best.inspect(|&node| cast.give(index, node));
        }
        cast
    }

    /// The same, and every other node whose name is of the RCSF grammar.
    pub fn by_grammar(subject: &'a Subject<'a>, standard: &'a Standard) -> Self {
        let mut cast = Self::by_name(subject, standard);
        for &node in &cast.members.nodes {
            if let Ok(joint) = subject.name(node).parse() {
                cast.is_cast[*cast.roles.entry(joint).or_insert(node)] = true;
            }
        }
        cast
    }

    fn give(&mut self, row: usize, node: NodeId) {
        (self.nodes[row], self.is_cast[node]) = (Some(node), true);
        self.roles.extend(self.standard.joints[row].role.map(|role| (role, node)));
    }

    /// The rows that have a node, each after its parent.
    pub fn rows(&self) -> impl Iterator<Item = (&'a StandardJoint, NodeId)> + '_ {
        self.standard.joints.iter().zip(&self.nodes).filter_map(|(row, &node)| Some((row, node?)))
    }

    pub fn node(&self, joint: impl Into<Joint>) -> Option<NodeId> {
        self.roles.get(&joint.into()).copied()
    }

    /// The node that is a joint by the body's shape, and is not taken for another.
    pub fn would_be(&self, joint: Joint) -> Option<NodeId> {
        self.subject.body?.node(joint).filter(|&node| !self.is_cast[node])
    }

    /// A joint's node, or the one that would be it, so that a wrong name does not hide a wrong pose.
    pub fn found(&self, joint: impl Into<Joint>) -> Option<NodeId> {
        let joint = joint.into();
        self.node(joint).or_else(|| self.would_be(joint))
    }

    /// Where that node rests in the world.
    pub fn at(&self, joint: impl Into<Joint>) -> Option<DVec3> {
        self.found(joint).map(|node| self.subject.rest[node].position)
    }

    /// Whether the standard's clips are in each joint's own axes. The platforms that map joints by role take any
    /// axes, apart from VRM 0.x.
    pub fn fixes_axes(&self) -> bool {
        self.standard.complete || self.is_vrm0()
    }

    pub fn is_vrm0(&self) -> bool {
        self.standard.declares.as_deref() == Some("vrm0")
    }

    /// Reports a rig that does not follow the standard at all. Returns whether there is anything more to judge.
    pub fn check_any(&self, found: &mut Violations<'_>) -> bool {
        let title = &self.standard.title;
        let Some(body) = self.subject.body else {
            if self.roles.is_empty() {
                found.add_for_file(&NO_SKELETON, format!("it has no humanoid, and no joint of {title}"));
            }
            return !self.roles.is_empty();
        };
        let listed =
            |joint: Joint| joint.is_core() && (self.standard.grammar || self.standard.row(joint).is_some());
        let core: Vec<Joint> = body.joints().map(|(joint, _)| joint).filter(|&joint| listed(joint)).collect();
        let (named, all) = (core.iter().filter(|&&joint| self.node(joint).is_some()).count(), core.len());
        if self.standard.declares.is_none() && (named as f64) < OWN_NAMES * all as f64 {
            let family = body.family().map_or_else(String::new, |family| format!("; it is a {family} rig"));
            let message = format!("{named} of its {all} core joints have their names in {title}{family}");
            found.add(&NAMES_FOREIGN, body.hips(), message);
        }
        true
    }
}
