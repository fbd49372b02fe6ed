//! The practice log, which has one row for each finished attempt at a lab. The trends that `cargo
//! xtask log` shows and the dates on which labs are due again are computed from it.

mod row;
mod schedule;
mod table;
mod trends;

use std::collections::HashSet;

use anyhow::Result;
use jiff::ZonedDateTime;
use jiff::civil::Date;

pub use self::row::{Ending, Minutes, Row};
pub use self::table::{FILE, Table, escape};
pub use self::trends::markdown_table;
use crate::lab::{self, Lab};
use crate::repo::Repo;
use crate::{Outcome, ui};

/// Today's date in the system's time zone.
pub fn today() -> Date {
    ZonedDateTime::now().date()
}

/// The practice log, parsed.
pub struct Log {
    /// The rows that could be parsed, oldest first.
    pub rows: Vec<Row>,
    /// A warning for each row that could not be parsed.
    pub unreadable: Vec<String>,
}

impl Log {
    /// Reads the log, and prints a warning for each row that cannot be parsed.
    pub fn read(repo: &Repo) -> Result<Self> {
        let mut rows = Vec::new();
        let mut unreadable = Vec::new();
        for line in Table::read(repo)?.lines {
            match Row::parse(&line) {
                Ok(row) => rows.push(row),
                Err(error) => unreadable
                    .push(format!("{FILE}:{} is kept, but not counted: {error:#}", line.number)),
            }
        }
        unreadable.iter().for_each(ui::notice);
        // Git merges the log by keeping the lines of both sides, so a row that was edited on one
        // machine can appear twice. Only the first row of each attempt counts. Rows added by hand
        // name no attempt, and all count.
        let mut seen = HashSet::new();
        rows.retain(|row| {
            !lab::is_attempt_of(&row.attempt, &row.lab) || seen.insert(row.attempt.clone())
        });
        rows.sort_by_key(|row| row.date);
        Ok(Self { rows, unreadable })
    }

    /// The rows of one lab, oldest first.
    pub fn rows_of(&self, lab: &str) -> Vec<&Row> {
        self.rows.iter().filter(|row| row.lab == lab).collect()
    }

    /// The date on which `lab` should be repeated, or `None` if it has no rows yet.
    pub fn due(&self, lab: &Lab) -> Option<Date> {
        schedule::due(&self.rows_of(&lab.name), lab.minutes)
    }
}

/// Runs `cargo xtask log`.
pub fn run(repo: &Repo) -> Result<Outcome> {
    let labs = Lab::all(repo)?;
    lab::write_missing_rows(repo, &labs)?;
    ui::say(Log::read(repo)?.show(&labs));
    Ok(Outcome::Success)
}
