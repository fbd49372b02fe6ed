//! Random requests, against the model in `naive.rs`.

use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;

use crate::naive::{Comparison, any_failure};

/// Each request is answered by the unexpired record of its scope and id, or else by its operation.
#[test]
fn agrees_with_a_map_of_results() {
    let hours = select(vec![0, 0, 0, 6, 18]);
    let name = || select(vec!["a", "b"]);
    let payload = select(vec!["", "", "", "x"]);
    spec_kit::check_random_calls(
        Just(()),
        (hours, name(), name(), payload, any_failure()),
        |(), requests| {
            let mut comparison = Comparison::new();
            for &(hours, scope, id, payload, failure) in requests {
                comparison.wait(Duration::from_hours(hours));
                comparison.run(scope, id, payload, failure);
            }
        },
    );
}
