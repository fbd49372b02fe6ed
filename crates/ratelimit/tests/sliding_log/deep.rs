//! Traffic that the model stage does not reach, against the same model.

use ratelimit::{Algorithm, SlidingLog, Time};
use spec_kit::{expect, note};

use crate::support::deep;
use crate::support::model::Definition;
use crate::support::{Key, at, quota, secs};

/// A request that is stamped before an earlier one gets no more than it would have got on time. If
/// it is admitted it uses quota like any other, and the decisions after it are exact.
#[test]
fn late_requests_gain_nothing() {
    deep::late_requests_gain_nothing(SlidingLog::new, Definition::SlidingLog);
}

/// Every figure is exact for any quota that `quota.rs` allows, whenever the limiter began, and after
/// a silence of any length.
#[test]
fn exact_at_any_size() {
    deep::exact_at_any_size(SlidingLog::new, Definition::SlidingLog);
}

/// Every figure stays exact for a client that is never idle, however much it uses over its life.
#[test]
fn exact_under_lasting_load() {
    deep::exact_under_lasting_load(SlidingLog::new, Definition::SlidingLog);
}

/// A long log is exact too. No entry is dropped early, or merged with one from another instant.
#[test]
fn a_long_log_is_exact() {
    const LIMIT: u64 = 70_000;
    let mut key = Key::new(SlidingLog::new, quota("70000/s"));
    note("a request in each of the first 70,000 nanoseconds");
    (0..LIMIT)
        .for_each(|nanos| _ = key.algorithm.check(&mut key.state, Time::from_nanos(nanos), 1));
    expect("retry_after", key.check(at(0.5), 1).retry_after, Some(secs(0.5)));
    for gone in [1, 2, 1_001, 35_000, LIMIT - 1, LIMIT] {
        expect(
            "remaining",
            key.check(Time::from_nanos(1_000_000_000 + gone - 1), 0).remaining,
            gone,
        );
    }
}
