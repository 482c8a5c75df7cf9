//! Reads a binary layer's integers and compressed runs. No count is trusted beyond the bytes that could hold it.

use rcsf_scene::{Error, Result};

use crate::import::number::{little_endian, signed};
use crate::job::Tally;

/// LZ4 cannot expand its input more than this many times.
const MOST_EXPANSION: usize = 255;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], at: u64) -> Self {
        Self { bytes, at: usize::try_from(at).unwrap_or(usize::MAX) }
    }

    pub fn fault(&self, cause: &str) -> Error {
        Error::corrupt(cause).at(format_args!("byte {}", self.at))
    }

    /// The bytes of `count` items of `size` bytes each.
    pub fn take(&mut self, count: usize, size: usize) -> Result<&'a [u8]> {
        let taken = count.checked_mul(size).and_then(|length| self.bytes.get(self.at..)?.get(..length));
        let taken = taken.ok_or_else(|| self.fault("its data runs past the end of the file"))?;
        self.at += taken.len();
        Ok(taken)
    }

    /// An unsigned integer of `size` bytes.
    pub fn unsigned(&mut self, size: usize) -> Result<u64> {
        self.take(1, size).map(little_endian)
    }

    pub fn index(&mut self) -> Result<usize> {
        Ok(self.unsigned(4)? as usize)
    }

    pub fn count(&mut self) -> Result<usize> {
        Ok(usize::try_from(self.unsigned(8)?).unwrap_or(usize::MAX))
    }

    pub fn double(&mut self) -> Result<f64> {
        self.unsigned(8).map(f64::from_bits)
    }

    /// Follows an offset that counts from its own place.
    pub fn jump(&mut self) -> Result<()> {
        let from = self.at as u64;
        *self = Self::new(self.bytes, from.wrapping_add(self.unsigned(8)?));
        Ok(())
    }

    /// A sized run of LZ4 blocks, which expands to at most `most` bytes.
    pub fn expanded(&mut self, most: usize, tally: &mut Tally<'_>) -> Result<Vec<u8>> {
        let size = self.count()?;
        let damaged = self.fault("its compressed data is damaged");
        let mut input = Cursor::new(self.take(size, 1)?, 0);
        let most = most.min(size.saturating_mul(MOST_EXPANSION));
        tally.decoded(most as u64)?;
        let (mut output, mut filled) = (vec![0; most], 0);
        let mut expand = || {
            // Zero blocks means one, with no size before it.
            let blocks = input.unsigned(1).ok()?;
            for _ in 0..blocks.max(1) {
                let length = if blocks == 0 { size - 1 } else { input.index().ok()? };
                let block = input.take(length, 1).ok()?;
                filled += lz4_flex::block::decompress_into(block, output.get_mut(filled..)?).ok()?;
            }
            Some(())
        };
        if most > 0 {
            expand().ok_or(damaged)?;
        }
        output.truncate(filled);
        Ok(output)
    }

    /// Compressed integers of `size` bytes: the commonest step, a two-bit code for each step, and the other steps.
    pub fn integers(&mut self, count: usize, size: usize, tally: &mut Tally<'_>) -> Result<Vec<i64>> {
        let damaged = self.fault("its compressed integers are damaged");
        let most =
            if count == 0 { 0 } else { count.saturating_mul(size).saturating_add(count / 4 + 1 + size) };
        let bytes = self.expanded(most, tally)?;
        if count == 0 {
            return Ok(Vec::new());
        }
        let mut steps = Cursor::new(&bytes, 0);
        let (Ok(common), Ok(codes)) = (steps.take(1, size), steps.take(count.div_ceil(4), 1)) else {
            return Err(damaged);
        };
        tally.table(count, size_of::<i64>())?;
        let mut value = 0i64;
        let next = |i: usize| {
            let step = match (codes[i / 4] >> (2 * (i % 4))) & 3 {
                0 => common,
                code => steps.take(1, size >> (3 - code)).ok()?,
            };
            value = value.wrapping_add(signed(little_endian(step), step.len()));
            Some(if size == 4 { i64::from(value as i32) } else { value })
        };
        (0..count).map(next).collect::<Option<_>>().ok_or(damaged)
    }
}
