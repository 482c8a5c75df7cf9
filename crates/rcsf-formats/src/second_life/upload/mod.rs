//! A file as an uploader decodes it. The parsing is our readers', and the meaning is the uploader's.

mod asset;
mod collada;
mod faces;
mod gltf;
mod homeworldz;
mod joints;
mod viewer;

use std::collections::HashSet;

use rcsf_scene::{Asset, Budget, Code, Error, ErrorKind, Report, Result};
use rcsf_skeleton::bento::{Platform, Worn};

use crate::files::{ReadOptions, Reading, check_input};
use crate::{Format, Resolver};
pub(super) use asset::{asset_of, worn_of};

/// A remark's code and its remedy.
type Rule = (Code, &'static str);

const REFUSED: Rule =
    (Code::error("upload-refused"), "Export it again without that, or run `rcsf convert --to STANDARD`");
const MISREAD: Rule =
    (Code::error("upload-misread"), "Export it again without that, or run `rcsf convert --to STANDARD`");
const MESH_NAME: Rule =
    (Code::warning("upload-mesh-name"), "Give each mesh a name of its own, without _LOD or _PHYS");

/// What `platform` makes of a file. `name` gives the format. What it would refuse is decoded all the same, as far as
/// that can be done, with a [`Remark`](rcsf_skeleton::bento::Remark).
pub fn decode_upload(
    name: &str,
    bytes: &[u8],
    side_files: &dyn Resolver,
    platform: Platform,
    budget: &Budget,
    report: &mut Report,
) -> Result<Worn> {
    check_input(bytes, budget)?;
    let reading = Reading { bytes, side_files, options: ReadOptions::default(), budget, report };
    let mut worn = match Format::of(name) {
        Some(Format::Dae) => collada::decode(reading)?,
        Some(Format::Glb | Format::Gltf) => gltf::decode(reading, platform)?,
        Some(Format::Llmesh) => super::llmesh::decode(reading)?,
        _ => {
            return Err(Error::new(ErrorKind::Unsupported, "it is not in a format that can be uploaded")
                .with_remedy("Make a .dae or a .glb of it with `rcsf convert --to bento`"));
        }
    };
    match platform {
        Platform::SecondLife => check_names(&mut worn),
        Platform::Homeworldz => homeworldz::check_container(bytes, &mut worn),
    }
    require_finite(&worn)?;
    Ok(worn)
}

/// The uploader pairs a mesh with its lower levels of detail by name.
fn check_names(worn: &mut Worn) {
    let (mut seen, mut faults) = (HashSet::new(), Vec::new());
    for name in worn.meshes.iter().map(|mesh| mesh.name.as_str()) {
        let has_suffix = ["_LOD", "_PHYS"].iter().any(|suffix| name.contains(suffix));
        let kept = name.rsplit_once('_').filter(|_| has_suffix).map_or(name, |parts| parts.0);
        if has_suffix {
            faults.push(format!(
                "the uploader cuts the mesh name {name:?} to {kept:?}, and takes it for full detail"
            ));
        }
        if !seen.insert(kept) && !kept.is_empty() {
            faults.push(format!(
                "several meshes are named {kept:?}, so files with less detail cannot be paired with them"
            ));
        }
    }
    faults.into_iter().for_each(|fault| worn.remark(MESH_NAME, fault));
}

/// Products of a file's matrices can overflow, although each of its numbers is finite.
fn require_finite(worn: &Worn) -> Result<()> {
    for mesh in &worn.meshes {
        let mut joints = mesh.joints.iter();
        let are_joints_finite = joints.all(|joint| {
            joint.inverse_bind.as_affine3a().is_finite()
                && joint.position.is_none_or(|at| at.as_vec3().is_finite())
        });
        let mut seen = HashSet::new();
        let lists = mesh
            .faces
            .iter()
            .map(|face| &face.vertices)
            .filter(|list| seen.insert(std::sync::Arc::as_ptr(list)));
        if !are_joints_finite || !lists.flat_map(|list| &list.positions).all(|point| point.is_finite()) {
            return Err(Error::corrupt("a transform is too large to hold").at(format!("mesh {}", mesh.name)));
        }
    }
    Ok(())
}

/// The materials of an Asset, and what they refer to.
fn looks(Asset { materials, textures, samplers, images, .. }: Asset) -> Asset {
    Asset { materials, textures, samplers, images, ..Asset::default() }
}
