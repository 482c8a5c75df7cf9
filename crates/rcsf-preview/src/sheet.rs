//! The PNG contact sheet.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ImageEncoder, RgbImage};
use rcsf_scene::{Budget, Error, ErrorKind, Report, Result};

use crate::DRAWING;
use crate::label::{Panel, grid_note, time_note};
use crate::settings::{Settings, Subject, longest_duration};
use crate::stage::{Shot, Stage};

const DEFAULT_MOMENTS: usize = 6;
/// The columns when nothing moves, with their yaw in degrees.
const STILL_VIEWS: [(&str, f64); 4] =
    [("front", 0.0), ("three-quarter", 45.0), ("side", 90.0), ("back", 180.0)];
/// Views up to this many pixels high get three samples along each side of a pixel. Larger ones get two.
const FINELY_SAMPLED_UP_TO: u32 = 720;

/// A PNG with a row for each subject and a column for each moment, at the same times since each clip's
/// start. Where nothing moves, the columns are the front, three-quarter, side and back views.
pub fn contact_sheet(
    subjects: &[Subject<'_>],
    settings: &Settings,
    budget: &Budget,
    report: &mut Report,
) -> Result<Vec<u8>> {
    settings.check(subjects)?;
    let duration = longest_duration(subjects);
    let shots: Vec<Shot> = if duration > 0.0 {
        moments(settings, duration)
            .into_iter()
            .map(|time| Shot { time, yaw_degrees: settings.yaw_degrees })
            .collect()
    } else {
        STILL_VIEWS.map(|(_, yaw_degrees)| Shot { time: 0.0, yaw_degrees }).to_vec()
    };
    let samples = if settings.cell_size <= FINELY_SAMPLED_UP_TO { 3 } else { 2 };
    let mut stage = Stage::new(subjects, &shots, samples, settings, budget, report)?;
    let mut picture = stage.picture(shots.len(), subjects.len())?;
    let (width, height) = stage.view_size();

    for (row, subject) in subjects.iter().enumerate() {
        let rows = row as u32 * height..(row as u32 + 1) * height;
        for (column, shot) in shots.iter().enumerate() {
            budget.checkpoint(DRAWING, row * shots.len() + column, subjects.len() * shots.len())?;
            stage.draw(row, column, &mut picture, [column, row])?;
            let moment =
                if duration > 0.0 { time_note(subject, shot.time) } else { STILL_VIEWS[column].0.to_owned() };
            let grid = if column == 0 { grid_note(stage.square(row)) } else { String::new() };
            let columns = column as u32 * width..(column as u32 + 1) * width;
            Panel { picture: &mut picture, columns, rows: rows.clone() }.notes(&moment, &grid);
        }
        Panel { columns: 0..picture.width(), picture: &mut picture, rows }.name(&subject.label);
    }
    png(&picture)
}

pub(crate) fn png(picture: &RgbImage) -> Result<Vec<u8>> {
    let mut png = Vec::new();
    PngEncoder::new_with_quality(&mut png, CompressionType::Level(3), FilterType::Adaptive)
        .write_image(picture, picture.width(), picture.height(), image::ExtendedColorType::Rgb8)
        .map_err(|error| Error::new(ErrorKind::Unsupported, format!("the PNG cannot be made: {error}")))?;
    Ok(png)
}

/// The times that were asked for, or evenly spaced ones from the start to the end.
fn moments(settings: &Settings, duration: f32) -> Vec<f32> {
    if !settings.times.is_empty() {
        return settings.times.clone();
    }
    let count = settings.frames.unwrap_or(DEFAULT_MOMENTS);
    (0..count).map(|moment| moment as f32 / (count - 1).max(1) as f32 * duration).collect()
}
