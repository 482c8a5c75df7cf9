//! Runs `ufbx` within the Budget, and turns its failures into ours.

use rcsf_scene::{Budget, Error, ErrorKind, Limit, Result};
use ufbx::{AllocatorOpts, ErrorType, LoadOpts, ProgressCb, ProgressResult};

/// From this version on, a list of connections follows the objects.
const FIRST_WITH_CONNECTIONS: u32 = 6000;

/// Both kinds of FBX say so within this many bytes of their start.
const HEADER_BYTES: usize = 1024;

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
    if scene.metadata.ascii && scene.metadata.version >= FIRST_WITH_CONNECTIONS && !is_whole_text(bytes) {
        return Err(Error::corrupt("the file is cut short"));
    }
    if scene.nodes.len() <= 1 {
        return Err(Error::corrupt("the file holds no FBX objects"));
    }
    Ok(scene)
}

/// Whether every block is closed and the connections are among them. ufbx reads text that stops anywhere,
/// which would give a heap of loose bones.
fn is_whole_text(text: &[u8]) -> bool {
    let (mut depth, mut ignored_until) = (0usize, None);
    let (mut connections_named, mut connections_closed) = (false, false);
    for (place, &byte) in text.iter().enumerate() {
        match (ignored_until, byte) {
            (Some(end), _) => ignored_until = (byte != end).then_some(end),
            (None, b'"') => ignored_until = Some(b'"'),
            (None, b';') => ignored_until = Some(b'\n'),
            (None, b'{') => depth += 1,
            (None, b'}') => {
                depth = depth.saturating_sub(1);
                connections_closed |= connections_named && depth == 0;
            }
            (None, b'C') if depth == 0 => connections_named |= text[place..].starts_with(b"Connections"),
            _ => {}
        }
    }
    connections_closed && depth == 0
}

/// `reached` is the last offset that ufbx reported. It gives no place of its own.
fn explain(failure: ErrorType, bytes: &[u8], reached: u64, budget: &Budget) -> Error {
    let names_fbx = bytes.windows(3).take(HEADER_BYTES).any(|word| word == b"FBX");
    let damaged = || Error::corrupt("its FBX records are damaged or cut short");
    match failure {
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => budget.exceeded(Limit::DecodedBytes),
        ErrorType::NodeDepthLimit => budget.exceeded(Limit::Depth),
        _ if !names_fbx => Error::corrupt("it does not start as an FBX file does"),
        ErrorType::TruncatedFile => Error::corrupt("the file is cut short"),
        ErrorType::UnsupportedVersion => {
            Error::new(ErrorKind::Unsupported, "its version of FBX is not one that rcsf reads")
                .with_remedy("Export it again as FBX 2020 or earlier")
        }
        _ if (1..bytes.len() as u64).contains(&reached) => damaged().at(format!("near byte {reached}")),
        _ => damaged(),
    }
}
