//! The link, against real servers.

use std::sync::LazyLock;
use std::time::Duration;

use futures_util::future::join_all;
use redis_link::{Call, Error, Identity, Link, Script, Settings};
use test_servers::{Certificates, Cluster, Redis, Relay, eventually, free_port};
use tokio::runtime::Runtime;

static ADD: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local function handle(key, _, amount)
           return tostring(redis.call('INCRBY', KEYS[key], amount))
         end",
    )
});

struct Client {
    link: Link,
    runtime: Runtime,
}

fn patient(url: String) -> Settings {
    Settings { deadline: Duration::from_secs(20), ..Settings::new(url) }
}

impl Client {
    fn new(settings: Settings) -> Self {
        let runtime = Runtime::new().unwrap();
        Self { link: runtime.block_on(async { Link::with_settings(settings).unwrap() }), runtime }
    }

    fn add_all(&self, keys: &[&str]) -> Vec<Result<u64, Error>> {
        self.runtime.block_on(join_all(keys.iter().map(async |&key| {
            let call = Call { script: &ADD, keys: vec![key.into()], payload: b"1".into() };
            Ok(String::from_utf8(self.link.run(call).await?).unwrap().parse().unwrap())
        })))
    }

    fn add(&self, key: &str) -> Result<u64, Error> {
        self.add_all(&[key]).remove(0)
    }
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn waiting_calls_share_a_script_run_and_fail_apart() {
    let redis = Redis::start();
    redis.ask::<()>("RPUSH list x");
    let client = Client::new(patient(redis.url()));
    assert_eq!(client.add("warm"), Ok(1));
    let mut keys = ["key"; 1_000];
    keys[500] = "list";
    let results = client.add_all(&keys);
    assert!(matches!(&results[500], Err(Error::Refused(text)) if text.contains("WRONGTYPE")));
    assert_eq!(results.iter().flatten().max(), Some(&999));
    assert!(redis.calls_of("evalsha") < 500, "{} runs", redis.calls_of("evalsha"));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_call_whose_answer_is_lost_is_not_sent_again() {
    let redis = Redis::start();
    let relay = Relay::to(redis.port);
    let client = Client::new(patient(relay.url()));
    assert_eq!(client.add("key"), Ok(1));
    relay.lose_next_answer();
    assert!(matches!(client.add("key"), Err(Error::Broken(_))));
    assert_eq!(client.add("key"), Ok(3));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_stalled_server_fills_the_queue_then_fails_calls_unsent_then_recovers() {
    let redis = Redis::start();
    let deadline = Duration::from_millis(500);
    let client = Client::new(Settings { deadline, max_waiting: 8, ..Settings::new(redis.url()) });
    eventually("it connects", || client.add("warm").is_ok());
    redis.process.signal("STOP");
    let results = client.add_all(&["stalled"; 100]);
    assert!(results.iter().all(Result::is_err) && results.contains(&Err(Error::QueueFull)));
    eventually("it stops trying", || matches!(client.add("other"), Err(Error::Unreachable(_))));
    redis.process.signal("CONT");
    eventually("it recovers", || client.add("warm").is_ok());
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn it_starts_before_the_server() {
    let mut redis = Redis::start();
    redis.process.kill();
    let client = Client::new(patient(redis.url()));
    assert!(matches!(client.add("key"), Err(Error::Unreachable(_))));
    redis.restart();
    eventually("it connects", || client.add("key") == Ok(1));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn seeds_that_are_dead_or_have_left_the_cluster_are_passed_over() {
    let (cluster, mut dead) = (Cluster::start(1), Redis::start());
    let outsider =
        Redis::with_options(&format!("cluster-enabled yes\ncluster-port {}", free_port()));
    dead.process.kill();
    let urls = vec![dead.url(), outsider.url(), cluster.url()];
    assert_eq!(Client::new(Settings { urls, ..patient(dead.url()) }).add("key"), Ok(1));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn what_would_split_the_counts_is_an_error() {
    let (single, cluster) = (Redis::start(), Cluster::start(1));
    let error = |settings| Client::new(settings).add("key").unwrap_err().to_string();
    let twice = Settings { urls: vec![single.url(); 2], ..patient(single.url()) };
    assert!(error(twice).contains("only one URL"));

    // The commands that the docs ask for, but for `CLUSTER SLOTS`.
    let user = "ACL SETUSER app on >secret ~* +@read +@write +@scripting +@connection +time";
    let as_user = |url: String| patient(url.replace("//", "//app:secret@"));
    [&single, &cluster.nodes[0]].iter().for_each(|server| server.ask::<()>(user));
    assert_eq!(Client::new(as_user(single.url())).add("key"), Ok(1));
    assert!(error(as_user(cluster.url())).contains("cluster|slots"));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn it_follows_a_slot_through_its_migration_without_its_script() {
    let cluster = Cluster::start(2);
    let client = Client::new(patient(cluster.url()));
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

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_password_and_tls_reach_every_node_and_are_checked() {
    let (ours, mut port) = (Certificates::generate(), 0);
    let cluster = Cluster::with_options(2, || {
        port = free_port();
        format!("requirepass {}\ntls-cluster yes\n{}", Redis::PASSWORD, ours.options(port))
    });
    let connect = |password: &str, authority: &Certificates| {
        let (certificate, key) = (ours.certificate.clone().into(), ours.key.clone().into());
        Client::new(Settings {
            authorities: Some(authority.certificate.clone().into()),
            identity: Some(Identity { certificate, key }),
            ..patient(format!("rediss://:{password}@127.0.0.1:{port}"))
        })
    };
    let client = connect(Redis::PASSWORD, &ours);
    assert_eq!(client.add_all(&["a", "b"]), [Ok(1), Ok(1)]);
    assert!(cluster.nodes.iter().all(|node| node.ask::<u64>("DBSIZE") == 1));
    assert!(!format!("{:?}", client.link).contains(Redis::PASSWORD));

    let wrong = connect("hunter2", &ours).add("a").unwrap_err().to_string();
    assert!(wrong.contains("WRONGPASS") && !wrong.contains("hunter2"), "{wrong}");
    let stranger = connect(Redis::PASSWORD, &Certificates::generate()).add("a").unwrap_err();
    assert!(stranger.to_string().contains("certificate"), "{stranger}");
}
