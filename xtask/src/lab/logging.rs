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

/// Logs every attempt that has ended and is not marked as logged. The row is written before the
/// mark, and is looked for first, so a kill at any point neither loses it nor doubles it.
pub fn write_missing_rows(repo: &Repo, labs: &[Lab]) -> Result<()> {
    let _only_us = repo.lock()?;
    for lab in labs {
        for mut attempt in Attempt::all(repo, lab)? {
            let Some(row) = row(lab, &attempt).filter(|_| !attempt.journal.has(&Event::Logged))
            else {
                continue;
            };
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

/// `None` while it is open, and if it was restarted before any work was done.
fn row(lab: &Lab, attempt: &Attempt) -> Option<Row> {
    let all = &attempt.journal.entries;
    let entries = &all[..=all.iter().position(|entry| entry.event.ends_the_attempt())?];
    let (last, events) = (entries.last()?, || entries.iter().map(|entry| &entry.event));
    let mut sources: Vec<_> = events().filter_map(Event::source).collect();
    sources.dedup();
    if last.event == Event::Replaced && sources.len() < 2 {
        return None;
    }
    let time_to = |goal: fn(&Event) -> bool| {
        events().any(goal).then(|| timer::worked(entries, lab.minutes, goal))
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
        // The first run is of the starter.
        runs: sources.len().saturating_sub(1),
        hints: events().filter(|event| matches!(event, Event::Hint { .. })).count(),
        saw_solution: events().any(|event| *event == Event::SolutionViewed),
        failed: failed_specs(events()),
        note: notes.collect::<Vec<_>>().join("; "),
    })
}

/// Each once, in the order met. Code that is not written yet has made no mistake.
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
