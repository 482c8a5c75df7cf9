//! Names what a file holds that an Asset does not, and the damage that `ufbx` worked round.

use rcsf_scene::Code;
use ufbx::{ElementType, WarningType};

use crate::job::{Note, Notes};

pub(super) const NOT_CARRIED: Note = Note(Code::lost("fbx-not-read"), "these are not carried");
const DAMAGED: Note = Note(Code::warning("fbx-damaged"), "the file has faults that were worked round");

const OMITTED: [(ElementType, &str); 11] = [
    (ElementType::Camera, "camera"),
    (ElementType::StereoCamera, "stereo camera"),
    (ElementType::Light, "light"),
    (ElementType::Constraint, "constraint"),
    (ElementType::Character, "HumanIK character definition"),
    (ElementType::LineCurve, "line"),
    (ElementType::NurbsCurve, "NURBS curve"),
    (ElementType::NurbsSurface, "NURBS surface"),
    (ElementType::ProceduralGeometry, "procedural shape"),
    (ElementType::CacheDeformer, "vertex cache"),
    (ElementType::AudioClip, "sound"),
];

/// The warnings that can show in the result. The others are habits of sound exporters.
const FAULTS: [(WarningType, &str); 7] = [
    (WarningType::TruncatedArray, "a list that is too short"),
    (WarningType::MissingGeometryData, "a mesh layer with no data"),
    (WarningType::UnsupportedVersion, "an unknown version of FBX"),
    (WarningType::IndexClamped, "an index out of range"),
    (WarningType::BadUnicode, "a name that is not UTF-8"),
    (WarningType::BadBase64Content, "an embedded file that is not base64"),
    (WarningType::DuplicateObjectId, "two objects with one id"),
];

pub(super) fn note(scene: &ufbx::Scene, notes: &mut Notes) {
    for (kind, noun) in OMITTED {
        match scene.elements.iter().filter(|element| element.type_ == kind).count() {
            0 => {}
            1 => notes.add(NOT_CARRIED, format!("1 {noun}")),
            count => notes.add(NOT_CARRIED, format!("{count} {noun}s")),
        }
    }
    for node in &scene.nodes {
        if node.all_attribs.iter().filter(|part| part.type_ == ElementType::Mesh).count() > 1 {
            notes.add(NOT_CARRIED, format!("all but the first mesh of {}", node.element.name));
        }
    }
    for (kind, fault) in FAULTS {
        if scene.metadata.warnings.iter().any(|warning| warning.type_ == kind) {
            notes.add(DAMAGED, fault);
        }
    }
}
