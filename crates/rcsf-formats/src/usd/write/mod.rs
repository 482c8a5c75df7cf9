//! An Asset as a text layer, alone or in a package: one SkelRoot with a Skeleton, its animation, meshes and materials.

mod material;
mod mesh;
mod motion;
mod rig;
mod text;

use rcsf_scene::{Asset, Axis, Hierarchy, NodeId, Result, Target};

use self::motion::Motion;
use self::rig::Rig;
use self::text::{Text, identifier};
use super::NOT_CARRIED;
use crate::OutputFile;
use crate::export::{SideFiles, legal_names, own_name, stored_archive};
use crate::files::{GENERATOR, Writing, stem};
use crate::job::{Note, Notes};

const NO_PLACE: Note = Note(NOT_CARRIED, "USD has no place for these");

const ROOT: &str = "Root";
const SKELETON: &str = "Skeleton";
const MATERIALS: &str = "Materials";
/// A package's entries start at multiples of this, so that they can be mapped into memory.
const ALIGNMENT: u16 = 64;

pub(crate) fn write_text(asset: &Asset, mut writing: Writing<'_>) -> Result<Vec<OutputFile>> {
    let (layer, textures) = layer(asset, &mut writing)?;
    Ok([OutputFile::new(writing.name, layer)].into_iter().chain(textures).collect())
}

pub(crate) fn write_package(asset: &Asset, mut writing: Writing<'_>) -> Result<Vec<OutputFile>> {
    let (layer, textures) = layer(asset, &mut writing)?;
    let textures = textures.iter().map(|file| (file.name.clone(), file.bytes.as_slice()));
    let entries = [(plain_name(writing.name), layer.as_slice())].into_iter().chain(textures);
    Ok(vec![OutputFile::new(writing.name, stored_archive(entries, ALIGNMENT)?)])
}

/// The layer's name without the characters that mean something in an asset path.
fn plain_name(name: &str) -> String {
    format!("{}.usda", stem(name).replace(|c: char| c.is_control() || "@[]<>`:\\/".contains(c), "_"))
}

/// The layer, and the textures that it names.
fn layer(asset: &Asset, writing: &mut Writing<'_>) -> Result<(Vec<u8>, Vec<OutputFile>)> {
    let (hierarchy, mut notes) = (asset.check(writing.budget)?, Notes::default());
    let shown = shown_meshes(asset, &hierarchy);
    let rig = Rig::new(asset, &hierarchy, &shown, writing.space.unit, &mut notes);
    let motion = Motion::new(asset, &hierarchy, &rig, &shown, writing.budget, &mut notes)?;
    let names = legal_names(
        [SKELETON, MATERIALS].into_iter().chain(shown.iter().map(|&node| own_name(asset, node))),
        "Mesh",
        identifier,
        &mut notes,
    );
    let materials =
        legal_names(asset.materials.iter().map(|own| own.name.as_str()), "Material", identifier, &mut notes);

    let mut text = Text::new(writing.budget);
    text.line(format_args!("#usda 1.0\n(\n    defaultPrim = \"{ROOT}\"\n    doc = \"{GENERATOR}\""));
    text.line(format_args!("    metersPerUnit = {}", writing.space.unit));
    text.line(format_args!("    upAxis = \"{}\"", if writing.space.up == Axis::Z { "Z" } else { "Y" }));
    if let Some(frames) = motion.frames {
        text.line(format_args!("    startTimeCode = 0\n    endTimeCode = {}", frames.count - 1));
        text.line(format_args!("    timeCodesPerSecond = {0}\n    framesPerSecond = {0}", frames.rate));
    }
    text.line(")");
    let has_skeleton = !rig.paths.is_empty() || motion.has_shapes();
    text.open(if has_skeleton { "SkelRoot" } else { "Xform" }, ROOT, &[]);
    if has_skeleton {
        text.open(SKELETON, SKELETON, &["SkelBindingAPI"]);
        rig.write(&mut text);
        motion.write(&rig, &mut text);
        text.close();
    }
    for (place, (&node, name)) in shown.iter().zip(&names[2..]).enumerate() {
        writing.budget.checkpoint("writing meshes", place, shown.len())?;
        let prim = mesh::MeshPrim {
            asset,
            node,
            name,
            binding: &rig.bindings[place],
            motion: &motion.meshes[place],
            materials: &materials,
        };
        prim.write(&mut text, &mut notes);
    }
    let mut side_files = SideFiles::beside(&plain_name(writing.name), asset);
    material::write_all(asset, &shown, &materials, &mut side_files, &mut text, &mut notes);
    text.close();
    note_omissions(asset, &mut notes);
    notes.add_to(writing.report);
    Ok((text.finish()?, side_files.files))
}

/// The nodes of the default scene that have a mesh.
fn shown_meshes(asset: &Asset, hierarchy: &Hierarchy) -> Vec<NodeId> {
    let scene = asset.scenes.get(asset.default_scene.unwrap_or(0));
    let roots: Vec<NodeId> = scene.map_or_else(|| hierarchy.roots().collect(), |scene| scene.roots.clone());
    let nodes = roots.into_iter().flat_map(|root| hierarchy.subtree(root)).copied();
    nodes.filter(|&node| asset.nodes[node].mesh.is_some()).collect()
}

fn note_omissions(asset: &Asset, notes: &mut Notes) {
    let mut tracks = asset.clips.iter().flat_map(|clip| &clip.tracks);
    let omissions = [
        (asset.avatar.is_some() || asset.declared_map.is_some() || !asset.expressions.is_empty(), "VRM data"),
        (asset.scenes.len() > 1, "scenes other than the default one"),
        (asset.nodes.iter().any(|node| node.extra.contains_key("camera")), "glTF cameras"),
        (tracks.any(|track| matches!(track.target, Target::Other { .. })), "tracks of glTF extensions"),
        (asset.materials.iter().any(|own| own.extra.contains_key("extensions")), "material extensions"),
    ];
    omissions.into_iter().filter(|row| row.0).for_each(|(_, what)| notes.add(NO_PLACE, what));
}
