//! The one palette of a GIF. A colour has the same index in every frame, so nothing flickers.

use color_quant::NeuQuant;
use glam::Vec3A;
use image::RgbImage;

use crate::{color, light};

/// The index after the last colour, which leaves a pixel as the frame before had it.
pub(crate) const UNCHANGED: u8 = 255;
/// Colours that agree in this many bits of each channel are treated as one.
const BITS: u32 = 7;
/// The quantiser learns poorly from fewer pixels, so a short list is gone through again.
const LEAST_TRAINING_PIXELS: usize = 100_000;
/// Shades of the below-floor mark that are always kept, as it may be in none of the frames that were counted.
const SUNK_SHADES: usize = 4;

fn bin([red, green, blue]: [u8; 3]) -> usize {
    let top = |channel: u8| usize::from(channel >> (8 - BITS));
    (top(red) << BITS | top(green)) << BITS | top(blue)
}

fn bin_color(bin: usize) -> [u8; 3] {
    [2 * BITS, BITS, 0].map(|shift| ((bin >> shift) << (8 - BITS)) as u8)
}

/// How many pixels of some frames have each colour.
pub(crate) struct Histogram(Vec<u32>);

impl Histogram {
    pub fn new() -> Self {
        Self(vec![0; 1 << (3 * BITS)])
    }

    pub fn count(&mut self, frame: &RgbImage) {
        for &pixel in frame.as_chunks::<3>().0 {
            self.0[bin(pixel)] = self.0[bin(pixel)].saturating_add(1);
        }
    }

    pub fn into_palette(self) -> Palette {
        let mut training = Vec::new();
        for (bin, &count) in self.0.iter().enumerate().filter(|(_, count)| **count > 0) {
            // The root keeps the backdrop, which is most of a frame, from taking most of the palette.
            let [red, green, blue] = bin_color(bin);
            training.extend(std::iter::repeat_n([red, green, blue, u8::MAX], count.isqrt() as usize));
        }
        let training = training.repeat(LEAST_TRAINING_PIXELS.div_ceil(training.len().max(1)));
        let learnt = NeuQuant::new(1, usize::from(UNCHANGED) - SUNK_SHADES, training.as_flattened());
        let mut colors = learnt.color_map_rgb().as_chunks::<3>().0.to_vec();
        let greys = (0..SUNK_SHADES).map(|shade| Vec3A::splat(shade as f32 / SUNK_SHADES as f32));
        colors.extend(greys.map(|grey| color::srgb(light::sink(grey))));
        Palette { colors, indices: vec![UNCHANGED; self.0.len()] }
    }
}

pub(crate) struct Palette {
    /// In sRGB.
    pub colors: Vec<[u8; 3]>,
    /// For each bin, the nearest colour, or [`UNCHANGED`] until it is first needed.
    indices: Vec<u8>,
}

impl Palette {
    /// The index of each pixel. There is no dithering, which would crawl and compress badly.
    pub fn apply(&mut self, frame: &RgbImage) -> Vec<u8> {
        let index_of = |&pixel: &[u8; 3]| {
            let index = &mut self.indices[bin(pixel)];
            if *index == UNCHANGED {
                *index = nearest(&self.colors, bin_color(bin(pixel)));
            }
            *index
        };
        frame.as_chunks::<3>().0.iter().map(index_of).collect()
    }
}

fn nearest(colors: &[[u8; 3]], wanted: [u8; 3]) -> u8 {
    let distance =
        |color: &[u8; 3]| -> u32 { (0..3).map(|i| u32::from(color[i].abs_diff(wanted[i])).pow(2)).sum() };
    (0..UNCHANGED).zip(colors).min_by_key(|(_, color)| distance(color)).map_or(0, |(index, _)| index)
}
