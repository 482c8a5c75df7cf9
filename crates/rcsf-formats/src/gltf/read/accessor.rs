//! Accessors of every form: interleaved, sparse, normalised, quantised and with no data of their own.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::HashMap;

use bytemuck::Pod;
use rcsf_scene::{Error, Extra, Result};

use super::storage::Storage;
use crate::gltf::codes::{Component, Shape};
use crate::gltf::json::{Fields, nest};

/// An accessor's elements, one straight after another.
pub(super) struct Elements<'a> {
    pub component: Component,
    pub shape: Shape,
    pub normalized: bool,
    pub count: usize,
    pub bytes: Cow<'a, [u8]>,
}

impl Elements<'_> {
    /// All its numbers, in a type that is made of `f32` and whose size divides theirs.
    pub fn floats<T: Pod>(&self) -> Vec<T> {
        let mut items =
            vec![T::zeroed(); self.count * self.shape.width() * size_of::<f32>() / size_of::<T>()];
        let out: &mut [f32] = bytemuck::cast_slice_mut(&mut items);
        let scaled = |value: f32, most: f32| if self.normalized { (value / most).max(-1.0) } else { value };
        match self.component {
            Component::F32 => bytemuck::cast_slice_mut(out).copy_from_slice(&self.bytes),
            Component::I8 => self.convert(out, |value: i8| scaled(value.into(), i8::MAX.into())),
            Component::U8 => self.convert(out, |value: u8| scaled(value.into(), u8::MAX.into())),
            Component::I16 => self.convert(out, |value: i16| scaled(value.into(), i16::MAX.into())),
            Component::U16 => self.convert(out, |value: u16| scaled(value.into(), u16::MAX.into())),
            Component::I32 => self.convert(out, |value: i32| scaled(value as f32, i32::MAX as f32)),
            Component::U32 => self.convert(out, |value: u32| scaled(value as f32, u32::MAX as f32)),
        }
        items
    }

    /// All its numbers as indices, whatever type the exporter chose, each passed through `narrow`.
    pub fn indices<T: Copy + Default>(&self, narrow: impl Fn(u32) -> T) -> Vec<T> {
        let mut out = vec![T::default(); self.count * self.shape.width()];
        match self.component {
            Component::I8 | Component::U8 => self.convert(&mut out, |value: u8| narrow(value.into())),
            Component::I16 | Component::U16 => self.convert(&mut out, |value: u16| narrow(value.into())),
            Component::I32 | Component::U32 => self.convert(&mut out, narrow),
            Component::F32 => self.convert(&mut out, |value: f32| narrow(value as u32)),
        }
        out
    }

    fn convert<S: Pod, T>(&self, out: &mut [T], convert: impl Fn(S) -> T) {
        let run = |out: &mut [T], bytes: &[u8]| {
            for (out, number) in out.iter_mut().zip(bytes.chunks_exact(size_of::<S>())) {
                *out = convert(bytemuck::pod_read_unaligned(number));
            }
        };
        if self.shape.columns == 1 {
            return run(out, &self.bytes);
        }
        let columns = self.bytes.chunks_exact(self.shape.bytes(self.component) / self.shape.columns);
        out.chunks_exact_mut(self.shape.rows).zip(columns).for_each(|(out, column)| run(out, column));
    }
}

pub(super) struct Accessors<'a> {
    json: Vec<Extra>,
    used: Vec<Cell<bool>>,
    /// The data of accessors that lie in a Draco stream.
    supplied: HashMap<usize, Elements<'static>>,
    pub storage: &'a Storage<'a>,
}

impl<'a> Accessors<'a> {
    pub fn new(json: Vec<Extra>, storage: &'a Storage<'a>) -> Self {
        Self { used: vec![Cell::new(false); json.len()], json, supplied: HashMap::new(), storage }
    }

    pub fn supply(&mut self, index: usize, elements: Elements<'static>) {
        self.supplied.insert(index, elements);
    }

    pub fn is_supplied(&self, index: usize) -> bool {
        self.supplied.contains_key(&index)
    }

    /// For each accessor, whether something that was read refers to it.
    pub fn used(&self) -> impl Iterator<Item = bool> {
        self.used.iter().map(Cell::get)
    }

    pub fn json(&self, index: usize) -> Result<&Extra> {
        let json =
            self.json.get(index).ok_or_else(|| Error::corrupt(format!("accessor {index} does not exist")))?;
        self.used[index].set(true);
        Ok(json)
    }

    /// Its number of elements, without reading them.
    pub fn count(&self, index: usize) -> Result<usize> {
        match self.supplied.get(&index) {
            Some(elements) => Ok(elements.count),
            None => {
                self.json(index)?.required("count").map_err(|error| error.at(format!("accessor {index}")))
            }
        }
    }

    /// The JSON of an accessor and its view that stays true when the data is stored afresh.
    pub fn unread(&self, index: usize) -> Result<Extra> {
        let layout = [
            "bufferView",
            "byteOffset",
            "componentType",
            "normalized",
            "count",
            "type",
            "min",
            "max",
            "sparse",
        ];
        let json = self.json(index)?;
        let mut unread = self.storage.copy_without(json, &layout)?;
        nest(&mut unread, "bufferView", self.storage.unread_of_view(json.whole("bufferView")?)?);
        Ok(unread)
    }

    /// Its elements, which must have one of `shapes`. They are counted as if decoded to 32 bits.
    pub fn get(&self, index: usize, shapes: &[Shape]) -> Result<Elements<'_>> {
        let json = self.json(index)?;
        let read = || {
            let elements = self.elements(index, json)?;
            if shapes.contains(&elements.shape) {
                return Ok(elements);
            }
            Err(Error::corrupt(format!(
                "it is a {}, where a {} is needed",
                elements.shape.name, shapes[0].name
            )))
        };
        read().map_err(|error| error.at(format!("accessor {index}")))
    }

    fn elements(&self, index: usize, json: &Extra) -> Result<Elements<'_>> {
        let normalized = json.get("normalized").is_some_and(|flag| flag == true);
        if let Some(supplied) = self.supplied.get(&index) {
            self.storage.spend(supplied.count, supplied.shape.bytes(Component::F32))?;
            return Ok(Elements { normalized, bytes: Cow::Borrowed(&supplied.bytes), ..*supplied });
        }
        let shape = json.text("type").and_then(Shape::named);
        let shape = shape.ok_or_else(|| Error::corrupt("its type is not one of glTF's"))?;
        let (component, count) = (component(json)?, json.required("count")?);
        self.storage.spend(count, shape.bytes(Component::F32))?;
        let size = shape.bytes(component);
        let mut bytes = match json.whole("bufferView")? {
            Some(_) => self.gather(json, count, size)?,
            None => vec![0; count * size].into(),
        };
        if let Some(sparse) = json.object("sparse") {
            self.overlay(sparse, &mut bytes, size)?;
        }
        Ok(Elements { component, shape, normalized, count, bytes })
    }

    /// `count` elements of `size` bytes from the view and offset that `place` names.
    fn gather(&self, place: &Extra, count: usize, size: usize) -> Result<Cow<'a, [u8]>> {
        let (bytes, view) = self.storage.view(place.required("bufferView")?)?;
        let stride = view.whole("byteStride")?.filter(|&stride| stride > 0).unwrap_or(size);
        if stride < size {
            return Err(Error::corrupt("its elements are longer than its buffer view's stride"));
        }
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = bytes.get(place.whole("byteOffset")?.unwrap_or(0)..).and_then(|rest| rest.get(..length));
        let bytes = bytes.ok_or_else(|| Error::corrupt("it runs past the end of its buffer view"))?;
        if stride == size {
            return Ok(bytes.into());
        }
        let mut packed = Vec::with_capacity(count * size);
        bytes.chunks(stride).for_each(|element| packed.extend_from_slice(&element[..size]));
        Ok(packed.into())
    }

    fn overlay(&self, sparse: &Extra, bytes: &mut Cow<'_, [u8]>, size: usize) -> Result<()> {
        // Old UniVRM gives every accessor a `sparse` with a count of zero.
        let Some(count) = sparse.whole("count")?.filter(|&count| count > 0) else { return Ok(()) };
        let (Some(places), Some(values)) = (sparse.object("indices"), sparse.object("values")) else {
            return Err(Error::corrupt("its sparse data lacks indices or values"));
        };
        self.storage.spend(count, size_of::<u32>())?;
        let component = component(places)?;
        let places = self.gather(places, count, component.bytes())?;
        let places = Elements { component, shape: Shape::SCALAR, normalized: false, count, bytes: places };
        let (values, bytes) = (self.gather(values, count, size)?, bytes.to_mut());
        for (place, value) in places.indices(|place| place).into_iter().zip(values.chunks_exact(size)) {
            let element = bytes.chunks_exact_mut(size).nth(place as usize);
            element
                .ok_or_else(|| Error::corrupt("a sparse index is past its last element"))?
                .copy_from_slice(value);
        }
        Ok(())
    }
}

fn component(json: &Extra) -> Result<Component> {
    let code = json.required("componentType")?;
    Component::from_code(code)
        .ok_or_else(|| Error::corrupt(format!("its component type {code} is not one of glTF 2.0's")))
}
