//! What an opacity map means for a material.

use image::{DynamicImage, GrayImage};
use rcsf_scene::AlphaMode;

/// Values this near to none or full count as such: compression leaves that much noise.
const NOISE: u8 = 16;

/// A cut-out has partial values only along its edges. If more than this share of what shows is partial,
/// the map is blended, although viewers then sort its triangles badly.
const MOST_EDGE_SHARE: f64 = 1.0 / 3.0;

/// A picture's alpha channel, if it has one that varies or is partial. Tools pad with none or full.
pub(super) fn alpha_of(picture: &DynamicImage) -> Option<GrayImage> {
    if !picture.color().has_alpha() {
        return None;
    }
    let values = picture.to_rgba8().pixels().map(|pixel| pixel[3]).collect();
    GrayImage::from_raw(picture.width(), picture.height(), values)
        .filter(|alpha| fitting_mode(alpha).is_some())
}

/// Whether a picture's alpha is nearly all none or full, so that a reader takes it for a cut-out.
pub(crate) fn is_cut_out(picture: &image::RgbaImage) -> bool {
    let alpha = GrayImage::from_fn(picture.width(), picture.height(), |x, y| [picture[(x, y)][3]].into());
    fitting_mode(&alpha) == Some(AlphaMode::Mask)
}

/// `None` if the map hides nothing, or if it hides everything, which is never what its author saw.
pub(super) fn fitting_mode(alpha: &GrayImage) -> Option<AlphaMode> {
    let shown = alpha.iter().filter(|&&value| value >= NOISE).count();
    let solid = alpha.iter().filter(|&&value| value > u8::MAX - NOISE).count();
    let is_cut_out = (shown - solid) as f64 <= MOST_EDGE_SHARE * shown as f64;
    (shown > 0 && solid < alpha.len()).then_some(if is_cut_out { AlphaMode::Mask } else { AlphaMode::Blend })
}
