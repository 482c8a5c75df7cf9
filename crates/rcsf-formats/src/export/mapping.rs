//! Where a texture lies on a surface.

use glam::{Affine2, Vec2};
use rcsf_scene::TextureUse;

/// A texture's set of coordinates, and its `KHR_texture_transform`.
pub(crate) fn mapping(used: &TextureUse) -> (usize, Affine2) {
    let json = used.extra.get("extensions").map(|json| &json["KHR_texture_transform"]).unwrap_or_default();
    let number = |json: &serde_json::Value, default: f32| {
        json.as_f64().map(|number| number as f32).filter(|number| number.is_finite()).unwrap_or(default)
    };
    let pair =
        |key: &str, default: f32| Vec2::new(number(&json[key][0], default), number(&json[key][1], default));
    let transform = Affine2::from_scale_angle_translation(
        pair("scale", 1.0),
        -number(&json["rotation"], 0.0),
        pair("offset", 0.0),
    );
    (json["texCoord"].as_u64().map_or(used.uv_set, |set| set as usize), transform)
}
