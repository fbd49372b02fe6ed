//! Traffic that the model stage does not reach, against the same model.

use ratelimit::LeakyBucket;

use crate::support::deep;
use crate::support::model::Definition;

/// A request that is stamped before an earlier one gets no more than it would have got on time. If
/// it is admitted it uses quota like any other, and the decisions after it are exact.
#[test]
fn late_requests_gain_nothing() {
    deep::late_requests_gain_nothing(LeakyBucket::new, Definition::LeakyBucket);
}

/// Every figure is exact for any quota that `quota.rs` allows, whenever the limiter began, and after
/// a silence of any length.
#[test]
fn exact_at_any_size() {
    deep::exact_at_any_size(LeakyBucket::new, Definition::LeakyBucket);
}

/// Every figure stays exact for a client that is never idle, however much it uses over its life.
#[test]
fn exact_under_lasting_load() {
    deep::exact_under_lasting_load(LeakyBucket::new, Definition::LeakyBucket);
}
