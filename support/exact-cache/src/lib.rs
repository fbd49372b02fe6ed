//! The bounded cache that `lru` and `lfu` are built on. It is generic over the eviction policy.
//!
//! [`Cache`] keeps its entries in one linked list, and evicts the entry at the back. An
//! [`EvictionPolicy`] decides where in that list an entry goes when it is accessed. The policy in
//! this example never moves an entry, which makes the cache first in, first out:
//!
//! ```
//! use exact_cache::{Cache, EvictionPolicy, Put};
//! use linked_slab::{LinkedSlab, Slot};
//!
//! #[derive(Default)]
//! struct Fifo;
//! impl EvictionPolicy for Fifo {
//!     type Mark = ();
//!     fn on_access<'a, K, V>(&mut self, list: &'a mut LinkedSlab<K, V>, slot: Slot) -> &'a mut V {
//!         list.value_mut(slot)
//!     }
//! }
//!
//! let mut cache: Cache<_, _, Fifo> = Cache::new(2);
//! cache.extend([("a", 1), ("b", 2)]);
//! cache.get("a");
//! assert_eq!(cache.put("c", 3), Put::Evicted("a", 1));
//! ```
//!
//! [`define_cache!`] gives a cache with one policy a name of its own, such as `LruCache`, and
//! [`define_shared_cache!`] defines the thread-safe version of it.

#![forbid(unsafe_code)]

mod cache;
mod convenience;
mod named;
mod policy;
mod shared;
mod traits;

pub use cache::Cache;
// The code that `define_shared_cache!` writes into other crates takes its mutex from here.
#[doc(hidden)]
pub use checked_sync;
pub use checked_sync::UnmixedState as RandomState;
pub use linked_slab::{IntoIter, Iter, IterMut, Put};
pub use policy::EvictionPolicy;
