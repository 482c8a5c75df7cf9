//! Meshes and their morph targets. One index for each corner serves every attribute.

use glam::{Vec2, Vec3, Vec4};
use rcsf_scene::{Result, Vertices, linear_to_srgb};

use super::plan::{Plan, Shape};
use super::source::{Row, floats, input};
use super::{LEFT_OUT, identity, library, materials};
use crate::export::xml::{Xml, words};
use crate::job::Job;

const XYZ: Row<'_> = Row::Numbers(&["X", "Y", "Z"]);
/// About the bytes of text for one vertex of a morph target, with its normal and its triangles.
const VERTEX_BYTES: usize = 100;

pub(super) fn target_id(shape: &Shape<'_>, morph: usize) -> String {
    format!("{}-target-{morph}", shape.id)
}

pub(super) fn write(plan: &Plan<'_>, xml: &mut Xml, job: &mut Job<'_>) -> Result<()> {
    library("library_geometries", plan.shapes.iter().enumerate(), xml, |(done, shape), xml| {
        job.tally.budget.checkpoint("writing meshes", done, plan.shapes.len())?;
        let count = shape.lists.iter().map(|list| list.positions.len()).sum();
        job.tally.table(count, shape.mesh.morph_count() * VERTEX_BYTES)?;
        for attribute in shape.lists.iter().flat_map(|list| &list.custom) {
            job.notes.add(LEFT_OUT, format!("the vertex attribute {}", attribute.name));
        }
        geometry(shape, None, xml);
        (0..shape.mesh.morph_count()).for_each(|morph| geometry(shape, Some(morph), xml));
        Ok(())
    })
}

/// The mesh, or the whole shape that one morph target gives it.
fn geometry(shape: &Shape<'_>, morph: Option<usize>, xml: &mut Xml) {
    let id = morph.map_or_else(|| shape.id.clone(), |morph| target_id(shape, morph));
    let name = morph.map_or(Some(&shape.mesh.name), |morph| shape.mesh.morph_names.get(morph));
    xml.open("geometry", &identity(&id, name.map_or("", String::as_str))).open("mesh", &[]);

    let vertices = || shape.lists.iter().flat_map(|&list| (0..list.positions.len()).map(move |i| (list, i)));
    let at = |values: &[Vec3], i: usize| values.get(i).copied().unwrap_or_default();
    let positions = vertices().flat_map(|(list, i)| {
        (list.positions[i] + morph.map_or(Vec3::ZERO, |morph| at(&list.morphs[morph].positions, i)))
            .to_array()
    });
    floats(&format!("{id}-positions"), XYZ, positions, xml);
    let has_normals = |list: &Vertices| {
        !list.normals.is_empty()
            && morph.is_none_or(|m| shape.lists.iter().any(|l| !l.morphs[m].normals.is_empty()))
    };
    if shape.lists.iter().any(|list| has_normals(list)) {
        let normals = vertices().flat_map(|(list, i)| {
            (at(&list.normals, i) + morph.map_or(Vec3::ZERO, |morph| at(&list.morphs[morph].normals, i)))
                .to_array()
        });
        floats(&format!("{id}-normals"), XYZ, normals, xml);
    }
    let set_counts =
        |list: &Vertices| if morph.is_none() { [list.uvs.len(), list.colors.len()] } else { [0; 2] };
    let most = |kind: usize| shape.lists.iter().map(|list| set_counts(list)[kind]).max().unwrap_or(0);
    for set in 0..most(0) {
        let uvs = vertices().map(|(list, i)| list.uvs.get(set).map_or(Vec2::Y, |uvs| uvs[i]));
        floats(
            &format!("{id}-uvs-{set}"),
            Row::Numbers(&["S", "T"]),
            uvs.flat_map(|uv| [uv.x, 1.0 - uv.y]),
            xml,
        );
    }
    for set in 0..most(1) {
        let colors = vertices().map(|(list, i)| list.colors.get(set).map_or(Vec4::ONE, |colors| colors[i]));
        let colors = colors.flat_map(|color| color.truncate().map(linear_to_srgb).extend(color.w).to_array());
        floats(&format!("{id}-colors-{set}"), Row::Numbers(&["R", "G", "B", "A"]), colors, xml);
    }
    xml.open("vertices", &[("id", &format!("{id}-vertices"))]);
    input("POSITION", &id, "positions", &[], xml);
    xml.close();

    for &(primitive, start) in &shape.primitives {
        let (count, symbol) =
            (primitive.triangles().count().to_string(), primitive.material.map(materials::id));
        let symbol = symbol.as_deref().map(|symbol| ("material", symbol));
        xml.open("triangles", &symbol.into_iter().chain([("count", &*count)]).collect::<Vec<_>>());
        input("VERTEX", &id, "vertices", &[("offset", "0")], xml);
        if has_normals(&primitive.vertices) {
            input("NORMAL", &id, "normals", &[("offset", "0")], xml);
        }
        let layers =
            [("TEXCOORD", "uvs"), ("COLOR", "colors")].into_iter().zip(set_counts(&primitive.vertices));
        for ((semantic, part), sets) in layers {
            for set in (0..sets).map(|set| set.to_string()) {
                input(semantic, &id, &format!("{part}-{set}"), &[("offset", "0"), ("set", &set)], xml);
            }
        }
        xml.text("p", &[], &words(primitive.triangles().flatten().map(|index| start + index as usize)))
            .close();
    }
    xml.close().close();
}
