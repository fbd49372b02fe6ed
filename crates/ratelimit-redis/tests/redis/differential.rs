//! Differential tests: on random quotas and requests, the Lua script must give exactly the decisions
//! of the Rust algorithm.

use std::cell::Cell;
use std::thread;
use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use ratelimit::{Algorithm, AnyAlgorithm, Quota, Time};
use ratelimit_redis::{Kind, Limit, Outcome};
use test_servers::Redis;

use crate::{Gateway, KINDS, MIDNIGHT};

/// In microseconds.
const TEN_YEARS: u64 = 10 * 365 * 86_400 * 1_000_000;
const MAX_COUNT: u64 = 1_000_000_000_000_000;

/// How the clock moves before a request.
#[derive(Debug, Clone, Copy)]
enum Wait {
    Micros(u64),
    PercentOfPeriod(u64),
    /// It steps back by this many microseconds.
    Back(u64),
    /// Until the last refusal's retry time, or this many microseconds short of it.
    Retry(u64),
}

/// The cost of a request.
#[derive(Debug, Clone, Copy)]
enum Cost {
    Exactly(u64),
    PercentOfLimit(u64),
    SameAgain,
}

/// A number from 1 to `max`, with small orders of magnitude as likely as large ones.
fn up_to(max: u64) -> impl Strategy<Value = u64> {
    (1..=max, 0..50_u32).prop_map(|(number, shift)| (number >> shift).max(1))
}

fn quotas() -> impl Strategy<Value = Quota> {
    let count = || prop_oneof![1..40_u64, up_to(MAX_COUNT), Just(MAX_COUNT)];
    let period = prop_oneof![up_to(TEN_YEARS), Just(30 * 86_400_000_000), Just(TEN_YEARS)];
    (count(), period, prop::option::of(count())).prop_map(|(count, period, burst)| {
        let largest = u128::from(TEN_YEARS) * u128::from(count) / u128::from(period);
        let burst = u128::from(burst.unwrap_or(count)).min(largest) as u64;
        Quota::new(count, Duration::from_micros(period)).unwrap().with_burst(burst).unwrap()
    })
}

fn steps() -> impl Strategy<Value = Vec<(Wait, Cost)>> {
    let wait = prop_oneof![
        4 => (0..3_u64).prop_map(Wait::Micros),
        3 => (0..20_u64).prop_map(Wait::PercentOfPeriod),
        1 => (20..250_u64).prop_map(Wait::PercentOfPeriod),
        1 => up_to(5_000_000).prop_map(Wait::Back),
        3 => (0..2_u64).prop_map(Wait::Retry),
    ];
    let cost = prop_oneof![
        4 => (0..4_u64).prop_map(Cost::Exactly),
        4 => (0..110_u64).prop_map(Cost::PercentOfLimit),
        6 => Just(Cost::SameAgain),
        1 => Just(Cost::Exactly(u64::MAX)),
    ];
    vec((wait, cost), 1..60)
}

/// Runs the same requests through the script and the Rust algorithm, and compares every decision.
fn compare(url: String, kind: Kind) {
    let (gateway, clock) = Gateway::with_manual_clock(url);
    let cases = Cell::new(0);
    let check = |(quota, steps): (Quota, Vec<(Wait, Cost)>)| {
        let client = format!("client {}", cases.replace(cases.get() + 1));
        let model = AnyAlgorithm::new(kind, quota).unwrap();
        let mut state = model.start(Time::ZERO);
        let mut charged_at = Time::ZERO;
        let mut micros = MIDNIGHT.nanos() / 1_000;
        let mut cost = 1;
        let mut retry = 0;
        for (wait, next_cost) in steps {
            micros = match wait {
                Wait::Micros(more) => micros + more,
                Wait::PercentOfPeriod(share) => micros + quota.period_nanos() / 1_000 * share / 100,
                Wait::Back(less) => micros - less,
                Wait::Retry(short) => micros + u64::saturating_sub(retry, short),
            }
            .min(MIDNIGHT.nanos() / 1_000 + 15 * TEN_YEARS);
            let now = Time::from_nanos(micros * 1_000);
            cost = match next_cost {
                Cost::Exactly(cost) => cost,
                Cost::PercentOfLimit(share) => model.decide(&state, now, 0).limit * share / 100,
                Cost::SameAgain => cost,
            };
            // After the clock steps back, the script decides at the time of the last charge, as `Keyed` does.
            let mut expected = model.decide(&state, now.max(charged_at), cost);
            expected.retry_after = expected.retry_after.map(|wait| wait + charged_at.since(now));
            if expected.allowed && cost > 0 {
                charged_at = now.max(charged_at);
                model.charge(&mut state, charged_at, cost);
            }
            retry = expected.retry_after.unwrap_or_default().as_nanos().div_ceil(1_000) as u64;
            clock.set(now);
            // A new `Limit` has no cached refusals, so every check reaches the script.
            let limit = Limit::new("rule", kind, quota).unwrap();
            prop_assert_eq!(gateway.check(&limit, &client, cost), Outcome::Decided(expected));
        }
        Ok(())
    };
    let config = Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    };
    TestRunner::new(config)
        .run(&(quotas(), steps()), check)
        .unwrap_or_else(|it| panic!("{kind}: {it}"));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn each_script_equals_its_algorithm() {
    let redis = Redis::start();
    thread::scope(|scope| {
        for kind in KINDS {
            let url = redis.url();
            scope.spawn(move || compare(url, kind));
        }
    });
    let keyspace: String = redis.ask("INFO keyspace");
    let keys: u64 = redis.ask("DBSIZE");
    assert!(keys > 1_000 && keyspace.contains(&format!("expires={keys},")), "{keyspace}");
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_sliding_counter_tells_apart_products_that_round_alike() {
    let redis = Redis::start();
    let (gateway, clock) = Gateway::with_manual_clock(redis.url());
    // One microsecond into the next window, the script compares previous * (n - 1) with room * n.
    // For "under" the first is smaller by 1, and for "over" it is larger by 1. The products are
    // near 2^72, so as doubles they are equal.
    let n = 86_400_000_000;
    let quota = Quota::new(n + 5, Duration::from_micros(n)).unwrap();
    let limit = Limit::new("rule", Kind::SlidingCounter, quota).unwrap();
    for (client, previous, room) in [("under", n + 1, 5), ("over", n - 1, 6)] {
        clock.set(MIDNIGHT);
        assert!(gateway.check(&limit, client, previous).allowed());
        clock.advance(Duration::from_micros(n + 1));
        assert!(
            matches!(gateway.check(&limit, client, room + 1), Outcome::Decided(it) if !it.allowed)
        );
        assert!(matches!(gateway.check(&limit, client, room), Outcome::Decided(it) if it.allowed));
    }
}
