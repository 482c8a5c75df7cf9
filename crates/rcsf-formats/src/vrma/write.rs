//! An Asset on VRM's skeleton as an animation: its humanoid bones with the world's axes, and nodes for its face.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use glam::DQuat;
use rcsf_scene::{
    Asset, Budget, Clip, Code, Error, ErrorKind, Hemisphere, Limit, LookAt, Node, NodeId, Report, Result,
    Target, Track, Transform, rotation_angle,
};
use serde_json::{Value, json};

use super::face::Unmixer;
use super::{EXTENSION, STANDARD};
use crate::export::{Folded, SAME_PLACE};
use crate::files::Writing;
use crate::job::{Note, Notes};
use crate::{OutputFile, gltf};

const NOT_HELD: Code = Code::lost("animation-not-held");
const SHIFTS: Note = Note(NOT_HELD, "the format moves only the hips, so these stay in their places");
const EYE_TURNS: Note =
    Note(NOT_HELD, "one gaze within the avatar's look-at ranges cannot turn its eyes as in");

/// The left one first.
const EYES: [&str; 2] = ["leftEye", "rightEye"];
/// Radians by which an eye may miss unreported: half a degree.
const EYE_MISS: f64 = 0.0087;
/// Metres by which a bone may shift unreported.
const UNSEEN: f64 = 1e-4;

pub(crate) fn write(asset: &Asset, writing: Writing<'_>) -> Result<Vec<OutputFile>> {
    let table = asset.declared_map.as_ref().filter(|table| table.standard == STANDARD).ok_or_else(|| {
        Error::new(
            ErrorKind::Unsupported,
            "only a clip on VRM 1.0's skeleton can be written as a VRM animation",
        )
        .with_remedy("Convert it with --to vrm")
    })?;
    if asset.clips.iter().all(|clip| clip.tracks.is_empty()) {
        return Err(Error::new(ErrorKind::NoMotion, "a VRM animation needs a clip, and the input has none")
            .with_remedy("Retarget a motion onto it, or end the output's name with .vrm"));
    }
    let hierarchy = asset.check(writing.budget)?;
    let bone_of: HashMap<NodeId, &str> =
        table.joints.iter().map(|(name, node)| (*node, name.as_str())).collect();
    let folded = Folded::of_nodes(asset, &hierarchy, |node| bone_of.contains_key(&node));
    let bones = folded.joints.iter().filter_map(|joint| bone_of.get(&joint.node?).copied()).collect();
    let mut lifted = asset.clone();
    // What lifting finds amiss concerns the avatar, which is not written.
    gltf::lift_avatar(&mut lifted, writing.budget, &mut Report::default())?;

    let mut file = File {
        folded: &folded,
        bones,
        look_at: lifted.avatar.and_then(|avatar| avatar.look_at),
        asset: Asset::default(),
        json: json!({ "specVersion": "1.0" }),
        nodes: Vec::new(),
        carriers: HashMap::new(),
        notes: Notes::default(),
    };
    file.add_bones();
    let mut key_count = 0;
    for (index, clip) in asset.clips.iter().enumerate() {
        let label = if clip.name.is_empty() { format!("clip {index}") } else { clip.name.clone() };
        let tracks = file.tracks(clip, &label, writing.budget)?;
        key_count += tracks.iter().map(|track| track.times.len() as u64).sum::<u64>();
        writing.budget.check(Limit::Keys, key_count)?;
        file.asset.clips.push(Clip { name: clip.name.clone(), tracks, ..Clip::default() });
    }
    file.notes.add_to(writing.report);
    file.asset.extra.insert("extensions".to_owned(), json!({ EXTENSION: file.json }));
    gltf::write_glb(&file.asset, writing)
}

struct File<'a> {
    folded: &'a Folded<'a>,
    /// Each joint's humanoid name.
    bones: Vec<&'a str>,
    look_at: Option<LookAt>,
    asset: Asset,
    /// The extension.
    json: Value,
    /// Each joint's node. An eye has none.
    nodes: Vec<Option<NodeId>>,
    /// The node of each expression so far, and under `None` that of the gaze.
    carriers: HashMap<Option<String>, NodeId>,
    notes: Notes,
}

impl File<'_> {
    fn add_bones(&mut self) {
        for (index, (joint, &bone)) in self.folded.joints.iter().zip(&self.bones).enumerate() {
            let name =
                Some(self.folded.name(index)).filter(|name| !name.is_empty()).unwrap_or(bone).to_owned();
            let node = Node { name, rest: Transform::from_translation(joint.offset), ..Node::default() };
            let parent = joint.parent.and_then(|parent| self.nodes[parent]);
            let node = (!EYES.contains(&bone)).then(|| self.asset.add_node(node, parent));
            if let Some(node) = node {
                self.json["humanoid"]["humanBones"][bone] = json!({ "node": node.0 });
            }
            self.nodes.push(node);
        }
    }

    fn tracks(&mut self, clip: &Clip, label: &str, budget: &Budget) -> Result<Vec<Track>> {
        let (folded, mut unmixer) = (self.folded, Unmixer::new(self.folded.asset, clip));
        let frames = folded.frames(clip, budget)?;
        budget.check(Limit::Keys, frames.count as u64 * unmixer.width() as u64)?;
        let hips = self.bones.iter().position(|&bone| bone == "hips");
        let (mut rotations, mut places) = (vec![Vec::new(); self.bones.len()], Vec::new());
        let activities = folded.survey(clip, &frames, budget, |locals, pose| {
            rotations.iter_mut().zip(locals).for_each(|(keys, local)| keys.push(local.rotation));
            places.extend(hips.iter().flat_map(|&hips| locals[hips].position.as_vec3().to_array()));
            unmixer.push(pose);
        })?;
        let times: Arc<[f32]> =
            (0..frames.count).map(|frame| (frames.start + frame as f64 / frames.rate) as f32).collect();
        let track = |target, values| Track::linear(target, times.clone(), values);

        // A bone with no track is left to the player, so a clip for one arm stays one.
        let keyed: HashSet<NodeId> = clip.tracks.iter().filter_map(|track| track.target.node()).collect();
        let (mut tracks, mut eyes) = (Vec::new(), Vec::new());
        for (index, (joint, activity)) in folded.joints.iter().zip(&activities).enumerate() {
            let is_keyed = joint.node.is_some_and(|node| keyed.contains(&node));
            let shift = activity.travel.max(activity.start.distance(joint.offset));
            let Some(node) = self.nodes[index] else {
                eyes.extend(activity.turns.then(|| (self.bones[index] == EYES[0], &rotations[index][..])));
                continue;
            };
            if activity.turns || is_keyed {
                tracks.push(track(Target::Rotation(node), keys(&rotations[index])));
            }
            if hips == Some(index) && (shift > SAME_PLACE || is_keyed) {
                tracks.push(track(Target::Translation(node), std::mem::take(&mut places)));
            } else if shift > UNSEEN {
                self.notes.add(SHIFTS, self.bones[index]);
            }
        }

        // A clip's own expressions and gaze come before those that its morph targets and eyes suggest.
        let mut expressions = unmixer.finish(&mut self.notes);
        let gaze = self.gaze(&eyes, &mut expressions, label).map(|gaze| track(Target::Gaze, keys(&gaze)));
        let found = expressions.into_iter().map(|(name, weights)| track(Target::Expression(name), weights));
        let own = clip.tracks.iter().filter(|track| track.target.is_facial()).cloned();
        let mut carried = HashSet::new();
        let facial = own.chain(found).chain(gaze).map(|track| self.on_carrier(track));
        tracks.extend(facial.filter(|track| carried.insert(track.target.node())));

        let is_of_face =
            |track: &Track| track.target.is_facial() || matches!(track.target, Target::MorphWeights(_));
        folded.note_losses(clip.tracks.iter().filter(|track| !is_of_face(track)), &mut self.notes);
        Ok(tracks)
    }

    /// The gaze in each frame: from the eyes that turn, or else from the expressions that look, which it takes.
    fn gaze(
        &mut self,
        eyes: &[(bool, &[DQuat])],
        expressions: &mut BTreeMap<String, Vec<f32>>,
        label: &str,
    ) -> Option<Vec<DQuat>> {
        let look_at = LookAt::or_usual(self.look_at.as_ref(), eyes.is_empty());
        let Some((first, last)) = eyes.first().zip(eyes.last()) else {
            let curves = LookAt::EXPRESSIONS.map(|name| expressions.remove(name).unwrap_or_default());
            let weights = |frame| {
                curves.each_ref().map(|curve| curve.get(frame).map_or(0.0, |&weight| f64::from(weight)))
            };
            let count = curves.iter().map(Vec::len).max().filter(|&count| count > 0)?;
            return Some((0..count).map(|frame| look_at.gaze_of_weights(weights(frame))).collect());
        };
        let of_eye =
            |&(is_left, turns): &(bool, &[DQuat]), frame: usize| look_at.gaze_of_eye(turns[frame], is_left);
        let gaze: Vec<DQuat> =
            (0..first.1.len()).map(|frame| of_eye(first, frame).slerp(of_eye(last, frame), 0.5)).collect();
        let misses = |&(is_left, turns): &(bool, &[DQuat])| {
            gaze.iter()
                .zip(turns)
                .any(|(&gaze, &turn)| rotation_angle(look_at.eye_turn(gaze, is_left), turn) > EYE_MISS)
        };
        if eyes.iter().any(misses) {
            self.notes.add(EYE_TURNS, label);
        }
        Some(gaze)
    }

    /// An expression as its node's X, or the gaze as its node's rotation.
    fn on_carrier(&mut self, track: Track) -> Track {
        let name = if let Target::Expression(name) = &track.target { Some(name.clone()) } else { None };
        let node = *self.carriers.entry(name.clone()).or_insert_with(|| {
            let label = name.as_deref().unwrap_or("lookAt");
            let node = self.asset.add_node(Node { name: label.to_owned(), ..Node::default() }, None);
            let table = match &name {
                Some(name) if gltf::is_preset(name) => &mut self.json["expressions"]["preset"],
                Some(_) => &mut self.json["expressions"]["custom"],
                None => &mut self.json,
            };
            table[label] = json!({ "node": node.0 });
            node
        });
        if name.is_none() {
            return Track { target: Target::Rotation(node), ..track };
        }
        let values = track.values.iter().flat_map(|&weight| [weight, 0.0, 0.0]).collect();
        Track { target: Target::Translation(node), values, ..track }
    }
}

/// A rotation track's numbers, each key in the hemisphere of the one before it.
fn keys(rotations: &[DQuat]) -> Vec<f32> {
    let continuous = rotations.iter().scan(DQuat::IDENTITY, |last, &next| {
        *last = next.beside(*last);
        Some(last.as_quat().to_array())
    });
    continuous.flatten().collect()
}
