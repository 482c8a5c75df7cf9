//! An XML document, written from top to bottom.

use std::borrow::Cow;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event};

/// Names and values. The values may be any text.
pub(crate) type Attributes<'a> = &'a [(&'a str, &'a str)];

pub(crate) struct Xml {
    writer: Writer<Vec<u8>>,
    open: Vec<&'static str>,
}

impl Xml {
    /// Starts with the declaration, and the text that follows `<!DOCTYPE` if there is any.
    pub fn new(document_type: Option<&'static str>) -> Self {
        // No indentation, which would grow with the square of a skeleton's depth.
        let mut xml = Self { writer: Writer::new_with_indent(Vec::new(), ' ', 0), open: Vec::new() };
        xml.put(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)));
        if let Some(text) = document_type {
            xml.put(Event::DocType(BytesText::from_escaped(text)));
        }
        xml
    }

    /// Starts an element, which lasts until [`Self::close`].
    pub fn open(&mut self, name: &'static str, attributes: Attributes<'_>) -> &mut Self {
        self.open.push(name);
        self.put(Event::Start(tag(name, attributes)))
    }

    /// Ends the innermost open element.
    pub fn close(&mut self) -> &mut Self {
        match self.open.pop() {
            Some(name) => self.put(Event::End(BytesEnd::new(name))),
            None => self,
        }
    }

    /// An element with nothing in it.
    pub fn empty(&mut self, name: &'static str, attributes: Attributes<'_>) -> &mut Self {
        self.put(Event::Empty(tag(name, attributes)))
    }

    /// An element with only text in it.
    pub fn text(&mut self, name: &'static str, attributes: Attributes<'_>, text: &str) -> &mut Self {
        self.open(name, attributes).put(Event::Text(BytesText::new(&legal_text(text)))).close()
    }

    /// Ends every open element.
    pub fn finish(mut self) -> Vec<u8> {
        while !self.open.is_empty() {
            self.close();
        }
        let mut bytes = self.writer.into_inner();
        bytes.push(b'\n');
        bytes
    }

    fn put(&mut self, event: Event<'_>) -> &mut Self {
        // Writing to memory cannot fail.
        let _ = self.writer.write_event(event);
        self
    }
}

fn tag(name: &'static str, attributes: Attributes<'_>) -> BytesStart<'static> {
    let mut tag = BytesStart::new(name);
    for &(key, value) in attributes {
        tag.push_attribute((key, &*legal_text(value)));
    }
    tag
}

/// The text with `_` for each character that XML 1.0 forbids even when escaped.
pub(crate) fn legal_text(text: &str) -> Cow<'_, str> {
    let is_forbidden =
        |c| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    if text.contains(is_forbidden) { text.replace(is_forbidden, "_").into() } else { text.into() }
}

/// Numbers with spaces between, each in the fewest digits that read back the same.
pub(crate) fn numbers<F: zmij::Float>(values: impl IntoIterator<Item = F>) -> String {
    let (mut text, mut buffer) = (String::new(), zmij::Buffer::new());
    for value in values {
        let digits = buffer.format(value);
        let digits = digits.strip_suffix(".0").unwrap_or(digits);
        text.push_str(if digits == "-0" { "0" } else { digits });
        text.push(' ');
    }
    text.pop();
    text
}

/// Whole numbers or words with spaces between.
pub(crate) fn words<T: std::fmt::Display>(values: impl IntoIterator<Item = T>) -> String {
    use std::fmt::Write;
    let mut text = String::new();
    for value in values {
        let _ = write!(text, "{value} ");
    }
    text.pop();
    text
}
