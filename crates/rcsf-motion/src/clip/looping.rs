//! Keeps a looping clip looping.
//!
//! Corrections remember and look ahead, so a loop is played to them with the lap before and the lap after.
//! What little still differs between its ends is then spread over its length.

use glam::{DQuat, DVec3, Quat, Vec3};
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{NodeId, Placement, Target, Track, Transform, rotation_angle};

use crate::Retargeter;
use crate::pipeline::Frame;

/// Radians by which a joint may differ between a loop's ends: one degree, which no eye sees.
const SAME_ROTATION: f64 = 0.0175;
/// The same for the hips' height, as a share of their standing height.
const SAME_HEIGHT: f64 = 0.01;
/// A loop that was keyed by eye has its hips and limbs within this multiple of those limits.
const NEARLY: f64 = 6.0;

/// One lap of a clip that loops, or nearly does.
#[derive(Clone, Copy, Debug)]
pub struct Lap {
    /// How far the body travels and turns in it.
    pub travel: Placement,
    /// Whether it ends in the very pose that it starts in.
    pub is_closed: bool,
}

/// `None` if the clip's ends are plainly different poses.
pub fn lap(retargeter: &mut Retargeter, body: &Humanoid, ends: [&[Transform]; 2]) -> Option<Lap> {
    let [first, last] = ends.map(|source| retargeter.whole_pose(source));
    let hips = body.hips();
    let turn = last[hips].rotation * first[hips].rotation.conjugate();
    let turn = DQuat::from_xyzw(0.0, turn.y, 0.0, turn.w).normalize();
    let travel = last[hips].position - turn * first[hips].position;
    let gap = |node: NodeId| rotation_angle(turn * first[node].rotation, last[node].rotation) / SAME_ROTATION;
    let rise = travel.y.abs() / (SAME_HEIGHT * body.pelvis(body.t_pose()).y);
    let limbs = LimbKind::with_sides().flat_map(|(kind, side)| body.limb(kind, side));
    let main_gap = limbs.chain([hips]).map(gap).fold(rise, f64::max);
    (main_gap < NEARLY).then(|| Lap {
        travel: Placement { position: travel.with_y(0.0), ..Placement::from_rotation(turn) },
        is_closed: rise < 1.0 && retargeter.turned().all(|node| gap(node) < 1.0),
    })
}

/// The frames of the laps before a loop, or after it, within `seconds` of it, nearest first.
pub fn neighbours(times: &[f32], lap: Placement, before: bool, seconds: f64) -> Vec<Frame> {
    let (start, end) = (f64::from(times[0]), f64::from(times[times.len() - 1]));
    let (lap, length) =
        if before { (lap.relative(&Placement::IDENTITY), start - end) } else { (lap, end - start) };
    let one_lap: Vec<f32> =
        if before { times.iter().rev().skip(1).copied().collect() } else { times[1..].to_vec() };
    let laps =
        std::iter::successors(Some((lap, length)), |&(place, shift)| Some((lap * place, shift + length)));
    let frames = laps
        .flat_map(|(place, shift)| one_lap.iter().map(move |&time| (time, f64::from(time) + shift, place)));
    frames
        .take_while(|&(_, clock, _)| start - seconds <= clock && clock <= end + seconds)
        .take(super::LONGEST_DELAY * 4)
        .collect()
}

/// Makes each track end where it starts. The nodes that `travel` keep their level travel and their turn;
/// `up` gives the vertical in such a node's parent.
pub fn close(tracks: &mut [Track], up: impl Fn(NodeId) -> Option<DVec3>) {
    for track in tracks {
        let (times, last) = (&track.times, track.values.len() - track.width());
        let shares = times.iter().map(|time| time / times[times.len() - 1].max(f32::MIN_POSITIVE));
        match track.target {
            Target::Rotation(node) if up(node).is_none() => {
                let gap =
                    Quat::from_slice(&track.values[last..]).conjugate() * Quat::from_slice(&track.values);
                for (key, share) in track.values.chunks_exact_mut(4).zip(shares) {
                    (Quat::from_slice(key) * Quat::IDENTITY.lerp(gap, share)).write_to_slice(key);
                }
            }
            Target::Translation(node) => {
                let gap = Vec3::from_slice(&track.values) - Vec3::from_slice(&track.values[last..]);
                let gap = up(node).map_or(gap, |up| gap.project_onto_normalized(up.as_vec3()));
                for (key, share) in track.values.chunks_exact_mut(3).zip(shares) {
                    (Vec3::from_slice(key) + gap * share).write_to_slice(key);
                }
            }
            _ => {}
        }
    }
}
