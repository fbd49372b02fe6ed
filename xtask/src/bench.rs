//! `cargo xtask bench`: runs the benchmarks in `benches/`, and then prints their reports.
//!
//! The options reach each benchmark as environment variables. It writes its report under
//! `benches/target/reports/`, from where this command collects it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::cargo::{cargo, succeeds};
use crate::repo::{self, Repo};
use crate::{Outcome, ui};

#[derive(clap::Args)]
pub struct Options {
    /// Only this crate's benchmark
    name: Option<String>,
    /// Only the workloads whose name contains this
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// The seed of the inputs
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Let the seed also shift the sizes, the keys' length and their skew
    #[arg(long)]
    vary: bool,
    /// Also write every ratio, figure and timing to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

pub fn run(repo: &Repo, options: &Options) -> Result<Outcome> {
    let folder = repo.path("benches");
    let files = repo::names_in(&folder.join("benches"))?;
    let names = files.iter().map(|file| file.trim_end_matches(".rs").into()).collect();
    let mut tables = String::new();
    let mut reports = BTreeMap::new();
    for name in repo::select("benchmark", options.name.as_deref(), names)? {
        let mut command = cargo(&folder, "bench --locked --bench");
        command.arg(&name).env("GROUNDWORK_BENCH_SEED", options.seed.to_string());
        command.env("GROUNDWORK_BENCH_ONLY", options.only.as_deref().unwrap_or_default());
        command.env("GROUNDWORK_BENCH_VARY", options.vary.to_string());
        ensure!(succeeds(&mut command)?, "the benchmark {name} did not finish");

        let read = |file| repo::read_text(&folder.join("target/reports").join(&name).join(file));
        tables += &format!("\n## {name}\n\n{}", read("report.md")?);
        let report: Value = serde_json::from_str(&read("report.json")?)?;
        reports.insert(name, report);
    }
    ui::say(format!("\nA ratio is the peer's time over ours: above 1, we are faster.\n{tables}"));
    if let Some(file) = &options.json {
        fs_err::write(file, serde_json::to_string_pretty(&reports)?)?;
    }
    Ok(Outcome::Success)
}
