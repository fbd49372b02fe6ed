//! A few bytes about each key that was evicted lately.
//!
//! Each has one place in an array, by its hash, and a later one overwrites it. So a lookup is one read
//! and the memory is fixed. A ghost is only evidence: a lost or mistaken one costs at most a miss.

use crate::adaptive::{Queue, Stamp};

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Ghost {
    /// Never zero for a key.
    tag: u16,
    pub(crate) last_use: Stamp,
    /// When it left, on its queue's own clock of evictions, in sixteenths of a turn.
    pub(crate) left: u8,
    pub(crate) queue: Queue,
}

#[derive(Debug, Default)]
pub(crate) struct Ghosts(Box<[Ghost]>);

impl Ghosts {
    /// Makes room for the ghosts of a shard with this many entries, unless there is about that much.
    pub(crate) fn fit(&mut self, entries: usize) {
        if !(entries * 3 / 4..=2 * entries).contains(&self.0.len()) {
            self.0 = vec![Ghost::default(); entries].into();
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, fingerprint: u32, last_use: Stamp, left: u8, queue: Queue) {
        if let Some(place) = self.place(fingerprint) {
            *place = Ghost { tag: tag(fingerprint), last_use, left, queue };
        }
    }

    #[inline]
    pub(crate) fn take(&mut self, fingerprint: u32) -> Option<Ghost> {
        self.place(fingerprint).filter(|ghost| ghost.tag == tag(fingerprint)).map(std::mem::take)
    }

    #[inline]
    pub(crate) fn prefetch(&self, fingerprint: u32) {
        prefetch_index::prefetch_index(&self.0, self.position(fingerprint));
    }

    #[inline]
    fn place(&mut self, fingerprint: u32) -> Option<&mut Ghost> {
        self.0.get_mut(self.position(fingerprint))
    }

    #[inline]
    fn position(&self, fingerprint: u32) -> usize {
        ((u64::from(fingerprint) * self.0.len() as u64) >> 32) as usize
    }
}

#[inline]
fn tag(fingerprint: u32) -> u16 {
    (fingerprint as u16).max(1)
}
