//! Keeping the shards' sizes in step with their needs.
//!
//! In one LRU, every entry that is not used lasts equally long. Shards come near to that if they all
//! turn over at the same speed. So one that has evicted well over its part takes its room from those
//! that have evicted least, and grows until it no longer has to.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A shard has turned over once it has evicted its own weight. It reports each eighth of that.
const STEPS_A_TURN: f32 = 8.0;
/// In steps. Chance alone seldom puts a shard this far ahead.
const MAX_LEAD: u64 = 2;
/// In steps. Or a shard that had long been left in peace would be robbed of everything.
const MAX_LAG: u64 = 2;

/// The steps of all shards together. It only chooses whom to evict from, so it is std's atomic,
/// which adds no schedules to a model check.
#[derive(Debug)]
pub(crate) struct Pace {
    steps: AtomicU64,
    shards: u64,
}

/// The weight that a shard has evicted since its last step.
#[derive(Debug, Default)]
pub(crate) struct Progress(f32);

impl Progress {
    /// Counts an eviction from a shard of `whole` weight, and gives the steps that it completes.
    #[inline]
    pub(crate) fn add(&mut self, evicted: u64, whole: u64) -> u64 {
        self.0 += evicted as f32;
        let step = whole as f32 / STEPS_A_TURN;
        if self.0 < step {
            return 0;
        }
        let steps = (self.0 / step).min(STEPS_A_TURN);
        self.0 %= step;
        steps as u64
    }
}

impl Pace {
    pub(crate) fn new(shards: usize) -> Self {
        Self { steps: AtomicU64::new(0), shards: shards as u64 }
    }

    #[inline]
    pub(crate) fn advance(&self, own_steps: &mut u64, more: u64) {
        if more > 0 {
            *own_steps += more;
            self.steps.fetch_add(more, Relaxed);
        }
    }

    #[inline]
    pub(crate) fn is_ahead(&self, own_steps: u64) -> bool {
        own_steps.saturating_sub(MAX_LEAD) * self.shards > self.steps.load(Relaxed)
    }

    /// Whether it is this shard's turn to give room. One with nothing to give is moved on.
    pub(crate) fn is_due(&self, own_steps: &mut u64, is_empty: bool) -> bool {
        let mean = self.steps.load(Relaxed) / self.shards;
        let least = if is_empty { mean + 1 } else { mean.saturating_sub(MAX_LAG) };
        self.advance(own_steps, least.saturating_sub(*own_steps));
        *own_steps <= mean
    }
}
