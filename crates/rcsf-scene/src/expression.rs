//! Facial expressions: named mixes of morph targets.

use crate::{MaterialId, MeshId};

/// A file's own statement of which morph targets make a blink, a vowel or a mood.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expression {
    /// VRM 1.0's name for it, such as `blinkLeft` or `happy`, or else its author's.
    pub name: String,
    /// Empty if it only changes materials, or does nothing.
    pub shapes: Vec<ExpressionShape>,
    /// What it does to materials when it is full.
    pub materials: Vec<(MaterialId, MaterialChange)>,
    /// Whether it is only ever full or off.
    pub is_binary: bool,
    /// What it does to blinking, to the gaze and to the vowels.
    pub overrides: [Override; 3],
}

impl Expression {
    /// Whether it changes anything.
    pub fn is_bound(&self) -> bool {
        !self.shapes.is_empty() || !self.materials.is_empty()
    }
}

/// What an [`Expression`] does to a material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MaterialChange {
    /// Sets the colour of this VRM 1.0 name, such as `shadeColor`, to a linear RGBA value.
    Color(&'static str, [f64; 4]),
    /// Moves its textures, as `KHR_texture_transform` does.
    Textures {
        /// Applied first.
        scale: [f64; 2],
        /// From the image's top left.
        offset: [f64; 2],
    },
}

/// What an [`Expression`] does to those that an application plays by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Override {
    /// Nothing.
    #[default]
    None,
    /// Stops them.
    Block,
    /// Fades them out as it grows.
    Blend,
}

/// One morph target's part in an [`Expression`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExpressionShape {
    /// The mesh, wherever it is shown.
    pub mesh: MeshId,
    /// Index among the mesh's morph targets.
    pub morph: usize,
    /// Its weight when the expression is full, from 0 to 1.
    pub weight: f32,
}
