//! What a request gives back.

use std::ffi::{CString, c_char, c_int};
use std::sync::Arc;

use rcsf::{Asset, Response};

use crate::asset::RcsfAsset;
use crate::pointers::{borrowed, c_string, create, destroy, give};
use crate::status::{Failure, RcsfStatus};

/// A command's files and its report.
pub struct RcsfResponse {
    files: Vec<(CString, Vec<u8>)>,
    json: CString,
    passed: bool,
    asset: Option<Arc<Asset>>,
}

/// One file of a response, which owns its name and its bytes.
#[repr(C)]
pub struct RcsfFile {
    /// With no folder.
    pub name: *const c_char,
    /// All of its content.
    pub bytes: *const u8,
    /// How many bytes.
    pub size: usize,
}

impl From<Response> for RcsfResponse {
    fn from(Response { outputs, asset, passed, json, .. }: Response) -> Self {
        let files = outputs
            .into_iter()
            .flat_map(|output| output.files)
            .map(|file| (c_string(&file.name), file.bytes));
        Self { files: files.collect(), json: c_string(&json), passed, asset: asset.map(Arc::new) }
    }
}

/// Gives the object that the command's `--json` prints. The response owns the text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_response_report(
    response: *const RcsfResponse,
    out: *mut *const c_char,
) -> RcsfStatus {
    unsafe { give(out, || Ok(borrowed(response, "response")?.json.as_ptr())) }
}

/// Gives 1 if the command would have exited with 0, and else 0, as for a file that is not valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_response_passed(response: *const RcsfResponse, out: *mut c_int) -> RcsfStatus {
    unsafe { give(out, || Ok(borrowed(response, "response")?.passed.into())) }
}

/// Gives the number of its files. The main one is first, and side files such as textures follow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_response_file_count(
    response: *const RcsfResponse,
    out: *mut usize,
) -> RcsfStatus {
    unsafe { give(out, || Ok(borrowed(response, "response")?.files.len())) }
}

/// Gives one of its files, which lasts as long as the response.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_response_file(
    response: *const RcsfResponse,
    index: usize,
    out: *mut RcsfFile,
) -> RcsfStatus {
    unsafe {
        give(out, || {
            let file = borrowed(response, "response")?.files.get(index);
            let (name, bytes) =
                file.ok_or_else(|| Failure::invalid(format!("the response has no file {index}")))?;
            Ok(RcsfFile { name: name.as_ptr(), bytes: bytes.as_ptr(), size: bytes.len() })
        })
    }
}

/// Gives the asset that "convert", "retarget" or "rig" made. The caller owns `*out`, which may outlive the response.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_response_asset(
    response: *const RcsfResponse,
    out: *mut *mut RcsfAsset,
) -> RcsfStatus {
    unsafe {
        create(out, || {
            let asset = borrowed(response, "response")?.asset.clone();
            asset.map(RcsfAsset::new).ok_or_else(|| Failure::invalid("the command made no asset".into()))
        })
    }
}

/// Frees a response, with its report and its files. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_response_free(response: *mut RcsfResponse) {
    unsafe { destroy(response) }
}
