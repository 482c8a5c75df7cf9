//! Appearances as materials: Phong, physical and unlit ones, and their textures.

use std::collections::HashMap;

use base64::Engine;
use glam::{Affine2, DVec2, Vec2};
use rcsf_scene::{
    AlphaMode, Extra, Material, MaterialId, Result, Sampler, SamplerId, Texture, TextureId, TextureUse, Wrap,
    srgb_to_linear,
};
use serde_json::json;

use super::NOT_READ;
use super::element::{Element, Key};
use crate::Resolver;
use crate::import::materials::{add_material, roughness_of_exponent};
use crate::job::Job;
use crate::pictures::{Picture, Pictures};

const MATERIALS: [&str; 4] = ["Material", "PhysicalMaterial", "UnlitMaterial", "TwoSidedMaterial"];

/// X3D's `shininess` of one is this Phong exponent.
const FULL_SHINE: f64 = 128.0;

/// What an appearance means for a shape.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub material: MaterialId,
    pub is_textured: bool,
    /// Whether the shape's colours are linear. Browsers show those of the older materials as they are, so as sRGB.
    pub is_linear: bool,
    /// From the shape's texture coordinates to ours.
    pub uv_transform: Affine2,
}

/// What a shape's geometry adds to its appearance.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Surface {
    pub double_sided: bool,
    pub has_colors: bool,
}

pub(super) struct Appearances<'a> {
    pictures: Pictures<'a>,
    found: HashMap<Key, Option<Picture>>,
    textures: HashMap<Key, TextureId>,
    /// Files repeat one material for each segment, so equal ones are merged, by their debug text.
    materials: HashMap<String, MaterialId>,
}

impl<'a> Appearances<'a> {
    pub fn new(side_files: &'a dyn Resolver) -> Self {
        let (found, textures, materials) = Default::default();
        Self { pictures: Pictures::new(side_files), found, textures, materials }
    }

    pub fn look(&mut self, shape: Element<'_>, surface: Surface, job: &mut Job<'_>) -> Result<Look> {
        let appearance = shape.child(&["Appearance"])?;
        let parts = appearance.map_or(Ok(Vec::new()), Element::children)?;
        let source = parts
            .iter()
            .copied()
            .find(|part| MATERIALS.contains(&part.kind()) && part.role != "backMaterial");
        let mut material = source.map_or(Ok(Material { metallic: 0.0, ..Material::default() }), factors)?;
        material.double_sided = surface.double_sided;
        let named = source.into_iter().chain(appearance).find(|element| !element.name().is_empty());
        material.name = named.map_or(Ok(String::new()), Element::owned_name)?;
        let kind = source.map_or("", Element::kind);

        let maps = source.map_or(Ok(Vec::new()), Element::children)?;
        let map = |roles: &[&str]| maps.iter().copied().find(|map| roles.contains(&map.role));
        let own_base = map(if kind == "UnlitMaterial" {
            &["emissiveTexture"]
        } else {
            &["baseTexture", "diffuseTexture"]
        });
        let base = own_base.or(parts.iter().copied().find(|part| part.kind().ends_with("Texture")));
        material.base_color_texture = self.texture(base, job)?;
        material.metallic_roughness_texture = self.texture(map(&["metallicRoughnessTexture"]), job)?;
        material.normal_texture = self.texture(map(&["normalTexture"]), job)?;
        material.occlusion_texture = self.texture(map(&["occlusionTexture"]), job)?;
        material.emissive_texture =
            self.texture(map(&["emissiveTexture"]).filter(|_| kind != "UnlitMaterial"), job)?;
        let strengths = [
            (&mut material.normal_texture, "normalScale", "scale"),
            (&mut material.occlusion_texture, "occlusionStrength", "strength"),
        ];
        for (used, field, key) in strengths {
            let strength = source.map_or(Ok(1.0), |source| source.number(field, 1.0))?;
            used.iter_mut()
                .filter(|_| strength != 1.0)
                .for_each(|used| drop(used.extra.insert(key.into(), json!(strength))));
        }
        let is_linear = kind == "PhysicalMaterial";
        // Vertex colours stand in for the diffuse colour, and before version 4 so did a texture.
        if (surface.has_colors && !is_linear)
            || (material.base_color_texture.is_some() && !shape.file.is_version_4)
        {
            material.base_color[..3].fill(1.0);
        }
        material.alpha_cutoff = appearance.map_or(Ok(0.5), |it| it.number("alphaCutoff", 0.5))?.max(0.0);
        material.alpha_mode = match appearance.and_then(|it| it.text("alphaMode")) {
            Some("OPAQUE") => AlphaMode::Opaque,
            Some("MASK") => AlphaMode::Mask,
            Some("BLEND") => AlphaMode::Blend,
            _ if material.base_color[3] < 1.0 => AlphaMode::Blend,
            _ => self.own_alpha(base, job)?,
        };

        let placement = parts.iter().copied().find(|part| part.kind() == "TextureTransform");
        let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
        let uv_transform = flip * placement.map_or(Ok(Affine2::IDENTITY), texture_transform)?;
        let is_textured = material.textures().next().is_some();
        let material = *self
            .materials
            .entry(format!("{material:?}"))
            .or_insert_with(|| add_material(material, &mut job.asset));
        Ok(Look { material, is_textured, is_linear, uv_transform })
    }

    fn picture(&mut self, texture: Element<'_>, job: &mut Job<'_>) -> Result<Option<Picture>> {
        if let Some(&known) = self.found.get(&texture.key()) {
            return Ok(known);
        }
        let urls = texture.strings("url")?;
        let data = urls.iter().find_map(|url| url.strip_prefix("data:")?.split_once(";base64,"));
        let embedded = data.and_then(|(_, data)| base64::prelude::BASE64_STANDARD.decode(data).ok());
        let links = urls.iter().filter(|url| !url.starts_with("data:"));
        let paths: Vec<_> =
            links.map(|url| percent_encoding::percent_decode_str(url).decode_utf8_lossy()).collect();
        let paths: Vec<&str> = paths.iter().map(AsRef::as_ref).collect();
        let picture = self.pictures.find(&paths, &embedded.unwrap_or_default(), job)?;
        self.found.insert(texture.key(), picture);
        Ok(picture)
    }

    fn texture(&mut self, element: Option<Element<'_>>, job: &mut Job<'_>) -> Result<Option<TextureUse>> {
        let Some(element) = element else { return Ok(None) };
        if element.kind() != "ImageTexture" {
            job.notes.add(NOT_READ, element.kind());
            return Ok(None);
        }
        if let Some(&known) = self.textures.get(&element.key()) {
            return Ok(Some(known.into()));
        }
        let Some(picture) = self.picture(element, job)? else { return Ok(None) };
        let Some(image) = self.pictures.image(picture, job)? else { return Ok(None) };
        let properties = element.child(&["TextureProperties"])?;
        let wrap =
            [("repeatS", "boundaryModeS"), ("repeatT", "boundaryModeT")].map(
                |(repeat, mode)| match properties.map(|properties| properties.text(mode).unwrap_or("REPEAT"))
                {
                    Some("MIRRORED_REPEAT") => Wrap::Mirror,
                    Some("REPEAT") => Wrap::Repeat,
                    None if element.flag(repeat, true) => Wrap::Repeat,
                    _ => Wrap::Clamp,
                },
            );
        let sampler = (wrap != [Wrap::Repeat; 2]).then(|| {
            job.asset.samplers.push(Sampler { wrap, ..Sampler::default() });
            SamplerId(job.asset.samplers.len() - 1)
        });
        let id = TextureId(job.asset.textures.len());
        job.asset.textures.push(Texture { image: Some(image), sampler, ..Texture::default() });
        self.textures.insert(element.key(), id);
        Ok(Some(id.into()))
    }

    /// The mode that suits a texture's alpha channel, which X3D uses unless told otherwise.
    fn own_alpha(&mut self, texture: Option<Element<'_>>, job: &mut Job<'_>) -> Result<AlphaMode> {
        let Some(&Some(picture)) = texture.and_then(|texture| self.found.get(&texture.key())) else {
            return Ok(AlphaMode::Opaque);
        };
        Ok(self.pictures.with_opacity(Some(picture), picture, job)?.map_or(AlphaMode::Opaque, |made| made.1))
    }
}

/// A material's numbers, without its textures.
fn factors(source: Element<'_>) -> Result<Material> {
    let share = |field: &str, default: f64| source.number(field, default).map(|value| value.clamp(0.0, 1.0));
    let color = |field: &str, default: f64| {
        source.tuple(field, [default; 3]).map(|rgb| rgb.map(|c| c.clamp(0.0, 1.0)))
    };
    let shown = |field: &str, default: f64| {
        color(field, default).map(|rgb| rgb.map(|c| f64::from(srgb_to_linear(c as f32))))
    };
    let mut material = Material { metallic: 0.0, ..Material::default() };
    let [red, green, blue] = match source.kind() {
        "PhysicalMaterial" => {
            (material.metallic, material.roughness) = (share("metallic", 1.0)?, share("roughness", 1.0)?);
            material.emissive = color("emissiveColor", 0.0)?;
            color("baseColor", 1.0)?
        }
        "UnlitMaterial" => {
            material.extra =
                Extra::from_iter([("extensions".to_owned(), json!({ "KHR_materials_unlit": {} }))]);
            shown("emissiveColor", 1.0)?
        }
        _ => {
            if color("specularColor", 0.0)? != [0.0; 3] {
                material.roughness = roughness_of_exponent(FULL_SHINE * share("shininess", 0.2)?);
            }
            material.emissive = shown("emissiveColor", 0.0)?;
            shown("diffuseColor", 0.8)?
        }
    };
    material.base_color = [red, green, blue, 1.0 - share("transparency", 0.0)?];
    Ok(material)
}

/// Unlike a `Transform`, it translates first and scales last, and its `center` has the opposite sign.
fn texture_transform(element: Element<'_>) -> Result<Affine2> {
    let pair = |field: &str, default: f64| {
        element.tuple(field, [default; 2]).map(|pair| DVec2::from(pair).as_vec2())
    };
    let (center, angle) = (pair("center", 0.0)?, element.number("rotation", 0.0)? * element.file.radians);
    Ok(Affine2::from_translation(-center)
        * Affine2::from_scale(pair("scale", 1.0)?)
        * Affine2::from_angle(angle as f32)
        * Affine2::from_translation(center + pair("translation", 0.0)?))
}
