//! Sorts log lines that are slightly out of order, without holding the whole log in memory.
//!
//! Lines get out of order because a server writes each one when its request ends, while Apache's
//! timestamp is the time when the request began.

use std::collections::BTreeMap;
use std::time::Duration;

use ratelimit::Time;

/// Above this size the oldest lines are released early, even though an older line may still arrive.
const MAX_HELD_BYTES: usize = 256 << 20;

/// Holds each line until no older line is expected, and then releases the lines in time order.
pub struct ReorderBuffer {
    /// How far out of order a line may be and still be sorted.
    window: Duration,
    /// The lines that have each timestamp, each followed by a line feed.
    held: BTreeMap<Time, Vec<u8>>,
    held_bytes: usize,
}

impl ReorderBuffer {
    pub fn new(window: Duration) -> Self {
        Self { window, held: BTreeMap::new(), held_bytes: 0 }
    }

    /// Adds a line, and calls `release` with each line that is now older than the window.
    ///
    /// The window ends at this line's time and not at the latest time seen so far. Otherwise one
    /// line with a date far in the future would turn sorting off for the rest of the log.
    pub fn push(&mut self, time: Time, line: &[u8], mut release: impl FnMut(Time, &[u8])) {
        let lines = self.held.entry(time).or_default();
        lines.extend(line);
        lines.push(b'\n');
        self.held_bytes += line.len() + 1;
        while let Some(oldest) = self.held.first_entry()
            && (time.since(*oldest.key()) > self.window || self.held_bytes > MAX_HELD_BYTES)
        {
            let (time, lines) = oldest.remove_entry();
            self.held_bytes -= lines.len();
            each_line(&lines, |line| release(time, line));
        }
    }

    /// Releases all the remaining lines.
    pub fn finish(self, mut release: impl FnMut(Time, &[u8])) {
        for (time, lines) in self.held {
            each_line(&lines, |line| release(time, line));
        }
    }
}

fn each_line(lines: &[u8], mut visit: impl FnMut(&[u8])) {
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', lines) {
        visit(&lines[start..end]);
        start = end + 1;
    }
}
