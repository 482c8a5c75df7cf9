//! STL, binary and ASCII: loose triangles, which are joined where their corners are equal.

use std::collections::HashMap;

use glam::Vec3;
use rcsf_scene::{Asset, Error, Limit, MaterialId, Result};

use super::{surface, text};
use crate::files::Reading;
use crate::import::Polygons;
use crate::import::materials::add_material;
use crate::job::Job;

/// A free text, before the count of triangles.
const HEADER_BYTES: usize = 80;
/// A normal, three corners and two spare bytes.
const TRIANGLE_BYTES: usize = 50;
/// Triangles or lines between two checkpoints.
const BATCH: usize = 1 << 16;

/// Points are in the order of their first use.
#[derive(Default)]
struct Solid {
    points: Vec<Vec3>,
    known: HashMap<[u32; 3], u32>,
    polygons: Polygons,
}

impl Solid {
    fn add_face(&mut self, corners: &[Vec3], job: &mut Job<'_>) -> Result<()> {
        job.tally.table(corners.len(), size_of::<u32>())?;
        for &corner in corners {
            // Adding zero makes -0 and 0 the same.
            let point = *self.known.entry((corner + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
                self.points.push(corner);
                self.points.len() as u32 - 1
            });
            self.polygons.corners.push(point);
        }
        self.polygons.sizes.push(corners.len() as u32);
        job.tally.budget.check(Limit::Vertices, self.points.len() as u64)
    }

    fn finish(self, name: &str, job: &mut Job<'_>) -> Result<()> {
        surface::add_mesh(name, &[(MaterialId(0), self.polygons)], &self.points, None, job)
    }
}

pub(crate) fn read(Reading { bytes, options, budget, report, .. }: Reading<'_>) -> Result<Asset> {
    let (mut job, name) = (Job::new(budget), surface::default_name(options.name));
    add_material(surface::material("", false), &mut job.asset);
    // Many binary files start with "solid" too, but a count of triangles under 16 million has a zero byte.
    let start = &bytes[..bytes.len().min(HEADER_BYTES + 4)];
    let first_words = encoding_rs::UTF_8.decode(start).0.trim_start().to_ascii_lowercase();
    if first_words.starts_with("solid") && !first_words.contains('\0') {
        read_text(&encoding_rs::UTF_8.decode(bytes).0, name, &mut job)?;
    } else {
        read_binary(bytes, &mut job)?.finish(name, &mut job)?;
    }
    surface::finish(job, report)
}

fn read_binary(bytes: &[u8], job: &mut Job<'_>) -> Result<Solid> {
    let (count, data) = (bytes.get(HEADER_BYTES..).and_then(<[u8]>::split_first_chunk))
        .ok_or_else(|| Error::corrupt("it is too short for an STL"))?;
    let (count, triangles) = (u32::from_le_bytes(*count) as usize, data.chunks_exact(TRIANGLE_BYTES));
    if triangles.len() < count {
        return Err(Error::corrupt(format!("it declares {count} triangles, and holds {}", triangles.len())));
    }
    // Exporters that stream leave the count at zero.
    let count = if count == 0 { triangles.len() } else { count };
    let mut solid = Solid::default();
    for (index, triangle) in triangles.take(count).enumerate() {
        if index % BATCH == 0 {
            job.tally.budget.checkpoint("reading triangles", index, count)?;
        }
        let numbers: [f32; 12] = std::array::from_fn(|at| f32::from_le_bytes(triangle.as_chunks().0[at]));
        let corner =
            |first: usize| text::point(&numbers[first..]).map_err(|e| e.at(format!("triangle {index}")));
        solid.add_face(&[corner(3)?, corner(6)?, corner(9)?], job)?;
    }
    Ok(solid)
}

fn read_text(content: &str, file_stem: &str, job: &mut Job<'_>) -> Result<()> {
    let (mut open, mut corners) = (None::<(&str, Solid)>, Vec::new());
    let mut read_line = |line, job: &mut Job<'_>| {
        let (word, rest) = text::keyword(line);
        match (word.to_ascii_lowercase().as_str(), &mut open) {
            ("solid", None) => {
                open = Some((if rest.is_empty() { file_stem } else { rest }, Solid::default()))
            }
            ("vertex", Some(_)) => {
                let (numbers, count) = text::numbers::<3>(rest)?;
                corners.push(text::point(&numbers[..count])?);
            }
            ("endfacet", Some((_, solid))) if corners.len() >= 3 => {
                solid.add_face(&corners, job)?;
                corners.clear();
            }
            ("endfacet", Some(_)) => return Err(Error::corrupt("a facet has fewer than three vertices")),
            ("facet" | "endsolid" | "end", Some(_)) if !corners.is_empty() => {
                return Err(Error::corrupt("the facet before it has no end"));
            }
            ("endsolid" | "end", Some(_)) => {
                open.take().map_or(Ok(()), |(name, solid)| solid.finish(name, job))?
            }
            ("" | "facet" | "outer" | "endloop" | "color", Some(_)) | ("", None) => {}
            _ => return Err(text::unexpected(word, "a word that STL has here")),
        }
        Ok(())
    };
    let total = text::lines(content).count();
    for (number, line) in text::lines(content) {
        if number % BATCH == 1 {
            job.tally.budget.checkpoint("reading triangles", number, total)?;
        }
        read_line(line, job).map_err(text::at_line(number))?;
    }
    if open.is_some() { Err(Error::corrupt("it is cut short before endsolid")) } else { Ok(()) }
}
