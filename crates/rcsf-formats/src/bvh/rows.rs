//! Lines of numbers. Nearly every file has one whole row on each line, and those are read on two threads.

use rcsf_scene::{Budget, Limit, Result};

use super::euler::BLOCK;
use super::number;
use super::text::{Text, is_line_end, is_space};
use super::tracks::Tracks;

/// The bytes that are read in one round by the thread that also makes the tracks, and by the other. Both then take
/// about half a millisecond.
const SHARES: [usize; 2] = [96 << 10, 288 << 10];

/// Moves rows to the tracks for as long as each is one whole line of `width` numbers.
pub(super) fn read_regular(
    text: &mut Text<'_>,
    width: usize,
    tracks: &mut Tracks,
    budget: &Budget,
) -> Result<()> {
    let mut add = |rows: &[f64]| {
        rows.chunks(BLOCK * width).for_each(|block| tracks.add(block));
        budget.check(Limit::Keys, tracks.keys())
    };
    let [mut own, mut ahead, mut behind] = [const { Vec::new() }; 3];
    loop {
        let first = whole_lines(text.rest(), SHARES[0]);
        let second = whole_lines(&text.rest()[first.len()..], SHARES[1]);
        let (of_second, of_first) = budget.join(
            second.len() > SHARES[0],
            || regular_rows(second, width, &mut ahead),
            || {
                let length = regular_rows(first, width, &mut own);
                add(&behind).and_then(|()| add(&own)).map(|()| length)
            },
        );
        let of_first = of_first?;
        text.at += of_first;
        if of_first < first.len() {
            return Ok(());
        }
        text.at += of_second;
        if of_second < second.len() || second.is_empty() {
            return add(&ahead);
        }
        std::mem::swap(&mut ahead, &mut behind);
        budget.checkpoint("reading", text.at, text.bytes().len())?;
    }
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
        let Some((value, length)) = rest.first_chunk().and_then(number::plain).or_else(|| any_number(rest))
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
    Some((number::parse(word)?, word.len()))
}
