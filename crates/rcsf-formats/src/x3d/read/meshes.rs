//! Shapes as meshes. Those of one grouping node are the primitives of one mesh, if the same things move them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::Vec3;
use rcsf_scene::{Mesh, MeshId, Morph, Node, NodeId, NodeKind, Result, srgb_to_linear};

use super::appearance::{Appearances, Surface};
use super::element::{Element, File, Key};
use super::faces::{self, Lists};
use super::graph::{Graph, Place, label};
use super::pivot::Pivot;
use super::skin::{COORDINATES, Deformer, Drivers};
use crate::Resolver;
use crate::import::Shape;
use crate::job::Job;

/// For each interpolator, the nodes and the indices of the morph targets that it drives.
pub(super) type DrivenMorphs = HashMap<Key, Vec<(NodeId, usize)>>;

/// A `Coordinate`, and the humanoid whose skin it is, if it is one.
type Points = (Key, Option<usize>);

struct Meshes<'a, 'j, 'b> {
    lists: Lists,
    appearances: Appearances<'a>,
    job: &'j mut Job<'b>,
}

/// Adds every mesh, with its node, material and skin.
pub(super) fn add<'a>(
    file: &'a File<'a>,
    graph: &'a Graph<'a>,
    side_files: &'a dyn Resolver,
    job: &mut Job<'_>,
) -> Result<DrivenMorphs> {
    let mut meshes = Meshes { lists: Lists::default(), appearances: Appearances::new(side_files), job };
    let deformers = meshes.deformers(file, graph)?;
    let (mut made, mut driven) = (HashMap::new(), DrivenMorphs::new());
    for (done, group) in graph.groups.iter().enumerate() {
        meshes.job.tally.budget.checkpoint("reading meshes", done, graph.groups.len())?;
        let mut alike: BTreeMap<Option<Points>, Vec<(Element<'a>, Element<'a>)>> = BTreeMap::new();
        for &shape in &group.shapes {
            let is_geometry =
                |child: &Element<'_>| child.kind() != "Appearance" && !child.kind().starts_with("Metadata");
            let Some(geometry) = shape.children()?.into_iter().find(is_geometry) else { continue };
            let candidates =
                geometry.child(&COORDINATES)?.map(|it| [(it.key(), group.place.humanoid), (it.key(), None)]);
            let points = candidates.into_iter().flatten().find(|points| deformers.contains_key(points));
            alike.entry(points).or_default().push((shape, geometry));
        }
        for (points, shapes) in alike {
            let deformer = points.map(|points| &deformers[&points]);
            let name = group.place.named.unwrap_or(shapes[0].0).owned_name()?;
            let key = (points, shapes.iter().map(|shape| shape.0.key()).collect::<Vec<_>>());
            if !made.contains_key(&key) {
                made.insert(key.clone(), meshes.mesh(&name, &shapes, deformer)?);
            }
            let Some((mesh, targets)) = &made[&key] else { continue };
            let node = meshes.show(*mesh, name, deformer, group.place);
            for (morph, target) in
                deformer.iter().flat_map(|it| targets.iter().map(|&target| &it.targets[target]).enumerate())
            {
                meshes.job.tally.table(1 + target.drivers.len(), size_of::<(NodeId, usize)>())?;
                target
                    .drivers
                    .iter()
                    .for_each(|&driver| driven.entry(driver).or_default().push((node, morph)));
            }
        }
    }
    Ok(driven)
}

impl<'a> Meshes<'a, '_, '_> {
    fn deformers(
        &mut self,
        file: &'a File<'a>,
        graph: &'a Graph<'a>,
    ) -> Result<HashMap<Points, Deformer<'a>>> {
        let mut drivers = Drivers::new();
        for route in file.routes().filter(|route| route.to_field == "weight") {
            drivers.entry(route.to.key()).or_default().push(route.from.key());
        }
        drivers.values_mut().for_each(|list| list.sort_unstable());
        let mut deformers = HashMap::new();
        for (index, humanoid) in graph.humanoids.iter().enumerate() {
            let is_skin = |child: &Element<'_>| {
                COORDINATES.contains(&child.kind()) && !child.role.starts_with("skinBinding")
            };
            if let Some(points) = humanoid.element.children()?.into_iter().find(is_skin) {
                let count = self.lists.vectors(points)?.len();
                deformers.insert(
                    (points.key(), Some(index)),
                    Deformer::of_skin(humanoid, count, &drivers, self.job)?,
                );
            }
        }
        for &segment in &graph.segments {
            if let Some(points) = segment.child(&COORDINATES)? {
                let count = self.lists.vectors(points)?.len();
                deformers
                    .insert((points.key(), None), Deformer::of_segment(segment, count, &drivers, self.job)?);
            }
        }
        Ok(deformers)
    }

    /// The mesh, and which of the deformer's targets its morph targets are. `None` if it would have no face.
    fn mesh(
        &mut self,
        name: &str,
        shapes: &[(Element<'a>, Element<'a>)],
        deformer: Option<&Deformer<'a>>,
    ) -> Result<Option<(MeshId, Vec<usize>)>> {
        let displacements = |point: u32| deformer.map_or(&[][..], |it| &it.displacements[point as usize]);
        let (mut parts, mut targets) = (Vec::new(), BTreeSet::new());
        for &(shape, element) in shapes {
            let Some(mut geometry) = faces::read(element, &mut self.lists, self.job)? else { continue };
            let used = geometry.compact();
            self.job.tally.table(
                used.iter().map(|&point| 1 + displacements(point).len()).sum(),
                2 * size_of::<Vec3>(),
            )?;
            targets.extend(used.iter().flat_map(|&point| displacements(point)).map(|pair| pair.0));
            parts.push((shape, element, geometry, used));
        }
        let targets = Vec::from_iter(targets);
        let mut mesh = Mesh { name: name.to_owned(), ..Mesh::default() };
        for (shape, element, mut geometry, used) in parts {
            let surface = Surface {
                double_sided: !element.flag("solid", true),
                has_colors: !geometry.polygons.colors.is_empty(),
            };
            let look = self.appearances.look(shape, surface, self.job)?;
            if look.is_textured && geometry.polygons.uvs.is_empty() {
                geometry.polygons.uvs = vec![geometry.default_uvs()];
            }
            let polygons = &mut geometry.polygons;
            polygons.uvs.iter_mut().flatten().for_each(|uv| *uv = look.uv_transform.transform_point2(*uv));
            for color in polygons.colors.iter_mut().flatten().filter(|_| !look.is_linear) {
                *color = color.truncate().map(srgb_to_linear).extend(color.w);
            }
            self.job.tally.table(targets.len(), size_of::<Morph>() + used.len() * size_of::<Vec3>())?;
            let mut morphs =
                vec![Morph { positions: vec![Vec3::ZERO; used.len()], ..Morph::default() }; targets.len()];
            for (index, &point) in used.iter().enumerate() {
                for &(target, offset) in displacements(point) {
                    morphs[targets.partition_point(|&other| other < target)].positions[index] += offset;
                }
            }
            let weights = deformer.map_or(Ok(None), |deformer| deformer.weights(&used, self.job))?;
            let whole = Shape { points: &geometry.points, weights: weights.as_ref(), morphs: &morphs };
            let primitive =
                polygons.primitive(whole, &mut self.job.tally).map_err(|error| error.at(label(element)))?;
            mesh.primitives
                .extend(primitive.map(|it| rcsf_scene::Primitive { material: Some(look.material), ..it }));
        }
        for target in deformer.iter().flat_map(|it| targets.iter().map(|&target| &it.targets[target])) {
            self.job.tally.decoded(target.name.len() as u64)?;
            mesh.morph_names.push(target.name.to_owned());
            mesh.morph_weights.push(target.weight());
        }
        let meshes = &mut self.job.asset.meshes;
        Ok((!mesh.primitives.is_empty()).then(|| {
            meshes.push(mesh);
            (MeshId(meshes.len() - 1), targets)
        }))
    }

    /// Puts a mesh on the node of its transform if that is free for it, and otherwise on a new one.
    fn show(
        &mut self,
        mesh: MeshId,
        name: String,
        deformer: Option<&Deformer<'a>>,
        place: Place<'a>,
    ) -> NodeId {
        let (asset, skin) = (&mut self.job.asset, deformer.and_then(|it| it.skin).map(|skin| skin.0));
        let is_free = |&node: &NodeId| {
            let node = &asset.nodes[node];
            node.mesh.is_none() && node.kind == NodeKind::Plain && node.children.is_empty()
        };
        let node =
            match place.node.filter(is_free).filter(|_| skin.is_none() && place.pivot == Pivot::default()) {
                Some(node) => node,
                // glTF wants a skinned mesh at the top, since its node's transform has no effect.
                None if skin.is_some() => asset.add_node(Node::default(), None),
                None => asset.add_node(Node { rest: place.pivot.inward(), ..Node::default() }, place.node),
            };
        let shown = &mut asset.nodes[node];
        (shown.mesh, shown.skin) = (Some(mesh), skin);
        if shown.name.is_empty() {
            shown.name = name;
        }
        node
    }
}
