//! The sliding window of one key of a `KeyedCounter`.
//!
//! The newest bucket is stored inline, and only the earlier ones are on the heap. Most hits fall in
//! the newest bucket, so they follow no pointer, and a key that is seen only once allocates
//! nothing.
//!
//! In every method, `now` is the index of the current bucket, and `len` is the window's length in
//! buckets. The map that holds these never lets its time go backward, so `now` never decreases.

use crate::window::Window;

/// One key's hits, by bucket.
#[derive(Debug)]
pub(crate) struct KeyWindow {
    /// The index of the newest bucket.
    newest: u64,
    /// The hits in the newest bucket.
    hits: u64,
    /// The hits in `earlier` that are inside the window that ends at the newest bucket. It is
    /// cached so that `add` can return the count without reading `earlier`.
    earlier_hits: u64,
    /// The buckets before the newest, if there have been any.
    earlier: Option<Box<Window>>,
}

impl KeyWindow {
    #[inline]
    pub(crate) fn new(now: u64, hits: u64) -> Self {
        Self { newest: now, hits, earlier_hits: 0, earlier: None }
    }

    /// Records `hits` in the current bucket, and returns the count of the whole window.
    #[inline]
    pub(crate) fn add(&mut self, len: u64, now: u64, hits: u64) -> u64 {
        if now != self.newest {
            if hits == 0 {
                return self.count(len, now);
            }
            self.start_bucket(len, now);
        }
        self.hits = self.hits.saturating_add(hits);
        self.earlier_hits.saturating_add(self.hits)
    }

    /// The hits that are less than `span` buckets old. `span` must be at most the window's length.
    pub(crate) fn count(&self, span: u64, now: u64) -> u64 {
        if self.is_idle(span, now) {
            return 0;
        }
        let earlier = self.earlier.as_ref().map_or(0, |earlier| earlier.count(span, now));
        earlier.saturating_add(self.hits)
    }

    /// Whether there are no hits in the last `len` buckets.
    pub(crate) fn is_idle(&self, len: u64, now: u64) -> bool {
        self.hits == 0 || now - self.newest >= len
    }

    /// A copy of all the buckets, including the newest.
    pub(crate) fn to_window(&self, len: u64) -> Window {
        let mut window = self.earlier.as_deref().cloned().unwrap_or_default();
        window.add(len, self.newest, self.hits);
        window
    }

    /// Moves the newest bucket into `earlier`, and starts an empty bucket for `now`.
    fn start_bucket(&mut self, len: u64, now: u64) {
        if self.is_idle(len, now) {
            *self = Self::new(now, 0);
            return;
        }
        let earlier = self.earlier.get_or_insert_with(|| Box::new(Window::with_capacity(1)));
        earlier.add(len, self.newest, self.hits);
        earlier.drop_expired(len, now);
        self.earlier_hits = earlier.count(len, now);
        self.newest = now;
        self.hits = 0;
    }
}
