//! Tests of the statuses, headers and bodies that a client receives.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::time::Duration;

use axum::body::{Body, to_bytes};
use http::{Request, Response};
use ratelimit_http::RateLimitLayer;
use serde_json::{Value, json};
use tower::{Layer, ServiceExt, service_fn};

use crate::{App, START};

fn quota_headers<B>(response: &Response<B>) -> [&str; 6] {
    [
        "x-ratelimit-limit",
        "x-ratelimit-remaining",
        "x-ratelimit-reset",
        "ratelimit",
        "ratelimit-policy",
        "retry-after",
    ]
    .map(|name| response.headers().get(name).map_or("", |value| value.to_str().unwrap()))
}

#[tokio::test]
async fn responses_show_the_tightest_rule_and_list_them_all() {
    let app = App::new(&["limit = '100/500ms'", "limit = '2/min'"]);
    let policy = r#""r0";q=200;w=1, "r1";q=2;w=60"#;
    let [in_30_s, in_60_s] = [30, 60].map(|seconds| (START + seconds).to_string());
    let allowed = ["2", "1", &in_30_s, r#""r0";r=99;t=1, "r1";r=1;t=30"#, policy, ""];
    assert_eq!(quota_headers(&app.get().await), allowed);
    app.get().await;

    let refusal = app.get().await;
    let refused = ["2", "0", &in_60_s, r#""r0";r=98;t=1, "r1";r=0;t=30"#, policy, "30"];
    assert_eq!(quota_headers(&refusal), refused);
    assert_eq!(refusal.headers()["content-type"], "application/problem+json");
    let body: Value =
        serde_json::from_slice(&to_bytes(refusal.into_body(), 999).await.unwrap()).unwrap();
    assert_eq!((&body["status"], &body["violated-policies"]), (&json!(429), &json!(["r1"])));
}

#[tokio::test]
async fn retry_after_is_rounded_up_and_waits_for_the_slowest_rule() {
    for (rules, seconds) in [
        (&["limit = '1/200ms'"][..], 1),
        (&["limit = '1/9400ms'"], 10),
        (&["limit = '1/s'", "limit = '1/min'; key = 'global'"], 60),
    ] {
        let app = App::new(rules);
        app.get().await;
        assert_eq!(app.get().await.headers()["retry-after"], seconds.to_string());
        app.clock.advance(Duration::from_secs(seconds));
        assert_eq!(app.get().await.status(), 200);
    }
}

#[tokio::test(start_paused = true)]
async fn a_leaky_bucket_delays_requests_to_its_rate() {
    let app = App::new(&["limit = '2/s'; burst = 3; algorithm = 'leaky-bucket'"]);
    let paused_clock = tokio::time::Instant::now();
    assert_eq!(app.repeat("GET /", 4).await, "YYYn");
    assert_eq!(paused_clock.elapsed(), Duration::from_millis(500 + 1_000));
}

#[tokio::test]
async fn a_server_that_gives_no_address_is_an_error_and_not_one_client() {
    let app = App::new(&["limit = '9/h'"]);
    let response = app.send(Request::new(Body::empty())).await;
    assert_eq!(response.status(), 500);
    let body = to_bytes(response.into_body(), 999).await.unwrap();
    assert!(str::from_utf8(&body).unwrap().contains("into_make_service_with_connect_info"));
}

#[tokio::test]
async fn layers_stack_on_any_tower_service() {
    let hello =
        service_fn(async |_: Request<()>| Ok::<_, Infallible>(Response::new(String::new())));
    let layer = |quota| RateLimitLayer::per_ip(quota).unwrap();
    let request =
        || Request::builder().extension(SocketAddr::from(([192, 0, 2, 1], 1))).body(()).unwrap();
    for [outer, inner] in [["2/h", "9/h"], ["9/h", "2/h"]] {
        let response =
            layer(outer).layer(layer(inner).layer(hello)).oneshot(request()).await.unwrap();
        assert_eq!(quota_headers(&response)[..2], ["2", "1"]);
        assert_eq!(response.headers().get_all("ratelimit").iter().count(), 2);
    }
    let quiet = layer("2/h").without_quota_headers().layer(hello);
    assert!(quiet.oneshot(request()).await.unwrap().headers().is_empty());
}
