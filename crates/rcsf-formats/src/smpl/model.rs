//! The user's body model, evaluated for one shape: joints, mesh and skin weights.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use rcsf_scene::{
    Asset, Budget, Code, Error, ErrorKind, Material, MaterialId, Mesh, MeshId, Node, NodeId, Primitive,
    Report, Result, Skin, SkinId, Vertices,
};

use super::archive::{Arrays, Entry};
use super::body::Body;
use super::family::Family;
use crate::geometry::mend_normals;
use crate::import::Weights;

const CORRECTIVES_LOST: Code = Code::lost("pose-correctives-dropped");
const BETAS_UNUSED: Code = Code::lost("betas-unused");

const NAME: &str = "body";
const SKIN_COLOR: [f64; 4] = [0.6, 0.6, 0.6, 1.0];
/// In SMPL-X, `shapedirs` goes on with facial expressions after this many shapes: in the full model, and in the small.
const SMPLX_SHAPES: [usize; 2] = [300, 10];

/// A hand's fifteen joints, as three numbers each.
pub(super) const HAND_NUMBERS: usize = 45;

/// What a model knows of one hand.
pub(super) struct Hand {
    /// The relaxed pose.
    pub mean: Option<Vec<f64>>,
    /// Its principal poses, one after another.
    pub components: Option<Vec<f64>>,
}

pub(super) struct Model {
    pub body: Body,
    /// Left, then right.
    pub hands: [Hand; 2],
    primitive: Primitive,
}

/// A numeric array whose axes have these lengths. `None` stands for any.
fn required(arrays: &mut Arrays<'_>, keys: &[&str], shape: &[Option<usize>]) -> Result<Entry> {
    let entry = arrays.numbers(keys)?.ok_or_else(|| {
        Error::new(ErrorKind::Unsupported, format!("it has no array of numbers named {}", keys[0]))
            .with_remedy(
                "Give a SMPL, SMPL-H or SMPL-X model as .npz, with plain arrays and no Python objects",
            )
    })?;
    let own = &entry.array.shape;
    if own.len() != shape.len() || own.iter().zip(shape).any(|(&own, axis)| axis.is_some_and(|a| a != own)) {
        let axes: Vec<_> =
            shape.iter().map(|axis| axis.map_or("N".into(), |axis| axis.to_string())).collect();
        return Err(entry.misshapen(&format!("({})", axes.join(", "))));
    }
    Ok(entry)
}

impl Model {
    pub fn evaluate(bytes: &[u8], betas: &[f64], budget: &Budget, report: &mut Report) -> Result<Self> {
        let arrays = &mut Arrays::open(bytes, budget)?;
        let family = family(arrays)?;
        let mut points = shaped(arrays, family, betas, report)?;
        let (joints, count) = (family.joints().len(), points.len());
        let regressor = required(arrays, &["J_regressor"], &[Some(joints), Some(count)])?.array;
        let place = |joint: usize| -> DVec3 {
            points.iter().enumerate().map(|(at, &point)| point * regressor.number(joint * count + at)).sum()
        };
        let (pelvis, floor) = (place(0), points.iter().map(|point| point.y).fold(f64::INFINITY, f64::min));
        let places = (0..joints).map(|joint| place(joint) - DVec3::Y * floor).collect();
        points.iter_mut().for_each(|point| point.y -= floor);

        let primitive = primitive(arrays, &points, joints)?;
        if arrays.has("posedirs") {
            report.add(
                CORRECTIVES_LOST,
                "the body model's pose correctives are not applied, so bent joints have plain skinning",
            );
        }
        let hands = [hand(arrays, 'l')?, hand(arrays, 'r')?];
        Ok(Self { body: Body { family, places, pelvis, size: 1.0 }, hands, primitive })
    }

    /// Gives an empty Asset the joints and the skinned mesh.
    pub fn add_to(&self, asset: &mut Asset) {
        self.body.add_to(asset);
        asset.skins.push(Skin {
            name: NAME.into(),
            joints: asset.node_ids().collect(),
            inverse_binds: self.body.places.iter().map(|&place| DAffine3::from_translation(-place)).collect(),
            skeleton: Some(NodeId(0)),
            ..Skin::default()
        });
        let plain =
            Material { name: NAME.into(), base_color: SKIN_COLOR, metallic: 0.0, ..Material::default() };
        asset.materials.push(plain);
        let primitive = Primitive { material: Some(MaterialId(0)), ..self.primitive.clone() };
        asset.meshes.push(Mesh { name: NAME.into(), primitives: vec![primitive], ..Mesh::default() });
        let holder =
            Node { name: NAME.into(), mesh: Some(MeshId(0)), skin: Some(SkinId(0)), ..Node::default() };
        asset.add_node(holder, None);
    }
}

fn family(arrays: &mut Arrays<'_>) -> Result<Family> {
    let tree = required(arrays, &["kintree_table"], &[Some(2), None])?;
    // The root's parent is -1 in whatever type the table has.
    let has_its_parents = |family: &Family| {
        let mut pairs = family.joints().iter().zip(tree.array.numbers());
        pairs.all(|(joint, parent)| joint.parent.is_none_or(|own| own as f64 == parent))
    };
    Family::with_joints(tree.array.shape[1]).filter(has_its_parents).ok_or_else(|| {
        Error::new(ErrorKind::Unsupported, "its joints are not those of SMPL, SMPL-H or SMPL-X").at(&tree.key)
    })
}

/// The template with the shape parameters applied.
fn shaped(arrays: &mut Arrays<'_>, family: Family, betas: &[f64], report: &mut Report) -> Result<Vec<DVec3>> {
    let template = required(arrays, &["v_template"], &[None, Some(3)])?.array;
    let count = template.shape[0];
    arrays.tally.vertices(count)?;
    arrays.tally.table(count, 3 * size_of::<DVec3>())?;
    let directions = required(arrays, &["shapedirs"], &[Some(count), Some(3), None])?.array;
    let all = directions.shape[2];
    let before_expressions =
        SMPLX_SHAPES.into_iter().find(|&shapes| family == Family::Smplx && shapes <= all);
    let (used, unused) = betas.split_at(before_expressions.unwrap_or(all).min(betas.len()));
    if unused.iter().any(|&beta| beta != 0.0) {
        let message =
            format!("the body model has only {} of its {} shape parameters", used.len(), betas.len());
        report.add(BETAS_UNUSED, message);
    }
    let change = |row: usize| -> f64 {
        used.iter().enumerate().map(|(shape, beta)| beta * directions.number(row * all + shape)).sum()
    };
    let point =
        |at: usize| template.vector(at) + DVec3::from_array([0, 1, 2].map(|axis| change(3 * at + axis)));
    Ok((0..count).map(point).collect())
}

/// Has the model's own vertices in their order, so that data sets' vertex indices hold.
fn primitive(arrays: &mut Arrays<'_>, points: &[DVec3], joints: usize) -> Result<Primitive> {
    let count = points.len();
    let faces = required(arrays, &["f", "faces"], &[None, Some(3)])?;
    arrays.tally.table(faces.array.count(), size_of::<u32>())?;
    let indices = faces.array.numbers().map(|at| (0.0..count as f64).contains(&at).then_some(at as u32));
    let indices: Vec<u32> = indices
        .collect::<Option<_>>()
        .ok_or_else(|| Error::corrupt("a face has a vertex that does not exist").at(&faces.key))?;
    let weights = required(arrays, &["weights", "lbs_weights"], &[Some(count), Some(joints)])?.array;
    arrays.tally.table(weights.count(), size_of::<(u16, f64)>())?;
    let shares =
        weights.numbers().enumerate().map(|(at, weight)| (at / joints, (at % joints) as u16, weight));
    let in_order: Vec<u32> = (0..count as u32).collect();
    let mut vertices = Vertices {
        positions: points.iter().map(|point| point.as_vec3()).collect(),
        normals: vec![Vec3::ZERO; count],
        influences: Weights::gather(shares, count, Some(0)).sets(&in_order, &mut arrays.tally)?,
        ..Vertices::default()
    };
    mend_normals(&mut vertices, &indices);
    Ok(Primitive { vertices: Arc::new(vertices), indices: Some(Arc::new(indices)), ..Primitive::default() })
}

fn hand(arrays: &mut Arrays<'_>, side: char) -> Result<Hand> {
    let mut poses = |key: String| -> Result<Option<Vec<f64>>> {
        let entry = arrays.numbers(&[&key])?.filter(|entry| entry.array.shape.last() == Some(&HAND_NUMBERS));
        Ok(entry.map(|entry| entry.array.numbers().take(HAND_NUMBERS * HAND_NUMBERS).collect()))
    };
    Ok(Hand {
        mean: poses(format!("hands_mean{side}"))?,
        components: poses(format!("hands_components{side}"))?,
    })
}
