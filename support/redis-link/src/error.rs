//! What can go wrong. No message holds a password.

use std::sync::Arc;

/// Why a call has no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The server cannot be reached, or will not let us in. The call was not sent.
    #[error("cannot connect to Redis: {0}")]
    Unreachable(Arc<str>),
    /// Too many calls are waiting already. This one was not sent.
    #[error("too many calls are waiting for Redis")]
    QueueFull,
    /// The deadline passed. The call may have run, or may still run.
    #[error("Redis did not answer in time")]
    TimedOut,
    /// The connection broke. The call may have run.
    #[error("the connection to Redis broke: {0}")]
    Broken(Arc<str>),
    /// The server answered with an error, as when it is out of memory.
    #[error("Redis answered: {0}")]
    Refused(Arc<str>),
    /// The answer is not what the script gives.
    #[error("Redis gave an answer that cannot be read")]
    Unreadable,
}

/// Settings with which no link can be made.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// There is no URL, or one does not parse.
    #[error(
        "a Redis URL looks like redis://127.0.0.1:6379 or rediss://user:password@host:6380, \
         with any of / ? # @ % in the password percent-encoded"
    )]
    Url,
    /// The certificates cannot be used.
    #[error("cannot use TLS: {0}")]
    Tls(String),
    /// The deadline or the queue's length is zero, or too large.
    #[error("the deadline must be from 1 ms to an hour, and the queue hold 1 to 16,777,216 calls")]
    OutOfRange,
    /// The prefix would move keys to other slots.
    #[error("a key prefix cannot contain braces")]
    Prefix,
    /// There is nothing to run the link's tasks.
    #[error("a Redis link must be made inside a tokio runtime")]
    NoRuntime,
}
