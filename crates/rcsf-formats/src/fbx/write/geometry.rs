//! A mesh as one FBX geometry. Its vertices, in their order, are the control points.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec2, Vec4};
use rcsf_scene::{MaterialId, Mesh, Primitive, Result, Vertices, linear_to_srgb};

use super::NOT_WRITTEN;
use super::record::Record;
use crate::export::is_surface;
use crate::fbx::mesh::normal_matrix;
use crate::import::colors::SET_ASIDE_PREFIX;
use crate::job::{Notes, Tally};

/// What one triangle takes in the lists of corners and normals.
const FACE_BYTES: usize = 3 * (2 * size_of::<i32>() + size_of::<DVec3>());

/// The triangles that have three different vertices. Importers reject the others, and then misplace the normals.
pub(super) fn faces(primitive: &Primitive) -> impl Iterator<Item = [u32; 3]> + '_ {
    primitive.triangles().filter(|&[a, b, c]| a != b && b != c && c != a)
}

/// Textures choose a set by its name.
pub(super) fn uv_set_name(set: usize) -> String {
    format!("map{}", set + 1)
}

pub(super) fn note_omissions(mesh: &Mesh, notes: &mut Notes) {
    if !mesh.primitives.iter().all(is_surface) {
        notes.add(NOT_WRITTEN, "points and lines");
    }
    let custom = mesh.distinct_vertices().flat_map(|list| &list.custom);
    for attribute in custom.filter(|attribute| !attribute.name.starts_with(SET_ASIDE_PREFIX)) {
        notes.add(NOT_WRITTEN, format!("the vertex attribute {}", attribute.name));
    }
}

/// From a mesh's space to the file's: the matrices of points and of normals.
pub(super) struct Placing {
    weighted: (DAffine3, DMat3),
    /// For a vertex that no joint moves.
    loose: (DAffine3, DMat3),
}

impl Placing {
    pub fn new(weighted: DAffine3, loose: DAffine3) -> Self {
        Self { weighted: (weighted, normal_matrix(weighted)), loose: (loose, normal_matrix(loose)) }
    }

    pub fn of(&self, list: &Vertices, vertex: usize) -> &(DAffine3, DMat3) {
        if list.influences_of(vertex).next().is_some() { &self.weighted } else { &self.loose }
    }
}

pub(super) struct Geometry<'a> {
    /// The vertex lists, each with the number of its first control point.
    pub lists: Vec<(&'a Vertices, usize)>,
    pub placing: Placing,
    /// What the model wears, in the order that the faces number them.
    pub materials: Vec<Option<MaterialId>>,
    /// The control points of each face.
    faces: Vec<[i32; 3]>,
    face_materials: Vec<i32>,
}

impl<'a> Geometry<'a> {
    pub fn of(mesh: &'a Mesh, placing: Placing, tally: &mut Tally<'_>) -> Result<Self> {
        let is_mirrored = placing.weighted.0.matrix3.determinant() < 0.0;
        let (lists, materials, faces_so_far, face_materials) = Default::default();
        let mut geometry = Self { lists, placing, materials, faces: faces_so_far, face_materials };
        let (mut starts, mut slots, mut point_count) = (HashMap::new(), HashMap::new(), 0);
        for primitive in mesh.primitives.iter().filter(|primitive| faces(primitive).next().is_some()) {
            let list = &primitive.vertices;
            let start = *starts.entry(Arc::as_ptr(list)).or_insert(point_count);
            if start == point_count {
                tally.vertices(list.positions.len())?;
                geometry.lists.push((list, start));
                point_count += list.positions.len();
            }
            let slot = *slots.entry(primitive.material).or_insert_with(|| {
                geometry.materials.push(primitive.material);
                geometry.materials.len() as i32 - 1
            });
            tally.table(faces(primitive).count(), FACE_BYTES)?;
            let wound = faces(primitive).map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
            geometry.faces.extend(wound.map(|face| face.map(|vertex| (start + vertex as usize) as i32)));
            geometry.face_materials.resize(geometry.faces.len(), slot);
        }
        let sets = geometry.lists.iter().map(|(list, _)| list.uvs.len() + color_sets(list)).max();
        tally.table(point_count + geometry.faces.len(), sets.unwrap_or(0) * size_of::<[f64; 4]>())?;
        Ok(geometry)
    }

    /// The list and the vertex of each control point.
    pub fn points(&self) -> impl Iterator<Item = (&'a Vertices, usize)> + '_ {
        self.lists.iter().flat_map(|&(list, _)| (0..list.positions.len()).map(move |vertex| (list, vertex)))
    }

    pub fn fill(&self, record: Record) -> Record {
        let placed = |(list, vertex): (&Vertices, usize)| {
            self.placing.of(list, vertex).0.transform_point3(list.positions[vertex].as_dvec3())
        };
        let positions: Vec<DVec3> = self.points().map(placed).collect();
        // The last corner of a polygon is marked by its complement.
        let polygons: Vec<i32> = self.faces.iter().flat_map(|&[a, b, c]| [a, b, !c]).collect();
        let elements = self.elements(&positions);
        let layers = (0..).map_while(|layer| {
            let mut members = elements.iter().filter(|element| element.0 == layer).peekable();
            members.peek()?;
            let member = |(_, element): &(i32, Record)| {
                Record::new("LayerElement").field("Type", element.name).field("TypedIndex", layer)
            };
            Some(Record::new("Layer").value(layer).field("Version", 100).children(members.map(member)))
        });
        let layers: Vec<Record> = layers.collect();
        (record.field("Vertices", &*positions).field("PolygonVertexIndex", &*polygons))
            .field("GeometryVersion", 124)
            .children(elements.into_iter().map(|(_, element)| element).chain(layers))
    }

    /// The attributes, each with the number of its layer.
    fn elements(&self, positions: &[DVec3]) -> Vec<(i32, Record)> {
        const BY_CORNER: [&str; 2] = ["ByPolygonVertex", "IndexToDirect"];
        let start = |kind, version: i32, layer: usize, name: &str, [mapping, reference]: [&str; 2]| {
            (Record::new(kind).value(layer as i32).field("Version", version).field("Name", name))
                .field("MappingInformationType", mapping)
                .field("ReferenceInformationType", reference)
        };
        let normals = start("LayerElementNormal", 101, 0, "", ["ByPolygonVertex", "Direct"]);
        // Unreal warns of a mesh with no smoothing groups. One will do, as vertices are split at hard edges.
        let smoothing = start("LayerElementSmoothing", 102, 0, "", ["ByPolygon", "Direct"]);
        let (mapping, slots) = if self.materials.len() > 1 {
            ("ByPolygon", &*self.face_materials)
        } else {
            ("AllSame", &[0][..])
        };
        let materials = start("LayerElementMaterial", 101, 0, "", [mapping, "IndexToDirect"]);
        let mut elements = vec![
            (0, normals.field("Normals", &*self.corner_normals(positions))),
            (0, smoothing.field("Smoothing", &*vec![1; self.faces.len()])),
            (0, materials.field("Materials", slots)),
        ];

        let most = |count: fn(&Vertices) -> usize| self.lists.iter().map(|(list, _)| count(list)).max();
        for set in 0..most(color_sets).unwrap_or(0) {
            let colors =
                self.points().flat_map(|(list, vertex)| color(list, set, vertex).as_dvec4().to_array());
            let element = start("LayerElementColor", 101, set, &format!("colorSet{}", set + 1), BY_CORNER)
                .field("Colors", &*colors.collect::<Vec<f64>>());
            elements.push((set as i32, element.field("ColorIndex", self.faces.as_flattened())));
        }
        for set in 0..most(|list| list.uvs.len()).unwrap_or(0) {
            let uvs =
                self.points().map(|(list, vertex)| list.uvs.get(set).map_or(Vec2::ZERO, |uvs| uvs[vertex]));
            // FBX's origin is at the bottom of the image.
            let uvs: Vec<f64> = uvs.flat_map(|uv| [f64::from(uv.x), 1.0 - f64::from(uv.y)]).collect();
            let element = start("LayerElementUV", 101, set, &uv_set_name(set), BY_CORNER).field("UV", &*uvs);
            elements.push((set as i32, element.field("UVIndex", self.faces.as_flattened())));
        }
        elements
    }

    /// Vertices with no normals are shaded flat, as glTF has it.
    fn corner_normals(&self, positions: &[DVec3]) -> Vec<DVec3> {
        let own = |(list, vertex): (&Vertices, usize)| {
            (self.placing.of(list, vertex).1 * list.normals.get(vertex)?.as_dvec3()).try_normalize()
        };
        let normals: Vec<Option<DVec3>> = self.points().map(own).collect();
        let of_face = |face: &[i32; 3]| {
            let [a, b, c] = face.map(|point| positions[point as usize]);
            face.map(|point| {
                normals[point as usize].unwrap_or_else(|| (b - a).cross(c - a).normalize_or(DVec3::Y))
            })
        };
        self.faces.iter().flat_map(of_face).collect()
    }
}

/// The colours that the reader kept from viewers, which are still as the FBX had them.
fn set_aside(list: &Vertices) -> impl Iterator<Item = &[f32]> {
    let kept = list.custom.iter().filter(|it| it.name.starts_with(SET_ASIDE_PREFIX) && it.width == 4);
    kept.map(|attribute| &*attribute.values)
}

fn color_sets(list: &Vertices) -> usize {
    list.colors.len() + set_aside(list).count()
}

/// In sRGB, as importers take it. White where the list lacks the set.
fn color(list: &Vertices, set: usize, vertex: usize) -> Vec4 {
    match list.colors.get(set) {
        Some(colors) => colors[vertex].truncate().map(linear_to_srgb).extend(colors[vertex].w),
        None => (set_aside(list).nth(set - list.colors.len()))
            .map_or(Vec4::ONE, |values| Vec4::from_slice(&values[4 * vertex..])),
    }
}
