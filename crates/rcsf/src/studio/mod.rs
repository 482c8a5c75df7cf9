//! The server of `rcsf studio`. The page holds all that the user has chosen, and the server only their files: each
//! job names its inputs and all that is to be done to them.

mod describe;
mod export;
mod files;
mod guard;
mod jobs;
mod marking;
mod model;
mod play;
mod queue;
mod routes;
mod shell;
mod subject;

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use rcsf_scene::{Budget, Error, ErrorKind, Limit, Result};

/// Bytes of stack for each job. It is what the command's own thread has on most systems.
const STACK_BYTES: usize = 8 << 20;

/// All that the requests of one launch share.
struct Studio {
    guard: guard::Guard,
    files: files::Files,
    assets: subject::Assets,
    queue: queue::Queue,
    limits: Budget,
}

impl Studio {
    /// The launch's limits, with a clock and a means to cancel of its own.
    fn budget(&self) -> Budget {
        Limit::all()
            .fold(Budget::default(), |budget, limit| budget.with_limit(limit, self.limits.limit(limit)))
    }
}

/// Serves the page until the process ends. `ready` hears its address once that answers.
pub(crate) fn serve(given: &[PathBuf], limits: &Budget, ready: impl FnOnce(&str)) -> Result<()> {
    let failed = |error: std::io::Error| {
        Error::new(ErrorKind::Io, format!("the studio cannot listen on this computer: {error}"))
            .with_remedy("Allow rcsf to listen on 127.0.0.1")
    };
    let files = files::Files::new(given, limits)?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(failed)?;
    listener.set_nonblocking(true).map_err(failed)?;
    let guard = guard::Guard::new(listener.local_addr().map_err(failed)?.port())?;
    let (assets, queue) = Default::default();
    let studio = Arc::new(Studio { guard, files, assets, queue, limits: limits.clone() });

    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_all().thread_stack_size(STACK_BYTES).build().map_err(failed)?;
    let serving = async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        ready(&studio.guard.address());
        axum::serve(listener, routes::router(studio.clone())).await
    };
    runtime.block_on(serving).map_err(failed)
}
