//! `cargo xtask regrade`: grades a learner's attempts again and summarizes them, for their CI.
//!
//! It changes neither the journals nor the practice log, and it succeeds even if attempts fail
//! their specs, since unfinished work is normal.

use std::io::Write;
use std::process::Command;

use anyhow::Result;

use crate::grade::{self, Verdict};
use crate::lab::{Attempt, Lab, regrade};
use crate::practice::{Log, escape, markdown_table};
use crate::repo::Repo;
use crate::{Outcome, ui};

#[derive(clap::Args)]
pub struct Options {
    /// Only the attempts that have changed since this commit. All of them, if git does not know it
    #[arg(long, value_name = "COMMIT")]
    since: Option<String>,
}

pub fn run(repo: &Repo, options: &Options) -> Result<Outcome> {
    let changed = options.since.as_deref().and_then(|commit| changed_paths(repo, commit));
    let is_selected = |attempt: &Attempt| {
        changed.as_ref().is_none_or(|paths| paths.contains(&format!("/{}/", attempt.name)))
    };
    let labs = Lab::all(repo)?;
    let mut rows = Vec::new();
    for lab in &labs {
        for attempt in Attempt::all(repo, lab)?.into_iter().filter(is_selected) {
            let result = describe(&regrade(repo, lab, &attempt)?);
            rows.push([attempt.name.clone(), attempt.state().into(), result]);
        }
    }
    let summary = summarize(rows, &Log::read(repo)?, &labs);
    // GitHub Actions shows what is appended to this file on the page of the run.
    if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") {
        let mut file = fs_err::OpenOptions::new().create(true).append(true).open(path)?;
        file.write_all(summary.as_bytes())?;
    }
    ui::say(summary.trim_end());
    Ok(Outcome::Success)
}

/// Markdown with a table of the regraded attempts, followed by the practice log's trends.
fn summarize(rows: Vec<[String; 3]>, log: &Log, labs: &[Lab]) -> String {
    let count = rows.len();
    let attempts = markdown_table(["attempt", "state", "specs"], rows);
    let trends = log.to_markdown(labs);
    let warnings: String =
        log.unreadable.iter().map(|line| format!("\n- {}", escape(line))).collect();
    format!("## Attempts regraded: {count}\n\n{attempts}\n{trends}{warnings}\n")
}

/// The paths under `labs/attempts` that changed since `commit`, one on each line. Returns `None` if
/// git cannot compare with that commit, as happens after a first push or a forced push.
fn changed_paths(repo: &Repo, commit: &str) -> Option<String> {
    let output = Command::new("git")
        .current_dir(&repo.root)
        .args(["diff", "--name-only", "--no-renames", "--end-of-options"])
        .args([commit, "HEAD", "--", "labs/attempts"])
        .output()
        .ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into())
}

/// A few words on how the grading went, without terminal colours.
fn describe(verdict: &Verdict) -> String {
    let Some(failure) = &verdict.failure else { return "all pass".into() };
    let spec = failure.spec.as_ref().map_or(failure.stage.to_string(), |spec| spec.name.clone());
    format!("{}: {spec}", anstream::adapter::strip_str(&grade::status_words(failure.status())))
}
