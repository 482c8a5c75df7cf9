//! All that is drawn of one subject: its flesh, its stick figure, or both.

use glam::{DVec3, Vec3};
use rcsf_scene::{Asset, Budget, Hierarchy, NodeId, Report, Result};

use crate::canvas::Model;
use crate::close_up::{CloseUp, Layer};
use crate::flesh::Flesh;
use crate::posed::Posed;
use crate::settings::{Settings, Subject};
use crate::skeleton::Skeleton;
use crate::sticks::Sticks;
use crate::texture::Textures;

/// A texture keeps about this many texels a side for each pixel of a view's height.
const TEXELS_PER_PIXEL: u32 = 2;
/// A close-up shows a small part of a texture, so it keeps this many times more.
const CLOSE_UP_DETAIL: u32 = 2;
/// A skeleton is this much thinner over a mesh, which should still show.
const OVERLAY_GIRTH: f64 = 0.7;
/// How much shows of a mesh under its skeleton, and of the rest of the body in a close-up.
const UNDERLAY_OPACITY: f32 = 0.6;
const CONTEXT_OPACITY: f32 = 0.2;
/// What is under the floor by less than this share of the subject's size is on it: 5 mm for an adult.
const SINK_TOLERANCE: f32 = 0.003;

pub(crate) struct Figure<'a> {
    pub subject: &'a Subject<'a>,
    hierarchy: Hierarchy,
    close_up: Option<CloseUp>,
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

        let (rest, start) =
            (hierarchy.world(&asset.rest_pose().locals), Posed::new(subject, &hierarchy, 0.0).world);
        let skeleton = Skeleton::new(asset, &hierarchy, &shown, subject.follow, [&rest, &start]);
        let close_up = focus.map(|focus| CloseUp::new(focus, &hierarchy, &start, skeleton.size(&start)));

        let mut flesh = Flesh::new(asset, &hierarchy, &shown, close_up, budget, report)?;
        let detail = TEXELS_PER_PIXEL * if focus.is_some() { CLOSE_UP_DETAIL } else { 1 };
        let mut textures = Textures::new(asset, (settings.cell_size * detail).next_power_of_two(), budget);
        flesh.dress(&mut textures)?;
        textures.report(report);

        let girth = if flesh.is_framed() { OVERLAY_GIRTH } else { 1.0 };
        let sticks = Sticks::new(subject, &hierarchy, &skeleton, close_up, [&rest, &start], girth);

        let moves_by_joints = !flesh.is_framed() || !asset.skins.is_empty();
        let landmarks = match focus.or(subject.follow) {
            Some(node) => vec![node],
            None if moves_by_joints => skeleton.joints.iter().map(|&(joint, _)| joint).collect(),
            None => flesh.nodes().collect(),
        };
        let sticks = (settings.skeleton || !flesh.is_framed()).then_some(sticks);
        Ok(Self { subject, hierarchy, close_up, flesh, sticks, landmarks })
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
        self.close_up.map_or(0.0, |close_up| place(close_up.limb).distance(place(close_up.focus)))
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
