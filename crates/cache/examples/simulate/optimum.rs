//! Belady's optimal eviction policy, which knows the future and evicts the entry whose next use is
//! furthest away. Like the real cache in the simulation, it stores the key of every miss.

use std::collections::BTreeSet;

use crate::trace::Trace;

/// The next use of a key that is not requested again.
const NEVER: u32 = u32::MAX;

/// For each request, the position in the trace of the next request for the same key.
pub fn next_uses(trace: &Trace) -> Vec<u32> {
    let mut next = vec![NEVER; trace.keys.len()];
    // The trace is walked backwards, and this holds the position where each key was last seen.
    let mut latest = vec![NEVER; trace.distinct as usize];
    for (position, &key) in trace.keys.iter().enumerate().rev() {
        next[position] = std::mem::replace(&mut latest[key as usize], position as u32);
    }
    next
}

/// The number of hits that the optimal policy gets with room for `capacity` entries.
pub fn hits(next_uses: &[u32], capacity: u64) -> u64 {
    // Each cached entry is represented by the position of its next use. An entry that is never used
    // again would be the next one evicted, so it is left out.
    let mut entries = BTreeSet::new();
    let mut hits = 0;
    for (position, &next) in next_uses.iter().enumerate() {
        if entries.first() == Some(&(position as u32)) {
            entries.pop_first();
            hits += 1;
        } else if entries.len() as u64 == capacity {
            entries.pop_last();
        }
        if next != NEVER {
            entries.insert(next);
        }
    }
    hits
}
