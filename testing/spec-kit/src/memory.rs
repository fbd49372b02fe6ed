//! Checks that memory does not keep growing under steady traffic.

use crate::answer::{note, require};
use crate::trace::clear_trace;

/// The rounds in which memory may grow to its steady level. Three times as many then follow.
const WARM_UP_ROUNDS: usize = 3_000;

/// Plays many rounds of `traffic` on `subject`, and fails if its memory keeps growing. `play` is
/// given the number of the round.
pub fn memory_stays_level<S>(traffic: &str, mut subject: S, play: impl Fn(&mut S, usize)) {
    clear_trace();
    note(traffic);
    require_level_memory(&mut |round| play(&mut subject, round));
}

/// Fails if memory grows more after the warm-up than it did during it. A leak grows three times as
/// much, while a table that is cleared now and then only returns to its earlier peak.
pub(crate) fn require_level_memory(play: &mut dyn FnMut(usize)) {
    let rounds = 4 * WARM_UP_ROUNDS;
    let warm_up = allocation_counter::measure(|| (0..WARM_UP_ROUNDS).for_each(&mut *play));
    let later = allocation_counter::measure(|| (WARM_UP_ROUNDS..rounds).for_each(&mut *play));
    require(
        later.bytes_current <= warm_up.bytes_max as i64 + 4_096,
        "memory stays level while this traffic goes on",
        format_args!(
            "{} bytes more after {rounds} rounds",
            warm_up.bytes_current + later.bytes_current
        ),
    );
}
