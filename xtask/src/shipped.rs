//! Runs the specs that `cargo test` cannot run on the shipped crates: the model checks, and the
//! specs of how time and memory grow.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use anyhow::Result;

use crate::cargo::{Backend, cargo, pin_test_tools};
use crate::grade::{self, Kind, Spec};
use crate::repo::{self, Repo};
use crate::{Outcome, ui};

/// One spec of a shipped crate.
struct ShippedSpec {
    package: String,
    /// The name of the test program that has it.
    target: String,
    spec: Spec,
}

/// `cargo xtask loom`: runs every thread scenario under loom and under shuttle.
pub fn model_check(repo: &Repo, only: Option<&str>) -> Result<Outcome> {
    let mut passed = true;
    for checker in [Backend::Loom, Backend::Shuttle] {
        ui::say(ui::strong(format!("Under {}", checker.name())));
        let specs = find(repo, only, |spec| spec.kind.backends().contains(&checker))?;
        // With the labs' folder and settings, the test tools are built once for both.
        let mut command = cargo(&repo.root, "test --config profile.dev.debug=false --target-dir");
        checker.select(command.arg(repo.labs_target(checker)))?;
        let packages: BTreeSet<_> = specs.iter().map(|found| found.package.as_str()).collect();
        command.args(packages.iter().flat_map(|package| ["--package", package]));
        passed &= run(command, &specs)?;
    }
    Ok(Outcome::of(passed))
}

/// `cargo xtask growth`: runs every lab's specs of time and memory, both the counted and the timed.
pub fn check_growth(repo: &Repo, only: Option<&str>) -> Result<Outcome> {
    let all = find(repo, only, |spec| matches!(spec.kind, Kind::Cost | Kind::Growth))?;
    let (counted, timed): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|found| found.spec.kind == Kind::Cost);
    let mut passed = true;
    for (backend, specs) in [(Backend::Counted, counted), (Backend::Std, timed)] {
        let Some(first) = specs.first() else { continue };
        let mut command = cargo(&repo.root, "test");
        match only {
            Some(_) => command.args(["--package", &first.package]),
            // With the whole workspace, cargo reuses the libraries that `cargo test` has built.
            None => command.arg("--workspace"),
        };
        backend.select(&mut command)?;
        passed &= run(command, &specs)?;
    }
    Ok(Outcome::of(passed))
}

/// Finds the specs that are `wanted`, in every crate or in `only` that one.
fn find(
    repo: &Repo,
    only: Option<&str>,
    wanted: impl Fn(&Spec) -> bool,
) -> Result<Vec<ShippedSpec>> {
    let mut found = Vec::new();
    for package in repo::names_in(&repo.path("crates"))? {
        let tests = repo.path("crates").join(&package).join("tests");
        for target in repo::names_in(&tests)? {
            if tests.join(&target).join("main.rs").exists() {
                let specs = grade::read_specs(&tests.join(&target))?.into_iter().filter(&wanted);
                found.extend(specs.map(|spec| ShippedSpec {
                    package: package.clone(),
                    target: target.clone(),
                    spec,
                }));
            }
        }
    }
    let packages: BTreeSet<_> = found.iter().map(|found| found.package.clone()).collect();
    let packages = repo::select("crate with such specs", only, Vec::from_iter(packages))?;
    found.retain(|found| packages.contains(&found.package));
    Ok(found)
}

/// Runs all of `specs` in one `cargo test`, and returns whether every one of them passed.
fn run(mut cargo_test: Command, specs: &[ShippedSpec]) -> Result<bool> {
    let targets: BTreeSet<_> = specs.iter().map(|found| found.target.as_str()).collect();
    let names: BTreeSet<_> = specs.iter().map(|found| found.spec.name.as_str()).collect();
    cargo_test.args(["--locked", "--no-fail-fast"]);
    cargo_test.args(targets.iter().flat_map(|target| ["--test", target]));
    cargo_test.args(["--", "--include-ignored", "--exact"]).args(names);
    pin_test_tools(&mut cargo_test);

    let output = cargo_test.stderr(Stdio::inherit()).output()?;
    let text = String::from_utf8_lossy(&output.stdout);
    ui::say(text.trim());
    // A file of specs that no `mod` line brings in would otherwise pass without running.
    let passed = text.lines().filter(|line| line.ends_with(" ... ok")).count();
    if passed != specs.len() {
        ui::say(ui::bad(format!("{passed} of {} specs ran and passed", specs.len())));
    }
    Ok(output.status.success() && passed == specs.len())
}
