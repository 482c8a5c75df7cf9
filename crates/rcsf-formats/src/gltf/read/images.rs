//! Images, which keep their bytes unless glTF does not allow their format.

use std::collections::{HashMap, HashSet};
use std::io::Cursor;
use std::sync::Arc;

use image::{ImageFormat, RgbImage};
use percent_encoding::percent_decode_str;
use rcsf_scene::{Asset, Code, Error, Extra, Image, ImageData, ImageId, Result};

use super::storage::{Storage, data_uri};
use crate::NoSideFiles;
use crate::gltf::json::{Fields, each, nest};
use crate::job::{Job, Note, Notes};
use crate::pictures::Pictures;

const MISSING: Note =
    Note(Code::warning("texture-missing"), "these textures were not found, and stay as links");
const STAND_IN: Note = Note(
    Code::warning("texture-missing"),
    "the exporter wrote a one-pixel GIF for each of these textures, which it had not found; they are now blank",
);

/// The start of a KTX 2 file, which the `image` crate does not know.
const KTX2_MAGIC: &[u8] = b"\xABKTX 20\xBB";
/// The start of a GIF that is one pixel wide and high, which FBX2glTF writes for a missing texture.
const ONE_PIXEL_GIF: &[u8] = b"GIF89a\x01\0\x01\0";
const WHITE: [u8; 3] = [255; 3];
const FLAT_NORMAL: [u8; 3] = [128, 128, 255];

pub(super) fn images(images: Vec<Extra>, storage: &Storage<'_>, notes: &mut Notes) -> Result<Vec<Image>> {
    let (mut loaded, total) = (HashMap::new(), images.len());
    each("image", images.into_iter().enumerate(), |(done, mut json)| {
        storage.budget.checkpoint(super::STAGE, done, total)?;
        let (view, uri) = (json.take_whole("bufferView")?, json.take_text("uri"));
        let source = (view, uri.clone());
        let bytes = match loaded.get(&source) {
            Some(bytes) => Option::clone(bytes),
            None => load(view, &uri, storage)?,
        };
        loaded.insert(source, bytes.clone());
        nest(&mut json, "bufferView", storage.unread_of_view(view)?);
        let data = match bytes {
            Some(bytes) => {
                ImageData::Encoded { mime_type: mime_type(&bytes, json.take_text("mimeType"), &uri), bytes }
            }
            None => {
                let is_file = !uri.is_empty() && data_uri(&uri).is_none();
                let name = if is_file {
                    percent_decode_str(&uri).decode_utf8_lossy()
                } else {
                    format!("image {done}").into()
                };
                notes.add(MISSING, name);
                ImageData::Missing { uri }
            }
        };
        Ok(Image { name: json.take_text("name"), data, extra: json })
    })
}

/// The bytes of a view, or else of a URI. `None` if there are none.
fn load(view: Option<usize>, uri: &str, storage: &Storage<'_>) -> Result<Option<Arc<Vec<u8>>>> {
    let bytes = match view {
        Some(view) => {
            let (bytes, _) = storage.view(view)?;
            storage.spend(bytes.len(), 1)?;
            Some(bytes.to_vec())
        }
        None => storage.fetch(uri)?,
    };
    Ok(bytes.filter(|bytes| !bytes.is_empty()).map(Arc::new))
}

/// The content is believed before the label, which exporters often get wrong.
fn mime_type(bytes: &[u8], declared: String, uri: &str) -> String {
    let in_uri = data_uri(uri).and_then(|(header, _)| header.split(';').next());
    let guessed = image::guess_format(bytes).ok().map(|format| format.to_mime_type());
    let labelled = Some(declared.as_str()).filter(|declared| !declared.is_empty());
    recognised(bytes).or(labelled).or(guessed).or(in_uri).unwrap_or("application/octet-stream").to_owned()
}

/// The media type of content in a format that glTF or one of its common extensions takes.
fn recognised(bytes: &[u8]) -> Option<&'static str> {
    match image::guess_format(bytes) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => {
            Some(format.to_mime_type())
        }
        _ => bytes.starts_with(KTX2_MAGIC).then_some("image/ktx2"),
    }
}

/// Makes a PNG of each texture's image that is in a format that glTF has no place for, such as TGA.
/// One that cannot be decoded stays as it is. `job` counts the work and takes the findings.
pub(super) fn transcode(asset: &mut Asset, job: &mut Job<'_>) -> Result<()> {
    let shown: HashSet<ImageId> = asset.textures.iter().filter_map(|texture| texture.image).collect();
    let normal_maps = asset.materials.iter().filter_map(|material| material.normal_texture.as_ref());
    let normal_maps: HashSet<ImageId> =
        normal_maps.filter_map(|used| asset.textures[used.texture].image).collect();
    let mut pictures = Pictures::new(&NoSideFiles);
    for (index, image) in
        asset.images.iter_mut().enumerate().filter(|(index, _)| shown.contains(&ImageId(*index)))
    {
        let ImageData::Encoded { bytes, .. } = &image.data else { continue };
        if recognised(bytes).is_some() {
            continue;
        }
        let name = if image.name.is_empty() { format!("image {index}") } else { image.name.clone() };
        if bytes.starts_with(ONE_PIXEL_GIF) {
            image.data = pixel(if normal_maps.contains(&ImageId(index)) { FLAT_NORMAL } else { WHITE })?;
            job.notes.add(STAND_IN, name);
        } else if let Some(picture) = pictures.find(&[&name], bytes, job)?
            && let Some(made) = pictures.image(picture, job)?
        {
            image.data = job.asset.images[made].data.clone();
        }
    }
    Ok(())
}

fn pixel(color: [u8; 3]) -> Result<ImageData> {
    let mut png = Cursor::new(Vec::new());
    let written = RgbImage::from_pixel(1, 1, color.into()).write_to(&mut png, ImageFormat::Png);
    written.map_err(|error| Error::corrupt(error.to_string()))?;
    Ok(ImageData::Encoded { mime_type: "image/png".to_owned(), bytes: Arc::new(png.into_inner()) })
}
