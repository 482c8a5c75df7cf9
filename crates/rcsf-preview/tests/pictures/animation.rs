//! The GIF.

use glam::Vec3;
use image::RgbImage;
use rcsf_preview::{Settings, Subject, animation};
use rcsf_scene::{Budget, Report};

use crate::fixtures::*;

struct Played {
    frames: Vec<RgbImage>,
    /// In hundredths of a second.
    ticks: u32,
    report: Report,
}

fn play(subjects: &[Subject<'_>], settings: &Settings) -> Played {
    let mut report = Report::default();
    let bytes = animation(subjects, settings, &Budget::default(), &mut report).unwrap();
    let mut decoder = gif::DecodeOptions::new().read_info(bytes.as_slice()).unwrap();
    let palette = decoder.global_palette().unwrap().as_chunks::<3>().0.to_vec();
    let mut screen = RgbImage::new(decoder.width().into(), decoder.height().into());
    let (mut frames, mut ticks) = (Vec::new(), 0);
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        assert!(frame.palette.is_none() && frame.delay >= 2);
        for (pixel, &index) in screen.pixels_mut().zip(frame.buffer.iter()) {
            if Some(index) != frame.transparent {
                pixel.0 = palette[usize::from(index)];
            }
        }
        ticks += u32::from(frame.delay);
        frames.push(screen.clone());
    }
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    Played { frames, ticks, report }
}

fn tiny(fps: f32) -> Settings {
    Settings { cell_size: 32, fps, ..settings() }
}

#[test]
fn subjects_move_side_by_side_and_what_is_still_does_not_flicker() {
    let (green, blue, clip) = (square(unlit(GREEN)), square(unlit(BLUE)), travel(0.4, Vec3::Y));
    let Played { frames, .. } = play(&[playing(&green, &clip), Subject::new(&blue, "")], &settings());
    assert_eq!((frames.len(), frames[0].height()), (10, SIZE));
    let half = frames[0].width() / 2;
    assert!(extent(&frames[0], GREEN).1.x < half as f32 && extent(&frames[0], BLUE).0.x > half as f32);
    for pair in frames.windows(2) {
        assert!(extent(&pair[1], GREEN).0.y < extent(&pair[0], GREEN).0.y);
        assert!(pair[0].enumerate_pixels().all(|(x, y, pixel)| x < half || pair[1].get_pixel(x, y) == pixel));
    }
}

#[test]
fn it_plays_in_real_time_at_any_rate() {
    let (asset, clip) = (square(unlit(GREEN)), travel(2.0, Vec3::X));
    for fps in [7.0, 30.0, 50.0] {
        let played = play(&[playing(&asset, &clip)], &tiny(fps));
        assert_eq!((played.frames.len(), played.ticks), (2 * fps as usize, 200));
        assert!(played.report.findings().is_empty());
    }
}

#[test]
fn a_long_clip_is_cut_unless_a_part_is_chosen() {
    let (asset, clip) = (square(unlit(GREEN)), travel(3600.0, Vec3::X));
    let whole = play(&[playing(&asset, &clip)], &tiny(25.0));
    assert_eq!((whole.ticks, whole.report.has("preview-cut")), (1200, true));
    for (times, ticks) in [(vec![60.0, 61.0], 100), (vec![3598.0], 200)] {
        let part = play(&[playing(&asset, &clip)], &Settings { times, ..tiny(25.0) });
        assert_eq!((part.ticks, part.report.has("preview-cut")), (ticks, false));
    }
}

#[test]
fn with_no_clip_the_camera_goes_round() {
    let asset = square(unlit(GREEN));
    let Played { frames, .. } = play(&[Subject::new(&asset, "")], &Settings { fps: 2.0, ..settings() });
    let shows: Vec<bool> = frames.iter().map(|frame| count(frame, GREEN) > 1000).collect();
    assert_eq!(shows, [true, true, false, false, false, false, false, true]);
}
