//! The format of bytes that came with no file name.

use crate::{Error, ErrorKind, Format, Result};

/// A telling word is looked for among this many bytes, which hold the JSON of any usual VRM.
const HEAD: usize = 1 << 20;

/// A format, how its files start after any white space, and a word that they hold. The first row that fits counts.
const SIGNS: [(Format, &[u8], &[u8]); 23] = [
    (Format::Vrma, b"glTF", b"\"VRMC_vrm_animation\""),
    (Format::Vrm, b"glTF", b"\"VRMC_vrm\""),
    (Format::Vrm, b"glTF", b"\"VRM\""),
    (Format::Glb, b"glTF", b""),
    (Format::Fbx, b"Kaydara FBX Binary", b""),
    (Format::Fbx, b";", b"FBX"),
    (Format::Bvh, b"HIERARCHY", b""),
    (Format::Usda, b"#usda", b""),
    (Format::Usdc, b"PXR-USDC", b""),
    (Format::Usdz, b"PK\x03\x04", b".usd"),
    (Format::Npz, b"PK\x03\x04", b".npy"),
    (Format::Npy, b"\x93NUMPY", b""),
    (Format::Dae, b"<", b"<COLLADA"),
    (Format::X3d, b"<", b"<X3D"),
    (Format::Llmesh, b"{\0\0\0", b""),
    (Format::Gltf, b"{", b"\"asset\""),
    (Format::Jsonl, b"{", b"\"hand\""),
    (Format::Anim, b"\x01\0\0\0", b""),
    (Format::Ply, b"ply", b""),
    (Format::Stl, b"solid", b"facet"),
    (Format::Asf, b"", b"\n:bonedata"),
    (Format::Amc, b"", b":FULLY-SPECIFIED"),
    (Format::Obj, b"", b"\nv "),
];

pub fn format_of(bytes: &[u8]) -> Result<Format> {
    let head = &bytes[..bytes.len().min(HEAD)];
    let head = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head).trim_ascii_start();
    let holds = |word: &[u8]| word.is_empty() || head.windows(word.len()).any(|part| part == word);
    let signed =
        || SIGNS.iter().find(|(_, start, word)| head.starts_with(start) && holds(word)).map(|row| row.0);
    is_binary_stl(bytes).then_some(Format::Stl).or_else(signed).ok_or_else(|| {
        Error::new(ErrorKind::Unsupported, "its content does not show its format")
            .with_remedy("Give it a name with an extension")
    })
}

/// It has no sign but its size: 80 bytes of anything, a count, and 50 bytes for each triangle.
fn is_binary_stl(bytes: &[u8]) -> bool {
    let Some((count, triangles)) = bytes.get(80..).and_then(<[u8]>::split_first_chunk) else { return false };
    !triangles.is_empty() && 50 * u64::from(u32::from_le_bytes(*count)) == triangles.len() as u64
}
