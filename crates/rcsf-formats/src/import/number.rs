//! Numbers from text and from bytes.

use half::f16;

/// Beyond any length or angle of a capture. Some exporters write the largest float for a lost sample.
const LARGEST: f64 = 1e12;

/// The number that all of `word` spells, with a decimal point or the comma of exporters that follow their system's
/// language. It may be infinite or NaN.
pub(crate) fn parse(word: &[u8]) -> Option<f64> {
    fast_float2::parse(word).ok().or_else(|| {
        let pointed: Vec<u8> = word.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect();
        fast_float2::parse(pointed).ok()
    })
}

/// The same, for a number that a capture can hold.
pub(crate) fn parse_bounded(word: &[u8]) -> Option<f64> {
    parse(word).filter(|value| value.abs() <= LARGEST)
}

/// Up to eight bytes, least first.
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// Up to eight bytes, greatest first.
pub(crate) fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// The two's complement integer in the low `size` bytes, of which there are one to eight.
pub(crate) fn signed(bits: u64, size: usize) -> i64 {
    let spare = 64 - 8 * size;
    (bits << spare) as i64 >> spare
}

/// The IEEE 754 number in the low `size` bytes, of which there are two, four or eight.
pub(crate) fn float(bits: u64, size: usize) -> f64 {
    match size {
        2 => f16::from_bits(bits as u16).to_f64(),
        4 => f64::from(f32::from_bits(bits as u32)),
        _ => f64::from_bits(bits),
    }
}
