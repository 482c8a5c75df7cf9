//! From the materials of older formats to glTF's.

use std::collections::HashMap;

use rcsf_scene::{
    Asset, Code, Extra, ImageId, Material, MaterialId, Sampler, SamplerId, Texture, TextureId, TextureUse,
    Wrap,
};
use serde_json::json;

use crate::job::Note;

pub(crate) const MAP_NOT_CARRIED: Note = Note(
    Code::lost("texture-not-carried"),
    "rcsf does not carry specular, height and other such maps, or upper layers, so these textures are left out",
);
pub(crate) const MADE_OPAQUE: Note = Note(
    Code::assumed("material-made-opaque"),
    "the file makes every material invisible, which is taken for an exporter's mistake in",
);

/// The colour of a surface with no material, or with a lost texture and no colour of its own.
pub(crate) const PLAIN_GREY: f64 = 0.6;
/// A colour this dark under a texture is a placeholder.
pub(crate) const PLACEHOLDER_BLACK: f64 = 0.05;
/// Below this opacity a surface cannot be seen, and above one less this it is solid.
pub(crate) const FAINT: f64 = 0.01;

/// A material that was added.
#[derive(Clone, Copy)]
pub(crate) struct Look {
    pub material: MaterialId,
    /// Whether the file gives it a colour texture, found or not.
    pub is_painted: bool,
}

/// What a surface is until its file says more. glTF's default is a metal, and other tools draw both sides of a face.
pub(crate) fn plain_material() -> Material {
    let base_color = [PLAIN_GREY, PLAIN_GREY, PLAIN_GREY, 1.0];
    Material { base_color, metallic: 0.0, double_sided: true, ..Material::default() }
}

pub(crate) fn add_material(material: Material, asset: &mut Asset) -> MaterialId {
    asset.materials.push(material);
    MaterialId(asset.materials.len() - 1)
}

/// The roughness whose highlight is as wide as that of a Blinn-Phong exponent.
pub(crate) fn roughness_of_exponent(exponent: f64) -> f64 {
    (2.0 / (exponent + 2.0)).sqrt().sqrt()
}

/// A use of a new texture that repeats `image`.
pub(crate) fn use_image(image: ImageId, extra: Extra, asset: &mut Asset) -> TextureUse {
    asset.textures.push(Texture { image: Some(image), ..Texture::default() });
    TextureUse { extra, ..TextureId(asset.textures.len() - 1).into() }
}

/// Adds one texture for each image and wrapping, and one sampler for each wrapping.
#[derive(Default)]
pub(crate) struct SharedTextures(HashMap<(ImageId, Option<SamplerId>), TextureId>);

impl SharedTextures {
    pub fn texture(&mut self, image: ImageId, wrap: [Wrap; 2], asset: &mut Asset) -> TextureId {
        let sampler = (wrap != [Wrap::Repeat; 2]).then(|| {
            let known = asset.samplers.iter().position(|sampler| sampler.wrap == wrap);
            SamplerId(known.unwrap_or_else(|| {
                asset.samplers.push(Sampler { wrap, ..Sampler::default() });
                asset.samplers.len() - 1
            }))
        });
        *self.0.entry((image, sampler)).or_insert_with(|| {
            asset.textures.push(Texture { image: Some(image), sampler, ..Texture::default() });
            TextureId(asset.textures.len() - 1)
        })
    }
}

/// A change of coordinates whose origin is the image's bottom left, as `KHR_texture_transform`. `angle` is in radians.
pub(crate) fn texture_transform(shift: [f64; 2], angle: f64, scale: [f64; 2]) -> Extra {
    // Where glTF's origin, which is (0, 1) in those coordinates, ends up.
    let offset = [shift[0] - scale[1] * angle.sin(), 1.0 - shift[1] - scale[1] * angle.cos()];
    let json = json!({ "offset": offset, "rotation": angle, "scale": scale });
    Extra::from_iter([("extensions".to_owned(), json!({ "KHR_texture_transform": json }))])
}
