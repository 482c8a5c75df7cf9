//! The one error type: which file, where in it, why, and what to try.

use std::fmt;

use crate::Finding;

/// The result of anything that can be refused or fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What kind of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be opened or written.
    Io,
    /// A file breaks the rules of its own format.
    Corrupt,
    /// A format, or a feature of one, that rcsf does not handle.
    Unsupported,
    /// The work needs a humanoid, and none was found.
    NoHumanoid,
    /// A bare mesh may be a humanoid, but its joints cannot be placed without markers.
    NeedsMarkers,
    /// The character lacks joints that a standard demands.
    MissingJoints,
    /// The work needs a clip, and none was found.
    NoMotion,
    /// An option or a joint map cannot be used as given.
    InvalidOption,
    /// The output would replace a file that it may not.
    WouldOverwrite,
    /// A Second Life file was written, read again and found faulty. See [`Error::faults`].
    GateDisagrees,
    /// No check could decide whether a Second Life file is right.
    GateUnproven,
    /// A limit of the [`Budget`](crate::Budget) was passed.
    OverBudget,
    /// The caller cancelled the work.
    Cancelled,
    /// The work on one file of a batch panicked, which is a bug.
    Internal,
}

impl ErrorKind {
    fn usual_remedy(self) -> Option<&'static str> {
        match self {
            Self::Corrupt => Some("Export or download the file again"),
            _ => None,
        }
    }
}

/// A refusal or failure. Prints as `file: place: cause. Remedy.`
#[derive(Clone, Debug, thiserror::Error, serde::Serialize)]
#[serde(transparent)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, serde::Serialize)]
struct Details {
    kind: ErrorKind,
    file: Option<String>,
    place: Option<String>,
    cause: String,
    remedy: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    faults: Vec<Finding>,
}

impl Error {
    /// An error whose `cause` is a clause in lower case, with no full stop.
    pub fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        let remedy = kind.usual_remedy().map(String::from);
        Self(Box::new(Details {
            kind,
            file: None,
            place: None,
            cause: cause.into(),
            remedy,
            faults: Vec::new(),
        }))
    }

    /// Short for an error of [`ErrorKind::Corrupt`].
    #[doc(hidden)]
    pub fn corrupt(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Corrupt, cause)
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.0.file.get_or_insert_with(|| file.to_string());
        self
    }

    /// Names the place in the file, such as `line 12`, unless a narrower one is named already.
    #[must_use]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.place.get_or_insert_with(|| place.to_string());
        self
    }

    /// Names the line of `text` that holds the byte at `offset`.
    #[doc(hidden)]
    #[must_use]
    pub fn at_offset(self, text: &str, offset: usize) -> Self {
        self.at(format_args!("line {}", text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1))
    }

    /// Says what to try, as a sentence with no full stop.
    #[must_use]
    pub fn with_remedy(mut self, remedy: impl Into<String>) -> Self {
        self.0.remedy = Some(remedy.into());
        self
    }

    /// Lists the faults that led to it.
    #[doc(hidden)]
    #[must_use]
    pub fn with_faults(mut self, faults: Vec<Finding>) -> Self {
        self.0.faults = faults;
        self
    }

    /// Every fault, where a check found several. Empty otherwise.
    pub fn faults(&self) -> &[Finding] {
        &self.0.faults
    }

    /// The kind of failure, for programs to branch on.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file at fault.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The place in the file.
    pub fn place(&self) -> Option<&str> {
        self.0.place.as_deref()
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// What to try.
    pub fn remedy(&self) -> Option<&str> {
        self.0.remedy.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for prefix in [self.file(), self.place()].into_iter().flatten() {
            write!(f, "{prefix}: ")?;
        }
        write!(f, "{}.", self.cause())?;
        self.remedy().map_or(Ok(()), |remedy| write!(f, " {remedy}."))
    }
}
