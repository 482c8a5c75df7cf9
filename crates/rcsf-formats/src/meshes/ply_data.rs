//! PLY's container: a header that declares elements and their properties, then their rows as text or binary.

use rcsf_scene::{Error, Result};

use super::text;
use crate::import::number;

const END: &[u8] = b"end_header";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Signed,
    Unsigned,
    Float,
}

/// A number's kind, and its bytes.
#[derive(Clone, Copy)]
pub(super) struct Type(pub Kind, pub usize);

const TYPES: [([&str; 2], Type); 8] = [
    (["char", "int8"], Type(Kind::Signed, 1)),
    (["uchar", "uint8"], Type(Kind::Unsigned, 1)),
    (["short", "int16"], Type(Kind::Signed, 2)),
    (["ushort", "uint16"], Type(Kind::Unsigned, 2)),
    (["int", "int32"], Type(Kind::Signed, 4)),
    (["uint", "uint32"], Type(Kind::Unsigned, 4)),
    (["float", "float32"], Type(Kind::Float, 4)),
    (["double", "float64"], Type(Kind::Float, 8)),
];

pub(super) struct Property {
    pub name: String,
    pub value: Type,
    /// For a list, the type of its length.
    pub length: Option<Type>,
}

pub(super) struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Default)]
pub(super) struct Header {
    pub elements: Vec<Element>,
    /// The paths in MeshLab's `TextureFile` comments.
    pub textures: Vec<String>,
    encoding: Option<Encoding>,
}

/// The rows that have not been read.
pub(super) struct Data<'a> {
    rest: &'a [u8],
    encoding: Encoding,
}

pub(super) fn open(bytes: &[u8]) -> Result<(Header, Data<'_>)> {
    let is_end = |at: &usize| bytes[at + 1..].starts_with(END) && matches!(bytes[*at], b'\n' | b'\r');
    let end = (0..bytes.len()).find(is_end).ok_or_else(|| Error::corrupt("it has no whole PLY header"))?;
    let (content, mut header) = (encoding_rs::UTF_8.decode(&bytes[..end]).0, Header::default());
    if !content.trim_start().get(..3).is_some_and(|magic| magic.eq_ignore_ascii_case("ply")) {
        return Err(Error::corrupt("it does not start with \"ply\""));
    }
    for (number, line) in text::lines(&content) {
        header.statement(line).map_err(text::at_line(number))?;
    }
    let encoding = header.encoding.ok_or_else(|| Error::corrupt("its header names no format"))?;
    // Binary data may start with any byte, so only the header's own kind of line end is passed.
    let rest = &bytes[end + 1 + END.len()..];
    let spaces = rest.iter().take_while(|&&byte| byte == b' ').count();
    let line_end = if bytes[end] == b'\n' && rest[spaces..].starts_with(b"\r\n") { 2 } else { 1 };
    Ok((header, Data { rest: rest.get(spaces + line_end..).unwrap_or_default(), encoding }))
}

impl Header {
    fn statement(&mut self, line: &str) -> Result<()> {
        let kind = |word: &str| {
            let known = TYPES.iter().find(|row| row.0.contains(&word));
            known.map(|row| row.1).ok_or_else(|| text::unexpected(word, "a type of number"))
        };
        let words: Vec<&str> = line.split_whitespace().take(5).collect();
        let (length, value, name) = match words[..] {
            ["property", "list", length, value, name] => (Some(kind(length)?), kind(value)?, name),
            ["property", value, name] => (None, kind(value)?, name),
            ["property", ..] => return Err(text::unexpected(line, "a property")),
            _ => return self.other_statement(line, &words),
        };
        let element = self.elements.last_mut().ok_or_else(|| Error::corrupt("a property has no element"))?;
        element.properties.push(Property { name: name.to_ascii_lowercase(), value, length });
        Ok(())
    }

    fn other_statement(&mut self, line: &str, words: &[&str]) -> Result<()> {
        match *words {
            ["format", "ascii", ..] => self.encoding = Some(Encoding::Text),
            ["format", "binary_little_endian", ..] => self.encoding = Some(Encoding::LittleEndian),
            ["format", "binary_big_endian", ..] => self.encoding = Some(Encoding::BigEndian),
            ["element", name, count] => {
                let count = count.parse().map_err(|_| text::unexpected(count, "a count"))?;
                self.elements.push(Element {
                    name: name.to_ascii_lowercase(),
                    count,
                    properties: Vec::new(),
                });
            }
            ["format" | "element", ..] => return Err(text::unexpected(line, "a line of a PLY header")),
            ["comment", word, _, ..] if word.eq_ignore_ascii_case("TextureFile") => {
                self.textures.push(text::keyword(text::keyword(line).1).1.to_owned());
            }
            _ => {}
        }
        Ok(())
    }
}

impl Data<'_> {
    /// Fills one list of `row` for each of the element's properties.
    pub fn row(&mut self, element: &Element, row: &mut [Vec<f64>]) -> Result<()> {
        for (property, values) in element.properties.iter().zip(row) {
            let length = property.length.map_or(Ok(1.0), |length| self.number(length))?;
            if length.fract() != 0.0 || !(0.0..=self.rest.len().max(1) as f64).contains(&length) {
                return Err(Error::corrupt(format!("a list of {length} numbers does not fit in the file")));
            }
            values.clear();
            for _ in 0..length as usize {
                values.push(self.number(property.value)?);
            }
        }
        Ok(())
    }

    fn number(&mut self, Type(kind, size): Type) -> Result<f64> {
        let is_text = self.encoding == Encoding::Text;
        let rest = if is_text { self.rest.trim_ascii_start() } else { self.rest };
        let size =
            if is_text { rest.iter().take_while(|byte| !byte.is_ascii_whitespace()).count() } else { size };
        let (bytes, rest) =
            rest.split_at_checked(size.max(1)).ok_or_else(|| Error::corrupt("the file is cut short"))?;
        self.rest = rest;
        let bits = match self.encoding {
            Encoding::Text => return text::number(&String::from_utf8_lossy(bytes)),
            Encoding::BigEndian => number::big_endian(bytes),
            Encoding::LittleEndian => number::little_endian(bytes),
        };
        Ok(match kind {
            Kind::Float => number::float(bits, size),
            Kind::Signed => number::signed(bits, size) as f64,
            Kind::Unsigned => bits as f64,
        })
    }
}
