//! Where bytes come from: the binary chunk, data URIs, side files and buffer views.

use std::cell::{Cell, OnceCell, RefCell};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;
use rcsf_scene::{Budget, Code, Error, ErrorKind, Extra, Limit, Result};

use super::meshopt;
use crate::Resolver;
use crate::gltf::extensions::MESHOPT;
use crate::gltf::json::Fields;
use crate::gltf::repair::{Repair, Repairs};
use crate::job::Tally;

const EXTENSION_DROPPED: Repair = Repair(
    Code::lost("storage-extension-dropped"),
    "optional extensions of buffers and buffer views were left out, because the data is packed afresh",
);

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// A buffer or a view. It is loaded when first needed, so a meshopt file's absent fallback never is.
struct Store {
    json: Extra,
    loaded: OnceCell<Vec<u8>>,
    used: Cell<bool>,
}

impl Store {
    fn load(&self, load: impl FnOnce() -> Result<Vec<u8>>) -> Result<&[u8]> {
        match self.loaded.get() {
            Some(bytes) => Ok(bytes),
            None => load().map(|bytes| self.loaded.get_or_init(|| bytes).as_slice()),
        }
    }
}

pub(super) struct Storage<'a> {
    buffers: Vec<Store>,
    views: Vec<Store>,
    binary: Option<&'a [u8]>,
    side_files: &'a dyn Resolver,
    pub budget: &'a Budget,
    pub tally: RefCell<Tally<'a>>,
}

impl<'a> Storage<'a> {
    pub fn new(
        buffers: Vec<Extra>,
        views: Vec<Extra>,
        binary: Option<&'a [u8]>,
        side_files: &'a dyn Resolver,
        budget: &'a Budget,
    ) -> Self {
        let [buffers, views] = [buffers, views].map(|list| {
            list.into_iter()
                .map(|json| Store { json, loaded: OnceCell::new(), used: Cell::new(false) })
                .collect()
        });
        Self { buffers, views, binary, side_files, budget, tally: RefCell::new(Tally::new(budget)) }
    }

    /// Counts `count` items of `size` bytes against the budget. Call it before allocating them.
    pub fn spend(&self, count: usize, size: usize) -> Result<()> {
        self.tally.borrow_mut().table(count, size)
    }

    /// A copy of an object without some keys. It is counted, because many items can ask for the same one.
    pub fn copy_without(&self, json: &Extra, keys: &[&str]) -> Result<Extra> {
        let kept = json.iter().filter(|(key, _)| !keys.contains(&key.as_str()));
        kept.map(|(key, value)| {
            self.spend(1, key.len() + footprint(value))?;
            Ok((key.clone(), value.clone()))
        })
        .collect()
    }

    /// The content of a data URI or a side file. `None` if there is no such file.
    pub fn fetch(&self, uri: &str) -> Result<Option<Vec<u8>>> {
        let bytes = match data_uri(uri) {
            Some((header, data)) => Some(decode_data(header, data)?),
            None if uri.is_empty() || uri.contains("://") => None,
            None => self.side_file(uri)?,
        };
        let size = bytes.as_ref().map_or(0, Vec::len);
        self.budget.check(Limit::InputBytes, size as u64)?;
        self.spend(size, 1)?;
        Ok(bytes)
    }

    fn side_file(&self, uri: &str) -> Result<Option<Vec<u8>>> {
        let literal = uri.replace('\\', "/");
        let literal = literal.trim_start_matches("./");
        let decoded = percent_decode_str(literal).decode_utf8_lossy();
        // Some exporters do not encode names, and a name can hold a percent sign. Others encode Windows' separator.
        let slashed = decoded.replace('\\', "/");
        let mut paths = vec![&*decoded, slashed.as_str(), literal];
        paths.dedup();
        paths.into_iter().find_map(|path| self.side_files.read(path).transpose()).transpose()
    }

    fn buffer(&self, index: usize) -> Result<&[u8]> {
        let buffer = self.buffers.get(index).ok_or_else(|| Error::corrupt("its buffer does not exist"))?;
        let bytes = match buffer.json.text("uri").filter(|uri| !uri.is_empty()) {
            None => self.binary.filter(|_| index == 0).ok_or_else(|| Error::corrupt("it has no data")),
            Some(uri) => buffer.load(|| {
                self.fetch(uri)?.ok_or_else(|| {
                    let name = percent_decode_str(uri).decode_utf8_lossy();
                    Error::new(ErrorKind::Io, format!("its side file {name:?} was not found"))
                        .with_remedy("Keep that file with the .gltf, or export the model as one .glb")
                })
            }),
        };
        bytes.map_err(|error| error.at(format!("buffer {index}")))
    }

    /// The part of a buffer that a view, or its meshopt extension, names.
    fn range(&self, json: &Extra) -> Result<&[u8]> {
        let buffer = self.buffer(json.whole("buffer")?.unwrap_or(0))?;
        let (offset, length) = (json.whole("byteOffset")?.unwrap_or(0), json.required("byteLength")?);
        let bytes = buffer.get(offset..).and_then(|rest| rest.get(..length));
        bytes.ok_or_else(|| {
            Error::corrupt(format!("it runs past the end of its buffer of {} bytes", buffer.len()))
        })
    }

    /// A view's bytes, decompressed, and its JSON.
    pub fn view(&self, index: usize) -> Result<(&[u8], &Extra)> {
        let view = self.views.get(index).ok_or_else(|| Error::corrupt("its buffer view does not exist"))?;
        view.used.set(true);
        let bytes = match MESHOPT.iter().find_map(|name| view.json.extension(name)) {
            Some(packing) => view.load(|| meshopt::decode(packing, self.range(packing)?, self)),
            None => self.range(&view.json),
        };
        Ok((bytes.map_err(|error| error.at(format!("buffer view {index}")))?, &view.json))
    }

    /// For each view, whether it has been read.
    pub fn views_used(&self) -> impl Iterator<Item = bool> {
        self.views.iter().map(|view| view.used.get())
    }

    /// The JSON of a view that stays true of any part of its data, wherever that is put.
    pub fn unread_of_view(&self, index: Option<usize>) -> Result<Extra> {
        let layout = ["buffer", "byteOffset", "byteLength", "byteStride", "target", "name", "extensions"];
        let view = index.and_then(|index| self.views.get(index));
        view.map_or(Ok(Extra::new()), |view| self.copy_without(&view.json, &layout))
    }

    /// The unread JSON of all buffers as one object, since they are written as one.
    pub fn unread_of_buffers(&self, repairs: &mut Repairs) -> Extra {
        let extended =
            self.buffers.iter().chain(&self.views).filter_map(|store| store.json.object("extensions"));
        let unknown = extended.flat_map(Extra::keys).filter(|name| !MESHOPT.contains(&name.as_str()));
        repairs.count(&EXTENSION_DROPPED, unknown.count());
        let fields = self.buffers.iter().rev().flat_map(|buffer| &buffer.json);
        let unread = fields.filter(|(key, _)| !["uri", "byteLength", "extensions"].contains(&key.as_str()));
        unread.map(|(key, value)| (key.clone(), value.clone())).collect()
    }
}

/// About how many bytes of memory a value takes.
fn footprint(value: &serde_json::Value) -> usize {
    use serde_json::Value::{Array, Object, String};
    size_of_val(value)
        + match value {
            String(text) => text.len(),
            Array(items) => items.iter().map(footprint).sum(),
            Object(fields) => fields.iter().map(|(key, value)| key.len() + footprint(value)).sum(),
            _ => 0,
        }
}

/// What a data URI has between `data:` and the comma, and what follows.
pub(super) fn data_uri(uri: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = uri.split_once(':')?;
    scheme.eq_ignore_ascii_case("data").then(|| rest.split_once(',').unwrap_or((rest, "")))
}

fn decode_data(header: &str, data: &str) -> Result<Vec<u8>> {
    let mut bytes: std::borrow::Cow<'_, [u8]> = percent_decode_str(data).into();
    if !header.ends_with(";base64") {
        return Ok(bytes.into_owned());
    }
    if bytes.contains(&b'\n') {
        bytes.to_mut().retain(|byte| !byte.is_ascii_whitespace());
    }
    BASE64.decode(bytes).map_err(|_| Error::corrupt("its data URI is not valid base64"))
}
