//! From 0.x's `materialProperties` to glTF's materials. Loaders take these over the materials' own values.

use std::collections::BTreeSet;

use rcsf_scene::{AlphaMode, Material, TextureId, TextureUse};
use serde_json::{Value, json};

use super::super::MTOON;
use super::super::values::{ANY, NOT_NEGATIVE, Reader, SHARE, extend, flipped, tidy};
use super::{
    BLACK, COLORS, EMISSION, MATCAP, MOST_QUEUE_OFFSET, NUMBERS, OUTLINES, SHADER, STRENGTH, TEXTURES,
};
use super::{TRANSFORM, UNLIT, from_unity_color};
use crate::gltf::json::Fields;

/// The shaders that came before MToon, and what alpha does in each.
const UNLIT_SHADERS: [(&str, AlphaMode); 4] = [
    ("VRM/UnlitTexture", AlphaMode::Opaque),
    ("VRM/UnlitCutout", AlphaMode::Mask),
    ("VRM/UnlitTransparent", AlphaMode::Blend),
    ("VRM/UnlitTransparentZWrite", AlphaMode::Blend),
];

/// Every material, with MToon where its properties ask for it.
pub(in super::super) fn read0(json: &Value, reader: &mut Reader<'_>) -> Vec<Material> {
    let (properties, mut materials) = (reader.list(json), reader.asset.materials.clone());
    // The places in Unity's order of drawing that transparent materials take, without and with writing depth.
    let mut queues = [BTreeSet::new(), BTreeSet::new()];
    for old in properties.iter().filter(|old| old["shader"] == SHADER && alpha_mode(old) == AlphaMode::Blend)
    {
        queues[usize::from(writes_depth(old))].insert(queue(old));
    }
    for (material, old) in materials.iter_mut().zip(properties) {
        let unlit = UNLIT_SHADERS.iter().find(|row| old["shader"] == row.0);
        if unlit.is_none() && old["shader"] != SHADER {
            continue;
        }
        let old = &mut Properties { json: old, reader: &mut *reader };
        material.alpha_mode = unlit.map_or(alpha_mode(old.json), |row| row.1);
        if material.alpha_mode == AlphaMode::Mask {
            material.alpha_cutoff = old.number("_Cutoff", 0.5, SHARE);
        }
        material.base_color = old.color("_Color", [1.0; 4]);
        material.base_color_texture = old.texture("_MainTex");
        // For viewers that lack MToon.
        extend(&mut material.extra, UNLIT, json!({}));
        if unlit.is_none() {
            old.lighting(material);
            let mut toon = old.toon();
            let is_blended = material.alpha_mode == AlphaMode::Blend;
            let (depth, own) = (is_blended && writes_depth(old.json), queue(old.json));
            let most = if is_blended { MOST_QUEUE_OFFSET as usize } else { 0 };
            let offset = match depth {
                true => queues[1].range(..own).take(most).count() as i64,
                false => {
                    -(queues[0].iter().rev().take_while(|&&other| other > own).take(most).count() as i64)
                }
            };
            (toon["transparentWithZWrite"], toon["renderQueueOffsetNumber"]) = (depth.into(), offset.into());
            extend(&mut material.extra, MTOON, toon);
        }
    }
    materials
}

fn alpha_mode(old: &Value) -> AlphaMode {
    match old["floatProperties"]["_BlendMode"].as_f64() {
        Some(2.0 | 3.0) => AlphaMode::Blend,
        _ if old["keywordMap"]["_ALPHABLEND_ON"] == true => AlphaMode::Blend,
        Some(1.0) => AlphaMode::Mask,
        _ if old["keywordMap"]["_ALPHATEST_ON"] == true => AlphaMode::Mask,
        _ => AlphaMode::Opaque,
    }
}

fn writes_depth(old: &Value) -> bool {
    let numbers = &old["floatProperties"];
    numbers["_BlendMode"].as_f64() == Some(3.0) || numbers["_ZWrite"].as_f64() == Some(1.0)
}

fn queue(old: &Value) -> i64 {
    old["renderQueue"].as_i64().unwrap_or(-1)
}

/// One material's.
struct Properties<'a, 'r> {
    json: &'a Value,
    reader: &'a mut Reader<'r>,
}

impl Properties<'_, '_> {
    fn number(&mut self, key: &str, usual: f64, range: std::ops::RangeInclusive<f64>) -> f64 {
        self.reader.number(&self.json["floatProperties"][key], usual, range)
    }

    fn color(&mut self, key: &str, usual: [f64; 4]) -> [f64; 4] {
        from_unity_color(key, self.reader.numbers(&self.json["vectorProperties"][key], usual))
    }

    /// The main texture's offset and scale move all the others too.
    fn texture(&mut self, key: &str) -> Option<TextureUse> {
        let index =
            self.reader.index(&self.json["textureProperties"][key], self.reader.asset.textures.len())?;
        let mut used = TextureUse::from(TextureId(index));
        let unmoved = [0.0, 0.0, 1.0, 1.0];
        let [x, y, across, down] = self.reader.numbers(&self.json["vectorProperties"]["_MainTex"], unmoved);
        if [x, y, across, down] != unmoved && key != MATCAP {
            let scale = [across, down];
            extend(&mut used.extra, TRANSFORM, json!({ "offset": flipped(scale, [x, y]), "scale": scale }));
        }
        Some(used)
    }

    fn lighting(&mut self, material: &mut Material) {
        const CULLS_BACKS: f64 = 2.0;
        material.double_sided = self.number("_CullMode", CULLS_BACKS, ANY) != CULLS_BACKS;
        material.normal_texture = self.texture("_BumpMap");
        if let Some(used) = &mut material.normal_texture {
            used.extra.insert("scale".to_owned(), self.number("_BumpScale", 1.0, ANY).into());
        }
        material.emissive_texture = self.texture("_EmissionMap");
        let [red, green, blue, _] = self.color(EMISSION, BLACK);
        let strength = red.max(green).max(blue).max(1.0);
        material.emissive = [red, green, blue].map(|channel| channel.max(0.0) / strength);
        material.extra.within("extensions", |extensions| extensions.take(STRENGTH));
        if strength > 1.0 {
            extend(&mut material.extra, STRENGTH, json!({ "emissiveStrength": strength }));
        }
    }

    fn toon(&mut self) -> Value {
        // 0.x shades from `shift` up to a point that `toony` draws towards it, and 1.0 about the middle of that.
        let (shift, toony) =
            (self.number("_ShadeShift", 0.0, -1.0..=1.0), self.number("_ShadeToony", 0.9, SHARE));
        let half_width = (1.0 - shift) * (1.0 - toony) / 2.0;
        let (outline, _, unit) = OUTLINES[self.number("_OutlineWidthMode", 0.0, 0.0..=2.0) as usize];
        let is_lit = self.number("_OutlineColorMode", 0.0, SHARE).floor();
        let mut toon = json!({
            "specVersion": "1.0",
            "shadingShiftFactor": tidy(-shift - half_width),
            "shadingToonyFactor": tidy(1.0 - half_width),
            "giEqualizationFactor": tidy(1.0 - self.number("_IndirectLightIntensity", 0.1, SHARE)),
            "outlineWidthMode": outline,
            "outlineWidthFactor": tidy(self.number("_OutlineWidth", 0.0, NOT_NEGATIVE) * unit),
            "outlineLightingMixFactor": tidy(self.number("_OutlineLightingMix", 1.0, SHARE) * is_lit),
        });
        for (key, _, old_key, usual, factor) in NUMBERS {
            toon[key] = tidy(self.number(old_key, usual, ANY) * factor).into();
        }
        for (key, _, old_key, usual) in COLORS {
            toon[key] = self.color(old_key, usual)[..3].into();
        }
        for (key, old_key) in TEXTURES {
            let Some(TextureUse { texture, mut extra, .. }) = self.texture(old_key) else { continue };
            extra.insert("index".to_owned(), texture.0.into());
            toon[key] = extra.into();
        }
        toon["matcapFactor"] = json!(vec![if toon["matcapTexture"].is_null() { 0 } else { 1 }; 3]);
        toon
    }
}
