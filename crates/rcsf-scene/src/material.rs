//! Materials in glTF's metallic-roughness terms, and images as their original bytes.

use std::borrow::Cow;
use std::sync::Arc;

use crate::{Asset, Extra, ImageId, SamplerId, TextureId};

/// How a surface looks. The default is glTF's: white, metallic and rough.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// May be empty.
    pub name: String,
    /// Linear RGBA, which multiplies the texture.
    pub base_color: [f64; 4],
    /// sRGB colour, with coverage in alpha.
    pub base_color_texture: Option<TextureUse>,
    /// From 0 to 1.
    pub metallic: f64,
    /// From 0 to 1.
    pub roughness: f64,
    /// Roughness in green, metalness in blue.
    pub metallic_roughness_texture: Option<TextureUse>,
    /// In tangent space.
    pub normal_texture: Option<TextureUse>,
    /// Occlusion in red.
    pub occlusion_texture: Option<TextureUse>,
    /// Linear RGB, which multiplies the texture.
    pub emissive: [f64; 3],
    /// sRGB colour.
    pub emissive_texture: Option<TextureUse>,
    /// What alpha does.
    pub alpha_mode: AlphaMode,
    /// With [`AlphaMode::Mask`], the least alpha that shows.
    pub alpha_cutoff: f64,
    /// Whether back faces show.
    pub double_sided: bool,
    /// Unread JSON, such as MToon. That of `pbrMetallicRoughness` is under that key.
    pub extra: Extra,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: [1.0; 4],
            base_color_texture: None,
            metallic: 1.0,
            roughness: 1.0,
            metallic_roughness_texture: None,
            normal_texture: None,
            occlusion_texture: None,
            emissive: [0.0; 3],
            emissive_texture: None,
            alpha_mode: AlphaMode::Opaque,
            alpha_cutoff: 0.5,
            double_sided: false,
            extra: Extra::new(),
        }
    }
}

impl Asset {
    /// Its materials for a reader that does not know `KHR_materials_pbrSpecularGlossiness`, in which older files
    /// keep their only colour.
    pub fn materials_with_diffuse(&self) -> Cow<'_, [Material]> {
        let mut materials = Cow::Borrowed(&self.materials[..]);
        for (index, own) in self.materials.iter().enumerate() {
            own.with_diffuse(self.textures.len()).inspect(|plain| materials.to_mut()[index] = plain.clone());
        }
        materials
    }
}

impl Material {
    /// The same with the colour of `KHR_materials_pbrSpecularGlossiness` as its base, if it has that.
    pub fn with_diffuse(&self, textures: usize) -> Option<Self> {
        let old = self.extra.get("extensions")?.get("KHR_materials_pbrSpecularGlossiness")?;
        let (texture, number) =
            (&old["diffuseTexture"], |json: &serde_json::Value| json.as_f64().unwrap_or(1.0));
        let used =
            texture["index"].as_u64().filter(|&index| index < textures as u64).map(|index| TextureUse {
                texture: TextureId(index as usize),
                uv_set: texture["texCoord"].as_u64().unwrap_or(0) as usize,
                extra: Extra::from_iter(
                    texture.get("extensions").map(|json| ("extensions".to_owned(), json.clone())),
                ),
            });
        Some(Self {
            base_color: std::array::from_fn(|channel| number(&old["diffuseFactor"][channel])),
            base_color_texture: used,
            metallic: 0.0,
            roughness: 1.0 - number(&old["glossinessFactor"]).clamp(0.0, 1.0),
            ..self.clone()
        })
    }

    /// The places for its textures, in the order of [`Material::textures`].
    pub fn texture_slots(&mut self) -> [&mut Option<TextureUse>; 5] {
        [
            &mut self.base_color_texture,
            &mut self.metallic_roughness_texture,
            &mut self.normal_texture,
            &mut self.occlusion_texture,
            &mut self.emissive_texture,
        ]
    }

    /// The textures in its typed slots.
    pub fn textures(&self) -> impl Iterator<Item = &TextureUse> {
        [
            &self.base_color_texture,
            &self.metallic_roughness_texture,
            &self.normal_texture,
            &self.occlusion_texture,
            &self.emissive_texture,
        ]
        .into_iter()
        .flatten()
    }
}

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// Cuts holes.
    Mask,
    /// Lets what is behind show through.
    Blend,
}

/// A material's use of a texture.
#[derive(Clone, Debug, PartialEq)]
pub struct TextureUse {
    /// Which texture.
    pub texture: TextureId,
    /// Index into [`Vertices::uvs`](crate::Vertices::uvs).
    pub uv_set: usize,
    /// Unread JSON: a normal map's `scale`, `KHR_texture_transform` and so on.
    pub extra: Extra,
}

impl From<TextureId> for TextureUse {
    fn from(texture: TextureId) -> Self {
        Self { texture, uv_set: 0, extra: Extra::new() }
    }
}

/// An image and the way to look it up.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texture {
    /// May be empty.
    pub name: String,
    /// `None` where only an extension, such as `EXT_texture_webp`, names the image.
    pub image: Option<ImageId>,
    /// `None` repeats the image both ways.
    pub sampler: Option<SamplerId>,
    /// Unread JSON.
    pub extra: Extra,
}

/// What lies beyond an image's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The edge's colour.
    Clamp,
}

/// A way to look up an image.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sampler {
    /// Across, then down.
    pub wrap: [Wrap; 2],
    /// Unread JSON: filters and name.
    pub extra: Extra,
}

/// An encoded picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// May be empty.
    pub name: String,
    /// The picture, or where it should have been.
    pub data: ImageData,
    /// Unread JSON.
    pub extra: Extra,
}

/// The content of an [`Image`].
#[derive(Clone, Debug, PartialEq)]
pub enum ImageData {
    /// The bytes of an image file.
    Encoded {
        /// Such as `image/png`.
        mime_type: String,
        /// The whole file.
        bytes: Arc<Vec<u8>>,
    },
    /// A glTF side file that was not found. The link is kept, so that the user can still supply it.
    Missing {
        /// As the file wrote it.
        uri: String,
    },
}

/// One sRGB channel, from 0 to 1, as linear light.
#[inline]
pub fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// The inverse of [`srgb_to_linear`].
pub fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(2.4_f32.recip()) - 0.055 }
}
