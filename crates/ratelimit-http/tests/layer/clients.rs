//! Tests of which requests count as coming from the same client.
//!
//! A result such as `"YYn"` has one letter per request: `Y` if it was allowed, and `n` for a 429.

use ratelimit_http::{Tier, User};

use crate::{App, PROXY, file, request};

const ONE_PER_HOUR: &str = "limit = '1/h'";

/// Sends one request from `peer` for each `X-Forwarded-For` value. A `|` starts a new header line.
async fn forwarded(peer: &str, headers: &[&str]) -> String {
    let via = |text: &&str| {
        request(
            peer,
            "GET /",
            &Vec::from_iter(text.split('|').map(|line| ("x-forwarded-for", line))),
        )
    };
    App::new(&[ONE_PER_HOUR]).send_all(headers.iter().map(via)).await
}

#[tokio::test]
async fn the_client_is_the_rightmost_untrusted_address() {
    let forgeries = [
        "203.0.113.7",
        "198.51.100.99, 203.0.113.7",
        "junk, 203.0.113.7, 10.1.2.3",
        "198.51.100.98|203.0.113.7|10.1.2.3",
        "198.51.100.99",
    ];
    assert_eq!(forwarded(PROXY, &forgeries).await, "YnnnY");
    assert_eq!(forwarded("192.0.2.1", &forgeries).await, "Ynnnn");
    assert_eq!(
        forwarded(PROXY, &["198.51.100.1, unknown", "198.51.100.2, _hidden", ""]).await,
        "Ynn"
    );
}

#[tokio::test]
async fn an_address_is_one_client_in_any_spelling() {
    let ipv4 = [
        "203.0.113.7",
        " 203.0.113.7:51234 ,",
        "::ffff:203.0.113.7",
        "[::FFFF:cb00:7107]:443",
        "::ffff:203.0.113.7:443",
        "\"203.0.113.7\"",
        "64:ff9b::203.0.113.7",
        "64:ff9b::203.0.113.8",
    ];
    assert_eq!(forwarded("::ffff:10.0.0.1", &ipv4).await, "YnnnnnnY");
    let ipv6 = [
        "2001:db8:1:2::1",
        "2001:DB8:1:2:ffff::9",
        "[2001:db8:1:2::1]",
        "2001:db8:1:2::1%eth0",
        "2001:db8:1:3::1",
    ];
    assert_eq!(forwarded(PROXY, &ipv6).await, "YnnnY");
}

#[tokio::test]
async fn the_ipv6_prefix_can_be_set() {
    for (bits, expected) in [(48, "Ynn"), (64, "YnY"), (128, "YYY")] {
        let app = App::of_file(&format!("ipv6_prefix = {bits}\n{}", file(&[ONE_PER_HOUR])));
        let peers = ["2001:db8:1:2::1", "2001:db8:1:2::2", "2001:db8:1:3::1"];
        assert_eq!(app.send_all(peers.map(|peer| request(peer, "GET /", &[]))).await, expected);
    }
}

#[tokio::test]
async fn requests_counted_against_a_possible_proxy_are_reported_as_unattributed() {
    let app = App::new(&["limit = '9/h'"]);
    let named = [("x-forwarded-for", "203.0.113.7")];
    let all = [("192.0.2.1", &named[..]), (PROXY, &[]), (PROXY, &named), ("192.0.2.1", &[])];
    app.send_all(all.map(|(peer, headers)| request(peer, "GET /", headers))).await;
    assert_eq!(app.limiter.statistics().unattributed, 2);
}

#[tokio::test]
async fn a_header_that_is_missing_empty_or_doubled_falls_back_on_the_address() {
    let long = ["a", "b"].map(|end| "k".repeat(5_000) + end);
    let values: [&[&str]; 9] = [
        &["a"],
        &[" a "],
        &["a", "a"],
        &[],
        &[""],
        &["b", "c"],
        &[&long[0]],
        &[&long[1]],
        &[&long[0]],
    ];
    let with = |values: &[&str]| {
        request("192.0.2.1", "GET /", &Vec::from_iter(values.iter().map(|it| ("x-api-key", *it))))
    };
    let app = App::new(&["limit = '1/h'; key = 'header:X-API-Key'"]);
    assert_eq!(app.send_all(values.map(with)).await, "YnnYnnYYn");
}

#[tokio::test]
async fn moving_text_between_the_parts_of_a_key_gives_another_key() {
    let app = App::new(&["limit = '1/h'; key = ['header:a', 'header:b']"]);
    let with = |(a, b)| request("192.0.2.1", "GET /", &[("a", a), ("b", b)]);
    assert_eq!(app.send_all([("xh", "y"), ("x", "hy"), ("x", "hy")].map(with)).await, "YYn");
}

#[tokio::test]
async fn the_application_names_users_and_tiers() {
    let app = App::new(&[
        "limit = '1/h'; key = 'user'; tier = 'free'",
        "limit = '2/h'; key = 'user'; tier = 'pro'",
    ]);
    let from = |(user, tier): (&str, &str)| {
        let mut request = request("192.0.2.1", "GET /", &[]);
        request.extensions_mut().insert(User(user.into()));
        request.extensions_mut().insert(Tier(tier.into()));
        request
    };
    let callers =
        [("a", "free"), ("a", "free"), ("b", "free"), ("c", "Pro"), ("c", "pro"), ("c", "pro")];
    assert_eq!(app.send_all(callers.map(from)).await, "YnYYYn");
}

#[tokio::test]
async fn a_tier_comes_from_the_table_and_from_a_header_only_by_way_of_a_proxy() {
    let rules = file(&["limit = '1/h'; tier = 'free'", "limit = '3/h'; tier = 'pro'"]);
    let table = "[[tier]]\nname = 'pro'\nheader = 'x-api-key'\nnetwork = '198.51.100.0/24'\n\
        values = ['secret', 'sha256:BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD']";
    for (setting, peer, header, expected) in [
        ("", "192.0.2.1", ("x-api-key", "secret"), "YYYn"),
        ("", "192.0.2.1", ("x-api-key", "abc"), "YYYn"),
        ("", "192.0.2.1", ("x-api-key", "guess"), "Ynnn"),
        ("", "198.51.100.4", ("x-api-key", "guess"), "YYYn"),
        ("", PROXY, ("x-tier", "pro"), "Ynnn"),
        ("tier_header = 'x-tier'", PROXY, ("x-tier", "pro"), "YYYn"),
        ("tier_header = 'x-tier'", PROXY, ("x-tier", "unheard-of"), "Ynnn"),
        ("tier_header = 'x-tier'", "192.0.2.1", ("x-tier", "pro"), "Ynnn"),
    ] {
        let app = App::of_file(&format!("default_tier = 'free'\n{setting}\n{rules}{table}"));
        let requests = [(); 4].map(|()| request(peer, "GET /", &[header]));
        assert_eq!(app.send_all(requests).await, expected, "{setting} {peer} {header:?}");
        assert!(!format!("{:?}", app.limiter).contains("\"secret"));
    }
}

#[tokio::test]
async fn a_network_selects_clients_and_a_global_key_gives_them_one_count() {
    let app = App::new(&["limit = '2/h'; key = 'global'; network = '192.0.2.0/24'"]);
    let peers = ["192.0.2.1", "192.0.2.2", "192.0.2.3", "198.51.100.1"];
    assert_eq!(app.send_all(peers.map(|peer| request(peer, "GET /", &[]))).await, "YYnY");
}
