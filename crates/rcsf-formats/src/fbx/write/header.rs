//! The records before the objects: who made the file, and its unit, axes and frame rate.

use glam::DVec3;
use rcsf_scene::Axis;

use super::document::{DOCUMENT, ROOT, classed};
use super::record::{
    COMPOUND, CREATION_TIME, DOUBLE, ENUM, FILE_ID, INTEGER, Record, TEXT, TIME, VERSION, property,
};
use super::takes::{TICKS_PER_SECOND, Take};
use crate::WriteSpace;
use crate::files::GENERATOR;

/// For a file with no take.
const USUAL_RATE: f64 = 30.0;
/// The frame rates that have a `TimeMode` of their own.
const TIME_MODES: [(f64, i32); 13] = [
    (120.0, 1),
    (100.0, 2),
    (60.0, 3),
    (50.0, 4),
    (48.0, 5),
    (30.0, 6),
    (30.0 / 1.001, 9),
    (25.0, 10),
    (24.0, 11),
    (24.0 / 1.001, 13),
    (96.0, 15),
    (72.0, 16),
    (60.0 / 1.001, 17),
];
const CUSTOM_TIME_MODE: i32 = 14;
/// In frames a second: a tenth of the gap between 24 and its NTSC neighbour.
const SAME_RATE: f64 = 0.002;

pub(super) fn records(space: WriteSpace, takes: &[Take]) -> Vec<Record> {
    let active = takes.first().map_or("", |take| &take.name);
    let document = (Record::new("Document").value(DOCUMENT).value("Scene").value("Scene"))
        .properties([
            property("SourceObject", ["object", "", ""]),
            property("ActiveAnimStackName", TEXT).value(active),
        ])
        .field("RootNode", ROOT);
    vec![
        extension(),
        Record::new("FileId").value(FILE_ID.as_slice()),
        Record::new("CreationTime").value(CREATION_TIME),
        Record::new("Creator").value(GENERATOR),
        Record::new("GlobalSettings").field("Version", 1000).properties(settings(space, takes)),
        Record::new("Documents").field("Count", 1).child(document),
        Record::new("References"),
    ]
}

fn extension() -> Record {
    // The moment of `CREATION_TIME`.
    let date = [("Year", 1970), ("Month", 1), ("Day", 1), ("Hour", 10)];
    let parts = date.into_iter().chain(["Minute", "Second", "Millisecond"].map(|name| (name, 0)));
    let stamp = (Record::new("CreationTimeStamp").field("Version", 1000))
        .children(parts.map(|(name, value)| Record::new(name).value(value)));

    let blanks = ["Title", "Subject", "Author", "Keywords", "Revision", "Comment"];
    let (application, version) = GENERATOR.split_once(' ').unwrap_or((GENERATOR, ""));
    let makers = ["Original", "LastSaved"].into_iter().flat_map(|group| {
        let text = |name, value| property(&format!("{group}|{name}"), TEXT).value(value);
        [
            property(group, COMPOUND),
            text("ApplicationVendor", application),
            text("ApplicationName", application),
            text("ApplicationVersion", version),
        ]
    });
    let about = (Record::new("MetaData").field("Version", 100))
        .children(blanks.map(|name| Record::new(name).value("")));
    let scene = (Record::new("SceneInfo").value(&*classed("GlobalInfo", "SceneInfo")).value("UserData"))
        .field("Type", "UserData")
        .field("Version", 100)
        .child(about)
        .properties(makers);

    Record::new("FBXHeaderExtension")
        .field("FBXHeaderVersion", 1003)
        .field("FBXVersion", VERSION)
        .field("EncryptionType", 0)
        .child(stamp)
        .field("Creator", GENERATOR)
        .child(scene)
}

fn settings(space: WriteSpace, takes: &[Take]) -> Vec<Record> {
    // Maya's axes and 3ds Max's, if +Y or +Z is up.
    let turn = space.up.turn_to_y().conjugate();
    let axes = [
        ("UpAxis", DVec3::Y),
        ("FrontAxis", DVec3::Z),
        ("CoordAxis", DVec3::X),
        ("OriginalUpAxis", DVec3::Y),
    ];
    let axes = axes.into_iter().flat_map(|(name, direction)| {
        let direction = Axis::nearest(turn * direction).vector();
        [
            property(name, INTEGER).value(direction.abs().max_position() as i32),
            property(&format!("{name}Sign"), INTEGER).value(direction.element_sum() as i32),
        ]
    });
    // Engines sample every take at the file's rate, so the highest loses least.
    let rate = takes.iter().map(|take| take.rate).reduce(f64::max).unwrap_or(USUAL_RATE);
    let mode = TIME_MODES.iter().find(|row| (row.0 - rate).abs() < SAME_RATE);
    let centimetres = space.unit * 100.0;
    axes.chain([
        property("UnitScaleFactor", DOUBLE).value(centimetres),
        property("OriginalUnitScaleFactor", DOUBLE).value(centimetres),
        property("AmbientColor", ["ColorRGB", "Color", ""]).vector(DVec3::ZERO),
        property("DefaultCamera", TEXT).value("Producer Perspective"),
        property("TimeMode", ENUM).value(mode.map_or(CUSTOM_TIME_MODE, |row| row.1)),
        property("TimeSpanStart", TIME).value(0_i64),
        property("TimeSpanStop", TIME).value(takes.first().map_or(TICKS_PER_SECOND, |take| take.stop)),
        property("CustomFrameRate", DOUBLE).value(rate),
    ])
    .collect()
}
