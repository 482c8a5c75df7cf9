//! The part of the surface that each node carries.

use glam::{Affine3A, DAffine3, DVec3, Vec3};
use rcsf_scene::{Asset, Budget, NodeId, Primitive, Result, Vertices};

/// A weight under this is an exporter's rounding, and does not make a joint a deforming one.
const LEAST_WEIGHT: f32 = 0.02;
/// Areas only rank joints, so this many of a primitive's triangles are enough.
const MOST_TRIANGLES: usize = 4000;

/// The surface that one node carries, in the node's own space, so that it holds in any pose.
#[derive(Clone, Debug, Default)]
pub struct Flesh {
    /// The vertices that follow this node more than any other.
    pub points: Vec<Vec3>,
    /// Their share of the whole surface's area.
    pub share: f64,
    /// Whether any vertex follows it at all.
    pub deforms: bool,
}

impl Flesh {
    /// The middle of the box around its points. Unlike their mean, it ignores how finely parts are modelled.
    pub fn middle(&self) -> Option<DVec3> {
        let low = self.points.iter().copied().reduce(Vec3::min)?;
        let high = self.points.iter().copied().reduce(Vec3::max)?;
        Some(low.midpoint(high).as_dvec3())
    }

    /// How far its farthest point is from the node.
    pub fn reach(&self) -> f64 {
        f64::from(self.points.iter().map(|point| point.length()).fold(0.0, f32::max))
    }

    /// The point farthest out along the line from the node through its middle.
    pub fn tip(&self) -> Option<DVec3> {
        let along = self.middle()?.as_vec3().try_normalize()?;
        let reach = self.points.iter().map(|point| point.dot(along)).fold(0.0, f32::max);
        Some((along * reach).as_dvec3())
    }
}

/// A node that can carry vertices, and the way from the mesh's space into the node's.
struct Carrier {
    node: NodeId,
    from_mesh: Affine3A,
    /// World area of a unit of the mesh's area.
    area_scale: f64,
}

/// Each node's flesh. A rigid mesh is the flesh of `owner(its node)`. `rest` holds the world matrices.
pub fn measure(
    asset: &Asset,
    rest: &[DAffine3],
    owner: impl Fn(NodeId) -> NodeId,
    budget: &Budget,
) -> Result<Vec<Flesh>> {
    let mut flesh = vec![Flesh::default(); asset.nodes.len()];
    let carrier = |node: NodeId, from_mesh: DAffine3| Carrier {
        node,
        from_mesh: from_mesh.as_affine3a(),
        area_scale: (rest[node] * from_mesh).matrix3.determinant().abs().powf(2.0 / 3.0),
    };
    let skins = asset.skins.iter().map(|skin| skin.joints.iter().zip(&skin.inverse_binds));
    let skins: Vec<Vec<Carrier>> =
        skins.map(|slots| slots.map(|(&joint, &bind)| carrier(joint, bind)).collect()).collect();

    let mut placed = 0;
    for (node, mesh) in
        asset.node_ids().filter_map(|node| Some((node, &asset.meshes[asset.nodes[node].mesh?])))
    {
        budget.checkpoint("measuring the skin", node.0, asset.nodes.len())?;
        let into_owner =
            if owner(node) == node { DAffine3::IDENTITY } else { rest[owner(node)].inverse() * rest[node] };
        let rigid = [carrier(owner(node), into_owner)];
        let carriers = |vertices: &Vertices| match asset.nodes[node].skin {
            Some(skin) if !vertices.influences.is_empty() => skins[skin].as_slice(),
            _ => &rigid[..usize::from(into_owner.is_finite())],
        };
        for vertices in mesh.distinct_vertices() {
            placed += vertices.positions.len() as u64;
            budget.check(rcsf_scene::Limit::Vertices, placed)?;
            add_points(&mut flesh, vertices, carriers(vertices));
        }
        for primitive in &mesh.primitives {
            add_areas(&mut flesh, primitive, carriers(&primitive.vertices));
        }
    }
    let total: f64 = flesh.iter().map(|flesh| flesh.share).sum();
    for flesh in &mut flesh {
        flesh.share = if total.is_normal() { flesh.share / total } else { 0.0 };
    }
    Ok(flesh)
}

/// The carrier with most weight on a vertex. A lone carrier has all of them.
fn main_carrier<'a>(vertices: &Vertices, vertex: usize, carriers: &'a [Carrier]) -> Option<&'a Carrier> {
    if let [only] = carriers {
        return Some(only);
    }
    let heaviest =
        vertices.influences_of(vertex).reduce(|best, next| if next.1 > best.1 { next } else { best });
    carriers.get(heaviest?.0)
}

fn add_points(flesh: &mut [Flesh], vertices: &Vertices, carriers: &[Carrier]) {
    for (vertex, &position) in vertices.positions.iter().enumerate() {
        let Some(carrier) = main_carrier(vertices, vertex, carriers) else { continue };
        flesh[carrier.node].points.push(carrier.from_mesh.transform_point3(position));
        flesh[carrier.node].deforms = true;
        for (slot, _) in vertices.influences_of(vertex).filter(|&(_, weight)| weight > LEAST_WEIGHT) {
            carriers.get(slot).inspect(|carrier| flesh[carrier.node].deforms = true);
        }
    }
}

fn add_areas(flesh: &mut [Flesh], primitive: &Primitive, carriers: &[Carrier]) {
    let vertices = &primitive.vertices;
    let stride = primitive.triangles().size_hint().0.div_ceil(MOST_TRIANGLES).max(1);
    for corners in primitive.triangles().step_by(stride) {
        let [a, b, c] = corners.map(|corner| vertices.positions[corner as usize].as_dvec3());
        let area = (b - a).cross(c - a).length() * stride as f64;
        for carrier in corners.iter().filter_map(|&corner| main_carrier(vertices, corner as usize, carriers))
        {
            flesh[carrier.node].share += area * carrier.area_scale;
        }
    }
}
