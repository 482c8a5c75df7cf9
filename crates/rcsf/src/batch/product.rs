//! What a batch's work gives for one input.

use serde_json::{Map, Value, json};

use super::row::Facts;
use crate::{Asset, Inspection, Outcome, Output, Validation};

/// What a batch's work makes of one input: an [`Output`] to save, an [`Inspection`] or a [`Validation`].
#[derive(Clone, Debug)]
pub struct Product {
    pub(super) output: Option<Output>,
    details: Map<String, Value>,
    is_valid: bool,
}

impl Product {
    /// Adds to its row the clips of the asset that was written, what became of its skeleton, and how well each
    /// retargeted clip repeats its source.
    #[must_use]
    pub fn with_figures_of(mut self, asset: &Asset) -> Self {
        self.details.insert("clips".into(), json!(asset.clip_summaries()));
        self.details.insert("conversion".into(), json!(asset.conversion()));
        if !asset.clip_reports().is_empty() {
            self.details.insert("retargeted".into(), json!(asset.clip_reports()));
        }
        self
    }

    fn saying(details: Value, is_valid: bool) -> Self {
        let details = if let Value::Object(details) = details { details } else { Map::new() };
        Self { output: None, details, is_valid }
    }

    /// What its row says, before any file is saved.
    pub(super) fn facts(&self) -> Facts {
        let mut details = self.details.clone();
        if let Some(output) = &self.output {
            details.extend(output.outcome.map(|outcome| ("outcome".into(), json!(outcome))));
            details.insert("findings".into(), json!(output.report.findings()));
        }
        Facts { outputs: Vec::new(), is_current: false, is_valid: self.is_valid, details }
    }
}

impl From<Output> for Product {
    fn from(output: Output) -> Self {
        let is_valid = output.outcome.is_none_or(|outcome| outcome == Outcome::Agrees);
        Self { output: Some(output), details: Map::new(), is_valid }
    }
}

impl From<Inspection> for Product {
    fn from(found: Inspection) -> Self {
        Self::saying(json!(found), true)
    }
}

impl From<Validation> for Product {
    fn from(found: Validation) -> Self {
        Self::saying(json!(found), found.valid)
    }
}
