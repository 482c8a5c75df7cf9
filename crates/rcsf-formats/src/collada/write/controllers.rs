//! Skins and morphs. Both have the geometry as their source, as Blender writes them: Blender, Assimp, three.js
//! and Second Life all fail on a skin whose source is a morph.

use glam::DAffine3;
use rcsf_scene::{Result, Skin};

use super::geometry::target_id;
use super::library;
use super::plan::{Plan, Shape};
use super::source::{self, Row, floats, input, matrix};
use crate::export::xml::{Xml, numbers, words};
use crate::job::Job;

pub(super) fn skin_id(shape: &Shape<'_>) -> String {
    format!("{}-skin", shape.id)
}

/// Assimp finds a morph's channels by this ending after a node's id.
pub(super) fn weights_id(shape: &Shape<'_>) -> String {
    format!("{}-morph-weights", shape.id)
}

pub(super) fn write(plan: &Plan<'_>, xml: &mut Xml, job: &mut Job<'_>) -> Result<()> {
    let deformed = plan.shapes.iter().filter(|shape| shape.skin.is_some() || shape.mesh.morph_count() > 0);
    library("library_controllers", deformed, xml, |shape, xml| {
        if let Some(stored) = shape.skin {
            job.tally.table(stored.joints.len(), size_of::<DAffine3>())?;
            skin(plan, shape, stored, xml);
        }
        if shape.mesh.morph_count() > 0 {
            morph(shape, &plan.rest.morph_weights[shape.node], xml);
        }
        Ok(())
    })
}

fn skin(plan: &Plan<'_>, shape: &Shape<'_>, skin: &Skin, xml: &mut Xml) {
    let id = skin_id(shape);
    xml.open("controller", &[("id", &id)]).open("skin", &[("source", &format!("#{}", shape.id))]);
    xml.text("bind_shape_matrix", &[], &numbers(matrix(DAffine3::IDENTITY)));
    source::names(&format!("{id}-joints"), "JOINT", skin.joints.iter().map(|&joint| &*plan.ids[joint]), xml);
    floats(&format!("{id}-binds"), Row::Matrix, skin.inverse_binds.iter().copied().flat_map(matrix), xml);
    let vertices =
        || shape.lists.iter().flat_map(|list| (0..list.positions.len()).map(|i| list.influences_of(i)));
    floats(
        &format!("{id}-weights"),
        Row::Numbers(&["WEIGHT"]),
        vertices().flatten().map(|share| share.1),
        xml,
    );
    xml.open("joints", &[]);
    input("JOINT", &id, "joints", &[], xml);
    input("INV_BIND_MATRIX", &id, "binds", &[], xml);
    xml.close().open("vertex_weights", &[("count", &vertices().count().to_string())]);
    input("JOINT", &id, "joints", &[("offset", "0")], xml);
    input("WEIGHT", &id, "weights", &[("offset", "1")], xml);
    xml.text("vcount", &[], &words(vertices().map(Iterator::count)));
    xml.text(
        "v",
        &[],
        &words(vertices().flatten().enumerate().flat_map(|(weight, share)| [share.0, weight])),
    );
    xml.close().close().close();
}

fn morph(shape: &Shape<'_>, weights: &[f32], xml: &mut Xml) {
    let (id, url) = (format!("{}-morph", shape.id), format!("#{}", shape.id));
    xml.open("controller", &[("id", &id)]).open("morph", &[("source", &url), ("method", "NORMALIZED")]);
    source::ids(&format!("{id}-targets"), (0..weights.len()).map(|morph| target_id(shape, morph)), xml);
    floats(&weights_id(shape), Row::Numbers(&["MORPH_WEIGHT"]), weights.iter().copied(), xml);
    xml.open("targets", &[]);
    input("MORPH_TARGET", &id, "targets", &[], xml);
    input("MORPH_WEIGHT", &id, "weights", &[], xml);
    xml.close().close().close();
}
