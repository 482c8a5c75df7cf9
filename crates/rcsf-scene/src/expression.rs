//! Facial expressions, which are named mixes of morph targets, and what a gaze does to a face.

use glam::{DQuat, DVec2, DVec3, EulerRot};

use crate::{Anchor, LookAt, MaterialId, MeshId, NodeId};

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

/// Indices into [`LookAt::ranges`] for a turn to the left, to the right, down and up.
type Ways = [usize; 4];
const LEFT_EYE: Ways = [1, 0, 2, 3];
const RIGHT_EYE: Ways = [0, 1, 2, 3];
/// Expressions move both eyes, and take the outward range for either side.
const BOTH_EYES: Ways = [1, 1, 2, 3];

/// Rotations here are in the axes of a head that faces +Z, with +Y up.
impl LookAt {
    /// The expressions that move the eyes, in the order of [`LookAt::weights`].
    pub const EXPRESSIONS: [&str; 4] = ["lookLeft", "lookRight", "lookDown", "lookUp"];

    /// A character's own settings if they move its eyes in this way, or else the usual ones.
    pub fn or_usual(own: Option<&Self>, by_expressions: bool) -> Self {
        let nowhere = Anchor { node: NodeId(0), offset: DVec3::ZERO };
        let own = own.filter(|own| own.by_expressions == by_expressions);
        own.cloned().unwrap_or_else(|| Self::new(nowhere, by_expressions))
    }

    /// How far a gaze turns an eye's joint.
    pub fn eye_turn(&self, gaze: DQuat, is_left: bool) -> DQuat {
        from_amounts(self.mapped(amounts(gaze), if is_left { LEFT_EYE } else { RIGHT_EYE }, false))
    }

    /// The least gaze that turns an eye's joint so far.
    pub fn gaze_of_eye(&self, turn: DQuat, is_left: bool) -> DQuat {
        from_amounts(self.mapped(amounts(turn), if is_left { LEFT_EYE } else { RIGHT_EYE }, true))
    }

    /// The weight that a gaze gives each of [`LookAt::EXPRESSIONS`].
    pub fn weights(&self, gaze: DQuat) -> [f64; 4] {
        self.mapped(amounts(gaze), BOTH_EYES, false)
    }

    /// The least gaze that gives those weights.
    pub fn gaze_of_weights(&self, weights: [f64; 4]) -> DQuat {
        from_amounts(self.mapped(weights, BOTH_EYES, true))
    }

    fn mapped(&self, amounts: [f64; 4], ways: Ways, backwards: bool) -> [f64; 4] {
        std::array::from_fn(|way| {
            let [input, output] = self.ranges[ways[way]];
            let (from, to) = if backwards { (output, input) } else { (input, output) };
            if amounts[way] > 0.0 { to * (amounts[way] / from).min(1.0) } else { 0.0 }
        })
    }
}

/// The degrees that a rotation turns to the left, to the right, down and up. Two of them are zero.
fn amounts(rotation: DQuat) -> [f64; 4] {
    let (yaw, pitch, _) = rotation.to_euler(EulerRot::YXZ);
    [yaw, -yaw, pitch, -pitch].map(|angle| angle.to_degrees().max(0.0))
}

fn from_amounts([left, right, down, up]: [f64; 4]) -> DQuat {
    let angles = DVec2::new(left - right, down - up).map(f64::to_radians);
    DQuat::from_euler(EulerRot::YXZ, angles.x, angles.y, 0.0)
}
