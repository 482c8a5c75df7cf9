//! From an `.npz` of poses to a skeleton and a clip.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use rcsf_scene::{
    Asset, Axis, Clip, Code, Error, ErrorKind, NodeId, Report, Result, SourceSpace, Target, Track,
};

use super::archive::Arrays;
use super::body::Body;
use super::facts::Facts;
use super::family::Family;
use super::model::Model;
use super::poses::{Poses, Rows};
use super::{USUAL_RATE, unstated_rate};
use crate::files::Reading;
use crate::job::{Note, Notes};

const BODY_ASSUMED: Code = Code::assumed("approximate-body");
const UP_ASSUMED: Code = Code::assumed("up-axis");
const SHAPE_AVERAGED: Code = Code::changed("betas-averaged");
const TRAVEL_MISSING: Code = Code::assumed("trans-missing");
const UNUSED: Note = Note(Code::lost("arrays-unused"), "these arrays are not read");
const NOT_IN_MODEL: Note =
    Note(Code::lost("joints-not-in-model"), "the body model lacks these moving joints");

const TRAVEL: &[&str] =
    &["trans", "transl", "translation", "root_trans", "smpl_trans", "body_translation", "trans_orig"];
const SHAPE: &[&str] = &["betas", "beta", "shape", "shapes", "smpl_betas", "shape_parameters"];
const RATE: &[&str] = &["mocap_framerate", "frame_rate", "fps", "mocap_fps"];
/// They only describe the file.
const REMARKS: &[&str] = &["generator", "num_betas", "mocap_time_length"];
/// Soft tissue and the face, which are not read. Most files that have them have only zeros.
const DETAILS: &[&str] = &["dmpls", "expression", "expressions", "pose_foot"];
/// Frames a second that a capture can have.
const RATES: std::ops::RangeInclusive<f64> = 0.1..=10_000.0;

/// Our own keys: the file's up axis, and the places of a character's joints in the zero pose.
pub(super) const UP_AXIS: &str = "up_axis";
pub(super) const REST_JOINTS: &str = "rcsf_rest_joints";

/// The axes that may be up, and what each is worth beside 1 for a body that stands along it throughout. AMASS has
/// +Z, the models +Y, and a camera -Y.
const UP_AXES: [(Axis, f64); 3] = [(Axis::Z, 0.3), (Axis::Y, 0.2), (Axis::NegY, -0.2)];
/// What it is worth that the body stays on the floor. That tells a lying body's axis, but must not outweigh a body
/// that stands straight along another axis, and happens to do so near the origin.
const ON_THE_FLOOR: f64 = 0.8;
/// Metres that the lowest joint may be off the floor.
const FLOOR_WITHIN: f64 = 0.2;
/// The up axis is judged on about this many frames.
const MOMENTS: usize = 64;

pub(crate) fn read(Reading { bytes, options, budget, report, .. }: Reading<'_>) -> Result<Asset> {
    let (arrays, mut notes) = (&mut Arrays::open(bytes, budget)?, Notes::default());
    let poses = Poses::read(arrays)?;
    let keys = poses.frames.saturating_mul(poses.family.joints().len() + 1);
    arrays.tally.keys(keys as u64)?;
    arrays.tally.table(keys, size_of::<DQuat>() + size_of::<[f32; 4]>())?;
    let (betas, gender) = (betas(arrays, report)?, arrays.text(&["gender"])?);
    let frame_rate = stated_rate(arrays)?.unwrap_or_else(|| unstated_rate(options.fps, USUAL_RATE, report));

    let model = options.body_model.map(|bytes| Model::evaluate(bytes, &betas, budget, report));
    let model = model.transpose().map_err(|error| error.in_file("the body model"))?;
    let character = own_skeleton(arrays, poses.family)?.filter(|_| model.is_none());
    let (mut asset, approximate) = (Asset::default(), Body::approximate(poses.family));
    let body = model.as_ref().map(|model| &model.body).or(character.as_ref()).unwrap_or(&approximate);
    match &model {
        Some(model) => model.add_to(&mut asset),
        None => body.add_to(&mut asset),
    }
    if model.is_none() && character.is_none() {
        let message = "it plays on an approximate body, since its joints' places come from a body model; \
                       --body-model gives the true joints and the mesh";
        report.add(BODY_ASSUMED, message);
    }

    budget.checkpoint("reading frames", 0, poses.frames)?;
    let turns = poses.turns(model.as_ref().map(|model| &model.hands), report);
    let mut motion = Motion {
        turns: on_body(turns.joints, &poses, body.family, &mut notes)?,
        path: path(arrays, poses.frames, body, options.space.unit.unwrap_or(1.0))?,
    };
    let stated_up = arrays.text(&[UP_AXIS])?.and_then(|axis| axis.parse().ok());
    let up = options.space.up.or(stated_up).unwrap_or_else(|| {
        let up = motion.likely_up(body, poses.frames);
        report.add(UP_ASSUMED, format!("{up} is up; --up corrects this"));
        up
    });
    if motion.path.is_empty() {
        report.add(TRAVEL_MISSING, "it has no trans, so the pelvis stays at standing height");
    }
    motion.turn_world(up.turn_to_y(), poses.frames);
    asset.clips.push(motion.clip(poses.frames, frame_rate));
    asset.space = SourceSpace { unit: options.space.unit.or(Some(1.0)), up: Some(up), forward: None };

    let pelvis = character.is_none().then_some(body.pelvis.to_array());
    let lacks_hand_mean = turns.lacks_hand_mean;
    Facts { model: body.family, betas, gender, frame_rate, pelvis, lacks_hand_mean }.keep_in(&mut asset);
    arrays.pass_over(REMARKS);
    arrays.pass_over_zeros(DETAILS)?;
    arrays.left().iter().for_each(|key| notes.add(UNUSED, key));
    notes.add_to(report);
    Ok(asset)
}

/// Estimators give a shape for each frame, and a body has only one.
fn betas(arrays: &mut Arrays<'_>, report: &mut Report) -> Result<Vec<f64>> {
    let Some(entry) = arrays.numbers(SHAPE)? else { return Ok(Vec::new()) };
    let array = entry.array;
    let width = array.shape.iter().copied().rfind(|&axis| axis > 1).unwrap_or(1);
    arrays.tally.table(width, size_of::<serde_json::Value>())?;
    if array.numbers().enumerate().all(|(index, beta)| beta == array.number(index % width)) {
        return Ok(array.numbers().take(width).collect());
    }
    report.add(SHAPE_AVERAGED, "its shape changes from frame to frame, so the mean is used");
    let rows = array.count() / width;
    let mean = |column| (0..rows).map(|row| array.number(row * width + column)).sum::<f64>() / rows as f64;
    Ok((0..width).map(mean).collect())
}

fn stated_rate(arrays: &mut Arrays<'_>) -> Result<Option<f64>> {
    let Some(entry) = arrays.numbers(RATE)? else { return Ok(None) };
    match entry.array.number(0) {
        // Some converters write zero for a rate that they do not know.
        0.0 => Ok(None),
        rate if RATES.contains(&rate) => Ok(Some(rate)),
        rate => Err(Error::corrupt(format!("a clip cannot have {rate} frames a second")).at(entry.key)),
    }
}

fn own_skeleton(arrays: &mut Arrays<'_>, family: Family) -> Result<Option<Body>> {
    let Some(entry) = arrays.numbers(&[REST_JOINTS])? else { return Ok(None) };
    let joints = family.joints().len();
    // A script that cuts the poses down to another family's may pass this array on unchanged.
    let places = (entry.array.shape == [joints, 3]).then(|| (0..joints).map(|row| entry.array.vector(row)));
    Ok(places.and_then(|places| Body::of_character(family, places.collect())))
}

/// The pelvis in each frame, in metres. Empty if the file does not say.
fn path(arrays: &mut Arrays<'_>, frames: usize, body: &Body, unit: f64) -> Result<Vec<DVec3>> {
    let Some(entry) = arrays.numbers(TRAVEL)? else { return Ok(Vec::new()) };
    let rows = Rows::new(entry, &[3], "(N, 3)")?;
    rows.covers(frames)?;
    Ok((0..frames).map(|frame| (rows.vector(frame, 0) * unit + body.pelvis) * body.size).collect())
}

/// The turns in the order of the body's joints, which may be another family's.
fn on_body(
    turns: Vec<Vec<DQuat>>,
    poses: &Poses,
    body: Family,
    notes: &mut Notes,
) -> Result<Vec<Vec<DQuat>>> {
    if poses.is_family_known && !body.has_the_body_of(poses.family) {
        let (own, other) = (&poses.family.table().title, &body.table().title);
        let cause = format!("its poses and shape are for {own}, and the body model is {other}");
        return Err(Error::new(ErrorKind::InvalidOption, cause).with_remedy(format!("Give a {own} model")));
    }
    let mut ordered = vec![Vec::new(); body.joints().len()];
    for (joint, turns) in poses.family.joints().iter().zip(turns) {
        match body.row(&joint.name) {
            Some(row) => ordered[row] = turns,
            None if turns.iter().all(|&turn| turn == DQuat::IDENTITY) => {}
            None => notes.add(NOT_IN_MODEL, &joint.name),
        }
    }
    Ok(ordered)
}

/// Each list has a value for every frame, or is empty.
struct Motion {
    turns: Vec<Vec<DQuat>>,
    path: Vec<DVec3>,
}

impl Motion {
    fn turn(&self, row: usize, frame: usize) -> DQuat {
        self.turns[row].get(frame).copied().unwrap_or_default()
    }

    fn places(&self, body: &Body, frame: usize) -> Option<Vec<DVec3>> {
        let (mut turns, mut places) = (vec![self.turn(0, frame)], vec![*self.path.get(frame)?]);
        for (row, joint) in body.family.joints().iter().enumerate() {
            let Some(parent) = joint.parent else { continue };
            places.push(places[parent] + turns[parent] * (body.places[row] - body.places[parent]));
            turns.push(turns[parent] * self.turn(row, frame));
        }
        Some(places)
    }

    /// The general search for a body goes by its rest pose too, which here says nothing of the world.
    fn likely_up(&self, body: &Body, frames: usize) -> Axis {
        let moments = (0..frames).step_by(frames.div_ceil(MOMENTS));
        let score = |(axis, usual): (Axis, f64)| {
            let evidence = |frame: usize| {
                let heights = self.places(body, frame).into_iter().flatten().map(|p| p.dot(axis.vector()));
                let is_on_floor = heights.fold(f64::INFINITY, f64::min).abs() < FLOOR_WITHIN * body.size;
                (self.turn(0, frame) * DVec3::Y).dot(axis.vector()) + ON_THE_FLOOR * f64::from(is_on_floor)
            };
            (axis, usual + moments.clone().map(evidence).sum::<f64>() / moments.len() as f64)
        };
        let scores = UP_AXES.map(score);
        scores.into_iter().fold(scores[0], |best, next| if next.1 > best.1 { next } else { best }).0
    }

    /// Only the motion turns: the body rests upright already.
    fn turn_world(&mut self, turn: DQuat, frames: usize) {
        self.turns[0].resize(frames, DQuat::IDENTITY);
        self.turns[0].iter_mut().for_each(|root| *root = turn * *root);
        self.path.iter_mut().for_each(|place| *place = turn * *place);
    }

    fn clip(&self, frames: usize, rate: f64) -> Clip {
        let times: Arc<[f32]> = (0..frames).map(|frame| (frame as f64 / rate) as f32).collect();
        let path = self.path.iter().flat_map(|place| place.as_vec3().to_array()).collect();
        let mut tracks = vec![Track::linear(Target::Translation(NodeId(0)), times.clone(), path)];
        for (row, turns) in self.turns.iter().enumerate() {
            let values = turns.iter().flat_map(|turn| turn.as_quat().to_array()).collect();
            tracks.push(Track::linear(Target::Rotation(NodeId(row)), times.clone(), values));
        }
        tracks.retain(|track| !track.values.is_empty());
        Clip { tracks, ..Clip::default() }
    }
}
