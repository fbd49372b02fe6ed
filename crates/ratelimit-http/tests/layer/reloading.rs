//! Tests of changing the rules while they are in use.
//!
//! A result such as `"YYn"` has one letter per request: `Y` if it was allowed, and `n` for a 429.

use std::fs;
use std::time::Duration;

use ratelimit_http::{RateLimitLayer, RulesSource};

use crate::{App, PROXY, file, request};

#[tokio::test]
async fn used_quota_carries_over_and_a_new_limit_applies_at_once() {
    let app = App::new(&["limit = '3/min'"]);
    let change = |rules| app.limiter.set_rules(file(rules).parse().unwrap()).unwrap();
    assert_eq!(app.repeat("GET /", 2).await, "YY");
    change(&["limit = '3/min'", "limit = '1/h'; route = '/new'"]);
    assert_eq!(app.repeat("GET /", 2).await, "Yn");
    change(&["limit = '5/min'"]);
    assert_eq!(app.repeat("GET /", 3).await, "YYn");
    change(&["limit = '5/s'"]);
    app.clock.advance(Duration::from_millis(200));
    assert_eq!(app.repeat("GET /", 2).await, "Yn");
    assert_eq!(app.limiter.statistics().rules[0].allowed, 6);
}

#[tokio::test]
async fn proxies_that_are_set_in_code_outlast_a_reload() {
    let rules = "rule = [{ name = 'a', limit = '1/h' }]";
    let app = App::of_file(rules);
    _ = RateLimitLayer::new(app.limiter.clone()).trusted_proxies(&[PROXY]).unwrap();
    app.limiter.set_rules(rules.parse().unwrap()).unwrap();
    let via = |client| request(PROXY, "GET /", &[("x-forwarded-for", client)]);
    assert_eq!(app.send_all(["192.0.2.1", "192.0.2.2"].map(via)).await, "YY");
}

#[tokio::test]
async fn proxies_in_the_rules_outrank_those_set_in_code() {
    let app = App::of_file(&format!(
        "trusted_proxies = ['{PROXY}']\nrule = [{{ name = 'a', limit = '1/h' }}]"
    ));
    for networks in [[PROXY], ["203.0.113.1"]] {
        _ = RateLimitLayer::new(app.limiter.clone()).trusted_proxies(&networks).unwrap();
    }
    let via = |client| request(PROXY, "GET /", &[("x-forwarded-for", client)]);
    assert_eq!(app.send_all(["192.0.2.1", "192.0.2.2"].map(via)).await, "YY");
}

#[tokio::test(start_paused = true)]
async fn a_file_is_followed_and_a_broken_one_changes_nothing() {
    let app = App::new(&["limit = '1/h'"]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rules.toml");
    // tokio's clock is paused, so this sleep takes no real time.
    let totals_two_seconds_later = async || {
        tokio::time::sleep(Duration::from_secs(2)).await;
        let totals = app.limiter.statistics();
        (totals.reloads, totals.reload_errors)
    };
    fs::write(&path, file(&["limit = '2/h'"])).unwrap();
    tokio::spawn(app.limiter.clone().follow(RulesSource::file(&path)));
    assert_eq!(totals_two_seconds_later().await, (1, 0));
    assert_eq!(app.repeat("GET /", 3).await, "YYn");

    for (errors, broken) in [(1, file(&["limit = 'lots'"])), (2, String::new())] {
        fs::write(&path, broken).unwrap();
        assert_eq!(totals_two_seconds_later().await, (1, errors));
    }
    fs::remove_file(&path).unwrap();
    assert_eq!(totals_two_seconds_later().await, (1, 3));
    assert_eq!(app.repeat("GET /", 1).await, "n");

    fs::write(&path, file(&["limit = '3/h'"])).unwrap();
    assert_eq!(totals_two_seconds_later().await, (2, 3));
    assert_eq!(app.repeat("GET /", 2).await, "Yn");
}
