//! The animated GIF.

use image::RgbImage;
use rcsf_scene::{Budget, Code, Error, ErrorKind, Report, Result};

use crate::DRAWING;
use crate::label::{Panel, grid_note, time_note};
use crate::palette::{Histogram, UNCHANGED};
use crate::settings::{Settings, Subject, longest_duration, require};
use crate::stage::{Shot, Stage};

/// The clip has more frames than a GIF is given, so its end is left out.
const CUT: Code = Code::lost("preview-cut");

/// Keeps a GIF of two subjects to a few megabytes.
const MOST_FRAMES: usize = 300;
/// A GIF's clock.
const TICKS_PER_SECOND: f32 = 100.0;
/// How long the camera takes to go round subjects that do not move.
const TURN_SECONDS: f32 = 4.0;
/// How many frames the palette is made from.
const PALETTE_FRAMES: usize = 8;
/// Along each side of a pixel. A palette has too few colours to show the gain from more.
const SAMPLES: usize = 2;

/// A looping GIF of the subjects side by side, in real time. Where nothing moves, the camera goes round them.
pub fn animation(
    subjects: &[Subject<'_>],
    settings: &Settings,
    budget: &Budget,
    report: &mut Report,
) -> Result<Vec<u8>> {
    settings.check(subjects)?;
    let (shots, delays) = schedule(settings, longest_duration(subjects), report);
    let mut stage = Stage::new(subjects, &shots, SAMPLES, settings, budget, report)?;
    let mut picture = stage.picture(subjects.len(), 1)?;
    require(
        picture.width() <= u32::from(u16::MAX),
        format!("a GIF cannot be {} pixels wide", picture.width()),
        "Ask for a smaller size or fewer files",
    )?;
    let (width, height) = (picture.width() as u16, picture.height() as u16);

    // Drawing a few frames twice costs less than keeping every frame until the palette is known.
    let mut histogram = Histogram::new();
    for frame in (0..shots.len()).step_by(shots.len().div_ceil(PALETTE_FRAMES)) {
        budget.checkpoint("choosing colours", frame, shots.len())?;
        draw_frame(&mut stage, subjects, (frame, shots[frame].time), &mut picture)?;
        histogram.count(&picture);
    }
    let mut palette = histogram.into_palette();

    let failed = |error| Error::new(ErrorKind::Unsupported, format!("the GIF cannot be made: {error}"));
    let mut encoder =
        gif::Encoder::new(Vec::new(), width, height, palette.colors.as_flattened()).map_err(failed)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
    let mut shown = vec![UNCHANGED; usize::from(width) * usize::from(height)];
    for (frame, (shot, delay)) in shots.iter().zip(delays).enumerate() {
        budget.checkpoint(DRAWING, frame, shots.len())?;
        draw_frame(&mut stage, subjects, (frame, shot.time), &mut picture)?;
        let indices = palette.apply(&picture);
        let changes = gif::Frame {
            width,
            height,
            delay,
            dispose: gif::DisposalMethod::Keep,
            transparent: Some(UNCHANGED),
            buffer: changes(&shown, &indices).into(),
            ..gif::Frame::default()
        };
        encoder.write_frame(&changes).map_err(failed)?;
        shown = indices;
    }
    encoder.into_inner().map_err(failed)
}

/// The frames, and how many ticks each lasts. Each is posed at the tick on which it appears, so a rate
/// that does not divide the clock neither drifts nor judders.
fn schedule(settings: &Settings, duration: f32, report: &mut Report) -> (Vec<Shot>, Vec<u16>) {
    let start = settings.times.iter().copied().reduce(f32::min).unwrap_or(0.0).min(duration);
    let latest = settings.times.iter().copied().fold(0.0, f32::max);
    let end = if latest > start { latest.min(duration) } else { duration };
    let (seconds, turn) = if duration > 0.0 { (end - start, 0.0) } else { (TURN_SECONDS, 360.0) };

    let wanted = ((seconds * settings.fps).round() as usize).max(1);
    let count = wanted.min(MOST_FRAMES);
    let tick = |frame: usize| (frame as f32 * TICKS_PER_SECOND / settings.fps).round();
    if count < wanted {
        let cut = start + tick(count) / TICKS_PER_SECOND;
        let message = format!(
            "the GIF stops at {cut:.1} s of {end:.1} s, as it holds at most {MOST_FRAMES} frames; \
             a lower frame rate or a later start shows more"
        );
        report.add(CUT, message);
    }
    let shot = |frame: usize| Shot {
        time: start + tick(frame) / TICKS_PER_SECOND,
        yaw_degrees: settings.yaw_degrees + turn * frame as f64 / count as f64,
    };
    (0..count).map(|frame| (shot(frame), (tick(frame + 1) - tick(frame)) as u16)).unzip()
}

fn draw_frame(
    stage: &mut Stage<'_>,
    subjects: &[Subject<'_>],
    (frame, time): (usize, f32),
    picture: &mut RgbImage,
) -> Result<()> {
    let (width, height) = stage.view_size();
    for (column, subject) in subjects.iter().enumerate() {
        stage.draw(column, frame, picture, [column, 0])?;
        let columns = column as u32 * width..(column as u32 + 1) * width;
        let mut panel = Panel { picture, columns, rows: 0..height };
        panel.name(&subject.label);
        panel.notes(&time_note(subject, time), &grid_note(stage.square(column)));
    }
    Ok(())
}

/// The indices that turn one frame into the next. A pixel that stays the same may be given either way,
/// so it is given in the way that continues a run, which compresses best.
fn changes(before: &[u8], after: &[u8]) -> Vec<u8> {
    let mut last = UNCHANGED;
    let change = |(&old, &new): (&u8, &u8)| {
        last = if old == new && new != last { UNCHANGED } else { new };
        last
    };
    before.iter().zip(after).map(change).collect()
}
