//! From a Bento character to one asset for each of its meshes.

use std::collections::{HashMap, HashSet};

use glam::DAffine3;
use rcsf_scene::{Asset, Budget, Code, Error, ErrorKind, Primitive, Result};
use rcsf_skeleton::bento::{MOST_FACES, MOST_JOINTS, Stock, Worn, WornMesh};

use super::face::Face;
use super::lattice::Domain;
use super::llsd::Llsd;
use super::lods::{Point, simplified};
use super::looks::Textures;
use super::skin::SkinBlock;
use super::{HULL, LODS, LOOKS, SKIN, container, hull};
use crate::OutputFile;
use crate::export::{SideFiles, mapping};
use crate::files::Writing;
use crate::job::{Job, Note};
use crate::second_life::upload;

const FACES: Code = Code::changed("llmesh-faces");
const DIVIDED: Note = Note(
    Code::changed("llmesh-divided"),
    "these meshes were over 8 MB, so their faces are in several assets",
);
const LEFT_OUT: Note = Note(Code::lost("llmesh-not-carried"), "a mesh asset has no place for these");

/// The largest asset that Second Life's servers take.
const MOST_BYTES: usize = 8_000_000;
/// Indices have 16 bits.
const MOST_VERTICES: usize = u16::MAX as usize;

/// The faces of a mesh that go into one asset.
struct Part<'a> {
    mesh: &'a WornMesh,
    sources: Vec<&'a Primitive>,
    faces: Vec<Face>,
}

/// What all the assets of a character have in common.
struct Whole {
    /// One box holds them all, so that a point that two meshes share rounds to the same place in both.
    bind_shape: DAffine3,
    pelvis_offset: f64,
}

pub(crate) fn write(
    asset: &Asset,
    Writing { name, budget, report, .. }: Writing<'_>,
) -> Result<Vec<OutputFile>> {
    let (worn, mut job) = (upload::worn_of(asset, budget)?, Job::new(budget));
    let faces = worn.meshes.iter().flat_map(|mesh| &mesh.faces);
    let corners =
        faces.flat_map(|face| face.triangles().flatten().map(|at| face.vertices.positions[at as usize]));
    // Legs that no mesh lists count too, so that clothes state the same offset as the body that they were made for.
    let mut positions = worn.positions();
    worn.nodes.iter().for_each(|(&joint, &position)| positions[joint] = position);
    let whole = Whole {
        bind_shape: Domain::around(corners.map(|at| at.as_dvec3().to_array())).bind_shape(),
        pelvis_offset: Stock::get().pelvis_offset(&positions),
    };
    let mut parts = parts(&worn, &whole, &mut job)?;
    note_losses(asset, &mut job);

    loop {
        let (mut textures, mut assets) =
            (Textures::new(&worn.looks, SideFiles::beside(name, asset)), Vec::new());
        let shared = shared_points(&parts);
        for (done, part) in parts.iter().enumerate() {
            budget.checkpoint("writing meshes", done, parts.len())?;
            let (looks, words) = part.looks(&mut textures, &mut job)?;
            let (blocks, triangles) = part.blocks(&whole, &shared, budget)?;
            let bytes = container::pack(&Vec::from_iter(blocks.into_iter().chain([(LOOKS, looks)])));
            assets.push((bytes, format!("with {triangles} triangles in its levels of detail; {words}")));
        }
        if assets.iter().any(|(bytes, _)| bytes.len() > MOST_BYTES) {
            // The new seams must be locked, so the levels are made again.
            let sizes = assets.iter().map(|(bytes, _)| bytes.len());
            let divided = parts.into_iter().zip(sizes).map(|(part, size)| part.within_limit(size, &mut job));
            parts = divided.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
            continue;
        }

        let mut files = Vec::new();
        for (index, (part, (bytes, words))) in parts.iter().zip(assets).enumerate() {
            let name = match index {
                0 => name.to_owned(),
                _ => textures.side_files.claim(index, &part.mesh.name, "llmesh"),
            };
            report.add(FACES, format!("{name} holds the mesh {:?}, {words}", part.mesh.name));
            files.push(OutputFile::new(name, bytes));
        }
        job.notes.add_to(report);
        return Ok(files.into_iter().chain(textures.side_files.files).collect());
    }
}

/// Each mesh that has triangles, the largest first, or a refusal that names every limit that is passed.
fn parts<'a>(worn: &'a Worn, whole: &Whole, job: &mut Job<'_>) -> Result<Vec<Part<'a>>> {
    let (mut parts, mut faults) = (Vec::new(), Vec::new());
    for mesh in &worn.meshes {
        let sources: Vec<&Primitive> =
            mesh.faces.iter().filter(|face| face.triangles().next().is_some()).collect();
        let round = |source: &&Primitive| {
            let texture = source.material.and_then(|id| worn.looks.materials[id].base_color_texture.as_ref());
            let face = Face::of(source, texture.map(mapping).unwrap_or_default(), whole.bind_shape);
            job.tally.vertices(face.vertices.len()).map(|()| face)
        };
        let faces = sources.iter().map(round).collect::<Result<Vec<_>>>()?;
        let Some(vertices) = faces.iter().map(|face| face.vertices.len()).max() else { continue };
        let limits = [
            (mesh.joints.len(), MOST_JOINTS, "joints"),
            (faces.len(), MOST_FACES, "faces"),
            (vertices, MOST_VERTICES, "vertices in a face"),
        ];
        let passed = limits.into_iter().filter(|(count, most, _)| count > most);
        faults.extend(
            passed.map(|(count, most, what)| format!("{:?} has {count} {what}, over {most}", mesh.name)),
        );
        let unknown = mesh.joints.iter().find(|joint| Stock::get().find(&joint.name).is_none());
        faults.extend(
            unknown.map(|joint| format!("{:?} lists {:?}, which is no Bento joint", mesh.name, joint.name)),
        );
        parts.push(Part { mesh, sources, faces });
    }
    if !faults.is_empty() {
        let error = Error::new(ErrorKind::Unsupported, format!("the mesh {}", faults.join("; ")));
        return Err(error.with_remedy("Convert it with --to bento"));
    }
    if parts.is_empty() {
        let error = Error::new(ErrorKind::Unsupported, "a mesh asset needs triangles, and there are none");
        return Err(error.with_remedy("Give a character with a mesh, and leave out --no-mesh"));
    }
    parts.sort_by_key(|part| std::cmp::Reverse(triangle_count(&part.faces)));
    Ok(parts)
}

fn triangle_count(faces: &[Face]) -> usize {
    faces.iter().map(|face| face.triangles.len()).sum()
}

/// The points that are in more than one part.
fn shared_points(parts: &[Part<'_>]) -> HashSet<Point> {
    let (mut first_in, mut shared) = (HashMap::new(), HashSet::new());
    for (index, part) in parts.iter().enumerate().filter(|_| parts.len() > 1) {
        let points = part.faces.iter().flat_map(|face| &face.vertices).map(|vertex| vertex.position);
        shared.extend(points.filter(|&point| *first_in.entry(point).or_insert(index) != index));
    }
    shared
}

impl Part<'_> {
    /// The standard blocks in a viewer's order, which has what it needs first at the front, and the triangle counts.
    fn blocks(
        &self,
        whole: &Whole,
        shared: &HashSet<Point>,
        budget: &Budget,
    ) -> Result<(Vec<(&'static str, Llsd)>, String)> {
        let (&Whole { bind_shape, pelvis_offset }, joints) = (whole, &self.mesh.joints);
        let lower = simplified(&self.faces, joints, bind_shape, |point| shared.contains(&point), budget)?;
        let levels: Vec<&Vec<Face>> = [&self.faces].into_iter().chain(&lower).collect();
        let is_rigged = !joints.is_empty();
        let mut blocks = Vec::new();
        if is_rigged {
            blocks.push((SKIN, SkinBlock { joints: joints.clone(), bind_shape, pelvis_offset }.to_llsd()));
        }
        blocks.push((HULL, hull::block(&self.faces)));
        for (name, faces) in LODS.into_iter().zip(&levels).rev() {
            let faces = faces.iter().map(|face| face.to_llsd(bind_shape.matrix3.diagonal(), is_rigged));
            blocks.push((name, Llsd::Array(faces.collect())));
        }
        let count = |faces: &&Vec<Face>| triangle_count(faces).to_string();
        Ok((blocks, Vec::from_iter(levels.iter().map(count)).join(", ")))
    }

    /// Our own block, and the same in words.
    fn looks(&self, textures: &mut Textures<'_>, job: &mut Job<'_>) -> Result<(Llsd, String)> {
        let (mut faces, mut lines) = (Vec::new(), Vec::new());
        for (index, source) in self.sources.iter().enumerate() {
            let (entry, words) = textures.describe(source.material, job)?;
            faces.push(entry);
            lines.push(format!("face {index} takes {words}"));
        }
        let block =
            Llsd::map([("name", Llsd::String(self.mesh.name.clone())), ("faces", Llsd::Array(faces))]);
        Ok((block, lines.join("; ")))
    }

    /// Itself if its asset of `size` bytes is small enough, and otherwise its two halves.
    fn within_limit(mut self, size: usize, job: &mut Job<'_>) -> Result<Vec<Self>> {
        if size <= MOST_BYTES {
            return Ok(vec![self]);
        }
        let half = self.faces.len() / 2;
        if half == 0 {
            let cause = format!("one face of {:?} takes {size} bytes, over {MOST_BYTES}", self.mesh.name);
            return Err(
                Error::new(ErrorKind::Unsupported, cause).with_remedy("Give the mesh fewer triangles")
            );
        }
        job.notes.add(DIVIDED, &self.mesh.name);
        let rest = Self {
            mesh: self.mesh,
            sources: self.sources.split_off(half),
            faces: self.faces.split_off(half),
        };
        Ok(vec![self, rest])
    }
}

fn note_losses(asset: &Asset, job: &mut Job<'_>) {
    let lists = || asset.meshes.iter().flat_map(|mesh| mesh.distinct_vertices());
    let materials = || asset.materials.iter();
    let losses = [
        (lists().any(|list| !list.morphs.is_empty()), "morph targets"),
        (lists().any(|list| !list.colors.is_empty()), "vertex colours"),
        (lists().any(|list| list.uvs.len() > 1), "further UV sets"),
        (materials().any(|look| look.double_sided), "back faces"),
        (materials().any(|look| look.emissive != [0.0; 3]), "emission"),
        (materials().any(|look| look.metallic_roughness_texture.is_some()), "roughness maps"),
        (materials().any(|look| look.occlusion_texture.is_some()), "occlusion maps"),
    ];
    losses.into_iter().filter(|loss| loss.0).for_each(|loss| job.notes.add(LEFT_OUT, loss.1));
}
