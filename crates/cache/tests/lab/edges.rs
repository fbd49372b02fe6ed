//! The cases that an interviewer asks about once the basics work.

use spec_kit::{catch_injected_panic, inject_panic, note, unless_it_hangs};

use crate::traced::Traced;

/// Runs `spec` on a new cache, and fails if a call never returns.
fn guarded(spec: fn(&Traced)) {
    unless_it_hangs(move || spec(&Traced::new()));
}

/// A loader runs outside the cache's lock. So it holds up no other key, and may load one itself.
#[test]
fn a_loader_may_load_another_key() {
    note("the loader of \"a\" loads \"b\"");
    guarded(|cache| {
        let plus_b = |_| Ok(1 + cache.load("b", Ok(10)).0.unwrap_or(0));
        cache.load_with("a", "loads \"b\" and adds 1", plus_b).is(Ok(11));
        cache.get("b").is(Some(10));
    });
}

/// Only `get_or_load` waits for a load. To `get`, a key that is still being loaded has no value.
#[test]
fn get_does_not_wait_for_a_load() {
    note("get(\"a\") is called while \"a\" is being loaded");
    guarded(|cache| {
        cache.load_with("a", "a loader", |_| Ok(cache.get("a").0.unwrap_or(1))).is(Ok(1));
    });
}

/// A panic in a loader goes on to its caller, and the key can be loaded again.
#[test]
fn a_panic_frees_the_key() {
    note("the loader of \"a\" panics; then \"a\" is loaded again");
    guarded(|cache| {
        catch_injected_panic(|| {
            cache.inner.get_or_load("a", || -> Result<_, ()> { inject_panic() })
        });
        cache.load("a", Ok(1)).is(Ok(1));
    });
}

/// A loader may have read its value before the change that the invalidation is for. Its caller still
/// gets the value, but it is not stored.
#[test]
fn a_load_that_was_invalidated_is_not_stored() {
    guarded(|cache| {
        let loader = |_| Ok(usize::from(!cache.invalidate("a").0));
        cache.load_with("a", "invalidated meanwhile; returns 1", loader).is(Ok(1));
        cache.get("a").is(None);
    });
}

/// A value that is put during a load is newer than the loaded one, and stays.
#[test]
fn a_load_does_not_overwrite_a_put() {
    guarded(|cache| {
        let loader = |_| {
            cache.put("a", 2);
            Ok(1)
        };
        cache.load_with("a", "2 is put meanwhile; returns 1", loader);
        cache.get("a").is(Some(2));
    });
}

/// Only a change to its own key makes a load stale.
#[test]
fn a_change_to_another_key_does_not_spoil_a_load() {
    guarded(|cache| {
        let busy = |_| {
            cache.put("b", 2);
            cache.invalidate("b");
            Ok(1)
        };
        cache.load_with("a", "\"b\" changes meanwhile; returns 1", busy);
        cache.get("a").is(Some(1));
    });
}
