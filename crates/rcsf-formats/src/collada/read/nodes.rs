//! The scene's nodes, with every `<instance_node>` made a copy.

use std::collections::HashMap;
use std::ops::Range;

use glam::DAffine3;
use rcsf_scene::{Code, Limit, Node, NodeId, NodeKind, Result, Transform};

use super::LEFT_OUT;
use super::document::{Document, Element, VISIT_BYTES, descend, label, short};
use super::stack::Stack;
use crate::import::xml::{children, fault};
use crate::job::{Job, Note};

const SHEARED: Note = Note(Code::lost("shear-dropped"), "shear was dropped from the matrices of");

/// A matrix this near to one with no shear, as a share of its size, differs only by its few printed digits.
const NO_SHEAR: f64 = 1e-3;

/// The attributes by which other elements refer to a node.
const KEYS: [&str; 3] = ["sid", "id", "name"];

/// What lies behind one of the Asset's nodes.
pub(crate) struct Placed<'a> {
    pub element: Element<'a>,
    pub stack: Stack<'a>,
    /// Its own index and those of all below it.
    pub subtree: Range<usize>,
    pub world: DAffine3,
    /// How many earlier nodes are of the same element.
    pub copy: usize,
    parent: Option<NodeId>,
}

pub(crate) struct Tree<'a> {
    /// Depth first, as the Asset's first nodes are.
    pub nodes: Vec<Placed<'a>>,
    by_key: HashMap<(&'a str, &'a str), Vec<NodeId>>,
    copies: HashMap<roxmltree::NodeId, usize>,
}

impl<'a> Tree<'a> {
    pub fn build(document: &Document<'a>, job: &mut Job<'_>) -> Result<Self> {
        let scene = shown_scene(document, job)?;
        let mut tree = Self { nodes: Vec::new(), by_key: HashMap::new(), copies: HashMap::new() };
        let mut waiting = vec![(inner_nodes(scene, document, job)?.into_iter(), None)];
        while let Some((siblings, parent)) = waiting.last_mut() {
            let parent: Option<NodeId> = *parent;
            let Some(element) = siblings.next() else {
                parent.inspect(|&parent| tree.nodes[parent].subtree.end = job.asset.nodes.len());
                waiting.pop();
                continue;
            };
            let mut above = std::iter::successors(parent, |&node| tree.nodes[node].parent);
            if above.any(|node| tree.nodes[node].element == element) {
                return Err(fault(element, "a node holds an instance of itself"));
            }
            job.tally.budget.check(Limit::Depth, waiting.len() as u64 - 1)?;
            let node = tree.add(element, parent, job)?;
            waiting.push((inner_nodes(element, document, job)?.into_iter(), Some(node)));
        }
        Ok(tree)
    }

    /// The nodes whose `sid`, `id` or `name` has this value, in rising order.
    pub fn with<'s>(&'s self, key: &'s str, value: &'s str) -> &'s [NodeId] {
        self.by_key.get(&(key, value)).map_or(&[], Vec::as_slice)
    }

    /// The nodes that a reference to an id means. Some exporters write a sid or a name there.
    pub fn referred<'s>(&'s self, id: &'s str) -> &'s [NodeId] {
        let mut found = ["id", "sid", "name"].into_iter().map(|key| self.with(key, id));
        found.find(|nodes| !nodes.is_empty()).unwrap_or_default()
    }

    fn add(&mut self, element: Element<'a>, parent: Option<NodeId>, job: &mut Job<'_>) -> Result<NodeId> {
        job.tally.budget.check(Limit::Nodes, self.nodes.len() as u64 + 1)?;
        job.tally.decoded(element.attributes().map(|attribute| attribute.value().len() as u64).sum())?;
        let stack = Stack::of(element, job)?;
        let (name, matrix) = (label(element), stack.evaluate(&stack.values));
        let rest = decompose(&matrix, element)?;
        let size = rest.scale.abs().max_element();
        if !rest.to_affine().matrix3.abs_diff_eq(matrix.matrix3, NO_SHEAR * size) {
            job.notes.add(SHEARED, short(name));
        }
        let is_joint = element.attribute("type").is_some_and(|kind| kind.eq_ignore_ascii_case("JOINT"));
        let kind = if is_joint { NodeKind::Bone } else { NodeKind::Plain };
        let node = job.asset.add_node(Node { name: name.to_owned(), kind, rest, ..Node::default() }, parent);
        for (key, value) in KEYS.into_iter().filter_map(|key| Some((key, element.attribute(key)?))) {
            self.by_key.entry((key, value)).or_default().push(node);
        }
        let world = parent.map_or(DAffine3::IDENTITY, |parent| self.nodes[parent].world) * rest.to_affine();
        let copy = *self.copies.entry(element.id()).and_modify(|copy| *copy += 1).or_default();
        self.nodes.push(Placed { element, stack, subtree: node.0..node.0 + 1, world, copy, parent });
        Ok(node)
    }
}

/// The nearest transform to a matrix of `element`.
pub(crate) fn decompose(matrix: &DAffine3, element: Element<'_>) -> Result<Transform> {
    let transform = matrix.as_affine3a().is_finite().then(|| Transform::from_affine(matrix));
    transform.filter(Transform::is_finite).ok_or_else(|| fault(element, "a transform is too large to hold"))
}

fn shown_scene<'a>(document: &Document<'a>, job: &mut Job<'_>) -> Result<Element<'a>> {
    let scenes = || document.library("library_visual_scenes", "visual_scene");
    let instance = descend(document.root, &["scene", "instance_visual_scene"]);
    let named = instance.and_then(|instance| document.find(instance.attribute("url")?, "visual_scene"));
    let scene = named.or_else(|| scenes().next()).ok_or_else(|| fault(document.root, "it has no scene"))?;
    for other in scenes().filter(|&other| other != scene) {
        job.notes.add(LEFT_OUT, format!("the scene {}", short(label(other))));
    }
    if document.library("library_physics_models", "physics_model").next().is_some() {
        job.notes.add(LEFT_OUT, "physics");
    }
    Ok(scene)
}

/// The nodes in an element, and those that it has instances of.
fn inner_nodes<'a>(
    element: Element<'a>,
    document: &Document<'a>,
    job: &mut Job<'_>,
) -> Result<Vec<Element<'a>>> {
    job.tally.table(element.children().count(), VISIT_BYTES)?;
    let mut nodes = Vec::new();
    for inner in element.children() {
        match inner.tag_name().name() {
            "node" => nodes.push(inner),
            "instance_node" => nodes.extend(instanced(inner, "node", document, job)?),
            "instance_camera" => job.notes.add(LEFT_OUT, "cameras"),
            "instance_light" => job.notes.add(LEFT_OUT, "lights"),
            _ => {}
        }
    }
    if children(element, "asset")
        .any(|asset| children(asset, "unit").chain(children(asset, "up_axis")).count() > 0)
    {
        job.notes.add(LEFT_OUT, "units and up axes of single nodes");
    }
    Ok(nodes)
}

/// What an `<instance_…>` refers to. `None`, with a note, if that is in another file.
pub(crate) fn instanced<'a>(
    instance: Element<'a>,
    name: &str,
    document: &Document<'a>,
    job: &mut Job<'_>,
) -> Result<Option<Element<'a>>> {
    let url = instance.attribute("url").unwrap_or_default();
    job.tally.decoded(url.len() as u64)?;
    if url.find('#').is_some_and(|place| place > 0) && document.find(url, name).is_none() {
        job.notes.add(LEFT_OUT, format!("{} in another file", short(url)));
        return Ok(None);
    }
    document.follow(instance, "url", name).map(Some)
}
