//! The objects of a file, the connections between them, and the definitions that count them.

use glam::DVec3;

use super::record::{BOOL, COMPOUND, ENUM, INTEGER, NUMBER, Record, TEXT, TIME, VECTOR, property};

/// An object's number in the file.
pub(super) type Id = i64;

/// The parent of the top nodes, which has no record.
pub(super) const ROOT: Id = 0;
/// The number of the document itself. Those of the objects follow it.
pub(super) const DOCUMENT: Id = 1_000_000;

/// A sort of object: the name of its record, the class in its own name, and its subclass.
pub(super) type Class = [&'static str; 3];

#[derive(Default)]
pub(super) struct Document {
    objects: Vec<Record>,
    connections: Vec<Record>,
}

/// A name with its class, as binary files join them.
pub(super) fn classed(name: &str, class: &str) -> String {
    format!("{name}\0\u{1}{class}")
}

impl Document {
    /// Adds an object, to whose record `fill` adds the children.
    pub fn add(&mut self, class: Class, name: &str, fill: impl FnOnce(Record) -> Record) -> Id {
        let ([record, class, subclass], id) = (class, DOCUMENT + 1 + self.objects.len() as Id);
        self.objects.push(fill(Record::new(record).value(id).value(&*classed(name, class)).value(subclass)));
        id
    }

    /// The order counts: it numbers a model's materials, a skin's clusters and a mesh's shapes.
    pub fn connect(&mut self, child: Id, parent: Id) {
        self.connections.push(Record::new("C").value("OO").value(child).value(parent));
    }

    pub fn connect_to_property(&mut self, child: Id, parent: Id, property: &str) {
        self.connections.push(Record::new("C").value("OP").value(child).value(parent).value(property));
    }

    pub fn into_records(self) -> [Record; 3] {
        let mut counts = vec![("GlobalSettings", 1)];
        for object in &self.objects {
            match counts.iter_mut().find(|(name, _)| *name == object.name) {
                Some((_, count)) => *count += 1,
                None => counts.push((object.name, 1)),
            }
        }
        let definition = |&(name, count): &(&str, i32)| {
            Record::new("ObjectType").value(name).field("Count", count).children(template(name))
        };
        [
            Record::new("Definitions")
                .field("Version", 100)
                .field("Count", self.objects.len() as i32 + 1)
                .children(counts.iter().map(definition)),
            Record::new("Objects").children(self.objects),
            Record::new("Connections").children(self.connections),
        ]
    }
}

/// The usual values of the properties that our objects leave out, for readers that have none of their own.
fn template(record: &str) -> Option<Record> {
    let zero = |name| property(name, VECTOR).vector(DVec3::ZERO);
    let (class, properties) = match record {
        "Model" => {
            let pivots = ["RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot"];
            let turns = ["PreRotation", "PostRotation", "GeometricTranslation", "GeometricRotation"];
            let others = [
                property("GeometricScaling", VECTOR).vector(DVec3::ONE),
                property("RotationOrder", ENUM).value(0),
                property("RotationActive", BOOL).value(0),
                property("DefaultAttributeIndex", INTEGER).value(-1),
                property("Show", BOOL).value(1),
                property("Visibility", ["Visibility", "", "A"]).value(1.0),
            ];
            ("FbxNode", pivots.into_iter().chain(turns).map(zero).chain(others).collect())
        }
        "AnimationStack" => {
            let times = ["LocalStart", "LocalStop", "ReferenceStart", "ReferenceStop"];
            let times = times.map(|name| property(name, TIME).value(0_i64));
            ("FbxAnimStack", [property("Description", TEXT).value("")].into_iter().chain(times).collect())
        }
        "AnimationLayer" => {
            let switches = ["Mute", "Solo", "Lock"].map(|name| property(name, BOOL).value(0));
            ("FbxAnimLayer", [property("Weight", NUMBER).value(100.0)].into_iter().chain(switches).collect())
        }
        "AnimationCurveNode" => ("FbxAnimCurveNode", vec![property("d", COMPOUND)]),
        _ => return None,
    };
    Some(Record::new("PropertyTemplate").value(class).properties(properties))
}
