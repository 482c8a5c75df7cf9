//! A download, made by running the very commands that are shown with it.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::sync::Arc;

use rcsf_scene::{Budget, Error, ErrorKind, Report, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use zip::write::{SimpleFileOptions, ZipWriter};

use super::files::Content;
use super::jobs::{Answer, Options};
use super::subject::Subject;
use super::{Studio, shell};
use crate::{Asset, OutputFile, Request, Response};

#[derive(Deserialize)]
pub struct Export {
    character: Subject,
    motions: Vec<Subject>,
    /// For each of them, its `range`.
    #[serde(default)]
    ranges: Vec<Value>,
    /// The main file's, with its extension.
    name: String,
    /// For the command that writes the result.
    options: Options,
    /// For each `retarget`.
    motion_options: Options,
}

pub fn request(options: &Options) -> Result<Request> {
    Request::new(&json!(options).to_string())
}

/// What a command was asked for, and always makes.
pub fn made<T>(result: Option<T>) -> Result<T> {
    result.ok_or_else(|| Error::new(ErrorKind::InvalidOption, "these options make nothing"))
}

/// The name and the text of the file that `--map` takes.
pub fn map_file(asset: &Asset, budget: &Budget) -> Result<(String, Vec<u8>)> {
    let bytes = crate::inspect(asset, budget)?.map_file().files.swap_remove(0).bytes;
    Ok((format!("{}.map.toml", asset.stem()), bytes))
}

fn object(json: Value) -> Options {
    if let Value::Object(options) = json { options } else { Options::new() }
}

/// In order. A later option replaces an earlier one.
fn merged<const N: usize>(all: [&Options; N]) -> Options {
    all.into_iter().flat_map(Options::clone).collect()
}

/// One input of a command.
#[derive(Clone, PartialEq)]
struct Input {
    name: String,
    /// Its `map`, `unit` and `up`, and a motion's `range`.
    reading: Options,
}

impl Input {
    fn as_character(&self) -> Options {
        let reading = self.reading.iter().map(|(key, value)| (format!("onto_{key}"), value.clone()));
        std::iter::once(("onto".to_owned(), json!(self.name))).chain(reading).collect()
    }
}

/// Commands that have been run, and the files that they share.
struct Script<'a> {
    studio: &'a Studio,
    budget: &'a Budget,
    commands: Vec<String>,
    assets: BTreeMap<String, (u64, Arc<Asset>)>,
    /// Inputs that are not on the user's disk.
    needs: BTreeMap<String, Vec<u8>>,
    /// What one command wrote for the next.
    passed_on: BTreeMap<String, Vec<u8>>,
    report: Report,
}

/// The name, or else the first like `2/name` that is free, since files from two folders may share one.
fn free_name(name: &str, is_free: impl Fn(&str) -> bool) -> String {
    let mut names = std::iter::once(name.to_owned()).chain((2..).map(|folder| format!("{folder}/{name}")));
    names.find(|name| is_free(name)).unwrap_or_default()
}

impl Script<'_> {
    fn input(&mut self, subject: &Subject) -> Result<Input> {
        let (file, asset) = (self.studio.files.get(subject.file)?, subject.asset(self.studio, self.budget)?);
        let name =
            free_name(&file.path, |name| self.assets.get(name).is_none_or(|held| held.0 == subject.file));
        if let Content::Sample(bytes) = &file.content {
            self.needs.insert(name.clone(), bytes.to_vec());
        }
        let map = (!subject.joints.is_empty()).then(|| map_file(&asset, self.budget)).transpose()?;
        let map = map.map(|(name, bytes)| self.need(&name, bytes));
        self.assets.insert(name.clone(), (subject.file, asset));
        Ok(Input { name, reading: object(json!({ "map": map, "unit": subject.unit, "up": subject.up })) })
    }

    fn need(&mut self, name: &str, bytes: Vec<u8>) -> String {
        let name = free_name(name, |name| self.needs.get(name).is_none_or(|held| *held == bytes));
        self.needs.insert(name.clone(), bytes);
        name
    }

    fn run(&mut self, command: &str, options: &Options) -> Result<Response> {
        let mut request = request(options)?;
        self.assets.iter().for_each(|(name, (_, asset))| request.add_asset(name, asset.clone()));
        self.needs.iter().chain(&self.passed_on).for_each(|(name, bytes)| request.add_file(name, &bytes[..]));
        self.commands.push(shell::line(&request.command_line(command)?));
        let response = request.run(command, self.budget)?;
        self.report.absorb(made(response.outputs.first())?.report.clone(), "");
        Ok(response)
    }

    /// Runs a command whose result is the next one's character.
    fn prepare(&mut self, command: &str, mut options: Options, stem: &str) -> Result<String> {
        let name = format!("{stem}-step{}.glb", self.commands.len() + 1);
        options.insert("output".into(), json!(name));
        let file = self.run(command, &options)?.outputs.swap_remove(0).files.swap_remove(0);
        self.passed_on.insert(name.clone(), file.bytes);
        Ok(name)
    }
}

impl Export {
    pub fn run(self, studio: &Studio, budget: &Budget) -> Result<Answer> {
        let (commands, assets, needs, passed_on, report) = Default::default();
        let mut script = Script { studio, budget, commands, assets, needs, passed_on, report };
        let results = self.results(&mut script)?;
        let upload = results.first().and_then(|result| result.asset.as_ref()?.conversion()?.upload.clone());
        let files =
            Vec::from_iter(results.into_iter().flat_map(|result| result.outputs).flat_map(|made| made.files));
        let names = Vec::from_iter(files.iter().map(|file| file.name.clone()));
        let download = match <[OutputFile; 1]>::try_from(files) {
            Ok([only]) => only,
            Err(files) => OutputFile::new(format!("{}.zip", self.stem()), zipped(&files, budget)?),
        };
        let json = json!({
            "name": download.name,
            "files": names,
            "findings": script.report.findings(),
            "upload": upload,
            "commands": script.commands,
            "needs": Vec::from_iter(script.needs.keys()),
        });
        Ok(Answer {
            json,
            parts: std::iter::once(download.bytes).chain(script.needs.into_values()).collect(),
        })
    }

    fn stem(&self) -> &str {
        rcsf_formats::stem(&self.name)
    }

    /// Those of the commands that write what is downloaded.
    fn results(&self, script: &mut Script<'_>) -> Result<Vec<Response>> {
        let writing = merged([&self.options, &object(json!({ "output": self.name }))]);
        let mut character = script.input(&self.character.unrigged())?;
        let (mut command, mut first) =
            ("convert", merged([&object(json!({ "input": character.name })), &character.reading]));
        if let Some(rigging) = &self.character.rigging {
            let name = format!("{}.markers.toml", script.assets[&character.name].1.stem());
            let markers = rigging.markers_file()?.map(|text| script.need(&name, text.into_bytes()));
            first.extend(object(json!({ "markers": markers, "only": rigging.only })));
            command = "rig";
        }
        if self.motions.is_empty() {
            return Ok(vec![script.run(command, &merged([&first, &writing]))?]);
        } else if self.character.rigging.is_some() {
            character = Input { name: script.prepare(command, first, self.stem())?, reading: Options::new() };
        }

        // One command reads all its motions alike, so those with other corrections take another.
        let mut motions =
            self.motions.iter().map(|motion| script.input(motion)).collect::<Result<Vec<_>>>()?;
        for (motion, range) in motions.iter_mut().zip(&self.ranges) {
            motion.reading.insert("range".into(), range.clone());
        }
        let mut groups = motions.chunk_by(|a, b| a.reading == b.reading).peekable();
        let (is_split, mut results) = (self.options.get("split_clips") == Some(&json!(true)), Vec::new());
        while let Some(group) = groups.next() {
            let inputs = json!({ "input": Vec::from_iter(group.iter().map(|motion| &motion.name)) });
            let step =
                merged([&object(inputs), &group[0].reading, &character.as_character(), &self.motion_options]);
            if is_split || groups.peek().is_none() {
                results.push(script.run("retarget", &merged([&step, &writing]))?);
            } else {
                character.name = script.prepare("retarget", step, self.stem())?;
                // A GLB is in metres with +Y up, and has the same nodes.
                character.reading.retain(|key, _| key == "map");
            }
        }
        Ok(results)
    }
}

fn zipped(files: &[OutputFile], budget: &Budget) -> Result<Vec<u8>> {
    let failed =
        |error: std::io::Error| Error::new(ErrorKind::Io, format!("the zip could not be made: {error}"));
    let (mut zip, mut names) = (ZipWriter::new(Cursor::new(Vec::new())), Vec::new());
    // It crosses no network and is unpacked at once, so it is not compressed.
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for file in files {
        budget.checkpoint("packing", names.len(), files.len())?;
        let name = free_name(&file.name, |name| names.iter().all(|taken| taken != name));
        zip.start_file(&name, stored).map_err(|error| failed(error.into()))?;
        zip.write_all(&file.bytes).map_err(failed)?;
        names.push(name);
    }
    Ok(zip.finish().map_err(|error| failed(error.into()))?.into_inner())
}
