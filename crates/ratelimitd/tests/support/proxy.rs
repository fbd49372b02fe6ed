//! The checks that every proxy must pass with its configuration from `deploy/`.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::thread;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::any;
use socket2::{Domain, Socket, Type};
use test_servers::{Process, free_port, request};

use crate::support::{Folder, Gateway, shipped_rules_without_refill};

/// Runs all the checks on the configuration `shipped`. `start` starts the proxy, and is given a
/// temporary folder, the configuration with free ports filled in, and the port of the proxy.
pub fn check(shipped: &str, start: impl Fn(&Folder, String, u16) -> Process) {
    let folder = Folder::new();
    let application = start_application();
    let proxy_for = |gateway: &Gateway| {
        let port = free_port();
        let ports = [(":8000", port), (":8080", gateway.port), (":3000", application)];
        let text = ports
            .iter()
            .fold(shipped.to_owned(), |text, (old, new)| text.replace(old, &format!(":{new}")));
        (start(&folder, text, port), port)
    };
    let gateway = Gateway::start(&shipped_rules_without_refill(), &[]);
    let (proxy, port) = proxy_for(&gateway);
    limits_each_client(port);
    passes_the_rest_through(port);
    assert_eq!(gateway.metric("unattributed_total"), 0);
    drop(proxy);

    // The login rule fails closed, so with Redis unreachable the proxy must answer 503.
    let nowhere = format!("redis://127.0.0.1:{}", free_port());
    let gateway = Gateway::start(&shipped_rules_without_refill(), &["--redis", &nowhere]);
    let (_proxy, port) = proxy_for(&gateway);
    let denied = request(port, "POST /api/login", &[], "");
    assert_eq!((denied.status, denied.header("retry-after")), (503, "1"));
}

/// Five logins are allowed and the sixth is refused, whatever `X-Forwarded-` headers are forged.
fn limits_each_client(port: u16) {
    for left in (0..5).rev() {
        let forged = format!("203.0.113.{left}");
        let headers = [
            ("x-forwarded-for", &*forged),
            ("x-forwarded-uri", "/"),
            ("x-forwarded-method", "GET"),
        ];
        let reply = request(port, "POST /api//login?next=1", &headers, "a body");
        assert_eq!((reply.status, &*reply.body), (200, "a body"));
        assert_eq!(reply.header("x-ratelimit-remaining"), left.to_string());
        assert!(reply.header("ratelimit-policy").contains(r#""login";q=5;w=86400, "#));
    }
    let refusal = request(port, "POST /api/login", &[], "a body");
    assert_eq!((refusal.status, refusal.header("content-type")), (429, "application/problem+json"));
    assert!(
        refusal.body.contains(r#""status":429"#) && refusal.header("ratelimit").contains("r=0")
    );
    let seconds_per_token = 86_400 / 5;
    assert!((1..=seconds_per_token).contains(&refusal.header("retry-after").parse().unwrap()));
    assert!(login_from(Ipv4Addr::new(127, 0, 0, 2), port).contains(" 200 "));
}

/// A request that no rule applies to, and the application's own 403, pass through unchanged.
fn passes_the_rest_through(port: u16) {
    let unlimited = request(port, "POST /elsewhere", &[], "text");
    assert_eq!(
        (unlimited.status, &*unlimited.body, unlimited.header("ratelimit")),
        (200, "text", "")
    );
    let forbidden = request(port, "GET /api/private", &[], "");
    assert_eq!((forbidden.status, &*forbidden.body), (403, "private"));
}

/// Sends a login from another loopback address, and returns the raw response.
fn login_from(source: Ipv4Addr, port: u16) -> String {
    let mut socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket.bind(&SocketAddr::from((source, 0)).into()).unwrap();
    socket.connect(&SocketAddr::from((Ipv4Addr::LOCALHOST, port)).into()).unwrap();
    socket.write_all(b"POST /api/login HTTP/1.0\r\nHost: a\r\nContent-Length: 0\r\n\r\n").unwrap();
    let mut response = String::new();
    socket.read_to_string(&mut response).unwrap();
    response
}

/// Starts an application that echoes each request's body, and returns its port.
fn start_application() -> u16 {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let port = listener.local_addr().unwrap().port();
    let private = any(async || (StatusCode::FORBIDDEN, "private"));
    let routes = Router::new().route("/api/private", private).fallback(async |body: String| body);
    thread::spawn(move || runtime.block_on(async { axum::serve(listener, routes).await }));
    port
}
