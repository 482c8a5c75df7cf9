//! XML as a tree, within the Budget.

use rcsf_scene::{Budget, Error, Limit, Result};
use roxmltree::{Document, Node, ParsingOptions};

/// About the bytes that the parser keeps for one element or run of text.
const NODE_BYTES: u64 = 96;
/// The parser calls itself for each level, and this many fit a thread's stack with room to spare.
const DEEPEST: u64 = 1024;

/// Parses text, with or without a document type. External entities are never opened.
pub(crate) fn parse<'a>(text: &'a str, budget: &Budget) -> Result<Document<'a>> {
    check_nesting(text, budget)?;
    let nodes_limit = u32::try_from(budget.limit(Limit::DecodedBytes) / NODE_BYTES).unwrap_or(u32::MAX);
    let options = ParsingOptions { allow_dtd: true, nodes_limit, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| match error {
        roxmltree::Error::NodesLimitReached => budget.exceeded(Limit::DecodedBytes),
        _ => Error::corrupt(format!("it is not well-formed XML: {error}")),
    })
}

/// Refuses deep nesting, and entities, which can hide both nesting and size. No exporter declares any.
fn check_nesting(text: &str, budget: &Budget) -> Result<()> {
    use quick_xml::events::Event;
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(text), 0u64);
    loop {
        match reader.read_event() {
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::DocType(_)) if text[..reader.buffer_position() as usize].contains("<!ENTITY") => {
                return Err(Error::corrupt("it declares XML entities, which are not read"));
            }
            Ok(Event::Eof) => return Ok(()),
            Ok(_) => {}
            Err(error) => {
                let error = Error::corrupt(format!("it is not well-formed XML: {error}"));
                return Err(error.at_offset(text, reader.error_position() as usize));
            }
        }
        if depth > budget.limit(Limit::Depth).min(DEEPEST) {
            return Err(budget.exceeded(Limit::Depth));
        }
    }
}

/// The error for an element that is at fault.
pub(crate) fn fault(element: Node<'_, '_>, cause: impl Into<String>) -> Error {
    Error::corrupt(cause).at_offset(element.document().input_text(), element.range().start)
}

/// An element's children of one name, in any namespace.
pub(crate) fn children<'a, 'i>(
    element: Node<'a, 'i>,
    name: &'a str,
) -> impl Iterator<Item = Node<'a, 'i>> + Clone {
    element.children().filter(move |child| child.tag_name().name() == name)
}
