//! The statements of a text layer.

use std::rc::Rc;

use rcsf_scene::{Error, Limit, Result};

use super::lexer::{Lexer, Token, unexpected};
use super::{ENTRY_BYTES, Edit, Layer, Link, Spec, Value, Word};
use crate::job::Tally;

const EDITS: [(&str, Edit); 5] = [
    ("add", Edit::Append),
    ("append", Edit::Append),
    ("prepend", Edit::Prepend),
    ("delete", Edit::Delete),
    ("reorder", Edit::Reorder),
];

/// Metadata that is an edited list: its keyword, and its field.
const LISTS: [(&str, &str); 6] = [
    ("references", "references"),
    ("payload", "payload"),
    ("inherits", "inheritPaths"),
    ("specializes", "specializes"),
    ("variantSets", "variantSetNames"),
    ("subLayers", "subLayers"),
];

const QUALIFIERS: [&str; 4] = ["custom", "uniform", "varying", "config"];

pub(super) fn parse(text: &str, tally: &mut Tally<'_>) -> Result<Layer> {
    if !text.trim_start().starts_with("#usda") {
        return Err(Error::corrupt(
            "it starts with neither `#usda` nor `PXR-USDC`, so it is not a USD layer",
        ));
    }
    let mut parser = Parser { lexer: Lexer::new(text), specs: vec![Spec::default()], tally };
    parser.layer().map_err(|error| error.at_offset(text, parser.lexer.at))?;
    Ok(Layer { specs: parser.specs })
}

/// A pair of braces that is open.
#[derive(Clone)]
enum Block {
    Prim(usize),
    VariantSet(usize, Word),
}

struct Parser<'a, 'b> {
    lexer: Lexer<'a>,
    specs: Vec<Spec>,
    tally: &'a mut Tally<'b>,
}

impl<'a> Parser<'a, '_> {
    fn layer(&mut self) -> Result<()> {
        self.metadata(0)?;
        let mut open: Vec<Block> = Vec::new();
        loop {
            self.tally.budget.check(Limit::Depth, open.len() as u64)?;
            self.tally.budget.checkpoint("reading", self.specs.len(), self.specs.len() + 1)?;
            match (open.last().cloned().unwrap_or(Block::Prim(0)), self.lexer.next()?) {
                (_, Token::End) if open.is_empty() => return Ok(()),
                (_, Token::Mark(b'}')) if !open.is_empty() => drop(open.pop()),
                (_, Token::Mark(b';')) => {}
                (Block::VariantSet(prim, set), Token::Quoted(choice)) => {
                    let variant = self.child(prim, format!("{{{set}={choice}}}").into())?;
                    self.metadata(variant)?;
                    self.lexer.expect(b'{')?;
                    open.push(Block::Prim(variant));
                }
                (Block::Prim(parent), Token::Bare(specifier @ ("def" | "over" | "class"))) => {
                    open.push(Block::Prim(self.prim(parent, specifier)?));
                }
                (Block::Prim(prim), Token::Bare("variantSet")) => {
                    open.push(Block::VariantSet(prim, self.lexer.quoted()?));
                    self.lexer.expect(b'=')?;
                    self.lexer.expect(b'{')?;
                }
                (Block::Prim(prim), Token::Bare(first)) if prim > 0 || first == "reorder" => {
                    self.property(prim, first)?;
                }
                (_, other) => return Err(unexpected(other, "a prim, a property or `}`")),
            }
        }
    }

    fn child(&mut self, parent: usize, name: Word) -> Result<usize> {
        self.tally.decoded(ENTRY_BYTES + name.len() as u64)?;
        let child = self.specs.len();
        if self.specs[parent].children.insert(name.clone(), child).is_some() {
            return Err(Error::corrupt(format!("{name:?} is declared twice")));
        }
        self.specs.push(Spec::default());
        Ok(child)
    }

    /// Reads up to the opening brace.
    fn prim(&mut self, parent: usize, specifier: &str) -> Result<usize> {
        let type_name = if let Token::Bare(_) = self.lexer.peek()? { Some(self.lexer.bare()?) } else { None };
        let name = self.lexer.quoted()?;
        let prim = self.child(parent, name.clone())?;
        self.specs[parent].order.push(name);
        self.set(prim, "specifier", Value::of_word(specifier))?;
        type_name.map_or(Ok(()), |name| self.set(prim, "typeName", Value::of_word(name)))?;
        self.metadata(prim)?;
        self.lexer.expect(b'{')?;
        Ok(prim)
    }

    fn set(&mut self, spec: usize, field: &str, value: Value) -> Result<()> {
        self.specs[spec].fields.insert(field.into(), value);
        self.tally.decoded(ENTRY_BYTES)
    }

    /// The edit that `first` names, if any, and the word after it.
    fn edit(&mut self, first: &'a str) -> Result<(Edit, &'a str)> {
        match EDITS.iter().find(|row| row.0 == first) {
            Some(&(_, edit)) => Ok((edit, self.lexer.bare()?)),
            None => Ok((Edit::Set, first)),
        }
    }

    fn property(&mut self, prim: usize, first: &'a str) -> Result<()> {
        let (edit, mut type_name) = self.edit(first)?;
        if edit == Edit::Reorder && self.lexer.take(b'=') {
            return self.lexer.value(self.tally).map(drop);
        }
        while QUALIFIERS.contains(&type_name) {
            type_name = self.lexer.bare()?;
        }
        let brackets = if self.lexer.take(b'[') { self.lexer.expect(b']').map(|()| "[]")? } else { "" };
        let name = self.lexer.bare()?;
        let (name, part) = name.split_once('.').unwrap_or((name, ""));
        let unused = self.specs.len();
        let property = *self.specs[prim].properties.entry(name.into()).or_insert(unused);
        if property == unused {
            self.specs.push(Spec::default());
        }
        self.set(property, "typeName", Value::of_word(&format!("{type_name}{brackets}")))?;
        if self.lexer.take(b'=') {
            match (type_name, part) {
                ("rel", "") => self.links(property, "targetPaths", edit, false)?,
                (_, "connect") => self.links(property, "connectionPaths", edit, false)?,
                (_, "timeSamples") => {
                    let samples = self.samples()?;
                    self.set(property, part, samples)?;
                }
                _ => {
                    let value = self.lexer.value(self.tally)?;
                    self.set(property, if part.is_empty() { "default" } else { part }, value)?;
                }
            }
        }
        self.metadata(property)
    }

    fn samples(&mut self) -> Result<Value> {
        let mut samples = Vec::new();
        self.lexer.expect(b'{')?;
        while !self.lexer.take(b'}') {
            self.tally.budget.checkpoint("reading samples", samples.len(), samples.len() + 1)?;
            self.tally.decoded(2 * size_of::<(f64, Value)>() as u64)?;
            let time = self.lexer.number()?;
            self.lexer.expect(b':')?;
            samples.push((time, self.lexer.value(self.tally)?));
            self.lexer.take(b',');
        }
        Value::of_samples(samples)
    }

    /// The fields in parentheses, if any come next.
    fn metadata(&mut self, spec: usize) -> Result<()> {
        if !self.lexer.take(b'(') {
            return Ok(());
        }
        loop {
            let (edit, key) = match self.lexer.next()? {
                Token::Mark(b')') => return Ok(()),
                Token::Mark(b';') | Token::Quoted(_) => continue,
                Token::Bare(first) => self.edit(first)?,
                other => return Err(unexpected(other, "metadata or `)`")),
            };
            self.lexer.expect(b'=')?;
            if let Some(&(_, field)) = LISTS.iter().find(|row| row.0 == key) {
                self.links(spec, field, edit, true)?;
            } else if key == "variants" {
                let choices = self.choices()?;
                self.set(spec, "variantSelection", choices)?;
            } else {
                let value = self.lexer.value(self.tally)?;
                self.set(spec, key, value)?;
            }
        }
    }

    fn choices(&mut self) -> Result<Value> {
        let mut words: Vec<Word> = Vec::new();
        self.lexer.expect(b'{')?;
        while !self.lexer.take(b'}') {
            self.tally.decoded(ENTRY_BYTES)?;
            self.lexer.bare()?;
            match self.lexer.next()? {
                Token::Bare(set) | Token::Quoted(set) => words.push(set.into()),
                other => return Err(unexpected(other, "a variant set's name")),
            }
            self.lexer.expect(b'=')?;
            words.push(self.lexer.quoted()?);
            self.lexer.take(b';');
        }
        Ok(Value::Words(words.into()))
    }

    /// Adds an edit to a field. With `has_options`, parentheses after an item are the item's own.
    fn links(&mut self, spec: usize, field: &str, edit: Edit, has_options: bool) -> Result<()> {
        let mut links = Vec::new();
        if self.lexer.take(b'[') {
            while !self.lexer.take(b']') {
                links.push(self.link(has_options)?);
                self.lexer.take(b',');
            }
        } else if self.lexer.peek()? == Token::Bare("None") {
            self.lexer.next()?;
        } else {
            links.push(self.link(has_options)?);
        }
        let mut edits = match self.specs[spec].fields.remove(field) {
            Some(Value::Edits(edits)) => Rc::unwrap_or_clone(edits),
            _ => Vec::new(),
        };
        match edits.binary_search_by_key(&edit, |known| known.0) {
            Ok(place) => edits[place].1.extend(links),
            Err(place) => edits.insert(place, (edit, links)),
        }
        self.set(spec, field, Value::Edits(Rc::new(edits)))
    }

    fn link(&mut self, has_options: bool) -> Result<Link> {
        self.tally.decoded(ENTRY_BYTES)?;
        let mut link = Link::default();
        match self.lexer.next()? {
            Token::Path(path) | Token::Quoted(path) => link.path = path.into(),
            Token::Asset(asset) => {
                link.asset = asset.into();
                if let Token::Path(path) = self.lexer.peek()? {
                    link.path = path.into();
                    self.lexer.next()?;
                }
            }
            other => return Err(unexpected(other, "a path")),
        }
        if has_options && self.lexer.take(b'(') {
            while !self.lexer.take(b')') {
                let key = self.lexer.bare()?;
                self.lexer.expect(b'=')?;
                match key {
                    "offset" => link.retime.offset = self.lexer.number()?,
                    "scale" => link.retime.scale = self.lexer.number()?,
                    _ => drop(self.lexer.value(self.tally)?),
                }
                self.lexer.take(b';');
            }
        }
        Ok(link)
    }
}
