//! From a shader's `<texture>` to its picture.

use std::collections::HashMap;

use base64::Engine;
use percent_encoding::percent_decode_str;
use rcsf_scene::{ImageId, Result, TextureUse, Wrap};

use super::LEFT_OUT;
use super::document::{Document, Element, child, label, number, short, text, within};
use super::material::{UvSets, parameter};
use crate::Resolver;
use crate::import::materials::SharedTextures;
use crate::job::Job;
use crate::pictures::{Picture, Pictures};

/// Maya's placement of a texture, with the value of each part that leaves it alone.
const PLACEMENT: [(&str, f64); 5] =
    [("repeatU", 1.0), ("repeatV", 1.0), ("offsetU", 0.0), ("offsetV", 0.0), ("rotateUV", 0.0)];

/// A map whose picture was found.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub picture: Picture,
    uv_set: usize,
    wrap: [Wrap; 2],
}

/// The textures of one file.
pub(super) struct Textures<'t, 'a> {
    document: &'t Document<'a>,
    pub pictures: Pictures<'t>,
    found: HashMap<Element<'a>, Option<Picture>>,
    added: SharedTextures,
}

impl<'t, 'a> Textures<'t, 'a> {
    pub fn new(document: &'t Document<'a>, side_files: &'t dyn Resolver) -> Self {
        Self {
            document,
            pictures: Pictures::new(side_files),
            found: HashMap::new(),
            added: SharedTextures::default(),
        }
    }

    /// Version 1.4 leads through a sampler and a surface to the image, 1.5 through a sampler, and Autodesk's
    /// exporter straight there.
    pub fn find(
        &mut self,
        map: Option<Element<'a>>,
        effect: Element<'a>,
        sets: &UvSets<'a>,
        job: &mut Job<'_>,
    ) -> Result<Option<Found>> {
        let Some(map) = map else { return Ok(None) };
        let name = map.attribute("texture").unwrap_or_default();
        let sampler = parameter(effect, name);
        let surface = sampler.and_then(|sampler| parameter(effect, text(within(sampler, "source")?).trim()));
        let by_surface = surface.or(sampler).and_then(|surface| within(surface, "init_from")).map(text);
        let by_sampler = sampler.and_then(|sampler| within(sampler, "instance_image")?.attribute("url"));
        let Some(image) = self.document.find(by_surface.as_deref().or(by_sampler).unwrap_or(name), "image")
        else {
            job.notes.add(LEFT_OUT, format!("the texture {}, which names no image", short(name)));
            return Ok(None);
        };
        let is_moved = |&(part, plain): &(&str, f64)| {
            within(map, part).and_then(|value| number(text(value).trim())).is_some_and(|value| value != plain)
        };
        if PLACEMENT.iter().any(is_moved) {
            job.notes.add(LEFT_OUT, format!("the tiling of the texture {}", short(label(image))));
        }
        let picture = match self.found.get(&image) {
            Some(&known) => known,
            None => self.open(image, job)?,
        };
        self.found.insert(image, picture);
        let wrap = ["wrap_s", "wrap_t"].map(|axis| {
            match sampler.and_then(|sampler| within(sampler, axis)).map(text).as_deref().map(str::trim) {
                Some("MIRROR") => Wrap::Mirror,
                Some("CLAMP" | "BORDER") => Wrap::Clamp,
                _ => Wrap::Repeat,
            }
        });
        let uv_set = map.attribute("texcoord").and_then(|name| sets.get(name)).copied().unwrap_or(0);
        Ok(picture.map(|picture| Found { picture, uv_set, wrap }))
    }

    fn open(&mut self, image: Element<'a>, job: &mut Job<'_>) -> Result<Option<Picture>> {
        if let Some(hex) = child(image, "data").or_else(|| within(image, "hex")) {
            let digits: Vec<u8> = text(hex).chars().filter_map(|c| c.to_digit(16)).map(|d| d as u8).collect();
            let bytes: Vec<u8> = digits.chunks_exact(2).map(|pair| pair[0] << 4 | pair[1]).collect();
            return self.pictures.find(&[label(image)], &bytes, job);
        }
        let uri = within(image, "ref").or_else(|| child(image, "init_from")).map(text).unwrap_or_default();
        let uri = uri.trim();
        if let Some((_, encoded)) = uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
            let bytes = base64::engine::general_purpose::STANDARD.decode(encoded).unwrap_or_default();
            return self.pictures.find(&[label(image)], &bytes, job);
        }
        // Some exporters escape their paths, and some do not.
        let path = uri.strip_prefix("file://").unwrap_or(uri);
        self.pictures.find(&[&percent_decode_str(path).decode_utf8_lossy(), path], &[], job)
    }

    /// A use of the picture as it is.
    pub fn use_plain(&mut self, found: Option<Found>, job: &mut Job<'_>) -> Result<Option<TextureUse>> {
        let Some(found) = found else { return Ok(None) };
        Ok(self.pictures.image(found.picture, job)?.map(|image| self.use_image(image, found, job)))
    }

    /// A use of `image` that lies on the mesh as `found` does.
    pub fn use_image(&mut self, image: ImageId, found: Found, job: &mut Job<'_>) -> TextureUse {
        let texture = self.added.texture(image, found.wrap, &mut job.asset);
        TextureUse { uv_set: found.uv_set, ..texture.into() }
    }
}
