//! Writing H-Anim 2.0 in X3D 4.0: one humanoid with one skin, and a timer for each clip.

mod appearance;
mod clips;
mod skeleton;
mod skin;

use glam::{DQuat, DVec3};
use rcsf_scene::{Asset, Result};

use self::appearance::Appearances;
use self::skeleton::Joints;
use self::skin::Skin;
use crate::OutputFile;
use crate::export::xml::{Xml, numbers};
use crate::export::{SideFiles, legal_names};
use crate::files::{GENERATOR, Writing, stem};
use crate::job::Notes;

const DOCUMENT_TYPE: &str =
    r#"X3D PUBLIC "ISO//Web3D//DTD X3D 4.0//EN" "https://www.web3d.org/specifications/x3d-4.0.dtd""#;

/// A joint's `DEF` is its name after this, as H-Anim asks.
const JOINT_PREFIX: &str = "hanim_";
/// Starts each `DEF` that is not made of a user's name.
const OWN_PREFIX: &str = "rcsf_";

pub(crate) fn write(asset: &Asset, writing: Writing<'_>) -> Result<Vec<OutputFile>> {
    let Writing { name, budget, report, .. } = writing;
    let (hierarchy, mut notes) = (asset.check(budget)?, Notes::default());
    let joints = Joints::of(asset, &hierarchy, &mut notes)?;
    let skin = Skin::of(asset, &joints, budget, &mut notes)?;

    // Meshes and materials have no name but their DEF, so they share its names.
    let mesh_names = skin.meshes.iter().map(|mesh| mesh.name);
    let names = mesh_names.chain(asset.materials.iter().map(|material| material.name.as_str()));
    let names = legal_names(names, "unnamed", user_id, &mut notes);
    let (mesh_names, material_names) = names.split_at(skin.meshes.len());
    let mut appearances = Appearances::new(asset, material_names, SideFiles::beside(name, asset));

    let mut xml = Xml::new(Some(DOCUMENT_TYPE));
    xml.open("X3D", &[("profile", "Immersive"), ("version", "4.0")]).open("head", &[]);
    xml.empty("component", &[("name", "HAnim"), ("level", "1")]);
    xml.empty("meta", &[("name", "generator"), ("content", GENERATOR)]).close().open("Scene", &[]);
    let (center, height) = joints.extent(&skin);
    let (middle, eye) = (vector(center), vector(center + 2.0 * height * DVec3::Z));
    xml.empty("Viewpoint", &[("description", "Front"), ("position", &eye), ("centerOfRotation", &middle)]);
    xml.open(
        "HAnimHumanoid",
        &[("name", stem(name)), ("version", "2.0"), ("loa", &joints.level().to_string())],
    );
    joints.write(&skin, &mut xml);
    skin.write(mesh_names, &mut appearances, &mut xml, &mut notes);
    joints.write_lists(&mut xml);
    xml.close();
    clips::write(asset, &joints, &skin, budget, &mut xml, &mut notes)?;

    notes.add_to(report);
    Ok([OutputFile::new(name, xml.finish())].into_iter().chain(appearances.side_files.files).collect())
}

/// The characters that both XML and X3D allow in a `DEF`.
fn id_characters(name: &str) -> String {
    name.chars().map(|c| if c.is_alphabetic() || c.is_ascii_digit() || c == '-' { c } else { '_' }).collect()
}

/// A `DEF` that is none of ours.
fn user_id(name: &str) -> String {
    let id = id_characters(name);
    let is_reserved = [JOINT_PREFIX, OWN_PREFIX].iter().any(|prefix| format!("{id}_").starts_with(prefix));
    if is_reserved || id.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        format!("_{id}")
    } else {
        id
    }
}

fn vector(vector: DVec3) -> String {
    numbers(vector.as_vec3().to_array())
}

/// X3D's axis and angle, the angle being at most half a turn.
fn axis_angle(rotation: DQuat) -> [f32; 4] {
    let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
    let angle = 2.0 * rotation.xyz().length().atan2(rotation.w);
    rotation.xyz().normalize_or(DVec3::Z).extend(angle).as_vec4().to_array()
}
