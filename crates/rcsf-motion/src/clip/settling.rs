//! Makes a capture fit to play on its own skeleton, as a retarget does on another.

use glam::DVec3;
use rcsf_scene::{Budget, Clip, Code, Report, Result, Target, Track};

use super::player::Player;
use super::scout::Scout;
use super::{T_POSE_DROPPED, excerpt, timeline};
use crate::Rig;

const MOVED_TO_FLOOR: Code = Code::changed("clip-moved-to-floor");

/// Floors closer than this many metres are one, to the precision that feet tell them.
const SAME_FLOOR: f64 = 0.01;

/// A clip without its calibration frame, and with its feet on the floor that its skeleton rests on.
pub fn settled(rig: Rig<'_>, clip: &Clip, budget: &Budget, report: &mut Report) -> Result<Clip> {
    let (asset, body) = (rig.asset, rig.body);
    let player = Player::new(asset, clip, &vec![true; asset.nodes.len()]);
    let times = timeline::key_times(player.tracks(), clip.span(), budget)?;
    let mut scout = Scout::new(body, player);
    let opens_with_t_pose = scout.opens_with_t_pose(&times);
    let floor = scout.floor(&times[usize::from(opens_with_t_pose)..]);
    let mut clip = if opens_with_t_pose {
        report.add(T_POSE_DROPPED, "its first frame is a T-pose for calibration, and is left out");
        excerpt(clip, (Some(f64::from(times[1] - times[0])), None), budget)?
    } else {
        clip.clone()
    };
    // A take's rest pose was raised to stand at 0 when it was read, and only a skin keeps its soles where they were.
    let soles = body.rest_pose().sole_height.filter(|_| !asset.meshes.is_empty());
    let lift = soles.unwrap_or(0.0) - floor;
    if lift.abs() < SAME_FLOOR {
        return Ok(clip);
    }
    let way = if lift > 0.0 { "raised" } else { "lowered" };
    report.add(MOVED_TO_FLOOR, format!("it is {way} by {:.2} m, to stand on the floor", lift.abs()));
    let (hierarchy, shift) = (body.hierarchy(), body.stage().vector(DVec3::Y * lift).as_vec3());
    let carries_body = hierarchy.with_ancestors(body.joints().map(|(_, found)| found.node));
    for top in hierarchy.roots().filter(|&top| carries_body[top]) {
        let target = Target::Translation(top);
        if clip.tracks.iter().all(|track| track.target != target) {
            let rest = asset.nodes[top].rest.translation.as_vec3().to_array();
            clip.tracks.push(Track::linear(target.clone(), [clip.span().0].into(), rest.to_vec()));
        }
        clip.tracks.iter_mut().filter(|track| track.target == target).for_each(|track| track.shift(shift));
    }
    Ok(clip)
}
