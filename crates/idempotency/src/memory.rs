//! The in-process [`Store`]. Each step is atomic because it holds the lock of its key's shard.

use std::convert::Infallible;
use std::future::ready;
use std::mem;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use checked_sync::{Promise, PromiseFuture};
use clock::Time;
use sharded_map::{Locked, ShardedMap, Sweeper};

use crate::map_key::{BorrowedKey, OwnedKey};
use crate::scopes::{Permit, Scopes};
use crate::{Claim, ConfigError, Fingerprint, Key, MemorySettings, Ownership, Store, Token};

struct Record<V> {
    fingerprint: Fingerprint,
    /// When the lease ends, or for a recorded result when its TTL does.
    expires: Time,
    progress: Progress<V>,
}

enum Progress<V> {
    Running(Running<V>),
    Recorded(V),
}

impl<V> Progress<V> {
    fn is_awaited(&self) -> bool {
        matches!(self, Self::Running(Running { promise: Some(_), .. }))
    }
}

struct Running<V> {
    token: u64,
    permit: Permit,
    /// What duplicates wait on. It is created only when the first of them arrives.
    promise: Option<Promise<V>>,
}

/// Tells the map to remove records that have expired.
struct Expired;

impl<V> Sweeper<Record<V>> for Expired {
    fn is_idle(&self, record: &Record<V>, now: Time) -> bool {
        // A claim with no lease has `Time::MAX`, and must not expire even if a test's clock gets there.
        record.expires <= now && record.expires < Time::MAX
    }
}

type Shard<'a, V> = Locked<'a, OwnedKey, Record<V>, Expired>;

/// A [`Store`] in this process's memory, with the limits of its [`MemorySettings`].
///
/// Ordinary calls remove expired records, so there is no background task. A value is cloned, and may
/// be dropped, while a lock is held, so its `Clone` and `Drop` must not call the store.
#[derive(Debug)]
pub struct MemoryStore<V> {
    records: ShardedMap<OwnedKey, Record<V>, Expired>,
    scopes: Scopes,
    pub(crate) settings: MemorySettings,
}

impl<V: Clone> MemoryStore<V> {
    /// Creates an empty store.
    ///
    /// # Errors
    /// If the lifetime or a maximum number of records is zero.
    pub fn new(settings: MemorySettings) -> Result<Self, ConfigError> {
        let settings = settings.checked()?;
        let per_scope = settings.max_records_per_scope.unwrap_or(settings.max_records.div_ceil(2));
        let records = ShardedMap::new(settings.max_records, |_| Expired);
        Ok(Self { records, scopes: Scopes::new(per_scope), settings })
    }

    /// The number of records, including those that have expired but are not yet removed.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// Whether there are no records.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// Claims the key. If another caller owns it, calls `on_in_flight` under the lock, with the owner's
    /// token and a function that subscribes to the owner's result.
    #[inline(always)]
    pub(crate) fn claim_with<W>(
        &self,
        key: Key<'_>,
        lease: Duration,
        on_in_flight: impl FnOnce(Token, &mut dyn FnMut() -> PromiseFuture<V>) -> W,
    ) -> Claim<V, W> {
        self.lock(key, |shard| match live_record(shard, key) {
            Some(record) if record.fingerprint != key.fingerprint => Claim::Mismatch,
            Some(Record { progress: Progress::Recorded(value), .. }) => {
                Claim::Recorded(value.clone())
            }
            Some(Record {
                progress: Progress::Running(Running { token, promise, .. }), ..
            }) => {
                let token = Token((*token).into());
                Claim::InFlight(on_in_flight(token, &mut || {
                    promise.get_or_insert_default().subscribe()
                }))
            }
            None => self.start(shard, key, lease),
        })
    }

    /// Ends a claim, with a result or with none. Waiters are woken after the lock is released.
    pub(crate) fn finish(&self, key: Key<'_>, token: Token, value: Option<V>) -> Ownership {
        let ended = self.lock(key, |shard| {
            let now = shard.now();
            let record = owned_record(shard, key, token)?;
            let Some(value) = value else {
                let running = take_running(shard.remove(|name| name.is(key))?.progress)?;
                return Some((running.promise, None));
            };
            let awaited = record.progress.is_awaited().then(|| value.clone());
            record.expires = now + self.settings.lifetime;
            let running =
                take_running(mem::replace(&mut record.progress, Progress::Recorded(value)))?;
            self.scopes.record_result(key.scope, running.permit, now, record.expires);
            Some((running.promise, awaited))
        });
        let Some((promise, awaited)) = ended else { return Ownership::Lost };
        if let Some((promise, value)) = promise.zip(awaited) {
            promise.complete(value);
        }
        Ownership::Held
    }

    /// Inserts a new claim for a key that has no live record, if the store and the scope have room.
    #[inline(never)]
    fn start<W>(&self, shard: &mut Shard<'_, V>, key: Key<'_>, lease: Duration) -> Claim<V, W> {
        static TOKENS: AtomicU64 = AtomicU64::new(0);
        let now = shard.now();
        shard.remove(|expired| expired.is(key));
        let Some(vacancy) = shard.vacancy() else { return Claim::Full };
        let Some(permit) = self.scopes.admit(key.scope, now) else { return Claim::ScopeFull };
        let token = TOKENS.fetch_add(1, Relaxed);
        let progress = Progress::Running(Running { token, permit, promise: None });
        let record = Record { fingerprint: key.fingerprint, expires: now + lease, progress };
        vacancy.fill(OwnedKey::of(key), record);
        Claim::Won(Token(token.into()))
    }

    #[inline(always)]
    fn lock<R>(&self, key: Key<'_>, work: impl FnOnce(&mut Shard<'_, V>) -> R) -> R {
        self.records.with(&BorrowedKey::of(key), &self.settings.clock, work)
    }
}

/// The key's record, unless it has expired.
#[inline(always)]
fn live_record<'a, V>(shard: &'a mut Shard<'_, V>, key: Key<'_>) -> Option<&'a mut Record<V>> {
    let now = shard.now();
    shard.find_mut(|name| name.is(key)).0.filter(|record| !Expired.is_idle(record, now))
}

/// The key's record, if it is an unexpired claim with this token.
fn owned_record<'a, V>(
    shard: &'a mut Shard<'_, V>,
    key: Key<'_>,
    token: Token,
) -> Option<&'a mut Record<V>> {
    live_record(shard, key).filter(|record| {
        matches!(&record.progress, Progress::Running(running) if Token(running.token.into()) == token)
    })
}

fn take_running<V>(progress: Progress<V>) -> Option<Running<V>> {
    match progress {
        Progress::Running(running) => Some(running),
        Progress::Recorded(_) => None,
    }
}

impl<V: Clone + Send> Store for MemoryStore<V> {
    type Value = V;
    type Error = Infallible;

    fn claim(
        &self,
        key: Key<'_>,
        lease: Duration,
    ) -> impl Future<Output = Result<Claim<V>, Infallible>> {
        ready(Ok(self.claim_with(key, lease, |_, _| ())))
    }

    fn renew(
        &self,
        key: Key<'_>,
        token: Token,
        lease: Duration,
    ) -> impl Future<Output = Result<Ownership, Infallible>> {
        ready(Ok(self.lock(key, |shard| {
            let expires = shard.now() + lease;
            let Some(record) = owned_record(shard, key, token) else { return Ownership::Lost };
            record.expires = expires;
            Ownership::Held
        })))
    }

    fn complete(
        &self,
        key: Key<'_>,
        token: Token,
        value: V,
    ) -> impl Future<Output = Result<Ownership, Infallible>> {
        ready(Ok(self.finish(key, token, Some(value))))
    }

    fn release(
        &self,
        key: Key<'_>,
        token: Token,
    ) -> impl Future<Output = Result<Ownership, Infallible>> {
        ready(Ok(self.finish(key, token, None)))
    }
}
