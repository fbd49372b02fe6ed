//! The counter, wrapped so that each call is added to the trace that a failure shows.

use hitcounter::HitCounter;
use spec_kit::{Answer, act, call};

/// A call, without its timestamp.
#[derive(Debug, Clone, Copy)]
pub enum Call {
    Hit,
    Add(u64),
    Count,
    CountLast(u64),
}

pub struct Counter(HitCounter);

impl Counter {
    /// A counter that has had a hit at each of `timestamps`, in turn.
    pub fn with(window: u64, timestamps: impl IntoIterator<Item = u64>) -> Self {
        let counter = Self(act(format!("new({window})"), || HitCounter::new(window).unwrap()));
        timestamps.into_iter().for_each(|timestamp| counter.hit(timestamp));
        counter
    }

    /// Makes `call` at `timestamp`, and returns the count if it asks for one.
    pub fn perform(&self, call: Call, timestamp: u64) -> Option<Answer<u64>> {
        match call {
            Call::Hit => self.hit(timestamp),
            Call::Add(hits) => self.add(timestamp, hits),
            Call::Count => return Some(self.count(timestamp)),
            Call::CountLast(span) => return Some(self.count_last(timestamp, span)),
        }
        None
    }

    pub fn hit(&self, timestamp: u64) {
        act(format!("hit({timestamp})"), || self.0.hit(timestamp));
    }

    pub fn add(&self, timestamp: u64, hits: u64) {
        act(format!("add({timestamp}, {hits})"), || self.0.add(timestamp, hits));
    }

    pub fn count(&self, timestamp: u64) -> Answer<u64> {
        call(format!("count({timestamp})"), || self.0.count(timestamp))
    }

    pub fn count_last(&self, timestamp: u64, span: u64) -> Answer<u64> {
        call(format!("count_last({timestamp}, {span})"), || self.0.count_last(timestamp, span))
    }
}
