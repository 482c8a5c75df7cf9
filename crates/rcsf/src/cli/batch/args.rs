//! The arguments of a batch, and those that its results depend on.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::Shard;
use clap::{ArgMatches, Args};

pub const HEADING: &str = "Batches";

/// For any command that takes folders.
#[derive(Args)]
pub struct Batching {
    /// Work on this many files at once [default: one for each core]
    #[arg(short, long, value_name = "N", help_heading = HEADING)]
    pub jobs: Option<NonZeroUsize>,
    /// Take only part K of N of the inputs, counted from 1
    #[arg(long, value_name = "K/N", help_heading = HEADING)]
    pub shard: Option<Shard>,
    /// Write a JSON Lines file with a row for each input
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    pub report: Option<PathBuf>,
}

/// For those that write a result.
#[derive(Args)]
#[command(mut_arg("shard", |arg| arg.requires("format")), mut_arg("report", |arg| arg.requires("format")))]
pub struct Deriving {
    /// Write one result for each input, with this extension, into the folder that -o names
    #[arg(long, value_name = "EXT", help_heading = HEADING)]
    pub format: Option<String>,
    #[command(flatten)]
    pub batching: Batching,
}

/// The command and every argument that could change a result, so that a new flag cannot be forgotten. Of a path only
/// the file's name counts, since the content is hashed and the folders may differ between machines.
pub fn options_text(rcsf: &clap::Command, matches: &ArgMatches) -> String {
    let Some((name, matches)) = matches.subcommand() else { return String::new() };
    let shapes_results = |arg: &&clap::Arg| {
        !(arg.is_positional()
            || arg.is_global_set()
            || arg.get_id() == "output"
            || arg.get_help_heading() == Some(HEADING))
    };
    let line = |arg: &clap::Arg| {
        let id = arg.get_id().as_str();
        let values: Vec<_> = match matches.try_get_many::<PathBuf>(id) {
            Ok(paths) => paths?.filter_map(|path| path.file_name()).collect(),
            Err(_) => matches.try_get_raw(id).ok()??.collect(),
        };
        Some(format!("\n{id} {values:?}"))
    };
    let arguments = rcsf.find_subcommand(name).into_iter().flat_map(clap::Command::get_arguments);
    name.to_owned() + &arguments.filter(shapes_results).filter_map(line).collect::<String>()
}
