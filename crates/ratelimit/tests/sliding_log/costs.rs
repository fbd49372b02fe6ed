//! What the work of a call, and the size of a key's state, must not depend on.

use ratelimit::{Algorithm, SlidingLog, Time};
use spec_kit::{note, require};

use crate::support::{costs, quota};

/// Requests that have left the window are dropped, or else every call has more of them to skip.
#[test]
fn expired_requests_are_dropped() {
    note("under 2/s, one request in each of 2,500 seconds");
    let log = SlidingLog::new(quota("2/s"));
    let mut state = log.start(Time::ZERO);
    let usage = allocation_counter::measure(|| {
        (0..2_500).for_each(|second| _ = log.check(&mut state, Time::from_secs(second), 1));
    });
    let held = usage.bytes_current;
    require(held < 20_000, "room for a few requests", format_args!("{held} bytes"));
}

/// On average, a call takes about as many steps whatever the limit, the cost or the silence before it.
#[test]
fn no_call_loops() {
    costs::no_call_loops(SlidingLog::new);
}

/// A refusal, or a request of cost 0, leaves nothing in the state.
#[test]
fn free_requests_take_no_memory() {
    costs::free_requests_take_no_memory(SlidingLog::new);
}
