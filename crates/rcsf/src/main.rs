//! The `rcsf` command. Its code is in the library, where the Python package finds it too.

use std::process::ExitCode;

fn main() -> ExitCode {
    rcsf::cli::run(std::env::args_os()).into()
}
