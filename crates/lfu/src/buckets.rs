//! The frequency buckets of an LFU cache. A bucket describes the entries that share one frequency.
//!
//! The buckets form a circular doubly linked list in order of frequency. They are stored in a
//! `Vec`, and link to each other by index.

use std::ops::{Index, IndexMut};

/// The index of a bucket. Each cache entry stores the index of the bucket that it is in.
pub(crate) use linked_slab::Mark as BucketId;
use linked_slab::Slot;

/// The dummy bucket that closes the circle: it is below the lowest bucket and above the highest.
pub(crate) const SENTINEL: BucketId = BucketId(0);

/// The entries that have one frequency. They are adjacent in the cache's list.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bucket {
    /// How often each of the entries was accessed. It is 0 in the sentinel, so a new entry is
    /// promoted from there to a frequency of 1.
    pub(crate) frequency: u64,
    /// The most recently used of the entries. It is `None` in the sentinel, which stands for the
    /// back of the cache's list.
    pub(crate) newest: Option<Slot>,
    /// The number of entries.
    pub(crate) len: u32,
    /// The bucket with the next lower frequency.
    pub(crate) lower: BucketId,
    /// The bucket with the next higher frequency.
    pub(crate) higher: BucketId,
}

/// All the buckets of one cache.
#[derive(Debug, Clone, Default)]
pub(crate) struct Buckets {
    buckets: Vec<Bucket>,
    /// The indices of removed buckets, which are reused before `buckets` grows.
    free: Vec<BucketId>,
}

impl Buckets {
    /// Creates a list that holds only the sentinel. `default()` leaves even that out, so that a new
    /// cache allocates nothing; the policy calls this when the cache first allocates.
    pub(crate) fn new() -> Self {
        let sentinel =
            Bucket { frequency: 0, newest: None, len: 0, lower: SENTINEL, higher: SENTINEL };
        Self { buckets: vec![sentinel], free: Vec::new() }
    }

    /// Adds an empty bucket just above `lower`.
    pub(crate) fn insert_above(&mut self, lower: BucketId, frequency: u64) -> BucketId {
        let higher = self[lower].higher;
        let bucket = Bucket { frequency, newest: None, len: 0, lower, higher };
        let id = self.free.pop().unwrap_or_else(|| {
            self.buckets.push(bucket);
            BucketId(self.buckets.len() as u32 - 1)
        });
        self[id] = bucket;
        self[lower].higher = id;
        self[higher].lower = id;
        id
    }

    /// Unlinks a bucket, and keeps its index for reuse.
    pub(crate) fn remove(&mut self, id: BucketId) {
        let Bucket { lower, higher, .. } = self[id];
        self[lower].higher = higher;
        self[higher].lower = lower;
        self.free.push(id);
    }
}

impl Index<BucketId> for Buckets {
    type Output = Bucket;

    #[inline]
    fn index(&self, id: BucketId) -> &Bucket {
        &self.buckets[id.0 as usize]
    }
}

impl IndexMut<BucketId> for Buckets {
    #[inline]
    fn index_mut(&mut self, id: BucketId) -> &mut Bucket {
        &mut self.buckets[id.0 as usize]
    }
}
