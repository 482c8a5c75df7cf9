//! The frame of a palm, from where its knuckles are. Trackers and rigs disagree by 10 degrees and more on the
//! wrist's own axes, but not on these.

use glam::DVec3;
use rcsf_humanoid::Humanoid;
use rcsf_scene::{NodeId, Placement};
use rcsf_skeleton::hand::palm_directions;
use rcsf_skeleton::{Finger, Part, Segment, Side};

/// Two knuckles lie too close together to show a palm.
const FEWEST_KNUCKLES: usize = 3;

#[derive(Clone, Debug)]
pub struct Palm {
    side: Side,
    pub wrist: NodeId,
    knuckles: Vec<NodeId>,
    /// Its directions in the wrist's axes, for a hand with too few fingers.
    usual: [DVec3; 2],
}

impl Palm {
    /// The palm of `body` on `own`, by the fingers that `other` has on `its` too. `None` if it has no wrist.
    pub fn new((body, own): (&Humanoid, Side), (other, its): (&Humanoid, Side)) -> Option<Self> {
        let knuckle =
            |body: &Humanoid, side, finger| body.node(Part::finger(side, finger, Segment::Proximal));
        let shared = Finger::ALL[1..].iter().filter(|&&finger| knuckle(other, its, finger).is_some());
        let mut knuckles: Vec<NodeId> = shared.filter_map(|&finger| knuckle(body, own, finger)).collect();
        knuckles.truncate(if knuckles.len() < FEWEST_KNUCKLES { 0 } else { knuckles.len() });
        let wrist = body.node(Part::Hand(own))?;
        let usual = Self::flat(own).map(|way| body.t_pose()[wrist].rotation.conjugate() * way);
        let usual = usual.map(|way| way * body.t_pose()[wrist].scale.signum());
        Some(Self { side: own, wrist, knuckles, usual })
    }

    /// The same as seen in a mirror, or not.
    #[must_use]
    pub fn seen_on(self, side: Side) -> Self {
        Self { side, ..self }
    }

    /// The directions of a palm in the T-pose.
    pub fn flat(side: Side) -> [DVec3; 2] {
        [DVec3::X * side.sign(), DVec3::Y]
    }

    /// The way that it points, and the way out of its back.
    pub fn directions(&self, pose: &[Placement]) -> [DVec3; 2] {
        let (wrist, mut spokes) = (&pose[self.wrist], [DVec3::ZERO; 4]);
        spokes
            .iter_mut()
            .zip(&self.knuckles)
            .for_each(|(spoke, &node)| *spoke = pose[node].position - wrist.position);
        palm_directions(&spokes[..self.knuckles.len()], self.side)
            .unwrap_or_else(|| self.usual.map(|way| wrist.vector(way)))
    }

    /// The nodes that it reads.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.knuckles.iter().copied().chain([self.wrist])
    }
}
