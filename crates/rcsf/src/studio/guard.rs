//! Who may ask: only a page at the address that was printed.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use rcsf_scene::{Error, ErrorKind, Result};

use super::Studio;

const TOKEN_BYTES: usize = 16;

/// Sent with every reply. The page can reach nothing but this server, and no other page can frame or embed it.
const HEADERS: [(HeaderName, &str); 5] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; img-src 'self' blob:; connect-src 'self' blob:; object-src 'none'; base-uri 'none'; \
         form-action 'none'; frame-ancestors 'none'",
    ),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

const REFUSAL: &str = "This is not the studio's address. Open the whole one that `rcsf studio` printed.\n";

pub struct Guard {
    port: u16,
    /// The first part of every path. A cookie would also go to every other server on this computer.
    pub token: String,
}

impl Guard {
    pub fn new(port: u16) -> Result<Self> {
        let mut bytes = [0; TOKEN_BYTES];
        getrandom::fill(&mut bytes).map_err(|error| {
            Error::new(ErrorKind::Io, format!("the system gives no random numbers for a token: {error}"))
        })?;
        Ok(Self { port, token: bytes.map(|byte| format!("{byte:02x}")).concat() })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    fn admits(&self, request: &Request) -> bool {
        let headers = request.headers();
        // Another site's name that leads to 127.0.0.1 shows in the host.
        let mut own = ["127.0.0.1", "localhost"].into_iter().map(|name| format!("{name}:{}", self.port));
        let Some(host) = own.find(|own| headers.get(header::HOST).is_some_and(|host| host == own)) else {
            return false;
        };
        let token = request.uri().path().split('/').nth(1).unwrap_or_default();
        // Hashes are compared in constant time.
        blake3::hash(token.as_bytes()) == blake3::hash(self.token.as_bytes())
            && headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{host}"))
    }
}

pub async fn check(State(studio): State<Arc<Studio>>, request: Request, next: Next) -> Response {
    let mut response = match studio.guard.admits(&request) {
        true => next.run(request).await,
        false => (StatusCode::FORBIDDEN, REFUSAL).into_response(),
    };
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
