//! One file's opinions, the same from text and from binary. Fields have the names that the binary form gives them.

mod binary;
mod binary_values;
mod cursor;
mod lexer;
mod text;

use std::collections::BTreeMap;
use std::rc::Rc;

use rcsf_scene::{Error, Result};

use crate::job::Tally;

pub(super) type Word = Rc<str>;

/// About the bytes that one spec or field takes, with its place in a map.
const ENTRY_BYTES: u64 = 256;
/// Time codes a second, in a layer that does not say.
const USUAL_RATE: f64 = 24.0;

/// A field's value, without its precision or its grouping into tuples.
#[derive(Clone, Debug)]
pub(super) enum Value {
    /// `None`, which hides weaker opinions.
    Blocked,
    /// Of a type that nothing here needs.
    Unread,
    /// Quaternions have w first, and matrices go row by row.
    Numbers(Rc<[f64]>),
    /// Tokens, strings or asset paths. A map is its keys and values in turn.
    Words(Rc<[Word]>),
    /// Changes to a list, in the order in which they apply.
    Edits(Rc<Vec<(Edit, Vec<Link>)>>),
    /// Values at rising time codes.
    Samples(Rc<[(f64, Value)]>),
}

impl Value {
    pub fn numbers(&self) -> &[f64] {
        if let Self::Numbers(numbers) = self { numbers } else { &[] }
    }

    pub fn words(&self) -> &[Word] {
        if let Self::Words(words) = self { words } else { &[] }
    }

    pub fn number(&self) -> Option<f64> {
        self.numbers().first().copied()
    }

    pub fn word(&self) -> Option<&str> {
        self.words().first().map(|word| &**word)
    }

    pub fn edits(&self) -> &[(Edit, Vec<Link>)] {
        if let Self::Edits(edits) = self { edits } else { &[] }
    }

    fn of_word(word: &str) -> Self {
        Self::Words(Rc::new([word.into()]))
    }

    fn of_samples(mut samples: Vec<(f64, Value)>) -> Result<Self> {
        if samples.iter().any(|sample| !sample.0.is_finite()) {
            return Err(Error::corrupt("a sample's time is not a finite number"));
        }
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        samples.dedup_by_key(|sample| sample.0);
        Ok(Self::Samples(samples.into()))
    }
}

/// What a layer does to the list that weaker layers made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Edit {
    Set,
    Delete,
    Prepend,
    Append,
    Reorder,
}

/// An item of an edited list: a reference, a sublayer, a path, or a name in `path`.
#[derive(Clone, Debug, Default)]
pub(super) struct Link {
    pub asset: Word,
    pub path: Word,
    /// The offset is in the time codes of the layer that has the link.
    pub retime: Retime,
}

/// Takes a time `t` to `offset + scale * t`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Retime {
    pub offset: f64,
    pub scale: f64,
}

impl Default for Retime {
    fn default() -> Self {
        Self { offset: 0.0, scale: 1.0 }
    }
}

impl Retime {
    pub fn apply(self, time: f64) -> f64 {
        self.offset + self.scale * time
    }

    /// `inner`, and then this.
    pub fn after(self, inner: Self) -> Self {
        Self { offset: self.apply(inner.offset), scale: self.scale * inner.scale }
    }
}

/// What a layer says of one prim, variant or property.
#[derive(Debug, Default)]
pub(super) struct Spec {
    pub fields: BTreeMap<Word, Value>,
    /// Child prims by name, and variants as `{set=choice}`.
    pub children: BTreeMap<Word, usize>,
    /// The child prims in order.
    pub order: Vec<Word>,
    pub properties: BTreeMap<Word, usize>,
}

/// The first spec is the layer's own, and holds its metadata and its top prims.
#[derive(Debug)]
pub(super) struct Layer {
    pub specs: Vec<Spec>,
}

impl Layer {
    /// The content decides between text and binary, as `.usd` may be either.
    pub fn parse(bytes: &[u8], tally: &mut Tally<'_>) -> Result<Self> {
        if bytes.starts_with(binary::MAGIC) {
            return binary::parse(bytes, tally);
        }
        text::parse(&encoding_rs::UTF_8.decode(bytes).0, tally)
    }

    pub fn metadata(&self, field: &str) -> Option<&Value> {
        self.specs[0].fields.get(field)
    }

    /// Time codes a second.
    pub fn rate(&self) -> f64 {
        let stated = |field| self.metadata(field)?.number().filter(|rate| rate.is_normal() && *rate > 0.0);
        stated("timeCodesPerSecond").or_else(|| stated("framesPerSecond")).unwrap_or(USUAL_RATE)
    }
}
