//! What a conversion did: the joints, how far the surface moved, and the cost at run time.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{Affine3A, DAffine3};
use rcsf_scene::{Asset, Budget, Code, Hierarchy, NodeId, NodeKind, Pose, Report, Result};
use serde::Serialize;

use super::frames::NewPose;
use super::worn::Upload;

const JOINTS_LOST: Code = Code::lost("joints-folded");
const JOINTS_ADDED: Code = Code::changed("joints-added");
const REST_RESTORED: Code = Code::changed("rest-pose-restored");
const REBOUND: Code = Code::changed("rest-pose-baked");

/// The surface is compared at this many moments, spread over the clips.
const MOMENTS: usize = 8;
/// A rest pose that moves no vertex by this many metres is not worth a word.
const NOTICED: f64 = 1e-3;
/// The names that a message gives before it only counts the rest.
const NAMED: usize = 6;

/// What became of a character's joints, surface and cost.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Conversion {
    /// The standard's name, unless only the weights changed.
    pub standard: Option<String>,
    /// The joints that both have.
    pub kept: Vec<KeptJoint>,
    /// The joints that only the input has.
    pub lost: Vec<LostJoint>,
    /// The joints that only the result has.
    pub added: Vec<String>,
    /// How far the vertices moved at rest, mostly by taking the standard's pose. `None` with no mesh.
    pub surface_at_rest: Option<SurfaceChange>,
    /// How far they are from where they were in the clips, at eight moments. `None` with no mesh or no clip.
    pub surface_in_clips: Option<SurfaceChange>,
    /// The input's cost.
    pub before: Cost,
    /// The result's.
    pub after: Cost,
    /// For Bento, what to tell the uploader.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upload: Option<Upload>,
}

/// A joint that a conversion kept.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct KeptJoint {
    /// Its name in the input.
    pub from: String,
    /// Its name in the result.
    pub to: String,
}

/// A joint that a conversion removed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LostJoint {
    /// Its name in the input.
    pub name: String,
    /// The joint of the result that has its weights, if it had any.
    pub folded_into: Option<String>,
}

/// Distances between the vertices of two surfaces, apart from a turn or a move of the whole.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SurfaceChange {
    /// Their mean, in metres.
    pub mean_m: f64,
    /// The largest.
    pub max_m: f64,
}

/// What a character costs at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// The joints to pose.
    pub joints: usize,
    /// The most joints that move one vertex.
    pub influences: usize,
    /// The size of all its clips' keys and their times.
    pub key_bytes: usize,
}

impl Cost {
    fn of(asset: &Asset) -> Self {
        let tracks = || asset.clips.iter().flat_map(|clip| &clip.tracks);
        let mut seen = HashSet::new();
        let times =
            tracks().filter(|track| seen.insert(Arc::as_ptr(&track.times))).map(|track| track.times.len());
        let lists = asset.meshes.iter().flat_map(|mesh| mesh.distinct_vertices());
        Self {
            joints: asset.joint_flags().into_iter().filter(|&is_joint| is_joint).count(),
            influences: lists.map(|list| list.most_influences()).max().unwrap_or(0),
            key_bytes: size_of::<f32>()
                * times.chain(tracks().map(|track| track.values.len())).sum::<usize>(),
        }
    }
}

/// Names for a message.
pub fn listed(names: &[String]) -> String {
    let named: Vec<String> = names.iter().take(NAMED).map(|name| format!("{name:?}")).collect();
    let more =
        names.len().checked_sub(NAMED).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
    named.join(", ") + &more.unwrap_or_default()
}

/// An Asset, and what edits have made of it. Ids are the same in both.
pub(super) struct Change<'a> {
    pub before: &'a Asset,
    pub after: &'a Asset,
    /// What the whole scene was moved by.
    pub world: Affine3A,
    /// For each node before, the one that now shows its mesh, and the one that has its weights if it is gone and had any.
    pub shown: &'a [NodeId],
    pub heirs: &'a [Option<NodeId>],
    /// For each node before, its matrix in the new world, where the surface at rest is to be that of the bind pose.
    pub bound: Option<&'a [DAffine3]>,
}

impl Change<'_> {
    pub fn measure(&self, standard: Option<&str>, budget: &Budget) -> Result<Conversion> {
        let Self { before, after, .. } = *self;
        let (was_joint, is_joint) = (before.joint_flags(), after.joint_flags());
        let was_joint = |node: NodeId| was_joint.get(node.0) == Some(&true);
        let is_old = |node: &NodeId| node.0 < before.nodes.len();
        let joints = || after.node_ids().filter(|&node| is_joint[node]);
        let kept = joints()
            .filter(is_old)
            .map(|node| KeptJoint { from: before.node_label(node), to: after.node_label(node) });
        let lost =
            before.node_ids().filter(|&node| was_joint(node) && after.nodes[node].kind == NodeKind::Retired);
        let lost = lost.map(|node| LostJoint {
            name: before.node_label(node),
            folded_into: self.heirs[node].map(|heir| after.node_label(heir)),
        });

        let moments = (0..MOMENTS).filter(|_| !before.clips.is_empty()).map(|moment| {
            let place = (moment as f32 + 0.5) / MOMENTS as f32 * before.clips.len() as f32;
            let (clip, (start, end)) = (place as usize, before.clips[place as usize].span());
            // With many clips the moments could all fall on their first keys, so each is another way through its own.
            let time = start + (end - start) * (moment as f32 + 0.5) / MOMENTS as f32;
            [before, after].map(|asset| asset.pose_at(&asset.clips[clip], time))
        });
        Ok(Conversion {
            standard: standard.map(String::from),
            kept: kept.collect(),
            lost: lost.collect(),
            added: joints().filter(|node| !is_old(node)).map(|node| after.node_label(node)).collect(),
            surface_at_rest: self.surface(
                std::iter::once([before, after].map(Asset::rest_pose)),
                self.bound,
                budget,
            )?,
            surface_in_clips: self.surface(moments, None, budget)?,
            before: Cost::of(before),
            after: Cost::of(after),
            upload: None,
        })
    }

    fn surface(
        &self,
        poses: impl Iterator<Item = [Pose; 2]>,
        bound: Option<&[DAffine3]>,
        budget: &Budget,
    ) -> Result<Option<SurfaceChange>> {
        let assets = [self.before, self.after];
        let hierarchies = [Hierarchy::new(&self.before.nodes)?, Hierarchy::new(&self.after.nodes)?];
        let (mut sum, mut count, mut max_m) = (0.0, 0, 0.0f64);
        for (moment, poses) in poses.enumerate() {
            let mut worlds = [0, 1].map(|side| hierarchies[side].world(&poses[side].locals));
            if let Some(bound) = bound {
                let back = self.world.as_daffine3().inverse();
                worlds[0] = bound.iter().map(|&matrix| back * matrix).collect();
            }
            for node in self.before.node_ids() {
                let nodes = [node, self.shown[node]];
                let [Some(old), Some(new)] = [0, 1]
                    .map(|side| assets[side].nodes[nodes[side]].mesh.map(|mesh| &assets[side].meshes[mesh]))
                else {
                    continue;
                };
                budget.checkpoint("measuring", moment, MOMENTS)?;
                for lists in old.distinct_vertices().zip(new.distinct_vertices()).map(<[_; 2]>::from) {
                    let [a, b] = [0, 1].map(|side| {
                        assets[side].deform(
                            nodes[side],
                            lists[side],
                            &worlds[side],
                            &poses[side].morph_weights[nodes[side]],
                        )
                    });
                    for gap in a
                        .positions
                        .iter()
                        .zip(&b.positions)
                        .map(|(&a, &b)| f64::from(self.world.transform_point3(a).distance(b)))
                    {
                        (sum, count, max_m) = (sum + gap, count + 1, max_m.max(gap));
                    }
                }
            }
        }
        Ok((count > 0).then(|| SurfaceChange { mean_m: sum / f64::from(count), max_m }))
    }
}

impl Conversion {
    /// Counts the joints and the cost again, after later steps have changed the result.
    #[doc(hidden)]
    pub fn recount(&mut self, result: &Asset) {
        let labels: HashSet<&str> = result.nodes.iter().map(|node| node.name.as_str()).collect();
        let is_gone =
            |joint: &mut KeptJoint| !joint.to.starts_with('#') && !labels.contains(joint.to.as_str());
        self.lost.extend(
            self.kept.extract_if(.., is_gone).map(|joint| LostJoint { name: joint.from, folded_into: None }),
        );
        self.after = Cost::of(result);
    }

    pub(super) fn add_findings(&self, pose: NewPose, report: &mut Report) {
        let folded: Vec<String> = self
            .lost
            .iter()
            .filter(|joint| joint.folded_into.is_some())
            .map(|joint| joint.name.clone())
            .collect();
        if !folded.is_empty() {
            report.add(
                JOINTS_LOST,
                format!(
                    "joints that moved the skin are gone, and their neighbours have their weights: {}",
                    listed(&folded)
                ),
            );
        }
        if !self.added.is_empty() {
            report.add(
                JOINTS_ADDED,
                format!("joints that it lacked were placed by their neighbours: {}", listed(&self.added)),
            );
        }
        if let Some(change) = self.surface_at_rest.filter(|change| change.max_m > NOTICED) {
            let moved = format!("which moved vertices by up to {:.3} m", change.max_m);
            match pose {
                NewPose::Standard => report.add(
                    REBOUND,
                    format!("it was put into the standard's rest pose and bound there, {moved}"),
                ),
                NewPose::Modelled => report.add(
                    REST_RESTORED,
                    format!(
                        "it rested in a moment of some motion, and now rests as it was modelled, {moved}"
                    ),
                ),
                NewPose::AsItWas => {}
            }
        }
    }
}
