//! A window that threads share.
//!
//! Nearly every hit falls in the same second as the one before. Such hits gather in a *lane*: one
//! atomic word that holds both the second and a count, so a hit can never land in the wrong second.
//! Any other hit, and every read, takes the lock and first moves what has gathered into the window.
//! Threads are dealt different lanes, so they seldom write to the same cache line.

use checked_sync::atomic::{AtomicU64, Ordering::Relaxed};
use checked_sync::{CHECKING, Mutex, MutexGuard, lock};
use crossbeam_utils::CachePadded;

use crate::ConfigError;
use crate::window::Window;

const LANES: usize = if CHECKING { 1 } else { 8 };
/// A lane is the second, and below it this many bits of count.
const COUNT_BITS: u32 = 20;
const COUNT_MASK: u64 = (1 << COUNT_BITS) - 1;
/// Up to this many seconds, about a day and a half, all memory is taken at the start.
const RESERVED_BUCKETS: u64 = 1 << 17;

/// Counts the hits of the last `window` seconds.
///
/// Timestamps may come late. A late hit counts if it is inside the window that ends at the newest
/// hit. A question about a time before the newest hit is answered for that hit's time.
#[derive(Debug)]
pub struct HitCounter {
    lanes: Box<[CachePadded<AtomicU64>; LANES]>,
    settled: Mutex<Window>,
    window: u64,
}

impl HitCounter {
    /// A counter for which a hit counts while it is under `window` seconds old.
    ///
    /// # Errors
    /// If `window` is zero.
    pub fn new(window: u64) -> Result<Self, ConfigError> {
        if window == 0 {
            return Err(ConfigError::EmptyWindow);
        }
        let lanes = Box::new([(); LANES].map(|()| AtomicU64::new(0).into()));
        let settled = Mutex::new(Window::with_room_for(window.min(RESERVED_BUCKETS) as usize));
        Ok(Self { lanes, settled, window })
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
        let lane = &self.lanes[own_lane()];
        let word = lane.load(Relaxed);
        let fits = word >> COUNT_BITS == timestamp && hits <= COUNT_MASK - (word & COUNT_MASK);
        if !fits || lane.compare_exchange(word, word + hits, Relaxed, Relaxed).is_err() {
            self.add_under_lock(lane, timestamp, hits);
        }
    }

    /// The hits that are under one window old at `timestamp`.
    pub fn count(&self, timestamp: u64) -> u64 {
        self.count_last(timestamp, self.window)
    }

    /// The hits that are under `span` seconds old. A span longer than the window is the window.
    pub fn count_last(&self, timestamp: u64, span: u64) -> u64 {
        self.settle().count(span.min(self.window), timestamp)
    }

    /// The mean hits a second over the whole window.
    pub fn rate(&self, timestamp: u64) -> f64 {
        self.count(timestamp) as f64 / self.window as f64
    }

    /// The hits of each second of the window, oldest first.
    pub fn series(&self, timestamp: u64) -> impl Iterator<Item = u64> + use<> {
        self.settle().clone().into_series(self.window, timestamp)
    }

    #[cold]
    fn add_under_lock(&self, lane: &AtomicU64, timestamp: u64, hits: u64) {
        let mut settled = lock(&self.settled);
        // A timestamp too large for a lane always comes this way.
        if timestamp <= u64::MAX >> COUNT_BITS {
            self.take_in(&mut settled, lane.swap(timestamp << COUNT_BITS, Relaxed));
        }
        settled.add(self.window, timestamp, hits);
    }

    fn settle(&self) -> MutexGuard<'_, Window> {
        let mut settled = lock(&self.settled);
        for lane in self.lanes.iter().filter(|lane| lane.load(Relaxed) & COUNT_MASK != 0) {
            self.take_in(&mut settled, lane.fetch_and(!COUNT_MASK, Relaxed));
        }
        settled
    }

    fn take_in(&self, settled: &mut Window, lane: u64) {
        settled.add(self.window, lane >> COUNT_BITS, lane & COUNT_MASK);
    }
}

/// Any lane would be right, so which one a thread is dealt is nothing for a checker to see.
#[inline]
fn own_lane() -> usize {
    static DEALT: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);
    thread_local!(static LANE: usize = DEALT.fetch_add(1, Relaxed));
    LANE.with(|lane| lane % LANES)
}
