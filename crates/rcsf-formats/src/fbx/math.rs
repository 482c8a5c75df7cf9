//! `ufbx`'s numbers as glam's.

use glam::{DAffine3, DQuat, DVec3, DVec4};
use rcsf_scene::Transform;

pub(super) fn vector(v: ufbx::Vec3) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

pub(super) fn vector4(v: ufbx::Vec4) -> DVec4 {
    DVec4::new(v.x, v.y, v.z, v.w)
}

pub(super) fn matrix(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

pub(super) fn transform(t: &ufbx::Transform) -> Transform {
    let rotation = DQuat::from_xyzw(t.rotation.x, t.rotation.y, t.rotation.z, t.rotation.w);
    Transform { translation: vector(t.translation), rotation, scale: vector(t.scale) }
}

/// An element's index in the scene's list of its type.
pub(super) fn index(element: &ufbx::Element) -> usize {
    element.typed_id as usize
}
