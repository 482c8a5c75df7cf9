//! A skeleton with its rest rotations and scales folded away: at rest, every joint has the world's axes.

use glam::{DAffine3, DQuat, DVec3};
use rcsf_scene::{
    Asset, Budget, Clip, Code, Error, Hierarchy, NodeId, NodeKind, Pose, Result, Target, Track,
    rotation_angle,
};

use super::{Frames, Skeleton};
use crate::job::{Note, Notes};

const NOT_HELD: Code = Code::lost("animation-not-held");
const SCALES: Note = Note(NOT_HELD, "the format holds no scale, so these keep their size");
const OTHER_NODES: Note = Note(NOT_HELD, "the format holds no animation of these nodes");
const FACES: Note = Note(NOT_HELD, "the format holds no animation of");

/// Metres within which two places are one. Ten such errors along a chain stay under 0.1 mm.
pub(crate) const SAME_PLACE: f64 = 1e-5;
/// In any unit, well within the numbers that readers take.
const FARTHEST: f64 = 1e11;
/// Radians within which a joint has not turned, which is above the noise of keys in single precision.
const SAME_TURN: f64 = 2e-6;
/// A scale that stays this near its resting one is not animated.
const SAME_SCALE: f64 = 1e-4;
/// The share of its parent's length that a last bone gets, if nothing tells its own.
const LAST_BONE: f64 = 0.5;

/// A joint's state in its parent, or a top joint's in the world.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Local {
    pub position: DVec3,
    pub rotation: DQuat,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FoldedJoint {
    /// `None` for a root that was added at the origin.
    pub node: Option<NodeId>,
    /// The index of an earlier joint.
    pub parent: Option<usize>,
    /// From its parent at rest, or a top joint's from the origin.
    pub offset: DVec3,
}

/// What a joint does in a clip.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Activity {
    /// Its position in the first frame.
    pub start: DVec3,
    /// The farthest that it gets from there.
    pub travel: f64,
    pub turns: bool,
}

pub(crate) struct Folded<'a> {
    pub asset: &'a Asset,
    hierarchy: &'a Hierarchy,
    /// Depth first.
    pub joints: Vec<FoldedJoint>,
    /// Each node's world matrix at rest, and the inverse of its world rotation.
    rest: Vec<(DAffine3, DQuat)>,
}

impl<'a> Folded<'a> {
    /// The whole skeleton as one tree. Several top joints go under an added root.
    pub fn rooted(asset: &'a Asset, hierarchy: &'a Hierarchy) -> Result<Self> {
        let Skeleton { nodes, parents, .. } = Skeleton::of(asset, hierarchy)?;
        let root = (parents.iter().filter(|parent| parent.is_none()).count() > 1).then_some(0);
        let shift = usize::from(root.is_some());
        let own = (nodes.into_iter().zip(parents))
            .map(|(node, parent)| (Some(node), parent.map(|parent| parent + shift).or(root)));
        Ok(Self::new(asset, hierarchy, root.map(|_| (None, None)).into_iter().chain(own)))
    }

    /// Some nodes alone, each under the nearest of them that is above it.
    pub fn of_nodes(asset: &'a Asset, hierarchy: &'a Hierarchy, is_wanted: impl Fn(NodeId) -> bool) -> Self {
        let (mut joints, mut nearest) = (Vec::new(), vec![None; asset.nodes.len()]);
        for &node in hierarchy.order() {
            nearest[node] = hierarchy.parent(node).and_then(|parent| nearest[parent]);
            if is_wanted(node) {
                joints.push((Some(node), nearest[node].replace(joints.len())));
            }
        }
        Self::new(asset, hierarchy, joints.into_iter())
    }

    fn new(
        asset: &'a Asset,
        hierarchy: &'a Hierarchy,
        joints: impl Iterator<Item = (Option<NodeId>, Option<usize>)>,
    ) -> Self {
        let pose = asset.rest_pose();
        let inverses = hierarchy.placements(&pose.locals).into_iter().map(|at| at.rotation.conjugate());
        let rest = hierarchy.world(&pose.locals).into_iter().zip(inverses).collect();
        let joints = joints.map(|(node, parent)| FoldedJoint { node, parent, offset: DVec3::ZERO }).collect();
        let mut folded = Self { asset, hierarchy, joints, rest };
        let locals = folded.locals(&pose);
        folded.joints.iter_mut().zip(locals).for_each(|(joint, local)| joint.offset = local.position);
        folded
    }

    /// Empty for an added root.
    pub fn name(&self, joint: usize) -> &'a str {
        self.joints[joint].node.map_or("", |node| &self.asset.nodes[node].name)
    }

    /// For each joint, its children.
    pub fn children(&self) -> Vec<Vec<usize>> {
        let mut children = vec![Vec::new(); self.joints.len()];
        for (index, joint) in self.joints.iter().enumerate() {
            joint.parent.into_iter().for_each(|parent| children[parent].push(index));
        }
        children
    }

    /// Whether a joint only marks where its parent's bone ends.
    pub fn is_end_site(&self, joint: usize) -> bool {
        let is_last = self.joints.get(joint + 1).is_none_or(|next| next.parent != Some(joint));
        let FoldedJoint { node, parent, .. } = self.joints[joint];
        is_last
            && parent.is_some()
            && node.is_some_and(|node| self.asset.nodes[node].kind == NodeKind::EndSite)
    }

    /// Each joint's state in a pose. Places are exact under any scale.
    fn locals(&self, pose: &Pose) -> Vec<Local> {
        let (matrices, placements) =
            (self.hierarchy.world(&pose.locals), self.hierarchy.placements(&pose.locals));
        let world = |joint: &FoldedJoint| {
            joint.node.map_or(Local::default(), |node| Local {
                position: matrices[node].translation,
                rotation: (placements[node].rotation * self.rest[node].1).normalize(),
            })
        };
        let local = |joint: &FoldedJoint| {
            let (own, parent) = (world(joint), joint.parent.map(|parent| world(&self.joints[parent])));
            let Local { position, rotation } = parent.unwrap_or_default();
            let back = rotation.conjugate();
            Local { position: back * (own.position - position), rotation: back * own.rotation }
        };
        self.joints.iter().map(local).collect()
    }

    /// The frames in which a clip is written.
    pub fn frames(&self, clip: &Clip, budget: &Budget) -> Result<Frames> {
        Frames::of(clip, 4 * self.asset.nodes.len(), budget)
    }

    /// Calls `each` with every frame's joints and pose.
    pub fn play(
        &self,
        clip: &Clip,
        frames: &Frames,
        budget: &Budget,
        mut each: impl FnMut(&[Local], &Pose),
    ) -> Result<()> {
        frames.play(self.asset, clip, budget, |_, pose| {
            let locals = self.locals(pose);
            if !locals.iter().all(|local| local.position.length() < FARTHEST && local.rotation.is_finite()) {
                return Err(Error::corrupt("its joints lie too far away to be written"));
            }
            each(&locals, pose);
            Ok(())
        })
    }

    /// Plays a clip to see what each joint does, and shows each frame to `each`.
    pub fn survey(
        &self,
        clip: &Clip,
        frames: &Frames,
        budget: &Budget,
        mut each: impl FnMut(&[Local], &Pose),
    ) -> Result<Vec<Activity>> {
        let mut activities = Vec::new();
        self.play(clip, frames, budget, |locals, pose| {
            if activities.is_empty() {
                activities
                    .extend(locals.iter().map(|at| Activity { start: at.position, ..Activity::default() }));
            }
            for (activity, local) in activities.iter_mut().zip(locals) {
                activity.travel = activity.travel.max(activity.start.distance(local.position));
                activity.turns =
                    activity.turns || rotation_angle(DQuat::IDENTITY, local.rotation) > SAME_TURN;
            }
            each(locals, pose);
        })?;
        Ok(activities)
    }

    /// For each joint, the way to the end of its bone if it were the last: as its file states, or through the flesh
    /// that it carries, or onwards from its parent but not below the lowest joint. A way that is too long
    /// to be read back counts as unknown.
    pub fn tips(&self, up: DVec3) -> Vec<DVec3> {
        let flesh = flesh_centres(self.asset);
        let height = |node: NodeId| self.rest[node].0.translation.dot(up);
        let floor = self.joints.iter().filter_map(|joint| joint.node).map(height).fold(0.0, f64::min);
        let tip = |joint: &FoldedJoint| {
            let node = joint.node?;
            let stated = self.asset.nodes[node].bone.as_ref().and_then(|bone| bone.length);
            let known = stated.map(|length| DVec3::Y * length).or(flesh[node].map(|centre| 2.0 * centre));
            let onwards = LAST_BONE * joint.parent.map_or(DVec3::ZERO, |_| joint.offset);
            let onwards = onwards + up * (floor - height(node) - onwards.dot(up)).max(0.0);
            let tip = known.map(|local| self.rest[node].0.transform_vector3(local));
            Some(tip.filter(|tip| tip.length() < FARTHEST).unwrap_or(onwards))
        };
        self.joints.iter().map(|joint| tip(joint).unwrap_or_default()).collect()
    }

    /// Names what these tracks do that no rotation or position of a joint can show.
    pub fn note_losses<'t>(&self, tracks: impl IntoIterator<Item = &'t Track>, notes: &mut Notes) {
        let is_held = self.hierarchy.with_ancestors(self.joints.iter().filter_map(|joint| joint.node));
        for track in tracks {
            let leaves_rest = |node: NodeId| {
                let rest = self.asset.nodes[node].rest;
                track.times.iter().any(|&time| {
                    let mut now = rest;
                    track.apply(time, &mut now);
                    !now.to_affine()
                        .abs_diff_eq(rest.to_affine(), SAME_SCALE * rest.scale.abs().max_element())
                })
            };
            match (&track.target, track.target.node()) {
                (Target::MorphWeights(_), _) => notes.add(FACES, "morph targets"),
                (Target::Expression(_), _) => notes.add(FACES, "expressions"),
                (Target::Gaze, _) => notes.add(FACES, "the gaze"),
                (_, None) => notes.add(FACES, "materials or other properties"),
                (_, Some(node)) if !is_held[node] && leaves_rest(node) => {
                    notes.add(OTHER_NODES, self.asset.node_label(node));
                }
                (&Target::Scale(node), _) if leaves_rest(node) => {
                    notes.add(SCALES, self.asset.node_label(node))
                }
                _ => {}
            }
        }
    }
}

/// For each node, the middle of the vertices that it moves, in its own space.
fn flesh_centres(asset: &Asset) -> Vec<Option<DVec3>> {
    let mut sums = vec![(DVec3::ZERO, 0.0); asset.nodes.len()];
    let mut is_counted = vec![false; asset.meshes.len()];
    let skinned = asset.nodes.iter().filter_map(|node| node.mesh.zip(node.skin));
    for (mesh, skin) in skinned.filter(|&(mesh, _)| !std::mem::replace(&mut is_counted[mesh], true)) {
        let skin = &asset.skins[skin];
        for vertices in asset.meshes[mesh].distinct_vertices() {
            for (vertex, position) in vertices.positions.iter().enumerate() {
                for (slot, weight) in vertices.influences_of(vertex).filter(|&(_, weight)| weight > 0.0) {
                    let (sum, total) = &mut sums[skin.joints[slot]];
                    *sum +=
                        f64::from(weight) * skin.inverse_binds[slot].transform_point3(position.as_dvec3());
                    *total += f64::from(weight);
                }
            }
        }
    }
    sums.into_iter().map(|(sum, total)| (total > 0.0).then(|| sum / total)).collect()
}
