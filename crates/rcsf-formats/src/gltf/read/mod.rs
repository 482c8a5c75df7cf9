//! glTF bytes to an Asset.

mod accessor;
mod carry;
mod clip;
mod draco;
mod images;
mod material;
mod mesh;
mod meshopt;
mod node;
mod storage;

use rcsf_scene::{Asset, Code, Error, ErrorKind, Extra, Limit, Report, Result, SourceSpace};
use serde_json::Value;

use self::accessor::Accessors;
use self::storage::Storage;
use super::extensions::{DECODED, DRACO, has_no_binary_data};
use super::json::{Fields, each, items, nest};
use super::repair::Repairs;
use super::{container, vrm};
use crate::files::Reading;
use crate::job::Job;

const DECOMPRESSED: Code = Code::changed("compression-decoded");
const STAGE: &str = "reading";

pub(crate) fn read(reading: Reading<'_>) -> Result<Asset> {
    read_with(reading, &mut Repairs::default(), |_| ())
}

/// Reads no clips, and leaves a vertex with no weight as it is. `look` sees the JSON before anything is taken from it.
pub(crate) fn read_still(reading: Reading<'_>, look: impl FnOnce(&Extra)) -> Result<Asset> {
    read_with(reading, &mut Repairs::leaving_unweighted(), |root| {
        look(root);
        root.take("animations");
    })
}

fn read_with(reading: Reading<'_>, repairs: &mut Repairs, prepare: impl FnOnce(&mut Extra)) -> Result<Asset> {
    let Reading { bytes, side_files, budget, report, .. } = reading;
    let (mut root, binary) = container::open(bytes, repairs)?;
    prepare(&mut root);
    refuse_unknown_storage(&root)?;
    drop_decoded_extensions(&mut root, report);

    let (buffers, views) = (root.take_objects("buffers")?, root.take_objects("bufferViews")?);
    let storage = Storage::new(buffers, views, binary, side_files, budget);
    let mut accessors = Accessors::new(root.take_objects("accessors")?, &storage);

    let (mut asset, mut pictures) = (Asset::default(), Job::new(budget));
    let nodes = root.take_objects("nodes")?;
    budget.check(Limit::Nodes, nodes.len() as u64)?;
    asset.nodes = each("node", nodes, |json| node::node(json, repairs))?;
    asset.scenes = node::scenes(root.take_objects("scenes")?, &asset.nodes, repairs)?;
    asset.default_scene = repairs.existing(root.take_whole("scene")?, asset.scenes.len());
    asset.skins = each("skin", root.take_objects("skins")?, |json| node::skin(json, &accessors))?;
    asset.images = images::images(root.take_objects("images")?, &storage, &mut pictures.notes)?;
    asset.samplers = each("sampler", root.take_objects("samplers")?, material::sampler)?;
    asset.textures =
        each("texture", root.take_objects("textures")?, |json| material::texture(json, &asset, repairs))?;
    asset.materials =
        each("material", root.take_objects("materials")?, |json| material::material(json, &asset, repairs))?;
    asset.meshes =
        mesh::meshes(root.take_objects("meshes")?, asset.materials.len(), &mut accessors, repairs)?;
    asset.clips = clip::clips(root.take_objects("animations")?, &asset, &accessors, repairs)?;

    asset.space = SourceSpace { forward: vrm::forward(&root), ..SourceSpace::METRES_Y_UP };
    asset.declared_map = vrm::declared_map(&root, asset.nodes.len(), repairs);
    asset.expressions = vrm::expressions(&root, &asset, budget)?;
    nest(&mut root, "buffers", storage.unread_of_buffers(repairs));
    asset.extra = root;
    asset.carried = carry::carried(&asset, &accessors, repairs)?;
    // Decoded pictures count on top of all that has been read.
    pictures.tally = storage.tally.replace(pictures.tally);
    images::transcode(&mut asset, &mut pictures)?;
    pictures.notes.add_to(report);
    std::mem::take(repairs).report(report);
    Ok(asset)
}

/// An extension is taken to change how data is stored if it is on a buffer, a view or an accessor, or on a
/// primitive whose positions are nowhere else.
fn refuse_unknown_storage(root: &Extra) -> Result<()> {
    let required = items(root, "extensionsRequired").iter().filter_map(Value::as_str);
    let unknown: std::collections::HashSet<&str> =
        required.filter(|name| !DECODED.contains(name) && !has_no_binary_data(name)).collect();
    if unknown.is_empty() {
        return Ok(());
    }
    let lacks_positions = |primitive: &&Value| {
        let index = primitive["attributes"]["POSITION"].as_u64();
        let accessor = index.and_then(|index| items(root, "accessors").get(index as usize));
        accessor.is_none_or(|accessor| accessor["bufferView"].is_null() && accessor["sparse"].is_null())
            && primitive["extensions"][DRACO].is_null()
    };
    let primitives = items(root, "meshes").iter().filter_map(|mesh| mesh["primitives"].as_array()).flatten();
    let stores = ["buffers", "bufferViews", "accessors"].into_iter().flat_map(|key| items(root, key));
    let extended =
        stores.chain(primitives.filter(lacks_positions)).filter_map(|item| item["extensions"].as_object());
    match extended.flat_map(Extra::keys).find(|name| unknown.contains(name.as_str())) {
        None => Ok(()),
        Some(name) => Err(Error::new(
            ErrorKind::Unsupported,
            format!("its data is stored with the extension {name}, which rcsf cannot decode"),
        )
        .with_remedy("Export it again without that extension")),
    }
}

fn drop_decoded_extensions(root: &mut Extra, report: &mut Report) {
    let used: Vec<&str> = DECODED
        .into_iter()
        .filter(|name| items(root, "extensionsUsed").iter().any(|used| used == name))
        .collect();
    if !used.is_empty() {
        report.add(DECOMPRESSED, format!("decoded {}; outputs are not compressed", used.join(" and ")));
    }
    for key in ["extensionsUsed", "extensionsRequired"] {
        if let Some(Value::Array(names)) = root.get_mut(key) {
            names.retain(|name| !DECODED.iter().any(|decoded| name == decoded));
            if names.is_empty() {
                root.shift_remove(key);
            }
        }
    }
}
