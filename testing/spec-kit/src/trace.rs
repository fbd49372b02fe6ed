//! The trace: the calls that a spec has made so far, which a failure shows.
//!
//! Each operating system thread has its own trace. loom and shuttle run all of a scenario's threads
//! on one of those, so under them the trace shows the calls in the order in which they interleaved.

use std::fmt::{self, Display};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::thread_number;

/// A failure shows this many of the latest calls.
const SHOWN: usize = 40;

#[derive(Debug, Clone)]
struct Line {
    thread: Option<usize>,
    call: String,
    /// What is printed after the call: its answer, or that it has only started.
    suffix: String,
}

/// A handle to one thread's trace.
#[derive(Debug, Clone, Default)]
pub(crate) struct Trace(Arc<Mutex<Vec<Line>>>);

/// The position in the trace of a call that has not returned yet.
#[derive(Debug, Clone, Copy)]
pub(crate) struct OpenCall(usize);

thread_local! {
    static TRACE: Trace = Trace::default();
}

impl Trace {
    pub(crate) fn current() -> Self {
        TRACE.with(Self::clone)
    }

    /// Records that a call starts.
    pub(crate) fn begin(&self, call: String) -> OpenCall {
        let line = Line { thread: thread_number::get(), call, suffix: " starts".into() };
        let mut lines = self.lines();
        lines.push(line);
        OpenCall(lines.len() - 1)
    }

    /// Records that a call has returned. If other calls began meanwhile, its first line stays as it
    /// is and its end gets a new line, so that the overlap can be seen.
    pub(crate) fn end(&self, OpenCall(position): OpenCall, answer: Option<String>) {
        let mut lines = self.lines();
        let answer = answer.map(|answer| format!(" -> {answer}"));
        if position + 1 == lines.len() {
            lines[position].suffix = answer.unwrap_or_default();
        } else {
            let suffix = answer.unwrap_or_else(|| " ends".into());
            let closing = Line { suffix, ..lines[position].clone() };
            lines.push(closing);
        }
    }

    /// The latest calls, one on each line.
    pub(crate) fn latest(&self) -> String {
        let lines = self.lines();
        match lines.len().saturating_sub(SHOWN) {
            0 => join(&lines),
            hidden => format!("({hidden} earlier calls)\n{}", join(&lines[hidden..])),
        }
    }

    pub(crate) fn last_line(&self) -> String {
        self.lines().last().map(Line::to_string).unwrap_or_default()
    }

    fn lines(&self) -> MutexGuard<'_, Vec<Line>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(thread) = self.thread {
            write!(out, "thread {}: ", thread + 1)?;
        }
        write!(out, "{}{}", self.call, self.suffix)
    }
}

fn join(lines: &[Line]) -> String {
    lines.iter().map(Line::to_string).collect::<Vec<_>>().join("\n")
}

/// Clears the trace, so that a failure in a spec's next case shows only that case's calls.
pub fn clear_trace() {
    Trace::current().lines().clear();
}

/// The whole trace, with one call on each line.
pub fn transcript() -> String {
    join(&Trace::current().lines())
}
