//! X3D's nodes and typed fields over the XML tree, with each `USE` standing for its `DEF`.

use std::cell::Cell;
use std::collections::HashMap;

use glam::{DQuat, DVec3, Vec3};
use rcsf_scene::{Budget, Code, Error, Limit, Result};
use roxmltree::{Document, Node};

use crate::import::xml;
use crate::job::{Note, Notes};

const UNDEFINED: Note = Note(
    Code::warning("reference-dropped"),
    "a USE or ROUTE of these names, which no node has, was left out",
);

/// Before X3D had H-Anim's nodes, files declared them as prototypes of these names.
const PROTOTYPES: [(&str, &str); 5] = [
    ("Humanoid", "HAnimHumanoid"),
    ("Joint", "HAnimJoint"),
    ("Segment", "HAnimSegment"),
    ("Site", "HAnimSite"),
    ("Displacer", "HAnimDisplacer"),
];

/// What looking at one child counts as, in decoded bytes.
const CHILD_BYTES: usize = 64;
/// Enough of a faulty word to find it by.
const QUOTED_BYTES: usize = 24;

/// The identity of an [`Element`], which its uses share.
pub(super) type Key = u32;

pub(super) struct File<'a> {
    scene: Node<'a, 'a>,
    /// The definition that each `USE` stands for.
    uses: HashMap<Key, Node<'a, 'a>>,
    routes: Vec<[(Node<'a, 'a>, &'a str); 2]>,
    /// Metres in the unit of length.
    pub metres: f64,
    /// Radians in the unit of angle.
    pub radians: f64,
    pub is_version_4: bool,
    budget: &'a Budget,
    /// `USE` lets a small file have its text read any number of times, so every reading is counted.
    bytes_read: Cell<u64>,
}

/// A node of X3D's scene graph.
#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    pub file: &'a File<'a>,
    node: Node<'a, 'a>,
    /// The parent's field that holds it. Empty means the default one for its kind.
    pub role: &'a str,
    pub is_use: bool,
}

/// Events go from one node's field to another's. The fields' names have no `set_` or `_changed`.
pub(super) struct Route<'a> {
    pub from: Element<'a>,
    pub from_field: &'a str,
    pub to: Element<'a>,
    pub to_field: &'a str,
}

impl<'a> File<'a> {
    pub fn new(document: &'a Document<'a>, budget: &'a Budget, notes: &mut Notes) -> Result<Self> {
        let root = document.root_element();
        let scene = xml::children(root, "Scene").next().filter(|_| root.has_tag_name("X3D"));
        let scene = scene.ok_or_else(|| xml::fault(root, "it is not an X3D element with a Scene in it"))?;
        let mut file = Self {
            scene,
            uses: HashMap::new(),
            routes: Vec::new(),
            metres: unit(root, "length")?,
            radians: unit(root, "angle")?,
            is_version_4: !root.attribute("version").is_some_and(|version| version.starts_with('3')),
            budget,
            bytes_read: Cell::new(0),
        };
        file.resolve_names(notes)?;
        Ok(file)
    }

    /// A name means its latest definition, or for lack of one a later one, which browsers allow.
    fn resolve_names(&mut self, notes: &mut Notes) -> Result<()> {
        let mut prototype_end = 0;
        let outside_prototypes = self.scene.descendants().filter(|node| {
            if node.has_tag_name("ProtoDeclare") {
                prototype_end = prototype_end.max(node.range().end);
            }
            node.is_element() && node.range().start >= prototype_end
        });
        let nodes: Vec<Node<'a, 'a>> = outside_prototypes.collect();
        let definition = |node: &Node<'a, 'a>| {
            node.attribute("DEF").filter(|_| !node.has_attribute("USE")).map(|name| (name, *node))
        };
        let mut defined: HashMap<&str, Node<'a, 'a>> = nodes.iter().rev().filter_map(definition).collect();
        for node in nodes {
            defined.extend(definition(&node));
            let mut find = |name: &str| {
                let found = defined.get(name).copied();
                found.is_none().then(|| notes.add(UNDEFINED, format!("{name:?}")));
                found
            };
            if node.has_tag_name("ROUTE") {
                let ends = [["fromNode", "fromField"], ["toNode", "toField"]].map(|names| {
                    let [name, field] = names.map(|name| node.attribute(name).unwrap_or_default());
                    find(name).map(|end| (end, field.trim_start_matches("set_").trim_end_matches("_changed")))
                });
                self.routes.extend(ends[0].zip(ends[1]).map(<[_; 2]>::from));
            } else if let Some(used) = node.attribute("USE").and_then(find) {
                if used.range().contains(&node.range().start) {
                    return Err(xml::fault(node, "a USE lies inside the node that it names"));
                }
                self.uses.insert(node.id().get(), used);
            }
        }
        Ok(())
    }

    pub fn scene(&'a self) -> Element<'a> {
        self.element(self.scene)
    }

    pub fn routes(&'a self) -> impl Iterator<Item = Route<'a>> {
        self.routes.iter().map(|&[(from, from_field), (to, to_field)]| Route {
            from: self.element(from),
            from_field,
            to: self.element(to),
            to_field,
        })
    }

    /// The humanoids, and the nodes that hold one.
    pub fn humanoid_lineages(&'a self) -> std::collections::HashSet<Key> {
        let mut keys = std::collections::HashSet::new();
        let is_humanoid = |node: &Node<'a, 'a>| self.element(*node).kind() == "HAnimHumanoid";
        for humanoid in self.scene.descendants().filter(is_humanoid) {
            let place = self.uses.get(&humanoid.id().get()).into_iter().copied().chain(humanoid.ancestors());
            keys.extend(place.map(|node| node.id().get()));
        }
        keys
    }

    fn element(&'a self, node: Node<'a, 'a>) -> Element<'a> {
        Element { file: self, node, role: "", is_use: false }
    }

    fn count(&self, bytes: usize) -> Result<()> {
        self.bytes_read.set(self.bytes_read.get().saturating_add(bytes as u64));
        self.budget.check(Limit::DecodedBytes, self.bytes_read.get())
    }
}

/// The factor of a `unit` statement, or one.
fn unit(root: Node<'_, '_>, category: &str) -> Result<f64> {
    let mut statements = xml::children(root, "head").flat_map(|head| xml::children(head, "unit"));
    statements.find(|unit| unit.attribute("category") == Some(category)).map_or(Ok(1.0), |unit| {
        let factor = unit.attribute("conversionFactor").unwrap_or("1").trim().parse::<f64>().ok();
        factor
            .filter(|&factor| factor > 0.0 && (factor as f32).is_normal())
            .ok_or_else(|| xml::fault(unit, "a unit's conversionFactor is not a positive number"))
    })
}

impl<'a> Element<'a> {
    pub fn key(self) -> Key {
        self.node.id().get()
    }

    /// Its type, such as `HAnimJoint`.
    pub fn kind(self) -> &'a str {
        let tag = self.node.tag_name().name();
        let name = self.node.attribute("name").filter(|_| tag == "ProtoInstance");
        PROTOTYPES.iter().find(|row| name == Some(row.0) || name == Some(row.1)).map_or(tag, |row| row.1)
    }

    /// Its `name`, else its `DEF`, else nothing.
    pub fn name(self) -> &'a str {
        self.text("name").filter(|name| !name.is_empty()).or(self.node.attribute("DEF")).unwrap_or_default()
    }

    /// A copy of its name, counted against the Budget.
    pub fn owned_name(self) -> Result<String> {
        self.file.count(self.name().len()).map(|()| self.name().to_owned())
    }

    pub fn fault(self, cause: impl std::fmt::Display) -> Error {
        xml::fault(self.node, format!("{} {cause}", self.kind()))
    }

    pub fn children(self) -> Result<Vec<Self>> {
        let mut children = Vec::new();
        for child in self.node.children() {
            let is_field = child.has_tag_name("fieldValue");
            let field = child.attribute("name").filter(|_| is_field);
            for node in child.children().take_while(|_| is_field).chain((!is_field).then_some(child)) {
                self.file.count(CHILD_BYTES)?;
                let role = field.or(node.attribute("containerField")).unwrap_or_default();
                let is_use = node.has_attribute("USE");
                let meant = if is_use { self.file.uses.get(&node.id().get()).copied() } else { Some(node) };
                children.extend(meant.filter(Node::is_element).map(|node| Self {
                    node,
                    role,
                    is_use,
                    ..self
                }));
            }
        }
        Ok(children)
    }

    /// Its first child of one of these kinds.
    pub fn child(self, kinds: &[&str]) -> Result<Option<Self>> {
        Ok(self.children()?.into_iter().find(|child| kinds.contains(&child.kind())))
    }

    pub fn text(self, field: &str) -> Option<&'a str> {
        /// More than any of H-Anim's nodes has, so that a look-up takes constant time.
        const MOST_FIELDS: usize = 64;
        if !self.node.has_tag_name("ProtoInstance") {
            return self.node.attribute(field);
        }
        let mut fields = self.node.children().take(2 * MOST_FIELDS);
        fields.find(|value| value.attribute("name") == Some(field))?.attribute("value")
    }

    /// The items of a field, between spaces and commas.
    pub fn words(self, field: &str) -> Result<impl Iterator<Item = &'a str> + use<'a>> {
        let text = self.text(field).unwrap_or_default();
        // Two characters can become eight bytes.
        self.file.count(4 * text.len())?;
        Ok(text
            .split(|c: char| c.is_ascii_whitespace() || c == ',' || c == '"')
            .filter(|word| !word.is_empty()))
    }

    /// A list of quoted strings. Text with no quotes is one string.
    pub fn strings(self, field: &str) -> Result<Vec<&'a str>> {
        let text = self.text(field).unwrap_or_default().trim();
        self.file.count(text.len())?;
        Ok(if text.contains('"') { text.split('"').skip(1).step_by(2).collect() } else { vec![text] })
    }

    pub fn flag(self, field: &str, default: bool) -> bool {
        self.text(field).map_or(default, |text| text.trim().eq_ignore_ascii_case("true"))
    }

    fn parsed<T>(self, field: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Vec<T>> {
        let fault = |word: &str| {
            let word = &word[..word.floor_char_boundary(QUOTED_BYTES)];
            self.fault(format!("has {word:?} in its {field}, which is not a number that it can hold"))
        };
        self.words(field)?.map(|word| parse(word).ok_or_else(|| fault(word))).collect()
    }

    pub fn numbers(self, field: &str) -> Result<Vec<f64>> {
        self.parsed(field, |word| fast_float2::parse(word).ok().filter(|&n: &f64| (n as f32).is_finite()))
    }

    pub fn integers(self, field: &str) -> Result<Vec<i32>> {
        self.parsed(field, |word| word.parse().ok())
    }

    pub fn tuples<const N: usize>(self, field: &str) -> Result<Vec<[f64; N]>> {
        match self.numbers(field)?.as_chunks() {
            (tuples, []) => Ok(tuples.to_vec()),
            _ => Err(self.fault(format!("has a {field} whose numbers do not come in groups of {N}"))),
        }
    }

    pub fn tuple<const N: usize>(self, field: &str, default: [f64; N]) -> Result<[f64; N]> {
        Ok(self.tuples(field)?.first().copied().unwrap_or(default))
    }

    pub fn number(self, field: &str, default: f64) -> Result<f64> {
        Ok(self.tuple(field, [default])?[0])
    }

    pub fn vector(self, field: &str, default: DVec3) -> Result<DVec3> {
        self.tuple(field, default.to_array()).map(DVec3::from)
    }

    pub fn vectors(self, field: &str) -> Result<Vec<Vec3>> {
        Ok(self.tuples(field)?.into_iter().map(|xyz| DVec3::from(xyz).as_vec3()).collect())
    }

    pub fn rotations(self, field: &str) -> Result<Vec<DQuat>> {
        let rotation = |[x, y, z, angle]: [f64; 4]| {
            let axis = DVec3::new(x, y, z).try_normalize();
            axis.map_or(DQuat::IDENTITY, |axis| DQuat::from_axis_angle(axis, angle * self.file.radians))
        };
        Ok(self.tuples(field)?.into_iter().map(rotation).collect())
    }

    pub fn rotation(self, field: &str) -> Result<DQuat> {
        Ok(self.rotations(field)?.first().copied().unwrap_or_default())
    }
}
