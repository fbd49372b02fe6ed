//! Runs the conformance tests on the in-memory store.

use std::time::Duration;

use checked_sync::block_on;
use idempotency::{ManualClock, MemorySettings, MemoryStore};

use crate::conformance::{Fixture, LIFETIME, conforms};

struct InMemory(MemoryStore<Vec<u8>>, ManualClock);

impl Default for InMemory {
    fn default() -> Self {
        let clock = ManualClock::new();
        let settings = MemorySettings::with_clock(&clock).lifetime(Self::TICK * LIFETIME);
        Self(MemoryStore::new(settings).unwrap(), clock)
    }
}

impl Fixture for InMemory {
    type Store = MemoryStore<Vec<u8>>;
    const TICK: Duration = Duration::from_secs(1);

    fn store(&self) -> &Self::Store {
        &self.0
    }

    async fn wait(&self, ticks: u32) {
        self.1.advance(Self::TICK * ticks);
    }
}

#[test]
fn the_memory_store_conforms() {
    block_on(conforms(InMemory::default));
}
