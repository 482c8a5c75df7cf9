//! Poses and stretches a reference, bone by bone, until it lies on another body.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use rcsf_humanoid::geometry::{align, arc};
use rcsf_scene::{Budget, Result};
use rcsf_skeleton::{Finger, Part, Segment, Side};

use super::Reference;
use crate::autorig::pacing::paced;
use crate::autorig::soup::bounds;
use crate::autorig::weights::flesh::Flesh;
use crate::autorig::weights::pieces::Kind;
use crate::autorig::weights::skeleton::Skeleton;
use crate::autorig::weights::surface::Surface;
use crate::autorig::weights::tree::Tree;
use crate::autorig::{Bone, Soup};

/// No part is taken to differ in proportion by more than this factor. Past it, a measure has gone wrong.
const MOST_CHANGE: f64 = 4.0;

/// What becomes of one bone of the reference.
#[derive(Clone, Copy)]
struct Move {
    /// Of its flesh and of the nodes in that.
    flesh: DAffine3,
    /// Of their axes.
    turn: DQuat,
    /// Where its joint goes.
    joint: DVec3,
}

pub struct Warp {
    /// For each bone.
    moves: Vec<Move>,
    /// For each node of the reference.
    carriers: Vec<Option<usize>>,
    /// For what is no part of the body, such as a root on the floor.
    stage: Move,
    bones: Vec<Bone>,
}

impl Warp {
    /// `bones` are the reference's and the body's, with the same joints.
    pub fn between(
        reference: &Reference<'_>,
        bones: &[Vec<Bone>; 2],
        flesh: &Flesh,
        budget: &Budget,
    ) -> Result<Self> {
        let mut skeleton = Skeleton::of(&bones[0])?;
        let surface = Surface::of(&reference.soup, &skeleton, budget)?;
        skeleton.measure(&Tree::of(&surface.points, &surface.triangles, budget)?);
        let length = |bones: &Vec<Bone>| bones.iter().map(|bone| bone.start.distance(bone.end)).sum::<f64>();
        let scale = ratio(bones.each_ref().map(length), 1.0);
        let likely = |sizes: [f64; 2]| ratio(sizes, scale).clamp(scale / MOST_CHANGE, scale * MOST_CHANGE);
        let girth = |bone: usize| {
            likely([&skeleton, &flesh.skeleton].map(|own| f64::from(own.rods[bone].girth) * own.size))
        };
        // In each body: a joint, a line between two, and the middle of a pair.
        let at =
            |part: Part| flesh.skeleton.bone(part).map(|bone| [0, 1].map(|body| bones[body][bone].start));
        let line = |from: Part, to: Part| at(from).zip(at(to)).map(|(a, b)| [b[0] - a[0], b[1] - a[1]]);
        let middle = |part: fn(Side) -> Part| {
            at(part(Side::Left))
                .zip(at(part(Side::Right)))
                .map(|(a, b)| [0, 1].map(|body| a[body].midpoint(b[body])))
        };
        let shoulders =
            line(Part::UpperArm(Side::Right), Part::UpperArm(Side::Left)).unwrap_or([DVec3::X; 2]);

        let mut moves: Vec<Move> = Vec::new();
        for (index, (from, to)) in bones[0].iter().zip(&bones[1]).enumerate() {
            let part = to.joint.part();
            let is_spine = matches!(part, Part::Hips | Part::Spine | Part::Chest);
            // Rigs divide a spine as they like, so it is moved whole, by the limbs that it lies between.
            let trunk = middle(Part::UpperLeg).zip(middle(Part::UpperArm)).filter(|_| is_spine);
            let (starts, ends) = trunk.unwrap_or(([from.start, to.start], [from.end, to.end]));
            let along = [ends[0] - starts[0], ends[1] - starts[1]];
            let across = match part {
                Part::Hand(side) => {
                    let knuckle = |finger| Part::finger(side, finger, Segment::Proximal);
                    [Finger::Pinky, Finger::Ring, Finger::Thumb]
                        .into_iter()
                        .find_map(|other| line(knuckle(Finger::Index), knuckle(other)))
                }
                _ => is_spine.then_some(shoulders),
            };
            let inherited = to.parent.map_or(DQuat::IDENTITY, |parent| moves[parent].turn);
            let turn = match across {
                Some(across) => align([along[0], across[0]], [along[1], across[1]]),
                // Where toes end is a matter of taste, and would tilt them.
                None if matches!(part, Part::Toes(_)) => inherited,
                None => arc(inherited * along[0], along[1]) * inherited,
            };
            let width = if is_spine { likely(shoulders.map(DVec3::length)) } else { girth(index) };
            // With Y along the bone and X across the shoulders.
            let axes = align([DVec3::Y, DVec3::X], [along[0], shoulders[0]]);
            let frames = [0, 1]
                .map(|body| DAffine3::from_rotation_translation([axes, turn * axes][body], starts[body]));
            let stretch = DAffine3::from_scale(DVec3::new(width, likely(along.map(DVec3::length)), width));
            let head = (part == Part::Head).then(|| head_boxes(reference, flesh, index, frames)).flatten();
            let stretch = head.map_or(stretch, |boxes| {
                let sizes = boxes.map(|[least, greatest]| greatest - least);
                let middles = boxes.map(|[least, greatest]| least.midpoint(greatest));
                let scale = DVec3::from_array([0, 1, 2].map(|axis| likely(sizes.map(|size| size[axis]))));
                DAffine3::from_mat3_translation(DMat3::from_diagonal(scale), middles[1] - scale * middles[0])
            });
            let flesh = frames[1] * stretch * frames[0].inverse();
            moves.push(Move {
                flesh,
                turn,
                joint: if is_spine { flesh.transform_point3(from.start) } else { to.start },
            });
        }
        let stage = reference.body.stage();
        let (flesh, turn) = (
            DAffine3::from_scale(DVec3::splat(scale)) * stage.to_affine().inverse(),
            stage.rotation.conjugate(),
        );
        let (mut carriers, stage) = (reference.carriers(&bones[0]), Move { flesh, turn, joint: DVec3::ZERO });
        reference.body.doubles().iter().for_each(|&(double, joint)| carriers[double] = carriers[joint]);
        for follower in reference.body.followers() {
            carriers[follower.node] = carriers[follower.leader];
        }
        Ok(Self { moves, carriers, stage, bones: bones[0].clone() })
    }

    fn of_node(&self, node: usize) -> &Move {
        self.carriers[node].map_or(&self.stage, |bone| &self.moves[bone])
    }

    /// The reference's surface on the other body.
    pub fn soup(&self, reference: &Reference<'_>, budget: &Budget) -> Result<Soup> {
        let positions = paced(budget, "posing the reference", reference.blends.len(), |vertex| {
            let point = reference.soup.positions[vertex].as_dvec3();
            let pull = |&(slot, weight): &(u16, f32)| {
                self.of_node(reference.joints[usize::from(slot)].0).flesh.transform_point3(point)
                    * f64::from(weight)
            };
            reference.blends[vertex].0.iter().map(pull).sum::<DVec3>().as_vec3()
        })?;
        Ok(Soup { positions, triangles: reference.soup.triangles.clone(), starts: Vec::new() })
    }

    /// The matrix of each of its nodes there.
    pub fn world(&self, reference: &Reference<'_>) -> Vec<DAffine3> {
        let place = |(node, world): (usize, &DAffine3)| {
            let Move { flesh, turn, joint } = *self.of_node(node);
            let is_at_joint =
                self.carriers[node].is_some_and(|bone| self.bones[bone].start == world.translation);
            let place = if is_at_joint { joint } else { flesh.transform_point3(world.translation) };
            DAffine3::from_mat3_translation(DMat3::from_quat(turn) * world.matrix3, place)
        };
        reference.world.iter().enumerate().map(place).collect()
    }
}

/// The second size over the first, if both have one.
fn ratio([from, to]: [f64; 2], otherwise: f64) -> f64 {
    Some(to / from).filter(|ratio| ratio.is_normal()).unwrap_or(otherwise)
}

/// The box around each body's head, in that head's frame. A face lies by these, wherever the joint was put.
fn head_boxes(
    reference: &Reference<'_>,
    flesh: &Flesh,
    bone: usize,
    frames: [DAffine3; 2],
) -> Option<[[DVec3; 2]; 2]> {
    let is_head = |&node: &usize| {
        flesh.claims[node].bone() == bone && matches!(flesh.kind(node), Kind::Supple | Kind::Segment(_))
    };
    let own = (0..flesh.claims.len())
        .filter(is_head)
        .map(|node| flesh.skeleton.outer(flesh.proxy.nodes[node].position));
    let heads = [reference.flesh_below(Part::Head), own.collect()];
    let around = |body: usize| {
        let inward = frames[body].inverse();
        bounds(heads[body].iter().map(|&point| inward.transform_point3(point).as_vec3()))
            .map(|corner| corner.as_dvec3())
    };
    heads.iter().all(|points| !points.is_empty()).then(|| [0, 1].map(around))
}
