//! The shared filter from one thread, against the same model as the plain one.

use bloom::SharedFilter;

use crate::naive::{compare_on_random_calls, compare_while_overfilling};
use crate::traced::{require_errors_of_shape, require_rate, url};

/// From one thread, the shared filter gives exactly the answers of the plain one.
#[test]
fn agrees_with_a_set_of_positions() {
    compare_on_random_calls::<SharedFilter>();
    compare_while_overfilling::<SharedFilter>();
}

/// The shared filter finds absent items at the rate that was asked for.
#[test]
fn absent_items_are_found_at_the_rate() {
    require_rate::<SharedFilter, _>(1_000, 0.01, 5, 20_000, url);
}

/// The shared filter refuses the same rates and sizes as `Shape::new`.
#[test]
fn an_impossible_shape_is_an_error() {
    require_errors_of_shape::<SharedFilter>();
}
