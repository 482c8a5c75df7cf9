//! What joints' names say. It is evidence for the search, and never the answer.

mod tokens;
mod words;

use std::collections::HashMap;

use rcsf_scene::{Asset, NodeId};
use rcsf_skeleton::{Finger, Joint, KnownRig, Part, Side};

use tokens::strip_shared_affixes;
pub use tokens::{is_number, tokens};
use words::Dictionary;
pub use words::Word;

/// A file is of a known rig if it has this share of the rig's core joints by name. Real files lack a few.
const KNOWN_CORE_SHARE: f64 = 0.85;
/// A file belongs to a rig's family if it has this many of its names, or all of a smaller rig's.
const FAMILY_NAMES: usize = 40;
/// The joints of a trunk and four limbs.
const FEWEST_MARKED: usize = 15;
/// Longer names are not read for words: they are data, and would cost time.
const LONGEST_NAME: usize = 256;

/// What one node's name says.
#[derive(Clone, Debug, Default)]
pub struct Meaning {
    words: Vec<Word>,
    /// The joint that the file's known rig gives this name.
    pub listed: Option<Joint>,
}

impl Meaning {
    pub fn says(&self, word: Word) -> bool {
        self.words.contains(&word)
    }

    pub fn side(&self) -> Option<Side> {
        self.words.iter().find_map(|word| if let Word::Side(side) = word { Some(*side) } else { None })
    }

    pub fn finger(&self) -> Option<Finger> {
        match self.listed.map(Joint::part) {
            Some(Part::Digit(_, digit, _)) => Some(digit.finger),
            _ => self
                .words
                .iter()
                .find_map(|word| if let Word::Digit(finger) = word { Some(*finger) } else { None }),
        }
    }

    /// The parts that its words may stand for, on the left.
    pub fn parts(&self) -> &'static [Part] {
        let parts =
            self.words.iter().find_map(|word| if let Word::Part(parts) = word { Some(*parts) } else { None });
        parts.unwrap_or_default()
    }

    /// Whether it marks the node as something other than a joint of the body.
    pub fn is_auxiliary(&self) -> bool {
        self.listed.is_none()
            && [Word::Ik, Word::Helper, Word::Accessory, Word::Wing].iter().any(|&word| self.says(word))
    }

    /// Whether it names a part of the body.
    pub fn is_anatomical(&self) -> bool {
        self.listed.is_some() || (!self.is_auxiliary() && (!self.parts().is_empty() || self.is_digit()))
    }

    fn is_digit(&self) -> bool {
        self.finger().is_some() || self.says(Word::AnyFinger)
    }

    /// How far it speaks for the node being the first joint of `part`, on either side: from -1 to 1.5.
    pub fn support(&self, part: Part) -> f64 {
        let part = part.on(Side::Left);
        if self.listed.is_some_and(|joint| joint.is_base() && joint.part().on(Side::Left) == part) {
            return 1.5;
        }
        // Character Creator calls its neck joints twists.
        if self.is_auxiliary() || self.says(Word::Tip) || (self.says(Word::Twist) && part != Part::Neck) {
            return -1.0;
        }
        match self.parts().iter().position(|&named| named == part) {
            _ if part == Part::Hand(Side::Left) && self.is_digit() => -0.5,
            Some(0) if self.parts().len() == 1 => 1.0,
            Some(0) => 0.8,
            Some(_) => 0.5,
            None if self.is_anatomical() => -0.5,
            None => 0.0,
        }
    }
}

/// The meanings of all of a file's names.
#[derive(Clone, Debug)]
pub struct Names {
    pub meanings: Vec<Meaning>,
    /// The known rig that the names are those of, and not merely like.
    pub family: Option<&'static KnownRig>,
}

impl Names {
    /// For names that turned out to mislead.
    pub fn none(nodes: usize) -> Self {
        Self { meanings: vec![Meaning::default(); nodes], family: None }
    }

    /// Reads the names of the nodes for which `is_bone` holds.
    pub fn read(asset: &Asset, is_bone: &[bool]) -> Self {
        let dictionary = Dictionary::new();
        let readable = |&node: &NodeId| is_bone[node] && own_part(asset, node).len() <= LONGEST_NAME;
        let mut names: Vec<_> =
            asset.node_ids().filter(readable).map(|n| (n, tokens(&asset.nodes[n].name))).collect();
        let helpers = strip_deform_marks(&mut names);
        let joints = asset.joint_flags();
        let (mut flagged, mut others): (Vec<_>, Vec<_>) =
            names.iter_mut().partition(|(node, _)| joints[*node]);
        for group in [&mut flagged, &mut others] {
            let mut group: Vec<_> = group.iter_mut().map(|(_, name)| name).collect();
            strip_shared_affixes(&mut group, |token| dictionary.knows(token));
        }

        let mut read = Self::none(asset.nodes.len());
        let mut by_key: HashMap<String, Vec<NodeId>> = HashMap::new();
        for ((node, name), is_helper) in names.iter().zip(helpers) {
            read.meanings[*node].words = if is_helper { vec![Word::Helper] } else { dictionary.read(name) };
            if !is_helper {
                by_key.entry(name.concat()).or_default().push(*node);
            }
        }
        for node in asset.node_ids().filter(|&node| is_tip_segment(asset, node)) {
            read.meanings[node].words.retain(|&word| word != Word::Tip);
        }
        let has_prefix =
            |prefix: &str| names.iter().any(|(node, _)| asset.nodes[*node].name.starts_with(prefix));
        let by_prefix = KnownRig::ALL.iter().find(|rig| rig.prefix().is_some_and(has_prefix));
        let nearest = best_known_rig(&by_key);
        read.family = by_prefix.or(nearest.filter(|rig| {
            let found = rig.names().filter(|name| by_key.contains_key(&key(name))).count();
            found >= FAMILY_NAMES.min(rig.names().count())
        }));
        for (name, joint) in nearest.iter().flat_map(|rig| rig.joints()) {
            for &node in by_key.get(&key(name)).into_iter().flatten() {
                read.meanings[node].listed = Some(joint);
            }
        }
        read
    }
}

/// Rigify marks the bones that move the skin `DEF`. Where a body's worth are marked, this drops the mark,
/// and says of each name whether it is one of the controls and copies around them.
fn strip_deform_marks(names: &mut [(NodeId, Vec<String>)]) -> Vec<bool> {
    let is_marked = |name: &[String]| name.first().is_some_and(|first| first == "def");
    let has_marks = names.iter().filter(|(_, name)| is_marked(name)).count() >= FEWEST_MARKED;
    let strip = |(_, name): &mut (NodeId, Vec<String>)| {
        has_marks && name.drain(..usize::from(is_marked(name))).count() == 0
    };
    names.iter_mut().map(strip).collect()
}

/// A node's name without the path of its ancestors, which can be long in USD.
fn own_part(asset: &Asset, node: NodeId) -> &str {
    asset.nodes[node].name.rsplit('/').find(|part| !part.is_empty()).unwrap_or_default()
}

/// Pixar's fingers go `Mid`, `Tip`, `End`, so there a `Tip` is the last bone and not its end.
/// The leaf that Blender adds to a true tip repeats the word, as in `IndexTip_end`.
fn is_tip_segment(asset: &Asset, node: NodeId) -> bool {
    let says = |node: NodeId, word: &str| {
        let name = own_part(asset, node);
        name.len() <= LONGEST_NAME && tokens(name).iter().any(|token| token == word)
    };
    let is_end = |&child: &NodeId| says(child, "end") && !says(child, "tip");
    says(node, "tip") && asset.nodes[node].children.iter().any(is_end)
}

/// A table's name as [`tokens`] run together would give it.
fn key(name: &str) -> String {
    let mut key = name.to_lowercase();
    key.retain(char::is_alphanumeric);
    key
}

/// Of the rigs whose core joints are there, the one that explains most names and misses fewest.
fn best_known_rig(by_key: &HashMap<String, Vec<NodeId>>) -> Option<&'static KnownRig> {
    let present = |name: &str| by_key.contains_key(&key(name));
    let fits = KnownRig::ALL.iter().filter_map(|rig| {
        let (found, all) =
            rig.names().fold((0, 0), |(found, all), name| (found + i32::from(present(name)), all + 1));
        let has_core = || {
            let core: Vec<bool> =
                rig.joints().filter(|(_, joint)| joint.is_core()).map(|(name, _)| present(name)).collect();
            core.iter().filter(|&&there| there).count() as f64 >= KNOWN_CORE_SHARE * core.len() as f64
        };
        (found > 0 && has_core()).then_some((rig, 4 * found - (all - found)))
    });
    fits.rev().max_by_key(|&(_, fit)| fit).map(|(rig, _)| rig)
}
