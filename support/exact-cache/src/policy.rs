//! The interface between a cache and its eviction policy.

use linked_slab::{LinkedSlab, Slot};

/// Keeps a cache's entries in eviction order: the entry at the back of the list is evicted first.
///
/// The list and its slots (the positions of entries) are types of the `linked-slab` crate.
pub trait EvictionPolicy {
    /// The metadata that the policy stores in each entry. Up to four bytes usually fit in the
    /// entry's padding, and so take no extra memory.
    type Mark: Copy + Default;

    /// Records an access to the entry in `slot`, and returns its value.
    fn on_access<'a, K, V>(
        &mut self,
        list: &'a mut LinkedSlab<K, V, Self::Mark>,
        slot: Slot,
    ) -> &'a mut V;

    /// Called after a new entry was added at the front of the list, so that the policy can move it.
    #[inline]
    fn on_insert<K, V>(&mut self, _list: &mut LinkedSlab<K, V, Self::Mark>, _slot: Slot) {}

    /// Called just before the entry in `slot` is removed or evicted.
    #[inline]
    fn on_remove<K, V>(&mut self, _list: &LinkedSlab<K, V, Self::Mark>, _slot: Slot) {}

    /// Called after the list has grown, shrunk or been emptied. That moves entries to other slots,
    /// so every `Slot` that the policy has kept is now invalid.
    fn on_relocate<K, V>(&mut self, _list: &mut LinkedSlab<K, V, Self::Mark>) {}
}
