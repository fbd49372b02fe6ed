//! The answer to a `put`.

/// What a `put` did, with whatever the cache gave up to do it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Put<K, V> {
    /// The key is new, and there was room.
    Inserted,
    /// The key was present. This is the value that it had.
    Replaced(V),
    /// The key is new, and this entry left to make room.
    Evicted(K, V),
    /// The capacity is zero. This is the pair that was offered.
    Refused(K, V),
}
