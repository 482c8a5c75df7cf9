//! Runs `ufbx` within the Budget, and turns its failures into ours.

use rcsf_scene::{Budget, Error, ErrorKind, Limit, Result};
use ufbx::{AllocatorOpts, ErrorType, LoadOpts, ProgressCb, ProgressResult};

const BINARY_SIGNATURE: &[u8] = b"Kaydara FBX Binary";

pub(super) fn load(bytes: &[u8], budget: &Budget) -> Result<ufbx::SceneRoot> {
    budget.checkpoint("reading", 0, bytes.len())?;
    let (mut stopped, mut reached) = (None, 0);
    let mut on_progress = |progress: &ufbx::Progress| {
        reached = progress.bytes_read;
        stopped = budget.checkpoint("reading", progress.bytes_read as usize, bytes.len()).err();
        if stopped.is_some() { ProgressResult::Cancel } else { ProgressResult::Continue }
    };
    // To ufbx a limit of zero means none.
    let memory_limit = budget.limit(Limit::DecodedBytes).clamp(1, isize::MAX as u64 / 2) as usize;
    let allocator = || AllocatorOpts { memory_limit, ..AllocatorOpts::default() };
    let options = LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        // It counts an implicit root, which we do not.
        node_depth_limit: budget.limit(Limit::Depth).saturating_add(1).try_into().unwrap_or(u32::MAX),
        progress_cb: ProgressCb::Mut(&mut on_progress),
        file_format: ufbx::FileFormat::Fbx,
        load_external_files: false,
        generate_missing_normals: true,
        skip_skin_vertices: true,
        use_blender_pbr_material: true,
        ..LoadOpts::default()
    };
    let scene = ufbx::load_memory(bytes, options)
        .map_err(|failure| stopped.unwrap_or_else(|| explain(failure.type_, bytes, reached, budget)))?;
    budget.check(Limit::Nodes, scene.nodes.len().saturating_sub(1) as u64)?;
    if scene.nodes.len() <= 1 {
        return Err(Error::corrupt("the file holds no FBX objects"));
    }
    Ok(scene)
}

fn explain(failure: ErrorType, bytes: &[u8], reached: u64, budget: &Budget) -> Error {
    let damaged = |cause: &str| match reached {
        0 => Error::corrupt(cause),
        _ => Error::corrupt(cause).at(format!("near byte {reached}")),
    };
    match failure {
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => budget.exceeded(Limit::DecodedBytes),
        ErrorType::NodeDepthLimit => budget.exceeded(Limit::Depth),
        ErrorType::TruncatedFile => Error::corrupt("the file is cut short"),
        ErrorType::UnsupportedVersion => {
            Error::new(ErrorKind::Unsupported, "its version of FBX is not one that rcsf reads")
                .with_remedy("Export it again as FBX 2020 or earlier")
        }
        _ if bytes.starts_with(BINARY_SIGNATURE) => damaged("its FBX records are damaged or cut short"),
        _ => damaged("it is neither binary FBX nor well-formed ASCII FBX"),
    }
}
