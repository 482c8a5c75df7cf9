//! Shell completions and the man page, both from the command's own parser.

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use serde_json::json;

use crate::cli::args::Cli;
use crate::cli::commands::Done;
use crate::{Error, ErrorKind, Result};

const EXIT_STATUS: &str = ".SH \"EXIT STATUS\"\n0 if it is done, 1 if it is refused, fails or finds a file not valid, and 2 for wrong usage.\n";

#[derive(Args)]
pub struct Completions {
    /// The shell that is to read it
    shell: Shell,
}

impl Completions {
    pub fn run(&self) -> Done {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "rcsf", &mut script);
        printed(String::from_utf8_lossy(&script).into_owned())
    }
}

/// One page with a section for each command, where the generator would write a page for each.
pub fn man_page() -> Result<Done> {
    let render = || {
        let (mut rcsf, mut page) = (Cli::command().disable_help_subcommand(true), Vec::new());
        rcsf.build();
        let whole = Man::new(rcsf.clone()).date(" "); // An empty date would be left out, and the version taken for it.
        for section in [
            Man::render_title,
            Man::render_name_section,
            Man::render_synopsis_section,
            Man::render_options_section,
        ] {
            section(&whole, &mut page)?;
        }
        let mut page = String::from_utf8_lossy(&page).into_owned();
        for command in rcsf.get_subcommands() {
            let (name, mut text) = (format!("rcsf {}", command.get_name()), Vec::new());
            let own = command.clone().mut_args(|arg| {
                let is_shared = arg.is_global_set() || arg.get_id() == "help";
                arg.hide(is_shared)
            });
            let part = Man::new(own);
            for section in
                [Man::render_description_section, Man::render_synopsis_section, Man::render_options_section]
            {
                section(&part, &mut text)?;
            }
            let text =
                String::from_utf8_lossy(&text).replace(".SH DESCRIPTION\n", "").replace("\n.SH ", "\n.SS ");
            page += &format!(".SH \"{}\"\n{text}", name.to_uppercase());
        }
        std::io::Result::Ok(page + EXIT_STATUS)
    };
    render().map(printed).map_err(|error| Error::new(ErrorKind::Io, error.to_string()))
}

fn printed(text: String) -> Done {
    Done { json: json!({ "text": text, "findings": [] }), text, ..Done::default() }
}
