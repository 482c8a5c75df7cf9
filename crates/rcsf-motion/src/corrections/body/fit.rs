//! Fits a [`Figure`] to a body's mesh. A part that has no mesh gets a usual human's shape.

use glam::{DVec3, Vec2, Vec3A, Vec3Swizzles};
use rcsf_humanoid::geometry::quantile;
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{NodeId, Placement};
use rcsf_skeleton::{Part, Side};

use super::figure::{Arm, Carrier, FOREARM_PROBES, Figure, Hand};
use super::outline::Column;
use super::solid::{SECTIONS, Section, Solid};

/// This many of a part's vertices show its shape well enough.
const MOST_POINTS: usize = 700;
/// The corners of a box.
const FEWEST_POINTS: usize = 8;
/// The flesh of a joint with no role belongs to its parent's part if it stands out by no more than this
/// share of that part's size. So a belly or a helmet does, and a tail or a sword does not.
const STANDS_OUT: f32 = 0.2;
/// See [`Column::widest`]: for the trunk and legs, and for the head.
const WIDEST: [f32; 2] = [1.35, 1.15];
/// How many times depth counts under the ends of the trunk and legs. The head's are true surfaces.
const JOINED_END: f32 = 3.0;
/// The trunk ends this share of its length below the hip joints.
const CROTCH: f32 = 0.15;
/// The chin is at most this share of the skull's height below the head joint. What is lower is hair.
const CHIN: f32 = 0.4;
/// The share of a forearm's vertices that lie within its radius, and of a hand's that lie past each side.
const FOREARM_QUANTILE: f64 = 0.7;
const HAND_QUANTILE: f64 = 0.03;
/// Where the hand has no flesh, the forearm's stands in for it from this share of its length on.
const PAW: f32 = 0.6;
/// No hand reaches farther from its middle, in arm lengths. What does is something that it holds.
const LARGEST_HAND: Vec3A = Vec3A::splat(0.4);

/// A usual part's half width and half depth at its bottom, middle and top, over the shoulders' height.
type Usual = [[f32; 2]; 3];
const USUAL_TRUNK: Usual = [[0.12, 0.078], [0.098, 0.072], [0.11, 0.07]];
const USUAL_HEAD: Usual = [[0.036, 0.05], [0.054, 0.068], [0.036, 0.045]];
const USUAL_LEG: [Usual; 2] =
    [[[0.038, 0.04], [0.052, 0.055], [0.058, 0.062]], [[0.023, 0.026], [0.034, 0.037], [0.038, 0.04]]];
/// From the head joint to the usual chin and crown, over the shoulders' height.
const USUAL_SKULL: [Vec3A; 2] = [Vec3A::new(0.0, -0.03, 0.025), Vec3A::new(0.0, 0.125, 0.01)];
/// In arm lengths: the radius at each of [`FOREARM_PROBES`], and the hand's half length, thickness and width.
const USUAL_FOREARM: [f32; 3] = [0.075, 0.068, 0.05];
const USUAL_HAND: Vec3A = Vec3A::new(0.16, 0.035, 0.08);
const USUAL_SQUARENESS: f32 = 0.25;

/// A body in its T-pose, measured in arm lengths.
pub struct Fitter<'a> {
    pub body: &'a Humanoid,
    pub t_pose: &'a [Placement],
    /// The body's own sides that play the left and the right.
    pub sides: [Side; 2],
}

impl Fitter<'_> {
    pub fn figure(&self) -> Figure {
        let body = self.body;
        let shoulders = self.sides.map(|side| body.limb(LimbKind::Arm, side)[0]);
        let mut spine = body.series(&[Part::Hips, Part::Spine, Part::Chest]);
        spine.retain(|&node| shoulders.iter().all(|&shoulder| body.tree().contains(node, shoulder)));
        let chest = spine.last().copied().unwrap_or(body.hips());
        let head = body.node(Part::Head).or(body.node(Part::Neck)).unwrap_or(chest);

        let (trunk, [lower, middle, upper], is_fitted) = self.trunk(&spine);
        let [[left_thigh, left_shin], [right_thigh, right_shin]] =
            self.sides.map(|side| body.limb(LimbKind::Leg, side));
        let [a, b, c, d] =
            [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(side, bone)| self.leg(self.sides[side], bone));
        let carriers = [middle, head, left_thigh, left_shin, right_thigh, right_shin, lower, upper];
        Figure {
            unit: self.unit(),
            chest: self.carrier(chest),
            carriers: carriers.map(|node| self.carrier(node)),
            solids: [trunk, self.head(head), a, b, c, d],
            arms: [0, 1].map(|side| self.arm(side)),
            is_fitted,
        }
    }

    fn unit(&self) -> f64 {
        let length = |side| {
            let [shoulder, elbow, wrist] = self.body.limb_points(LimbKind::Arm, side, self.t_pose);
            shoulder.distance(elbow) + elbow.distance(wrist)
        };
        f64::midpoint(length(Side::Left), length(Side::Right))
    }

    fn carrier(&self, node: NodeId) -> Carrier {
        Carrier { node, from_t_pose: self.t_pose[node].relative(&Placement::IDENTITY) }
    }

    fn measured(&self, point: DVec3) -> Vec3A {
        (point / self.unit()).as_vec3a()
    }

    fn joints(&self, kind: LimbKind, side: Side) -> [Vec3A; 3] {
        self.body.limb_points(kind, side, self.t_pose).map(|point| self.measured(point))
    }

    /// Half way between the shoulder joints, or the hip joints.
    fn girdle(&self, kind: LimbKind) -> Vec3A {
        self.joints(kind, Side::Left)[0].midpoint(self.joints(kind, Side::Right)[0])
    }

    /// A sample of the vertices of some parts, each with the joint that it follows.
    fn flesh(&self, wanted: impl Fn(Part) -> bool) -> Vec<(NodeId, Vec3A)> {
        let (body, unit) = (self.body, Placement { scale: self.unit().recip(), ..Placement::IDENTITY });
        let count = |node: NodeId| body.flesh(node).points.len();
        let sample = |node: NodeId, stride: usize| {
            let place = (unit * self.t_pose[node]).to_affine().as_affine3a();
            let points = body.flesh(node).points.iter().step_by(stride);
            points.map(move |&point| place.transform_point3a(point.into())).filter(|point| point.is_finite())
        };
        let own: Vec<NodeId> =
            body.joints().filter(|(joint, _)| wanted(joint.part())).map(|(_, found)| found.node).collect();
        let stride = own.iter().map(|&node| count(node)).sum::<usize>() / MOST_POINTS + 1;
        let mut points: Vec<_> =
            own.iter().flat_map(|&node| sample(node, stride).map(move |point| (node, point))).collect();

        let (is_bare, [low, high]) = (points.len() < FEWEST_POINTS, bounds(&points));
        let margin = STANDS_OUT * (high - low).max_element();
        let belongs = |point: Vec3A| is_bare || (point - high).max(low - point).max_element() < margin;
        for &node in &own {
            for child in body.tree().children(node).filter(|&child| body.role(child).is_none()) {
                let extra = sample(child, stride.max(count(child) / MOST_POINTS));
                if extra.clone().all(belongs) {
                    points.extend(extra.map(|point| (node, point)));
                }
            }
        }
        points
    }

    /// The solid around some flesh, if that has a shape.
    fn fitted(column: Column, flesh: &[(NodeId, Vec3A)], end_depth: f32) -> Option<Solid> {
        let heights = column.axis.map(|end| end.y);
        let sections = column.sections(flesh.iter().map(|&(_, point)| point))?;
        (heights[0] < heights[1]).then(|| Solid::new(sections, heights, end_depth))
    }

    fn usual(&self, column: Column, usual: Usual, end_depth: f32) -> Solid {
        let [bottom, middle, top] = usual.map(|half| Vec2::from(half) * self.girdle(LimbKind::Arm).y);
        let sections = std::array::from_fn(|place| {
            let from_middle = 2.0 * place as f32 / (SECTIONS - 1) as f32 - 1.0;
            let half = middle.lerp(if from_middle < 0.0 { bottom } else { top }, from_middle * from_middle);
            Section { centre: column.centre(place), half, radius: half.min_element() }
        });
        Solid::new(sections, column.axis.map(|end| end.y), end_depth)
    }

    /// The trunk, the joints that carry its thirds from the bottom up, and whether it has a mesh.
    fn trunk(&self, spine: &[NodeId]) -> (Solid, [NodeId; 3], bool) {
        let (pelvis, shoulders) = (self.girdle(LimbKind::Leg), self.girdle(LimbKind::Arm));
        let axis = [pelvis.lerp(shoulders, -CROTCH), pelvis.lerp(shoulders, 1.0 + CROTCH / 2.0)];
        let column = Column { axis, widest: WIDEST[0], symmetric: true };
        let mut flesh = self.flesh(|part| matches!(part, Part::Hips | Part::Spine | Part::Chest));
        let carriers = [0.0, 1.0, 2.0].map(|third| {
            let [from, to] = [third, third + 1.0].map(|level| axis[0].lerp(axis[1], level / 3.0).y);
            let carried = |node: NodeId| {
                flesh.iter().filter(|(owner, point)| *owner == node && (from..to).contains(&point.y)).count()
            };
            let is_below = |node: NodeId| self.measured(self.t_pose[node].position).y < from.midpoint(to);
            spine
                .iter()
                .copied()
                .max_by_key(|&node| (carried(node), is_below(node)))
                .unwrap_or(self.body.hips())
        });
        // The thighs often carry the sides of the hips.
        if !flesh.is_empty() {
            flesh.extend(self.flesh(|part| matches!(part, Part::UpperLeg(_))));
        }
        let fitted = Self::fitted(column, &flesh, JOINED_END);
        let is_fitted = fitted.is_some();
        (fitted.unwrap_or_else(|| self.usual(column, USUAL_TRUNK, JOINED_END)), carriers, is_fitted)
    }

    fn head(&self, node: NodeId) -> Solid {
        let joint = self.measured(self.t_pose[node].position);
        let column = |axis| Column { axis, widest: WIDEST[1], symmetric: true };
        let flesh = self.flesh(|part| matches!(part, Part::Head | Part::Jaw | Part::Chin | Part::Nose));
        let [low, high] = bounds(&flesh);
        // The joint may be at the very back of the skull.
        let inside = joint.with_z(below(flesh.iter().map(|(_, point)| point.z), 0.5).midpoint(joint.z));
        let heights = [low.y.max(joint.y - CHIN * (high.y - joint.y)), high.y];
        Self::fitted(column(heights.map(|y| inside.with_y(y))), &flesh, 1.0).unwrap_or_else(|| {
            let axis = USUAL_SKULL.map(|end| joint + end * self.girdle(LimbKind::Arm).y);
            self.usual(column(axis), USUAL_HEAD, 1.0)
        })
    }

    /// The thigh for 0, and the shin for 1.
    fn leg(&self, side: Side, bone: usize) -> Solid {
        let joints = self.joints(LimbKind::Leg, side);
        let flesh = self.flesh(|part| part == LimbKind::Leg.parts(side)[bone]);
        // A boot may reach below the ankle.
        let bottom =
            if bone == 0 { joints[1] } else { joints[2].with_y(joints[2].y.min(bounds(&flesh)[0].y)) };
        let column = Column { axis: [bottom, joints[bone]], widest: WIDEST[0], symmetric: false };
        Self::fitted(column, &flesh, JOINED_END)
            .unwrap_or_else(|| self.usual(column, USUAL_LEG[bone], JOINED_END))
    }

    fn arm(&self, played: usize) -> Arm {
        let (side, outward) = (self.sides[played], Side::BOTH[played].sign() as f32);
        let ([upper, lower], end) =
            (self.body.limb(LimbKind::Arm, side), self.body.limb_end(LimbKind::Arm, side));
        let [_, elbow, wrist] = self.joints(LimbKind::Arm, side);
        let along = |point: Vec3A| (point.x - elbow.x) / (wrist.x - elbow.x);
        let forearm = self.flesh(|part| part == Part::LowerArm(side));
        let radii = std::array::from_fn(|probe| {
            let radius = |within: f32| {
                let near = forearm
                    .iter()
                    .filter(|(_, point)| (along(*point) - FOREARM_PROBES[probe]).abs() < within);
                let radii = near.map(|(_, point)| (*point - elbow.lerp(wrist, along(*point))).yz().length());
                quantile(radii.map(f64::from).collect(), FOREARM_QUANTILE)
            };
            radius(0.25).or_else(|| radius(1.0)).map_or(USUAL_FOREARM[probe], |radius| radius as f32)
        });

        let hand = self.body.node(Part::Hand(side));
        let is_finger = |part: Part| {
            let node = self.body.node(part).filter(|_| matches!(part, Part::Digit(..)));
            node.is_some_and(|node| self.body.tree().contains(hand.unwrap_or(lower), node))
        };
        let mut flesh = self.flesh(|part| part == Part::Hand(side) || is_finger(part));
        let is_paw = flesh.len() < FEWEST_POINTS && forearm.len() >= FEWEST_POINTS;
        if is_paw {
            let tip = forearm.iter().map(|&(_, point)| along(point)).fold(0.0, f32::max);
            flesh = forearm.iter().copied().filter(|&(_, point)| along(point) >= PAW * tip).collect();
            flesh.push((lower, elbow.lerp(wrist, PAW * tip)));
        }
        let (centre, half) = if flesh.is_empty() {
            (wrist + Vec3A::X * outward * USUAL_HAND.x, USUAL_HAND)
        } else {
            let [low, high] = [HAND_QUANTILE, 1.0 - HAND_QUANTILE].map(|share| {
                Vec3A::from([0, 1, 2].map(|axis| below(flesh.iter().map(|(_, point)| point[axis]), share)))
            });
            let furthest = LARGEST_HAND.with_x(2.0 * LARGEST_HAND.x);
            let [low, high] = [low, high].map(|corner| corner.min(wrist + furthest).max(wrist - furthest));
            (low.midpoint(high), ((high - low) / 2.0).max(USUAL_HAND / 4.0))
        };
        let squareness = squareness(&flesh, centre, half);
        let carrier = self.carrier(if is_paw { lower } else { end.0 });
        let hinge = self.t_pose[upper].rotation.conjugate() * LimbKind::Arm.hinge(Side::BOTH[played]);
        Arm { upper, lower, end, hinge, radii, hand: Hand { carrier, centre, half, squareness } }
    }
}

/// From 0 to 1, how far some flesh reaches from the ellipsoid in a box towards that box's corners.
fn squareness(flesh: &[(NodeId, Vec3A)], centre: Vec3A, half: Vec3A) -> f32 {
    let reaches = (0..8).filter_map(|corner| {
        let towards = Vec3A::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
        let within =
            flesh.iter().map(|&(_, point)| ((point - centre) / half).clamp(Vec3A::NEG_ONE, Vec3A::ONE));
        within.map(|point| point.dot(towards)).reduce(f32::max)
    });
    let (round, square) = (3.0_f32.sqrt(), 3.0);
    reaches
        .reduce(|a, b| a + b)
        .map_or(USUAL_SQUARENESS, |sum| ((sum / 8.0 - round) / (square - round)).max(0.0))
}

/// The lowest and highest corner of the box around some flesh.
fn bounds(flesh: &[(NodeId, Vec3A)]) -> [Vec3A; 2] {
    flesh.iter().fold([Vec3A::MAX, Vec3A::MIN], |[low, high], &(_, point)| [low.min(point), high.max(point)])
}

/// The number that `share` of the numbers lie below, or 0 of none.
fn below(numbers: impl Iterator<Item = f32>, share: f64) -> f32 {
    quantile(numbers.map(f64::from).collect(), share).unwrap_or_default() as f32
}
