//! What a morph target's name says, whatever an exporter has made of it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rcsf_humanoid::{is_number, tokens};
use rcsf_skeleton::{FaceShape, Side};

/// Words that platforms put in front of a shape's name.
const PREFIXES: [&str; 9] = ["vrc", "v", "viseme", "blend", "shape", "blendshape", "bs", "morph", "t"];
/// What tools call a shape that nobody named, less its number. Two of these have nothing in common.
const PLACEHOLDERS: [&str; 7] = ["", "key", "morph", "target", "morphtarget", "shape", "blendshape"];
/// No name in the table has more words than this.
const LONGEST_NAME: usize = 5;
const SIDES: [(&str, Side); 6] = [
    ("left", Side::Left),
    ("l", Side::Left),
    ("左", Side::Left),
    ("right", Side::Right),
    ("r", Side::Right),
    ("右", Side::Right),
];

/// A name without its case, punctuation, mesh and way of writing the side.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spelling {
    stem: String,
    side: Option<Side>,
}

impl Spelling {
    /// `None` for a placeholder such as `Key 1`.
    pub fn of(name: &str) -> Option<Self> {
        let spelling = Self::of_words(&own_words(name));
        (!PLACEHOLDERS.contains(&spelling.stem.trim_matches(char::is_numeric))).then_some(spelling)
    }

    fn of_words(words: &[String]) -> Self {
        let side_of = |word: &String| SIDES.iter().find(|row| row.0 == word).map(|row| row.1);
        let found = words.iter().enumerate().rev().find_map(|(place, word)| Some((place, side_of(word)?)));
        let others =
            words.iter().enumerate().filter(|&(place, _)| found.is_none_or(|found| found.0 != place));
        Self { stem: others.map(|(_, word)| word.as_str()).collect(), side: found.map(|found| found.1) }
    }

    pub fn mirrored(self) -> Self {
        Self { side: self.side.map(Side::opposite), ..self }
    }
}

/// The words after the last dot that are more than a side or a number: `Face.blink.L` gives `blink l`.
fn own_words(name: &str) -> Vec<String> {
    let says_more = |word: &String| !is_number(word) && SIDES.iter().all(|row| row.0 != word);
    let mut words = Vec::new();
    for part in name.rsplit('.') {
        words.splice(..0, tokens(part));
        if words.iter().any(says_more) {
            break;
        }
    }
    words
}

/// A known shape, on one half of the face or on both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Meaning {
    shape: &'static str,
    pub half: Option<Side>,
}

static MEANINGS: LazyLock<BTreeMap<Spelling, Meaning>> = LazyLock::new(|| {
    let names = FaceShape::all().flat_map(|shape| shape.names().map(move |name| (shape.name, name)));
    names.map(|(shape, (name, half))| (Spelling::of_words(&tokens(name)), Meaning { shape, half })).collect()
});

impl Meaning {
    /// Only what is plainly a prefix is dropped: `eye_angry` is not the whole face's `angry`.
    pub fn of(name: &str) -> Option<Self> {
        let words = own_words(name);
        let starts_name = |&place: &usize| {
            let before = &words[place - 1];
            is_number(before) || words[place] == "fcl" || PREFIXES.contains(&before.as_str())
        };
        let later = (words.len().saturating_sub(LONGEST_NAME).max(1)..words.len()).filter(starts_name);
        std::iter::once(0).chain(later).find_map(|start| {
            let spelling = Spelling::of_words(&words[start..]);
            MEANINGS.get(&spelling).copied().or_else(|| {
                let whole = MEANINGS.get(&Spelling { side: None, ..spelling })?;
                whole.half.is_none().then(|| whole.on(spelling.side))
            })
        })
    }

    pub fn on(self, half: Option<Side>) -> Self {
        Self { half, ..self }
    }

    pub fn mirrored(self) -> Self {
        let opposite = Spelling::of(self.shape).and_then(|spelling| MEANINGS.get(&spelling.mirrored()));
        opposite.unwrap_or(&self).on(self.half.map(Side::opposite))
    }

    /// What may stand in for it, the best first.
    pub fn nearest(self) -> impl Iterator<Item = Self> {
        let shapes =
            FaceShape::all().filter(move |shape| shape.name == self.shape).flat_map(FaceShape::nearest);
        shapes.map(move |shape| Self { shape, ..self })
    }
}
