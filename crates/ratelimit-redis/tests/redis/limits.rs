//! Stored keys, changes of quota, several limits at once, and cached refusals.

use std::thread;
use std::time::Duration;

use ratelimit_redis::{Kind, Limit, LimitError, Quota};
use test_servers::{Cluster, Redis};

use crate::{Gateway, KINDS, LONG_DEADLINE, limit, pattern};

#[test]
fn a_limit_that_would_not_be_exact_is_an_error() {
    let error = |kind, quota: Quota| Limit::new("rule", kind, quota).unwrap_err();
    let quota = |text: &str| text.parse::<Quota>().unwrap();
    assert_eq!(error(Kind::WarmUp, quota("1/s")), LimitError::Algorithm(Kind::WarmUp));
    assert_eq!(error(Kind::FixedWindow, quota("1000000000000001/s")), LimitError::Count);
    assert_eq!(error(Kind::FixedWindow, quota("1/1500ns")), LimitError::Period);
    assert_eq!(error(Kind::SlidingLog, quota("1/11y")), LimitError::Period);
    assert_eq!(error(Kind::TokenBucket, quota("1/y").with_burst(11).unwrap()), LimitError::Refill);
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_key_hides_its_client_and_expires_once_it_has_recovered() {
    let redis = Redis::start();
    let gateway = Gateway::new(redis.url(), LONG_DEADLINE);
    let server_millis = || {
        let (seconds, micros): (u128, u128) = redis.ask("TIME");
        seconds * 1_000 + micros / 1_000
    };
    // This runs on the server's real clock, so choose a window that will not end during the test.
    let today = server_millis() / 86_400_000;
    let days = (365..).find(|days| (today + 1) % days != 0).unwrap();
    for kind in KINDS {
        let limit = limit("login", kind, &format!("7/{days}d"));
        let key = format!("groundwork:rl1:{{ba7816bf8f01cfea414140de5dae2223}}:{kind}:login");
        for _ in 0..7 {
            let before = server_millis();
            let reset = gateway.check(&limit, "abc", 1).decision().unwrap().reset_after.as_millis();
            let expiry: u128 = redis.ask(&format!("PEXPIRETIME {key}"));
            let latest = server_millis() + 2 * reset + 3;
            assert!((before + reset..=latest).contains(&expiry), "{kind}");
        }
    }
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn stored_values_of_the_first_layout_are_read() {
    let redis = Redis::start();
    let (gateway, clock) = Gateway::with_manual_clock(redis.url());
    let now = clock.now().nanos() / 1_000;
    for (kind, command, numbers) in [
        (Kind::FixedWindow, "SET", format!("'<ddddd',{now},{now},3,0,60e6")),
        (Kind::SlidingCounter, "SET", format!("'<ddddd',{now},{now},1,2,60e6")),
        (Kind::SlidingLog, "RPUSH", format!("'<dddd',{now},3,3,60e6")),
        (Kind::TokenBucket, "SET", format!("'<dddddd',{now},{now}+18e6,0,10,60e6,0")),
        (Kind::LeakyBucket, "SET", format!("'<dddddd',{now},{now}+18e6,0,10,60e6,0")),
    ] {
        let key = format!("groundwork:rl1:{{ba7816bf8f01cfea414140de5dae2223}}:{kind}:login");
        redis.ask::<()>(&format!(
            "EVAL redis.call('{command}',KEYS[1],struct.pack({numbers})) 1 {key}"
        ));
        assert_eq!(gateway.remaining(&limit("login", kind, "10/min"), "abc"), 7, "{kind}");
    }
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_changed_quota_holds_at_once_and_use_carries_over() {
    let redis = Redis::start();
    let (gateway, clock) = Gateway::with_manual_clock(redis.url());
    for kind in KINDS {
        let calls = |quota, count| {
            let limit = limit("rule", kind, quota);
            pattern(count, || gateway.check(&limit, "client", 1).allowed())
        };
        assert_eq!(calls("3/min", 4), "YYYn", "{kind}");
        assert_eq!(calls("5/min", 3), "YYn", "{kind}");
        assert_eq!(calls("2/min", 1), "n", "{kind}");
        assert_eq!(calls("2/h", 1), "n", "{kind}");
        let key = redis.ask::<Vec<String>>(&format!("KEYS *:{kind}:*")).remove(0);
        assert!(redis.ask::<u64>(&format!("TTL {key}")) > 86_400 + 3_000, "{kind}");
        clock.advance(Duration::from_secs(2));
        assert_eq!(calls("2/s", 3), "YYn", "{kind}");
        clock.advance(Duration::from_secs(86_400 - 2));
    }
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn gateways_that_disagree_about_the_window_still_hold_a_limit() {
    let redis = Redis::start();
    let (gateway, clock) = Gateway::with_manual_clock(redis.url());
    clock.advance(Duration::from_secs(25));
    for kind in KINDS {
        let both = [limit("rule", kind, "4/min"), limit("rule", kind, "4/10s")];
        let mut alternating = both.iter().cycle();
        let calls =
            pattern(8, || gateway.check(alternating.next().unwrap(), "client", 1).allowed());
        assert_eq!(calls, "YYYYnnnn", "{kind}");
    }
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn several_limits_are_charged_all_or_nothing() {
    let single = Redis::start();
    let cluster = Cluster::start(2);
    for (url, kind) in
        [single.url(), cluster.url()].iter().flat_map(|url| KINDS.map(|it| (url, it)))
    {
        let (gateway, _clock) = Gateway::with_manual_clock(url.clone());
        for route_client in ["ada", "everyone"] {
            let group = limit(&format!("group of {route_client}"), kind, "10/min");
            let calls = pattern(5, || {
                let route = limit("route", kind, "3/min");
                gateway.allows_all(&[(&group, b"ada"), (&route, route_client.as_bytes())])
            });
            assert_eq!((&calls[..], gateway.remaining(&group, "ada")), ("YYYnn", 7), "{kind}");
        }
        assert_eq!(gateway.limiter.store_errors(), 0);
    }

    // Refunds must also be exact when they overlap other callers' charges.
    let (gateway, _clock) = Gateway::with_manual_clock(cluster.url());
    for kind in [Kind::FixedWindow, Kind::SlidingCounter, Kind::SlidingLog, Kind::TokenBucket] {
        let own = limit("own", kind, "1000/min");
        let both =
            || gateway.allows_all(&[(&own, b"ada"), (&limit("all", kind, "20/min"), b"all")]);
        let admitted: usize = thread::scope(|scope| {
            let threads = [(); 8].map(|()| scope.spawn(|| pattern(20, both).matches('Y').count()));
            threads.into_iter().map(|thread| thread.join().unwrap()).sum()
        });
        assert_eq!((admitted, gateway.remaining(&own, "ada")), (20, 980), "{kind}");
    }
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_throttled_client_is_refused_from_the_cache_until_its_retry_time_or_for_a_second() {
    let redis = Redis::start();
    let (gateway, clock) = Gateway::with_manual_clock(redis.url());
    let slow = limit("slow", Kind::TokenBucket, "3/min");
    // Returns whether the request was allowed, and whether it reached Redis.
    let ask = |limit, cost| {
        let before = redis.calls_of("evalsha");
        (gateway.check(limit, "client", cost).allowed(), redis.calls_of("evalsha") > before)
    };
    assert_eq!([ask(&slow, 2), ask(&slow, 2)], [(true, true), (false, true)]);
    assert_eq!([ask(&slow, 2), ask(&slow, 3)], [(false, false); 2]);
    clock.advance(Duration::from_millis(999));
    let wait = gateway.check(&slow, "client", 2).decision().unwrap().retry_after;
    assert_eq!((wait, ask(&slow, 2)), (Some(Duration::from_millis(19_001)), (false, false)));
    clock.advance(Duration::from_millis(1));
    assert_eq!([ask(&slow, 2), ask(&slow, 1)], [(false, true), (true, true)]);

    let fast = limit("fast", Kind::TokenBucket, "1/10ms");
    assert_eq!([ask(&fast, 1), ask(&fast, 1)], [(true, true), (false, true)]);
    clock.advance(Duration::from_millis(10));
    assert_eq!(ask(&fast, 1), (true, true));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn clients_spread_evenly_over_six_shards() {
    let cluster = Cluster::start(6);
    let (gateway, _clock) = Gateway::with_manual_clock(cluster.url());
    let rule = limit("{rule}", Kind::TokenBucket, "1/h");
    // If the client's name were not hashed, these braces would put every key in one slot or void the tag.
    (0..3_000).for_each(|id| assert!(gateway.check(&rule, &format!("}}{{}}{id}"), 1).allowed()));
    let sizes: Vec<u64> = cluster.nodes.iter().map(|node| node.ask("DBSIZE")).collect();
    // The tags are the same in every run. 82 is four standard deviations of a uniform spread.
    assert!(sizes.iter().all(|size| size.abs_diff(500) < 82), "{sizes:?}");
    assert_eq!(sizes.iter().sum::<u64>(), 3_000);
}
