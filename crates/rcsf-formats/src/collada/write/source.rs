//! `<source>` elements, and the inputs that refer to them.

use glam::{DAffine3, DMat4};

use crate::export::xml::{Xml, numbers, words};

/// What each row of a source holds.
#[derive(Clone, Copy)]
pub(super) enum Row<'a> {
    /// One number with each of these names.
    Numbers(&'a [&'a str]),
    Matrix,
}

pub(super) fn floats(id: &str, row: Row<'_>, values: impl IntoIterator<Item = f32>, xml: &mut Xml) {
    let mut count = 0;
    let text = numbers(values.into_iter().inspect(|_| count += 1));
    let (names, kind, stride) = match row {
        Row::Numbers(names) => (names, "float", names.len()),
        Row::Matrix => (&["TRANSFORM"][..], "float4x4", 16),
    };
    source(id, ("float_array", count, &text), (names, kind, stride), xml);
}

/// Sids or keywords, with no spaces in them.
pub(super) fn names<'a>(id: &str, name: &str, values: impl ExactSizeIterator<Item = &'a str>, xml: &mut Xml) {
    source(id, ("Name_array", values.len(), &words(values)), (&[name], "name", 1), xml);
}

pub(super) fn ids(id: &str, values: impl ExactSizeIterator<Item = String>, xml: &mut Xml) {
    source(id, ("IDREF_array", values.len(), &words(values)), (&["IDREF"], "IDREF", 1), xml);
}

fn source(
    id: &str,
    (array, count, text): (&'static str, usize, &str),
    (names, kind, stride): (&[&str], &str, usize),
    xml: &mut Xml,
) {
    let url = format!("#{id}-array");
    xml.open("source", &[("id", id)]);
    xml.text(array, &[("id", &url[1..]), ("count", &count.to_string())], text).open("technique_common", &[]);
    let (rows, stride) = ((count / stride).to_string(), stride.to_string());
    xml.open("accessor", &[("source", &url), ("count", &rows), ("stride", &stride)]);
    for name in names {
        xml.empty("param", &[("name", name), ("type", kind)]);
    }
    xml.close().close().close();
}

/// Refers to the source whose id is `OWNER-PART`. `more` is its offset and set, where it has them.
pub(super) fn input(semantic: &str, owner: &str, part: &str, more: &[(&str, &str)], xml: &mut Xml) {
    let url = format!("#{owner}-{part}");
    xml.empty("input", &[&[("semantic", semantic), ("source", &url)], more].concat());
}

/// Row by row.
pub(super) fn matrix(matrix: DAffine3) -> [f32; 16] {
    DMat4::from(matrix).transpose().as_mat4().to_cols_array()
}
