//! The `rcsf` command: arguments in, one call to the library, and its report out.

mod args;
mod batch;
mod commands;
mod compare;
mod converting;
mod encoding;
mod manual;
mod preview;
mod printing;
pub(crate) mod request;
mod rig;
mod skeleton_bone;
mod sources;
mod standards;
mod stopping;
mod studio;
mod text;
mod timings;
mod validate;
mod vrm;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches};

/// Runs a command line, the program's name first, and gives its exit status. It takes over the process's
/// signals and may end it, so it is for a program's entry point alone, and no part of the public interface.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let mut parser = args::Cli::command();
    let matches = parser.try_get_matches_from_mut(arguments).unwrap_or_else(|error| error.exit());
    let cli = args::Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let (mut session, batch) = (commands::Session::new(&cli), batch::Job::of(&cli.command));
    // A batch gives each file a clock of its own, and the studio each job.
    if batch.is_none() && !matches!(cli.command, args::Command::Studio(_)) {
        session.budget = session.budget.timed();
    }
    let (json, input) = (cli.json, cli.command.inputs().into_iter().next());
    stopping::watch(session.budget.clone(), move |error| {
        printing::outcome(&Err(input.iter().fold(error, |error, file| error.in_file(file.display()))), json);
    });

    let timings = cli.timings.then(timings::Timings::default);
    session.budget = timings.iter().fold(session.budget, |budget, timings| timings.following(budget));
    let outcome = match batch {
        Some(batch) => batch.run(&cli.command, &batch::options_text(&parser, &matches), &session),
        None => session.run(&cli.command),
    };
    // Never given back, since the process ends here.
    std::mem::forget(stopping::last_word());
    timings.inspect(timings::Timings::print);
    printing::outcome(&outcome, json);
    u8::from(!outcome.is_ok_and(|done| !done.failed))
}
