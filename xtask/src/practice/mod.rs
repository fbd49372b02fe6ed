//! The practice log, and what follows from it.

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

pub fn today() -> Date {
    ZonedDateTime::now().date()
}

/// The rows that can be read, oldest first.
pub struct Log {
    pub rows: Vec<Row>,
    /// A message for each that cannot.
    pub unreadable: Vec<String>,
}

impl Log {
    pub fn read(repo: &Repo) -> Result<Self> {
        let (mut rows, mut unreadable) = (Vec::new(), Vec::new());
        for line in Table::read(repo)?.lines {
            match Row::parse(&line) {
                Ok(row) => rows.push(row),
                Err(error) => unreadable
                    .push(format!("{FILE}:{} is kept, but not counted: {error:#}", line.number)),
            }
        }
        unreadable.iter().for_each(ui::notice);
        // A merge keeps both versions of a row that was edited on one machine.
        let mut seen = HashSet::new();
        rows.retain(|row| {
            !lab::is_attempt_of(&row.attempt, &row.lab) || seen.insert(row.attempt.clone())
        });
        rows.sort_by_key(|row| row.date);
        Ok(Self { rows, unreadable })
    }

    pub fn of(&self, lab: &str) -> Vec<&Row> {
        self.rows.iter().filter(|row| row.lab == lab).collect()
    }

    pub fn due(&self, lab: &Lab) -> Option<Date> {
        schedule::due(&self.of(&lab.name), lab.minutes)
    }
}

pub fn run(repo: &Repo) -> Result<Outcome> {
    let labs = Lab::all(repo)?;
    lab::write_missing_rows(repo, &labs)?;
    ui::say(Log::read(repo)?.show(&labs));
    Ok(Outcome::Success)
}
