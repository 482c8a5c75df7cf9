//! Each clip as a timer, with an interpolator for each track and the routes between them.

use glam::{DVec3, Quat, Vec3};
use rcsf_scene::{Asset, Budget, Code, Interpolation, Limit, Result, Target, Track, Transform};

use super::skeleton::{Joint, Joints};
use super::skin::{NOT_WRITTEN, Skin, displacer_id};
use super::{OWN_PREFIX, axis_angle};
use crate::export::xml::{Xml, numbers};
use crate::job::{Note, Notes};

const SAMPLED: Note =
    Note(Code::changed("x3d-splines-sampled"), "spline tracks became 60 straight pieces a second in");
const SKEWED: Note = Note(
    Code::lost("shear-dropped"),
    "these nodes turn under an uneven scale, which H-Anim's joints do not have at rest, so they keep their shape",
);

/// Straight pieces a second for a spline.
const SPLINE_RATE: f64 = 60.0;
/// The least for one span of a spline, since a quick one bends as much as a slow one.
const LEAST_PIECES: f64 = 4.0;
/// A parent whose axes differ in length by a smaller share skews nothing that can be seen.
const EVEN_SCALE: f64 = 1e-3;

pub(super) fn write(
    asset: &Asset,
    joints: &Joints<'_>,
    skin: &Skin<'_>,
    budget: &Budget,
    xml: &mut Xml,
    notes: &mut Notes,
) -> Result<()> {
    let mut key_count = 0;
    for (index, clip) in asset.clips.iter().enumerate() {
        let (start, end) = clip.span();
        let start = f64::from(start.min(0.0));
        let cycle = Some(f64::from(end) - start).filter(|&seconds| seconds > 0.0).unwrap_or(1.0);
        let mut timer = Timer { id: format!("{OWN_PREFIX}clip{index}"), interpolators: 0, xml };
        // Timers that ran together would fight over the joints.
        let enabled = if index == 0 { "true" } else { "false" };
        timer.xml.open("Group", &[]).empty(
            "TimeSensor",
            &[
                ("DEF", &timer.id),
                ("description", &clip.name),
                ("cycleInterval", &numbers([cycle])),
                ("loop", "true"),
                ("enabled", enabled),
            ],
        );
        for (done, track) in clip.tracks.iter().enumerate() {
            budget.checkpoint("writing clips", done, clip.tracks.len())?;
            let Some(node) = track.target.node() else {
                notes.add(
                    NOT_WRITTEN,
                    format!("the tracks of expressions, gaze and materials in {:?}", clip.name),
                );
                continue;
            };
            if track.interpolation == Interpolation::CubicSpline {
                notes.add(SAMPLED, format!("{:?}", clip.name));
            }
            let (times, values) = straight_keys(track, &mut key_count, budget)?;
            let fractions = times.iter().map(|&time| (f64::from(time) - start) / cycle);
            // A jump must fall on the right side of its time when it is read back.
            let keys = match track.interpolation {
                Interpolation::Step => numbers(fractions),
                _ => numbers(fractions.map(|fraction| fraction as f32)),
            };
            if let Target::MorphWeights(_) = track.target {
                let first = skin.morphs.partition_point(|morph| morph.node < node);
                for (column, morph) in skin.morphs[first..][..track.width()].iter().enumerate() {
                    let weights = values.iter().copied().skip(column).step_by(track.width());
                    let displacers = morph.joints.iter().map(|&joint| displacer_id(first + column, joint));
                    timer.drive("ScalarInterpolator", &keys, &numbers(weights), "set_weight", displacers);
                }
            } else if let Some(joint) = joints.carrier[node].map(|joint| &joints.list[joint]) {
                if matches!(track.target, Target::Rotation(_)) && is_uneven(joint) {
                    notes.add(SKEWED, asset.node_label(node));
                }
                let (kind, field, values) = joint_keys(&track.target, &values, joint, asset.nodes[node].rest);
                timer.drive(kind, &keys, &values, field, [joint.id.clone()].into_iter());
            }
        }
        xml.close();
    }
    Ok(())
}

struct Timer<'x> {
    id: String,
    interpolators: usize,
    xml: &'x mut Xml,
}

impl Timer<'_> {
    /// Writes an interpolator, with routes from the timer and to a field of each of `targets`.
    fn drive(
        &mut self,
        kind: &'static str,
        keys: &str,
        values: &str,
        field: &str,
        targets: impl Iterator<Item = String>,
    ) {
        let id = format!("{}_{}", self.id, self.interpolators);
        self.interpolators += 1;
        self.xml.empty(kind, &[("DEF", &id), ("key", keys), ("keyValue", values)]);
        let mut route = |from: &str, output: &str, to: &str, input: &str| {
            self.xml.empty(
                "ROUTE",
                &[("fromNode", from), ("fromField", output), ("toNode", to), ("toField", input)],
            );
        };
        route(&self.id, "fraction_changed", &id, "set_fraction");
        targets.for_each(|target| route(&id, "value_changed", &target, field));
    }
}

/// Times and values that give the track when joined by straight lines. A step has two keys at one time.
fn straight_keys(track: &Track, key_count: &mut u64, budget: &Budget) -> Result<(Vec<f32>, Vec<f32>)> {
    let (mut times, mut values, mut value) = (Vec::new(), Vec::new(), vec![0.0; track.width()]);
    let mut add = |time: f32, sampled_at: f32| {
        track.sample(sampled_at, &mut value);
        times.push(time);
        values.extend_from_slice(&value);
    };
    add(track.times[0], track.times[0]);
    for &[from, to] in track.times.windows(2).filter_map(<[f32]>::first_chunk) {
        match track.interpolation {
            Interpolation::Linear => {}
            Interpolation::Step => add(to, from),
            Interpolation::CubicSpline => {
                let seconds = f64::from(to) - f64::from(from);
                let pieces = (seconds * SPLINE_RATE).round().max(LEAST_PIECES);
                *key_count = key_count.saturating_add((pieces * track.width().div_ceil(4) as f64) as u64);
                budget.check(Limit::Keys, *key_count)?;
                let between = (1..pieces as u64)
                    .map(|piece| (f64::from(from) + seconds * piece as f64 / pieces) as f32);
                between.for_each(|time| add(time, time));
            }
        }
        add(to, to);
    }
    Ok((times, values))
}

/// The kind of interpolator, the joint's field, and its values: the change from rest, along the humanoid's axes.
fn joint_keys(
    target: &Target,
    values: &[f32],
    joint: &Joint,
    rest: Transform,
) -> (&'static str, &'static str, String) {
    let vectors = |change: &dyn Fn(DVec3) -> DVec3| {
        numbers(
            values
                .chunks_exact(3)
                .flat_map(|key| change(Vec3::from_slice(key).as_dvec3()).as_vec3().to_array()),
        )
    };
    match target {
        Target::Translation(_) => (
            "PositionInterpolator",
            "set_translation",
            vectors(&|key| joint.above.matrix3 * (key - rest.translation)),
        ),
        Target::Scale(_) => {
            let share = |key: DVec3| {
                (key / rest.scale).map(|share| if (share as f32).is_finite() { share } else { 1.0 })
            };
            ("PositionInterpolator", "set_scale", vectors(&share))
        }
        _ => {
            let undo = (joint.above_rotation * rest.rotation).conjugate();
            let turn =
                |key: &[f32]| axis_angle(joint.above_rotation * Quat::from_slice(key).as_dquat() * undo);
            ("OrientationInterpolator", "set_rotation", numbers(values.chunks_exact(4).flat_map(turn)))
        }
    }
}

fn is_uneven(joint: &Joint) -> bool {
    let sizes = Transform::from_affine(&joint.above).scale.abs();
    sizes.max_element() - sizes.min_element() > EVEN_SCALE * sizes.max_element()
}
