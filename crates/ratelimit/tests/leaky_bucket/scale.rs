//! Nothing needs to be queued in order to know when each request may go.

use ratelimit::LeakyBucket;

use crate::support::edges::{a_long_gap_is_one_step, memory_stays_under};

/// A key's state is a number or two, however many requests are waiting.
#[test]
fn memory_does_not_depend_on_the_queue() {
    memory_stays_under(LeakyBucket::new, 512);
}

/// Draining after a gap is arithmetic, not a loop over each interval that went by.
#[test]
fn a_century_of_idleness_is_one_step() {
    a_long_gap_is_one_step(LeakyBucket::new);
}
