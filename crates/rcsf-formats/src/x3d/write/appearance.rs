//! Materials as X3D 4's physical and unlit ones, with their images beside the file.

use std::collections::HashMap;

use glam::{Affine2, Vec2, Vec4};
use rcsf_scene::{
    AlphaMode, Asset, ImageData, ImageId, Material, MaterialId, TextureUse, Wrap, linear_to_srgb,
};

use super::OWN_PREFIX;
use super::skin::NOT_WRITTEN;
use crate::export::xml::{Xml, numbers};
use crate::export::{SideFiles, extension_names, mapping, wrap_of};
use crate::job::Notes;

const UNLIT: &str = "KHR_materials_unlit";

/// What a material asks of the shapes that use it.
#[derive(Clone, Copy, Default)]
pub(super) struct Look {
    pub double_sided: bool,
    /// The one set of texture coordinates that is written, with `uv_transform` applied.
    pub uv_set: usize,
    uv_transform: Affine2,
    /// Browsers take the colours of an unlit material as sRGB.
    is_unlit: bool,
}

pub(super) struct Appearances<'a> {
    asset: &'a Asset,
    /// Each material's `DEF`.
    names: &'a [String],
    pub side_files: SideFiles,
    written: HashMap<MaterialId, Look>,
    urls: HashMap<ImageId, String>,
    /// The `DEF` of each list that was written, by its address and what was done to it.
    lists: HashMap<(usize, [u32; 6]), String>,
}

impl<'a> Appearances<'a> {
    pub fn new(asset: &'a Asset, names: &'a [String], side_files: SideFiles) -> Self {
        let (written, urls, lists) = Default::default();
        Self { asset, names, side_files, written, urls, lists }
    }

    pub fn write(&mut self, id: Option<MaterialId>, xml: &mut Xml, notes: &mut Notes) -> Look {
        let Some(id) = id else {
            // Without a material, X3D draws a shape unlit and white.
            xml.open("Appearance", &[]).empty("Material", &[]).close();
            return Look::default();
        };
        let (material, name) = (&self.asset.materials[id], self.names[id].as_str());
        if let Some(&look) = self.written.get(&id) {
            xml.empty("Appearance", &[("USE", name)]);
            return look;
        }
        let extensions = || extension_names(&material.extra);
        extensions().filter(|key| *key != UNLIT).for_each(|key| notes.add(NOT_WRITTEN, key));
        let (uv_set, uv_transform) = material.textures().next().map(mapping).unwrap_or_default();
        let is_unlit = extensions().any(|key| key == UNLIT);
        let look = Look { double_sided: material.double_sided, uv_set, uv_transform, is_unlit };

        let mode = match material.alpha_mode {
            AlphaMode::Opaque => "OPAQUE",
            AlphaMode::Mask => "MASK",
            AlphaMode::Blend => "BLEND",
        };
        xml.open(
            "Appearance",
            &[("DEF", name), ("alphaMode", mode), ("alphaCutoff", &shares(&[material.alpha_cutoff]))],
        );
        for (role, used) in open_material(material, is_unlit, xml) {
            if mapping(used) != (uv_set, uv_transform) {
                notes
                    .add(NOT_WRITTEN, format!("the {role} of {name}, which has its own texture coordinates"));
            } else if !self.write_texture(role, used, xml) {
                notes.add(NOT_WRITTEN, format!("the {role} of {name}, which only an extension names"));
            }
        }
        xml.close().close();
        self.written.insert(id, look);
        look
    }

    /// Returns whether it has an image.
    fn write_texture(&mut self, role: &str, used: &TextureUse, xml: &mut Xml) -> bool {
        let texture = &self.asset.textures[used.texture];
        let extensions = texture.extra.get("extensions").and_then(|json| json.as_object());
        let other =
            || extensions?.values().find_map(|json| Some(ImageId(json.get("source")?.as_u64()? as usize)));
        let Some(id) = texture.image.or_else(other).filter(|id| id.0 < self.asset.images.len()) else {
            return false;
        };
        let image = &self.asset.images[id];
        let url = self.urls.entry(id).or_insert_with(|| match &image.data {
            ImageData::Encoded { mime_type, bytes } => {
                self.side_files.add_image(id.0, &image.name, mime_type, bytes)
            }
            ImageData::Missing { uri } => uri.replace('"', "%22").replace('\\', "/"),
        });
        let wrap = wrap_of(self.asset, used);
        let [across, down] = wrap.map(|wrap| if wrap == Wrap::Clamp { "false" } else { "true" });
        let url = format!("\"{url}\"");
        xml.open(
            "ImageTexture",
            &[("containerField", role), ("url", &url), ("repeatS", across), ("repeatT", down)],
        );
        if wrap.contains(&Wrap::Mirror) {
            let [across, down] = wrap.map(|wrap| match wrap {
                Wrap::Repeat => "REPEAT",
                Wrap::Mirror => "MIRRORED_REPEAT",
                Wrap::Clamp => "CLAMP_TO_EDGE",
            });
            xml.empty("TextureProperties", &[("boundaryModeS", across), ("boundaryModeT", down)]);
        }
        xml.close();
        true
    }

    pub fn write_uvs(&mut self, uvs: &[Vec2], look: Look, xml: &mut Xml) {
        let key = (uvs.as_ptr().addr(), look.uv_transform.to_cols_array().map(f32::to_bits));
        let placed = uvs.iter().map(|&uv| look.uv_transform.transform_point2(uv));
        self.write_list(key, ("TextureCoordinate", "point"), placed.flat_map(|uv| [uv.x, 1.0 - uv.y]), xml);
    }

    pub fn write_colors(&mut self, colors: &[Vec4], look: Look, xml: &mut Xml) {
        let key = (colors.as_ptr().addr(), [u32::from(look.is_unlit); 6]);
        let shown = |color: Vec4| {
            if look.is_unlit { color.truncate().map(linear_to_srgb).extend(color.w) } else { color }
        };
        let values = colors.iter().flat_map(|&color| shown(color).clamp(Vec4::ZERO, Vec4::ONE).to_array());
        self.write_list(key, ("ColorRGBA", "color"), values, xml);
    }

    /// Many primitives may share one list, which is written once.
    fn write_list(
        &mut self,
        key: (usize, [u32; 6]),
        (kind, field): (&'static str, &str),
        values: impl Iterator<Item = f32>,
        xml: &mut Xml,
    ) {
        if let Some(id) = self.lists.get(&key) {
            xml.empty(kind, &[("USE", id)]);
        } else {
            let id = format!("{OWN_PREFIX}list{}", self.lists.len());
            xml.empty(kind, &[("DEF", &id), (field, &numbers(values))]);
            self.lists.insert(key, id);
        }
    }
}

/// Opens the material's element, and returns the textures that belong in it.
fn open_material<'m>(
    material: &'m Material,
    is_unlit: bool,
    xml: &mut Xml,
) -> Vec<(&'static str, &'m TextureUse)> {
    let [red, green, blue, alpha] = material.base_color;
    let transparency = shares(&[1.0 - alpha]);
    let textures = if is_unlit {
        let color = shares(&[red, green, blue].map(|part| f64::from(linear_to_srgb(part as f32))));
        xml.open("UnlitMaterial", &[("emissiveColor", &color), ("transparency", &transparency)]);
        vec![("emissiveTexture", &material.base_color_texture)]
    } else {
        let strength = |used: &Option<TextureUse>, key: &str| {
            used.as_ref().and_then(|used| used.extra.get(key)?.as_f64()).unwrap_or(1.0)
        };
        xml.open(
            "PhysicalMaterial",
            &[
                ("baseColor", &shares(&[red, green, blue])),
                ("transparency", &transparency),
                ("metallic", &shares(&[material.metallic])),
                ("roughness", &shares(&[material.roughness])),
                ("emissiveColor", &shares(&material.emissive)),
                ("normalScale", &numbers([strength(&material.normal_texture, "scale").max(0.0)])),
                ("occlusionStrength", &shares(&[strength(&material.occlusion_texture, "strength")])),
            ],
        );
        vec![
            ("baseTexture", &material.base_color_texture),
            ("emissiveTexture", &material.emissive_texture),
            ("metallicRoughnessTexture", &material.metallic_roughness_texture),
            ("normalTexture", &material.normal_texture),
            ("occlusionTexture", &material.occlusion_texture),
        ]
    };
    textures.into_iter().filter_map(|(role, used)| Some((role, used.as_ref()?))).collect()
}

/// Numbers from 0 to 1.
fn shares(values: &[f64]) -> String {
    numbers(values.iter().map(|value| value.clamp(0.0, 1.0) as f32))
}
