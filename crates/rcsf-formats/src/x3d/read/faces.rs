//! X3D's geometry nodes as polygons.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DVec2, DVec4, Vec2, Vec3, Vec4};
use rcsf_scene::{Code, Result};

use super::element::{Element, Key};
use super::graph::label;
use super::skin::COORDINATES;
use super::{NOT_READ, normals, solids};
use crate::import::Polygons;
use crate::job::{Job, Note};

const SHORT_LIST: Note = Note(
    Code::lost("attribute-dropped"),
    "normals, colours or texture coordinates that do not cover their faces were left out of",
);

/// How a run of indices makes faces.
#[derive(Clone, Copy)]
enum Run {
    Polygon,
    Every(usize),
    Strip,
    Fan,
}

/// Each kind of node, its field of indices or else of counts, and what they mean.
const FACE_SETS: [(&str, &str, Run); 9] = [
    ("IndexedFaceSet", "coordIndex", Run::Polygon),
    ("IndexedTriangleSet", "index", Run::Every(3)),
    ("IndexedQuadSet", "index", Run::Every(4)),
    ("IndexedTriangleStripSet", "index", Run::Strip),
    ("IndexedTriangleFanSet", "index", Run::Fan),
    ("TriangleSet", "", Run::Every(3)),
    ("QuadSet", "", Run::Every(4)),
    ("TriangleStripSet", "stripCount", Run::Strip),
    ("TriangleFanSet", "fanCount", Run::Fan),
];

/// A shape's faces. Texture coordinates and colours are still X3D's.
pub(super) struct Geometry {
    pub points: Rc<[Vec3]>,
    pub polygons: Polygons,
}

/// The lists of points and normals, each parsed once, because all the shapes of a skin share them.
#[derive(Default)]
pub(super) struct Lists(HashMap<Key, Rc<[Vec3]>>);

impl Lists {
    /// Of a `Coordinate` or a `Normal`.
    pub fn vectors(&mut self, element: Element<'_>) -> Result<Rc<[Vec3]>> {
        if let Some(known) = self.0.get(&element.key()) {
            return Ok(Rc::clone(known));
        }
        let field = if element.kind() == "Normal" { "vector" } else { "point" };
        let list: Rc<[Vec3]> = element.vectors(field)?.into();
        self.0.insert(element.key(), Rc::clone(&list));
        Ok(list)
    }
}

/// A corner of a face.
struct Corner {
    /// Where its point stands in the list of indices.
    place: usize,
    face: usize,
    point: i32,
}

/// `None` for a kind of geometry that is not read, or one without points.
pub(super) fn read(element: Element<'_>, lists: &mut Lists, job: &mut Job<'_>) -> Result<Option<Geometry>> {
    let Some(&(kind, field, run)) = FACE_SETS.iter().find(|row| row.0 == element.kind()) else {
        let solid = solids::read(element)?;
        solid.is_none().then(|| job.notes.add(NOT_READ, element.kind()));
        return Ok(solid);
    };
    let Some(coordinate) = element.child(&COORDINATES)? else { return Ok(None) };
    let points = lists.vectors(coordinate)?;
    let indices = match (kind.starts_with("Indexed"), field) {
        (true, _) => element.integers(field)?,
        (false, "") => (0..points.len() as i32).collect(),
        (false, _) => counted(element, field, points.len())?,
    };
    job.tally.table(indices.len(), 3 * size_of::<Corner>())?;
    if let Some(index) = indices.iter().find(|&&index| index >= 0 && index as usize >= points.len()) {
        return Err(element.fault(format!("uses point {index}, and has only {}", points.len())));
    }
    let (sizes, corners) = corners(&indices, run, element.flag("ccw", true));
    let mut polygons = Polygons {
        sizes,
        corners: corners.iter().map(|corner| corner.point as u32).collect(),
        ..Polygons::default()
    };

    let attribute = Attribute { element, corners: &corners };
    for child in element.children()? {
        let is_whole = match child.kind() {
            "Normal" => {
                let normals = attribute.spread(&lists.vectors(child)?, "normalIndex", "normalPerVertex")?;
                normals.map(|normals| polygons.normals = normals)
            }
            "Color" | "ColorRGBA" => {
                let colors = attribute.spread(&colors(child)?, "colorIndex", "colorPerVertex")?;
                colors.map(|colors| polygons.colors = vec![colors])
            }
            "TextureCoordinate" | "MultiTextureCoordinate" => {
                let first = child.child(&["TextureCoordinate"])?.unwrap_or(child);
                let uvs: Vec<Vec2> =
                    first.tuples("point")?.into_iter().map(|uv| DVec2::from(uv).as_vec2()).collect();
                attribute.spread(&uvs, "texCoordIndex", "")?.map(|uvs| polygons.uvs = vec![uvs])
            }
            _ => Some(()),
        };
        is_whole.is_none().then(|| job.notes.add(SHORT_LIST, label(element)));
    }
    let crease = match run {
        Run::Polygon => element.number("creaseAngle", 0.0)? * element.file.radians,
        _ if element.flag("normalPerVertex", true) && !field.is_empty() => std::f64::consts::PI,
        _ => 0.0,
    };
    if polygons.normals.is_empty() && crease > 0.0 {
        polygons.normals = normals::creased(&polygons, &points, crease);
    }
    Ok(Some(Geometry { points, polygons }))
}

/// The indices that a list of counts stands for, with -1 after each run.
fn counted(element: Element<'_>, field: &str, point_count: usize) -> Result<Vec<i32>> {
    let (mut indices, mut start) = (Vec::new(), 0i32);
    for count in element.integers(field)? {
        let end = start.checked_add(count).filter(|&end| count >= 0 && end as usize <= point_count);
        let end = end.ok_or_else(|| element.fault(format!("has a {field} that its points do not fill")))?;
        indices.extend((start..end).chain([-1]));
        start = end;
    }
    Ok(indices)
}

/// Each face's size, and the corners anticlockwise.
fn corners(indices: &[i32], run: Run, is_anticlockwise: bool) -> (Vec<u32>, Vec<Corner>) {
    let (mut sizes, mut corners, mut start) = (Vec::new(), Vec::new(), 0);
    for length in indices.split(|&index| index < 0).map(<[i32]>::len) {
        let mut add = |places: &mut dyn Iterator<Item = usize>| {
            let (first, face) = (corners.len(), sizes.len());
            corners.extend(places.map(|i| Corner { place: start + i, face, point: indices[start + i] }));
            if !is_anticlockwise {
                corners[first..].reverse();
            }
            sizes.push((corners.len() - first) as u32);
        };
        match run {
            Run::Polygon => add(&mut (0..length)),
            Run::Every(size) => {
                (0..length / size).for_each(|face| add(&mut (size * face..size * (face + 1))))
            }
            Run::Strip => (2..length).for_each(|i| add(&mut [i - 2 + i % 2, i - 1 - i % 2, i].into_iter())),
            Run::Fan => (2..length).for_each(|i| add(&mut [0, i - 1, i].into_iter())),
        }
        start += length + 1;
    }
    (sizes, corners)
}

fn colors(element: Element<'_>) -> Result<Vec<Vec4>> {
    let colors = match element.kind() {
        "Color" => element.tuples("color")?.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect(),
        _ => element.tuples("color")?,
    };
    Ok(colors.into_iter().map(|color| DVec4::from(color).as_vec4().clamp(Vec4::ZERO, Vec4::ONE)).collect())
}

struct Attribute<'a> {
    element: Element<'a>,
    corners: &'a [Corner],
}

impl Attribute<'_> {
    /// A value for each corner, from one for each vertex or face, with or without indices of its own.
    fn spread<T: Copy>(
        &self,
        values: &[T],
        index_field: &str,
        per_vertex_field: &str,
    ) -> Result<Option<Vec<T>>> {
        let (indices, is_per_vertex) =
            (self.element.integers(index_field)?, self.element.flag(per_vertex_field, true));
        let value = |corner: &Corner| {
            let index = match (indices.is_empty(), is_per_vertex) {
                (true, true) => corner.point,
                (true, false) => corner.face as i32,
                (false, true) => *indices.get(corner.place)?,
                (false, false) => *indices.get(corner.face)?,
            };
            values.get(usize::try_from(index).ok()?).copied()
        };
        Ok(self.corners.iter().map(value).collect())
    }
}

impl Geometry {
    /// Keeps only the points that faces use, and returns their old indices.
    pub fn compact(&mut self) -> Vec<u32> {
        let mut used = self.polygons.corners.clone();
        used.sort_unstable();
        used.dedup();
        for corner in &mut self.polygons.corners {
            *corner = used.partition_point(|point| point < corner) as u32;
        }
        self.points = used.iter().map(|&point| self.points[point as usize]).collect();
        used
    }

    /// X3D's texture coordinates for faces that have none: along the two longest sides of the bounding box.
    pub fn default_uvs(&self) -> Vec<Vec2> {
        let low = self.points.iter().copied().reduce(Vec3::min).unwrap_or_default();
        let size = self.points.iter().copied().reduce(Vec3::max).unwrap_or_default() - low;
        let mut axes = [0, 1, 2];
        axes.sort_by(|&a, &b| size[b].total_cmp(&size[a]));
        let uv = |&corner: &u32| {
            let offset = self.points[corner as usize] - low;
            Vec2::new(offset[axes[0]], offset[axes[1]]) / size[axes[0]].max(f32::MIN_POSITIVE)
        };
        self.polygons.corners.iter().map(uv).collect()
    }
}
