//! One `redis-server` or `valkey-server`.

use std::fs;
use std::process::Command;

use redis::{Client, FromRedisValue, RedisResult};
use tempfile::TempDir;

use crate::{Process, eventually, free_port, program};

/// A running Redis server that saves no data to disk.
#[derive(Debug)]
pub struct Redis {
    /// The server's process, for a test to signal or kill.
    pub process: Process,
    /// The port on which it listens without TLS.
    pub port: u16,
    options: String,
    folder: TempDir,
}

impl Redis {
    /// The password that [`ask`](Self::ask) sends if the server's options contain `requirepass`.
    pub const PASSWORD: &str = "open-sesame";

    /// A server with no password.
    pub fn start() -> Self {
        Self::with_options("")
    }

    /// A server with these lines in its configuration file.
    pub fn with_options(options: &str) -> Self {
        let port = free_port();
        let folder = TempDir::new().expect("a folder");
        let options = format!("bind 127.0.0.1\nport {port}\nsave \"\"\n{options}\n");
        let redis = Self { process: launch(&folder, &options, port), port, options, folder };
        redis.wait_until_ready();
        redis
    }

    /// Kills it and starts it again on the same port, empty.
    pub fn restart(&mut self) {
        self.process.kill();
        self.process = launch(&self.folder, &self.options, self.port);
        self.wait_until_ready();
    }

    /// Its URL, with no password.
    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    /// Runs a command whose arguments are separated by spaces, on a new connection. Panics if it fails.
    #[track_caller]
    pub fn ask<T: FromRedisValue>(&self, command: &str) -> T {
        self.try_ask(command).unwrap_or_else(|error| panic!("{command}: {error}"))
    }

    /// Like [`ask`](Self::ask), for a command that may fail.
    ///
    /// # Errors
    /// If the server cannot be reached, or replies with an error.
    pub fn try_ask<T: FromRedisValue>(&self, command: &str) -> RedisResult<T> {
        let mut connection = Client::open(self.url())?.get_connection()?;
        if self.options.contains("requirepass") {
            redis::cmd("AUTH").arg(Self::PASSWORD).exec(&mut connection)?;
        }
        redis::Cmd::new().arg(command.split(' ').collect::<Vec<_>>()).query(&mut connection)
    }

    /// How many times a command has been run, whether or not it failed.
    pub fn calls_of(&self, command: &str) -> u64 {
        let statistics: String = self.ask("INFO commandstats");
        let rest = statistics.split_once(&format!("cmdstat_{command}:calls="));
        rest.and_then(|(_, rest)| rest.split(',').next()?.parse().ok()).unwrap_or(0)
    }

    fn wait_until_ready(&self) {
        eventually("Redis answers", || self.try_ask::<String>("PING").is_ok());
    }
}

fn launch(folder: &TempDir, options: &str, port: u16) -> Process {
    fs::write(folder.path().join("redis.conf"), options).expect("the folder can be written");
    let mut command = Command::new(program(&["redis-server", "valkey-server"]));
    Process::listening(command.arg("./redis.conf").current_dir(folder), port)
}
