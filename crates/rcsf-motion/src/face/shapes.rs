//! A character's morph targets, looked up by what they do.

use rcsf_scene::{Asset, ExpressionShape, MeshId};

use super::controls::Controls;
use super::meaning::Meaning;

/// Finds the morph targets that make a known face shape, under any of its usual names.
pub struct FaceShapes<'a>(Vec<Controls<'a>>);

impl<'a> FaceShapes<'a> {
    /// Those of every mesh.
    pub fn of(asset: &'a Asset) -> Self {
        Self(Controls::of(asset))
    }

    /// The targets that make a shape such as `aa` or `blinkLeft`. Empty if the face has none.
    pub fn exactly(&self, name: &str) -> Vec<ExpressionShape> {
        Meaning::of(name).map(|meaning| self.making(meaning)).unwrap_or_default()
    }

    /// The same, or else those of the best shape that may stand in for it.
    pub fn nearest(&self, name: &str) -> Vec<ExpressionShape> {
        let choices = Meaning::of(name).into_iter().flat_map(|own| std::iter::once(own).chain(own.nearest()));
        choices.map(|meaning| self.making(meaning)).find(|shapes| !shapes.is_empty()).unwrap_or_default()
    }

    fn making(&self, meaning: Meaning) -> Vec<ExpressionShape> {
        // Half of a blink is no wink.
        let able = self.0.iter().enumerate().filter(|(_, mesh)| meaning.half.is_none() || mesh.has(meaning));
        let shapes = able.flat_map(|(index, mesh)| {
            let mix = mesh.meaning(meaning, 1.0).unwrap_or_default();
            mix.into_iter().map(move |(morph, weight)| ExpressionShape { mesh: MeshId(index), morph, weight })
        });
        shapes.collect()
    }
}
