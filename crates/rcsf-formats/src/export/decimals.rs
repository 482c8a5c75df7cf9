//! Numbers as the text of a capture: a fixed count of decimals, and no exponent.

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
