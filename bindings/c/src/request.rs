//! A command's options and files, with the means to follow and stop it.

use std::ffi::{c_char, c_void};
use std::sync::{Arc, Mutex, PoisonError};

use rcsf::{Budget, Progress, Request};

use crate::asset::RcsfAsset;
use crate::pointers::{borrowed, c_string, changed, create, destroy, list, text};
use crate::response::RcsfResponse;
use crate::status::{Outcome, RcsfStatus, guarded};

/// Hears that `done` of `total` steps of a stage, such as "reading", are finished. `stage` lasts until it returns. It is
/// called during the request's work, one call at a time, perhaps on a thread that the work has started. It must not
/// throw, and may use its request only to cancel it.
pub type RcsfProgress =
    Option<unsafe extern "C" fn(user: *mut c_void, stage: *const c_char, done: u64, total: u64)>;

/// Options by name, and the files that they refer to. It never touches the disk.
pub struct RcsfRequest {
    request: Request,
    budget: Budget,
    listener: Arc<Mutex<Listener>>,
}

struct Listener(RcsfProgress, *mut c_void);

// SAFETY: the header tells the caller that its callback may be given `user` on another thread.
unsafe impl Send for Listener {}

/// Null stands for no options.
pub unsafe fn with_options(options: *const c_char) -> Outcome<Request> {
    Ok(Request::new(if options.is_null() { "{}" } else { unsafe { text(options, "options") }? })?)
}

/// Makes a request from a JSON object whose keys are the command's flags with `_` for `-`, or from null for none.
/// "input" names the files before the flags, "output" the result, and "limit" is such as {"seconds": 10}.
/// The caller owns `*out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_request_new(options: *const c_char, out: *mut *mut RcsfRequest) -> RcsfStatus {
    let listener = Arc::new(Mutex::new(Listener(None, std::ptr::null_mut())));
    let heard_by = listener.clone();
    let budget = Budget::default().with_progress(move |Progress { stage, done, total, .. }| {
        if let Listener(Some(callback), user) = *heard_by.lock().unwrap_or_else(PoisonError::into_inner) {
            unsafe { callback(user, c_string(stage).as_ptr(), done, total) };
        }
    });
    unsafe { create(out, || Ok(RcsfRequest { request: with_options(options)?, budget, listener })) }
}

/// Adds a file that the options, or another file, may name. The bytes are copied. If `name` has no extension, the
/// format is told from the content.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_request_add_file(
    request: *mut RcsfRequest,
    name: *const c_char,
    bytes: *const u8,
    size: usize,
) -> RcsfStatus {
    guarded(|| unsafe {
        changed(request, "request")?.request.add_file(text(name, "name")?, list(bytes, size, "bytes")?);
        Ok(())
    })
}

/// Adds a loaded asset that the options may name. The request shares it, so the caller may free its own at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_request_add_asset(
    request: *mut RcsfRequest,
    name: *const c_char,
    asset: *const RcsfAsset,
) -> RcsfStatus {
    guarded(|| unsafe {
        changed(request, "request")?
            .request
            .add_asset(text(name, "name")?, borrowed(asset, "asset")?.asset.clone());
        Ok(())
    })
}

/// Sets the callback, or with null removes it. `user` stays the caller's, and is only passed on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_request_set_progress(
    request: *mut RcsfRequest,
    callback: RcsfProgress,
    user: *mut c_void,
) -> RcsfStatus {
    guarded(|| {
        let listener = &unsafe { changed(request, "request") }?.listener;
        *listener.lock().unwrap_or_else(PoisonError::into_inner) = Listener(callback, user);
        Ok(())
    })
}

/// Makes the request's work, now and later, fail with RCSF_STATUS_CANCELLED. Any thread may call it while that runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_request_cancel(request: *const RcsfRequest) -> RcsfStatus {
    guarded(|| {
        unsafe { borrowed(request, "request") }?.budget.canceller().cancel();
        Ok(())
    })
}

/// Runs "convert", "retarget", "rig", "validate", "inspect", "compare", "preview" or "standards". The caller owns
/// `*out`, which does not need the request any more. A file that is not valid is no failure: see rcsf_response_passed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_request_run(
    request: *const RcsfRequest,
    command: *const c_char,
    out: *mut *mut RcsfResponse,
) -> RcsfStatus {
    unsafe {
        create(out, || {
            let RcsfRequest { request, budget, .. } = borrowed(request, "request")?;
            Ok(request.run(text(command, "command")?, budget)?.into())
        })
    }
}

/// Reads the request's "input", which may be "mannequin", with corrections such as "unit" and "map". The caller owns
/// `*out`, which does not need the request any more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_request_load(
    request: *const RcsfRequest,
    out: *mut *mut RcsfAsset,
) -> RcsfStatus {
    unsafe {
        create(out, || {
            let RcsfRequest { request, budget, .. } = borrowed(request, "request")?;
            Ok(RcsfAsset::new(request.load(budget)?))
        })
    }
}

/// Frees a request, which no other thread may be using. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_request_free(request: *mut RcsfRequest) {
    unsafe { destroy(request) }
}
