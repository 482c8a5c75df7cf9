//! Refuses numbers that single precision holds, but that no reader of a format with units or text takes.

use glam::DAffine3;
use rcsf_scene::{Asset, Budget, Error, Mesh, Result};

/// In any unit: a thousand kilometres in millimetres. Products of a few such numbers stay finite.
const LARGEST: f32 = 1e9;

pub(crate) fn check_sizes(asset: &Asset, budget: &Budget) -> Result<()> {
    let fits = |numbers: &[f32]| numbers.iter().fold(true, |fits, number| fits & (number.abs() <= LARGEST));
    let refuse = |place: String| {
        let error =
            Error::corrupt(format!("a length or a scale is over {LARGEST:e}, which the format cannot hold"));
        Err(error.at(place).with_remedy("Correct it, or check the file's unit with `rcsf inspect`"))
    };
    let matrix_fits = |matrix: &DAffine3| fits(&matrix.as_affine3a().to_cols_array());
    let world = asset.check(budget)?.world(&asset.rest_pose().locals);
    if let Some(node) = asset.node_ids().find(|&node| !matrix_fits(&world[node])) {
        return refuse(format!("node {:?}", asset.node_label(node)));
    }
    if let Some(skin) = asset.skins.iter().position(|skin| !skin.inverse_binds.iter().all(matrix_fits)) {
        return refuse(format!("skin {skin}"));
    }
    let mesh_fits =
        |mesh: &Mesh| mesh.distinct_vertices().all(|list| fits(bytemuck::cast_slice(&list.positions)));
    if let Some(mesh) = asset.meshes.iter().position(|mesh| !mesh_fits(mesh)) {
        return refuse(format!("mesh {mesh}"));
    }
    match asset.clips.iter().find(|clip| !clip.tracks.iter().all(|track| fits(&track.values))) {
        Some(clip) => refuse(format!("clip {:?}", clip.name)),
        None => Ok(()),
    }
}
