//! Spaced repetition: when a lab should be done again.
//!
//! A clean pass is one within the time budget, with no hint and no look at the solution. Each clean
//! pass in a row lengthens the interval, and any other result starts it over.

use jiff::ToSpan;
use jiff::civil::Date;

use super::row::{Ending, Row};

/// The days until the next repeat after one clean pass, after two in a row, and so on.
const DAYS_AFTER_CLEAN_PASSES: [i64; 5] = [4, 10, 25, 60, 120];
const DAYS_AFTER_HELP_OR_GIVING_UP: i64 = 1;
const DAYS_AFTER_A_SLOW_PASS: i64 = 2;

/// The date on which a lab is next due, or `None` if it has no rows.
///
/// `rows` are that lab's, oldest first. `default_budget` is the time budget, in minutes, for rows
/// that record none.
pub fn due(rows: &[&Row], default_budget: u32) -> Option<Date> {
    let mut due = None;
    let mut streak = 0;
    for row in rows {
        let budget = row.budget.map_or(default_budget.into(), |budget| budget.count);
        let days = if row.ending == Ending::GaveUp || row.was_helped() {
            streak = 0;
            DAYS_AFTER_HELP_OR_GIVING_UP
        } else if row.minutes().is_some_and(|minutes| minutes.count > budget) {
            streak = 0;
            DAYS_AFTER_A_SLOW_PASS
        } else {
            // An early repeat says little about long-term memory, so it does not extend a streak.
            let is_early = due.is_some_and(|due| row.date < due);
            if streak == 0 || !is_early {
                streak += 1;
            }
            DAYS_AFTER_CLEAN_PASSES[streak.min(DAYS_AFTER_CLEAN_PASSES.len()) - 1]
        };
        due = Some(row.date.saturating_add(days.days()));
    }
    due
}
