//! The least-recently-used (LRU) policy: an access moves an entry to the front of a list, and the
//! entry at the back is evicted.
//!
//! **The idea.** A hash index finds an entry in O(1), but keeps no order. A doubly linked list
//! keeps an order and moves an entry in O(1), but cannot look one up. [`LinkedSlab`] is both
//! structures over the same entries, so each key is stored once and need not be `Clone`.
//!
//! **The trade-off.** To keep an exact order, every read must write. That is why `get` takes
//! `&mut self`, and why a read-write lock does not help threads that share the cache.
//!
//! **Where it fails.** One scan over more keys than fit evicts every hot entry, and a loop over one
//! key more than the capacity never hits at all.

use exact_cache::EvictionPolicy;
use linked_slab::{LinkedSlab, Slot};

/// The policy that evicts the least recently used entry.
#[derive(Debug, Clone, Copy, Default)]
pub struct Lru;

// A new entry starts at the front of the list, so only accesses need handling.
impl EvictionPolicy for Lru {
    type Mark = ();

    // Forced, because as a call this adds about a third to the instructions of a hit.
    #[inline(always)]
    fn on_access<'a, K, V>(&mut self, list: &'a mut LinkedSlab<K, V>, slot: Slot) -> &'a mut V {
        list.move_to_front(slot)
    }
}
