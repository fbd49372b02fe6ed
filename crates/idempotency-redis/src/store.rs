//! Implements [`Store`] on Redis. Each step is one call of the script in `store.lua`.

use std::sync::LazyLock;
use std::time::Duration;

use bytes::Bytes;
use idempotency::{Claim, ConfigError, Key, Ownership, Store, Token};
use redis_link::{Call, Error, Link, Script, Tag};

static SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("store.lua")));

/// Every record must have a TTL, and Redis rejects one so long that it overflows.
const MAX_TTL: Duration = Duration::from_hours(100 * 365 * 24);

/// A record can be megabytes, so a call may need longer than the link's usual deadline.
const MIN_DEADLINE: Duration = Duration::from_secs(1);

/// The first byte of the script's payload.
#[derive(Clone, Copy)]
#[repr(u8)]
enum Action {
    Claim = b'c',
    Renew = b'n',
    Complete = b'd',
    Release = b'r',
}

/// A [`Store`] in Redis. Only Redis's memory limits its size, so put a rate limit in front of it.
///
/// It opens connections of its own, with the link's settings and a deadline of at least one second.
/// Services that share a Redis server each need their own key prefix. Otherwise a caller of one could
/// be replayed a result of the other.
#[derive(Debug, Clone)]
pub struct RedisStore {
    link: Link,
    lifetime: Duration,
}

impl RedisStore {
    /// A store whose results are replayed for 24 hours.
    pub fn new(link: Link) -> Self {
        Self { link: link.dedicated(MIN_DEADLINE), lifetime: Duration::from_hours(24) }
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

    /// Raises a lease to twice the deadline, so that it has not expired by the time a slow reply arrives.
    fn effective_lease(&self, lease: Duration) -> Duration {
        lease.max(2 * self.link.settings().deadline)
    }

    /// Runs one action of the script on `key`, and returns its reply.
    async fn step(
        &self,
        action: Action,
        key: Key<'_>,
        token: Token,
        ttl: Duration,
        value: &[u8],
    ) -> Result<Vec<u8>, Error> {
        // The scope's length comes first, so that ("ab", "c") and ("a", "bc") are different keys.
        let name =
            [&(key.scope.len() as u32).to_le_bytes(), key.scope.as_bytes(), key.id.as_bytes()];
        let keys = vec![self.link.key("idempotency", Tag::of(name.concat()), "")];
        let millis = format!("{}\0", ttl.min(MAX_TTL).as_nanos().div_ceil(1_000_000).max(1));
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
        // This is the low half of the fencing token. The script puts the time in the high half.
        let random = getrandom::u64().expect("the system has random numbers");
        let reply = Bytes::from(
            self.step(Action::Claim, key, Token(random.into()), self.effective_lease(lease), &[])
                .await?,
        );
        // The reply is `W` and the token if we won, and otherwise the record that is already there.
        match &reply[..] {
            [b'W', token @ ..] => Ok(Claim::Won(Token(u128::from_be_bytes(
                token.try_into().map_err(|_| Error::Unreadable)?,
            )))),
            [1, b'C' | b'R', rest @ ..] if !rest.starts_with(&key.fingerprint.0) => {
                Ok(Claim::Mismatch)
            }
            [1, b'C', ..] => Ok(Claim::InFlight(())),
            [1, b'R', ..] => Ok(Claim::Recorded(reply.slice(2 + key.fingerprint.0.len()..))),
            // Fail closed on a record of an unknown version: its operation may have run.
            _ => Err(Error::Unreadable),
        }
    }

    async fn renew(&self, key: Key<'_>, token: Token, lease: Duration) -> Result<Ownership, Error> {
        ownership(&self.step(Action::Renew, key, token, self.effective_lease(lease), &[]).await?)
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
