//! A file with all that the page has done to it, and the assets that were last made of such.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rcsf_scene::{Budget, Error, ErrorKind, Result};
use serde::Deserialize;

use super::Studio;
use super::marking::Rigging;
use crate::{Asset, ConvertOptions, Joint, JointMap, LoadOptions, Standard, WearOptions};

/// Enough for each step of a character, and a few files of clips.
const MOST_KEPT: usize = 10;

#[derive(Clone, Deserialize, PartialEq)]
pub struct Subject {
    pub file: u64,
    side_files: Vec<u64>,
    pub unit: Option<f64>,
    pub up: Option<String>,
    /// A node's label for each role that was corrected, or nothing if the rig has no such joint.
    pub joints: BTreeMap<String, String>,
    pub rigging: Option<Rigging>,
    /// Whether it is converted for Second Life, and skinned as a viewer would.
    #[serde(default)]
    pub worn: bool,
}

/// The most recently used is first.
#[derive(Default)]
pub struct Assets(Mutex<VecDeque<(Subject, Arc<Asset>)>>);

impl Assets {
    fn kept(&self) -> MutexGuard<'_, VecDeque<(Subject, Arc<Asset>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn forget(&self, file: u64) {
        self.kept().retain(|(subject, _)| subject.file != file);
    }
}

impl Subject {
    pub fn asset(&self, studio: &Studio, budget: &Budget) -> Result<Arc<Asset>> {
        let known = studio.assets.kept().iter().find(|kept| kept.0 == *self).map(|kept| kept.1.clone());
        let asset = known.map_or_else(|| self.made(studio, budget).map(Arc::new), Ok)?;
        let mut kept = studio.assets.kept();
        kept.retain(|kept| kept.0 != *self);
        kept.push_front((self.clone(), asset.clone()));
        kept.truncate(MOST_KEPT);
        Ok(asset)
    }

    pub fn unrigged(&self) -> Self {
        Self { rigging: None, ..self.unworn() }
    }

    pub fn unworn(&self) -> Self {
        Self { worn: false, ..self.clone() }
    }

    /// Does its last step, on the asset of the steps before.
    fn made(&self, studio: &Studio, budget: &Budget) -> Result<Asset> {
        if self.worn {
            return wear(&*self.unworn().asset(studio, budget)?, None, budget);
        } else if let Some(rigging) = &self.rigging {
            return crate::rig(&*self.unrigged().asset(studio, budget)?, &rigging.options()?, budget);
        }
        let map = self.map()?;
        if !self.joints.is_empty() {
            let plain = Self { joints: BTreeMap::new(), ..self.clone() }.asset(studio, budget)?;
            // A file is read again only if its unit or up axis depends on where its joints are.
            if plain.declared.unit.is_some() && plain.declared.up.is_some() {
                return Asset::clone(&plain)
                    .corrected(&LoadOptions { map, ..LoadOptions::default() }, budget);
            }
        }
        let up = self.up.as_deref().map(str::parse).transpose()?;
        let options = LoadOptions { unit: self.unit, up, map, ..LoadOptions::default() };
        let side_files =
            self.side_files.iter().map(|&id| studio.files.get(id)).collect::<Result<Vec<_>>>()?;
        studio.files.get(self.file)?.load(&side_files, &options, budget)
    }

    fn map(&self) -> Result<JointMap> {
        let mut map = JointMap::default();
        for (role, node) in &self.joints {
            let joint = Joint::in_any_case(role)
                .map_err(|error| Error::new(ErrorKind::InvalidOption, error.to_string()))?;
            map.joints.insert(joint, Some(node.clone()).filter(|node| !node.is_empty()));
        }
        Ok(map)
    }
}

/// A Second Life avatar in the character's mesh, which plays the last clip of `animation`.
pub fn wear(character: &Asset, animation: Option<Asset>, budget: &Budget) -> Result<Asset> {
    let to_bento = ConvertOptions { to: Some(Standard::named("bento")?), ..ConvertOptions::default() };
    let mesh = crate::convert(character, &to_bento, budget)?;
    crate::wear([&mesh], &WearOptions { animation, ..WearOptions::default() }, budget)
}
