//! Puts lines back in the order of their times.
//!
//! A server writes a line when its request ends, and Apache stamps it with when it began.

use std::collections::BTreeMap;
use std::time::Duration;

use ratelimit::Time;

/// Past this, the oldest lines go even though an earlier one may yet come.
const MAX_HELD_BYTES: usize = 256 << 20;

pub struct Sorter {
    disorder: Duration,
    /// The lines of each moment, each followed by a line feed.
    held: BTreeMap<Time, Vec<u8>>,
    held_bytes: usize,
}

impl Sorter {
    pub fn new(disorder: Duration) -> Self {
        Self { disorder, held: BTreeMap::new(), held_bytes: 0 }
    }

    /// Goes by this line's time and not the latest seen, so one wrong date does not end the sorting.
    pub fn push(&mut self, time: Time, line: &[u8], mut release: impl FnMut(Time, &[u8])) {
        let lines = self.held.entry(time).or_default();
        lines.extend(line);
        lines.push(b'\n');
        self.held_bytes += line.len() + 1;
        while let Some(oldest) = self.held.first_entry()
            && (time.since(*oldest.key()) > self.disorder || self.held_bytes > MAX_HELD_BYTES)
        {
            let (time, lines) = oldest.remove_entry();
            self.held_bytes -= lines.len();
            each_line(&lines, |line| release(time, line));
        }
    }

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
