//! One machine's part of a batch.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use rcsf_scene::{Error, ErrorKind, Result};

/// Part K of N of a batch's inputs, written `K/N` and counted from 1.
///
/// A file's part follows from its path below the input folder alone, so it stays when other files come and go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: u32,
    count: u32,
}

impl Shard {
    /// Fails unless `number` is from 1 to `count`.
    pub fn new(number: u32, count: u32) -> Result<Self> {
        if (1..=count).contains(&number) { Ok(Self { number, count }) } else { Err(no_shard()) }
    }

    pub(super) fn holds(self, relative: &Path) -> bool {
        let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
        crate::digest::short(parts.join("/").as_bytes()) % u64::from(self.count) == u64::from(self.number - 1)
    }
}

fn no_shard() -> Error {
    Error::new(ErrorKind::InvalidOption, "there is no such shard")
        .with_remedy("Give K/N with K from 1 to N, as in 2/8")
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers =
            text.split_once('/').and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        numbers.ok_or_else(no_shard).and_then(|(number, count)| Self::new(number, count))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
