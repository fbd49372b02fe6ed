//! The policy: a use moves an entry to the front, and room is made at the back.
//!
//! **The idea.** A hash index finds an entry in O(1) but knows no order. A doubly linked list keeps
//! order, and moves an entry in O(1), but cannot find one. [`LinkedSlab`] is both over the same
//! entries, so each key is stored once and need not be `Clone`.
//!
//! **The trade-off.** Exact order means that every read is a write. That is why `get` takes
//! `&mut self`, and why a read-write lock is of no help to threads that share the cache.
//!
//! **Where it fails.** One scan over more keys than fit flushes everything that was hot, and a
//! loop one key longer than the capacity never hits at all.

use exact_cache::{Cache, Policy, RandomState, Shared};
use linked_slab::{LinkedSlab, Slot};

/// A map of bounded size that makes room by dropping the entry used longest ago.
///
/// It iterates from the most recently used entry to the least. Its methods are those of [`Cache`].
///
/// ```
/// let mut visits = lru::LruCache::new(100);
/// *visits.get_or_insert_with("/home", || 0) += 1;
/// *visits.get_or_insert_with("/home", || 0) += 1;
/// assert_eq!(visits.peek("/home"), Some(&2));
/// ```
pub type LruCache<K, V, S = RandomState> = Cache<K, V, Lru, S>;

/// An [`LruCache`] that threads share through `&self`. Its methods are those of [`Shared`].
///
/// ```
/// let cache = lru::SharedLruCache::new(100);
/// std::thread::scope(|scope| {
///     scope.spawn(|| cache.put("a", 1));
///     scope.spawn(|| cache.put("b", 2));
/// });
/// assert_eq!(cache.get("a"), Some(1));
/// assert_eq!(cache.lock().pop(), Some(("b", 2)));
/// ```
pub type SharedLruCache<K, V, S = RandomState> = Shared<K, V, Lru, S>;

/// Evicts the least recently used.
#[derive(Debug, Clone, Copy, Default)]
pub struct Lru;

/// A new entry is already at the front, so a use is all that there is to handle.
impl Policy for Lru {
    type Mark = ();

    #[inline(always)]
    fn touch<'a, K, V>(&mut self, list: &'a mut LinkedSlab<K, V>, slot: Slot) -> &'a mut V {
        list.move_to_front(slot)
    }
}
