//! The commands for programs: options by name, inputs and results in memory.
//!
//! The options become a command line, which the command's own parser reads. So no option can have another name,
//! default or meaning here than it has there.

mod options;
mod response;
mod steps;

use std::cell::RefCell;
use std::ffi::OsString;
use std::sync::{Arc, LazyLock};

use clap::{Arg, Args, CommandFactory, FromArgMatches};
use serde_json::{Map, Value, json};

use crate::cli::args::{Cli, Command};
use crate::cli::commands::Session;
use crate::cli::encoding::Encoding;
use crate::cli::sources::Sources;
use crate::{Asset, Budget, Limit, Result};
pub use options::OptionInfo;
use options::{INPUT, invalid};
pub(in crate::cli) use response::Keeper;
pub use response::Response;

/// The commands that a request can run.
const COMMANDS: [&str; 8] =
    ["inspect", "retarget", "convert", "rig", "validate", "standards", "compare", "preview"];
/// Those of them whose result is an asset.
const MAKE_ASSETS: [&str; 3] = ["retarget", "convert", "rig"];
const OUTPUT: &str = "output";
const FORMAT: &str = "format";

// These are kept, since to make them takes a tenth as long as to retarget a short clip.
static RCSF: LazyLock<clap::Command> = LazyLock::new(Cli::command);
static FOR_WRITING: LazyLock<Vec<OptionInfo>> =
    LazyLock::new(|| options::described(Encoding::augment_args(clap::Command::new(OUTPUT)).get_arguments()));
thread_local! {
    /// Parsing changes it, and adds flags such as `--help`.
    static PARSER: RefCell<clap::Command> = RefCell::new(Cli::command());
}

/// A command's options by name, and the files that they refer to. It reads no other file and writes none.
///
/// The options are one JSON object, whose keys are the command's long flags with `_` for `-`.
///
/// | JSON | Command line |
/// | --- | --- |
/// | `"input": "walk.bvh"`, or a list | The files before the flags |
/// | `"fps": 30`, `"to": "vrm"` | `--fps 30`, `--to vrm` |
/// | `"mirror": true` | `--mirror`. `false` leaves it out, or gives its `--no-` flag if it has one |
/// | `"clip": ["walk", "run"]` | `--clip walk --clip run` |
/// | `"range": [1.5, null]` | `--range 1.5..` |
/// | `"limit": {"seconds": 10}` | `--limit seconds=10`, which replaces the [`Budget`]'s own limit |
/// | `null` | Nothing |
///
/// `output` names the result's file, and so its format. Without it `retarget`, `convert` and `rig` give only an
/// [`Asset`], which is made for the extension in `format`, or else for glTF. Batches are the command's alone.
///
/// ```
/// # fn main() -> rcsf::Result<()> {
/// # let upload = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/walk.bvh")).to_vec();
/// let options = r#"{"input": "walk.bvh", "onto": "mannequin", "root_motion": "in-place", "output": "out.glb"}"#;
/// let mut request = rcsf::Request::new(options)?;
/// request.add_file("walk.bvh", upload);
/// let response = request.run("retarget", &rcsf::Budget::default())?;
///
/// assert!(response.outputs[0].files[0].bytes.starts_with(b"glTF"));
/// assert_eq!(
///     request.command_line("retarget")?.join(" "),
///     "rcsf retarget walk.bvh --onto mannequin --root-motion in-place --output out.glb",
/// );
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Request {
    options: Map<String, Value>,
    sources: Sources,
}

impl Request {
    /// Takes the options as a JSON object. They are checked when they are used.
    pub fn new(options: &str) -> Result<Self> {
        let mut options: Map<String, Value> = serde_json::from_str(options)
            .map_err(|error| invalid(format!("the options are not a JSON object: {error}")))?;
        options.retain(|_, value| !value.is_null());
        Ok(Self { options, sources: Sources::without_disk() })
    }

    /// Gives it a file that its options, or another of its files, may name. `/` parts the name's folders. The format
    /// of a name with no extension is told from the content.
    pub fn add_file(&mut self, name: impl Into<String>, bytes: impl Into<Arc<[u8]>>) {
        self.sources.files.insert(name.into(), bytes.into());
    }

    /// Gives it a loaded asset, which its options may name in place of a file.
    pub fn add_asset(&mut self, name: impl Into<String>, asset: impl Into<Arc<Asset>>) {
        self.sources.assets.insert(name.into(), asset.into());
    }

    /// Lets it read from disk the names that it was not given. Only for options that you trust.
    pub fn allow_disk(&mut self) {
        self.sources.is_off_disk = false;
    }

    /// The options that a command takes, apart from `input`, in the order of its help.
    pub fn options_of(command: &str) -> Result<Vec<OptionInfo>> {
        arguments_of(command).map(options::described)
    }

    /// The command line that does the same with files on disk, from `rcsf` on. Its words are not quoted for a shell.
    pub fn command_line(&self, command: &str) -> Result<Vec<String>> {
        self.parsed(command).map(|(words, _)| words)
    }

    /// Runs `inspect`, `retarget`, `convert`, `rig`, `validate`, `standards`, `compare` or `preview`.
    pub fn run(&self, command: &str, budget: &Budget) -> Result<Response> {
        let (_, cli) = self.parsed(command)?;
        let keeper = Keeper::new(self.options.contains_key(OUTPUT));
        let session = Session { keeper: Some(keeper), ..self.session(&cli.limit, budget) };
        let done = session.run(&cli.command)?;
        Ok(Response::new(done, session.keeper))
    }

    fn session(&self, limits: &[(Limit, u64)], budget: &Budget) -> Session {
        let budget =
            limits.iter().fold(budget.clone(), |budget, &(limit, most)| budget.with_limit(limit, most));
        Session { budget: budget.timed(), sources: self.sources.clone(), ..Session::default() }
    }

    /// With no file to write, the options for writing would be passed over in silence.
    fn refuse_encoding(&self) -> Result<()> {
        let is_given = |name: &&String| {
            self.options.iter().any(|(key, value)| key.replace('-', "_") == **name && *value != json!(false))
        };
        FOR_WRITING.iter().map(|option| &option.name).find(is_given).map_or(Ok(()), |name| {
            Err(invalid(format!("{name} is for writing a file"))
                .with_remedy("Name an output, or give it when saving"))
        })
    }

    fn parsed(&self, command: &str) -> Result<(Vec<String>, Cli)> {
        let (known, mut named) = (arguments_of(command)?, self.options.clone());
        let only_proposes = named.contains_key("save_markers") || named.contains_key("save-markers");
        if MAKE_ASSETS.contains(&command) && !named.contains_key(OUTPUT) && !only_proposes {
            self.refuse_encoding()?;
            let format = named.shift_remove(FORMAT).unwrap_or(json!("glb"));
            let extension =
                format.as_str().ok_or_else(|| invalid("format takes an extension, such as vrm"))?;
            named.insert(OUTPUT.into(), json!(format!("result.{}", extension.trim_start_matches('.'))));
        }
        let words = [vec!["rcsf".to_owned(), command.to_owned()], options::words(&named, &known)?].concat();
        let cli: Cli = PARSER.with_borrow_mut(|parser| parse(parser, &words))?;
        let single = match &cli.command {
            Command::Inspect(args) => &args.file[..],
            Command::Convert(args) => &args.input,
            Command::Rig(args) => &args.mesh,
            Command::Validate(args) => &args.file,
            _ => &[],
        };
        if single.len() > 1 {
            return Err(invalid(format!("{command} takes one {INPUT}")).with_remedy("Ask for each by itself"));
        }
        Ok((words, cli))
    }
}

fn arguments_of(name: &str) -> Result<Vec<&'static Arg>> {
    let command = RCSF.find_subcommand(name).filter(|_| COMMANDS.contains(&name));
    command.map(|command| command.get_arguments().chain(RCSF.get_arguments()).collect()).ok_or_else(|| {
        invalid(format!("no command is named {name:?}"))
            .with_remedy(format!("Give one of {}", COMMANDS.join(", ")))
    })
}

fn parse<T: FromArgMatches>(parser: &mut clap::Command, words: &[String]) -> Result<T> {
    let parsed = parser.try_get_matches_from_mut(words.iter().map(OsString::from));
    parsed.and_then(|matches| T::from_arg_matches(&matches)).map_err(|error| {
        // The usage and the pointer to --help follow the first paragraph.
        let text = error.render().to_string();
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        invalid(Vec::from_iter(cause.split_whitespace()).join(" ").trim_end_matches('.'))
    })
}

impl std::fmt::Debug for Request {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Request").field("options", &self.options).finish_non_exhaustive()
    }
}
