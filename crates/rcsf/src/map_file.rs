//! Joint maps as TOML files.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use rcsf_scene::{Budget, Error, ErrorKind, Result};
use rcsf_skeleton::{Joint, toml_string as quoted};
use serde::Deserialize;
use toml::Spanned;

use crate::{Inspection, Output};

/// The version of the format that is written, and the newest that is read.
const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MapFile {
    version: Option<u32>,
    #[serde(default)]
    joints: BTreeMap<Spanned<String>, String>,
    #[serde(default)]
    pairs: BTreeMap<String, String>,
}

/// A user's corrections to an automatic joint map. Whatever it leaves out is still found automatically.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct JointMap {
    /// The node for a joint: its name, or `#INDEX`. `None` says that the rig has no such joint.
    pub joints: BTreeMap<Joint, Option<String>>,
    /// For nodes with no RCSF role, such as a tail: this rig's node, and the other rig's node that goes with it.
    pub pairs: BTreeMap<String, String>,
}

impl JointMap {
    /// Reads it from a TOML file.
    pub fn load(path: impl AsRef<Path>, budget: &Budget) -> Result<Self> {
        Self::parse(&crate::folder::read_text(path.as_ref(), budget)?)
            .map_err(|error| error.in_file(path.as_ref().display()))
    }

    /// Reads it from TOML text.
    ///
    /// ```
    /// let map = rcsf::JointMap::parse("version = 1\n[joints]\nHead = 'skull'\nLeftToes = ''").unwrap();
    /// assert_eq!(map.joints[&"Head".parse().unwrap()].as_deref(), Some("skull"));
    /// assert_eq!(map.joints[&"LeftToes".parse().unwrap()], None);
    /// ```
    pub fn parse(text: &str) -> Result<Self> {
        let invalid = |cause: String, offset: usize| {
            Error::new(ErrorKind::InvalidOption, cause).at_offset(text, offset)
        };
        let example = "See the map that `rcsf inspect` writes with --save-map";
        let file: MapFile = toml::from_str(text).map_err(|error| {
            invalid(error.message().trim().to_owned(), error.span().map_or(0, |span| span.start))
                .with_remedy(example)
        })?;
        if let Some(version) = file.version.filter(|&version| version != VERSION) {
            let cause =
                format!("it is a joint map of version {version}, and this rcsf reads version {VERSION}");
            return Err(Error::new(ErrorKind::Unsupported, cause).with_remedy("Update rcsf"));
        }
        let mut map = Self { pairs: file.pairs, ..Self::default() };
        for (name, node) in file.joints {
            let fault = |cause: String| invalid(cause, name.span().start).with_remedy(example);
            let joint = Joint::in_any_case(name.get_ref()).map_err(|error| fault(error.to_string()))?;
            if map.joints.insert(joint, Some(node).filter(|node| !node.is_empty())).is_some() {
                return Err(fault(format!("{joint} is given twice")));
            }
        }
        Ok(map)
    }

    pub(crate) fn of_search(rcsf_humanoid::JointMap { joints, pairs }: rcsf_humanoid::JointMap) -> Self {
        Self { joints, pairs }
    }

    pub(crate) fn for_search(&self) -> rcsf_humanoid::JointMap {
        rcsf_humanoid::JointMap { joints: self.joints.clone(), pairs: self.pairs.clone() }
    }
}

impl Inspection {
    /// Its joint map as a TOML file to correct. A rig with no humanoid gets one with the core joints to fill in.
    pub fn map_file(&self) -> Output {
        let mut text = format!(
            "# RCSF joint = the node's name, or \"#INDEX\". An empty name says that the rig has no such joint.\n\
             # A joint that is not listed is found automatically.\nversion = {VERSION}\n\n[joints]\n"
        );
        for (joint, found) in &self.joints {
            _ = writeln!(
                text,
                "{joint} = {} # confidence {:.2}",
                quoted(&found.unique_label),
                found.confidence
            );
        }
        let is_denied = |joint: &Joint| self.map.joints.get(joint) == Some(&None);
        for joint in self.map.joints.keys().filter(|joint| is_denied(joint)) {
            _ = writeln!(text, "{joint} = \"\"");
        }
        let is_open =
            |joint: &Joint| joint.is_core() && !self.joints.contains_key(joint) && !is_denied(joint);
        for joint in Joint::named().into_iter().filter(is_open) {
            _ = writeln!(text, "# {joint} = \"\"");
        }
        text += "\n# Joints with no role, such as a tail: this rig's node = the other rig's node.\n[pairs]\n";
        for (own, other) in &self.map.pairs {
            _ = writeln!(text, "{} = {}", quoted(own), quoted(other));
        }
        Output::single("map.toml", text.into_bytes(), self.report.clone(), self.inputs.clone())
    }
}
