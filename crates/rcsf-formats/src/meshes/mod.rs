//! Bare meshes: OBJ, STL and PLY. None states a unit or an up axis, so the numbers stay as they are.

mod mtl;
mod obj;
mod ply;
mod ply_data;
mod stl;
mod surface;
mod text;

pub(crate) use obj::read as read_obj;
pub(crate) use ply::read as read_ply;
pub(crate) use stl::read as read_stl;
