//! Guava's `SmoothWarmingUp`: a pacer that starts slowly after idle time.
//!
//! **The idea.** Idle time stores permits, and here stored permits are dear: they stand for a cold
//! cache downstream. With `s` the steady interval, `f` the cold factor and `W` the warm-up, a stored
//! permit costs `s` up to a threshold of `W / 2s` of them, rising in a line to `f s` at the maximum,
//! which is `2W / (s + f s)` above the threshold. Idling for `W` stores the maximum.
//!
//! **In integers.** Stored permits are kept as *coldness*, in units that make each step whole:
//!
//! | | coldness |
//! |---|---|
//! | a tick of idle time adds | `5 + f` |
//! | a permit takes | `2 (1 + f) period` |
//! | the threshold | `(1 + f) W count` |
//! | the maximum | `(5 + f) W count` |
//!
//! Only the surcharge, an area under the line, is rounded, to nanoseconds. A request pays the
//! difference of two such areas, so the rounding does not add up.

use std::time::Duration;

use crate::{Algorithm, ConfigError, Decision, Quota, Time, TokenBucket};

const MAX_WARM_UP: Duration = Duration::from_hours(365 * 24);

/// Paces requests, from a fraction of the quota's rate when cold up to the full rate.
///
/// An allowed request must wait out its [`delay`](Decision::delay). Only a cost that would outlast
/// the clock is refused. `limit` is the quota's count, and `remaining` is always 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WarmUp {
    /// For its arithmetic in ticks.
    pub(crate) steady: TokenBucket,
    pub(crate) warm_up: Time,
    pub(crate) cold_factor: u32,
}

#[derive(Debug, Clone, Copy)]
#[repr(Rust, packed(8))]
pub struct State {
    /// When the next request may go, in ticks.
    pub(crate) free_at: u128,
    /// As of `free_at`.
    pub(crate) coldness: u128,
}

impl WarmUp {
    /// A pacer that starts cold, at a third of the rate, and reaches it after `warm_up` of full use.
    ///
    /// # Errors
    /// If `warm_up` is zero or over a year.
    pub fn new(quota: Quota, warm_up: Duration) -> Result<Self, ConfigError> {
        let in_range = !warm_up.is_zero() && warm_up <= MAX_WARM_UP;
        ConfigError::unless(in_range, "a warm-up", "above zero and at most a year")?;
        Ok(Self { steady: TokenBucket::new(quota), warm_up: Time::ZERO + warm_up, cold_factor: 3 })
    }

    /// Sets how many times slower it is when cold.
    ///
    /// # Errors
    /// If that is not from 1 to 100.
    pub fn with_cold_factor(self, cold_factor: u32) -> Result<Self, ConfigError> {
        ConfigError::unless((1..=100).contains(&cold_factor), "a cold factor", "from 1 to 100")?;
        Ok(Self { cold_factor, ..self })
    }

    #[inline]
    pub(crate) fn cooling_rate(&self) -> u128 {
        5 + u128::from(self.cold_factor)
    }

    #[inline]
    pub(crate) fn coldest(&self) -> u128 {
        self.cooling_rate() * self.steady.ticks(self.warm_up)
    }

    /// The coldness that `cost` permits take.
    #[inline]
    pub(crate) fn warming(&self, cost: u64) -> u128 {
        self.steady.tokens(cost).saturating_mul(2 * (1 + u128::from(self.cold_factor)))
    }

    /// The ticks that all permits above the threshold cost, beyond the steady interval.
    #[inline]
    pub(crate) fn surcharge(&self, coldness: u128) -> u128 {
        let (factor, count) = (u128::from(self.cold_factor), u128::from(self.steady.quota.count()));
        let threshold = (1 + factor) * self.steady.ticks(self.warm_up);
        if coldness <= threshold {
            return 0;
        }
        // From 0 at the threshold to W at the maximum.
        let along = (coldness - threshold) / (4 * count);
        along * along * (factor - 1) / (u128::from(self.warm_up.nanos()) * (factor + 1)) * count
    }

    /// The state as of `now`, with any idle time stored.
    #[inline]
    pub(crate) fn cooled(&self, state: &State, now: Time) -> State {
        let idle = self.steady.ticks(now).saturating_sub(state.free_at);
        let coldness = idle.saturating_mul(self.cooling_rate()).saturating_add(state.coldness);
        State { free_at: state.free_at + idle, coldness: coldness.min(self.coldest()) }
    }

    #[inline]
    fn spent(&self, state: State, cost: u64) -> State {
        let coldness = state.coldness.saturating_sub(self.warming(cost));
        let surcharge = self.surcharge(state.coldness) - self.surcharge(coldness);
        State { free_at: state.free_at + self.steady.tokens(cost) + surcharge, coldness }
    }
}

impl Algorithm for WarmUp {
    type State = State;

    fn start(&self, _began: Time) -> State {
        State { free_at: 0, coldness: self.coldest() }
    }

    #[inline]
    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        let (steady, limit) = (&self.steady, self.steady.quota.count());
        let until = |ticks: u128| steady.nanos(ticks - steady.ticks(now));
        let until_cold = |state: State| {
            until(state.free_at + (self.coldest() - state.coldness).div_ceil(self.cooling_rate()))
        };
        let before = self.cooled(state, now);
        let after = self.spent(before, cost);
        if after.free_at > steady.ticks(Time::MAX) {
            return Decision::never(limit, 0, until_cold(before));
        }
        Decision::allow(limit, 0, until_cold(after)).after(until(before.free_at))
    }

    #[inline]
    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        *state = self.spent(self.cooled(state, now), cost);
    }
}
