//! What a loading cache is for.

use crate::traced::{Traced, failed};

/// A value that was put is there until it is invalidated.
#[test]
fn put_get_and_invalidate() {
    let cache = Traced::new();
    cache.get("a").is(None);
    cache.put("a", 1);
    cache.get("a").is(Some(1));
    cache.invalidate("a").is(true);
    cache.get("a").is(None);
    cache.invalidate("a").is(false);
}

/// A miss runs the loader and stores its value. A hit runs nothing.
#[test]
fn a_miss_is_loaded_once() {
    let cache = Traced::new();
    cache.load("a", Ok(1)).is(Ok(1));
    cache.load("a", Ok(2)).is(Ok(1));
    cache.has_loaded(1);
}

/// A failure is not stored, so the next call tries again.
#[test]
fn a_failure_is_not_stored() {
    let cache = Traced::new();
    cache.load("a", Err("down")).is(failed("down"));
    let retry = spec_kit::unless_it_hangs(move || cache.load("a", Ok(1)).0);
    spec_kit::expect("the second call", retry, Ok(1));
}

/// An invalidated key is loaded again, as in this worked example.
#[test]
fn worked_example() {
    let cache = Traced::new();
    cache.load("a", Ok(1));
    cache.invalidate("a");
    cache.load("a", Ok(2));
    cache.put("a", 3);
    cache.load("a", Ok(4));
    spec_kit::assert_transcript!("worked_example");
}
