//! Checks what users build along with each of our crates: a limited number of third-party crates,
//! no test tools, and no third-party crate that has the name of one of ours.

use std::collections::BTreeSet;
use std::process::Stdio;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::cargo::cargo;
use crate::repo::{self, Repo};
use crate::ui;

/// The crates that users depend on. Each has a limit on the number of third-party crates that it
/// may build with its default features.
pub const LIBRARIES: [(&str, usize); 12] = [
    ("lru", 10),
    ("lfu", 10),
    ("ratelimit", 25),
    ("hitcounter", 25),
    ("consistent-hash", 15),
    ("bloom", 20),
    ("idempotency", 25),
    ("cache", 30),
    ("ratelimit-redis", 110),
    ("ratelimit-http", 110),
    ("idempotency-redis", 110),
    ("idempotency-http", 110),
];

/// The folders that hold our own crates, each in a folder of its name.
const CRATE_FOLDERS: [&str; 4] = ["crates", "support", "testing", "examples"];

/// The crates that may only ever be dev-dependencies.
const TEST_TOOLS: [&str; 10] = [
    "allocation-counter",
    "criterion",
    "insta",
    "loom",
    "proptest",
    "shuttle",
    "spec-kit",
    "spec-probes",
    "test-data",
    "test-servers",
];

#[derive(Deserialize)]
struct Lockfile {
    package: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    /// The registry or repository that the package comes from. Workspace members have none.
    source: Option<String>,
}

/// Prints each library's count of dependencies and any problems. Returns whether there were none.
pub fn check(repo: &Repo) -> Result<bool> {
    let mut ours = Vec::new();
    for folder in CRATE_FOLDERS {
        ours.extend(repo::names_in(&repo.path(folder))?);
    }
    let lockfile: Lockfile = repo::read_toml(&repo.path("Cargo.lock"))?;
    let mut problems = Vec::new();
    for package in lockfile.package {
        if package.source.is_some() && ours.contains(&package.name) {
            problems.push(format!("{} resolves to a stranger's crate", package.name));
        }
    }
    for (name, limit) in LIBRARIES {
        let built = built_with(repo, name)?;
        let third_party = built.iter().filter(|package| !ours.contains(package)).count();
        ui::say(format!("{name:20}{third_party:4} crates of others"));
        if third_party > limit {
            problems.push(format!("{name} builds over {limit} crates of others"));
        }
        for tool in TEST_TOOLS.into_iter().filter(|tool| built.contains(*tool)) {
            problems.push(format!("{name} builds the test tool {tool}"));
        }
        // Only `ratelimitd` reads compressed logs, so users of the layer need no gzip decoder.
        if name == "ratelimit-http" && built.contains("flate2") {
            problems.push(format!("{name} builds the gzip decoder flate2"));
        }
    }
    problems.iter().for_each(|problem| ui::say(ui::bad(problem)));
    Ok(problems.is_empty())
}

/// The names of all the packages that are built for a user of the crate `name`.
fn built_with(repo: &Repo, name: &str) -> Result<BTreeSet<String>> {
    let mut tree = cargo(&repo.root, "tree --locked --edges no-dev --prefix none --package");
    let output = tree.arg(name).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "cannot list what {name} depends on");
    Ok(String::from_utf8(output.stdout)?
        .lines()
        .filter_map(|line| line.split(' ').next().map(Into::into))
        .collect())
}
