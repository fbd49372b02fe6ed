//! The store in this process, with a bound on its bytes as well as on its records.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use idempotency::{Claim, ConfigError, Key, MemoryStore, Ownership, Settings, Store, Token};

/// Responses in this process's memory. When it is full it refuses new keys, and drops no record early.
#[derive(Debug)]
pub struct Embedded {
    records: MemoryStore<Bytes>,
    bytes: Arc<AtomicUsize>,
    max_bytes: usize,
}

impl Embedded {
    /// A store that is full at the caps of `settings`, or when its responses come to `max_bytes`.
    ///
    /// # Errors
    /// If the lifetime or a cap is zero.
    pub fn new(settings: Settings, max_bytes: usize) -> Result<Self, ConfigError> {
        if max_bytes == 0 {
            return Err(ConfigError::NoRoom);
        }
        Ok(Self { records: MemoryStore::new(settings)?, bytes: Arc::default(), max_bytes })
    }
}

/// The default settings, and 512 MiB.
impl Default for Embedded {
    fn default() -> Self {
        Self::new(Settings::default(), 512 << 20).expect("the defaults are valid")
    }
}

/// Bytes that count toward the total until their last reader lets go.
struct Counted(Bytes, Arc<AtomicUsize>);

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.1.fetch_sub(self.0.len(), Relaxed);
    }
}

impl Store for Embedded {
    type Value = Bytes;
    type Error = Infallible;

    async fn claim(&self, key: Key<'_>, _lease: Duration) -> Result<Claim<Bytes>, Infallible> {
        // An owner cannot die and leave this store behind, so its claim need never lapse.
        match self.records.claim(key, Duration::MAX).await? {
            Claim::Won(token) if self.bytes.load(Relaxed) >= self.max_bytes => {
                self.records.release(key, token).await.map(|_| Claim::Full)
            }
            claim => Ok(claim),
        }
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
        self.bytes.fetch_add(value.len(), Relaxed);
        self.records
            .complete(key, token, Bytes::from_owner(Counted(value, Arc::clone(&self.bytes))))
            .await
    }

    async fn release(&self, key: Key<'_>, token: Token) -> Result<Ownership, Infallible> {
        self.records.release(key, token).await
    }
}
