//! The Lua script that makes decisions in Redis, and the algorithms that it implements.

use std::sync::LazyLock;

use ratelimit::Kind;
use redis_link::Script;

/// One script serves every algorithm, so that one call can check limits of different kinds.
pub(crate) static SCRIPT: LazyLock<Script> = LazyLock::new(|| {
    Script::new(concat!(
        include_str!("lua/prelude.lua"),
        include_str!("lua/window.lua"),
        include_str!("lua/log.lua"),
        include_str!("lua/bucket.lua"),
        include_str!("lua/handle.lua"),
    ))
});

/// The algorithms that the script implements, with the numbers that `lua/prelude.lua` gives them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ScriptKind {
    FixedWindow = 1,
    SlidingCounter,
    SlidingLog,
    TokenBucket,
    LeakyBucket,
}

impl ScriptKind {
    /// Returns `None` for an algorithm that the script does not implement.
    pub(crate) fn of(kind: Kind) -> Option<Self> {
        match kind {
            Kind::FixedWindow => Some(Self::FixedWindow),
            Kind::SlidingCounter => Some(Self::SlidingCounter),
            Kind::SlidingLog => Some(Self::SlidingLog),
            Kind::TokenBucket => Some(Self::TokenBucket),
            Kind::LeakyBucket => Some(Self::LeakyBucket),
            _ => None,
        }
    }

    pub(crate) fn is_bucket(self) -> bool {
        matches!(self, Self::TokenBucket | Self::LeakyBucket)
    }
}
