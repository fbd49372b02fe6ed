//! Tests of the store against real Redis servers and clusters.

#[path = "../../idempotency/tests/api/conformance.rs"]
mod conformance;

use std::error::Error as _;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use conformance::{Fixture, LIFETIME, conforms};
use futures_util::future::join_all;
use idempotency::{Claim, Store};
use idempotency_redis::{
    Done, Error, Failure, Key, LeaseError, Link, MAX_RESULT_SIZE, Origin, RedisIdempotency,
    RedisStore, Settings, StoreError,
};
use test_servers::{Cluster, Redis, Relay};

/// A link whose deadline, and so its shortest lease, is too long for a busy machine to reach.
fn link(url: String) -> Link {
    Link::with_settings(Settings { deadline: Duration::from_secs(20), ..Settings::new(url) })
        .unwrap()
}

fn charges(url: String) -> RedisIdempotency<String, String> {
    RedisIdempotency::new(RedisStore::new(link(url)))
}

fn key() -> Key<'static> {
    Key::new("a", "b").with_payload("c")
}

/// Where [`key`] is stored: the SHA-256 of the scope's length, the scope and the id.
const STORED_KEY: &str = "groundwork:idempotency:{1854e9259c3e999c09532c17b22d0786}";

/// The store under test, and every server that may hold its keys.
struct OnRedis<'a>(RedisStore, &'a [Redis]);

impl<'a> OnRedis<'a> {
    fn emptied(nodes: &'a [Redis]) -> Self {
        nodes.iter().for_each(|node| node.ask::<()>("FLUSHALL"));
        Self(RedisStore::with_lifetime(link(nodes[0].url()), Self::TICK * LIFETIME).unwrap(), nodes)
    }
}

impl Fixture for OnRedis<'_> {
    type Store = RedisStore;
    const TICK: Duration = Duration::from_hours(1);

    fn store(&self) -> &RedisStore {
        &self.0
    }

    /// Redis's clock cannot be set, so this shortens the TTL of every key instead.
    async fn wait(&self, ticks: u32) {
        for node in self.1 {
            for key in node.ask::<Vec<String>>("KEYS *") {
                let left: i64 = node.ask(&format!("PTTL {key}"));
                assert!(left > 0, "{key} has no expiry");
                node.ask::<()>(&format!(
                    "PEXPIRE {key} {}",
                    left - (Self::TICK * ticks).as_millis() as i64
                ));
            }
        }
    }
}

#[tokio::test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
async fn it_conforms_on_one_server_and_on_a_cluster() {
    for nodes in [vec![Redis::start()], Cluster::start(3).nodes] {
        conforms(|| OnRedis::emptied(&nodes)).await;
    }
}

#[tokio::test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
async fn twenty_five_callers_on_three_links_make_one_execution() {
    let cluster = Cluster::start(3);
    let servers = [(); 3].map(|()| charges(cluster.url()));
    let runs = AtomicU32::new(0);
    let charge = async |_| {
        tokio::time::sleep(Duration::from_millis(20)).await;
        Ok(format!("receipt {}", runs.fetch_add(1, SeqCst)))
    };
    let answers = join_all((0..25).map(|caller| servers[caller % 3].run(key(), charge))).await;
    let count = |origin| {
        answers.iter().filter(|it| **it == Ok(Done { value: "receipt 0".into(), origin })).count()
    };
    assert_eq!((count(Origin::First), count(Origin::Replay)), (1, 24));
}

#[tokio::test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
async fn only_a_retryable_failure_lets_it_run_again_and_with_a_greater_token() {
    let redis = Redis::start();
    let charges = charges(redis.url());
    let mut tokens = Vec::new();
    let mut run = async |key, result: Result<String, Failure<String>>| {
        charges
            .run(key, async |attempt| {
                tokens.push(attempt.token.0);
                result
            })
            .await
    };
    assert_eq!(
        run(key(), Err("down".to_owned().into())).await,
        Err(Error::Retryable("down".into()).into())
    );
    for origin in [Origin::First, Origin::Replay] {
        assert_eq!(
            run(key(), Err(Failure::Final("no".into()))).await,
            Err(Error::Final("no".into(), origin).into())
        );
    }
    let large = "x".repeat(MAX_RESULT_SIZE);
    let other = Key::new("a", "large");
    assert!(run(other, Ok(large)).await.is_ok());
    assert_eq!(run(other, Ok(String::new())).await, Err(LeaseError::Unreadable));
    assert!(tokens.len() == 3 && tokens.is_sorted(), "{tokens:?}");
}

#[tokio::test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
async fn nothing_runs_without_redis_or_over_a_record_of_a_later_version() {
    let mut redis = Redis::start();
    let charges = charges(redis.url());
    let run = async || charges.run(key(), async |_| unreachable!("it must not run")).await;
    let store = |version: u8| {
        let fingerprint = key().fingerprint.0.map(|byte| format!("\\{byte:03}")).concat();
        let record = format!(r#"'\00{version}R{fingerprint}{{"Ok":"stored"}}'"#);
        redis.ask::<()>(&format!("EVAL redis.call('SET',KEYS[1],{record}) 1 {STORED_KEY}"));
    };
    store(1);
    assert_eq!(run().await, Ok(Done { value: "stored".into(), origin: Origin::Replay }));
    store(2);
    assert_eq!(run().await, Err(LeaseError::Unavailable(StoreError::Unreadable)));
    redis.process.kill();
    let Err(error @ LeaseError::Unavailable(_)) = run().await else { panic!("Redis is down") };
    assert!(error.source().unwrap().is::<StoreError>());
}

#[tokio::test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
async fn a_record_whose_confirmation_is_lost_is_still_replayed() {
    let redis = Redis::start();
    let relay = Relay::to(redis.port);
    let result = charges(relay.url())
        .run(key(), async |_| {
            relay.drop_next_reply();
            Ok("one".into())
        })
        .await;
    assert!(matches!(result, Err(LeaseError::Unconfirmed(Ok(_), _))), "{result:?}");
    let claim = RedisStore::new(link(redis.url())).claim(key(), Duration::MAX).await;
    assert_eq!(claim, Ok(Claim::Recorded(r#"{"Ok":"one"}"#.into())));
}

#[tokio::test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
async fn a_result_that_a_full_redis_will_not_take_still_holds_its_key() {
    let redis = Redis::start();
    let charges = charges(redis.url())
        .lease(Duration::ZERO)
        .duplicates(idempotency_redis::Duplicates::Refuse);
    let fills_redis = async |_| {
        redis.ask::<()>("CONFIG SET maxmemory 1");
        Ok("one".into())
    };
    assert!(matches!(
        charges.run(key(), fills_redis).await,
        Err(LeaseError::Unconfirmed(Ok(_), _))
    ));
    assert!(redis.ask::<u64>(&format!("TTL {STORED_KEY}")) > 80_000);
    assert_eq!(charges.run(key(), async |_| unreachable!()).await, Err(Error::InFlight.into()));
}
