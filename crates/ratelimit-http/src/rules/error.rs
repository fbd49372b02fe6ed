//! What is wrong with a set of rules.

use std::fmt;

/// A mistake in the rules, with its line and its fix. It never quotes the line, which may hold a key.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct RulesError {
    /// From 1, if the rules are text.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
}

impl RulesError {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { line: None, message: message.to_string() }
    }

    pub(crate) fn on(self, line: Option<usize>) -> Self {
        Self { line, ..self }
    }
}

impl From<ratelimit::ConfigError> for RulesError {
    fn from(error: ratelimit::ConfigError) -> Self {
        Self::new(error)
    }
}

impl fmt::Display for RulesError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(out, "line {line}: ")?;
        }
        out.write_str(&self.message)
    }
}
