//! The forward-auth endpoints. A proxy calls one before it passes a request on, and describes that
//! original request in `X-Forwarded-` headers.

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

/// `/check`: answers 200 if the original request may go ahead, and otherwise with its refusal.
pub async fn check(
    State(limiter): State<RuleLimiter>,
    ConnectInfo(caller): ConnectInfo<SocketAddr>,
    request: Request,
) -> Response {
    let headers = &request.into_parts().0.headers;
    let address = caller.ip().to_canonical();
    if let Some(name) = missing_header(&limiter, headers) {
        let detail =
            format!("The rules need the original request's {name}. Have the proxy send it.");
        return problem::<Body>(StatusCode::BAD_REQUEST, &detail, []).into_response();
    }
    let original = ratelimit_http::Request {
        method: last_value(headers, &METHOD).and_then(|it| it.to_str().ok()).unwrap_or_default(),
        target: last_value(headers, &URI).map_or(b"", HeaderValue::as_bytes),
        headers,
        // Only proxies call this endpoint, so a caller on this host is trusted by default.
        peer: if address.is_loopback() { Peer::Proxy(address) } else { Peer::Address(address) },
        user: None,
        tier: None,
    };
    let verdict = limiter.check(&original).await.expect("the peer is known");
    let mut response = match verdict.refusal::<Body>() {
        Some(refusal) => refusal.into_response(),
        None => {
            verdict.wait_for_delay().await;
            StatusCode::OK.into_response()
        }
    };
    verdict.write_headers(response.headers_mut());
    response
}

/// `/check/nginx`: like [`check`], but a refusal is an empty 403 with its real status in a header.
///
/// nginx's `auth_request` turns any refusal other than a 401 or a 403 into a 500. It also never
/// reads the response's body, so it can reuse the connection only if there is none.
pub async fn check_for_nginx(
    limiter: State<RuleLimiter>,
    caller: ConnectInfo<SocketAddr>,
    request: Request,
) -> Response {
    let mut response = check(limiter, caller, request).await;
    let status = response.status();
    if matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) {
        response.headers_mut().insert(REAL_STATUS, status.as_u16().into());
        *response.status_mut() = StatusCode::FORBIDDEN;
        *response.body_mut() = Body::empty();
    }
    response
}

/// The last value of a header. If the client sent the same header and the proxy kept it, the
/// proxy's own value comes last.
fn last_value<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Option<&'a HeaderValue> {
    headers.get_all(name).into_iter().next_back()
}

/// A header that some rule needs but the proxy did not send. This is reported as an error, because
/// otherwise that rule would silently never apply.
fn missing_header(limiter: &RuleLimiter, headers: &HeaderMap) -> Option<HeaderName> {
    let is_needed =
        |reads: fn(&Rule) -> bool| limiter.with_rules(|it| it.rules().iter().any(reads));
    if !headers.contains_key(URI) && is_needed(Rule::reads_path) {
        return Some(URI);
    }
    (!headers.contains_key(METHOD) && is_needed(Rule::reads_method)).then_some(METHOD)
}
