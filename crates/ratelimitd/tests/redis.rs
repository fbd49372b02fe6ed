//! Tests of several `ratelimitd` processes that share a real Redis server or cluster.

mod support;

use std::thread;

use support::{Folder, Gateway, output, ratelimitd, rule};
use test_servers::{Certificates, Cluster, Redis, eventually, free_port};

/// Options that keep a slow machine from being mistaken for a Redis outage.
const LONG_DEADLINE: [&str; 2] = ["--redis-deadline", "20000"];

/// For each algorithm, 16 threads send 320 requests through three gateways, against a limit of 100.
fn exactly_the_limit_is_admitted(url: &str) {
    let algorithms =
        ["fixed-window", "sliding-log", "sliding-counter", "token-bucket", "leaky-bucket"];
    // The period is ten years, so that no window ends and no token is refilled during the test.
    let rules = algorithms.map(|name| {
        format!("[[rule]]\nname = '{name}'\nalgorithm = '{name}'\nroute = '/{name}'\nlimit = '100/10y'\n")
    });
    let gateways = [(); 3]
        .map(|()| Gateway::start(&rules.concat(), &[["--redis", url], LONG_DEADLINE].concat()));
    let total = |gateways: &[Gateway], rule: &str, outcome: &str| -> u64 {
        let name =
            format!(r#"requests_total{{rule="{rule}",mode="enforced",outcome="{outcome}"}}"#);
        gateways.iter().map(|gateway| gateway.metric(&name)).sum()
    };
    for name in &algorithms[..4] {
        let admitted: usize = thread::scope(|scope| {
            let gateways = &gateways;
            let line = format!("GET /{name}");
            let start = |thread: usize| {
                let line = line.clone();
                scope.spawn(move || gateways[thread % 3].statuses::<20>("203.0.113.7", &line))
            };
            let threads: [_; 16] = std::array::from_fn(start);
            threads.into_iter().flat_map(|it| it.join().unwrap()).filter(|&it| it == 200).count()
        });
        assert_eq!((admitted, total(&gateways, name, "refused")), (100, 220), "{name}");
    }

    // At this rate the leaky bucket delays requests for weeks, so the test reads the gateways'
    // counters and does not wait for responses.
    let queued = thread::scope(|scope| {
        let start = |thread: usize| {
            let gateway = &gateways[thread % 3];
            scope.spawn(|| [(); 20].map(|()| gateway.ask_and_hold("GET /leaky-bucket")))
        };
        std::array::from_fn::<_, 16, _>(start).map(|it| it.join().unwrap())
    });
    let leaky = |outcome| total(&gateways, "leaky-bucket", outcome);
    eventually("all are decided", || leaky("allowed") + leaky("refused") == 320);
    assert_eq!(leaky("allowed"), 100);
    assert!(gateways.iter().all(|gateway| gateway.metric("store_errors_total") == 0));
    drop(queued);
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn three_gateways_admit_exactly_the_limit_on_one_server() {
    exactly_the_limit_is_admitted(&Redis::start().url());
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn three_gateways_admit_exactly_the_limit_on_six_shards() {
    exactly_the_limit_is_admitted(&Cluster::start(6).url());
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn published_rules_reach_every_gateway_and_outlast_a_restart() {
    let mut redis = Redis::start();
    let folder = Folder::new();
    let url = redis.url();
    let publish = |rules: String| {
        output(
            ratelimitd().args(["publish", "--redis", &url]).arg(folder.write("rules.toml", rules)),
        )
    };
    assert_eq!(publish(rule("2/h", "")).unwrap(), "Published as version 1.\n");
    let options = [&["--published", "--redis", &url][..], &LONG_DEADLINE].concat();
    let [a, b] = [(); 2].map(|()| Gateway::start(&rule("99/h", ""), &options));
    // This probes from an address of its own, so that it uses none of the other client's quota.
    let wait_for_limit = |limit: &str| {
        for gateway in [&a, &b] {
            eventually("the published rules apply", || {
                gateway.ask("192.0.2.2", "GET /").header("x-ratelimit-limit") == limit
            });
        }
    };
    wait_for_limit("2");
    assert_eq!(
        [a.statuses("192.0.2.1", "GET /"), b.statuses("192.0.2.1", "GET /")],
        [[200, 200], [429, 429]]
    );

    assert!(publish(rule("3/h", "typo = 1")).unwrap_err().contains("line 4"));
    assert!(publish(rule("3/20y", "")).unwrap_err().contains("10 years"));
    assert!(publish(rule("3/h", "")).unwrap().contains("version 2"));
    wait_for_limit("3");
    a.wait_for("reloads_total", 1);
    assert_eq!(b.statuses("192.0.2.1", "GET /"), [200, 429]);

    // Redis loses its data and the versions start again. The next rules are published as version 2,
    // which the gateways already have, and they must still notice the change.
    redis.restart();
    redis.ask::<()>(&format!(
        "HSET {RULES_KEY} version 1 digest x text {}",
        "rule=[{name='only',limit='3/h'}]"
    ));
    assert!(publish(rule("1/h", "")).unwrap().contains("version 2"));
    wait_for_limit("1");
}

/// The Redis key of the published rules. It must be the same in every release.
const RULES_KEY: &str = "groundwork:rules1:{6c621d1a05138a7888d37d9269a9da8e}";

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_gateway_logs_in_over_tls_and_stores_no_secret() {
    let certificates = Certificates::generate();
    let port = free_port();
    let folder = Folder::new();
    let mut redis = Redis::with_options(&format!(
        "requirepass {}\n{}",
        Redis::PASSWORD,
        certificates.options(port)
    ));
    let [certificate, key] = [("cert", &certificates.certificate), ("key", &certificates.key)]
        .map(|(name, text)| folder.write(name, text).display().to_string());
    let url = format!("rediss://:{}@127.0.0.1:{port}", Redis::PASSWORD);
    let options = [
        "--redis",
        &url,
        "--redis-ca",
        &certificate,
        "--redis-cert",
        &certificate,
        "--redis-key",
        &key,
    ];
    let shadow = "[[rule]]\nname = 'trial'\nlimit = '1/h'\nshadow = true\non_store_error = 'deny'";
    let gateway = Gateway::start(
        &(rule("2/h", "on_store_error = 'allow'") + shadow),
        &[&options[..], &LONG_DEADLINE].concat(),
    );
    assert_eq!(gateway.statuses("192.0.2.1", "GET /"), [200, 200, 429]);
    assert_eq!(
        gateway.metric(r#"requests_total{rule="trial",mode="shadow",outcome="refused"}"#),
        1
    );
    // The hash tag comes from the SHA-256 of the client's key: `a`, the address's four bytes, and
    // their length. It must be the same in every release.
    assert!(
        redis.ask::<bool>(
            "EXISTS groundwork:rl1:{b07398323f0664d99a6c19ff00f3f6b8}:token-bucket:only"
        )
    );

    redis.process.kill();
    assert_eq!(gateway.statuses("192.0.2.2", "GET /"), [200; 3]);
    let log = gateway.process.log();
    assert!(log.contains("cannot be asked") && !log.contains(Redis::PASSWORD), "{log}");
}
