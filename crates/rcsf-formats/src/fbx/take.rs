//! Takes as clips. Every frame is evaluated, as Euler curves, layers and pivots have no form in glTF.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::Vec4;
use rcsf_scene::{Clip, Code, Limit, NodeId, Result, Target, Track, Transform};
use ufbx::{AnimCurve, ElementType};

use super::frames::{Frames, moves};
use super::math::{index, transform};
use super::morph;
use super::nodes::{Tree, inherits_plainly, resting_scales};
use super::placing::Shown;
use crate::job::{Job, Note, Tally};

const NOT_ANIMATED: Note =
    Note(Code::lost("animation-not-read"), "the animation of these properties is not carried");

/// The properties of a node that make its transform.
const TRANSFORM_PROPERTIES: [&str; 10] = [
    "Lcl Translation",
    "Lcl Rotation",
    "Lcl Scaling",
    "PreRotation",
    "PostRotation",
    "RotationOffset",
    "RotationOrder",
    "RotationPivot",
    "ScalingOffset",
    "ScalingPivot",
];

/// A number that stays this near its resting value is at rest: 0.01 mm, or about a thousandth of a degree.
/// Curves are single precision, and exporters' rounding reaches a tenth of this.
const AT_REST: f32 = 1e-5;

pub(super) fn add_clips(
    scene: &ufbx::Scene,
    tree: &Tree,
    shown: &[Shown<'_>],
    unit: f64,
    job: &mut Job<'_>,
) -> Result<()> {
    let mut showing: HashMap<usize, Vec<usize>> = HashMap::new();
    for (entry, (_, mesh)) in shown.iter().enumerate() {
        morph::channels(mesh)
            .for_each(|channel| showing.entry(index(&channel.element)).or_default().push(entry));
    }
    for take in &scene.anim_stacks {
        let keyed = Keyed::of(take, scene, tree, &showing, job);
        let frames = Frames::of(take, &keyed.curves, scene.settings.frames_per_second);
        let sample = |job: &mut Job<'_>| {
            let work = keyed.nodes.len() + keyed.meshes.len();
            job.tally.budget.check(Limit::Keys, frames.count.saturating_mul(work as u64))?;
            let mut recordings = record_nodes(scene, take, tree, &keyed.nodes, &frames, unit, job)?;
            for &entry in &keyed.meshes {
                recordings.push(record_morphs(take, shown[entry], &frames, job)?);
            }
            Ok(recordings)
        };
        let name = take.element.name.to_string();
        let mut recordings =
            sample(job).map_err(|error: rcsf_scene::Error| error.at(format!("take {name:?}")))?;
        recordings.retain(|recording| !recording.values.is_empty());
        if !recordings.is_empty() {
            let times = frames.times();
            let tracks = recordings.into_iter().map(|it| Track::linear(it.target, times.clone(), it.values));
            job.asset.clips.push(Clip { name, tracks: tracks.collect(), ..Clip::default() });
        }
    }
    Ok(())
}

/// What a take animates, of the things that are carried.
#[derive(Default)]
struct Keyed<'a> {
    /// FBX nodes, parents first, and whether each has a transform that changes.
    nodes: BTreeMap<usize, bool>,
    /// Entries in the list of shown meshes.
    meshes: BTreeSet<usize>,
    curves: Vec<&'a AnimCurve>,
}

impl<'a> Keyed<'a> {
    /// `showing` gives the entries of the meshes that have each blend channel.
    fn of(
        take: &'a ufbx::AnimStack,
        scene: &ufbx::Scene,
        tree: &Tree,
        showing: &HashMap<usize, Vec<usize>>,
        job: &mut Job<'_>,
    ) -> Self {
        let mut keyed = Self::default();
        let layers_fade = take.layers.iter().any(|layer| layer.weight_is_animated);
        for property in take.layers.iter().flat_map(|layer| &layer.anim_props) {
            let curves = property.anim_value.curves.iter().flatten().map(AsRef::as_ref);
            let (changes, item) = (curves.clone().any(moves), index(&property.element));
            match (property.element.type_, &*property.prop_name) {
                (ElementType::Node, name) if TRANSFORM_PROPERTIES.contains(&name) => {
                    // The node of a skinned mesh moves nothing.
                    let place = tree.place(&scene.nodes[item]);
                    if place.is_none_or(|place| job.asset.nodes[place.node].skin.is_some()) {
                        continue;
                    }
                    *keyed.nodes.entry(item).or_default() |= changes || layers_fade;
                }
                (ElementType::BlendChannel, "DeformPercent") => {
                    keyed.meshes.extend(showing.get(&item).into_iter().flatten());
                }
                (ElementType::AnimLayer, _) => {}
                (_, name) => {
                    if changes {
                        job.notes.add(NOT_ANIMATED, name);
                    }
                    continue;
                }
            }
            keyed.curves.extend(curves);
        }
        // A child that undoes its parent's scale changes with it.
        let mut parents: Vec<usize> = keyed.nodes.keys().copied().collect();
        while let Some(parent) = parents.pop() {
            for child in scene.nodes[parent].children.iter().filter(|child| !inherits_plainly(child)) {
                keyed.nodes.entry(index(&child.element)).or_insert_with(|| {
                    parents.push(index(&child.element));
                    false
                });
            }
        }
        keyed
    }
}

/// The keys of one target. It holds nothing until a value leaves its rest.
struct Recording {
    target: Target,
    rest: Vec<f32>,
    tolerance: f32,
    values: Vec<f32>,
}

impl Recording {
    fn new(target: Target, rest: &[f32], tolerance: f32) -> Self {
        Self { target, rest: rest.to_vec(), tolerance, values: Vec::new() }
    }

    /// Translation, rotation and scale. Lengths are in the file's `unit`.
    fn of_node(node: NodeId, rest: &Transform, unit: f64) -> [Self; 3] {
        [
            Self::new(
                Target::Translation(node),
                &rest.translation.as_vec3().to_array(),
                AT_REST / unit as f32,
            ),
            Self::new(Target::Rotation(node), &rest.rotation.as_quat().to_array(), AT_REST),
            Self::new(Target::Scale(node), &rest.scale.as_vec3().to_array(), AT_REST),
        ]
    }

    fn latest(&self) -> &[f32] {
        self.values.rchunks(self.rest.len()).next().unwrap_or(&self.rest)
    }

    fn push(&mut self, value: &[f32], frame: u64, frames: &Frames, tally: &mut Tally<'_>) -> Result<()> {
        if self.values.is_empty() {
            if value.iter().zip(&self.rest).all(|(value, rest)| (value - rest).abs() <= self.tolerance) {
                return Ok(());
            }
            tally.keys(frames.count)?;
            tally.table(frames.count as usize, size_of_val(value))?;
            self.values.reserve_exact(frames.count as usize * value.len());
            (0..frame).for_each(|_| self.values.extend(&self.rest));
        }
        self.values.extend(value);
        Ok(())
    }
}

fn record_nodes(
    scene: &ufbx::Scene,
    take: &ufbx::AnimStack,
    tree: &Tree,
    nodes: &BTreeMap<usize, bool>,
    frames: &Frames,
    unit: f64,
    job: &mut Job<'_>,
) -> Result<Vec<Recording>> {
    if nodes.is_empty() {
        return Ok(Vec::new());
    }
    let evaluate = |source: &ufbx::Node, frame| {
        transform(&ufbx::evaluate_transform(&take.anim, source, frames.file_time(frame)))
    };
    let mut scales = resting_scales(scene);
    let mut sources = Vec::new();
    for (&item, &changes) in nodes {
        let source = &scene.nodes[item];
        let first = evaluate(source, 0);
        let ours = tree.locals(source, first, &mut scales);
        let recordings: Vec<_> =
            ours.map(|(node, _)| Recording::of_node(node, &job.asset.nodes[node].rest, unit)).collect();
        sources.push((source, (!changes).then_some(first), recordings));
    }
    for frame in 0..frames.count {
        job.tally.budget.checkpoint("sampling takes", frame as usize, frames.count as usize)?;
        for (source, constant, recordings) in &mut sources {
            let locals =
                tree.locals(source, constant.unwrap_or_else(|| evaluate(source, frame)), &mut scales);
            for ((_, local), [translation, rotation, scale]) in locals.zip(recordings) {
                let turn = Vec4::from(local.rotation.as_quat());
                let turn = if turn.dot(Vec4::from_slice(rotation.latest())) < 0.0 { -turn } else { turn };
                translation.push(&local.translation.as_vec3().to_array(), frame, frames, &mut job.tally)?;
                rotation.push(&turn.to_array(), frame, frames, &mut job.tally)?;
                scale.push(&local.scale.as_vec3().to_array(), frame, frames, &mut job.tally)?;
            }
        }
    }
    let recordings = sources.into_iter().flat_map(|(_, _, recordings)| recordings).flatten();
    Ok(recordings
        .filter(|it| it.target.node().is_some_and(|node| job.asset.nodes[node].skin.is_none()))
        .collect())
}

fn record_morphs(
    take: &ufbx::AnimStack,
    (node, mesh): Shown<'_>,
    frames: &Frames,
    job: &mut Job<'_>,
) -> Result<Recording> {
    let mut weights = Vec::new();
    morph::channels(mesh).for_each(|channel| morph::share_out(channel, channel.weight, &mut weights));
    job.tally.room_for(frames.count.saturating_mul(size_of_val(&*weights) as u64))?;
    let mut recording = Recording::new(Target::MorphWeights(node), &weights, AT_REST);
    for frame in 0..frames.count {
        job.tally.budget.checkpoint("sampling takes", frame as usize, frames.count as usize)?;
        weights.clear();
        for channel in morph::channels(mesh) {
            let weight = ufbx::evaluate_blend_weight(&take.anim, channel, frames.file_time(frame));
            morph::share_out(channel, weight, &mut weights);
        }
        recording.push(&weights, frame, frames, &mut job.tally)?;
    }
    Ok(recording)
}
