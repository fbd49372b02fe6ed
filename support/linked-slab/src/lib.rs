//! Entries in one array, linked in an order of the caller's choosing and found by hash.
//!
//! This is the storage under the caches. It knows no eviction policy and no hasher.
//!
//! ```
//! use linked_slab::LinkedSlab;
//!
//! let mut slab: LinkedSlab<_, _> = LinkedSlab::new();
//! slab.push_front(1, "a", 10); // the hash, the key and the value
//! slab.push_front(2, "b", 20);
//!
//! let a = slab.find(1, "a").unwrap();
//! slab.move_to_front(a);
//! assert_eq!(slab.iter().collect::<Vec<_>>(), [(&"a", &10), (&"b", &20)]);
//! ```

#![forbid(unsafe_code)]

mod entries;
mod groups;
mod growth;
mod index;
mod iter;
mod layout;
mod prefetch;
mod put;
mod ring;
mod slab;

pub use growth::{MAX_LEN, Moves};
pub use iter::{IntoIter, Iter, IterMut};
pub use layout::Slot;
pub use put::Put;
pub use slab::{LinkedSlab, Mark, fingerprint};
