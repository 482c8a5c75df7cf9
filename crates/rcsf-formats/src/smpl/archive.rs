//! NumPy's `.npz`: a zip archive of named arrays.

use rcsf_scene::{Budget, Error, Result};

use super::array::Array;
use crate::export::stored_archive;
use crate::import::Archive;
use crate::job::Tally;

const SUFFIX: &str = ".npy";
/// No pose, place or shape is this large, and squares of smaller numbers stay finite in single precision.
const LARGEST: f64 = 1e12;

/// The arrays of one file. Only those that are asked for are unpacked.
pub(super) struct Arrays<'a> {
    archive: Archive<'a>,
    /// The keys that have not been used.
    left: Vec<String>,
    pub tally: Tally<'a>,
}

/// An array and its key.
pub(super) struct Entry {
    pub key: String,
    pub array: Array<'static>,
}

impl Entry {
    pub fn misshapen(&self, wanted: &str) -> Error {
        self.array.misshapen(wanted).at(&self.key)
    }
}

/// `mocap_frame_rate`, `mocap_framerate` and `mocapFrameRate` are one key.
fn is_spelling_of(key: &str, wanted: &str) -> bool {
    let letters = |key: &str| key.replace('_', "").to_ascii_lowercase();
    letters(key) == letters(wanted)
}

impl<'a> Arrays<'a> {
    pub fn open(bytes: &'a [u8], budget: &'a Budget) -> Result<Self> {
        let archive = Archive::open(bytes)?;
        let left = archive.names().filter_map(|name| name.strip_suffix(SUFFIX)).map(String::from).collect();
        Ok(Self { archive, left, tally: Tally::new(budget) })
    }

    pub fn has(&self, wanted: &str) -> bool {
        self.left.iter().any(|key| is_spelling_of(key, wanted))
    }

    /// The keys that nothing has taken, among them those of Python objects.
    pub fn left(&self) -> &[String] {
        &self.left
    }

    /// Counts these keys as used.
    pub fn pass_over(&mut self, keys: &[&str]) {
        self.left.retain(|key| !keys.iter().any(|wanted| is_spelling_of(key, wanted)));
    }

    /// Counts those of these keys as used that hold nothing but zeros.
    pub fn pass_over_zeros(&mut self, keys: &[&str]) -> Result<()> {
        let is_blank = |array: &Array<'_>| array.is_numeric() && array.numbers().all(|number| number == 0.0);
        keys.iter().try_for_each(|key| self.take(&[key], is_blank).map(drop))
    }

    /// The first of `keys` that is a plain array which `suits`.
    fn take(&mut self, keys: &[&str], suits: fn(&Array<'_>) -> bool) -> Result<Option<Entry>> {
        for wanted in keys {
            let Some(place) = self.left.iter().position(|key| is_spelling_of(key, wanted)) else { continue };
            let key = &self.left[place];
            let bytes = self.archive.read(&format!("{key}{SUFFIX}"), &mut self.tally)?.unwrap_or_default();
            let array = Array::parse(bytes.into()).map_err(|error| error.at(key))?;
            if let Some(array) = array.filter(suits) {
                return Ok(Some(Entry { key: self.left.remove(place), array }));
            }
        }
        Ok(None)
    }

    /// The first of `keys` that holds numbers, which must be finite.
    pub fn numbers(&mut self, keys: &[&str]) -> Result<Option<Entry>> {
        let Some(entry) = self.take(keys, |array| array.is_numeric() && array.count() > 0)? else {
            return Ok(None);
        };
        let fault = entry.array.numbers().enumerate().find(|(_, n)| n.is_nan() || n.abs() > LARGEST);
        if let Some((index, number)) = fault {
            let row = index / entry.array.shape.iter().skip(1).product::<usize>();
            let error = Error::corrupt(format!("it holds the number {number:e}"));
            return Err(error.at(format!("{}[{row}]", entry.key)).with_remedy("Mend or remove that row"));
        }
        Ok(Some(entry))
    }

    pub fn number(&mut self, keys: &[&str]) -> Result<Option<f64>> {
        Ok(self.numbers(keys)?.map(|entry| entry.array.number(0)))
    }

    pub fn text(&mut self, keys: &[&str]) -> Result<Option<String>> {
        Ok(self.take(keys, |array| !array.is_numeric())?.and_then(|entry| entry.array.text()))
    }
}

/// An archive as `numpy.savez` writes it, from keys and whole `.npy` files.
pub(super) fn pack(arrays: &[(&str, Vec<u8>)]) -> Result<Vec<u8>> {
    stored_archive(arrays.iter().map(|(key, bytes)| (format!("{key}{SUFFIX}"), bytes.as_slice())), 1)
}
