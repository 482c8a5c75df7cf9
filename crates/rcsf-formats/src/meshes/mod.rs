//! OBJ, STL and PLY.

pub(crate) fn read_obj(_: crate::files::Reading<'_>) -> rcsf_scene::Result<rcsf_scene::Asset> {
    Err(rcsf_scene::Error::new(rcsf_scene::ErrorKind::Unsupported, "rcsf does not read this format yet"))
}

pub(crate) fn read_stl(_: crate::files::Reading<'_>) -> rcsf_scene::Result<rcsf_scene::Asset> {
    Err(rcsf_scene::Error::new(rcsf_scene::ErrorKind::Unsupported, "rcsf does not read this format yet"))
}

pub(crate) fn read_ply(_: crate::files::Reading<'_>) -> rcsf_scene::Result<rcsf_scene::Asset> {
    Err(rcsf_scene::Error::new(rcsf_scene::ErrorKind::Unsupported, "rcsf does not read this format yet"))
}
