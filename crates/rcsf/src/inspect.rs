//! What a file holds, and which of its nodes is which joint.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rcsf_formats::Format;
use rcsf_humanoid::{Evidence, Humanoid, JointMap, LimbKind, RestKind};
use rcsf_scene::{Axis, Budget, NodeKind, Report, Result};
use rcsf_skeleton::{Joint, Side};
use serde::Serialize;

use crate::Asset;

/// The result of [`inspect`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// The path or name that it was loaded under.
    pub file: String,
    /// `None` for the built-in body.
    pub format: Option<Format>,
    /// How much of each thing it holds.
    pub contents: Contents,
    /// Its clips, in order.
    pub clips: Vec<ClipSummary>,
    /// Its unit and up axis.
    pub space: SpaceSummary,
    /// Whether it holds a humanoid, or a lone hand.
    pub humanoid: bool,
    /// If it is only one or two hands, their sides. Empty for a whole body.
    pub hands: Vec<Side>,
    /// If not, what is missing.
    pub refusal: Option<String>,
    /// The known rig that it is, such as `mixamo`.
    pub family: Option<&'static str>,
    /// How a whole body rests.
    pub pose: Option<PoseSummary>,
    /// The node of each RCSF joint that it has.
    pub joints: BTreeMap<Joint, JointMatch>,
    /// Joints with no RCSF role, such as a root, hair or IK targets.
    pub auxiliary: Vec<String>,
    /// What was assumed and lost in reading and identifying it.
    #[serde(flatten)]
    pub report: Report,
    /// The corrections that it was loaded with.
    #[serde(skip)]
    pub(crate) map: JointMap,
    #[serde(skip)]
    pub(crate) inputs: Vec<PathBuf>,
}

/// Counts of what a file holds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Contents {
    /// Of any kind.
    pub nodes: usize,
    /// Those of the nodes that are joints, without a BVH's end sites.
    pub joints: usize,
    /// Each counts once, however many nodes show it.
    pub meshes: usize,
    /// Of all meshes.
    pub vertices: usize,
    /// Of all meshes, without points and lines.
    pub triangles: usize,
    /// Summed over the meshes.
    pub morph_targets: usize,
    /// Used or not.
    pub materials: usize,
    /// Those of all textures.
    pub images: usize,
}

/// One clip.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClipSummary {
    /// Its name, or `#INDEX`.
    pub name: String,
    /// From its first key to its last.
    pub seconds: f64,
    /// Keys in its longest track.
    pub frames: usize,
}

/// The space that a file was written in.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SpaceSummary {
    /// Metres in one of its units.
    pub unit_m: f64,
    /// Whether the file or the user stated that. If not, it was inferred.
    pub unit_declared: bool,
    /// Its axis that points up.
    pub up: Axis,
    /// Whether the file or the user stated that.
    pub up_declared: bool,
}

/// How a humanoid rests.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PoseSummary {
    /// The kind of pose.
    pub kind: RestKind,
    /// Degrees that the upper arms point below level.
    pub arm_droop_deg: f64,
    /// The axis that it faces, once the file is +Y up.
    pub facing: Axis,
    /// Thigh plus shin, in metres.
    pub leg_length_m: f64,
}

/// The node that is taken for a joint.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct JointMatch {
    /// Its name, or `#INDEX` if it has none.
    pub node: String,
    /// Its place among the file's nodes.
    pub index: usize,
    /// From 0 to 1. At one half, another reading is just as likely.
    pub confidence: f64,
    /// The reasons, strongest first.
    pub evidence: Vec<Evidence>,
    /// A label that a joint map would take to mean this node and no namesake.
    #[serde(skip)]
    pub(crate) unique_label: String,
}

/// Describes an asset. One with no humanoid is described too.
///
/// ```
/// let found = rcsf::inspect(&rcsf::Asset::mannequin(), &rcsf::Budget::default()).unwrap();
/// assert!(found.humanoid);
/// assert_eq!(found.joints[&"LeftHand".parse().unwrap()].node, "LeftHand");
/// ```
pub fn inspect(asset: &Asset, budget: &Budget) -> Result<Inspection> {
    let budget = &budget.timed();
    let (scene, found) = (&asset.scene, &asset.identified(budget)?.humanoid);
    let body = found.as_ref().ok();
    let flags = scene.joint_flags();
    let joints =
        || scene.node_ids().filter(|&node| flags[node] && scene.nodes[node].kind != NodeKind::EndSite);
    let primitives = scene.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let contents = Contents {
        nodes: scene.nodes.len(),
        joints: joints().count(),
        meshes: scene.meshes.len(),
        vertices: scene
            .meshes
            .iter()
            .flat_map(|mesh| mesh.distinct_vertices())
            .map(|list| list.positions.len())
            .sum(),
        triangles: primitives.map(|primitive| primitive.triangles().size_hint().0).sum(),
        morph_targets: scene.meshes.iter().map(|mesh| mesh.morph_count()).sum(),
        materials: scene.materials.len(),
        images: scene.images.len(),
    };
    let space = SpaceSummary {
        unit_m: scene.space.unit.unwrap_or(1.0),
        unit_declared: asset.declared.unit.is_some(),
        up: scene.space.up.unwrap_or(Axis::Y),
        up_declared: asset.declared.up.is_some(),
    };
    let auxiliary = joints().filter(|&node| body.is_some_and(|body| body.role(node).is_none()));
    Ok(Inspection {
        file: asset.name.clone(),
        format: asset.format,
        contents,
        clips: asset.clip_summaries(),
        space,
        humanoid: body.is_some(),
        hands: body.filter(|body| !body.is_whole()).map(Humanoid::hands).unwrap_or_default(),
        refusal: found.as_ref().err().map(|refusal| refusal.cause().to_owned()),
        family: body.and_then(|body| family(asset, body)),
        pose: body.filter(|body| body.is_whole()).map(pose_summary),
        joints: body.map(|body| joint_matches(scene, body)).unwrap_or_default(),
        auxiliary: auxiliary.map(|node| scene.node_label(node)).collect(),
        report: asset.full_report(budget)?,
        map: asset.map.clone(),
        inputs: asset.inputs.clone(),
    })
}

impl Asset {
    pub(crate) fn clip_summaries(&self) -> Vec<ClipSummary> {
        let clips = self.scene.clips.iter().zip(self.clip_names());
        clips
            .map(|(clip, name)| ClipSummary {
                name,
                seconds: clip.duration().into(),
                frames: clip.frame_count(),
            })
            .collect()
    }
}

/// The known rigs' names are matched loosely, which does not tell Unity's from VRM's. A standard's own spelling does.
fn family(asset: &Asset, body: &Humanoid) -> Option<&'static str> {
    let spelt =
        crate::Standard::of_body(asset, body).and_then(|table| rcsf_skeleton::KnownRig::named(&table.name));
    spelt.map(|rig| rig.name).or(body.family())
}

fn rounded(number: f64, places: i32) -> f64 {
    (number * 10f64.powi(places)).round() / 10f64.powi(places) + 0.0
}

fn pose_summary(body: &Humanoid) -> PoseSummary {
    PoseSummary {
        kind: body.rest_pose().kind,
        arm_droop_deg: rounded(body.rest_pose().arm_droop, 1),
        facing: body.facing(),
        leg_length_m: rounded(body.limb_length(LimbKind::Leg), 4),
    }
}

fn joint_matches(scene: &rcsf_scene::Asset, body: &Humanoid) -> BTreeMap<Joint, JointMatch> {
    let find = JointMap::finder(scene);
    let matches = body.joints().map(|(joint, found)| {
        let (node, index) = (scene.node_label(found.node), found.node.0);
        let unique_label =
            if find(&node).is_ok_and(|same| same == found.node) { node.clone() } else { format!("#{index}") };
        (
            joint,
            JointMatch {
                node,
                index,
                confidence: rounded(found.confidence, 2),
                evidence: found.evidence.clone(),
                unique_label,
            },
        )
    });
    matches.collect()
}
