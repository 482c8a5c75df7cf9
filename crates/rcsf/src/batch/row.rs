//! What became of one input of a batch.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rcsf_formats::GENERATOR;
use rcsf_scene::{Error, FindingKind, Result};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

use super::Shard;

/// The version of a row. Keys may be added within it, and none changes its meaning.
const SCHEMA: u32 = 1;

/// How the work on one input ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// It was done in this run.
    Done,
    /// Its result was there already, from the same inputs, options and version.
    Current,
    /// It breaks the rules that it was validated by, or its result is a Bento mesh that the gate could not prove.
    Invalid,
    /// It was refused, and any earlier result stays as it was.
    Failed,
}

/// What is known of an input that did not fail.
pub(super) struct Facts {
    pub outputs: Vec<PathBuf>,
    pub is_current: bool,
    pub is_valid: bool,
    pub details: Map<String, Value>,
}

/// What became of one input. Serialised, it is a line of the report, and also holds the findings and the figures.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// The input's path.
    pub input: PathBuf,
    /// How the work on it ended.
    pub status: Status,
    /// Its result's main file, then any side files.
    pub outputs: Vec<PathBuf>,
    /// Why it failed.
    pub error: Option<Error>,
    /// For each finding's code, its kind and the first one's file and message.
    pub(super) codes: BTreeMap<String, (FindingKind, [String; 2])>,
    shard: Option<Shard>,
    /// A JSON object. As text it takes a tenth of the memory while it waits for its turn.
    details: String,
}

impl Row {
    pub(super) fn new(input: PathBuf, shard: Option<Shard>, outcome: Result<Facts>) -> Self {
        let (status, outputs, details, error) = match outcome {
            Ok(Facts { outputs, is_valid: false, details, .. }) => (Status::Invalid, outputs, details, None),
            Ok(Facts { outputs, is_current: true, details, .. }) => (Status::Current, outputs, details, None),
            Ok(Facts { outputs, details, .. }) => (Status::Done, outputs, details, None),
            Err(error) => (Status::Failed, Vec::new(), Map::new(), Some(error)),
        };
        let findings = details.get("findings").and_then(Value::as_array).into_iter().flatten();
        let code = |finding: &Value| {
            let text = |key: &str| finding[key].as_str().unwrap_or_default().to_owned();
            let kind = FindingKind::deserialize(&finding["kind"]).ok()?;
            Some((text("code"), (kind, ["file", "message"].map(text))))
        };
        let codes = findings.rev().filter_map(code).collect();
        Self { input, status, outputs, error, codes, shard, details: Value::Object(details).to_string() }
    }
}

#[derive(Serialize)]
struct Line<'a> {
    schema: u32,
    generator: &'static str,
    shard: Option<String>,
    input: String,
    status: Status,
    outputs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a Error>,
    #[serde(flatten)]
    details: Map<String, Value>,
}

impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let line = Line {
            schema: SCHEMA,
            generator: GENERATOR,
            shard: self.shard.map(|shard| shard.to_string()),
            input: self.input.display().to_string(),
            status: self.status,
            outputs: self.outputs.iter().map(|path| path.display().to_string()).collect(),
            error: self.error.as_ref(),
            details: serde_json::from_str(&self.details).map_err(serde::ser::Error::custom)?,
        };
        line.serialize(serializer)
    }
}
