//! A hit counter over a sliding window: a ring buffer with one bucket per second.
//!
//! Storing a timestamp for each hit takes memory in proportion to the traffic. Storing a count for
//! each second does not. Each bucket records which second it is for, so a stale bucket needs no
//! clearing: counts ignore it until a new hit overwrites it.

use checked_sync::Mutex;

use crate::ConfigError;

/// The hits of one second.
#[derive(Clone, Default)]
struct Bucket {
    second: u64,
    hits: u64,
}

struct Ring {
    /// The bucket for second `t` is at index `t % window`.
    buckets: Vec<Bucket>,
    /// The latest timestamp that had a hit.
    newest: u64,
}

/// Counts the hits of the last `window` seconds. Threads share it through `&self`.
pub struct HitCounter {
    window: u64,
    /// One lock guards all the buckets, so that resetting a stale one and adding to it are one
    /// atomic step.
    ring: Mutex<Ring>,
}

impl HitCounter {
    /// A counter in which a hit is counted while it is less than `window` seconds old.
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

    /// The hits that are less than one window old at `timestamp`.
    pub fn count(&self, timestamp: u64) -> u64 {
        self.count_last(timestamp, self.window)
    }

    /// The hits that are less than `span` seconds old at `timestamp`. `span` is capped at the
    /// window.
    pub fn count_last(&self, timestamp: u64, span: u64) -> u64 {
        let ring = self.ring.lock().unwrap();
        let now = timestamp.max(ring.newest);
        let span = span.min(self.window);
        let in_span = ring.buckets.iter().filter(|bucket| now - bucket.second < span);
        in_span.map(|bucket| bucket.hits).sum()
    }
}
