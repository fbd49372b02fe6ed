//! The store in this process, against the specs of every store.

use std::time::Duration;

use checked_sync::block_on;
use idempotency::{ManualClock, MemoryStore, Settings};

use crate::conformance::{LIFETIME, Rig, conforms};

struct InMemory(MemoryStore<Vec<u8>>, ManualClock);

impl Default for InMemory {
    fn default() -> Self {
        let clock = ManualClock::new();
        let settings = Settings { lifetime: Self::TICK * LIFETIME, ..Settings::on(&clock) };
        Self(MemoryStore::new(settings).unwrap(), clock)
    }
}

impl Rig for InMemory {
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
