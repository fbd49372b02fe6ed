//! Random requests, against a map of every result.

use std::collections::HashMap;

use idempotency::{Done, Error, Failure, Origin};
use proptest::prelude::*;
use proptest::sample::select;

use crate::traced::Store;

/// Each request is answered by the unexpired record of its scope and id, or else by its operation.
#[test]
fn agrees_with_a_map_of_results() {
    let (name, payload) = (|| select(vec!["a", "b"]), select(vec!["", "", "", "x"]));
    let failure =
        select(vec![None, None, Some(Failure::Retryable("down")), Some(Failure::Final("no"))]);
    let request = (select(vec![0, 0, 0, 6, 18]), name(), name(), payload, failure);
    spec_kit::agree(Just(()), request, |(), requests| {
        let (store, mut records, mut now) = (Store::new(), HashMap::new(), 0);
        for (value, &(pause, scope, id, payload, failure)) in requests.iter().enumerate() {
            if pause > 0 {
                store.wait_hours(pause);
                now += pause;
            }
            records.retain(|_, (at, _, _)| now < *at + 24);
            let origin =
                if records.contains_key(&(scope, id)) { Origin::Replay } else { Origin::First };
            let ending = failure.map_or(Ok(value), Err);
            let expected = match *records.entry((scope, id)).or_insert((now, payload, ending)) {
                (_, recorded, _) if recorded != payload => Err(Error::Mismatch),
                (_, _, Ok(value)) => Ok(Done { value, origin }),
                (_, _, Err(Failure::Final(error))) => Err(Error::Final(error, origin)),
                (_, _, Err(Failure::Retryable(error))) => {
                    records.remove(&(scope, id));
                    Err(Error::Retryable(error))
                }
            };
            store.run_as(scope, id, payload, ending).is(expected);
        }
    });
}
