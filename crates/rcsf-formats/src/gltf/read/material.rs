//! Materials, textures, samplers and images.

use std::sync::Arc;

use rcsf_scene::{
    Asset, Code, Extra, Image, ImageData, ImageId, Material, Report, Result, Sampler, SamplerId, Texture,
    TextureId, TextureUse, Wrap,
};

use super::storage::{Storage, data_uri};
use crate::gltf::codes::{ALPHA_MODES, WRAPS};
use crate::gltf::json::{Fields, each, nest};
use crate::gltf::repair::Repairs;

const TEXTURE_MISSING: Code = Code::warning("texture-missing");
/// More names than this would bury the rest of the report.
const MOST_NAMED: usize = 8;

/// The start of a KTX 2 file, which the `image` crate does not know.
const KTX2_MAGIC: &[u8] = b"\xABKTX 20\xBB";

pub(super) fn material(mut json: Extra, asset: &Asset, repairs: &mut Repairs) -> Result<Material> {
    let mut texture = |json: &mut Extra, key: &str| -> Result<Option<TextureUse>> {
        let Some(mut extra) = json.take_object(key)? else { return Ok(None) };
        let texture = repairs.existing(extra.take_whole("index")?, asset.textures.len()).map(TextureId);
        let uv_set = extra.take_whole("texCoord")?.unwrap_or(0);
        Ok(texture.map(|texture| TextureUse { texture, uv_set, extra }))
    };
    let usual = Material::default();
    let mut pbr = json.take_object("pbrMetallicRoughness")?.unwrap_or_default();
    let alpha_mode = json.take_text("alphaMode");
    let mut material = Material {
        name: json.take_text("name"),
        base_color: pbr.take_array("baseColorFactor")?.unwrap_or(usual.base_color),
        base_color_texture: texture(&mut pbr, "baseColorTexture")?,
        metallic: pbr.take_number("metallicFactor")?.unwrap_or(usual.metallic),
        roughness: pbr.take_number("roughnessFactor")?.unwrap_or(usual.roughness),
        metallic_roughness_texture: texture(&mut pbr, "metallicRoughnessTexture")?,
        normal_texture: texture(&mut json, "normalTexture")?,
        occlusion_texture: texture(&mut json, "occlusionTexture")?,
        emissive: emissive(&mut json)?.unwrap_or(usual.emissive),
        emissive_texture: texture(&mut json, "emissiveTexture")?,
        alpha_mode: ALPHA_MODES.iter().find(|row| row.1 == alpha_mode).map_or(usual.alpha_mode, |row| row.0),
        alpha_cutoff: json.take_number("alphaCutoff")?.unwrap_or(usual.alpha_cutoff),
        double_sided: json.take("doubleSided").is_some_and(|flag| flag == true),
        extra: json,
    };
    nest(&mut material.extra, "pbrMetallicRoughness", pbr);
    Ok(material)
}

/// Some exporters give the emissive colour an alpha, which viewers ignore.
fn emissive(json: &mut Extra) -> Result<Option<[f64; 3]>> {
    if let Some(serde_json::Value::Array(numbers)) = json.get_mut("emissiveFactor") {
        numbers.truncate(3);
    }
    json.take_array("emissiveFactor")
}

pub(super) fn texture(mut json: Extra, asset: &Asset, repairs: &mut Repairs) -> Result<Texture> {
    Ok(Texture {
        name: json.take_text("name"),
        image: repairs.existing(json.take_whole("source")?, asset.images.len()).map(ImageId),
        sampler: repairs.existing(json.take_whole("sampler")?, asset.samplers.len()).map(SamplerId),
        extra: json,
    })
}

pub(super) fn sampler(mut json: Extra) -> Result<Sampler> {
    let mut wrap = |key| -> Result<Wrap> {
        let code = json.take_whole(key)?;
        Ok(WRAPS.iter().find(|row| Some(row.1) == code).map_or(Wrap::Repeat, |row| row.0))
    };
    Ok(Sampler { wrap: [wrap("wrapS")?, wrap("wrapT")?], extra: json })
}

pub(super) fn images(images: Vec<Extra>, storage: &Storage<'_>, report: &mut Report) -> Result<Vec<Image>> {
    let (mut loaded, total) = (std::collections::HashMap::new(), images.len());
    let images = each("image", images.into_iter().enumerate(), |(done, mut json)| {
        storage.budget.checkpoint(super::STAGE, done, total)?;
        let (view, uri) = (json.take_whole("bufferView")?, json.take_text("uri"));
        let source = (view, uri.clone());
        let bytes = match loaded.get(&source) {
            Some(bytes) => Option::clone(bytes),
            None => load(view, &uri, storage)?,
        };
        loaded.insert(source, bytes.clone());
        nest(&mut json, "bufferView", storage.unread_of_view(view)?);
        let data = match bytes {
            Some(bytes) => {
                ImageData::Encoded { mime_type: mime_type(&bytes, json.take_text("mimeType"), &uri), bytes }
            }
            None => ImageData::Missing { uri },
        };
        Ok(Image { name: json.take_text("name"), data, extra: json })
    })?;
    report_missing(&images, report);
    Ok(images)
}

/// The bytes of a view, or else of a URI. `None` if there are none.
fn load(view: Option<usize>, uri: &str, storage: &Storage<'_>) -> Result<Option<Arc<Vec<u8>>>> {
    let bytes = match view {
        Some(view) => {
            let (bytes, _) = storage.view(view)?;
            storage.spend(bytes.len(), 1)?;
            Some(bytes.to_vec())
        }
        None => storage.fetch(uri)?,
    };
    Ok(bytes.filter(|bytes| !bytes.is_empty()).map(Arc::new))
}

/// The content is believed before the label, which exporters often get wrong.
fn mime_type(bytes: &[u8], declared: String, uri: &str) -> String {
    let in_uri = data_uri(uri).and_then(|(header, _)| header.split(';').next());
    match image::guess_format(bytes).map(|format| format.to_mime_type()) {
        Ok(known @ ("image/png" | "image/jpeg" | "image/webp")) => known.to_owned(),
        _ if bytes.starts_with(KTX2_MAGIC) => "image/ktx2".to_owned(),
        _ if !declared.is_empty() => declared,
        guessed => guessed.ok().or(in_uri).unwrap_or("application/octet-stream").to_owned(),
    }
}

fn report_missing(images: &[Image], report: &mut Report) {
    let missing = images.iter().enumerate().filter_map(|(index, image)| match &image.data {
        ImageData::Missing { uri } if uri.is_empty() || data_uri(uri).is_some() => {
            Some(format!("image {index}"))
        }
        ImageData::Missing { uri } => {
            Some(format!("{:?}", percent_encoding::percent_decode_str(uri).decode_utf8_lossy()))
        }
        ImageData::Encoded { .. } => None,
    });
    let mut names: Vec<String> = missing.collect();
    if names.len() > MOST_NAMED {
        let more = names.drain(MOST_NAMED..).count();
        names.push(format!("and {more} more"));
    }
    if !names.is_empty() {
        report.add(
            TEXTURE_MISSING,
            format!("textures were not found, and stay as links: {}", names.join(", ")),
        );
    }
}
