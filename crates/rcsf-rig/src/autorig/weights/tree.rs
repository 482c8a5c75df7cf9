//! Finds the triangles that a line crosses, and the one nearest to a point.

use glam::{Vec3, Vec3A};
use rcsf_scene::{Budget, Result};

use crate::autorig::pacing::{pace, paced};

/// Triangles in a box that is not divided.
const LEAF: usize = 4;
/// A line through an edge must meet one of its triangles whatever the rounding. A share of the triangle.
const OVERLAP: f32 = 1e-4;

/// Boxes within boxes. Box `n` holds boxes `2n` and `2n + 1`, which have the halves of its triangles.
pub struct Tree {
    boxes: Vec<[Vec3A; 2]>,
    triangles: Vec<(u32, [Vec3; 3])>,
}

/// A place on a triangle.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    /// Its index in the list that the tree was made of.
    pub triangle: usize,
    /// The share of each corner.
    pub shares: [f32; 3],
    /// From the point, or from the start of the line.
    pub distance: f32,
    /// Whether that point lies behind the triangle, so that a line from it leaves the body here.
    pub is_exit: bool,
}

impl Tree {
    /// Of triangles that have some area.
    pub fn of(positions: &[Vec3], triangles: &[[u32; 3]], budget: &Budget) -> Result<Self> {
        const STAGE: &str = "sorting triangles";
        let corners = |triangle: u32| triangles[triangle as usize].map(|corner| positions[corner as usize]);
        let count = triangles.len();
        let mut order =
            paced(budget, STAGE, count, |at| (at as u32, corners(at as u32).iter().sum::<Vec3>()))?;
        let mut boxes = vec![around([]); 2 * count.div_ceil(LEAF).next_power_of_two()];
        let (mut open, mut done) = (vec![(1, 0, count)], 0);
        while let Some((node, start, end)) = open.pop() {
            let part = &mut order[start..end];
            pace(budget, STAGE, if part.len() > count / 64 { 0 } else { done }, count)?;
            if part.len() <= LEAF {
                let [least, greatest] = around(part.iter().flat_map(|item| corners(item.0)));
                let slack = OVERLAP * (greatest - least).max_element();
                (boxes[node], done) = ([least - slack, greatest + slack], done + 1);
                continue;
            }
            let [least, greatest] = around(part.iter().map(|item| item.1));
            let (axis, middle) = ((greatest - least).max_position(), start.midpoint(end));
            part.select_nth_unstable_by(middle - start, |a, b| a.1[axis].total_cmp(&b.1[axis]));
            open.extend([(2 * node, start, middle), (2 * node + 1, middle, end)]);
        }
        for node in (2..boxes.len()).rev() {
            boxes[node / 2] =
                [boxes[node / 2][0].min(boxes[node][0]), boxes[node / 2][1].max(boxes[node][1])];
        }
        Ok(Self { boxes, triangles: paced(budget, STAGE, count, |at| (order[at].0, corners(order[at].0)))? })
    }

    /// Where a line from `from` along a unit direction crosses the surface within `length`, in order.
    pub fn crossings(&self, from: Vec3, direction: Vec3, length: f32) -> Vec<Spot> {
        /// Crossings this near each other are one, through an edge.
        const SAME: f32 = 1e-5;
        /// No body has as many layers, and a heap of triangles is not searched further.
        const MOST: usize = 32;
        let (start, mut found) = (Vec3A::from(from), Vec::new());
        let pace = Vec3A::from(direction).recip().clamp(Vec3A::splat(-1e20), Vec3A::splat(1e20));
        let entry = |[least, greatest]: [Vec3A; 2]| {
            let (a, b) = ((least - start) * pace, (greatest - start) * pace);
            // The nearer box first, and any that is met under 1.
            let is_met = a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(length);
            if is_met { a.min(b).max_element().clamp(0.0, 1.0) / 2.0 } else { f32::INFINITY }
        };
        self.search([1, 0, self.triangles.len()], &mut 1.0, &entry, &mut |triangle, [a, b, c], best| {
            let (first, second, offset) = (b - a, c - a, from - a);
            let (across, up) = (direction.cross(second), offset.cross(first));
            let volume = first.dot(across);
            let [u, v, distance] =
                [offset.dot(across), direction.dot(up), second.dot(up)].map(|x| x / volume);
            let shares = [1.0 - u - v, u, v];
            if shares.iter().all(|&share| share >= -OVERLAP) && (0.0..=length).contains(&distance) {
                found.push(Spot { triangle, shares, distance, is_exit: volume < 0.0 });
            }
            if found.len() >= MOST {
                *best = 0.0;
            }
        });
        found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        found.dedup_by(|next, kept| next.is_exit == kept.is_exit && next.distance - kept.distance < SAME);
        found
    }

    /// The nearest place within `reach` on a triangle that passes a test.
    pub fn nearest(&self, point: Vec3, reach: f32, counts: impl Fn(usize) -> bool) -> Option<Spot> {
        let (at, mut found) = (Vec3A::from(point), None);
        let gap = |[least, greatest]: [Vec3A; 2]| at.distance_squared(at.max(least).min(greatest));
        self.search(
            [1, 0, self.triangles.len()],
            &mut (reach * reach),
            &gap,
            &mut |triangle, [a, b, c], best| {
                if counts(triangle) {
                    let shares = nearest_shares(point, [a, b, c]);
                    let offset = a * shares[0] + b * shares[1] + c * shares[2] - point;
                    if offset.length_squared() < *best {
                        let is_exit = offset.dot((b - a).cross(c - a)) > 0.0;
                        *best = offset.length_squared();
                        found = Some(Spot { triangle, shares, distance: best.sqrt(), is_exit });
                    }
                }
            },
        );
        found
    }

    /// Visits the triangles of each box that scores under `best`, the lower score first. A visit may lower `best`.
    fn search(
        &self,
        [node, start, end]: [usize; 3],
        best: &mut f32,
        score: &impl Fn([Vec3A; 2]) -> f32,
        visit: &mut impl FnMut(usize, [Vec3; 3], &mut f32),
    ) {
        if end - start <= LEAF {
            return self.triangles[start..end].iter().for_each(|item| visit(item.0 as usize, item.1, best));
        }
        let middle = start.midpoint(end);
        let [a, b] = [[2 * node, start, middle], [2 * node + 1, middle, end]];
        let (a, b) = ((score(self.boxes[a[0]]), a), (score(self.boxes[b[0]]), b));
        for (least, half) in if b.0 < a.0 { [b, a] } else { [a, b] } {
            if least < *best {
                self.search(half, best, score, visit);
            }
        }
    }
}

fn around(points: impl IntoIterator<Item = Vec3>) -> [Vec3A; 2] {
    crate::autorig::soup::bounds(points).map(Vec3A::from)
}

/// The share of each corner in the place on a triangle that is nearest to a point.
fn nearest_shares(point: Vec3, corners: [Vec3; 3]) -> [f32; 3] {
    let ends = |corner: usize| [corners[(corner + 1) % 3], corners[(corner + 2) % 3]];
    let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
    let shares = [0, 1, 2].map(ends).map(|[a, b]| (b - a).cross(point - a).dot(normal));
    let total: f32 = shares.iter().sum();
    if total > 0.0 && shares.iter().all(|&share| share >= 0.0) {
        return shares.map(|share| share / total);
    }
    let on_edge = |corner: usize| {
        let ([a, b], mut shares) = (ends(corner), [0.0; 3]);
        let along = ((point - a).dot(b - a) / a.distance_squared(b).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        (shares[(corner + 1) % 3], shares[(corner + 2) % 3]) = (1.0 - along, along);
        (point.distance_squared(a.lerp(b, along)), shares)
    };
    [1, 2].map(on_edge).into_iter().fold(on_edge(0), |best, next| if next.0 < best.0 { next } else { best }).1
}
