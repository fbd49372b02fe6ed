//! Telling the listener of entries that have left, once no lock is held.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use smallvec::SmallVec;

pub(crate) type Listener<K, V> = dyn Fn(K, V, Cause) + Send + Sync;

thread_local! {
    static IS_LISTENING: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is inside a listener.
pub(crate) fn is_listening() -> bool {
    IS_LISTENING.get()
}

/// Why an entry was removed from the cache, as told to the [listener](crate::Builder::listener).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// It was evicted to keep the cache within its capacity.
    Evicted,
    /// Its time to live or to idle had ended. This is the cause even if a `put` or an `invalidate`
    /// of its key is what removed it.
    Expired,
    /// A new value was put under its key.
    Replaced,
    /// `invalidate` or `invalidate_all` removed it.
    Invalidated,
    /// It is heavier than the whole capacity, and was never stored.
    Refused,
    /// The cache was drained or dropped.
    Drained,
}

/// Entries that have left. They are handed over, or freed, when this is dropped: so make it before
/// taking a lock.
pub(crate) struct Departures<'a, K, V> {
    listener: Option<&'a Listener<K, V>>,
    entries: SmallVec<[(K, V, Cause); 1]>,
}

impl<'a, K, V> Departures<'a, K, V> {
    #[inline]
    pub(crate) fn to(listener: Option<&'a Listener<K, V>>) -> Self {
        Self { listener, entries: SmallVec::new() }
    }

    /// Hands over one entry at once, or frees it.
    #[inline(always)]
    pub(crate) fn just((key, value, cause): (K, V, Cause), listener: Option<&'a Listener<K, V>>) {
        if listener.is_some() {
            Self::to(listener).push(key, value, cause);
        }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, key: K, value: V, cause: Cause) {
        if self.listener.is_some() || std::mem::needs_drop::<(K, V)>() {
            self.entries.push((key, value, cause));
        }
    }

    /// A listener that panics on one entry is still told of the others.
    #[inline(never)]
    fn hand_over(&mut self, listener: &Listener<K, V>) {
        let tell =
            |(key, value, cause)| catch_unwind(AssertUnwindSafe(|| listener(key, value, cause)));
        let was_listening = IS_LISTENING.replace(true);
        let outcome = self.entries.drain(..).map(tell).fold(Ok(()), Result::and);
        IS_LISTENING.set(was_listening);
        if let Err(panic) = outcome
            && !std::thread::panicking()
        {
            resume_unwind(panic);
        }
    }
}

impl<K, V> Drop for Departures<'_, K, V> {
    #[inline]
    fn drop(&mut self) {
        if let Some(listener) = self.listener.filter(|_| !self.entries.is_empty()) {
            self.hand_over(listener);
        }
    }
}
