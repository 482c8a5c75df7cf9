//! The tables of a binary layer, which Pixar calls a crate file.

use std::collections::HashMap;
use std::rc::Rc;

use rcsf_scene::{Error, ErrorKind, Limit, Result};

use super::binary_values::Values;
use super::cursor::Cursor;
use super::{ENTRY_BYTES, Edit, Layer, Link, Retime, Spec, Value, Word};
use crate::import::number::little_endian;
use crate::job::Tally;

pub(super) const MAGIC: &[u8] = b"PXR-USDC";
/// Version 0.4 compressed the tables, which changed their layout.
const OLDEST_MINOR: u8 = 4;

/// The last part of a path.
#[derive(Clone)]
pub(super) struct Step {
    /// `None` for the root.
    pub parent: Option<usize>,
    pub name: Word,
    pub is_property: bool,
    depth: u64,
}

/// What values refer to by index.
pub(super) struct Tables<'a> {
    pub bytes: &'a [u8],
    /// Of the version, whose major number is zero.
    pub minor: u8,
    pub tokens: Vec<Word>,
    pub strings: Vec<Word>,
    /// `None` for the empty path.
    pub paths: Vec<Option<Step>>,
}

pub(super) fn entry<T>(table: &[T], index: impl TryInto<usize>) -> Result<&T> {
    let found = index.try_into().ok().and_then(|index| table.get(index));
    found.ok_or_else(|| Error::corrupt("an index is past the end of its table"))
}

pub(super) fn parse(bytes: &[u8], tally: &mut Tally<'_>) -> Result<Layer> {
    let mut header = Cursor::new(bytes, MAGIC.len() as u64);
    let version = header.take(8, 1)?;
    let (major, minor) = (version[0], version[1]);
    if major != 0 || minor < OLDEST_MINOR {
        let cause = format!("it is binary USD of version {major}.{minor}, which rcsf does not read");
        return Err(Error::new(ErrorKind::Unsupported, cause).with_remedy("Save it as .usda with usdcat"));
    }
    let mut contents = Cursor::new(bytes, header.unsigned(8)?);
    let count = contents.count()?;
    // Each section has a name of 16 bytes, a start and a size.
    let sections = contents.take(count, 32)?;
    let section = |name: &str| {
        let is_named = |row: &&[u8]| row.starts_with(name.as_bytes()) && row[name.len()] == 0;
        let row = sections.chunks_exact(32).find(is_named);
        let row = row.ok_or_else(|| Error::corrupt(format!("it has no {name} section")))?;
        Ok::<_, Error>(Cursor::new(bytes, little_endian(&row[16..24])))
    };
    let tokens = tokens(section("TOKENS")?, tally)?;
    let mut strings = section("STRINGS")?;
    let count = strings.count()?;
    let strings = strings.take(count, 4)?.chunks_exact(4);
    tally.table(count, size_of::<Word>())?;
    let strings =
        strings.map(|index| entry(&tokens, little_endian(index)).cloned()).collect::<Result<_>>()?;
    let paths = paths(section("PATHS")?, &tokens, tally).map_err(|error| error.at("section PATHS"))?;
    let tables = Tables { bytes, minor, tokens, strings, paths };
    let sections = [section("FIELDS")?, section("FIELDSETS")?, section("SPECS")?];
    let specs = specs(&tables, sections, tally).map_err(|error| error.at("section SPECS"))?;
    Ok(Layer { specs })
}

fn tokens(mut cursor: Cursor<'_>, tally: &mut Tally<'_>) -> Result<Vec<Word>> {
    let (count, size) = (cursor.count()?, cursor.count()?);
    let text = cursor.expanded(size, tally)?;
    if text.iter().filter(|&&byte| byte == 0).count() != count {
        return Err(cursor.fault("it does not have the tokens that it declares"));
    }
    tally.table(count, 3 * size_of::<Word>())?;
    Ok(text.split(|&byte| byte == 0).take(count).map(|token| String::from_utf8_lossy(token).into()).collect())
}

/// The paths are a tree, depth first. Each entry says whether a child comes next, and where its sibling is.
fn paths(mut cursor: Cursor<'_>, tokens: &[Word], tally: &mut Tally<'_>) -> Result<Vec<Option<Step>>> {
    const ONLY_CHILD: i64 = -1;
    let (declared, count) = (cursor.count()?, cursor.count()?);
    let mut column = || cursor.integers(count, 4, tally);
    let (places, names, jumps) = (column()?, column()?, column()?);
    // The empty path is counted, and is not in the tree.
    if declared > count + 1 {
        return Err(Error::corrupt("it does not have the paths that it declares"));
    }
    tally.table(declared, ENTRY_BYTES as usize)?;
    let mut paths: Vec<Option<Step>> = vec![None; declared];
    let mut pending = vec![(0, None, 0)];
    while let Some((row, parent, depth)) = pending.pop() {
        let place = *entry(&places, row)? as usize;
        // This also ends a loop of jumps.
        if entry(&paths, place)?.is_some() {
            return Err(Error::corrupt("a path is listed twice"));
        }
        tally.budget.check(Limit::Depth, depth)?;
        let name = if parent.is_some() {
            entry(tokens, names[row].unsigned_abs())?.clone()
        } else {
            Word::default()
        };
        paths[place] = Some(Step { parent, name, is_property: names[row] < 0, depth });
        if jumps[row] >= 0 {
            pending.push((row.saturating_add(jumps[row].max(1) as usize), parent, depth));
        }
        if jumps[row] > 0 || jumps[row] == ONLY_CHILD {
            pending.push((row + 1, Some(place), depth + 1));
        }
    }
    Ok(paths)
}

/// One spec for each path, after the layer's own.
fn specs(tables: &Tables<'_>, sections: [Cursor<'_>; 3], tally: &mut Tally<'_>) -> Result<Vec<Spec>> {
    const END_OF_SET: i64 = -1;
    let [mut fields, mut sets, mut rows] = sections;
    let count = fields.count()?;
    let (names, values) =
        (fields.integers(count, 4, tally)?, fields.expanded(count.saturating_mul(8), tally)?);
    let count = sets.count()?;
    let sets = sets.integers(count, 4, tally)?;
    let count = rows.count()?;
    let (places, first_fields) = (rows.integers(count, 4, tally)?, rows.integers(count, 4, tally)?);

    let mut specs: Vec<Spec> = (0..=tables.paths.len()).map(|_| Spec::default()).collect();
    let spec_of = |place: usize| {
        if tables.paths[place].as_ref().is_some_and(|step| step.depth == 0) { 0 } else { place + 1 }
    };
    let mut reader = Values { tables, tally, known: HashMap::new() };
    for (done, (place, first)) in places.into_iter().zip(first_fields).enumerate() {
        reader.tally.budget.checkpoint("reading", done, count)?;
        let Some(step) = entry(&tables.paths, place)? else { continue };
        let own = spec_of(place as usize);
        if let Some(parent) = step.parent {
            let parent = &mut specs[spec_of(parent)];
            let below = if step.is_property { &mut parent.properties } else { &mut parent.children };
            below.insert(step.name.clone(), own);
        }
        entry(&sets, first)?;
        for &field in sets[first as usize..].iter().take_while(|&&field| field != END_OF_SET) {
            reader.tally.decoded(ENTRY_BYTES)?;
            let name = entry(&tables.tokens, *entry(&names, field)?)?;
            let value = reader.field(u64::from_le_bytes(*entry(values.as_chunks::<8>().0, field)?))?;
            if &**name == "primChildren" {
                reader.tally.table(value.words().len(), size_of::<Word>())?;
                specs[own].order = value.words().to_vec();
            }
            specs[own].fields.insert(name.clone(), value);
        }
    }
    join_sublayers(&mut specs[0]);
    Ok(specs)
}

/// Sublayers and their offsets are stored apart.
fn join_sublayers(layer: &mut Spec) {
    let offsets = layer.fields.remove("subLayerOffsets").unwrap_or(Value::Unread);
    let mut offsets =
        offsets.numbers().chunks_exact(2).map(|pair| Retime { offset: pair[0], scale: pair[1] });
    if let Some(sublayers) = layer.fields.get_mut("subLayers") {
        let link = |asset: &Word| Link {
            asset: asset.clone(),
            retime: offsets.next().unwrap_or_default(),
            ..Link::default()
        };
        *sublayers = Value::Edits(Rc::new(vec![(Edit::Set, sublayers.words().iter().map(link).collect())]));
    }
}
