//! Decoding images, and looking colours up in them.

use std::io::Cursor;
use std::rc::Rc;

use glam::{Affine2, Vec2, Vec4};
use image::{ImageDecoder, ImageReader, ImageResult, Limits, RgbaImage};
use rcsf_scene::{Asset, Budget, Code, Extra, ImageData, ImageId, Limit, Report, Result, TextureUse, Wrap};
use serde_json::Value;

use crate::color;

/// An image is damaged or in a format such as KTX2, so its surfaces have their plain colour.
const UNDECODABLE: Code = Code::warning("texture-undecodable");

/// The object of one glTF extension in an item's unread JSON.
pub(crate) fn extension<'a>(extra: &'a Extra, name: &str) -> Option<&'a Value> {
    extra.get("extensions")?.get(name)
}

/// A JSON list of exactly `N` numbers.
pub(crate) fn numbers<const N: usize>(list: &Value) -> Option<[f32; N]> {
    let numbers: Option<Vec<f32>> = list.as_array()?.iter().map(|item| Some(item.as_f64()? as f32)).collect();
    numbers?.try_into().ok()
}

/// A decoded image as one material lays it on a surface.
pub(crate) struct Map {
    texels: Rc<RgbaImage>,
    wrap: [Wrap; 2],
    transform: Affine2,
    pub uv_set: usize,
}

impl Map {
    /// Linear RGBA, interpolated between the four nearest texels.
    #[inline]
    pub fn sample(&self, uv: Vec2) -> Vec4 {
        let (width, height) = self.texels.dimensions();
        let place = self.transform.transform_point2(uv) * Vec2::new(width as f32, height as f32) - 0.5;
        let (left, right, across) = neighbours(place.x, width, self.wrap[0]);
        let (top, bottom, down) = neighbours(place.y, height, self.wrap[1]);
        let texels = self.texels.as_raw().as_chunks::<4>().0;
        let texel = |x: usize, y: usize| {
            let [red, green, blue, alpha] = texels[y * width as usize + x];
            color::linear([red, green, blue]).extend(f32::from(alpha) / 255.0)
        };
        let row = |y| texel(left, y).lerp(texel(right, y), across);
        row(top).lerp(row(bottom), down)
    }
}

/// The texels on either side of `place` along one axis, and the share of the second.
#[inline]
fn neighbours(place: f32, size: u32, wrap: Wrap) -> (usize, usize, f32) {
    let (before, size) = (place.floor(), i64::from(size));
    let wrapped = |index: i64| match wrap {
        _ if (0..size).contains(&index) => index,
        Wrap::Repeat => index.rem_euclid(size),
        Wrap::Clamp => index.clamp(0, size - 1),
        Wrap::Mirror => index.rem_euclid(2 * size).min(2 * size - 1 - index.rem_euclid(2 * size)),
    };
    let index = i64::from(before as i32);
    (wrapped(index) as usize, wrapped(index + 1) as usize, place - before)
}

/// An Asset's images, each decoded when it is first needed.
pub(crate) struct Textures<'a> {
    asset: &'a Asset,
    budget: &'a Budget,
    /// Larger images are shrunk to this many texels a side, which also keeps them from shimmering.
    longest_side: u32,
    /// For each image: `None` until it is tried, then `Some(None)` if it cannot be shown.
    decoded: Vec<Option<Option<Rc<RgbaImage>>>>,
    failures: Vec<String>,
}

impl<'a> Textures<'a> {
    pub fn new(asset: &'a Asset, longest_side: u32, budget: &'a Budget) -> Self {
        Self { asset, budget, longest_side, decoded: vec![None; asset.images.len()], failures: Vec::new() }
    }

    /// `None` if the texture has no image that can be shown.
    pub fn map(&mut self, used: &TextureUse) -> Result<Option<Map>> {
        let Some(texture) = self.asset.textures.get(used.texture.0) else { return Ok(None) };
        let webp = extension(&texture.extra, "EXT_texture_webp").and_then(|webp| webp["source"].as_u64());
        let webp = webp.map(|index| ImageId(index as usize)).filter(|image| image.0 < self.decoded.len());
        let Some(image) = texture.image.or(webp) else {
            self.failures.push(format!("texture {}: it has no PNG, JPEG or WebP image", used.texture.0));
            return Ok(None);
        };
        if self.decoded[image].is_none() {
            self.decoded[image] = Some(self.decode(image)?.map(Rc::new));
        }

        let placing = extension(&used.extra, "KHR_texture_transform").unwrap_or(&Value::Null);
        let pair = |key: &str, otherwise| numbers(&placing[key]).map_or(otherwise, Vec2::from_array);
        // The extension turns anticlockwise as the image is seen, in which V points down.
        let angle = -placing["rotation"].as_f64().unwrap_or(0.0) as f32;
        Ok(self.decoded[image].clone().flatten().map(|texels| Map {
            texels,
            wrap: texture.sampler.map(|sampler| self.asset.samplers[sampler].wrap).unwrap_or_default(),
            transform: Affine2::from_scale_angle_translation(
                pair("scale", Vec2::ONE),
                angle,
                pair("offset", Vec2::ZERO),
            ),
            uv_set: placing["texCoord"].as_u64().map_or(used.uv_set, |set| set as usize),
        }))
    }

    fn decode(&mut self, id: ImageId) -> Result<Option<RgbaImage>> {
        // The reader has already reported an image that is missing.
        let ImageData::Encoded { bytes, .. } = &self.asset.images[id].data else { return Ok(None) };
        self.budget.checkpoint("decoding textures", id.0, self.decoded.len())?;
        let place = format!("image {}", id.0);
        let decoded = match open(bytes, self.budget) {
            Ok(decoder) => {
                let (width, height) = decoder.dimensions();
                self.budget
                    .check(Limit::Pixels, u64::from(width) * u64::from(height))
                    .and_then(|()| self.budget.check(Limit::DecodedBytes, decoder.total_bytes()))
                    .map_err(|error| error.at(&place))?;
                image::DynamicImage::from_decoder(decoder)
            }
            Err(error) => Err(error),
        };
        let image = decoded.inspect_err(|error| self.failures.push(format!("{place}: {error}"))).ok();
        Ok(image.filter(|image| image.width() > 0 && image.height() > 0).map(|image| {
            let (width, height) = (image.width(), image.height());
            if width.max(height) <= self.longest_side {
                return image.into_rgba8();
            }
            image.thumbnail_exact(width.min(self.longest_side), height.min(self.longest_side)).into_rgba8()
        }))
    }

    /// Adds one finding for all the images that could not be shown.
    pub fn report(self, report: &mut Report) {
        if let Some(first) = self.failures.first() {
            let (count, first) = (self.failures.len(), first.trim_end_matches(['.', '\n']));
            report.add(UNDECODABLE, format!("{count} of its textures cannot be shown ({first})"));
        }
    }
}

/// Reads only the header. The format is told from the bytes, as MIME types are often wrong.
fn open<'a>(bytes: &'a [u8], budget: &Budget) -> ImageResult<impl ImageDecoder + use<'a>> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(budget.limit(Limit::DecodedBytes));
    reader.limits(limits);
    reader.into_decoder()
}
