//! A clip frame by frame: every node's pose, the feet's contacts, and the body's path over the floor.

use glam::{DQuat, DVec3, Vec4};
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{Asset, Budget, Clip, Hemisphere, Hierarchy, Limit, Placement, Result, Transform};
use rcsf_skeleton::Side;

use crate::clip::player::Player;
use crate::clip::scout::Scout;
use crate::clip::{FRAMES_PER_CHECKPOINT, timeline};
use crate::corrections::{Detector, heading};
use crate::kinematics::Kinematics;
use crate::soles::Sole;

/// Scales that differ by less than this ratio are one, rounded in different ways.
const EVEN: f64 = 1.0 + 1e-6;

/// A clip's poses, in metres with +Y up.
///
/// Each list but `times` has every node of the first frame, then of the second, and so on. Rotations are x, y, z, w,
/// and never change sign from one frame to the next.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Frames {
    /// Seconds from the clip's start.
    pub times: Vec<f64>,
    /// In the node's parent.
    pub rotations: Vec<[f32; 4]>,
    /// In the node's parent.
    pub translations: Vec<[f32; 3]>,
    /// Along the node's own axes.
    pub scales: Vec<[f32; 3]>,
    /// In the world.
    pub world_rotations: Vec<[f32; 4]>,
    /// In the world.
    pub positions: Vec<[f32; 3]>,
}

/// A clip, and the moments at which it is looked at.
pub struct Playback<'a> {
    player: Player<'a>,
    /// On the clip's own clock. There is at least one.
    times: Vec<f32>,
}

impl<'a> Playback<'a> {
    /// At the clip's own keys, or evenly at `fps` from its start for as long as it lasts.
    pub fn new(asset: &Asset, clip: &'a Clip, fps: Option<f64>, budget: &Budget) -> Result<Self> {
        let (player, (start, end)) = (Player::new(asset, clip, &vec![true; asset.nodes.len()]), clip.span());
        let check =
            |frames: u64| budget.check(Limit::Keys, frames.saturating_mul(asset.nodes.len().max(1) as u64));
        let times = match fps {
            None => timeline::key_times(player.tracks(), (start, end), budget)?,
            Some(fps) => {
                // A file's frame time is rounded, so its last key may come a little before a frame that it is meant for.
                let last = (f64::from(end - start) * fps + 0.1) as u64;
                check(last)?;
                (0..=last).map(|frame| (f64::from(start) + frame as f64 / fps) as f32).collect()
            }
        };
        check(times.len() as u64)?;
        Ok(Self { player, times })
    }

    /// Each moment's seconds from the first.
    pub fn times(&self) -> Vec<f64> {
        self.times.iter().map(|&time| f64::from(time) - f64::from(self.times[0])).collect()
    }

    /// Every node's local and world transform.
    pub fn frames(&self, hierarchy: &Hierarchy, budget: &Budget) -> Result<Frames> {
        let nodes = hierarchy.order().len();
        let [mut rotations, mut world_rotations] =
            [(); 2].map(|()| Vec::with_capacity(nodes * self.times.len()));
        let [mut translations, mut scales, mut positions] =
            [(); 3].map(|()| Vec::with_capacity(nodes * self.times.len()));
        let mut kinematics =
            Kinematics::new(hierarchy, Placement::IDENTITY, hierarchy.order().iter().copied());
        self.play(budget, |_, locals| {
            kinematics.update(locals);
            for (local, world) in locals.iter().zip(&kinematics.world) {
                push_rotation(&mut rotations, nodes, local.rotation);
                push_rotation(&mut world_rotations, nodes, world.rotation);
                translations.push(local.translation.as_vec3().to_array());
                scales.push(local.scale.as_vec3().to_array());
            }
            // Only matrices hold the shear that an uneven scale brings.
            if locals.iter().any(|local| local.scale != DVec3::ONE && local.unevenness() > EVEN) {
                positions.extend(
                    hierarchy.world(locals).iter().map(|world| world.translation.as_vec3().to_array()),
                );
            } else {
                positions.extend(kinematics.world.iter().map(|world| world.position.as_vec3().to_array()));
            }
        })?;
        Ok(Frames { times: self.times(), rotations, translations, scales, world_rotations, positions })
    }

    /// Whether the left heel, the left ball, the right heel and the right ball are planted, as a retarget finds them.
    pub fn contacts(&self, body: &Humanoid, budget: &Budget) -> Result<Vec<[bool; 4]>> {
        let mut scout = Scout::new(body, self.player.clone());
        let calibration = usize::from(scout.opens_with_t_pose(&self.times));
        let (floor, leg) =
            (DVec3::Y * scout.floor(&self.times[calibration..]), body.limb_length(LimbKind::Leg));
        let soles = Side::BOTH.map(|side| Sole::of(body, side));
        let to_body = body.stage().relative(&Placement::IDENTITY);
        let mut kinematics = Kinematics::new(body.hierarchy(), to_body, soles.map(|sole| sole.node));

        let (mut detector, mut last, mut planted) = (Detector::default(), None, Vec::new());
        self.play(budget, |step, locals| {
            kinematics.update(locals);
            let now = soles.map(|sole| sole.points(&kinematics.world).map(|point| (point - floor) / leg));
            let heights = now.map(|sole| sole.map(|point| point.y));
            let contacts = match last.replace(now).filter(|_| planted.len() > calibration && step > 0.0) {
                Some(last) => {
                    let moves = [0, 1].map(|side| [0, 1].map(|point| now[side][point] - last[side][point]));
                    detector.next(heights, moves, step)
                }
                None => detector.clone().next(heights, Default::default(), 1.0),
            };
            let [[left_heel, left_ball], [right_heel, right_ball]] = contacts.map(|contact| contact.planted);
            planted.push([left_heel, left_ball, right_heel, right_ball]);
        })?;
        // The first pose of the motion shows no speed, so it is taken to stand as the second does.
        if let [first, second, ..] = &mut planted[calibration..] {
            *first = *second;
        }
        Ok(planted)
    }

    /// The point at height 0 under the pelvis, and the hips' heading in radians that count whole turns.
    pub fn travel(&self, body: &Humanoid, budget: &Budget) -> Result<(Vec<[f32; 3]>, Vec<f32>)> {
        let thighs = Side::BOTH.map(|side| body.limb(LimbKind::Leg, side)[0]);
        let nodes = thighs.into_iter().chain([body.hips()]);
        let mut kinematics = Kinematics::new(body.hierarchy(), Placement::IDENTITY, nodes);
        let from_t_pose = body.t_pose()[body.hips()].rotation.conjugate();
        let (mut positions, mut headings, mut before) = (Vec::new(), Vec::new(), None);
        self.play(budget, |step, locals| {
            kinematics.update(locals);
            positions.push(body.pelvis(&kinematics.world).with_y(0.0).as_vec3().to_array());
            headings.push(heading(&mut before, kinematics.world[body.hips()].rotation * from_t_pose, step) as f32);
        })?;
        Ok((positions, headings))
    }

    /// Calls `each` with the seconds since the last moment, and every node's local transform.
    fn play(&self, budget: &Budget, mut each: impl FnMut(f64, &[Transform])) -> Result<()> {
        let mut player = self.player.clone();
        for (frame, &time) in self.times.iter().enumerate() {
            if frame % FRAMES_PER_CHECKPOINT == 0 {
                budget.checkpoint("playing", frame, self.times.len())?;
            }
            each(f64::from(time - self.times[frame.saturating_sub(1)]), player.seek(time));
        }
        Ok(())
    }
}

/// Appends a rotation, on the side of that of the same node one frame earlier.
#[inline]
fn push_rotation(list: &mut Vec<[f32; 4]>, nodes: usize, rotation: DQuat) {
    let now = Vec4::from(rotation.as_quat());
    let last = list.len().checked_sub(nodes).map_or(now, |before| Vec4::from(list[before]));
    list.push(now.beside(last).to_array());
}
