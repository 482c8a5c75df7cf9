//! The binary container: a tree of records, each with a name and a list of values.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use glam::{DAffine3, DMat4, DVec3};
use rcsf_scene::{Error, ErrorKind, Result};

pub(super) const VERSION: i32 = 7400;

/// Autodesk's reader checks these three against each other, so they are one known set, as other exporters write it.
pub(super) const CREATION_TIME: &str = "1970-01-01 10:00:00:000";
pub(super) const FILE_ID: [u8; 16] = 0x28b3_2aeb_b624_ccc2_bfc8_b02a_a92b_fcf1_u128.to_be_bytes();
const FOOTER_ID: [u8; 16] = 0xfabc_ab09_d0c8_d466_b176_fb83_1cf7_267e_u128.to_be_bytes();

const OPENING: &[u8] = b"Kaydara FBX Binary  \0\x1a\0";
const CLOSING: [u8; 16] = 0xf85a_8c6a_def5_d97e_ece9_0ce3_758f_290b_u128.to_be_bytes();
/// Ends a list of records.
const NULL_RECORD: [u8; 13] = [0; 13];
/// These have a list even when it is empty. Without it, Assimp finds no animation.
const ALWAYS_LISTS: [&str; 2] = ["AnimationStack", "AnimationLayer"];

/// An array of fewer bytes gains little from compression, and starting a compressor takes 0.1 ms.
const LEAST_COMPRESSED: usize = 1024;
/// Higher levels take several times as long on floating-point numbers, and save little.
const COMPRESSION: Compression = Compression::new(3);

#[derive(Clone)]
pub(super) struct Record {
    pub name: &'static str,
    value_count: u32,
    /// Encoded already, so that large arrays are held compressed.
    values: Vec<u8>,
    children: Vec<Record>,
}

impl Record {
    pub fn new(name: &'static str) -> Self {
        Self { name, value_count: 0, values: Vec::new(), children: Vec::new() }
    }

    pub fn value(mut self, value: impl Value) -> Self {
        value.encode(&mut self.values);
        self.value_count += 1;
        self
    }

    pub fn vector(self, vector: DVec3) -> Self {
        self.value(vector.x).value(vector.y).value(vector.z)
    }

    pub fn child(self, child: Self) -> Self {
        self.children([child])
    }

    pub fn children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    /// Adds a child that has one value.
    pub fn field(self, name: &'static str, value: impl Value) -> Self {
        self.child(Self::new(name).value(value))
    }

    /// Adds the list of [`property`] records.
    pub fn properties(self, properties: impl IntoIterator<Item = Self>) -> Self {
        self.child(Self::new("Properties70").children(properties))
    }

    /// Offsets and lengths are cut to 32 bits here, and [`encode`] refuses a file in which that loses any.
    fn write(&self, out: &mut Vec<u8>) {
        let start = out.len();
        out.extend([0, self.value_count, self.values.len() as u32].map(u32::to_le_bytes).as_flattened());
        out.push(self.name.len() as u8);
        out.extend(self.name.as_bytes());
        out.extend(&self.values);
        if !self.children.is_empty() || self.value_count == 0 || ALWAYS_LISTS.contains(&self.name) {
            write_list(&self.children, out);
        }
        let end = (out.len() as u32).to_le_bytes();
        out[start..start + end.len()].copy_from_slice(&end);
    }
}

fn write_list(records: &[Record], out: &mut Vec<u8>) {
    records.iter().for_each(|record| record.write(out));
    out.extend(NULL_RECORD);
}

/// The whole file.
pub(super) fn encode(records: &[Record]) -> Result<Vec<u8>> {
    let mut out = [OPENING, &VERSION.to_le_bytes()].concat();
    write_list(records, &mut out);
    out.extend(FOOTER_ID);
    // From 1 to 16 bytes of padding, and then a word of zeros.
    out.resize((out.len() + 1).next_multiple_of(16) + 4, 0);
    out.extend(VERSION.to_le_bytes());
    out.extend([0; 120]);
    out.extend(CLOSING);
    if u32::try_from(out.len()).is_err() {
        return Err(Error::new(ErrorKind::Unsupported, "it would pass the 4 GiB that FBX 7.4 can hold")
            .with_remedy("Write one file for each clip with --split-clips"));
    }
    Ok(out)
}

/// A property's type, the label of that type, and its flags, where `A` is for one that can be animated.
pub(super) type Kind = [&'static str; 3];

pub(super) const BOOL: Kind = ["bool", "", ""];
pub(super) const COLOR: Kind = ["Color", "", "A"];
pub(super) const COMPOUND: Kind = ["Compound", "", ""];
pub(super) const DOUBLE: Kind = ["double", "Number", ""];
pub(super) const ENUM: Kind = ["enum", "", ""];
pub(super) const INTEGER: Kind = ["int", "Integer", ""];
pub(super) const NUMBER: Kind = ["Number", "", "A"];
pub(super) const TEXT: Kind = ["KString", "", ""];
pub(super) const TIME: Kind = ["KTime", "Time", ""];
pub(super) const VECTOR: Kind = ["Vector3D", "Vector", ""];

/// A property, to which the caller adds the value.
pub(super) fn property(name: &str, kind: Kind) -> Record {
    kind.into_iter().fold(Record::new("P").value(name), Record::value)
}

/// What a record can hold.
pub(super) trait Value {
    /// Appends the letter of its type, and then its bytes.
    fn encode(self, out: &mut Vec<u8>);
}

macro_rules! numbers {
    ($($number:ty: $letter:literal),*) => {$(
        impl Value for $number {
            fn encode(self, out: &mut Vec<u8>) {
                out.push($letter);
                out.extend(self.to_le_bytes());
            }
        }

        impl Value for &[$number] {
            fn encode(self, out: &mut Vec<u8>) {
                let bytes: Vec<_> = self.iter().map(|number| number.to_le_bytes()).collect();
                encode_array($letter.to_ascii_lowercase(), self.len(), bytes.as_flattened(), out);
            }
        }
    )*};
}

numbers!(i32: b'I', i64: b'L', f32: b'F', f64: b'D');

fn encode_array(letter: u8, count: usize, bytes: &[u8], out: &mut Vec<u8>) {
    let compress = || {
        let mut encoder = ZlibEncoder::new(Vec::new(), COMPRESSION);
        encoder.write_all(bytes).and_then(|()| encoder.finish()).ok()
    };
    let compressed = (bytes.len() >= LEAST_COMPRESSED).then(compress).flatten();
    let stored = compressed.as_deref().unwrap_or(bytes);
    out.push(letter);
    let header = [count as u32, u32::from(compressed.is_some()), stored.len() as u32];
    out.extend(header.map(u32::to_le_bytes).as_flattened());
    out.extend(stored);
}

impl Value for bool {
    fn encode(self, out: &mut Vec<u8>) {
        out.extend([b'C', u8::from(self)]);
    }
}

impl Value for &str {
    fn encode(self, out: &mut Vec<u8>) {
        encode_bytes(b'S', self.as_bytes(), out);
    }
}

impl Value for &[u8] {
    fn encode(self, out: &mut Vec<u8>) {
        encode_bytes(b'R', self, out);
    }
}

fn encode_bytes(letter: u8, bytes: &[u8], out: &mut Vec<u8>) {
    out.push(letter);
    out.extend((bytes.len() as u32).to_le_bytes());
    out.extend(bytes);
}

impl Value for &[DVec3] {
    fn encode(self, out: &mut Vec<u8>) {
        bytemuck::cast_slice::<DVec3, f64>(self).encode(out);
    }
}

impl Value for DAffine3 {
    fn encode(self, out: &mut Vec<u8>) {
        DMat4::from(self).to_cols_array().as_slice().encode(out);
    }
}
