//! Watches a file or Redis for new rules.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::sleep;

use crate::{Rules, RulesError};

/// How often a source is read. Polling notices changes that a file watcher can miss: a replaced
/// symlink, a file on a network disk, or an edit that keeps the modification time.
const POLL_INTERVAL: Duration = Duration::from_millis(400);

/// The text of the rules, or the reason why it could not be read.
type ReadResult = Result<String, RulesError>;

/// Where [`RuleLimiter::follow`](crate::RuleLimiter::follow) looks for new rules: in a file, or in
/// Redis. A change is noticed within a second.
pub struct RulesSource(Source);

enum Source {
    File {
        path: PathBuf,
        /// What `next_change` last returned.
        previous: Option<ReadResult>,
    },
    #[cfg(feature = "redis")]
    Redis(crate::published::Subscription),
}

impl RulesSource {
    /// A source that watches a rules file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self(Source::File { path: path.into(), previous: None })
    }

    /// A source that watches the rules [published](crate::publish) in Redis. While there are none, or
    /// Redis is down, a limiter keeps its current rules.
    #[cfg(feature = "redis")]
    pub fn redis(link: crate::Link) -> Self {
        Self(Source::Redis(crate::published::Subscription::new(link)))
    }

    /// Waits until the text of the rules has changed, and returns it. The first call returns the
    /// current text.
    ///
    /// # Errors
    /// If the file cannot be read.
    pub async fn next_change(&mut self) -> Result<String, RulesError> {
        match &mut self.0 {
            Source::File { path, previous } => {
                previous.insert(next_stable_change(path, previous.as_ref()).await).clone()
            }
            #[cfg(feature = "redis")]
            Source::Redis(subscription) => Ok(subscription.next_change(POLL_INTERVAL).await),
        }
    }
}

/// Polls until the file differs from `previous` and is the same in two reads in a row. A file that
/// is only half written can be valid and yet lack some of its rules.
async fn next_stable_change(path: &std::path::Path, previous: Option<&ReadResult>) -> ReadResult {
    let mut last = None;
    loop {
        let path = path.to_owned();
        let result = spawn_blocking(move || Rules::read_text(path)).await;
        let result = result.unwrap_or_else(|error| Err(RulesError::new(&error).caused_by(error)));
        if previous != Some(&result) && last.as_ref() == Some(&result) {
            return result;
        }
        last = Some(result);
        sleep(POLL_INTERVAL).await;
    }
}

impl fmt::Display for RulesSource {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Source::File { path, .. } => path.display().fmt(out),
            #[cfg(feature = "redis")]
            Source::Redis(subscription) => {
                write!(out, "version {} in Redis", subscription.version())
            }
        }
    }
}

/// Leaves out the text of the rules, which may contain API keys.
impl fmt::Debug for RulesSource {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "RulesSource({self})")
    }
}
