//! Turns a finished attempt into a row of the practice log, exactly once.

use anyhow::Result;
use jiff::ZonedDateTime;
use jiff::tz::TimeZone;

use super::journal::Event;
use super::{Attempt, Lab, timer};
use crate::grade::Status;
use crate::practice::{self, Ending, Minutes, Row, Table};
use crate::repo::Repo;
use crate::ui;

/// Adds a row to the practice log for each attempt that has ended and is not marked as logged.
///
/// The row is written before the journal is marked, and only if the log does not have it yet. So a
/// command that is killed at any point neither loses the row nor writes it twice.
pub fn write_missing_rows(repo: &Repo, labs: &[Lab]) -> Result<()> {
    let _lock = repo.lock()?;
    for lab in labs {
        for mut attempt in Attempt::all(repo, lab)? {
            if attempt.journal.has(&Event::Logged) {
                continue;
            }
            let Some(row) = row_for(lab, &attempt) else { continue };
            let table = Table::read(repo)?;
            if !table.lines.iter().any(|line| line.get("attempt") == attempt.name) {
                table.add(|column| row.cell(column))?;
                ui::say(format!("Logged in {}.", practice::FILE));
            }
            attempt.record(lab, Event::Logged)?;
        }
    }
    Ok(())
}

/// The row that describes `attempt`. There is none while the attempt is open, or if it was
/// restarted before any changed code was run.
fn row_for(lab: &Lab, attempt: &Attempt) -> Option<Row> {
    let end = attempt.journal.events().position(Event::ends_the_attempt)?;
    let entries = &attempt.journal.entries[..=end];
    let last = &entries[end];
    let events = || entries.iter().map(|entry| &entry.event);

    let mut fingerprints: Vec<_> = events().filter_map(Event::source).collect();
    fingerprints.dedup();
    // The first run is of the untouched starter code, so it does not count.
    let runs = fingerprints.len().saturating_sub(1);
    if last.event == Event::Replaced && runs == 0 {
        return None;
    }
    let time_to = |goal: fn(&Event) -> bool| {
        events().any(goal).then(|| timer::time_worked(entries, lab.minutes, goal))
    };
    let notes = attempt.journal.events().filter_map(|event| match event {
        Event::Note { text } => Some(text.as_str()),
        _ => None,
    });
    Some(Row {
        date: ZonedDateTime::new(last.at, TimeZone::system()).date(),
        lab: lab.name.clone(),
        attempt: attempt.name.clone(),
        ending: if last.event.is_pass() { Ending::Passed } else { Ending::GaveUp },
        interview: time_to(Event::is_interview_pass),
        full: time_to(Event::is_pass),
        budget: Some(Minutes { count: lab.minutes.into(), estimated: false }),
        runs,
        hints: events().filter(|event| matches!(event, Event::Hint { .. })).count(),
        saw_solution: events().any(|event| *event == Event::SolutionViewed),
        failed: failed_specs(events()),
        note: notes.collect::<Vec<_>>().join("; "),
    })
}

/// The specs that failed or timed out, each once, in the order of their first failure. A spec that
/// only reached unwritten code is left out, because that is not a mistake.
fn failed_specs<'a>(events: impl Iterator<Item = &'a Event>) -> Vec<String> {
    let mut failed = Vec::new();
    for event in events {
        if let Event::Ran { stop: Some(stop), .. } = event
            && matches!(stop.status, Status::Failed | Status::TimedOut)
        {
            failed.extend(stop.spec.clone().filter(|spec| !failed.contains(spec)));
        }
    }
    failed
}
