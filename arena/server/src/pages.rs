//! The one page that browsers get, with its script and style.

use std::sync::LazyLock;

use agon_web::{APP, KNOCKOUT, VIEWER};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG, IF_NONE_MATCH,
};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};

use crate::error::{ApiError, HostError};

const HTML: &str = "text/html; charset=utf-8";

pub fn index(_: &HeaderMap) -> Result<Response, ApiError> {
    let nonce = format!("{:032x}", agon_runner::random_seed().map_err(HostError::from)?.0);
    // These pages are shown in frames from blobs, where this policy holds as well as their own.
    let [script, style] = ["script-src ", "style-src "].map(|name| {
        let directives = [&VIEWER, &KNOCKOUT].into_iter().flat_map(|page| page.policy.split("; "));
        Vec::from_iter(directives.filter_map(|directive| directive.strip_prefix(name))).join(" ")
    });
    let policy = format!(
        "default-src 'none'; script-src 'self' {script}; style-src 'self' 'nonce-{nonce}' {style}; \
         img-src 'self' data: blob:; connect-src 'self'; frame-src blob:; base-uri 'none'; \
         form-action 'none'; frame-ancestors 'none'"
    );
    let headers = [(CONTENT_TYPE, HTML), (CONTENT_SECURITY_POLICY, &policy)];
    Ok((headers, APP.html.replace("{{nonce}}", &nonce)).into_response())
}

pub fn script(headers: &HeaderMap) -> Result<Response, ApiError> {
    Ok(asset(headers, "text/javascript; charset=utf-8", APP.script))
}

pub fn style(headers: &HeaderMap) -> Result<Response, ApiError> {
    Ok(asset(headers, "text/css; charset=utf-8", APP.style))
}

fn asset(request: &HeaderMap, content_type: &str, text: &'static str) -> Response {
    static TAG: LazyLock<String> = LazyLock::new(|| {
        format!("\"{}\"", blake3::hash([APP.script, APP.style].concat().as_bytes()))
    });
    let headers = [(CONTENT_TYPE, content_type), (CACHE_CONTROL, "no-cache"), (ETAG, &TAG)];
    // A proxy that compresses puts `W/` in front.
    match request.get(IF_NONE_MATCH).is_some_and(|known| known.as_bytes().ends_with(TAG.as_bytes()))
    {
        true => (StatusCode::NOT_MODIFIED, headers).into_response(),
        false => (headers, text).into_response(),
    }
}

/// The answer that holds a match's page.
pub fn match_page(html: String) -> Response {
    ([(CONTENT_TYPE, HTML), (CONTENT_SECURITY_POLICY, VIEWER.policy)], html).into_response()
}
