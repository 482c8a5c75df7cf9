//! Facial expressions: named mixes of morph targets.

use crate::MeshId;

/// A file's own statement of which morph targets make a blink, a vowel or a mood.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expression {
    /// Its standard's name for it, such as `blinkLeft` or `joy`, or else its author's.
    pub name: String,
    /// Empty if it only changes materials, or does nothing.
    pub shapes: Vec<ExpressionShape>,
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
