//! Accessors, buffer views and the one buffer. Data is borrowed from the Asset, and copied only into the file.
//!
//! Each accessor has a view of its own with no stride, which is the only layout that UniVRM reads.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bytemuck::Pod;
use glam::Vec3;
use rcsf_scene::{Carried, Extra};

use super::item::Item;
use crate::gltf::codes::{Component, Shape};
use crate::gltf::json::Fields;

/// What a view is for. The discriminants are glTF's `target`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Other = 0,
    Vertices = 34962,
    Indices = 34963,
}

/// About how many bytes of JSON a sparse accessor needs beyond a plain one.
const SPARSE_OVERHEAD: usize = 160;

/// A list in which carried items have their numbers, and new ones fill the places that are left.
#[derive(Default)]
struct Numbered {
    items: BTreeMap<usize, Item>,
    next: usize,
}

impl Numbered {
    fn push(&mut self, item: Item) -> usize {
        while self.items.contains_key(&self.next) {
            self.next += 1;
        }
        self.items.insert(self.next, item);
        self.next
    }

    fn finish(mut self, placeholder: impl Fn() -> Item) -> Vec<Item> {
        let length = self.items.last_key_value().map_or(0, |(last, _)| last + 1);
        while self.items.len() < length {
            self.push(placeholder());
        }
        self.items.into_values().collect()
    }
}

/// The data of one accessor.
pub(super) struct Data<'a> {
    bytes: Cow<'a, [u8]>,
    component: Component,
    shape: Shape,
    /// The least and the greatest of each component.
    bounds: Option<[Vec<f32>; 2]>,
}

impl<'a> Data<'a> {
    pub fn new<T: Pod>(items: impl Into<Cow<'a, [T]>>, component: Component, shape: Shape) -> Self {
        let bytes = match items.into() {
            Cow::Borrowed(items) => Cow::Borrowed(bytemuck::cast_slice(items)),
            Cow::Owned(items) => Cow::Owned(bytemuck::cast_slice(&items).to_vec()),
        };
        Self { bytes, component, shape, bounds: None }
    }

    /// The `original` numbers, or those that replace them.
    pub fn floats<T: Pod>(original: &'a [T], mended: Option<Vec<T>>, shape: Shape) -> Self {
        Self::new(mended.map_or(Cow::Borrowed(original), Cow::Owned), Component::F32, shape)
    }

    /// In 16 bits if they fit. Not in 8, which Direct3D, Metal and WebGPU cannot draw from.
    pub fn indices(indices: &'a [u32]) -> Self {
        // The highest value of a type is kept for restarting a strip.
        if indices.iter().fold(0, |highest, &index| highest.max(index)) < u32::from(u16::MAX) {
            let narrow: Vec<u16> = indices.iter().map(|&index| index as u16).collect();
            return Self::new(narrow, Component::U16, Shape::SCALAR);
        }
        Self::new(indices, Component::U32, Shape::SCALAR)
    }

    pub fn with_bounds(self, least: &[f32], greatest: &[f32]) -> Self {
        Self { bounds: Some([least.to_vec(), greatest.to_vec()]), ..self }
    }

    pub fn with_bounds_of(self, points: impl Iterator<Item = Vec3>) -> Self {
        let widen = |(least, greatest): (Vec3, Vec3), point| (least.min(point), greatest.max(point));
        let (least, greatest) = points.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), widen);
        self.with_bounds(&least.to_array(), &greatest.to_array())
    }

    fn count(&self) -> usize {
        self.bytes.len() / self.shape.bytes(self.component)
    }

    fn describe(&self, count: usize) -> Item {
        // As doubles, so that a reader that compares in either precision finds them exact.
        let bound =
            |side: usize| self.bounds.iter().flat_map(move |bounds| &bounds[side]).map(|&n| f64::from(n));
        Item::default()
            .with("componentType", self.component as usize)
            .with("count", count)
            .with("type", self.shape.name)
            .list("min", bound(0))
            .list("max", bound(1))
    }
}

#[derive(Default)]
pub(super) struct Binary<'a> {
    parts: Vec<Cow<'a, [u8]>>,
    length: usize,
    views: Numbered,
    accessors: Numbered,
}

impl<'a> Binary<'a> {
    pub fn new(carried: &'a Carried) -> Self {
        let mut binary = Self::default();
        for (&index, (bytes, json)) in &carried.views {
            let view = binary.store(bytes.into()).and_unread(json);
            binary.views.items.insert(index, view);
        }
        for (&index, accessor) in &carried.accessors {
            let view = binary.view(accessor.bytes.as_slice().into(), Usage::Other, None);
            binary
                .accessors
                .items
                .insert(index, Item::default().with("bufferView", view).and_unread(&accessor.json));
        }
        binary
    }

    /// Of the buffer: a multiple of four.
    pub fn length(&self) -> usize {
        self.length
    }

    pub fn append_to(&self, out: &mut Vec<u8>) {
        for part in &self.parts {
            out.extend_from_slice(part);
            out.extend_from_slice(&[0; 4][..part.len().next_multiple_of(4) - part.len()]);
        }
    }

    /// The JSON of the accessors and of the views.
    pub fn finish(&mut self) -> (Vec<Item>, Vec<Item>) {
        let one_zero = || Data::new([0u8].as_slice(), Component::U8, Shape::SCALAR).describe(1);
        let first_byte = || Item::default().with("buffer", 0).with("byteLength", 1);
        (
            std::mem::take(&mut self.accessors).finish(one_zero),
            std::mem::take(&mut self.views).finish(first_byte),
        )
    }

    fn store(&mut self, bytes: Cow<'a, [u8]>) -> Item {
        let bytes = if bytes.is_empty() { Cow::Borrowed([0].as_slice()) } else { bytes };
        let view =
            Item::default().with("buffer", 0).with("byteOffset", self.length).with("byteLength", bytes.len());
        self.length += bytes.len().next_multiple_of(4);
        self.parts.push(bytes);
        view
    }

    /// Adds a view. `owner` is the unread JSON of the accessor or image that it is for.
    pub fn view(&mut self, bytes: Cow<'a, [u8]>, usage: Usage, owner: Option<&Extra>) -> usize {
        let view = self.store(bytes).unless("target", usage as usize, Usage::Other as usize);
        self.views.push(view.merge(owner.and_then(|owner| owner.object("bufferView")), &[]))
    }

    pub fn accessor(&mut self, data: Data<'a>, usage: Usage, unread: Option<&Extra>) -> usize {
        let accessor = data.describe(data.count()).with("bufferView", self.view(data.bytes, usage, unread));
        self.accessors.push(accessor.merge(unread, &[]))
    }

    /// Adds a morph target's list for `count` vertices, as a sparse accessor if that is smaller. No
    /// `deltas` means zeros.
    pub fn deltas(&mut self, deltas: &'a [Vec3], count: usize, unread: Option<&Extra>) -> usize {
        let moved = deltas.iter().zip(0..).filter(|(delta, _)| **delta != Vec3::ZERO);
        let (mut values, mut places): (Vec<Vec3>, Vec<u32>) = moved.unzip();
        // Sparse data cannot be empty, and older readers fail on an accessor that has no data at all.
        if places.is_empty() {
            (values, places) = (vec![Vec3::ZERO], vec![0]);
        }
        let points = values.iter().copied().chain((values.len() < count).then_some(Vec3::ZERO));
        let dense = Data::floats(deltas, None, Shape::VEC3).with_bounds_of(points);
        let (places, values) = (Data::indices(&places), bytemuck::cast_slice::<_, u8>(&values));
        if !deltas.is_empty() && dense.bytes.len() <= places.bytes.len() + values.len() + SPARSE_OVERHEAD {
            return self.accessor(dense, Usage::Vertices, unread);
        }
        let (sparse_count, component) = (places.count(), places.component);
        let [places, values] = [places.bytes.into_owned(), values.to_vec()]
            .map(|bytes| Item::default().with("bufferView", self.view(bytes.into(), Usage::Other, unread)));
        let sparse = Item::default()
            .with("count", sparse_count)
            .with("indices", places.with("componentType", component as usize))
            .with("values", values);
        self.accessors.push(dense.describe(count).with("sparse", sparse).merge(unread, &["bufferView"]))
    }
}
