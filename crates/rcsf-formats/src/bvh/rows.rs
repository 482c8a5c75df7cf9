//! Lines of numbers. Nearly every file has one whole row on each line, and those are read on two threads.

use rcsf_scene::{Budget, Limit, Result};

use super::euler::BLOCK;
use super::short_decimal;
use super::tracks::Tracks;
use crate::import::number;
use crate::import::text::{Text, is_line_end, is_space};

/// The bytes that are read in one round by the thread that also makes the tracks, and by the other. Both then take
/// about as long.
const SHARES: [usize; 2] = [32 << 10, 96 << 10];

/// Two runs of whole lines, of which the second has been read.
#[derive(Default)]
struct Round<'a> {
    lines: [&'a [u8]; 2],
    values: Vec<f64>,
    /// The bytes of the second run that are rows.
    length: usize,
}

/// Moves rows to the tracks for as long as each is one whole line of `width` numbers.
pub(super) fn read_regular<'a>(
    text: &mut Text<'a>,
    width: usize,
    tracks: &mut Tracks,
    budget: &Budget,
) -> Result<()> {
    let (mut rest, mut own) = (text.rest(), Vec::new());
    let is_long = rest.len() > 2 * (SHARES[0] + SHARES[1]);
    let read_ahead = |round: &mut Round<'a>| {
        round.lines = SHARES.map(|share| {
            let lines = whole_lines(rest, share);
            rest = &rest[lines.len()..];
            lines
        });
        round.length = regular_rows(round.lines[1], width, &mut round.values);
        round.lines.iter().any(|lines| !lines.is_empty())
    };
    budget.relay(is_long, Round::default, read_ahead, |round| {
        let runs = [(regular_rows(round.lines[0], width, &mut own), &own), (round.length, &round.values)];
        for ((length, values), lines) in runs.into_iter().zip(round.lines) {
            values.chunks(BLOCK * width).for_each(|block| tracks.add(block));
            budget.check(Limit::Keys, tracks.keys())?;
            text.at += length;
            if length < lines.len() {
                return Ok(false);
            }
        }
        budget.checkpoint("reading", text.at, text.bytes().len()).map(|()| true)
    })
}

/// The lines that end within `most` bytes.
fn whole_lines(bytes: &[u8], most: usize) -> &[u8] {
    &bytes[..bytes[..most.min(bytes.len())]
        .iter()
        .rposition(|&byte| is_line_end(byte))
        .map_or(0, |end| end + 1)]
}

/// Replaces `values` with those of the lines up to the first that is no row. Returns the bytes before that one.
fn regular_rows(lines: &[u8], width: usize, values: &mut Vec<f64>) -> usize {
    values.clear();
    let mut at = 0;
    loop {
        at += lines[at..].iter().take_while(|&&byte| is_space(byte)).count();
        let before = values.len();
        // One more than a row, to see that the line ends there.
        values.resize(before + width + 1, 0.0);
        let (count, length) = read_values(&lines[at..], &mut values[before..]);
        if count != width || !is_line_end(lines[at + length]) {
            values.truncate(before);
            return at;
        }
        values.pop();
        at += length;
    }
}

/// Fills `room` until the line ends or a word is no number. Returns the values and the bytes read.
pub(super) fn read_values(bytes: &[u8], room: &mut [f64]) -> (usize, usize) {
    let mut at = 0;
    for (count, slot) in room.iter_mut().enumerate() {
        while bytes.get(at).is_some_and(|&byte| is_space(byte) && !is_line_end(byte)) {
            at += 1;
        }
        let rest = &bytes[at..];
        let Some((value, length)) =
            rest.first_chunk().and_then(short_decimal::parse).or_else(|| any_number(rest))
        else {
            return (count, at);
        };
        *slot = value;
        at += length;
        if bytes.get(at) == Some(&b' ') {
            at += 1;
        }
    }
    (room.len(), at)
}

#[cold]
fn any_number(bytes: &[u8]) -> Option<(f64, usize)> {
    let word = bytes.split(|&byte| is_space(byte)).next().filter(|word| !word.is_empty())?;
    Some((number::parse_bounded(word)?, word.len()))
}
