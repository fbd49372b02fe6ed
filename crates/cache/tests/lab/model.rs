//! Random calls, against a map.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::sample::select;

use crate::traced::{Traced, failed};

#[derive(Debug, Clone, Copy)]
enum Call {
    Get,
    Put,
    Invalidate,
    Load,
    FailToLoad,
    LoadAmidInvalidation,
}

/// With one caller, it is a map that loads what it lacks.
#[test]
fn agrees_with_a_map() {
    use Call::*;
    let calls = select(vec![Get, Put, Invalidate, Load, FailToLoad, LoadAmidInvalidation]);
    spec_kit::check_random_calls(Just(()), (calls, select(vec!["a", "b", "c"])), |(), calls| {
        let cache = Traced::new();
        let mut map = HashMap::new();
        for (value, &(call, key)) in calls.iter().enumerate() {
            let known = map.get(key).copied();
            match call {
                Get => cache.get(key).is(known),
                Put => {
                    cache.put(key, value);
                    map.insert(key, value);
                }
                Invalidate => cache.invalidate(key).is(map.remove(key).is_some()),
                Load => cache.load(key, Ok(value)).is(Ok(*map.entry(key).or_insert(value))),
                FailToLoad => cache.load(key, Err("down")).is(known.map_or(failed("down"), Ok)),
                LoadAmidInvalidation => {
                    let loader = |_| {
                        cache.invalidate(key);
                        Ok(value)
                    };
                    cache
                        .load_with(key, "invalidated meanwhile", loader)
                        .is(Ok(known.unwrap_or(value)));
                }
            }
        }
    });
}
