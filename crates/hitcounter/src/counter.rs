//! A hit counter that threads share: striped atomic counters in front of a locked [`Window`].
//!
//! Nearly every hit falls in the same second as the one before it. Such a hit takes no lock, and is
//! added to a stripe: one atomic word that holds both a second and a count. Since the two change
//! together, a hit can never be counted in the wrong second. Threads are assigned different
//! stripes, as in Java's `LongAdder`, so they seldom write to the same cache line.
//!
//! Any other hit takes the lock, and first flushes its stripe into the window. A read flushes them
//! all, and closes each as it goes. If they stayed open, it could miss a hit on a stripe that it had
//! passed and yet count a later hit on another, which gives a total that never existed.

use checked_sync::atomic::{AtomicU64, Ordering::Relaxed};
use checked_sync::{CHECKING, Mutex, MutexGuard, lock};
use crossbeam_utils::CachePadded;

use crate::ConfigError;
use crate::window::Window;

/// The number of stripes. A model checker gets only two, so that threads contend for them.
const STRIPES: usize = if CHECKING { 2 } else { 8 };
/// A stripe's low bits, this many, hold its count. The bits above them hold its second.
const COUNT_BITS: u32 = 20;
const COUNT_MASK: u64 = (1 << COUNT_BITS) - 1;
/// The value of a stripe that holds no hits and takes none. Its count looks full, so a hit goes to the
/// lock.
const CLOSED: u64 = u64::MAX;
/// For a window of up to this many seconds, about a day and a half, all memory is allocated at the
/// start. A longer window allocates the rest as it needs it.
const RESERVED_BUCKETS: u64 = 1 << 17;

/// Counts the hits of the last `window` seconds. Threads share it through `&self`.
///
/// Timestamps may arrive out of order. A late hit is counted if it is inside the window that ends
/// at the newest hit. A count for a time before the newest hit is taken at the time of that hit
/// instead.
#[derive(Debug)]
pub struct HitCounter {
    /// The recent hits that have not been flushed yet.
    stripes: Box<[CachePadded<AtomicU64>; STRIPES]>,
    /// All the other hits.
    flushed: Mutex<Window>,
    /// The length of the window, in seconds.
    window: u64,
}

impl HitCounter {
    /// Creates a counter in which a hit is counted while it is less than `window` seconds old.
    ///
    /// # Errors
    /// If `window` is zero.
    pub fn new(window: u64) -> Result<Self, ConfigError> {
        if window == 0 {
            return Err(ConfigError::EmptyWindow);
        }
        let stripes = Box::new([(); STRIPES].map(|()| AtomicU64::new(CLOSED).into()));
        let flushed = Mutex::new(Window::with_capacity(window.min(RESERVED_BUCKETS) as usize));
        Ok(Self { stripes, flushed, window })
    }

    /// The window, in seconds.
    pub fn window(&self) -> u64 {
        self.window
    }

    /// Records one hit.
    #[inline]
    pub fn hit(&self, timestamp: u64) {
        self.add(timestamp, 1);
    }

    /// Records several hits at once.
    #[inline]
    pub fn add(&self, timestamp: u64, hits: u64) {
        let stripe = &self.stripes[choose_stripe(hits)];
        let word = stripe.load(Relaxed);
        let fits = word >> COUNT_BITS == timestamp && hits <= COUNT_MASK - (word & COUNT_MASK);
        if !fits || stripe.compare_exchange(word, word + hits, Relaxed, Relaxed).is_err() {
            self.add_under_lock(stripe, timestamp, hits);
        }
    }

    /// The hits that are under one window old at `timestamp`.
    pub fn count(&self, timestamp: u64) -> u64 {
        self.count_last(timestamp, self.window)
    }

    /// The hits that are less than `span` seconds old at `timestamp`. `span` is capped at the
    /// window.
    pub fn count_last(&self, timestamp: u64, span: u64) -> u64 {
        self.flush_all().count(span.min(self.window), timestamp)
    }

    /// The mean hits per second over the whole window.
    pub fn rate(&self, timestamp: u64) -> f64 {
        self.count(timestamp) as f64 / self.window as f64
    }

    /// The hits of each second of the window, oldest first.
    pub fn series(&self, timestamp: u64) -> impl Iterator<Item = u64> + use<> {
        self.flush_all().clone().into_series(self.window, timestamp)
    }

    /// The slow path of `add`: the stripe is closed, is for another second, is full, or was changed by another
    /// thread.
    #[cold]
    fn add_under_lock(&self, stripe: &AtomicU64, timestamp: u64, hits: u64) {
        let mut flushed = lock(&self.flushed);
        // Point the stripe at this second, so that the next hits take no lock. A timestamp that is
        // too large to fit in a stripe takes the lock every time.
        if timestamp < CLOSED >> COUNT_BITS {
            self.flush(&mut flushed, stripe.swap(timestamp << COUNT_BITS, Relaxed));
        }
        flushed.add(self.window, timestamp, hits);
    }

    /// Closes every stripe, moves its hits into the window, and returns the window still locked.
    fn flush_all(&self) -> MutexGuard<'_, Window> {
        let mut flushed = lock(&self.flushed);
        for stripe in self.stripes.iter().filter(|stripe| stripe.load(Relaxed) != CLOSED) {
            self.flush(&mut flushed, stripe.swap(CLOSED, Relaxed));
        }
        flushed
    }

    /// Adds the hits in `word`, a value that was taken out of a stripe, to the window.
    fn flush(&self, flushed: &mut Window, word: u64) {
        if word != CLOSED {
            flushed.add(self.window, word >> COUNT_BITS, word & COUNT_MASK);
        }
    }
}

/// The index of the stripe for a call. Each thread has its own, assigned in rotation.
///
/// A model checker runs all of its threads on one real thread. Any stripe gives correct counts, so
/// there the number of `hits` chooses it.
#[inline]
fn choose_stripe(hits: u64) -> usize {
    static NEXT_STRIPE: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);
    thread_local!(static STRIPE: usize = NEXT_STRIPE.fetch_add(1, Relaxed));
    if CHECKING { hits as usize % STRIPES } else { STRIPE.with(|stripe| stripe % STRIPES) }
}
