//! The walk over the scene graph, which makes a node of each transform and gathers what the later steps need.

use std::collections::{HashMap, HashSet};

use rcsf_scene::{Code, Limit, Node, NodeId, NodeKind, Result};

use super::NOT_READ;
use super::element::{Element, File, Key};
use super::pivot::{Pivot, Placed};
use crate::job::{Job, Note};

const SCENERY: Note = Note(
    Code::lost("x3d-scenery-dropped"),
    "what lies outside the humanoid, such as menus and floors, was left out",
);
const HIDDEN: Note = Note(Code::lost("hidden-mesh-dropped"), "these hidden shapes were left out");

const TRANSFORMS: [&str; 5] = ["HAnimHumanoid", "HAnimJoint", "HAnimSite", "Transform", "CADPart"];
const GROUPS: [&str; 12] = [
    "Scene",
    "HAnimSegment",
    "Group",
    "StaticGroup",
    "Anchor",
    "Billboard",
    "Collision",
    "Switch",
    "LOD",
    "CADAssembly",
    "CADLayer",
    "CADFace",
];
/// Nodes that may show or move something. Lights, viewpoints, sensors and metadata are passed over in silence.
const UNREAD: [&str; 4] = ["Inline", "ProtoInstance", "Script", "ParticleSystem"];
/// A humanoid's fields that only list again what its skeleton holds.
const INDEXES: [&str; 4] = ["joints", "segments", "sites", "viewpoints"];

#[derive(Default)]
pub(super) struct Graph<'a> {
    /// The nodes that were made of each transform: several, if it is used several times.
    pub placed: HashMap<Key, Vec<Placed>>,
    pub humanoids: Vec<Humanoid<'a>>,
    pub segments: Vec<Element<'a>>,
    pub groups: Vec<ShapeGroup<'a>>,
}

pub(super) struct Humanoid<'a> {
    pub element: Element<'a>,
    pub placed: Placed,
    pub joints: Vec<(Element<'a>, Placed)>,
}

/// The shapes of one grouping node.
pub(super) struct ShapeGroup<'a> {
    pub shapes: Vec<Element<'a>>,
    pub place: Place<'a>,
}

/// Where the walk is.
#[derive(Clone, Copy, Default)]
pub(super) struct Place<'a> {
    pub node: Option<NodeId>,
    pub pivot: Pivot,
    /// The nearest named node, up to the joint or humanoid.
    pub named: Option<Element<'a>>,
    /// Index into [`Graph::humanoids`].
    pub humanoid: Option<usize>,
    is_hidden: bool,
    depth: u64,
}

impl<'a> Graph<'a> {
    /// Reads the humanoids, or all of a scene that has none.
    pub fn walk(file: &'a File<'a>, job: &mut Job<'_>) -> Result<Self> {
        let (mut graph, budget, lineages) = (Self::default(), job.tally.budget, file.humanoid_lineages());
        let (mut stack, mut visits, mut segments) =
            (vec![(file.scene(), Place::default())], 0, HashSet::new());
        while let Some((element, above)) = stack.pop() {
            let place = graph.enter(element, above, job)?;
            if element.kind() == "HAnimSegment" && segments.insert(element.key()) {
                graph.segments.push(element);
            }
            let (mut shapes, mut below) = (Vec::new(), Vec::new());
            for child in shown_children(element)? {
                let kind = child.kind();
                let is_group = TRANSFORMS.contains(&kind) || GROUPS.contains(&kind);
                if UNREAD.contains(&kind) {
                    job.notes.add(NOT_READ, kind);
                } else if !is_group && kind != "Shape" {
                    continue;
                } else if place.humanoid.is_none() && !lineages.is_empty() && !lineages.contains(&child.key())
                {
                    if kind == "Shape" || child.child(&["Shape", "Transform", "Collision"])?.is_some() {
                        job.notes.add(SCENERY, label(child));
                    }
                } else if is_group {
                    below.push((child, place));
                } else if place.is_hidden || !child.flag("visible", true) {
                    job.notes.add(HIDDEN, label(child));
                } else {
                    shapes.push(child);
                }
                visits += 1;
                budget.check(Limit::Nodes, visits)?;
            }
            stack.extend(below.into_iter().rev());
            graph.groups.extend((!shapes.is_empty()).then_some(ShapeGroup { shapes, place }));
            budget.checkpoint("reading nodes", visits as usize - stack.len(), visits as usize)?;
        }
        Ok(graph)
    }

    fn enter(&mut self, element: Element<'a>, above: Place<'a>, job: &mut Job<'_>) -> Result<Place<'a>> {
        let kind = element.kind();
        let mut place = Place {
            named: Some(element).filter(|element| !element.name().is_empty()).or(above.named),
            is_hidden: above.is_hidden || !element.flag("visible", true),
            depth: above.depth + 1,
            ..above
        };
        job.tally.budget.check(Limit::Depth, above.depth)?;
        if !TRANSFORMS.contains(&kind) {
            return Ok(place);
        }
        let node = NodeId(job.asset.nodes.len());
        let placed = Placed { node, pivot: Pivot::of(element)?, parent_pivot: above.pivot };
        let mut new = Node { name: element.owned_name()?, rest: placed.rest(element)?, ..Node::default() };
        if kind == "HAnimHumanoid" {
            (place.humanoid, place.named) = (Some(self.humanoids.len()), None);
            self.humanoids.push(Humanoid { element, placed, joints: Vec::new() });
        } else if kind == "HAnimJoint" {
            (new.kind, place.named) = (NodeKind::Bone, None);
            place.humanoid.inspect(|&humanoid| self.humanoids[humanoid].joints.push((element, placed)));
        }
        job.asset.add_node(new, above.node);
        self.placed.entry(element.key()).or_default().push(placed);
        Ok(Place { node: Some(node), pivot: placed.pivot, ..place })
    }
}

/// The children that a browser draws, from close by.
fn shown_children(element: Element<'_>) -> Result<Vec<Element<'_>>> {
    let mut children = element.children()?;
    children.retain(|child| {
        !child.kind().starts_with("Metadata") && child.kind() != "ROUTE" && child.role != "proxy"
    });
    Ok(match element.kind() {
        "Switch" => {
            let choice =
                element.integers("whichChoice")?.first().and_then(|&choice| usize::try_from(choice).ok());
            choice.and_then(|choice| children.get(choice).copied()).into_iter().collect()
        }
        "LOD" => children.into_iter().take(1).collect(),
        "HAnimHumanoid" => {
            let is_joint = |child: &Element<'_>| child.kind() == "HAnimJoint";
            let first_joint = children.iter().copied().find(is_joint);
            // Files often leave out the containerField of the lists, whose entries are always a USE.
            let is_listed = |child: &Element<'_>| {
                INDEXES.contains(&child.role)
                    || (child.is_use && child.role.is_empty() && child.kind() != "Shape")
            };
            children.retain(|child| !is_listed(child));
            if !children.iter().any(is_joint) {
                children.extend(first_joint);
            }
            children
        }
        _ => children,
    })
}

/// What a finding calls a node.
pub(super) fn label(element: Element<'_>) -> &str {
    const MOST_BYTES: usize = 64;
    let name = Some(element.name()).filter(|name| !name.is_empty()).unwrap_or(element.kind());
    &name[..name.floor_char_boundary(MOST_BYTES)]
}
