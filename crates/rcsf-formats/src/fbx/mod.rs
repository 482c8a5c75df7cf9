pub(crate) fn read(_: crate::files::Reading<'_>) -> rcsf_scene::Result<rcsf_scene::Asset> {
    todo!()
}
