//! The model: a list of every hit, from which each count is worked out afresh.

use crate::traced::{Call, Counter};

#[derive(Clone, PartialEq)]
pub struct Naive {
    window: u64,
    /// Pairs of a timestamp and a number of hits above zero, in order of timestamp.
    hits: Vec<(u64, u64)>,
}

impl Naive {
    pub fn new(window: u64) -> Self {
        Self { window, hits: Vec::new() }
    }

    /// Makes `call` at `timestamp`, and returns the count if it asks for one.
    pub fn perform(&mut self, call: Call, timestamp: u64) -> Option<u64> {
        match call {
            Call::Hit => self.add(timestamp, 1),
            Call::Add(hits) => self.add(timestamp, hits),
            Call::Count => return Some(self.count(timestamp, self.window)),
            Call::CountLast(span) => return Some(self.count(timestamp, span.min(self.window))),
        }
        None
    }

    fn add(&mut self, timestamp: u64, hits: u64) {
        if hits > 0 {
            let place = self.hits.partition_point(|earlier| *earlier <= (timestamp, hits));
            self.hits.insert(place, (timestamp, hits));
        }
    }

    fn count(&self, timestamp: u64, span: u64) -> u64 {
        let now = self.hits.last().map_or(timestamp, |&(newest, _)| newest.max(timestamp));
        let young = self.hits.iter().rev().take_while(|(second, _)| now - second < span);
        young.map(|(_, hits)| hits).sum()
    }
}

/// Makes each call, at its timestamp, on a counter and on the model, and fails where they differ.
pub fn compare(window: u64, calls: impl IntoIterator<Item = (u64, Call)>) {
    let counter = Counter::with(window, []);
    let mut model = Naive::new(window);
    for (timestamp, call) in calls {
        if let Some((got, expected)) =
            counter.perform(call, timestamp).zip(model.perform(call, timestamp))
        {
            got.is(expected);
        }
    }
}
