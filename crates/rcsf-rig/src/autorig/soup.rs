//! All of an Asset's triangles as one surface.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;
use rcsf_scene::{Asset, Budget, Error, ErrorKind, Hierarchy, Limit, NodeId, Placement, Result};

/// A body's layers come to a few times the square of its height. Past this many, it is a heap of triangles.
const MOST_AREA: f32 = 400.0;

/// Triangles as they come: in any number of pieces, open, doubled or crossing.
#[derive(Clone, Debug, Default)]
pub struct Soup {
    /// Every vertex, used or not.
    pub positions: Vec<Vec3>,
    /// Anticlockwise from outside, where the mesh is well made.
    pub triangles: Vec<[u32; 3]>,
    /// For each node that shows a mesh, where each of its primitives' vertices start. Those that share a list share that.
    pub starts: Vec<(NodeId, Vec<usize>)>,
}

impl Soup {
    /// What an Asset shows at rest, in its world.
    pub fn of(asset: &Asset, budget: &Budget) -> Result<Self> {
        let (pose, mut soup) = (asset.rest_pose(), Self::default());
        let world = Hierarchy::new(&asset.nodes)?.world(&pose.locals);
        for (node, mesh) in asset.node_ids().filter_map(|node| Some((node, asset.nodes[node].mesh?))) {
            let is_mirrored = !asset.is_skinned(node) && world[node].matrix3.determinant() < 0.0;
            let (mut known, mut starts) = (HashMap::new(), Vec::new());
            for primitive in &asset.meshes[mesh].primitives {
                budget.checkpoint("gathering meshes", node.0, asset.nodes.len())?;
                let start = *known.entry(Arc::as_ptr(&primitive.vertices)).or_insert_with(|| {
                    let shown = asset.deform(node, &primitive.vertices, &world, &pose.morph_weights[node]);
                    soup.positions.extend(shown.positions);
                    soup.positions.len() - primitive.vertices.positions.len()
                });
                let triangles =
                    primitive.triangles().map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
                soup.triangles.extend(triangles.map(|corners| corners.map(|corner| corner + start as u32)));
                budget.check(Limit::Vertices, soup.positions.len().max(soup.triangles.len() / 2) as u64)?;
                starts.push(start);
            }
            soup.starts.push((node, starts));
        }
        soup.check().map(|()| soup)
    }

    fn check(&self) -> Result<()> {
        let (size, refusal) = (self.size(), |cause| Err(Error::new(ErrorKind::NoHumanoid, cause)));
        if !(size * size).is_normal() || !self.positions.iter().all(|point| point.is_finite()) {
            return refusal("it has no surface of any size to rig");
        }
        let area: f64 = self
            .corners()
            .map(|[a, b, c]| f64::from(((b - a) / size).cross((c - a) / size).length()) / 2.0)
            .sum();
        if area > f64::from(MOST_AREA) {
            refusal("it has far more surface than a body of its size")
        } else {
            Ok(())
        }
    }

    /// The corners of each triangle.
    pub fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> + '_ {
        self.triangles.iter().map(|corners| corners.map(|corner| self.positions[corner as usize]))
    }

    /// The least and the greatest corner of the box around its triangles.
    pub fn bounds(&self) -> [Vec3; 2] {
        bounds(self.corners().flatten())
    }

    /// The longest side of that box.
    pub fn size(&self) -> f32 {
        let [least, greatest] = self.bounds();
        (greatest - least).max_element()
    }

    /// Moves every vertex.
    pub fn place(&mut self, placement: Placement) {
        self.positions.iter_mut().for_each(|point| *point = placement.point(point.as_dvec3()).as_vec3());
    }

    /// Calls `visit` with points all over the surface, no farther apart than `spacing`.
    pub fn sample(&self, spacing: f32, budget: &Budget, mut visit: impl FnMut(Vec3)) -> Result<()> {
        /// Triangles between two looks at the budget.
        const STRIDE: usize = 256;
        for (done, mut corners) in self.corners().enumerate() {
            if done % STRIDE == 0 {
                budget.checkpoint("sampling the surface", done, self.triangles.len())?;
            }
            // In rows across its shortest side, so that a sliver costs no more than its length.
            let side = |corner: usize| corners[(corner + 1) % 3].distance(corners[(corner + 2) % 3]);
            let apex = (0..3).min_by(|&a, &b| side(a).total_cmp(&side(b))).unwrap_or_default();
            corners.rotate_left(apex);
            let [a, b, c] = corners;
            let steps = |length: f32| (length / spacing).ceil().max(1.0);
            let rows = steps(a.distance(b).max(a.distance(c)));
            visit(a);
            for row in 1..=rows as usize {
                let [from, to] = [b, c].map(|end| a.lerp(end, row as f32 / rows));
                let across = steps(from.distance(to));
                (0..=across as usize).for_each(|step| visit(from.lerp(to, step as f32 / across)));
            }
        }
        Ok(())
    }
}

/// The least and the greatest corner of the box around some points.
pub(super) fn bounds(points: impl IntoIterator<Item = Vec3>) -> [Vec3; 2] {
    points.into_iter().fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[least, greatest], point| {
        [least.min(point), greatest.max(point)]
    })
}
