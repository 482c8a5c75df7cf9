//! Animations.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rcsf_scene::{Asset, Clip, Code, Error, Extra, Interpolation, NodeId, Result, Target, Track};

use super::accessor::Accessors;
use crate::gltf::codes::{Component, INTERPOLATIONS, Shape};
use crate::gltf::json::{Fields, each, nest};
use crate::gltf::repair::{NO_TARGET, NOT_FINITE, Repair, Repairs};

const NO_KEYS: Repair = Repair(
    Code::lost("channel-unusable"),
    "animation channels with no keys, or whose values do not match their times, were left out",
);
const KEYS_SORTED: Repair =
    Repair(Code::warning("keys-sorted"), "lists of key times that were out of order were sorted");

/// A list of key times, made to rise.
#[derive(Clone)]
struct Times {
    seconds: Arc<[f32]>,
    /// Where each key is in the file, if they had to be sorted.
    order: Option<Arc<[usize]>>,
}

struct ClipReader<'r, 'a> {
    asset: &'r Asset,
    accessors: &'r Accessors<'a>,
    repairs: &'r mut Repairs,
    times_by_accessor: HashMap<usize, Times>,
    /// Many exporters write the same times again for each channel.
    times_by_content: HashMap<Vec<u32>, Times>,
}

pub(super) fn clips(
    clips: Vec<Extra>,
    asset: &Asset,
    accessors: &Accessors<'_>,
    repairs: &mut Repairs,
) -> Result<Vec<Clip>> {
    let (total, (times_by_accessor, times_by_content)) = (clips.len(), Default::default());
    let mut reader = ClipReader { asset, accessors, repairs, times_by_accessor, times_by_content };
    each("animation", clips.into_iter().enumerate(), |(done, mut json)| {
        let samplers = json.take_objects("samplers")?;
        let (mut tracks, mut animated) = (Vec::new(), HashSet::new());
        for mut channel in json.take_objects("channels")? {
            accessors.storage.budget.checkpoint(super::STAGE, done, total)?;
            let sampler = channel.take_whole("sampler")?.and_then(|index| samplers.get(index));
            let sampler = sampler.ok_or_else(|| Error::corrupt("a channel's sampler does not exist"))?;
            let target = reader.target(&mut channel)?.filter(|target| {
                target.node().is_none_or(|node| animated.insert((node, std::mem::discriminant(target))))
            });
            let Some(target) = target else {
                reader.repairs.count(&NO_TARGET, 1);
                continue;
            };
            match reader.track(target, sampler, channel)? {
                Some(track) => tracks.push(track),
                None => reader.repairs.count(&NO_KEYS, 1),
            }
        }
        Ok(Clip { name: json.take_text("name"), tracks, extra: json })
    })
}

impl ClipReader<'_, '_> {
    fn morph_count(&self, node: NodeId) -> usize {
        let mesh = self.asset.nodes[node].mesh.and_then(|mesh| self.asset.meshes.get(mesh.0));
        mesh.map_or(0, |mesh| mesh.morph_count())
    }

    fn target(&self, channel: &mut Extra) -> Result<Option<Target>> {
        let Some(mut json) = channel.take_object("target")? else { return Ok(None) };
        let node = json.whole("node")?.filter(|&node| node < self.asset.nodes.len()).map(NodeId);
        let target = match (json.text("path"), node) {
            (Some("translation"), Some(node)) => Target::Translation(node),
            (Some("rotation"), Some(node)) => Target::Rotation(node),
            (Some("scale"), Some(node)) => Target::Scale(node),
            (Some("weights"), Some(node)) if self.morph_count(node) > 0 => Target::MorphWeights(node),
            _ if json.object("extensions").is_some_and(|extensions| !extensions.is_empty()) => {
                return Ok(Some(Target::Other { json, element: String::new() }));
            }
            _ => return Ok(None),
        };
        json.retain(|key, _| key != "node" && key != "path");
        nest(channel, "target", json);
        Ok(Some(target))
    }

    fn track(&mut self, mut target: Target, sampler: &Extra, mut extra: Extra) -> Result<Option<Track>> {
        let (input, output) = (sampler.required("input")?, sampler.required("output")?);
        let name = sampler.text("interpolation").unwrap_or("LINEAR");
        let interpolation = INTERPOLATIONS.iter().find(|row| row.1 == name).map(|row| row.0);
        let interpolation = interpolation
            .ok_or_else(|| Error::corrupt(format!("{name:?} is not an interpolation of glTF's")))?;
        let key_count = self.accessors.count(input)?;
        self.accessors.storage.tally.borrow_mut().keys(key_count as u64)?;

        let elements = self.accessors.get(output, &Shape::ALL)?;
        let per_key = if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let mut unread_output = self.accessors.unread(output)?;
        let width = match &mut target {
            Target::Translation(_) | Target::Scale(_) => 3,
            Target::Rotation(_) | Target::Gaze => 4,
            Target::Expression(_) => 1,
            Target::MorphWeights(node) => self.morph_count(*node),
            Target::Other { element, .. } => {
                elements.shape.name.clone_into(element);
                // A pointer to a flag, such as a node's visibility, must have its keys in bytes.
                if elements.component == Component::U8 && !elements.normalized && elements.shape.columns == 1
                {
                    unread_output.insert("componentType".to_owned(), (Component::U8 as usize).into());
                }
                elements.count / (key_count * per_key).max(1) * elements.shape.width()
            }
        };
        let mut values: Vec<f32> = elements.floats();
        if values.is_empty() || values.len() != key_count.saturating_mul(per_key * width) {
            return Ok(None);
        }
        let Times { seconds: times, order } = self.times(input)?;
        if let Some(order) = order {
            let size = per_key * width;
            values = order.iter().flat_map(|key| &values[key * size..][..size]).copied().collect();
        }
        if !self.hold_over_gaps(&mut values, width, per_key) {
            return Ok(None);
        }
        if matches!(target, Target::Rotation(_)) {
            values = self.repairs.rotation_keys(&values, per_key).unwrap_or(values);
        }

        let mut unread =
            self.accessors.storage.copy_without(sampler, &["input", "output", "interpolation"])?;
        nest(&mut unread, "input", self.accessors.unread(input)?);
        nest(&mut unread, "output", unread_output);
        nest(&mut extra, "sampler", unread);
        Ok(Some(Track { target, times, values, interpolation, extra }))
    }

    /// Gives a key that is not finite the value of the good one before it, and flattens such a tangent.
    /// Returns whether any key is good.
    fn hold_over_gaps(&mut self, values: &mut [f32], width: usize, per_key: usize) -> bool {
        let finite =
            |numbers: &[f32]| numbers.iter().fold(true, |finite, number| finite & number.is_finite());
        if finite(values) {
            return true;
        }
        let mut starts = (per_key / 2 * width..values.len()).step_by(per_key * width);
        let Some(mut good) = starts.clone().find(|&start| finite(&values[start..][..width])) else {
            return false;
        };
        for start in &mut starts {
            if finite(&values[start..][..width]) {
                good = start;
            } else {
                values.copy_within(good..good + width, start);
                self.repairs.count(&NOT_FINITE, 1);
            }
        }
        self.repairs.finite(values);
        true
    }

    fn times(&mut self, accessor: usize) -> Result<Times> {
        if let Some(times) = self.times_by_accessor.get(&accessor) {
            return Ok(times.clone());
        }
        let seconds: Vec<f32> = self.accessors.get(accessor, &[Shape::SCALAR])?.floats();
        let content = bytemuck::cast_slice(&seconds).to_vec();
        let times = self.times_by_content.entry(content).or_insert_with(|| rising(seconds, self.repairs));
        self.times_by_accessor.insert(accessor, times.clone());
        Ok(times.clone())
    }
}

fn rising(mut seconds: Vec<f32>, repairs: &mut Repairs) -> Times {
    let order = (!seconds.is_sorted()).then(|| {
        let mut order: Vec<usize> = (0..seconds.len()).collect();
        order.sort_by(|&a, &b| seconds[a].total_cmp(&seconds[b]));
        seconds = order.iter().map(|&key| seconds[key]).collect();
        repairs.count(&KEYS_SORTED, 1);
        order.into()
    });
    repairs.key_times(&mut seconds);
    Times { seconds: seconds.into(), order }
}
