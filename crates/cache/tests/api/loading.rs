//! Loaders, beyond the lab: async, shared failures, and asking for one's own key.

use std::future::{Future, pending, poll_fn};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use cache::{Cache, LoadError};

fn poll<F: Future>(future: &mut Pin<Box<F>>) -> Poll<F::Output> {
    future.as_mut().poll(&mut Context::from_waker(Waker::noop()))
}

/// Ends at its second poll.
async fn slowly<T>(result: T) -> T {
    let mut has_waited = false;
    poll_fn(
        |_| if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending },
    )
    .await;
    result
}

type Loaded = Result<u64, &'static str>;

#[test]
fn a_waiter_loads_when_the_loader_is_cancelled() {
    let cache = Cache::new(10);
    let mut first = Box::pin(cache.get_or_load_async("a", pending::<Loaded>()));
    let mut waiter = Box::pin(cache.get_or_load_async("a", async { Loaded::Ok(2) }));
    assert!(poll(&mut first).is_pending() && poll(&mut waiter).is_pending());
    drop(first);
    assert_eq!(poll(&mut waiter), Poll::Ready(Ok(2)));
    let totals = cache.statistics();
    assert_eq!((totals.misses, totals.loads, totals.failed_loads), (2, 2, 1));
}

#[test]
fn a_put_into_a_full_cache_cancels_a_load() {
    let cache = Cache::new(1);
    cache.put("other", 0);
    let mut load = Box::pin(cache.get_or_load_async("a", slowly(Loaded::Ok(1))));
    assert!(poll(&mut load).is_pending());
    cache.put("a", 2);
    assert!(poll(&mut load).is_ready());
    assert_eq!(cache.get("a"), Some(2));
}

#[test]
fn waiters_share_a_failure_of_their_own_type() {
    let cache = Cache::new(10);
    let mut first = Box::pin(cache.get_or_load_async("a", slowly(Loaded::Err("down"))));
    let mut same = Box::pin(cache.get_or_load_async("a", async { Loaded::Ok(2) }));
    let mut other = Box::pin(cache.get_or_load_async("a", async { Ok::<_, ()>(3) }));
    assert!(
        poll(&mut first).is_pending()
            && poll(&mut same).is_pending()
            && poll(&mut other).is_pending()
    );
    let failure = Poll::Ready(Err(LoadError::Failed(Arc::new("down"))));
    assert_eq!([poll(&mut first), poll(&mut same)], [failure.clone(), failure]);
    assert_eq!(poll(&mut other), Poll::Ready(Ok(3)));
}

#[test]
fn waiters_get_a_value_that_is_too_large_to_store() {
    let cache = Cache::new(0);
    let [mut first, mut waiter] =
        [1, 2].map(|it| Box::pin(cache.get_or_load_async("a", slowly(Loaded::Ok(it)))));
    assert!(poll(&mut first).is_pending() && poll(&mut waiter).is_pending());
    assert_eq!([poll(&mut first), poll(&mut waiter)], [Poll::Ready(Ok(1)), Poll::Ready(Ok(1))]);
}

#[test]
fn invalidating_all_cancels_every_load() {
    let cache = Cache::new(10);
    let mut load = Box::pin(cache.get_or_load_async("a", slowly(Loaded::Ok(1))));
    assert!(poll(&mut load).is_pending());
    cache.invalidate_all();
    assert_eq!((poll(&mut load), cache.get("a")), (Poll::Ready(Ok(1)), None));
}

#[test]
fn a_loader_that_asks_for_its_own_key_gets_a_prompt_error() {
    let inner = spec_kit::unless_it_hangs(|| {
        let cache = Cache::new(10);
        let mut inner = None;
        let mut through_b = || {
            cache
                .get_or_load("b", || inner.insert(cache.get_or_load("a", || Loaded::Ok(1))).clone())
        };
        assert!(cache.get_or_load("a", &mut through_b).is_err());
        inner
    });
    assert_eq!(inner, Some(Err(LoadError::OwnKey)));
}

#[test]
fn a_stored_none_is_no_miss_and_a_load_can_be_sent_to_another_thread() {
    let cache = Cache::<String, Option<u8>>::new(10);
    let load = cache.get_or_load_async("a".into(), async { Ok::<_, ()>(None) });
    std::thread::scope(|scope| _ = scope.spawn(|| poll(&mut Box::pin(load))));
    assert_eq!((cache.get("a"), cache.get("b")), (Some(None), None));
}

#[test]
fn the_cause_of_a_loaders_error_is_kept() {
    #[derive(Debug, thiserror::Error)]
    #[error("the query failed")]
    struct QueryFailed(#[source] std::io::Error);

    let cache = Cache::<_, u64>::new(10);
    let loader = || Err(QueryFailed(std::io::Error::other("connection reset")));
    let error: Box<dyn std::error::Error> = cache.get_or_load("a", loader).unwrap_err().into();
    assert_eq!(error.to_string(), "the query failed");
    assert_eq!(error.source().unwrap().to_string(), "connection reset");
}

#[test]
fn a_loader_may_fail_with_a_string() {
    let cache = Cache::<_, u64>::new(10);
    let error = cache.get_or_load("a", || Err(String::from("down"))).unwrap_err();
    assert_eq!(error.to_string(), "down");
}
