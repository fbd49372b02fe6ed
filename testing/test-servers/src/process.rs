//! A child process, and a port for it.

use std::fs::{self, File};
use std::iter;
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU16, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use socket2::{Domain, Socket, Type};
use tempfile::NamedTempFile;
use which::which;

/// Only so that a test which would hang fails.
const PATIENCE: Duration = Duration::from_secs(60);

/// Below those that outgoing connections take, so a free one is still free a moment later.
const PORTS: Range<u16> = 12_000..30_000;

/// Waits until `condition` holds, and panics with `what` if it never does.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// A port that nothing listens on.
pub fn free_port() -> u16 {
    static NEXT: LazyLock<AtomicU16> = LazyLock::new(|| fastrand::u16(..).into());
    let next = || PORTS.start + NEXT.fetch_add(1, Ordering::Relaxed) % (PORTS.end - PORTS.start);
    iter::repeat_with(next).take(PORTS.len()).find(|&port| can_bind(port)).expect("a free port")
}

/// It must not listen. A program that another thread is starting holds a copy of the socket for a
/// moment, and would answer in place of the server that is not up yet.
fn can_bind(port: u16) -> bool {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).expect("a socket");
    socket.set_reuse_address(true).expect("the server can bind beside such a copy");
    socket.bind(&SocketAddr::from((Ipv4Addr::LOCALHOST, port)).into()).is_ok()
}

/// The first of these programs that is installed.
pub fn program(names: &[&str]) -> PathBuf {
    let find = |name| which(name).or_else(|_| which(Path::new("/usr/sbin").join(name))).ok();
    names.iter().find_map(find).unwrap_or_else(|| panic!("install {}", names.join(" or ")))
}

/// A server that is killed when this is dropped.
#[derive(Debug)]
pub struct Process {
    child: Child,
    log: NamedTempFile,
}

impl Process {
    /// Starts `command`, and waits until it listens on `port`.
    pub fn listening(command: &mut Command, port: u16) -> Self {
        let log = NamedTempFile::new().expect("a file for the log");
        let output = || File::options().append(true).open(log.path()).expect("the log opens");
        let child = command.stdin(Stdio::null()).stdout(output()).stderr(output()).spawn();
        let mut process = Self { child: child.expect("the program starts"), log };
        eventually("the server listens", || {
            assert!(process.status().is_none(), "the server ended:\n{}", process.log());
            TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok()
        });
        process
    }

    /// All that it has printed.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log.path()).unwrap_or_default()).into()
    }

    /// How it ended, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().expect("the child is ours")
    }

    /// Sends it a signal, such as `STOP`, `CONT` or `TERM`.
    pub fn signal(&self, name: &str) {
        let script = format!("kill -s {name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &script]).status().is_ok_and(|it| it.success()));
    }

    /// Ends it without warning.
    pub fn kill(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if thread::panicking() {
            let log = self.log();
            let last: Vec<_> = log.lines().rev().take(5).collect();
            last.iter().rev().for_each(|line| eprintln!("server: {line}"));
        }
    }
}
