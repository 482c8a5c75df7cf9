//! What one of libFuzzer's inputs stands for: three bytes of choices, then the parts of a file.

use std::collections::BTreeMap;

use crate::groups::{Group, Kind, Packing};
use crate::packing;

/// Starts each part but the first. The part's name follows, on the same line.
const PART_MARK: &[u8] = b"\n@@part ";
/// Every main file's name starts with it.
pub const STEM: &str = "doll";

/// A name and its bytes.
pub type Part = (String, Vec<u8>);

pub struct Case {
    pub kind: Kind,
    /// Chooses what is done with the file.
    pub job: u8,
    /// Chooses the format that the result is written in.
    pub output: u8,
    parts: Vec<Part>,
}

pub fn find(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    bytes.windows(wanted.len()).position(|window| window[0] == wanted[0] && window == wanted)
}

/// The reverse of [`Case::decode`]. The first part loses its name.
pub fn encode(choices: [u8; 3], parts: &[Part]) -> Vec<u8> {
    let mut input = choices.to_vec();
    for (index, (name, bytes)) in parts.iter().enumerate() {
        if index > 0 {
            input.extend([PART_MARK, name.as_bytes(), b"\n"].concat());
        }
        input.extend(bytes);
    }
    input
}

impl Case {
    pub fn decode(group: &Group, input: &[u8]) -> Option<Self> {
        let (&[kind, job, output], mut rest) = input.split_first_chunk()?;
        let (mut parts, mut name) = (Vec::new(), String::new());
        while let Some(end) = find(rest, PART_MARK) {
            parts.push((name, rest[..end].to_vec()));
            let mut lines = rest[end + PART_MARK.len()..].splitn(2, |&byte| byte == b'\n');
            name = String::from_utf8_lossy(lines.next()?).into_owned();
            rest = lines.next()?;
        }
        parts.push((name, rest.to_vec()));
        Some(Self { kind: group.kinds[usize::from(kind) % group.kinds.len()], job, output, parts })
    }

    pub fn name(&self) -> String {
        format!("{STEM}.{}", self.kind.0)
    }

    pub fn main_file(&self) -> Vec<u8> {
        match self.kind.1 {
            Packing::Loose => self.parts[0].1.clone(),
            Packing::Zip => packing::zip(&self.parts[1..]),
            Packing::MeshAsset => packing::mesh_asset(&self.parts[1..]),
        }
    }

    pub fn side_files(&self) -> BTreeMap<String, Vec<u8>> {
        self.parts[1..].iter().filter(|_| self.kind.1 == Packing::Loose).cloned().collect()
    }
}
