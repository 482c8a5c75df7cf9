//! The boundary that no panic and no error crosses but as a status.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use rcsf::{Error, ErrorKind, Response};

use crate::pointers::c_string;

/// How a call went. Later versions may add failures.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RcsfStatus {
    /// Done.
    Ok = 0,
    /// A pointer is null where it may not be.
    NullPointer = 1,
    /// A buffer has too little room. Nothing was written, and nothing has changed.
    ShortBuffer = 2,
    /// An option, an argument or a joint map cannot be used as given.
    InvalidOption = 3,
    /// The options name a file that was not added.
    Io = 4,
    /// A file breaks the rules of its own format.
    Corrupt = 5,
    /// A format, or a feature of one, that rcsf does not handle.
    Unsupported = 6,
    /// The work needs a humanoid, and none was found.
    NoHumanoid = 7,
    /// A bare mesh may be a humanoid, but its joints cannot be placed without markers.
    NeedsMarkers = 8,
    /// The character lacks joints that a standard demands.
    MissingJoints = 9,
    /// The work needs a clip, and none was found.
    NoMotion = 10,
    /// A Second Life file was written, read again and found faulty.
    GateDisagrees = 11,
    /// No check could decide whether a Second Life file is right.
    GateUnproven = 12,
    /// A limit was passed.
    OverBudget = 13,
    /// The request was cancelled.
    Cancelled = 14,
    /// A bug in rcsf. Free the objects that the call was given, and do not use them again.
    Internal = 15,
}

const STATUSES: [(ErrorKind, RcsfStatus); 12] = [
    (ErrorKind::InvalidOption, RcsfStatus::InvalidOption),
    (ErrorKind::Io, RcsfStatus::Io),
    (ErrorKind::Corrupt, RcsfStatus::Corrupt),
    (ErrorKind::Unsupported, RcsfStatus::Unsupported),
    (ErrorKind::NoHumanoid, RcsfStatus::NoHumanoid),
    (ErrorKind::NeedsMarkers, RcsfStatus::NeedsMarkers),
    (ErrorKind::MissingJoints, RcsfStatus::MissingJoints),
    (ErrorKind::NoMotion, RcsfStatus::NoMotion),
    (ErrorKind::GateDisagrees, RcsfStatus::GateDisagrees),
    (ErrorKind::GateUnproven, RcsfStatus::GateUnproven),
    (ErrorKind::OverBudget, RcsfStatus::OverBudget),
    (ErrorKind::Cancelled, RcsfStatus::Cancelled),
];

pub struct Failure(RcsfStatus, Error);

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    /// A misuse that only C makes possible.
    pub fn misuse(status: RcsfStatus, cause: String) -> Self {
        Self(status, Error::new(ErrorKind::InvalidOption, cause))
    }

    pub fn invalid(cause: String) -> Self {
        Self::misuse(RcsfStatus::InvalidOption, cause)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = STATUSES.iter().find(|row| row.0 == error.kind());
        Self(status.map_or(RcsfStatus::Internal, |row| row.1), error)
    }
}

thread_local! {
    /// In words, and as JSON.
    static LAST_ERROR: RefCell<[CString; 2]> = RefCell::default();
}

/// Runs the body of an exported function.
pub fn guarded(call: impl FnOnce() -> Outcome) -> RcsfStatus {
    let bug = |_| {
        Err(Error::new(ErrorKind::Internal, "rcsf panicked").with_remedy("Please report it as a bug").into())
    };
    let Err(Failure(status, error)) = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(bug) else {
        return RcsfStatus::Ok;
    };
    let Response { text, json, .. } = Response::from(&error);
    // A thread that is ending has no place for it any more.
    _ = LAST_ERROR.try_with(|last| last.replace([c_string(&text), c_string(&json)]));
    status
}

fn last_error(form: usize) -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow()[form].as_ptr()).unwrap_or(<&std::ffi::CStr>::default().as_ptr())
}

/// This thread's last failure, as "file: place: cause. Remedy.", or "" if it has had none. The library owns the text,
/// which lasts until the thread's next failure or its end.
#[unsafe(no_mangle)]
pub extern "C" fn rcsf_last_error() -> *const c_char {
    last_error(0)
}

/// The same as the command's `--json` prints it, and for as long.
#[unsafe(no_mangle)]
pub extern "C" fn rcsf_last_error_json() -> *const c_char {
    last_error(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_with_a_message() {
        assert_eq!(guarded(|| panic!("on purpose")), RcsfStatus::Internal);
        let json = unsafe { std::ffi::CStr::from_ptr(rcsf_last_error_json()) };
        assert!(json.to_string_lossy().contains(r#""kind":"internal""#), "{json:?}");
    }
}
