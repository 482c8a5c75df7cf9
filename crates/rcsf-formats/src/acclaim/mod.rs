//! Acclaim's skeleton (ASF) and motion (AMC).
//!
//! A record of an ASF is a bone, which turns about its parent's end. It becomes a joint at that end, with the
//! world's axes at rest.

mod amc;
mod asf;
mod bones;
mod write;

use rcsf_scene::{Asset, Error, ErrorKind, Hierarchy, Result};

use crate::files::{Reading, stem};
use crate::geometry::INCH;
pub(crate) use write::{write_motion, write_skeleton};

/// What every skeleton calls its top joint.
const ROOT: &str = "root";
/// Starts the comment in which we state the frame rate, for which the format has no place.
const RATE_COMMENT: &str = "# frames per second:";

pub(crate) fn read_skeleton(Reading { bytes, budget, .. }: Reading<'_>) -> Result<Asset> {
    in_metres(asf::read(bytes, budget)?)
}

pub(crate) fn read_motion(mut reading: Reading<'_>) -> Result<Asset> {
    let skeleton = match reading.options.skeleton {
        Some(bytes) => asf::read(bytes, reading.budget).map_err(|error| error.in_file("the --skeleton file")),
        None => {
            let (name, bytes) = skeleton_beside(&reading)?;
            asf::read(&bytes, reading.budget).map_err(|error| error.in_file(name))
        }
    };
    let mut skeleton = skeleton?;
    let clip = amc::read(&skeleton, &mut reading)?;
    skeleton.asset.clips.extend(clip);
    in_metres(skeleton)
}

fn in_metres(asf::Skeleton { mut asset, unit, .. }: asf::Skeleton) -> Result<Asset> {
    asset.settle_space(&Hierarchy::new(&asset.nodes)?, unit, None);
    Ok(asset)
}

/// The `.asf` with the longest stem that starts the motion's name: `01.asf` for `01_02.amc`.
fn skeleton_beside(reading: &Reading<'_>) -> Result<(String, Vec<u8>)> {
    let stem = stem(reading.options.name);
    for (start, last) in stem.char_indices().rev() {
        let name = format!("{}.asf", &stem[..start + last.len_utf8()]);
        if let Some(bytes) = reading.side_files.read(&name)? {
            return Ok((name, bytes));
        }
    }
    Err(Error::new(ErrorKind::Io, "it has no skeleton: no .asf beside it has a name that starts its own")
        .with_remedy("Name the .asf with --skeleton"))
}

/// A line's words, up to any comment. Brackets, and commas at either end of a word, count as spaces.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|c: char| c <= ' ' || matches!(c, '(' | ')')).map(|word| word.trim_matches(','));
    words.filter(|word| !word.is_empty()).take_while(|word| !word.starts_with('#'))
}

/// The radians in the unit of angle that a word names.
fn angle_unit(word: &str) -> Option<f64> {
    match word.to_ascii_lowercase().as_str() {
        "deg" | "degree" | "degrees" => Some(1.0_f64.to_radians()),
        "rad" | "radian" | "radians" => Some(1.0),
        _ => None,
    }
}
