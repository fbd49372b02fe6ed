//! Compares a result with the same result in a second process.

use std::env;
use std::process::{self, Command};

use spec_probes::SEED;

use crate::answer::require;

/// The seed of the second process, by which it also knows that it is the second.
const SECOND_SEED: &str = "second process";
/// Marks the line on which the second process prints its result.
const PREFIX: &str = "the second process got: ";

/// Fails unless `compute` gives the same text in a second process, which has other hash seeds,
/// other addresses and another id.
///
/// The second process is this test program, running only the test called `spec`. That must be the
/// full name of the caller.
pub fn same_in_another_process(spec: &str, compute: impl FnOnce() -> String) {
    let here = compute();
    if env::var(SEED).is_ok_and(|seed| seed == SECOND_SEED) {
        println!("\n{PREFIX}{here}");
        process::exit(0);
    }
    let mut command = Command::new(env::current_exe().expect("a test program has a path"));
    command.args(["--exact", spec, "--nocapture"]).env(SEED, SECOND_SEED);
    let output = command.env_remove(crate::report::REPORT_FOLDER).output();
    let output = output.expect("the test program can be started again");
    let output = String::from_utf8_lossy(&output.stdout);
    let there = output.lines().find_map(|line| line.strip_prefix(PREFIX)).unwrap_or("no result");
    require(
        here == there,
        format_args!("the same in every process: {here}"),
        format_args!("in a second process: {there}"),
    );
}
