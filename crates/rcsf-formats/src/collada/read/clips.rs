//! Which channels make each clip, and what each channel sets.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::RangeInclusive;
use std::rc::Rc;

use rcsf_scene::{Clip, Code, NodeId, Result};

use super::curve::Curve;
use super::document::{Document, Element, VISIT_BYTES, label, number, short, visit};
use super::meshes::Morphing;
use super::nodes::{Tree, instanced};
use super::stack::{Address, split_member};
use super::tracks::{Baker, Driver};
use crate::import::xml::{children, fault};
use crate::job::{Job, Note};

const DROPPED: Note = Note(
    Code::lost("channel-dropped"),
    "these channels set no transform or morph weight of the scene, and are left out",
);

const ALL_TIME: RangeInclusive<f32> = f32::NEG_INFINITY..=f32::INFINITY;

struct Take<'a> {
    name: &'a str,
    /// The part of the file's timeline that it plays.
    span: RangeInclusive<f32>,
    channels: Vec<Element<'a>>,
}

pub(super) fn add<'a>(
    document: &Document<'a>,
    tree: &Tree<'a>,
    morphing: &Morphing<'a>,
    job: &mut Job<'_>,
) -> Result<()> {
    let takes = takes(document, job)?;
    let mut curves: HashMap<Element<'a>, Option<Rc<Curve>>> = HashMap::new();
    for (done, Take { name, span, channels }) in takes.iter().enumerate() {
        job.tally.budget.checkpoint("reading clips", done, takes.len())?;
        let (mut moved, mut morphed) = (BTreeMap::<_, Vec<Driver>>::new(), BTreeMap::<_, Vec<Driver>>::new());
        for &channel in channels {
            let target = channel.attribute("target").unwrap_or_default();
            let transforms = transforms(target, tree, job)?;
            let (addresses, drivers) = if transforms.is_empty() {
                (weights(target, morphing, job)?, &mut morphed)
            } else {
                (transforms, &mut moved)
            };
            if addresses.is_empty() {
                job.notes.add(DROPPED, short(target));
                continue;
            }
            let sampler = sampler(channel, document)?;
            if let Entry::Vacant(entry) = curves.entry(sampler) {
                entry.insert(Curve::of(sampler, document, job)?.map(Rc::new));
            }
            let Some(curve) = &curves[&sampler] else { continue };
            for (node, mut address) in addresses {
                // Some exporters address a whole `<rotate>`, and give its angle alone.
                if address.turns && curve.width == 1 {
                    address.values.start = address.values.end - 1;
                }
                if address.values.len() == curve.width {
                    drivers.entry(node).or_default().push(Driver { curve: Rc::clone(curve), address });
                } else {
                    job.notes.add(DROPPED, short(target));
                }
            }
        }
        let mut baker = Baker::new(span.clone());
        moved
            .iter()
            .try_for_each(|(&node, drivers)| baker.transform(node, &tree.nodes[node], drivers, job))?;
        morphed.iter().try_for_each(|(&node, drivers)| baker.morph_weights(node, drivers, job))?;
        if !baker.tracks.is_empty() {
            job.asset.clips.push(Clip { name: (*name).to_owned(), tracks: baker.tracks, ..Clip::default() });
        }
    }
    Ok(())
}

/// A sampler beside the channel comes first, because some exporters use the same ids in every animation.
fn sampler<'a>(channel: Element<'a>, document: &Document<'a>) -> Result<Element<'a>> {
    let id = channel.attribute("source").map(|url| url.trim_start_matches('#'));
    let before = channel.prev_sibling_element().filter(|before| before.tag_name().name() == "sampler");
    before
        .filter(|before| before.attribute("id") == id)
        .map_or_else(|| document.follow(channel, "source", "sampler"), Ok)
}

fn channels_in(animation: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    animation.descendants().filter(|inner| inner.tag_name().name() == "channel")
}

/// The stated clips, and then the channels that none of them plays.
fn takes<'a>(document: &Document<'a>, job: &mut Job<'_>) -> Result<Vec<Take<'a>>> {
    let animations: Vec<Element<'a>> = document.library("library_animations", "animation").collect();
    let mut takes = Vec::new();
    for clip in document.library("library_animation_clips", "animation_clip") {
        let mut played = Vec::new();
        for instance in children(clip, "instance_animation") {
            played.extend(instanced(instance, "animation", document, job)?);
        }
        // One that lists nothing only names a part of the timeline.
        let played = if played.is_empty() { &animations } else { &played };
        played.iter().try_for_each(|&animation| visit(animation, job))?;
        let channels = played.iter().copied().flat_map(channels_in).collect();
        takes.push(Take { name: label(clip), span: span(clip)?, channels });
    }

    // Without clips, exporters write one animation after another. A new one starts where a target comes again.
    let played: HashSet<Element<'a>> = takes.iter().flat_map(|take| &take.channels).copied().collect();
    let (stated, mut targets) = (takes.len(), HashSet::new());
    for animation in animations {
        let channels: Vec<_> = channels_in(animation).filter(|channel| !played.contains(channel)).collect();
        if channels.is_empty() {
            continue;
        }
        let own = || channels.iter().map(|channel| channel.attribute("target"));
        let is_new = own().any(|target| targets.contains(&target));
        if is_new {
            targets = HashSet::new();
        }
        targets.extend(own());
        match takes[stated..].last_mut().filter(|_| !is_new) {
            Some(take) => {
                take.name = "";
                take.channels.extend(channels);
            }
            None => takes.push(Take {
                name: animation.attribute("name").unwrap_or_default(),
                span: ALL_TIME,
                channels,
            }),
        }
    }
    Ok(takes)
}

fn span(clip: Element<'_>) -> Result<RangeInclusive<f32>> {
    let time = |name: &str, otherwise: f32| {
        let Some(text) = clip.attribute(name) else { return Ok(otherwise) };
        let time = number(text.trim()).map(|time| time as f32).filter(|time| time.is_finite());
        time.ok_or_else(|| fault(clip, format!("a clip's {name} is not a number")))
    };
    let (start, end) = (time("start", 0.0)?, time("end", f32::INFINITY)?);
    // Some exporters write zero for an end that they do not know.
    Ok(start..=if end < start || end == 0.0 { f32::INFINITY } else { end })
}

/// What `NODE/STEP` sets in each copy of the node. Sids of lower nodes may come between the two.
fn transforms(target: &str, tree: &Tree<'_>, job: &mut Job<'_>) -> Result<Vec<(NodeId, Address)>> {
    job.tally.decoded(target.len() as u64)?;
    let Some((path, step)) = target.rsplit_once('/') else { return Ok(Vec::new()) };
    let mut parts = path.split('/');
    let mut nodes = tree.referred(parts.next().unwrap_or_default()).to_vec();
    for sid in parts {
        job.tally.table(nodes.len(), VISIT_BYTES)?;
        let named = tree.with("sid", sid);
        let below = |top: NodeId| {
            let next = named.get(named.partition_point(|&node| node < top));
            next.copied().filter(|node| tree.nodes[top].subtree.contains(&node.0))
        };
        nodes = nodes.into_iter().filter_map(below).collect();
    }
    job.tally
        .table(nodes.iter().map(|&node| 1 + tree.nodes[node].stack.values.len()).sum(), size_of::<f64>())?;
    Ok(nodes.into_iter().filter_map(|node| Some((node, tree.nodes[node].stack.address(step)?))).collect())
}

/// What `WEIGHTS(INDEX)` or `WEIGHTS` sets on each node that shows the morph.
fn weights(target: &str, morphing: &Morphing<'_>, job: &mut Job<'_>) -> Result<Vec<(NodeId, Address)>> {
    let found =
        split_member(target).and_then(|(id, index)| Some((morphing.get(id.rsplit('/').next()?)?, index)));
    let Some((nodes, index)) = found else { return Ok(Vec::new()) };
    job.tally.table(nodes.len(), VISIT_BYTES)?;
    let address = |&node: &NodeId| {
        let count = job.asset.meshes[job.asset.nodes[node].mesh?].morph_count();
        let values = index.map_or(0..count, |index| index..index + 1);
        (values.end <= count).then_some((node, Address { values, turns: false }))
    };
    Ok(nodes.iter().filter_map(address).collect())
}
