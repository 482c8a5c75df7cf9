//! Numbers, with a decimal point or a decimal comma. Nearly all of a file is short plain decimals, which
//! are read eight digits at a time, with no branch on their length or sign.

/// Beyond any length or angle. Some exporters write the largest float for a lost sample.
const LARGEST: f64 = 1e12;

/// What [`plain`] may look at: a sign, seven digits, a point, eight digits and a space.
pub(super) const WINDOW: usize = 18;

/// One in each byte.
const BYTES: u64 = u64::from_le_bytes([1; 8]);

/// The number that all of `word` spells, in any notation.
pub(crate) fn parse(word: &[u8]) -> Option<f64> {
    let value: f64 = fast_float2::parse(word).ok().or_else(|| {
        let pointed: Vec<u8> = word.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect();
        fast_float2::parse(pointed).ok()
    })?;
    (value.abs() <= LARGEST).then_some(value)
}

/// Decimals of an angle in degrees. The last of them moves a point 2 m away by 3 microns.
pub(crate) const ANGLE_DECIMALS: usize = 4;

/// The decimals that give a length to a micron, in a unit of so many metres.
pub(crate) fn length_decimals(unit: f64) -> usize {
    (unit.log10() + 6.0).ceil().max(1.0) as usize
}

/// Appends each value after a space, with no exponent, no trailing zeros and no negative zero.
pub(crate) fn append(text: &mut String, values: impl IntoIterator<Item = f64>, decimals: usize) {
    for value in values {
        let digits = format!("{value:.decimals$}");
        let digits = digits.trim_end_matches('0').trim_end_matches('.');
        text.push(' ');
        text.push_str(if digits == "-0" { "0" } else { digits });
    }
}

/// The value and length of the word that starts `window`, if it is a short decimal such as `-12.345`.
/// The value is the same as that of [`parse`].
#[inline(always)]
pub(super) fn plain(window: &[u8; WINDOW]) -> Option<(f64, usize)> {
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
