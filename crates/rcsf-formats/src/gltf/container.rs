//! The GLB container, and the JSON text inside or without it.

use rcsf_scene::{Code, Error, ErrorKind, Extra, Result};
use serde_json::Value;

use super::repair::{Repair, Repairs};

const MAGIC: [u8; 4] = *b"glTF";
const VERSION: u32 = 2;
/// Any other number is no version of glTF, past or to come, but damage or another file that starts with "glTF".
const PLAUSIBLE_VERSIONS: std::ops::RangeInclusive<u32> = 1..=9;
const JSON_CHUNK: [u8; 4] = *b"JSON";
const BINARY_CHUNK: [u8; 4] = *b"BIN\0";
const HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

const MISFRAMED: Repair = Repair(
    Code::warning("container-repaired"),
    "faults in the file's framing, such as a wrong length, wrong padding or a byte-order mark, were passed over",
);
const CHUNK_DROPPED: Repair =
    Repair(Code::lost("chunk-dropped"), "GLB chunks of unknown types were left out");

/// A file's JSON and, in a GLB, its binary chunk.
pub(super) fn open<'a>(bytes: &'a [u8], repairs: &mut Repairs) -> Result<(Extra, Option<&'a [u8]>)> {
    let (text, binary) = if bytes.starts_with(&MAGIC) { split(bytes, repairs)? } else { (bytes, None) };
    let (decoded, ..) = encoding_rs::UTF_8.decode(text);
    let trimmed = decoded.trim_end_matches(['\0', ' ']);
    repairs.count(&MISFRAMED, usize::from(text.starts_with("\u{feff}".as_bytes()) || text.ends_with(&[0])));
    if !trimmed.trim_start().starts_with('{') {
        return Err(Error::corrupt("it is not glTF: it starts with neither a GLB header nor a JSON object"));
    }
    let root: Extra = serde_json::from_str(trimmed)
        .map_err(|error| Error::corrupt(format!("its JSON is broken: {error}")))?;
    check_version(&root)?;
    Ok((root, binary))
}

fn word(bytes: &[u8], at: usize) -> Option<[u8; 4]> {
    bytes.get(at..)?.first_chunk().copied()
}

fn split<'a>(bytes: &'a [u8], repairs: &mut Repairs) -> Result<(&'a [u8], Option<&'a [u8]>)> {
    let cut_short = || Error::corrupt("the file is cut short").at(format!("byte {}", bytes.len()));
    let number = |at| word(bytes, at).map(u32::from_le_bytes).ok_or_else(cut_short);
    let (version, declared) = (number(4)?, number(8)? as usize);
    if !PLAUSIBLE_VERSIONS.contains(&version) {
        return Err(Error::corrupt("it starts as a GLB does, but its header is damaged").at("byte 4"));
    }
    if version != VERSION {
        return Err(wrong_version(&version.to_string()));
    }
    let (mut text, mut binary, mut at) = (None, None, HEADER_BYTES);
    let mut well_framed = declared == bytes.len();
    while let Some(kind) = word(bytes, at + 4) {
        let wanted = match kind {
            JSON_CHUNK => Some(&mut text),
            BINARY_CHUNK => Some(&mut binary),
            _ => None,
        };
        let chunk = bytes[at + CHUNK_HEADER_BYTES..].get(..number(at)? as usize);
        match (wanted, chunk) {
            (Some(slot @ None), _) => *slot = Some(chunk.ok_or_else(cut_short)?),
            (_, Some(_)) if at < declared && kind != [0; 4] => repairs.count(&CHUNK_DROPPED, 1),
            _ => break,
        }
        at += CHUNK_HEADER_BYTES + chunk.map_or(0, <[u8]>::len);
        well_framed &= at.is_multiple_of(4);
        // Some exporters pad a chunk but leave the padding out of its length.
        if word(bytes, at.next_multiple_of(4) + 4) == Some(BINARY_CHUNK) {
            at = at.next_multiple_of(4);
        }
    }
    if binary.is_none() && declared > bytes.len() {
        return Err(cut_short());
    }
    repairs.count(&MISFRAMED, usize::from(!well_framed || at != bytes.len()));
    Ok((text.ok_or_else(|| Error::corrupt("the GLB has no JSON chunk"))?, binary))
}

/// A GLB of JSON text and a binary chunk of `binary_length` bytes, a multiple of four, that `append` adds.
pub(super) fn join(text: &[u8], binary_length: usize, append: impl FnOnce(&mut Vec<u8>)) -> Result<Vec<u8>> {
    let text_length = text.len().next_multiple_of(4);
    let text_end = HEADER_BYTES + CHUNK_HEADER_BYTES + text_length;
    let length = text_end + if binary_length > 0 { CHUNK_HEADER_BYTES + binary_length } else { 0 };
    let declared = u32::try_from(length).map_err(|_| {
        Error::new(ErrorKind::Unsupported, "it would be larger than the 4 GB that a GLB can hold")
            .with_remedy("End the output's name with .gltf")
    })?;
    let mut bytes = Vec::with_capacity(length);
    bytes.extend([MAGIC, VERSION.to_le_bytes(), declared.to_le_bytes()].as_flattened());
    bytes.extend([(text_length as u32).to_le_bytes(), JSON_CHUNK].as_flattened());
    bytes.extend(text);
    bytes.resize(text_end, b' ');
    if binary_length > 0 {
        bytes.extend([(binary_length as u32).to_le_bytes(), BINARY_CHUNK].as_flattened());
        append(&mut bytes);
    }
    Ok(bytes)
}

fn check_version(root: &Extra) -> Result<()> {
    let version = match root.get("asset").and_then(|asset| asset.get("version")) {
        Some(Value::String(version)) => version.clone(),
        Some(Value::Number(version)) => version.to_string(),
        // Before 2.0 the version was optional, and items were listed by name.
        _ if root.get("nodes").is_some_and(Value::is_object) => "1.0".to_owned(),
        _ => return Err(Error::corrupt("it is JSON, but not glTF: it has no asset.version")),
    };
    if version.split('.').next() == Some("2") { Ok(()) } else { Err(wrong_version(&version)) }
}

fn wrong_version(version: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("it is glTF {version}, and rcsf reads only glTF 2"))
        .with_remedy("Export it again as glTF 2.0, or upgrade it with gltf-pipeline")
}
