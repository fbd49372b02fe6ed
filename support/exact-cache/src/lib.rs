//! The bounded cache under `lru` and `lfu`, less the order of its victims.
//!
//! [`Cache`] keeps its entries in one list and makes room at the back. A [`Policy`] says where in
//! that list a use puts an entry. This one does nothing, and so is first in, first out:
//!
//! ```
//! use exact_cache::{Cache, Policy, Put};
//! use linked_slab::{LinkedSlab, Slot};
//!
//! #[derive(Default)]
//! struct Fifo;
//! impl Policy for Fifo {
//!     type Mark = ();
//!     fn touch<'a, K, V>(&mut self, list: &'a mut LinkedSlab<K, V>, slot: Slot) -> &'a mut V {
//!         list.value_mut(slot)
//!     }
//! }
//!
//! let mut cache: Cache<_, _, Fifo> = Cache::new(2);
//! cache.extend([("a", 1), ("b", 2)]);
//! cache.get("a");
//! assert_eq!(cache.put("c", 3), Put::Evicted("a", 1));
//! ```

#![forbid(unsafe_code)]

mod cache;
mod convenience;
mod policy;
mod shared;
mod traits;

pub use cache::Cache;
pub use checked_sync::UnmixedState as RandomState;
pub use linked_slab::{IntoIter, Iter, IterMut, Put};
pub use policy::{CountsUses, Policy};
pub use shared::Shared;
