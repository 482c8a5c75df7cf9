//! A Mesh prim as one primitive for each material.

use std::collections::BTreeMap;

use glam::{DVec3, Vec2, Vec3};
use rcsf_scene::{Code, Error, Mesh, MeshId, NodeId, Result};

use super::material::{Look, Materials, bound_material};
use super::primvar::{Corner, Primvar, Spread};
use super::skeleton::Skeletons;
use super::skin;
use crate::import::{Polygons, Shape};
use crate::job::{Job, Note};
use crate::usd::NOT_CARRIED;
use crate::usd::stage::Prim;

const MISFIT: Note =
    Note(Code::lost("attribute-dropped"), "these primvars do not fit their meshes, and were left out");
const UNUSED_COLORS: Note = Note(
    Code::lost("attribute-dropped"),
    "the display colours of these meshes were left out, as their materials hide them",
);
const NO_UVS: Note =
    Note(Code::warning("uvs-missing"), "these meshes have textures, but no texture coordinates");
const CACHED: Note =
    Note(NOT_CARRIED, "the points of these meshes move by themselves, and only one frame was kept");
const SUBDIVIDED: Note = Note(NOT_CARRIED, "these subdivision surfaces were read as their control meshes");

const UV_TYPES: [&str; 4] = ["texCoord2f[]", "texCoord2d[]", "texCoord2h[]", "float2[]"];

/// A mesh's faces, and the values at their corners.
struct Surface<'a> {
    sizes: &'a [f64],
    corners: &'a [f64],
    /// Each face's first corner.
    starts: Vec<usize>,
    is_left_handed: bool,
    normals: Option<Primvar<'a>>,
    /// For each point, where the surface is smooth and states no normals.
    smooth_normals: Vec<Vec3>,
    uvs: Vec<(&'a str, Primvar<'a>)>,
    colors: Option<Primvar<'a>>,
    opacities: Option<Primvar<'a>>,
}

pub(super) fn add<'a>(
    prim: Prim<'a>,
    node: NodeId,
    skeletons: &mut Skeletons<'a>,
    materials: &mut Materials<'_>,
    job: &mut Job<'_>,
) -> Result<()> {
    job.tally.table(prim.numbers("points").len(), size_of::<f32>())?;
    let points: Vec<Vec3> = prim.numbers("points").chunks_exact(3).map(vector).collect();
    if points.is_empty() {
        return Ok(());
    }
    if prim.attribute("points").is_some_and(|points| points.times().len() > 1) {
        job.notes.add(CACHED, prim.name());
    }
    let (surface, counts) = Surface::read(prim, &points, job)?;
    let mut skeleton =
        prim.inherited_target("skel:skeleton").and_then(|target| skeletons.0.get_mut(&target.index));
    let bound = skeleton.as_mut().map_or(Ok(None), |skeleton| skin::bind(prim, counts, skeleton, job))?;
    let morphs = skin::morphs(prim, points.len(), job)?;
    let shape = Shape { points: &points, weights: bound.as_ref().map(|bound| &bound.1), morphs: &morphs };

    let mut primitives = Vec::new();
    for (material, faces) in groups(prim, counts.face, job)? {
        let constant = |primvar: Option<Primvar<'a>>| {
            primvar.filter(|own| own.spread == Spread::Constant).map(|own| own.at(Corner::default()))
        };
        let double_sided = prim.numbers("doubleSided").first().is_some_and(|&flag| flag != 0.0);
        let look = match material {
            Some(material) => materials.bound(material, double_sided, job)?,
            None => materials.plain(constant(surface.colors), constant(surface.opacities), double_sided, job),
        };
        if !look.shows_colors && surface.colors.is_some_and(|colors| colors.spread != Spread::Constant) {
            job.notes.add(UNUSED_COLORS, prim.name());
        }
        if !look.uv_names.is_empty() && surface.uvs.is_empty() {
            job.notes.add(NO_UVS, prim.name());
        }
        let polygons = surface.polygons(&faces, &look, job)?;
        if let Some(mut primitive) = polygons.primitive(shape, &mut job.tally)? {
            primitive.material = Some(look.material);
            primitives.push(primitive);
        }
    }
    if primitives.is_empty() {
        return Ok(());
    }
    let names = prim.words("skel:blendShapes");
    job.asset.meshes.push(Mesh {
        name: prim.name().to_owned(),
        primitives,
        morph_names: names.iter().map(|name| name.to_string()).collect(),
        morph_weights: skin::resting_weights(prim, skeleton.as_ref().and_then(|skeleton| skeleton.animation)),
        ..Mesh::default()
    });
    if let Some(skeleton) = skeleton.filter(|_| !names.is_empty()) {
        skeleton.morphed.push((node, names));
    }
    let node = &mut job.asset.nodes[node];
    (node.mesh, node.skin) = (Some(MeshId(job.asset.meshes.len() - 1)), bound.map(|bound| bound.0));
    Ok(())
}

fn vector(numbers: &[f64]) -> Vec3 {
    DVec3::from_slice(numbers).as_vec3()
}

/// Each material with its faces, in the order of the subsets. Holes are left out.
fn groups<'a>(
    mesh: Prim<'a>,
    face_count: usize,
    job: &mut Job<'_>,
) -> Result<Vec<(Option<Prim<'a>>, Vec<usize>)>> {
    let (mut materials, mut group_of) = (vec![bound_material(mesh)], vec![Some(0); face_count]);
    let mut assign = |faces: &[f64], group| {
        job.tally.table(faces.len(), size_of::<usize>())?;
        for &face in faces {
            let face = group_of.get_mut(face as i64 as usize);
            *face.ok_or_else(|| Error::corrupt("a subset or a hole names a face that does not exist"))? =
                group;
        }
        Ok::<_, Error>(())
    };
    for subset in mesh.children().filter(|child| child.type_name() == "GeomSubset") {
        let material = bound_material(subset);
        let differs = material.map(|own| own.index) != materials[0].map(|own| own.index);
        if differs && subset.word("elementType").is_none_or(|element| element == "face") {
            assign(subset.numbers("indices"), Some(materials.len()))?;
            materials.push(material);
        }
    }
    assign(mesh.numbers("holeIndices"), None)?;
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (face, group) in group_of.into_iter().enumerate() {
        group.into_iter().for_each(|group| groups.entry(group).or_default().push(face));
    }
    Ok(groups.into_iter().map(|(group, faces)| (materials[group], faces)).collect())
}

impl<'a> Surface<'a> {
    /// With its counts of faces, points and corners.
    fn read(prim: Prim<'a>, points: &[Vec3], job: &mut Job<'_>) -> Result<(Self, Corner)> {
        let (sizes, corners) = (prim.numbers("faceVertexCounts"), prim.numbers("faceVertexIndices"));
        job.tally.table(sizes.len() + corners.len(), 3 * size_of::<usize>())?;
        let mut total = 0usize;
        let starts = sizes.iter().map(|&size| {
            let start = total;
            total = total.saturating_add(size as usize);
            start
        });
        let starts: Vec<usize> = starts.collect();
        if total != corners.len() {
            return Err(Error::corrupt("its faces' sizes do not add up to its corners"));
        }
        if !corners.iter().all(|&point| point >= 0.0 && (point as usize) < points.len()) {
            return Err(Error::corrupt("a face has a point that does not exist"));
        }
        let counts = Corner { face: sizes.len(), point: points.len(), corner: corners.len() };
        let mut primvar = |name: &str, width| {
            let found = Primvar::of(prim, name, width, counts);
            found.inspect_err(|_| job.notes.add(MISFIT, format!("{}.{name}", prim.name()))).ok().flatten()
        };
        let is_uv = |name: &&str| {
            prim.metadata(name, "typeName")
                .and_then(|own| own.word())
                .is_some_and(|own| UV_TYPES.contains(&own))
        };
        let uv_names = prim.property_names().into_iter().filter(is_uv);
        let mut uvs: Vec<_> =
            uv_names.filter_map(|name| Some((name.strip_prefix("primvars:")?, primvar(name, 2)?))).collect();
        uvs.sort_by_key(|&(name, _)| name != "st");
        let mut surface = Self {
            sizes,
            corners,
            starts,
            is_left_handed: prim.word("orientation") == Some("leftHanded"),
            normals: primvar("primvars:normals", 3).or_else(|| primvar("normals", 3)),
            smooth_normals: Vec::new(),
            uvs,
            colors: primvar("primvars:displayColor", 3),
            opacities: primvar("primvars:displayOpacity", 1),
        };
        // Subdivision is the default, so a mesh that has normals was meant as polygons and only forgot to say so.
        if surface.normals.is_none() && !matches!(prim.word("subdivisionScheme"), Some("none" | "bilinear")) {
            job.notes.add(SUBDIVIDED, prim.name());
            surface.smooth_normals = surface.smoothed(points);
        }
        Ok((surface, counts))
    }

    /// A face's corners, anticlockwise from the front.
    fn corners_of(&self, face: usize) -> impl Iterator<Item = Corner> + Clone + '_ {
        let size = self.sizes[face] as usize;
        (0..size).map(move |i| {
            let corner = self.starts[face] + if self.is_left_handed { (size - i) % size } else { i };
            Corner { face, point: self.corners[corner] as usize, corner }
        })
    }

    fn smoothed(&self, points: &[Vec3]) -> Vec<Vec3> {
        let mut normals = vec![Vec3::ZERO; points.len()];
        for face in 0..self.sizes.len() {
            let ring: Vec<Vec3> = self.corners_of(face).map(|corner| points[corner.point]).collect();
            let normal: Vec3 = ring.windows(2).map(|edge| (edge[0] - ring[0]).cross(edge[1] - ring[0])).sum();
            self.corners_of(face).for_each(|corner| normals[corner.point] += normal);
        }
        normals
    }

    fn polygons(&self, faces: &[usize], look: &Look, job: &mut Job<'_>) -> Result<Polygons> {
        let corners: Vec<Corner> = faces.iter().flat_map(|&face| self.corners_of(face)).collect();
        // The material's sets come first, in its order.
        let named = look
            .uv_names
            .iter()
            .filter_map(|name| self.uvs.iter().find(|set| set.0 == name).or(self.uvs.first()));
        let others = self.uvs.iter().filter(|set| !look.uv_names.iter().any(|name| set.0 == name));
        let sets: Vec<_> = named.chain(others).collect();
        job.tally.table(corners.len(), (sets.len() + 4) * size_of::<Vec2>())?;
        let uv = |st: &[f64]| {
            Some(Vec2::new(st[0] as f32, (1.0 - st[1]) as f32))
                .filter(|uv| uv.is_finite())
                .unwrap_or_default()
        };
        let normal = |&corner: &Corner| {
            self.normals.map(|own| vector(own.at(corner))).or(self.smooth_normals.get(corner.point).copied())
        };
        let color = |colors: Primvar<'_>, corner: Corner| {
            let opacity = self.opacities.map_or(1.0, |own| own.at(corner)[0] as f32);
            vector(colors.at(corner)).extend(opacity).clamp(glam::Vec4::ZERO, glam::Vec4::ONE)
        };
        let colors = self.colors.filter(|_| look.shows_colors);
        Ok(Polygons {
            sizes: faces.iter().map(|&face| self.sizes[face] as u32).collect(),
            corners: corners.iter().map(|corner| corner.point as u32).collect(),
            normals: corners.iter().filter_map(normal).collect(),
            uvs: sets
                .iter()
                .map(|set| corners.iter().map(|&corner| uv(set.1.at(corner))).collect())
                .collect(),
            colors: colors
                .iter()
                .map(|&own| corners.iter().map(|&corner| color(own, corner)).collect())
                .collect(),
        })
    }
}
