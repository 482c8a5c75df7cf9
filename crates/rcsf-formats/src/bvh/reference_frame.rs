//! The T-pose that starts a BVH which was written for Second Life's uploader, and is not part of its motion.

use rcsf_scene::{Asset, Code, Hierarchy, NodeId, Report, Result, Target, Track};
use rcsf_skeleton::bento::Stock;

use crate::geometry::INCH;

const REFERENCE_DROPPED: Code = Code::changed("t-pose-frame-dropped");
/// Heights of a pelvis that are in the uploader's inches. The stock one is 42, and would be 107 in centimetres.
const STANDING_INCHES: std::ops::Range<f64> = 10.0..70.0;

/// Takes the T-pose off the start of a BVH whose root is `mPelvis`, and rests the pelvis where it stands in that.
///
/// A root named `hip` may as well be Poser's or Daz's, where the first frame is played.
pub(super) fn drop_reference_frame(asset: &mut Asset, report: &mut Report) -> Result<()> {
    let is_ours =
        asset.nodes.first().is_some_and(|root| root.name == Stock::get().joints[Stock::PELVIS].name);
    let is_unturned = |track: &Track| {
        !matches!(track.target, Target::Rotation(_)) || track.values[..3].iter().all(|&part| part == 0.0)
    };
    let has_reference =
        |tracks: &[Track]| tracks.iter().all(|track| track.times.len() > 1 && is_unturned(track));
    let Some(clip) = asset.clips.first_mut().filter(|clip| is_ours && has_reference(&clip.tracks)) else {
        return Ok(());
    };
    let times: std::sync::Arc<[f32]> = clip.tracks[0].times[..clip.frame_count() - 1].into();
    for track in &mut clip.tracks {
        if track.target == Target::Translation(NodeId(0)) {
            asset.nodes[0].rest.translation = track.sample_vec3(0.0).as_dvec3();
        }
        track.values.drain(..track.width());
        track.times = times.clone();
    }
    report.add(
        REFERENCE_DROPPED,
        "its first frame is the T-pose that Second Life's uploader compares with, and is left out",
    );
    if STANDING_INCHES.contains(&asset.nodes[0].rest.translation.y) {
        asset.settle_space(&Hierarchy::new(&asset.nodes)?, Some(INCH), None);
    }
    Ok(())
}
