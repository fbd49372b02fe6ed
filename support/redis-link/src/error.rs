//! The errors of a call and of creating a link. No message contains a password.

use std::error::Error as StdError;
use std::fmt;
use std::sync::Arc;

/// Why a call to Redis has no result. Each variant says whether the call may have run.
///
/// The message includes the cause, so that one log line is enough. If the cause is an error of the
/// `redis` crate, `source()` returns it too.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The server cannot be reached, or it rejected the credentials. The call was not sent.
    Unreachable(ErrorDetail),
    /// The queue of calls for this server is full. The call was not sent.
    QueueFull,
    /// The deadline passed. The call may have run, or may still run.
    TimedOut,
    /// The connection broke. The call may have run.
    Broken(ErrorDetail),
    /// The server replied with an error, for example because it is out of memory.
    Refused(ErrorDetail),
    /// The reply does not have the format that the script returns. The call may have run.
    Unreadable,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreachable(detail) => write!(out, "cannot connect to Redis: {detail}"),
            Self::QueueFull => out.write_str("too many calls are waiting for Redis"),
            Self::TimedOut => out.write_str("Redis did not answer in time"),
            Self::Broken(detail) => write!(out, "the connection to Redis broke: {detail}"),
            Self::Refused(detail) => write!(out, "Redis answered: {detail}"),
            Self::Unreadable => out.write_str("Redis gave an answer that cannot be read"),
        }
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        match self {
            Self::Unreachable(it) | Self::Broken(it) | Self::Refused(it) => it.source(),
            Self::QueueFull | Self::TimedOut | Self::Unreadable => None,
        }
    }
}

/// Why a link cannot be created from its settings.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkError {
    /// There is no URL, or one does not parse. The URL is not repeated, since it may hold a password.
    Url,
    /// TLS cannot be set up, for example because a certificate does not parse.
    Tls(ErrorDetail),
    /// `deadline` or `max_waiting` is zero, or too large.
    OutOfRange,
    /// The key prefix contains a brace, which Redis Cluster would read as part of a hash tag.
    Prefix,
    /// There is no tokio runtime on this thread to run the link's background tasks.
    NoRuntime,
}

impl fmt::Display for LinkError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Url => out.write_str(
                "a Redis URL looks like redis://127.0.0.1:6379 or rediss://user:password@host:6380, \
                 with any of / ? # @ % in the password percent-encoded",
            ),
            Self::Tls(detail) => write!(out, "cannot use TLS: {detail}"),
            Self::OutOfRange => out.write_str(
                "the deadline must be from 1 ms to an hour, and the queue hold 1 to 16,777,216 calls",
            ),
            Self::Prefix => out.write_str("a key prefix cannot contain braces"),
            Self::NoRuntime => out.write_str("a Redis link must be made inside a tokio runtime"),
        }
    }
}

impl StdError for LinkError {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        match self {
            Self::Tls(detail) => detail.source(),
            Self::Url | Self::OutOfRange | Self::Prefix | Self::NoRuntime => None,
        }
    }
}

/// A description of what went wrong, and the underlying error if there is one.
///
/// It is cheap to clone, because one broken connection fails many calls. Two are equal if their
/// descriptions are.
#[derive(Debug, Clone)]
pub struct ErrorDetail {
    message: Arc<str>,
    source: Option<Arc<dyn StdError + Send + Sync>>,
}

impl ErrorDetail {
    pub(crate) fn new(message: impl Into<Arc<str>>) -> Self {
        Self { message: message.into(), source: None }
    }

    pub(crate) fn with_source(
        message: impl Into<Arc<str>>,
        source: impl StdError + Send + Sync + 'static,
    ) -> Self {
        Self { message: message.into(), source: Some(Arc::new(source)) }
    }

    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl fmt::Display for ErrorDetail {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl PartialEq for ErrorDetail {
    fn eq(&self, other: &Self) -> bool {
        self.message == other.message
    }
}

impl Eq for ErrorDetail {}
