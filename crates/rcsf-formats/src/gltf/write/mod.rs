//! An Asset to glTF, GLB or VRM. Every item keeps its number.

mod binary;
mod clip;
mod item;
mod material;
mod mesh;
mod structure;

use std::collections::HashSet;

use rcsf_scene::{Asset, Code, Error, ErrorKind, Result};
use serde_json::Value;

use self::binary::Binary;
use self::item::Item;
use self::structure::Structure;
use super::extensions::{self, WEBP};
use super::json::{Fields, items};
use super::repair::{Repair, Repairs};
use super::{container, vrm};
use crate::OutputFile;
use crate::export::SideFiles;
use crate::files::{GENERATOR, Writing};

const STAGE: &str = "writing";

const PLACEHOLDER: Repair = Repair(
    Code::changed("placeholder-written"),
    "empty meshes, skins and clips, which glTF forbids, were given content that does nothing, to keep the numbering",
);

pub(crate) fn write_glb(asset: &Asset, mut writing: Writing<'_>) -> Result<Vec<OutputFile>> {
    let asset = vrm::lowered(asset, writing.budget, writing.report)?;
    let (root, binary) = document(&asset, &mut writing, None)?;
    let text = serde_json::to_vec(&root).map_err(unprintable)?;
    let bytes = container::join(&text, binary.length(), |bytes| binary.append_to(bytes))?;
    Ok(vec![OutputFile { name: writing.name.to_owned(), bytes }])
}

pub(crate) fn write_gltf(asset: &Asset, mut writing: Writing<'_>) -> Result<Vec<OutputFile>> {
    let asset = &*vrm::lowered(asset, writing.budget, writing.report)?;
    let mut side_files = SideFiles::beside(writing.name, asset);
    let (root, _) = document(asset, &mut writing, Some(&mut side_files))?;
    let mut bytes = serde_json::to_vec_pretty(&root).map_err(unprintable)?;
    bytes.push(b'\n');
    Ok(std::iter::once(OutputFile { name: writing.name.to_owned(), bytes }).chain(side_files.files).collect())
}

pub(crate) fn write_vrm(asset: &Asset, writing: Writing<'_>) -> Result<Vec<OutputFile>> {
    if !vrm::is_vrm(asset) {
        return Err(Error::new(
            ErrorKind::Unsupported,
            "only a character with VRM's skeleton can be written as one",
        )
        .with_remedy("Convert it with --to vrm or --to vrm0, or end the output's name with .glb"));
    }
    write_glb(asset, writing)
}

fn unprintable(error: serde_json::Error) -> Error {
    Error::new(ErrorKind::Io, format!("its JSON could not be written: {error}"))
}

/// Whether the Asset was read from glTF. Its hierarchy and materials then go out as they came in, even
/// where they break a rule, because the programs that use the file may depend on that.
fn came_from_gltf(asset: &Asset) -> bool {
    asset.extra.object("asset").is_some_and(|about| about.contains_key("version"))
}

/// The JSON, and the binary data. With `side_files`, the images and that data are put there.
fn document<'a>(
    asset: &'a Asset,
    writing: &mut Writing<'_>,
    mut side_files: Option<&mut SideFiles>,
) -> Result<(Item, Binary<'a>)> {
    let hierarchy = asset.check(writing.budget)?;
    let mut repairs = Repairs::default();
    let mut binary = Binary::new(&asset.carried);
    let structure = Structure::new(asset, &hierarchy, &mut repairs);

    let meshes = mesh::meshes(asset, &mut binary, writing.budget, &mut repairs)?;
    let skins = structure.skins(&mut binary);
    let clips = clip::clips(asset, &mut binary, writing.budget, &mut repairs)?;
    let images = material::images(asset, &mut binary, side_files.as_deref_mut());
    let (accessors, views) = binary.finish();
    let buffer = (binary.length() > 0).then(|| {
        let uri = side_files.map(|files| {
            let mut bytes = Vec::with_capacity(binary.length());
            binary.append_to(&mut bytes);
            files.add_buffer(bytes)
        });
        Item::default()
            .with("byteLength", binary.length())
            .maybe("uri", uri)
            .merge(asset.extra.object("buffers"), &[])
    });

    let about = Item::default().with("version", "2.0").with("generator", GENERATOR);
    let (used, required) = extension_lists(asset);
    let root = Item::default()
        .with("asset", about.maybe("minVersion", min_version(asset)).merge(asset.extra.object("asset"), &[]))
        .list("extensionsUsed", used)
        .list("extensionsRequired", required)
        .maybe("scene", structure.default_scene)
        .list("scenes", structure.scenes())
        .list("nodes", structure.nodes(asset, &mut repairs))
        .list("skins", skins)
        .list("meshes", meshes)
        .list("materials", material::materials(asset, &mut repairs))
        .list("textures", material::textures(asset))
        .list("samplers", asset.samplers.iter().map(material::sampler))
        .list("images", images)
        .list("animations", clips)
        .list("accessors", accessors)
        .list("bufferViews", views)
        .list("buffers", buffer)
        .merge(Some(&asset.extra), &["buffers", "extensionsUsed", "extensionsRequired"]);
    repairs.report(writing.report);
    Ok((root, binary))
}

/// What is written is 2.0, so no later version can be the least that reads it.
fn min_version(asset: &Asset) -> Option<&'static str> {
    asset.extra.object("asset")?.get("minVersion").map(|_| "2.0")
}

/// `extensionsUsed` and `extensionsRequired`: what the Asset declares, in its order, and then what it uses.
fn extension_lists(asset: &Asset) -> (Vec<&str>, Vec<&str>) {
    fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        let mut seen = HashSet::new();
        names.filter(|&name| seen.insert(name)).collect()
    }
    let declared = |key| items(&asset.extra, key).iter().filter_map(Value::as_str);
    let webp = asset.textures.iter().any(|texture| material::needs_webp(asset, texture)).then_some(WEBP);
    let required = distinct(declared("extensionsRequired").chain(webp));
    let used = declared("extensionsUsed").chain(required.iter().copied()).chain(extensions::occurring(asset));
    (distinct(used), required)
}
