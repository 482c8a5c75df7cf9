//! Wavefront OBJ. Each group of each object becomes a mesh, with a primitive for each material.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};
use rcsf_scene::{Asset, Code, Error, Limit, Node, Result};

use super::mtl::Library;
use super::{surface, text};
use crate::files::Reading;
use crate::import::Polygons;
use crate::job::{Job, Note};

const UNREAD: Note =
    Note(Code::lost("mesh-data-not-read"), "only polygons are read, and not these statements");
/// Points, lines, curves and curved surfaces.
const NOT_POLYGONS: [&str; 5] = ["p", "l", "curv", "curv2", "surf"];
/// The group of faces that are in none.
const DEFAULT_GROUP: &str = "default";
/// Lines between two checkpoints.
const BATCH: usize = 1 << 16;
/// A colour with a channel above this counts to 255, and not to 1.
const BRIGHTEST: f32 = 2.0;

/// Indices from zero.
#[derive(Clone, Copy)]
struct Corner {
    point: u32,
    uv: Option<u32>,
    normal: Option<u32>,
}

/// The faces of one group that have one material.
#[derive(Default)]
struct Faces {
    material: String,
    sizes: Vec<u32>,
    corners: Vec<Corner>,
    is_smooth: bool,
}

struct Group {
    object: String,
    name: String,
    parts: Vec<Faces>,
}

/// Names by number, so that a long one is not copied or hashed again at every change of group.
#[derive(Default)]
struct Names(HashMap<String, usize>, Vec<String>);

impl Names {
    fn number(&mut self, name: &str) -> usize {
        *self.0.entry(name.to_owned()).or_insert_with(|| {
            self.1.push(name.to_owned());
            self.1.len() - 1
        })
    }
}

#[derive(Default)]
struct Document {
    points: Vec<Vec3>,
    /// For the points up to the last that has one.
    colors: Vec<Option<Vec3>>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    libraries: Vec<String>,
    groups: Vec<Group>,
    names: Names,
    /// The object, the group and the material that faces now go to.
    current: [usize; 3],
    is_smooth: bool,
    group_of: HashMap<[usize; 2], usize>,
    part_of: HashMap<[usize; 3], (usize, usize)>,
    /// How many points, texture coordinates and normals the faces need, and the line that needs the most.
    needed: [(usize, usize); 3],
}

pub(crate) fn read(Reading { bytes, side_files, options, budget, report }: Reading<'_>) -> Result<Asset> {
    let (mut job, stem) = (Job::new(budget), surface::default_name(options.name));
    let document = Document::parse(&encoding_rs::UTF_8.decode(bytes).0, &mut job)?;
    let mut library = Library::open(&document.libraries, stem, side_files, &mut job)?;
    let colors = document.linear_colors();
    let mut holders = HashMap::new();
    for Group { object, name, parts } in &document.groups {
        let mut polygons = Vec::new();
        for faces in parts {
            // glTF multiplies a texture by the vertices' colours, which in a scan repeat it.
            let is_colored =
                |corner: &Corner| document.colors.get(corner.point as usize).is_some_and(Option::is_some);
            let has_colors = faces.corners.iter().any(is_colored);
            let (material, shows_colors) = library.material(&faces.material, has_colors, &mut job)?;
            let mut own = document.polygons(faces, shows_colors.then_some(&colors), &mut job)?;
            if own.uvs.is_empty() && job.asset.materials[material].textures().next().is_some() {
                own.uvs.push(vec![Vec2::ZERO; own.corners.len()]);
            }
            polygons.push((material, own));
        }
        let holder = || job.asset.add_node(Node { name: object.clone(), ..Node::default() }, None);
        let is_nested = !object.is_empty() && !name.is_empty() && name != object;
        let parent = is_nested.then(|| *holders.entry(object).or_insert_with(holder));
        let name = [name, object].into_iter().find(|name| !name.is_empty()).map_or(stem, String::as_str);
        surface::add_mesh(name, &polygons, &document.points, parent, &mut job)?;
    }
    let corners = document.groups.iter().flat_map(|group| &group.parts).flat_map(|faces| &faces.corners);
    surface::note_loose(document.points.len(), corners.map(|corner| corner.point), report);
    surface::finish(job, report)
}

impl Document {
    fn parse(content: &str, job: &mut Job<'_>) -> Result<Self> {
        let (mut document, mut joined) = (Self::default(), String::new());
        document.current = [document.names.number(""); 3];
        let total = text::lines(content).count();
        for (number, line) in text::lines(content).chain([(total, "")]) {
            if number % BATCH == 1 {
                job.tally.budget.checkpoint("reading lines", number, total)?;
            }
            if let Some(start) = line.strip_suffix('\\').filter(|_| !line.starts_with('#')) {
                joined.extend([start, " "]);
                continue;
            }
            if !joined.is_empty() {
                joined.push_str(line);
            }
            let whole = if joined.is_empty() { line } else { joined.trim() };
            document.statement(whole, number, job).map_err(text::at_line(number))?;
            joined.clear();
        }
        // A face may come before its vertices.
        let lists = ["vertex", "texture coordinate", "normal"].into_iter().zip(document.counts());
        for ((noun, count), (needed, line)) in lists.zip(document.needed) {
            // Some exporters number attributes that they do not write.
            if needed > count && (count > 0 || noun == "vertex") {
                let cause = format!("a face has {noun} {needed}, and there are {count}");
                return Err(text::at_line(line)(Error::corrupt(cause)));
            }
        }
        Ok(document)
    }

    fn counts(&self) -> [usize; 3] {
        [self.points.len(), self.uvs.len(), self.normals.len()]
    }

    fn statement(&mut self, line: &str, number: usize, job: &mut Job<'_>) -> Result<()> {
        let (word, rest) = text::keyword(line);
        match word {
            "v" => {
                job.tally.budget.check(Limit::Vertices, self.points.len() as u64 + 1)?;
                let (numbers, count) = text::numbers::<6>(rest)?;
                if count == numbers.len() {
                    self.colors.resize(self.points.len(), None);
                    self.colors.push(Some(Vec3::from_slice(&numbers[3..])));
                }
                self.points.push(text::point(&numbers[..count])?);
            }
            "vt" => {
                job.tally.table(1, size_of::<Vec2>())?;
                self.uvs.push(text::numbers(rest).map(|([u, v], _)| surface::uv(u, v))?);
            }
            "vn" => {
                job.tally.table(1, size_of::<Vec3>())?;
                // A normal that is no number, such as -1.#IND, is made again from its faces.
                self.normals.push(text::numbers(rest).map_or(Vec3::ZERO, |(numbers, _)| numbers.into()));
            }
            "f" | "fo" => self.face(rest, number, job)?,
            "o" => self.current = [self.names.number(rest), self.names.number(""), self.current[2]],
            "g" => self.current[1] = self.names.number(if rest == DEFAULT_GROUP { "" } else { rest }),
            "usemtl" => self.current[2] = self.names.number(rest),
            "s" => self.is_smooth = !matches!(rest, "off" | "0"),
            "mtllib" => self.libraries.push(rest.to_owned()),
            _ if NOT_POLYGONS.contains(&word) => job.notes.add(UNREAD, word),
            _ => {}
        }
        Ok(())
    }

    fn face(&mut self, corners: &str, line: usize, job: &mut Job<'_>) -> Result<()> {
        let (group, part) = self.current_part(job)?;
        let counts = self.counts();
        let faces = &mut self.groups[group].parts[part];
        let before = faces.corners.len();
        for word in text::words(corners) {
            job.tally.table(1, size_of::<Corner>())?;
            let (fault, mut indices) = (|| text::unexpected(word, "a corner of a face"), [None; 3]);
            for (list, index) in word.split('/').enumerate().take(3).filter(|(_, index)| !index.is_empty()) {
                let from_one = match index.parse::<i32>().map_err(|_| fault())? {
                    0 if list > 0 => continue,
                    back @ ..0 => (counts[list] + 1).saturating_sub(back.unsigned_abs() as usize),
                    index => index as usize,
                };
                indices[list] = Some(from_one.checked_sub(1).ok_or_else(fault)? as u32);
                self.needed[list] = self.needed[list].max((from_one, line));
            }
            faces.corners.push(Corner {
                point: indices[0].ok_or_else(fault)?,
                uv: indices[1],
                normal: indices[2],
            });
        }
        match faces.corners.len() - before {
            // It is a line or a point, or the file is cut short.
            0..3 => {
                faces.corners.truncate(before);
                job.notes.add(UNREAD, "f with fewer than three corners");
            }
            size => faces.sizes.push(size as u32),
        }
        faces.is_smooth |= self.is_smooth;
        Ok(())
    }

    fn current_part(&mut self, job: &mut Job<'_>) -> Result<(usize, usize)> {
        if let Some(&known) = self.part_of.get(&self.current) {
            return Ok(known);
        }
        let [object, name, material] = self.current.map(|name| self.names.1[name].clone());
        job.tally.budget.check(Limit::Nodes, self.part_of.len() as u64 + 1)?;
        job.tally.table(object.len() + name.len() + material.len(), 3)?;
        let group = *self.group_of.entry([self.current[0], self.current[1]]).or_insert_with(|| {
            self.groups.push(Group { object, name, parts: Vec::new() });
            self.groups.len() - 1
        });
        let parts = &mut self.groups[group].parts;
        parts.push(Faces { material, ..Faces::default() });
        Ok(*self.part_of.entry(self.current).or_insert((group, parts.len() - 1)))
    }

    fn linear_colors(&self) -> Vec<Vec4> {
        let in_bytes = self.colors.iter().flatten().any(|color| color.max_element() > BRIGHTEST);
        let full = if in_bytes { 255.0 } else { 1.0 };
        let linear = |color: Vec3| surface::linear((color / full).extend(1.0));
        self.colors.iter().map(|color| color.map_or(Vec4::ONE, linear)).collect()
    }

    fn polygons(&self, faces: &Faces, colors: Option<&Vec<Vec4>>, job: &mut Job<'_>) -> Result<Polygons> {
        fn at<T: Copy>(list: &[T], index: Option<u32>) -> Option<T> {
            list.get(index? as usize).copied()
        }
        job.tally.room_for((faces.corners.len() * size_of::<(u32, Vec2, Vec3, Vec4)>()) as u64)?;
        let corners = || faces.corners.iter();
        let uvs = corners().map(|corner| at(&self.uvs, corner.uv));
        let normals = corners().map(|corner| at(&self.normals, corner.normal));
        let has_uvs = uvs.clone().any(|uv| uv.is_some());
        // A zero normal becomes the mean of its faces'.
        let has_normals = faces.is_smooth || normals.clone().any(|normal| normal.is_some());
        let colors =
            colors.map(|colors| corners().map(|c| at(colors, Some(c.point)).unwrap_or(Vec4::ONE)).collect());
        Ok(Polygons {
            sizes: faces.sizes.clone(),
            corners: corners().map(|corner| corner.point).collect(),
            normals: normals.filter(|_| has_normals).map(Option::unwrap_or_default).collect(),
            uvs: Vec::from_iter(has_uvs.then(|| uvs.map(Option::unwrap_or_default).collect())),
            colors: Vec::from_iter(colors),
        })
    }
}
