//! An asset as bytes, for another process.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rcsf_formats::Format;
use rcsf_scene::{Error, ErrorKind, Pack, Packer, Result, Unpacker};

use crate::asset::Identified;
use crate::load::Origin;
use crate::{Asset, ClipReport};

const SIGN: &[u8] = b"rcsf snapshot ";
const VERSION: &str = env!("CARGO_PKG_VERSION");

rcsf_scene::pack_structs! {
    ClipReport { name, source, seconds, loops, joints, fidelity, reduction }
}

impl Pack for Origin {
    fn pack(&self, to: &mut Packer) {
        matches!(self, Self::Disk(_)).pack(to);
        match self {
            Self::Disk(path) => to.block(path.to_string_lossy().as_bytes()),
            Self::Memory { bytes, side_files } => {
                to.block(bytes);
                side_files.pack(to);
            }
        }
    }

    fn unpack(from: &mut Unpacker<'_>) -> Option<Self> {
        Some(match bool::unpack(from)? {
            true => Self::Disk(from.text()?.into()),
            false => Self::Memory { bytes: from.block()?.to_vec(), side_files: Pack::unpack(from)? },
        })
    }
}

impl Asset {
    /// All of it as bytes, from which [`Asset::from_snapshot`] makes one that gives the very same results.
    ///
    /// A snapshot is for passing work between processes, and no file format: only the same version reads it.
    pub fn to_snapshot(&self) -> Vec<u8> {
        let Self {
            name,
            format,
            scene,
            declared,
            map,
            body,
            report,
            clip_reports,
            conversion,
            inputs,
            origin,
        } = self;
        let to = &mut Packer::default();
        to.bytes.extend_from_slice(SIGN);
        to.block(VERSION.as_bytes());
        name.pack(to);
        format.map(Format::extension).pack(to);
        scene.pack(to);
        declared.pack(to);
        map.pack(to);
        // A search that found nothing is simply made again.
        body.get().and_then(|found| Some((found.humanoid.clone().ok()?, found.report.clone()))).pack(to);
        report.pack(to);
        clip_reports.pack(to);
        conversion.pack(to);
        Vec::from_iter(inputs.iter().map(|path| path.to_string_lossy().into_owned())).pack(to);
        origin.pack(to);
        let digest = blake3::hash(&to.bytes);
        to.bytes.extend_from_slice(digest.as_bytes());
        std::mem::take(&mut to.bytes)
    }

    /// Reads what [`Asset::to_snapshot`] gave. It refuses damaged bytes, but is not for those of strangers.
    pub fn from_snapshot(bytes: &[u8]) -> Result<Self> {
        let damaged = || {
            Error::corrupt("the bytes are not a whole snapshot").with_remedy("Load the asset from its file")
        };
        let (content, _) = bytes
            .split_last_chunk::<{ blake3::OUT_LEN }>()
            .filter(|&(content, digest)| blake3::hash(content) == *digest)
            .ok_or_else(damaged)?;
        let from = &mut Unpacker::new(content.strip_prefix(SIGN).ok_or_else(damaged)?);
        match from.text().ok_or_else(damaged)? {
            VERSION => unpacked(from).ok_or_else(damaged),
            other => {
                let cause = format!("the snapshot is of rcsf {other}, and this is {VERSION}");
                Err(Error::new(ErrorKind::Unsupported, cause).with_remedy("Load the asset from its file"))
            }
        }
    }
}

fn unpacked(from: &mut Unpacker<'_>) -> Option<Asset> {
    let identified = |(humanoid, report)| Arc::new(Identified { humanoid: Ok(humanoid), report });
    Some(Asset {
        name: Pack::unpack(from)?,
        format: Option::<String>::unpack(from)?.and_then(|extension| Format::of(&format!(".{extension}"))),
        scene: Pack::unpack(from)?,
        declared: Pack::unpack(from)?,
        map: Pack::unpack(from)?,
        body: Option::unpack(from)?.map(identified).map_or_else(OnceLock::new, OnceLock::from),
        report: Pack::unpack(from)?,
        clip_reports: Pack::unpack(from)?,
        conversion: Pack::unpack(from)?,
        inputs: Vec::<String>::unpack(from)?.into_iter().map(PathBuf::from).collect(),
        origin: Pack::unpack(from)?,
    })
}
