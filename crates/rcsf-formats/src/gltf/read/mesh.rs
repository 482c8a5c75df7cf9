//! Meshes, their vertices and morph targets.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::Pod;
use glam::Vec3;
use rcsf_scene::{
    Code, CustomAttribute, Error, Extra, Influences, MaterialId, Mesh, Morph, Primitive, Result, Topology,
    Vertices,
};
use serde_json::Value;

use super::accessor::{Accessors, Elements};
use super::draco;
use crate::gltf::codes::{Component, Shape};
use crate::gltf::extensions::DRACO;
use crate::gltf::json::{Fields, each, items, nest, whole_number};
use crate::gltf::repair::{Repair, Repairs};

const PRIMITIVE_DROPPED: Repair = Repair(
    Code::lost("primitive-dropped"),
    "primitives with no positions, which show nothing, were left out",
);
const ATTRIBUTE_DROPPED: Repair = Repair(
    Code::lost("attribute-dropped"),
    "unusable vertex attributes, such as joints without weights or normals that are all zero, were left out",
);
const MORPHS_PADDED: Repair = Repair(
    Code::changed("morph-targets-padded"),
    "primitives with fewer morph targets than the rest of their mesh were given empty ones",
);

const TOPOLOGIES: [Topology; 7] = [
    Topology::Points,
    Topology::Lines,
    Topology::LineLoop,
    Topology::LineStrip,
    Topology::Triangles,
    Topology::TriangleStrip,
    Topology::TriangleFan,
];

/// Sets of four influences. Far more than any exporter writes: finding repeats takes the square of it.
const MOST_INFLUENCE_SETS: usize = 64;

/// Attribute names and their accessors, sorted by name.
type Attributes = Vec<(String, usize)>;
type Indices = Option<Arc<Vec<u32>>>;

/// All that decides a primitive's vertices, so that primitives that agree in it can share them.
#[derive(PartialEq, Eq, Hash)]
struct Source {
    attributes: Attributes,
    targets: Vec<Attributes>,
    draco_view: Option<usize>,
}

struct MeshReader<'r, 'a> {
    accessors: &'r mut Accessors<'a>,
    repairs: &'r mut Repairs,
    material_count: usize,
    /// With each list, the triangles of its Draco stream.
    vertices: HashMap<Source, (Arc<Vertices>, Indices)>,
    indices: HashMap<usize, Arc<Vec<u32>>>,
}

pub(super) fn meshes(
    meshes: Vec<Extra>,
    material_count: usize,
    accessors: &mut Accessors<'_>,
    repairs: &mut Repairs,
) -> Result<Vec<Mesh>> {
    let (budget, total) = (accessors.storage.budget, meshes.len());
    let (vertices, indices) = Default::default();
    let mut reader = MeshReader { accessors, repairs, material_count, vertices, indices };
    each("mesh", meshes.into_iter().enumerate(), |(done, json)| {
        budget.checkpoint(super::STAGE, done, total)?;
        reader.mesh(json)
    })
}

impl MeshReader<'_, '_> {
    fn mesh(&mut self, mut json: Extra) -> Result<Mesh> {
        let listed = json.take_objects("primitives")?;
        let morph_count = listed.iter().map(|json| items(json, "targets").len()).max().unwrap_or(0);
        let morph_names = take_morph_names(&mut json, &listed, morph_count);
        let mut primitives = Vec::new();
        for primitive in listed {
            primitives.extend(self.primitive(primitive, morph_count)?);
        }
        let (name, morph_weights) = (json.take_text("name"), json.take_floats("weights")?);
        Ok(Mesh { name, primitives, morph_names, morph_weights, extra: json })
    }

    fn primitive(&mut self, mut json: Extra, morph_count: usize) -> Result<Option<Primitive>> {
        let (attributes, unread) = self.attributes(json.take_object("attributes")?.unwrap_or_default())?;
        if !attributes.iter().any(|(name, _)| name == "POSITION") {
            self.repairs.count(&PRIMITIVE_DROPPED, 1);
            return Ok(None);
        }
        nest(&mut json, "attributes", unread);
        let targets = self.targets(&mut json, morph_count)?;
        let packing = json.within("extensions", |extensions| extensions.take_object(DRACO))?;
        let draco_view = packing.as_ref().map(|packing| packing.required("bufferView")).transpose()?;

        let source = Source { attributes, targets, draco_view };
        let (vertices, faces) = match self.vertices.get(&source) {
            Some(shared) => shared.clone(),
            None => {
                let faces =
                    packing.map(|packing| draco::decode(&packing, &source.attributes, self.accessors));
                let faces = faces.transpose()?.filter(|faces| !faces.is_empty()).map(Arc::new);
                let read = (Arc::new(self.vertices(&source)?), faces);
                self.vertices.insert(source, read.clone());
                read
            }
        };
        let topology = match json.take_whole("mode")?.filter(|_| faces.is_none()) {
            Some(mode) => *TOPOLOGIES
                .get(mode)
                .ok_or_else(|| Error::corrupt(format!("{mode} is not a primitive mode")))?,
            None => Topology::Triangles,
        };
        let indices = match json.take_whole("indices")? {
            Some(accessor) => {
                nest(&mut json, "indices", self.accessors.unread(accessor)?);
                Some(self.indices(accessor, faces)?)
            }
            None => faces,
        };
        let material =
            self.repairs.existing(json.take_whole("material")?, self.material_count).map(MaterialId);
        Ok(Some(Primitive { vertices, indices, topology, material, extra: json }))
    }

    /// The accessors that an object names, and their unread JSON under the same names.
    fn attributes(&self, json: Extra) -> Result<(Attributes, Extra)> {
        let (mut attributes, mut unread) = (Vec::new(), Extra::new());
        // The oldest UniVRM puts a morph target's name among its attributes.
        for (name, value) in json.into_iter().filter(|(name, _)| name != "extras") {
            if let Some(accessor) = whole_number(&value, &name)? {
                nest(&mut unread, &name, self.accessors.unread(accessor)?);
                attributes.push((name, accessor));
            }
        }
        attributes.sort();
        Ok((attributes, unread))
    }

    fn targets(&mut self, json: &mut Extra, morph_count: usize) -> Result<Vec<Attributes>> {
        self.accessors.storage.spend(morph_count, size_of::<Morph>())?;
        let targets = json.take_objects("targets")?.into_iter().map(|target| self.attributes(target));
        let (mut targets, unread): (Vec<_>, Vec<_>) = targets.collect::<Result<_>>()?;
        if unread.iter().any(|unread: &Extra| !unread.is_empty()) {
            json.insert("targets".to_owned(), unread.into());
        }
        self.repairs.count(&MORPHS_PADDED, usize::from(targets.len() < morph_count));
        targets.resize(morph_count, Vec::new());
        Ok(targets)
    }

    fn indices(&mut self, accessor: usize, draco_faces: Indices) -> Result<Arc<Vec<u32>>> {
        if let Some(faces) = draco_faces {
            self.accessors.storage.spend(faces.len(), size_of::<u32>())?;
            let (count, bytes) = (faces.len(), bytemuck::cast_slice(&faces).to_vec().into());
            let elements =
                Elements { component: Component::U32, shape: Shape::SCALAR, normalized: false, count, bytes };
            self.accessors.supply(accessor, elements);
            return Ok(faces);
        }
        if let Some(shared) = self.indices.get(&accessor) {
            // Every later step goes through the list once for each primitive.
            self.accessors.storage.spend(shared.len(), size_of::<u32>())?;
            return Ok(Arc::clone(shared));
        }
        let indices = Arc::new(self.accessors.get(accessor, &[Shape::SCALAR])?.indices(|index| index));
        self.indices.insert(accessor, Arc::clone(&indices));
        Ok(indices)
    }

    fn vertices(&mut self, source: &Source) -> Result<Vertices> {
        let mut unread: Unread<'_> =
            source.attributes.iter().map(|(name, index)| (name.as_str(), *index)).collect();
        let count = self.accessors.count(unread["POSITION"])?;
        self.accessors.storage.tally.borrow_mut().vertices(count)?;
        for (name, accessor) in source.targets.iter().chain([&source.attributes]).flatten() {
            let length = self.accessors.count(*accessor)?;
            if length != count {
                return Err(Error::corrupt(format!(
                    "it has {count} vertices, but a {name} list of {length}"
                )));
            }
        }

        let positions = self.take(&mut unread, "POSITION", Shape::VEC3)?;
        let mut normals: Vec<Vec3> = self.take(&mut unread, "NORMAL", Shape::VEC3)?;
        // Without normals a viewer works them out from the faces, which is better than any one direction.
        if !normals.is_empty() && normals.iter().all(|normal| normal.try_normalize().is_none()) {
            self.repairs.count(&ATTRIBUTE_DROPPED, 1);
            normals.clear();
        }
        let normals = self.repairs.normals(&normals).unwrap_or(normals);
        let tangents = self.take(&mut unread, "TANGENT", Shape::VEC4)?;
        let tangents = self.repairs.tangents(&tangents, &normals).unwrap_or(tangents);
        let mut vertices = Vertices { positions, normals, tangents, ..Vertices::default() };

        while let Some(accessor) = unread.remove(format!("TEXCOORD_{}", vertices.uvs.len()).as_str()) {
            let uvs = self.accessors.get(accessor, &[Shape::VEC2])?.floats();
            vertices.uvs.push(self.finite(uvs));
        }
        while let Some(accessor) = unread.remove(format!("COLOR_{}", vertices.colors.len()).as_str()) {
            let elements = self.accessors.get(accessor, &[Shape::VEC4, Shape::VEC3])?;
            let colors = match elements.shape {
                Shape::VEC3 => elements.floats::<Vec3>().into_iter().map(|rgb| rgb.extend(1.0)).collect(),
                _ => elements.floats(),
            };
            vertices.colors.push(self.finite(colors));
        }
        vertices.influences = self.influences(&mut unread)?;
        vertices.custom = self.custom(unread)?;
        vertices.morphs = source.targets.iter().map(|target| self.morph(target)).collect::<Result<_>>()?;
        Ok(vertices)
    }

    fn influences(&mut self, unread: &mut Unread<'_>) -> Result<Vec<Influences>> {
        let mut sets = Vec::new();
        for set in 0..MOST_INFLUENCE_SETS {
            let names = [format!("JOINTS_{set}"), format!("WEIGHTS_{set}")];
            if !names.iter().all(|name| unread.contains_key(name.as_str())) {
                break;
            }
            let weights = self.take(unread, &names[1], Shape::VEC4)?;
            let joints = self.accessors.get(unread[names[0].as_str()], &[Shape::VEC4])?;
            let slots = joints.indices(|slot| u16::try_from(slot).unwrap_or(u16::MAX));
            unread.remove(names[0].as_str());
            sets.push(Influences { slots: slots.as_chunks().0.to_vec(), weights });
        }
        Ok(self.repairs.influences(&sets).unwrap_or(sets))
    }

    fn morph(&mut self, target: &Attributes) -> Result<Morph> {
        let mut unread: Unread<'_> = target.iter().map(|(name, index)| (name.as_str(), *index)).collect();
        let mut deltas = |name| self.take(&mut unread, name, Shape::VEC3).map(|deltas| self.finite(deltas));
        let (positions, normals, tangents) = (deltas("POSITION")?, deltas("NORMAL")?, deltas("TANGENT")?);
        Ok(Morph { positions, normals, tangents, custom: self.custom(unread)? })
    }

    fn custom(&mut self, unread: Unread<'_>) -> Result<Vec<CustomAttribute>> {
        let mut custom = Vec::new();
        for (name, accessor) in unread {
            if name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_") {
                self.repairs.count(&ATTRIBUTE_DROPPED, 1);
                continue;
            }
            let elements = self.accessors.get(accessor, &Shape::ALL)?;
            let (width, values) = (elements.shape.width(), elements.floats());
            custom.push(CustomAttribute { name: name.to_owned(), width, values: self.finite(values) });
        }
        Ok(custom)
    }

    /// One attribute's values, or none if it is absent.
    fn take<T: Pod>(&self, unread: &mut Unread<'_>, name: &str, shape: Shape) -> Result<Vec<T>> {
        unread
            .remove(name)
            .map_or(Ok(Vec::new()), |accessor| Ok(self.accessors.get(accessor, &[shape])?.floats()))
    }

    fn finite<T: Pod>(&mut self, mut values: Vec<T>) -> Vec<T> {
        self.repairs.finite(bytemuck::cast_slice_mut(&mut values));
        values
    }
}

/// The attributes that have not been read yet.
type Unread<'a> = std::collections::BTreeMap<&'a str, usize>;

/// The names are on the mesh by convention. Old UniVRM has them on each primitive, and the oldest on each target.
fn take_morph_names(mesh: &mut Extra, primitives: &[Extra], count: usize) -> Vec<String> {
    let text = |name: &Value| name.as_str().map(str::to_owned);
    let listed = |item: &Extra| -> Option<Vec<String>> {
        let names = items(item.object("extras")?, "targetNames");
        names.iter().map(text).collect::<Option<_>>().filter(|_| !names.is_empty())
    };
    let on_targets = |primitive: &Extra| -> Option<Vec<String>> {
        let targets = items(primitive, "targets");
        targets
            .iter()
            .map(|target| text(&target["extras"]["name"]))
            .collect::<Option<_>>()
            .filter(|_| !targets.is_empty())
    };
    let on_mesh = listed(mesh).filter(|_| count > 0);
    if on_mesh.is_some() {
        mesh.within("extras", |extras| extras.take("targetNames"));
    }
    let names =
        on_mesh.or_else(|| primitives.iter().find_map(|json| listed(json).or_else(|| on_targets(json))));
    names.map_or_else(Vec::new, |mut names| {
        names.resize(count, String::new());
        names
    })
}
