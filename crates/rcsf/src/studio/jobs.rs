//! What the page can ask for. `studio/page/server/types.ts` has the other side.

use std::collections::BTreeMap;

use rcsf_scene::{Budget, Result};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::subject::Subject;
use super::{Studio, describe, export, marking, model, play};

/// The command's options by name, as a [`Request`](crate::Request) takes them.
pub type Options = Map<String, Value>;

#[derive(Deserialize)]
#[serde(tag = "job", rename_all = "kebab-case")]
pub enum Job {
    Describe { subject: Subject },
    Model { subject: Subject },
    Play(Box<play::Play>),
    Markers { subject: Subject, only: Vec<String>, bearing: Option<marking::Bearing> },
    SaveMap { subject: Subject },
    ReadMap { text: String },
    Export(export::Export),
}

pub struct Answer {
    pub json: Value,
    /// Bytes that JSON would only make larger.
    pub parts: Vec<Vec<u8>>,
}

impl From<Value> for Answer {
    fn from(json: Value) -> Self {
        Self { json, parts: Vec::new() }
    }
}

impl Job {
    pub fn run(self, studio: &Studio, budget: &Budget) -> Result<Answer> {
        let asset = |subject: &Subject| subject.asset(studio, budget);
        Ok(match self {
            Self::Describe { subject } => describe::describe(&*asset(&subject)?, budget)?.into(),
            Self::Model { subject } => {
                Answer { json: Value::Null, parts: vec![model::glb(&*asset(&subject)?, budget)?] }
            }
            Self::Play(play) => play.run(studio, budget)?,
            Self::Markers { subject, only, bearing } => {
                marking::propose(&*asset(&subject)?, only, bearing, budget)?.into()
            }
            Self::SaveMap { subject } => {
                let (name, bytes) = export::map_file(&*asset(&subject)?, budget)?;
                Answer { json: json!({ "name": name }), parts: vec![bytes] }
            }
            Self::ReadMap { text } => {
                let joints = crate::JointMap::parse(&text)?.joints.into_iter();
                json!(BTreeMap::from_iter(joints.map(|(joint, node)| (joint, node.unwrap_or_default()))))
                    .into()
            }
            Self::Export(export) => export.run(studio, budget)?,
        })
    }
}
