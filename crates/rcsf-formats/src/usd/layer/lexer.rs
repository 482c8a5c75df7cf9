//! The tokens and values of a text layer. Nothing here calls itself, so nesting cannot use up the stack.

use rcsf_scene::{Error, Result};

use super::{Value, Word};
use crate::job::Tally;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// A keyword, a name or a number.
    Bare(&'a str),
    /// Between quotes, with its escapes.
    Quoted(&'a str),
    Asset(&'a str),
    Path(&'a str),
    Mark(u8),
    End,
}

/// Longer delimiters come before those that they start with.
const DELIMITERS: [&str; 6] = ["\"\"\"", "'''", "@@@", "\"", "'", "@"];

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    pub at: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    fn skip_blanks(&mut self) {
        loop {
            let rest = self.text[self.at..].trim_ascii_start();
            self.at = self.text.len() - rest.len();
            self.at += match rest.as_bytes() {
                [b'#', ..] | [b'/', b'/', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
                [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
                _ => return,
            };
        }
    }

    pub fn next(&mut self) -> Result<Token<'a>> {
        self.skip_blanks();
        let rest = &self.text[self.at..];
        let bytes = rest.as_bytes();
        let is_bare = |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_.-+".contains(&byte);
        let (token, length) = match bytes.first() {
            None => (Token::End, 0),
            Some(&first) if is_bare(first) => {
                // A colon is part of a name, but follows a sample's time.
                let is_name = !first.is_ascii_digit() && !b".-+".contains(&first);
                let ends = |&byte: &u8| !(is_bare(byte) || (is_name && byte == b':'));
                let length = bytes.iter().position(ends).unwrap_or(bytes.len());
                (Token::Bare(&rest[..length]), length)
            }
            Some(b'<') => {
                let end = rest.find('>').ok_or_else(|| Error::corrupt("a path is not closed"))?;
                (Token::Path(&rest[1..end]), end + 1)
            }
            Some(&first) => match DELIMITERS
                .iter()
                .find(|delimiter| delimiter.as_bytes()[0] == first && rest.starts_with(**delimiter))
            {
                Some(delimiter) => {
                    let inside = delimited(rest, delimiter)?;
                    let token = if first == b'@' { Token::Asset(inside) } else { Token::Quoted(inside) };
                    (token, inside.len() + 2 * delimiter.len())
                }
                None => (Token::Mark(first), 1),
            },
        };
        self.at += length;
        Ok(token)
    }

    pub fn peek(&self) -> Result<Token<'a>> {
        let mut ahead = *self;
        ahead.next()
    }

    /// Passes this mark, if it comes next.
    pub fn take(&mut self, mark: u8) -> bool {
        self.skip_blanks();
        let is_next = self.text.as_bytes().get(self.at) == Some(&mark);
        self.at += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, mark: u8) -> Result<()> {
        if self.take(mark) {
            Ok(())
        } else {
            Err(unexpected(self.next()?, &format!("`{}`", char::from(mark))))
        }
    }

    pub fn bare(&mut self) -> Result<&'a str> {
        match self.next()? {
            Token::Bare(word) => Ok(word),
            other => Err(unexpected(other, "a name")),
        }
    }

    pub fn quoted(&mut self) -> Result<Word> {
        match self.next()? {
            Token::Quoted(text) => Ok(unescape(text)),
            other => Err(unexpected(other, "a name in quotes")),
        }
    }

    pub fn number(&mut self) -> Result<f64> {
        let token = self.next()?;
        let number = if let Token::Bare(word) = token { fast_float2::parse(word).ok() } else { None };
        number.ok_or_else(|| unexpected(token, "a number"))
    }

    /// One value, with its lists and tuples run together. A dictionary is passed over.
    pub fn value(&mut self, tally: &mut Tally<'_>) -> Result<Value> {
        let (mut numbers, mut words, mut depth) = (Vec::new(), Vec::<Word>::new(), 0usize);
        loop {
            match self.next()? {
                Token::Mark(b'[' | b'(') => depth += 1,
                Token::Mark(b']' | b')') if depth > 0 => depth -= 1,
                Token::Mark(b',') if depth > 0 => {}
                Token::Mark(b'{') => {
                    self.skip_dictionary()?;
                    if depth == 0 {
                        return Ok(Value::Unread);
                    }
                }
                Token::Bare("None") if depth == 0 => return Ok(Value::Blocked),
                Token::Bare(word) => {
                    tally.decoded(size_of::<f64>() as u64)?;
                    match (fast_float2::parse(word), word) {
                        (Ok(number), _) => numbers.push(number),
                        (_, "true" | "True") => numbers.push(1.0),
                        (_, "false" | "False") => numbers.push(0.0),
                        _ if depth == 0 && word.starts_with(char::is_alphabetic) => words.push(word.into()),
                        _ => return Err(unexpected(Token::Bare(word), "a number")),
                    }
                }
                token @ (Token::Quoted(text) | Token::Asset(text) | Token::Path(text)) => {
                    tally.decoded((text.len() + 3 * size_of::<Word>()) as u64)?;
                    words.push(if matches!(token, Token::Quoted(_)) { unescape(text) } else { text.into() });
                }
                other => return Err(unexpected(other, "a value")),
            }
            if depth == 0 {
                return Ok(if words.is_empty() {
                    Value::Numbers(numbers.into())
                } else {
                    Value::Words(words.into())
                });
            }
        }
    }

    fn skip_dictionary(&mut self) -> Result<()> {
        let mut depth = 1usize;
        while depth > 0 {
            match self.next()? {
                Token::Mark(b'{') => depth += 1,
                Token::Mark(b'}') => depth -= 1,
                Token::End => return Err(unexpected(Token::End, "`}`")),
                _ => {}
            }
        }
        Ok(())
    }
}

/// What lies between the delimiter that starts `text` and its partner.
fn delimited<'a>(text: &'a str, delimiter: &str) -> Result<&'a str> {
    let (bytes, mut at) = (text.as_bytes(), delimiter.len());
    while at < bytes.len() {
        if bytes[at..].starts_with(delimiter.as_bytes()) {
            return Ok(&text[delimiter.len()..at]);
        }
        // In an asset path, a backslash is a Windows separator.
        at += if bytes[at] == b'\\' && delimiter != "@" { 2 } else { 1 };
    }
    Err(Error::corrupt("a string is not closed"))
}

fn unescape(text: &str) -> Word {
    let (mut plain, mut at) = (Vec::with_capacity(text.len()), 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        let hex = || u8::from_str_radix(text.get(at + 2..at + 4)?, 16).ok();
        let (byte, length) = match (byte, text.as_bytes().get(at + 1)) {
            (b'\\', Some(b'n')) => (b'\n', 2),
            (b'\\', Some(b'r')) => (b'\r', 2),
            (b'\\', Some(b't')) => (b'\t', 2),
            (b'\\', Some(b'x')) => hex().map_or((b'x', 2), |byte| (byte, 4)),
            (b'\\', Some(&escaped)) => (escaped, 2),
            _ => (byte, 1),
        };
        plain.push(byte);
        at += length;
    }
    String::from_utf8_lossy(&plain).into()
}

pub(super) fn unexpected(token: Token<'_>, wanted: &str) -> Error {
    const LONGEST_QUOTED: usize = 40;
    Error::corrupt(match token {
        Token::End => format!("the file ends where {wanted} should be"),
        Token::Mark(mark) => format!("{:?} stands where {wanted} should be", char::from(mark)),
        Token::Bare(text) | Token::Quoted(text) | Token::Asset(text) | Token::Path(text) => {
            format!("{:?} stands where {wanted} should be", &text[..text.floor_char_boundary(LONGEST_QUOTED)])
        }
    })
}
