//! Memory comes back by itself, and no one caller pays for all of it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use ratelimit::{Clock, Keyed, ManualClock, TokenBucket};
use spec_kit::{call, memory_stays_level, note, require};

use crate::spy::Spy;
use crate::support::{bucket, quota};
use crate::traced::Limiter;

/// Keys that have recovered are swept by ordinary calls, so one-off keys do not pile up for ever.
#[test]
fn one_off_keys_do_not_pile_up() {
    let limiter = Limiter::new("1/s");
    note("200,000 different keys, 10ms apart, so only about 100 are throttled at any time");
    limiter.traffic(0..200_000, 10);
    call("len()", || limiter.keyed.len()).satisfies("at most 20,000", |len| *len <= 20_000);
}

/// After a flood, calls on one key are enough to clear all the others away, wherever they are kept.
#[test]
fn any_traffic_clears_up_after_a_flood() {
    let limiter = Limiter::new("1/s");
    note("50,000 different keys at once, then 200,000 calls on one key, 10ms apart");
    limiter.traffic(0..50_000, 0);
    limiter.traffic(std::iter::repeat_n(0, 200_000), 10);
    call("len()", || limiter.keyed.len()).satisfies("at most 100", |len| *len <= 100);
}

/// The sweep goes in steps. A call that looks at every key stalls its caller, and all behind it.
#[test]
fn no_call_sweeps_everything() {
    let limiter = Watched::new("1/s");
    note(
        "50,000 different keys at once, a day of silence, and 200,000 calls on one key, 10ms apart",
    );
    let flood = (0..50_000).map(|key| (key, 0));
    let one_key = std::iter::repeat_n((0, 10), 200_000);
    for (key, millis) in flood.chain([(0, 86_400_000)]).chain(one_key) {
        let work = limiter.keys_handled(key, millis);
        require(work <= 10_000, "at most 10,000 keys looked at or removed in one call", work);
    }
}

/// Most calls look at only a few keys, however many there are. A whole shard may be swept now and
/// then, but not on every call.
#[test]
fn most_calls_look_at_few_keys() {
    let limiter = Watched::new("1/day");
    note("20,000 different keys at once, then 1,000 of them again, 1ms apart");
    limiter.limiter.traffic(0..20_000, 0);
    let costly_calls = (0..1_000).filter(|&key| limiter.keys_handled(key, 1) > 128).count();
    require(
        costly_calls < 500,
        "most calls look at no more than 128 keys",
        format_args!("{costly_calls} look at more"),
    );
}

/// The sweep gets past keys that are still throttled, and goes on when every request is refused.
#[test]
fn throttled_keys_do_not_block_the_sweep() {
    note("a token bucket of 1/h, burst 10, for each key");
    let limiter = Limiter::of(TokenBucket::new(bucket("1/h", 10)));
    note("3,000 keys use their whole burst");
    limiter.traffic((0..3_000).cycle().take(30_000), 0);
    for first in [10_000, 20_000] {
        note(
            "10,000 other keys make one request each; an hour passes; 200,000 calls on one key, 10ms apart",
        );
        limiter.traffic(first..first + 10_000, 0);
        limiter.clock.advance(Duration::from_hours(1));
        limiter.traffic(std::iter::repeat_n(0, 200_000), 10);
        call("len()", || limiter.keyed.len())
            .satisfies("about 3,000", |len| (3_000..=3_100).contains(len));
    }
}

/// Memory follows the keys, not the requests.
#[test]
fn memory_follows_the_keys() {
    for (traffic, quota, millis) in [("refused", "1/day", 1), ("never idle", "2/s", 500)] {
        memory_stays_level(
            &format!("one key, which is {traffic}"),
            Limiter::new(quota),
            |limiter, _| {
                limiter.traffic(0..1, millis);
                limiter.traffic(0..1, 0);
            },
        );
    }
}

/// When a flood of keys has been swept, the room that they took is given back, in every collection
/// that held them. Removing entries from a `HashMap` or a queue does not do that by itself.
#[test]
fn memory_comes_back_after_a_flood() {
    // Small keys show room that is kept for states, and large ones room that is kept for keys.
    require_memory_comes_back::<1>();
    require_memory_comes_back::<16>();
}

fn require_memory_comes_back<const WORDS: usize>() {
    spec_kit::clear_trace();
    note(format_args!("a token bucket of 1/min for each key of {} bytes", 4 * WORDS));
    let clock = ManualClock::new();
    let keyed = Keyed::with_clock(TokenBucket::new(quota("1/min")), Clock::from(&clock));
    note("50,000 different keys at once, then 200,000 calls on 1,000 of them, 10ms apart");
    let usage = allocation_counter::measure(|| {
        (0..50_000_u32).for_each(|key| _ = keyed.check(&[key; WORDS]));
        for key in (0..1_000).cycle().take(200_000) {
            clock.advance(Duration::from_millis(10));
            _ = keyed.check(&[key; WORDS]);
        }
    });
    require(
        usage.bytes_current < usage.bytes_max as i64 / 4,
        format_args!("under a quarter of the peak, which was {} bytes", usage.bytes_max),
        format_args!("{} bytes still held", usage.bytes_current),
    );
}

/// A limiter that counts how often it asks its algorithm about a key.
struct Watched {
    limiter: Limiter<Spy>,
    decisions: Arc<AtomicUsize>,
}

impl Watched {
    fn new(quota: &str) -> Self {
        let decisions = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&decisions);
        let spy = Spy::new(quota, move || _ = counter.fetch_add(1, Relaxed));
        Self { limiter: Limiter::of(spy), decisions }
    }

    /// Checks `key` after `millis`, and returns how many keys that call looked at or removed.
    fn keys_handled(&self, key: u32, millis: u64) -> usize {
        self.decisions.store(0, Relaxed);
        // `len` may have to visit every shard, so it is only read around a silence.
        let len = || if millis > 1_000 { self.limiter.keyed.len() } else { 0 };
        let before = len();
        self.limiter.traffic(key..key + 1, millis);
        self.decisions.load(Relaxed).max(before.saturating_sub(len()))
    }
}
