//! A single-threaded sliding window of hits: a queue of per-second counts.
//!
//! **The idea.** Storing a timestamp for each hit takes memory in proportion to the traffic.
//! Storing a count for each second does not. Only seconds that had a hit are kept, oldest first, so
//! a quiet window is small and an idle gap of any length costs nothing. A running total saves
//! summing the buckets.
//!
//! **The trade-off.** The time of a hit within its bucket is lost, so the window moves in steps.
//!
//! A "second" here is one bucket. Counters that read a clock pass the index of a bucket of any
//! width.

use std::collections::VecDeque;

/// The hits of one second.
#[derive(Debug, Clone, Copy)]
struct Bucket {
    second: u64,
    hits: u64,
}

/// The buckets of one sliding window. The window's length in seconds is passed to each method as
/// `len`, so that a million keys do not each store it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Window {
    /// The seconds that had a hit, oldest first.
    buckets: VecDeque<Bucket>,
    /// The sum of the hits in `buckets`.
    total: u128,
}

impl Window {
    pub(crate) fn with_capacity(buckets: usize) -> Self {
        Self { buckets: VecDeque::with_capacity(buckets), total: 0 }
    }

    /// The later of `second` and the time of the newest hit. The window cannot be read at an
    /// earlier time, because the buckets that it would need may have been dropped.
    #[inline]
    fn effective_now(&self, second: u64) -> u64 {
        self.buckets.back().map_or(second, |newest| newest.second.max(second))
    }

    /// Records `hits` at `second`, unless that is already outside the window.
    #[inline]
    pub(crate) fn add(&mut self, len: u64, second: u64, hits: u64) {
        let bucket = match self.buckets.back_mut() {
            Some(newest) if newest.second == second => newest,
            _ if hits == 0 => return,
            _ => match self.find_or_insert_bucket(len, second) {
                Some(position) => &mut self.buckets[position],
                None => return,
            },
        };
        let added = hits.min(u64::MAX - bucket.hits);
        bucket.hits += added;
        self.total += u128::from(added);
    }

    /// The position of the bucket for `second`, which is inserted if it is missing. `None` if
    /// `second` is so old that it is outside the window.
    fn find_or_insert_bucket(&mut self, len: u64, second: u64) -> Option<usize> {
        let now = self.effective_now(second);
        if now - second >= len {
            return None;
        }
        self.drop_expired(len, now);
        let search = || self.buckets.binary_search_by_key(&second, |bucket| bucket.second);
        let is_newest = self.buckets.back().is_none_or(|newest| newest.second < second);
        let found = if is_newest { Err(self.buckets.len()) } else { search() };
        Some(found.unwrap_or_else(|position| {
            self.buckets.insert(position, Bucket { second, hits: 0 });
            position
        }))
    }

    /// Drops the buckets that have left the window. `now` must not be before the newest hit.
    pub(crate) fn drop_expired(&mut self, len: u64, now: u64) {
        while let Some(expired) = self.buckets.pop_front_if(|oldest| now - oldest.second >= len) {
            self.total -= u128::from(expired.hits);
        }
    }

    /// The hits that are less than `span` seconds old. `span` must be at most the window's length.
    #[inline]
    pub(crate) fn count(&self, span: u64, second: u64) -> u64 {
        let now = self.effective_now(second);
        let too_old = self.buckets.iter().take_while(|bucket| now - bucket.second >= span);
        let count = self.total - too_old.map(|bucket| u128::from(bucket.hits)).sum::<u128>();
        count.try_into().unwrap_or(u64::MAX)
    }

    /// The hits of each of the last `len` seconds, oldest first.
    pub(crate) fn into_series(mut self, len: u64, second: u64) -> impl Iterator<Item = u64> {
        let now = self.effective_now(second);
        self.buckets.retain(|bucket| now - bucket.second < len);
        (0..len).rev().map(move |age| {
            self.buckets
                .pop_front_if(|bucket| now - bucket.second == age)
                .map_or(0, |bucket| bucket.hits)
        })
    }
}
