//! Rings to test, and their keys.

use std::num::NonZeroU16;

use consistent_hash::Ring;
use spec_kit::{Answer, act, call, note};

pub fn keys(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|number| format!("key-{number}"))
}

pub fn ring_of(names: impl IntoIterator<Item = impl ToString>) -> Ring<String> {
    filled(Ring::new(), names)
}

/// A ring with few points for each node, which is quicker to build.
pub fn small_ring_of(names: impl IntoIterator<Item = impl ToString>) -> Ring<String> {
    ring_with_points(8, names)
}

pub fn ring_with_points(
    points: u16,
    names: impl IntoIterator<Item = impl ToString>,
) -> Ring<String> {
    filled(Ring::with_points(NonZeroU16::new(points).unwrap()), names)
}

/// The names "node-0", "node-1" and so on.
pub fn nodes(count: usize) -> impl DoubleEndedIterator<Item = String> {
    (0..count).map(|number| format!("node-{number}"))
}

fn filled(mut ring: Ring<String>, names: impl IntoIterator<Item = impl ToString>) -> Ring<String> {
    names.into_iter().for_each(|name| _ = ring.add(name.to_string()));
    ring
}

pub fn owners(ring: &Ring<String>, count: usize) -> Vec<Option<&str>> {
    keys(count).map(|key| ring.get(key.as_str()).map(String::as_str)).collect()
}

/// `replicas` may return a `Vec` or an iterator.
pub fn replicas(ring: &Ring<String>, key: &str, count: usize) -> Vec<String> {
    Vec::from_iter(ring.replicas(key, count)).into_iter().cloned().collect()
}

/// A ring, wrapped so that each call is added to the trace that a failure shows.
pub struct Traced(pub Ring<String>);

impl Traced {
    pub fn of(names: &[&str]) -> Self {
        note(format_args!("a ring of {names:?}"));
        Self(ring_of(names))
    }

    pub fn add(&mut self, name: &str) -> Answer<bool> {
        call(format!("add({name:?})"), || self.0.add(name.to_string()))
    }

    pub fn remove(&mut self, name: &str) -> Answer<Option<String>> {
        call(format!("remove({name:?})"), || self.0.remove(name))
    }

    pub fn get(&self, key: &str) -> Answer<Option<&str>> {
        call(format!("get({key:?})"), || self.0.get(key).map(String::as_str))
    }

    pub fn replicas(&self, key: &str, count: usize) -> Answer<Vec<String>> {
        call(format!("replicas({key:?}, {count})"), || replicas(&self.0, key, count))
    }

    pub fn len(&self) -> Answer<(usize, bool)> {
        call("(len(), is_empty())", || (self.0.len(), self.0.is_empty()))
    }

    pub fn owners(&self, count: usize) -> Vec<Option<String>> {
        let all =
            || owners(&self.0, count).into_iter().map(|owner| owner.map(String::from)).collect();
        act(format!("get(key) for {count} keys"), all)
    }
}
