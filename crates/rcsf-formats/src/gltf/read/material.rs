//! Materials, textures and samplers.

use rcsf_scene::{
    Asset, Extra, ImageId, Material, Result, Sampler, SamplerId, Texture, TextureId, TextureUse, Wrap,
};

use crate::gltf::codes::{ALPHA_MODES, WRAPS};
use crate::gltf::json::{Fields, nest};
use crate::gltf::repair::Repairs;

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
