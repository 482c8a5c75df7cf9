//! The table of formats, and the way into every reader and writer.

use std::fmt;

use rcsf_scene::{Asset, Budget, Error, ErrorKind, Limit, Report, Result};

use crate::files::{Reading, Writing};
use crate::{OutputFile, Resolver, bvh, fbx, gltf};

/// A kind of file, chosen by its extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// Binary glTF 2.0.
    Glb,
    /// glTF 2.0 as JSON, with side files.
    Gltf,
    /// A VRM 0.x or 1.0 avatar.
    Vrm,
    /// Autodesk FBX, binary or ASCII.
    Fbx,
    /// Biovision motion capture.
    Bvh,
}

type Reader = fn(Reading<'_>) -> Result<Asset>;
type Writer = fn(&Asset, Writing<'_>) -> Result<Vec<OutputFile>>;

struct Row {
    format: Format,
    extension: &'static str,
    read: Reader,
    write: Option<Writer>,
}

/// In the order of [`Format`]'s variants.
const FORMATS: [Row; 5] = [
    Row { format: Format::Glb, extension: "glb", read: gltf::read, write: Some(gltf::write_glb) },
    Row { format: Format::Gltf, extension: "gltf", read: gltf::read, write: Some(gltf::write_gltf) },
    Row { format: Format::Vrm, extension: "vrm", read: gltf::read, write: Some(gltf::write_vrm) },
    Row { format: Format::Fbx, extension: "fbx", read: fbx::read, write: None },
    Row { format: Format::Bvh, extension: "bvh", read: bvh::read, write: None },
];

fn extensions(wanted: fn(&Row) -> bool) -> String {
    let listed: Vec<String> =
        FORMATS.iter().filter(|row| wanted(row)).map(|row| format!(".{}", row.extension)).collect();
    listed.join(", ")
}

impl Format {
    /// The format of a file name, in any letter case.
    pub fn of(name: &str) -> Option<Self> {
        let (_, extension) = name.rsplit_once('.')?;
        FORMATS.iter().find(|row| row.extension.eq_ignore_ascii_case(extension)).map(|row| row.format)
    }

    /// Its extension, without the dot.
    pub fn extension(self) -> &'static str {
        FORMATS[self as usize].extension
    }

    /// The format to read a file as, or the refusal.
    #[doc(hidden)]
    pub fn to_read(name: &str) -> Result<Self> {
        Self::of(name).ok_or_else(|| {
            Error::new(ErrorKind::Unsupported, "its extension is not that of a format that rcsf reads")
                .with_remedy(format!("Export it as one of {}", extensions(|_| true)))
        })
    }

    /// Refuses a file name that no writer takes.
    #[doc(hidden)]
    pub fn check_writable(name: &str) -> Result<()> {
        Self::writer(name).map(drop)
    }

    fn writer(name: &str) -> Result<Writer> {
        Self::of(name).and_then(|format| FORMATS[format as usize].write).ok_or_else(|| {
            Error::new(ErrorKind::Unsupported, "its extension is not that of a format that rcsf writes")
                .with_remedy(format!(
                    "End the output's name with one of {}",
                    extensions(|row| row.write.is_some())
                ))
        })
    }

    /// Reads a file's bytes into a sound Asset.
    #[doc(hidden)]
    pub fn read(
        self,
        bytes: &[u8],
        side_files: &dyn Resolver,
        budget: &Budget,
        report: &mut Report,
    ) -> Result<Asset> {
        budget.check(Limit::InputBytes, bytes.len() as u64)?;
        if bytes.is_empty() {
            return Err(Error::corrupt("the file is empty"));
        }
        let asset = (FORMATS[self as usize].read)(Reading { bytes, side_files, budget, report })?;
        asset.check(budget)?;
        Ok(asset)
    }

    /// Writes an Asset in the format of the file name `name`. That file comes first, then its side files.
    #[doc(hidden)]
    pub fn write(asset: &Asset, name: &str, budget: &Budget, report: &mut Report) -> Result<Vec<OutputFile>> {
        Self::writer(name)?(asset, Writing { name, budget, report })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.extension())
    }
}
