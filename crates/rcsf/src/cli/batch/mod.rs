//! Each command as a batch: what all inputs share is prepared once, and the rest is the command's own work.

mod args;
mod telling;

use std::path::{Path, PathBuf, is_separator};

use crate::{Asset, BatchOptions, Budget, Error, ErrorKind, Format, Product, Recipe, Result, RootMotion};
use clap::error::ErrorKind as Misuse;
use serde_json::json;

use crate::cli::args::{Command, Reading};
use crate::cli::commands::{Done, Session};
use crate::cli::converting::Converting;
use crate::cli::encoding::Encoding;
pub use args::{Batching, Deriving, HEADING, options_text};
use telling::Teller;

/// What any batch is given.
pub struct Job<'a> {
    inputs: &'a [PathBuf],
    reading: &'a Reading,
    batching: &'a Batching,
    /// The output folder and the results' extension.
    output: Option<(&'a Path, &'a str)>,
}

/// Ends the process as for any other wrong usage.
fn misused(message: &str) -> ! {
    clap::Error::raw(Misuse::ArgumentConflict, format!("{message}\n")).exit()
}

impl<'a> Job<'a> {
    /// `None` unless the command line asks for a batch.
    pub fn of(command: &'a Command) -> Option<Self> {
        let reads = |inputs: &'a [PathBuf], reading, batching: &'a Batching| {
            let is_many = inputs.len() > 1 || inputs.iter().any(|input| input.is_dir());
            let is_batch = is_many || batching.shard.is_some() || batching.report.is_some();
            is_batch.then_some(Self { inputs, reading, batching, output: None })
        };
        let writes = |inputs: &'a [PathBuf], reading, deriving: &'a Deriving, output: Option<&'a PathBuf>| {
            let output = output.map(PathBuf::as_path);
            if deriving.format.is_none() && output.is_some_and(ends_as_folder) {
                misused("a folder as the output needs --format EXT");
            }
            let output = Some(output.zip(deriving.format.as_deref())?);
            Some(Self { inputs, reading, batching: &deriving.batching, output })
        };
        let (job, has_several) = match command {
            Command::Inspect(args) => {
                let job = reads(&args.file, &args.reading, &args.batching);
                if job.is_some() && args.save_map.is_some() {
                    misused("--save-map is for one file, and not for a batch");
                }
                return job;
            }
            Command::Validate(args) => return reads(&args.file, &args.reading, &args.batching),
            Command::Retarget(args) => {
                return writes(&args.motion, &args.reading, &args.deriving, Some(&args.output));
            }
            Command::Preview(args) => {
                return writes(&args.file, &args.reading, &args.deriving, Some(&args.output));
            }
            Command::Convert(args) => {
                (writes(&args.input, &args.reading, &args.deriving, Some(&args.output)), args.input.len() > 1)
            }
            Command::Rig(args) => {
                (writes(&args.mesh, &args.reading, &args.deriving, args.output.as_ref()), args.mesh.len() > 1)
            }
            _ => return None,
        };
        if job.is_none() && has_several {
            if command.inputs().iter().any(|input| super::args::range(&input.to_string_lossy()).is_ok()) {
                misused("seconds to repeat need an equals sign, as in --loop=1..3");
            }
            misused("several inputs need -o FOLDER/ --format EXT");
        }
        job
    }

    /// `options` is the command's [`options_text`].
    pub fn run(&self, command: &Command, options: &str, session: &Session) -> Result<Done> {
        let Some((folder, extension)) = self.output else { return self.read(command, session) };
        let name = format!("result.{}", extension.trim_start_matches('.'));
        check_output(folder, &name, matches!(command, Command::Preview(_)))?;
        let recipe = self.reading.map.iter().fold(Recipe::new(folder, extension, options), Recipe::with_file);
        match command {
            Command::Convert(args) => {
                let recipe = with_standard(recipe, &args.converting, session)?;
                self.start(Some(recipe), session, |asset, name, session| {
                    encoded(&args.converted(asset, name, session)?, name, &args.encoding, &session.budget)
                })
            }
            Command::Retarget(args) => {
                let (options, mut character) = (args.options(), args.character(&name, session)?);
                if args.transfer.root_motion == RootMotion::Extract {
                    character = character.with_root(&session.budget)?;
                }
                require_humanoid(&character, &session.budget)?;
                let recipe = args.onto_map.iter().fold(recipe.with_asset(&character), Recipe::with_file);
                self.start(
                    Some(with_standard(recipe, &args.converting, session)?),
                    session,
                    |motion, name, session| {
                        let result = crate::retarget([motion], &character, &options, &session.budget)?;
                        encoded(&result, name, &args.encoding, &session.budget)
                    },
                )
            }
            Command::Rig(args) => {
                let options = args.converting(args.options(session)?, &name, session)?;
                options.like.iter().try_for_each(|body| require_humanoid(body, &session.budget))?;
                let recipe = args
                    .markers
                    .iter()
                    .fold(options.like.iter().fold(recipe, Recipe::with_asset), Recipe::with_file);
                self.start(
                    Some(with_standard(recipe, &args.converting, session)?),
                    session,
                    |mesh, name, session| {
                        encoded(
                            &crate::rig(mesh, &options, &session.budget)?,
                            name,
                            &args.encoding,
                            &session.budget,
                        )
                    },
                )
            }
            Command::Preview(args) => {
                let wearing = args.wearing(session)?;
                let recipe = wearing.animation.iter().fold(recipe, Recipe::with_asset);
                self.start(Some(recipe), session, |asset, name, session| {
                    args.picture(std::slice::from_ref(asset), &wearing, name, session).map(Product::from)
                })
            }
            _ => self.read(command, session),
        }
    }

    /// A batch that writes no results.
    fn read(&self, command: &Command, session: &Session) -> Result<Done> {
        let Command::Validate(args) = command else {
            return self.start(None, session, |asset, _, session| {
                crate::inspect(asset, &session.budget).map(Product::from)
            });
        };
        let options = args.options(&session.reading(self.reading)?, session)?;
        self.start(None, session, |asset, _, session| {
            crate::validate(asset, &options, &session.budget).map(Product::from)
        })
    }

    fn start(
        &self,
        recipe: Option<Recipe>,
        session: &Session,
        work: impl Fn(&Asset, &str, &Session) -> Result<Product> + Sync,
    ) -> Result<Done> {
        let (mut options, Batching { jobs, shard, report }) = (BatchOptions::default(), self.batching);
        (options.recipe, options.loading) = (recipe, session.reading(self.reading)?);
        (options.jobs, options.shard, options.report) = (*jobs, *shard, report.clone());
        options.force = session.saving.force;
        // A batch with no recipe does not know these files for inputs.
        if let Some(report) = report.as_ref().filter(|_| options.force) {
            session.saving.check(report)?;
        }
        let teller = Teller::new(session.json, self.output.is_none());
        let work = |asset: &Asset, name: &str, budget: &Budget| {
            work(asset, name, &Session { budget: budget.clone(), ..Session::default() })
        };
        let budget = teller.following(session.budget.clone());
        let summary = crate::batch(self.inputs, &options, &budget, work, |row| teller.row(row))?;
        let (text, failed) = (telling::summary(&summary), !summary.is_success());
        Ok(Done { text, json: json!(summary), report: summary.report, failed })
    }
}

fn ends_as_folder(path: &Path) -> bool {
    path.to_string_lossy().ends_with(is_separator)
}

/// Fails once, and not for each input, if no result could be written. `name` is that of any result.
fn check_output(folder: &Path, name: &str, is_picture: bool) -> Result<()> {
    let is_named_as_picture =
        |name: &str| [".png", ".gif"].iter().any(|end| name.to_lowercase().ends_with(end));
    let text = folder.to_string_lossy();
    if !folder.is_dir() && (Format::of(&text).is_some() || is_named_as_picture(&text)) {
        let error =
            Error::new(ErrorKind::InvalidOption, "it is named as a file, and --format writes into a folder");
        return Err(error.with_remedy("End it with a slash, or leave out --format").in_file(text));
    }
    match is_picture {
        true if is_named_as_picture(name) => Ok(()),
        true => {
            Err(Error::new(ErrorKind::Unsupported, "a preview is a PNG or a GIF")
                .with_remedy("Give png or gif"))
        }
        false => Format::capacity(name).map(drop),
    }
    .map_err(|error| error.in_file("--format"))
}

/// Fails once, and not for each input, if a character that they all need has no humanoid.
fn require_humanoid(character: &Asset, budget: &Budget) -> Result<()> {
    crate::inspect(character, budget)?.refusal.map_or(Ok(()), |cause| {
        let error = Error::new(ErrorKind::NoHumanoid, cause).with_remedy("Look at it with `rcsf inspect`");
        Err(error.in_file(character.name()))
    })
}

fn with_standard(recipe: Recipe, converting: &Converting, session: &Session) -> Result<Recipe> {
    Ok(converting.standard(session)?.iter().fold(recipe, Recipe::with_standard))
}

fn encoded(asset: &Asset, name: &str, encoding: &Encoding, budget: &Budget) -> Result<Product> {
    Ok(Product::from(asset.encode_with(name, &encoding.options(), budget)?).with_figures_of(asset))
}
