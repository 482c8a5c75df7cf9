//! Materials, textures, samplers and images.

use std::collections::HashMap;
use std::sync::Arc;

use rcsf_scene::{AlphaMode, Asset, Code, ImageData, Material, Sampler, Texture, TextureUse, Wrap};
use serde_json::{Value, json};

use super::binary::{Binary, Usage};
use super::came_from_gltf;
use super::item::Item;
use crate::export::SideFiles;
use crate::gltf::codes::{ALPHA_MODES, WRAPS};
use crate::gltf::extensions::WEBP;
use crate::gltf::json::Fields;
use crate::gltf::repair::{Repair, Repairs};

pub(super) const CLAMPED: Repair = Repair(
    Code::changed("colours-clamped"),
    "colours and material factors outside 0 to 1 were brought within it",
);

pub(super) fn materials(asset: &Asset, repairs: &mut Repairs) -> Vec<Item> {
    let as_is = came_from_gltf(asset);
    let mut factor = |value: f64| {
        let within = if value.is_nan() { 0.0 } else { value.clamp(0.0, 1.0) };
        repairs.count(&CLAMPED, usize::from(!as_is && within != value));
        if as_is { value } else { within }
    };
    asset.materials.iter().map(|each| material(each, as_is, &mut factor)).collect()
}

fn material(material: &Material, as_is: bool, mut factor: impl FnMut(f64) -> f64) -> Item {
    let usual = Material::default();
    let pbr = Item::default()
        .unless("baseColorFactor", material.base_color.map(&mut factor), usual.base_color)
        .maybe("baseColorTexture", texture_use(&material.base_color_texture))
        .unless("metallicFactor", factor(material.metallic), usual.metallic)
        .unless("roughnessFactor", factor(material.roughness), usual.roughness)
        .maybe("metallicRoughnessTexture", texture_use(&material.metallic_roughness_texture))
        .merge(material.extra.object("pbrMetallicRoughness"), &[]);
    let has_cutoff = as_is || material.alpha_mode == AlphaMode::Mask;
    let cutoff = if has_cutoff { factor(material.alpha_cutoff) } else { usual.alpha_cutoff };
    Item::named(&material.name)
        .with("pbrMetallicRoughness", pbr)
        .maybe("normalTexture", texture_use(&material.normal_texture))
        .maybe("occlusionTexture", texture_use(&material.occlusion_texture))
        .unless("emissiveFactor", material.emissive.map(&mut factor), usual.emissive)
        .maybe("emissiveTexture", texture_use(&material.emissive_texture))
        .unless("alphaMode", ALPHA_MODES[material.alpha_mode as usize].1, "OPAQUE")
        .unless("alphaCutoff", cutoff, usual.alpha_cutoff)
        .unless("doubleSided", material.double_sided, false)
        .and_unread(&material.extra)
}

fn texture_use(used: &Option<TextureUse>) -> Option<Item> {
    let used = used.as_ref()?;
    Some(
        Item::default()
            .with("index", used.texture.0)
            .unless("texCoord", used.uv_set, 0)
            .and_unread(&used.extra),
    )
}

/// Whether a texture from another format shows a WebP image, which glTF allows only through an extension.
pub(super) fn needs_webp(asset: &Asset, texture: &Texture) -> bool {
    let data = texture.image.map(|image| &asset.images[image].data);
    matches!(data, Some(ImageData::Encoded { mime_type, .. }) if mime_type == "image/webp")
        && !came_from_gltf(asset)
}

pub(super) fn textures(asset: &Asset) -> impl Iterator<Item = Item> {
    asset.textures.iter().map(|texture| {
        let item = Item::named(&texture.name).maybe("sampler", texture.sampler.map(|sampler| sampler.0));
        let source = texture.image.map(|image| image.0);
        let item = if needs_webp(asset, texture) {
            let extensions = Item::default().with(WEBP, json!({ "source": source }));
            item.with("extensions", extensions.merge(texture.extra.object("extensions"), &[]))
        } else {
            item.maybe("source", source)
        };
        item.and_unread(&texture.extra)
    })
}

pub(super) fn sampler(sampler: &Sampler) -> Item {
    let [across, down, usual] =
        [sampler.wrap[0], sampler.wrap[1], Wrap::Repeat].map(|wrap| WRAPS[wrap as usize].1);
    Item::default().unless("wrapS", across, usual).unless("wrapT", down, usual).and_unread(&sampler.extra)
}

/// Without `side_files`, the images go in the buffer. Bytes that several images share are stored once.
pub(super) fn images<'a>(
    asset: &'a Asset,
    binary: &mut Binary<'a>,
    mut side_files: Option<&mut SideFiles>,
) -> Vec<Item> {
    let mut stored: HashMap<_, (&str, Value)> = HashMap::new();
    let images = asset.images.iter().enumerate().map(|(index, image)| {
        let item = match &image.data {
            ImageData::Missing { uri } => Item::named(&image.name).unless("uri", uri.as_str(), ""),
            ImageData::Encoded { mime_type, bytes } => {
                let (key, place) =
                    stored.entry(Arc::as_ptr(bytes)).or_insert_with(|| match &mut side_files {
                        Some(files) => ("uri", files.add_image(index, &image.name, mime_type, bytes).into()),
                        None => (
                            "bufferView",
                            binary.view(bytes.as_slice().into(), Usage::Other, Some(&image.extra)).into(),
                        ),
                    });
                Item::named(&image.name).with("mimeType", mime_type.as_str()).with(*key, place.clone())
            }
        };
        item.merge(Some(&image.extra), &["bufferView"])
    });
    images.collect()
}
