//! What the work of a call, and the size of a key's state, must not depend on.

use ratelimit::{FixedWindow, SlidingCounter, TokenBucket};

use crate::support::costs;

/// On average, a call takes about as many steps whatever the limit, the cost or the silence before it.
#[test]
fn no_call_loops() {
    costs::no_call_loops(TokenBucket::new);
    costs::no_call_loops(FixedWindow::new);
    costs::no_call_loops(SlidingCounter::new);
}

/// A refusal, or a request of cost 0, leaves nothing in the state.
#[test]
fn free_requests_take_no_memory() {
    costs::free_requests_take_no_memory(TokenBucket::new);
    costs::free_requests_take_no_memory(FixedWindow::new);
    costs::free_requests_take_no_memory(SlidingCounter::new);
}
