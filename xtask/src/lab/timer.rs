//! How long an attempt was worked on, from its journal.
//!
//! Commands and saves are the only signs of life. Someone may well write for the whole budget
//! without one, but not for much longer: such a silence was a break.

use jiff::SignedDuration;

use super::journal::{Entry, Event};
use crate::practice::Minutes;

/// The time from the start to the first event that is the `goal`, or to the last event of all.
pub fn worked(entries: &[Entry], budget: u32, goal: impl Fn(&Event) -> bool) -> Minutes {
    let budget = SignedDuration::from_mins(budget.into());
    let entries: Vec<_> =
        entries.iter().skip_while(|entry| entry.event != Event::Started).collect();
    let (mut total, mut estimated) = (SignedDuration::ZERO, false);
    for [before, after] in entries.array_windows().take_while(|[before, _]| !goal(&before.event)) {
        let saved = after.saved.filter(|saved| *saved > before.at && *saved <= after.at);
        let until_saved = saved.map(|saved| (saved.duration_since(before.at), budget / 4));
        let since_saved =
            (after.at.duration_since(saved.unwrap_or(before.at)), SignedDuration::ZERO);
        // A pause lasts until the next sign of life. A break that ends in a save had some work in it.
        let stretches = until_saved.into_iter().chain([since_saved]);
        for (stretch, if_a_break) in stretches.skip((before.event == Event::Paused).into()) {
            let was_a_break = stretch > budget * 3 / 2;
            total += if was_a_break { if_a_break } else { stretch };
            estimated |= was_a_break;
        }
    }
    Minutes { count: (total.as_secs_f64() / 60.0).round() as i64, estimated }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;

    /// Each event is at a minute, with the minute of the last save. The budget is 40.
    fn minutes(events: &[(i64, i64, Event)]) -> String {
        let at = |minute| Timestamp::UNIX_EPOCH + SignedDuration::from_mins(minute);
        let started = [(0, 0, Event::Started)];
        let entry = |(minute, saved, event): &(_, _, Event)| Entry {
            at: at(*minute),
            saved: Some(at(*saved)),
            event: event.clone(),
        };
        let entries: Vec<_> = started.iter().chain(events).map(entry).collect();
        worked(&entries, 40, |event| *event == Event::GaveUp).to_string()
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
