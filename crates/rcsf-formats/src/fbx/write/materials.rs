//! Materials as Phong, the richest shader that every importer knows.

use std::collections::HashMap;

use glam::{DVec3, DVec4};
use rcsf_scene::{AlphaMode, Asset, Code, Material, MaterialId, Result};

use super::document::{Document, Id};
use super::mend_name;
use super::record::{COLOR, DOUBLE, NUMBER, Record, TEXT, VECTOR, property};
use super::textures::{Alpha, Textures, Treatment};
use crate::export::{extension_names, legal_names};
use crate::fbx::material::USUAL_ROUGHNESS;
use crate::import::materials::plain_material;
use crate::job::{Job, Note, Notes};

pub(super) const SIMPLIFIED: Note =
    Note(Code::lost("fbx-material-simplified"), "FBX's Phong material has no place for");

/// FBX's usual highlight, whose product is near the 4% that a non-metal reflects.
const SPECULAR_GREY: f64 = 0.2;
const SPECULAR_FACTOR: f64 = 0.25;
/// A smoother surface would have an exponent above the thousand or so that tools allow.
const LEAST_ROUGHNESS: f64 = 0.21;

/// The materials of one file, each added when it is first worn.
pub(super) struct Materials<'a> {
    asset: &'a Asset,
    /// For each material, and last for the faces that have none.
    names: Vec<String>,
    textures: Textures<'a>,
    added: HashMap<Option<MaterialId>, Id>,
}

/// What is left for a material's numbers to say, beside its textures.
struct Plain {
    diffuse: DVec3,
    opacity: f64,
    emissive: DVec3,
    emissive_factor: f64,
}

impl<'a> Materials<'a> {
    pub fn new(asset: &'a Asset, file_name: &str, notes: &mut Notes) -> Self {
        let names = asset.materials.iter().map(|material| material.name.as_str()).chain([""]);
        let names = legal_names(names, "material", mend_name, notes);
        Self { asset, names, textures: Textures::new(asset, file_name), added: HashMap::new() }
    }

    pub fn id(&mut self, id: Option<MaterialId>, document: &mut Document, job: &mut Job<'_>) -> Result<Id> {
        if let Some(&known) = self.added.get(&id) {
            return Ok(known);
        }
        let bare = plain_material();
        let material = id.map_or(&bare, |id| &self.asset.materials[id]);
        note_omissions(material, &mut job.notes);
        let (plain, links) = self.paint(material, document, job)?;
        let name = &self.names[id.map_or(self.asset.materials.len(), |id| id.0)];
        let added = document.add(["Material", "Material", ""], name, |record| {
            (record.field("Version", 102).field("ShadingModel", "phong").field("MultiLayer", 0))
                .properties(properties(material, &plain))
        });
        for (property, texture) in links {
            document.connect_to_property(texture, added, property);
        }
        Ok(*self.added.entry(id).or_insert(added))
    }

    /// Adds the textures, and gives the property that each is for. In FBX a texture replaces its property's colour, where
    /// glTF multiplies the two, so the colour goes into the picture.
    fn paint(
        &mut self,
        material: &Material,
        document: &mut Document,
        job: &mut Job<'_>,
    ) -> Result<(Plain, Vec<(&'static str, Id)>)> {
        let color = DVec4::from(material.base_color).clamp(DVec4::ZERO, DVec4::ONE);
        let (alpha, opacity) = match material.alpha_mode {
            AlphaMode::Opaque => (Alpha::Dropped, 1.0),
            AlphaMode::Blend => (Alpha::Scaled(color.w), color.w),
            AlphaMode::Mask => {
                (Alpha::Cut(material.alpha_cutoff / color.w), f64::from(color.w >= material.alpha_cutoff))
            }
        };
        let glow = DVec3::from(material.emissive).max(DVec3::ZERO);
        let mut plain = Plain { diffuse: color.truncate(), opacity, emissive: glow, emissive_factor: 1.0 };
        let mut links = Vec::new();

        let treatment = Treatment { tint: plain.diffuse, alpha };
        if let Some(maps) =
            self.textures.add(material.base_color_texture.as_ref(), treatment, document, job)?
        {
            plain.diffuse = DVec3::ONE;
            links.push(("DiffuseColor", maps.color));
            if let Some(opacity) = maps.opacity {
                plain.opacity = 1.0;
                links.push(("TransparentColor", opacity));
            }
        }
        let strength = glow.max_element();
        let glowing = material.emissive_texture.as_ref().filter(|_| strength > 0.0);
        let treatment = Treatment { tint: glow / strength, alpha: Alpha::Unused };
        if let Some(maps) = self.textures.add(glowing, treatment, document, job)? {
            (plain.emissive, plain.emissive_factor) = (DVec3::ONE, strength);
            links.push(("EmissiveColor", maps.color));
        } else if glowing.is_some() {
            // Without the picture that confines it, the glow would cover the whole surface.
            plain.emissive = DVec3::ZERO;
        }
        let treatment = Treatment { tint: DVec3::ONE, alpha: Alpha::Unused };
        let normals = self.textures.add(material.normal_texture.as_ref(), treatment, document, job)?;
        links.extend(normals.map(|maps| ("NormalMap", maps.color)));
        Ok((plain, links))
    }
}

fn note_omissions(material: &Material, notes: &mut Notes) {
    let maps = [
        (&material.metallic_roughness_texture, "metallic-roughness maps"),
        (&material.occlusion_texture, "occlusion maps"),
    ];
    maps.iter().filter(|map| map.0.is_some()).for_each(|map| notes.add(SIMPLIFIED, map.1));
    extension_names(&material.extra).for_each(|name| notes.add(SIMPLIFIED, name));
}

fn properties(material: &Material, plain: &Plain) -> Vec<Record> {
    // The numbers that multiply a lost map are usually one, and say nothing of the surface.
    let (metallic, roughness) = match material.metallic_roughness_texture {
        Some(_) => (0.0, material.roughness.min(USUAL_ROUGHNESS)),
        None => (material.metallic, material.roughness),
    };
    let roughness = roughness.clamp(0.0, 1.0);
    let bump = material.normal_texture.as_ref().and_then(|used| used.extra.get("scale")?.as_f64());
    let clear = 1.0 - plain.opacity;
    vec![
        property("ShadingModel", TEXT).value("Phong"),
        property("EmissiveColor", COLOR).vector(plain.emissive),
        property("EmissiveFactor", NUMBER).value(plain.emissive_factor),
        property("AmbientColor", COLOR).vector(DVec3::ZERO),
        property("DiffuseColor", COLOR).vector(plain.diffuse),
        property("DiffuseFactor", NUMBER).value(1.0),
        property("NormalMap", VECTOR).vector(DVec3::ZERO),
        property("BumpFactor", DOUBLE).value(bump.unwrap_or(1.0)),
        // Importers read the colour, the factor, their product or the opacity. Each of these but the colour of a
        // see-through surface gives the same answer, and that is read only when the factor is zero or one.
        property("TransparentColor", COLOR).vector(DVec3::splat(f64::from(clear > 0.0))),
        property("TransparencyFactor", NUMBER).value(clear),
        property("Opacity", DOUBLE).value(plain.opacity),
        property("SpecularColor", COLOR).vector(DVec3::splat(SPECULAR_GREY)),
        property("SpecularFactor", NUMBER).value(SPECULAR_FACTOR),
        // The Blinn-Phong exponent whose highlight is as wide.
        property("ShininessExponent", NUMBER).value(2.0 / roughness.max(LEAST_ROUGHNESS).powi(4) - 2.0),
        // Blender takes its roughness and metalness from these two.
        property("Shininess", DOUBLE).value((10.0 * (1.0 - roughness)).powi(2)),
        property("ReflectionFactor", NUMBER).value(metallic),
    ]
}
