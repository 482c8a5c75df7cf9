//! NumPy's `.npy`: a short header, then the elements of one array.

use std::borrow::Cow;

use glam::DVec3;
use rcsf_scene::{Error, ErrorKind, Result};

use crate::import::number;

const MAGIC: &[u8] = b"\x93NUMPY";
/// The elements start at a multiple of this.
const ALIGNMENT: usize = 64;
/// NumPy's own limit.
const MOST_AXES: usize = 64;

/// An array of numbers or of text.
pub(super) struct Array<'a> {
    pub shape: Vec<usize>,
    /// NumPy's letter for the type.
    kind: char,
    /// Bytes in an element.
    width: usize,
    is_big_endian: bool,
    is_fortran: bool,
    bytes: Cow<'a, [u8]>,
    start: usize,
}

impl<'a> Array<'a> {
    /// `None` for Python objects, records and other types that are not plain. Their data is never looked at.
    pub fn parse(bytes: Cow<'a, [u8]>) -> Result<Option<Self>> {
        let (header, start) = header(&bytes).ok_or_else(|| Error::corrupt("it is not a NumPy array"))?;
        let damaged = || Error::corrupt("the array's header is damaged");
        let value = |key: &str| {
            let (_, rest) = header.split_once(key)?;
            Some(rest.split_once(':')?.1.trim_start())
        };
        let Some(quoted) = value("descr").ok_or_else(damaged)?.strip_prefix(['\'', '"']) else {
            return Ok(None);
        };
        let code = quoted.split(['\'', '"']).next().unwrap_or_default();
        let mut letters = code.trim_start_matches(['<', '>', '|', '=']).chars();
        let (kind, width) = match (letters.next(), letters.as_str().parse::<usize>()) {
            (Some(kind @ 'f'), Ok(size @ (2 | 4 | 8)))
            | (Some(kind @ ('i' | 'u' | 'b')), Ok(size @ (1 | 2 | 4 | 8)))
            | (Some(kind @ 'S'), Ok(size)) => (kind, size),
            (Some(kind @ 'U'), Ok(size)) => (kind, size.saturating_mul(4)),
            _ => return Ok(None),
        };
        let shape = value("shape").and_then(shape).ok_or_else(damaged)?;
        let is_fortran = value("fortran_order").ok_or_else(damaged)?.starts_with("True");
        let is_big_endian = code.starts_with('>');
        // Empty axes are left out of the first product, so that no product of some axes can overflow later.
        let full = shape.iter().try_fold(width.max(1), |size, &axis| size.checked_mul(axis.max(1)));
        if full.is_none() || width * shape.iter().product::<usize>() > bytes.len() - start {
            return Err(Error::corrupt(format!("an array of shape {} is cut short", shape_text(&shape))));
        }
        Ok(Some(Self { shape, kind, width, is_big_endian, is_fortran, bytes, start }))
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn is_numeric(&self) -> bool {
        !matches!(self.kind, 'S' | 'U')
    }

    /// The refusal of its shape. `wanted` names those that would do.
    pub fn misshapen(&self, wanted: &str) -> Error {
        let cause = format!("its shape is {}, and not {wanted}", shape_text(&self.shape));
        Error::new(ErrorKind::Unsupported, cause)
    }

    /// An element of a numeric array, counted with the last axis running fastest.
    pub fn number(&self, index: usize) -> f64 {
        let bits = self.whole(&self.bytes[self.start + self.width * self.place(index)..][..self.width]);
        match self.kind {
            'f' => number::float(bits, self.width),
            'i' => number::signed(bits, self.width) as f64,
            _ => bits as f64,
        }
    }

    /// Three elements in a row.
    pub fn vector(&self, index: usize) -> DVec3 {
        DVec3::from_array([0, 1, 2].map(|axis| self.number(3 * index + axis)))
    }

    pub fn numbers(&self) -> impl Iterator<Item = f64> + '_ {
        (0..self.count()).map(|index| self.number(index))
    }

    /// The first element of an array of text.
    pub fn text(&self) -> Option<String> {
        if self.is_numeric() || self.count() == 0 {
            return None;
        }
        let letters = self.bytes[self.start..][..self.width].chunks(if self.kind == 'U' { 4 } else { 1 });
        let codes = letters.map(|letter| self.whole(letter) as u32).take_while(|&code| code != 0);
        codes.map(char::from_u32).collect()
    }

    fn whole(&self, bytes: &[u8]) -> u64 {
        if self.is_big_endian { number::big_endian(bytes) } else { number::little_endian(bytes) }
    }

    fn place(&self, mut index: usize) -> usize {
        if !self.is_fortran {
            return index;
        }
        self.shape.iter().rev().fold(0, |place, &axis| {
            let along = index % axis;
            index /= axis;
            place * axis + along
        })
    }
}

/// The header's text, and where the elements start.
fn header(bytes: &[u8]) -> Option<(&str, usize)> {
    let (&[major, _], rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
    let (length, rest) = rest.split_at_checked(if major == 1 { 2 } else { 4 })?;
    let length = number::little_endian(length) as usize;
    Some((std::str::from_utf8(rest.get(..length)?).ok()?, bytes.len() - rest.len() + length))
}

fn shape(text: &str) -> Option<Vec<usize>> {
    let axes = text.strip_prefix('(')?.split_once(')')?.0.split(',').map(str::trim);
    // Python 2 wrote an L after each number.
    let axes = axes.filter(|axis| !axis.is_empty()).map(|axis| axis.trim_end_matches('L').parse().ok());
    axes.collect::<Option<Vec<usize>>>().filter(|shape| shape.len() <= MOST_AXES)
}

fn shape_text(shape: &[usize]) -> String {
    let axes: Vec<String> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", axes.join(", "), if axes.len() == 1 { "," } else { "" })
}

/// A whole file. `code` is the elements' type as NumPy spells it.
pub(super) fn encode(code: &str, shape: &[usize], elements: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': '{code}', 'fortran_order': False, 'shape': {}, }}", shape_text(shape));
    let before = MAGIC.len() + 4;
    let start = (before + header.len() + 1).next_multiple_of(ALIGNMENT);
    let mut bytes = [MAGIC, &[1, 0], &((start - before) as u16).to_le_bytes(), header.as_bytes()].concat();
    bytes.resize(start - 1, b' ');
    bytes.push(b'\n');
    bytes.extend(elements);
    bytes
}

pub(super) fn encode_numbers(shape: &[usize], numbers: impl IntoIterator<Item = f64>) -> Vec<u8> {
    encode("<f8", shape, numbers.into_iter().flat_map(f64::to_le_bytes))
}

pub(super) fn encode_text(text: &str) -> Vec<u8> {
    let letters = text.chars().flat_map(|letter| u32::from(letter).to_le_bytes());
    encode(&format!("<U{}", text.chars().count()), &[], letters)
}
