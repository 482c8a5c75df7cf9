//! A soup made fit to compute on: welded, with no flat or doubled triangle, and facing outwards.

use std::collections::{HashMap, HashSet};

use glam::{IVec3, Vec3};
use rcsf_scene::{Budget, Result};

use super::skeleton::Skeleton;
use crate::autorig::Soup;
use crate::autorig::lists::Lists;
use crate::autorig::pacing::{pace, paced};

const STAGE: &str = "welding the surface";
/// Vertices this near are doubles. Of the skeleton's size: 0.05 mm on a person.
const WELD: f32 = 3e-5;
/// Twice the area of a triangle that rounding alone could have made.
const FLAT: f32 = 1e-12;
/// An edge between two vertices with more triangles than this is not followed, which bounds the search.
const MOST_AROUND: usize = 64;

/// In the space of its [`Skeleton`].
pub struct Surface {
    /// For each vertex of the soup, its point.
    pub point_of: Vec<u32>,
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// For each point, its triangles.
    pub around: Lists,
    /// For each point, the length of the open edges that start there.
    pub rims: Vec<f32>,
}

impl Surface {
    pub fn of(soup: &Soup, skeleton: &Skeleton, budget: &Budget) -> Result<Self> {
        let (points, point_of) = weld(soup, skeleton, budget)?;
        let (mut seen, mut triangles) = (HashSet::with_capacity(soup.triangles.len()), Vec::new());
        for (done, corners) in soup.triangles.iter().enumerate() {
            pace(budget, STAGE, done, soup.triangles.len())?;
            let corners = corners.map(|corner| point_of[corner as usize]);
            let ([a, b, c], mut key) = (corners.map(|corner| points[corner as usize]), corners);
            key.sort_unstable();
            triangles.extend(((b - a).cross(c - a).length() > FLAT && seen.insert(key)).then_some(corners));
        }
        let uses = triangles.iter().zip(0..).flat_map(|(corners, at)| corners.map(|corner| (corner, at)));
        let (around, rims) = (Lists::of(points.len(), uses), vec![0.0; points.len()]);
        let mut surface = Self { point_of, points, triangles, around, rims };
        surface.face_outwards(skeleton, budget).map(|()| surface)
    }

    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|corner| self.points[corner as usize])
    }

    /// A triangle's normal, as long as its area.
    pub fn facing(&self, triangle: usize) -> Vec3 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a) / 2.0
    }

    /// Of unit length, or zero.
    pub fn normal(&self, point: usize) -> Vec3 {
        let weighted = |&triangle: &u32| {
            let [a, b] = self.others(triangle, point).map(|other| self.points[other] - self.points[point]);
            a.cross(b).normalize_or_zero() * a.cross(b).length().atan2(a.dot(b))
        };
        self.around[point].iter().map(weighted).sum::<Vec3>().normalize_or_zero()
    }

    /// The two corners of a triangle that follow one of its points.
    pub fn others(&self, triangle: u32, point: usize) -> [usize; 2] {
        let corners = self.triangles[triangle as usize].map(|corner| corner as usize);
        let own = corners.iter().position(|&corner| corner == point).unwrap_or_default();
        [corners[(own + 1) % 3], corners[(own + 2) % 3]]
    }

    /// Winds each sheet one way, with most of it facing away from the nearest bone.
    fn face_outwards(&mut self, skeleton: &Skeleton, budget: &Budget) -> Result<()> {
        /// A sheet's side is settled by about this many of its triangles.
        const VOTERS: usize = 2000;
        let (count, mut done) = (self.triangles.len(), 0);
        let mut is_reached = vec![false; count];
        for first in 0..count {
            if std::mem::replace(&mut is_reached[first], true) {
                continue;
            }
            let (mut sheet, mut next) = (vec![first], 0);
            while let Some(&triangle) = sheet.get(next) {
                pace(budget, STAGE, done, count)?;
                (next, done) = (next + 1, done + 1);
                let [a, b, c] = self.triangles[triangle].map(|corner| corner as usize);
                for (from, to) in [(a, b), (b, c), (c, a)] {
                    match self.across(triangle, from, to) {
                        [None, _] => self.rims[from] += self.points[from].distance(self.points[to]),
                        [Some(other), None] if !std::mem::replace(&mut is_reached[other], true) => {
                            if self.others(other as u32, from)[0] == to {
                                self.triangles[other].swap(1, 2);
                            }
                            sheet.push(other);
                        }
                        _ => {}
                    }
                }
            }
            // The volume that it sweeps about the bones, which for a closed sheet is near its own wherever they lie.
            let voters = || sheet.iter().step_by(sheet.len().div_ceil(VOTERS));
            let middle = |triangle: usize| self.corners(triangle).iter().sum::<Vec3>() / 3.0;
            let vote = |&at: &usize| self.facing(at).dot(middle(at) - skeleton.nearest(middle(at)));
            if voters().map(vote).sum::<f32>() < 0.0 {
                sheet.iter().for_each(|&triangle| self.triangles[triangle].swap(1, 2));
            }
        }
        Ok(())
    }

    /// Up to two other triangles on an edge.
    fn across(&self, triangle: usize, from: usize, to: usize) -> [Option<usize>; 2] {
        let (few, many) =
            if self.around[from].len() <= self.around[to].len() { (from, to) } else { (to, from) };
        let listed = self.around[few].iter().take(MOST_AROUND).map(|&other| other as usize);
        let mut found =
            listed.filter(|&other| other != triangle && self.triangles[other].contains(&(many as u32)));
        [found.next(), found.next()]
    }
}

/// The distinct points, and the point of each vertex.
fn weld(soup: &Soup, skeleton: &Skeleton, budget: &Budget) -> Result<(Vec<Vec3>, Vec<u32>)> {
    /// Wide enough that most points need look in one cell only.
    const CELL: f32 = 16.0 * WELD;
    let cell = |point: Vec3| (point / CELL).round().as_ivec3();
    // The last point of each cell, and for each point the one before it there.
    let (mut last, mut before) = (HashMap::with_capacity(soup.positions.len()), Vec::<Option<u32>>::new());
    let mut points: Vec<Vec3> = Vec::new();
    let point_of = paced(budget, STAGE, soup.positions.len(), |vertex| {
        let point = skeleton.local(soup.positions[vertex].as_dvec3());
        let (least, greatest) = (cell(point - WELD), cell(point + WELD));
        let double = (least.x..=greatest.x)
            .flat_map(|x| (least.y..=greatest.y).map(move |y| (x, y)))
            .flat_map(|(x, y)| (least.z..=greatest.z).map(move |z| IVec3::new(x, y, z)))
            .flat_map(|cell| std::iter::successors(last.get(&cell).copied(), |&at| before[at as usize]))
            .find(|&other| points[other as usize].distance_squared(point) <= WELD * WELD);
        double.unwrap_or_else(|| {
            before.push(last.insert(cell(point), points.len() as u32));
            points.push(point);
            points.len() as u32 - 1
        })
    })?;
    Ok((points, point_of))
}
