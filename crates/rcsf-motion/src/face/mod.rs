//! Morph animation: each animated shape or expression of the source drives the target's shapes of the same name or meaning.

mod controls;
mod gaze;
mod meaning;
mod shapes;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use rcsf_scene::{Asset, Budget, Clip, Code, Limit, MeshId, NodeId, Report, Result, Target, Track};

use crate::clip::{FRAMES_PER_CHECKPOINT, timeline};
use controls::{Controls, Mix, Request};
pub use gaze::{Gazing, transfer_gaze};
use meaning::{Meaning, Spelling};
pub use shapes::FaceShapes;

const SHAPES_UNMATCHED: Code = Code::lost("morphs-unmatched");

const STAGE: &str = "transferring morph animation";
/// A weight that stays this near its resting one is not animated.
const AT_REST: f32 = 1e-4;

/// What a source shape does. Shapes that do the same, as on a head and its teeth, count once.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Known(Meaning),
    Named(Option<Spelling>),
    /// The source's track of this index, which sets one of the target's own expressions.
    Expression(usize),
}

/// A source shape's part in one of the target's.
struct Feed {
    track: usize,
    morph: usize,
    share: f32,
    /// Whether it is full above a half, and otherwise off.
    is_binary: bool,
}

/// For each of the target's nodes and each shape of it, what drives it.
type Routes = BTreeMap<NodeId, BTreeMap<usize, BTreeMap<Effect, Vec<Feed>>>>;

/// The target's morph-weight tracks for the part `span` of a source clip, in seconds. They start at time 0.
///
/// `fps` resamples, and `mirrored` swaps left and right. Shapes that nothing drives keep their resting weights.
#[allow(clippy::too_many_arguments)]
pub fn transfer_morphs(
    source: &Asset,
    clip: &Clip,
    target: &Asset,
    span: (f32, f32),
    fps: Option<f64>,
    mirrored: bool,
    budget: &Budget,
    report: &mut Report,
) -> Result<Vec<Track>> {
    let is_of_shapes =
        |track: &&Track| matches!(track.target, Target::MorphWeights(_) | Target::Expression(_));
    let tracks: Vec<&Track> = clip.tracks.iter().filter(is_of_shapes).collect();
    if tracks.is_empty() {
        return Ok(Vec::new());
    }
    let routes = route(source, &tracks, target, mirrored, budget, report)?;
    if routes.is_empty() {
        return Ok(Vec::new());
    }
    let times = key_times(&tracks, span, fps, budget)?;

    let rest = target.rest_pose().morph_weights;
    let width: usize = routes.keys().map(|&node| rest[node].len()).sum();
    budget.check(Limit::Keys, (width as u64).saturating_mul(times.len() as u64))?;
    let mut values: Vec<Vec<f32>> = routes.keys().map(|&node| rest[node].repeat(times.len())).collect();
    let mut weights: Vec<Vec<f32>> = tracks.iter().map(|track| vec![0.0; track.width()]).collect();
    for (frame, &time) in times.iter().enumerate() {
        if frame % FRAMES_PER_CHECKPOINT == 0 {
            budget.checkpoint(STAGE, frame, times.len())?;
        }
        for (track, weights) in tracks.iter().zip(&mut weights) {
            track.sample(time, weights);
            if track.target.is_facial() {
                weights[0] = weights[0].clamp(0.0, 1.0);
            }
        }
        for ((&node, shapes), values) in routes.iter().zip(&mut values) {
            for (&morph, effects) in shapes {
                values[frame * rest[node].len() + morph] = mixed(effects, &weights);
            }
        }
    }
    let from_zero: Arc<[f32]> = times.iter().map(|time| time - span.0).collect();
    let track = |(&node, values)| Track::linear(Target::MorphWeights(node), from_zero.clone(), values);
    Ok(routes.keys().zip(values).map(track).collect())
}

/// The source's times at which the result has keys.
fn key_times(tracks: &[&Track], span: (f32, f32), fps: Option<f64>, budget: &Budget) -> Result<Vec<f32>> {
    let mut times = match fps {
        Some(fps) => timeline::resampled(span.0, span.1, fps, budget)?,
        None => timeline::key_times(tracks.iter().copied(), span, budget)?,
    };
    times.retain(|&time| time <= span.1);
    times.dedup_by_key(|time| *time - span.0);
    Ok(times)
}

/// Effects add up, but take a shape no further than full weight unless one of them does so alone.
fn mixed(effects: &BTreeMap<Effect, Vec<Feed>>, weights: &[Vec<f32>]) -> f32 {
    let (mut sum, mut least, mut most) = (0.0_f32, 0.0_f32, 1.0_f32);
    for feeds in effects.values() {
        let fed = feeds.iter().map(|feed| {
            let weight = weights[feed.track][feed.morph];
            feed.share * if feed.is_binary { f32::from(weight > 0.5) } else { weight }
        });
        let strongest = fed.max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
        (sum, least, most) = (sum + strongest, least.min(strongest), most.max(strongest));
    }
    sum.clamp(least, most)
}

/// What makes a mesh of the target a copy of one of the source's: its node's name and its list of shapes.
fn identity(asset: &Asset, node: NodeId, mesh: MeshId) -> (String, usize, &[String]) {
    (asset.node_label(node), asset.meshes[mesh].morph_count(), &asset.meshes[mesh].morph_names)
}

fn with_shapes(asset: &Asset) -> impl Iterator<Item = (NodeId, MeshId)> + '_ {
    let shown = asset.node_ids().filter_map(|node| Some((node, asset.nodes[node].mesh?)));
    shown.filter(|&(_, mesh)| asset.meshes[mesh].morph_count() > 0)
}

fn animated_shapes<'a>(track: &'a Track, rest: &'a [f32]) -> impl Iterator<Item = usize> + 'a {
    (0..rest.len()).filter(move |&morph| track.keys().any(|key| (key[morph] - rest[morph]).abs() > AT_REST))
}

fn route(
    source: &Asset,
    tracks: &[&Track],
    target: &Asset,
    mirrored: bool,
    budget: &Budget,
    report: &mut Report,
) -> Result<Routes> {
    let [own_controls, controls] = [source, target].map(Controls::of);
    let rest = source.rest_pose().morph_weights;
    // A copy of a source mesh follows that mesh alone, so a clip comes back unchanged on its own character.
    let mut originals: HashMap<_, Option<NodeId>> = HashMap::new();
    for (node, mesh) in with_shapes(source) {
        originals
            .entry(identity(source, node, mesh))
            .and_modify(|several| *several = None)
            .or_insert(Some(node));
    }
    let original = |node, mesh| originals.get(&identity(target, node, mesh)).copied().flatten();
    let faces: Vec<_> =
        with_shapes(target).map(|(node, mesh)| (node, &controls[mesh], original(node, mesh))).collect();

    let (mut routes, mut unmatched) = (Routes::new(), BTreeSet::new());
    for (index, track) in tracks.iter().enumerate() {
        budget.checkpoint(STAGE, index, tracks.len())?;
        if let Target::Expression(name) = &track.target {
            let is_used = track.values.iter().any(|&weight| weight > AT_REST);
            if is_used
                && !route_expression(index, &Request::named(name, mirrored), target, &controls, &mut routes)
            {
                unmatched.insert(name.clone());
            }
            continue;
        }
        let Some((from, mesh)) = track.target.node().and_then(|node| Some((node, source.nodes[node].mesh?)))
        else {
            continue;
        };
        for morph in animated_shapes(track, &rest[from]) {
            let request = own_controls[mesh].request(morph, mirrored);
            let ask = |question: &dyn Fn(&Controls<'_>, bool) -> Option<Mix>| -> Option<Vec<(NodeId, Mix)>> {
                let open = faces.iter().filter(|face| face.2.is_none_or(|original| original == from));
                let answers = open.filter_map(|face| Some((face.0, question(face.1, face.2.is_some())?)));
                Some(answers.collect::<Vec<_>>()).filter(|answers| !answers.is_empty())
            };
            let same = ask(&|face, is_copy| match is_copy {
                true if !mirrored => Some(vec![(morph, 1.0)]),
                _ => face.answer(&request).or(is_copy.then(|| vec![(morph, 1.0)])),
            });
            // A stand-in is used only where no mesh has the real thing.
            let answers = same.or_else(|| {
                let (meaning, amount) = request.meaning?;
                meaning.nearest().find_map(|nearest| ask(&|face, _| face.meaning(nearest, amount)))
            });
            if answers.is_none() {
                let name = source.meshes[mesh].morph_names.get(morph).filter(|name| !name.is_empty());
                unmatched.insert(
                    name.cloned().unwrap_or_else(|| format!("#{morph} of {}", source.node_label(from))),
                );
            }
            let effect =
                request.meaning.map_or(Effect::Named(request.spelling), |known| Effect::Known(known.0));
            for (node, mix) in answers.into_iter().flatten() {
                for (shape, share) in mix {
                    let feeds = routes.entry(node).or_default().entry(shape).or_default();
                    feeds.entry(effect.clone()).or_default().push(Feed {
                        track: index,
                        morph,
                        share,
                        is_binary: false,
                    });
                }
            }
        }
    }
    if !unmatched.is_empty() {
        let names = Vec::from_iter(unmatched).join(", ");
        report.add(
            SHAPES_UNMATCHED,
            format!("the character has no shape for these animated morph targets or expressions: {names}"),
        );
    }
    Ok(routes)
}

/// Leads an expression's track to the target's own expression of that name, or else to its shapes of that name or
/// meaning. Returns whether there is any.
fn route_expression(
    track: usize,
    request: &Request<'_>,
    target: &Asset,
    controls: &[Controls<'_>],
    routes: &mut Routes,
) -> bool {
    let bound = || target.expressions.iter().filter(|expression| !expression.shapes.is_empty());
    let own = bound().find(|own| request.name == Some(&own.name)).or_else(|| {
        bound().find(|own| request.spelling.is_some() && request.spelling == Spelling::of(&own.name))
    });
    let ask = |question: &dyn Fn(MeshId) -> Option<Mix>| {
        let answers = with_shapes(target).filter_map(|(node, mesh)| Some((node, question(mesh)?)));
        Some(answers.filter(|(_, mix)| !mix.is_empty()).collect::<Vec<_>>()).filter(|all| !all.is_empty())
    };
    let answers = ask(&|mesh| match own {
        Some(own) => {
            let shapes = own.shapes.iter().filter(|shape| shape.mesh == mesh);
            Some(shapes.map(|shape| (shape.morph, shape.weight)).collect())
        }
        None => controls[mesh].answer(request),
    });
    let stand_in =
        || request.meaning?.0.nearest().find_map(|near| ask(&|mesh| controls[mesh].meaning(near, 1.0)));
    let Some(answers) = answers.or_else(stand_in) else { return false };
    let is_binary = own.is_some_and(|own| own.is_binary);
    for (node, mix) in answers {
        for (shape, share) in mix {
            let effects = routes.entry(node).or_default().entry(shape).or_default();
            effects.entry(Effect::Expression(track)).or_default().push(Feed {
                track,
                morph: 0,
                share,
                is_binary,
            });
        }
    }
    true
}
