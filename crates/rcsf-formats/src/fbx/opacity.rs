//! How opaque a material is. Exporters disagree on this more than on anything else, and a wrong reading
//! makes the character vanish.

use ufbx::{Material, MaterialMap};

use super::math::vector4;
use crate::import::materials::FAINT;

/// The maps that exporters link an opacity texture to. In each, white or full alpha is opaque.
pub(super) fn maps(material: &Material) -> [&MaterialMap; 3] {
    [&material.pbr.opacity, &material.fbx.transparency_color, &material.fbx.transparency_factor]
}

/// From zero to one, for a material with no opacity texture.
pub(super) fn stated(material: &Material) -> f64 {
    let mean = |map: &MaterialMap| match map.value_components {
        3.. => vector4(map.value_vec4).truncate().element_sum() / 3.0,
        _ => map.value_vec4.x,
    };
    // The template's Opacity is always one, so only the material's own counts.
    let own = material.element.props.props.iter().find(|property| property.name == "Opacity");
    let opacity = if material.pbr.opacity.has_value {
        mean(&material.pbr.opacity)
    } else if let Some(own) = own {
        own.value_vec4.x
    } else {
        // Maya leaves the factor at one and 3ds Max leaves the colour white, so only the product tells.
        // Other exporters write one for both on solid surfaces.
        let product = mean(&material.fbx.transparency_factor) * mean(&material.fbx.transparency_color);
        if product > 1.0 - FAINT { 1.0 } else { 1.0 - product }
    };
    if opacity < 1.0 - FAINT { opacity.max(0.0) } else { 1.0 }
}
