//! A token bucket with lazy refill.
//!
//! No timer adds the tokens. The state is a balance of tokens and the time at which it was last
//! updated, and each request first adds what has been earned since then.
//!
//! One nanosecond earns `count / period` tokens, which is seldom a whole number. So the balance is
//! kept in *units* of `1 / period` tokens: a token is `period` units, and one nanosecond earns
//! exactly `count` units. Here `period` is the quota's period in nanoseconds.
//!
//! GCRA, the generic cell rate algorithm, makes the same decisions from one number in place of two:
//! the time at which the bucket will be full again. The `ratelimit` crate ships that form.

use crate::{Algorithm, Decision, Quota, Time};

/// Holds up to `quota.burst()` tokens, and gains `quota.count()` of them in each period, smoothly.
/// A request takes its cost in tokens, or is refused.
#[derive(Debug, Clone, Copy)]
pub struct TokenBucket {
    quota: Quota,
}

/// What is remembered about one key.
#[derive(Debug, Clone, Copy)]
pub struct State {
    /// What the bucket held at `updated_at`, in units.
    balance: u128,
    updated_at: Time,
}

impl TokenBucket {
    /// A bucket that starts full.
    pub fn new(quota: Quota) -> Self {
        Self { quota }
    }

    /// Converts whole tokens to units.
    fn units(&self, tokens: u64) -> u128 {
        u128::from(tokens) * u128::from(self.quota.period_nanos())
    }

    /// Converts units to whole tokens, rounding down.
    fn whole_tokens(&self, units: u128) -> u64 {
        (units / self.units(1)) as u64
    }

    /// The balance of a full bucket, in units.
    fn capacity(&self) -> u128 {
        self.units(self.quota.burst())
    }

    /// The nanoseconds that it takes to earn `units`. It rounds up, so that a client which waits
    /// exactly as long as it was told is not refused again.
    fn nanos_to_earn(&self, units: u128) -> u128 {
        units.div_ceil(self.quota.count().into())
    }

    /// The state as of `now`. If the clock has stepped back, nothing is earned and the stored time
    /// stays, so that no stretch of time earns tokens twice.
    fn refilled(&self, state: &State, now: Time) -> State {
        let elapsed = now.since(state.updated_at).as_nanos();
        let earned = elapsed * u128::from(self.quota.count());
        State {
            balance: (state.balance + earned).min(self.capacity()),
            updated_at: state.updated_at.max(now),
        }
    }
}

impl Algorithm for TokenBucket {
    type State = State;

    fn start(&self, began: Time) -> State {
        State { balance: self.capacity(), updated_at: began }
    }

    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        let burst = self.quota.burst();
        let balance = self.refilled(state, now).balance;
        let needed = self.units(cost);
        let until_full = |balance: u128| self.nanos_to_earn(self.capacity() - balance);
        if cost > burst {
            Decision::never(burst, self.whole_tokens(balance), until_full(balance))
        } else if needed > balance {
            let retry = self.nanos_to_earn(needed - balance);
            Decision::refuse(burst, self.whole_tokens(balance), until_full(balance), retry)
        } else {
            let left = balance - needed;
            Decision::allow(burst, self.whole_tokens(left), until_full(left))
        }
    }

    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        *state = self.refilled(state, now);
        state.balance -= self.units(cost);
    }
}
