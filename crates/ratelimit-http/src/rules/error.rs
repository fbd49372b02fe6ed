//! The error for rules that cannot be read or are not valid.

use std::error::Error;
use std::fmt;
use std::sync::Arc;

/// Why a set of rules was rejected, with the line at fault and, where possible, how to fix it.
///
/// The message is complete by itself. If another error caused this one, such as an I/O error,
/// [`source`](Error::source) gives that error too. The line's text is never quoted, because it may
/// contain an API key.
#[derive(Debug, Clone)]
pub struct RulesError {
    /// The line number, counted from 1, if the error is at one place in a rules file.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
    source: Option<Arc<dyn Error + Send + Sync>>,
}

impl RulesError {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { line: None, message: message.to_string(), source: None }
    }

    pub(crate) fn at_line(self, line: Option<usize>) -> Self {
        Self { line, ..self }
    }

    pub(crate) fn caused_by(self, source: impl Error + Send + Sync + 'static) -> Self {
        Self { source: Some(Arc::new(source)), ..self }
    }
}

impl From<ratelimit::ConfigError> for RulesError {
    fn from(error: ratelimit::ConfigError) -> Self {
        Self::new(&error).caused_by(error)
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

impl Error for RulesError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

/// Two errors are equal if they have the same line and message. Their sources are not compared.
impl PartialEq for RulesError {
    fn eq(&self, other: &Self) -> bool {
        self.line == other.line && self.message == other.message
    }
}

impl Eq for RulesError {}
