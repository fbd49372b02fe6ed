//! Belady's optimum: evict the entry whose next use is furthest off. Every miss is stored.

use std::collections::BTreeSet;

use crate::trace::Trace;

const NEVER: u32 = u32::MAX;

/// For each request, the position of the next for its key.
pub fn next_uses(trace: &Trace) -> Vec<u32> {
    let (mut next, mut latest) =
        (vec![NEVER; trace.keys.len()], vec![NEVER; trace.distinct as usize]);
    for (position, &key) in trace.keys.iter().enumerate().rev() {
        next[position] = std::mem::replace(&mut latest[key as usize], position as u32);
    }
    next
}

pub fn hits(next_uses: &[u32], capacity: u64) -> u64 {
    // An entry is known by its next use. One that has none goes first, so it need not be kept at all.
    let (mut entries, mut hits) = (BTreeSet::new(), 0);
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
