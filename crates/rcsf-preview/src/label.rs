//! The words on a picture.

use std::ops::Range;

use font8x8::{BASIC_FONTS, GREEK_FONTS, HIRAGANA_FONTS, LATIN_FONTS, UnicodeFonts};
use glam::{Vec2, Vec3A};
use image::RgbImage;

use crate::color;
use crate::floor::SKY;
use crate::settings::Subject;

/// In sRGB.
const NAME_INK: [u8; 3] = [30, 38, 54];
const NOTE_INK: [u8; 3] = [70, 81, 102];
const PLATE_OPACITY: f32 = 0.7;
/// A dot of the font is one pixel for each this many of the view's height, and never less than one.
const PIXELS_PER_DOT: f32 = 240.0;
/// In dots.
const GLYPH_SIZE: f32 = 8.0;
const MARGIN: f32 = 5.0;
const PLATE_MARGIN: f32 = 2.0;
const SPACE_WIDTH: u32 = 3;
/// An empty box, for a character that the font lacks.
const STAND_IN: [u8; 8] = [0x3f, 0x21, 0x21, 0x21, 0x21, 0x21, 0x3f, 0x00];
/// Units for the grid's note, each with its length in metres, from the largest.
const UNITS: [(&str, f64); 4] = [("km", 1e3), ("m", 1.0), ("cm", 1e-2), ("mm", 1e-3)];

/// Eight rows of dots with the leftmost in the lowest bit, and the dots to the next glyph.
#[derive(Clone, Copy)]
struct Glyph {
    rows: [u8; 8],
    advance: f32,
}

impl Glyph {
    fn of(character: char) -> Self {
        let fonts: [&dyn UnicodeFonts; 4] = [&BASIC_FONTS, &LATIN_FONTS, &GREEK_FONTS, &HIRAGANA_FONTS];
        let rows = fonts.iter().find_map(|font| font.get(character)).unwrap_or(STAND_IN);
        let inked = rows.iter().fold(0, |all, row| all | row);
        let (first, width) = match inked {
            0 => (0, SPACE_WIDTH),
            // Digits keep one width, so that a running clock holds still.
            _ if character.is_ascii_digit() => (0, u8::BITS - 1),
            _ => (inked.trailing_zeros(), u8::BITS - inked.leading_zeros() - inked.trailing_zeros()),
        };
        let padding = u32::from(width < SPACE_WIDTH);
        Self { rows: rows.map(|row| row >> first << padding), advance: (width + 2 * padding + 1) as f32 }
    }

    /// The share of a square of `side` dots, with its top left at `corner`, that is inked.
    fn coverage(&self, corner: Vec2, side: f32) -> f32 {
        let overlap =
            |dot: usize, from: f32| ((dot as f32 + 1.0).min(from + side) - (dot as f32).max(from)).max(0.0);
        let dots = |from: f32| from as usize..(from as usize + 2).min(self.rows.len());
        let inked = |y: usize| dots(corner.x).filter(move |x| self.rows[y] >> x & 1 == 1);
        let row = |y: usize| overlap(y, corner.y) * inked(y).map(|x| overlap(x, corner.x)).sum::<f32>();
        dots(corner.y).map(row).sum::<f32>() / (side * side)
    }
}

/// The glyphs of a text, with its middle left out if it is over `room` dots wide.
/// The middle, because the names of related files tend to differ at their ends.
fn fit(text: &str, room: f32) -> Vec<Glyph> {
    let glyphs: Vec<Glyph> = text.chars().map(Glyph::of).collect();
    if width(&glyphs) <= room {
        return glyphs;
    }
    let gap = [Glyph::of('.'); 3];
    let half = (room - width(&gap)) / 2.0;
    let count = |glyphs: &mut dyn Iterator<Item = &Glyph>| {
        let spare = glyphs.scan(half, |spare, glyph| {
            *spare -= glyph.advance;
            Some(*spare)
        });
        spare.take_while(|&spare| spare >= 0.0).count()
    };
    let (head, tail) = (count(&mut glyphs.iter()), count(&mut glyphs.iter().rev()));
    [&glyphs[..head], &gap, &glyphs[glyphs.len() - tail..]].concat()
}

fn width(glyphs: &[Glyph]) -> f32 {
    glyphs.iter().map(|glyph| glyph.advance).sum()
}

/// A part of a picture, one view high, to write in the corners of.
pub(crate) struct Panel<'a> {
    pub picture: &'a mut RgbImage,
    /// In pixels.
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

impl Panel<'_> {
    /// Writes at the top left.
    pub fn name(&mut self, name: &str) {
        self.write(&fit(name, self.room()), Vec2::splat(MARGIN), NAME_INK);
    }

    /// Writes `left` at the bottom left, and `right` at the bottom right if it too has room.
    pub fn notes(&mut self, left: &str, right: &str) {
        let top = self.rows.len() as f32 / self.dot() - MARGIN - GLYPH_SIZE;
        let (left, right) = (fit(left, self.room()), fit(right, f32::INFINITY));
        self.write(&left, Vec2::new(MARGIN, top), NOTE_INK);
        if width(&left) + GLYPH_SIZE + width(&right) <= self.room() {
            self.write(&right, Vec2::new(MARGIN + self.room() - width(&right), top), NOTE_INK);
        }
    }

    /// Writes in the smallest letters, level with a pixel. `along` is the share of the text that lies to the left of that.
    pub fn caption(&mut self, text: &str, pixel: Vec2, along: f32) {
        let glyphs = fit(text, f32::INFINITY);
        let corner = pixel - Vec2::new(along * width(&glyphs), GLYPH_SIZE / 2.0);
        // A panel that is one line high has dots of one pixel.
        let top = (self.rows.start + (corner.y - PLATE_MARGIN) as u32).min(self.rows.end);
        let rows = top..(top + (GLYPH_SIZE + 2.0 * PLATE_MARGIN) as u32).min(self.rows.end);
        let mut line = Panel { picture: self.picture, columns: self.columns.clone(), rows };
        line.write(&glyphs, corner.with_y(PLATE_MARGIN), NAME_INK);
    }

    /// In pixels.
    fn dot(&self) -> f32 {
        (self.rows.len() as f32 / PIXELS_PER_DOT).max(1.0)
    }

    /// The width between the margins, in dots.
    fn room(&self) -> f32 {
        self.columns.len() as f32 / self.dot() - 2.0 * MARGIN
    }

    /// Pales a rectangle, given in dots, so that words can be read over a dark limb.
    fn wash(&mut self, corner: Vec2, size: Vec2) {
        let (corner, size, sky) = (corner * self.dot(), size * self.dot(), color::linear(SKY));
        for y in self.rows.clone().skip(corner.y as usize).take(size.y as usize) {
            for x in self.columns.clone().skip(corner.x as usize).take(size.x as usize) {
                self.tint(x, y, sky, PLATE_OPACITY);
            }
        }
    }

    pub fn tint(&mut self, x: u32, y: u32, color: Vec3A, opacity: f32) {
        let pixel = &mut self.picture.get_pixel_mut(x, y).0;
        *pixel = color::srgb(color::linear(*pixel).lerp(color, opacity));
    }

    /// `place` is in dots from the panel's top left.
    fn write(&mut self, glyphs: &[Glyph], mut place: Vec2, ink: [u8; 3]) {
        if glyphs.is_empty() {
            return;
        }
        let (dot, ink) = (self.dot(), color::linear(ink));
        self.wash(place - PLATE_MARGIN, Vec2::new(width(glyphs), GLYPH_SIZE) + 2.0 * PLATE_MARGIN);
        let side = (GLYPH_SIZE * dot).ceil() as usize;
        for glyph in glyphs {
            // Starting on a whole pixel makes every copy of a letter look the same.
            let corner = (place * dot).round();
            for (down, y) in self.rows.clone().skip(corner.y as usize).take(side).enumerate() {
                for (across, x) in self.columns.clone().skip(corner.x as usize).take(side).enumerate() {
                    let coverage = glyph.coverage(Vec2::new(across as f32, down as f32) / dot, dot.recip());
                    self.tint(x, y, ink, coverage);
                }
            }
            place.x += glyph.advance;
        }
    }
}

/// The time that a subject is shown at. One whose clip is over stays at its end.
pub(crate) fn time_note(subject: &Subject<'_>, time: f32) -> String {
    match subject.clip {
        None => "rest".to_owned(),
        Some(_) if format!("{time:.2}") != format!("{:.2}", time.min(subject.duration())) => {
            format!("{:.2} s (end)", subject.duration())
        }
        Some(_) => format!("{time:.2} s"),
    }
}

/// The side of a grid square, which is all that tells a giant from a doll.
pub(crate) fn grid_note(metres: f64) -> String {
    let (unit, length) = UNITS.into_iter().find(|unit| metres >= unit.1).unwrap_or(UNITS[UNITS.len() - 1]);
    format!("grid {} {unit}", (metres / length) as f32)
}
