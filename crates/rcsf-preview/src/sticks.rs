//! A stick figure: a ball for each joint, and a tapered bone with a pale ridge that shows its roll.

use std::borrow::Cow;

use glam::{DAffine3, DVec3, Vec3};
use rcsf_scene::{Clip, Hierarchy, NodeId, Target};
use rcsf_skeleton::Side;

use crate::canvas::{Batch, Model};
use crate::close_up::{CloseUp, Layer};
use crate::color;
use crate::look::Look;
use crate::settings::Subject;
use crate::shapes::Shapes;
use crate::skeleton::{SAME_PLACE, Skeleton};

/// In sRGB. Blue and orange stay apart for the colour-blind.
const LEFT: [u8; 3] = [48, 128, 240];
const RIGHT: [u8; 3] = [250, 150, 36];
const MIDDLE: [u8; 3] = [122, 134, 156];
/// The share of its colour that a ball keeps.
const BALL_BRIGHTNESS: f32 = 0.55;

/// A bone's radius as a share of its length, and at most as a share of the skeleton's longest chain.
const BONE_RADIUS: f64 = 0.15;
const THICKEST: f64 = 0.034;
/// As a share of the radius of the thinnest bone that meets there.
const BALL_RADIUS: f64 = 0.7;
/// For a joint that no bone meets, as a share of the skeleton's size.
const LONE_RADIUS: f64 = 0.012;
/// An animated joint with nothing beyond it gets a stub, so that its turning shows. Its length is this
/// share of the bone before, or of the longest chain if that is less.
const STUB_LENGTH: (f64, f64) = (0.6, 0.08);
/// A quaternion component that changes by more than this is animated, and not just rounded.
const LEAST_TURN: f32 = 0.01;

struct Bone {
    joint: NodeId,
    /// The far end: a point in a node's space.
    end: (NodeId, DVec3),
    /// In the joint's space.
    ridge: DVec3,
    /// In the Asset's units.
    radius: f64,
}

#[derive(Clone, Copy)]
struct Style {
    color: [u8; 3],
    layer: Layer,
    framed: bool,
}

pub(crate) struct Sticks {
    bones: Vec<Bone>,
    /// Each joint and its radius.
    balls: Vec<(NodeId, f64)>,
    /// For each node.
    styles: Vec<Style>,
    look: Look,
}

impl Sticks {
    /// `poses` are the world matrices at rest and at the clip's start. `girth` scales every radius.
    pub fn new(
        subject: &Subject<'_>,
        hierarchy: &Hierarchy,
        skeleton: &Skeleton,
        close_up: Option<CloseUp>,
        [rest, start]: [&[DAffine3]; 2],
        girth: f64,
    ) -> Self {
        let length = |a: NodeId, b: NodeId| start[a].translation.distance(start[b].translation);
        let pairs = || skeleton.joints.iter().filter_map(|&(joint, parent)| Some((parent?, joint)));
        let mut chains = vec![0.0; start.len()];
        pairs().for_each(|(parent, joint)| chains[joint] = chains[parent] + length(parent, joint));
        let longest_chain = chains.into_iter().fold(0.0, f64::max);
        let radius = |length: f64| girth * (BONE_RADIUS * length).min(THICKEST * longest_chain);
        let pairs = || pairs().filter(|&(parent, joint)| length(parent, joint) > SAME_PLACE * longest_chain);

        let rest_direction =
            |from: NodeId, to: NodeId| (rest[to].translation - rest[from].translation).normalize_or_zero();
        let bone = |joint: NodeId, end, direction: DVec3, length: f64| {
            // The ridge faces the front in the rest pose, or up on a bone that points to the front.
            let ridge = if direction.z.abs() > std::f64::consts::FRAC_1_SQRT_2 { DVec3::Y } else { DVec3::Z };
            Bone { joint, end, ridge: rest[joint].matrix3.inverse() * ridge, radius: radius(length) }
        };
        let mut lacks_bone = turned_nodes(subject.clip, start.len());
        let mut bones = Vec::new();
        for (parent, joint) in pairs() {
            lacks_bone[parent] = false;
            bones.push(bone(
                parent,
                (joint, DVec3::ZERO),
                rest_direction(parent, joint),
                length(parent, joint),
            ));
        }
        for (parent, joint) in pairs().filter(|&(_, joint)| lacks_bone[joint]) {
            let stub = (STUB_LENGTH.0 * length(parent, joint)).min(STUB_LENGTH.1 * longest_chain);
            let direction = rest_direction(parent, joint);
            bones.push(bone(
                joint,
                (joint, rest[joint].matrix3.inverse() * direction * stub),
                direction,
                stub,
            ));
        }

        let mut thinnest = vec![f64::INFINITY; start.len()];
        for bone in &bones {
            for node in [bone.joint, bone.end.0] {
                thinnest[node] = thinnest[node].min(bone.radius);
            }
        }
        let lone = girth * LONE_RADIUS * skeleton.size(start);
        let ball =
            |joint: NodeId| if thinnest[joint].is_finite() { BALL_RADIUS * thinnest[joint] } else { lone };
        let balls = skeleton.joints.iter().map(|&(joint, _)| (joint, ball(joint))).collect();
        Self {
            bones,
            balls,
            styles: styles(subject, hierarchy, close_up),
            look: Look { double_sided: true, ..Look::PLAIN },
        }
    }

    /// Calls `visit` with each point that must be in view.
    pub fn visit_framed(&self, world: &[DAffine3], visit: &mut impl FnMut(Vec3)) {
        for bone in self.bones.iter().filter(|bone| self.styles[bone.joint].framed) {
            bone.ends(world).into_iter().for_each(&mut *visit);
        }
        // Beside bones, a lone joint is a target that may be far off. Without them, as in a WebXR hand, it is the body.
        if self.bones.is_empty() {
            let framed = self.balls.iter().filter(|&&(joint, _)| self.styles[joint].framed);
            framed.for_each(|&(joint, _)| visit(world[joint].translation.as_vec3()));
        }
    }

    /// `scale` is the size in stage space of one of the Asset's units.
    pub fn model(&self, world: &[DAffine3], scale: f64, layer: Layer, sunk_below: f32) -> Model<'_> {
        let mut shapes = Shapes::default();
        for bone in self.bones.iter().filter(|bone| self.styles[bone.joint].layer == layer) {
            let ridge = world[bone.joint].transform_vector3(bone.ridge).normalize_or_zero().as_vec3();
            let color = color::linear(self.styles[bone.end.0].color).into();
            shapes.add_bone(bone.ends(world), ridge, (bone.radius * scale) as f32, color);
        }
        for &(joint, radius) in self.balls.iter().filter(|&&(joint, _)| self.styles[joint].layer == layer) {
            let color = color::linear(self.styles[joint].color) * BALL_BRIGHTNESS;
            shapes.add_ball(world[joint].translation.as_vec3(), (radius * scale) as f32, color.into());
        }
        // A joint that is on the floor has not sunk, though half of its ball has.
        let thickness = self.balls.iter().map(|ball| ball.1).fold(0.0, f64::max) * scale;
        Model {
            surface: shapes.surface,
            colors: Cow::Owned(shapes.colors),
            batches: vec![Batch { triangles: Cow::Owned(shapes.triangles), look: &self.look }],
            sunk_below: sunk_below - thickness as f32,
            ..Model::default()
        }
    }
}

impl Bone {
    fn ends(&self, world: &[DAffine3]) -> [Vec3; 2] {
        [world[self.joint].translation, world[self.end.0].transform_point3(self.end.1)]
            .map(|end| end.as_vec3())
    }
}

/// For each node, whether the clip turns it.
fn turned_nodes(clip: Option<&Clip>, node_count: usize) -> Vec<bool> {
    let mut turned = vec![false; node_count];
    for track in clip.iter().flat_map(|clip| &clip.tracks) {
        if let Target::Rotation(node) = track.target {
            let mut steps =
                track.values.iter().zip(track.values.iter().take(4 * track.values_per_key()).cycle());
            turned[node] = steps.any(|(value, first)| (value.abs() - first.abs()).abs() > LEAST_TURN);
        }
    }
    turned
}

fn styles(subject: &Subject<'_>, hierarchy: &Hierarchy, close_up: Option<CloseUp>) -> Vec<Style> {
    let mut styles =
        vec![Style { color: MIDDLE, layer: Layer::Main, framed: true }; subject.asset.nodes.len()];
    for &node in hierarchy.order() {
        styles[node].color = match subject.sides.get(node.0) {
            Some(Some(Side::Left)) => LEFT,
            Some(Some(Side::Right)) => RIGHT,
            _ => hierarchy.parent(node).map_or(MIDDLE, |parent| styles[parent].color),
        };
        if let Some(CloseUp { focus, limb }) = close_up {
            styles[node].framed = hierarchy.contains(focus, node);
            styles[node].layer = if hierarchy.contains(limb, node) { Layer::Main } else { Layer::Context };
        }
    }
    styles
}
