//! Running an operation once.
//!
//! The key is claimed before the operation starts, in the same step as the check. The operation
//! then runs outside the lock, under a guard that wakes the waiters however it ends.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use checked_sync::{Condvar, Mutex};

use crate::{Clock, Done, Error, Failure, Fingerprint, Key, Origin, Time};

const LIFETIME: Duration = Duration::from_hours(24);

/// A pair, since any separator could also be in the scope.
type Name = (String, String);

struct Record<T, E> {
    fingerprint: Fingerprint,
    /// `None` while the operation runs.
    result: Option<Result<T, E>>,
}

struct Records<T, E> {
    by_name: HashMap<Name, Record<T, E>>,
    /// Every result has the same lifetime, so they expire in the order that they came.
    expiries: VecDeque<(Time, Name)>,
}

/// Operations that give a `T` or fail with an `E`, each run once for its key.
pub struct Idempotency<T, E> {
    records: Mutex<Records<T, E>>,
    ended: Condvar,
    clock: Clock,
}

impl<T: Clone, E: Clone> Idempotency<T, E> {
    /// An empty store, which takes the time from `clock.now()`.
    pub fn with_clock(clock: Clock) -> Self {
        let records = Records { by_name: HashMap::new(), expiries: VecDeque::new() };
        Self { records: Mutex::new(records), ended: Condvar::new(), clock }
    }

    /// Runs `operation`, unless one has run for this key's scope and id. If one is running, waits.
    ///
    /// A success or a final failure is replayed for 24 hours. A retryable failure or a panic goes
    /// only to its own caller, and frees the key. Another fingerprint is `Error::Mismatch`.
    pub fn run(
        &self,
        key: Key<'_>,
        operation: impl FnOnce() -> Result<T, Failure<E>>,
    ) -> Result<Done<T>, Error<E>> {
        let name = (key.scope.to_string(), key.id.to_string());
        if let Some(result) = self.claim(&name, key.fingerprint)? {
            return answer(result, Origin::Replay);
        }
        let mut claim = Claim { store: self, name, result: None };
        let result = match operation() {
            Ok(value) => Ok(value),
            Err(Failure::Final(error)) => Err(error),
            Err(Failure::Retryable(error)) => return Err(Error::Retryable(error)),
        };
        claim.result = Some(result.clone());
        answer(result, Origin::First)
    }

    /// The number of records that are kept, expired or not.
    pub fn len(&self) -> usize {
        self.records.lock().unwrap().by_name.len()
    }

    /// Whether no record is kept.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The result to replay, or `None` if the key is now ours.
    fn claim(
        &self,
        name: &Name,
        fingerprint: Fingerprint,
    ) -> Result<Option<Result<T, E>>, Error<E>> {
        let mut records = self.records.lock().unwrap();
        records.sweep(self.clock.now());
        while let Some(record) = records.by_name.get(name) {
            if record.fingerprint != fingerprint {
                return Err(Error::Mismatch);
            }
            if record.result.is_some() {
                return Ok(record.result.clone());
            }
            records = self.ended.wait(records).unwrap();
        }
        records.by_name.insert(name.clone(), Record { fingerprint, result: None });
        Ok(None)
    }
}

impl<T, E> Records<T, E> {
    fn sweep(&mut self, now: Time) {
        while let Some((_, name)) = self.expiries.pop_front_if(|(expiry, _)| *expiry <= now) {
            self.by_name.remove(&name);
        }
    }
}

fn answer<T, E>(result: Result<T, E>, origin: Origin) -> Result<Done<T>, Error<E>> {
    result.map(|value| Done { value, origin }).map_err(|error| Error::Final(error, origin))
}

/// Ends a claim when it is dropped, which a panic does too.
struct Claim<'a, T, E> {
    store: &'a Idempotency<T, E>,
    name: Name,
    result: Option<Result<T, E>>,
}

impl<T, E> Drop for Claim<'_, T, E> {
    fn drop(&mut self) {
        let mut records = self.store.records.lock().unwrap();
        if self.result.is_some() {
            records.by_name.get_mut(&self.name).expect("it is ours").result = self.result.take();
            records.expiries.push_back((self.store.clock.now() + LIFETIME, self.name.clone()));
        } else {
            records.by_name.remove(&self.name);
        }
        self.store.ended.notify_all();
    }
}
