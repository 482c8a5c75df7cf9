//! A material, cut down to what a preview shows.

use glam::{DVec3, DVec4, Vec3A, Vec4};
use rcsf_scene::{AlphaMode, Asset, Material, MaterialId, Result, TextureId, TextureUse, srgb_to_linear};
use serde_json::Value;

use crate::texture::{Map, Textures, extension, numbers};

/// How a surface answers to light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Finish {
    /// Fully shaded, with a highlight whose strength is from 0 to 1.
    Lit { gloss: f32 },
    /// Its shading is painted into its texture, so it gets only enough more to show its form.
    Toon,
    /// Shows its own colour.
    Unlit,
}

/// What each of VRM 0.x's unlit shaders does with alpha.
const VRM0_UNLIT: [(&str, AlphaMode); 4] = [
    ("VRM/UnlitTexture", AlphaMode::Opaque),
    ("VRM/UnlitCutout", AlphaMode::Mask),
    ("VRM/UnlitTransparent", AlphaMode::Blend),
    ("VRM/UnlitTransparentZWrite", AlphaMode::Blend),
];

/// By MToon's `_BlendMode`.
const MTOON_ALPHA: [AlphaMode; 4] = [AlphaMode::Opaque, AlphaMode::Mask, AlphaMode::Blend, AlphaMode::Blend];

pub(crate) struct Look {
    /// Linear RGBA.
    pub base: Vec4,
    pub base_map: Option<Map>,
    pub glow: Vec3A,
    pub glow_map: Option<Map>,
    pub alpha_mode: AlphaMode,
    pub alpha_cutoff: f32,
    pub double_sided: bool,
    pub finish: Finish,
}

impl Look {
    /// Opaque, and white but for its vertex colours.
    pub const PLAIN: Self = Self {
        base: Vec4::ONE,
        base_map: None,
        glow: Vec3A::ZERO,
        glow_map: None,
        alpha_mode: AlphaMode::Opaque,
        alpha_cutoff: 0.0,
        double_sided: false,
        finish: Finish::Lit { gloss: 0.2 },
    };

    /// Not if it is mostly seen through, as a collision shape that was left in the file is.
    pub fn casts_shadow(&self) -> bool {
        self.alpha_mode == AlphaMode::Opaque || self.base.w >= 0.5
    }

    pub fn of(asset: &Asset, id: MaterialId, textures: &mut Textures<'_>) -> Result<Self> {
        let mut material = asset.materials[id]
            .with_diffuse(asset.textures.len())
            .unwrap_or_else(|| asset.materials[id].clone());
        let has = |name| extension(&material.extra, name).is_some();
        // MToon files also say "unlit", for viewers that do not know MToon.
        let mut finish = match (has("VRMC_materials_mtoon"), has("KHR_materials_unlit")) {
            (true, _) => Finish::Toon,
            (false, true) => Finish::Unlit,
            (false, false) => Finish::Lit { gloss: gloss(&material) },
        };
        if let Some(vrm) = extension(&asset.extra, "VRM") {
            finish = apply_vrm0(&mut material, &vrm["materialProperties"][id.0]).unwrap_or(finish);
        }

        let glows = finish != Finish::Unlit && material.emissive != [0.0; 3];
        let mut map = |used: Option<&TextureUse>| used.map_or(Ok(None), |used| textures.map(used));
        let base_map = map(material.base_color_texture.as_ref())?;
        let glow_map = map(material.emissive_texture.as_ref().filter(|_| glows))?;
        // Without the texture that confines it, a glow would white out the whole surface.
        let glows = glows && glow_map.is_some() == material.emissive_texture.is_some();
        Ok(Self {
            base: DVec4::from_array(material.base_color).as_vec4(),
            base_map,
            glow: if glows { DVec3::from_array(material.emissive).as_vec3a() } else { Vec3A::ZERO },
            glow_map,
            alpha_mode: material.alpha_mode,
            alpha_cutoff: material.alpha_cutoff as f32,
            double_sided: material.double_sided,
            finish,
        })
    }
}

/// Never zero, because a highlight is all that shows the form of a black surface.
fn gloss(material: &Material) -> f32 {
    (1.0 - material.roughness as f32).clamp(0.2, 1.0)
}

fn texture_at(index: &Value) -> Option<TextureUse> {
    Some(TextureId(index.as_u64()? as usize).into())
}

/// VRM 0.x keeps Unity's shader settings beside the glTF material, which early exporters left
/// incomplete. `None` if they defer to the glTF material.
fn apply_vrm0(material: &mut Material, properties: &Value) -> Option<Finish> {
    let shader = properties["shader"].as_str()?;
    let number = |name: &str| properties["floatProperties"][name].as_f64();
    let (finish, alpha_mode) = if shader == "VRM/MToon" {
        (Finish::Toon, number("_BlendMode").and_then(|mode| MTOON_ALPHA.get(mode as usize).copied()))
    } else {
        (Finish::Unlit, Some(VRM0_UNLIT.iter().find(|row| row.0 == shader)?.1))
    };
    material.alpha_mode = alpha_mode.unwrap_or(material.alpha_mode);
    material.alpha_cutoff = number("_Cutoff").unwrap_or(material.alpha_cutoff);
    material.double_sided = number("_CullMode").map_or(material.double_sided, |mode| mode == 0.0);
    if let Some([red, green, blue, alpha]) = numbers(&properties["vectorProperties"]["_Color"]) {
        material.base_color =
            [srgb_to_linear(red), srgb_to_linear(green), srgb_to_linear(blue), alpha].map(f64::from);
    }
    if material.base_color_texture.is_none() {
        material.base_color_texture = texture_at(&properties["textureProperties"]["_MainTex"]);
    }
    Some(finish)
}
