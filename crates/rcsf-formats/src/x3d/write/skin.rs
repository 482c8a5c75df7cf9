//! Every mesh as part of the one skin: its points at rest, the joints' weights, and displacers.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::{Mat3A, Vec3};
use rcsf_scene::{Asset, Budget, Code, Limit, NodeId, Primitive, Result, Vertices};

use super::OWN_PREFIX;
use super::appearance::Appearances;
use super::skeleton::Joints;
use crate::export::is_surface;
use crate::export::xml::{Xml, numbers, words};
use crate::job::{Note, Notes};

pub(super) const NOT_WRITTEN: Note = Note(Code::lost("x3d-not-held"), "H-Anim has no place for");
const REBOUND: Note = Note(
    Code::changed("x3d-skin-rebound"),
    "these meshes were bound again at the rest pose, so they bend a little differently near joints",
);

/// Joints whose skinning matrices differ by less than this, in metres or radians, were bound at rest.
const SAME_MATRIX: f32 = 1e-4;

/// The points that one morph target moves, and how far.
type Displacer = Vec<(u32, Vec3)>;

pub(super) struct Skin<'a> {
    pub points: Vec<Vec3>,
    normals: Vec<Vec3>,
    pub meshes: Vec<SkinMesh<'a>>,
    /// For each joint, points and their weights.
    pub shares: Vec<Vec<(u32, f32)>>,
    pub morphs: Vec<SkinMorph>,
    /// For each joint, its part of each of `morphs`.
    displacers: Vec<BTreeMap<usize, Displacer>>,
}

pub(super) struct SkinMesh<'a> {
    pub name: &'a str,
    /// Each with the index of its first point.
    primitives: Vec<(&'a Primitive, u32)>,
    is_mirrored: bool,
}

/// A morph target of one node's mesh.
pub(super) struct SkinMorph {
    pub node: NodeId,
    name: String,
    weight: f32,
    /// The joints that have a displacer for it.
    pub joints: Vec<usize>,
}

impl<'a> Skin<'a> {
    pub fn of(asset: &'a Asset, joints: &Joints<'_>, budget: &Budget, notes: &mut Notes) -> Result<Self> {
        let (points, normals, meshes, morphs) = Default::default();
        let (shares, displacers) =
            (vec![Vec::new(); joints.list.len()], vec![BTreeMap::new(); joints.list.len()]);
        let mut skin = Self { points, normals, meshes, shares, morphs, displacers };
        for (node, weights) in asset.node_ids().zip(asset.rest_pose().morph_weights) {
            let Some(mesh) = asset.nodes[node].mesh.map(|mesh| &asset.meshes[mesh]) else { continue };
            budget.checkpoint("writing meshes", node.0, asset.nodes.len())?;
            let name = Some(&asset.nodes[node].name).filter(|name| !name.is_empty()).unwrap_or(&mesh.name);
            let first_morph = skin.morphs.len();
            for (index, weight) in weights.into_iter().enumerate() {
                let name = mesh.morph_names.get(index).cloned().unwrap_or_else(|| format!("morph{index}"));
                skin.morphs.push(SkinMorph { node, name, weight, joints: Vec::new() });
            }
            let (mut starts, mut primitives) = (HashMap::new(), Vec::new());
            for primitive in &mesh.primitives {
                if !is_surface(primitive) {
                    notes.add(NOT_WRITTEN, format!("the points and lines of {name}"));
                    continue;
                }
                let start = skin.points.len() as u32;
                if *starts.entry(Arc::as_ptr(&primitive.vertices)).or_insert(start) == start {
                    budget.check(
                        Limit::Vertices,
                        (skin.points.len() + primitive.vertices.positions.len()) as u64,
                    )?;
                    if !skin.add(asset, joints, node, &primitive.vertices, first_morph) {
                        notes.add(REBOUND, name);
                    }
                }
                primitives.push((primitive, starts[&Arc::as_ptr(&primitive.vertices)]));
            }
            // The first joint lists every morph target, even one that moves nothing, so that their order is kept.
            let corner = primitives
                .iter()
                .find_map(|(primitive, start)| Some(start + primitive.triangles().next()?[0]));
            for (morph, point) in (first_morph..skin.morphs.len()).filter_map(|morph| Some((morph, corner?)))
            {
                skin.displacers[0].entry(morph).or_insert_with(|| vec![(point, Vec3::ZERO)]);
            }
            let is_mirrored = !asset.is_skinned(node) && joints.world[node].matrix3.determinant() < 0.0;
            skin.meshes.push(SkinMesh { name, primitives, is_mirrored });
        }
        for (joint, displacers) in skin.displacers.iter().enumerate() {
            displacers.keys().for_each(|&morph| skin.morphs[morph].joints.push(joint));
        }
        Ok(skin)
    }

    /// Adds a vertex list of the mesh at `node`. Returns whether it was bound at the rest pose, and so is exact.
    fn add(
        &mut self,
        asset: &Asset,
        joints: &Joints<'_>,
        node: NodeId,
        vertices: &Vertices,
        first_morph: usize,
    ) -> bool {
        let own = asset.nodes[node].skin.map(|skin| &asset.skins[skin]);
        let slots = own.iter().flat_map(|skin| skin.joints.iter().zip(&skin.inverse_binds));
        let mut slots: Vec<_> =
            slots.map(|(&joint, &bind)| (joints.carrier[joint], joints.world[joint] * bind)).collect();
        let rigid_slot = slots.len();
        slots.push((joints.carrier[node], joints.world[node]));
        let slots: Vec<_> = slots.into_iter().map(|(joint, matrix)| (joint, matrix.as_affine3a())).collect();

        let (mut is_exact, mut shares) = (true, Vec::new());
        for vertex in 0..vertices.positions.len() {
            let point = (self.points.len() + vertex) as u32;
            shares.clear();
            shares.extend(vertices.influences_of(vertex).filter(|_| own.is_some()));
            if shares.is_empty() {
                shares.push((rigid_slot, 1.0));
            }
            for &(slot, weight) in &shares {
                let (joint, matrix) = slots[slot];
                is_exact &=
                    matrix.abs_diff_eq(slots[shares[0].0].1, SAME_MATRIX * largest(matrix.matrix3).max(1.0));
                joint.inspect(|&joint| self.shares[joint].push((point, weight)));
                // A displacement turns with the joint that holds it, so each joint gets its weight's share.
                for (index, morph) in vertices.morphs.iter().enumerate() {
                    if let Some(&offset) = morph.positions.get(vertex).filter(|&&offset| offset != Vec3::ZERO)
                    {
                        let displacer =
                            self.displacers[joint.unwrap_or(0)].entry(first_morph + index).or_default();
                        displacer.push((point, weight * matrix.transform_vector3(offset)));
                    }
                }
            }
        }
        let surface = asset.deform(node, vertices, &joints.world, &[]);
        self.points.extend(surface.positions);
        self.normals.extend(surface.normals.into_iter().map(|normal| normal.normalize_or(Vec3::Y)));
        self.normals.resize(self.points.len(), Vec3::Y);
        is_exact
    }

    pub fn write_displacers(&self, joint: usize, xml: &mut Xml) {
        for (&index, displacer) in &self.displacers[joint] {
            let morph = &self.morphs[index];
            xml.empty(
                "HAnimDisplacer",
                &[
                    ("DEF", &displacer_id(index, joint)),
                    ("name", &morph.name),
                    ("containerField", "displacers"),
                    ("weight", &numbers([morph.weight])),
                    ("coordIndex", &words(displacer.iter().map(|pair| pair.0))),
                    ("displacements", &numbers(displacer.iter().flat_map(|pair| pair.1.to_array()))),
                ],
            );
        }
    }

    /// `names` has a `DEF` for each mesh.
    pub fn write(
        &self,
        names: &[String],
        appearances: &mut Appearances<'_>,
        xml: &mut Xml,
        notes: &mut Notes,
    ) {
        if self.points.is_empty() {
            return;
        }
        let (points, normals) = (format!("{OWN_PREFIX}points"), format!("{OWN_PREFIX}normals"));
        let flat = |list: &[Vec3]| numbers(list.iter().flat_map(Vec3::to_array));
        xml.empty(
            "Coordinate",
            &[("DEF", &points), ("containerField", "skinCoord"), ("point", &flat(&self.points))],
        );
        xml.empty(
            "Normal",
            &[("DEF", &normals), ("containerField", "skinNormal"), ("vector", &flat(&self.normals))],
        );
        for (mesh, name) in self.meshes.iter().zip(names) {
            xml.open("Group", &[("DEF", name), ("containerField", "skin")]);
            for &(primitive, start) in &mesh.primitives {
                let faces =
                    |start: u32| {
                        let triangles = primitive
                            .triangles()
                            .map(|[a, b, c]| if mesh.is_mirrored { [a, c, b] } else { [a, b, c] });
                        words(triangles.flat_map(|corners| {
                            corners.map(|i| i64::from(start + i)).into_iter().chain([-1])
                        }))
                    };
                xml.open("Shape", &[]);
                let look = appearances.write(primitive.material, xml, notes);
                let (uvs, colors) =
                    (primitive.vertices.uvs.get(look.uv_set), primitive.vertices.colors.first());
                let (in_skin, in_list) = (faces(start), faces(0));
                let mut fields = vec![
                    ("solid", if look.double_sided { "false" } else { "true" }),
                    ("coordIndex", &in_skin),
                ];
                fields.extend(uvs.filter(|_| start > 0).map(|_| ("texCoordIndex", in_list.as_str())));
                fields.extend(colors.filter(|_| start > 0).map(|_| ("colorIndex", in_list.as_str())));
                xml.open("IndexedFaceSet", &fields).empty("Coordinate", &[("USE", &points)]);
                if !primitive.vertices.normals.is_empty() {
                    xml.empty("Normal", &[("USE", &normals)]);
                }
                if let Some(uvs) = uvs {
                    appearances.write_uvs(uvs, look, xml);
                }
                if let Some(colors) = colors {
                    appearances.write_colors(colors, look, xml);
                }
                xml.close().close();
            }
            xml.close();
        }
    }
}

pub(super) fn displacer_id(morph: usize, joint: usize) -> String {
    format!("{OWN_PREFIX}morph{morph}_{joint}")
}

fn largest(matrix: Mat3A) -> f32 {
    matrix.x_axis.abs().max(matrix.y_axis.abs()).max(matrix.z_axis.abs()).max_element()
}
