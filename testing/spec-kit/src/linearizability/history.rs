//! Searches for an order of a run's events that the model accepts.
//!
//! This is Wing and Gong's search, with Lowe's memo of states already tried. The libraries that
//! offer it compare one answer with one expected answer. Here a call can be several events, a model
//! can accept several answers, and a failure must say which answers would have been right.

#![cfg_attr(
    not(groundwork_shuttle),
    allow(dead_code, reason = "only shuttle's build runs programs")
)]

use std::collections::BTreeSet;
use std::fmt::Debug;

/// The rules of a type, for one event at a time.
pub trait Model: Clone + PartialEq + 'static {
    /// Something that takes effect at one instant, with what the real type answered. Most calls are
    /// one event. A call that runs a closure is one before the closure and one after it.
    type Event: Clone + Send + 'static;

    /// Applies `event`, if it is possible in this state.
    ///
    /// # Errors
    /// If it is not, the answer that the model would have given.
    fn apply(&mut self, event: &Self::Event) -> Result<(), String>;
}

/// For a [`Model`] that has only one right answer to an event.
///
/// # Errors
/// If `got` differs, the `expected` answer as text.
pub fn expect_answer<T: PartialEq + Debug>(got: &T, expected: T) -> Result<(), String> {
    if *got == expected { Ok(()) } else { Err(format!("{expected:?}")) }
}

/// An event, and the span of the run in which it must have taken effect.
#[derive(Clone)]
pub(super) struct Timed<E> {
    pub(super) event: E,
    /// The line of the trace that shows it.
    pub(super) line: String,
    /// The span's first and last moment, on a counter that every event of the run moves on.
    pub(super) start: u64,
    pub(super) end: u64,
}

/// The event that no order could explain.
#[derive(Debug, Default)]
pub(super) struct Unexplained {
    pub(super) line: String,
    /// What the model answered in its place, in the orders that got furthest.
    pub(super) expected: BTreeSet<String>,
}

/// Succeeds if `model` accepts the events in some order that agrees with their spans.
pub(super) fn find_order<M: Model>(
    model: &M,
    events: &[Timed<M::Event>],
) -> Result<(), Unexplained> {
    assert!(events.len() < Placed::BITS as usize, "a program has too many events");
    let mut events = events.to_vec();
    events.sort_by_key(|timed| timed.end);
    let mut search =
        Search { events: &events, tried: Vec::new(), furthest: 0, blame: Unexplained::default() };
    if search.extend(model, 0) { Ok(()) } else { Err(search.blame) }
}

/// A set of events that have been put in order, with one bit for each.
type Placed = u128;

struct Search<'a, M: Model> {
    /// In the order in which they ended.
    events: &'a [Timed<M::Event>],
    /// The positions from which no order could be completed.
    tried: Vec<(Placed, M)>,
    /// The index of the latest event that an order got stuck at.
    furthest: usize,
    blame: Unexplained,
}

impl<M: Model> Search<'_, M> {
    /// Whether the events that are not yet `placed` can follow, from the state `model`.
    fn extend(&mut self, model: &M, placed: Placed) -> bool {
        let first = placed.trailing_ones() as usize;
        let Some(first_to_end) = self.events.get(first) else { return true };
        if self.tried.iter().any(|(other, state)| *other == placed && state == model) {
            return false;
        }
        for (index, timed) in self.events.iter().enumerate().skip(first) {
            // An event that started after another had ended cannot come before it.
            if placed & (1 << index) != 0 || timed.start > first_to_end.end {
                continue;
            }
            let mut next = model.clone();
            match next.apply(&timed.event) {
                Ok(()) if self.extend(&next, placed | (1 << index)) => return true,
                Err(expected) if index == first => self.record_dead_end(first, expected),
                _ => {}
            }
        }
        self.tried.push((placed, model.clone()));
        false
    }

    fn record_dead_end(&mut self, index: usize, expected: String) {
        if index > self.furthest {
            self.furthest = index;
            self.blame.expected.clear();
        }
        if index == self.furthest {
            self.blame.line.clone_from(&self.events[index].line);
            self.blame.expected.insert(expected);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, PartialEq)]
    struct Register(u8);

    #[derive(Clone)]
    enum Access {
        Write(u8),
        Read(u8),
    }
    use Access::{Read, Write};

    impl Model for Register {
        type Event = Access;

        fn apply(&mut self, event: &Access) -> Result<(), String> {
            match *event {
                Write(value) => self.0 = value,
                Read(got) => expect_answer(&got, self.0)?,
            }
            Ok(())
        }
    }

    /// Returns the index of the event that is blamed, and what was expected of it.
    fn blame(events: &[(Access, u64, u64)]) -> Option<(String, Vec<String>)> {
        let timed = |(index, (event, start, end)): (usize, &(Access, u64, u64))| Timed {
            event: event.clone(),
            line: index.to_string(),
            start: *start,
            end: *end,
        };
        let events: Vec<_> = events.iter().enumerate().map(timed).collect();
        let unexplained = find_order(&Register(0), &events).err()?;
        Some((unexplained.line, Vec::from_iter(unexplained.expected)))
    }

    #[test]
    fn a_read_that_overlaps_a_write_may_see_either_value() {
        assert_eq!(blame(&[(Write(1), 1, 4), (Read(0), 2, 3)]), None);
        assert_eq!(blame(&[(Write(1), 1, 4), (Read(1), 2, 3)]), None);
        let either = vec!["0".into(), "1".into()];
        assert_eq!(blame(&[(Write(1), 1, 4), (Read(2), 2, 3)]), Some(("1".into(), either)));
    }

    #[test]
    fn a_read_after_a_write_must_see_it() {
        let stale = [(Write(1), 1, 2), (Read(0), 3, 4)];
        assert_eq!(blame(&stale), Some(("1".into(), vec!["1".into()])));
    }

    #[test]
    fn a_write_that_has_been_seen_cannot_be_unseen() {
        let flickers = [(Write(1), 1, 8), (Read(1), 2, 3), (Read(0), 4, 5)];
        assert_eq!(blame(&flickers), Some(("2".into(), vec!["1".into()])));
    }
}
