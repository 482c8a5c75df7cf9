//! `document`, `stack`, `geometry`, `controller` and `curve` give what the file states. The other modules make an
//! Asset of that in the file's unit and axes, which then goes through [`Asset::settle_space`].

mod clips;
pub(crate) mod controller;
mod curve;
pub(crate) mod document;
pub(crate) mod geometry;
pub(crate) mod material;
mod meshes;
pub(crate) mod nodes;
mod skin;
mod stack;
mod texture;
mod tracks;

use rcsf_scene::{Asset, Axis, Hierarchy, Result};

use self::document::{Document, Element, child, descend, number, text};
use super::NOT_CARRIED;
use crate::files::Reading;
use crate::import::skinned;
use crate::import::xml::{self, fault};
use crate::job::{Job, Note};

const LEFT_OUT: Note = Note(NOT_CARRIED, "these parts of the file are not read");

pub(crate) fn read(Reading { bytes, side_files, budget, report, .. }: Reading<'_>) -> Result<Asset> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let parsed = xml::parse(&text, budget)?;
    let root = top(&parsed)?;
    let (unit, up) = space(root)?;
    let (document, mut job) = (Document::index(root), Job::new(budget));
    let tree = nodes::Tree::build(&document, &mut job)?;
    let morphing = meshes::add(&document, &tree, side_files, &mut job)?;
    clips::add(&document, &tree, &morphing, &mut job)?;

    let Job { mut asset, notes, .. } = job;
    asset.settle_space(&Hierarchy::new(&asset.nodes)?, Some(unit), Some(up));
    skinned::straighten_skinned_nodes(&mut asset)?;
    skinned::give_common_root(&mut asset, report)?;
    notes.add_to(report);
    Ok(asset)
}

pub(crate) fn top<'a>(parsed: &'a roxmltree::Document<'a>) -> Result<Element<'a>> {
    let root = parsed.root_element();
    if root.tag_name().name() != "COLLADA" {
        return Err(fault(root, "its top element is not <COLLADA>"));
    }
    Ok(root)
}

/// Metres in the file's unit, and its up axis. The format's defaults are one metre and +Y.
pub(crate) fn space(root: Element<'_>) -> Result<(f64, Axis)> {
    let stated = descend(root, &["asset", "unit"]).and_then(|unit| Some((unit, unit.attribute("meter")?)));
    let unit = stated.map_or(Ok(1.0), |(element, metres)| {
        let unit = number(metres.trim()).filter(|&unit| unit > 0.0 && (unit as f32).is_normal());
        unit.ok_or_else(|| fault(element, "its unit is not a positive number of metres"))
    })?;
    let Some(axis) = child(root, "asset").and_then(|asset| child(asset, "up_axis")) else {
        return Ok((unit, Axis::Y));
    };
    match text(axis).trim().to_ascii_uppercase().as_str() {
        "X_UP" => Ok((unit, Axis::X)),
        "Y_UP" | "" => Ok((unit, Axis::Y)),
        "Z_UP" => Ok((unit, Axis::Z)),
        _ => Err(fault(axis, "its up axis is not X_UP, Y_UP or Z_UP")),
    }
}
