//! One body playing one clip, in its own body space.

use glam::DQuat;
use rcsf_humanoid::geometry::align;
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{Clip, NodeId, Placement};
use rcsf_skeleton::Side;

use super::Coverage;
use super::frames::key_times;
use super::roles::turns_visibly;
use crate::Rig;
use crate::clip::player::Player;
use crate::clip::scout::Scout;
use crate::kinematics::Kinematics;
use crate::palm::Palm;

/// A frame within this many seconds of a key, or this share of its own time, is that key, rounded differently.
const SAME_MOMENT: [f32; 2] = [1e-4, 4.0 * f32::EPSILON];

pub struct Performer<'a> {
    rig: Rig<'a>,
    clip: &'a Clip,
    start: f32,
    keys: &'a [f32],
    player: Player<'a>,
    kinematics: Kinematics,
    turns: Vec<DQuat>,
    /// Each palm that its digits' turns are measured from.
    palms: Vec<(Side, Palm)>,
}

impl<'a> Performer<'a> {
    pub fn new(rig: Rig<'a>, clip: &'a Clip, start: f32) -> Self {
        let joints = rig.body.joints().filter(|&(joint, _)| turns_visibly(joint));
        let ends = LimbKind::with_sides().map(|(kind, side)| rig.body.limb_end(kind, side).0);
        let nodes: Vec<NodeId> = joints.map(|(_, found)| found.node).chain(ends).collect();
        let base = rig.body.stage().relative(&Placement::IDENTITY);
        Self {
            rig,
            clip,
            start,
            keys: key_times(clip),
            player: player(rig, clip, nodes.iter().copied()),
            kinematics: Kinematics::new(rig.body.hierarchy(), base, nodes),
            turns: vec![DQuat::IDENTITY; rig.asset.nodes.len()],
            palms: Vec::new(),
        }
    }

    /// Measures one hand from its palm, by the knuckles that the other rig's hand has too.
    pub fn measure_from_palm(&mut self, side: Side, other: (&Humanoid, Side)) {
        self.palms.extend(Palm::new((self.rig.body, side), other).map(|palm| (side, palm)));
    }

    /// The height of its floor: as a retarget finds it in the whole clip, or as a sample's runs show it.
    pub fn floor(&self, coverage: Coverage, runs: &[Vec<f64>]) -> f64 {
        let times: Vec<f32> = match coverage {
            Coverage::EveryFrame => {
                let start = motion_start(self.rig, self.clip);
                self.keys.iter().copied().filter(|&key| key >= start).collect()
            }
            Coverage::Sample => runs.iter().flatten().map(|&offset| self.time(offset)).collect(),
        };
        if times.is_empty() {
            return 0.0;
        }
        let feet = Side::BOTH.map(|side| self.rig.body.limb_end(LimbKind::Leg, side).0);
        Scout::new(self.rig.body, player(self.rig, self.clip, feet)).floor(&times)
    }

    /// Takes the pose at `offset` seconds after its start.
    pub fn seek(&mut self, offset: f64) {
        self.kinematics.update(self.player.seek(self.time(offset)));
        let t_pose = self.rig.body.t_pose();
        for node in self.kinematics.nodes() {
            self.turns[node] = self.kinematics.world[node].rotation * t_pose[node].rotation.conjugate();
        }
        for (side, palm) in &self.palms {
            let undo = align(palm.directions(&self.kinematics.world), Palm::flat(*side));
            self.rig
                .body
                .tree()
                .subtree(palm.wrist)
                .iter()
                .for_each(|&node| self.turns[node] = undo * self.turns[node]);
            // The palm is what the digits are measured from, however the wrist's own axes lie in it.
            self.turns[palm.wrist] = DQuat::IDENTITY;
        }
    }

    pub fn pose(&self) -> &[Placement] {
        &self.kinematics.world
    }

    /// Each node's world turn from its T-pose, in which its own axes cancel out.
    pub fn turns(&self) -> &[DQuat] {
        &self.turns
    }

    fn time(&self, offset: f64) -> f32 {
        let time = (f64::from(self.start) + offset) as f32;
        let within = SAME_MOMENT[0].max(SAME_MOMENT[1] * time.abs());
        let next = self.keys.get(self.keys.partition_point(|&key| key < time - within));
        next.copied().filter(|&key| key <= time + within).unwrap_or(time)
    }
}

fn player<'a>(rig: Rig<'_>, clip: &'a Clip, nodes: impl IntoIterator<Item = NodeId>) -> Player<'a> {
    Player::new(rig.asset, clip, &rig.body.hierarchy().with_ancestors(nodes))
}

/// The time at which a clip's motion starts: its first key, or its second after a T-pose for calibration.
pub fn motion_start(rig: Rig<'_>, clip: &Clip) -> f32 {
    let (keys, joints) = (key_times(clip), rig.body.joints().map(|(_, found)| found.node));
    if Scout::new(rig.body, player(rig, clip, joints)).opens_with_t_pose(keys) {
        keys[1]
    } else {
        clip.span().0
    }
}
