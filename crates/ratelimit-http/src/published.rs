//! Publishes a rules file in Redis, and polls for new versions of it.
//!
//! The rules are stored in one Redis hash, with the fields `version`, `text` and `digest`.

use std::sync::LazyLock;
use std::time::Duration;

use redis_link::{Call, Error, Link, Script, Tag};
use tokio::time::sleep;

use crate::{Rules, RulesError};

/// The deadline for sending or fetching a rules file, which can be megabytes long. These calls use
/// a separate connection, so that they do not hold up the rate limit checks.
const TRANSFER_DEADLINE: Duration = Duration::from_secs(10);

/// Stores the text, and returns its new version number.
static PUBLISH: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local function handle(key, _, text)
           local version = redis.call('HINCRBY', KEYS[key], 'version', 1)
           redis.call('HSET', KEYS[key], 'text', text, 'digest', redis.sha1hex(text))
           return tostring(version)
         end",
    )
});

/// Returns the rules' `ETag`, a line feed and their text. Returns an empty string if there are no
/// rules, or if the caller already has that `ETag`.
///
/// The `ETag` is the version, a space and the digest. The version alone would not do, because it
/// starts again from 1 when Redis loses its data.
static FETCH: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        r"local function handle(key, _, known)
           local found = redis.call('HMGET', KEYS[key], 'version', 'digest')
           local etag = found[1] and found[1] .. ' ' .. found[2]
           if not etag or etag == known then return '' end
           return etag .. '\n' .. redis.call('HGET', KEYS[key], 'text')
         end",
    )
});

/// Why rules were not published.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PublishError {
    /// The rules are not valid, and were not sent.
    #[error(transparent)]
    Rules(#[from] RulesError),
    /// Redis did not confirm that it stored the rules.
    #[error(transparent)]
    Redis(#[from] Error),
}

/// Validates the text of a rules file and stores it in Redis. Returns its version, counted from 1.
///
/// Every limiter that follows [`RulesSource::redis`](crate::RulesSource::redis) with the same key
/// prefix then loads it.
///
/// # Errors
/// If the rules are not valid, or Redis fails.
pub async fn publish(link: &Link, text: &str) -> Result<u64, PublishError> {
    text.parse::<Rules>()?.limits()?;
    let version = run(&link.dedicated(TRANSFER_DEADLINE), &PUBLISH, text).await?;
    Ok(version.parse().map_err(|_| Error::Unreadable)?)
}

/// Runs a script on the hash that holds the rules.
async fn run(link: &Link, script: &'static Script, payload: &str) -> Result<String, Error> {
    let keys = vec![link.key("rules1", Tag::of("rules"), "")];
    let reply = link.run(Call { script, keys, payload: payload.into() }).await?;
    String::from_utf8(reply).map_err(|_| Error::Unreadable)
}

/// Polls Redis for new versions of the published rules.
pub(crate) struct Subscription {
    link: Link,
    /// Identifies the rules that were last fetched. See [`FETCH`].
    etag: String,
}

impl Subscription {
    pub(crate) fn new(link: Link) -> Self {
        Self { link: link.dedicated(TRANSFER_DEADLINE), etag: "0".into() }
    }

    /// The version that was last fetched, or `0` if there has been none.
    pub(crate) fn version(&self) -> &str {
        self.etag.split(' ').next().unwrap_or_default()
    }

    /// Polls until Redis has different rules, and returns their text. An outage is logged once.
    pub(crate) async fn next_change(&mut self, poll_interval: Duration) -> String {
        let mut has_warned = false;
        loop {
            match run(&self.link, &FETCH, &self.etag).await {
                Ok(reply) => {
                    if let Some((etag, text)) = reply.split_once('\n') {
                        self.etag = etag.into();
                        return text.into();
                    }
                    has_warned = false;
                }
                Err(error) if !has_warned => {
                    tracing::warn!(%error, "the published rules cannot be fetched");
                    has_warned = true;
                }
                Err(_) => {}
            }
            sleep(poll_interval).await;
        }
    }
}
