//! The options of `cargo xtask lab` that never start an attempt: `--pause`, `--give-up`, `--note`,
//! `--demo` and `--race`.

use std::slice;

use anyhow::{Context, Result};

use super::journal::Event;
use super::{Attempt, Lab, extras, scaffold, write_missing_rows};
use crate::grade::{self, Stage, Verdict};
use crate::practice::{FILE, Table};
use crate::repo::Repo;
use crate::{Outcome, ui};

fn require_open_attempt(repo: &Repo, lab: &Lab) -> Result<Attempt> {
    let open = Attempt::current(repo, lab)?.filter(Attempt::is_open);
    open.with_context(|| {
        format!("no attempt at {} is open. `{}` starts one", lab.name, lab.command())
    })
}

pub fn require_latest_attempt(repo: &Repo, lab: &Lab) -> Result<Attempt> {
    let latest = Attempt::latest(repo, lab)?;
    latest.with_context(|| {
        format!("there is no attempt at {} yet. `{}` starts one", lab.name, lab.command())
    })
}

/// Grades an attempt against the current specs, without recording the run in its journal.
pub fn regrade(repo: &Repo, lab: &Lab, attempt: &Attempt) -> Result<Verdict> {
    refresh(repo, lab, attempt)?;
    grade::run(repo, lab, &attempt.folder)
}

/// Brings the lab's own files in an attempt up to date, while no other command can change them.
pub fn refresh(repo: &Repo, lab: &Lab, attempt: &Attempt) -> Result<()> {
    let _lock = repo.lock()?;
    scaffold::refresh(repo, lab, &attempt.folder)
}

/// Stops the timer until the learner's next save or command.
pub fn pause(repo: &Repo, lab: &Lab) -> Result<()> {
    let mut attempt = require_open_attempt(repo, lab)?;
    attempt.record(lab, Event::Paused)?;
    let minutes = attempt.minutes(lab);
    ui::say(format!("Paused at {minutes} min. Run `{}` when you are back.", lab.command()));
    Ok(())
}

/// Ends the open attempt without a pass, and adds its row to the practice log.
pub fn give_up(repo: &Repo, lab: &Lab) -> Result<()> {
    let mut attempt = require_open_attempt(repo, lab)?;
    attempt.record(lab, Event::GaveUp)?;
    ui::say(format!("Given up. Your code stays in {}", repo.show(&attempt.folder)));
    write_missing_rows(repo, slice::from_ref(lab))?;
    ui::say(format!("`{} --solution` shows the reference. Try again tomorrow.", lab.command()));
    Ok(())
}

/// Adds a note to the latest attempt, and to its row in the practice log if it has one yet.
pub fn note(repo: &Repo, lab: &Lab, text: &str) -> Result<()> {
    let _lock = repo.lock()?;
    let mut attempt = require_latest_attempt(repo, lab)?;
    attempt.record(lab, Event::Note { text: text.into() })?;
    if attempt.journal.has(&Event::Logged) {
        Table::read(repo)?.annotate(&attempt.name, text)?;
        ui::say(format!("Noted in {FILE}."));
    } else {
        ui::say(format!("Noted. It goes into {FILE} when the attempt ends."));
    }
    Ok(())
}

/// Runs the lab's experiment on the learner's code if that passes, and otherwise on the reference.
pub fn demo(repo: &Repo, lab: &Lab) -> Result<()> {
    let (whose, folder) = match Attempt::latest(repo, lab)? {
        Some(attempt) if regrade(repo, lab, &attempt)?.passed() => ("your code", attempt.folder),
        _ => ("the reference, until your code passes", extras::reference(repo, lab)?),
    };
    let output = extras::demo(repo, lab, &folder)?;
    ui::say(format!("{}, on {whose}\n{}", ui::strong(&lab.title), output.trim_end()));
    Ok(())
}

/// Times the learner's code against the reference. The code must pass the model stage, since the
/// speed of wrong code means nothing. It may fail later stages, for example by being too slow.
pub fn race(repo: &Repo, lab: &Lab) -> Result<Outcome> {
    let attempt = require_latest_attempt(repo, lab)?;
    if let Some(failure) = regrade(repo, lab, &attempt)?.failure
        && failure.stage <= Stage::Model
    {
        ui::say(grade::explain(&failure, lab, &repo.show(&attempt.folder)));
        ui::say("\nA race needs code that gets through the model stage.");
        return Ok(Outcome::Failure);
    }
    ui::say(extras::race(repo, lab, &attempt.folder)?);
    Ok(Outcome::Success)
}
