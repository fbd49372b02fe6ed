//! Tests of which rules apply to a request, and of how several rules combine.
//!
//! A result such as `"YYn"` has one letter per request: `Y` if it was allowed, and `n` for a 429.

use axum::Router;
use axum::routing::get;
use ratelimit_http::RateLimitLayer;

use crate::{App, PROXY, request};

#[tokio::test]
async fn every_spelling_of_a_path_is_one_rule_and_one_bucket() {
    for key in ["'ip'", "['ip', 'path']"] {
        let app = App::new(&[&format!("limit = '1/h'; route = '/api/login'; key = {key}")]);
        assert_eq!(app.repeat("GET /api/login", 1).await, "Y");
        for target in [
            "/api/login?x=1",
            "/api//login",
            "//api/login/",
            "/API/Login",
            "/api/%6cogin",
            "/api%2Flogin",
            "/api/./login",
            "/x/../api/login",
            "/x/%2e%2E/api/login",
            "/../api/login",
            "/api/login;jsessionid=1",
            "/x/..;/api/login",
            "/api/;/../login",
            "/api/..;/../login",
            "/api/%3B/../login",
            "/api/a\\b%2F..%2Flogin",
            "/api//../login",
            "//host/api/login",
            "/api/login;%2F1",
            "/api\\login",
            "http://example.com/api/login?x",
        ] {
            assert_eq!(app.repeat(&format!("GET {target}"), 1).await, "n", "{target}");
        }
        for other in ["/api/login2", "/api/login/x", "/api", "/x?/api/login", "/api/%256cogin"] {
            assert_eq!(app.repeat(&format!("GET {other}"), 2).await, "YY", "{other}");
        }
    }
}

#[tokio::test]
async fn a_parameter_matches_whatever_a_literal_router_would_give_it() {
    let app = App::new(&["limit = '1/h'; route = '/users/{id}'"]);
    let lines = [
        "GET /users/1",
        "GET /users/a%2Fb",
        "GET /users/..",
        "GET /users/;a",
        "GET /users",
        "GET /users/1/x",
    ];
    assert_eq!(app.send_lines(&lines).await, "YnnnYY");
    let app = App::new(&["limit = '1/h'; route = '/files/{*rest}'"]);
    assert_eq!(
        app.send_lines(&["GET /files/a/b", "GET /files/../x", "GET /files/", "GET /filesx"]).await,
        "YnnY"
    );
}

#[tokio::test]
async fn ambiguous_paths_get_no_new_quota_and_match_no_unrelated_route() {
    let app = App::new(&["limit = '1/h'; key = ['ip', 'path']"]);
    let lines = ["GET /a", "GET /A/", "GET /a;1", "GET /b", "GET /a;%2F1", "GET /a;%2F2"];
    assert_eq!(app.send_lines(&lines).await, "YnnYYn");
    let app = App::new(&["limit = '1/h'; route = '/projects/{id}'"]);
    for other in ["GET /projects/a%2Fb/issues", "GET /fetch/https%3A%2F%2Fa%2F..;b"] {
        assert_eq!(app.repeat(other, 2).await, "YY");
    }
}

#[tokio::test]
async fn methods_ignore_case_and_get_includes_head() {
    let app = App::new(&["limit = '1/h'; methods = ['get']"]);
    assert_eq!(app.send_lines(&["GET /", "HEAD /", "get /", "POST /"]).await, "YnnY");
}

#[tokio::test]
async fn all_that_match_apply_and_a_refusal_charges_none() {
    let app = App::new(&["limit = '10/min'", "limit = '3/min'; route = '/a'"]);
    assert_eq!(app.repeat("GET /a", 5).await, "YYYnn");
    assert_eq!(app.repeat("GET /b", 8).await, "YYYYYYYn");
}

#[tokio::test]
async fn a_shadow_rule_counts_what_it_would_refuse_and_shows_nothing() {
    let app = App::new(&["limit = '1/h'; shadow = true", "limit = '3/h'"]);
    assert_eq!(app.get().await.headers()["ratelimit-policy"], "\"r1\";q=3;w=3600");
    assert_eq!(app.repeat("GET /", 3).await, "YYn");
    let counts = app.limiter.statistics().rules.into_iter().map(|it| (it.allowed, it.refused));
    assert_eq!(Vec::from_iter(counts), [(1, 2), (3, 1)]);
}

#[tokio::test]
async fn one_line_limits_one_route() {
    let layer = RateLimitLayer::per_ip("1/h").unwrap().trusted_proxies(&["10.0.0.0/8"]).unwrap();
    let router =
        Router::new().route("/a", get(async || "a").layer(layer)).route("/b", get(async || "b"));
    let app = App { router, ..App::new(&["limit = '1/h'"]) };
    assert_eq!(app.send_lines(&["GET /a", "GET /a", "GET /b", "GET /b"]).await, "YnYY");
    let via = |client| request(PROXY, "GET /a", &[("x-forwarded-for", client)]);
    assert_eq!(app.send_all(["192.0.2.1", "192.0.2.2"].map(via)).await, "nY");
}

#[tokio::test]
async fn a_nested_router_matches_by_the_whole_path() {
    let mut app = App::new(&["limit = '1/h'; route = '/api/login'"]);
    let inner = Router::new()
        .route("/login", get(async || ""))
        .layer(RateLimitLayer::new(app.limiter.clone()));
    app.router = Router::new().nest("/api", inner);
    assert_eq!(app.repeat("GET /api/login", 2).await, "Yn");
}
