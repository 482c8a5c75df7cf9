//! Writes COLLADA 1.4.1 in the shape that Blender gives it, which other readers know best.
//!
//! A node's id has no hyphen and every other id has one, so that they never meet.

mod clips;
mod controllers;
mod geometry;
mod materials;
mod plan;
mod scene;
mod source;

use rcsf_scene::{Asset, Axis, Result};

use self::plan::Plan;
use super::NOT_CARRIED;
use crate::OutputFile;
use crate::export::SideFiles;
use crate::export::xml::{Xml, numbers};
use crate::files::{GENERATOR, WriteSpace, Writing};
use crate::job::{Job, Note};

const LEFT_OUT: Note = Note(NOT_CARRIED, "these are not written to COLLADA");

const NAMESPACE: &str = "http://www.collada.org/2005/11/COLLADASchema";
/// The format demands dates, and the same input must give the same bytes.
const NO_DATE: &str = "1970-01-01T00:00:00Z";
const UNIT_NAMES: [(f64, &str); 5] =
    [(1.0, "meter"), (0.01, "centimeter"), (0.001, "millimeter"), (0.0254, "inch"), (0.3048, "foot")];

pub(crate) fn write(
    asset: &Asset,
    Writing { name, space, budget, report }: Writing<'_>,
) -> Result<Vec<OutputFile>> {
    let mut job = Job::new(budget);
    let plan = Plan::of(asset, &mut job)?;
    let (mut xml, mut side_files) = (Xml::new(None), SideFiles::beside(name, asset));
    xml.open("COLLADA", &[("xmlns", NAMESPACE), ("version", "1.4.1")]);
    header(space, &mut xml);
    materials::write(&plan, &mut side_files, &mut xml, &mut job)?;
    geometry::write(&plan, &mut xml, &mut job)?;
    controllers::write(&plan, &mut xml, &mut job)?;
    clips::write(&plan, &mut xml, &mut job)?;
    scene::write(&plan, &mut xml, &mut job.notes);
    job.notes.add_to(report);
    Ok([OutputFile::new(name, xml.finish())].into_iter().chain(side_files.files).collect())
}

fn header(space: WriteSpace, xml: &mut Xml) {
    let unit_name = UNIT_NAMES.iter().find(|row| row.0 == space.unit).map_or("unit", |row| row.1);
    xml.open("asset", &[]);
    xml.open("contributor", &[]).text("authoring_tool", &[], GENERATOR).close();
    xml.text("created", &[], NO_DATE).text("modified", &[], NO_DATE);
    xml.empty("unit", &[("name", unit_name), ("meter", &numbers([space.unit]))]);
    xml.text("up_axis", &[], if space.up == Axis::Z { "Z_UP" } else { "Y_UP" }).close();
}

/// Writes a library unless it has no item, which the schema forbids.
fn library<T>(
    name: &'static str,
    items: impl IntoIterator<Item = T>,
    xml: &mut Xml,
    mut write: impl FnMut(T, &mut Xml) -> Result<()>,
) -> Result<()> {
    let mut items = items.into_iter().peekable();
    if items.peek().is_some() {
        xml.open(name, &[]);
        items.try_for_each(|item| write(item, xml))?;
        xml.close();
    }
    Ok(())
}

/// An id, and a name unless that is empty.
fn identity<'a>(id: &'a str, name: &'a str) -> Vec<(&'static str, &'a str)> {
    [("id", id), ("name", name)].into_iter().filter(|attribute| !attribute.1.is_empty()).collect()
}
