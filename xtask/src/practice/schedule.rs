//! When a lab should be done again.

use jiff::ToSpan;
use jiff::civil::Date;

use super::row::{Ending, Row};

/// Days until the next repeat, after one clean pass, after two in a row, and so on.
const CLEAN_INTERVALS: [i64; 5] = [4, 10, 25, 60, 120];
const AFTER_HELP: i64 = 1;
const AFTER_A_SLOW_PASS: i64 = 2;

/// From one lab's rows, oldest first. `None` if it has none.
pub fn due(rows: &[&Row], budget: u32) -> Option<Date> {
    let (mut due, mut streak) = (None, 0);
    for row in rows {
        let budget = row.budget.map_or(budget.into(), |budget| budget.count);
        let days = if row.ending == Ending::GaveUp || row.was_helped() {
            streak = 0;
            AFTER_HELP
        } else if row.minutes().is_some_and(|minutes| minutes.count > budget) {
            streak = 0;
            AFTER_A_SLOW_PASS
        } else {
            // A repeat before it is due shows little of what will be remembered, and earns no step.
            streak += usize::from(streak == 0 || due.is_none_or(|due| row.date >= due));
            CLEAN_INTERVALS[streak.min(CLEAN_INTERVALS.len()) - 1]
        };
        due = Some(row.date.saturating_add(days.days()));
    }
    due
}
