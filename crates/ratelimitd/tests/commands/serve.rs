//! Tests of `ratelimitd serve` with its counts in memory.

use std::io::Read;
use std::time::Instant;

use test_servers::{eventually, request};

use crate::support::{Folder, Gateway, output, ratelimitd, rule, shipped_rules_without_refill};

#[test]
fn it_limits_the_original_request() {
    let gateway = Gateway::start(&shipped_rules_without_refill(), &[]);
    assert_eq!(
        gateway.statuses("203.0.113.7", "POST /api/login?a=1"),
        [200, 200, 200, 200, 200, 429]
    );
    assert_eq!(gateway.statuses("203.0.113.7", "GET /api/login"), [200]);
    assert_eq!(gateway.statuses("203.0.113.8", "POST /api/login"), [200]);
    assert_eq!(
        gateway.metric(r#"requests_total{rule="login",mode="enforced",outcome="refused"}"#),
        1
    );
    assert_eq!(request(gateway.port, "GET /health", &[], "").status, 200);

    let without_uri = request(gateway.port, "GET /check", &[("x-forwarded-method", "GET")], "");
    assert!(
        without_uri.status == 400 && without_uri.body.contains("x-forwarded-uri"),
        "{without_uri:?}"
    );
}

#[test]
fn clients_behind_a_proxy_never_share_a_limit_without_a_warning() {
    let two_clients =
        |gateway: &Gateway| ["192.0.2.1", "192.0.2.2"].map(|it| gateway.ask(it, "GET /").status);
    assert_eq!(two_clients(&Gateway::start(&rule("1/h", ""), &[])), [200, 200]);

    let gateway =
        Gateway::start(&format!("trusted_proxies = ['10.0.0.0/8']\n{}", rule("1/h", "")), &[]);
    let start = Instant::now();
    assert_eq!(two_clients(&gateway), [200, 429]);
    assert_eq!(gateway.metric("unattributed_total"), 2);
    // The warning is repeated at most every 10 s, so only a stalled machine may log it twice.
    let warnings = gateway.process.log().matches("add it to trusted_proxies").count() as u64;
    assert!((1..=1 + start.elapsed().as_secs() / 10).contains(&warnings), "{warnings}");

    // Listening beyond loopback needs `trusted_proxies`. This address is reserved for documentation,
    // so the test could not open a real port even if that check were broken.
    let folder = Folder::new();
    let mut exposed = ratelimitd();
    exposed
        .args(["serve", "--listen", "192.0.2.1:8080", "--rules"])
        .arg(folder.write("r", rule("1/h", "")));
    assert!(output(&mut exposed).unwrap_err().contains("trusted_proxies"));
}

#[test]
fn logs_are_json_and_hold_no_key_or_path() {
    let gateway = Gateway::start(&rule("1/h", "key = ['header:x-api-key', 'path']"), &[]);
    let headers =
        [("x-api-key", "s3cret"), ("x-forwarded-uri", "/s3cret"), ("x-forwarded-for", "192.0.2.1")];
    assert_eq!(
        [(); 2].map(|()| request(gateway.port, "GET /check", &headers, "").status),
        [200, 429]
    );
    gateway.folder.write("rules.toml", rule("1/h", "[[tier]]\nvalues = [s3cret]"));
    eventually("the error is logged", || gateway.process.log().contains("line 5"));
    assert_eq!(request(gateway.port, "GET /check", &headers, "").status, 429);

    let log = gateway.process.log();
    let metrics = request(gateway.port, "GET /metrics", &[], "").body;
    assert!(
        log.contains("over the limit") && !(log.clone() + &metrics).contains("s3cret"),
        "{log}"
    );
    assert!(log.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()));
}

#[test]
#[cfg(unix)]
fn a_graceful_shutdown_lets_delayed_requests_finish() {
    let mut gateway = Gateway::start(&rule("1/s", "algorithm = 'leaky-bucket'\nburst = 5"), &[]);
    let waiting = [(); 2].map(|()| gateway.ask_and_hold("GET /"));
    gateway.wait_for(r#"requests_total{rule="only",mode="enforced",outcome="allowed"}"#, 2);
    gateway.process.signal("TERM");
    for mut connection in waiting {
        let mut response = String::new();
        connection.read_to_string(&mut response).unwrap();
        assert!(response.starts_with("HTTP/1.1 200"), "{response}");
    }
    eventually("it stops", || gateway.process.status().is_some());
    assert!(gateway.process.status().unwrap().success());
}
