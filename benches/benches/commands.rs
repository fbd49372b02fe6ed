//! Times whole programs, run as their users run them: `ratelimitd`, the cache simulator and the lab
//! harness.

use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use benches::Suite;
use benches::input::{self, format_size};
use test_servers::{Process, free_port};
use wait4::Wait4;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const RULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/ratelimitd/deploy/rules.toml");

fn cargo(folder: impl AsRef<Path>, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(folder).args(arguments.split(' '));
    command
}

fn release_program(program: &str) -> Command {
    Command::new(Path::new(ROOT).join("target/release").join(program))
}

/// Runs `command`, checks its exit code, and reports its wall time and peak memory.
fn measure(suite: &mut Suite, name: &str, command: &mut Command, exit_code: i32) {
    let start = Instant::now();
    let ended = command.stdout(Stdio::null()).spawn().unwrap().wait4().unwrap();
    assert_eq!(ended.status.code(), Some(exit_code), "{name}");
    suite.add_figure(name, "seconds", start.elapsed().as_secs_f64());
    suite.add_figure(name, "peak MB", ended.rusage.maxrss as f64 / 1e6);
}

fn write_lines(path: &Path, lines: impl Iterator<Item = String>) {
    let mut file = BufWriter::new(File::create(path).unwrap());
    lines.for_each(|line| writeln!(file, "{line}").unwrap());
}

/// Times `ratelimitd replay` on an access log, and the simulator on a trace, each of `lines` lines.
/// The log has a thousand requests per second from 100,000 clients, with a Zipf distribution.
fn replay_and_simulate(suite: &mut Suite, folder: &Path, lines: usize) {
    let file = folder.join("input");
    let clients = input::zipf::<u64>(100_000, 1 << 20);
    let clients = || clients.iter().cycle().take(lines);
    let request = |(number, &client): (usize, &u64)| {
        let second = number / 1_000;
        let address = input::client_address(client);
        let time = format!(
            "31/Jan/2027:{:02}:{:02}:{:02} +0000",
            second / 3_600,
            second / 60 % 60,
            second % 60
        );
        format!(
            r#"{address} - - [{time}] "GET /api/items/{number} HTTP/1.1" 200 512 "-" "Mozilla/5.0 (X11; Linux)""#
        )
    };
    write_lines(&file, clients().enumerate().map(request));
    let name = format!("ratelimitd replay, {} lines", format_size(lines));
    measure(
        suite,
        &name,
        release_program("ratelimitd").args(["replay", "--rules", RULES]).arg(&file),
        0,
    );
    write_lines(&file, clients().map(u64::to_string));
    let name = format!("simulate, {} requests", format_size(lines));
    measure(
        suite,
        &name,
        release_program("examples/simulate").arg(&file).args(["--capacity", "10000"]),
        0,
    );
}

/// Times round trips to `ratelimitd serve`, one at a time on one connection. `/health` does no rate
/// limiting, so it shows the cost of HTTP alone.
fn serve(suite: &mut Suite) {
    let port = free_port();
    let mut command = release_program("ratelimitd");
    command.args(["serve", "--rules", RULES, "--listen", &format!("127.0.0.1:{port}")]);
    let _server = Process::listening(&mut command, port);
    let mut connection = TcpStream::connect(("127.0.0.1", port)).unwrap();
    let mut response = [0; 1_024];
    for path in ["/health", "/check"] {
        let start = Instant::now();
        let calls = 30_000;
        for client in 0..calls {
            let headers = format!(
                "x-forwarded-for: 198.18.{}.{}\r\nx-forwarded-method: GET",
                client / 256,
                client % 256
            );
            let request =
                format!("GET {path} HTTP/1.1\r\n{headers}\r\nx-forwarded-uri: /api/items\r\n\r\n");
            connection.write_all(request.as_bytes()).unwrap();
            assert!(
                connection.read(&mut response).unwrap() > 0
                    && response.starts_with(b"HTTP/1.1 200")
            );
        }
        suite.add_figure(
            "ratelimitd serve, µs per round trip",
            path,
            start.elapsed().as_secs_f64() * 1e6 / f64::from(calls),
        );
    }
}

/// Times `cargo xtask lab lru` at three points of an attempt. It works in a fresh clone, so that it
/// does not touch the attempts or the practice log in this checkout.
fn harness(suite: &mut Suite, folder: &Path) {
    let mut git = Command::new("git");
    git.args(["clone", "--quiet", ROOT, "clone"]).current_dir(folder);
    assert!(git.status().unwrap().success());
    let clone = folder.join("clone");
    let lab = || cargo(&clone, "--quiet xtask lab lru");
    measure(suite, "lab lru, the first verdict with nothing built", &mut lab(), 0);
    let attempts =
        fs::read_dir(clone.join("labs/attempts")).unwrap().map(|entry| entry.unwrap().path());
    let source =
        attempts.map(|attempt| attempt.join("src")).find(|source| source.exists()).unwrap();
    let solved = |file| fs::read_to_string(clone.join("labs/lru/solution").join(file)).unwrap();
    writeln!(File::options().append(true).open(source.join("cache.rs")).unwrap(), "// a save")
        .unwrap();
    measure(suite, "lab lru, from a save to the next failure", &mut lab(), 1);
    ["cache.rs", "shared.rs"]
        .into_iter()
        .for_each(|file| fs::write(source.join(file), solved(file)).unwrap());
    measure(suite, "lab lru, the first full pass", &mut lab(), 0);
}

fn main() {
    let mut suite = Suite::new("commands");
    let folder = tempfile::tempdir().unwrap();
    if suite.is_selected("ratelimitd", "simulate") {
        let build =
            "build --locked --release -p ratelimitd -p cache --bin ratelimitd --example simulate";
        assert!(cargo(ROOT, build).status().unwrap().success());
        [1_000_000, 10_000_000]
            .into_iter()
            .for_each(|lines| replay_and_simulate(&mut suite, folder.path(), lines));
        serve(&mut suite);
    }
    if suite.is_selected("lab", "lru") {
        harness(&mut suite, folder.path());
    }
    suite.finish();
}
