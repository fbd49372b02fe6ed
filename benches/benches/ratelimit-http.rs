//! Compares the time that `ratelimit-http`'s layer adds to a request with the time that
//! tower_governor's adds.

use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, SystemTime};

use axum::body::Body;
use axum::extract::ConnectInfo;
use axum::http::{HeaderName, HeaderValue, Request, Response};
use benches::{Goal, LOWER_BOUND, OURS, Suite, input};
use checked_sync::block_on;
use ratelimit_http::{RateLimitLayer, RuleLimiter, Rules};
use tower::{Layer, Service, ServiceExt, service_fn};
use tower_governor::GovernorLayer;
use tower_governor::governor::GovernorConfigBuilder;
use tower_governor::key_extractor::SmartIpKeyExtractor;

// The names of the cases, each of which is a row of the report.
const SAME_HEADERS: &str = "the layer's added time, same headers";
const NO_HEADERS: &str = "the layer's added time, no headers";
const REFUSING: &str = "the layer's added time, refusing";
const MANY_RULES: &str = "the layer's added time, 3 of 20 rules";

// The names of the other contenders.
const PEER: &str = "tower_governor";
const NO_LAYER: &str = "no layer";

/// The quota headers that our layer adds to a response.
const HEADERS: [HeaderName; 5] = [
    HeaderName::from_static("x-ratelimit-limit"),
    HeaderName::from_static("x-ratelimit-remaining"),
    HeaderName::from_static("x-ratelimit-reset"),
    HeaderName::from_static("ratelimit"),
    HeaderName::from_static("ratelimit-policy"),
];

/// How clients reach the service.
#[derive(Clone, Copy, PartialEq)]
enum Connection {
    /// The client's address is the socket's peer address.
    Direct,
    /// A trusted proxy passes the client's address in `X-Forwarded-For`.
    Proxied,
}

struct Workload {
    name: String,
    connection: Connection,
    /// The client of each request, as an address and as a header value.
    clients: Vec<(Ipv4Addr, HeaderValue)>,
}

impl Workload {
    fn new(connection: Connection, count: usize) -> Self {
        let client = |id| {
            let address = input::client_address(id);
            (address, address.to_string().parse().unwrap())
        };
        let suffix = if connection == Connection::Proxied { ", proxied" } else { "" };
        let name = format!("{} clients{suffix}", input::format_size(count));
        let ids = input::uniform(input::varied(count), 1 << 18);
        Self { name, connection, clients: ids.into_iter().map(client).collect() }
    }

    /// Times building a request and passing it through `service`.
    fn time<S: Service<Request<()>, Error = Infallible>>(
        &self,
        suite: &mut Suite,
        [case, name]: [&str; 2],
        mut service: S,
    ) {
        if !suite.is_selected(case, &self.name) {
            return;
        }
        suite.time([case, &self.name, name], &self.clients, |(address, text)| {
            let mut request = Request::new(());
            *request.uri_mut() = axum::http::Uri::from_static("/api/users/42");
            let peer =
                if self.connection == Connection::Direct { *address } else { Ipv4Addr::LOCALHOST };
            request.extensions_mut().insert(ConnectInfo(SocketAddr::from((peer, 4_000))));
            if self.connection == Connection::Proxied {
                request
                    .headers_mut()
                    .insert(HeaderName::from_static("x-forwarded-for"), text.clone());
            }
            block_on(service.call(request))
        });
    }

    /// Times both layers, and subtracts the time of the same requests with no layer.
    fn compare<A, B>(&self, suite: &mut Suite, case: &str, ours: A, peer: B)
    where
        A: Service<Request<()>, Error = Infallible>,
        B: Service<Request<()>, Error = Infallible>,
    {
        self.time(suite, [case, OURS], ours);
        let ours_with_handler = suite.last_nanos_per_call();
        self.time(suite, [case, PEER], peer);
        if case == SAME_HEADERS {
            self.time(
                suite,
                [case, LOWER_BOUND],
                service_fn(hello).map_response(add_five_fixed_headers),
            );
        }
        self.time(suite, [case, NO_LAYER], service_fn(hello));
        if suite.is_selected(case, &self.name) {
            suite.add_figure(
                &format!("ns, {case}"),
                &self.name,
                ours_with_handler - suite.last_nanos_per_call(),
            );
            suite.subtract([case, &self.name, NO_LAYER]);
        }
    }
}

fn hello(_: Request<()>) -> std::future::Ready<Result<Response<Body>, Infallible>> {
    std::future::ready(Ok(Response::new(Body::empty())))
}

/// tower_governor writes two of our five headers. This adds the other three as cheaply as a user
/// could, so that both layers produce the same headers.
fn add_the_other_headers(mut response: Response<Body>) -> Response<Body> {
    let [_, remaining, reset, state, policy] = HEADERS;
    let headers = response.headers_mut();
    let text = ["\"api\";r=", headers[remaining].to_str().unwrap(), ";t=1"].concat();
    headers.insert(reset, SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs().into());
    headers.insert(state, text.try_into().unwrap());
    headers.insert(policy, const { HeaderValue::from_static("\"api\";q=1000000000;w=1") });
    response
}

/// The lower bound: it inserts the five headers, with no limiter and no values to format.
fn add_five_fixed_headers(mut response: Response<Body>) -> Response<Body> {
    for name in HEADERS {
        response.headers_mut().insert(name, const { HeaderValue::from_static("1") });
    }
    response
}

/// Our layer, with one rule for all requests and one more for each of `routes`.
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
    // This limit's burst never runs out, and it refills so slowly that no client's state is removed
    // as idle between its requests.
    let never_reached = "1000000000/30y";
    let hello = service_fn(hello);
    let config = |burst| {
        let mut builder = GovernorConfigBuilder::default();
        builder.period(Duration::from_secs(1)).burst_size(burst);
        builder
    };
    macro_rules! cases {
        ($($extractor:tt)*) => {{
            let peer = GovernorLayer::new(config(1_000_000_000)$($extractor)*.finish().unwrap());
            workload.compare(suite, NO_HEADERS, ours(never_reached, &[]).without_quota_headers().layer(hello), peer.layer(hello));

            let with_headers = |burst| {
                GovernorLayer::new(config(burst)$($extractor)*.use_headers().finish().unwrap())
                    .layer(hello)
                    .map_response(add_the_other_headers)
            };
            workload.compare(suite, SAME_HEADERS, ours(never_reached, &[]).layer(hello), with_headers(1_000_000_000));
            workload.compare(suite, REFUSING, ours("1/s", &[]).layer(hello), with_headers(1));

            let others = (0..17).map(|number| format!("/api/things{number}/{{id}}"));
            let routes: Vec<_> = others.chain(["/api/{*rest}".into(), "/api/users/{id}".into()]).collect();
            workload.compare(suite, MANY_RULES, ours(never_reached, &routes).layer(hello), with_headers(1_000_000_000));
        }};
    }
    // The cases are a macro because the peer's type depends on where it looks for the client's
    // address.
    match workload.connection {
        Connection::Direct => cases!(),
        Connection::Proxied => cases!(.key_extractor(SmartIpKeyExtractor)),
    }
}

fn main() {
    let mut suite = Suite::new("ratelimit-http");
    for (connection, clients) in
        [(Connection::Direct, 1), (Connection::Direct, 100_000), (Connection::Proxied, 10_000)]
    {
        run(&mut suite, &Workload::new(connection, clients));
    }
    suite.compare(SAME_HEADERS, &[PEER], Some(Goal { floor: 1.0, target: 2.0 }));
    for case in [NO_HEADERS, REFUSING, MANY_RULES] {
        suite.compare(case, &[PEER], None);
    }
    suite.finish();
}
