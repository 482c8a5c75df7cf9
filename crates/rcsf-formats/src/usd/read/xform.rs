//! A prim's transform, from its ordered operations.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};
use rcsf_scene::{Code, Error, Result, Transform};

use crate::job::{Note, Notes, Tally};
use crate::usd::stage::{Attribute, Prim};

const SHEARED: Note = Note(Code::lost("shear-dropped"), "the shear of these transforms was dropped");
/// Shear under this share of a matrix's size is rounding.
const LEAST_SHEAR: f64 = 1e-3;

struct Operation<'a> {
    /// Such as `rotateXYZ`.
    kind: &'a str,
    values: Attribute<'a>,
    is_inverse: bool,
}

pub(super) struct Xform<'a> {
    /// Outermost first.
    operations: Vec<Operation<'a>>,
    pub ignores_parent: bool,
}

impl<'a> Xform<'a> {
    pub fn of(prim: Prim<'a>, tally: &mut Tally<'_>) -> Result<Self> {
        let mut xform = Self { operations: Vec::new(), ignores_parent: false };
        tally.table(prim.words("xformOpOrder").len(), size_of::<Operation<'_>>())?;
        for entry in prim.words("xformOpOrder") {
            if &**entry == "!resetXformStack!" {
                xform = Self { operations: Vec::new(), ignores_parent: true };
            }
            let name = entry.trim_start_matches("!invert!");
            let Some((kind, values)) = name.split(':').nth(1).zip(prim.attribute(name)) else { continue };
            if operation(kind, values.resting().numbers()).is_none() {
                return Err(Error::corrupt(format!(
                    "{name} is not a transform with a value of the right size"
                )));
            }
            xform.operations.push(Operation { kind, values, is_inverse: name.len() < entry.len() });
        }
        Ok(xform)
    }

    pub fn attributes(&self) -> impl ExactSizeIterator<Item = Attribute<'a>> + '_ {
        self.operations.iter().map(|operation| operation.values)
    }

    /// Whether it turns by angles, between whose samples the shorter arc may be the wrong way.
    pub fn animates_angles(&self) -> bool {
        self.operations.iter().any(|own| own.kind.starts_with("rotate") && own.values.times().len() > 1)
    }

    /// At a time in seconds, or at rest.
    pub fn matrix(&self, time: Option<f64>) -> DAffine3 {
        self.operations.iter().fold(DAffine3::IDENTITY, |outer, own| {
            let sampled = time.map(|time| own.values.at(time, own.kind == "orient"));
            let resting = || operation(own.kind, own.values.resting().numbers());
            let matrix = sampled
                .and_then(|numbers| operation(own.kind, &numbers))
                .or_else(resting)
                .unwrap_or_default();
            outer * if own.is_inverse { matrix.inverse() } else { matrix }
        })
    }
}

fn operation(kind: &str, numbers: &[f64]) -> Option<DAffine3> {
    let (verb, letters) = kind.split_at(kind.find(['X', 'Y', 'Z']).unwrap_or(kind.len()));
    let axes: Vec<DVec3> =
        letters.chars().map(|letter| Some(DVec3::AXES["XYZ".find(letter)?])).collect::<Option<_>>()?;
    // About X first in `rotateXYZ`. The angles are listed as X, Y, Z whatever the order.
    let turn = |degrees: DVec3| {
        let about = |axis: &DVec3| DQuat::from_axis_angle(*axis, axis.dot(degrees).to_radians());
        DAffine3::from_quat(axes.iter().rev().map(about).product())
    };
    Some(match (verb, &axes[..], numbers) {
        ("translate", [], &[x, y, z]) => DAffine3::from_translation(DVec3::new(x, y, z)),
        ("translate", &[axis], &[length]) => DAffine3::from_translation(axis * length),
        ("scale", [], &[x, y, z]) => DAffine3::from_scale(DVec3::new(x, y, z)),
        ("scale", &[axis], &[factor]) => DAffine3::from_scale(DVec3::ONE + axis * (factor - 1.0)),
        ("rotate", [_], &[angle]) => turn(DVec3::splat(angle)),
        ("rotate", [_, _, _], &[x, y, z]) => turn(DVec3::new(x, y, z)),
        ("orient", [], [_, _, _, _]) => DAffine3::from_quat(quaternion(numbers)),
        ("transform", [], _) if numbers.len() == 16 => matrix(numbers),
        _ => return None,
    })
}

/// From w, x, y, z.
pub(super) fn quaternion(wxyz: &[f64]) -> DQuat {
    DQuat::from_vec4(DVec4::new(wxyz[1], wxyz[2], wxyz[3], wxyz[0]).normalize_or(DVec4::W))
}

/// From 16 numbers. USD multiplies a row by a matrix, so its rows are our columns.
pub(super) fn matrix(numbers: &[f64]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_slice(numbers))
}

pub(super) fn decompose(matrix: &DAffine3, name: &str, notes: &mut Notes) -> Transform {
    let transform = Transform::from_affine(matrix);
    let tolerance = LEAST_SHEAR * transform.scale.abs().max_element();
    if !transform.to_affine().matrix3.abs_diff_eq(matrix.matrix3, tolerance) {
        notes.add(SHEARED, name);
    }
    transform
}
