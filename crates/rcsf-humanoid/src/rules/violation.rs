//! A broken rule, and the list of them.

use std::collections::HashMap;
use std::fmt;

use rcsf_scene::{Asset, Code, FindingKind, NodeId, Report};
use rcsf_skeleton::{Side, Standard};
use serde::Serialize;

use super::Cast;

/// A quoted name is cut to this many characters, since one name may be in the message of every other joint.
const LONGEST_QUOTE: usize = 160;

/// A rule's code and its usual remedy, in which `STANDARD` stands for the standard's name.
pub struct Rule(pub Code, pub &'static str);

/// One way in which a file breaks a rule.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Violation {
    /// A stable name for programs to match, such as `joint-missing`.
    pub code: &'static str,
    /// [`FindingKind::Error`] or [`FindingKind::Warning`].
    pub kind: FindingKind,
    /// The file that it is in.
    pub file: String,
    /// The standard's name for the joint, or else the node's. `None` if the fault is the whole file's.
    pub joint: Option<String>,
    /// The file's node: its name, or `#INDEX`. For a missing joint, the node that would be it.
    pub node: Option<String>,
    /// The fault in words, which may change between releases.
    pub message: String,
    /// What to do about it.
    pub remedy: String,
}

impl Violation {
    /// Adds it to a report, with its joint and its remedy in the message.
    #[doc(hidden)]
    pub fn add_to(&self, report: &mut Report) {
        let code = if self.kind == FindingKind::Error { Code::error } else { Code::warning };
        let joint = self.joint.as_ref().map_or(String::new(), |joint| format!("{joint}: "));
        report.add(code(self.code), format!("{joint}{}. {}", self.message, self.remedy));
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.kind)?;
        if let Some(joint) = &self.joint {
            write!(f, "{joint}: ")?;
        }
        write!(f, "{}. {}. [{}]", self.message, self.remedy, self.code)
    }
}

/// The violations found so far in one file.
pub struct Violations<'a> {
    file: &'a str,
    asset: &'a Asset,
    /// What `--to` takes for the standard.
    standard: String,
    /// The standard's name for each node that is one of its joints.
    names: HashMap<NodeId, String>,
    list: Vec<Violation>,
}

impl<'a> Violations<'a> {
    /// None yet.
    pub fn new(file: &'a str, asset: &'a Asset) -> Self {
        Self { file, asset, standard: String::new(), names: HashMap::new(), list: Vec::new() }
    }

    /// The errors and then the warnings, each in the order that they were found.
    pub fn into_list(mut self) -> Vec<Violation> {
        self.list.sort_by_key(|violation| violation.kind != FindingKind::Error);
        self.list
    }

    /// Adds a fault of a node. `message` is a clause in lower case.
    pub fn add(&mut self, rule: &Rule, node: NodeId, message: impl Into<String>) -> &mut Violation {
        let joint = self.names.get(&node).cloned().unwrap_or_else(|| self.asset.node_label(node));
        self.add_for(rule, &joint, Some(node), message)
    }

    /// Adds a fault of the whole file.
    pub fn add_for_file(&mut self, rule: &Rule, message: impl Into<String>) -> &mut Violation {
        self.list.push_mut(Violation {
            code: rule.0.name(),
            kind: rule.0.kind(),
            file: self.file.to_owned(),
            joint: None,
            node: None,
            message: message.into(),
            remedy: rule.1.replace("STANDARD", &self.standard),
        })
    }

    /// Adds a fault of a joint that may have no node.
    pub(super) fn add_for(
        &mut self,
        rule: &Rule,
        joint: &str,
        node: Option<NodeId>,
        message: impl Into<String>,
    ) -> &mut Violation {
        let node = node.map(|node| self.asset.node_label(node));
        let violation = self.add_for_file(rule, message);
        (violation.joint, violation.node) = (Some(joint.to_owned()), node);
        violation
    }

    /// Adds a joint that is missing. `would_be` is the node that is that joint under another name.
    pub(super) fn add_missing(&mut self, rule: &Rule, joint: &str, would_be: Option<NodeId>, why: &str) {
        let Some(node) = would_be else {
            self.add_for(rule, joint, None, format!("it is missing, and {why}"));
            return;
        };
        let label = quoted(&self.asset.node_label(node));
        let how = if self.asset.declared_map.is_some() { " in the humanoid table" } else { "" };
        let remedy = format!("Make {label} this joint{how}, or run `rcsf convert --to {}`", self.standard);
        self.add_for(rule, joint, would_be, format!("it is missing, though {label} is in its place"))
            .remedy = remedy;
    }

    /// Speaks in a standard's words from now on.
    pub(super) fn judge_as(&mut self, cast: &Cast<'_>) {
        let standard = cast.standard;
        let is_built_in = Standard::named(&standard.name).is_some_and(|built_in| {
            built_in == standard || (standard.hand.is_some() && built_in.on_side(Side::Right) == *standard)
        });
        self.standard = if is_built_in { standard.name.clone() } else { "FILE".to_owned() };
        let named = cast.rows().filter(|(row, _)| !row.name.is_empty());
        self.names = named.map(|(row, node)| (node, row.name.clone())).collect();
    }
}

/// A name from a file, for a message.
pub(super) fn quoted(name: &str) -> String {
    match name.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{:?}...", &name[..end]),
        None => format!("{name:?}"),
    }
}
