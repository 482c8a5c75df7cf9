//! What an operation assumed, changed and lost.

use std::fmt;

use serde::Serialize;

/// How a [`Finding`] bears on the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FindingKind {
    /// The input did not say, so rcsf chose.
    Assumed,
    /// The result differs from the input on purpose.
    Changed,
    /// Something in the input is not in the result.
    Lost,
    /// The input is faulty or doubtful: look at the result.
    Warning,
    /// The input breaks a rule that it must keep. Only validation finds these.
    Error,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Assumed => "assumed",
            Self::Changed => "changed",
            Self::Lost => "lost",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// The stable name of one sort of finding. Each is a constant beside the code that reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code(FindingKind, &'static str);

impl Code {
    /// A code of [`FindingKind::Assumed`].
    pub const fn assumed(name: &'static str) -> Self {
        Self(FindingKind::Assumed, name)
    }

    /// A code of [`FindingKind::Changed`].
    pub const fn changed(name: &'static str) -> Self {
        Self(FindingKind::Changed, name)
    }

    /// A code of [`FindingKind::Lost`].
    pub const fn lost(name: &'static str) -> Self {
        Self(FindingKind::Lost, name)
    }

    /// A code of [`FindingKind::Warning`].
    pub const fn warning(name: &'static str) -> Self {
        Self(FindingKind::Warning, name)
    }

    /// A code of [`FindingKind::Error`].
    pub const fn error(name: &'static str) -> Self {
        Self(FindingKind::Error, name)
    }

    /// Its kind.
    pub const fn kind(self) -> FindingKind {
        self.0
    }

    /// Its name.
    pub const fn name(self) -> &'static str {
        self.1
    }
}

/// One thing that a user may need to know about a result.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// A stable name for programs to match, such as `texture-missing`.
    pub code: &'static str,
    /// How it bears on the result.
    pub kind: FindingKind,
    /// The file that it is about.
    pub file: Option<String>,
    /// The finding in words, which may change between releases.
    pub message: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.kind)?;
        if let Some(file) = &self.file {
            write!(f, "{file}: ")?;
        }
        write!(f, "{} [{}]", self.message, self.code)
    }
}

/// The findings of an operation, in the order that they were made.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Report {
    findings: Vec<Finding>,
}

crate::pack_structs! { Report { findings } }

impl Report {
    /// Every finding.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether a finding has this code.
    pub fn has(&self, code: &str) -> bool {
        self.findings.iter().any(|finding| finding.code == code)
    }

    /// Adds a finding whose `message` is a clause in lower case. Count repeats, and add them once.
    #[doc(hidden)]
    pub fn add(&mut self, code: Code, message: impl Into<String>) {
        self.findings.push(Finding { code: code.1, kind: code.0, file: None, message: message.into() });
    }

    /// As [`Report::add`], naming the file.
    #[doc(hidden)]
    pub fn add_for(&mut self, file: &str, code: Code, message: impl Into<String>) {
        let mut one = Self::default();
        one.add(code, message);
        self.absorb(one, file);
    }

    /// Drops the findings for which `keep` does not hold.
    #[doc(hidden)]
    pub fn retain(&mut self, keep: impl FnMut(&Finding) -> bool) {
        self.findings.retain(keep);
    }

    /// Appends another report's findings, naming `file` in those that name none. Those that are here
    /// already are passed over, since one file may be both the motion and the character.
    #[doc(hidden)]
    pub fn absorb(&mut self, other: Report, file: &str) {
        for mut finding in other.findings {
            finding.file.get_or_insert_with(|| file.to_owned());
            if !self.findings.contains(&finding) {
                self.findings.push(finding);
            }
        }
    }
}
