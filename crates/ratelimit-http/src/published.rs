//! The rules as a versioned key in Redis.

use std::sync::LazyLock;
use std::time::Duration;

use redis_link::{Call, Error, Link, Script, Tag};
use tokio::time::sleep;

use crate::source::POLL;
use crate::{Rules, RulesError};

const TIME_FOR_A_FILE: Duration = Duration::from_secs(10);

static PUBLISH: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local function handle(key, _, text)
           local version = redis.call('HINCRBY', KEYS[key], 'version', 1)
           redis.call('HSET', KEYS[key], 'text', text, 'digest', redis.sha1hex(text))
           return tostring(version)
         end",
    )
});

/// Gives a stamp and the text, or nothing if the caller has that stamp. The stamp has the digest
/// too, since versions start again when Redis loses its data.
static FETCH: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        r"local function handle(key, _, known)
           local found = redis.call('HMGET', KEYS[key], 'version', 'digest')
           local stamp = found[1] and found[1] .. ' ' .. found[2]
           if not stamp or stamp == known then return '' end
           return stamp .. '\n' .. redis.call('HGET', KEYS[key], 'text')
         end",
    )
});

/// Why rules were not published.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PublishError {
    /// They have a mistake, and were not sent.
    #[error(transparent)]
    Rules(#[from] RulesError),
    /// Redis did not confirm them.
    #[error(transparent)]
    Redis(#[from] Error),
}

/// Checks the text of a rules file and stores it for every gateway with this link's prefix.
/// Gives its version, which counts from 1.
///
/// # Errors
/// If it has a mistake, or Redis fails.
pub async fn publish(link: &Link, text: &str) -> Result<u64, PublishError> {
    text.parse::<Rules>()?.limits()?;
    Ok(run(&link.dedicated(TIME_FOR_A_FILE), &PUBLISH, text)
        .await?
        .parse()
        .map_err(|_| Error::Unreadable)?)
}

async fn run(link: &Link, script: &'static Script, payload: &str) -> Result<String, Error> {
    let keys = vec![link.key("rules1", Tag::of("rules"), "")];
    let reply = link.run(Call { script, keys, payload: payload.into() }).await?;
    String::from_utf8(reply).map_err(|_| Error::Unreadable)
}

pub(crate) struct Subscription {
    link: Link,
    stamp: String,
}

impl Subscription {
    pub(crate) fn new(link: Link) -> Self {
        Self { link: link.dedicated(TIME_FOR_A_FILE), stamp: "0".into() }
    }

    pub(crate) fn version(&self) -> &str {
        self.stamp.split(' ').next().unwrap_or_default()
    }

    pub(crate) async fn next_change(&mut self) -> String {
        let mut has_warned = false;
        loop {
            match run(&self.link, &FETCH, &self.stamp).await {
                Ok(reply) => {
                    if let Some((stamp, text)) = reply.split_once('\n') {
                        self.stamp = stamp.into();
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
            sleep(POLL).await;
        }
    }
}
