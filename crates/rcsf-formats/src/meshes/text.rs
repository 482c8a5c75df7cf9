//! Lines and numbers of the text formats.

use glam::Vec3;
use rcsf_scene::{Error, Result};

use crate::import::number;

/// Beyond any length. Squares of smaller numbers stay finite in single precision.
const LARGEST: f32 = 1e15;
/// Letters of a faulty word that a message shows.
const MOST_SHOWN: usize = 24;

/// Each line with its number, whichever system's line ends it has.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim))
}

/// A line's first word, and the rest.
pub(super) fn keyword(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim_start()))
}

pub(super) fn at_line(line: usize) -> impl Fn(Error) -> Error {
    move |error| error.at(format!("line {line}"))
}

/// The refusal of a word that should be something else.
pub(super) fn unexpected(word: &str, wanted: &str) -> Error {
    Error::corrupt(format!("{:?} is not {wanted}", word.chars().take(MOST_SHOWN).collect::<String>()))
}

pub(super) fn number(word: &str) -> Result<f64> {
    number::parse(word.as_bytes()).ok_or_else(|| unexpected(word, "a number"))
}

/// Up to `N` numbers before any comment, and their count.
pub(super) fn numbers<const N: usize>(text: &str) -> Result<([f32; N], usize)> {
    let (mut values, mut count) = ([0.0; N], 0);
    for word in words(text).take(N) {
        values[count] = number(word)? as f32;
        count += 1;
    }
    Ok((values, count))
}

/// The words before any comment.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace().take_while(|word| !word.starts_with('#'))
}

/// A place from a vertex's first three numbers.
pub(super) fn point(numbers: &[f32]) -> Result<Vec3> {
    match *numbers {
        [x, y, z, ..] if [x, y, z].iter().all(|n| n.abs() < LARGEST) => Ok(Vec3::new(x, y, z)),
        [x, y, z, ..] => Err(Error::corrupt(format!("a vertex lies at {x:e}, {y:e}, {z:e}"))),
        _ => Err(Error::corrupt("a vertex has fewer than three numbers")),
    }
}
