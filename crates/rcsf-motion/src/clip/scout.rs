//! Looks through a source clip before it is transferred, for its floor and for a calibration frame.

use glam::DVec3;
use rcsf_humanoid::geometry::{degrees_between, quantile};
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{Placement, Track};
use rcsf_skeleton::Side;

use super::player::Player;
use crate::kinematics::Kinematics;
use crate::soles::Sole;

/// Moments that are looked at for the floor.
const FLOOR_SAMPLES: usize = 120;
// Lengths are in legs, and speeds in legs a second.
/// A foot slower than this is standing on something.
const PLANTED_SPEED: f64 = 0.25;
/// Seconds over which that speed is taken, which is long enough that a capture's shaking does not count.
const SPEED_OVER: f32 = 0.05;
/// The least share of a clip in which a foot must stand for its height to be the floor's.
const PLANTED_SHARE: f64 = 0.1;
/// The floor is this quantile of the standing foot's heights, so that steps and boxes do not raise it.
const FLOOR_QUANTILE: f64 = 0.35;
/// The lowest point of the feet is at or under the floor in this share of a clip, and at most this far under.
/// It keeps the still moment at the top of each jump from passing for the floor.
const LOWEST: [f64; 2] = [0.15, 0.06];
/// Hips less than the first height above the feet sit on the ground, and from the second they stand.
const HIPS_ABOVE_FEET: [f64; 2] = [0.45, 0.85];
/// Feet that are tucked under a sitter may be this far below the floor that the same body stands on.
const TUCKED: f64 = 0.15;
/// A rest pose with its soles this near height zero was modelled on the floor.
const ON_THE_FLOOR: f64 = 0.1;
/// Feet that stay higher than this above a known floor are in the air or on a ledge: when they stand
/// still, and when they never do.
const OFF_THE_FLOOR: [f64; 2] = [0.25, 0.12];

/// A clip this short, or with keys more seconds apart than this, was keyed by hand and has no calibration frame.
const SHORTEST_CAPTURE: usize = 8;
const SLOWEST_CAPTURE: f32 = 0.1;
/// Degrees that a calibration frame's limbs may be off the T-pose or the modelled pose.
const CALIBRATION_WITHIN: f64 = 25.0;
/// The least jump out of it: in degrees, and as a multiple of the largest in the frames after.
const LEAST_JUMP: [f64; 2] = [10.0, 4.0];

/// Poses the source in its own body space.
pub struct Scout<'a> {
    body: &'a Humanoid,
    player: Player<'a>,
    kinematics: Kinematics,
}

impl<'a> Scout<'a> {
    pub fn new(body: &'a Humanoid, player: Player<'a>) -> Self {
        let ends = LimbKind::with_sides();
        let nodes = ends.flat_map(|(kind, side)| [body.limb(kind, side)[1], body.limb_end(kind, side).0]);
        Self {
            body,
            player,
            kinematics: Kinematics::new(body.hierarchy(), body.stage().relative(&Placement::IDENTITY), nodes),
        }
    }

    fn pose(&mut self, time: f32) -> &[Placement] {
        self.kinematics.update(self.player.seek(time));
        &self.kinematics.world
    }

    /// Whether the first frame is a T-pose that the capture jumps out of. One that comes again parts several takes,
    /// whose frames would all be renumbered for nothing if the first alone were left out.
    pub fn opens_with_t_pose(&mut self, times: &[f32]) -> bool {
        if times.len() < SHORTEST_CAPTURE || times[2] - times[1] > SLOWEST_CAPTURE {
            return false;
        }
        let body = self.body;
        let frames: Vec<_> = times[..5].iter().map(|&time| bones(body, self.pose(time))).collect();
        let apart = |a: &[DVec3], b: &[DVec3]| {
            a.iter().zip(b).map(|(&a, &b)| degrees_between(a, b)).fold(0.0, f64::max)
        };
        let jumps: Vec<f64> = frames.windows(2).map(|pair| apart(&pair[0], &pair[1])).collect();
        let is_reference = [body.t_pose(), body.modelled_pose()]
            .iter()
            .any(|pose| apart(&frames[0], &bones(body, pose)) < CALIBRATION_WITHIN);
        is_reference
            && jumps[0] > LEAST_JUMP[0]
            && jumps[1..].iter().all(|later| jumps[0] > LEAST_JUMP[1] * later)
            && !self.first_frame_returns(times.len())
    }

    /// Whether the tracks that have a key on each of the frames all repeat their first on a later one.
    fn first_frame_returns(&self, frames: usize) -> bool {
        let tracks = Vec::from_iter(self.player.tracks().filter(|track| track.times.len() == frames));
        let repeats = |track: &Track, frame: usize| {
            let width = track.values.len() / frames;
            track.values[..width] == track.values[frame * width..][..width]
        };
        !tracks.is_empty() && (1..frames - 1).any(|frame| tracks.iter().all(|track| repeats(track, frame)))
    }

    /// The height of the floor. A skinned body's is where it was modelled; a capture's is where its feet stand.
    pub fn floor(&mut self, times: &[f32]) -> f64 {
        let (body, leg) = (self.body, self.body.limb_length(LimbKind::Leg));
        let soles = Side::BOTH.map(|side| Sole::of(body, side));
        let known = body.rest_pose().sole_height.filter(|height| height.abs() < ON_THE_FLOOR * leg);
        if let Some(floor) = known.filter(|_| !body.flesh(soles[0].node).points.is_empty()) {
            return floor;
        }

        let (mut lowest, mut planted) = (Vec::new(), Vec::new());
        let (mut seated, mut tallest, mut standing) = (0, HIPS_ABOVE_FEET[1] * leg, f64::MAX);
        for frame in (0..times.len().max(2) - 1).step_by(times.len().div_ceil(FLOOR_SAMPLES)) {
            let pair = [times[frame], (times[frame] + SPEED_OVER).min(times[times.len() - 1])];
            let [(now, pelvis), (next, _)] = pair.map(|time| {
                let pose = self.pose(time);
                (soles.map(|sole| sole.points(pose)), body.pelvis(pose))
            });
            let points = now.as_flattened().iter().zip(next.as_flattened());
            let Some((low, moved)) = points.min_by(|a, b| a.0.y.total_cmp(&b.0.y)) else { continue };
            lowest.push(low.y);
            if low.distance(*moved) < PLANTED_SPEED * leg * f64::from(pair[1] - pair[0]) {
                planted.push(low.y);
                seated += usize::from(pelvis.y - low.y < HIPS_ABOVE_FEET[0] * leg);
            }
            if pelvis.y - low.y > tallest {
                (tallest, standing) = (pelvis.y - low.y, low.y);
            }
        }
        let usual = known.unwrap_or(0.0);
        let stands = planted.len() as f64 > PLANTED_SHARE * lowest.len() as f64;
        let low = quantile(lowest, LOWEST[0]).unwrap_or(usual);
        let mostly_sits = 2 * seated > planted.len();
        match quantile(planted, FLOOR_QUANTILE)
            .filter(|_| stands)
            .map(|height| height.min(low + LOWEST[1] * leg))
        {
            Some(height) if mostly_sits && (0.0..TUCKED * leg).contains(&(standing - height)) => standing,
            Some(height) if known.is_none() || height - usual < OFF_THE_FLOOR[0] * leg => height,
            None if low - usual < OFF_THE_FLOOR[1] * leg => low,
            _ => usual,
        }
    }
}

/// The direction of each limb bone, as the trunk sees it.
fn bones(body: &Humanoid, pose: &[Placement]) -> Vec<DVec3> {
    let turn = body.t_pose()[body.hips()].rotation * pose[body.hips()].rotation.conjugate();
    let limbs = LimbKind::with_sides().map(|(kind, side)| body.limb_points(kind, side, pose));
    limbs.flat_map(|[upper, lower, end]| [turn * (lower - upper), turn * (end - lower)]).collect()
}
