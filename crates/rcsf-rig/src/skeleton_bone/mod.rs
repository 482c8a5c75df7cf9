//! `KHR_skeleton_bone`: makes any Asset meet its rules, and says how long each bone is. No vertex moves, and no
//! joint's axes change.

mod flesh;
mod layout;
mod lengths;
mod markers;
mod motion;
mod restructure;

use rcsf_scene::{Asset, Bone, Budget, Code, Edit, Hierarchy, NodeId, Report, Result};
use serde_json::Value;

use self::layout::Layout;
use self::motion::Motion;

const MARKERS_REMOVED: Code = Code::changed("end-bones-removed");
const MARKERS_ADDED: Code = Code::changed("end-bones-added");
const NO_LENGTH: Code = Code::warning("bone-length-unknown");
const NO_BONES: Code = Code::warning("no-bones");
const STRIPPED: Code = Code::lost("skeleton-bone-removed");

const USED: &str = "extensionsUsed";
const REQUIRED: &str = "extensionsRequired";

/// What the caller knows of an Asset's nodes.
#[derive(Clone, Debug, Default)]
pub struct Known {
    /// The joints of a body, which are taken for bones if the Asset has no others.
    pub joints: Vec<NodeId>,
    /// Whether end markers must stay, though their parents get lengths.
    pub keeps_markers: bool,
    /// Whether its skeleton was replaced after its bones were marked, so that what they state may be stale.
    pub is_converted: bool,
}

/// The Asset with the extension on every bone, and all its rules met. End markers are left as retired nodes.
pub fn repair(asset: Asset, known: &Known, budget: &Budget, report: &mut Report) -> Result<Asset> {
    let hierarchy = Hierarchy::new(&asset.nodes)?;
    let layout = Layout::new(&asset, &hierarchy, &known.joints);
    if layout.bones().next().is_none() {
        report.add(NO_BONES, "it has no bones to mark with KHR_skeleton_bone");
        return Ok(strip(asset, report));
    }
    let motion = Motion::new(&asset);
    let markers =
        if known.keeps_markers { Vec::new() } else { markers::find(&asset, &hierarchy, &layout, &motion) };
    let marks = lengths::marks(&asset, &hierarchy, &layout, &motion, &markers, known.is_converted, budget)?;

    let mut edit = Edit::new(asset)?;
    let roots = restructure::plan(&mut edit, &hierarchy, &layout, report);
    markers.iter().for_each(|&marker| edit.retire(marker, None));
    let mut asset = edit.apply(budget)?;
    asset.skins.iter_mut().zip(roots).for_each(|(skin, root)| skin.skeleton = root);

    if !markers.is_empty() {
        report.add(MARKERS_REMOVED, format!("end markers became their parents' lengths ({})", markers.len()));
    }
    let unknown = marks.iter().filter(|(_, bone)| bone.length.is_none()).count();
    if unknown > 0 {
        let cause = "no child and no flesh lies along their +Y";
        report.add(NO_LENGTH, format!("{unknown} of {} bones have no length, because {cause}", marks.len()));
    }
    marks.into_iter().for_each(|(node, bone)| asset.nodes[node].bone = Some(bone));
    unlist(&mut asset, REQUIRED);
    declare(&mut asset);
    Ok(asset)
}

/// The Asset with an `_end` leaf at each tail that no child marks. Lengths that it does not state are measured.
pub fn add_end_markers(
    mut asset: Asset,
    known: &Known,
    budget: &Budget,
    report: &mut Report,
) -> Result<Asset> {
    let hierarchy = Hierarchy::new(&asset.nodes)?;
    let layout = Layout::new(&asset, &hierarchy, &known.joints);
    let marks = lengths::marks(&asset, &hierarchy, &layout, &Motion::new(&asset), &[], false, budget)?;
    let stated: Vec<Option<Bone>> = asset.nodes.iter_mut().map(|node| node.bone.take()).collect();
    marks.into_iter().for_each(|(node, bone)| asset.nodes[node].bone = Some(bone));
    let mut asset = asset.with_end_markers(budget)?;
    let added = asset.nodes.len() - stated.len();
    asset.nodes.iter_mut().zip(stated).for_each(|(node, bone)| node.bone = bone);
    if added > 0 {
        report.add(MARKERS_ADDED, format!("end markers were added at the tails of bones ({added})"));
    }
    Ok(asset)
}

/// The Asset without the extension, and without the tracks that animate it.
pub fn strip(mut asset: Asset, report: &mut Report) -> Asset {
    if asset.uses_skeleton_bone() {
        report.add(STRIPPED, "KHR_skeleton_bone was left out");
    }
    for node in &mut asset.nodes {
        node.bone = None;
        // One that is not an object was left unread.
        if let Some(Value::Object(extensions)) = node.extra.get_mut("extensions")
            && extensions.shift_remove(Bone::EXTENSION).is_some()
            && extensions.is_empty()
        {
            node.extra.shift_remove("extensions");
        }
    }
    asset.clips.iter_mut().for_each(|clip| clip.tracks.retain(|track| !motion::animates_extension(track)));
    [USED, REQUIRED].into_iter().for_each(|list| unlist(&mut asset, list));
    asset
}

/// Lists the extension among those that the Asset uses.
pub fn declare(asset: &mut Asset) {
    match asset.extra.entry(USED).or_insert(Value::Null) {
        Value::Array(names) if names.iter().any(|name| name == Bone::EXTENSION) => {}
        Value::Array(names) => names.push(Bone::EXTENSION.into()),
        other => *other = [Bone::EXTENSION].into(),
    }
}

fn unlist(asset: &mut Asset, list: &str) {
    if let Some(Value::Array(names)) = asset.extra.get_mut(list) {
        names.retain(|name| name != Bone::EXTENSION);
    }
}
