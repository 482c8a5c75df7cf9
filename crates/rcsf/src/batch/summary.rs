//! A whole batch in a few figures.

use std::cmp::Reverse;

use rcsf_scene::{Error, FindingKind, Report};
use serde::Serialize;

use super::{Row, Status};

/// Past this many causes, a failure joins the first of its kind, so that the summary stays short.
const MOST_CAUSES: usize = 20;

/// The result of [`batch`](crate::batch).
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Inputs of [`Status::Done`].
    pub done: usize,
    /// Inputs of [`Status::Current`].
    pub current: usize,
    /// Inputs of [`Status::Invalid`].
    pub invalid: usize,
    /// Inputs of [`Status::Failed`].
    pub failed: usize,
    /// The failures by cause, the commonest first.
    pub causes: Vec<Cause>,
    /// The inputs' findings by code, the commonest first.
    pub codes: Vec<FindingCount>,
    /// What was found in listing the inputs.
    #[serde(flatten)]
    pub report: Report,
}

/// Failures whose causes differ only in their names and numbers.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Cause {
    /// How many inputs failed so.
    pub files: usize,
    /// The first one's error.
    pub error: Error,
}

/// How common one sort of finding is.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FindingCount {
    /// Its code, such as `texture-missing`.
    pub code: String,
    /// How it bears on the results.
    pub kind: FindingKind,
    /// How many inputs have it.
    pub files: usize,
    /// The file that the first one is about.
    pub file: String,
    /// What the first one says.
    pub message: String,
}

impl Summary {
    /// Whether no input failed or was invalid.
    pub fn is_success(&self) -> bool {
        self.failed + self.invalid == 0
    }

    pub(super) fn new(report: Report) -> Self {
        Self { report, ..Self::default() }
    }

    pub(super) fn add(&mut self, row: &Row) {
        *match row.status {
            Status::Done => &mut self.done,
            Status::Current => &mut self.current,
            Status::Invalid => &mut self.invalid,
            Status::Failed => &mut self.failed,
        } += 1;
        for (code, (kind, [file, message])) in &row.codes {
            match self.codes.iter_mut().find(|known| known.code == *code) {
                Some(known) => known.files += 1,
                None => self.codes.push(FindingCount {
                    code: code.clone(),
                    kind: *kind,
                    files: 1,
                    file: file.clone(),
                    message: message.clone(),
                }),
            }
        }
        let Some(error) = &row.error else { return };
        let of_its_kind =
            || self.causes.iter().enumerate().filter(|(_, cause)| cause.error.kind() == error.kind());
        let alike = of_its_kind().find(|(_, cause)| wording(&cause.error).eq(wording(error)));
        match alike.or(of_its_kind().next().filter(|_| self.causes.len() >= MOST_CAUSES)) {
            Some((index, _)) => self.causes[index].files += 1,
            None => self.causes.push(Cause { files: 1, error: error.clone() }),
        }
    }

    pub(super) fn sorted(mut self) -> Self {
        self.causes.sort_by_key(|cause| Reverse(cause.files));
        self.codes.sort_by_key(|code| Reverse(code.files));
        self
    }
}

/// The letters of a cause, without what it quotes.
fn wording(error: &Error) -> impl Iterator<Item = char> {
    error.cause().split('"').step_by(2).flat_map(str::chars).filter(|c| c.is_alphabetic())
}
