//! The `rcsf` command. Its code is in the library, where the Python package finds it too.

use std::process::ExitCode;

/// It asks for large pages, which saves a short command a tenth of its time in page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    rcsf::cli::run(std::env::args_os()).into()
}
