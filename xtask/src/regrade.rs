//! `cargo xtask regrade`: for a learner's CI. It changes no journal and no log, and an attempt that
//! is unfinished is no failure.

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
    let (labs, mut rows) = (Lab::all(repo)?, Vec::new());
    for lab in &labs {
        for attempt in Attempt::all(repo, lab)? {
            if changed.as_ref().is_none_or(|paths| paths.contains(&format!("/{}/", attempt.name))) {
                let now = describe(&regrade(repo, lab, &attempt)?);
                rows.push([attempt.name.clone(), attempt.state().into(), now]);
            }
        }
    }
    let log = Log::read(repo)?;
    let unreadable: String =
        log.unreadable.iter().map(|line| format!("\n- {}", escape(line))).collect();
    let (count, regraded) = (rows.len(), markdown_table(["attempt", "state", "specs"], rows));
    let summary = format!(
        "## Attempts regraded: {count}\n\n{regraded}\n{}{unreadable}\n",
        log.to_markdown(&labs)
    );
    if let Some(file) = std::env::var_os("GITHUB_STEP_SUMMARY") {
        fs_err::OpenOptions::new()
            .create(true)
            .append(true)
            .open(file)?
            .write_all(summary.as_bytes())?;
    }
    ui::say(summary.trim_end());
    Ok(Outcome::Success)
}

/// `None` after a first push or a forced one, when there is no such commit to compare with.
fn changed_paths(repo: &Repo, commit: &str) -> Option<String> {
    let mut git = Command::new("git");
    git.current_dir(&repo.root).args([
        "diff",
        "--name-only",
        "--no-renames",
        "--end-of-options",
        commit,
    ]);
    let output = git.args(["HEAD", "--", "labs/attempts"]).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into())
}

fn describe(verdict: &Verdict) -> String {
    let Some(failure) = &verdict.failure else { return "all pass".into() };
    let spec = failure.spec.as_ref().map_or(failure.stage.to_string(), |spec| spec.name.clone());
    format!("{}: {spec}", anstream::adapter::strip_str(&grade::status_words(failure.status())))
}
