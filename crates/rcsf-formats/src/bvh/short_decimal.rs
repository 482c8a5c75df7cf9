//! Short plain decimals, which are nearly all of a file. They are read eight digits at a time, with no branch on
//! their length or sign.

/// What [`parse`] may look at: a sign, seven digits, a point, eight digits and a space.
const WINDOW: usize = 18;

/// One in each byte.
const BYTES: u64 = u64::from_le_bytes([1; 8]);

/// The value and length of the word that starts `window`, if it is a short decimal such as `-12.345`.
/// The value is the same as that of [`crate::import::number::parse`].
#[inline(always)]
pub(super) fn parse(window: &[u8; WINDOW]) -> Option<(f64, usize)> {
    // Found apart from the digits, so that the processor can start on the next word meanwhile.
    let length = word_length(window);
    let negative = window[0] == b'-';
    let start = usize::from(negative);
    let (whole, whole_count) = digits(window, start);
    if !(1..8).contains(&whole_count) {
        return None;
    }
    let point = start + whole_count;
    let mut scaled = decimal(whole << (64 - 8 * whole_count)) * 100_000_000;
    if point != length {
        let (fraction, count) = digits(window, point + 1);
        if !matches!(window[point], b'.' | b',') || point + 1 + count != length || length == 16 || count == 0
        {
            return None;
        }
        scaled += decimal(fraction & (u64::MAX >> (64 - 8 * count)));
    }
    // Both operands are exact, so the quotient is correctly rounded.
    let size = scaled as i64 as f64 / 1e8;
    Some((f64::from_bits(size.to_bits() | u64::from(negative) << 63), length))
}

#[inline(always)]
fn eight_bytes(window: &[u8; WINDOW], at: usize) -> u64 {
    window[at..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes))
}

/// How many bytes come before the first space or control code, up to 16.
#[inline(always)]
fn word_length(window: &[u8; WINDOW]) -> usize {
    let spaces = |at| {
        let bytes = eight_bytes(window, at);
        u128::from(bytes.wrapping_sub(BYTES * 0x21) & !bytes & (BYTES * 0x80))
    };
    (spaces(0) | spaces(8) << 64).trailing_zeros() as usize / 8
}

/// Eight bytes as digit values, the first in the lowest byte, and how many of them lead as digits.
#[inline(always)]
fn digits(window: &[u8; WINDOW], at: usize) -> (u64, usize) {
    let values = eight_bytes(window, at) ^ (BYTES * u64::from(b'0'));
    let over_nine = (values.wrapping_add(BYTES * (0x80 - 10)) | values) & (BYTES * 0x80);
    (values, over_nine.trailing_zeros() as usize / 8)
}

/// The number that eight digit values spell: joins neighbours into pairs, fours, and then all.
#[inline(always)]
fn decimal(digits: u64) -> u64 {
    let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(1 + (10_000 << 32)) >> 32
}
