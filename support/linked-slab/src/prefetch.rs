//! Hints to the processor, to start fetching what a later call will need. None can fail: a slot that
//! holds no entry, or is past the end, only wastes the hint.

use crate::index::ShortHash;
use crate::{LinkedSlab, Slot};

impl<K, V, M> LinkedSlab<K, V, M> {
    /// Starts to fetch the entry in `slot`, and its links.
    #[inline]
    pub fn prefetch(&self, slot: Slot) {
        self.prefetch_links(slot);
        self.entries.prefetch(slot);
    }

    /// Starts to fetch the links of `slot`, which a change to its neighbour writes to.
    #[inline]
    pub fn prefetch_links(&self, slot: Slot) {
        self.ring.prefetch(slot);
    }

    /// Starts to fetch the part of the index that this [`fingerprint`](crate::fingerprint) belongs in.
    #[inline]
    pub fn prefetch_group(&self, fingerprint: u32) {
        self.index.prefetch(ShortHash(fingerprint));
    }
}
