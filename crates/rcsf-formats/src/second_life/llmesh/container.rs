//! The header, and the compressed blocks that it points to.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use rcsf_scene::{Error, ErrorKind, Limit, Result};

use super::llsd::Llsd;
use crate::files::GENERATOR;
use crate::job::Tally;

/// In thousandths. A viewer reads every version below 1.0.
const VERSION: i32 = 1;
const LAST_READABLE_VERSION: f64 = 999.0;
/// Eight full faces unpack to 22 MB, and zlib can expand a thousandfold.
const MOST_BLOCK_BYTES: u64 = 64 << 20;

/// A whole asset, with its blocks in this order.
pub(super) fn pack(blocks: &[(&str, Llsd)]) -> Vec<u8> {
    let mut header = vec![("version", Llsd::Integer(VERSION)), ("generator", Llsd::String(GENERATOR.into()))];
    let mut body = Vec::new();
    for (name, block) in blocks {
        let offset = body.len();
        let mut encoder = ZlibEncoder::new(&mut body, Compression::default());
        let written = encoder.write_all(&block.to_bytes()).and_then(|()| encoder.finish());
        let size = written.expect("a Vec takes any bytes").len() - offset;
        let place = [("offset", offset), ("size", size)].map(|(key, n)| (key, Llsd::Integer(n as i32)));
        header.push((name, Llsd::map(place)));
    }
    [Llsd::map(header).to_bytes(), body].concat()
}

pub(super) struct Container<'a> {
    header: Llsd,
    /// Offsets count from its start.
    body: &'a [u8],
}

impl<'a> Container<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let (header, body) = Llsd::parse(bytes).map_err(|error| error.at("header"))?;
        if header.get("version").number().is_some_and(|version| version > LAST_READABLE_VERSION) {
            return Err(Error::new(ErrorKind::Unsupported, "it is a mesh asset of version 1.0 or later"));
        }
        Ok(Self { header, body })
    }

    /// Whether the header gives the block any bytes. Some writers list an absent one at -1.
    pub fn has(&self, name: &str) -> bool {
        self.place(name).is_some()
    }

    fn place(&self, name: &str) -> Option<(usize, usize)> {
        let [offset, size] = ["offset", "size"].map(|key| self.header.get(name).get(key).number());
        let place = offset.zip(size).filter(|&(offset, size)| offset >= 0.0 && size > 0.0);
        place.map(|(offset, size)| (offset as usize, size as usize))
    }

    /// Undefined if it is absent.
    pub fn block(&self, name: &str, tally: &mut Tally<'_>) -> Result<Llsd> {
        let Some((offset, size)) = self.place(name) else { return Ok(Llsd::Undefined) };
        let fault = |cause: &str| Error::corrupt(cause).at(name);
        let packed = self.body.get(offset..).and_then(|rest| rest.get(..size));
        let packed = packed.ok_or_else(|| fault("the block runs past the end of the file"))?;
        let (most, mut bytes) = (MOST_BLOCK_BYTES.min(tally.budget.limit(Limit::DecodedBytes)), Vec::new());
        let unpacked = ZlibDecoder::new(packed).take(most + 1).read_to_end(&mut bytes);
        tally.decoded(bytes.len() as u64)?;
        if unpacked.map_err(|_| fault("its compressed data is damaged"))? as u64 > most {
            return Err(fault("the block unpacks to more than any mesh holds"));
        }
        Llsd::parse(&bytes).map(|(block, _)| block).map_err(|error| error.at(name))
    }
}
