//! Each command, as calls to the library.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::{
    Asset, Axis, Budget, Corrections, Format, LoadOptions, Output, Report, Result, RetargetOptions,
    SaveOptions, Side, Standard, TransferOptions,
};
use serde_json::{Value, json};

use crate::cli::args::{self, Cli, Command, Reading};
use crate::cli::encoding::Encoding;
use crate::cli::request::Keeper;
use crate::cli::sources::Sources;
use crate::cli::{compare, converting, manual, text};

/// What a command has to say.
#[derive(Default)]
pub struct Done {
    /// For standard output.
    pub text: String,
    /// The same for `--json`, with the report.
    pub json: Value,
    /// For standard error.
    pub report: Report,
    /// Whether the exit status is 1 all the same, as for a file that is not valid.
    pub failed: bool,
}

impl Done {
    fn without_files(mut json: Value, report: &Report) -> Self {
        (json["outputs"], json["findings"]) = (json!([]), json!(report.findings()));
        Self { json, report: report.clone(), ..Self::default() }
    }
}

#[derive(Default)]
pub struct Session {
    pub budget: Budget,
    pub saving: SaveOptions,
    pub json: bool,
    pub sources: Sources,
    /// Takes the results of a request, which writes no file.
    pub keeper: Option<Keeper>,
}

impl Session {
    pub fn new(cli: &Cli) -> Self {
        let budget =
            cli.limit.iter().fold(Budget::default(), |budget, &(limit, most)| budget.with_limit(limit, most));
        let mut session = Self { budget, json: cli.json, ..Self::default() };
        (session.saving.force, session.saving.inputs) = (cli.force, cli.command.inputs());
        session
    }

    /// Runs a command that is no batch.
    pub fn run(&self, command: &Command) -> Result<Done> {
        match command {
            Command::Inspect(args) => self.inspect(args),
            Command::Retarget(args) => self.retarget(args),
            Command::Convert(args) => self.convert(args),
            Command::Rig(args) => args.run(self),
            Command::Validate(args) => args.run(self),
            Command::Standards(args) => args.run(self),
            Command::Compare(args) => self.compare(args),
            Command::Preview(args) => args.run(self),
            Command::Studio(args) => args.run(self),
            Command::Completions(args) => Ok(args.run()),
            Command::Man => manual::man_page(),
        }
    }
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl args::Transfer {
    pub fn options(&self, off: &args::Corrections) -> TransferOptions {
        let mut transfer = TransferOptions::default();
        (transfer.root_motion, transfer.mirror, transfer.arm_spacing) =
            (self.root_motion, self.mirror, self.arm_spacing);
        (transfer.keep_pinch, transfer.reach_wrists) = (self.keep_pinch, self.reach_wrists);
        let on = &mut transfer.corrections;
        (on.foot_contact, on.body_contact) = (!off.no_foot_contact, !off.no_body_contact);
        (on.twist, on.ik_joints) = (!off.no_twist, !off.no_ik_joints);
        if off.exact {
            *on = Corrections::NONE;
        }
        transfer
    }
}

impl args::Retarget {
    pub fn options(&self) -> RetargetOptions {
        let mut options = RetargetOptions::default();
        (options.clips, options.fps, options.exact) = (self.clip.clone(), self.fps, self.corrections.exact);
        ((options.start, options.end), options.tolerance) = (self.range.unwrap_or_default(), self.tolerance);
        options.transfer = self.transfer.options(&self.corrections);
        options
    }

    /// The character as a file called `name` needs it.
    pub fn character(&self, name: &str, session: &Session) -> Result<Asset> {
        let standard = self.onto.to_str().and_then(|name| Standard::named(name).ok());
        let onto = if standard.is_some() { Path::new(Asset::MANNEQUIN) } else { &self.onto };
        let mut options = session.load_options(self.onto_map.as_deref(), self.onto_unit, self.onto_up)?;
        options.textures.clone_from(&self.reading.textures);
        let character = match standard.as_ref().is_some_and(Standard::is_hand) {
            true => Asset::tracker(self.converting.side.as_ref().map_or(&Side::BOTH, std::slice::from_ref)),
            false => session.load(onto, &options)?,
        };
        self.converting.apply(&character, standard, name, session)
    }
}

impl args::Convert {
    /// The asset as these arguments ask, for a file called `name`.
    pub fn converted(&self, asset: &Asset, name: &str, session: &Session) -> Result<Asset> {
        let mut asset = Cow::Borrowed(asset);
        if !self.clip.is_empty() {
            asset = Cow::Owned(asset.with_only_clips(&self.clip)?);
        }
        if self.is_new_to_second_life(&asset, name) {
            asset = Cow::Owned(asset.with_settled_clips(&session.budget)?);
        }
        if let Some((start, end)) = self.range {
            asset = Cow::Owned(asset.with_range(start, end, &session.budget)?);
        }
        // Last, since a change of skeleton may add keys.
        let converted = self.converting.apply(&asset, None, name, session)?;
        match self.fps {
            Some(fps) => converted.with_fps(fps, &session.budget),
            None => Ok(converted),
        }
    }

    /// Whether it makes an animation for a viewer out of a clip on another skeleton.
    fn is_new_to_second_life(&self, asset: &Asset, name: &str) -> bool {
        let to_bento =
            self.converting.to.iter().any(|to| matches!(to.to_str(), Some("bento" | "homeworldz")));
        let is_animation =
            matches!((Format::of(name), to_bento), (Some(Format::Anim), _) | (Some(Format::Bvh), true));
        is_animation && Standard::implied(".anim", asset).is_some()
    }
}

impl Session {
    fn inspect(&self, args: &args::Inspect) -> Result<Done> {
        let found = crate::inspect(&self.load(&args.file[0], &self.reading(&args.reading)?)?, &self.budget)?;
        if let Some(path) = &args.save_map {
            self.save(found.map_file(), path, json!({}))?;
        }
        Ok(Done { text: text::inspection(&found), json: json!(found), report: found.report, failed: false })
    }

    fn retarget(&self, args: &args::Retarget) -> Result<Done> {
        self.check_output(&args.output, &args.encoding)?;
        let motions = || self.load_all(&args.motion, &args.reading);
        let character = || args.character(&file_name(&args.output), self);
        let (motions, character) = match self.keeper {
            // The caller of a request hears of its progress, and stops it, on its own thread.
            Some(_) => (Ok(motions()?), character()),
            None => std::thread::scope(|scope| {
                let character = scope.spawn(|| {
                    let character = character()?;
                    // Finds its humanoid now, while the motions are being read.
                    character.identified(&self.budget)?;
                    Result::Ok(character)
                });
                (motions(), character.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            }),
        };
        let result = crate::retarget(&motions?, &character?, &args.options(), &self.budget)?;
        let clips = result.clip_reports().to_vec();
        let mut done = self.save_asset(result, &args.output, &args.encoding)?;
        done.json["retargeted"] = json!(clips);
        Ok(Done { text: clips.iter().map(text::clip).chain([done.text]).collect(), ..done })
    }

    fn convert(&self, args: &args::Convert) -> Result<Done> {
        self.check_output(&args.output, &args.encoding)?;
        let asset = self.load(&args.input[0], &self.reading(&args.reading)?)?;
        self.save_asset(args.converted(&asset, &file_name(&args.output), self)?, &args.output, &args.encoding)
    }

    fn compare(&self, args: &compare::Compare) -> Result<Done> {
        let source = self.load(&args.source, &self.reading(&args.reading)?)?;
        let result = self.load(
            &args.result,
            &self.load_options(args.result_map.as_deref(), args.result_unit, args.result_up)?,
        )?;
        let found = crate::compare(&source, &result, &args.options(), &self.budget)?;
        Ok(Done { text: compare::table(&found), json: json!(found), report: found.report, failed: false })
    }

    /// Fails before the work, and not after it, if an asset cannot be written there.
    pub fn check_output(&self, path: &Path, encoding: &Encoding) -> Result<()> {
        if !encoding.split_clips && self.keeper.is_none() {
            self.saving.check(path)?;
        }
        Format::capacity(&file_name(path)).map(drop).map_err(|error| error.in_file(path.display()))
    }

    pub fn reading(&self, reading: &Reading) -> Result<LoadOptions> {
        let mut options = self.load_options(reading.map.as_deref(), reading.unit, reading.up)?;
        let companion = |path: &Option<PathBuf>| {
            path.as_ref().map(|path| self.sources.companion(path, &self.budget)).transpose()
        };
        (options.skeleton, options.body_model) =
            (companion(&reading.skeleton)?, companion(&reading.body_model)?);
        (options.fps, options.textures) = (reading.in_fps, reading.textures.clone());
        Ok(options)
    }

    fn load_options(&self, map: Option<&Path>, unit: Option<f64>, up: Option<Axis>) -> Result<LoadOptions> {
        let mut options = LoadOptions::default();
        (options.unit, options.up) = (unit, up);
        options.map = map.map(|path| self.sources.map(path, &self.budget)).transpose()?.unwrap_or_default();
        Ok(options)
    }

    pub fn load(&self, path: &Path, options: &LoadOptions) -> Result<Asset> {
        self.sources.asset(path, options, &self.budget)
    }

    pub fn load_all(&self, paths: &[PathBuf], reading: &Reading) -> Result<Vec<Asset>> {
        let options = self.reading(reading)?;
        let files = paths.iter().map(|path| self.sources.inputs(path)).collect::<Result<Vec<_>>>()?;
        files.iter().flatten().map(|file| self.load(file, &options)).collect()
    }

    pub fn save_asset(&self, asset: Asset, path: &Path, encoding: &Encoding) -> Result<Done> {
        let json = json!({ "clips": asset.clip_summaries(), "conversion": asset.conversion() });
        let done = match &self.keeper {
            Some(keeper) if !keeper.wants_files => Done::without_files(json, asset.report()),
            _ => self.save(
                asset.encode_with(&file_name(path), &encoding.options(), &self.budget)?,
                path,
                json,
            )?,
        };
        let text = asset.conversion().map(converting::summary).unwrap_or_default() + &done.text;
        if let Some(keeper) = &self.keeper {
            keeper.keep_asset(asset);
        }
        Ok(Done { text, ..done })
    }

    /// Saves a result. `json` holds what the command adds to the paths and the findings.
    pub fn save(&self, mut output: Output, path: &Path, mut json: Value) -> Result<Done> {
        // A map or a table comes under a name of its own, and a request has no path to put it at.
        if let Some(main) = output.files.first_mut().filter(|_| self.keeper.is_some() && !output.is_split) {
            main.name = file_name(path);
        }
        let paths: Vec<String> = match &self.keeper {
            Some(_) => output.files.iter().map(|file| file.name.clone()).collect(),
            None => {
                let paths = output.save(path, &self.saving, &self.budget)?;
                paths.iter().map(|path| path.display().to_string()).collect()
            }
        };
        let mut text = format!("wrote {}\n", text::printable(&paths.join(", ")));
        if let Some(outcome) = output.outcome {
            (text, json["outcome"]) = (format!("gate    {outcome}\n{text}"), json!(outcome));
        }
        json["outputs"] = json!(paths);
        json["findings"] = json!(output.report.findings());
        let failed = output.outcome.is_some_and(|outcome| outcome != crate::Outcome::Agrees);
        let report = output.report.clone();
        if let Some(keeper) = &self.keeper {
            keeper.keep_output(output);
        }
        Ok(Done { text, json, report, failed })
    }
}
