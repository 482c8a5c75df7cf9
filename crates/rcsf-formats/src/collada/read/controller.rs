//! A `<skin>` and a `<morph>` as the file states them.

use glam::DAffine3;
use rcsf_scene::Result;

use super::document::{
    Document, Element, NO_INDEX, child, count, indices, input, matrix, numbers, required_input, short, visit,
};
use crate::import::xml::{children, fault};
use crate::job::Job;

/// A point lies at `Σ weight · joint's world matrix · inverse bind · bind shape · point`.
pub(crate) struct StatedSkin {
    pub bind_shape: DAffine3,
    /// Each joint's sid or id.
    pub joints: Vec<String>,
    pub joints_are_ids: bool,
    pub inverse_binds: Vec<DAffine3>,
    /// A point, the index of a joint, and its weight. With no joint, that share stays where it was bound.
    pub shares: Vec<(usize, Option<usize>, f64)>,
}

impl StatedSkin {
    pub fn of<'a>(skin: Element<'a>, document: &Document<'a>, job: &mut Job<'_>) -> Result<Self> {
        visit(skin, job)?;
        let bind_shape = child(skin, "bind_shape_matrix").map(|shape| numbers(shape, job)).transpose()?;
        let bind_shape = match bind_shape.unwrap_or_default().as_slice() {
            [] => DAffine3::IDENTITY,
            rows if rows.len() == 16 => matrix(rows),
            _ => return Err(fault(skin, "its bind shape matrix does not have 16 numbers")),
        };
        let list = child(skin, "joints").ok_or_else(|| fault(skin, "a skin has no <joints>"))?;
        let (joints, joints_are_ids) = document.names(required_input(list, "JOINT")?, job)?;
        let matrices = document.source(required_input(list, "INV_BIND_MATRIX")?, job)?;
        if matrices.flat().len() != 16 * joints.len() {
            let counts = format!("{} joints and {} matrices", joints.len(), matrices.flat().len() / 16);
            return Err(fault(list, format!("a skin has {counts}")));
        }
        job.tally.table(joints.len(), size_of::<DAffine3>())?;
        let inverse_binds = matrices.flat().chunks_exact(16).map(matrix).collect();
        let weights = child(skin, "vertex_weights").filter(|weights| input(*weights, "JOINT").is_some());
        let shares =
            weights.map_or(Ok(Vec::new()), |weights| shares(weights, joints.len(), document, job))?;
        Ok(Self { bind_shape, joints, joints_are_ids, inverse_binds, shares })
    }
}

fn shares<'a>(
    element: Element<'a>,
    joint_count: usize,
    document: &Document<'a>,
    job: &mut Job<'_>,
) -> Result<Vec<(usize, Option<usize>, f64)>> {
    let offset = |input| count(input, "offset").map(Option::unwrap_or_default);
    let (joint_input, weight_input) = (required_input(element, "JOINT")?, required_input(element, "WEIGHT")?);
    let (joint_offset, weight_offset) = (offset(joint_input)?, offset(weight_input)?);
    let stride =
        1 + children(element, "input").try_fold(0, |most, input| offset(input).map(|o| o.max(most)))?;
    let weights = document.source(weight_input, job)?;
    let mut list = |name| child(element, name).map_or(Ok(Vec::new()), |list| indices(list, job));
    let (counts, rows) = (list("vcount")?, list("v")?);
    let total: u64 = counts.iter().map(|&count| u64::from(count)).sum();
    if total.checked_mul(stride as u64) != Some(rows.len() as u64) {
        return Err(fault(element, "its counts of weights do not add up to its indices"));
    }
    job.tally.table(total as usize, size_of::<(usize, Option<usize>, f64)>())?;
    let points =
        counts.iter().enumerate().flat_map(|(point, &count)| std::iter::repeat_n(point, count as usize));
    let share = |(point, row): (usize, &[u32])| {
        let joint = (row[joint_offset] != NO_INDEX).then_some(row[joint_offset] as usize);
        match weights.flat().get(row[weight_offset] as usize) {
            Some(&weight) if joint.is_none_or(|joint| joint < joint_count) => Ok((point, joint, weight)),
            _ => Err(fault(element, "a vertex has a joint or a weight that does not exist")),
        }
    };
    points.zip(rows.chunks_exact(stride)).map(share).collect()
}

pub(crate) struct StatedMorph<'a> {
    /// Each a `<geometry>`.
    pub targets: Vec<Element<'a>>,
    pub weights: Vec<f32>,
    /// Whether the targets hold offsets, and not whole shapes.
    pub is_relative: bool,
    /// The ids by which channels may address the weights.
    pub weight_ids: Vec<&'a str>,
}

impl<'a> StatedMorph<'a> {
    pub fn of(morph: Element<'a>, document: &Document<'a>, job: &mut Job<'_>) -> Result<Self> {
        visit(morph, job)?;
        let list = child(morph, "targets").ok_or_else(|| fault(morph, "a morph has no <targets>"))?;
        let (ids, _) = document.names(required_input(list, "MORPH_TARGET")?, job)?;
        let target = |id: &String| {
            let lack = || fault(list, format!("the file has no morph target {:?}", short(id)));
            document.find(id, "geometry").ok_or_else(lack)
        };
        let targets: Vec<Element<'a>> = ids.iter().map(target).collect::<Result<_>>()?;
        let weight_input = required_input(list, "MORPH_WEIGHT")?;
        let stated = document.source(weight_input, job)?;
        let weights = (0..targets.len()).map(|i| stated.flat().get(i).map_or(0.0, |&w| w as f32)).collect();
        let source = document.follow(weight_input, "source", "source")?;
        let weight_ids = source.descendants().filter_map(|inner| inner.attribute("id")).collect();
        Ok(Self { targets, weights, is_relative: morph.attribute("method") == Some("RELATIVE"), weight_ids })
    }
}
