//! Consistent hashing. Write `hash.rs`, then `ring.rs`, then `shared.rs`.

#![forbid(unsafe_code)]

mod hash;
mod ring;
mod shared;

pub use hash::hash;
pub use ring::Ring;
pub use shared::SharedRing;
