//! Calls whose answers are recorded and checked.

use std::fmt::{Debug, Display};

use crate::report::{self, fail};
use crate::trace::{OpenCall, Trace};

/// What a call returned.
#[derive(Debug)]
pub struct Answer<T>(pub T);

/// Makes a call, and adds it to the trace with its answer.
pub fn call<T: Debug>(description: impl Display, make: impl FnOnce() -> T) -> Answer<T> {
    let line = begin(description);
    let answer = make();
    Trace::current().end(line, Some(format!("{answer:?}")));
    Answer(answer)
}

/// Makes a call whose result is not worth showing, such as a constructor.
pub fn act<T>(description: impl Display, make: impl FnOnce() -> T) -> T {
    let line = begin(description);
    let result = make();
    Trace::current().end(line, None);
    result
}

/// Adds a line in plain words to the trace, in place of steps that are too many to list.
pub fn note(text: impl Display) {
    act(format_args!("// {text}"), || ());
}

fn begin(description: impl Display) -> OpenCall {
    report::install();
    let call = Trace::current().begin(description.to_string());
    report::save_calls_if_asked();
    call
}

impl<T: Debug> Answer<T> {
    /// Fails the spec unless the answer equals `expected`.
    pub fn is<U: Debug>(self, expected: U)
    where
        T: PartialEq<U>,
    {
        if self.0 != expected {
            fail(format!("{expected:?}"), format!("{:?}", self.0));
        }
    }

    /// Fails the spec unless `holds` accepts the answer. `expected` says what it accepts.
    pub fn satisfies(self, expected: impl Display, holds: impl FnOnce(&T) -> bool) -> T {
        require(holds(&self.0), expected, format_args!("{:?}", self.0));
        self.0
    }
}

/// Fails the spec unless `got` equals `expected`. `what` names the quantity in the report.
pub fn expect<T: PartialEq<U> + Debug, U: Debug>(what: impl Display, got: T, expected: U) {
    if got != expected {
        fail(format!("{what}: {expected:?}"), format!("{what}: {got:?}"));
    }
}

/// Fails the spec unless `holds` is true. `expected` and `got` are the text of the report.
pub fn require(holds: bool, expected: impl Display, got: impl Display) {
    if !holds {
        fail(expected, got);
    }
}
