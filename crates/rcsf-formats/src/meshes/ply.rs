//! Stanford PLY: one mesh, with attributes on its vertices or on its faces.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec4};
use rcsf_scene::{Asset, Code, Error, Extra, Limit, Result};

use super::ply_data::{self, Data, Element, Kind, Type};
use super::{surface, text};
use crate::files::Reading;
use crate::import::Polygons;
use crate::import::materials::{add_material, use_image};
use crate::job::{Job, Note};
use crate::pictures::Pictures;

const UNREAD: Note = Note(Code::lost("mesh-data-not-read"), "these elements and properties are not read");

const POSITION: &[[&str; 3]] = &[["x", "y", "z"]];
const NORMAL: &[[&str; 3]] = &[["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]];
const COLOR: &[[&str; 3]] =
    &[["red", "green", "blue"], ["r", "g", "b"], ["diffuse_red", "diffuse_green", "diffuse_blue"]];
const ALPHA: &[[&str; 1]] = &[["alpha"], ["a"], ["diffuse_alpha"]];
const UV: &[[&str; 2]] = &[["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];
const CORNERS: &[[&str; 1]] = &[["vertex_indices"], ["vertex_index"]];
/// Rows between two checkpoints.
const BATCH: usize = 1 << 16;

/// Finds an element's properties, and remembers which are used.
struct Columns<'a> {
    element: &'a Element,
    is_used: Vec<bool>,
}

impl<'a> Columns<'a> {
    fn new(element: &'a Element) -> Self {
        Self { element, is_used: vec![false; element.properties.len()] }
    }

    /// The columns of the first spelling that the element has.
    fn find<const N: usize>(&mut self, spellings: &[[&str; N]], is_list: bool) -> Option<[usize; N]> {
        let properties = &self.element.properties;
        let column =
            |name| properties.iter().position(|own| own.name == name && own.length.is_some() == is_list);
        let found = spellings.iter().map(|names| names.map(column)).find(|found| !found.contains(&None))?;
        let found = found.map(Option::unwrap_or_default);
        found.iter().for_each(|&column| self.is_used[column] = true);
        Some(found)
    }

    /// What reads a row's linear colour. Alpha is passed over: scanners fill it with anything.
    fn color(&mut self) -> Option<impl Fn(&[Vec<f64>]) -> Vec4 + use<>> {
        let columns = self.find(COLOR, false)?;
        self.find(ALPHA, false);
        let full = match self.element.properties[columns[0]].value {
            Type(Kind::Float, _) => 1.0,
            Type(_, 2) => f32::from(u16::MAX),
            _ => f32::from(u8::MAX),
        };
        Some(move |row: &[Vec<f64>]| surface::linear((Vec3::from(values(row, columns)) / full).extend(1.0)))
    }

    /// Calls `each` with every row, and notes what was not asked for.
    fn read(
        self,
        data: &mut Data<'_>,
        job: &mut Job<'_>,
        mut each: impl FnMut(&[Vec<f64>], &mut Job<'_>) -> Result<()>,
    ) -> Result<()> {
        let Element { name, count, properties } = self.element;
        if properties.is_empty() || *count == 0 {
            return Ok(());
        }
        for (property, _) in properties.iter().zip(self.is_used).filter(|(_, is_used)| !is_used) {
            job.tally.table(name.len(), 1)?;
            job.notes.add(UNREAD, format!("{name}.{}", property.name));
        }
        let mut row = vec![Vec::new(); properties.len()];
        for index in 0..*count {
            if index % BATCH == 0 {
                job.tally.budget.checkpoint("reading rows", index, *count)?;
            }
            let read = data.row(self.element, &mut row).and_then(|()| each(&row, job));
            read.map_err(|error| error.at(format!("{name} {index}")))?;
        }
        Ok(())
    }
}

fn values<const N: usize>(row: &[Vec<f64>], columns: [usize; N]) -> [f32; N] {
    columns.map(|column| row[column][0] as f32)
}

/// Each list has a value for every point, or is empty.
#[derive(Default)]
struct Points {
    places: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    colors: Vec<Vec4>,
}

pub(crate) fn read(Reading { bytes, side_files, options, budget, report }: Reading<'_>) -> Result<Asset> {
    let ((header, mut data), mut job) = (ply_data::open(bytes)?, Job::new(budget));
    let point_count = header.elements.iter().find(|element| element.name == "vertex").map_or(0, |e| e.count);
    // By the number of their texture.
    let (mut points, mut faces) = (None, BTreeMap::<usize, Polygons>::new());
    for element in &header.elements {
        let (columns, data, job) = (Columns::new(element), &mut data, &mut job);
        match element.name.as_str() {
            "vertex" if points.is_none() => points = Some(read_points(columns, data, job)?),
            "face" | "tristrips" if element.count > 0 => {
                read_faces(columns, point_count, header.textures.len(), &mut faces, data, job)?;
            }
            _ => columns.read(data, job, |_, _| Ok(()))?,
        }
    }
    let points = points.unwrap_or_default();
    let (mut pictures, mut parts) = (Pictures::new(side_files), Vec::new());
    for (texture, mut polygons) in faces {
        job.tally.table(polygons.corners.len(), size_of::<(Vec2, Vec3, Vec4)>())?;
        points.give_attributes(&mut polygons);
        let path = header.textures.get(texture).filter(|_| !polygons.uvs.is_empty());
        let picture = path.map_or(Ok(None), |path| pictures.find(&[path], &[], &mut job))?;
        let image = picture.map_or(Ok(None), |picture| pictures.image(picture, &mut job))?;
        // glTF would multiply the texture by colours that repeat it.
        if image.is_some() && polygons.colors.pop().is_some() {
            job.notes.add(UNREAD, "colours under a texture");
        }
        let mut material = surface::material("", image.is_some() || !polygons.colors.is_empty());
        material.base_color_texture = image.map(|image| use_image(image, Extra::new(), &mut job.asset));
        parts.push((add_material(material, &mut job.asset), polygons));
    }
    surface::add_mesh(surface::default_name(options.name), &parts, &points.places, None, &mut job)?;
    surface::note_loose(points.places.len(), parts.iter().flat_map(|part| &part.1.corners).copied(), report);
    surface::finish(job, report)
}

impl Points {
    /// The faces' own attributes come first.
    fn give_attributes(&self, polygons: &mut Polygons) {
        fn at_corners<T: Copy>(list: &[T], corners: &[u32]) -> Option<Vec<T>> {
            corners.iter().map(|&point| list.get(point as usize).copied()).collect()
        }
        polygons.normals = at_corners(&self.normals, &polygons.corners).unwrap_or_default();
        if polygons.uvs.is_empty() {
            polygons.uvs.extend(at_corners(&self.uvs, &polygons.corners));
        }
        if polygons.colors.is_empty() {
            polygons.colors.extend(at_corners(&self.colors, &polygons.corners));
        }
    }
}

fn read_points(mut columns: Columns<'_>, data: &mut Data<'_>, job: &mut Job<'_>) -> Result<Points> {
    job.tally.budget.check(Limit::Vertices, columns.element.count as u64)?;
    let place = columns.find(POSITION, false).ok_or_else(|| Error::corrupt("its vertices lack x, y or z"))?;
    let (normal, uv, color) = (columns.find(NORMAL, false), columns.find(UV, false), columns.color());
    let mut points = Points::default();
    columns.read(data, job, |row, _| {
        points.places.push(text::point(&values(row, place))?);
        points.normals.extend(normal.map(|normal| Vec3::from(values(row, normal))));
        points.uvs.extend(uv.map(|uv| values(row, uv)).map(|[u, v]| surface::uv(u, v)));
        points.colors.extend(color.as_ref().map(|color| color(row)));
        Ok(())
    })?;
    Ok(points)
}

fn read_faces(
    mut columns: Columns<'_>,
    point_count: usize,
    texture_count: usize,
    faces: &mut BTreeMap<usize, Polygons>,
    data: &mut Data<'_>,
    job: &mut Job<'_>,
) -> Result<()> {
    let [corners] =
        columns.find(CORNERS, true).ok_or_else(|| Error::corrupt("its faces lack vertex_indices"))?;
    let is_strips = columns.element.name == "tristrips";
    let (uvs, texture) = (columns.find(&[["texcoord"]], true), columns.find(&[["texnumber"]], false));
    let color = columns.color();
    let point = |&index: &f64| match (0.0..point_count as f64).contains(&index) && index.fract() == 0.0 {
        true => Ok(index as u32),
        false => Err(Error::corrupt(format!("it has vertex {index}, and there are {point_count}"))),
    };
    columns.read(data, job, |row, job| {
        let corners = &row[corners];
        job.tally.table(corners.len(), if is_strips { 4 } else { 1 } * size_of::<(u32, Vec2, Vec4)>())?;
        if corners.len() < 3 {
            return Ok(());
        }
        let texture = texture.map_or(0, |[column]| (row[column][0] as usize).min(texture_count));
        let polygons = faces.entry(texture).or_default();
        if is_strips {
            // -1 starts a new strip, and every second triangle of one is wound the other way.
            for (at, three) in
                corners.split(|&index| index < 0.0).flat_map(|strip| strip.windows(3).enumerate())
            {
                polygons.corners.extend([
                    point(&three[at % 2])?,
                    point(&three[1 - at % 2])?,
                    point(&three[2])?,
                ]);
                polygons.sizes.push(3);
            }
        } else {
            corners.iter().try_for_each(|index| point(index).map(|point| polygons.corners.push(point)))?;
            polygons.sizes.push(corners.len() as u32);
        }
        if let Some([column]) = uvs {
            let pairs = row[column].chunks_exact(2).map(|pair| surface::uv(pair[0] as f32, pair[1] as f32));
            polygons.uvs.resize(1, Vec::new());
            polygons.uvs[0].extend(pairs);
            polygons.uvs[0].resize(polygons.corners.len(), Vec2::ZERO);
        }
        if let Some(color) = &color {
            polygons.colors.resize(1, Vec::new());
            polygons.colors[0].resize(polygons.corners.len(), color(row));
        }
        Ok(())
    })
}
