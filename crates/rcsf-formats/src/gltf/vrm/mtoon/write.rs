//! From glTF's materials to 0.x's `materialProperties`.

use rcsf_scene::{AlphaMode, Asset, Material};
use serde_json::{Value, json};

use super::super::MTOON;
use super::super::lower::Unsaid;
use super::super::values::{ANY, NOT_NEGATIVE, Reader, SHARE, distinct, flipped, tidy};
use super::to_unity_color;
use super::{COLORS, EMISSION, MOST_QUEUE_OFFSET, NUMBERS, OUTLINES, SHADER, STRENGTH, TEXTURES, TRANSFORM};
use crate::gltf::json::Fields;

/// In the order of `_BlendMode`: Unity's tag, keyword, place in the order of drawing, the factors of source and
/// destination, and whether depth is written.
const BLENDS: [(&str, &str, i64, [u8; 2], u8); 4] = [
    ("Opaque", "", 2000, [1, 0], 1),
    ("TransparentCutout", "_ALPHATEST_ON", 2450, [1, 0], 1),
    ("Transparent", "_ALPHABLEND_ON", 3000, [5, 10], 0),
    ("Transparent", "_ALPHABLEND_ON", 2501, [5, 10], 1),
];
/// The last version of the 0.x shader, so that Unity does not migrate the values.
const SHADER_VERSION: u8 = 38;

/// Takes MToon out of the materials and makes their names distinct. `old` is the input's own list, which stays.
pub(in super::super) fn write0(asset: &mut Asset, old: &Value, unsaid: &mut Unsaid) -> Value {
    let names = distinct(asset.materials.iter().map(|material| material.name.as_str()));
    let mut toons = Vec::new();
    for (material, name) in asset.materials.iter_mut().zip(names) {
        material.name = name;
        toons.push(material.extra.within("extensions", |extensions| extensions.take(MTOON)));
    }
    let reader = &mut Reader::new(asset);
    let each = asset.materials.iter().zip(toons).enumerate().map(|(index, (material, toon))| {
        let mut json = match toon {
            _ if old[index].is_object() => old[index].clone(),
            Some(toon) => properties(material, &toon, reader, unsaid),
            None => blank("VRM_USE_GLTFSHADER", -1),
        };
        json["name"] = material.name.as_str().into();
        json
    });
    each.collect()
}

fn blank(shader: &str, queue: i64) -> Value {
    json!({
        "name": "",
        "shader": shader,
        "renderQueue": queue,
        "floatProperties": {},
        "vectorProperties": {},
        "textureProperties": {},
        "keywordMap": {},
        "tagMap": {},
    })
}

fn properties(material: &Material, toon: &Value, reader: &mut Reader<'_>, unsaid: &mut Unsaid) -> Value {
    let is_blended = material.alpha_mode == AlphaMode::Blend;
    let blend =
        material.alpha_mode as usize + usize::from(is_blended && toon["transparentWithZWrite"] == true);
    let (tag, blend_keyword, queue, [source, destination], writes_depth) = BLENDS[blend];
    let offset = toon["renderQueueOffsetNumber"].as_i64().filter(|_| is_blended).unwrap_or(0);
    let outline = OUTLINES.iter().position(|row| toon["outlineWidthMode"] == row.0).unwrap_or(0);
    let outline_light = reader.number(&toon["outlineLightingMixFactor"], 1.0, SHARE);
    let half_width = 1.0 - reader.number(&toon["shadingToonyFactor"], 0.9, SHARE);
    let shift = (-reader.number(&toon["shadingShiftFactor"], 0.0, ANY) - half_width).clamp(-1.0, 1.0);
    let toony = if shift < 1.0 { (1.0 - 2.0 * half_width / (1.0 - shift)).max(0.0) } else { 1.0 };
    let bump = material.normal_texture.as_ref().and_then(|used| used.extra.get("scale")?.as_f64());

    let mut json = blank(SHADER, queue + offset.clamp(-MOST_QUEUE_OFFSET, MOST_QUEUE_OFFSET));
    json["tagMap"]["RenderType"] = tag.into();
    json["floatProperties"] = json!({
        "_MToonVersion": SHADER_VERSION,
        "_BlendMode": blend,
        "_SrcBlend": source,
        "_DstBlend": destination,
        "_ZWrite": writes_depth,
        "_Cutoff": material.alpha_cutoff,
        "_CullMode": if material.double_sided { 0 } else { 2 },
        "_BumpScale": bump.unwrap_or(1.0),
        "_ShadeShift": tidy(shift),
        "_ShadeToony": tidy(toony),
        "_IndirectLightIntensity": tidy(1.0 - reader.number(&toon["giEqualizationFactor"], 0.9, SHARE)),
        "_OutlineWidthMode": outline,
        "_OutlineWidth": tidy(reader.number(&toon["outlineWidthFactor"], 0.0, NOT_NEGATIVE) / OUTLINES[outline].2),
        "_OutlineColorMode": u8::from(outline_light > 0.0),
        "_OutlineLightingMix": outline_light,
        "_OutlineCullMode": 1,
    });
    for (key, usual, old_key, _, factor) in NUMBERS {
        json["floatProperties"][old_key] = tidy(reader.number(&toon[key], usual, ANY) / factor).into();
    }
    let outline_color =
        if outline_light > 0.0 { "MTOON_OUTLINE_COLOR_MIXED" } else { "MTOON_OUTLINE_COLOR_FIXED" };
    let keywords = [
        blend_keyword,
        OUTLINES[outline].1,
        if outline > 0 { outline_color } else { "" },
        if material.normal_texture.is_some() { "_NORMALMAP" } else { "" },
    ];
    json["keywordMap"] =
        keywords.into_iter().filter(|word| !word.is_empty()).map(|word| (word, true)).collect();
    json["vectorProperties"] = colors(material, toon, reader);
    add_textures(&mut json, material, toon, reader);

    let is_tinted =
        toon["matcapTexture"].is_object() && reader.numbers(&toon["matcapFactor"], [1.0; 3]) != [1.0; 3];
    unsaid.extend(is_tinted.then_some("MToon's matcap colour"));
    unsaid.extend(toon.get("shadingShiftTexture").map(|_| "MToon's shading shift texture"));
    json
}

fn colors(material: &Material, toon: &Value, reader: &mut Reader<'_>) -> Value {
    let strength = material.extra.extension(STRENGTH).and_then(|json| json.get("emissiveStrength")?.as_f64());
    let [red, green, blue] = material.emissive.map(|channel| channel * strength.unwrap_or(1.0));
    let own = COLORS.map(|(key, usual, old_key, _)| (old_key, reader.numbers(&toon[key], usual)));
    let all = [("_Color", material.base_color), (EMISSION, [red, green, blue, 1.0])].into_iter().chain(own);
    all.map(|(key, color)| (key, to_unity_color(key, color).to_vec())).collect()
}

fn add_textures(json: &mut Value, material: &Material, toon: &Value, reader: &mut Reader<'_>) {
    let main = material.base_color_texture.as_ref();
    let moved = Value::from(main.and_then(|used| used.extra.extension(TRANSFORM)).cloned());
    let scale = reader.numbers(&moved["scale"], [1.0; 2]);
    let [x, y] = flipped(scale, reader.numbers(&moved["offset"], [0.0; 2]));
    let typed = [
        ("_MainTex", main),
        ("_BumpMap", material.normal_texture.as_ref()),
        ("_EmissionMap", material.emissive_texture.as_ref()),
    ];
    let own = TEXTURES
        .map(|(key, old_key)| (old_key, reader.index(&toon[key]["index"], reader.asset.textures.len())));
    for (key, texture) in
        typed.map(|(key, used)| (key, used.map(|used| used.texture.0))).into_iter().chain(own)
    {
        let Some(texture) = texture else { continue };
        json["textureProperties"][key] = texture.into();
        json["vectorProperties"][key] = json!([x, y, scale[0], scale[1]]);
    }
}
