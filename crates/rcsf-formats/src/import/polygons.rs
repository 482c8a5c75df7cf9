//! Polygons with attributes at their corners, to a primitive of triangles with attributes at its vertices.

use std::cmp::Ordering;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use rcsf_scene::{Error, Morph, Primitive, Result, Vertices};

use super::Weights;
use crate::geometry::mend_normals;
use crate::job::Tally;

/// Cutting a hollow polygon takes time with the square of its corners, so one with more than this becomes a fan.
const MOST_CUT_CORNERS: usize = 1024;

/// The faces of one material. Every list of attributes has a value for each corner, or is empty.
#[derive(Debug, Default)]
pub(crate) struct Polygons {
    /// How many corners each face has. Faces of under three are passed over.
    pub sizes: Vec<u32>,
    /// The point at each corner, anticlockwise from the front.
    pub corners: Vec<u32>,
    pub normals: Vec<Vec3>,
    /// With the origin at the image's top left.
    pub uvs: Vec<Vec<Vec2>>,
    /// Linear.
    pub colors: Vec<Vec<Vec4>>,
}

/// What all the faces of a mesh share. Each list has a value for each point.
#[derive(Clone, Copy)]
pub(crate) struct Shape<'a> {
    pub points: &'a [Vec3],
    pub weights: Option<&'a Weights>,
    /// A morph target's list may also be empty.
    pub morphs: &'a [Morph],
}

impl Polygons {
    /// One vertex for the corners that agree in everything, in the order of the points. `None` with no triangle.
    pub fn primitive(&self, shape: Shape<'_>, tally: &mut Tally<'_>) -> Result<Option<Primitive>> {
        self.check(shape)?;
        tally.table(self.corners.len(), 4 * size_of::<u32>())?;
        let triangles = self.triangles(shape.points);
        if triangles.is_empty() {
            return Ok(None);
        }
        let mut sorted: Vec<u32> = (0..self.corners.len() as u32).collect();
        sorted.sort_by(|&a, &b| self.compare(a as usize, b as usize));
        let (mut firsts, mut vertex_of) = (Vec::<usize>::new(), vec![0; self.corners.len()]);
        for corner in sorted.into_iter().map(|corner| corner as usize) {
            if firsts.last().is_none_or(|&first| self.compare(first, corner).is_ne()) {
                firsts.push(corner);
            }
            vertex_of[corner] = firsts.len() as u32 - 1;
        }
        tally.vertices(firsts.len())?;
        let lists = 2 + self.uvs.len() + self.colors.len() + 2 * shape.morphs.len();
        tally.table(firsts.len(), lists * size_of::<Vec3>())?;

        fn pick<T: Copy>(list: &[T], places: impl Iterator<Item = usize>) -> Vec<T> {
            places.filter_map(|place| list.get(place).copied()).collect()
        }
        let points: Vec<u32> = firsts.iter().map(|&corner| self.corners[corner]).collect();
        let at_points = |list: &[Vec3]| pick(list, points.iter().map(|&point| point as usize));
        let morph = |morph: &Morph| Morph {
            positions: at_points(&morph.positions),
            normals: at_points(&morph.normals),
            ..Morph::default()
        };
        let mut vertices = Vertices {
            positions: at_points(shape.points),
            normals: pick(&self.normals, firsts.iter().copied())
                .into_iter()
                .map(Vec3::normalize_or_zero)
                .collect(),
            uvs: self.uvs.iter().map(|set| pick(set, firsts.iter().copied())).collect(),
            colors: self.colors.iter().map(|set| pick(set, firsts.iter().copied())).collect(),
            influences: shape.weights.map_or(Ok(Vec::new()), |weights| weights.sets(&points, tally))?,
            morphs: shape.morphs.iter().map(morph).collect(),
            ..Vertices::default()
        };
        let indices: Vec<u32> = triangles.into_iter().map(|corner| vertex_of[corner]).collect();
        mend_normals(&mut vertices, &indices);
        Ok(Some(Primitive {
            vertices: Arc::new(vertices),
            indices: Some(Arc::new(indices)),
            ..Primitive::default()
        }))
    }

    fn check(&self, shape: Shape<'_>) -> Result<()> {
        let count = self.corners.len();
        let mut lengths = self.uvs.iter().map(Vec::len).chain(self.colors.iter().map(Vec::len));
        let fault = if self.sizes.iter().map(|&size| u64::from(size)).sum::<u64>() != count as u64
            || count > u32::MAX as usize
        {
            "its faces' sizes do not add up to its corners"
        } else if self.corners.iter().any(|&point| point as usize >= shape.points.len()) {
            "a face has a point that does not exist"
        } else if ![0, count].contains(&self.normals.len()) || lengths.any(|length| length != count) {
            "an attribute does not have a value for each corner"
        } else {
            return Ok(());
        };
        Err(Error::corrupt(fault))
    }

    fn compare(&self, a: usize, b: usize) -> Ordering {
        fn by<T: bytemuck::Pod>(list: &[T], a: usize, b: usize) -> Ordering {
            list.get(a).map(bytemuck::bytes_of).cmp(&list.get(b).map(bytemuck::bytes_of))
        }
        self.corners[a].cmp(&self.corners[b]).then_with(|| {
            let sets =
                self.uvs.iter().map(|set| by(set, a, b)).chain(self.colors.iter().map(|set| by(set, a, b)));
            sets.fold(by(&self.normals, a, b), Ordering::then)
        })
    }

    /// The corner at each corner of each triangle.
    fn triangles(&self, points: &[Vec3]) -> Vec<usize> {
        let (mut triangles, mut start) = (Vec::new(), 0);
        let (mut cutter, mut cut) = (earcut::Earcut::new(), Vec::<usize>::new());
        for size in self.sizes.iter().map(|&size| size as usize) {
            let first = start;
            start += size;
            let at = |corner: usize| points[self.corners[first + corner % size] as usize];
            let normal: Vec3 = (2..size).map(|i| (at(i - 1) - at(0)).cross(at(i) - at(0))).sum();
            let is_hollow = |i: usize| (at(i + 1) - at(i)).cross(at(i + 2) - at(i + 1)).dot(normal) < 0.0;
            cut.clear();
            if let Some(normal) = normal
                .try_normalize()
                .filter(|_| (4..=MOST_CUT_CORNERS).contains(&size) && (0..size).any(is_hollow))
            {
                let across = normal.any_orthonormal_vector();
                cutter.earcut(
                    (0..size).map(|i| [at(i).dot(across), at(i).dot(normal.cross(across))]),
                    &[],
                    &mut cut,
                );
            }
            if cut.is_empty() {
                cut.extend((2..size).flat_map(|i| [0, i - 1, i]));
            }
            triangles.extend(cut.iter().map(|corner| first + corner));
        }
        triangles
    }
}
