//! What builds up over one file: its use of the Budget, findings that repeat, and in reading the Asset.

use std::collections::HashSet;

use rcsf_scene::{Asset, Budget, Code, Limit, Report, Result};

/// What every stage of a reader or a writer adds to. A writer leaves the Asset empty.
pub(crate) struct Job<'a> {
    pub asset: Asset,
    pub tally: Tally<'a>,
    pub notes: Notes,
}

impl<'a> Job<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { asset: Asset::default(), tally: Tally::new(budget), notes: Notes::default() }
    }
}

/// Running totals, each checked against the Budget before the memory is taken.
pub(crate) struct Tally<'a> {
    pub budget: &'a Budget,
    decoded_bytes: u64,
    vertices: u64,
    keys: u64,
}

impl<'a> Tally<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, decoded_bytes: 0, vertices: 0, keys: 0 }
    }

    pub fn decoded(&mut self, bytes: u64) -> Result<()> {
        self.decoded_bytes = self.decoded_bytes.saturating_add(bytes);
        self.budget.check(Limit::DecodedBytes, self.decoded_bytes)
    }

    /// Counts a table of `rows` times `row_bytes` as decoded data.
    pub fn table(&mut self, rows: usize, row_bytes: usize) -> Result<()> {
        self.decoded((rows as u64).saturating_mul(row_bytes as u64))
    }

    /// Checks that there is room for data that is soon freed, without counting it.
    pub fn room_for(&self, bytes: u64) -> Result<()> {
        self.budget.check(Limit::DecodedBytes, self.decoded_bytes.saturating_add(bytes))
    }

    pub fn vertices(&mut self, count: usize) -> Result<()> {
        self.vertices = self.vertices.saturating_add(count as u64);
        self.budget.check(Limit::Vertices, self.vertices)
    }

    pub fn keys(&mut self, count: u64) -> Result<()> {
        self.keys = self.keys.saturating_add(count);
        self.budget.check(Limit::Keys, self.keys)
    }
}

/// A sort of finding, and the clause that the list of its subjects follows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Note(pub Code, pub &'static str);

/// Gathers the subjects of each [`Note`], to make one finding of them.
#[derive(Default)]
pub(crate) struct Notes(Vec<(Note, Vec<String>)>);

/// More names than this make a message that nobody reads.
const MOST_NAMED: usize = 8;

impl Notes {
    pub fn add(&mut self, note: Note, subject: impl ToString) {
        match self.0.iter_mut().find(|(known, _)| *known == note) {
            Some((_, subjects)) => subjects.push(subject.to_string()),
            None => self.0.push((note, vec![subject.to_string()])),
        }
    }

    pub fn add_to(self, report: &mut Report) {
        for (Note(code, clause), subjects) in self.0 {
            let mut seen = HashSet::new();
            let mut names: Vec<&str> = subjects.iter().map(String::as_str).collect();
            names.retain(|name| seen.insert(*name));
            let rest = match names.len().saturating_sub(MOST_NAMED) {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            names.truncate(MOST_NAMED);
            report.add(code, format!("{clause}: {}{rest}", names.join(", ")));
        }
    }
}
