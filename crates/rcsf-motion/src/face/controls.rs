//! The ways to move one mesh's morph targets: by name, by meaning, and by the file's own expressions.

use std::collections::HashMap;

use rcsf_scene::Asset;
use rcsf_skeleton::Side;

use super::meaning::{Meaning, Spelling};

/// Morph targets by their index, each with the share of a weight that it takes.
pub type Mix = Vec<(usize, f32)>;

/// What one source shape asks of a target.
pub struct Request<'a> {
    /// Its exact name, unless it is mirrored into another.
    pub name: Option<&'a str>,
    pub spelling: Option<Spelling>,
    /// With how much of that the shape makes at a weight of one.
    pub meaning: Option<(Meaning, f32)>,
}

impl<'a> Request<'a> {
    /// What an expression of this name asks for.
    pub fn named(name: &'a str, mirrored: bool) -> Self {
        let meaning = Meaning::of(name).map(|meaning| (meaning, 1.0));
        let own = Self { name: Some(name), spelling: Spelling::of(name), meaning };
        if mirrored { own.mirrored() } else { own }
    }

    fn mirrored(self) -> Self {
        let spelling = self.spelling.clone().map(Spelling::mirrored);
        let meaning = self.meaning.map(|(meaning, amount)| (meaning.mirrored(), amount));
        match (spelling == self.spelling, meaning == self.meaning) {
            (true, true) => self,
            // The name hides its side, as MMD's wink does, so only the meaning can be mirrored.
            (true, false) => Self { name: None, spelling: None, meaning },
            (false, _) => Self { name: None, spelling, meaning },
        }
    }
}

/// One mesh's shapes. Where several answer to one thing the first is used, so that nothing is done twice.
#[derive(Default)]
pub struct Controls<'a> {
    names: &'a [String],
    by_name: HashMap<&'a str, usize>,
    by_spelling: HashMap<Spelling, Mix>,
    by_meaning: HashMap<Meaning, Mix>,
    /// For a shape that makes a known expression all alone: which, and how much of it at a weight of one.
    expressed: HashMap<usize, (Meaning, f32)>,
}

impl<'a> Controls<'a> {
    /// Those of each mesh.
    pub fn of(asset: &'a Asset) -> Vec<Self> {
        let names = asset
            .meshes
            .iter()
            .map(|mesh| &mesh.morph_names[..mesh.morph_names.len().min(mesh.morph_count())]);
        let mut meshes: Vec<Self> = names.map(|names| Self { names, ..Self::default() }).collect();
        // The author's own table comes before what the shapes' names suggest.
        for expression in &asset.expressions {
            let mut shapes: Vec<_> = expression.shapes.iter().filter(|shape| shape.weight > 0.0).collect();
            shapes.sort_by_key(|shape| shape.mesh);
            for shapes in shapes.chunk_by(|a, b| a.mesh == b.mesh) {
                let controls = &mut meshes[shapes[0].mesh];
                controls
                    .add(&expression.name, shapes.iter().map(|shape| (shape.morph, shape.weight)).collect());
                if let ([only], Some(meaning)) = (shapes, Meaning::of(&expression.name)) {
                    controls.expressed.entry(only.morph).or_insert((meaning, only.weight.recip()));
                }
            }
        }
        for controls in &mut meshes {
            for (morph, name) in controls.names.iter().enumerate() {
                controls.by_name.entry(name).or_insert(morph);
                controls.add(name, vec![(morph, 1.0)]);
            }
        }
        meshes
    }

    fn add(&mut self, name: &str, mix: Mix) {
        if let Some(spelling) = Spelling::of(name) {
            self.by_spelling.entry(spelling).or_insert_with(|| mix.clone());
        }
        if let Some(meaning) = Meaning::of(name) {
            self.by_meaning.entry(meaning).or_insert(mix);
        }
    }

    /// What one of its own shapes asks for.
    pub fn request(&self, morph: usize, mirrored: bool) -> Request<'a> {
        let name = self.names.get(morph).map_or("", String::as_str);
        let spelling = Spelling::of(name);
        let meaning = Meaning::of(name).map(|meaning| (meaning, 1.0)).or(self.expressed.get(&morph).copied());
        let own = Request { name: spelling.is_some().then_some(name), spelling, meaning };
        if mirrored { own.mirrored() } else { own }
    }

    /// Its shapes of the same name, or else of the same meaning.
    pub fn answer(&self, request: &Request<'_>) -> Option<Mix> {
        let exact = request.name.and_then(|name| self.by_name.get(name)).map(|&morph| vec![(morph, 1.0)]);
        let spelt = || self.by_spelling.get(request.spelling.as_ref()?).cloned();
        exact
            .or_else(spelt)
            .or_else(|| request.meaning.and_then(|(meaning, amount)| self.meaning(meaning, amount)))
    }

    /// Whether it has a shape for just this meaning.
    pub fn has(&self, meaning: Meaning) -> bool {
        self.by_meaning.contains_key(&meaning)
    }

    /// The shapes that make `amount` of a meaning: its own, its two halves, or half of the whole.
    pub fn meaning(&self, meaning: Meaning, amount: f32) -> Option<Mix> {
        let scaled = |half: Option<Side>, share: f32| -> Option<Mix> {
            let mix = self.by_meaning.get(&meaning.on(half))?;
            Some(mix.iter().map(|&(morph, weight)| (morph, weight * share * amount)).collect())
        };
        scaled(meaning.half, 1.0).or_else(|| match meaning.half {
            Some(_) => scaled(None, 0.5),
            None => {
                let mut halves: Mix =
                    Side::BOTH.into_iter().filter_map(|side| scaled(Some(side), 1.0)).flatten().collect();
                // An author with no wink to offer may bind both halves to one shape.
                halves.sort_by_key(|&(morph, _)| morph);
                halves.dedup_by_key(|&mut (morph, _)| morph);
                (!halves.is_empty()).then_some(halves)
            }
        })
    }
}
