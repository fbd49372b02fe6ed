//! `cargo xtask ci`: every check that `cargo test --workspace` leaves out.

use std::process::Command;

use anyhow::Result;

use crate::cargo::{cargo, succeeds};
use crate::lab::Lab;
use crate::repo::{self, Repo};
use crate::{Outcome, checkers, dependencies, servers, ui, verify};

type Check = fn(&Repo) -> Result<bool>;

/// The quick ones first.
const CHECKS: [(&str, Check); 8] = [
    ("format", format),
    ("dependencies", dependencies::check),
    ("clippy", clippy),
    ("rustdoc", rustdoc),
    ("real servers", |repo| Ok(servers::run(repo)? == Outcome::Success)),
    ("model checks", |repo| Ok(checkers::run(repo, None)? == Outcome::Success)),
    ("labs", |repo| Ok(verify::run(repo, &verify::Options::default())? == Outcome::Success)),
    ("lab harness", harness),
];

pub fn run(repo: &Repo) -> Result<Outcome> {
    ui::checklist(CHECKS.map(|(name, check)| (name, move || check(repo))))
}

fn format(repo: &Repo) -> Result<bool> {
    // Starters and solutions belong to no package. From standard input rustfmt would not fail,
    // and from a `lib.rs` it would look for modules that only an attempt has.
    let mut loose = Command::new("rustfmt");
    loose.args(["--check", "--edition", "2024"]);
    for lab in Lab::all(repo)? {
        let files = repo::rust_files_under(&lab.folder)?;
        loose.args(files.iter().filter(|file| !file.ends_with("lib.rs")));
    }
    Ok(succeeds(&mut cargo(&repo.root, "fmt --all --check"))?
        & succeeds(&mut cargo(&repo.path("benches"), "fmt --check"))?
        & succeeds(&mut loose)?)
}

fn clippy(repo: &Repo) -> Result<bool> {
    let arguments = "clippy --locked --workspace --all-targets -- --deny warnings";
    Ok(succeeds(&mut cargo(&repo.root, arguments))?
        & succeeds(&mut cargo(&repo.path("benches"), arguments))?
        & verify::lint_labs(repo)?)
}

fn rustdoc(repo: &Repo) -> Result<bool> {
    let mut command = cargo(&repo.root, "doc --locked --workspace --no-deps");
    succeeds(command.env("RUSTDOCFLAGS", "--deny warnings"))
}

/// Windows cannot replace a running program, so the tests get an xtask of their own.
fn harness(repo: &Repo) -> Result<bool> {
    let mut command = cargo(&repo.root, "test --locked --workspace --test harness");
    if cfg!(windows) {
        command.args(["--target-dir", "target/harness"]);
    }
    succeeds(command.args(["--", "--ignored"]))
}
