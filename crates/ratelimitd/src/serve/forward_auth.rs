//! The endpoint that a proxy asks about each request.

use std::net::SocketAddr;

use axum::body::Body;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use problem_json::problem;
use ratelimit_http::{Peer, Rule, RuleLimiter};

const METHOD: HeaderName = HeaderName::from_static("x-forwarded-method");
const URI: HeaderName = HeaderName::from_static("x-forwarded-uri");
const REAL_STATUS: HeaderName = HeaderName::from_static("x-ratelimit-status");

pub async fn check(
    State(limiter): State<RuleLimiter>,
    ConnectInfo(caller): ConnectInfo<SocketAddr>,
    request: Request,
) -> Response {
    let (headers, address) = (&request.into_parts().0.headers, caller.ip().to_canonical());
    if let Some(name) = missing_header(&limiter, headers) {
        let detail =
            format!("The rules need the original request's {name}. Have the proxy send it.");
        return problem::<Body>(StatusCode::BAD_REQUEST, &detail, []).into_response();
    }
    let original = ratelimit_http::Request {
        method: last(headers, &METHOD).and_then(|it| it.to_str().ok()).unwrap_or_default(),
        target: last(headers, &URI).map_or(b"", HeaderValue::as_bytes),
        headers,
        // Only a proxy calls this endpoint, so one on this host need not be listed.
        peer: if address.is_loopback() { Peer::Proxy(address) } else { Peer::Address(address) },
        user: None,
        tier: None,
    };
    let verdict = limiter.check(&original).await.expect("the peer is known");
    let mut response = match verdict.refusal::<Body>() {
        Some(refusal) => refusal.into_response(),
        None => {
            verdict.wait_for_turn().await;
            StatusCode::OK.into_response()
        }
    };
    verdict.write_headers(response.headers_mut());
    response
}

/// nginx's `auth_request` turns any refusal but a 401 or a 403 into a 500. It reads no body, and
/// can keep the connection only if there is none.
pub async fn check_for_nginx(
    limiter: State<RuleLimiter>,
    caller: ConnectInfo<SocketAddr>,
    request: Request,
) -> Response {
    let mut response = check(limiter, caller, request).await;
    let status = response.status();
    if matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) {
        response.headers_mut().insert(REAL_STATUS, status.as_u16().into());
        (*response.status_mut(), *response.body_mut()) = (StatusCode::FORBIDDEN, Body::empty());
    }
    response
}

/// A proxy that adds its header and keeps the client's own puts its one last.
fn last<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Option<&'a HeaderValue> {
    headers.get_all(name).into_iter().next_back()
}

/// Without it, a rule would silently never apply.
fn missing_header(limiter: &RuleLimiter, headers: &HeaderMap) -> Option<HeaderName> {
    let is_needed =
        |reads: fn(&Rule) -> bool| limiter.with_rules(|it| it.rules().iter().any(reads));
    if !headers.contains_key(URI) && is_needed(Rule::reads_path) {
        return Some(URI);
    }
    (!headers.contains_key(METHOD) && is_needed(Rule::reads_method)).then_some(METHOD)
}
