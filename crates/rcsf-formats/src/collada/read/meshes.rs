//! Puts meshes on nodes. Instances of one geometry with the same materials share a mesh.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{DAffine3, Vec3};
use rcsf_scene::{Limit, Mesh, MeshId, Morph, Node, NodeId, Result, SkinId};

use super::LEFT_OUT;
use super::controller::{StatedMorph, StatedSkin};
use super::document::{Document, Element, child, label, short, visit};
use super::geometry::Geometry;
use super::material::{Bindings, Materials};
use super::nodes::{Tree, instanced};
use super::skin::Binder;
use crate::Resolver;
use crate::geometry::inverse;
use crate::import::xml::fault;
use crate::import::{Polygons, Shape, colors};
use crate::job::Job;

/// The nodes that show a morph, by each id of its weights.
pub(super) type Morphing<'a> = HashMap<&'a str, Vec<NodeId>>;

/// A `<geometry>`, and the `<skin>` and `<morph>` that deform it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Chain<'a> {
    geometry: Element<'a>,
    skin: Option<Element<'a>>,
    morph: Option<Element<'a>>,
}

#[derive(Clone)]
struct Built<'a> {
    mesh: MeshId,
    skin: Option<SkinId>,
    weight_ids: Vec<&'a str>,
}

struct Meshes<'t, 'a> {
    document: &'t Document<'a>,
    binder: Binder<'t, 'a>,
    materials: Materials<'t, 'a>,
    /// By geometry. Blender writes a morph controller that nothing refers to.
    morphs: HashMap<Element<'a>, Element<'a>>,
}

pub(super) fn add<'a>(
    document: &Document<'a>,
    tree: &Tree<'a>,
    side_files: &dyn Resolver,
    job: &mut Job<'_>,
) -> Result<Morphing<'a>> {
    let morphs = document.library("library_controllers", "controller").filter_map(|controller| {
        let morph = child(controller, "morph")?;
        Some((document.find(morph.attribute("source")?, "geometry")?, morph))
    });
    let (binder, materials) = (Binder::new(tree), Materials::new(document, side_files));
    let mut meshes = Meshes { document, binder, materials, morphs: morphs.collect() };
    let (mut known, mut shown) = (HashMap::new(), Vec::new());
    for (node, placed) in job.asset.node_ids().zip(&tree.nodes) {
        job.tally.budget.checkpoint("reading meshes", node.0, tree.nodes.len())?;
        for instance in placed.element.children() {
            let Some(chain) = meshes.chain(instance, job)? else { continue };
            let bindings = Bindings::of(instance, job)?;
            // A skin depends on where it is instanced.
            let key = (chain, bindings, chain.skin.map(|_| instance), chain.skin.map(|_| node));
            if !known.contains_key(&key) {
                known.insert(key.clone(), meshes.build(chain, &key.1, instance, node, job)?);
            }
            shown.extend(known[&key].clone().map(|built| (node, built)));
            job.tally.budget.check(Limit::Nodes, shown.len() as u64)?;
        }
    }
    meshes.materials.finish(job);
    Ok(place(shown, job))
}

/// A node's further meshes go to new children, and so does a skinned one whose node places other things.
fn place<'a>(shown: Vec<(NodeId, Built<'a>)>, job: &mut Job<'_>) -> Morphing<'a> {
    let (asset, mut morphing) = (&mut job.asset, Morphing::new());
    let (is_joint, mut seen) = (asset.joint_flags(), HashSet::new());
    let crowded: HashSet<NodeId> =
        shown.iter().map(|shown| shown.0).filter(|&node| !seen.insert(node)).collect();
    for (mut node, built) in shown {
        let places_more = is_joint[node] || !asset.nodes[node].children.is_empty() || crowded.contains(&node);
        if asset.nodes[node].mesh.is_some() || (built.skin.is_some() && places_more) {
            let name = format!("{}_mesh", short(&asset.nodes[node].name));
            node = asset.add_node(Node { name, ..Node::default() }, built.skin.is_none().then_some(node));
        }
        (asset.nodes[node].mesh, asset.nodes[node].skin) = (Some(built.mesh), built.skin);
        built.weight_ids.into_iter().for_each(|id| morphing.entry(id).or_default().push(node));
    }
    morphing
}

impl<'a> Meshes<'_, 'a> {
    /// `None` for an element that is no instance of a mesh in this file.
    fn chain(&self, instance: Element<'a>, job: &mut Job<'_>) -> Result<Option<Chain<'a>>> {
        let start = match instance.tag_name().name() {
            "instance_geometry" => instanced(instance, "geometry", self.document, job)?,
            "instance_controller" => instanced(instance, "controller", self.document, job)?,
            _ => None,
        };
        let Some(mut link) = start else { return Ok(None) };
        let (mut skin, mut morph, mut passed) = (None, None, HashSet::new());
        while link.tag_name().name() == "controller" {
            if !passed.insert(link) {
                return Err(fault(link, "a controller is its own source"));
            }
            visit(link, job)?;
            let (deformer, place) = match (child(link, "skin"), child(link, "morph")) {
                (Some(deformer), _) => (deformer, &mut skin),
                (_, Some(deformer)) => (deformer, &mut morph),
                _ => return Err(fault(link, "a controller has neither a skin nor a morph")),
            };
            if *place.get_or_insert(deformer) != deformer {
                job.notes.add(LEFT_OUT, format!("the stacked controller {}", short(label(link))));
            }
            let url = deformer.attribute("source").unwrap_or_default();
            let next = self.document.find(url, "geometry").or_else(|| self.document.find(url, "controller"));
            link = next.map_or_else(|| self.document.follow(deformer, "source", "geometry"), Ok)?;
        }
        Ok(Some(Chain { geometry: link, skin, morph: morph.or(self.morphs.get(&link).copied()) }))
    }

    fn build(
        &mut self,
        chain: Chain<'a>,
        bindings: &Bindings<'a>,
        instance: Element<'a>,
        node: NodeId,
        job: &mut Job<'_>,
    ) -> Result<Option<Built<'a>>> {
        let mut geometry = Geometry::of(chain.geometry, self.document, job)?;
        if geometry.parts.is_empty() {
            return Ok(None);
        }
        let mut mesh = Mesh { name: label(chain.geometry).to_owned(), ..Mesh::default() };
        let (mut morphs, mut weight_ids) = (Vec::new(), Vec::new());
        if let Some(morph) = chain.morph {
            let stated = StatedMorph::of(morph, self.document, job)?;
            morphs = self.morphs(&stated, &geometry, job)?;
            mesh.morph_names = stated.targets.iter().map(|&target| label(target).to_owned()).collect();
            job.tally.decoded(mesh.morph_names.iter().map(|name| name.len() as u64).sum())?;
            (mesh.morph_weights, weight_ids) = (stated.weights, stated.weight_ids);
        }
        let mut skinning = None;
        if let Some(skin) = chain.skin {
            let stated = StatedSkin::of(skin, self.document, job)?;
            let mut drawn = vec![false; geometry.points.len()];
            for &point in geometry.parts.iter().flat_map(|part| &part.polygons.corners) {
                drawn.get_mut(point as usize).into_iter().for_each(|drawn| *drawn = true);
            }
            skinning = self.binder.bind(&stated, instance, node, &drawn, job)?;
            // A skin that moves nothing still says where its mesh is.
            let to_node = if skinning.is_none() { self.binder.world_to(node) } else { DAffine3::IDENTITY };
            bake(to_node * stated.bind_shape, &mut geometry, &mut morphs);
        }

        let weights = skinning.as_ref().map(|skinning| &skinning.1);
        let shape = Shape { points: &geometry.points, weights, morphs: &morphs };
        for part in &geometry.parts {
            let primitive = part.polygons.primitive(shape, &mut job.tally);
            let text = part.element.document().input_text();
            let primitive = primitive.map_err(|error| error.at_offset(text, part.element.range().start))?;
            let Some(mut primitive) = primitive else { continue };
            let look = self.materials.look(part, bindings, job)?;
            let vertices = Arc::make_mut(&mut primitive.vertices);
            let sets = std::mem::take(&mut vertices.colors);
            colors::attach(sets, look.is_painted, short(&mesh.name), vertices, &mut job.notes);
            primitive.material = Some(look.material);
            mesh.primitives.push(primitive);
        }
        if mesh.primitives.is_empty() {
            return Ok(None);
        }
        job.tally.decoded(mesh.name.len() as u64)?;
        job.asset.meshes.push(mesh);
        let mesh = MeshId(job.asset.meshes.len() - 1);
        Ok(Some(Built { mesh, skin: skinning.map(|skinning| skinning.0), weight_ids }))
    }

    fn morphs(&self, stated: &StatedMorph<'a>, base: &Geometry<'a>, job: &mut Job<'_>) -> Result<Vec<Morph>> {
        let base_normals = base.point_normals();
        let minus = |to: &[Vec3], from: &[Vec3]| to.iter().zip(from).map(|(to, from)| to - from).collect();
        let morph = |&element: &Element<'a>| {
            let target = Geometry::of(element, self.document, job)?;
            if target.points.len() != base.points.len() {
                let counts = format!("{} points, and its mesh {}", target.points.len(), base.points.len());
                return Err(fault(element, format!("a morph target has {counts}")));
            }
            if stated.is_relative {
                return Ok(Morph { positions: target.points, ..Morph::default() });
            }
            let normals: Vec<Vec3> = minus(&target.point_normals(), &base_normals);
            let normals =
                if normals.iter().all(|&change| change == Vec3::ZERO) { Vec::new() } else { normals };
            Ok(Morph { positions: minus(&target.points, &base.points), normals, ..Morph::default() })
        };
        stated.targets.iter().map(morph).collect()
    }
}

/// Applies a matrix to a mesh for good.
fn bake(matrix: DAffine3, geometry: &mut Geometry<'_>, morphs: &mut [Morph]) {
    if matrix == DAffine3::IDENTITY {
        return;
    }
    let (linear, determinant) = (matrix.matrix3, matrix.matrix3.determinant());
    let for_normals =
        inverse(matrix).map_or(linear, |back| back.matrix3.transpose() * determinant.abs().cbrt());
    let apply = |matrix: glam::DMat3, list: &mut [Vec3]| {
        list.iter_mut().for_each(|v| *v = (matrix * v.as_dvec3()).as_vec3());
    };
    geometry.points.iter_mut().for_each(|point| *point = matrix.transform_point3(point.as_dvec3()).as_vec3());
    for morph in morphs {
        apply(linear, &mut morph.positions);
        apply(for_normals, &mut morph.normals);
    }
    for part in &mut geometry.parts {
        apply(for_normals, &mut part.polygons.normals);
        if determinant < 0.0 {
            turn_over(&mut part.polygons);
        }
    }
}

/// Reverses every face's corners, and with that the order of the faces.
fn turn_over(polygons: &mut Polygons) {
    polygons.sizes.reverse();
    polygons.corners.reverse();
    polygons.normals.reverse();
    polygons.uvs.iter_mut().for_each(|set| set.reverse());
    polygons.colors.iter_mut().for_each(|set| set.reverse());
}
