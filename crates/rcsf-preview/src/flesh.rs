//! The meshes that a subject shows, gathered once and posed for each view.

use std::borrow::Cow;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::{DAffine3, Vec3};
use rcsf_scene::{
    Asset, Budget, Code, Hierarchy, Limit, MaterialId, NodeId, Primitive, Report, Result, Surface, Topology,
    Vertices,
};

use crate::canvas::{Batch, Model};
use crate::close_up::{CloseUp, Layer};
use crate::look::Look;
use crate::posed::Posed;
use crate::texture::Textures;

/// Primitives made of points or lines are left out of the picture.
const NOT_DRAWN: Code = Code::lost("points-and-lines-not-drawn");

/// A vertex belongs to the nodes that hold at least this share of its weight.
const OWNING_WEIGHT: f32 = 0.5;

/// The triangles of one primitive, by [`Layer`].
struct Patch {
    material: Option<MaterialId>,
    triangles: [Vec<[u32; 3]>; 2],
}

/// One vertex list as one node shows it.
struct Part<'a> {
    node: NodeId,
    vertices: &'a Vertices,
    patches: Vec<Patch>,
    /// The vertices that must be in view.
    framed: Vec<u32>,
}

pub(crate) struct Flesh<'a> {
    asset: &'a Asset,
    parts: Vec<Part<'a>>,
    looks: BTreeMap<MaterialId, Look>,
    /// For a primitive with no material.
    plain: Look,
}

impl<'a> Flesh<'a> {
    /// Gathers the meshes of the `shown` nodes.
    pub fn new(
        asset: &'a Asset,
        hierarchy: &Hierarchy,
        shown: &[NodeId],
        close_up: Option<CloseUp>,
        budget: &Budget,
        report: &mut Report,
    ) -> Result<Self> {
        let (mut parts, mut vertex_count, mut triangle_count, mut skipped) = (Vec::new(), 0, 0, 0);
        for (done, &node) in shown.iter().enumerate() {
            let Some(mesh) = asset.nodes[node].mesh else { continue };
            budget.checkpoint("gathering meshes", done, shown.len())?;
            let (surfaces, others): (Vec<_>, Vec<_>) =
                asset.meshes[mesh].primitives.iter().partition(|primitive| has_faces(primitive));
            skipped += others.len();
            for primitives in by_vertex_list(surfaces) {
                // A small file can show one large mesh many times over.
                vertex_count += primitives[0].vertices.positions.len() as u64;
                triangle_count +=
                    primitives.iter().map(|each| each.triangles().size_hint().0 as u64).sum::<u64>();
                budget.check(Limit::Vertices, vertex_count.max(triangle_count / 2))?;
                parts.push(Part::new(asset, hierarchy, node, &primitives, close_up));
            }
        }
        if skipped > 0 {
            report.add(
                NOT_DRAWN,
                format!("{skipped} of its primitives are points or lines, which are not drawn"),
            );
        }
        Ok(Self { asset, parts, looks: BTreeMap::new(), plain: Look::PLAIN })
    }

    /// Prepares the materials that are in use.
    pub fn dress(&mut self, textures: &mut Textures<'_>) -> Result<()> {
        for material in self.parts.iter().flat_map(|part| &part.patches).filter_map(|patch| patch.material) {
            if let Entry::Vacant(entry) = self.looks.entry(material) {
                entry.insert(Look::of(self.asset, material, textures)?);
            }
        }
        Ok(())
    }

    /// Whether there is any flesh to keep in view.
    pub fn is_framed(&self) -> bool {
        self.parts.iter().any(|part| !part.framed.is_empty())
    }

    /// The nodes that show it.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.parts.iter().map(|part| part.node)
    }

    /// Calls `visit` with each vertex that must be in view.
    pub fn visit_framed(&self, posed: &Posed, visit: &mut impl FnMut(Vec3)) {
        for part in self.parts.iter().filter(|part| !part.framed.is_empty()) {
            let positions = part.deform(self.asset, posed).positions;
            part.framed.iter().for_each(|&vertex| visit(positions[vertex as usize]));
        }
    }

    pub fn models(&self, posed: &Posed, layer: Layer, sunk_below: f32) -> Vec<Model<'_>> {
        let in_layer = |patch: &Patch| !patch.triangles[layer as usize].is_empty();
        let parts = self.parts.iter().filter(|part| part.patches.iter().any(in_layer));
        let models = parts.map(|part| {
            let batches = part.patches.iter().map(|patch| Batch {
                triangles: Cow::Borrowed(&patch.triangles[layer as usize]),
                look: patch.material.and_then(|material| self.looks.get(&material)).unwrap_or(&self.plain),
            });
            Model {
                surface: part.deform(self.asset, posed),
                uvs: &part.vertices.uvs,
                colors: Cow::Borrowed(part.vertices.colors.first().map_or(&[], Vec::as_slice)),
                mirrored: part.mirrored(self.asset, &posed.world),
                batches: batches.collect(),
                sunk_below,
            }
        });
        models.collect()
    }
}

fn has_faces(primitive: &Primitive) -> bool {
    matches!(primitive.topology, Topology::Triangles | Topology::TriangleStrip | Topology::TriangleFan)
}

/// Groups the primitives that share a vertex list, so that it is skinned once.
fn by_vertex_list(primitives: Vec<&Primitive>) -> Vec<Vec<&Primitive>> {
    let (mut groups, mut places) = (Vec::new(), HashMap::new());
    for primitive in primitives {
        let place = *places.entry(Arc::as_ptr(&primitive.vertices)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(primitive);
    }
    groups
}

impl<'a> Part<'a> {
    fn new(
        asset: &Asset,
        hierarchy: &Hierarchy,
        node: NodeId,
        primitives: &[&'a Primitive],
        close_up: Option<CloseUp>,
    ) -> Self {
        let vertices: &Vertices = &primitives[0].vertices;
        let skin = asset.nodes[node].skin.filter(|_| !vertices.influences.is_empty());
        let driven_by = |top: Option<NodeId>| -> Vec<bool> {
            let drives = |vertex| match (top, skin) {
                (None, _) => true,
                (Some(top), None) => hierarchy.contains(top, node),
                (Some(top), Some(skin)) => {
                    let inside =
                        |&(slot, _): &(usize, f32)| hierarchy.contains(top, asset.skins[skin].joints[slot]);
                    vertices.influences_of(vertex).filter(inside).map(|(_, weight)| weight).sum::<f32>()
                        >= OWNING_WEIGHT
                }
            };
            (0..vertices.positions.len()).map(drives).collect()
        };
        let (focused, limb) = (driven_by(close_up.map(|it| it.focus)), driven_by(close_up.map(|it| it.limb)));

        let mut used = vec![false; vertices.positions.len()];
        let patches = primitives.iter().map(|primitive| {
            let mut triangles = [Vec::new(), Vec::new()];
            for triangle in primitive.triangles() {
                triangle.iter().for_each(|&vertex| used[vertex as usize] = true);
                let on_limb = triangle.iter().any(|&vertex| limb[vertex as usize]);
                triangles[if on_limb { Layer::Main } else { Layer::Context } as usize].push(triangle);
            }
            Patch { material: primitive.material, triangles }
        });
        let patches = patches.collect();
        let framed = (0..used.len()).filter(|&vertex| used[vertex] && focused[vertex]);
        Self { node, vertices, patches, framed: framed.map(|vertex| vertex as u32).collect() }
    }

    fn deform(&self, asset: &Asset, posed: &Posed) -> Surface {
        asset.deform(self.node, self.vertices, &posed.world, &posed.morph_weights[self.node])
    }

    /// For each vertex, whether the matrix that places it is a mirror. Empty if none is.
    fn mirrored(&self, asset: &Asset, world: &[DAffine3]) -> Vec<bool> {
        let mirrors = |matrix: &DAffine3| matrix.matrix3.determinant() < 0.0;
        let rigid = mirrors(&world[self.node]);
        let skin = asset.nodes[self.node].skin.map(|skin| &asset.skins[skin]);
        let slots = skin.into_iter().flat_map(|skin| skin.joints.iter().zip(&skin.inverse_binds));
        let slots: Vec<bool> = slots.map(|(&joint, bind)| mirrors(&world[joint]) != mirrors(bind)).collect();
        if !rigid && !slots.contains(&true) {
            return Vec::new();
        }
        let of_vertex = |vertex| {
            self.vertices.heaviest_slot(vertex).and_then(|slot| slots.get(slot).copied()).unwrap_or(rigid)
        };
        (0..self.vertices.positions.len()).map(of_vertex).collect()
    }
}
