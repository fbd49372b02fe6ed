//! The protocol, in one process. Each step happens under the lock of its key's shard.

use std::convert::Infallible;
use std::future::ready;
use std::mem;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use checked_sync::{Promise, PromiseFuture};
use clock::Time;
use sharded_map::{Locked, Policy, ShardedMap};

use crate::name::{Name, Parts};
use crate::scopes::{Scopes, Seat};
use crate::{Claim, ConfigError, Fingerprint, Key, Ownership, Settings, Store, Token};

struct Record<V> {
    fingerprint: Fingerprint,
    /// The end of the lease, or of the result's lifetime.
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
    seat: Seat,
    /// Made only when a duplicate comes to wait.
    promise: Option<Promise<V>>,
}

struct Expired;

impl<V> Policy<Record<V>> for Expired {
    fn is_idle(&self, record: &Record<V>, now: Time) -> bool {
        // A claim with no lease must outlast even a clock that has been set to its end.
        record.expires <= now && record.expires < Time::MAX
    }
}

type Shard<'a, V> = Locked<'a, Name, Record<V>, Expired>;

/// A [`Store`] in this process, with the limits of its [`Settings`].
///
/// Expired records are swept by ordinary calls. A value is cloned and may be dropped under a lock,
/// and must not call the store from there.
#[derive(Debug)]
pub struct MemoryStore<V> {
    records: ShardedMap<Name, Record<V>, Expired>,
    scopes: Scopes,
    pub(crate) settings: Settings,
}

impl<V: Clone> MemoryStore<V> {
    /// An empty store.
    ///
    /// # Errors
    /// If the lifetime or a cap is zero.
    pub fn new(settings: Settings) -> Result<Self, ConfigError> {
        let settings = settings.checked()?;
        let a_scope = settings.max_records_a_scope.unwrap_or(settings.max_records.div_ceil(2));
        let records = ShardedMap::new(settings.max_records, |_| Expired);
        Ok(Self { records, scopes: Scopes::new(a_scope), settings })
    }

    /// The number of records, with those that have expired but are not yet swept.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// Whether there are no records.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// `meet` is shown a standing claim's token, and a way to wait for it.
    #[inline(always)]
    pub(crate) fn claim_or<W>(
        &self,
        key: Key<'_>,
        lease: Duration,
        meet: impl FnOnce(Token, &mut dyn FnMut() -> PromiseFuture<V>) -> W,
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
                Claim::InFlight(meet(token, &mut || promise.get_or_insert_default().subscribe()))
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
            self.scopes.settle(key.scope, running.seat, now, record.expires);
            Some((running.promise, awaited))
        });
        let Some((promise, awaited)) = ended else { return Ownership::Lost };
        if let Some((promise, value)) = promise.zip(awaited) {
            promise.complete(value);
        }
        Ownership::Held
    }

    #[inline(never)]
    fn start<W>(&self, shard: &mut Shard<'_, V>, key: Key<'_>, lease: Duration) -> Claim<V, W> {
        static TOKENS: AtomicU64 = AtomicU64::new(0);
        let now = shard.now();
        shard.remove(|expired| expired.is(key));
        let Some(vacancy) = shard.vacancy() else { return Claim::Full };
        let Some(seat) = self.scopes.admit(key.scope, now) else { return Claim::ScopeFull };
        let token = TOKENS.fetch_add(1, Relaxed);
        let progress = Progress::Running(Running { token, seat, promise: None });
        let record = Record { fingerprint: key.fingerprint, expires: now + lease, progress };
        vacancy.fill(Name::of(key), record);
        Claim::Won(Token(token.into()))
    }

    #[inline(always)]
    fn lock<R>(&self, key: Key<'_>, work: impl FnOnce(&mut Shard<'_, V>) -> R) -> R {
        self.records.with(&Parts::of(key), &self.settings.clock, work)
    }
}

#[inline(always)]
fn live_record<'a, V>(shard: &'a mut Shard<'_, V>, key: Key<'_>) -> Option<&'a mut Record<V>> {
    let now = shard.now();
    shard.find_mut(|name| name.is(key)).0.filter(|record| !Expired.is_idle(record, now))
}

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
        ready(Ok(self.claim_or(key, lease, |_, _| ())))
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
