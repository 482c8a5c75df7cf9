pub(crate) fn read(_: crate::files::Reading<'_>) -> rcsf_scene::Result<rcsf_scene::Asset> {
    todo!()
}
pub(crate) fn write_glb(
    _: &rcsf_scene::Asset,
    _: crate::files::Writing<'_>,
) -> rcsf_scene::Result<Vec<crate::OutputFile>> {
    todo!()
}
pub(crate) fn write_gltf(
    _: &rcsf_scene::Asset,
    _: crate::files::Writing<'_>,
) -> rcsf_scene::Result<Vec<crate::OutputFile>> {
    todo!()
}
pub(crate) fn write_vrm(
    _: &rcsf_scene::Asset,
    _: crate::files::Writing<'_>,
) -> rcsf_scene::Result<Vec<crate::OutputFile>> {
    todo!()
}
