//! Works out from an attempt's journal how long the learner worked on it.
//!
//! The only activity that can be seen is running a command and saving a file. A learner may write
//! for a lab's whole time budget without doing either, but hardly for much longer. So a gap of more
//! than one and a half budgets is taken to be a break, and the total is marked as an estimate.

use jiff::SignedDuration;

use super::journal::{Entry, Event};
use crate::practice::Minutes;

/// The time between two consecutive activities, each of which is a command or a save.
struct Gap {
    length: SignedDuration,
    ends_with_a_save: bool,
}

/// The time worked from the start until the first event that satisfies `is_goal`, or until the last
/// event if none does.
pub fn time_worked(
    entries: &[Entry],
    budget_minutes: u32,
    is_goal: impl Fn(&Event) -> bool,
) -> Minutes {
    let budget = SignedDuration::from_mins(budget_minutes.into());
    let longest_working_gap = budget * 3 / 2;
    let mut total = SignedDuration::ZERO;
    let mut estimated = false;
    for gap in unpaused_gaps(entries, is_goal) {
        if gap.length <= longest_working_gap {
            total += gap.length;
            continue;
        }
        estimated = true;
        // A save shows that some of the break was work. A quarter of the budget is the guess.
        if gap.ends_with_a_save {
            total += budget / 4;
        }
    }
    Minutes { count: (total.as_secs_f64() / 60.0).round() as i64, estimated }
}

/// The gaps from the `Started` event to the goal, without those in which the timer was paused.
fn unpaused_gaps(entries: &[Entry], is_goal: impl Fn(&Event) -> bool) -> Vec<Gap> {
    let start = entries.iter().position(|entry| entry.event == Event::Started);
    let timed_entries = &entries[start.unwrap_or(entries.len())..];
    let mut gaps = Vec::new();
    for [before, after] in timed_entries.array_windows() {
        if is_goal(&before.event) {
            break;
        }
        // A pause lasts until the next save or command, so it covers only the first gap.
        let paused_gaps = usize::from(before.event == Event::Paused);
        gaps.extend(gaps_between(before, after).into_iter().skip(paused_gaps));
    }
    gaps
}

/// The time between two consecutive entries, split in two if the learner saved during it.
fn gaps_between(before: &Entry, after: &Entry) -> Vec<Gap> {
    match after.saved {
        Some(saved) if before.at < saved && saved <= after.at => vec![
            Gap { length: saved.duration_since(before.at), ends_with_a_save: true },
            Gap { length: after.at.duration_since(saved), ends_with_a_save: false },
        ],
        _ => vec![Gap { length: after.at.duration_since(before.at), ends_with_a_save: false }],
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;

    /// The time worked on a lab with a budget of 40 minutes, started at minute 0. Each tuple holds
    /// the minute of an event, the minute of the last save before it, and the event.
    fn minutes(events: &[(i64, i64, Event)]) -> String {
        let at = |minute| Timestamp::UNIX_EPOCH + SignedDuration::from_mins(minute);
        let started = [(0, 0, Event::Started)];
        let entry = |(minute, saved, event): &(_, _, Event)| Entry {
            at: at(*minute),
            saved: Some(at(*saved)),
            event: event.clone(),
        };
        let entries: Vec<_> = started.iter().chain(events).map(entry).collect();
        time_worked(&entries, 40, |event| *event == Event::GaveUp).to_string()
    }

    #[test]
    fn pauses_and_nights_are_not_practice() {
        let run = || Event::SolutionViewed;
        assert_eq!(minutes(&[(55, 54, run()), (60, 54, Event::GaveUp), (70, 54, run())]), "60");
        assert_eq!(minutes(&[(10, 9, Event::Paused), (50, 9, run()), (55, 54, run())]), "15");
        assert_eq!(minutes(&[(10, 9, Event::Paused), (900, 897, run())]), "13");
        assert_eq!(minutes(&[(10, 9, run()), (850, 15, run())]), "~15");
        assert_eq!(minutes(&[(10, 9, run()), (850, 849, run())]), "~21");
    }
}
