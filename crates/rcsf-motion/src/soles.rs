//! Where a foot touches the floor.

use glam::DVec3;
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{NodeId, Placement};
use rcsf_skeleton::{Part, Side};

/// From the ankle forward to the ball, over the leg's length, for a foot that shows nothing of its own.
const USUAL_BALL: f64 = 0.15;
/// The same back to the heel.
const USUAL_HEEL: f64 = 0.05;
/// Flesh that is lower than this share of the leg is the sole.
const SOLE_THICKNESS: f64 = 0.015;
/// The ball's share of the way from the ankle to the tip of a foot that has no toe joint.
const BALL_OF_TIP: f64 = 0.7;

/// The heel and ball of one foot, as points in the space of the node that carries them.
#[derive(Clone, Copy, Debug)]
pub struct Sole {
    pub node: NodeId,
    /// The back of the sole, which a walking foot lands on.
    pub heel: DVec3,
    /// Straight under the toe joint.
    pub ball: DVec3,
}

impl Sole {
    pub fn of(body: &Humanoid, side: Side) -> Self {
        let (node, ankle) = body.limb_end(LimbKind::Leg, side);
        let (pose, leg) = (body.t_pose(), body.limb_length(LimbKind::Leg));
        let ankle = pose[node].point(ankle);
        let flesh = body.flesh(node).points.iter().map(|point| pose[node].point(point.as_dvec3()));
        let low = flesh.clone().filter(|point| point.y < SOLE_THICKNESS * leg);
        let behind = low
            .map(|point| ankle.z - point.z)
            .reduce(f64::max)
            .map_or(USUAL_HEEL * leg, |behind| behind.max(0.0));
        let tip = flesh
            .chain(body.tree().children(node).map(|child| pose[child].position))
            .map(|point| point.z - ankle.z);
        let ahead = tip
            .reduce(f64::max)
            .filter(|&ahead| ahead > 0.0)
            .map_or(USUAL_BALL * leg, |ahead| BALL_OF_TIP * ahead);
        let toes =
            body.node(Part::Toes(side)).map(|toes| pose[toes].position).filter(|toes| toes.z > ankle.z);
        let ball = toes.unwrap_or(ankle + ahead * DVec3::Z);
        Self {
            node,
            heel: pose[node].local_point(ankle.with_y(0.0) - behind * DVec3::Z),
            ball: pose[node].local_point(ball.with_y(0.0)),
        }
    }

    /// The heel and the ball in a pose.
    pub fn points(&self, pose: &[Placement]) -> [DVec3; 2] {
        [pose[self.node].point(self.heel), pose[self.node].point(self.ball)]
    }
}
