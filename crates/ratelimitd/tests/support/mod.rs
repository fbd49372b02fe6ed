//! Helpers that run the `ratelimitd` program and send requests to it.

#![allow(dead_code, reason = "each test target uses only some of the helpers")]

use std::fs;
use std::io::Write;
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;
use test_servers::{Process, Reply, eventually, free_port, request};

pub const SHIPPED_RULES: &str = include_str!("../../deploy/rules.toml");

/// The shipped rules, with the login limit per day in place of per minute. However slowly a test
/// runs, no token is then refilled during it.
pub fn shipped_rules_without_refill() -> String {
    assert!(SHIPPED_RULES.contains("5/min"));
    SHIPPED_RULES.replace("5/min", "5/d")
}

/// A command that runs the program, and ignores any Redis URL in the environment.
pub fn ratelimitd() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ratelimitd"));
    command.env_remove("RATELIMITD_REDIS");
    command
}

/// Runs a command, and returns its standard output if it succeeds, or its standard error if not.
pub fn output(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

/// A temporary folder, which is deleted when it is dropped.
pub struct Folder(pub TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::write(&path, contents).unwrap();
        path
    }
}

/// A rules file with one rule, named `only`. `more` is TOML to put after its limit.
pub fn rule(limit: &str, more: &str) -> String {
    format!("[[rule]]\nname = 'only'\nlimit = '{limit}'\n{more}\n")
}

/// A running `ratelimitd serve`, whose rules are `rules.toml` in `folder`.
pub struct Gateway {
    pub process: Process,
    pub port: u16,
    pub folder: Folder,
}

impl Gateway {
    pub fn start(rules: &str, options: &[&str]) -> Self {
        let folder = Folder::new();
        let port = free_port();
        let mut command = ratelimitd();
        command.args(["serve", "--listen", &format!("127.0.0.1:{port}"), "--rules"]);
        command.arg(folder.write("rules.toml", rules)).args(options);
        Self { process: Process::listening(&mut command, port), port, folder }
    }

    /// Calls `/check` as a proxy would, for a request such as `"GET /"` from the address `client`.
    pub fn ask(&self, client: &str, line: &str) -> Reply {
        let (method, uri) = line.split_once(' ').unwrap();
        let headers =
            [("x-forwarded-for", client), ("x-forwarded-method", method), ("x-forwarded-uri", uri)];
        request(self.port, "GET /check", &headers, "")
    }

    /// Calls `/check`, and returns the connection without waiting for the response.
    pub fn ask_and_hold(&self, line: &str) -> TcpStream {
        let (method, uri) = line.split_once(' ').unwrap();
        let mut connection = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        let headers = format!(
            "x-forwarded-for: 203.0.113.7\r\nx-forwarded-method: {method}\r\nx-forwarded-uri: {uri}"
        );
        connection
            .write_all(format!("GET /check HTTP/1.1\r\n{headers}\r\n\r\n").as_bytes())
            .unwrap();
        connection
    }

    /// Makes the same check `N` times, and returns the statuses.
    pub fn statuses<const N: usize>(&self, client: &str, line: &str) -> [u16; N] {
        [(); N].map(|()| self.ask(client, line).status)
    }

    /// The value of a counter on `/metrics`. `name` leaves out the prefix `ratelimitd_`.
    pub fn metric(&self, name: &str) -> u64 {
        let page = request(self.port, "GET /metrics", &[], "").body;
        let value =
            page.lines().find_map(|line| line.strip_prefix("ratelimitd_")?.strip_prefix(name));
        value.unwrap_or_else(|| panic!("no {name} in\n{page}")).trim().parse().unwrap()
    }

    /// Waits until the counter `name` has reached `value`.
    #[track_caller]
    pub fn wait_for(&self, name: &str, value: u64) {
        eventually(name, || self.metric(name) >= value);
    }
}
