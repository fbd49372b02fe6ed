//! Several copies of the service, as processes, on a real server.

use std::io::Write;
use std::net::TcpStream;
use std::process::Command;
use std::thread;

use test_servers::{Process, Redis, Reply, eventually, free_port, request};

const BODY: &str = r#"{"amount":100}"#;
const HEADERS: [(&str, &str); 3] =
    [("x-api-key", "ada"), ("idempotency-key", "order-42"), ("content-type", "application/json")];

struct Server {
    process: Process,
    port: u16,
}

impl Server {
    fn start(redis: &Redis, options: &str) -> Self {
        let (port, mut command) = (free_port(), Command::new(env!("CARGO_BIN_EXE_payments")));
        command.args(["--listen", &format!("127.0.0.1:{port}"), "--redis", &redis.url()]);
        let server =
            Self { process: Process::listening(command.args(options.split(' ')), port), port };
        // A 415 has come from the handler's side of both layers.
        let name = port.to_string();
        let probe = [("x-api-key", name.as_str()), ("idempotency-key", "probe")];
        eventually("it has Redis", || request(port, "POST /charges", &probe, "").status == 415);
        server
    }

    fn pay(&self) -> Reply {
        request(self.port, "POST /charges", &HEADERS, BODY)
    }

    /// Sends the request, and waits only until the handler has begun.
    fn start_paying(&self) -> TcpStream {
        let headers = HEADERS.map(|(name, value)| format!("{name}: {value}\r\n")).concat();
        let text = format!(
            "POST /charges HTTP/1.1\r\n{headers}content-length: {}\r\n\r\n{BODY}",
            BODY.len()
        );
        let mut connection = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        connection.write_all(text.as_bytes()).unwrap();
        self.wait_for("asking the bank");
        connection
    }

    /// As a client does, with pauses that keep it under the rate limit.
    fn pay_until_answered(&self) -> Reply {
        let mut reply = self.pay();
        eventually("it is answered", || {
            thread::sleep(std::time::Duration::from_millis(200));
            if matches!(reply.status, 409 | 429 | 503) {
                reply = self.pay();
            }
            reply.status == 201
        });
        reply
    }

    fn wait_for(&self, text: &str) {
        eventually(text, || self.process.log().contains(text));
    }

    fn charges(&self) -> usize {
        self.process.log().matches("charged").count()
    }
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn twenty_five_requests_over_three_processes_charge_once() {
    let redis = Redis::start();
    let servers = [(); 3].map(|()| Server::start(&redis, "--bank-time 300"));
    let replies = thread::scope(|scope| {
        let start = |caller: usize| {
            let server = &servers[caller % 3];
            scope.spawn(|| server.pay())
        };
        std::array::from_fn::<_, 25, _>(start).map(|caller| caller.join().unwrap())
    });
    let receipt = servers[0].pay_until_answered().body;
    assert!(
        replies.iter().all(|it| matches!(it.status, 409 | 503) || it.body == receipt),
        "{replies:?}"
    );
    assert!(replies.iter().all(|it| !it.header("ratelimit").is_empty()));
    assert_eq!(servers.iter().map(Server::charges).sum::<usize>(), 1);
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_client_that_disconnects_is_charged_once_even_if_that_takes_several_leases() {
    let redis = Redis::start();
    let (first, second) = (
        Server::start(&redis, "--bank-time 5000 --lease 2000"),
        Server::start(&redis, "--bank-time 0"),
    );
    drop(first.start_paying());
    assert_eq!(second.pay_until_answered().header("idempotent-replayed"), "true");
    assert_eq!((first.charges(), second.charges()), (1, 0));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_killed_owners_key_is_free_when_its_lease_ends() {
    let redis = Redis::start();
    let (mut owner, heir) = (
        Server::start(&redis, "--bank-time 600000 --lease 2000"),
        Server::start(&redis, "--bank-time 0"),
    );
    let _waiting = owner.start_paying();
    assert_eq!(heir.pay().status, 409);
    owner.process.kill();
    assert_eq!(heir.pay_until_answered().header("idempotent-replayed"), "");
    assert_eq!((owner.charges(), heir.charges()), (0, 1));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn an_owner_that_is_paused_past_its_lease_overwrites_nothing() {
    let redis = Redis::start();
    let (late, heir) = (
        Server::start(&redis, "--bank-time 3000 --lease 2000"),
        Server::start(&redis, "--bank-time 0"),
    );
    let _waiting = late.start_paying();
    late.process.signal("STOP");
    let receipt = heir.pay_until_answered().body;
    late.process.signal("CONT");
    late.wait_for("was not honoured");
    assert_eq!(late.pay_until_answered().body, receipt);
    // This is one of the ways in which an effect happens twice.
    assert_eq!((late.charges(), heir.charges()), (1, 1));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn nothing_runs_while_redis_is_down_and_a_charge_that_spans_its_restart_is_recorded() {
    let mut redis = Redis::start();
    let (owner, other) =
        (Server::start(&redis, "--bank-time 1000"), Server::start(&redis, "--bank-time 0"));
    let mut waiting = owner.start_paying();
    redis.process.kill();
    assert_eq!(other.pay().status, 503);
    owner.wait_for("charged");
    redis.restart();
    std::io::Read::read_exact(&mut waiting, &mut [0]).unwrap();
    assert_eq!(other.pay_until_answered().header("idempotent-replayed"), "true");
    assert_eq!((owner.charges(), other.charges()), (1, 0));
}
