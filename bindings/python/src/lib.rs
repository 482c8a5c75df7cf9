//! `rcsf._native`: the library's calls with JSON for options and reports, and bytes for arrays. The package's own
//! Python gives them keywords and numpy.

mod arrays;
mod asset;
mod hands;
mod live;
mod request;
mod work;

use pyo3::prelude::*;

/// Within Python, glibc's allocator gives a call's memory back to the system, and the next call loses a tenth of its
/// time to page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::asset::Asset;
    #[pymodule_export]
    use crate::hands::{blend_hands, convert_hands, curls_of_hands, hands_from_curls, joint_count};
    #[pymodule_export]
    use crate::live::Retargeter;
    #[pymodule_export]
    use crate::request::{Output, Request};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command, which takes over the process.
    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        let status = py.detach(|| rcsf::cli::run(arguments));
        // Python's exit knows nothing of Rust's buffer.
        _ = std::io::stdout().flush();
        status
    }
}
