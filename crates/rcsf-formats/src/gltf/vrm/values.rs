//! VRM's numbers, vectors and references, both ways. Exporters leave many of them stale or out of range, and
//! applications load such files, so reading repairs a value and counts it.

use std::ops::RangeInclusive;

use glam::DVec3;
use rcsf_scene::{Asset, Budget, Code, Extra, Limit, NodeId, Result};
use serde_json::{Value, json};

use crate::gltf::json::whole_number;
use crate::gltf::repair::{Repair, Repairs};

pub(super) const REPAIRED: Repair = Repair(
    Code::warning("vrm-repaired"),
    "VRM settings that were of the wrong type, out of range or led nowhere were corrected or left out",
);

/// No length or factor of an avatar comes near this, and products of such numbers stay finite.
const LARGEST: f64 = 1e6;
pub(super) const ANY: RangeInclusive<f64> = -LARGEST..=LARGEST;
pub(super) const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=LARGEST;
pub(super) const SHARE: RangeInclusive<f64> = 0.0..=1.0;
/// 0.x's vectors are Unity's, whose Z runs the other way.
const UNITY_AXES: DVec3 = DVec3::new(1.0, 1.0, -1.0);
/// About what one entry takes as JSON in memory.
const ENTRY_BYTES: u64 = 512;

pub(super) struct Reader<'a> {
    pub asset: &'a Asset,
    pub repairs: Repairs,
}

impl<'a> Reader<'a> {
    pub fn new(asset: &'a Asset) -> Self {
        Self { asset, repairs: Repairs::default() }
    }

    /// Passes on what was made of `json`, and counts it if that is nothing although something was there.
    pub fn checked<T>(&mut self, json: &Value, read: Option<T>) -> Option<T> {
        self.repairs.count(&REPAIRED, usize::from(read.is_none() && !json.is_null()));
        read
    }

    pub fn list<'j>(&mut self, json: &'j Value) -> &'j [Value] {
        self.checked(json, json.as_array()).map_or(&[], Vec::as_slice)
    }

    pub fn text(&mut self, json: &Value) -> String {
        self.checked(json, json.as_str()).unwrap_or_default().to_owned()
    }

    pub fn number(&mut self, json: &Value, usual: f64, range: RangeInclusive<f64>) -> f64 {
        let number = self.checked(json, json.as_f64()).unwrap_or(usual);
        self.repairs.count(&REPAIRED, usize::from(!range.contains(&number)));
        number.clamp(*range.start(), *range.end())
    }

    pub fn numbers<const N: usize>(&mut self, json: &Value, usual: [f64; N]) -> [f64; N] {
        self.list(json);
        std::array::from_fn(|index| self.number(&json[index], usual[index], ANY))
    }

    pub fn vector(&mut self, json: &Value, usual: DVec3) -> DVec3 {
        self.numbers(json, usual.to_array()).into()
    }

    pub fn unity_vector(&mut self, json: &Value, usual: DVec3) -> DVec3 {
        let Some(_) = self.checked(json, json.as_object()) else { return usual };
        DVec3::from(["x", "y", "z"].map(|axis| self.number(&json[axis], 0.0, ANY))) * UNITY_AXES
    }

    /// An index into a list of `count` items. UniVRM writes -1 for none.
    pub fn index(&mut self, json: &Value, count: usize) -> Option<usize> {
        let index = self.checked(json, whole_number(json, "").ok())??;
        self.checked(json, (index < count).then_some(index))
    }

    /// Without repeats.
    pub fn indices(&mut self, json: &Value, count: usize) -> Vec<usize> {
        let mut seen = std::collections::HashSet::new();
        let indices = self.list(json).iter().filter_map(|index| self.index(index, count));
        indices.filter(|&index| seen.insert(index)).collect()
    }

    pub fn node(&mut self, json: &Value) -> Option<NodeId> {
        self.index(json, self.asset.nodes.len()).map(NodeId)
    }

    /// The row of a table that a word names, in any case.
    pub fn choice<T>(
        &mut self,
        json: &Value,
        rows: impl IntoIterator<Item = (T, &'static str)>,
    ) -> Option<T> {
        let word = json.as_str().unwrap_or_default();
        self.checked(json, rows.into_iter().find(|row| row.1.eq_ignore_ascii_case(word)).map(|row| row.0))
    }
}

/// Counts entries where one version repeats what the other says once, so that a small file cannot fill memory.
pub(super) struct Repeats<'a>(pub &'a Budget, pub u64);

impl Repeats<'_> {
    pub fn add(&mut self, entries: usize) -> Result<()> {
        self.1 = self.1.saturating_add((entries as u64).saturating_mul(ENTRY_BYTES));
        self.0.check(Limit::DecodedBytes, self.1)
    }
}

/// Without the noise of arithmetic: 0.3, not 0.30000000000000004.
pub(super) fn tidy(number: f64) -> f64 {
    const STEPS: f64 = 1e7;
    (number * STEPS).round() / STEPS + 0.0
}

pub(super) fn vector(vector: DVec3) -> Value {
    json!(vector.to_array().map(tidy))
}

pub(super) fn unity_vector(vector: DVec3) -> Value {
    let [x, y, z] = (vector * UNITY_AXES).to_array().map(tidy);
    json!({ "x": x, "y": y, "z": z })
}

/// Moves a texture's offset between Unity's origin, at the bottom left, and glTF's. It is its own inverse.
pub(super) fn flipped(scale: [f64; 2], offset: [f64; 2]) -> [f64; 2] {
    [offset[0], tidy(1.0 - scale[1] - offset[1])]
}

/// An object without its nulls, empty lists and empty strings, which 1.0's schemas forbid or have no use for.
pub(super) fn lean(mut json: Value) -> Value {
    if let Value::Object(fields) = &mut json {
        fields.retain(|_, value| {
            !value.is_null() && value != "" && value.as_array().is_none_or(|a| !a.is_empty())
        });
    }
    json
}

/// Changes the object under a key, which is made if there is none.
pub(super) fn inside(outer: &mut Extra, key: &str, change: impl FnOnce(&mut Extra)) {
    let slot = outer.entry(key).or_insert(Value::Null);
    let mut inner = if let Value::Object(inner) = slot.take() { inner } else { Extra::new() };
    change(&mut inner);
    *slot = inner.into();
}

pub(super) fn extend(item: &mut Extra, extension: &str, json: Value) {
    inside(item, "extensions", |extensions| drop(extensions.insert(extension.to_owned(), json)));
}

/// For each mesh, the nodes that show it.
pub(super) fn holders(asset: &Asset) -> Vec<Vec<usize>> {
    let mut holders = vec![Vec::new(); asset.meshes.len()];
    for (index, node) in asset.nodes.iter().enumerate() {
        node.mesh.inspect(|&mesh| holders[mesh].push(index));
    }
    holders
}

/// Numbers the names that repeat an earlier one.
pub(super) fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    let numbered = names.enumerate().map(|(index, name)| {
        let mut name = name.to_owned();
        while name.is_empty() || !seen.insert(name.clone()) {
            name += &format!("_{index}");
        }
        name
    });
    numbered.collect()
}
