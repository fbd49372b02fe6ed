//! The time that `idempotency-http`'s layer adds to a request, on each store.

use std::convert::Infallible;
use std::fmt::Display;

use axum::body::{Body, Bytes};
use axum::http::{Request, Response};
use benches::Suite;
use benches::load::{one_thread, run_callers};
use idempotency::Store;
use idempotency_http::{Callers, Embedded, EmbeddedSettings, IdempotencyLayer, Link, RedisStore};
use test_servers::Redis;
use tokio::runtime::Runtime;
use tower::{Layer, Service, ServiceExt, service_fn};

const CALLS: u64 = 10_000;

/// The least of three rounds, in microseconds a call. `first` is the number in each round's first key.
fn micros<S, B>(
    runtime: &Runtime,
    service: &S,
    body: &Bytes,
    callers: u64,
    first: impl Fn(u64) -> u64,
) -> f64
where
    S: Service<Request<Body>, Response = Response<B>, Error = Infallible, Future: Send>,
    S: Clone + Send + 'static,
{
    let (service, body) = (service.clone(), body.clone());
    let call = move |number: u64| {
        let request = Request::post("/charges")
            .header("x-api-key", "a-secret")
            .header("idempotency-key", number);
        let response = service.clone().oneshot(request.body(body.clone().into()).unwrap());
        async { assert_eq!(response.await.unwrap().status(), 200) }
    };
    let round =
        |round| run_callers(runtime, callers, first(round)..first(round) + CALLS, call.clone());
    (0..3).map(round).min().unwrap().as_secs_f64() * 1e6 / CALLS as f64
}

fn measure<St>(
    suite: &mut Suite,
    runtime: &Runtime,
    [name, size]: [&str; 2],
    store: St,
    callers: u64,
) where
    St: Store<Value = Bytes, Error: Display + Send> + Send + Sync + 'static,
{
    if !suite.wants(name, size) {
        return;
    }
    let body = Bytes::from(vec![b'x'; size.parse().unwrap()]);
    let answer = |body: Bytes| std::future::ready(Ok(Response::new(Body::from(body))));
    let [one, other] = [body.clone(), body.clone()];
    let bare = micros(runtime, &service_fn(move |_| answer(one.clone())), &body, callers, |_| 0);
    let layer = IdempotencyLayer::with_store(Callers::by_header("x-api-key").unwrap(), store);
    let service = layer.layer(service_fn(move |_| answer(other.clone())));
    let figure = format!("µs added, {name}, bodies of {size} bytes");
    suite.figure(
        &figure,
        "first",
        micros(runtime, &service, &body, callers, |round| round * CALLS) - bare,
    );
    suite.figure(&figure, "replay", micros(runtime, &service, &body, callers, |_| 0) - bare);
}

fn main() {
    let (mut suite, runtime) = (Suite::new("idempotency-http"), one_thread());
    for size in ["200", "20000"] {
        let embedded = Embedded::new(EmbeddedSettings::default(), usize::MAX).unwrap();
        measure(&mut suite, &runtime, ["in this process", size], embedded, 1);
        for (name, callers) in [("on Redis, 1 caller", 1), ("on Redis, 64 callers", 64)] {
            let redis = Redis::start();
            let link = runtime.block_on(async { Link::new(&redis.url()).unwrap() });
            measure(&mut suite, &runtime, [name, size], RedisStore::new(link), callers);
        }
    }
    suite.finish();
}
