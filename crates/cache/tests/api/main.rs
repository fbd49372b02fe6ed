//! The parts of the public API that the single-flight lab does not cover.

mod bounds;
mod expiry;
mod listening;
mod loading;
mod model;
mod policies;
mod races;

use std::ops::Deref;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use cache::{Builder, Cache, Cause, ManualClock};
use foldhash::fast::FixedState;

/// The hash decides which shard a key is in, and so what is evicted and when it is swept. A fixed
/// seed makes every run of a test the same.
type SeededCache = Cache<u64, u64, FixedState>;
type SeededBuilder = Builder<u64, u64, FixedState>;

/// One call of the listener: the key, the value and the cause.
type Event = (u64, u64, Cause);

/// A cache on a manual clock, with a log of the calls to its listener.
struct Watched {
    cache: SeededCache,
    clock: ManualClock,
    removed: Arc<Mutex<Vec<Event>>>,
}

impl Watched {
    fn new(builder: SeededBuilder) -> Self {
        let clock = ManualClock::new();
        let removed = Arc::<Mutex<Vec<Event>>>::default();
        let log = Arc::clone(&removed);
        let listener = move |key, value, cause| log.lock().unwrap().push((key, value, cause));
        Self { cache: builder.clock(&clock).listener(listener).build().unwrap(), clock, removed }
    }

    /// The listener's calls since this method was last called.
    fn events(&self) -> Vec<Event> {
        std::mem::take(&mut self.removed.lock().unwrap())
    }

    fn wait(&self, seconds: u64) {
        self.clock.advance(secs(seconds));
    }

    fn keys(&self) -> Vec<u64> {
        let mut keys: Vec<_> = self.iter().map(|(key, _)| key).collect();
        keys.sort_unstable();
        keys
    }
}

impl Deref for Watched {
    type Target = SeededCache;

    fn deref(&self) -> &Self::Target {
        &self.cache
    }
}

fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// A builder for a cache of this capacity, with a fixed seed.
fn with_capacity(capacity: u64) -> SeededBuilder {
    Cache::builder().capacity(capacity).hasher(FixedState::default())
}

/// A builder whose weigher takes each value as its entry's weight.
fn with_max_weight(capacity: u64) -> SeededBuilder {
    with_capacity(capacity).weigher(|_, value| *value)
}
