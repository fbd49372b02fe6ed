//! One algorithm, with a state for each key.
//!
//! **The idea.** A key's whole check (find or create its state, decide, charge) happens under the
//! lock of its shard. So racing first uses make one state, and a sweep cannot slip in between. A
//! key is forgotten only once it has fully recovered, so forgetting never changes an answer.

use std::borrow::Borrow;
use std::fmt::{self, Debug};
use std::hash::Hash;
use std::time::Duration;

use checked_sync::{Mutex, lock};
use sharded_map::{Locked, ShardedMap};

use crate::builder::Hook;
use crate::newcomers::Rules;
use crate::{Algorithm, Builder, Clock, Decision, Grant, Refund, Retune, Time, TokenBucket};

/// A limit for each key, shared between threads through `&self`.
///
/// A check of a known key takes one of 64 locks and allocates nothing. Recovered keys are swept by
/// ordinary calls. At most [`max_keys`](Builder::max_keys) are kept; bound the size of each yourself.
///
/// Keys are passed by reference (`"client"`, `&7_u64`, `&address`) and stored in their owned form,
/// so `K` is `String` for `str` and not, say, `Arc<str>`.
pub struct Keyed<K, A: Algorithm = TokenBucket> {
    pub(crate) states: ShardedMap<K, A::State, Rules<A>>,
    pub(crate) clock: Clock,
    pub(crate) hook: Option<Hook>,
    /// Each shard has a copy. This lock only keeps two changes from interleaving.
    pub(crate) algorithm: Mutex<A>,
}

/// A borrowed form of the key `K`, such as `str` for `String`. `Debug` is for the hook.
pub trait KeyRef<K>: Hash + Eq + Debug + ToOwned<Owned = K> {}

impl<K, Q: Hash + Eq + Debug + ToOwned<Owned = K> + ?Sized> KeyRef<K> for Q {}

impl<K: Hash + Eq, A: Algorithm + Clone> Keyed<K, A> {
    /// A limiter on the system's clock, with the default cap on keys.
    pub fn new(algorithm: A) -> Self {
        Self::with_clock(algorithm, Clock::system())
    }

    /// A limiter on a clock of your choice. [`Builder`] has the other settings.
    pub fn with_clock(algorithm: A, clock: impl Into<Clock>) -> Self {
        Builder::new(algorithm).clock(clock).keyed()
    }

    /// The algorithm now in force.
    pub fn algorithm(&self) -> A {
        lock(&self.algorithm).clone()
    }

    /// Changes the quota. Every key's use so far is carried over, as [`Retune`] describes.
    ///
    /// This visits every key, one shard at a time, while checks on the other shards go on.
    pub fn set_algorithm(&self, algorithm: A)
    where
        A: Retune,
    {
        let mut current = lock(&self.algorithm);
        self.states.for_each_shard(self.clock.now(), |rules, now, keys| {
            rules.change(algorithm.clone(), now, keys.map(|(_, state)| state));
        });
        *current = algorithm;
    }
}

impl<K: Hash + Eq, A: Algorithm> Keyed<K, A> {
    /// Decides on one request for `key`, and charges it if it is allowed.
    #[inline(always)]
    pub fn check<Q: KeyRef<K> + ?Sized>(&self, key: &Q) -> Decision
    where
        K: Borrow<Q>,
    {
        self.check_cost(key, 1)
    }

    /// Like [`check`](Self::check), for a request that counts as `cost`. It goes whole or not at all.
    #[inline(always)]
    pub fn check_cost<Q: KeyRef<K> + ?Sized>(&self, key: &Q, cost: u64) -> Decision
    where
        K: Borrow<Q>,
    {
        // Inlined and with no hook to show them to, the figures that a caller never reads are never
        // worked out. They are divisions, and cost as much as all the rest.
        if self.hook.is_some() {
            return self.check_and_report(key, cost);
        }
        self.attempt(key, cost, None)
    }

    /// What [`check_cost`](Self::check_cost) would answer. It uses nothing and tells no hook.
    /// A cost of 0 reads the key's figures as they are.
    pub fn peek<Q: KeyRef<K> + ?Sized>(&self, key: &Q, cost: u64) -> Decision
    where
        K: Borrow<Q>,
    {
        self.read(key, |algorithm, state, now, lead| {
            from_callers_clock(algorithm.decide(state, now, cost), lead)
        })
    }

    /// Gives back what `decision` took from `key`, as far as [`Refund`] allows. A refusal or a peek
    /// took nothing, and one from before a change of quota is void. For less than all of it,
    /// pass [`decision.part(cost)`](Decision::part).
    pub fn refund<Q: KeyRef<K> + ?Sized>(&self, key: &Q, decision: Decision)
    where
        K: Borrow<Q>,
        A: Refund,
    {
        let Some((grant, version)) = decision.grant else { return };
        self.states.with(key, &self.clock, |shard| {
            let (now, hash) = (shard.now(), shard.hash());
            let (state, rules) = shard.get_mut(key);
            let position = rules.position(hash);
            if let Some(state) = state.or(rules.overflow.get_mut(position))
                && rules.version == version
            {
                rules.algorithm.refund(state, now, grant);
            }
        });
    }

    /// The number of keys that have a state, with those that have recovered but are not yet swept.
    pub fn len(&self) -> usize {
        self.states.len()
    }

    /// Whether no key has a state.
    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    /// A check that tells no hook, and refuses a turn that is more than `patience` away.
    #[inline(always)]
    pub(crate) fn attempt<Q: KeyRef<K> + ?Sized>(
        &self,
        key: &Q,
        cost: u64,
        patience: Option<Duration>,
    ) -> Decision
    where
        K: Borrow<Q>,
    {
        self.states.with(
            key,
            &self.clock,
            #[inline(always)]
            |shard| {
                // A newcomer goes through the same `take`, so that one place makes every decision.
                let (now, hash, mut newcomer) = (shard.now(), shard.hash(), None);
                let (state, rules) = shard.get_mut(key);
                let state = state.unwrap_or_else(|| newcomer.insert(rules.inherited(hash)));
                let decision = take(rules, state, now, cost, patience);
                if let Some(state) = newcomer
                    && decision.allowed
                    && cost > 0
                {
                    admit(shard, key, state);
                }
                from_callers_clock(decision, shard.lead())
            },
        )
    }

    #[inline(never)]
    fn check_and_report<Q: KeyRef<K> + ?Sized>(&self, key: &Q, cost: u64) -> Decision
    where
        K: Borrow<Q>,
    {
        self.report(&key, self.attempt(key, cost, None))
    }

    /// The hook runs outside all locks, so it may call the limiter.
    pub(crate) fn report(&self, key: &dyn Debug, decision: Decision) -> Decision {
        if let Some(hook) = &self.hook {
            hook(key, &decision);
        }
        decision
    }

    pub(crate) fn read<Q: KeyRef<K> + ?Sized, R>(
        &self,
        key: &Q,
        look: impl Fn(&A, &A::State, Time, Duration) -> R,
    ) -> R
    where
        K: Borrow<Q>,
    {
        self.states.with(key, &self.clock, |shard| {
            let (now, hash, lead) = (shard.now(), shard.hash(), shard.lead());
            match shard.get_mut(key) {
                (Some(state), rules) => look(&rules.algorithm, state, now, lead),
                (None, rules) => look(&rules.algorithm, &rules.inherited(hash), now, lead),
            }
        })
    }
}

#[inline(always)]
fn take<A: Algorithm>(
    Rules { algorithm, version, .. }: &Rules<A>,
    state: &mut A::State,
    now: Time,
    cost: u64,
    patience: Option<Duration>,
) -> Decision {
    let decision = algorithm.decide(state, now, cost);
    if !decision.allowed {
        return decision;
    }
    if let Some(patience) = patience.filter(|patience| decision.delay > *patience) {
        return algorithm.decide(state, now, 0).refused(Some(decision.delay - patience));
    }
    algorithm.charge(state, now, cost);
    let grant = Grant { at: now, delay: decision.delay, reset_after: decision.reset_after, cost };
    Decision { grant: Some((grant, *version)), ..decision }
}

/// A caller whose clock is behind the shard's has that much longer to wait.
#[inline(always)]
fn from_callers_clock(decision: Decision, lead: Duration) -> Decision {
    Decision {
        retry_after: decision.retry_after.map(|retry| retry.saturating_add(lead)),
        ..decision
    }
}

#[inline(never)]
fn admit<K: Hash + Eq, Q: KeyRef<K> + ?Sized, A: Algorithm>(
    shard: &mut Locked<'_, K, A::State, Rules<A>>,
    key: &Q,
    state: A::State,
) {
    if let Some(vacancy) = shard.vacancy() {
        return vacancy.fill(key.to_owned(), state);
    }
    let (hash, now) = (shard.hash(), shard.now());
    shard.policy().store_shared(hash, state, now);
}

impl<K, A: Algorithm + Debug> Debug for Keyed<K, A> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Keyed");
        fields.field("algorithm", &*lock(&self.algorithm)).field("keys", &self.states.len());
        fields.finish_non_exhaustive()
    }
}
