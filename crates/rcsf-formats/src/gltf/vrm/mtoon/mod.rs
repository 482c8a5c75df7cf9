//! MToon between 0.x's `materialProperties`, which are a Unity shader's, and `VRMC_materials_mtoon`. Where
//! UniVRM and three-vrm read a 0.x value differently, this follows UniVRM, for which it was written.

mod read;
mod write;

use std::f64::consts::TAU;

use rcsf_scene::{Extra, linear_to_srgb, srgb_to_linear};

use super::lower::Unsaid;
use super::values::tidy;
use crate::gltf::json::items;
pub(super) use read::read0;
pub(super) use write::write0;

const SHADER: &str = "VRM/MToon";
const UNLIT: &str = "KHR_materials_unlit";
const TRANSFORM: &str = "KHR_texture_transform";
const STRENGTH: &str = "KHR_materials_emissive_strength";
const EMISSION: &str = "_EmissionColor";

/// A key of 1.0's and its default, 0.x's and its default, and the factor from 0.x's value to 1.0's.
const NUMBERS: [(&str, f64, &str, f64, f64); 6] = [
    ("parametricRimFresnelPowerFactor", 5.0, "_RimFresnelPower", 1.0, 1.0),
    ("parametricRimLiftFactor", 0.0, "_RimLift", 0.0, 1.0),
    ("rimLightingMixFactor", 1.0, "_RimLightingMix", 0.0, 1.0),
    ("uvAnimationScrollXSpeedFactor", 0.0, "_UvAnimScrollX", 0.0, 1.0),
    ("uvAnimationScrollYSpeedFactor", 0.0, "_UvAnimScrollY", 0.0, -1.0),
    ("uvAnimationRotationSpeedFactor", 0.0, "_UvAnimRotation", 0.0, TAU),
];
/// A colour's key in 1.0 and its default, and the same in 0.x.
const COLORS: [(&str, [f64; 4], &str, [f64; 4]); 3] = [
    ("shadeColorFactor", [1.0; 4], "_ShadeColor", [0.97, 0.81, 0.86, 1.0]),
    ("parametricRimColorFactor", BLACK, "_RimColor", BLACK),
    ("outlineColorFactor", BLACK, "_OutlineColor", BLACK),
];
const BLACK: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
/// A texture's key in 1.0, and in 0.x.
const TEXTURES: [(&str, &str); 5] = [
    ("shadeMultiplyTexture", "_ShadeTexture"),
    ("matcapTexture", MATCAP),
    ("rimMultiplyTexture", "_RimTexture"),
    ("outlineWidthMultiplyTexture", "_OutlineWidthTexture"),
    ("uvAnimationMaskTexture", "_UvAnimMaskTexture"),
];
/// The one texture that the mesh's coordinates do not look up.
const MATCAP: &str = "_SphereAdd";
/// In the order of 0.x's numbers: 1.0's name, 0.x's keyword, and the factor from 0.x's width to 1.0's. That is from
/// centimetres to metres, or from hundredths of half the screen's height to the whole of it.
const OUTLINES: [(&str, &str, f64); 3] = [
    ("none", "", 0.01),
    ("worldCoordinates", "MTOON_OUTLINE_WIDTH_WORLD", 0.01),
    ("screenCoordinates", "MTOON_OUTLINE_WIDTH_SCREEN", 0.005),
];
/// How far 1.0 lets a transparent material move in the order of drawing.
const MOST_QUEUE_OFFSET: i64 = 9;

fn recolor(property: &str, color: [f64; 4], curve: fn(f32) -> f32) -> [f64; 4] {
    let [red, green, blue, alpha] = color;
    // The curves are in single precision, which would leave white just short of one.
    let channel = |value: f64| if value < 1.0 { tidy(curve(value.max(0.0) as f32).into()) } else { 1.0 };
    if property == EMISSION {
        color
    } else {
        [channel(red), channel(green), channel(blue), alpha.clamp(0.0, 1.0)]
    }
}

/// Unity holds a colour as sRGB, except that of emission.
pub(super) fn from_unity_color(property: &str, color: [f64; 4]) -> [f64; 4] {
    recolor(property, color, srgb_to_linear)
}

pub(super) fn to_unity_color(property: &str, color: [f64; 4]) -> [f64; 4] {
    recolor(property, color, linear_to_srgb)
}

/// Notes the settings of a 0.x input that 1.0 did away with, where they were in use.
pub(super) fn note_legacy(legacy: &Extra, unsaid: &mut Unsaid) {
    let idle = [("_ReceiveShadowRate", 1.0), ("_ShadingGradeRate", 1.0), ("_LightColorAttenuation", 0.0)];
    for old in items(legacy, "materialProperties").iter().filter(|old| old["shader"] == SHADER) {
        let is_set =
            |&(key, idle): &(&str, f64)| old["floatProperties"][key].as_f64().is_some_and(|set| set != idle);
        let masks = ["_ReceiveShadowTexture", "_ShadingGradeTexture"];
        if idle.iter().any(is_set) || masks.iter().any(|&key| old["textureProperties"][key].is_u64()) {
            unsaid.insert("MToon 0.x's shadow, shading grade and light attenuation settings");
        }
        let shows_only_backs = old["floatProperties"]["_CullMode"].as_f64() == Some(1.0);
        unsaid.extend(shows_only_backs.then_some("the hiding of front faces"));
    }
}
