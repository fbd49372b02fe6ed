//! A key costs a few words and a few instructions, whatever its traffic.

use ratelimit::{FixedWindow, SlidingCounter, TokenBucket};

use crate::support::edges::{a_long_gap_is_one_step, memory_stays_under};

/// A key's state is a few numbers. It does not grow with requests, nor with windows gone by.
#[test]
fn memory_does_not_depend_on_traffic() {
    memory_stays_under(TokenBucket::new, 512);
    memory_stays_under(FixedWindow::new, 512);
    memory_stays_under(SlidingCounter::new, 512);
}

/// Catching up after a gap is arithmetic, not a loop over each token or window that was missed.
#[test]
fn a_century_of_idleness_is_one_step() {
    a_long_gap_is_one_step(TokenBucket::new);
    a_long_gap_is_one_step(FixedWindow::new);
    a_long_gap_is_one_step(SlidingCounter::new);
}
