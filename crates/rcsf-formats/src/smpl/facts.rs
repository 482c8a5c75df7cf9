//! What a file says of its subject that a scene has no place for. It travels in the top-level `extras`.

use rcsf_scene::Asset;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::family::Family;

const KEY: &str = "smpl";

#[derive(Serialize, Deserialize)]
pub(super) struct Facts {
    pub model: Family,
    pub betas: Vec<f64>,
    pub gender: Option<String>,
    pub frame_rate: f64,
    /// The place in the body model that was added to `trans`. `None` if the skeleton is a character's own.
    pub pelvis: Option<[f64; 3]>,
    /// Whether the fingers' turns still lack the model's mean hand pose.
    pub lacks_hand_mean: bool,
}

impl Facts {
    pub fn of(asset: &Asset) -> Option<Self> {
        Self::deserialize(asset.extra.get("extras")?.get(KEY)?).ok()
    }

    pub fn keep_in(&self, asset: &mut Asset) {
        asset.extra.insert("extras".into(), json!({ KEY: self }));
    }
}
