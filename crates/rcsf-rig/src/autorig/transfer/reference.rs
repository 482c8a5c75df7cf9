//! A rigged body at rest: its surface, its weights and its joints.

use std::collections::{BTreeMap, HashMap};

use glam::{DAffine3, DVec3};
use rcsf_humanoid::geometry::quantile;
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_motion::Rig;
use rcsf_scene::{Budget, Error, ErrorKind, NodeId, Result};
use rcsf_skeleton::{Extremity, Finger, Joint, Part, Segment, Side};

use crate::autorig::pacing::pace;
use crate::autorig::weights::blend::Blend;
use crate::autorig::{Bone, Fit, Soup};

const STAGE: &str = "reading the reference's weights";

/// A rigged body, made ready to lend its weights.
pub struct Reference<'a> {
    pub(super) body: &'a Humanoid,
    /// In its Asset's world, as are `world` and `fit`.
    pub(super) soup: Soup,
    /// For each vertex. Slots index `joints`.
    pub(super) blends: Vec<Blend>,
    pub(super) joints: Vec<NodeId>,
    /// For each node.
    pub(super) world: Vec<DAffine3>,
    pub(super) fit: Fit,
}

impl<'a> Reference<'a> {
    /// Fails if the rig moves no surface.
    pub fn of(rig: Rig<'a>, budget: &Budget) -> Result<Self> {
        let Rig { asset, body, name, .. } = rig;
        let refusal = |cause: &str| {
            Error::new(ErrorKind::NoHumanoid, format!("the reference {name} {cause}"))
                .with_remedy("Give a character with a skinned mesh, or mannequin")
        };
        if !body.tree().subtree(body.hips()).iter().any(|&node| body.flesh(node).deforms) {
            return Err(refusal("has no surface that its skeleton moves"));
        }
        let soup = Soup::of(asset, budget)?;
        let mut joints: Vec<NodeId> = body.joints().map(|(_, found)| found.node).collect();
        let mut slots: HashMap<NodeId, usize> = joints.iter().copied().zip(0..).collect();
        let doubles: HashMap<NodeId, NodeId> = body.doubles().iter().copied().collect();
        let mut blends = vec![Blend::default(); soup.positions.len()];
        for (node, starts) in &soup.starts {
            let (shown, skin) = (&asset.nodes[*node], asset.nodes[*node].skin.map(|skin| &asset.skins[skin]));
            for (primitive, &start) in
                shown.mesh.iter().flat_map(|&mesh| &asset.meshes[mesh].primitives).zip(starts)
            {
                let count = primitive.vertices.positions.len();
                for (vertex, blend) in
                    blends[start..start + count].iter_mut().take_while(|b| b.0.is_empty()).enumerate()
                {
                    pace(budget, STAGE, vertex, count)?;
                    let mut add = |node: NodeId, weight: f32| {
                        let node = *doubles.get(&node).unwrap_or(&node);
                        let slot = *slots.entry(node).or_insert_with(|| {
                            joints.push(node);
                            joints.len() - 1
                        });
                        blend.add(slot as u16, weight);
                    };
                    match skin.filter(|_| primitive.vertices.influences_of(vertex).next().is_some()) {
                        Some(skin) => (primitive.vertices.influences_of(vertex))
                            .for_each(|(slot, weight)| add(skin.joints[slot], weight)),
                        // A rigid part moves with the joint that it hangs from.
                        None => add(
                            body.tree()
                                .lineage(*node)
                                .find(|&n| body.role(n).is_some())
                                .unwrap_or(body.hips()),
                            1.0,
                        ),
                    }
                    *blend = std::mem::take(blend).normalised();
                }
            }
        }
        if joints.len() > usize::from(u16::MAX) {
            return Err(refusal("has more joints than a skin can"));
        }
        let world = body.hierarchy().world(&asset.rest_pose().locals);
        let mut reference = Self { body, soup, blends, joints, world, fit: Fit::default() };
        reference.fit = reference.own_fit();
        Ok(reference)
    }

    /// For each node, the one of some bones that carries it. `None` outside the body.
    pub(super) fn carriers(&self, bones: &[Bone]) -> Vec<Option<usize>> {
        let (tree, mut carriers) = (self.body.tree(), vec![None; self.world.len()]);
        for &node in tree.order() {
            let own = bones.iter().position(|bone| Some(bone.joint) == self.body.role(node));
            carriers[node] = own.or_else(|| carriers[tree.parent(node)?]);
        }
        carriers
    }

    /// The slot that stands for a bone: its joint's, or that of the nearest above it.
    pub(super) fn slot(&self, bone: &Bone) -> u16 {
        let node =
            std::iter::successors(Some(bone.joint), |joint| joint.parent()).find_map(|j| self.body.node(j));
        self.joints.iter().position(|&joint| Some(joint) == node).unwrap_or_default() as u16
    }

    /// The vertices that follow a joint, or one below it, more than any other.
    pub(super) fn flesh_below(&self, joint: impl Into<Joint>) -> Vec<DVec3> {
        let Some(top) = self.body.node(joint) else { return Vec::new() };
        let is_below: Vec<bool> =
            self.joints.iter().map(|&node| self.body.tree().contains(top, node)).collect();
        let vertices = self.soup.positions.iter().zip(&self.blends);
        vertices
            .filter(|(_, blend)| is_below[usize::from(blend.heaviest().0)])
            .map(|(at, _)| at.as_dvec3())
            .collect()
    }

    /// Its joints as a mesh's would be found: with no twist or face joints, and with tips where its flesh ends.
    fn own_fit(&self) -> Fit {
        let bends = |joint: Joint| match joint.part() {
            Part::Hips | Part::Spine | Part::Chest | Part::Neck => joint.twist().is_none(),
            Part::Digit(_, digit, segment) => {
                digit.extremity == Extremity::Hand
                    && digit.finger.knuckles().contains(&segment)
                    && joint.is_base()
            }
            Part::Toes(_) => joint.is_base(),
            _ => joint.is_core(),
        };
        let found = self.body.joints().filter(|found| bends(found.0));
        let mut joints: BTreeMap<Joint, DVec3> =
            found.map(|(j, found)| (j, self.world[found.node].translation)).collect();
        let mut hand_tips = [DVec3::ZERO; 2];
        for side in Side::BOTH {
            let ends = [(LimbKind::Arm, Part::Hand(side)), (LimbKind::Leg, Part::Foot(side))];
            let [hand, foot] = ends.map(|(kind, part)| {
                let (node, offset) = self.body.limb_end(kind, side);
                let joint = *joints.entry(part.into()).or_insert(self.world[node].transform_point3(offset));
                self.tip(part, joint, self.world[self.body.limb(kind, side)[1]].translation)
            });
            hand_tips[side as usize] = hand;
            joints.insert(Part::ToesTip(side).into(), foot);
            for finger in Finger::ALL {
                let [_, middle, last] = finger.knuckles().map(|segment| Part::finger(side, finger, segment));
                if let [Some(&before), Some(&joint)] = [middle, last].map(|part| joints.get(&part.into())) {
                    joints.insert(
                        Part::finger(side, finger, Segment::Tip).into(),
                        self.tip(last, joint, before),
                    );
                }
            }
        }
        Fit { joints, crown: self.crown().unwrap_or_default(), hand_tips }
    }

    /// The middle of the flesh that is farthest from a last joint. With no flesh, a little way on from it.
    fn tip(&self, part: Part, joint: DVec3, before: DVec3) -> DVec3 {
        const FAR: f64 = 0.9;
        const BARE_LENGTH: f64 = 0.4;
        let mut flesh = self.flesh_below(part);
        let Some(reach) = quantile(flesh.iter().map(|point| point.distance(joint)).collect(), 1.0) else {
            return joint + (joint - before) * BARE_LENGTH;
        };
        flesh.retain(|point| point.distance(joint) >= FAR * reach);
        flesh.iter().sum::<DVec3>() / flesh.len() as f64
    }

    /// Straight above the head's joint, as the head is held.
    fn crown(&self) -> Option<DVec3> {
        /// Of a leg, for a head with no flesh.
        const BARE_HEIGHT: f64 = 0.2;
        let node = self.body.node(Part::Head)?;
        let (world, own) = (self.world[node], self.body.t_pose()[node]);
        let up =
            world.transform_vector3(own.rotation.conjugate() * DVec3::Y * own.scale).normalize_or(DVec3::Y);
        let heights =
            self.flesh_below(Part::Head).into_iter().map(|point| (point - world.translation).dot(up));
        let height = heights.reduce(f64::max).unwrap_or(BARE_HEIGHT * self.body.limb_length(LimbKind::Leg));
        Some(world.translation + up * height)
    }
}
