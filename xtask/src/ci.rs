//! `cargo xtask ci`: every check that `cargo test --workspace` leaves out.
//!
//! No check keeps two cores busy by itself, so several run at once. Each runs in a process of its
//! own, whose output is printed in one piece when it ends.

use std::io::{self, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::cargo::{cargo, succeeds};
use crate::lab::Lab;
use crate::repo::{self, Repo};
use crate::{Outcome, dependencies, servers, shipped, ui, verify};

/// Returns whether the check passed, or an error if it could not be made.
type Check = fn(&Repo) -> Result<bool>;

/// The checks by name, in the order in which they start. The labs come last, since they are proved
/// one at a time, and short jobs at the end keep both cores busy until the last is done.
const CHECKS: [(&str, Check); 9] = [
    ("format", format),
    ("dependencies", dependencies::check),
    ("servers", |repo| Ok(servers::run(repo)? == Outcome::Success)),
    ("model-checks", |repo| Ok(shipped::model_check(repo, None)? == Outcome::Success)),
    ("growth", |repo| Ok(shipped::check_growth(repo, None)? == Outcome::Success)),
    ("clippy", clippy),
    ("harness", harness),
    ("rustdoc", rustdoc),
    (LABS, |repo| Ok(verify::run(repo, &verify::Options::default())? == Outcome::Success)),
];
const LABS: &str = "labs";

/// How many checks run at once.
const WORKERS: usize = 3;

struct Finished {
    job: String,
    passed: bool,
    time: Duration,
}

/// Runs every check, or only the one that is named.
pub fn run(repo: &Repo, only: Option<&str>) -> Result<Outcome> {
    let Some(only) = only else { return run_all(repo) };
    let name = repo::choose("check", only, &CHECKS.map(|(name, _)| name.to_string()))?;
    let (_, check) = CHECKS.iter().find(|check| check.0 == name).expect("it was chosen from these");
    Ok(Outcome::of(check(repo)?))
}

fn run_all(repo: &Repo) -> Result<Outcome> {
    // Some checks rebuild xtask, so the processes are started from a copy of it.
    let folder = tempfile::tempdir()?;
    let xtask = folder.path().join("xtask").with_extension(std::env::consts::EXE_EXTENSION);
    fs_err::copy(std::env::current_exe()?, &xtask)?;

    let queue = Mutex::new(jobs(repo)?.into_iter());
    let next = || queue.lock().expect("no worker panics").next();
    let work = || std::iter::from_fn(next).map(|job| run_in_process(&xtask, job)).collect();
    let results: Vec<Vec<_>> = thread::scope(|scope| {
        let workers = [(); WORKERS].map(|()| scope.spawn(work));
        workers.map(|worker| worker.join().expect("no worker panics")).into()
    });
    let finished = results.into_iter().flatten().collect::<Result<Vec<Finished>>>()?;

    ui::say("");
    for check in &finished {
        ui::say(ui::summary_line(&check.job, check.passed, check.time));
    }
    Ok(Outcome::of(finished.iter().all(|check| check.passed)))
}

/// The arguments of each xtask command that the checks are divided into.
fn jobs(repo: &Repo) -> Result<Vec<String>> {
    let checks = CHECKS.iter().filter(|check| check.0 != LABS);
    let labs = Lab::names(repo)?.into_iter().map(|lab| format!("verify-labs {lab}"));
    Ok(checks.map(|(name, _)| format!("ci {name}")).chain(labs).collect())
}

fn run_in_process(xtask: &Path, job: String) -> Result<Finished> {
    ui::say(ui::faint(format!("Started: cargo xtask {job}")));
    let start = Instant::now();
    let mut log = tempfile::tempfile()?;
    let mut command = Command::new(xtask);
    command.args(job.split(' ')).stdin(Stdio::null());
    let passed = succeeds(command.stdout(log.try_clone()?).stderr(log.try_clone()?))?;
    log.rewind()?;
    ui::say(format!("\n{}\n{}", ui::strong(format!("== {job}")), io::read_to_string(log)?));
    Ok(Finished { job, passed, time: start.elapsed() })
}

fn format(repo: &Repo) -> Result<bool> {
    // Starters and solutions belong to no package, so rustfmt is given their files. A `lib.rs` is
    // left out, because rustfmt would look for modules that only an attempt has.
    let mut lab_files = Command::new("rustfmt");
    lab_files.args(["--check", "--edition", "2024"]);
    for lab in Lab::all(repo)? {
        let files = repo::rust_files_under(&lab.folder)?;
        lab_files.args(files.iter().filter(|file| !file.ends_with("lib.rs")));
    }
    Ok(succeeds(&mut cargo(&repo.root, "fmt --all --check"))?
        & succeeds(&mut cargo(&repo.path("benches"), "fmt --check"))?
        & succeeds(&mut lab_files)?)
}

fn clippy(repo: &Repo) -> Result<bool> {
    let lint = |folder: &Path| {
        // Both workspaces build in one folder, since they have many dependencies in common.
        let mut command = cargo(folder, "clippy --locked --workspace --all-targets --target-dir");
        succeeds(command.arg(repo.target("")).args(["--", "--deny", "warnings"]))
    };
    Ok(lint(&repo.root)? & lint(&repo.path("benches"))? & verify::lint_labs(repo)?)
}

fn rustdoc(repo: &Repo) -> Result<bool> {
    let mut command = cargo(&repo.root, "doc --locked --workspace --no-deps");
    succeeds(command.env("RUSTDOCFLAGS", "--deny warnings"))
}

/// Runs the slow tests of `cargo xtask lab` itself.
fn harness(repo: &Repo) -> Result<bool> {
    let mut command = cargo(&repo.root, "test --locked --workspace --test harness");
    // Windows cannot replace a running program, so there the tests build an xtask of their own.
    if cfg!(windows) {
        command.args(["--target-dir", "target/harness"]);
    }
    succeeds(command.args(["--", "--ignored"]))
}
