//! The time that `ratelimit-http`'s layer adds to a request, beside tower_governor's.

use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, SystemTime};

use axum::body::Body;
use axum::extract::ConnectInfo;
use axum::http::{HeaderName, HeaderValue, Request, Response};
use benches::{Goal, LEAST, OURS, Suite, input};
use checked_sync::block_on;
use ratelimit_http::{RateLimitLayer, RuleLimiter, Rules};
use tower::{Layer, Service, ServiceExt, service_fn};
use tower_governor::GovernorLayer;
use tower_governor::governor::GovernorConfigBuilder;
use tower_governor::key_extractor::SmartIpKeyExtractor;

const SAME: &str = "the layer's added time, same headers";
const QUIET: &str = "the layer's added time, no headers";
const REFUSING: &str = "the layer's added time, refusing";
const RULES: &str = "the layer's added time, 3 of 20 rules";
const PEER: &str = "tower_governor";
const BARE: &str = "no layer";
const HEADERS: [HeaderName; 5] = [
    HeaderName::from_static("x-ratelimit-limit"),
    HeaderName::from_static("x-ratelimit-remaining"),
    HeaderName::from_static("x-ratelimit-reset"),
    HeaderName::from_static("ratelimit"),
    HeaderName::from_static("ratelimit-policy"),
];

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Direct,
    Proxied,
}

struct Workload {
    name: String,
    way: Way,
    clients: Vec<(Ipv4Addr, HeaderValue)>,
}

impl Workload {
    fn new(way: Way, count: usize) -> Self {
        let address = |id: u64| Ipv4Addr::from(0xc612_0000 + id as u32);
        let client = |id| (address(id), address(id).to_string().parse().unwrap());
        let name = format!(
            "{} clients{}",
            input::short(count),
            if way == Way::Proxied { ", proxied" } else { "" }
        );
        Self {
            name,
            way,
            clients: input::uniform(input::near(count), 1 << 18).into_iter().map(client).collect(),
        }
    }

    fn time<S: Service<Request<()>, Error = Infallible>>(
        &self,
        suite: &mut Suite,
        [case, name]: [&str; 2],
        mut service: S,
    ) {
        if !suite.wants(case, &self.name) {
            return;
        }
        suite.time([case, &self.name, name], &self.clients, |(address, text)| {
            let mut request = Request::new(());
            *request.uri_mut() = axum::http::Uri::from_static("/api/users/42");
            let peer = if self.way == Way::Direct { *address } else { Ipv4Addr::LOCALHOST };
            request.extensions_mut().insert(ConnectInfo(SocketAddr::from((peer, 4_000))));
            if self.way == Way::Proxied {
                request
                    .headers_mut()
                    .insert(HeaderName::from_static("x-forwarded-for"), text.clone());
            }
            block_on(service.call(request))
        });
    }

    fn compare<A, B>(&self, suite: &mut Suite, case: &str, ours: A, peer: B)
    where
        A: Service<Request<()>, Error = Infallible>,
        B: Service<Request<()>, Error = Infallible>,
    {
        self.time(suite, [case, OURS], ours);
        let whole = suite.last_time();
        self.time(suite, [case, PEER], peer);
        if case == SAME {
            self.time(suite, [case, LEAST], service_fn(hello).map_response(add_five_fixed_headers));
        }
        self.time(suite, [case, BARE], service_fn(hello));
        if suite.wants(case, &self.name) {
            suite.figure(&format!("ns, {case}"), &self.name, whole - suite.last_time());
            suite.subtract([case, &self.name, BARE]);
        }
    }
}

fn hello(_: Request<()>) -> std::future::Ready<Result<Response<Body>, Infallible>> {
    std::future::ready(Ok(Response::new(Body::empty())))
}

/// The peer writes two of our five headers. These are the rest, as cheaply as a user would add them.
fn add_the_other_headers(mut response: Response<Body>) -> Response<Body> {
    let ([_, remaining, reset, state, policy], headers) = (HEADERS, response.headers_mut());
    let text = ["\"api\";r=", headers[remaining].to_str().unwrap(), ";t=1"].concat();
    headers.insert(reset, SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs().into());
    headers.insert(state, text.try_into().unwrap());
    headers.insert(policy, const { HeaderValue::from_static("\"api\";q=1000000000;w=1") });
    response
}

/// With no limiter, and no text to write.
fn add_five_fixed_headers(mut response: Response<Body>) -> Response<Body> {
    for name in HEADERS {
        response.headers_mut().insert(name, const { HeaderValue::from_static("1") });
    }
    response
}

fn ours(limit: &str, routes: &[String]) -> RateLimitLayer {
    let rule = |route: &String| {
        format!("[[rule]]\nname = '{route}'\nroute = '{route}'\nlimit = '{limit}'\n")
    };
    let rules = routes.iter().map(rule).collect::<String>();
    let text = format!(
        "trusted_proxies = ['127.0.0.1']\n[[rule]]\nname = 'api'\nlimit = '{limit}'\n{rules}"
    );
    RateLimitLayer::new(RuleLimiter::new(text.parse::<Rules>().unwrap()))
}

fn run(suite: &mut Suite, workload: &Workload) {
    // Slow enough that no key is swept between its requests, and with a burst that never runs out.
    let (roomy, hello) = ("1000000000/30y", service_fn(hello));
    let config = |burst| {
        let mut builder = GovernorConfigBuilder::default();
        builder.period(Duration::from_secs(1)).burst_size(burst);
        builder
    };
    macro_rules! cases {
        ($($extractor:tt)*) => {{
            let peer = GovernorLayer::new(config(1_000_000_000)$($extractor)*.finish().unwrap());
            workload.compare(suite, QUIET, ours(roomy, &[]).without_quota_headers().layer(hello), peer.layer(hello));

            let with_headers = |burst| {
                GovernorLayer::new(config(burst)$($extractor)*.use_headers().finish().unwrap())
                    .layer(hello)
                    .map_response(add_the_other_headers)
            };
            workload.compare(suite, SAME, ours(roomy, &[]).layer(hello), with_headers(1_000_000_000));
            workload.compare(suite, REFUSING, ours("1/s", &[]).layer(hello), with_headers(1));

            let others = (0..17).map(|number| format!("/api/things{number}/{{id}}"));
            let routes: Vec<_> = others.chain(["/api/{*rest}".into(), "/api/users/{id}".into()]).collect();
            workload.compare(suite, RULES, ours(roomy, &routes).layer(hello), with_headers(1_000_000_000));
        }};
    }
    // The peer's type changes with where it looks for the address.
    match workload.way {
        Way::Direct => cases!(),
        Way::Proxied => cases!(.key_extractor(SmartIpKeyExtractor)),
    }
}

fn main() {
    let mut suite = Suite::new("ratelimit-http");
    for (way, clients) in [(Way::Direct, 1), (Way::Direct, 100_000), (Way::Proxied, 10_000)] {
        run(&mut suite, &Workload::new(way, clients));
    }
    suite.compare(SAME, &[PEER], Some(Goal { floor: 1.0, target: 2.0 }));
    for case in [QUIET, REFUSING, RULES] {
        suite.compare(case, &[PEER], None);
    }
    suite.finish();
}
