//! The `MOTION` section. Line ends are the only check that values reach the right channels, so a row must
//! end where a line does, though it may be wrapped over several.

use rcsf_scene::{Budget, Clip, Code, Error, Limit, Node, Report, Result};

use super::euler::BLOCK;
use super::hierarchy::Channel;
use super::rows::{read_regular, read_values};
use super::tracks::Tracks;
use crate::import::number;
use crate::import::text::{Text, is_line_end, starts_comment};

/// `Frames:` and the rows disagree, or the last row is cut short.
const FRAME_COUNT: Code = Code::warning("bvh-frame-count");
/// Something that is not a row follows the last frame.
const TRAILING_TEXT: Code = Code::lost("bvh-trailing-text");

/// Reads the rest of the file. There is no clip if nothing is animated.
pub(super) fn read(
    mut text: Text<'_>,
    nodes: &[Node],
    channels: &[Channel],
    budget: &Budget,
    report: &mut Report,
) -> Result<Option<Clip>> {
    let headed = text.take("MOTION");
    text.take(":");
    if text.peek().is_empty() {
        return Ok(None);
    }
    let declared =
        take_label(&mut text, &["Frames"]).then(|| text.count("the number of frames")).transpose()?;
    if declared == Some(0) && text.peek().is_empty() {
        return Ok(None);
    }
    if !take_label(&mut text, &["Frame", "Time"]) && !take_label(&mut text, &["FrameTime"]) {
        return Err(text.expected(if headed || declared.is_some() {
            "Frame Time"
        } else {
            "ROOT or MOTION"
        }));
    }
    let frame_time = text.number("the seconds between frames")?;
    let frame_time_at = text;

    let width = channels.len();
    if width == 0 {
        return if text.peek().is_empty() {
            Ok(None)
        } else {
            Err(text.expected("no rows, as no joint has channels"))
        };
    }
    // A value takes at least a digit and a space.
    let most_frames = text.rest().len().div_ceil(2 * width);
    let affordable = (budget.limit(Limit::Keys) / nodes.len() as u64).try_into().unwrap_or(usize::MAX);
    let mut rows = Rows {
        width,
        tracks: Tracks::new(nodes, channels, declared.unwrap_or(0).min(most_frames).min(affordable)),
        block: vec![0.0; width * BLOCK.min(most_frames + 1)],
        filled: 0,
    };
    let cut = rows.read(text, declared, budget, report)?;

    let frames = rows.tracks.frames();
    if cut || declared.is_some_and(|declared| declared != frames) {
        let declared =
            declared.map_or("does not count its frames".into(), |n| format!("declares {n} frames"));
        let cut = if cut { " and one that is cut short" } else { "" };
        report.add(
            FRAME_COUNT,
            format!("it {declared} but holds {frames} complete rows{cut}; {frames} were read"),
        );
    }
    if frames > 1 && frame_time as f32 <= 0.0 {
        return Err(Error::corrupt(format!("a Frame Time of {frame_time} gives the frames no duration"))
            .at(frame_time_at.place())
            .with_remedy("Set it to the seconds between frames, such as 0.033333 for 30 a second"));
    }
    let tracks = if frames == 0 { Vec::new() } else { rows.tracks.finish(frame_time.abs()) };
    Ok((!tracks.is_empty()).then(|| Clip { tracks, ..Clip::default() }))
}

/// Moves past `words` and any colon, if they come next.
fn take_label(text: &mut Text<'_>, words: &[&str]) -> bool {
    let mut ahead = *text;
    let found = words.iter().all(|word| ahead.take(word));
    if found {
        ahead.take(":");
        *text = ahead;
    }
    found
}

struct Rows {
    /// Values in a row.
    width: usize,
    tracks: Tracks,
    /// Rows on their way to the tracks.
    block: Vec<f64>,
    filled: usize,
}

impl Rows {
    /// Reads every complete row, and tells whether part of another follows.
    fn read(
        &mut self,
        mut text: Text<'_>,
        declared: Option<usize>,
        budget: &Budget,
        report: &mut Report,
    ) -> Result<bool> {
        let width = self.width;
        read_regular(&mut text, width, &mut self.tracks, budget)?;
        // The first complete row that was not one line, and the values on its first line.
        let mut irregular = None;
        // Where the current row starts, and the values on its first line.
        let mut row = (text, 0);
        let (mut lines, mut broken_off) = (self.tracks.frames(), false);
        loop {
            text.skip_blanks();
            if text.rest().is_empty() {
                break;
            }
            let (line, before) = (text, self.values());
            let stray = self.read_line(&mut text, budget)?;
            let (count, pending) = (self.values() - before, before % width);
            if pending == 0 {
                row = (line, count);
            }
            let overflows = pending + count > width && (pending > 0 || count % width != 0);
            if stray && count == 0 && pending == 0 && declared.is_some_and(|frames| before / width >= frames)
            {
                report.add(
                    TRAILING_TEXT,
                    format!("the text from {} on, after the last frame, was not read", line.place()),
                );
                break;
            } else if stray && !is_cut_number(text.rest()) {
                return Err(text
                    .expected("a number")
                    .with_remedy("Correct the value, or export the file again"));
            } else if overflows {
                return Err(wrong_length(row, width));
            }
            if count != width && self.values().is_multiple_of(width) && count > 0 {
                irregular.get_or_insert(row);
            }
            lines += 1;
            broken_off = stray || text.rest().is_empty();
            if stray {
                self.flush(budget)?;
                return Ok(true);
            }
        }
        let (frames, cut) = (self.values() / width, !self.values().is_multiple_of(width));
        // Lines of the wrong length can add up to whole rows by chance, and a wrapped row can lose a line.
        let one_line_a_frame =
            declared == Some(lines) && lines != frames && (irregular.is_some() || frames + 1 < lines);
        if one_line_a_frame {
            return Err(wrong_length(irregular.unwrap_or(row), width));
        }
        if let Some((start, _)) = irregular.filter(|_| cut && !broken_off) {
            let cause =
                format!("rows are wrapped from here on, and values are missing from one: each needs {width}");
            return Err(Error::corrupt(cause).at(start.place()));
        }
        self.flush(budget)?;
        Ok(cut)
    }

    /// How many values have been read.
    fn values(&self) -> usize {
        self.tracks.frames() * self.width + self.filled
    }

    /// Reads the values up to the line's end. Tells whether it stopped short, at a word that is no number.
    fn read_line(&mut self, text: &mut Text<'_>, budget: &Budget) -> Result<bool> {
        loop {
            let (bytes, room) = (text.rest(), &mut self.block[self.filled..]);
            let (count, length) = read_values(bytes, room);
            self.filled += count;
            text.at += length;
            if self.filled < self.block.len() {
                let rest = text.rest();
                return Ok(rest.first().is_some_and(|&byte| !is_line_end(byte)) && !starts_comment(rest));
            }
            self.flush(budget)?;
            budget.checkpoint("reading", text.at, text.bytes().len())?;
        }
    }

    /// Moves the block's complete rows to the tracks, and empties it.
    fn flush(&mut self, budget: &Budget) -> Result<()> {
        self.tracks.add(&self.block[..std::mem::take(&mut self.filled)]);
        budget.check(Limit::Keys, self.tracks.keys())
    }
}

/// Whether the file ends in the start of a number, such as `-` or `1e`.
fn is_cut_number(rest: &[u8]) -> bool {
    number::parse_bounded(&[rest, b"0"].concat()).is_some()
}

fn wrong_length((start, count): (Text<'_>, usize), width: usize) -> Error {
    Error::corrupt(format!(
        "the row here does not have one value for each of the {width} channels: this line has {count}"
    ))
    .at(start.place())
    .with_remedy("Correct or delete the row, or export the file again")
}
