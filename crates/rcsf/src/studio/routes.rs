//! What each path answers. None leads to the disk.

use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use rcsf_scene::{Error, ErrorKind, Limit};
use serde_json::{Value, json};

use super::{Studio, guard, queue};
use crate::Standard;

/// A job is a few names and numbers, or a joint map.
const MOST_JOB_BYTES: u64 = 1 << 20;

/// By a file's extension.
const CONTENT_TYPES: [(&str, &str); 5] = [
    (".html", "text/html; charset=utf-8"),
    (".js", "text/javascript; charset=utf-8"),
    (".css", "text/css; charset=utf-8"),
    (".svg", "image/svg+xml"),
    (".woff2", "font/woff2"),
];

type Shared = State<Arc<Studio>>;

struct Refusal(StatusCode, Error);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, reply(&json!({ "error": self.1 }))).into_response()
    }
}

fn reply(json: &Value) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], json.to_string()).into_response()
}

pub fn router(studio: Arc<Studio>) -> Router {
    let root = format!("/{}/", studio.guard.token);
    let at = |path: &str| format!("{root}{path}");
    let to_root = Redirect::temporary(&root);
    let mut router = Router::new()
        .route(root.trim_end_matches('/'), get(async || to_root))
        .route(&at("api/launch"), get(launch))
        .route(&at("api/files/{file}"), post(upload).delete(forget))
        .route(&at("api/jobs"), post(job));
    for &(path, bytes) in rcsf_studio::PAGE {
        let known = CONTENT_TYPES.into_iter().find(|(ending, _)| path.ends_with(ending));
        let kind = [(header::CONTENT_TYPE, known.map_or("text/plain; charset=utf-8", |row| row.1))];
        router = router.route(&at(path.trim_end_matches("index.html")), get(async move || (kind, bytes)));
    }
    router.layer(axum::middleware::from_fn_with_state(studio.clone(), guard::check)).with_state(studio)
}

async fn launch(State(studio): Shared) -> Response {
    let bodies = Standard::names().flat_map(Standard::named).filter(|standard| !standard.is_hand());
    reply(&json!({
        "version": env!("CARGO_PKG_VERSION"),
        "samples": studio.files.samples,
        "given": studio.files.given,
        "standards": Vec::from_iter(bodies.map(|standard| standard.summary())),
        "most_upload_bytes": studio.limits.limit(Limit::InputBytes),
    }))
}

/// `None` for a body that is too long or broke off. One that declares too much is not read at all.
async fn whole(body: Body, most: u64) -> Option<Bytes> {
    if body.size_hint().lower() > most {
        return None;
    }
    axum::body::to_bytes(body, usize::try_from(most).unwrap_or(usize::MAX)).await.ok()
}

async fn upload(State(studio): Shared, Path(path): Path<String>, body: Body) -> Result<Response, Refusal> {
    let too_large = |error: Error| Refusal(StatusCode::PAYLOAD_TOO_LARGE, error.in_file(&path));
    // One at a time, so that what is being received is bounded too.
    let _turn = studio.files.receiving.lock().await;
    let bytes = whole(body, studio.limits.limit(Limit::InputBytes)).await;
    let bytes = bytes.ok_or_else(|| too_large(studio.limits.exceeded(Limit::InputBytes)))?;
    Ok(reply(&json!(studio.files.add(&path, bytes, &studio.limits).map_err(too_large)?)))
}

async fn forget(State(studio): Shared, Path(file): Path<u64>) -> StatusCode {
    studio.files.remove(file);
    studio.assets.forget(file);
    StatusCode::NO_CONTENT
}

async fn job(State(studio): Shared, body: Body) -> Result<Response, Refusal> {
    let refusal = |status, cause: String| Refusal(status, Error::new(ErrorKind::InvalidOption, cause));
    let text = whole(body, MOST_JOB_BYTES).await;
    let text =
        text.ok_or_else(|| refusal(StatusCode::PAYLOAD_TOO_LARGE, "the request is too large".into()))?;
    let job = serde_json::from_slice(&text)
        .map_err(|error| refusal(StatusCode::BAD_REQUEST, format!("the request is no job: {error}")))?;
    let lines = queue::run(studio, job).map_err(|error| Refusal(StatusCode::TOO_MANY_REQUESTS, error))?;
    Ok(([(header::CONTENT_TYPE, "application/octet-stream")], lines).into_response())
}
