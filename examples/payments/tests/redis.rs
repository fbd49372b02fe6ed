//! Runs several copies of the service as processes, sharing a real Redis server.
//!
//! No test races the clock. The bank answers only when a test lets it, and a lease expires only when
//! a test expires it in Redis.

use std::fs::File;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::thread;

use tempfile::TempDir;
use test_servers::{Process, Redis, Reply, eventually, free_port, request};

const BODY: &str = r#"{"amount":100}"#;
const HEADERS: [(&str, &str); 3] =
    [("x-api-key", "ada"), ("idempotency-key", "order-42"), ("content-type", "application/json")];

/// In milliseconds. It is so long that no test sees it expire or be renewed.
const LONG_LEASE: u64 = 3_600_000;

/// One copy of the service.
struct Server {
    process: Process,
    port: u16,
    /// The bank answers once this folder holds a file named `answer`.
    bank_folder: TempDir,
}

impl Server {
    /// Starts a server whose bank does not answer until [`Self::let_bank_answer`] is called.
    fn with_waiting_bank(redis: &Redis, lease: u64) -> Self {
        let port = free_port();
        let bank_folder = TempDir::new().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_payments"));
        command.args(["--listen", &format!("127.0.0.1:{port}"), "--redis", &redis.url()]);
        command.args(["--deadline", "30000", "--lease", &lease.to_string(), "--bank-time", "0"]);
        command.arg("--bank-waits-for").arg(bank_folder.path().join("answer"));
        let server = Self { process: Process::listening(&mut command, port), port, bank_folder };
        server.wait_until_connected();
        server
    }

    /// Starts a server whose bank answers at once.
    fn start(redis: &Redis) -> Self {
        let server = Self::with_waiting_bank(redis, LONG_LEASE);
        server.let_bank_answer();
        server
    }

    fn let_bank_answer(&self) {
        File::create(self.bank_folder.path().join("answer")).unwrap();
    }

    /// Sends requests with no content type until one gets 415. That status comes from inside the
    /// idempotency layer, so it shows that a key was claimed in Redis. It also frees that key again.
    fn wait_until_connected(&self) {
        let mut probes = 0;
        eventually("the server reaches Redis", || {
            // Each probe has its own API key, so that the rate limit does not refuse it.
            probes += 1;
            let caller = format!("probe-{}-{probes}", self.port);
            let headers = [("x-api-key", caller.as_str()), ("idempotency-key", "probe")];
            request(self.port, "POST /charges", &headers, "").status == 415
        });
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
        self.wait_for_log("asking the bank");
        connection
    }

    fn wait_for_log(&self, text: &str) {
        eventually(text, || self.process.log().contains(text));
    }

    fn charges(&self) -> usize {
        self.process.log().matches("charged").count()
    }
}

/// The Redis key of the payment's claim or record.
fn stored_key(redis: &Redis) -> String {
    let [key]: [String; 1] = redis.ask("KEYS *:idempotency:*");
    key
}

/// Does to the payment's claim what the end of its lease would do.
fn expire_lease(redis: &Redis) {
    let key = stored_key(redis);
    assert!(redis.ask::<i64>(&format!("PTTL {key}")) > 0, "the claim would never expire");
    redis.ask::<()>(&format!("PEXPIRE {key} 0"));
}

/// Raises the claim's TTL to a day, and waits until its owner has set it back to one lease.
fn wait_for_renewal(redis: &Redis) {
    let key = stored_key(redis);
    redis.ask::<()>(&format!("EXPIRE {key} 86400"));
    let ttl = format!("TTL {key}");
    eventually("the lease is renewed", || (1..=60).contains(&redis.ask::<i64>(&ttl)));
}

/// The status, and whether the response is marked as a replay.
fn summary(reply: &Reply) -> (u16, bool) {
    (reply.status, reply.header("idempotent-replayed") == "true")
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn twenty_five_requests_over_three_processes_charge_once() {
    let redis = Redis::start();
    let servers = [(); 3].map(|()| Server::with_waiting_bank(&redis, LONG_LEASE));
    let replies = thread::scope(|scope| {
        let callers: [_; 25] = std::array::from_fn(|caller| {
            let server = &servers[caller % 3];
            scope.spawn(|| server.pay())
        });
        eventually("all but the owner are answered", || {
            callers.iter().filter(|caller| caller.is_finished()).count() >= 24
        });
        servers.iter().for_each(Server::let_bank_answer);
        callers.map(|caller| caller.join().unwrap())
    });
    let replay = servers[0].pay();
    assert_eq!(summary(&replay), (201, true));
    assert_eq!(replies.iter().filter(|it| it.status == 409).count(), 24, "{replies:?}");
    assert!(replies.iter().any(|it| it.body == replay.body), "{replies:?}");
    assert!(replies.iter().all(|it| !it.header("ratelimit").is_empty()));
    assert_eq!(servers.iter().map(Server::charges).sum::<usize>(), 1);
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_client_that_disconnects_is_charged_once_and_its_lease_is_renewed_meanwhile() {
    let redis = Redis::start();
    // The owner renews every 100 ms, but the store raises the TTL to twice the deadline: 60 s.
    let owner = Server::with_waiting_bank(&redis, 300);
    let other = Server::start(&redis);
    drop(owner.start_paying());
    for _ in 0..3 {
        wait_for_renewal(&redis);
        assert_eq!(other.pay().status, 409);
    }
    owner.let_bank_answer();
    // A record's second byte is its state.
    let state = format!("GETRANGE {} 1 1", stored_key(&redis));
    eventually("the result is recorded", || redis.ask::<String>(&state) == "R");
    assert_eq!(summary(&other.pay()), (201, true));
    assert_eq!((owner.charges(), other.charges()), (1, 0));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn a_killed_owners_key_is_free_when_its_lease_ends() {
    let redis = Redis::start();
    let mut owner = Server::with_waiting_bank(&redis, LONG_LEASE);
    let successor = Server::start(&redis);
    let _connection = owner.start_paying();
    owner.process.kill();
    assert_eq!(successor.pay().status, 409);
    expire_lease(&redis);
    assert_eq!(summary(&successor.pay()), (201, false));
    assert_eq!((owner.charges(), successor.charges()), (0, 1));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn an_owner_that_is_paused_past_its_lease_overwrites_nothing() {
    let redis = Redis::start();
    let late = Server::with_waiting_bank(&redis, LONG_LEASE);
    let successor = Server::start(&redis);
    let _connection = late.start_paying();
    late.process.signal("STOP");
    expire_lease(&redis);
    let receipt = successor.pay();
    assert_eq!(summary(&receipt), (201, false));
    late.process.signal("CONT");
    late.let_bank_answer();
    late.wait_for_log("was not honoured");
    assert_eq!(late.pay().body, receipt.body);
    // The fencing token protected the record, but the effect has happened twice, as the docs warn.
    assert_eq!((late.charges(), successor.charges()), (1, 1));
}

#[test]
#[ignore = "needs redis-server: cargo xtask ci runs it"]
fn nothing_runs_while_redis_is_down_and_a_charge_that_spans_its_restart_is_recorded() {
    let mut redis = Redis::start();
    let owner = Server::with_waiting_bank(&redis, LONG_LEASE);
    let other = Server::start(&redis);
    let mut connection = owner.start_paying();
    redis.process.kill();
    assert_eq!(other.pay().status, 503);
    owner.let_bank_answer();
    owner.wait_for_log("charged");
    redis.restart();
    // The owner responds only after it has recorded the result.
    connection.read_exact(&mut [0]).unwrap();
    other.wait_until_connected();
    assert_eq!(summary(&other.pay()), (201, true));
    assert_eq!((owner.charges(), other.charges()), (1, 0));
}
