//! Materials as the common profile's Lambert and Blinn shaders, with their images beside the file.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use rcsf_scene::{
    AlphaMode, Asset, ImageId, Material, MaterialId, Result, TextureId, TextureUse, Wrap, linear_to_srgb,
    srgb_to_linear,
};

use super::plan::{Plan, Shape};
use super::{LEFT_OUT, identity, library};
use crate::export::xml::{Xml, numbers};
use crate::export::{SideFiles, wrap_of};
use crate::job::Job;
use crate::pictures::Portable;

/// What a surface that is no metal reflects.
const SPECULAR: [f64; 4] = [0.04, 0.04, 0.04, 1.0];
/// A smoother surface would have an exponent of thousands, which readers do not expect.
const LEAST_ROUGHNESS: f64 = 0.2;
const WHITE: [f64; 3] = [1.0; 3];
const MAP_NAMES: [&str; 3] = ["diffuse", "emission", "bump"];

/// Also its symbol in every geometry.
pub(super) fn id(material: MaterialId) -> String {
    format!("material-{}", material.0)
}

fn uv_name(set: usize) -> String {
    format!("UVSET{set}")
}

/// A texture's use, and the index of its image among those written.
type Map<'a> = Option<(&'a TextureUse, usize)>;

pub(super) fn write(
    plan: &Plan<'_>,
    side_files: &mut SideFiles,
    xml: &mut Xml,
    job: &mut Job<'_>,
) -> Result<()> {
    let asset = plan.asset;
    let used: BTreeSet<MaterialId> = plan.shapes.iter().flat_map(Shape::materials).collect();
    let mut images = Images { asset, side_files, uris: Vec::new(), known: HashMap::new() };
    let mut effects = Vec::new();
    for &index in &used {
        let material = &asset.materials[index];
        let [red, green, blue, _] = material.base_color;
        let maps = [
            images.add(&material.base_color_texture, [red, green, blue], job)?,
            images.add(&material.emissive_texture, material.emissive, job)?,
            images.add(&material.normal_texture, WHITE, job)?,
        ];
        note_losses(material, job);
        effects.push((index, maps));
    }
    library("library_images", images.uris.iter().enumerate(), xml, |(index, uri), xml| {
        xml.open("image", &[("id", &format!("image-{index}"))]).text("init_from", &[], uri).close();
        Ok(())
    })?;
    library("library_effects", effects, xml, |(index, maps), xml| {
        effect(asset, index, maps, xml);
        Ok(())
    })?;
    library("library_materials", used, xml, |index, xml| {
        xml.open("material", &identity(&id(index), &asset.materials[index].name));
        xml.empty("instance_effect", &[("url", &format!("#{}-effect", id(index)))]).close();
        Ok(())
    })
}

/// An instance's `<bind_material>`.
pub(super) fn bind(shape: &Shape<'_>, xml: &mut Xml) {
    let materials = shape.materials();
    if materials.is_empty() {
        return;
    }
    let sets = shape.lists.iter().map(|list| list.uvs.len()).max().unwrap_or(0);
    xml.open("bind_material", &[]).open("technique_common", &[]);
    for id in materials.into_iter().map(id) {
        xml.open("instance_material", &[("symbol", &id), ("target", &format!("#{id}"))]);
        for set in 0..sets {
            let (name, set) = (uv_name(set), set.to_string());
            xml.empty(
                "bind_vertex_input",
                &[("semantic", &name), ("input_semantic", "TEXCOORD"), ("input_set", &set)],
            );
        }
        xml.close();
    }
    xml.close().close();
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Image(ImageId),
    /// One whose image only an extension names.
    Texture(TextureId),
}

struct Images<'a, 's> {
    asset: &'a Asset,
    side_files: &'s mut SideFiles,
    uris: Vec<String>,
    /// By the bits of the tint too.
    known: HashMap<(Origin, [u64; 3]), Option<usize>>,
}

impl<'a> Images<'a, '_> {
    /// A slot holds a colour or a texture, never both, so a linear `tint` is multiplied into the pixels.
    fn add(&mut self, used: &'a Option<TextureUse>, tint: [f64; 3], job: &mut Job<'_>) -> Result<Map<'a>> {
        let Some(used) = used else { return Ok(None) };
        let image =
            self.asset.textures[used.texture].image.map_or(Origin::Texture(used.texture), Origin::Image);
        let key = (image, tint.map(f64::to_bits));
        if let Entry::Vacant(entry) = self.known.entry(key) {
            let file = Portable::of(self.asset, used.texture, job.tally.budget, &mut job.notes)?;
            entry.insert(file.is_some().then_some(self.uris.len()));
            if let Some(file) = file {
                let Portable { image, mime_type, bytes } = tinted(file, tint, job)?;
                job.tally.decoded(bytes.len() as u64)?;
                let own = &self.asset.images[image].name;
                let name = if tint == WHITE { own.clone() } else { format!("tinted {} {own}", image.0) };
                self.uris.push(self.side_files.add_image(image.0, &name, mime_type, &bytes));
            }
        }
        Ok(self.known[&key].map(|image| (used, image)))
    }
}

fn tinted(file: Portable, tint: [f64; 3], job: &Job<'_>) -> Result<Portable> {
    let pixels = if tint == WHITE { None } else { file.pixels(job.tally.budget)? };
    let Some(mut pixels) = pixels else { return Ok(file) };
    let tables: [[u8; 256]; 3] = tint.map(|factor| {
        std::array::from_fn(|value| {
            (linear_to_srgb(srgb_to_linear(value as f32 / 255.0) * factor as f32) * 255.0).round() as u8
        })
    });
    for pixel in pixels.pixels_mut() {
        pixel.0.iter_mut().zip(&tables).for_each(|(value, table)| *value = table[usize::from(*value)]);
    }
    Portable::png(file.image, pixels)
}

/// `maps` are in the order of [`MAP_NAMES`].
fn effect(asset: &Asset, index: MaterialId, maps: [Map<'_>; 3], xml: &mut Xml) {
    let material = &asset.materials[index];
    xml.open("effect", &[("id", &format!("{}-effect", id(index)))]).open("profile_COMMON", &[]);
    let sid = |slot: usize, part: &str| format!("{}-{}-{part}", id(index), MAP_NAMES[slot]);
    for (slot, (used, image)) in maps.into_iter().enumerate().filter_map(|(slot, map)| Some((slot, map?))) {
        xml.open("newparam", &[("sid", &sid(slot, "surface"))]).open("surface", &[("type", "2D")]);
        xml.text("init_from", &[], &format!("image-{image}")).close().close();
        xml.open("newparam", &[("sid", &sid(slot, "sampler"))]).open("sampler2D", &[]);
        xml.text("source", &[], &sid(slot, "surface"));
        for (axis, wrap) in ["wrap_s", "wrap_t"].into_iter().zip(wrap_of(asset, used)) {
            let word = match wrap {
                Wrap::Repeat => "WRAP",
                Wrap::Mirror => "MIRROR",
                Wrap::Clamp => "CLAMP",
            };
            xml.text(axis, &[], word);
        }
        xml.close().close();
    }
    // Ends the open slot with the texture in `maps[slot]`, or else with the colour.
    let fill = |slot: usize, color: [f64; 4], xml: &mut Xml| {
        match maps[slot] {
            Some((used, _)) => xml
                .empty("texture", &[("texture", &sid(slot, "sampler")), ("texcoord", &uv_name(used.uv_set))]),
            None => xml.text("color", &[], &numbers(color)),
        }
        .close();
    };

    let shines = material.roughness < 1.0;
    xml.open("technique", &[("sid", "common")]).open(if shines { "blinn" } else { "lambert" }, &[]);
    // The factor of a texture that is lost would light the whole surface.
    let [red, green, blue] = if material.emissive_texture.is_some() { [0.0; 3] } else { material.emissive };
    fill(1, [red, green, blue, 1.0], xml.open("emission", &[]));
    let [red, green, blue, alpha] = material.base_color;
    fill(0, [red, green, blue, 1.0], xml.open("diffuse", &[]));
    if shines {
        // The Blinn-Phong exponent whose highlight is as wide.
        let exponent = 2.0 / material.roughness.max(LEAST_ROUGHNESS).powi(4) - 2.0;
        xml.open("specular", &[]).text("color", &[], &numbers(SPECULAR)).close();
        xml.open("shininess", &[]).text("float", &[], &numbers([exponent as f32])).close();
    }
    if material.alpha_mode != AlphaMode::Opaque {
        fill(0, [1.0; 4], xml.open("transparent", &[("opaque", "A_ONE")]));
        xml.open("transparency", &[]).text("float", &[], &numbers([alpha])).close();
    }
    xml.close();
    if maps[2].is_some() {
        xml.open("extra", &[]).open("technique", &[("profile", "FCOLLADA")]);
        fill(2, [0.0; 4], xml.open("bump", &[("bumptype", "NORMALMAP")]));
        xml.close().close();
    }
    xml.close().open("extra", &[]).open("technique", &[("profile", "GOOGLEEARTH")]);
    xml.text("double_sided", &[], if material.double_sided { "1" } else { "0" });
    xml.close().close().close().close();
}

fn note_losses(material: &Material, job: &mut Job<'_>) {
    // VRM exporters state a transform that does nothing.
    let plain = [("offset", 0.0), ("rotation", 0.0), ("scale", 1.0)];
    let is_moved = |used: &TextureUse| {
        let Some(json) = used.extra.get("extensions") else { return false };
        plain.iter().any(|&(part, plain)| {
            let stated = &json["KHR_texture_transform"][part];
            [stated, &stated[0], &stated[1]].iter().filter_map(|number| number.as_f64()).any(|n| n != plain)
        })
    };
    let losses = [
        (material.metallic > 0.0, "metalness"),
        (material.metallic_roughness_texture.is_some(), "roughness maps"),
        (material.occlusion_texture.is_some(), "occlusion maps"),
        (material.alpha_mode == AlphaMode::Mask, "alpha cut-offs"),
        (material.textures().any(is_moved), "texture transforms"),
    ];
    losses.into_iter().filter(|loss| loss.0).for_each(|loss| job.notes.add(LEFT_OUT, loss.1));
}
