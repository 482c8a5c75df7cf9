//! A place in the text of a capture (BVH, ASF or AMC), which moves on by words or by lines.

use rcsf_scene::{Error, Result};

use super::number;

/// Enough of a stray word to find it by.
const QUOTED_CHARS: usize = 40;

/// Control codes count, because old tools pad files with NUL or end them with Ctrl-Z.
pub(crate) fn is_space(byte: u8) -> bool {
    byte <= b' '
}

pub(crate) fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

pub(crate) fn starts_comment(bytes: &[u8]) -> bool {
    matches!(bytes, [b'#' | b';', ..] | [b'/', b'/', ..])
}

#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    all: &'a str,
    /// In bytes.
    pub at: usize,
}

impl<'a> Text<'a> {
    pub fn new(all: &'a str) -> Self {
        Self { all, at: 0 }
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.all.as_bytes()
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes()[self.at..]
    }

    fn until(&self, stop: impl Fn(u8) -> bool) -> &'a str {
        let rest = &self.all[self.at..];
        &rest[..rest.bytes().position(stop).unwrap_or(rest.len())]
    }

    pub fn skip_line(&mut self) {
        self.at += self.until(is_line_end).len();
    }

    /// Reads the next line that is more than a comment, and returns its start with it.
    pub fn line(&mut self) -> Option<(Self, &'a str)> {
        self.skip_blanks();
        let (start, line) = (*self, self.until(is_line_end));
        self.at += line.len();
        (!line.is_empty()).then_some((start, line))
    }

    /// Moves past spaces, line ends and comments.
    pub fn skip_blanks(&mut self) {
        loop {
            self.at += self.until(|byte| !is_space(byte)).len();
            if !starts_comment(self.rest()) {
                return;
            }
            self.skip_line();
        }
    }

    /// Moves to the next word and returns it, or nothing at the end. A brace or a colon is a word.
    pub fn peek(&mut self) -> &'a str {
        self.skip_blanks();
        match self.rest() {
            [b'{' | b'}' | b':', ..] => &self.all[self.at..=self.at],
            _ => self.until(|byte| is_space(byte) || matches!(byte, b'{' | b'}' | b':')),
        }
    }

    /// Moves past the next word if `parse` makes something of it.
    pub fn take_with<T>(&mut self, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let word = self.peek();
        parse(word).inspect(|_| self.at += word.len())
    }

    /// Moves past the next word if it is `keyword`, in any letter case.
    pub fn take(&mut self, keyword: &str) -> bool {
        self.take_with(|word| word.eq_ignore_ascii_case(keyword).then_some(())).is_some()
    }

    /// Reads a number. `what` names it in the error.
    pub fn number(&mut self, what: &str) -> Result<f64> {
        self.take_with(|word| number::parse_bounded(word.as_bytes())).ok_or_else(|| self.expected(what))
    }

    /// Reads a whole number. `what` names it in the error.
    pub fn count(&mut self, what: &str) -> Result<usize> {
        let whole = |value: &f64| *value >= 0.0 && value.fract() == 0.0;
        let count = self.take_with(|word| number::parse_bounded(word.as_bytes()).filter(whole));
        count.map(|count| count as usize).ok_or_else(|| self.expected(what))
    }

    /// Reads a BVH joint's name, which may hold spaces: all up to the line's end, the opening brace or a comment.
    pub fn name(&mut self) -> &'a str {
        self.at += self.until(|byte| !is_space(byte)).len();
        let rest = self.rest();
        let ends_at = |i: usize| match rest[i..] {
            // `Bone{2}` and `Bone #2` are names.
            [b'{', next, ..] => is_space(next) || i == 0 || starts_with_offset(&rest[i + 1..]),
            [space, b'#', next, ..] if is_space(space) && is_space(next) => true,
            [space, b'/', b'/', ..] if is_space(space) => true,
            _ => is_line_end(rest[i]),
        };
        let start = self.at;
        self.at += (0..rest.len()).find(|&i| ends_at(i)).unwrap_or(rest.len());
        self.all[start..self.at].trim_end()
    }

    /// The line that this place is on, as `line 12`.
    pub fn place(&self) -> String {
        let bytes = self.bytes();
        let ends_line = |&i: &usize| is_line_end(bytes[i]) && !bytes[i..].starts_with(b"\r\n");
        format!("line {}", 1 + (0..self.at).filter(ends_line).count())
    }

    /// The error for a next word that is not `what`.
    pub fn expected(&self, what: &str) -> Error {
        let mut here = *self;
        let cause = match here.peek() {
            "" => format!("the file ends where {what} should be"),
            word => {
                format!("expected {what}, found {:?}", word.chars().take(QUOTED_CHARS).collect::<String>())
            }
        };
        Error::corrupt(cause).at(here.place())
    }
}

fn starts_with_offset(bytes: &[u8]) -> bool {
    bytes.first_chunk::<6>().is_some_and(|word| word.eq_ignore_ascii_case(b"OFFSET"))
}
