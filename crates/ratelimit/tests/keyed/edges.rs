//! Forgetting a key must never change an answer.

use spec_kit::note;

use crate::traced::Limiter;

/// A key that is still throttled is not forgotten, however long it has been silent.
#[test]
fn a_throttled_key_outlives_the_sweep() {
    let limiter = Limiter::new("1/day");
    limiter.checks(0, 2).is("Yn");
    note("over the next 14 hours, 50,000 calls on 100 other keys");
    limiter.traffic((1..=100).cycle().take(50_000), 1_000);
    limiter.checks(0, 1).is("n");
}

/// A key that has some quota back has not recovered. Forgetting it would give it the rest.
#[test]
fn a_partly_recovered_key_outlives_the_sweep() {
    let limiter = Limiter::new("3/day");
    limiter.checks(0, 3);
    note("over the next 14 hours, 50,000 calls on 100 other keys");
    limiter.traffic((1..=100).cycle().take(50_000), 1_000);
    limiter.checks(0, 3).is("Ynn");
}

/// A key that comes back after it has fully recovered gets its quota, and no more.
#[test]
fn a_recovered_key_starts_afresh() {
    let limiter = Limiter::new("2/min");
    limiter.checks(0, 2);
    note("over the next 3 hours, 10,000 calls on other keys");
    limiter.traffic(1..=10_000, 1_000);
    limiter.checks(0, 3).is("YYn");
}
