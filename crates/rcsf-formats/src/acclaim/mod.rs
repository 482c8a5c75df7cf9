//! ASF and AMC.

pub(crate) fn read_skeleton(_: crate::files::Reading<'_>) -> rcsf_scene::Result<rcsf_scene::Asset> {
    Err(rcsf_scene::Error::new(rcsf_scene::ErrorKind::Unsupported, "rcsf does not read this format yet"))
}

pub(crate) fn read_motion(_: crate::files::Reading<'_>) -> rcsf_scene::Result<rcsf_scene::Asset> {
    Err(rcsf_scene::Error::new(rcsf_scene::ErrorKind::Unsupported, "rcsf does not read this format yet"))
}

pub(crate) fn write_skeleton(
    _: &rcsf_scene::Asset,
    _: crate::files::Writing<'_>,
) -> rcsf_scene::Result<Vec<crate::OutputFile>> {
    Err(rcsf_scene::Error::new(rcsf_scene::ErrorKind::Unsupported, "rcsf does not write this format yet"))
}

pub(crate) fn write_motion(
    _: &rcsf_scene::Asset,
    _: crate::files::Writing<'_>,
) -> rcsf_scene::Result<Vec<crate::OutputFile>> {
    Err(rcsf_scene::Error::new(rcsf_scene::ErrorKind::Unsupported, "rcsf does not write this format yet"))
}
