//! The hasher for keys that a stranger may choose.

/// A fast hasher with a random seed for each instance, so that a stranger cannot prepare keys
/// that collide.
#[cfg(not(any(groundwork_loom, groundwork_shuttle)))]
pub type RandomState = foldhash::fast::RandomState;
/// The same hasher with a fixed seed. A model checker replays schedules, and a random seed would
/// make each replay take a different path.
#[cfg(any(groundwork_loom, groundwork_shuttle))]
pub type RandomState = foldhash::fast::FixedState;
