//! What a user gets along with each of our crates.

use std::collections::BTreeSet;
use std::process::Stdio;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::cargo::cargo;
use crate::repo::{self, Repo};
use crate::ui;

/// The crates that users depend on, each with the most crates of others that it may build by default.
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

const TEST_TOOLS: [&str; 9] = [
    "allocation-counter",
    "criterion",
    "insta",
    "loom",
    "proptest",
    "shuttle",
    "spec-kit",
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
    /// Absent for one of ours.
    source: Option<String>,
}

pub fn check(repo: &Repo) -> Result<bool> {
    let mut ours = Vec::new();
    for folder in CRATE_FOLDERS {
        ours.extend(repo::names_in(&repo.path(folder))?);
    }
    let locked: Lockfile = repo::read_toml(&repo.path("Cargo.lock"))?;
    let impostors =
        locked.package.iter().filter(|it| it.source.is_some() && ours.contains(&it.name));
    let mut faults: Vec<_> =
        impostors.map(|it| format!("{} resolves to a stranger's crate", it.name)).collect();
    for (name, most) in LIBRARIES {
        let built = built_with(repo, name)?;
        let others = built.iter().filter(|it| !ours.contains(it)).count();
        ui::say(format!("{name:20}{others:4} crates of others"));
        faults
            .extend((others > most).then(|| format!("{name} builds over {most} crates of others")));
        let tools = TEST_TOOLS.iter().filter(|tool| built.contains(**tool));
        faults.extend(tools.map(|tool| format!("{name} builds the test tool {tool}")));
    }
    faults.iter().for_each(|fault| ui::say(ui::bad(fault)));
    Ok(faults.is_empty())
}

fn built_with(repo: &Repo, name: &str) -> Result<BTreeSet<String>> {
    let mut tree = cargo(&repo.root, "tree --locked --edges no-dev --prefix none --package");
    let output = tree.arg(name).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "cannot list what {name} depends on");
    Ok(String::from_utf8(output.stdout)?
        .lines()
        .filter_map(|line| line.split(' ').next().map(Into::into))
        .collect())
}
