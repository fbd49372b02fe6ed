//! The keyed limiter's memory, its cap on keys, its hook, and calls whose times are out of order.

use std::sync::{Arc, Mutex};

use ratelimit::{Builder, Keyed, Kind, Limiter, ManualClock, Tiered, TokenBucket};

use crate::support::{at, bucket, letters, quota, secs};
use crate::{REFUSING, algorithm, keyed};

/// A token bucket limiter with a cap on keys, and the manual clock that it reads.
fn capped(max_keys: usize, text: &str) -> (Keyed<u64>, ManualClock) {
    let clock = ManualClock::new();
    (Builder::new(TokenBucket::new(quota(text))).clock(&clock).max_keys(max_keys).keyed(), clock)
}

/// Checks each key once, and counts how many were allowed.
fn admitted(limiter: &Keyed<u64>, keys: impl Iterator<Item = u64>) -> usize {
    keys.filter(|key| limiter.check(key).allowed).count()
}

#[test]
fn the_boundary_burst_of_each_algorithm() {
    for (text, [before, after], expected) in
        [("5/10s", [9.0, 10.0], [5, 10, 5, 5]), ("5/s", [0.9, 1.1], [6, 10, 5, 5])]
    {
        for (kind, expected) in REFUSING.into_iter().zip(expected) {
            let (limiter, clock) = keyed(kind, text);
            let five_at = |now| {
                clock.set(at(now));
                letters(5, || limiter.check("a"))
            };
            let answers = five_at(before) + &five_at(after);
            assert_eq!(answers.matches('Y').count(), expected, "{kind} at {text}");
        }
    }
}

#[test]
fn calls_that_reach_the_lock_out_of_order_keep_the_later_time() {
    let clock = ManualClock::new();
    let limiter = Limiter::with_clock(TokenBucket::new(bucket("1/s", 2)), &clock);
    let mut times = [10.0, 9.0, 10.0].into_iter();
    let answers = letters(3, || {
        clock.set(at(times.next().unwrap()));
        limiter.check()
    });
    assert_eq!(answers, "YYn");
    clock.set(at(9.0));
    assert_eq!(limiter.check().retry_after, Some(secs(2.0)));
}

#[test]
fn a_call_that_read_the_clock_before_a_sweep_gains_no_quota_from_it() {
    let (limiter, clock) = capped(10, "1/10s");
    assert!(limiter.check(&1).allowed);
    clock.set(at(10.0));
    _ = limiter.peek(&2, 0);
    assert!(limiter.is_empty());
    clock.set(at(0.0));
    assert!(limiter.check(&1).allowed);
    clock.set(at(10.0));
    assert!(!limiter.check(&1).allowed);
}

#[test]
fn available_tokens_include_a_fraction() {
    let clock = ManualClock::new();
    let limiter = Limiter::with_clock(TokenBucket::new(bucket("1/s", 5)), &clock);
    assert_eq!((limiter.available_tokens(), limiter.check_cost(5).remaining), (5.0, 0));
    clock.set(at(2.5));
    assert_eq!((letters(3, || limiter.check()), limiter.available_tokens()), ("YYn".into(), 0.5));
}

#[test]
fn only_a_charge_makes_a_state() {
    let (limiter, _) = keyed(Kind::TokenBucket, "2/s");
    assert_eq!(limiter.peek("a", 1).remaining, 1);
    assert!(limiter.check_cost("b", 3).can_never_fit());
    assert_eq!(limiter.check_cost("c", 0).remaining, 2);
    assert!(limiter.is_empty());
}

#[test]
fn a_known_key_allocates_nothing() {
    for kind in Kind::ALL {
        let (limiter, _) = keyed(*kind, "50/s");
        _ = limiter.check("client");
        let usage =
            allocation_counter::measure(|| (0..100).for_each(|_| _ = limiter.check("client")));
        assert_eq!(usage.count_total, 0, "{kind}");
    }
}

/// The sizes span one doubling of the tables. With far fewer keys, the random hash seed would decide
/// too much of which shards have doubled.
#[test]
fn a_key_takes_at_most_48_bytes_at_every_size() {
    let mut limiter = None;
    let mut bytes = 0;
    let mut keys = 0;
    for size in [57_000, 68_000, 80_000, 96_000, 114_000] {
        let usage = allocation_counter::measure(|| {
            admitted(&limiter.get_or_insert_with(|| capped(1 << 20, "1/s")).0, keys..size);
        });
        bytes += usage.bytes_current as u64;
        keys = size;
        assert!(bytes <= 48 * size, "{bytes} bytes for {size} keys");
    }
}

#[test]
fn memory_returns_by_itself_after_a_million_one_off_keys() {
    let (limiter, clock) = capped(900_000, "1/s");
    let usage = allocation_counter::measure(|| {
        admitted(&limiter, 0..1_000_000);
        assert_eq!(limiter.len(), 900_000);
        clock.advance(secs(3.0));
        admitted(&limiter, std::iter::repeat_n(0, 60_000));
    });
    assert_eq!(limiter.len(), 1);
    assert!(usage.bytes_current < 1_000, "{usage:?}");
}

#[test]
fn keys_that_recover_between_sweeps_do_not_pile_up() {
    let (limiter, clock) = capped(900_000, "1000/s");
    for first in (0..90_000).step_by(1_000) {
        clock.advance(secs(0.01));
        admitted(&limiter, first..first + 1_000);
    }
    assert!(limiter.len() < 10_000, "{}", limiter.len());
}

#[test]
fn every_algorithms_idle_keys_are_swept() {
    for kind in Kind::ALL {
        let (limiter, clock) = keyed(*kind, "2/s");
        (0..100).for_each(|key| _ = limiter.check(&key.to_string()));
        clock.advance(secs(10.0));
        (0..200).for_each(|_| _ = limiter.peek("other", 1));
        assert!(limiter.is_empty(), "{kind}");
    }
}

#[test]
fn a_flood_at_the_cap_frees_no_throttled_key_and_is_itself_limited() {
    let (limiter, _) = capped(2_000, "2/min");
    assert_eq!(letters(3, || limiter.check(&0)), "YYn");
    assert_eq!(admitted(&limiter, 1..2_000), 1_999);
    // New keys share 65,536 overflow buckets of two tokens each, so most are still allowed after
    // ten times as many keys as the cap.
    admitted(&limiter, 2_000..20_000);
    assert!(admitted(&limiter, 20_000..21_000) >= 900);
    assert!(admitted(&limiter, 21_000..300_000) <= 2 * 65_536);
    assert_eq!((limiter.len(), limiter.check(&0).allowed), (2_000, false));
}

#[test]
fn a_new_key_that_was_throttled_in_overflow_gains_nothing_from_free_room() {
    let (limiter, clock) = capped(1, "2/min");
    assert!(limiter.check(&1).allowed);
    clock.set(at(29.0));
    assert_eq!(letters(3, || limiter.check(&2)), "YYn");
    clock.set(at(59.0));
    assert_eq!(letters(2, || limiter.check(&2)), "Yn");
    assert_eq!((limiter.len(), limiter.peek(&2, 0).reset_after), (1, secs(60.0)));
}

#[test]
fn at_the_cap_recovered_keys_make_room() {
    let (limiter, clock) = capped(5_000, "1/100ms");
    admitted(&limiter, 0..5_000);
    clock.advance(secs(0.1));
    assert!(admitted(&limiter, 5_000..9_000) >= 3_990);
}

#[test]
fn tiers_give_each_key_its_own_quota() {
    let tier = |text| keyed(Kind::TokenBucket, text).0;
    let limiter = Tiered::new(tier("60/min")).tier(|key: &str| key == "paid", tier("600/min"));
    let allowed = |key| letters(700, || limiter.check(key)).matches('Y').count();
    assert_eq!((allowed("free"), allowed("paid")), (60, 600));
}

#[test]
fn the_hook_gets_each_final_decision_and_may_call_back() {
    let reported = Arc::new(Mutex::new(Vec::new()));
    let limiter = Arc::new_cyclic(|limiter: &std::sync::Weak<Keyed<String, _>>| {
        let limiter = limiter.clone();
        let reported = reported.clone();
        let builder = Builder::new(algorithm(Kind::TokenBucket, "1/s")).clock(&ManualClock::new());
        let hook = builder.on_decision(move |key, decision| {
            let left = limiter.upgrade().unwrap().peek("a", 0).remaining;
            reported.lock().unwrap().push(format!("{key:?} {} {left}", decision.allowed));
        });
        hook.keyed()
    });
    assert_eq!(letters(2, || limiter.check("a")), "Yn");
    assert!(limiter.wait("a", 1, secs(5.0)).allowed);
    assert_eq!(*reported.lock().unwrap(), ["\"a\" true 0", "\"a\" false 0", "\"a\" true 0"]);
}
