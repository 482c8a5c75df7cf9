//! Binary LLSD, Linden Lab's tree of tagged big-endian values.

use rcsf_scene::{Error, Result};

/// A mesh asset nests four deep.
const MOST_DEPTH: usize = 32;
/// The largest skin has 9,000 values. A value of one byte takes dozens in memory.
const MOST_VALUES: usize = 200_000;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Llsd {
    /// Also stands for a UUID or a date, which nothing here reads.
    Undefined,
    Boolean(bool),
    Integer(i32),
    Real(f64),
    String(String),
    Binary(Vec<u8>),
    Array(Vec<Llsd>),
    Map(Vec<(String, Llsd)>),
}

impl Llsd {
    pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Llsd)>) -> Self {
        Self::Map(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    pub fn reals(numbers: impl IntoIterator<Item = f64>) -> Self {
        Self::Array(numbers.into_iter().map(Self::Real).collect())
    }

    /// 16-bit numbers, which the mesh format packs little-endian.
    pub fn words(numbers: impl IntoIterator<Item = u16>) -> Self {
        Self::Binary(numbers.into_iter().flat_map(u16::to_le_bytes).collect())
    }

    /// Undefined if this is no map, or lacks the key.
    pub fn get(&self, key: &str) -> &Self {
        let Self::Map(entries) = self else { return &Self::Undefined };
        entries.iter().find(|entry| entry.0 == key).map_or(&Self::Undefined, |entry| &entry.1)
    }

    pub fn has(&self, key: &str) -> bool {
        !matches!(self.get(key), Self::Undefined)
    }

    /// Empty if this is no array.
    pub fn items(&self) -> &[Self] {
        if let Self::Array(items) = self { items } else { &[] }
    }

    /// Empty if this is not binary.
    pub fn bytes(&self) -> &[u8] {
        if let Self::Binary(bytes) = self { bytes } else { &[] }
    }

    /// Empty if this is no string.
    pub fn text(&self) -> &str {
        if let Self::String(text) = self { text } else { "" }
    }

    /// `None` also for one that a viewer's single precision cannot hold.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number.into()),
            Self::Real(number) => (number as f32).is_finite().then_some(number),
            _ => None,
        }
    }

    pub fn numbers<const N: usize>(&self) -> Option<[f64; N]> {
        self.items().iter().map(Self::number).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    /// The reverse of [`Llsd::words`], in rows of `N`.
    pub fn rows<const N: usize>(&self) -> impl ExactSizeIterator<Item = [u16; N]> {
        let row = |row: &[u8]| std::array::from_fn(|i| u16::from_le_bytes([row[2 * i], row[2 * i + 1]]));
        self.bytes().chunks_exact(2 * N).map(row)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.write(&mut out);
        out
    }

    fn write(&self, out: &mut Vec<u8>) {
        let open = |tag: u8, count: usize, content: &[u8], out: &mut Vec<u8>| {
            out.push(tag);
            out.extend((count as u32).to_be_bytes());
            out.extend_from_slice(content);
        };
        match self {
            Self::Undefined => out.push(b'!'),
            Self::Boolean(value) => out.push(b'0' + u8::from(*value)),
            Self::Integer(number) => out.extend(b"i".iter().chain(&number.to_be_bytes())),
            Self::Real(number) => out.extend(b"r".iter().chain(&number.to_be_bytes())),
            Self::String(text) => open(b's', text.len(), text.as_bytes(), out),
            Self::Binary(bytes) => open(b'b', bytes.len(), bytes, out),
            Self::Array(items) => {
                open(b'[', items.len(), &[], out);
                items.iter().for_each(|item| item.write(out));
                out.push(b']');
            }
            Self::Map(entries) => {
                open(b'{', entries.len(), &[], out);
                for (key, value) in entries {
                    open(b'k', key.len(), key.as_bytes(), out);
                    value.write(out);
                }
                out.push(b'}');
            }
        }
    }

    /// The first value in `bytes`, and what follows it.
    pub fn parse(bytes: &[u8]) -> Result<(Self, &[u8])> {
        // Old assets start with this line.
        let rest = bytes.strip_prefix(b"<? LLSD/Binary ?>").map_or(bytes, <[u8]>::trim_ascii_start);
        let mut parser = Parser { rest, values: 0 };
        Ok((parser.value(0)?, parser.rest))
    }
}

struct Parser<'a> {
    rest: &'a [u8],
    values: usize,
}

impl<'a> Parser<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(|| Error::corrupt("its LLSD data is cut short"))
    }

    fn fixed<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N).map(|bytes| std::array::from_fn(|i| bytes[i]))
    }

    fn count(&mut self) -> Result<usize> {
        Ok(u32::from_be_bytes(self.fixed()?) as usize)
    }

    fn sized(&mut self) -> Result<&'a [u8]> {
        self.count().and_then(|count| self.take(count))
    }

    fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.sized()?).into_owned())
    }

    fn expect(&mut self, tag: u8) -> Result<()> {
        let missing = || Error::corrupt(format!("its LLSD data lacks a {:?}", char::from(tag)));
        (self.fixed()? == [tag]).then_some(()).ok_or_else(missing)
    }

    /// No room is reserved for the count, which may be false.
    fn list<T>(&mut self, end: u8, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let items = (0..self.count()?).map(|_| item(self)).collect::<Result<_>>()?;
        self.expect(end).map(|()| items)
    }

    fn value(&mut self, depth: usize) -> Result<Llsd> {
        self.values += 1;
        if depth > MOST_DEPTH || self.values > MOST_VALUES {
            return Err(Error::corrupt("its LLSD data is deeper or longer than that of any mesh"));
        }
        Ok(match self.fixed()? {
            [b'!'] => Llsd::Undefined,
            [tag @ (b'0' | b'1')] => Llsd::Boolean(tag == b'1'),
            [b'i'] => Llsd::Integer(i32::from_be_bytes(self.fixed()?)),
            [b'r'] => Llsd::Real(f64::from_be_bytes(self.fixed()?)),
            [b'u'] => self.take(16).map(|_| Llsd::Undefined)?,
            [b'd'] => self.take(8).map(|_| Llsd::Undefined)?,
            [b's' | b'l'] => Llsd::String(self.text()?),
            [b'b'] => Llsd::Binary(self.sized()?.to_vec()),
            [b'['] => Llsd::Array(self.list(b']', |parser| parser.value(depth + 1))?),
            [b'{'] => Llsd::Map(self.list(b'}', |parser| {
                parser.expect(b'k')?;
                Ok((parser.text()?, parser.value(depth + 1)?))
            })?),
            _ => return Err(Error::corrupt("it is not binary LLSD")),
        })
    }
}
