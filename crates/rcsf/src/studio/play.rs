//! One clip as keys for the page to play: as it is, or on a character.

use std::sync::Arc;

use rcsf_scene::{Budget, Clip, Error, ErrorKind, Interpolation, Limit, Result, Target, Track};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Studio;
use super::export::{made, request};
use super::jobs::{Answer, Options};
use super::subject::{Subject, wear};
use crate::{Asset, FrameOptions};

/// Keys a second that stand in for a spline.
const SPLINE_RATE: f32 = 60.0;

#[derive(Deserialize)]
pub struct Play {
    subject: Subject,
    clip: usize,
    onto: Option<Subject>,
    /// Those of `retarget`, or with no character those of `convert`.
    options: Options,
}

impl Play {
    pub fn run(mut self, studio: &Studio, budget: &Budget) -> Result<Answer> {
        let source = self.subject.asset(studio, budget)?;
        self.options
            .extend([("input".into(), json!("motion")), ("clip".into(), json!(format!("#{}", self.clip)))]);
        let Some(onto) = &self.onto else {
            let cut = self.asset("convert", [("motion", source)], budget)?;
            // A retarget drops a calibration frame and finds the floor, and the two must play in step.
            let is_body = cut.rig(budget).is_ok();
            return take(&if is_body { cut.with_settled_clips(budget)? } else { cut }, budget);
        };
        let character = onto.unworn().asset(studio, budget)?;
        self.options.insert("onto".into(), json!("character"));
        let result =
            self.asset("retarget", [("motion", source), ("character", character.clone())], budget)?;
        take(&if onto.worn { wear(&character, Some(result), budget)? } else { result }, budget)
    }

    fn asset<const N: usize>(
        &self,
        command: &str,
        inputs: [(&str, Arc<Asset>); N],
        budget: &Budget,
    ) -> Result<Asset> {
        let mut request = request(&self.options)?;
        inputs.into_iter().for_each(|(name, asset)| request.add_asset(name, asset));
        made(request.run(command, budget)?.asset)
    }
}

/// The asset's last clip.
fn take(asset: &Asset, budget: &Budget) -> Result<Answer> {
    let clip = &asset.scene.clips[asset.find_clip(&FrameOptions::default())?];
    let (mut tracks, mut numbers) = (Vec::new(), Vec::<f32>::new());
    let start = clip.span().0;
    for track in &clip.tracks {
        let (node, part) = match track.target {
            Target::Translation(node) => (node, "position"),
            Target::Rotation(node) => (node, "quaternion"),
            Target::Scale(node) => (node, "scale"),
            Target::MorphWeights(node) => (node, "morphs"),
            _ => continue,
        };
        let times = key_times(track, clip, numbers.len(), budget)?;
        let (mut value, steps) = (vec![0.0; track.width()], track.interpolation == Interpolation::Step);
        numbers.extend(times.iter().map(|time| time - start));
        let mut cursor = 0;
        for &time in &times {
            track.sample_near(&mut cursor, time, &mut value);
            numbers.extend(&value);
        }
        tracks.push(json!({ "node": node.0, "part": part, "keys": times.len(), "width": value.len(), "steps": steps }));
        budget.checkpoint("sampling", tracks.len(), clip.tracks.len())?;
    }
    let json = json!({
        "seconds": clip.duration(),
        "frames": clip.frame_count().max(1),
        "tracks": tracks,
        "contacts": contacts(asset, budget)?,
        "findings": asset.report.findings(),
    });
    // A browser's typed arrays have this machine's byte order.
    Ok(Answer { json, parts: vec![numbers.into_iter().flat_map(f32::to_ne_bytes).collect()] })
}

fn key_times(track: &Track, clip: &Clip, numbers_so_far: usize, budget: &Budget) -> Result<Vec<f32>> {
    if track.interpolation != Interpolation::CubicSpline {
        return Ok(track.times.to_vec());
    }
    let steps = (clip.duration() * SPLINE_RATE).ceil() as usize;
    budget
        .check(Limit::Keys, steps.saturating_mul(1 + track.width()).saturating_add(numbers_so_far) as u64)?;
    Ok((0..=steps).map(|step| clip.span().0 + step as f32 / SPLINE_RATE).collect())
}

/// For each foot, the spans of seconds in which its heel or its ball is planted.
fn contacts(asset: &Asset, budget: &Budget) -> Result<Value> {
    let has_no_feet = |error: &Error| error.kind() == ErrorKind::NoHumanoid;
    let found = match asset.foot_contacts(&FrameOptions::default(), budget) {
        Err(error) if has_no_feet(&error) => return Ok(json!([])),
        found => found?,
    };
    let spans = |side: usize| {
        let is_planted = found.planted.iter().map(|points| points[2 * side] || points[2 * side + 1]);
        let frames = Vec::from_iter(found.times.iter().zip(is_planted));
        let runs = frames.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1);
        Vec::from_iter(runs.map(|run| [*run[0].0, *run[run.len() - 1].0]))
    };
    Ok(json!([spans(0), spans(1)]))
}
