//! The calls that a spec has made so far.
//!
//! The trail belongs to an operating system thread. loom and shuttle run all of a scenario's
//! threads on one, so there it shows their calls in the order in which they really interleaved.

use std::fmt::{self, Display};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{failure, race};

/// A failure shows this many of the latest calls.
const SHOWN: usize = 40;

#[derive(Debug, Clone)]
struct Line {
    thread: Option<usize>,
    call: String,
    ending: String,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Trail(Arc<Mutex<Vec<Line>>>);

thread_local! {
    static TRAIL: Trail = {
        let trail = Trail::default();
        failure::start_reporting(&trail);
        trail
    };
}

impl Trail {
    pub(crate) fn current() -> Self {
        TRAIL.with(Self::clone)
    }

    fn lines(&self) -> MutexGuard<'_, Vec<Line>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn latest(&self) -> String {
        let lines = self.lines();
        match lines.len().saturating_sub(SHOWN) {
            0 => join(&lines),
            hidden => format!("({hidden} earlier calls)\n{}", join(&lines[hidden..])),
        }
    }
}

impl Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(thread) = self.thread {
            write!(out, "thread {}: ", thread + 1)?;
        }
        write!(out, "{}{}", self.call, self.ending)
    }
}

fn join(lines: &[Line]) -> String {
    lines.iter().map(Line::to_string).collect::<Vec<_>>().join("\n")
}

pub(crate) fn begin(call: String) -> usize {
    let trail = Trail::current();
    let mut lines = trail.lines();
    lines.push(Line { thread: race::current_thread(), call, ending: " starts".into() });
    lines.len() - 1
}

/// A call that others ran inside of keeps its opening line, and ends on a new one.
pub(crate) fn end(opening: usize, answer: Option<String>) {
    let trail = Trail::current();
    let mut lines = trail.lines();
    let answer = answer.map(|answer| format!(" -> {answer}"));
    if opening + 1 == lines.len() {
        lines[opening].ending = answer.unwrap_or_default();
    } else {
        let ending = answer.unwrap_or_else(|| " ends".into());
        let closing = Line { ending, ..lines[opening].clone() };
        lines.push(closing);
    }
}

/// Adds a line in plain words, for steps too many or too dull to list.
pub fn note(text: impl Display) {
    end(begin(format!("// {text}")), None);
}

/// Forgets the trail, so that a spec's next case is shown by itself.
pub fn restart() {
    Trail::current().lines().clear();
}

/// The whole trail, a call on each line.
pub fn transcript() -> String {
    join(&Trail::current().lines())
}
