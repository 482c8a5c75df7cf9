//! What a request gives back.

use std::sync::{Mutex, OnceLock, PoisonError};

use serde_json::json;

use crate::cli::commands::Done;
use crate::cli::printing;
use crate::{Asset, Error, Output};

/// The result of [`Request::run`](crate::Request::run).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Response {
    /// What the command would have written: that of `output`, then that of an option such as `save_markers`.
    pub outputs: Vec<Output>,
    /// What `retarget`, `convert` or `rig` made.
    pub asset: Option<Asset>,
    /// Whether the command would have exited with 0. It does not for a file that is not valid.
    pub passed: bool,
    /// The object that `--json` prints.
    pub json: String,
    /// What the command prints without `--json`.
    pub text: String,
}

impl Response {
    pub(super) fn new(done: Done, keeper: Option<Keeper>) -> Self {
        let Keeper { outputs, asset, .. } = keeper.unwrap_or_default();
        let mut outputs = outputs.into_inner().unwrap_or_else(PoisonError::into_inner);
        // The main result is made last.
        outputs.reverse();
        let json = printing::document(done.json).to_string();
        Self { outputs, asset: asset.into_inner(), passed: !done.failed, json, text: done.text }
    }
}

/// A refusal as the command reports it, for callers who answer in JSON either way.
impl From<&Error> for Response {
    fn from(error: &Error) -> Self {
        let json = json!({ "error": error });
        Self::new(Done { text: error.to_string(), json, failed: true, ..Done::default() }, None)
    }
}

/// Takes what the command would save.
#[derive(Default)]
pub struct Keeper {
    /// If not, an asset is kept without being encoded.
    pub wants_files: bool,
    outputs: Mutex<Vec<Output>>,
    asset: OnceLock<Asset>,
}

impl Keeper {
    pub fn new(wants_files: bool) -> Self {
        Self { wants_files, ..Self::default() }
    }

    pub fn keep_output(&self, output: Output) {
        self.outputs.lock().unwrap_or_else(PoisonError::into_inner).push(output);
    }

    pub fn keep_asset(&self, asset: Asset) {
        _ = self.asset.set(asset);
    }
}
