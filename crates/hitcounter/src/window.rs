//! The hits of the last so many seconds, for one thread.
//!
//! **The idea.** A timestamp for each hit grows with the traffic. A count for each second does not.
//! Only seconds that had a hit are kept, oldest first, so a quiet key is small and an idle gap of
//! any length costs nothing. A running total saves adding them up.
//!
//! **The trade-off.** Within a bucket, the time of a hit is lost: the window moves in steps.

use std::collections::VecDeque;

#[derive(Debug, Clone, Copy)]
struct Bucket {
    second: u64,
    hits: u64,
}

/// The window's length is passed in, so that a million keys do not each store it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Window {
    buckets: VecDeque<Bucket>,
    total: u128,
}

impl Window {
    pub(crate) fn with_room_for(buckets: usize) -> Self {
        Self { buckets: VecDeque::with_capacity(buckets), total: 0 }
    }

    /// A time before the newest hit is read as that hit's time, since older hits may be gone.
    #[inline]
    fn now(&self, second: u64) -> u64 {
        self.buckets.back().map_or(second, |newest| newest.second.max(second))
    }

    #[inline]
    pub(crate) fn add(&mut self, len: u64, second: u64, hits: u64) {
        let bucket = match self.buckets.back_mut() {
            Some(newest) if newest.second == second => newest,
            _ if hits == 0 => return,
            _ => match self.bucket_of(len, second) {
                Some(position) => &mut self.buckets[position],
                None => return,
            },
        };
        let added = hits.min(u64::MAX - bucket.hits);
        bucket.hits += added;
        self.total += u128::from(added);
    }

    /// Finds or makes the bucket, unless the hit is so late that it is outside the window.
    fn bucket_of(&mut self, len: u64, second: u64) -> Option<usize> {
        let now = self.now(second);
        if now - second >= len {
            return None;
        }
        self.forget_old(len, now);
        let search = || self.buckets.binary_search_by_key(&second, |bucket| bucket.second);
        let is_newest = self.buckets.back().is_none_or(|newest| newest.second < second);
        let found = if is_newest { Err(self.buckets.len()) } else { search() };
        Some(found.unwrap_or_else(|position| {
            self.buckets.insert(position, Bucket { second, hits: 0 });
            position
        }))
    }

    /// Drops the buckets that have left the window. `now` is not before the newest hit.
    pub(crate) fn forget_old(&mut self, len: u64, now: u64) {
        while let Some(gone) = self.buckets.pop_front_if(|oldest| now - oldest.second >= len) {
            self.total -= u128::from(gone.hits);
        }
    }

    /// The hits that are under `span` seconds old, which is at most the window's length.
    #[inline]
    pub(crate) fn count(&self, span: u64, second: u64) -> u64 {
        let now = self.now(second);
        let too_old = self.buckets.iter().take_while(|bucket| now - bucket.second >= span);
        let count = self.total - too_old.map(|bucket| u128::from(bucket.hits)).sum::<u128>();
        count.try_into().unwrap_or(u64::MAX)
    }

    /// The hits of each of the last `len` seconds, oldest first.
    pub(crate) fn into_series(mut self, len: u64, second: u64) -> impl Iterator<Item = u64> {
        let now = self.now(second);
        self.buckets.retain(|bucket| now - bucket.second < len);
        (0..len).rev().map(move |age| {
            self.buckets
                .pop_front_if(|bucket| now - bucket.second == age)
                .map_or(0, |bucket| bucket.hits)
        })
    }
}
