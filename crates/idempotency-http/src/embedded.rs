//! The layer's in-process store, which limits the bytes of its responses as well as their number.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use idempotency::{
    Claim, ConfigError, Fingerprint, Key, MemorySettings, MemoryStore, Ownership, Store, Token,
};

/// A store of responses in this process's memory. When it is full it refuses new keys, and never
/// evicts a record before its TTL ends.
#[derive(Debug)]
pub struct Embedded {
    records: MemoryStore<Bytes>,
    bytes: Arc<Usage>,
    max_bytes: usize,
}

impl Embedded {
    /// Creates a store that is full when it reaches the limits of `settings`, or when its responses
    /// total `max_bytes`. One caller may use half of the bytes.
    ///
    /// The setting for duplicates is ignored, since the layer always answers a duplicate with 409.
    ///
    /// # Errors
    /// If the lifetime, a maximum number of records or `max_bytes` is zero.
    pub fn new(settings: MemorySettings, max_bytes: usize) -> Result<Self, ConfigError> {
        if max_bytes == 0 {
            return Err(ConfigError::NoRoom);
        }
        let bytes = Arc::new(Usage { all: 0.into(), by_group: std::array::from_fn(|_| 0.into()) });
        Ok(Self { records: MemoryStore::new(settings)?, bytes, max_bytes })
    }
}

/// A store with the default settings, and room for 512 MiB of responses.
impl Default for Embedded {
    fn default() -> Self {
        Self::new(MemorySettings::default(), 512 << 20).expect("the defaults are valid")
    }
}

/// One of 256 groups of callers, chosen by a hash of the scope. Bytes are counted per group, because
/// a count per caller would need a map with a size limit of its own.
#[derive(Clone, Copy)]
struct Group(u8);

impl Group {
    fn of(key: Key<'_>) -> Self {
        Self(Fingerprint::of(key.scope).0[0])
    }
}

/// The bytes of stored responses, in total and per group of callers.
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

/// A stored response that subtracts its size from the usage when its last reference is dropped.
struct Counted {
    value: Bytes,
    usage: Arc<Usage>,
    group: Group,
}

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        &self.value
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        for bytes in self.usage.counters(self.group) {
            bytes.fetch_sub(self.value.len(), Relaxed);
        }
    }
}

impl Store for Embedded {
    type Value = Bytes;
    type Error = Infallible;

    async fn claim(&self, key: Key<'_>, _lease: Duration) -> Result<Claim<Bytes>, Infallible> {
        // The store dies with the process that owns the claim, so the claim needs no lease.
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
        let counted = Counted { value, usage: Arc::clone(&self.bytes), group };
        self.records.complete(key, token, Bytes::from_owner(counted)).await
    }

    async fn release(&self, key: Key<'_>, token: Token) -> Result<Ownership, Infallible> {
        self.records.release(key, token).await
    }
}
