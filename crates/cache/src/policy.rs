//! The choice of victim.

use std::fmt;

use exact_cache::EvictionPolicy as _;
use lfu::Lfu;
use linked_slab::{LinkedSlab, Mark, Moves, Slot};

use crate::adaptive::Adaptive;
use crate::forecast::Forecast;

pub(crate) type List<K, V> = LinkedSlab<K, V, Mark>;

/// The eviction policy, which chooses the entry that a shard evicts when the cache is full. With one
/// shard, LRU and LFU are exact.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Policy {
    /// Balances recency against frequency to suit the workload, and resists scans and loops.
    #[default]
    Adaptive,
    /// Evicts the least recently used entry.
    Lru,
    /// Evicts the least frequently used entry, and breaks ties by recency. Frequencies never decrease.
    Lfu,
}

impl Policy {
    /// Every policy.
    pub const ALL: [Self; 3] = [Self::Adaptive, Self::Lru, Self::Lfu];
}

impl fmt::Display for Policy {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Adaptive => "adaptive",
            Self::Lru => "lru",
            Self::Lfu => "lfu",
        })
    }
}

/// A policy's state in one shard.
#[derive(Debug)]
pub(crate) enum Order {
    Adaptive(Adaptive),
    Lru,
    Lfu(Box<Lfu>),
}

impl Order {
    pub(crate) fn new(policy: Policy) -> Self {
        match policy {
            Policy::Adaptive => Self::Adaptive(Adaptive::default()),
            Policy::Lru => Self::Lru,
            Policy::Lfu => Self::Lfu(Box::default()),
        }
    }

    pub(crate) fn reset(&mut self) {
        match self {
            Self::Adaptive(adaptive) => *adaptive = Adaptive::default(),
            Self::Lru => {}
            Self::Lfu(lfu) => **lfu = Lfu::default(),
        }
    }

    /// Counts a use, and lends the value.
    #[inline(always)]
    pub(crate) fn touch<'a, K, V>(&mut self, list: &'a mut List<K, V>, slot: Slot) -> &'a mut V {
        match self {
            Self::Adaptive(adaptive) => adaptive.touch(list, slot),
            Self::Lru => list.move_to_front(slot),
            Self::Lfu(lfu) => apart(|| lfu.on_access(list, slot)),
        }
    }

    /// Starts to fetch what admitting a key will need, and guesses its victim.
    #[inline(always)]
    pub(crate) fn expect<K, V>(&self, list: &List<K, V>, hash: u64) -> Option<Slot> {
        match self {
            Self::Adaptive(adaptive) => Some(adaptive.expect(list, hash)),
            Self::Lru | Self::Lfu(_) => {
                list.back().inspect(|&victim| Forecast::of(list, victim).prefetch(list))
            }
        }
    }

    /// Gives its place to a new entry, which is at the front.
    #[inline(always)]
    pub(crate) fn admit<K, V>(&mut self, list: &mut List<K, V>, slot: Slot, hash: u64) {
        match self {
            Self::Adaptive(adaptive) => adaptive.admit(list, slot, hash),
            Self::Lru => {}
            Self::Lfu(lfu) => apart(|| lfu.on_insert(list, slot)),
        }
    }

    /// The entry that the caller is about to evict.
    #[inline(always)]
    pub(crate) fn victim<K, V>(&mut self, list: &mut List<K, V>) -> Option<Slot> {
        match self {
            Self::Adaptive(adaptive) => adaptive.victim(list),
            Self::Lru | Self::Lfu(_) => list.back(),
        }
    }

    /// Called just before an entry leaves.
    #[inline(always)]
    pub(crate) fn forget<K, V>(&mut self, list: &List<K, V>, slot: Slot) {
        match self {
            Self::Adaptive(adaptive) => adaptive.forget(list, slot),
            Self::Lru => {}
            Self::Lfu(lfu) => apart(|| lfu.on_remove(list, slot)),
        }
    }

    pub(crate) fn follow<K, V>(&mut self, list: &mut List<K, V>, moves: &Moves) {
        match self {
            Self::Adaptive(adaptive) => adaptive.follow(list, moves),
            Self::Lru => {}
            Self::Lfu(lfu) => lfu.on_relocate(list),
        }
    }
}

/// LFU's code is long, and inlined it would slow the other policies.
#[inline(never)]
fn apart<R>(work: impl FnOnce() -> R) -> R {
    work()
}
