//! Tests of the layers, around an axum router that is called directly.

mod clients;
mod concurrency;
mod files;
mod reloading;
mod responses;
mod routes;

use std::net::{IpAddr, SocketAddr};

use axum::Router;
use axum::body::Body;
use axum::extract::ConnectInfo;
use http::{Request, Response};
use ratelimit::Time;
use ratelimit_http::{ManualClock, RateLimitLayer, RuleLimiter};
use tower::ServiceExt;

/// An address that the rules from [`file`] trust as a proxy.
const PROXY: &str = "10.0.0.1";
/// The Unix time in seconds at which each test's clock starts.
const START: u64 = 1_800_000_000;

/// A rate-limited router that answers every path, on a clock that only the test moves.
struct App {
    router: Router,
    limiter: RuleLimiter,
    clock: ManualClock,
}

/// A request such as `"GET /"` from `peer`.
fn request(peer: &str, line: &str, headers: &[(&str, &str)]) -> Request<Body> {
    let (method, target) = line.split_once(' ').unwrap();
    let peer = ConnectInfo(SocketAddr::new(peer.parse::<IpAddr>().unwrap(), 4_000));
    let start = Request::builder().method(method).uri(target).extension(peer);
    headers
        .iter()
        .fold(start, |it, (name, value)| it.header(*name, *value))
        .body(Body::empty())
        .unwrap()
}

/// A rules file that trusts [`PROXY`], with one rule for each item of `rules`. An item is the rule's
/// TOML fields, separated by `; `. The rules are named `r0`, `r1` and so on.
fn file(rules: &[&str]) -> String {
    let table = |(index, fields): (usize, &&str)| {
        format!("[[rule]]\nname = 'r{index}'\n{}\n", fields.replace("; ", "\n"))
    };
    format!(
        "trusted_proxies = ['10.0.0.0/8']\n{}",
        String::from_iter(rules.iter().enumerate().map(table))
    )
}

impl App {
    fn new(rules: &[&str]) -> Self {
        Self::of_file(&file(rules))
    }

    fn of_file(text: &str) -> Self {
        let clock = ManualClock::new();
        clock.set(Time::from_secs(START));
        let limiter = RuleLimiter::with_clock(text.parse().unwrap(), &clock);
        let router =
            Router::new().fallback(async || "hello").layer(RateLimitLayer::new(limiter.clone()));
        Self { router, limiter, clock }
    }

    async fn send(&self, request: Request<Body>) -> Response<Body> {
        self.router.clone().oneshot(request).await.unwrap()
    }

    async fn get(&self) -> Response<Body> {
        self.send(request("192.0.2.1", "GET /", &[])).await
    }

    /// Sends the requests, and returns a letter for each: `Y` if it is allowed, and `n` for a 429.
    async fn send_all(&self, requests: impl IntoIterator<Item = Request<Body>>) -> String {
        let mut letters = String::new();
        for request in requests {
            letters.push(match self.send(request).await.status().as_u16() {
                200 => 'Y',
                429 => 'n',
                other => panic!("status {other}"),
            });
        }
        letters
    }

    /// Like [`Self::send_all`], for requests such as `"GET /"` from one client.
    async fn send_lines(&self, lines: &[&str]) -> String {
        self.send_all(lines.iter().map(|line| request("192.0.2.1", line, &[]))).await
    }

    /// Like [`Self::send_lines`], for the same request `count` times.
    async fn repeat(&self, line: &str, count: usize) -> String {
        self.send_lines(&vec![line; count]).await
    }
}
