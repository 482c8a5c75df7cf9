//! What readers and writers are given and return, and the names of files.

use rcsf_scene::{Axis, Budget, Error, Limit, Report, Result, SourceSpace};

/// What may part the folders of a path that a file holds, whichever system reads it.
pub(crate) const SEPARATORS: [char; 2] = ['/', '\\'];

/// Supplies the files that an input refers to, such as buffers and textures.
pub trait Resolver {
    /// The bytes at `path`, which has `/` between its parts and starts from the input's folder.
    /// `None` if there is no such file or it may not be read.
    ///
    /// The path is the input's own word, and may be absolute or hold `..`. One that opens files for strangers must keep
    /// to its folder, as `rcsf::load` does.
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>>;
}

/// A [`Resolver`] for an input that must stand alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoSideFiles;

impl Resolver for NoSideFiles {
    fn read(&self, _path: &str) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }
}

impl Resolver for std::collections::BTreeMap<String, Vec<u8>> {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.get(path).cloned())
    }
}

/// One of the files that a writer makes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutputFile {
    /// Its name in the output's folder.
    pub name: String,
    /// All of its content.
    pub bytes: Vec<u8>,
}

impl OutputFile {
    #[doc(hidden)]
    pub fn new(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), bytes }
    }
}

/// What some formats need that their bytes do not hold.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions<'a> {
    /// The file's name, with its extension and without its folder.
    pub name: &'a str,
    /// An `.amc`'s `.asf`, where the user names one.
    pub skeleton: Option<&'a [u8]>,
    /// The user's SMPL body model.
    pub body_model: Option<&'a [u8]>,
    /// Frames a second, for a file that does not say.
    pub fps: Option<f64>,
    /// The user's unit and up axis. Only for SMPL poses, where they apply to the motion and not to the body.
    pub space: SourceSpace,
}

/// The order of a BVH's rotation channels, which compose as listed: `Zxy` is Rz · Rx · Ry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is its three axes")]
pub enum RotationOrder {
    #[default]
    Zxy,
    Zyx,
    Yxz,
    Xyz,
    Yzx,
    Xzy,
}

/// The space that a file is written in.
#[derive(Clone, Copy, Debug)]
pub struct WriteSpace {
    /// Metres in its unit.
    pub unit: f64,
    /// Its up axis: +Y or +Z.
    pub up: Axis,
    /// Whether joint positions are laid out as HumanML3D has them, and not as SMPL does.
    pub humanml3d: bool,
    /// For every joint of a BVH. By default each has the one that suits its motion.
    pub rotation_order: Option<RotationOrder>,
}

impl Default for WriteSpace {
    fn default() -> Self {
        Self { unit: 1.0, up: Axis::Y, humanml3d: false, rotation_order: None }
    }
}

/// What a reader is given.
pub(crate) struct Reading<'a> {
    pub bytes: &'a [u8],
    pub side_files: &'a dyn Resolver,
    pub options: ReadOptions<'a>,
    pub budget: &'a Budget,
    pub report: &'a mut Report,
}

/// What a writer is given beside the Asset.
pub(crate) struct Writing<'a> {
    /// The main file's name, with its extension.
    pub name: &'a str,
    /// The Asset is in this space already. The writer only has to state it.
    pub space: WriteSpace,
    pub budget: &'a Budget,
    pub report: &'a mut Report,
}

/// Names the program that made a file, in formats that have room for it.
pub const GENERATOR: &str = concat!("rcsf ", env!("CARGO_PKG_VERSION"));

/// Refuses an input that is empty, or over the Budget.
pub(crate) fn check_input(bytes: &[u8], budget: &Budget) -> Result<()> {
    budget.check(Limit::InputBytes, bytes.len() as u64)?;
    if bytes.is_empty() { Err(Error::corrupt("the file is empty")) } else { Ok(()) }
}

/// A file's name without its extension.
pub fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The last part of a path from any system.
pub fn file_name(path: &str) -> &str {
    path.rsplit(SEPARATORS).next().unwrap_or(path)
}
