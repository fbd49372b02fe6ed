//! Measures the time that `idempotency-http`'s layer adds to a request, on each store.

use std::convert::Infallible;
use std::fmt::Display;

use axum::body::{Body, Bytes};
use axum::http::{Request, Response};
use benches::Suite;
use benches::load::{run_callers, single_threaded_runtime};
use idempotency::Store;
use idempotency_http::{Callers, Embedded, IdempotencyLayer, Link, MemorySettings, RedisStore};
use test_servers::Redis;
use tokio::runtime::Runtime;
use tower::{Layer, Service, ServiceExt, service_fn};

const CALLS_PER_ROUND: u64 = 10_000;

/// The time per call in the fastest of three rounds. A round's idempotency keys are consecutive
/// numbers from `first_key(round)`, so the caller decides whether they are new or replayed.
fn micros_per_call<S, B>(
    runtime: &Runtime,
    service: &S,
    body: &Bytes,
    callers: u64,
    first_key: impl Fn(u64) -> u64,
) -> f64
where
    S: Service<Request<Body>, Response = Response<B>, Error = Infallible, Future: Send>,
    S: Clone + Send + 'static,
{
    let service = service.clone();
    let body = body.clone();
    let call = move |number: u64| {
        let request = Request::post("/charges")
            .header("x-api-key", "a-secret")
            .header("idempotency-key", number);
        let response = service.clone().oneshot(request.body(body.clone().into()).unwrap());
        async { assert_eq!(response.await.unwrap().status(), 200) }
    };
    let round = |round| {
        run_callers(
            runtime,
            callers,
            first_key(round)..first_key(round) + CALLS_PER_ROUND,
            call.clone(),
        )
    };
    (0..3).map(round).min().unwrap().as_secs_f64() * 1e6 / CALLS_PER_ROUND as f64
}

/// Reports what the layer adds to a first request and to a replay, with bodies of `size` bytes.
fn measure<St>(
    suite: &mut Suite,
    runtime: &Runtime,
    [name, size]: [&str; 2],
    store: St,
    callers: u64,
) where
    St: Store<Value = Bytes, Error: Display + Send> + Send + Sync + 'static,
{
    if !suite.is_selected(name, size) {
        return;
    }
    let body = Bytes::from(vec![b'x'; size.parse().unwrap()]);
    let respond = {
        let body = body.clone();
        move || std::future::ready(Ok(Response::new(Body::from(body.clone()))))
    };
    // The layer changes the type of the request's body, so each side needs its own handler.
    let respond_without_layer = respond.clone();
    let handler = service_fn(move |_| respond_without_layer());
    let without_layer = micros_per_call(runtime, &handler, &body, callers, |_| 0);
    let layer = IdempotencyLayer::with_store(Callers::by_header("x-api-key").unwrap(), store);
    let service = layer.layer(service_fn(move |_| respond()));
    let first = micros_per_call(runtime, &service, &body, callers, |round| round * CALLS_PER_ROUND);
    let replay = micros_per_call(runtime, &service, &body, callers, |_| 0);
    let figure = format!("µs added, {name}, bodies of {size} bytes");
    suite.add_figure(&figure, "first", first - without_layer);
    suite.add_figure(&figure, "replay", replay - without_layer);
}

fn main() {
    let mut suite = Suite::new("idempotency-http");
    let runtime = single_threaded_runtime();
    for size in ["200", "20000"] {
        let embedded = Embedded::new(MemorySettings::default(), usize::MAX).unwrap();
        measure(&mut suite, &runtime, ["in this process", size], embedded, 1);
        for (name, callers) in [("on Redis, 1 caller", 1), ("on Redis, 64 callers", 64)] {
            let redis = Redis::start();
            let link = runtime.block_on(async { Link::new(&redis.url()).unwrap() });
            measure(&mut suite, &runtime, [name, size], RedisStore::new(link), callers);
        }
    }
    suite.finish();
}
