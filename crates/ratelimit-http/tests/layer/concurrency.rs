//! Tests of the limit on requests in progress. In a result, `Y` is a 200 and `n` is a 429.

use axum::Router;
use http_body_util::BodyExt;
use ratelimit_http::{Concurrency, ConcurrencyLayer};

use crate::App;

fn app(permits: &Concurrency) -> App {
    let router =
        Router::new().fallback(async || "hello").layer(ConcurrencyLayer::new(permits.clone()));
    App { router, ..App::new(&["limit = '1/h'"]) }
}

#[tokio::test]
async fn a_permit_lasts_until_the_body_ends_or_is_dropped() {
    let app = app(&Concurrency::new(1).unwrap());
    let mut unread = app.get().await;
    let refusal = app.get().await;
    assert_eq!(
        (refusal.status().as_u16(), refusal.headers().contains_key("retry-after")),
        (429, true)
    );
    unread.body_mut().frame().await.unwrap().unwrap();
    assert_eq!(app.repeat("GET /", 2).await, "YY");
}

#[tokio::test]
async fn a_queued_request_goes_when_a_permit_is_free() {
    let permits = Concurrency::with_queue(1, 1).unwrap();
    let app = app(&permits);
    let first = app.get().await;
    let (second, ()) = tokio::join!(app.get(), async {
        tokio::task::yield_now().await;
        assert_eq!((permits.waiting(), app.repeat("GET /", 1).await), (1, "n".into()));
        drop(first);
    });
    assert_eq!(second.status(), 200);
}
