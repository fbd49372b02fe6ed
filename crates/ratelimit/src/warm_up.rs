//! Guava's `SmoothWarmingUp` rate limiter: it delays requests, and starts slowly after idle time.
//!
//! **The idea.** Idle time stores permits, and a stored permit takes *longer* to use than a fresh
//! one, because idle time means that caches downstream have gone cold. Let `s` be the steady
//! interval between permits, `f` the cold factor and `W` the warm-up period. The first `W / 2s`
//! stored permits (the threshold) take `s` each. Above the threshold the interval rises linearly, to
//! `f * s` at the maximum, which is `2W / (s + f * s)` permits higher. Idling for `W` stores the
//! maximum.
//!
//! **In integers.** Time is counted in the token bucket's ticks of `1 / count` nanoseconds. The
//! stored permits are kept as *coldness*, in a unit that makes each of these a whole number:
//!
//! | | coldness |
//! |---|---|
//! | a tick of idle time adds | `5 + f` |
//! | using a permit removes | `2 * (1 + f) * period` |
//! | the threshold | `(1 + f) * W * count` |
//! | the maximum | `(5 + f) * W * count` |
//!
//! The *surcharge* is the time that stored permits take beyond `s` each: the area of the triangle
//! under the rising line. It is the only value that is rounded, to nanoseconds. A request pays the
//! difference between the surcharges before and after it, so rounding errors do not accumulate.

use std::time::Duration;

use crate::{Algorithm, ConfigError, Decision, Quota, Time, TokenBucket};

const MAX_WARM_UP: Duration = Duration::from_hours(365 * 24);

/// Delays requests to a fraction of the quota's rate when cold, and speeds up to the full rate with
/// use. This is Guava's `SmoothWarmingUp`.
///
/// An allowed request must wait for its [`delay`](Decision::delay). A request is refused only if
/// paying for it would take until after [`Time::MAX`]. In its decisions, `limit` is the quota's
/// count, and `remaining` is always 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WarmUp {
    /// A token bucket at the full rate, used only to convert between times, permits and ticks.
    pub(crate) steady: TokenBucket,
    /// The length of the warm-up period, as a time since zero so that it converts to ticks.
    pub(crate) warm_up: Time,
    /// How many times slower than the full rate it is when completely cold.
    pub(crate) cold_factor: u32,
}

/// What a [`WarmUp`] remembers about one key.
#[derive(Debug, Clone, Copy)]
// A `u128` is aligned to 16 bytes, which would add 8 bytes of padding beside a `u64` key.
#[repr(Rust, packed(8))]
pub struct State {
    /// When the next request may go, in ticks.
    pub(crate) free_at: u128,
    /// The permits that are stored at `free_at`, in units of coldness.
    pub(crate) coldness: u128,
}

impl WarmUp {
    /// Creates the algorithm. It starts cold, at a third of the quota's rate, and reaches the full
    /// rate after `warm_up` of continuous use.
    ///
    /// # Errors
    /// If `warm_up` is zero or over a year.
    pub fn new(quota: Quota, warm_up: Duration) -> Result<Self, ConfigError> {
        let in_range = !warm_up.is_zero() && warm_up <= MAX_WARM_UP;
        ConfigError::check_range(in_range, "a warm-up", "above zero and at most a year")?;
        Ok(Self { steady: TokenBucket::new(quota), warm_up: Time::ZERO + warm_up, cold_factor: 3 })
    }

    /// Sets how many times slower it is when cold.
    ///
    /// # Errors
    /// If that is not from 1 to 100.
    pub fn with_cold_factor(self, cold_factor: u32) -> Result<Self, ConfigError> {
        ConfigError::check_range(
            (1..=100).contains(&cold_factor),
            "a cold factor",
            "from 1 to 100",
        )?;
        Ok(Self { cold_factor, ..self })
    }

    /// The coldness that one tick of idle time adds.
    #[inline]
    pub(crate) fn cooling_rate(&self) -> u128 {
        5 + u128::from(self.cold_factor)
    }

    /// The maximum coldness, which is reached after idling for the whole warm-up period.
    #[inline]
    pub(crate) fn coldest(&self) -> u128 {
        self.cooling_rate() * self.steady.ticks_at(self.warm_up)
    }

    /// The coldness that using `cost` permits removes.
    #[inline]
    pub(crate) fn warming(&self, cost: u64) -> u128 {
        self.steady.refill_ticks(cost).saturating_mul(2 * (1 + u128::from(self.cold_factor)))
    }

    /// The extra ticks, beyond the steady interval, that it takes to use all the permits which are
    /// stored at this coldness. Only those above the threshold take any extra.
    #[inline]
    pub(crate) fn surcharge(&self, coldness: u128) -> u128 {
        let factor = u128::from(self.cold_factor);
        let count = u128::from(self.steady.quota.count());
        let threshold = (1 + factor) * self.steady.ticks_at(self.warm_up);
        if coldness <= threshold {
            return 0;
        }
        // The distance above the threshold, scaled to be the warm-up's nanoseconds at the maximum.
        let excess = (coldness - threshold) / (4 * count);
        excess * excess * (factor - 1) / (u128::from(self.warm_up.nanos()) * (factor + 1)) * count
    }

    /// The state as of `now`, with any idle time added to its coldness.
    #[inline]
    pub(crate) fn cooled(&self, state: &State, now: Time) -> State {
        let idle = self.steady.ticks_at(now).saturating_sub(state.free_at);
        let coldness = idle.saturating_mul(self.cooling_rate()).saturating_add(state.coldness);
        State { free_at: state.free_at + idle, coldness: coldness.min(self.coldest()) }
    }

    /// The state after `cost` permits have been used.
    #[inline]
    fn spent(&self, state: State, cost: u64) -> State {
        let coldness = state.coldness.saturating_sub(self.warming(cost));
        let surcharge = self.surcharge(state.coldness) - self.surcharge(coldness);
        State { free_at: state.free_at + self.steady.refill_ticks(cost) + surcharge, coldness }
    }
}

impl Algorithm for WarmUp {
    type State = State;

    fn start(&self, _began: Time) -> State {
        State { free_at: 0, coldness: self.coldest() }
    }

    #[inline]
    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        let steady = &self.steady;
        let limit = steady.quota.count();
        let until = |ticks: u128| steady.ticks_to_nanos(ticks - steady.ticks_at(now));
        let until_cold = |state: State| {
            until(state.free_at + (self.coldest() - state.coldness).div_ceil(self.cooling_rate()))
        };
        let before = self.cooled(state, now);
        let after = self.spent(before, cost);
        if after.free_at > steady.ticks_at(Time::MAX) {
            return Decision::never(limit, 0, until_cold(before));
        }
        Decision::allow(limit, 0, until_cold(after)).after(until(before.free_at))
    }

    #[inline]
    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        *state = self.spent(self.cooled(state, now), cost);
    }
}
