//! Running an operation once per idempotency key, and replaying its result to retries.
//!
//! The key is claimed before the operation starts, under the same lock as the check for an earlier
//! record. The operation then runs outside the lock. A drop guard ends the claim and wakes any
//! waiting duplicates, whether the operation succeeds, fails or panics.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use checked_sync::{Condvar, Mutex};

use crate::{Clock, Done, Error, Failure, Fingerprint, Key, Origin, Time};

/// How long a result is kept and replayed: its time to live.
const TTL: Duration = Duration::from_hours(24);

/// The scope and the id of a key. They are kept as a pair and not joined into one string, because
/// any separator could also occur in the scope.
type RecordKey = (String, String);

/// A claim on a key or, once the operation has ended, its result.
struct Record<T, E> {
    fingerprint: Fingerprint,
    /// `None` while the operation runs.
    result: Option<Result<T, E>>,
}

struct Records<T, E> {
    by_key: HashMap<RecordKey, Record<T, E>>,
    /// When each stored result expires, earliest first. All results have the same TTL, so they
    /// expire in the order in which they were stored.
    expiries: VecDeque<(Time, RecordKey)>,
}

/// Runs each operation once per idempotency key. An operation returns a `T` or fails with an `E`.
pub struct Idempotency<T, E> {
    records: Mutex<Records<T, E>>,
    /// Signalled whenever an operation ends, to wake the duplicates that wait for it.
    claim_ended: Condvar,
    clock: Clock,
}

impl<T: Clone, E: Clone> Idempotency<T, E> {
    /// An empty store, which takes the time from `clock.now()`.
    pub fn with_clock(clock: Clock) -> Self {
        let records = Records { by_key: HashMap::new(), expiries: VecDeque::new() };
        Self { records: Mutex::new(records), claim_ended: Condvar::new(), clock }
    }

    /// Runs `operation`, unless one has run for this key's scope and id. If one is running, waits.
    ///
    /// A success or a final failure is replayed for a TTL of 24 hours. A retryable failure or a
    /// panic goes only to its own caller, and frees the key. Another fingerprint is
    /// `Error::Mismatch`.
    pub fn run(
        &self,
        key: Key<'_>,
        operation: impl FnOnce() -> Result<T, Failure<E>>,
    ) -> Result<Done<T>, Error<E>> {
        let record_key = (key.scope.to_string(), key.id.to_string());
        if let Some(result) = self.claim(&record_key, key.fingerprint)? {
            return to_response(result, Origin::Replay);
        }
        let mut guard = ClaimGuard { store: self, record_key, result: None };
        let result = match operation() {
            Ok(value) => Ok(value),
            Err(Failure::Final(error)) => Err(error),
            Err(Failure::Retryable(error)) => return Err(Error::Retryable(error)),
        };
        guard.result = Some(result.clone());
        to_response(result, Origin::First)
    }

    /// The number of stored records, including any that have expired but are not yet removed.
    pub fn len(&self) -> usize {
        self.records.lock().unwrap().by_key.len()
    }

    /// Whether no record is stored.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns the result to replay, or else claims the key and returns `None`. If another call has
    /// claimed the key, this waits for that call first.
    fn claim(
        &self,
        record_key: &RecordKey,
        fingerprint: Fingerprint,
    ) -> Result<Option<Result<T, E>>, Error<E>> {
        let mut records = self.records.lock().unwrap();
        records.remove_expired(self.clock.now());
        while let Some(record) = records.by_key.get(record_key) {
            if record.fingerprint != fingerprint {
                return Err(Error::Mismatch);
            }
            if record.result.is_some() {
                return Ok(record.result.clone());
            }
            records = self.claim_ended.wait(records).unwrap();
        }
        records.by_key.insert(record_key.clone(), Record { fingerprint, result: None });
        Ok(None)
    }
}

impl<T, E> Records<T, E> {
    fn remove_expired(&mut self, now: Time) {
        while let Some((_, record_key)) = self.expiries.pop_front_if(|(expiry, _)| *expiry <= now) {
            self.by_key.remove(&record_key);
        }
    }
}

/// Converts a result into what `run` returns.
fn to_response<T, E>(result: Result<T, E>, origin: Origin) -> Result<Done<T>, Error<E>> {
    result.map(|value| Done { value, origin }).map_err(|error| Error::Final(error, origin))
}

/// Ends a claim when it is dropped, which happens even if the operation panics.
struct ClaimGuard<'a, T, E> {
    store: &'a Idempotency<T, E>,
    record_key: RecordKey,
    /// The result to store. If it is still `None` when the guard is dropped, the key is released.
    result: Option<Result<T, E>>,
}

impl<T, E> Drop for ClaimGuard<'_, T, E> {
    fn drop(&mut self) {
        let mut records = self.store.records.lock().unwrap();
        if self.result.is_some() {
            let record = records.by_key.get_mut(&self.record_key);
            record.expect("only its owner removes a claim").result = self.result.take();
            records.expiries.push_back((self.store.clock.now() + TTL, self.record_key.clone()));
        } else {
            records.by_key.remove(&self.record_key);
        }
        self.store.claim_ended.notify_all();
    }
}
