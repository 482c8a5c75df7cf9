//! Image files: what they are, and their pixels within the Budget.

use std::io::Cursor;
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};
use rcsf_scene::{Error, Limit, Result};

use crate::files::stem;
use crate::job::Tally;

pub(super) struct File {
    /// Without its folder.
    pub name: String,
    pub bytes: Arc<Vec<u8>>,
    format: ImageFormat,
}

impl File {
    /// `None` unless it starts as an image should. The content decides the format, for names often lie.
    pub fn open(name: &str, bytes: Vec<u8>) -> Option<Self> {
        // TGA has no signature, and its header can pass for that of a format that we do not read.
        let format = image::guess_format(&bytes).ok().filter(ImageFormat::reading_enabled);
        let format = format.unwrap_or(ImageFormat::Tga);
        // A PNG is passed on without being decoded, so a download that was cut short is caught here.
        let is_whole = format != ImageFormat::Png || bytes.windows(4).rev().any(|tag| tag == b"IEND");
        let file = Self { name: name.to_owned(), bytes: Arc::new(bytes), format };
        let (width, height) = file.decoder(image::Limits::default()).ok()?.dimensions();
        (is_whole && width > 0 && height > 0).then_some(file)
    }

    pub fn stem(&self) -> &str {
        stem(&self.name)
    }

    /// Its media type, if glTF takes the file as it is.
    pub fn gltf_mime_type(&self) -> Option<&'static str> {
        matches!(self.format, ImageFormat::Png | ImageFormat::Jpeg).then(|| self.format.to_mime_type())
    }

    fn decoder(&self, limits: image::Limits) -> ImageResult<impl ImageDecoder> {
        let mut reader = ImageReader::with_format(Cursor::new(self.bytes.as_slice()), self.format);
        reader.limits(limits);
        reader.into_decoder()
    }

    /// Fails as corrupt, as over the Budget, or as cancelled.
    pub fn decode(&self, tally: &Tally<'_>) -> Result<DynamicImage> {
        tally.budget.checkpoint("decoding a texture", 0, 1)?;
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(tally.budget.limit(Limit::DecodedBytes));
        let decoder = self.decoder(limits).map_err(damaged)?;
        let (width, height) = decoder.dimensions();
        let pixels = u64::from(width) * u64::from(height);
        tally.budget.check(Limit::Pixels, pixels)?;
        // The pixels as stored, and one copy as 8-bit RGBA.
        tally.room_for(decoder.total_bytes().saturating_add(pixels.saturating_mul(4)))?;
        DynamicImage::from_decoder(decoder).map_err(damaged)
    }
}

/// With eight bits to a channel, which is all that viewers use.
pub(super) fn encode_png(pixels: DynamicImage) -> Result<Vec<u8>> {
    let pixels: DynamicImage =
        if pixels.color().has_alpha() { pixels.into_rgba8().into() } else { pixels.into_rgb8().into() };
    let mut bytes = Cursor::new(Vec::new());
    pixels.write_to(&mut bytes, ImageFormat::Png).map_err(damaged)?;
    Ok(bytes.into_inner())
}

fn damaged(error: image::ImageError) -> Error {
    Error::corrupt(error.to_string())
}
