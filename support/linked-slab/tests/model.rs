//! The slab against a `Vec`, with its structure validated after every call.

use std::collections::HashSet;
use std::fmt::Debug;

use linked_slab::{LinkedSlab, Mark};
use proptest::prelude::*;

#[derive(Debug, Clone, Copy)]
enum Call {
    /// Uses the keys from here, this many of them: adds those absent and moves those present.
    Use(u16, u16),
    ReplaceBack(u16),
    /// The old key, and the new.
    Replace(u16, u16),
    Remove(u16),
    MoveBefore(u16, u16),
    Shrink,
}

fn call() -> impl Strategy<Value = Call> {
    prop_oneof![
        4 => (0..200_u16, 1..30_u16).prop_map(|(first, count)| Call::Use(first, count)),
        4 => (200..u16::MAX).prop_map(Call::ReplaceBack),
        4 => (0..200_u16, 200..u16::MAX).prop_map(|(old, new)| Call::Replace(old, new)),
        4 => (0..200_u16).prop_map(Call::Remove),
        3 => (0..200_u16, 0..200_u16).prop_map(|(key, other)| Call::MoveBefore(key, other)),
        1 => Just(Call::Shrink),
    ]
}

/// With few distinct `hashes`, groups spill into each other and around the end of the array.
fn compare<V: PartialEq + Debug, M: Default>(hashes: u64, calls: &[Call], value: fn(u16) -> V) {
    let hash = |key: u16| (u64::from(key) % hashes).wrapping_mul(0x9e37_79b9_7f4a_7cff);
    let (mut slab, mut model) = (LinkedSlab::<u16, V, M>::new(), Vec::new());
    for &call in calls {
        match call {
            Call::Use(first, count) => (first..first + count).for_each(|key| {
                match slab.find(hash(key), &key) {
                    Some(slot) => assert_eq!(*slab.move_to_front(slot), value(key)),
                    None => _ = slab.push_front(hash(key), key, value(key)),
                }
                model.retain(|&other| other != key);
                model.insert(0, key);
            }),
            Call::ReplaceBack(key) if !model.is_empty() && !model.contains(&key) => {
                let (_, old, _) = slab.replace_back(hash(key), key, value(key));
                assert_eq!(Some(old), model.pop());
                model.insert(0, key);
            }
            Call::Replace(old, key) if model.contains(&old) && !model.contains(&key) => {
                let slot = slab.find(hash(old), &old).unwrap();
                let (slot, old_key, old_value) = slab.replace(slot, hash(key), key, value(key));
                assert_eq!((Some(slot), old_key, old_value), (slab.front(), old, value(old)));
                model.retain(|&other| other != old);
                model.insert(0, key);
            }
            Call::ReplaceBack(_) | Call::Replace(..) => {}
            Call::Remove(key) => {
                let removed = slab.find(hash(key), &key).map(|slot| slab.remove(slot));
                assert_eq!(removed, model.contains(&key).then(|| (key, value(key))));
                model.retain(|&other| other != key);
            }
            Call::MoveBefore(key, other) => {
                if let Some(slot) = slab.find(hash(key), &key) {
                    slab.move_before(slot, slab.find(hash(other), &other));
                    let place_of = |key| model.iter().position(|&kept| kept == key);
                    let (from, to) =
                        (place_of(key).unwrap(), place_of(other).unwrap_or(model.len()));
                    model.insert(to, key);
                    model.remove(from + usize::from(to <= from));
                }
            }
            Call::Shrink => {
                while model.len() > 20 {
                    assert_eq!(Some(slab.remove(slab.back().unwrap()).0), model.pop());
                }
                slab.shrink();
            }
        }
        slab.validate();
        assert!(slab.iter().map(|(key, _)| key).eq(&model));
    }
    assert_eq!(
        slab.iter_mut().filter(|(key, stored)| **stored == value(**key)).count(),
        model.len()
    );
    assert!(slab.into_iter().eq(model.into_iter().map(|key| (key, value(key)))));
}

fn hashes() -> impl Strategy<Value = u64> {
    prop_oneof![1..8_u64, Just(u64::MAX)]
}

/// A slab with marks is packed, and one without is spread.
fn agree_in_both_layouts<V: PartialEq + Debug>(value: fn(u16) -> V) {
    spec_kit::check_random_calls(hashes(), call(), |hashes, calls| {
        compare::<V, ()>(hashes, calls, value);
        compare::<V, Mark>(hashes, calls, value);
    });
}

#[test]
fn small_entries_agree_with_a_vec() {
    agree_in_both_layouts(|key| key);
}

#[test]
fn boxed_entries_agree_with_a_vec() {
    agree_in_both_layouts(|key| [key; 40]);
}

#[test]
fn hashes_that_differ_in_only_a_few_bits_are_spread() {
    for shift in [0, 16, 32, 48] {
        let prints = (0..1_000_u64).map(|key| linked_slab::fingerprint(key << shift));
        let places: HashSet<_> = prints.map(|print| print >> 26).collect();
        assert_eq!(places.len(), 64, "from bit {shift}");
    }
}
