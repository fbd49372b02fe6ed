//! What an eviction policy decides.

use linked_slab::{LinkedSlab, Slot};

/// Keeps a cache's list in order, with the next victim at the back.
pub trait Policy {
    /// What the policy notes on each entry. Four bytes of it usually fit in padding.
    type Mark: Copy + Default;

    /// Counts a use of the entry in `slot`, and lends its value.
    fn touch<'a, K, V>(
        &mut self,
        list: &'a mut LinkedSlab<K, V, Self::Mark>,
        slot: Slot,
    ) -> &'a mut V;

    /// Gives its place to a new entry, which is at the front.
    #[inline]
    fn admit<K, V>(&mut self, _list: &mut LinkedSlab<K, V, Self::Mark>, _slot: Slot) {}

    /// Called just before the entry in `slot` leaves.
    #[inline]
    fn forget<K, V>(&mut self, _list: &LinkedSlab<K, V, Self::Mark>, _slot: Slot) {}

    /// Called when the list has grown, shrunk or been emptied, so that no earlier slot holds.
    fn relocate<K, V>(&mut self, _list: &mut LinkedSlab<K, V, Self::Mark>) {}
}

/// A policy that knows how often each entry was used.
pub trait CountsUses: Policy {
    /// The frequency of an entry with this mark.
    fn frequency(&self, mark: Self::Mark) -> u64;
}
