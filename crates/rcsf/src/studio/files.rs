//! The files that the user has handed over, and the samples. Jobs name them by number, and can reach no other.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use rcsf_formats::file_name;
use rcsf_scene::{Budget, Error, ErrorKind, Limit, Result};
use serde_json::{Value, json};

use crate::folder::{Folder, Listings, io_error};
use crate::{Asset, Format, LoadOptions, Resolver};

const MOST_UPLOADS: usize = 10_000;
/// All uploads together may be this many times as large as one.
const ROOM: u64 = 4;

pub enum Content {
    Uploaded(Bytes),
    /// Named on the command line, and read with the side files in its folder.
    OnDisk(PathBuf),
    Sample(Bytes),
    Mannequin,
}

pub struct File {
    /// What a command line would call it. That of an upload is only a name, and is never looked up on disk.
    pub path: String,
    pub content: Content,
}

#[derive(Default)]
pub struct Files {
    all: Mutex<BTreeMap<u64, Arc<File>>>,
    count: AtomicU64,
    pub receiving: tokio::sync::Mutex<()>,
    pub samples: Value,
    pub given: Vec<Value>,
}

impl Files {
    pub fn new(given: &[PathBuf], budget: &Budget) -> Result<Self> {
        let mut files = Self::default();
        let bare = super::model::bare_mannequin(budget)?.into();
        files.samples = json!({
            "mannequin": files.insert(Asset::MANNEQUIN, Content::Mannequin),
            "bare": files.insert("bare-mannequin.glb", Content::Sample(bare)),
            "walk": files.insert("walk.bvh", Content::Sample(rcsf_studio::WALK.into())),
        });
        for name in given {
            if name == Path::new(Asset::MANNEQUIN) {
                files.given.push(files.samples[Asset::MANNEQUIN].clone());
                continue;
            }
            for path in crate::find_inputs(name)? {
                path.metadata().map_err(|error| io_error(&error, "read", &path))?;
                files.given.push(files.insert(&path.to_string_lossy(), Content::OnDisk(path.clone())));
            }
        }
        Ok(files)
    }

    fn all(&self) -> MutexGuard<'_, BTreeMap<u64, Arc<File>>> {
        self.all.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives what the page is told of it.
    fn insert(&self, path: &str, content: Content) -> Value {
        let id = self.count.fetch_add(1, Ordering::Relaxed);
        let is_model = Format::of(path).is_some() || matches!(content, Content::Mannequin);
        self.all().insert(id, Arc::new(File { path: path.to_owned(), content }));
        json!({ "id": id, "name": file_name(path), "is_model": is_model })
    }

    pub fn add(&self, path: &str, bytes: Bytes, limits: &Budget) -> Result<Value> {
        let sizes =
            Vec::from_iter(self.all().values().filter_map(|file| Some(file.uploaded()?.len() as u64)));
        let room = limits.limit(Limit::InputBytes).saturating_mul(ROOM);
        if sizes.len() >= MOST_UPLOADS || sizes.iter().sum::<u64>() + bytes.len() as u64 > room {
            let cause = format!("the studio holds at most {MOST_UPLOADS} files, of {room} bytes in all");
            return Err(Error::new(ErrorKind::OverBudget, cause).with_remedy("Remove some, or start over"));
        }
        Ok(self.insert(path, Content::Uploaded(bytes)))
    }

    /// Only an upload goes, since the others cannot be had again.
    pub fn remove(&self, id: u64) {
        self.all().retain(|&other, file| other != id || file.uploaded().is_none());
    }

    pub fn get(&self, id: u64) -> Result<Arc<File>> {
        self.all().get(&id).cloned().ok_or_else(|| {
            Error::new(ErrorKind::Io, "the studio does not hold that file").with_remedy("Drop it again")
        })
    }
}

impl File {
    fn uploaded(&self) -> Option<&Bytes> {
        if let Content::Uploaded(bytes) = &self.content { Some(bytes) } else { None }
    }

    pub fn load(&self, side_files: &[Arc<Self>], options: &LoadOptions, budget: &Budget) -> Result<Asset> {
        let own_folder = &self.path[..self.path.len() - file_name(&self.path).len()];
        let mut beside = Beside { uploads: side_files, own_folder, disk: None };
        match &self.content {
            Content::Mannequin => Asset::mannequin().corrected(options, budget),
            Content::Uploaded(bytes) | Content::Sample(bytes) => {
                crate::load_bytes(&self.path, bytes, &beside, options, budget)
            }
            Content::OnDisk(path) => {
                let listings = Listings::default();
                let folder = Folder::of(path, &listings, budget);
                beside.disk = Some(&folder);
                crate::load_bytes(&self.path, &folder.read_input(path)?, &beside, options, budget)
            }
        }
    }
}

/// A file's side files: those in its folder on disk, if it has one, and then the uploads that came with it.
struct Beside<'a> {
    disk: Option<&'a dyn Resolver>,
    uploads: &'a [Arc<File>],
    /// Empty, or with a separator at its end.
    own_folder: &'a str,
}

impl Resolver for Beside<'_> {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        if let Some(bytes) = self.disk.map(|disk| disk.read(path)).transpose()?.flatten() {
            return Ok(Some(bytes));
        }
        let wanted = format!("{}{}", self.own_folder, path.trim_start_matches("./")).to_lowercase();
        let find = |part: fn(&str) -> &str| {
            self.uploads.iter().find(|file| part(&file.path.to_lowercase()) == part(&wanted))
        };
        // Files that were dropped one by one have lost their folders.
        Ok(find(|whole| whole).or_else(|| find(file_name)).and_then(|file| Some(file.uploaded()?.to_vec())))
    }
}
