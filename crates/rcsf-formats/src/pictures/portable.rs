//! An Asset's textures as PNG or JPEG, for the formats whose readers take nothing else.

use std::sync::Arc;

use image::RgbaImage;
use rcsf_scene::{Asset, Budget, Code, ErrorKind, ImageData, ImageId, Result, Texture, TextureId};

use super::TRANSCODED;
use super::codec::{File, encode_png};
use crate::job::{Note, Notes, Tally};

const NOT_WRITTEN: Note = Note(
    Code::lost("texture-not-written"),
    "these textures are missing, damaged, or in a form such as KTX2 that cannot be made a PNG",
);

/// An image file that every reader takes.
#[derive(Clone)]
pub(crate) struct Portable {
    /// The image that it was made from, which several textures may share.
    pub image: ImageId,
    /// `image/png` or `image/jpeg`.
    pub mime_type: &'static str,
    pub bytes: Arc<Vec<u8>>,
}

impl Portable {
    /// PNG and JPEG keep their bytes, and others become PNG. `None`, with a note, if the texture has no image that
    /// can be read. Nothing is remembered, so call it once for each texture.
    pub fn of(asset: &Asset, texture: TextureId, budget: &Budget, notes: &mut Notes) -> Result<Option<Self>> {
        for image in sources(asset, &asset.textures[texture]) {
            let ImageData::Encoded { bytes, .. } = &asset.images[image].data else { continue };
            let Some(file) = File::open("", bytes.to_vec()) else { continue };
            if let Some(mime_type) = file.gltf_mime_type() {
                return Ok(Some(Self { image, mime_type, bytes: Arc::clone(bytes) }));
            }
            if let Some(pixels) = decode(&file, budget)? {
                notes.add(TRANSCODED, label(asset, image));
                return Self::png(image, pixels).map(Some);
            }
        }
        let image = sources(asset, &asset.textures[texture]).next();
        let name = image.map_or_else(|| format!("texture {}", texture.0), |image| label(asset, image));
        notes.add(NOT_WRITTEN, name);
        Ok(None)
    }

    /// Its pixels, or `None` if they are damaged.
    pub fn pixels(&self, budget: &Budget) -> Result<Option<RgbaImage>> {
        File::open("", self.bytes.to_vec()).map_or(Ok(None), |file| decode(&file, budget))
    }

    /// A PNG of `pixels`, with no alpha channel if they are all opaque.
    pub fn png(image: ImageId, pixels: RgbaImage) -> Result<Self> {
        let is_opaque = pixels.pixels().all(|pixel| pixel[3] == u8::MAX);
        let pixels = image::DynamicImage::from(pixels);
        let bytes = encode_png(if is_opaque { pixels.into_rgb8().into() } else { pixels })?;
        Ok(Self { image, mime_type: "image/png", bytes: Arc::new(bytes) })
    }
}

/// A texture's own image, and then those that extensions such as `EXT_texture_webp` offer in its place.
fn sources<'a>(asset: &'a Asset, texture: &'a Texture) -> impl Iterator<Item = ImageId> + 'a {
    let extensions = texture.extra.get("extensions").and_then(|json| json.as_object());
    let offered = extensions.into_iter().flatten().filter_map(|(_, json)| json.get("source")?.as_u64());
    let offered = offered.filter(|&index| index < asset.images.len() as u64);
    texture.image.into_iter().chain(offered.map(|index| ImageId(index as usize)))
}

fn label(asset: &Asset, image: ImageId) -> String {
    match asset.images[image].name.as_str() {
        "" => format!("image {}", image.0),
        name => name.to_owned(),
    }
}

fn decode(file: &File, budget: &Budget) -> Result<Option<RgbaImage>> {
    match file.decode(&Tally::new(budget)) {
        Err(error) if error.kind() == ErrorKind::Corrupt => Ok(None),
        result => result.map(|pixels| Some(pixels.into_rgba8())),
    }
}
