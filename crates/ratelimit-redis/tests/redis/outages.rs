//! What happens to limits when Redis fails under load.

use std::num::NonZeroU64;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use ratelimit_redis::{Kind, Limit, OnStoreError, Outcome};
use test_servers::{Cluster, Redis, Relay, eventually};

use crate::{Gateway, LONG_DEADLINE, limit, pattern};

const LIMIT: u64 = 100;
const GATEWAYS: u64 = 4;

/// Threads that keep checking one client's limits, and the counts of what they were told.
struct Load {
    gateway: Gateway,
    /// A limit of [`LIMIT`] for each `OnStoreError`: local, allow and deny.
    tight: [Limit; 3],
    /// A limit that is never reached, so its count in Redis shows how many calls ran.
    huge: Limit,
    /// The requests that Redis admitted, for each tight limit.
    shared: [AtomicU64; 3],
    /// The requests that the in-process counts admitted.
    local: AtomicU64,
    failed_open: AtomicU64,
    failed_closed: AtomicU64,
    /// The checks of the huge limit that Redis confirmed.
    counted: AtomicU64,
    /// The checks of the huge limit that failed, and may or may not have been charged.
    unconfirmed: AtomicU64,
}

impl Load {
    /// Starts the load, injects `fault`, and stops the load once Redis is deciding again.
    fn run(url: String, deadline: Duration, fault: impl FnOnce(&Self)) -> Self {
        let tight = [OnStoreError::Local, OnStoreError::Allow, OnStoreError::Deny].map(|policy| {
            let limit = limit(&format!("{policy:?}"), Kind::TokenBucket, "100/y");
            limit.on_store_error(policy).gateways(NonZeroU64::new(GATEWAYS).unwrap())
        });
        let load = Self {
            gateway: Gateway::new(url, deadline),
            tight,
            huge: limit("huge", Kind::SlidingLog, "1000000000/d")
                .on_store_error(OnStoreError::Deny),
            shared: Default::default(),
            local: 0.into(),
            failed_open: 0.into(),
            failed_closed: 0.into(),
            counted: 0.into(),
            unconfirmed: 0.into(),
        };
        let done = AtomicBool::new(false);
        thread::scope(|scope| {
            let _stop = Stop(&done);
            (0..4).for_each(|_| {
                _ = scope.spawn(|| {
                    while !done.load(SeqCst) {
                        load.ask();
                    }
                });
            });
            load.wait_for_calls(20);
            fault(&load);
            load.wait_for_calls(2 * LIMIT);
        });
        load
    }

    fn ask(&self) {
        for (index, limit) in self.tight.iter().enumerate() {
            let counter = match (index, self.gateway.check(limit, "client", 1)) {
                (_, Outcome::Decided(it)) | (0, Outcome::DecidedLocally(it)) if !it.allowed => {
                    continue;
                }
                (_, Outcome::Decided(_)) => &self.shared[index],
                (0, Outcome::DecidedLocally(_)) => &self.local,
                (1, Outcome::FailedOpen) => &self.failed_open,
                (2, Outcome::FailedClosed) => &self.failed_closed,
                other => panic!("a limit did not follow its policy: {other:?}"),
            };
            counter.fetch_add(1, SeqCst);
        }
        let allowed = self.gateway.check(&self.huge, "client", 1).allowed();
        (if allowed { &self.counted } else { &self.unconfirmed }).fetch_add(1, SeqCst);
        thread::sleep(Duration::from_millis(1));
    }

    /// Waits until Redis has confirmed this many more checks of the huge limit.
    fn wait_for_calls(&self, calls: u64) {
        let goal = self.counted.load(SeqCst) + calls;
        eventually("Redis decides", || self.counted.load(SeqCst) >= goal);
    }

    fn wait_for_every_policy(&self) {
        eventually("each policy has acted", || {
            self.local.load(SeqCst) >= LIMIT / GATEWAYS
                && self.failed_open.load(SeqCst) > LIMIT
                && self.failed_closed.load(SeqCst) > LIMIT
        });
    }

    /// Redis may admit the limit once more for each time that it lost its counts. The in-process
    /// counts must have admitted exactly this gateway's share.
    fn assert_bounded(&self, losses: u64) {
        assert!(self.shared.iter().all(|count| count.load(SeqCst) <= LIMIT * (1 + losses)));
        assert_eq!(self.local.load(SeqCst), LIMIT / GATEWAYS);
    }

    /// Reads the count through a new gateway, because the load's own may have a short deadline.
    fn assert_nothing_counted_twice(&self, url: String) {
        let used = 1_000_000_000 - Gateway::new(url, LONG_DEADLINE).remaining(&self.huge, "client");
        let counted = self.counted.load(SeqCst);
        let unconfirmed = self.unconfirmed.load(SeqCst);
        assert!(
            (counted..=counted + unconfirmed).contains(&used),
            "{used} {counted} {unconfirmed}"
        );
    }

    fn assert_unaffected(&self, url: String) {
        assert_eq!(self.gateway.limiter.store_errors(), 0);
        assert_eq!(self.shared.each_ref().map(|count| count.load(SeqCst)), [LIMIT; 3]);
        self.assert_nothing_counted_twice(url);
    }
}

/// Stops the load's threads when it is dropped, even if the test has panicked.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}

fn slot_of_client(cluster: &Cluster) -> u16 {
    let key = cluster.nodes.iter().find_map(|node| node.ask::<Option<String>>("RANDOMKEY"));
    cluster.nodes[0].ask(&format!("CLUSTER KEYSLOT {}", key.unwrap()))
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_script_flush_goes_unnoticed() {
    let redis = Redis::start();
    let flush_often = |load: &Load| {
        for _ in 0..10 {
            redis.ask::<()>("SCRIPT FLUSH");
            load.wait_for_calls(10);
        }
    };
    Load::run(redis.url(), LONG_DEADLINE, flush_often).assert_unaffected(redis.url());
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_slot_migration_goes_unnoticed() {
    let cluster = Cluster::start(2);
    let load = Load::run(cluster.url(), LONG_DEADLINE, |load| {
        let slot = slot_of_client(&cluster);
        let from = cluster.holder_of(slot);
        cluster.migrate(slot, from, 1 - from, || load.wait_for_calls(10));
    });
    load.assert_unaffected(cluster.url());
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_restart_costs_at_most_one_more_limit() {
    let mut redis = Redis::start();
    let load = Load::run(redis.url(), LONG_DEADLINE, |load| {
        redis.process.kill();
        load.wait_for_every_policy();
        redis.restart();
    });
    load.assert_bounded(1);
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_stall_hangs_nobody_and_loses_no_count() {
    let redis = Redis::start();
    let load = Load::run(redis.url(), Duration::from_millis(250), |load| {
        redis.process.signal("STOP");
        load.wait_for_every_policy();
        redis.process.signal("CONT");
    });
    load.assert_bounded(0);
    load.assert_nothing_counted_twice(redis.url());
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_failover_costs_only_what_was_not_replicated() {
    let mut cluster = Cluster::start(3);
    let probe = Gateway::new(cluster.url(), LONG_DEADLINE);
    assert!(probe.check(&limit("probe", Kind::TokenBucket, "1/d"), "client", 1).allowed());
    let primary = cluster.holder_of(slot_of_client(&cluster));
    cluster.add_replica(primary);
    // The only node that the gateway is told of is the one that dies.
    let load = Load::run(cluster.nodes[primary].url(), LONG_DEADLINE, |load| {
        load.wait_for_calls(2 * LIMIT);
        // Replication is in order. Once the replica has this sixth key, it has every earlier count.
        let key: String = cluster.nodes[primary].ask("RANDOMKEY");
        cluster.nodes[primary].ask::<()>(&format!("SET {key}-marker 1"));
        eventually("it has caught up", || cluster.nodes[3].ask::<u64>("DBSIZE") == 6);
        cluster.nodes[primary].process.kill();
        load.wait_for_every_policy();
        cluster.promote(3);
    });
    load.assert_bounded(0);
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_request_whose_reply_is_lost_is_counted_once() {
    let redis = Redis::start();
    let relay = Relay::to(redis.port);
    let (gateway, _clock) = Gateway::with_manual_clock(relay.url());
    let rule = limit("rule", Kind::FixedWindow, "10/min");
    assert_eq!(gateway.remaining(&rule, "client"), 10);
    relay.drop_next_reply();
    assert!(matches!(gateway.check(&rule, "client", 1), Outcome::DecidedLocally(_)));
    assert_eq!(gateway.remaining(&rule, "client"), 9);
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn local_limits_are_all_or_nothing_too() {
    let mut redis = Redis::start();
    redis.process.kill();
    let (gateway, _clock) = Gateway::with_manual_clock(redis.url());
    let group = limit("group", Kind::TokenBucket, "10/min");
    let route = limit("route", Kind::TokenBucket, "5/min").gateways(NonZeroU64::new(2).unwrap());
    let strict = limit("strict", Kind::TokenBucket, "5/min").on_store_error(OnStoreError::Deny);
    assert_eq!(pattern(5, || gateway.allows_all(&[(&group, b"a"), (&route, b"b")])), "YYYnn");
    assert!(!gateway.allows_all(&[(&group, b"a"), (&strict, b"a")]));
    assert_eq!(gateway.remaining(&group, "a"), 7);
}
