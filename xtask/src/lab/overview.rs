//! Prints the list of labs, and the brief that introduces one lab.

use anyhow::Result;
use jiff::civil::Date;

use super::{Attempt, Lab, write_missing_rows};
use crate::practice::{Ending, Log, today};
use crate::repo::Repo;
use crate::ui;

/// Where the learner is with a lab. The derived order is the priority: the lab with the smallest
/// value is the one suggested next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LabState {
    /// An attempt is in progress.
    Open,
    /// A repeat has been due since this date.
    Due(Date),
    /// The practice log has no row for the lab.
    New,
    /// A repeat will be due on this date.
    NotYetDue(Date),
}

/// Prints one line for each lab, and suggests which to do next.
pub fn list(repo: &Repo) -> Result<()> {
    let labs = Lab::all(repo)?;
    write_missing_rows(repo, &labs)?;
    let log = Log::read(repo)?;
    let mut states = Vec::new();
    for lab in &labs {
        let (state, description) = state_of(repo, &log, lab)?;
        let passes = describe_passes(&log, lab);
        ui::say(format!(
            "{:16} {:24} {:2} min  {passes}{description}",
            lab.name, lab.title, lab.minutes
        ));
        states.push((state, lab));
    }
    if let Some((state, lab)) = states.iter().min_by_key(|(state, _)| *state) {
        let why = match state {
            LabState::Open => "it is open",
            LabState::Due(_) => "it has been due longest",
            LabState::New => "it is the next new one",
            LabState::NotYetDue(_) => "nothing is due, and it is the first that will be",
        };
        ui::say(format!("\nNext: `{}`, since {why}.", lab.command()));
    }
    Ok(())
}

/// The state of `lab`, and the text that describes it in the list.
fn state_of(repo: &Repo, log: &Log, lab: &Lab) -> Result<(LabState, String)> {
    if let Some(open) = Attempt::all(repo, lab)?.into_iter().rfind(Attempt::is_open) {
        let description = format!("{}, {} min so far", open.state(), open.minutes(lab));
        return Ok((LabState::Open, ui::waiting(description)));
    }
    Ok(match log.due(lab) {
        None => (LabState::New, "new".into()),
        Some(due) if due <= today() => (LabState::Due(due), ui::bad("due")),
        Some(due) => (LabState::NotYetDue(due), format!("again on {due}")),
    })
}

/// How many times `lab` was passed, or an empty string if it never was.
fn describe_passes(log: &Log, lab: &Lab) -> String {
    match log.rows_of(&lab.name).iter().filter(|row| row.ending == Ending::Passed).count() {
        0 => String::new(),
        passes => ui::good(format!("passed {passes}x; ")),
    }
}

/// Prints the task, its time budget, and which files of `attempt` to edit and to read.
pub fn brief(repo: &Repo, lab: &Lab, attempt: &Attempt) -> Result<()> {
    let folder = repo.show(&attempt.folder);
    ui::say(format!("\n{}\n\n{}\n", ui::strong(&lab.title), ui::wrap(lab.brief()?.trim())));
    ui::say(format!("  Budget  {} minutes, through the model stage", lab.minutes));
    for file in &lab.files {
        ui::say(format!("  Edit    {folder}/{}", file.path));
    }
    ui::say(format!("  Read    {folder}/{}/, from basics.rs on", lab.specs_in_attempt()));
    ui::say("  Editor  open the attempt's folder, and rust-analyzer sees a whole crate");
    Ok(())
}
