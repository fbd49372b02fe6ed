//! A wrapper for rustc that makes the code under test count its own steps, for the specs of cost.
//!
//! LLVM's `SanitizerCoverage` pass, which fuzzers use, puts a call in every basic block, and the crate
//! `spec-probes` counts those calls. `RUSTFLAGS` would apply the pass to every crate, the counter
//! included. So xtask names itself in `RUSTC_WORKSPACE_WRAPPER`, and adds the flags crate by crate.

use std::env;
use std::process::Command;

use anyhow::{Context, Result};

use crate::Outcome;
use crate::cargo::succeeds;

/// Set for a cargo that is to run xtask in place of rustc.
const AS_WRAPPER: &str = "GROUNDWORK_WRAPS_RUSTC";

const FLAGS: [&str; 5] = [
    "--cfg=groundwork_counted",
    // The optimiser would merge or remove the loops that are to be counted.
    "-Copt-level=0",
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=3",
    "-Cllvm-args=-sanitizer-coverage-trace-pc",
];

/// The crates that do the measuring, whose steps are no part of the code under test.
const MEASURING_CRATES: [&str; 2] = ["spec_probes", "spec_kit"];

/// Makes `cargo` build the crates of its workspace so that they count their steps.
pub fn enable(cargo: &mut Command) -> Result<()> {
    cargo.env("RUSTC_WORKSPACE_WRAPPER", env::current_exe()?).env(AS_WRAPPER, "1");
    Ok(())
}

/// Whether this process was started by cargo in place of rustc.
pub fn is_wrapper() -> bool {
    env::var_os(AS_WRAPPER).is_some()
}

/// Runs rustc with this process's arguments, and with the flags for counting where they apply.
pub fn run_rustc() -> Result<Outcome> {
    let mut arguments = env::args_os().skip(1);
    let mut rustc = Command::new(arguments.next().context("cargo passes the path of rustc first")?);
    let arguments: Vec<_> = arguments.collect();
    let has = |option: &str, value: &str| arguments.windows(2).any(|pair| pair == [option, value]);

    // A program such as a build script does not link the counter, so it cannot call it.
    let is_program = has("--crate-type", "bin");
    let is_measuring = MEASURING_CRATES.iter().any(|name| has("--crate-name", name));
    rustc.args(&arguments);
    if !is_program && !is_measuring {
        rustc.args(FLAGS);
    }
    Ok(Outcome::of(succeeds(&mut rustc)?))
}
