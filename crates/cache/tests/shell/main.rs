//! All that is beyond the lab's core.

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

type Event = (u64, u64, Cause);

/// A cache on a manual clock, with all that its listener has heard.
struct Watched {
    cache: Cache<u64, u64>,
    clock: ManualClock,
    heard: Arc<Mutex<Vec<Event>>>,
}

impl Watched {
    fn new(builder: Builder<u64, u64>) -> Self {
        let (clock, heard) = (ManualClock::new(), Arc::<Mutex<Vec<Event>>>::default());
        let log = Arc::clone(&heard);
        let listener = move |key, value, cause| log.lock().unwrap().push((key, value, cause));
        Self { cache: builder.clock(&clock).listener(listener).build().unwrap(), clock, heard }
    }

    /// Since this was last asked.
    fn events(&self) -> Vec<Event> {
        std::mem::take(&mut self.heard.lock().unwrap())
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
    type Target = Cache<u64, u64>;

    fn deref(&self) -> &Self::Target {
        &self.cache
    }
}

fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

fn of(capacity: u64) -> Builder<u64, u64> {
    Cache::builder().capacity(capacity)
}

/// Each value is its own weight.
fn weighed(capacity: u64) -> Builder<u64, u64> {
    of(capacity).weigher(|_, value| *value)
}
