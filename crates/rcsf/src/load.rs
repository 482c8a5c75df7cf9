//! From a path or bytes to an [`Asset`].

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rcsf_formats::{Format, ReadOptions, Resolver};
use rcsf_scene::{Axis, Budget, Error, ErrorKind, Hierarchy, Report, Result, SourceSpace};

use crate::asset::Identified;
use crate::folder::{Folder, Listings, read_file};
use crate::gate::is_upload;
use crate::{Asset, JointMap};

/// Corrections to what a file says, or leaves unsaid.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Metres in one of the file's units. By default the file's word is taken, or the body's size decides.
    pub unit: Option<f64>,
    /// The file's axis that points up. By default the file's word is taken, or the body's stance decides.
    pub up: Option<Axis>,
    /// Corrections to the automatic joint map.
    pub map: JointMap,
    /// Frames a second, for a motion whose file does not say, such as an `.amc` or an `.npy`.
    pub fps: Option<f64>,
    /// The `.asf` of an `.amc`. By default it is the one beside it with the longest name that starts its own.
    pub skeleton: Option<Companion>,
    /// A SMPL, SMPL-H or SMPL-X body model as `.npz`, which gives poses their joints and their mesh.
    pub body_model: Option<Companion>,
    /// One more folder in which side files are looked for, after the file's own. Only for files on disk.
    pub textures: Option<PathBuf>,
}

impl LoadOptions {
    fn checked_unit(&self) -> Result<Option<f64>> {
        if let Some(unit) = self.unit.filter(|unit| !SourceSpace::UNITS.contains(unit)) {
            let error = Error::new(ErrorKind::InvalidOption, format!("a unit cannot be {unit} m long"));
            return Err(error.with_remedy("Give its length in metres, such as 0.01"));
        }
        Ok(self.unit)
    }
}

/// A file that others are read with, held in memory so that it serves many.
#[derive(Clone)]
pub struct Companion {
    pub(crate) bytes: Arc<[u8]>,
    pub(crate) path: Option<PathBuf>,
}

impl Companion {
    /// Reads it from disk.
    pub fn load(path: impl AsRef<Path>, budget: &Budget) -> Result<Self> {
        Ok(Self { bytes: read_file(path.as_ref(), budget)?.into(), path: Some(path.as_ref().to_owned()) })
    }

    /// A file's content.
    pub fn from_bytes(bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { bytes: bytes.into(), path: None }
    }
}

impl std::fmt::Debug for Companion {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Companion").field("path", &self.path).finish_non_exhaustive()
    }
}

/// Where an asset's bytes can be had again.
pub(crate) enum Origin {
    /// They are read again, so that no conversion pays for keeping them.
    Disk(PathBuf),
    Memory {
        bytes: Vec<u8>,
        side_files: BTreeMap<String, Vec<u8>>,
    },
}

impl Origin {
    /// Those of the main file.
    pub fn bytes(&self, budget: &Budget) -> Result<Vec<u8>> {
        match self {
            Self::Disk(path) => read_file(path, budget),
            Self::Memory { bytes, .. } => Ok(bytes.clone()),
        }
    }
}

impl std::fmt::Debug for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Origin").finish_non_exhaustive()
    }
}

/// Keeps a copy of each side file that is read.
struct Keeping<'a>(&'a dyn Resolver, RefCell<BTreeMap<String, Vec<u8>>>);

impl Resolver for Keeping<'_> {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let bytes = self.0.read(path)?;
        self.1.borrow_mut().extend(bytes.clone().map(|bytes| (path.to_owned(), bytes)));
        Ok(bytes)
    }
}

/// Reads a file, and the side files that it names in its own folder or below. The extension gives the format.
///
/// ```
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/walk.bvh");
/// let walk = rcsf::load(path, &Default::default(), &Default::default()).unwrap();
/// assert_eq!(walk.clip_names(), ["walk"]);
/// ```
pub fn load(path: impl AsRef<Path>, options: &LoadOptions, budget: &Budget) -> Result<Asset> {
    let (path, budget) = (path.as_ref(), &budget.timed());
    load_in(
        &Folder::of(path, &Listings::default(), budget).and(options.textures.as_deref()),
        path,
        options,
        budget,
    )
}

pub(crate) fn load_in(
    folder: &Folder<'_>,
    path: &Path,
    options: &LoadOptions,
    budget: &Budget,
) -> Result<Asset> {
    let name = path.to_string_lossy();
    if path.is_dir() {
        return Err(Error::new(ErrorKind::Io, "it is a folder")
            .with_remedy(
                "Name one of its files; `convert` and `rig` take all of them with -o FOLDER/ --format EXT",
            )
            .in_file(name));
    }
    if let Some(missing) = options.textures.as_ref().filter(|folder| !folder.is_dir()) {
        let error = Error::new(ErrorKind::Io, "there is no such folder of textures");
        return Err(error.with_remedy("Check the path").in_file(missing.display()));
    }
    if path.exists() {
        Format::to_read(&name).map_err(|error| error.in_file(&name))?;
    }
    let mut asset = read(&name, &folder.read_input(path)?, folder, options, budget)?;
    // A pipe cannot be read twice.
    let is_kept = (asset.format.is_some_and(is_upload) || asset.is_viewer_animation()) && path.is_file();
    asset.origin =
        std::path::absolute(path).ok().filter(|_| is_kept).map(|path| Arc::new(Origin::Disk(path)));
    asset.inputs = folder.opened.take();
    asset.inputs.push(path.to_owned());
    asset.inputs.extend(
        [&options.skeleton, &options.body_model].into_iter().flatten().filter_map(|file| file.path.clone()),
    );
    Ok(asset)
}

/// Reads a file that is in memory. The extension of `name` gives the format.
///
/// ```
/// use rcsf::{Budget, ErrorKind, Limit, NoSideFiles};
///
/// # let upload = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/walk.bvh")).unwrap();
/// let budget = Budget::default().with_limit(Limit::Nodes, 10);
/// let refusal = rcsf::load_bytes("upload.bvh", &upload, &NoSideFiles, &Default::default(), &budget).unwrap_err();
/// assert_eq!(refusal.kind(), ErrorKind::OverBudget);
/// ```
pub fn load_bytes(
    name: &str,
    bytes: &[u8],
    side_files: &dyn Resolver,
    options: &LoadOptions,
    budget: &Budget,
) -> Result<Asset> {
    let budget = &budget.timed();
    if !Format::of(name).is_some_and(is_upload) {
        let asset = read(name, bytes, side_files, options, budget)?;
        let keep = || Arc::new(Origin::Memory { bytes: bytes.to_vec(), side_files: BTreeMap::new() });
        return Ok(Asset { origin: asset.is_viewer_animation().then(keep), ..asset });
    }
    let side_files = Keeping(side_files, RefCell::default());
    let asset = read(name, bytes, &side_files, options, budget)?;
    let origin = Origin::Memory { bytes: bytes.to_vec(), side_files: side_files.1.into_inner() };
    Ok(Asset { origin: Some(Arc::new(origin)), ..asset })
}

fn read(
    name: &str,
    bytes: &[u8],
    side_files: &dyn Resolver,
    options: &LoadOptions,
    budget: &Budget,
) -> Result<Asset> {
    let read = || {
        let (format, mut report) = (Format::to_read(name)?, Report::default());
        let fps = options.fps.map(crate::retarget::checked_rate).transpose()?;
        let space = SourceSpace { unit: options.checked_unit()?, up: options.up, forward: None };
        if format == Format::Npy {
            return crate::positions::load_array(name, bytes, options, budget);
        }
        let [skeleton, body_model] =
            [&options.skeleton, &options.body_model].map(|file| file.as_ref().map(|file| &*file.bytes));
        let told = ReadOptions { name: rcsf_formats::file_name(name), skeleton, body_model, fps, space };
        let mut asset =
            Asset::new(name, Some(format), format.read_with(bytes, side_files, told, budget, &mut report)?);
        asset.report.absorb(report, name);
        if asset.report.has("up-axis") {
            asset.declared.up = None;
        }
        if matches!(format, Format::Bvh | Format::Amc | Format::Npz | Format::Anim | Format::Jsonl) {
            let stem = asset.stem();
            asset.scene.clips.iter_mut().for_each(|clip| clip.name.clone_from(&stem));
        }
        asset.corrected(options, budget)
    };
    read().map_err(|error| error.in_file(name))
}

impl Asset {
    /// The same with the corrections that loading takes, for an asset that came from no file.
    pub fn corrected(mut self, options: &LoadOptions, budget: &Budget) -> Result<Self> {
        let (budget, unit) = (&budget.timed(), self.scene.space.unit.unwrap_or(1.0));
        self.scene.settle_space(&Hierarchy::new(&self.scene.nodes)?, options.checked_unit()?, options.up);
        (self.declared.unit, self.declared.up) =
            (options.unit.or(self.declared.unit), options.up.or(self.declared.up));
        (self.map, self.body) = (options.map.for_search(), Default::default());
        if self.scene.space.unit.is_none() || self.scene.space.up.is_none() {
            let found = Identified::from_search(|report| {
                rcsf_humanoid::identify_and_settle(&mut self.scene, &self.map, budget, report)
            })?;
            self.report.absorb(found.report.clone(), &self.name);
            self.body = found.into();
        }
        // Numbers that were finite in the file's unit may not be in metres.
        if self.scene.space.unit.is_some_and(|settled| settled > unit) {
            self.scene
                .check(budget)
                .map_err(|error| error.with_remedy("Check its unit, which --unit corrects"))?;
        }
        Ok(self)
    }
}
