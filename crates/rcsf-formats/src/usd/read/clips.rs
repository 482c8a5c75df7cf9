//! Time samples as clips: one for what the stage plays, and one for each animation that no skeleton uses.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{DVec3, Quat};
use rcsf_scene::{Clip, Error, Hemisphere, NodeId, Result, Target, Track, Transform};

use super::skeleton::{Skeleton, Skeletons};
use super::xform::{Xform, quaternion};
use crate::job::{Job, Note};
use crate::usd::NOT_CARRIED;
use crate::usd::stage::{Attribute, Prim, Stage};

const STRAY_JOINTS: Note = Note(NOT_CARRIED, "these animations move joints that their skeletons lack");
const SPLINES: Note = Note(NOT_CARRIED, "the splines or changing visibility of these prims were left out");

/// Keys a second that are put between samples of angles, so that the arcs between keys follow the angles.
const ANGLE_RATE: f64 = 24.0;
/// A value this near to the resting one, as a share of its size, differs only by rounding.
const AT_REST: f32 = 1e-6;

/// The stage's `start` is in seconds, and becomes each clip's zero unless a sample comes before it.
pub(super) fn add(
    stage: &Stage<'_>,
    placed: &[Option<NodeId>],
    skeletons: &Skeletons<'_>,
    start: f64,
    job: &mut Job<'_>,
) -> Result<()> {
    let mut played = Curves::default();
    for (prim, node) in stage.prims().filter_map(|prim| Some((prim, placed[prim.index]?))) {
        played.add_xform(prim, node, job).map_err(|error| error.at(prim.path()))?;
    }
    let bound: Vec<_> = skeletons.0.values().filter_map(|own| Some((own, own.animation?))).collect();
    for &(skeleton, animation) in &bound {
        played.add_animation(animation, skeleton, job).map_err(|error| error.at(animation.path()))?;
    }
    played.finish(bound.first().map_or("", |bound| bound.1.name()), start, job);

    let used: HashSet<usize> = bound.iter().map(|bound| bound.1.index).collect();
    for animation in
        stage.prims().filter(|prim| prim.type_name() == "SkelAnimation" && !used.contains(&prim.index))
    {
        let joints = animation.words("joints");
        job.tally.table(joints.len() + 1, skeletons.0.len() * size_of::<usize>())?;
        let shared =
            |own: &&Skeleton<'_>| joints.iter().filter(|path| own.index_of.contains_key(&***path)).count();
        if let Some(skeleton) = skeletons.0.values().rev().max_by_key(shared) {
            let mut curves = Curves::default();
            curves.add_animation(animation, skeleton, job).map_err(|error| error.at(animation.path()))?;
            curves.finish(animation.name(), start, job);
        }
    }
    Ok(())
}

/// Tracks in groups that share their times, in the stage's seconds. A group with no times holds one value.
#[derive(Default)]
struct Curves(Vec<(Vec<f64>, Vec<CurveValues>)>);

/// What one curve animates, and its numbers.
type CurveValues = (Target, Vec<f32>);

/// Every time at which one of the attributes has a sample.
fn sample_times<'a>(attributes: impl Iterator<Item = Attribute<'a>>, job: &mut Job<'_>) -> Result<Vec<f64>> {
    let mut times = Vec::new();
    for attribute in attributes {
        job.tally.table(attribute.times().len(), size_of::<f64>())?;
        times.extend(attribute.times());
    }
    times.sort_by(f64::total_cmp);
    times.dedup();
    Ok(times)
}

/// The times at which to take values: those given, or any one.
fn moments(times: &[f64]) -> &[f64] {
    if times.is_empty() { &[0.0] } else { times }
}

/// One node's translations, rotations and scales.
#[derive(Clone, Default)]
struct Keys([Vec<f32>; 3]);

impl Keys {
    fn push(&mut self, transform: Transform) {
        let [translations, rotations, scales] = &mut self.0;
        let rotation = transform.rotation.as_quat();
        let last = rotations.last_chunk().map_or(rotation, |&last| Quat::from_array(last));
        translations.extend(transform.translation.as_vec3().to_array());
        rotations.extend(rotation.beside(last).to_array());
        scales.extend(transform.scale.as_vec3().to_array());
    }

    /// Leaves out what stays at rest, except sampled rotations, which give the clip its length.
    fn tracks(self, node: NodeId, rest: Transform) -> impl Iterator<Item = (Target, Vec<f32>)> {
        let mut resting = Self::default();
        resting.push(rest);
        let targets = [Target::Translation(node), Target::Rotation(node), Target::Scale(node)];
        targets.into_iter().zip(self.0).zip(resting.0).filter_map(|((target, values), rest)| {
            let tolerance = AT_REST * rest.iter().fold(0.0, |most: f32, part| most.max(part.abs()));
            let stays = |sign: f32| {
                values
                    .iter()
                    .zip(rest.iter().cycle())
                    .all(|(value, rest)| (sign * value - rest).abs() <= tolerance)
            };
            let is_idle = match target {
                Target::Rotation(_) => values.len() == rest.len() && (stays(1.0) || stays(-1.0)),
                _ => stays(1.0),
            };
            (!is_idle).then_some((target, values))
        })
    }
}

impl Curves {
    fn add_xform(&mut self, prim: Prim<'_>, node: NodeId, job: &mut Job<'_>) -> Result<()> {
        let has_spline =
            prim.words("xformOpOrder").iter().any(|name| prim.metadata(name, "spline").is_some());
        if has_spline || prim.attribute("visibility").is_some_and(|own| own.times().len() > 1) {
            job.notes.add(SPLINES, prim.name());
        }
        let xform = Xform::of(prim, &mut job.tally)?;
        let mut times = sample_times(xform.attributes(), job)?;
        if times.is_empty() {
            return Ok(());
        }
        let added =
            if xform.animates_angles() { (times[times.len() - 1] - times[0]) * ANGLE_RATE } else { 0.0 };
        let count = times.len().saturating_add(added as usize);
        job.tally.keys((count as u64).saturating_mul(3))?;
        job.tally.table(count, xform.attributes().len() * size_of::<Transform>())?;
        if xform.animates_angles() {
            let between = times.windows(2).flat_map(|pair| {
                let steps = ((pair[1] - pair[0]) * ANGLE_RATE).round().max(1.0);
                (0..steps as usize).map(move |step| pair[0] + (pair[1] - pair[0]) * step as f64 / steps)
            });
            times = between.chain(times.last().copied()).collect();
        }
        let mut keys = Keys::default();
        times.iter().for_each(|&time| keys.push(Transform::from_affine(&xform.matrix(Some(time)))));
        self.0.push((times, keys.tracks(node, job.asset.nodes[node].rest).collect()));
        Ok(())
    }

    fn add_animation(
        &mut self,
        animation: Prim<'_>,
        skeleton: &Skeleton<'_>,
        job: &mut Job<'_>,
    ) -> Result<()> {
        self.add_joints(animation, skeleton, job)?;
        self.add_weights(animation, skeleton, job)
    }

    fn add_joints(&mut self, animation: Prim<'_>, skeleton: &Skeleton<'_>, job: &mut Job<'_>) -> Result<()> {
        const PARTS: [(&str, usize); 3] = [("translations", 3), ("rotations", 4), ("scales", 3)];
        let (paths, mut seen) = (animation.words("joints"), HashSet::new());
        let attributes = PARTS.map(|(name, _)| animation.attribute(name));
        let times = sample_times(attributes.into_iter().flatten(), job)?;
        job.tally.keys((3 * paths.len() as u64).saturating_mul(moments(&times).len() as u64))?;
        job.tally.table(paths.len(), moments(&times).len() * size_of::<[f32; 10]>())?;
        let node_of = |(place, path): (usize, &&str)| {
            Some((place, skeleton.joints[*skeleton.index_of.get(path)?], Keys::default()))
        };
        let paths: Vec<&str> = paths.iter().map(|path| &**path).collect();
        let mut joints: Vec<_> =
            paths.iter().enumerate().filter_map(node_of).filter(|joint| seen.insert(joint.1)).collect();
        if joints.len() < paths.len() {
            job.notes.add(STRAY_JOINTS, animation.name());
        }
        for (done, &time) in moments(&times).iter().enumerate().filter(|_| !paths.is_empty()) {
            job.tally.budget.checkpoint("reading frames", done, times.len())?;
            let values = [0, 1, 2]
                .map(|part| attributes[part].map_or(Vec::new(), |own| own.at(time, PARTS[part].1 == 4)));
            let misfit = PARTS
                .iter()
                .zip(&values)
                .find(|(part, own)| !own.is_empty() && own.len() != part.1 * paths.len());
            if let Some(((name, _), _)) = misfit {
                return Err(Error::corrupt(format!("its {name} are not one for each of its joints")));
            }
            for (place, node, keys) in &mut joints {
                let (rest, part) = (job.asset.nodes[*node].rest, |part: usize| {
                    values[part].chunks_exact(PARTS[part].1).nth(*place)
                });
                let local = Transform {
                    translation: part(0).map_or(rest.translation, DVec3::from_slice),
                    rotation: part(1).map_or(rest.rotation, quaternion),
                    scale: part(2).map_or(rest.scale, DVec3::from_slice),
                };
                // The rest pose came from a matrix, so a mirror must go to the same axis here.
                let is_mirrored = local.scale.min_element() < 0.0 && local.scale.element_product() != 0.0;
                keys.push(if is_mirrored { Transform::from_affine(&local.to_affine()) } else { local });
            }
        }
        let tracks =
            joints.into_iter().flat_map(|(_, node, keys)| keys.tracks(node, job.asset.nodes[node].rest));
        self.0.push((times, tracks.collect()));
        Ok(())
    }

    fn add_weights(&mut self, animation: Prim<'_>, skeleton: &Skeleton<'_>, job: &mut Job<'_>) -> Result<()> {
        let Some(weights) = animation.attribute("blendShapeWeights") else { return Ok(()) };
        let (times, names) = (sample_times([weights].into_iter(), job)?, animation.words("blendShapes"));
        let place_of: HashMap<_, usize> = names.iter().zip(0..).collect();
        let mut tracks = Vec::new();
        for &(node, shapes) in skeleton.morphed.iter().filter(|_| !times.is_empty()) {
            job.tally.table(times.len(), (shapes.len() + names.len()) * size_of::<f32>())?;
            let places: Vec<Option<usize>> = shapes.iter().map(|name| place_of.get(name).copied()).collect();
            if places.iter().all(Option::is_none) {
                continue;
            }
            job.tally.keys(times.len() as u64)?;
            let mut values = Vec::new();
            for all in times.iter().map(|&time| weights.at(time, false)) {
                if all.len() != names.len() {
                    return Err(Error::corrupt("its weights are not one for each of its blend shapes"));
                }
                values.extend(places.iter().map(|place| place.map_or(0.0, |place| all[place] as f32)));
            }
            tracks.push((Target::MorphWeights(node), values));
        }
        self.0.push((times, tracks));
        Ok(())
    }

    fn finish(mut self, name: &str, start: f64, job: &mut Job<'_>) {
        self.0.retain(|group| !group.1.is_empty());
        let first =
            self.0.iter().filter_map(|group| group.0.first().copied()).reduce(f64::min).unwrap_or(start);
        let mut clip = Clip { name: name.to_owned(), ..Clip::default() };
        for (times, tracks) in self.0 {
            let times = if times.is_empty() { vec![first] } else { times };
            // Samples that make a step may be closer than single precision can tell apart.
            let mut last = f32::NEG_INFINITY;
            let rising = times.iter().map(|time| {
                last = ((time - first.min(start)) as f32).max(last.next_up());
                last
            });
            let times: Arc<[f32]> = rising.collect();
            clip.tracks.extend(
                tracks.into_iter().map(|(target, values)| Track::linear(target, times.clone(), values)),
            );
        }
        if !clip.tracks.is_empty() {
            job.asset.clips.push(clip);
        }
    }
}
