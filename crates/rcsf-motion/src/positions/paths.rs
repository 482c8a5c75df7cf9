//! Each joint's path through the frames, with its gaps filled, and the bones that the paths show.

use glam::{DQuat, DVec3, Vec3};
use rcsf_humanoid::geometry::{self, arc};
use rcsf_scene::{Asset, Budget, Code, Error, Hierarchy, NodeId, Report, Result};

use super::JointPositions;
use super::smoothing::smoothed;

const POINTS_MISSING: Code = Code::warning("positions-missing");

/// Two joints closer than the first share of a leg are one place. So are two closer than the second, if
/// their distance is unsteady.
const SAME_PLACE: [f64; 2] = [0.001, 0.03];
/// The median departure of a distance from its median, as a share of that. Noise alone gives 0.3.
const UNSTEADY: f64 = 0.2;

/// Legs a second by which the hips commonly sway. Noise that moves them faster is smoothed away.
const USUAL_SWAY: f64 = 0.25;
/// Radians a second at which a bone commonly turns. Noise that turns it faster is smoothed away.
const USUAL_SPEED: f64 = 2.0;
/// A clip loops if every bone ends within this share of the longest bone of where it began.
const LOOP_WITHIN: f64 = 0.002;

/// The joints' places, frame by frame.
pub struct Paths {
    by_joint: Vec<Vec<DVec3>>,
    /// The jitter that is to be smoothed: about its standard deviation along each axis.
    noise: f64,
    pub fps: f64,
    /// Whether the last frame has the pose of the first.
    pub loops: bool,
}

pub fn median_or_zero(numbers: impl Iterator<Item = f64>) -> f64 {
    geometry::median(numbers).unwrap_or_default()
}

impl Paths {
    /// A missing joint rides on its parent, and swings from where it was last seen to where it is next seen.
    pub fn bridged(
        JointPositions { points, fps, .. }: JointPositions<'_>,
        skeleton: &Asset,
        hierarchy: &Hierarchy,
        budget: &Budget,
        report: &mut Report,
    ) -> Result<Self> {
        let joints = skeleton.nodes.len();
        let frames = points.len() / joints;
        let (mut paths, mut missing, mut longest) = (vec![Vec::new(); joints], 0, 0);
        for (done, &node) in hierarchy.order().iter().enumerate() {
            budget.checkpoint("reading", done, joints)?;
            let parent = hierarchy.parent(node);
            let above = |frame: usize| parent.map_or(DVec3::ZERO, |parent| paths[parent][frame]);
            let given = |frame: usize| Vec3::from(points[frame * joints + node.0]).as_dvec3();
            let offset = |frame: usize| given(frame) - above(frame);
            let seen: Vec<usize> = (0..frames).filter(|&frame| given(frame).is_finite()).collect();
            let (Some(&first), Some(&last)) = (seen.first(), seen.last()) else {
                let error = Error::corrupt("it has no position in any frame");
                let place = format!("joint {}", skeleton.node_label(node));
                return Err(error.at(place).with_remedy("Leave the joint out"));
            };
            let mut offsets = vec![offset(first); first];
            for pair in seen.windows(2) {
                let (from, to, steps) = (offset(pair[0]), offset(pair[1]), pair[1] - pair[0]);
                let shares = (1..steps).map(|step| step as f64 / steps as f64);
                offsets.push(from);
                offsets.extend(shares.map(|share| {
                    if parent.is_some() { swung(from, to, share) } else { from.lerp(to, share) }
                }));
                longest = longest.max(steps - 1);
            }
            offsets.resize(frames, offset(last));
            (missing, longest) = (missing + frames - seen.len(), longest.max(first).max(frames - 1 - last));
            paths[node] = offsets.iter().enumerate().map(|(frame, &offset)| above(frame) + offset).collect();
        }
        if missing > 0 {
            let counts = format!(
                "{missing} of its {} points are missing, for up to {longest} frames on end",
                points.len()
            );
            report.add(POINTS_MISSING, format!("{counts}; gaps are bridged, and held at the clip's ends"));
        }
        let mut paths = Self { by_joint: paths, noise: 0.0, fps, loops: false };
        let bones = || skeleton.node_ids().filter_map(|node| Some((hierarchy.parent(node)?, node)));
        let longest = bones().map(|(a, b)| paths.length(a, b)).fold(0.0, f64::max);
        paths.loops = bones().all(|(a, b)| {
            let [first, last] = [0, frames - 1].map(|frame| paths.at(b, frame) - paths.at(a, frame));
            first.distance(last) < LOOP_WITHIN * longest
        });
        // Smoothing would pull a loop's ends apart.
        paths.noise =
            if paths.loops { 0.0 } else { median_or_zero(bones().map(|(a, b)| paths.jitter(a, b))) };
        Ok(paths)
    }

    /// Bones keep their length, so its changes from frame to frame are noise. Four points go into each change,
    /// which makes their median size 1.35 standard deviations of one.
    fn jitter(&self, a: NodeId, b: NodeId) -> f64 {
        median_or_zero(
            self.distances(a, b).zip(self.distances(a, b).skip(1)).map(|(now, next)| (next - now).abs()),
        ) / 1.35
    }

    pub fn frames(&self) -> usize {
        self.by_joint.first().map_or(0, Vec::len)
    }

    pub fn at(&self, node: NodeId, frame: usize) -> DVec3 {
        self.by_joint[node][frame]
    }

    /// Turns every path about the origin.
    pub fn turn(&mut self, turn: DQuat) {
        self.by_joint.iter_mut().flatten().for_each(|point| *point = turn * *point);
    }

    /// A joint's path with its noise smoothed, on a body with legs of length `leg`.
    pub fn steadied(&self, node: NodeId, leg: f64) -> Vec<DVec3> {
        let points: Vec<_> = self.by_joint[node].iter().map(|&point| (point, 1.0)).collect();
        smoothed(&points, (self.noise * self.fps / (USUAL_SWAY * leg)).powi(2))
    }

    /// In each frame, the unit vector from the middle of some joints to the middle of others, or zero.
    /// The shorter the line and the noisier the points, the more it is smoothed. Clean points are not.
    pub fn directions(&self, from: &[NodeId], to: &[NodeId]) -> Vec<DVec3> {
        let middle = |nodes: &[NodeId], frame| {
            nodes.iter().map(|&node| self.at(node, frame)).sum::<DVec3>() / nodes.len() as f64
        };
        let lines: Vec<_> =
            (0..self.frames()).map(|frame| (middle(to, frame) - middle(from, frame), 1.0)).collect();
        let length = median_or_zero(lines.iter().map(|line| line.0.length()));
        let wobble = if length == 0.0 { 0.0 } else { (2.0 * self.noise / length).min(1.0) };
        let stiffness = (wobble * self.fps / USUAL_SPEED).powi(2);
        smoothed(&lines, stiffness).into_iter().map(DVec3::normalize_or_zero).collect()
    }

    fn distances(&self, a: NodeId, b: NodeId) -> impl Iterator<Item = f64> + '_ {
        self.by_joint[a].iter().zip(&self.by_joint[b]).map(|(a, b)| a.distance(*b))
    }

    /// The median distance between two joints.
    pub fn length(&self, a: NodeId, b: NodeId) -> f64 {
        median_or_zero(self.distances(a, b))
    }

    /// The same, unless the two are one place, on a body with legs of length `leg`.
    pub fn bone(&self, a: NodeId, b: NodeId, leg: f64) -> Option<f64> {
        let length = self.length(a, b);
        let steady = || {
            median_or_zero(self.distances(a, b).map(|distance| (distance - length).abs())) < UNSTEADY * length
        };
        (length > SAME_PLACE[1] * leg || (length > SAME_PLACE[0] * leg && steady())).then_some(length)
    }

    /// A joint's usual place in the axes of its parent, which has these rotations.
    pub fn offset(&self, parent: NodeId, node: NodeId, rotations: &[DQuat], leg: f64) -> DVec3 {
        let local = |(frame, turn): (usize, &DQuat)| {
            turn.conjugate() * (self.at(node, frame) - self.at(parent, frame))
        };
        let offsets: Vec<DVec3> = rotations.iter().enumerate().map(local).collect();
        let usual =
            DVec3::from([0, 1, 2].map(|axis| median_or_zero(offsets.iter().map(|offset| offset[axis]))));
        self.bone(parent, node, leg).map_or(DVec3::ZERO, |length| usual.normalize_or_zero() * length)
    }
}

/// Part of the way from one bone to another, turning rather than shrinking.
fn swung(from: DVec3, to: DVec3, share: f64) -> DVec3 {
    let length = from.length() + share * (to.length() - from.length());
    DQuat::IDENTITY.slerp(arc(from, to), share) * from.normalize_or_zero() * length
}
