//! What goes on each face. The format has no materials, so these are in a block of our own, with their images beside it.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use rcsf_scene::{
    AlphaMode, Asset, Extra, Material, MaterialId, Result, TextureId, TextureUse, linear_to_srgb,
};

use super::llsd::Llsd;
use crate::export::SideFiles;
use crate::import::materials::{add_material, use_image};
use crate::job::Job;
use crate::pictures::{Pictures, Portable};

/// Under the names that a viewer's build window gives them.
const ALPHA_MODES: [(AlphaMode, &str); 3] =
    [(AlphaMode::Opaque, "none"), (AlphaMode::Mask, "masking"), (AlphaMode::Blend, "blending")];

/// Writes each image of an Asset once, however many faces show it.
pub(super) struct Textures<'a> {
    asset: &'a Asset,
    pub side_files: SideFiles,
    by_texture: HashMap<TextureId, Option<String>>,
    by_image: HashMap<usize, String>,
}

impl<'a> Textures<'a> {
    pub fn new(asset: &'a Asset, side_files: SideFiles) -> Self {
        Self { asset, side_files, by_texture: HashMap::new(), by_image: HashMap::new() }
    }

    /// A face's entry in the block, and the same in words for the Report.
    pub fn describe(&mut self, material: Option<MaterialId>, job: &mut Job<'_>) -> Result<(Llsd, String)> {
        let plain = Material::default();
        let material = material.map_or(&plain, |material| &self.asset.materials[material]);
        let alpha_mode = ALPHA_MODES.iter().find(|row| row.0 == material.alpha_mode).map_or("", |row| row.1);
        let mut entries = vec![
            ("name", Llsd::String(material.name.clone())),
            ("color", Llsd::reals(material.base_color)),
            ("alpha_mode", Llsd::String(alpha_mode.into())),
            ("alpha_cutoff", Llsd::Real(material.alpha_cutoff)),
        ];
        let mut words = Vec::new();
        for (key, used) in
            [("texture", &material.base_color_texture), ("normal_map", &material.normal_texture)]
        {
            if let Some(file) = used.as_ref().map(|used| self.file(used.texture, job)).transpose()?.flatten()
            {
                words.push(format!("{} {file}", key.replace('_', " ")));
                entries.push((key, Llsd::String(file)));
            }
        }
        let [red, green, blue, alpha] = material.base_color;
        if words.is_empty() || [red, green, blue] != [1.0; 3] {
            let [red, green, blue] =
                [red, green, blue].map(|part| (linear_to_srgb(part as f32) * 255.0).round() as u8);
            words.push(format!("colour #{red:02x}{green:02x}{blue:02x}"));
        }
        if material.alpha_mode != AlphaMode::Opaque {
            words.push(format!("alpha {alpha_mode}"));
            words.extend((alpha < 1.0).then(|| format!("{:.0}% transparent", 100.0 * (1.0 - alpha))));
        }
        Ok((Llsd::map(entries), words.join(", ")))
    }

    fn file(&mut self, texture: TextureId, job: &mut Job<'_>) -> Result<Option<String>> {
        if !self.by_texture.contains_key(&texture) {
            let file = Portable::of(self.asset, texture, job.tally.budget, &mut job.notes)?.map(|file| {
                let add = || {
                    let name = &self.asset.images[file.image].name;
                    let uri = self.side_files.add_image(file.image.0, name, file.mime_type, &file.bytes);
                    percent_decode_str(&uri).decode_utf8_lossy().into_owned()
                };
                self.by_image.entry(file.image.0).or_insert_with(add).clone()
            });
            self.by_texture.insert(texture, file);
        }
        Ok(self.by_texture[&texture].clone())
    }
}

/// Adds the material of a face's entry to the job's Asset.
pub(super) fn read(stored: &Llsd, pictures: &mut Pictures<'_>, job: &mut Job<'_>) -> Result<MaterialId> {
    let mut texture = |key: &str| -> Result<Option<TextureUse>> {
        let Some(picture) = pictures.find(&[stored.get(key).text()], &[], job)? else { return Ok(None) };
        Ok(pictures.image(picture, job)?.map(|image| use_image(image, Extra::new(), &mut job.asset)))
    };
    let plain = Material { metallic: 0.0, ..Material::default() };
    let alpha_mode = ALPHA_MODES.iter().find(|row| row.1 == stored.get("alpha_mode").text());
    let material = Material {
        name: stored.get("name").text().to_owned(),
        base_color: stored
            .get("color")
            .numbers()
            .unwrap_or(plain.base_color)
            .map(|part| part.clamp(0.0, 1.0)),
        base_color_texture: texture("texture")?,
        normal_texture: texture("normal_map")?,
        alpha_mode: alpha_mode.map(|row| row.0).unwrap_or_default(),
        alpha_cutoff: stored.get("alpha_cutoff").number().unwrap_or(plain.alpha_cutoff).max(0.0),
        ..plain
    };
    Ok(add_material(material, &mut job.asset))
}
