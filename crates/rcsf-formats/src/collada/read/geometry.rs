//! A `<geometry>` as the file states it.

use glam::{Vec2, Vec3, Vec4};
use rcsf_scene::{Limit, Result};

use super::LEFT_OUT;
use super::document::{
    Document, Element, NO_INDEX, Source, child, count, indices, input, label, required_input, short, visit,
};
use crate::import::Polygons;
use crate::import::xml::{children, fault};
use crate::job::Job;

#[derive(Default)]
pub(crate) struct Geometry<'a> {
    pub points: Vec<Vec3>,
    pub parts: Vec<Part<'a>>,
}

/// The faces of one element such as `<triangles>`. Its colours are as the file has them.
pub(crate) struct Part<'a> {
    pub element: Element<'a>,
    pub polygons: Polygons,
    /// The file's number for each set of texture coordinates.
    pub uv_sets: Vec<usize>,
}

impl<'a> Geometry<'a> {
    pub fn of(geometry: Element<'a>, document: &Document<'a>, job: &mut Job<'_>) -> Result<Self> {
        visit(geometry, job)?;
        let name = short(label(geometry));
        let Some(mesh) = child(geometry, "mesh") else {
            job.notes.add(LEFT_OUT, format!("{name}, which is not a mesh"));
            return Ok(Self::default());
        };
        let Some(vertices) = child(mesh, "vertices") else {
            let has_faces = mesh.descendants().any(|inner| inner.tag_name().name() == "p");
            return if has_faces {
                Err(fault(mesh, "a mesh has no <vertices>"))
            } else {
                Ok(Self::default())
            };
        };
        let positions = document.source(required_input(vertices, "POSITION")?, job)?;
        job.tally.budget.check(Limit::Vertices, positions.rows as u64)?;
        job.tally.table(positions.rows, size_of::<Vec3>())?;
        let points =
            (0..positions.rows).filter_map(|row| positions.row(row, [0.0; 3])).map(Vec3::from).collect();
        let mut parts = Vec::new();
        for element in mesh.children() {
            match element.tag_name().name() {
                "triangles" | "polylist" | "polygons" | "tristrips" | "trifans" => {
                    visit(vertices, job)?;
                    parts.extend(Part::of(element, vertices, document, job)?);
                }
                "lines" | "linestrips" => job.notes.add(LEFT_OUT, format!("the lines of {name}")),
                _ => {}
            }
        }
        Ok(Self { points, parts })
    }

    /// The mean normal at each point. Empty if the faces have none.
    pub fn point_normals(&self) -> Vec<Vec3> {
        if self.parts.iter().all(|part| part.polygons.normals.is_empty()) {
            return Vec::new();
        }
        let mut sums = vec![Vec3::ZERO; self.points.len()];
        for Polygons { corners, normals, .. } in self.parts.iter().map(|part| &part.polygons) {
            for (&point, normal) in corners.iter().zip(normals) {
                sums.get_mut(point as usize).into_iter().for_each(|sum| *sum += normal.normalize_or_zero());
            }
        }
        sums.into_iter().map(Vec3::normalize_or_zero).collect()
    }
}

impl<'a> Part<'a> {
    fn of(
        element: Element<'a>,
        vertices: Element<'a>,
        document: &Document<'a>,
        job: &mut Job<'_>,
    ) -> Result<Option<Self>> {
        let offset = |input| count(input, "offset").map(Option::unwrap_or_default);
        let mut inputs: Vec<(Element<'a>, usize)> =
            children(element, "input").map(|input| Ok((input, offset(input)?))).collect::<Result<_>>()?;
        let stride = inputs.iter().map(|input| input.1 + 1).max().unwrap_or(1);
        let (sizes, rows) = faces(element, stride, job)?;
        if rows.is_empty() {
            return Ok(None);
        }
        let point_offset = offset(required_input(element, "VERTEX")?)?;
        // What is given for each corner comes before what is given for each point.
        let is_overridden = |of_points: &Element<'a>| {
            of_points.attribute("semantic") == Some("NORMAL") && input(element, "NORMAL").is_some()
        };
        inputs.extend(children(vertices, "input").filter(|i| !is_overridden(i)).map(|i| (i, point_offset)));

        let column = |offset: usize| rows.iter().skip(offset).step_by(stride).copied();
        let polygons = Polygons { sizes, corners: column(point_offset).collect(), ..Polygons::default() };
        let mut part = Self { element, polygons, uv_sets: Vec::new() };
        for (input, offset) in inputs {
            let semantic = input.attribute("semantic").unwrap_or_default();
            if !matches!(semantic, "NORMAL" | "TEXCOORD" | "COLOR") {
                continue;
            }
            let source = document.source(input, job)?;
            // Exporters list empty layers, with any indices.
            if source.rows == 0 {
                continue;
            }
            job.tally.table(part.polygons.corners.len(), size_of::<Vec4>())?;
            let values = gather(&source, column(offset), input)?.into_iter();
            match semantic {
                "NORMAL" => part.polygons.normals = values.map(Vec4::truncate).collect(),
                "COLOR" => part.polygons.colors.push(values.collect()),
                _ => {
                    part.polygons.uvs.push(values.map(|uv| Vec2::new(uv.x, 1.0 - uv.y)).collect());
                    part.uv_sets.push(count(input, "set").ok().flatten().unwrap_or(part.uv_sets.len()));
                }
            }
        }
        Ok(Some(part))
    }
}

/// Maya writes an index of -1 for a corner that a layer does not cover.
fn gather(source: &Source, rows: impl Iterator<Item = u32>, input: Element<'_>) -> Result<Vec<Vec4>> {
    let semantic = input.attribute("semantic").unwrap_or_default();
    let blank = if semantic == "COLOR" { [1.0; 4] } else { [0.0; 4] };
    let value = |row| if row == NO_INDEX { Some(blank) } else { source.row(row as usize, blank) };
    let values: Option<Vec<Vec4>> = rows.map(|row| value(row).map(Vec4::from)).collect();
    values.ok_or_else(|| fault(input, format!("a face has a {semantic} that does not exist")))
}

/// Each face's count of corners, and `stride` indices for each corner.
fn faces(element: Element<'_>, stride: usize, job: &mut Job<'_>) -> Result<(Vec<u32>, Vec<u32>)> {
    let kind = element.tag_name().name();
    let (mut sizes, mut rows) = (Vec::new(), Vec::new());
    for inner in element.children() {
        let outline = match inner.tag_name().name() {
            "p" => Some(inner),
            "ph" => child(inner, "p").inspect(|_| job.notes.add(LEFT_OUT, "holes in polygons")),
            _ => None,
        };
        let Some(outline) = outline else { continue };
        let list = indices(outline, job)?;
        if list.len() % stride != 0 {
            return Err(fault(outline, format!("its indices do not come in groups of {stride}")));
        }
        let corners = list.len() / stride;
        if matches!(kind, "tristrips" | "trifans") {
            job.tally.table(list.len(), 3 * size_of::<u32>())?;
            for i in 2..corners {
                let triangle =
                    if kind == "trifans" { [0, i - 1, i] } else { [i - 2 + i % 2, i - 1 - i % 2, i] };
                rows.extend(triangle.iter().flat_map(|corner| &list[corner * stride..][..stride]));
            }
        } else {
            sizes.push(corners as u32);
            rows.extend(list);
        }
    }
    match (kind, child(element, "vcount")) {
        ("polylist", Some(counts)) => sizes = indices(counts, job)?,
        ("polygons", _) => {}
        _ => sizes = vec![3; rows.len() / stride / 3],
    }
    Ok((sizes, rows))
}
