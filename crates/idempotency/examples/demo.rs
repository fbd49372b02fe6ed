//! A checkout that is retried until the courier answers, with and without compensation.

use std::cell::Cell;

use idempotency::saga;

const PRICE: u32 = 50;

/// What the customer has paid after each try. The courier fails on all but the last.
fn paid_after_each_try(refunds: bool) -> impl Iterator<Item = (String, f64)> {
    let paid = Cell::new(0);
    (1..=4).map(move |attempt| {
        let pay = |change: fn(u32) -> u32| {
            paid.update(change);
            Ok(())
        };
        let outcome = saga(|steps| {
            let refund = |()| if refunds { pay(|paid| paid - PRICE) } else { Ok(()) };
            steps.step("charge", || pay(|paid| paid + PRICE), refund)?;
            steps.step("ship", || if attempt < 4 { Err("no courier") } else { Ok(()) }, |()| Ok(()))
        });
        let ending = if outcome.is_ok() { "shipped" } else { "no courier" };
        let way = if refunds { "saga" } else { "no undo" };
        (format!("{way}, try {attempt}, {ending:10}"), paid.get().into())
    })
}

fn main() {
    demo_kit::chart(
        "Paid for a teapot of 50. A saga refunds a charge that led nowhere",
        "",
        paid_after_each_try(false).chain(paid_after_each_try(true)),
    );
}
