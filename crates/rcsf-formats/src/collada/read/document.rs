//! Elements by id, and the lists of numbers and names in them.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine3, DMat4};
use percent_encoding::percent_decode_str;
use rcsf_scene::{Code, Result};

use crate::import::number;
use crate::import::xml::{children, fault};
use crate::job::{Job, Note};

const REPLACED: Note =
    Note(Code::warning("numbers-replaced"), "values that are not finite numbers became zero in");

/// What one look at an element counts as against the Budget's decoded bytes. Any element can be referred to any
/// number of times, and this bounds the time that takes.
pub(crate) const VISIT_BYTES: usize = 64;

pub(crate) type Element<'a> = roxmltree::Node<'a, 'a>;

pub(crate) struct Document<'a> {
    pub root: Element<'a>,
    /// By id and element name, because some exporters give one id to a node, its mesh and its material.
    ids: HashMap<(&'a str, &'a str), Element<'a>>,
    arrays: RefCell<HashMap<roxmltree::NodeId, Rc<[f64]>>>,
}

impl<'a> Document<'a> {
    pub fn index(root: Element<'a>) -> Self {
        let mut ids = HashMap::new();
        for element in root.descendants() {
            if let Some(id) = element.attribute("id") {
                ids.entry((id, element.tag_name().name())).or_insert(element);
            }
        }
        Self { root, ids, arrays: RefCell::default() }
    }

    /// The element of this name that `#ID`, or a bare id, refers to.
    pub fn find(&self, url: &str, name: &str) -> Option<Element<'a>> {
        let id = url.trim().trim_start_matches('#');
        let find = |id: &str| self.ids.get(&(id, name)).copied();
        find(id).or_else(|| find(&percent_decode_str(id).decode_utf8_lossy()))
    }

    /// The element that an attribute of `from` refers to, which must exist.
    pub fn follow(&self, from: Element<'a>, attribute: &str, name: &str) -> Result<Element<'a>> {
        let url = from.attribute(attribute).unwrap_or_default();
        self.find(url, name).ok_or_else(|| fault(from, format!("the file has no <{name}> {:?}", short(url))))
    }

    /// The items of all libraries of one name.
    pub fn library(&self, library: &'a str, item: &'a str) -> impl Iterator<Item = Element<'a>> + use<'a> {
        children(self.root, library).flat_map(move |library| children(library, item))
    }

    /// The numbers that an `<input>` refers to.
    pub fn source(&self, input: Element<'a>, job: &mut Job<'_>) -> Result<Source> {
        let source = self.source_element(input, job)?;
        let accessor = descend(source, &["technique_common", "accessor"]);
        let shared = || self.find(accessor?.attribute("source")?, "float_array");
        let array = child(source, "float_array").or_else(|| child(source, "int_array")).or_else(shared);
        let array = array.ok_or_else(|| fault(source, "a source has no array of numbers"))?;
        let known = self.arrays.borrow().get(&array.id()).cloned();
        let values = known.map_or_else(|| numbers(array, job).map(Rc::from), Ok)?;
        self.arrays.borrow_mut().insert(array.id(), Rc::clone(&values));

        let stated = |name| accessor.map_or(Ok(None), |accessor| count(accessor, name));
        let (offset, stride) = (stated("offset")?.unwrap_or(0), stated("stride")?.unwrap_or(1).max(1));
        // Counts are often wrong, so the array decides. The last row of an interleaved one may be short.
        let length = values.len().saturating_sub(offset);
        let rows = if offset > 0 { length.div_ceil(stride) } else { length / stride };
        Ok(Source { values, offset, stride, rows })
    }

    /// The words that an `<input>` refers to, and whether they are ids.
    pub fn names(&self, input: Element<'a>, job: &mut Job<'_>) -> Result<(Vec<String>, bool)> {
        let source = self.source_element(input, job)?;
        let array = ["Name_array", "IDREF_array", "SIDREF_array"].iter().find_map(|name| child(source, name));
        let array = array.ok_or_else(|| fault(source, "a source has no array of names"))?;
        let text = text(array);
        job.tally.decoded(text.len() as u64)?;
        job.tally.table(text.split_ascii_whitespace().count(), size_of::<String>())?;
        let names = text.split_ascii_whitespace().map(str::to_owned).collect();
        Ok((names, array.tag_name().name() == "IDREF_array"))
    }

    /// A `<source>` beside the input comes first, because some exporters use the same ids in every mesh.
    fn source_element(&self, input: Element<'a>, job: &mut Job<'_>) -> Result<Element<'a>> {
        const MOST_NEIGHBOURS: usize = 64;
        let id = input.attribute("source").map(|url| url.trim_start_matches('#'));
        let owner = input.ancestors().nth(2).into_iter();
        let mut near = owner.flat_map(|owner| owner.children().take(MOST_NEIGHBOURS));
        let near = near.find(|near| near.tag_name().name() == "source" && near.attribute("id") == id);
        let source = near.map_or_else(|| self.follow(input, "source", "source"), Ok)?;
        visit(source, job)?;
        Ok(source)
    }
}

/// A table of numbers.
#[derive(Clone)]
pub(crate) struct Source {
    values: Rc<[f64]>,
    offset: usize,
    pub stride: usize,
    pub rows: usize,
}

impl Source {
    /// All numbers, for a table whose shape is known better than its accessor says.
    pub fn flat(&self) -> &[f64] {
        self.values.get(self.offset..).unwrap_or_default()
    }

    /// The start of a row, with `defaults` for the columns that it lacks.
    pub fn row<const N: usize>(&self, row: usize, mut defaults: [f32; N]) -> Option<[f32; N]> {
        let values = (row < self.rows).then(|| &self.flat()[row * self.stride..])?;
        defaults.iter_mut().zip(values).take(self.stride).for_each(|(out, &value)| *out = value as f32);
        Some(defaults)
    }
}

/// Counts a look at everything in an element against the Budget.
pub(crate) fn visit(element: Element<'_>, job: &mut Job<'_>) -> Result<()> {
    job.tally.table(element.descendants().len(), VISIT_BYTES)
}

pub(crate) fn child<'a>(element: Element<'a>, name: &str) -> Option<Element<'a>> {
    element.children().find(|child| child.tag_name().name() == name)
}

pub(crate) fn descend<'a>(element: Element<'a>, path: &[&str]) -> Option<Element<'a>> {
    path.iter().try_fold(element, |element, name| child(element, name))
}

/// The first element of this name at any depth.
pub(crate) fn within<'a>(element: Element<'a>, name: &str) -> Option<Element<'a>> {
    element.descendants().find(|inner| inner.tag_name().name() == name)
}

pub(crate) fn input<'a>(element: Element<'a>, semantic: &str) -> Option<Element<'a>> {
    children(element, "input").find(|input| input.attribute("semantic") == Some(semantic))
}

pub(crate) fn required_input<'a>(element: Element<'a>, semantic: &str) -> Result<Element<'a>> {
    let lack = || fault(element, format!("<{}> has no {semantic} input", element.tag_name().name()));
    input(element, semantic).ok_or_else(lack)
}

/// What users call an element.
pub(crate) fn label<'a>(element: Element<'a>) -> &'a str {
    let mut names = ["name", "id", "sid"].into_iter().filter_map(|key| element.attribute(key));
    names.find(|name| !name.is_empty()).unwrap_or_default()
}

/// An element's text, which comments may have split.
pub(crate) fn text(element: Element<'_>) -> Cow<'_, str> {
    let mut runs = element.children().filter(|run| run.is_text()).filter_map(|run| run.text());
    let mut text = Cow::Borrowed(runs.next().unwrap_or_default());
    runs.for_each(|run| text.to_mut().push_str(run));
    text
}

/// An attribute that is a whole number.
pub(crate) fn count(element: Element<'_>, name: &str) -> Result<Option<usize>> {
    let parse = |value: &str| value.trim().parse::<u32>().map(|count| count as usize);
    let count = element.attribute(name).map(parse).transpose();
    count.map_err(|_| fault(element, format!("its {name} is not a whole number")))
}

/// Also takes the decimal comma of exporters that obey the locale, and Windows' `1.#QNAN` and `-nan(ind)`.
pub(crate) fn number(word: &str) -> Option<f64> {
    let is_windows_nan = || word.contains("1.#") || word.contains("nan(");
    number::parse(word.as_bytes()).or_else(|| is_windows_nan().then_some(f64::NAN))
}

/// All are finite, also in single precision.
pub(crate) fn numbers(element: Element<'_>, job: &mut Job<'_>) -> Result<Vec<f64>> {
    let mut values = list(element, "a number", number, job)?;
    let is_sound = |value: &f64| (*value as f32).is_finite();
    if !values.iter().all(is_sound) {
        values.iter_mut().filter(|value| !is_sound(value)).for_each(|value| *value = 0.0);
        let named = element.ancestors().map(label).find(|name| !name.is_empty());
        job.notes.add(REPLACED, short(named.unwrap_or("the file")));
    }
    Ok(values)
}

/// Stands for an index of -1, which means none.
pub(crate) const NO_INDEX: u32 = u32::MAX;

pub(crate) fn indices(element: Element<'_>, job: &mut Job<'_>) -> Result<Vec<u32>> {
    list(element, "an index", |word| if word == "-1" { Some(NO_INDEX) } else { word.parse().ok() }, job)
}

fn list<T>(
    element: Element<'_>,
    noun: &str,
    parse: impl Fn(&str) -> Option<T>,
    job: &mut Job<'_>,
) -> Result<Vec<T>> {
    let text = text(element);
    // Each value takes a digit and a space at least.
    job.tally.room_for((text.len().div_ceil(2) * size_of::<T>()) as u64)?;
    let value = |word| parse(word).ok_or_else(|| fault(element, format!("{:?} is not {noun}", short(word))));
    let values = text.split_ascii_whitespace().map(value).collect::<Result<Vec<T>>>()?;
    job.tally.decoded(text.len().max(size_of_val(values.as_slice())) as u64)?;
    Ok(values)
}

/// Sixteen numbers, row by row.
pub(crate) fn matrix(rows: &[f64]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_slice(rows).transpose())
}

/// As much of the file's text as suits a message.
pub(crate) fn short(text: &str) -> &str {
    const MOST_BYTES: usize = 80;
    &text[..text.floor_char_boundary(MOST_BYTES)]
}
