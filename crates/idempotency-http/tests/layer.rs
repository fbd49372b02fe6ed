//! Tests of the layer around an axum router, called in this process.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::Path;
use axum::response::{AppendHeaders, IntoResponse};
use axum::routing::any;
use axum::{Extension, Router};
use futures_util::stream;
use http::{Request, Response, StatusCode};
use idempotency_http::{
    Callers, Claim, Embedded, Finality, Fingerprint, IdempotencyKey, IdempotencyLayer, Key,
    ManualClock, MemorySettings, Store,
};
use tokio::time::{sleep, timeout};
use tower::ServiceExt;

const MINUTE: Duration = Duration::from_secs(60);

struct App {
    router: Router,
    runs: Arc<AtomicU32>,
}

fn callers() -> Callers {
    Callers::by_header("x-api-key").unwrap()
}

/// The test's handler. `what` is the last segment of the path, and names a behaviour or a status.
async fn handle(what: &str, run: u32, body: String) -> Response<Body> {
    let chunks =
        |last| Body::from_stream(stream::iter([Ok("x".repeat(600)), last, Ok("z".into())]));
    match what {
        "slow" => sleep(MINUTE).await,
        "panic" => std::panic::resume_unwind(Box::new(())),
        "large" => return chunks(Ok("y".repeat(600))).into_response(),
        "broken" => return chunks(Err("it broke")).into_response(),
        "undone" => {
            return (StatusCode::BAD_GATEWAY, Extension(Finality::Retryable)).into_response();
        }
        _ => {}
    }
    let status = what.parse().unwrap_or(StatusCode::CREATED);
    (
        status,
        AppendHeaders([("set-cookie", "a"), ("set-cookie", "b"), ("date", "then")]),
        format!("{run} {body}"),
    )
        .into_response()
}

impl App {
    fn new() -> Self {
        Self::behind(
            IdempotencyLayer::new(callers()).max_request_size(100).max_response_size(1_000),
        )
    }

    fn behind(layer: IdempotencyLayer) -> Self {
        let runs = Arc::<AtomicU32>::default();
        let count = Arc::clone(&runs);
        let handler = async move |Path(what): Path<String>, body: String| {
            handle(&what, count.fetch_add(1, SeqCst) + 1, body).await
        };
        let inner = Router::new().route("/{what}", any(handler)).layer(layer);
        Self { router: Router::new().nest("/a", inner.clone()).nest("/b", inner), runs }
    }

    async fn send(&self, line: &str, headers: &[(&str, &str)], body: &str) -> Response<Body> {
        let (method, target) = line.split_once(' ').unwrap();
        let start = Request::builder().method(method).uri(target);
        let request = headers.iter().fold(start, |it, (name, value)| it.header(*name, *value));
        self.router
            .clone()
            .oneshot(request.body(Body::from(body.to_owned())).unwrap())
            .await
            .unwrap()
    }

    async fn with_key(&self, key: &str, line: &str, body: &str) -> Response<Body> {
        self.send(line, &[("x-api-key", "ada"), ("idempotency-key", key)], body).await
    }

    /// Sends a `POST` to `/a/{what}`. Returns its status, and whether it is marked as a replay.
    async fn post(&self, key: &str, what: &str) -> (u16, bool) {
        let response = self.with_key(key, &format!("POST /a/{what}"), "").await;
        (response.status().as_u16(), response.headers().contains_key("idempotent-replayed"))
    }

    fn runs(&self) -> u32 {
        self.runs.load(SeqCst)
    }
}

async fn text(response: Response<Body>) -> String {
    String::from_utf8(to_bytes(response.into_body(), usize::MAX).await.unwrap().into()).unwrap()
}

#[tokio::test]
async fn a_retry_gets_the_same_response_marked_as_a_replay() {
    let app = App::new();
    let mut first = app.with_key(r#""k\"1""#, "POST /a/charge", "100").await;
    let mut retry = app.with_key(r#"k"1"#, "POST /a/charge", "100").await;
    assert_eq!(retry.headers_mut().remove("idempotent-replayed").unwrap(), "true");
    first.headers_mut().remove("date");
    assert_eq!((first.status(), first.headers()), (retry.status(), retry.headers()));
    assert_eq!([text(first).await, text(retry).await], ["1 100", "1 100"]);
}

#[tokio::test]
async fn any_other_request_under_the_key_is_a_422() {
    let app = App::new();
    app.with_key("k", "POST /a/charge?x=1", "100").await;
    for (line, body) in [
        ("PUT /a/charge?x=1", "100"),
        ("POST /a/refund?x=1", "100"),
        ("POST /b/charge?x=1", "100"),
        ("POST /a/charge?x=2", "100"),
        ("POST /a/charge?x=1", "101"),
        ("POST /a/charge?x=11", "00"),
    ] {
        let response = app.with_key("k", line, body).await;
        assert_eq!(response.status(), 422, "{line} {body}");
        assert_eq!(response.headers()["content-type"], "application/problem+json");
    }
    assert_eq!(app.runs(), 1);
}

#[tokio::test]
async fn one_caller_never_gets_anothers_response() {
    let app = App::new();
    let secrets: [&[&str]; 4] = [&["ada"], &["bob"], &["ada", "bob"], &["adabob"]];
    for (run, secrets) in (1..).zip(secrets) {
        let mut headers = Vec::from_iter(secrets.iter().map(|secret| ("x-api-key", *secret)));
        headers.push(("idempotency-key", "k"));
        assert_eq!(text(app.send("POST /a/charge", &headers, "").await).await, format!("{run} "));
    }
    assert_eq!(app.send("POST /a/charge", &[("idempotency-key", "k")], "").await.status(), 400);
}

#[tokio::test]
async fn a_key_that_is_missing_or_malformed_is_a_400_and_a_large_body_a_413() {
    let app = App::new();
    for key in ["", "\"\"", "\"open", r#""a"b""#, r#""a\b""#, &"k".repeat(256)] {
        assert_eq!(app.post(key, "charge").await, (400, false), "{key}");
    }
    let twice = [("x-api-key", "ada"), ("idempotency-key", "a"), ("idempotency-key", "b")];
    assert_eq!(app.send("POST /a/charge", &twice, "").await.status(), 400);
    assert_eq!(app.send("PATCH /a/charge", &twice[..1], "").await.status(), 400);
    assert_eq!(app.with_key("k", "POST /a/charge", &"x".repeat(101)).await.status(), 413);
    assert_eq!((app.runs(), app.post(&"k".repeat(255), "charge").await), (0, (201, false)));
}

#[tokio::test]
async fn what_needs_no_key_passes_through() {
    let app = App::behind(IdempotencyLayer::new(callers()).optional());
    for _ in 0..2 {
        app.send("POST /a/charge", &[], "").await;
        app.send("DELETE /a/charge", &[], "").await;
        app.with_key("k", "GET /a/charge", "").await;
    }
    assert_eq!(app.runs(), 6);
}

#[tokio::test(start_paused = true)]
async fn a_client_that_leaves_and_retries_causes_no_second_run() {
    let app = App::new();
    assert!(timeout(MINUTE / 60, app.post("k", "slow")).await.is_err());
    sleep(MINUTE / 2).await;
    assert_eq!(app.post("k", "slow").await, (409, false));
    sleep(MINUTE).await;
    assert_eq!((app.post("k", "slow").await, app.runs()), ((201, true), 1));
}

#[tokio::test]
async fn only_a_response_that_says_nothing_was_done_frees_the_key() {
    let app = App::new();
    for (what, status, is_final) in [
        ("402", 402, true),
        ("500", 500, true),
        ("408", 408, true),
        ("504", 504, true),
        ("panic", 500, true),
        ("401", 401, false),
        ("429", 429, false),
        ("503", 503, false),
        ("undone", 502, false),
    ] {
        assert_eq!(
            [app.post(what, what).await, app.post(what, what).await],
            [(status, false), (status, is_final)]
        );
    }
}

#[tokio::test]
async fn a_response_that_cannot_be_kept_is_sent_whole_and_not_made_again() {
    let app = App::new();
    let whole = text(app.with_key("large", "POST /a/large", "").await).await;
    assert_eq!(whole, ["x".repeat(600), "y".repeat(600), "z".into()].concat());
    let broken = app.with_key("broken", "POST /a/broken", "").await;
    assert!(to_bytes(broken.into_body(), usize::MAX).await.is_err());
    assert_eq!(
        [app.post("large", "large").await, app.post("broken", "broken").await],
        [(410, true); 2]
    );
    assert_eq!(app.runs(), 2);
}

#[tokio::test]
async fn a_full_store_refuses_new_keys_until_its_records_expire() {
    let clock = ManualClock::new();
    let store = Embedded::new(MemorySettings::with_clock(&clock).max_records(16), 10).unwrap();
    let app = App::behind(IdempotencyLayer::with_store(callers(), store));
    assert_eq!(
        [app.post("a", "x").await, app.post("b", "x").await, app.post("a", "x").await],
        [(201, false), (503, false), (201, true)]
    );
    clock.advance(Duration::from_hours(24));
    assert_eq!(app.post("b", "x").await, (201, false));
}

#[tokio::test]
async fn the_handler_is_told_its_key() {
    let echo =
        any(async |Extension(key): Extension<IdempotencyKey>| format!("{} {}", key.scope, key.id));
    let app = App {
        router: Router::new().fallback(echo).layer(IdempotencyLayer::new(callers())),
        ..App::new()
    };
    assert_eq!(text(app.with_key("\"k\"", "POST /", "").await).await, format!("{SCOPE} k"));
}

/// The scope of the API key `ada`: the first half of the SHA-256 of `h` (for a header) and `ada`.
const SCOPE: &str = "ac5afa292201f2bfe527b97b88134e30";

#[tokio::test]
async fn a_stored_response_of_the_first_version_is_replayed() {
    let store = Embedded::default();
    let fingerprint = Fingerprint::of([&b"POST /a/x "[..], &Fingerprint::of("").0].concat());
    let records: [(&str, &'static [u8]); 3] = [
        ("whole", b"\x01\x00\xc9\x00\x01\0\0\0\x01\0\0\0a\x02\0\0\0bcbody"),
        ("status only", b"\x01\x01\xc8\x00"),
        ("later", b"\x02\x00\xc9\x00"),
    ];
    for (id, record) in records {
        let key = Key { scope: SCOPE, id, fingerprint };
        let Ok(Claim::Won(token)) = store.claim(key, MINUTE).await else { panic!("{id} is taken") };
        _ = store.complete(key, token, Bytes::from_static(record)).await;
    }
    let app = App::behind(IdempotencyLayer::with_store(callers(), store));
    let whole = app.with_key("whole", "POST /a/x", "").await;
    assert_eq!((whole.status().as_u16(), &whole.headers()["a"]), (201, &"bc".parse().unwrap()));
    assert_eq!(text(whole).await, "body");
    assert_eq!(
        (app.post("status only", "x").await.0, app.post("later", "x").await.0, app.runs()),
        (410, 503, 0)
    );
}

#[tokio::test(start_paused = true)]
async fn a_handler_that_takes_too_long_is_a_final_failure() {
    let app = App::behind(IdempotencyLayer::new(callers()).max_run_time(MINUTE / 2));
    assert_eq!(
        [app.post("k", "slow").await, app.post("k", "slow").await],
        [(500, false), (500, true)]
    );
}

#[tokio::test]
async fn one_caller_cannot_take_all_the_memory() {
    let store = Embedded::new(MemorySettings::default(), 2_000).unwrap();
    let app = App::behind(IdempotencyLayer::with_store(callers(), store));
    assert_eq!([app.post("a", "large").await.0, app.post("b", "x").await.0], [200, 429]);
    let other = [("x-api-key", "bob"), ("idempotency-key", "b")];
    assert_eq!(app.send("POST /a/x", &other, "").await.status(), 201);
}

#[tokio::test]
async fn a_layer_inside_another_passes_the_request_through() {
    let layer = IdempotencyLayer::new(Callers::single());
    let mut app = App::behind(layer.clone());
    app.router = app.router.layer(layer);
    assert_eq!([app.post("k", "x").await, app.post("k", "x").await], [(201, false), (201, true)]);
}
