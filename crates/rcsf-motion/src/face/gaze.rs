//! A gaze turns the target's eye joints, or else sets the expressions that move its eyes.

use std::sync::Arc;

use glam::DQuat;
use rcsf_scene::{Budget, LookAt, Result, Target, Track};
use rcsf_skeleton::{Part, Side};

use crate::Rig;
use crate::clip::timeline;

/// An eye stops at the end of its range, so gaps longer than the first figure, in seconds, get keys as far apart as
/// the second.
const SPACING: [f32; 2] = [0.05, 1.0 / 30.0];

/// What a gaze does to one character.
#[derive(Clone, Debug)]
pub enum Gazing {
    /// The rotations of its eye joints, from time 0.
    Eyes(Vec<Track>),
    /// Expression tracks to pass to [`transfer_morphs`](super::transfer_morphs) with the source's own.
    Expressions(Vec<Track>),
}

/// Plays the part `span` of a gaze track on the target, within its own look-at ranges or the usual ones.
pub fn transfer_gaze(
    gaze: &Track,
    target: Rig<'_>,
    look_at: Option<&LookAt>,
    span: (f32, f32),
    fps: Option<f64>,
    mirrored: bool,
    budget: &Budget,
) -> Result<Gazing> {
    let times = super::key_times(&[gaze], span, fps, budget)?;
    let times =
        if fps.is_some() { times } else { timeline::subdivided(&times, SPACING[0], SPACING[1], budget)? };
    let gazes: Vec<DQuat> = times.iter().map(|&time| gaze.sample_quat(time).as_dquat()).collect();
    let eyes = Side::BOTH.into_iter().filter_map(|side| Some((side, target.body.node(Part::Eye(side))?)));
    let by_expressions = look_at.is_some_and(|own| own.by_expressions) || eyes.clone().next().is_none();
    let look_at = LookAt::or_usual(look_at, by_expressions);

    if by_expressions {
        let times: Arc<[f32]> = times.into();
        let tracks = LookAt::EXPRESSIONS.into_iter().enumerate().map(|(way, name)| {
            let weights = gazes.iter().map(|&gaze| look_at.weights(gaze)[way] as f32).collect();
            Track::linear(Target::Expression(name.to_owned()), times.clone(), weights)
        });
        return Ok(Gazing::Expressions(tracks.collect()));
    }
    let from_zero: Arc<[f32]> = times.iter().map(|time| time - span.0).collect();
    let tracks = eyes.map(|(side, eye)| {
        let (rest, axes) = (target.asset.nodes[eye].rest, target.body.t_pose()[eye].rotation);
        let keys = gazes.iter().flat_map(|&gaze| {
            let gaze = if mirrored { DQuat::from_xyzw(gaze.x, -gaze.y, -gaze.z, gaze.w) } else { gaze };
            let (turn, mut local) = (look_at.eye_turn(gaze, side == Side::Left), rest);
            local.set_placement_rotation(rest.placement().rotation * axes.conjugate() * turn * axes);
            local.rotation.normalize().as_quat().to_array()
        });
        Track::linear(Target::Rotation(eye), from_zero.clone(), keys.collect())
    });
    Ok(Gazing::Eyes(tracks.collect()))
}
