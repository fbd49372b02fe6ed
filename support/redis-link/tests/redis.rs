//! Tests of the link against real Redis servers and clusters.

use std::error::Error as _;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;
use redis_link::{Call, Error, Identity, Link, Script, Settings};
use rustls::crypto::{CryptoProvider, GetRandomFailed, SecureRandom};
use test_servers::{Certificates, Cluster, Redis, Relay, eventually, free_port};
use tokio::runtime::Runtime;

/// Adds the payload to a counter, and returns the new count.
static ADD: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local function handle(key, _, amount)
           return tostring(redis.call('INCRBY', KEYS[key], amount))
         end",
    )
});

/// A link with its own runtime, so that tests can call it synchronously.
struct Client {
    link: Link,
    runtime: Runtime,
}

/// Settings under which a busy machine does not make a call time out.
fn with_long_deadline(url: String) -> Settings {
    Settings { deadline: Duration::from_secs(20), ..Settings::new(url) }
}

async fn add(link: &Link, key: &str) -> Result<u64, Error> {
    let call = Call { script: &ADD, keys: vec![key.into()], payload: b"1".into() };
    Ok(String::from_utf8(link.run(call).await?).unwrap().parse().unwrap())
}

impl Client {
    fn new(settings: Settings) -> Self {
        let runtime = Runtime::new().unwrap();
        Self { link: runtime.block_on(async { Link::with_settings(settings).unwrap() }), runtime }
    }

    /// Adds 1 to each key, all concurrently.
    fn add_all(&self, keys: &[&str]) -> Vec<Result<u64, Error>> {
        self.runtime.block_on(join_all(keys.iter().map(|key| add(&self.link, key))))
    }

    fn add(&self, key: &str) -> Result<u64, Error> {
        self.add_all(&[key]).remove(0)
    }
}

/// The runtime has one thread, so the calls are queued before the link's task can send any.
#[tokio::test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
async fn queued_calls_share_a_script_run_and_fail_independently() {
    let redis = Redis::start();
    redis.ask::<()>("RPUSH list x");
    let link = Link::with_settings(with_long_deadline(redis.url())).unwrap();
    assert_eq!(add(&link, "warm").await, Ok(1));
    let mut keys = ["key"; 1_000];
    keys[500] = "list";
    let results = join_all(keys.iter().map(|key| add(&link, key))).await;
    let Err(error @ Error::Refused(_)) = &results[500] else { panic!("{:?}", results[500]) };
    assert!(error.to_string().contains("WRONGTYPE"), "{error}");
    assert!(error.source().unwrap().is::<redis::ServerError>());
    assert_eq!(results.iter().flatten().max(), Some(&999));
    assert!(redis.calls_of("evalsha") < 500, "{} runs", redis.calls_of("evalsha"));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_call_whose_reply_is_lost_is_not_sent_again() {
    let redis = Redis::start();
    let relay = Relay::to(redis.port);
    let client = Client::new(with_long_deadline(relay.url()));
    assert_eq!(client.add("key"), Ok(1));
    relay.drop_next_reply();
    assert!(matches!(client.add("key"), Err(Error::Broken(_))));
    assert_eq!(client.add("key"), Ok(3));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_full_queue_fails_calls_at_once() {
    let redis = Redis::start();
    let client = Client::new(Settings { max_waiting: 8, ..with_long_deadline(redis.url()) });
    assert_eq!(client.add("warm"), Ok(1));
    redis.process.signal("STOP");
    // This is more than the queue and all the unanswered pipelines can hold together.
    let mut calls: FuturesUnordered<_> = (0..5_000).map(|_| add(&client.link, "key")).collect();
    assert_eq!(client.runtime.block_on(calls.next()), Some(Err(Error::QueueFull)));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_stalled_server_is_marked_down_and_then_recovers() {
    let redis = Redis::start();
    let client = Client::new(Settings::new(redis.url()));
    eventually("it connects", || client.add("warm").is_ok());
    redis.process.signal("STOP");
    let results = client.add_all(&["stalled"; 100]);
    assert!(results.iter().all(Result::is_err));
    eventually("it stops trying", || matches!(client.add("other"), Err(Error::Unreachable(_))));
    redis.process.signal("CONT");
    eventually("it recovers", || client.add("warm").is_ok());
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_link_can_be_created_while_the_server_is_down() {
    let mut redis = Redis::start();
    redis.process.kill();
    let client = Client::new(with_long_deadline(redis.url()));
    let Err(error @ Error::Unreachable(_)) = client.add("key") else { panic!("Redis is down") };
    let cause: &redis::RedisError = error.source().unwrap().downcast_ref().unwrap();
    assert!(cause.is_connection_refusal(), "{cause}");
    redis.restart();
    eventually("it connects", || client.add("key") == Ok(1));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn seeds_that_are_dead_or_have_left_the_cluster_are_skipped() {
    let cluster = Cluster::start(1);
    let mut dead = Redis::start();
    let outsider =
        Redis::with_options(&format!("cluster-enabled yes\ncluster-port {}", free_port()));
    dead.process.kill();
    let urls = vec![dead.url(), outsider.url(), cluster.url()];
    assert_eq!(Client::new(Settings { urls, ..with_long_deadline(dead.url()) }).add("key"), Ok(1));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn several_standalone_urls_or_a_cluster_that_hides_its_slots_is_an_error() {
    let single = Redis::start();
    let cluster = Cluster::start(1);
    let error = |settings| Client::new(settings).add("key").unwrap_err().to_string();
    let twice = Settings { urls: vec![single.url(); 2], ..with_long_deadline(single.url()) };
    assert!(error(twice).contains("only one URL"));

    // The user has the commands that docs/across-servers.md asks for, except `CLUSTER SLOTS`.
    let user = "ACL SETUSER app on >secret ~* +@read +@write +@scripting +@connection +time";
    let as_user = |url: String| with_long_deadline(url.replace("//", "//app:secret@"));
    [&single, &cluster.nodes[0]].iter().for_each(|server| server.ask::<()>(user));
    assert_eq!(Client::new(as_user(single.url())).add("key"), Ok(1));
    assert!(error(as_user(cluster.url())).contains("cluster|slots"));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn calls_follow_a_migrating_slot_even_to_a_node_without_the_script() {
    let cluster = Cluster::start(2);
    let client = Client::new(with_long_deadline(cluster.url()));
    let mut expected = 1;
    assert_eq!(client.add_all(&["{a}1", "{a}2"]), [Ok(1), Ok(1)]);
    let slot = cluster.nodes[0].ask("CLUSTER KEYSLOT a");
    let from = cluster.holder_of(slot);
    cluster.migrate(slot, from, 1 - from, || {
        cluster.nodes.iter().for_each(|node| node.ask::<()>("SCRIPT FLUSH"));
        expected += 1;
        assert_eq!(client.add_all(&["{a}1", "{a}2"]), [Ok(expected), Ok(expected)]);
    });
    assert_eq!((expected, cluster.holder_of(slot)), (5, 1 - from));
}

/// The source of random bytes in an application's own TLS provider. It notes that it was used.
#[derive(Debug)]
struct OwnRandom {
    inner: &'static dyn SecureRandom,
    was_used: AtomicBool,
}

impl SecureRandom for OwnRandom {
    fn fill(&self, bytes: &mut [u8]) -> Result<(), GetRandomFailed> {
        self.was_used.store(true, SeqCst);
        self.inner.fill(bytes)
    }
}

/// A process has one default provider, so only one test in this file may use TLS.
#[allow(deprecated, reason = "ring is the only provider in this build")]
fn install_own_provider() -> &'static OwnRandom {
    let ring = rustls::crypto::ring::default_provider();
    let random =
        Box::leak(Box::new(OwnRandom { inner: ring.secure_random, was_used: false.into() }));
    CryptoProvider { secure_random: random, ..ring }.install_default().unwrap();
    random
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_password_and_tls_reach_every_node_and_are_checked_with_the_applications_provider() {
    let provider = install_own_provider();
    let ours = Certificates::generate();
    let mut port = 0;
    let cluster = Cluster::with_options(2, || {
        port = free_port();
        format!("requirepass {}\ntls-cluster yes\n{}", Redis::PASSWORD, ours.options(port))
    });
    let connect = |password: &str, authority: &Certificates| {
        let certificate = ours.certificate.clone().into();
        let key = ours.key.clone().into();
        Client::new(Settings {
            authorities: Some(authority.certificate.clone().into()),
            identity: Some(Identity { certificate, key }),
            ..with_long_deadline(format!("rediss://:{password}@127.0.0.1:{port}"))
        })
    };
    let client = connect(Redis::PASSWORD, &ours);
    assert_eq!(client.add_all(&["a", "b"]), [Ok(1), Ok(1)]);
    assert!(cluster.nodes.iter().all(|node| node.ask::<u64>("DBSIZE") == 1));
    assert!(provider.was_used.load(SeqCst));
    assert!(!format!("{:?}", client.link).contains(Redis::PASSWORD));

    let wrong = connect("hunter2", &ours).add("a").unwrap_err().to_string();
    assert!(wrong.contains("WRONGPASS") && !wrong.contains("hunter2"), "{wrong}");
    let stranger = connect(Redis::PASSWORD, &Certificates::generate()).add("a").unwrap_err();
    assert!(stranger.to_string().contains("certificate"), "{stranger}");
}
