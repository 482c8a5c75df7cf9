//! Meshes, their vertices and morph targets.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use rcsf_scene::{
    Asset, Budget, Code, CustomAttribute, Extra, Mesh, Morph, Primitive, Result, Topology, Vertices,
};
use serde_json::Value;

use super::binary::{Binary, Data, Usage};
use super::item::{Item, shortest};
use super::material::CLAMPED;
use super::{PLACEHOLDER, STAGE, came_from_gltf};
use crate::gltf::codes::{Component, Shape};
use crate::gltf::json::{Fields, items};
use crate::gltf::repair::{Repair, Repairs, mend};

const UVS_ADDED: Repair = Repair(
    Code::warning("uvs-missing"),
    "sets of texture coordinates that a material uses but its mesh lacks were written as zeros",
);

/// Sets of texture coordinates that may be made up. No engine takes more.
const MOST_UV_SETS: usize = 8;

/// The primitives that have something to draw. glTF allows no others.
pub(super) fn drawn(mesh: &Mesh) -> impl Iterator<Item = &Primitive> {
    mesh.primitives.iter().filter(|primitive| {
        !primitive.vertices.positions.is_empty()
            && primitive.indices.as_ref().is_none_or(|list| !list.is_empty())
    })
}

/// One weight for each morph target, or none if none is given.
pub(super) fn morph_weights(weights: &[f32], mesh: &Mesh) -> impl Iterator<Item = f64> {
    let count = if weights.is_empty() { 0 } else { mesh.morph_count() };
    weights.iter().map(|&weight| shortest(weight)).chain(std::iter::repeat(0.0)).take(count)
}

struct MeshWriter<'w, 'a> {
    binary: &'w mut Binary<'a>,
    repairs: &'w mut Repairs,
    uv_sets_needed: HashMap<*const Vertices, usize>,
    /// The `attributes` and `targets` of each list that has been written.
    vertices: HashMap<*const Vertices, (Item, Vec<Item>)>,
    indices: HashMap<*const Vec<u32>, usize>,
}

pub(super) fn meshes<'a>(
    asset: &'a Asset,
    binary: &mut Binary<'a>,
    budget: &Budget,
    repairs: &mut Repairs,
) -> Result<Vec<Item>> {
    let uv_sets_needed = if came_from_gltf(asset) { HashMap::new() } else { uv_sets_needed(asset) };
    let mut writer =
        MeshWriter { binary, repairs, uv_sets_needed, vertices: HashMap::new(), indices: HashMap::new() };
    let meshes = asset.meshes.iter().enumerate().map(|(done, mesh)| {
        budget.checkpoint(STAGE, done, asset.meshes.len())?;
        Ok(writer.mesh(mesh))
    });
    meshes.collect()
}

fn uv_sets_needed(asset: &Asset) -> HashMap<*const Vertices, usize> {
    let mut needed = HashMap::new();
    for primitive in asset.meshes.iter().flat_map(drawn) {
        for used in primitive.material.iter().flat_map(|&material| asset.materials[material].textures()) {
            let sets = needed.entry(Arc::as_ptr(&primitive.vertices)).or_insert(0);
            *sets = used.uv_set.saturating_add(1).clamp(*sets, MOST_UV_SETS);
        }
    }
    needed
}

impl<'a> MeshWriter<'_, 'a> {
    fn mesh(&mut self, mesh: &'a Mesh) -> Item {
        let primitives: Vec<Item> = drawn(mesh).map(|primitive| self.primitive(primitive)).collect();
        if primitives.is_empty() {
            return Item::named(&mesh.name).list("primitives", [self.placeholder()]).and_unread(&mesh.extra);
        }
        let has_room = mesh.extra.get("extras").is_none_or(Value::is_object);
        let extras = (has_room && !mesh.morph_names.is_empty()).then(|| {
            let names = mesh.morph_names.iter().map(String::as_str).chain(std::iter::repeat(""));
            Item::default()
                .list("targetNames", names.take(mesh.morph_count()))
                .merge(mesh.extra.object("extras"), &[])
        });
        Item::named(&mesh.name)
            .list("primitives", primitives)
            .list("weights", morph_weights(&mesh.morph_weights, mesh))
            .maybe("extras", extras)
            .and_unread(&mesh.extra)
    }

    /// One point, in a mesh that no node will show.
    fn placeholder(&mut self) -> Item {
        self.repairs.count(&PLACEHOLDER, 1);
        let point = Data::floats(&[Vec3::ZERO], None, Shape::VEC3).with_bounds(&[0.0; 3], &[0.0; 3]);
        let attributes = Item::default().with("POSITION", self.binary.accessor(point, Usage::Vertices, None));
        Item::default().with("attributes", attributes).with("mode", Topology::Points as usize)
    }

    fn primitive(&mut self, primitive: &'a Primitive) -> Item {
        let (list, unread) = (Arc::as_ptr(&primitive.vertices), &primitive.extra);
        if !self.vertices.contains_key(&list) {
            let attributes = self.attributes(&primitive.vertices, unread.object("attributes"));
            let targets = self.targets(&primitive.vertices, items(unread, "targets"));
            self.vertices.insert(list, (attributes, targets));
        }
        let (attributes, targets) = self.vertices[&list].clone();
        let indices = primitive.indices.as_ref().map(|indices| {
            let write =
                || self.binary.accessor(Data::indices(indices), Usage::Indices, unread.object("indices"));
            *self.indices.entry(Arc::as_ptr(indices)).or_insert_with(write)
        });
        Item::default()
            .with("attributes", attributes)
            .maybe("indices", indices)
            .with("mode", primitive.topology as usize)
            .maybe("material", primitive.material.map(|material| material.0))
            .list("targets", targets)
            .merge(Some(unread), &["indices", "targets"])
    }

    fn attributes(&mut self, vertices: &'a Vertices, unread: Option<&Extra>) -> Item {
        let Vertices { positions, normals, tangents, .. } = vertices;
        let mut lists = Vec::new();
        let mut add = |name: String, data: Data<'a>| lists.push((name, data));
        add(
            "POSITION".into(),
            Data::floats(positions, None, Shape::VEC3).with_bounds_of(positions.iter().copied()),
        );
        let mended_normals = self.repairs.normals(normals);
        let mended_tangents = self.repairs.tangents(tangents, mended_normals.as_ref().unwrap_or(normals));
        if !normals.is_empty() {
            add("NORMAL".into(), Data::floats(normals, mended_normals, Shape::VEC3));
        }
        if !tangents.is_empty() {
            add("TANGENT".into(), Data::floats(tangents, mended_tangents, Shape::VEC4));
        }
        for (set, uvs) in vertices.uvs.iter().enumerate() {
            add(format!("TEXCOORD_{set}"), Data::floats(uvs, None, Shape::VEC2));
        }
        for set in
            vertices.uvs.len()..self.uv_sets_needed.get(&std::ptr::from_ref(vertices)).copied().unwrap_or(0)
        {
            self.repairs.count(&UVS_ADDED, 1);
            add(
                format!("TEXCOORD_{set}"),
                Data::floats(&[], Some(vec![Vec2::ZERO; positions.len()]), Shape::VEC2),
            );
        }
        // Always with alpha and as floats, which is all that older UniVRM reads.
        for (set, colors) in vertices.colors.iter().enumerate() {
            let clamp = |color: Vec4| color.clamp(Vec4::ZERO, Vec4::ONE);
            // glTF bounds only the first set. The others often hold data.
            let clamped = mend(
                colors,
                |color| set > 0 || clamp(color) == color,
                |_, color| {
                    self.repairs.count(&CLAMPED, 1);
                    clamp(color)
                },
            );
            add(format!("COLOR_{set}"), Data::floats(colors, clamped, Shape::VEC4));
        }
        let mended = self.repairs.influences(&vertices.influences);
        for (set, original) in vertices.influences.iter().enumerate() {
            let mended = mended.as_ref().map(|sets| &sets[set]);
            add(format!("JOINTS_{set}"), slots(mended.unwrap_or(original).slots.as_flattened()));
            let weights = mended.map(|mended| mended.weights.clone());
            add(format!("WEIGHTS_{set}"), Data::floats(&original.weights, weights, Shape::VEC4));
        }
        lists.extend(vertices.custom.iter().filter_map(custom));
        self.accessors(Item::default(), lists, unread)
    }

    fn accessors(
        &mut self,
        item: Item,
        lists: impl IntoIterator<Item = (String, Data<'a>)>,
        unread: Option<&Extra>,
    ) -> Item {
        lists.into_iter().fold(item, |item, (name, data)| {
            let unread = unread.and_then(|unread| unread.object(&name));
            item.with(name, self.binary.accessor(data, Usage::Vertices, unread))
        })
    }

    /// A list that one target has is written for all, because three.js takes the base values for a missing one.
    fn targets(&mut self, vertices: &'a Vertices, unread: &[Value]) -> Vec<Item> {
        type Deltas = fn(&Morph) -> &[Vec3];
        let any = |deltas: Deltas| vertices.morphs.iter().any(|morph| !deltas(morph).is_empty());
        let mut kinds: Vec<(&'static str, Deltas)> = vec![("POSITION", |morph| &morph.positions)];
        let optional: [(&str, Deltas, usize); 2] = [
            ("NORMAL", |morph| &morph.normals, vertices.normals.len()),
            ("TANGENT", |morph| &morph.tangents, vertices.tangents.len()),
        ];
        kinds.extend(
            optional.into_iter().filter(|kind| kind.2 > 0 && any(kind.1)).map(|kind| (kind.0, kind.1)),
        );

        let targets = vertices.morphs.iter().enumerate().map(|(index, morph)| {
            let unread = unread.get(index).and_then(Value::as_object);
            let target = kinds.iter().fold(Item::default(), |target, (name, deltas)| {
                let unread = unread.and_then(|unread| unread.object(name));
                target.with(*name, self.binary.deltas(deltas(morph), vertices.positions.len(), unread))
            });
            self.accessors(target, morph.custom.iter().filter_map(custom), unread)
        });
        targets.collect()
    }
}

fn slots<'a>(slots: &[u16]) -> Data<'a> {
    if slots.iter().fold(0, |highest, &slot| highest.max(slot)) <= u16::from(u8::MAX) {
        return Data::new(
            slots.iter().map(|&slot| slot as u8).collect::<Vec<_>>(),
            Component::U8,
            Shape::VEC4,
        );
    }
    Data::new(slots.to_vec(), Component::U16, Shape::VEC4)
}

fn custom(attribute: &CustomAttribute) -> Option<(String, Data<'_>)> {
    let shape = Shape::ALL.into_iter().find(|shape| shape.width() == attribute.width)?;
    Some((attribute.name.clone(), Data::floats(&attribute.values, None, shape)))
}
