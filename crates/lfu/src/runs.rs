//! The runs of equal frequency in the cache's list, themselves in a linked list.

use std::ops::{Index, IndexMut};

/// Which run an entry is in. The default is the sentinel, below the lowest run and above the highest.
pub(crate) use linked_slab::Mark as RunId;
use linked_slab::Slot;

pub(crate) const SENTINEL: RunId = RunId(0);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Run {
    /// 0 in the sentinel, so that a new entry is one use above it.
    pub(crate) frequency: u64,
    /// `None` in the sentinel, whose place is the back of the list.
    pub(crate) newest: Option<Slot>,
    pub(crate) len: u32,
    pub(crate) lower: RunId,
    pub(crate) higher: RunId,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Runs {
    runs: Vec<Run>,
    free: Vec<RunId>,
}

impl Runs {
    /// Only the sentinel. The default has not even that, and so allocates nothing.
    pub(crate) fn new() -> Self {
        let sentinel =
            Run { frequency: 0, newest: None, len: 0, lower: SENTINEL, higher: SENTINEL };
        Self { runs: vec![sentinel], free: Vec::new() }
    }

    /// Adds an empty run just above `lower`.
    pub(crate) fn insert_above(&mut self, lower: RunId, frequency: u64) -> RunId {
        let higher = self[lower].higher;
        let run = Run { frequency, newest: None, len: 0, lower, higher };
        let id = self.free.pop().unwrap_or_else(|| {
            self.runs.push(run);
            RunId(self.runs.len() as u32 - 1)
        });
        self[id] = run;
        self[lower].higher = id;
        self[higher].lower = id;
        id
    }

    pub(crate) fn remove(&mut self, id: RunId) {
        let Run { lower, higher, .. } = self[id];
        self[lower].higher = higher;
        self[higher].lower = lower;
        self.free.push(id);
    }
}

impl Index<RunId> for Runs {
    type Output = Run;

    #[inline]
    fn index(&self, id: RunId) -> &Run {
        &self.runs[id.0 as usize]
    }
}

impl IndexMut<RunId> for Runs {
    #[inline]
    fn index_mut(&mut self, id: RunId) -> &mut Run {
        &mut self.runs[id.0 as usize]
    }
}
