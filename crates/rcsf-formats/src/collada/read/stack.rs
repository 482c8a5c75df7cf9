//! A node's list of transforms, and the parts of it that channels address.

use std::ops::Range;

use glam::{DAffine3, DVec3};
use rcsf_scene::Result;

use super::document::{Element, matrix, numbers};
use crate::import::xml::fault;
use crate::job::Job;

type Evaluate = fn(&[f64]) -> DAffine3;

/// Each transform's element, how many numbers it has, and its matrix.
const KINDS: [(&str, usize, Evaluate); 6] = [
    ("matrix", 16, matrix),
    ("translate", 3, |values| DAffine3::from_translation(DVec3::from_slice(values))),
    ("rotate", 4, rotate),
    ("scale", 3, |values| DAffine3::from_scale(DVec3::from_slice(values))),
    ("lookat", 9, look_at),
    ("skew", 7, skew),
];

fn rotate(values: &[f64]) -> DAffine3 {
    let axis = DVec3::from_slice(values).try_normalize();
    axis.map_or(DAffine3::IDENTITY, |axis| DAffine3::from_axis_angle(axis, values[3].to_radians()))
}

/// From an eye, a point that its -Z faces, and an up direction.
fn look_at(values: &[f64]) -> DAffine3 {
    let [eye, interest, up] = [0, 3, 6].map(|start| DVec3::from_slice(&values[start..]));
    let back = (eye - interest).normalize_or(DVec3::Z);
    let right = up.cross(back).normalize_or(back.any_orthonormal_vector());
    DAffine3::from_cols(right, back.cross(right), back, eye)
}

/// Slides points along the second vector, so that the first turns towards it by the angle.
fn skew(values: &[f64]) -> DAffine3 {
    let [turned, along] = [1, 4].map(|start| DVec3::from_slice(&values[start..]).normalize_or_zero());
    let across = turned.reject_from_normalized(along).normalize_or_zero();
    let lean = turned.dot(along).atan2(turned.dot(across));
    let slide = along * ((lean + values[0].to_radians()).tan() - lean.tan());
    let [x, y, z] = DVec3::AXES.map(|axis| axis + slide * axis.dot(across));
    DAffine3::from_cols(x, y, z, DVec3::ZERO)
}

struct Step<'a> {
    element: Element<'a>,
    values: Range<usize>,
    evaluate: Evaluate,
}

/// The first step is the outermost.
pub(crate) struct Stack<'a> {
    steps: Vec<Step<'a>>,
    /// The numbers of all steps.
    pub values: Vec<f64>,
}

/// The numbers that a channel sets.
pub(crate) struct Address {
    pub values: Range<usize>,
    /// Whether they are of a `<rotate>`, which does not take the shorter arc between keys.
    pub turns: bool,
}

impl<'a> Stack<'a> {
    pub fn of(node: Element<'a>, job: &mut Job<'_>) -> Result<Self> {
        let mut stack = Self { steps: Vec::new(), values: Vec::new() };
        for element in node.children() {
            let kind = KINDS.iter().find(|kind| kind.0 == element.tag_name().name());
            let Some(&(name, count, evaluate)) = kind else { continue };
            let values = numbers(element, job)?;
            if values.len() != count {
                return Err(fault(element, format!("<{name}> has {} numbers, not {count}", values.len())));
            }
            let start = stack.values.len();
            stack.steps.push(Step { element, values: start..start + count, evaluate });
            stack.values.extend(values);
        }
        Ok(stack)
    }

    /// The node's matrix with these numbers in place of its own.
    pub fn evaluate(&self, values: &[f64]) -> DAffine3 {
        let matrices = self.steps.iter().map(|step| (step.evaluate)(&values[step.values.clone()]));
        matrices.reduce(|outer, inner| outer * inner).unwrap_or_default()
    }

    /// What `SID`, `SID.MEMBER`, `SID(INDEX)` or `SID(COLUMN)(ROW)` names.
    pub fn address(&self, target: &str) -> Option<Address> {
        let with_sid = |sid| self.steps.iter().find(|step| step.element.attribute("sid") == Some(sid));
        let (step, index) = match with_sid(target) {
            Some(step) => (step, None),
            None => {
                let (sid, index) = split_member(target)?;
                // Some exporters leave the sid out, and address the element by its name.
                let named = || self.steps.iter().find(|step| step.element.tag_name().name() == sid);
                (with_sid(sid).or_else(named)?, index)
            }
        };
        let values = match index {
            Some(index) => step.values.clone().nth(index).map(|place| place..place + 1)?,
            None => step.values.clone(),
        };
        Some(Address { values, turns: step.element.tag_name().name() == "rotate" })
    }
}

/// A target's name, and which of its numbers is meant if not all are.
pub(super) fn split_member(target: &str) -> Option<(&str, Option<usize>)> {
    if let Some((name, indices)) = target.strip_suffix(')').and_then(|rest| rest.split_once('(')) {
        let (column, row) = indices.split_once(")(").unwrap_or((indices, "0"));
        let [column, row] = [column, row].map(|index| index.parse::<u16>().ok().map(usize::from));
        return Some((name, Some(column? + 4 * row?)));
    }
    let member = target.rsplit_once('.').and_then(|(name, member)| {
        let index = ["X", "Y", "Z", "ANGLE"].iter().position(|known| known.eq_ignore_ascii_case(member))?;
        Some((name, Some(index)))
    });
    member.or(Some((target, None)))
}
