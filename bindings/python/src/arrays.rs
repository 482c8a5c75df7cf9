//! Arrays as their bytes, in C order. The stable ABI of Python 3.10 has no buffers, and this ties rcsf to no numpy.

use bytemuck::Pod;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use rcsf::{Poses, Transform};

/// numpy views it without another copy, and may write to it.
pub type Array<'py> = Bound<'py, PyByteArray>;

pub fn array<'py, T: Pod>(py: Python<'py>, items: &[T]) -> Array<'py> {
    PyByteArray::new(py, bytemuck::cast_slice(items))
}

pub fn items<T: Pod>(bytes: &[u8]) -> Vec<T> {
    let mut items = vec![T::zeroed(); bytes.len() / size_of::<T>()];
    let room: &mut [u8] = bytemuck::cast_slice_mut(&mut items);
    room.copy_from_slice(&bytes[..room.len()]);
    items
}

/// Times in double precision, then rotations and translations in single.
pub type PoseBytes<'a> = (&'a [u8], &'a [u8], &'a [u8]);

pub fn poses((times, rotations, translations): PoseBytes<'_>) -> Poses {
    Poses::new(items(times), items(rotations), items(translations))
}

/// Poses on their way out.
#[derive(Default)]
pub struct Collected {
    rotations: Vec<[f32; 4]>,
    translations: Vec<[f32; 3]>,
}

impl Collected {
    pub fn of(pose: &[Transform]) -> Self {
        let mut collected = Self::default();
        collected.push(pose);
        collected
    }

    pub fn push(&mut self, pose: &[Transform]) {
        self.rotations.extend(pose.iter().map(|local| local.rotation.map(|part| part as f32)));
        self.translations.extend(pose.iter().map(|local| local.translation.map(|part| part as f32)));
    }

    pub fn arrays<'py>(&self, py: Python<'py>) -> [Array<'py>; 2] {
        [array(py, &self.rotations), array(py, &self.translations)]
    }
}
