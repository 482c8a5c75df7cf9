//! The syntax of a text layer, and the names that it allows.

use std::fmt::{self, Display, Write};

use glam::{DAffine3, DMat4};
use rcsf_scene::{Budget, Result};

/// About 20 ms of printing numbers.
const BYTES_PER_CHECKPOINT: usize = 1 << 20;

/// Letters beyond ASCII that USD 24.03 and later allow anywhere in a name: Latin, Greek, Cyrillic, kana, Han, Hangul.
const LETTERS: [std::ops::RangeInclusive<char>; 7] =
    ['À'..='ɏ', 'Α'..='ω', 'Ѐ'..='џ', 'ぁ'..='ゖ', 'ァ'..='ー', '一'..='鿯', '가'..='힣'];

/// A name as an identifier.
pub(super) fn identifier(name: &str) -> String {
    let is_legal = |c: char| {
        c.is_ascii_alphanumeric() || (c.is_alphabetic() && LETTERS.iter().any(|range| range.contains(&c)))
    };
    let lead = name.starts_with(|c: char| c.is_ascii_digit()).then_some('_');
    lead.into_iter().chain(name.chars().map(|c| if is_legal(c) { c } else { '_' })).collect()
}

/// Lines, indented by the braces that are open.
pub(super) struct Text {
    written: String,
    depth: usize,
    budget: Budget,
    /// The length at the last checkpoint, or why that stopped the work. Nothing more is written then.
    checked: Result<usize>,
}

impl Text {
    pub fn new(budget: &Budget) -> Self {
        Self { written: String::new(), depth: 0, budget: budget.clone(), checked: Ok(0) }
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        self.checked.map(|_| self.written.into_bytes())
    }

    pub fn line(&mut self, line: impl Display) {
        let (Ok(checked), length) = (&self.checked, self.written.len()) else { return };
        if length - checked > BYTES_PER_CHECKPOINT {
            self.checked = self.budget.checkpoint("writing", 0, 1).map(|()| length);
        }
        // Writing to a String cannot fail.
        let _ = writeln!(self.written, "{:indent$}{line}", "", indent = 4 * self.depth);
    }

    /// Starts a prim, whose `name` is an identifier.
    pub fn open(&mut self, type_name: &str, name: &str, schemas: &[&str]) {
        self.written.push('\n');
        match schemas {
            [] => self.line(format_args!("def {type_name} \"{name}\"")),
            _ => self
                .line(format_args!("def {type_name} \"{name}\" (prepend apiSchemas = {})", tokens(schemas))),
        }
        self.line("{");
        self.depth += 1;
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    /// An attribute's value at each frame, from frame zero.
    pub fn samples(&mut self, declaration: &str, values: impl IntoIterator<Item = impl Display>) {
        self.line(format_args!("{declaration}.timeSamples = {{"));
        for (frame, value) in values.into_iter().enumerate() {
            self.line(format_args!("    {frame}: {value},"));
            if self.checked.is_err() {
                return;
            }
        }
        self.line("}");
    }
}

fn joined(ends: [char; 2], items: impl Iterator<Item = impl Display> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char(ends[0])?;
        items
            .clone()
            .enumerate()
            .try_for_each(|(place, item)| write!(f, "{}{item}", if place == 0 { "" } else { ", " }))?;
        f.write_char(ends[1])
    })
}

pub(super) fn list(items: impl Iterator<Item = impl Display> + Clone) -> impl Display {
    joined(['[', ']'], items)
}

pub(super) fn tuple<const N: usize>(parts: [impl Display + Clone; N]) -> impl Display + Clone {
    fmt::from_fn(move |f| joined(['(', ')'], parts.iter()).fmt(f)).to_string()
}

/// Identifiers, or paths of them, which need no escapes.
pub(super) fn tokens(words: &[impl Display]) -> impl Display {
    list(words.iter().map(|word| format!("\"{word}\"")))
}

pub(super) fn matrix(matrix: &DAffine3) -> impl Display + use<> {
    tuple(DMat4::from(*matrix).to_cols_array_2d().map(tuple))
}
