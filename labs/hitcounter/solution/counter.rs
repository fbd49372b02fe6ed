//! Hits over a sliding window.
//!
//! A timestamp for each hit grows with the traffic. A count for each second does not. The counts
//! lie in a ring, and each remembers which second it is for, so a stale one needs no clearing: it
//! is ignored until it is written over.

use checked_sync::Mutex;

use crate::ConfigError;

#[derive(Clone, Default)]
struct Bucket {
    second: u64,
    hits: u64,
}

struct Ring {
    buckets: Vec<Bucket>,
    newest: u64,
}

/// Counts the hits of the last `window` seconds. Threads share it through `&self`.
pub struct HitCounter {
    window: u64,
    /// One lock, so that turning a bucket over and adding to it are one step.
    ring: Mutex<Ring>,
}

impl HitCounter {
    /// A counter for which a hit counts while it is under `window` seconds old.
    pub fn new(window: u64) -> Result<Self, ConfigError> {
        if window == 0 {
            return Err(ConfigError::EmptyWindow);
        }
        let buckets = vec![Bucket::default(); window as usize];
        Ok(Self { window, ring: Mutex::new(Ring { buckets, newest: 0 }) })
    }

    /// Records one hit.
    pub fn hit(&self, timestamp: u64) {
        self.add(timestamp, 1);
    }

    /// Records several hits at once.
    pub fn add(&self, timestamp: u64, hits: u64) {
        let mut ring = self.ring.lock().unwrap();
        let too_late = ring.newest.saturating_sub(timestamp) >= self.window;
        if hits == 0 || too_late {
            return;
        }
        ring.newest = ring.newest.max(timestamp);
        let bucket = &mut ring.buckets[(timestamp % self.window) as usize];
        if bucket.second != timestamp {
            *bucket = Bucket { second: timestamp, hits: 0 };
        }
        bucket.hits += hits;
    }

    /// The hits that are under one window old at `timestamp`.
    pub fn count(&self, timestamp: u64) -> u64 {
        self.count_last(timestamp, self.window)
    }

    /// The hits that are under `span` seconds old. A span longer than the window is the window.
    pub fn count_last(&self, timestamp: u64, span: u64) -> u64 {
        let ring = self.ring.lock().unwrap();
        let (now, span) = (timestamp.max(ring.newest), span.min(self.window));
        let young = ring.buckets.iter().filter(|bucket| now - bucket.second < span);
        young.map(|bucket| bucket.hits).sum()
    }
}
