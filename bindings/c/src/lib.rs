//! The C interface. `generate-header` makes `include/rcsf.h` from this crate, and `cbindgen.toml` holds the rules that
//! every call keeps.

#![allow(unsafe_code)]
// The header states once what all pointers must be, and each call what it owns.
#![allow(clippy::missing_safety_doc)]

mod asset;
mod hands;
mod live;
mod pointers;
mod request;
mod response;
mod space;
mod status;

use std::ffi::c_char;

/// The library's version, such as "0.1.0". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn rcsf_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
