//! Where changes of the rules come from.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::sleep;

use crate::{Rules, RulesError};

/// Polling sees what a file watcher can miss: a swapped link, a network disk, an unchanged time.
pub(crate) const POLL: Duration = Duration::from_millis(400);

type Reading = Result<String, RulesError>;

/// A file or a key in Redis, for [`RuleLimiter::follow`](crate::RuleLimiter::follow). A change is
/// seen within a second.
pub struct RulesSource(Source);

enum Source {
    File {
        path: PathBuf,
        given: Option<Reading>,
    },
    #[cfg(feature = "redis")]
    Redis(crate::published::Subscription),
}

impl RulesSource {
    /// The rules in a file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self(Source::File { path: path.into(), given: None })
    }

    /// The rules that were last [published](crate::publish). While there are none, or Redis is down,
    /// a limiter keeps those that it has.
    #[cfg(feature = "redis")]
    pub fn redis(link: crate::Link) -> Self {
        Self(Source::Redis(crate::published::Subscription::new(link)))
    }

    /// The text of the rules: first as it is, and then each time that it has changed.
    ///
    /// # Errors
    /// If the file cannot be read.
    pub async fn next_change(&mut self) -> Reading {
        match &mut self.0 {
            Source::File { path, given } => {
                given.insert(settled_change(path, given.as_ref()).await).clone()
            }
            #[cfg(feature = "redis")]
            Source::Redis(subscription) => Ok(subscription.next_change().await),
        }
    }
}

/// A file that is half written can be valid, and lack rules. So it must read the same twice.
async fn settled_change(path: &std::path::Path, given: Option<&Reading>) -> Reading {
    let mut last = None;
    loop {
        let path = path.to_owned();
        let reading = spawn_blocking(move || Rules::read_text(path)).await;
        let reading = reading.unwrap_or_else(|error| Err(RulesError::new(error)));
        if given != Some(&reading) && last.as_ref() == Some(&reading) {
            return reading;
        }
        last = Some(reading);
        sleep(POLL).await;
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

/// Without the text, which may hold keys.
impl fmt::Debug for RulesSource {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "RulesSource({self})")
    }
}
