//! The pictures that materials name, made fit for glTF. For any format that refers to image files.
//!
//! PNG and JPEG keep their bytes. Other formats, and pictures whose channels must be combined, become PNG.

mod codec;
mod coverage;
mod portable;
mod search;

use std::collections::HashMap;
use std::sync::Arc;

use image::{DynamicImage, GrayImage, RgbaImage, imageops};
use rcsf_scene::{AlphaMode, Asset, Code, ErrorKind, Extra, Image, ImageData, ImageId, Limit, Result};

use self::codec::File;
pub(crate) use self::coverage::is_cut_out;
pub(crate) use self::portable::Portable;
use crate::Resolver;
use crate::files::file_name;
use crate::job::{Job, Note, Tally};

const MISSING: Note = Note(
    Code::warning("texture-missing"),
    "these textures are left out, as they were not found beside the file or in a folder named textures there; --textures names another folder",
);
const UNREADABLE: Note = Note(
    Code::warning("texture-unreadable"),
    "these textures are damaged, or are not PNG, JPEG, TGA, BMP, TIFF or WebP",
);
const TRANSCODED: Note = Note(Code::changed("texture-transcoded"), "these textures were converted to PNG");
const OPACITY_MERGED: Note =
    Note(Code::changed("opacity-merged"), "these opacity maps became the alpha of a base colour texture");

/// A picture that was found, and whose header is sound.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Picture(usize);

/// A picture whose brightness is a roughness, or its opposite.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RoughnessMap {
    pub picture: Picture,
    pub is_gloss: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Recipe {
    Plain(Picture),
    Covered { color: Option<Picture>, opacity: Picture },
    Packed { roughness: Option<RoughnessMap>, metal: Option<Picture> },
}

/// The pictures of one input. Each is read once, and each image is made once.
///
/// A method gives `None` where a picture is missing or damaged, and notes it. Errors are of the Budget or
/// of the Resolver.
pub(crate) struct Pictures<'a> {
    side_files: &'a dyn Resolver,
    files: Vec<File>,
    by_paths: HashMap<Vec<String>, Option<Picture>>,
    by_content: HashMap<Arc<Vec<u8>>, Picture>,
    made: HashMap<Recipe, Option<(ImageId, AlphaMode)>>,
}

impl<'a> Pictures<'a> {
    pub fn new(side_files: &'a dyn Resolver) -> Self {
        let (files, by_paths, by_content, made) = Default::default();
        Self { side_files, files, by_paths, by_content, made }
    }

    /// The picture that is `embedded`, or else the side file that `paths` name as the input spells them.
    pub fn find(&mut self, paths: &[&str], embedded: &[u8], job: &mut Job<'_>) -> Result<Option<Picture>> {
        let name = paths.iter().map(|path| file_name(path)).find(|name| !name.is_empty());
        if !embedded.is_empty() {
            return self.open(name.unwrap_or("embedded"), embedded.to_vec(), job);
        }
        let Some(name) = name else { return Ok(None) };
        let key: Vec<String> = paths.iter().map(|&path| path.to_owned()).collect();
        if let Some(&known) = self.by_paths.get(&key) {
            return Ok(known);
        }
        let mut picture = None;
        match search::find(paths, self.side_files)? {
            Some((path, bytes)) => picture = self.open(file_name(&path), bytes, job)?,
            None => job.notes.add(MISSING, name),
        }
        self.by_paths.insert(key, picture);
        Ok(picture)
    }

    fn open(&mut self, name: &str, bytes: Vec<u8>, job: &mut Job<'_>) -> Result<Option<Picture>> {
        job.tally.budget.checkpoint("reading textures", self.files.len(), self.files.len() + 1)?;
        job.tally.budget.check(Limit::InputBytes, bytes.len() as u64).map_err(|error| error.in_file(name))?;
        if let Some(&known) = self.by_content.get(&bytes) {
            return Ok(Some(known));
        }
        job.tally.decoded(bytes.len() as u64)?;
        let Some(file) = File::open(name, bytes) else {
            job.notes.add(UNREADABLE, name);
            return Ok(None);
        };
        let picture = Picture(self.files.len());
        self.by_content.insert(Arc::clone(&file.bytes), picture);
        self.files.push(file);
        Ok(Some(picture))
    }

    /// The picture as an image of the Asset.
    pub fn image(&mut self, picture: Picture, job: &mut Job<'_>) -> Result<Option<ImageId>> {
        Ok(self.make(Recipe::Plain(picture), job)?.map(|made| made.0))
    }

    /// `color`, or white, with `opacity` as its alpha, and the alpha mode that suits it.
    /// `None` also if the map hides nothing or everything.
    pub fn with_opacity(
        &mut self,
        color: Option<Picture>,
        opacity: Picture,
        job: &mut Job<'_>,
    ) -> Result<Option<(ImageId, AlphaMode)>> {
        self.make(Recipe::Covered { color, opacity }, job)
    }

    /// Roughness in green and metalness in blue. A channel with no map is one.
    pub fn metallic_roughness(
        &mut self,
        roughness: Option<RoughnessMap>,
        metal: Option<Picture>,
        job: &mut Job<'_>,
    ) -> Result<Option<ImageId>> {
        let recipe = match (roughness, metal) {
            // One picture for both is packed already.
            (Some(RoughnessMap { picture, is_gloss: false }), Some(metal)) if picture == metal => {
                Recipe::Plain(picture)
            }
            _ => Recipe::Packed { roughness, metal },
        };
        Ok(self.make(recipe, job)?.map(|made| made.0))
    }

    /// Whether a picture holds tangent-space normals, which point out along blue, and not grey heights.
    pub fn is_normal_map(&self, picture: Picture, job: &mut Job<'_>) -> Result<bool> {
        const MUCH_BLUER: u8 = 32;
        Ok(self.decode(picture, job)?.is_some_and(|pixels| {
            let pixels = pixels.into_rgb8();
            let outward =
                pixels.pixels().filter(|rgb| rgb[2].saturating_sub(rgb[0].max(rgb[1])) > MUCH_BLUER);
            2 * outward.count() > pixels.pixels().len()
        }))
    }

    fn make(&mut self, recipe: Recipe, job: &mut Job<'_>) -> Result<Option<(ImageId, AlphaMode)>> {
        if let Some(&made) = self.made.get(&recipe) {
            return Ok(made);
        }
        let opaque = |image| (image, AlphaMode::Opaque);
        let made = match recipe {
            Recipe::Plain(picture) => self.make_plain(picture, job)?.map(opaque),
            Recipe::Covered { color, opacity } => self.make_covered(color, opacity, job)?,
            Recipe::Packed { roughness, metal } => self.make_packed(roughness, metal, job)?.map(opaque),
        };
        self.made.insert(recipe, made);
        Ok(made)
    }

    fn make_plain(&self, picture: Picture, job: &mut Job<'_>) -> Result<Option<ImageId>> {
        let file = &self.files[picture.0];
        if let Some(mime_type) = file.gltf_mime_type() {
            return Ok(Some(add_image(file.stem(), mime_type, Arc::clone(&file.bytes), &mut job.asset)));
        }
        let Some(pixels) = self.decode(picture, job)? else { return Ok(None) };
        job.notes.add(TRANSCODED, &file.name);
        add_png(file.stem(), pixels, job).map(Some)
    }

    fn make_covered(
        &mut self,
        color: Option<Picture>,
        opacity: Picture,
        job: &mut Job<'_>,
    ) -> Result<Option<(ImageId, AlphaMode)>> {
        let is_own_alpha = color == Some(opacity);
        let Some(map) = self.decode(opacity, job)? else { return Ok(None) };
        // A colour texture's brightness is no opacity, though exporters link one that has no alpha.
        let Some(alpha) = coverage::alpha_of(&map).or_else(|| (!is_own_alpha).then(|| map.into_luma8()))
        else {
            return Ok(None);
        };
        let Some(mode) = coverage::fitting_mode(&alpha) else { return Ok(None) };
        if is_own_alpha {
            return Ok(self.image(opacity, job)?.map(|image| (image, mode)));
        }
        let base = color.map_or(Ok(None), |color| self.decode(color, job))?;
        if base.is_none() && color.is_some() {
            return Ok(None);
        }
        let base = base.map(DynamicImage::into_rgba8);
        // A map that only repeats the colour's own alpha leaves that picture its bytes.
        let is_repeated = base.as_ref().is_some_and(|base| {
            base.dimensions() == alpha.dimensions() && base.pixels().map(|pixel| &pixel[3]).eq(alpha.iter())
        });
        if let Some(color) = color.filter(|_| is_repeated) {
            return Ok(self.image(color, job)?.map(|image| (image, mode)));
        }
        let merged = overlay(base, vec![(3, alpha)], &job.tally)?;
        job.notes.add(OPACITY_MERGED, &self.files[opacity.0].name);
        Ok(Some((add_png(self.files[color.unwrap_or(opacity).0].stem(), merged.into(), job)?, mode)))
    }

    fn make_packed(
        &self,
        roughness: Option<RoughnessMap>,
        metal: Option<Picture>,
        job: &mut Job<'_>,
    ) -> Result<Option<ImageId>> {
        let maps = [roughness.map(|map| (1, map.picture, map.is_gloss)), metal.map(|map| (2, map, false))];
        let (mut channels, mut stems) = (Vec::new(), Vec::new());
        for (channel, picture, inverted) in maps.into_iter().flatten() {
            let Some(mut grey) = self.decode(picture, job)?.map(DynamicImage::into_luma8) else {
                return Ok(None);
            };
            if inverted {
                imageops::invert(&mut grey);
            }
            channels.push((channel, grey));
            stems.push(self.files[picture.0].stem());
        }
        if channels.is_empty() {
            return Ok(None);
        }
        let packed = DynamicImage::from(overlay(None, channels, &job.tally)?).into_rgb8();
        add_png(&stems.join("-"), packed.into(), job).map(Some)
    }

    fn decode(&self, picture: Picture, job: &mut Job<'_>) -> Result<Option<DynamicImage>> {
        let file = &self.files[picture.0];
        match file.decode(&job.tally) {
            Err(error) if error.kind() == ErrorKind::Corrupt => {
                job.notes.add(UNREADABLE, &file.name);
                Ok(None)
            }
            result => result.map(Some).map_err(|error| error.at(format!("texture {}", file.name))),
        }
    }
}

/// Replaces channels of `base`, or of white. All are stretched to the size of the largest.
fn overlay(
    base: Option<RgbaImage>,
    channels: Vec<(usize, GrayImage)>,
    tally: &Tally<'_>,
) -> Result<RgbaImage> {
    const FILTER: imageops::FilterType = imageops::FilterType::Triangle;
    let area = |&(width, height): &(u32, u32)| u64::from(width) * u64::from(height);
    let sizes =
        base.iter().map(RgbaImage::dimensions).chain(channels.iter().map(|(_, map)| map.dimensions()));
    let sizes: Vec<_> = sizes.collect();
    let size @ (width, height) = sizes.iter().copied().max_by_key(area).unwrap_or((1, 1));
    // Stretching goes through four floats a pixel, at the old width and the new height.
    for old in sizes.iter().filter(|&&old| old != size) {
        tally.room_for(area(&(old.0, height)).saturating_mul(size_of::<[f32; 4]>() as u64))?;
    }
    let mut merged = match base {
        Some(base) if base.dimensions() == size => base,
        Some(base) => imageops::resize(&base, width, height, FILTER),
        None => RgbaImage::from_pixel(width, height, image::Rgba([u8::MAX; 4])),
    };
    for (channel, map) in channels {
        let map = if map.dimensions() == size { map } else { imageops::resize(&map, width, height, FILTER) };
        merged.pixels_mut().zip(map.iter()).for_each(|(pixel, &value)| pixel[channel] = value);
    }
    Ok(merged)
}

fn add_png(name: &str, pixels: DynamicImage, job: &mut Job<'_>) -> Result<ImageId> {
    let bytes = codec::encode_png(pixels)?;
    job.tally.decoded(bytes.len() as u64)?;
    Ok(add_image(name, "image/png", Arc::new(bytes), &mut job.asset))
}

fn add_image(name: &str, mime_type: &str, bytes: Arc<Vec<u8>>, asset: &mut Asset) -> ImageId {
    let data = ImageData::Encoded { mime_type: mime_type.to_owned(), bytes };
    asset.images.push(Image { name: name.to_owned(), data, extra: Extra::new() });
    ImageId(asset.images.len() - 1)
}
