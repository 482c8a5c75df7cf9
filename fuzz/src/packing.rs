//! Containers with checksums, which no mutation gets past. The fuzzer changes their content, and these pack it.

use std::io::{Cursor, Read, Write};

use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::case::{Part, find};

/// The blocks of a mesh asset that rcsf reads.
const BLOCKS: [&str; 3] = ["high_lod", "skin", "rcsf_looks"];

fn all_of(mut reader: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).ok().map(|_| bytes)
}

pub fn zip(members: &[Part]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, bytes) in members {
        // A second member of one name is refused.
        _ = archive.start_file(name, stored).map(|()| archive.write_all(bytes));
    }
    archive.finish().map(Cursor::into_inner).unwrap_or_default()
}

pub fn unzip(bytes: &[u8]) -> Option<Vec<Part>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let count = archive.len();
    let member = |index| {
        let member = archive.by_index(index).ok()?;
        Some((member.name().to_owned(), all_of(member)?))
    };
    (0..count).map(member).collect()
}

/// A header in binary LLSD that gives each block's place, and then the blocks.
pub fn mesh_asset(blocks: &[Part]) -> Vec<u8> {
    let tagged = |tag: u8, number: usize| [&[tag][..], &(number as u32).to_be_bytes()].concat();
    let key = |name: &str| [tagged(b'k', name.len()), name.into()].concat();
    let (mut header, mut body) = (tagged(b'{', blocks.len()), Vec::new());
    for (name, bytes) in blocks {
        let block = all_of(ZlibEncoder::new(&bytes[..], Compression::none())).unwrap_or_default();
        let (offset, size) = (tagged(b'i', body.len()), tagged(b'i', block.len()));
        header.extend([key(name), tagged(b'{', 2), key("offset"), offset, key("size"), size].concat());
        header.push(b'}');
        body.extend(block);
    }
    [header, vec![b'}'], body].concat()
}

/// The blocks of a mesh asset that rcsf wrote.
pub fn blocks(asset: &[u8]) -> Option<Vec<Part>> {
    const ZLIB_START: u8 = 0x78;
    let inflated = |start: usize| all_of(ZlibDecoder::new(asset.get(start..)?));
    let body = (0..asset.len()).find(|&start| asset[start] == ZLIB_START && inflated(start).is_some())?;
    let block = |name: &str| {
        let entry = &asset[find(&asset[..body], name.as_bytes())?..];
        let offset = entry[find(entry, b"offseti")? + b"offseti".len()..].first_chunk()?;
        Some((name.to_owned(), inflated(body + u32::from_be_bytes(*offset) as usize)?))
    };
    Some(BLOCKS.into_iter().filter_map(block).collect())
}
