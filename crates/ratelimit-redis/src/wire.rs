//! The bytes that go to the script and come back, as `lua/handle.lua` lays them out.

use std::sync::LazyLock;

use ratelimit::{Kind, Time};
use redis_link::Script;

use crate::Limit;

pub(crate) static SCRIPT: LazyLock<Script> = LazyLock::new(|| {
    Script::new(concat!(
        include_str!("lua/prelude.lua"),
        include_str!("lua/window.lua"),
        include_str!("lua/log.lua"),
        include_str!("lua/bucket.lua"),
        include_str!("lua/handle.lua"),
    ))
});

/// The algorithms that have a script, by their numbers in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scheme {
    FixedWindow = 1,
    SlidingCounter,
    SlidingLog,
    TokenBucket,
    LeakyBucket,
}

impl Scheme {
    pub(crate) fn of(kind: Kind) -> Option<Self> {
        match kind {
            Kind::FixedWindow => Some(Self::FixedWindow),
            Kind::SlidingCounter => Some(Self::SlidingCounter),
            Kind::SlidingLog => Some(Self::SlidingLog),
            Kind::TokenBucket => Some(Self::TokenBucket),
            Kind::LeakyBucket => Some(Self::LeakyBucket),
            Kind::SmoothBurst | Kind::WarmUp => None,
        }
    }

    pub(crate) fn is_bucket(self) -> bool {
        matches!(self, Self::TokenBucket | Self::LeakyBucket)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Action {
    Take,
    Refund,
}

/// The start of a payload. With no time, the server goes by its own.
pub(crate) fn header(action: Action, now: Option<Time>) -> Vec<u8> {
    let mut payload = Vec::with_capacity(64);
    payload.push(action as u8);
    payload.extend(now.map_or(-1.0, |now| (now.nanos() / 1_000) as f64).to_le_bytes());
    payload
}

pub(crate) fn write_request(payload: &mut Vec<u8>, limit: &Limit, cost: u64) {
    let (count, period) = (limit.quota.count(), limit.quota.period_nanos() / 1_000);
    let time_for = |tokens: u64| {
        let ticks = u128::from(tokens) * u128::from(period);
        [ticks / u128::from(count), ticks % u128::from(count)].map(|number| number as u64)
    };
    // One more than fits is refused like any greater cost, and stays in range.
    let amounts = match limit.scheme.is_bucket() {
        true => [time_for(cost.min(limit.quota.burst() + 1)), time_for(limit.quota.burst())],
        false => [[cost.min(count + 1), 0], [0, 0]],
    };
    payload.push(limit.scheme as u8);
    for number in [[count, period], amounts[0], amounts[1]].as_flattened() {
        payload.extend((*number as f64).to_le_bytes());
    }
}

/// What the script says about one key.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reply(pub(crate) [u8; Self::SIZE]);

impl Reply {
    pub(crate) const SIZE: usize = 41;

    pub(crate) fn fits(&self) -> bool {
        self.0[0] == 1
    }

    /// The server's time; the time that the decision went by; three figures of the key's state.
    pub(crate) fn numbers(&self) -> [u64; 5] {
        let (numbers, _) = self.0[1..].as_chunks();
        std::array::from_fn(|index| f64::from_le_bytes(numbers[index]) as u64)
    }
}
