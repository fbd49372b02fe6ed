//! `cargo xtask loom`: every `races.rs` of the shipped crates, under loom and under shuttle.

use std::process::Stdio;

use anyhow::Result;

use crate::cargo::{Backend, cargo, pin_test_tools};
use crate::repo::{self, Repo};
use crate::{Outcome, grade, ui};

pub fn run(repo: &Repo, only: Option<&str>) -> Result<Outcome> {
    let mut crates = repo::names_in(&repo.path("crates"))?;
    crates.retain(|name| race_targets(repo, name).is_ok_and(|targets| !targets.is_empty()));
    let mut passed = true;
    for name in repo::select("crate with thread scenarios", only, crates)? {
        for checker in [Backend::Loom, Backend::Shuttle] {
            passed &= check(repo, &name, checker)?;
        }
    }
    Ok(Outcome::of(passed))
}

fn race_targets(repo: &Repo, name: &str) -> Result<Vec<String>> {
    let tests = repo.path("crates").join(name).join("tests");
    let mut targets = repo::names_in(&tests)?;
    targets.retain(|target| {
        let modules = grade::modules(&tests.join(target)).unwrap_or_default();
        modules.iter().any(|(name, _)| name == "races")
            || tests.join(target).join("races.rs").exists()
    });
    Ok(targets)
}

fn check(repo: &Repo, name: &str, checker: Backend) -> Result<bool> {
    ui::say(ui::strong(format!("{name} under {}", checker.name())));
    let mut command = cargo(&repo.root, "test --locked --profile checker --package");
    command.arg(name).arg("--target-dir").arg(repo.target(checker.name()));
    command.args(race_targets(repo, name)?.iter().flat_map(|target| ["--test", target]));
    checker.select(&mut command);
    pin_test_tools(&mut command);
    let output = command.arg("races::").stderr(Stdio::inherit()).output()?;
    let text = String::from_utf8_lossy(&output.stdout);
    ui::say(text.trim());
    // A `races.rs` that no `mod` line brings in would otherwise pass.
    let ran_nothing = text.contains("running 0 tests");
    if ran_nothing {
        ui::say(ui::bad("a races.rs ran no scenario"));
    }
    Ok(output.status.success() && !ran_nothing)
}
