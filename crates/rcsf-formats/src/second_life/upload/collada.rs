//! COLLADA as the viewer's `LLDAELoader` reads it.
//!
//! It takes every `<skin>` of the file, shown or not, and ignores the nodes above a rigged mesh. Animations, morphs
//! and vertex colours are passed over.

use std::collections::{BTreeMap, HashMap};

use glam::{DAffine3, DVec3};
use rcsf_scene::{Code, Error, ErrorKind, NodeId, Primitive, Result};
use rcsf_skeleton::bento::{Platform, Stock, Worn, WornJoint, WornMesh};

use super::{MISREAD, REFUSED, Rule, faces};
use crate::collada::read::controller::StatedSkin;
use crate::collada::read::document::{
    Document, Element, child, count, input, label, matrix, numbers, short, text,
};
use crate::collada::read::geometry::Geometry;
use crate::collada::read::material::{Bindings, Materials};
use crate::collada::read::nodes::Tree;
use crate::collada::read::{space, top};
use crate::files::Reading;
use crate::import::xml::{self, children};
use crate::import::{Shape, Weights};
use crate::job::{Job, Tally};

const NO_NODE: Rule = (
    Code::error("upload-joint-without-node"),
    "Give each joint a node with its name as `sid` and a <matrix sid=\"transform\">, below a <skeleton>",
);
const LAST_UVS: Rule = (Code::warning("upload-uv-sets"), "Keep one set of texture coordinates");

struct Decoder<'t, 'a> {
    document: &'t Document<'a>,
    materials: Materials<'t, 'a>,
    job: Job<'t>,
    worn: Worn,
}

pub(super) fn decode(Reading { bytes, side_files, budget, report, .. }: Reading<'_>) -> Result<Worn> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let parsed = xml::parse(&text, budget)?;
    let root = top(&parsed)?;
    let (unit, up) = space(root)?;
    let upright = DAffine3::from_quat(Platform::SecondLife.to_world().conjugate() * up.turn_to_y());
    let (document, mut job) = (Document::index(root), Job::new(budget));
    let tree = Tree::build(&document, &mut job)?;
    let worn = Worn { nodes: joint_nodes(root, &tree, &mut job)?, ..Worn::default() };
    let mut decoder =
        Decoder { document: &document, materials: Materials::new(&document, side_files), job, worn };

    let mut instances = HashMap::new();
    for instance in root.descendants().filter(|inner| inner.tag_name().name() == "instance_controller") {
        let controller = instance.attribute("url").and_then(|url| document.find(url, "controller"));
        instances.entry(controller).or_insert(instance);
    }
    let controllers = Vec::from_iter(document.library("library_controllers", "controller"));
    for (done, &controller) in controllers.iter().enumerate() {
        budget.checkpoint("decoding", done, controllers.len())?;
        let Some(skin) = child(controller, "skin") else { continue };
        decoder.add_rigged(
            skin,
            instances.get(&Some(controller)).map_or(skin, |&instance| instance),
            upright,
        )?;
    }
    for (done, placed) in tree.nodes.iter().enumerate() {
        budget.checkpoint("decoding", done, tree.nodes.len())?;
        for instance in children(placed.element, "instance_geometry") {
            decoder.add_still(instance, upright * DAffine3::from_scale(DVec3::splat(unit)) * placed.world)?;
        }
    }
    let Decoder { materials, mut job, worn, .. } = decoder;
    materials.finish(&mut job);
    job.notes.add_to(report);
    Ok(Worn { looks: super::looks(job.asset), ..worn })
}

impl<'a> Decoder<'_, 'a> {
    /// `upright` turns the space that the mesh was bound in, and its inverse binds with it, so it changes nothing
    /// that is worn. The file's unit would, and the uploader does not apply it.
    fn add_rigged(&mut self, skin: Element<'a>, instance: Element<'a>, upright: DAffine3) -> Result<()> {
        let url = skin.attribute("source").unwrap_or_default();
        let Some(source) = self.document.find(url, "geometry") else {
            let fault =
                format!("the uploader passes over the skin of {:?}, which is not a geometry", short(url));
            self.worn.remark(MISREAD, fault);
            return Ok(());
        };
        let (name, stock) = (short(label(source)), Stock::get());
        let geometry = Geometry::of(source, self.document, &mut self.job)?;
        let stated = StatedSkin::of(skin, self.document, &mut self.job)?;
        if stated.joints.len() > usize::from(u16::MAX) {
            return Err(Error::new(ErrorKind::Unsupported, "its skin has more than 65,535 joints")
                .at(format!("mesh {name}")));
        }
        self.check_weight_list(skin, name, geometry.points.len())?;
        let mut bind_shape = stated.bind_shape;
        if child(skin, "bind_shape_matrix").is_none() {
            self.worn.remark(
                MISREAD,
                format!("the skin of {name:?} has no bind shape matrix, so it is worn as a 1 m cube"),
            );
            bind_shape = to_unit_cube(&geometry);
        }
        let shares =
            stated.shares.iter().filter_map(|&(point, joint, weight)| Some((point, joint? as u16, weight)));
        let weights = Weights::gather(shares, geometry.points.len(), None);
        let faces = self.faces(name, geometry, Some(&weights), instance, upright * bind_shape)?;

        let mut lacking = Vec::new();
        let listed = |(name, &inverse_bind): (&String, &DAffine3)| {
            let node = stock.find(name).map(|joint| self.worn.nodes.get(&joint).copied());
            lacking.extend((node == Some(None)).then(|| name.clone()));
            let position = node.map(Option::unwrap_or_default);
            WornJoint { name: name.clone(), inverse_bind: inverse_bind * upright.inverse(), position }
        };
        let joints = stated.joints.iter().zip(&stated.inverse_binds).map(listed).collect();
        if let Some(first) = lacking.first() {
            let count = lacking.len();
            let fault = format!(
                "the uploader finds no position for {count} of the joints of {name:?}, such as {first}, and puts each on its parent"
            );
            self.worn.remark(NO_NODE, fault);
        }
        self.worn.meshes.push(WornMesh { name: name.to_owned(), joints, faces });
        Ok(())
    }

    fn check_weight_list(&mut self, skin: Element<'a>, name: &str, points: usize) -> Result<()> {
        let Some(list) = child(skin, "vertex_weights") else { return Ok(()) };
        if count(list, "count")? != Some(points) {
            self.worn.remark(REFUSED, format!("the skin of {name:?} does not count its {points} vertices"));
        }
        let offset = |semantic| input(list, semantic).and_then(|input| count(input, "offset").ok()?);
        if (offset("JOINT").unwrap_or(0), offset("WEIGHT"), children(list, "input").count())
            != (0, Some(1), 2)
        {
            self.worn.remark(
                MISREAD,
                format!("the weights of {name:?} are not pairs of a joint and then a weight"),
            );
        }
        Ok(())
    }

    fn add_still(&mut self, instance: Element<'a>, placement: DAffine3) -> Result<()> {
        let source = self.document.follow(instance, "url", "geometry")?;
        let name = short(label(source));
        if placement.matrix3.determinant() < 0.0 {
            self.worn.remark(REFUSED, format!("the node of {name:?} has a negative scale"));
        }
        let geometry = Geometry::of(source, self.document, &mut self.job)?;
        let faces = self.faces(name, geometry, None, instance, placement)?;
        if !faces.is_empty() {
            self.worn.meshes.push(WornMesh { name: name.to_owned(), joints: Vec::new(), faces });
        }
        Ok(())
    }

    fn faces(
        &mut self,
        name: &str,
        Geometry { points, mut parts }: Geometry<'a>,
        weights: Option<&Weights>,
        instance: Element<'a>,
        placement: DAffine3,
    ) -> Result<Vec<Primitive>> {
        let stated = parts.len();
        parts.retain(|part| !matches!(part.element.tag_name().name(), "tristrips" | "trifans"));
        if parts.len() < stated {
            self.worn.remark(
                MISREAD,
                format!("the uploader passes over the triangle strips and fans of {name:?}"),
            );
        }
        if parts.iter().any(|part| part.uv_sets.len() > 1) {
            self.worn.remark(
                LAST_UVS,
                format!("the uploader takes the last texture coordinates of {name:?}, not the first"),
            );
        }
        let (bindings, mut primitives) = (Bindings::of(instance, &mut self.job)?, Vec::new());
        for mut part in parts {
            part.polygons.uvs = Vec::from_iter(part.polygons.uvs.pop());
            part.uv_sets = Vec::from_iter(part.uv_sets.pop());
            part.polygons.colors.clear();
            let shape = Shape { points: &points, weights, morphs: &[] };
            let primitive = part.polygons.primitive(shape, &mut self.job.tally);
            let Some(primitive) = primitive.map_err(|error| error.at(format!("mesh {name}")))? else {
                continue;
            };
            let material = Some(self.materials.look(&part, &bindings, &mut self.job)?.material);
            primitives.push(Primitive { material, ..primitive });
        }
        // The vertices are counted already.
        faces::moved(&primitives, placement, &mut Tally::new(self.job.tally.budget), |_| ())
    }
}

/// How the uploader stores every mesh. Only a bind shape matrix makes it undo this for a rigged one.
fn to_unit_cube(geometry: &Geometry<'_>) -> DAffine3 {
    let points = geometry.points.iter().map(|point| point.as_dvec3());
    let [low, high] = [DVec3::min, DVec3::max].map(|end| points.clone().reduce(end).unwrap_or_default());
    let scale = (high - low).map(|size| if size > 0.0 { size.recip() } else { 1.0 });
    DAffine3::from_scale(scale) * DAffine3::from_translation(-low.midpoint(high))
}

/// Each joint's own translation. Nodes are found by `sid` below any `<skeleton>` of the file, or else by `name`.
fn joint_nodes<'a>(root: Element<'a>, tree: &Tree<'a>, job: &mut Job<'_>) -> Result<BTreeMap<usize, DVec3>> {
    let (stock, mut scope_ends) = (Stock::get(), vec![0; tree.nodes.len()]);
    for skeleton in root.descendants().filter(|inner| inner.tag_name().name() == "skeleton") {
        if let Some(&top) = text(skeleton).trim().strip_prefix('#').and_then(|id| tree.with("id", id).first())
        {
            scope_ends[top] = tree.nodes[top].subtree.end;
        }
    }
    (1..scope_ends.len()).for_each(|node| scope_ends[node] = scope_ends[node].max(scope_ends[node - 1]));
    let has_skeleton = scope_ends.last().is_some_and(|&end| end > 0);

    // The uploader goes through the names in this order, so an alias such as `neck` wins over `mNeck`.
    let mut names = Vec::from_iter(stock.names());
    names.sort_unstable();
    let mut positions = BTreeMap::new();
    for name in names {
        let joint = stock.index(name);
        let (node, matrix_sid): (Option<&NodeId>, _) = if has_skeleton {
            (tree.with("sid", name).iter().find(|&&node| node.0 < scope_ends[node]), "transform")
        } else {
            (tree.with("name", name).last().filter(|_| name == stock.joints[joint].name), "matrix")
        };
        if let Some(&node) = node {
            positions.extend(translation(tree.nodes[node].element, matrix_sid, job)?.map(|at| (joint, at)));
        }
    }
    Ok(positions)
}

/// One `<translate>`, or else the translation of the matrix that has this `sid`. The tree has checked their lengths.
fn translation(node: Element<'_>, matrix_sid: &str, job: &mut Job<'_>) -> Result<Option<DVec3>> {
    let with_sid = |kind, sid| children(node, kind).find(|inner| inner.attribute("sid") == Some(sid));
    let named = with_sid("translate", "translate").or_else(|| with_sid("translate", "location"));
    Ok(match (named.or_else(|| child(node, "translate")), with_sid("matrix", matrix_sid)) {
        (Some(translate), _) => Some(DVec3::from_slice(&numbers(translate, job)?)),
        (_, Some(rows)) => Some(matrix(&numbers(rows, job)?).translation),
        _ => None,
    })
}
