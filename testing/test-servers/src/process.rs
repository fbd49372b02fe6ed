//! Runs a server as a child process, and waits for conditions without a fixed sleep.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;
use which::which;

/// How long [`eventually`] waits. It is far longer than any test needs, and only turns a hang into a
/// failure.
const TIMEOUT: Duration = Duration::from_secs(60);

/// Polls `condition` until it holds. After a minute it panics with `what`, which describes it.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < TIMEOUT, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// The path of the first of these programs that is installed. Panics if none is.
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

    /// Everything that it has written to stdout and stderr so far.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log.path()).unwrap_or_default()).into()
    }

    /// Its exit status, or `None` if it is still running.
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().expect("the child is ours")
    }

    /// Sends it a signal, such as `STOP`, `CONT` or `TERM`.
    pub fn signal(&self, name: &str) {
        let script = format!("kill -s {name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &script]).status().is_ok_and(|it| it.success()));
    }

    /// Kills it with no chance to clean up, and waits until it has exited.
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
