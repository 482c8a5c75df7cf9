//! The values of a binary layer. Each is known by 64 bits: flags, a type, and the value itself or its place.

use std::collections::HashMap;
use std::rc::Rc;

use rcsf_scene::Result;

use super::binary::{Tables, entry};
use super::cursor::Cursor;
use super::{ENTRY_BYTES, Edit, Link, Retime, Value, Word};
use crate::import::number::{float, little_endian, signed};
use crate::job::Tally;

const ARRAY: u64 = 1 << 63;
const INLINE: u64 = 1 << 62;
const COMPRESSED: u64 = 1 << 61;
const ARRAY_EDIT: u64 = 1 << 60;
const PAYLOAD: u64 = (1 << 48) - 1;
/// Shorter arrays are stored plainly, whatever their flag says.
const FEWEST_COMPRESSED: usize = 16;

/// A kind of number, and its bytes.
#[derive(Clone, Copy, PartialEq)]
enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

impl Scalar {
    fn size(self) -> usize {
        let (Self::Signed(size) | Self::Unsigned(size) | Self::Float(size)) = self;
        size
    }

    /// An inline number has fewer bytes than its type.
    fn decode(self, bytes: &[u8]) -> f64 {
        let bits = little_endian(bytes);
        match self {
            Self::Signed(_) => signed(bits, bytes.len()) as f64,
            Self::Unsigned(_) => bits as f64,
            Self::Float(_) => float(bits, bytes.len()),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Tuple(usize),
    Matrix(usize),
    Quaternion,
}

#[derive(Clone, Copy, PartialEq)]
enum Item {
    Token,
    String,
    Path,
    Reference,
    Payload,
}

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Numbers(Scalar, Shape),
    Word(Item),
    Asset,
    /// A count, and this many for each.
    Words(Item, usize),
    Doubles(usize),
    Edits(Item),
    Payload,
    Specifier,
    Samples,
    Blocked,
    Unread,
}

impl Type {
    fn of(handle: u64) -> Self {
        use Scalar::{Float, Signed, Unsigned};
        const SINGLES: [Scalar; 9] = [
            Unsigned(1),
            Unsigned(1),
            Signed(4),
            Unsigned(4),
            Signed(8),
            Unsigned(8),
            Float(2),
            Float(4),
            Float(8),
        ];
        const PARTS: [Scalar; 4] = [Float(8), Float(4), Float(2), Signed(4)];
        match usize::from((handle >> 48) as u8) {
            _ if handle & ARRAY_EDIT != 0 => Self::Unread,
            code @ 1..=9 => Self::Numbers(SINGLES[code - 1], Shape::Tuple(1)),
            10 => Self::Word(Item::String),
            11 => Self::Word(Item::Token),
            12 => Self::Asset,
            code @ 13..=15 => Self::Numbers(Float(8), Shape::Matrix(code - 11)),
            code @ 16..=18 => Self::Numbers(PARTS[code - 16], Shape::Quaternion),
            code @ 19..=30 => Self::Numbers(PARTS[(code - 19) % 4], Shape::Tuple(2 + (code - 19) / 4)),
            32 => Self::Edits(Item::Token),
            33 => Self::Edits(Item::String),
            34 => Self::Edits(Item::Path),
            35 => Self::Edits(Item::Reference),
            41 => Self::Words(Item::Token, 1),
            42 => Self::Specifier,
            45 => Self::Words(Item::String, 2),
            46 => Self::Samples,
            47 => Self::Payload,
            48 => Self::Doubles(1),
            49 => Self::Doubles(2),
            50 => Self::Words(Item::String, 1),
            51 => Self::Blocked,
            55 => Self::Edits(Item::Payload),
            56 => Self::Numbers(Float(8), Shape::Tuple(1)),
            _ => Self::Unread,
        }
    }
}

pub(super) struct Values<'a, 'b> {
    pub tables: &'a Tables<'a>,
    pub tally: &'a mut Tally<'b>,
    /// A file stores equal values once, and so do we.
    pub known: HashMap<u64, Value>,
}

impl Values<'_, '_> {
    pub fn field(&mut self, handle: u64) -> Result<Value> {
        if Type::of(handle) != Type::Samples {
            return self.value(handle);
        }
        let mut cursor = Cursor::new(self.tables.bytes, handle & PAYLOAD);
        cursor.jump()?;
        let times = self.value(cursor.unsigned(8)?)?;
        cursor.jump()?;
        if cursor.count()? != times.numbers().len() {
            return Err(cursor.fault("its samples and their times differ in number"));
        }
        self.tally.table(times.numbers().len(), size_of::<(f64, Value)>())?;
        let samples = times.numbers().iter().map(|&time| Ok((time, self.value(cursor.unsigned(8)?)?)));
        Value::of_samples(samples.collect::<Result<_>>()?)
    }

    /// Any value but samples, which therefore cannot hold themselves.
    fn value(&mut self, handle: u64) -> Result<Value> {
        if let Some(known) = self.known.get(&handle) {
            return Ok(known.clone());
        }
        self.tally.decoded(4 * size_of::<Value>() as u64)?;
        let inline = (handle as u32).to_le_bytes();
        let (is_array, is_inline) = (handle & ARRAY != 0, handle & INLINE != 0);
        let cursor = &mut if is_inline {
            Cursor::new(&inline, 0)
        } else {
            Cursor::new(self.tables.bytes, handle & PAYLOAD)
        };
        let count = match self.tables.minor {
            _ if !is_array => 1,
            _ if handle & PAYLOAD == 0 || Type::of(handle) == Type::Unread => 0,
            // A rank comes first.
            ..5 => cursor.index().and_then(|_| cursor.index())?,
            5..7 => cursor.index()?,
            _ => cursor.count()?,
        };
        let value = match Type::of(handle) {
            Type::Numbers(scalar, shape) if is_inline => Value::Numbers(unpack(inline, scalar, shape).into()),
            Type::Numbers(scalar, Shape::Tuple(1))
                if handle & COMPRESSED != 0 && count >= FEWEST_COMPRESSED =>
            {
                Value::Numbers(self.compressed(cursor, scalar, count)?.into())
            }
            Type::Numbers(scalar, shape) => {
                let mut numbers = self.numbers(cursor, scalar, count.saturating_mul(shape.width()))?;
                if shape == Shape::Quaternion {
                    numbers.chunks_exact_mut(4).for_each(|xyzw| xyzw.rotate_right(1));
                }
                Value::Numbers(numbers.into())
            }
            Type::Word(item) => self.words(cursor, item, count)?,
            Type::Asset => self.words(cursor, if is_inline { Item::Token } else { Item::String }, count)?,
            Type::Words(item, each) => {
                let count = cursor.count()?.saturating_mul(each);
                self.words(cursor, item, count)?
            }
            Type::Doubles(each) => {
                let count = cursor.count()?.saturating_mul(each);
                Value::Numbers(self.numbers(cursor, Scalar::Float(8), count)?.into())
            }
            Type::Edits(item) => self.edits(cursor, item)?,
            Type::Payload => {
                Value::Edits(Rc::new(vec![(Edit::Set, vec![self.link(cursor, Item::Payload)?])]))
            }
            Type::Specifier => Value::of_word(entry(&["def", "over", "class"], cursor.index()?)?),
            Type::Blocked => Value::Blocked,
            Type::Samples | Type::Unread => Value::Unread,
        };
        self.known.insert(handle, value.clone());
        Ok(value)
    }

    fn numbers(&mut self, cursor: &mut Cursor<'_>, scalar: Scalar, count: usize) -> Result<Vec<f64>> {
        let bytes = cursor.take(count, scalar.size())?;
        self.tally.table(count, size_of::<f64>())?;
        Ok(bytes.chunks_exact(scalar.size()).map(|number| scalar.decode(number)).collect())
    }

    /// Floats are compressed as the integers that they equal, or as indices into a table.
    fn compressed(&mut self, cursor: &mut Cursor<'_>, scalar: Scalar, count: usize) -> Result<Vec<f64>> {
        let is_float = matches!(scalar, Scalar::Float(_));
        let size = if is_float { 4 } else { scalar.size().max(4) };
        match if is_float { cursor.unsigned(1)? as u8 } else { b'i' } {
            b'i' => Ok(cursor
                .integers(count, size, self.tally)?
                .into_iter()
                .map(|number| number as f64)
                .collect()),
            b't' => {
                let length = cursor.index()?;
                let table = self.numbers(cursor, scalar, length)?;
                cursor
                    .integers(count, size, self.tally)?
                    .into_iter()
                    .map(|i| entry(&table, i).copied())
                    .collect()
            }
            _ => Err(cursor.fault("an array is compressed in an unknown way")),
        }
    }

    fn word(&self, item: Item, index: usize) -> Result<Word> {
        entry(if item == Item::Token { &self.tables.tokens } else { &self.tables.strings }, index).cloned()
    }

    /// Words are shared, but their users copy and compare them, so each use is counted in full.
    fn words(&mut self, cursor: &mut Cursor<'_>, item: Item, count: usize) -> Result<Value> {
        let words = cursor.take(count, 4)?.chunks_exact(4).map(|index| {
            let word = self.word(item, little_endian(index) as usize)?;
            self.tally.decoded((size_of::<Word>() + word.len()) as u64).map(|()| word)
        });
        words.collect::<Result<_>>().map(Value::Words)
    }

    fn edits(&mut self, cursor: &mut Cursor<'_>, item: Item) -> Result<Value> {
        /// Each list's bit in the header, in the order in which the lists are stored.
        const LISTS: [(u8, Edit); 6] = [
            (1, Edit::Set),
            (2, Edit::Append),
            (5, Edit::Prepend),
            (6, Edit::Append),
            (3, Edit::Delete),
            (4, Edit::Reorder),
        ];
        let header = cursor.unsigned(1)?;
        let mut edits = if header & 1 == 1 { vec![(Edit::Set, Vec::new())] } else { Vec::new() };
        for (_, edit) in LISTS.into_iter().filter(|(bit, _)| header >> bit & 1 == 1) {
            edits.push((edit, (0..cursor.count()?).map(|_| self.link(cursor, item)).collect::<Result<_>>()?));
        }
        edits.sort_by_key(|edit| edit.0);
        Ok(Value::Edits(Rc::new(edits)))
    }

    fn link(&mut self, cursor: &mut Cursor<'_>, item: Item) -> Result<Link> {
        /// The version that gave payloads an offset.
        const RETIMED_PAYLOADS: u8 = 8;
        let mut link = Link::default();
        if matches!(item, Item::Reference | Item::Payload) {
            link.asset = self.word(Item::String, cursor.index()?)?;
        }
        link.path = match item {
            Item::Token | Item::String => self.word(item, cursor.index()?)?,
            _ => self.path(cursor.index()?)?,
        };
        self.tally.decoded(ENTRY_BYTES + (link.asset.len() + link.path.len()) as u64)?;
        if item == Item::Reference || (item == Item::Payload && self.tables.minor >= RETIMED_PAYLOADS) {
            link.retime = Retime { offset: cursor.double()?, scale: cursor.double()? };
        }
        // A reference ends with a dictionary: keys, each with a jump to its value.
        for _ in 0..if item == Item::Reference { cursor.count()? } else { 0 } {
            self.tally.decoded(ENTRY_BYTES)?;
            cursor.index()?;
            cursor.jump()?;
            cursor.unsigned(8)?;
        }
        Ok(link)
    }

    fn path(&self, index: usize) -> Result<Word> {
        let (mut parts, mut step) = (Vec::new(), entry(&self.tables.paths, index)?.as_ref());
        while let Some((own, parent)) = step.and_then(|step| Some((step, step.parent?))) {
            parts.extend([&*own.name, if own.is_property { "." } else { "/" }]);
            step = self.tables.paths[parent].as_ref();
        }
        self.tally.room_for(parts.iter().map(|part| part.len() as u64).sum())?;
        Ok(parts.into_iter().rev().collect::<String>().into())
    }
}

impl Shape {
    fn width(self) -> usize {
        match self {
            Self::Tuple(width) => width,
            Self::Matrix(side) => side * side,
            Self::Quaternion => 4,
        }
    }
}

/// A value in four bytes. A vector that is too large has a byte for each part, and a matrix for its diagonal.
fn unpack(bytes: [u8; 4], scalar: Scalar, shape: Shape) -> Vec<f64> {
    let small = |part: usize| f64::from(bytes[part] as i8);
    match shape {
        Shape::Tuple(width) if width == 1 || width * scalar.size() <= bytes.len() => {
            bytes.chunks_exact(scalar.size().min(4)).take(width).map(|part| scalar.decode(part)).collect()
        }
        Shape::Matrix(side) => {
            (0..side * side).map(|i| if i / side == i % side { small(i % side) } else { 0.0 }).collect()
        }
        _ => (0..shape.width()).map(small).collect(),
    }
}
