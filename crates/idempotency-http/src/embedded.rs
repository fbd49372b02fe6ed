//! The store in this process, with a bound on its bytes as well as on its records.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use idempotency::{
    Claim, ConfigError, Fingerprint, Key, MemoryStore, Ownership, Settings, Store, Token,
};

/// Responses in this process's memory. When it is full it refuses new keys, and drops no record early.
#[derive(Debug)]
pub struct Embedded {
    records: MemoryStore<Bytes>,
    bytes: Arc<Usage>,
    max_bytes: usize,
}

impl Embedded {
    /// A store that is full at the caps of `settings`, or when its responses come to `max_bytes`.
    /// One caller may take half of those. A duplicate always gets a 409, whatever the settings say.
    ///
    /// # Errors
    /// If the lifetime or a cap is zero.
    pub fn new(settings: Settings, max_bytes: usize) -> Result<Self, ConfigError> {
        if max_bytes == 0 {
            return Err(ConfigError::NoRoom);
        }
        let bytes = Arc::new(Usage { all: 0.into(), by_group: std::array::from_fn(|_| 0.into()) });
        Ok(Self { records: MemoryStore::new(settings)?, bytes, max_bytes })
    }
}

/// The default settings, and 512 MiB.
impl Default for Embedded {
    fn default() -> Self {
        Self::new(Settings::default(), 512 << 20).expect("the defaults are valid")
    }
}

/// Callers by a hash of their scope. To count each apart would need a map with a bound of its own.
#[derive(Clone, Copy)]
struct Group(u8);

impl Group {
    fn of(key: Key<'_>) -> Self {
        Self(Fingerprint::of(key.scope).0[0])
    }
}

#[derive(Debug)]
struct Usage {
    all: AtomicUsize,
    by_group: [AtomicUsize; 256],
}

impl Usage {
    fn counters(&self, Group(group): Group) -> [&AtomicUsize; 2] {
        [&self.all, &self.by_group[usize::from(group)]]
    }
}

/// Bytes that count toward the total until their last reader lets go.
struct Counted(Bytes, Arc<Usage>, Group);

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        for bytes in self.1.counters(self.2) {
            bytes.fetch_sub(self.0.len(), Relaxed);
        }
    }
}

impl Store for Embedded {
    type Value = Bytes;
    type Error = Infallible;

    async fn claim(&self, key: Key<'_>, _lease: Duration) -> Result<Claim<Bytes>, Infallible> {
        // An owner cannot die and leave this store behind, so its claim need never lapse.
        let claim = self.records.claim(key, Duration::MAX).await?;
        let Claim::Won(token) = claim else { return Ok(claim) };
        let refusal = match self.bytes.counters(Group::of(key)).map(|bytes| bytes.load(Relaxed)) {
            [all, _] if all >= self.max_bytes => Claim::Full,
            [_, own] if own > self.max_bytes / 2 => Claim::ScopeFull,
            _ => return Ok(claim),
        };
        self.records.release(key, token).await.map(|_| refusal)
    }

    async fn renew(
        &self,
        key: Key<'_>,
        token: Token,
        _lease: Duration,
    ) -> Result<Ownership, Infallible> {
        self.records.renew(key, token, Duration::MAX).await
    }

    async fn complete(
        &self,
        key: Key<'_>,
        token: Token,
        value: Bytes,
    ) -> Result<Ownership, Infallible> {
        let group = Group::of(key);
        for bytes in self.bytes.counters(group) {
            bytes.fetch_add(value.len(), Relaxed);
        }
        let counted = Counted(value, Arc::clone(&self.bytes), group);
        self.records.complete(key, token, Bytes::from_owner(counted)).await
    }

    async fn release(&self, key: Key<'_>, token: Token) -> Result<Ownership, Infallible> {
        self.records.release(key, token).await
    }
}
