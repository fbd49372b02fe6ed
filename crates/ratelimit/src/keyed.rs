//! A rate limiter with a separate state for each key.
//!
//! **The idea.** Keys are spread over shards, each with its own lock. A whole check (find or create
//! the key's state, decide, charge) happens under that lock. So two threads that meet a new key at
//! once create only one state, and the sweep that removes idle keys cannot run in the middle of a
//! check. A key is removed only once it has its whole quota back, so removal never changes an answer.
//!
//! **Why a lock.** A limiter whose state fits in 64 bits can update it with one compare-and-swap.
//! Exact arithmetic needs at least 128 bits, and some algorithms need much more.

use std::borrow::Borrow;
use std::fmt::{self, Debug};
use std::hash::Hash;
use std::time::Duration;

use checked_sync::{Mutex, lock};
use sharded_map::{Locked, ShardedMap};

use crate::shard_data::ShardData;
use crate::{Algorithm, Clock, Decision, Grant, Reconfigure, Refund, Time, TokenBucket};

/// The cap on keys, unless [`Builder::max_keys`](crate::Builder::max_keys) sets another.
pub const DEFAULT_MAX_KEYS: usize = 1 << 20;

/// The user's callback, which is given the key and the decision after each check.
pub(crate) type Hook = Box<dyn Fn(&dyn Debug, &Decision) + Send + Sync>;

/// A limit for each key, shared between threads through `&self`.
///
/// A check of a known key takes one of 64 locks and allocates nothing. Keys that have their whole
/// quota back are removed a few at a time during ordinary calls, with no background thread. At most
/// [`max_keys`](crate::Builder::max_keys) keys are kept. The size of a key is not limited, so cap
/// the length of any that clients choose.
///
/// Keys are passed by reference (`"client"`, `&7_u64`, `&address`) and stored in their owned form,
/// so `K` is `String` for `str` and not, say, `Arc<str>`.
pub struct Keyed<K, A: Algorithm = TokenBucket> {
    states: ShardedMap<K, A::State, ShardData<A>>,
    pub(crate) clock: Clock,
    hook: Option<Hook>,
    /// The current algorithm. Checks use their shard's own copy and never take this lock, which is
    /// here to keep two calls of `set_algorithm` from interleaving.
    algorithm: Mutex<A>,
}

/// A borrowed form of the key `K`, such as `str` for `String`. It must be `Debug` so that the
/// [`on_decision`](crate::Builder::on_decision) hook can print it.
pub trait KeyRef<K>: Hash + Eq + Debug + ToOwned<Owned = K> {}

impl<K, Q: Hash + Eq + Debug + ToOwned<Owned = K> + ?Sized> KeyRef<K> for Q {}

impl<K: Hash + Eq, A: Algorithm + Clone> Keyed<K, A> {
    /// Creates a limiter on the system clock, with the default cap on keys.
    pub fn new(algorithm: A) -> Self {
        Self::with_clock(algorithm, Clock::system())
    }

    /// Creates a limiter on the given clock. [`Builder`](crate::Builder) has the other settings.
    pub fn with_clock(algorithm: A, clock: impl Into<Clock>) -> Self {
        Self::from_parts(algorithm, clock.into(), DEFAULT_MAX_KEYS, None)
    }

    /// Creates a limiter from all of its settings.
    pub(crate) fn from_parts(
        algorithm: A,
        clock: Clock,
        max_keys: usize,
        hook: Option<Hook>,
    ) -> Self {
        let began = clock.now();
        let states = ShardedMap::new(max_keys, |shards| {
            ShardData::new(algorithm.clone(), began, max_keys, shards)
        });
        Self { states, clock, hook, algorithm: Mutex::new(algorithm) }
    }

    /// The algorithm now in force.
    pub fn algorithm(&self) -> A {
        lock(&self.algorithm).clone()
    }

    /// Changes the quota. What each key has used still counts, as [`Reconfigure`] describes.
    ///
    /// This visits every key, one shard at a time, while checks on the other shards go on.
    pub fn set_algorithm(&self, algorithm: A)
    where
        A: Reconfigure,
    {
        let mut current = lock(&self.algorithm);
        self.states.for_each_shard(self.clock.now(), |data, now, keys| {
            data.set_algorithm(algorithm.clone(), now, keys.map(|(_, state)| state));
        });
        *current = algorithm;
    }
}

impl<K: Hash + Eq, A: Algorithm> Keyed<K, A> {
    /// Decides on one request for `key`, and charges it if it is allowed.
    #[inline]
    pub fn check<Q: KeyRef<K> + ?Sized>(&self, key: &Q) -> Decision
    where
        K: Borrow<Q>,
    {
        self.check_cost(key, 1)
    }

    /// Like [`check`](Self::check), for a request that uses `cost` units of quota. It is charged
    /// in full or not at all.
    #[inline]
    pub fn check_cost<Q: KeyRef<K> + ?Sized>(&self, key: &Q, cost: u64) -> Decision
    where
        K: Borrow<Q>,
    {
        // A hook needs every figure of the decision, so that case has a function of its own. Without
        // a hook the whole check is inlined into the caller, and the compiler drops the figures that
        // the caller never reads. They are 128-bit divisions, and cost as much as all the rest.
        if self.hook.is_some() {
            return self.check_and_report(key, cost);
        }
        self.check_unreported(key, cost, None)
    }

    /// Returns what [`check_cost`](Self::check_cost) would answer, without using any quota or
    /// calling the hook. A cost of 0 just reports the key's current figures.
    pub fn peek<Q: KeyRef<K> + ?Sized>(&self, key: &Q, cost: u64) -> Decision
    where
        K: Borrow<Q>,
    {
        self.read(key, |algorithm, state, now, lag| {
            add_clock_lag(algorithm.decide(state, now, cost), lag)
        })
    }

    /// Gives back the quota that `decision` took from `key`, as far as [`Refund`] allows. To give
    /// back only some of it, pass [`decision.part(cost)`](Decision::part).
    ///
    /// It does nothing for a refusal, a peek, a clone of a decision, or a decision that was made
    /// before the quota was last changed.
    pub fn refund<Q: KeyRef<K> + ?Sized>(&self, key: &Q, decision: Decision)
    where
        K: Borrow<Q>,
        A: Refund,
    {
        let Some((grant, version)) = decision.grant else { return };
        self.states.with(key, &self.clock, |shard| {
            let now = shard.now();
            let hash = shard.hash();
            let (state, data) = shard.get_mut(key);
            let index = data.overflow_index(hash);
            if let Some(state) = state.or(data.overflow.get_mut(index))
                && data.version == version
            {
                data.algorithm.refund(state, now, grant);
            }
        });
    }

    /// The number of keys that have a state, including idle ones that have not yet been removed.
    pub fn len(&self) -> usize {
        self.states.len()
    }

    /// Whether no key has a state.
    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    /// Checks a request without calling the hook. If the request would be allowed with a delay of
    /// more than `max_delay`, it is refused instead.
    #[inline]
    pub(crate) fn check_unreported<Q: KeyRef<K> + ?Sized>(
        &self,
        key: &Q,
        cost: u64,
        max_delay: Option<Duration>,
    ) -> Decision
    where
        K: Borrow<Q>,
    {
        self.states.with(
            key,
            &self.clock,
            // Forced, so that the compiler can drop unread figures, as `check_cost` explains.
            #[inline(always)]
            |shard| {
                let now = shard.now();
                let hash = shard.hash();
                // A new key is checked against a temporary state, which is stored only if the
                // request used quota.
                let mut new_state = None;
                let (state, data) = shard.get_mut(key);
                let state = state.unwrap_or_else(|| new_state.insert(data.state_for_new_key(hash)));
                let decision = decide_and_charge(data, state, now, cost, max_delay);
                if let Some(state) = new_state
                    && decision.allowed
                    && cost > 0
                {
                    insert_key(shard, key, state);
                }
                add_clock_lag(decision, shard.clock_lag())
            },
        )
    }

    /// Checks a request, and passes the decision to the hook.
    #[inline(never)]
    fn check_and_report<Q: KeyRef<K> + ?Sized>(&self, key: &Q, cost: u64) -> Decision
    where
        K: Borrow<Q>,
    {
        self.report(&key, self.check_unreported(key, cost, None))
    }

    /// Passes `decision` to the hook, if there is one. No lock is held, so it may call the limiter.
    pub(crate) fn report(&self, key: &dyn Debug, decision: Decision) -> Decision {
        if let Some(hook) = &self.hook {
            hook(key, &decision);
        }
        decision
    }

    /// Calls `look` under the shard's lock with the algorithm, the key's state, the shard's time and
    /// how far the caller's clock is behind that time. An unknown key is not inserted.
    pub(crate) fn read<Q: KeyRef<K> + ?Sized, R>(
        &self,
        key: &Q,
        look: impl Fn(&A, &A::State, Time, Duration) -> R,
    ) -> R
    where
        K: Borrow<Q>,
    {
        self.states.with(key, &self.clock, |shard| {
            let now = shard.now();
            let hash = shard.hash();
            let lag = shard.clock_lag();
            match shard.get_mut(key) {
                (Some(state), data) => look(&data.algorithm, state, now, lag),
                (None, data) => look(&data.algorithm, &data.state_for_new_key(hash), now, lag),
            }
        })
    }
}

/// Decides on a request. If it is allowed within `max_delay`, charges it and attaches the grant
/// that a refund needs.
// Inlining is forced so that the compiler can drop unread figures, as `Keyed::check_cost` explains.
#[inline(always)]
fn decide_and_charge<A: Algorithm>(
    ShardData { algorithm, version, .. }: &ShardData<A>,
    state: &mut A::State,
    now: Time,
    cost: u64,
    max_delay: Option<Duration>,
) -> Decision {
    let decision = algorithm.decide(state, now, cost);
    if !decision.allowed {
        return decision;
    }
    if let Some(max_delay) = max_delay.filter(|max_delay| decision.delay > *max_delay) {
        return algorithm.decide(state, now, 0).refused(Some(decision.delay - max_delay));
    }
    algorithm.charge(state, now, cost);
    let grant = Grant { at: now, delay: decision.delay, reset_after: decision.reset_after, cost };
    Decision { grant: Some((grant, *version)), ..decision }
}

/// Adds `lag` to the retry time. A decision is made at the shard's time, which never goes back, so a
/// caller whose clock is behind that time has that much longer to wait.
#[inline]
fn add_clock_lag(decision: Decision, lag: Duration) -> Decision {
    Decision {
        retry_after: decision.retry_after.map(|retry| retry.saturating_add(lag)),
        ..decision
    }
}

/// Stores a new key's state: in an entry of its own if there is room, or else in an overflow bucket.
#[inline(never)]
fn insert_key<K: Hash + Eq, Q: KeyRef<K> + ?Sized, A: Algorithm>(
    shard: &mut Locked<'_, K, A::State, ShardData<A>>,
    key: &Q,
    state: A::State,
) {
    if let Some(vacancy) = shard.vacancy() {
        return vacancy.fill(key.to_owned(), state);
    }
    let hash = shard.hash();
    let now = shard.now();
    shard.sweeper().store_in_overflow(hash, state, now);
}

impl<K, A: Algorithm + Debug> Debug for Keyed<K, A> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Keyed");
        fields.field("algorithm", &*lock(&self.algorithm)).field("keys", &self.states.len());
        fields.finish_non_exhaustive()
    }
}
