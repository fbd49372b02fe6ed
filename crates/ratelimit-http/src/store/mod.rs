//! Where the rules' counts are kept: in this process's memory, or in Redis.

mod memory;
#[cfg(feature = "redis")]
mod redis;

#[cfg(feature = "redis")]
use std::sync::Arc;

pub(crate) use self::memory::MemoryStore;
#[cfg(feature = "redis")]
pub(crate) use self::redis::RedisStore;
use crate::{Rules, RulesError};

/// The counts of one set of rules.
#[derive(Debug)]
pub(crate) enum Store {
    Memory(MemoryStore),
    #[cfg(feature = "redis")]
    Redis(Arc<RedisStore>),
}

impl Store {
    /// A store for the `new` rules, which takes over this store's counts for the `old` ones.
    ///
    /// `old_indices` gives, for each new rule, the index of the old rule that has the same name.
    #[cfg_attr(not(feature = "redis"), expect(unused_variables))]
    pub(crate) fn reloaded(
        &self,
        old: &Rules,
        new: &Rules,
        old_indices: &[Option<usize>],
    ) -> Result<Self, RulesError> {
        Ok(match self {
            Self::Memory(store) => Self::Memory(store.reloaded(new, old_indices)?),
            #[cfg(feature = "redis")]
            Self::Redis(store) => Self::Redis(Arc::new(store.reloaded(old, new, old_indices)?)),
        })
    }

    /// How many calls to Redis have failed.
    pub(crate) fn errors(&self) -> u64 {
        match self {
            Self::Memory(_) => 0,
            #[cfg(feature = "redis")]
            Self::Redis(store) => store.errors(),
        }
    }
}
