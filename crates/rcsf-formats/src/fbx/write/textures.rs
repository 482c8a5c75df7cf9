//! Textures, with their pictures embedded as PNG or JPEG.

use std::collections::HashMap;

use glam::{DVec2, DVec3};
use image::{Rgba, RgbaImage};
use rcsf_scene::{Asset, Code, ImageId, Result, TextureId, TextureUse, Wrap, linear_to_srgb, srgb_to_linear};

use super::document::{Document, Id, classed};
use super::geometry::uv_set_name;
use super::materials::SIMPLIFIED;
use super::record::{BOOL, ENUM, Record, TEXT, property};
use crate::export::{SideFiles, wrap_of};
use crate::job::{Job, Note};
use crate::pictures::{Portable, is_cut_out};

const REPAINTED: Note = Note(
    Code::changed("texture-repainted"),
    "a material's colour or alpha mode was painted into these textures, as FBX cannot state it beside them",
);

/// A tint that is this near to white changes no 8-bit value.
const WHITE: f64 = 0.002;
/// The alpha at which engines cut a surface unless they are told otherwise.
const USUAL_CUTOFF: f64 = 0.5;

/// What a material does with a picture's alpha.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Alpha {
    /// No importer looks at it.
    Unused,
    /// The surface is solid. Some importers use any alpha that they find, so it is removed.
    Dropped,
    /// It is multiplied by this.
    Scaled(f64),
    /// The surface shows where it is at least this.
    Cut(f64),
}

/// What a material does with a picture.
#[derive(Clone, Copy)]
pub(super) struct Treatment {
    /// In linear light.
    pub tint: DVec3,
    pub alpha: Alpha,
}

/// A colour, and its opacity if it has one that varies.
#[derive(Clone)]
pub(super) struct Maps<T> {
    pub color: T,
    pub opacity: Option<T>,
}

/// An embedded picture, and its file's name.
type Video = (Id, String);

pub(super) struct Textures<'a> {
    asset: &'a Asset,
    /// Importers unpack the pictures, so they are named as side files would be.
    names: SideFiles,
    portable: HashMap<TextureId, Option<Portable>>,
    /// By image, and the tables that it was repainted with.
    treated: HashMap<(ImageId, Tables), Maps<Video>>,
    /// By image, for those that keep their bytes.
    untouched: HashMap<ImageId, Video>,
}

/// The new value for each old one of red, green, blue and alpha. `None` leaves alpha alone and unread.
type Tables = ([[u8; 256]; 3], Option<[u8; 256]>);

fn table(change: impl Fn(f32) -> f32) -> [u8; 256] {
    std::array::from_fn(|value| (change(value as f32 / 255.0) * 255.0).round() as u8)
}

impl Treatment {
    fn is_tinted(&self) -> bool {
        !self.tint.abs_diff_eq(DVec3::ONE, WHITE)
    }

    fn tables(&self) -> Tables {
        let tint = if self.is_tinted() { self.tint } else { DVec3::ONE };
        let colors = tint.to_array().map(|tint| table(|it| linear_to_srgb(srgb_to_linear(it) * tint as f32)));
        let alpha = match self.alpha {
            Alpha::Unused => None,
            Alpha::Dropped => Some([u8::MAX; 256]),
            Alpha::Scaled(factor) => Some(table(|alpha| alpha * factor as f32)),
            Alpha::Cut(least) => Some(table(|alpha| f32::from(f64::from(alpha) >= least))),
        };
        (colors, alpha)
    }
}

impl<'a> Textures<'a> {
    pub fn new(asset: &'a Asset, file_name: &str) -> Self {
        let (portable, treated, untouched) = Default::default();
        Self { asset, names: SideFiles::beside(file_name, asset), portable, treated, untouched }
    }

    /// `None` if there is no texture, or no picture can be made of it.
    pub fn add(
        &mut self,
        used: Option<&TextureUse>,
        treatment: Treatment,
        document: &mut Document,
        job: &mut Job<'_>,
    ) -> Result<Option<Maps<Id>>> {
        let Some(used) = used else { return Ok(None) };
        if !self.portable.contains_key(&used.texture) {
            let picture = Portable::of(self.asset, used.texture, job.tally.budget, &mut job.notes)?;
            self.portable.insert(used.texture, picture);
        }
        let Some(picture) = self.portable[&used.texture].clone() else { return Ok(None) };
        let key = (picture.image, treatment.tables());
        if !self.treated.contains_key(&key) {
            let videos = self.treat(&picture, treatment, document, job)?;
            self.treated.insert(key, videos);
        }

        let wrap = wrap_of(self.asset, used);
        if wrap.contains(&Wrap::Mirror) {
            job.notes.add(SIMPLIFIED, "mirrored tiling");
        }
        let Maps { color, opacity } = &self.treated[&key];
        let mut add = |video| add_texture(video, used, wrap, document);
        Ok(Some(Maps { color: add(color), opacity: opacity.as_ref().map(add) }))
    }

    fn treat(
        &mut self,
        picture: &Portable,
        treatment: Treatment,
        document: &mut Document,
        job: &mut Job<'_>,
    ) -> Result<Maps<Video>> {
        let alpha_counts = treatment.alpha != Alpha::Unused && picture.mime_type == "image/png";
        let pixels =
            if alpha_counts || treatment.is_tinted() { picture.pixels(job.tally.budget)? } else { None };
        let (mut repainted, mut opacity) = (None, None);
        if let Some(mut pixels) = pixels {
            // A cut-out needs no cutting at the usual place, and keeps its soft edges.
            let is_cut = treatment.alpha == Alpha::Cut(USUAL_CUTOFF) && is_cut_out(&pixels);
            let alpha = if is_cut { Alpha::Scaled(1.0) } else { treatment.alpha };
            let (colors, alphas) = Treatment { alpha, ..treatment }.tables();
            // A picture that is solid throughout leaves the opacity to the material's own number.
            let alphas = alphas.filter(|_| pixels.pixels().any(|pixel| pixel[3] < u8::MAX));
            let mut is_changed = false;
            for Rgba(pixel) in pixels.pixels_mut() {
                for (value, table) in pixel.iter_mut().zip(colors.iter().chain(&alphas)) {
                    let new = table[usize::from(*value)];
                    is_changed |= std::mem::replace(value, new) != new;
                }
            }
            if alphas.is_some() && pixels.pixels().any(|pixel| pixel[3] < u8::MAX) {
                // Some importers read an opacity map's brightness and some its alpha, so both hold it.
                let (width, height) = pixels.dimensions();
                let map = RgbaImage::from_fn(width, height, |x, y| Rgba([pixels[(x, y)][3]; 4]));
                opacity = Some(self.embed(&Portable::png(picture.image, map)?, "opacity", document, job)?);
            }
            if is_changed {
                let video = self.embed(&Portable::png(picture.image, pixels)?, "", document, job)?;
                job.notes.add(REPAINTED, &video.1);
                repainted = Some(video);
            }
        }
        let color = match repainted.or_else(|| self.untouched.get(&picture.image).cloned()) {
            Some(video) => video,
            None => {
                let video = self.embed(picture, "", document, job)?;
                self.untouched.entry(picture.image).or_insert(video).clone()
            }
        };
        Ok(Maps { color, opacity })
    }

    /// `role` goes before the image's name.
    fn embed(
        &mut self,
        picture: &Portable,
        role: &str,
        document: &mut Document,
        job: &mut Job<'_>,
    ) -> Result<Video> {
        job.tally.decoded(picture.bytes.len() as u64)?;
        let number = self.names.files.len();
        let label = format!("{role} {}", crate::files::file_name(&self.asset.images[picture.image].name));
        self.names.add_image(number, &label, picture.mime_type, &[]);
        let name = super::mend_name(&self.names.files[number].name);
        let id = document.add(["Video", "Video", "Clip"], &name, |video| {
            (video
                .field("Type", "Clip")
                .properties([property("Path", ["KString", "XRefUrl", ""]).value(&*name)]))
            .field("UseMipMap", 0)
            .field("Filename", &*name)
            .field("RelativeFilename", &*name)
            .field("Content", picture.bytes.as_slice())
        });
        Ok((id, name))
    }
}

fn add_texture((video, name): &Video, used: &TextureUse, wrap: [Wrap; 2], document: &mut Document) -> Id {
    // The inverse of the reader's conversion, which follows three.js.
    let placement = used.extra.get("extensions").and_then(|json| json.get("KHR_texture_transform"));
    let stated = |key: &str| placement.and_then(|json| json.get(key));
    let pair =
        |key| stated(key).and_then(|json| Some(DVec2::new(json.get(0)?.as_f64()?, json.get(1)?.as_f64()?)));
    let (origin, scale) = (pair("offset").unwrap_or(DVec2::ZERO), pair("scale").unwrap_or(DVec2::ONE));
    let angle = stated("rotation").and_then(|json| json.as_f64()).unwrap_or(0.0);
    let offset = DVec3::new(origin.x + scale.y * angle.sin(), 1.0 - origin.y - scale.y * angle.cos(), 0.0);
    let uv_set = stated("texCoord").and_then(|json| u16::try_from(json.as_u64()?).ok()).map(usize::from);

    let vector = |name, value| property(name, ["Vector", "", "A"]).vector(value);
    let properties = [
        property("UVSet", TEXT).value(&*uv_set_name(uv_set.unwrap_or(used.uv_set))),
        property("UseMaterial", BOOL).value(1),
        property("WrapModeU", ENUM).value(i32::from(wrap[0] == Wrap::Clamp)),
        property("WrapModeV", ENUM).value(i32::from(wrap[1] == Wrap::Clamp)),
        vector("Translation", offset),
        vector("Rotation", DVec3::Z * angle.to_degrees()),
        vector("Scaling", scale.extend(1.0)),
    ];
    let id = document.add(["Texture", "Texture", ""], name, |texture| {
        (texture.field("Type", "TextureVideoClip").field("Version", 202))
            .field("TextureName", &*classed(name, "Texture"))
            .properties(properties)
            .field("Media", &*classed(name, "Video"))
            .field("FileName", &**name)
            .field("RelativeFilename", &**name)
            .child(Record::new("ModelUVTranslation").value(0.0).value(0.0))
            .child(Record::new("ModelUVScaling").value(1.0).value(1.0))
            .field("Texture_Alpha_Source", "None")
            .child((0..4).fold(Record::new("Cropping"), |record, _| record.value(0)))
    });
    document.connect(*video, id);
    id
}
