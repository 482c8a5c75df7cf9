//! The files beside a main one, and their names.

use std::collections::{HashMap, HashSet};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rcsf_scene::{Asset, ImageData};

use crate::OutputFile;
use crate::files::{file_name, stem};

/// All but the characters that a URI never reserves.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Bytes kept of the output's name and of an image's, so that both fit the 255 that file systems allow.
const STEM_BYTES: usize = 180;
const LABEL_BYTES: usize = 48;

const EXTENSIONS: [(&str, &str); 6] = [
    ("image/png", "png"),
    ("image/jpeg", "jpg"),
    ("image/webp", "webp"),
    ("image/ktx2", "ktx2"),
    ("image/avif", "avif"),
    ("image/vnd-ms.dds", "dds"),
];

pub(crate) struct SideFiles {
    stem: String,
    /// In lower case, because many file systems do not tell cases apart.
    taken: HashSet<String>,
    /// For each label in lower case, the first of the Asset's images that has it.
    owners: HashMap<String, usize>,
    pub files: Vec<OutputFile>,
}

impl SideFiles {
    pub fn beside(main_name: &str, asset: &Asset) -> Self {
        // The link to a missing image must not come to show another.
        let links = asset.images.iter().filter_map(|image| match &image.data {
            ImageData::Missing { uri } => Some(percent_decode_str(uri).decode_utf8_lossy().to_lowercase()),
            ImageData::Encoded { .. } => None,
        });
        let owners = asset
            .images
            .iter()
            .enumerate()
            .rev()
            .map(|(index, image)| (label(&image.name).to_lowercase(), index))
            .collect();
        Self { stem: stem(main_name).to_owned(), taken: links.collect(), owners, files: Vec::new() }
    }

    /// Adds `NAME.bin`, and returns its URI.
    pub fn add_buffer(&mut self, bytes: Vec<u8>) -> String {
        let name = format!("{}.bin", self.stem);
        let uri = utf8_percent_encode(&name, ESCAPED).to_string();
        self.files.insert(0, OutputFile { name, bytes });
        uri
    }

    /// Adds `NAME.IMAGE.EXT`, and returns its URI.
    pub fn add_image(&mut self, index: usize, name: &str, mime_type: &str, bytes: &[u8]) -> String {
        let extension = EXTENSIONS.iter().find(|row| row.0 == mime_type).map_or("img", |row| row.1);
        // Formats meet the images in different orders, and one name must be one picture in all of them.
        let own = label(name);
        let is_taken =
            !own.is_empty() && self.owners.get(&own.to_lowercase()).is_some_and(|&owner| owner != index);
        let name = self.claim(index, &if is_taken { format!("{own}-{index}") } else { own }, extension);
        let uri = utf8_percent_encode(&name, ESCAPED).to_string();
        self.files.push(OutputFile { name, bytes: bytes.to_vec() });
        uri
    }

    /// Takes the file name `NAME.ITEM.EXT`. The item's index stands in for a name that it lacks, and is added to one
    /// that is taken.
    pub fn claim(&mut self, index: usize, name: &str, extension: &str) -> String {
        let label = Some(label(name)).filter(|label| !label.is_empty()).unwrap_or_else(|| index.to_string());
        let mut stem = format!("{}.{label}", &self.stem[..self.stem.floor_char_boundary(STEM_BYTES)]);
        while !self.taken.insert(format!("{stem}.{extension}").to_lowercase()) {
            stem = format!("{stem}-{index}");
        }
        format!("{stem}.{extension}")
    }
}

/// The words of an image's name, which is a user's text and often a path, without its extension.
fn label(name: &str) -> String {
    let file = file_name(name);
    let has_extension = image::ImageFormat::from_path(file).is_ok();
    file_label(if has_extension { stem(file) } else { file })
}

/// The words of a user's text, as a part of a file's name.
pub fn file_label(text: &str) -> String {
    let words: Vec<&str> =
        text.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| !word.is_empty()).collect();
    let mut label = words.join("_");
    label.truncate(label.floor_char_boundary(LABEL_BYTES));
    label
}
