//! Calls whose answers are recorded and checked.

use std::fmt::{Debug, Display};

use crate::{fail, trail};

/// What a call returned.
#[derive(Debug)]
pub struct Answer<T>(pub T);

/// Makes a call, and adds it to the trail with its answer.
pub fn call<T: Debug>(description: impl Display, make: impl FnOnce() -> T) -> Answer<T> {
    let line = trail::begin(description.to_string());
    let answer = make();
    trail::end(line, Some(format!("{answer:?}")));
    Answer(answer)
}

/// Makes a call whose result is not worth showing, such as a constructor.
pub fn act<T>(description: impl Display, make: impl FnOnce() -> T) -> T {
    let line = trail::begin(description.to_string());
    let result = make();
    trail::end(line, None);
    result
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

/// Fails the spec unless a quantity that it worked out, called `what`, equals `expected`.
pub fn expect<T: PartialEq<U> + Debug, U: Debug>(what: impl Display, got: T, expected: U) {
    if got != expected {
        fail(format!("{what}: {expected:?}"), format!("{what}: {got:?}"));
    }
}

/// Fails the spec unless `holds`.
pub fn require(holds: bool, expected: impl Display, got: impl Display) {
    if !holds {
        fail(expected, got);
    }
}
