//! All that is drawn of one subject: its flesh, its stick figure, or both.

use glam::{DAffine3, DVec3, Vec3};
use rcsf_scene::{Asset, Budget, Hierarchy, NodeId, Report, Result};

use crate::canvas::Model;
use crate::flesh::Flesh;
use crate::settings::{Settings, Subject};
use crate::skeleton::Skeleton;
use crate::sticks::Sticks;
use crate::texture::Textures;

/// A texture keeps about this many texels a side for each pixel of a view's height.
const TEXELS_PER_PIXEL: u32 = 2;
/// A close-up shows a small part of a texture, so it keeps this many times more.
const CLOSE_UP_DETAIL: u32 = 2;
/// A skeleton is this much thinner over a mesh, which should still show.
const OVERLAY_GIRTH: f64 = 0.55;
/// How much shows of a mesh under its skeleton, and of the rest of the body in a close-up.
const UNDERLAY_OPACITY: f32 = 0.6;
const CONTEXT_OPACITY: f32 = 0.2;
/// What is under the floor by less than this share of the subject's size is on it: 5 mm for an adult.
const SINK_TOLERANCE: f32 = 0.003;

/// In a close-up, the rest of the body is drawn faintly behind the limb, so that it cannot hide it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layer {
    Main,
    Context,
}

impl Layer {
    /// The top of what a close-up draws in full. A wrist can be judged only with its forearm.
    pub fn limb(hierarchy: &Hierarchy, focus: NodeId) -> NodeId {
        hierarchy.parent(focus).unwrap_or(focus)
    }
}

/// A box around the finite points that it is given.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    min: DVec3,
    max: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    #[inline]
    pub fn include(&mut self, point: DVec3) {
        if point.is_finite() {
            (self.min, self.max) = (self.min.min(point), self.max.max(point));
        }
    }

    /// Its longest side. Zero if it is empty.
    pub fn size(&self) -> f64 {
        (self.max - self.min).max_element().max(0.0)
    }

    pub fn centre(&self) -> Option<DVec3> {
        Some((self.min + self.max) / 2.0).filter(|centre| centre.is_finite())
    }
}

impl FromIterator<DVec3> for Bounds {
    fn from_iter<I: IntoIterator<Item = DVec3>>(points: I) -> Self {
        let mut bounds = Self::EMPTY;
        points.into_iter().for_each(|point| bounds.include(point));
        bounds
    }
}

/// A subject at one instant.
pub(crate) struct Posed {
    /// For each node.
    pub world: Vec<DAffine3>,
    pub morph_weights: Vec<Vec<f32>>,
    /// The length in `world` of one of the Asset's units.
    scale: f64,
}

impl Posed {
    /// At `time` seconds since the clip's start.
    fn new(subject: &Subject<'_>, hierarchy: &Hierarchy, time: f32) -> Self {
        let pose = match subject.clip {
            Some(clip) => subject.asset.pose_at(clip, clip.span().0 + time),
            None => subject.asset.rest_pose(),
        };
        Self { world: hierarchy.world(&pose.locals), morph_weights: pose.morph_weights, scale: 1.0 }
    }

    /// The same in another space. Done before skinning, which has only single precision.
    pub fn moved(mut self, to_space: &DAffine3) -> Self {
        self.world.iter_mut().for_each(|matrix| *matrix = *to_space * *matrix);
        self.scale *= to_space.y_axis.length();
        self
    }
}

pub(crate) struct Figure<'a> {
    pub subject: &'a Subject<'a>,
    hierarchy: Hierarchy,
    flesh: Flesh<'a>,
    sticks: Option<Sticks>,
    /// The nodes whose mean position stands for the subject's.
    landmarks: Vec<NodeId>,
}

impl<'a> Figure<'a> {
    pub fn new(
        subject: &'a Subject<'a>,
        settings: &Settings,
        budget: &Budget,
        report: &mut Report,
    ) -> Result<Self> {
        let (asset, focus) = (subject.asset, subject.focus);
        let hierarchy = Hierarchy::new(&asset.nodes)?;
        let shown = shown_nodes(asset, &hierarchy);

        let mut flesh = Flesh::new(asset, &hierarchy, &shown, focus, budget, report)?;
        let detail = TEXELS_PER_PIXEL * if focus.is_some() { CLOSE_UP_DETAIL } else { 1 };
        let mut textures = Textures::new(asset, (settings.cell_size * detail).next_power_of_two(), budget);
        flesh.dress(&mut textures)?;
        textures.report(report);

        let (rest, start) =
            (hierarchy.world(&asset.rest_pose().locals), Posed::new(subject, &hierarchy, 0.0).world);
        let skeleton = Skeleton::new(asset, &hierarchy, &shown, subject.follow, [&rest, &start]);
        let girth = if flesh.is_framed() { OVERLAY_GIRTH } else { 1.0 };
        let sticks = Sticks::new(subject, &hierarchy, &skeleton, [&rest, &start], girth);

        let moves_by_joints = !flesh.is_framed() || !asset.skins.is_empty();
        let landmarks = match focus.or(subject.follow) {
            Some(node) => vec![node],
            None if moves_by_joints => skeleton.joints.iter().map(|&(joint, _)| joint).collect(),
            None => flesh.nodes().collect(),
        };
        let sticks = (settings.skeleton || !flesh.is_framed()).then_some(sticks);
        Ok(Self { subject, hierarchy, flesh, sticks, landmarks })
    }

    /// At `time` seconds since the clip's start, in the world's space.
    pub fn pose(&self, time: f32) -> Posed {
        Posed::new(self.subject, &self.hierarchy, time)
    }

    /// Where the subject is, by a measure that needs no skinning.
    pub fn position(&self, posed: &Posed) -> DVec3 {
        let sum: DVec3 = self.landmarks.iter().map(|&node| posed.world[node].translation).sum();
        Some(sum / self.landmarks.len() as f64).filter(|mean| mean.is_finite()).unwrap_or_default()
    }

    /// Calls `visit` with each point that must be in view.
    pub fn visit_framed(&self, posed: &Posed, mut visit: impl FnMut(Vec3)) {
        let mut visit = |point: Vec3| {
            if point.is_finite() {
                visit(point);
            }
        };
        self.flesh.visit_framed(posed, &mut visit);
        if let Some(sticks) = &self.sticks {
            sticks.visit_framed(&posed.world, &mut visit);
        }
    }

    /// The length of the bone that leads to the focus, or zero.
    pub fn limb_length(&self, posed: &Posed) -> f64 {
        let place = |node: NodeId| posed.world[node].translation;
        let lineage = self.subject.focus.into_iter().flat_map(|focus| self.hierarchy.lineage(focus));
        lineage.map(|node| place(node).distance(self.position(posed))).find(|&far| far > 0.0).unwrap_or(0.0)
    }

    /// What to draw, from back to front, each layer with its opacity. `posed` is in stage space.
    pub fn layers(&self, posed: &Posed, floor_height: f32) -> Vec<(Vec<Model<'_>>, f32)> {
        let sunk_below = floor_height - SINK_TOLERANCE;
        let flesh_opacity = if self.sticks.is_some() { UNDERLAY_OPACITY } else { 1.0 };
        let mut layers = Vec::new();
        for (layer, opacity) in [(Layer::Context, CONTEXT_OPACITY), (Layer::Main, 1.0)] {
            layers.push((self.flesh.models(posed, layer, sunk_below), opacity * flesh_opacity));
            let sticks =
                self.sticks.iter().map(|sticks| sticks.model(&posed.world, posed.scale, layer, sunk_below));
            layers.push((sticks.filter(|model| !model.colors.is_empty()).collect(), opacity));
        }
        layers.retain(|(models, _)| !models.is_empty());
        layers
    }
}

/// The nodes of the default scene, or of the first, each after its parent.
fn shown_nodes(asset: &Asset, hierarchy: &Hierarchy) -> Vec<NodeId> {
    let Some(scene) = asset.scenes.get(asset.default_scene.unwrap_or(0)) else {
        return hierarchy.order().to_vec();
    };
    let mut shown = vec![false; asset.nodes.len()];
    scene.roots.iter().for_each(|&root| shown[root] = true);
    for &node in hierarchy.order() {
        shown[node] |= hierarchy.parent(node).is_some_and(|parent| shown[parent]);
    }
    hierarchy.order().iter().copied().filter(|&node| shown[node]).collect()
}
