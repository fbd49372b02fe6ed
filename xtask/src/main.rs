//! The lab harness and the project's checks. `cargo xtask help` lists the commands.

#![forbid(unsafe_code)]

mod adoption;
mod bench;
mod cargo;
mod ci;
mod counting;
mod dependencies;
mod grade;
mod lab;
mod mutants;
mod pitfall;
mod practice;
mod regrade;
mod repo;
mod scratch;
mod servers;
mod shipped;
mod ui;
mod verify;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::repo::Repo;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Groundwork's labs and checks")]
enum Command {
    /// List the labs, or work on one
    Lab(lab::Options),
    /// Show the practice log as trends, with the mistakes that recur
    Log,
    /// Grade committed attempts again, and summarise the practice log as Markdown
    Regrade(regrade::Options),
    /// Run every check that `cargo test --workspace` leaves out
    Ci {
        /// Only this check
        name: Option<String>,
    },
    /// Run the thread scenarios under loom and under shuttle
    Loom {
        /// Only this crate
        name: Option<String>,
    },
    /// Run the specs of how time and memory grow on the shipped crates
    Growth {
        /// Only this crate
        name: Option<String>,
    },
    /// Run the tests that start a real Redis, nginx or Caddy
    Servers,
    /// Prove that each starter fails, each reference passes and each pitfall is caught
    VerifyLabs(verify::Options),
    /// Grade every mutant of each reference, to find what the specs miss
    Mutants {
        /// Only this lab
        name: Option<String>,
    },
    /// Time our crates beside their peers
    Bench(bench::Options),
    /// Pack the last commit as a source archive
    Archive,
    /// Depend on the last commit and install it from outside, by git and from the archive
    Adoption,
}

/// How a command ended, if it could do its job.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Success,
    Failure,
}

impl Outcome {
    fn of(success: bool) -> Self {
        if success { Self::Success } else { Self::Failure }
    }
}

fn run(command: Command) -> Result<Outcome> {
    let repo = Repo::find()?;
    match command {
        Command::Lab(options) => lab::run(&repo, &options),
        Command::Log => practice::run(&repo),
        Command::Regrade(options) => regrade::run(&repo, &options),
        Command::Ci { name } => ci::run(&repo, name.as_deref()),
        Command::Loom { name } => shipped::model_check(&repo, name.as_deref()),
        Command::Growth { name } => shipped::check_growth(&repo, name.as_deref()),
        Command::Servers => servers::run(&repo),
        Command::VerifyLabs(options) => verify::run(&repo, &options),
        Command::Mutants { name } => mutants::run(&repo, name.as_deref()),
        Command::Bench(options) => bench::run(&repo, &options),
        Command::Archive => adoption::archive(&repo),
        Command::Adoption => adoption::run(&repo),
    }
}

fn main() -> ExitCode {
    let outcome =
        if counting::is_wrapper() { counting::run_rustc() } else { run(Command::parse()) };
    match outcome {
        Ok(Outcome::Success) => ExitCode::SUCCESS,
        Ok(Outcome::Failure) => ExitCode::from(1),
        Err(error) => {
            anstream::eprintln!("{} {error:#}", ui::bad("error:"));
            ExitCode::from(2)
        }
    }
}
