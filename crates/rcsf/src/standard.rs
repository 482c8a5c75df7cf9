//! A skeleton standard: built in, read from a table, or taken from a character.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rcsf_humanoid::Humanoid;
use rcsf_scene::{Budget, Error, ErrorKind, Hierarchy, Report, Result};
use rcsf_skeleton::hand::{Layout, find_named};

use crate::{Asset, Format, LoadOptions, Output};

/// The share of a body's joints that a standard must name to be its own. Ready Player Me's has CMU's limbs, and more fingers.
const MOST_NAMES: f64 = 0.75;

/// A skeleton that characters can be converted to: names, hierarchy, bone axes, facing and rest pose.
#[derive(Clone, Debug)]
pub struct Standard {
    pub(crate) table: Arc<rcsf_skeleton::Standard>,
    /// What was assumed in reading it.
    pub(crate) report: Report,
    pub(crate) inputs: Vec<PathBuf>,
}

impl Standard {
    pub(crate) fn new(table: rcsf_skeleton::Standard) -> Self {
        Self { table: Arc::new(table), report: Report::default(), inputs: Vec::new() }
    }

    /// The name of every built-in standard.
    pub fn names() -> impl Iterator<Item = &'static str> {
        rcsf_skeleton::Standard::names()
    }

    /// A built-in standard, such as `vrm` or `ue5`.
    pub fn named(name: &str) -> Result<Self> {
        rcsf_skeleton::Standard::named(name).cloned().map(Self::new).ok_or_else(|| {
            let names: Vec<&str> = Self::names().collect();
            Error::new(ErrorKind::InvalidOption, format!("no standard is named {name:?}")).with_remedy(
                format!("Give one of {}, a character's file, or a .toml table", names.join(", ")),
            )
        })
    }

    /// Reads a standard's table from TOML text.
    pub fn parse(text: &str) -> Result<Self> {
        rcsf_skeleton::Standard::parse(text).map(Self::new)
    }

    /// A character's own skeleton, with the nodes above it. That of a Bento body gives clothes and hair its overrides.
    pub fn of(character: &Asset, budget: &Budget) -> Result<Self> {
        let budget = &budget.timed();
        let worn = rcsf_rig::standard_of_body(&character.scene, &character.name, budget);
        if let Some(table) = worn.map_err(|error| error.in_file(&character.name))? {
            return Ok(Self { inputs: character.inputs.clone(), ..Self::new(table) });
        }
        let (mut own, mut report) = (character.identified(budget)?.report.clone(), Report::default());
        let table = rcsf_rig::standard_of(character.rig(budget)?, &mut own);
        report.absorb(own, &character.name);
        let table = table.map_err(|error| error.in_file(&character.name))?;
        Ok(Self { table: Arc::new(table), report, inputs: character.inputs.clone() })
    }

    /// The standard that a character must be converted to before it is written under this name: `vrm` for a `.vrm`,
    /// for example. `None` if the format holds any skeleton, or if the character has a fitting one already.
    pub fn implied(file_name: &str, character: &Asset) -> Option<Self> {
        let scene = &character.scene;
        // An animation needs few of Bento's joints, and takes them in the axes of either platform.
        if Format::of(file_name) == Some(Format::Anim) {
            return Self::named("bento")
                .ok()
                .filter(|_| !rcsf_formats::second_life::has_viewer_skeleton(scene));
        }
        // A hand is converted whatever it is, since files have a stream's axes and facing wrong.
        if Format::of(file_name) == Some(Format::Jsonl) {
            return Self::of_hand(character).or_else(|| Self::named("webxr").ok());
        }
        let names: HashSet<&str> = scene.nodes.iter().map(|node| node.name.as_str()).collect();
        let tables = || {
            Format::capacity(file_name)
                .into_iter()
                .flat_map(|held| held.standards)
                .filter_map(|name| rcsf_skeleton::Standard::named(name))
        };
        let found = |table: &rcsf_skeleton::Standard| {
            table.joints.iter().filter(|joint| names.contains(joint.name.as_str())).count()
        };
        let fits = |table: &rcsf_skeleton::Standard| match &table.declares {
            // An animation has the humanoid table and nothing else of an avatar.
            Some(_)
                if (character.format, Format::of(file_name)) == (Some(Format::Vrma), Some(Format::Vrm)) =>
            {
                false
            }
            Some(declares) => scene.declared_map.as_ref().is_some_and(|map| map.standard == *declares),
            // A mesh asset is made and gated by the conversion, whatever skeleton it had.
            None => table.worn_in.is_none() && found(table) == table.joints.len(),
        };
        // Of several levels, the first of those that have the most of its joints' names.
        let best = tables()
            .min_by_key(|table| std::cmp::Reverse(if table.declares.is_some() { 0 } else { found(table) }));
        best.filter(|_| !tables().any(fits)).cloned().map(Self::new)
    }

    /// The standard whose names a lone hand has.
    pub(crate) fn of_hand(asset: &Asset) -> Option<Self> {
        let hierarchy = Hierarchy::new(&asset.scene.nodes).ok()?;
        let mut tables = Layout::ALL.into_iter().map(Layout::standard);
        tables.find(|table| !find_named(&asset.scene, &hierarchy, table).is_empty()).cloned().map(Self::new)
    }

    /// The built-in standard that has the names of all of a body's core joints, most of its others, and more than RCSF. Of
    /// several it is the one with most, and then with the fewest others.
    pub(crate) fn of_body(asset: &Asset, body: &Humanoid) -> Option<&'static rcsf_skeleton::Standard> {
        let own = || body.joints().map(|(joint, found)| (joint, asset.scene.nodes[found.node].name.as_str()));
        let all = own().count();
        let in_rcsf = own().filter(|(joint, name)| joint.to_string() == *name).count();
        if !body.is_whole() || in_rcsf == all || asset.scene.declared_map.is_some() {
            return None;
        }
        let fit = |table: &'static rcsf_skeleton::Standard| {
            let names: HashSet<&str> = table.joints.iter().map(|joint| joint.name.as_str()).collect();
            let named = own().filter(|(_, name)| names.contains(name)).count();
            let has_core = own().all(|(joint, name)| !joint.is_core() || names.contains(name));
            let has_most = named as f64 >= MOST_NAMES * all as f64;
            (has_core && has_most && named > in_rcsf && table.declares.is_none()).then_some((named, table))
        };
        let fits = Self::names().filter_map(rcsf_skeleton::Standard::named).filter_map(fit);
        fits.min_by_key(|&(named, table)| (std::cmp::Reverse(named), table.joints.len())).map(|fit| fit.1)
    }

    /// Whether it is one hand and no body, as `steamvr`, `openxr` and `webxr` are.
    pub fn is_hand(&self) -> bool {
        self.table.hand.is_some()
    }

    /// What `--to` takes: a built-in standard's name, a `.toml` table, or a character's file.
    pub fn load(name_or_path: impl AsRef<Path>, budget: &Budget) -> Result<Self> {
        let path = name_or_path.as_ref();
        let Some(extension) = path.extension() else { return Self::named(&path.to_string_lossy()) };
        if !extension.eq_ignore_ascii_case("toml") {
            return Self::of(&crate::load(path, &LoadOptions::default(), budget)?, budget);
        }
        let text = crate::folder::read_text(path, budget)?;
        let standard = Self::parse(&text).map_err(|error| error.in_file(path.display()))?;
        Ok(Self { inputs: vec![path.to_owned()], ..standard })
    }

    /// Its name, such as `ue5`. That of a character's skeleton is its file's name.
    pub fn name(&self) -> &str {
        &self.table.name
    }

    /// Its table as a TOML file, to edit and load again.
    pub fn table_file(&self) -> Output {
        Output::single(
            "standard.toml",
            self.table.to_table().into_bytes(),
            self.report.clone(),
            self.inputs.clone(),
        )
    }
}
