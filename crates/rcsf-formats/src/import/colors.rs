//! Vertex colours. glTF multiplies the surface by the first set; FBX and COLLADA tools show them only when asked, so
//! files are full of blank layers and masks.

use glam::{Vec3, Vec4};
use rcsf_scene::{Code, CustomAttribute, Vertices, srgb_to_linear};

use crate::job::{Note, Notes};

const SET_ASIDE: Note = Note(
    Code::changed("vertex-colors-set-aside"),
    "vertex colours that would darken the surface are kept as the attribute _COLOR_0, which viewers do not show, on",
);

/// Before a set's number, the name of the attribute that keeps it from viewers.
pub(crate) const SET_ASIDE_PREFIX: &str = "_COLOR_";

/// No channel of a layer that was never painted is brighter than this.
const BLACK: f32 = 0.01;

/// `is_painted` says that the material names a colour texture.
pub(crate) fn attach(
    mut sets: Vec<Vec<Vec4>>,
    is_painted: bool,
    mesh_name: &str,
    vertices: &mut Vertices,
    notes: &mut Notes,
) {
    if sets.iter().flatten().all(|&color| color == Vec4::ONE) {
        return;
    }
    let is_black = sets[0].iter().all(|color| color.truncate().max_element() < BLACK);
    let is_white = sets[0].iter().all(|&color| color == Vec4::ONE);
    if is_black || (is_painted && !is_white) {
        notes.add(SET_ASIDE, mesh_name);
        vertices.custom.extend(sets.iter().enumerate().map(|(number, set)| CustomAttribute {
            name: format!("{SET_ASIDE_PREFIX}{number}"),
            width: 4,
            values: set.iter().flat_map(|color| color.to_array()).collect(),
        }));
        return;
    }
    for set in &mut sets {
        // Some exporters write zero for an alpha that they do not have.
        let has_alpha = set.iter().any(|color| color.w > 0.0);
        for color in set {
            let clamped = color.clamp(Vec4::ZERO, Vec4::ONE);
            *color = linear(clamped.truncate()).extend(if has_alpha { clamped.w } else { 1.0 });
        }
    }
    vertices.colors = sets;
}

/// Neither format names a colour space. Blender and three.js take vertex colours to be sRGB.
fn linear(srgb: Vec3) -> Vec3 {
    srgb.map(|value| srgb_to_linear(value).min(1.0))
}
