//! Rate limits for nginx, Caddy or any proxy with forward auth. `ratelimitd help` lists the commands.
//!
//! ```sh
//! ratelimitd check rules.toml
//! ratelimitd replay --rules rules.toml access.log
//! ratelimitd serve --rules rules.toml
//! ```

#![forbid(unsafe_code)]

mod redis;
mod replay;
mod rules;
mod serve;

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use ratelimit_http::{LinkError, PublishError, RulesError};

#[derive(Parser)]
#[command(version, about = "Rate limits for nginx, Caddy or any proxy with forward auth")]
enum Command {
    /// Answer a proxy's forward-auth requests
    Serve(serve::Options),
    /// Validate a rules file
    Check {
        /// The rules file
        rules: PathBuf,
    },
    /// Show what the rules would have refused in an nginx or Apache access log
    Replay(replay::Options),
    /// Store a rules file in Redis, for every gateway that runs with --published
    Publish {
        /// The rules file
        rules: PathBuf,
        #[command(flatten)]
        redis: redis::Options,
    },
}

fn run(command: Command) -> Result<()> {
    let runtime = tokio::runtime::Runtime::new;
    match command {
        Command::Serve(options) => runtime()?.block_on(serve::run(options)),
        Command::Check { rules } => rules::check(&rules),
        Command::Replay(options) => replay::run(&options),
        Command::Publish { rules, redis } => runtime()?.block_on(rules::publish(&rules, &redis)),
    }
}

fn main() -> ExitCode {
    let Err(error) = run(Command::parse()) else { return ExitCode::SUCCESS };
    // A closed pipe is not a failure. It happens when the output is piped to `head`.
    if error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {}", describe(&error));
    ExitCode::FAILURE
}

/// Joins an error and its causes with colons. An error from `ratelimit_http` ends the list, because
/// its message already describes its cause.
fn describe(error: &anyhow::Error) -> String {
    let mut messages = Vec::new();
    for cause in error.chain() {
        messages.push(cause.to_string());
        if cause.is::<RulesError>() || cause.is::<LinkError>() || cause.is::<PublishError>() {
            break;
        }
    }
    messages.join(": ")
}
