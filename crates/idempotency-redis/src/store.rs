//! The protocol, with each step one call of `store.lua`.

use std::sync::LazyLock;
use std::time::Duration;

use bytes::Bytes;
use idempotency::{Claim, ConfigError, Key, Ownership, Store, Token};
use redis_link::{Call, Error, Link, Script, Tag};

static SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("store.lua")));

/// Redis refuses an expiry that overflows, and every record must have one.
const LONGEST: Duration = Duration::from_hours(100 * 365 * 24);

/// A record can be megabytes.
const MIN_DEADLINE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
#[repr(u8)]
enum Action {
    Claim = b'c',
    Renew = b'n',
    Complete = b'd',
    Release = b'r',
}

/// A [`Store`] in Redis. Only Redis's own memory bounds it, so put a rate limit in front.
///
/// It makes connections of its own with the link's settings, and a deadline of at least a second.
/// Services that share a server need a key prefix each, or their callers' scopes are shared too.
#[derive(Debug, Clone)]
pub struct RedisStore {
    link: Link,
    lifetime: Duration,
}

impl RedisStore {
    /// A store whose results are replayed for 24 hours.
    pub fn new(link: Link) -> Self {
        Self { link: link.apart(MIN_DEADLINE), lifetime: Duration::from_hours(24) }
    }

    /// A store whose results are replayed for `lifetime`, up to 100 years.
    ///
    /// # Errors
    /// If it is zero.
    pub fn with_lifetime(link: Link, lifetime: Duration) -> Result<Self, ConfigError> {
        if lifetime.is_zero() {
            Err(ConfigError::NoLifetime)
        } else {
            Ok(Self { lifetime, ..Self::new(link) })
        }
    }

    /// An answer that took its whole deadline must still find its lease alive.
    fn usable(&self, lease: Duration) -> Duration {
        lease.max(2 * self.link.settings().deadline)
    }

    async fn step(
        &self,
        action: Action,
        key: Key<'_>,
        token: Token,
        span: Duration,
        value: &[u8],
    ) -> Result<Vec<u8>, Error> {
        // The scope's length comes first, so that no text can fake the join.
        let name =
            [&(key.scope.len() as u32).to_le_bytes(), key.scope.as_bytes(), key.id.as_bytes()];
        let keys = vec![self.link.key("idempotency", Tag::of(name.concat()), "")];
        let millis = format!("{}\0", span.min(LONGEST).as_nanos().div_ceil(1_000_000).max(1));
        let payload = [
            &[action as u8][..],
            &key.fingerprint.0,
            &token.0.to_be_bytes(),
            millis.as_bytes(),
            value,
        ];
        self.link.run(Call { script: &SCRIPT, keys, payload: payload.concat() }).await
    }
}

impl Store for RedisStore {
    type Value = Bytes;
    type Error = Error;

    async fn claim(&self, key: Key<'_>, lease: Duration) -> Result<Claim<Bytes>, Error> {
        let random = getrandom::u64().expect("the system has random numbers");
        let reply = Bytes::from(
            self.step(Action::Claim, key, Token(random.into()), self.usable(lease), &[]).await?,
        );
        match &reply[..] {
            [b'W', token @ ..] => Ok(Claim::Won(Token(u128::from_be_bytes(
                token.try_into().map_err(|_| Error::Unreadable)?,
            )))),
            [1, b'C' | b'R', rest @ ..] if !rest.starts_with(&key.fingerprint.0) => {
                Ok(Claim::Mismatch)
            }
            [1, b'C', ..] => Ok(Claim::InFlight(())),
            [1, b'R', ..] => Ok(Claim::Recorded(reply.slice(2 + key.fingerprint.0.len()..))),
            // A record of a later version still means that the operation must not run.
            _ => Err(Error::Unreadable),
        }
    }

    async fn renew(&self, key: Key<'_>, token: Token, lease: Duration) -> Result<Ownership, Error> {
        ownership(&self.step(Action::Renew, key, token, self.usable(lease), &[]).await?)
    }

    async fn complete(&self, key: Key<'_>, token: Token, value: Bytes) -> Result<Ownership, Error> {
        ownership(&self.step(Action::Complete, key, token, self.lifetime, &value).await?)
    }

    async fn release(&self, key: Key<'_>, token: Token) -> Result<Ownership, Error> {
        ownership(&self.step(Action::Release, key, token, Duration::ZERO, &[]).await?)
    }
}

fn ownership(reply: &[u8]) -> Result<Ownership, Error> {
    match reply {
        b"H" => Ok(Ownership::Held),
        b"L" => Ok(Ownership::Lost),
        _ => Err(Error::Unreadable),
    }
}
