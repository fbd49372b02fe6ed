//! A checkout that reserves, charges and ships, retried under one key while services fail.
//!
//! `cargo run -p idempotency --example checkout`

use std::cell::Cell;

use idempotency::{Error, Idempotency, Key, Origin, SagaError};

/// Pretend services. Every call succeeds, except those to the services named in `down`.
struct Shop {
    down: &'static [&'static str],
}

impl Shop {
    fn call(&self, service: &str, detail: impl std::fmt::Display) -> Result<(), String> {
        let is_down = self.down.contains(&service);
        println!("    {service} {detail}{}", if is_down { ": FAILS" } else { "" });
        if is_down { Err("the service is down".into()) } else { Ok(()) }
    }
}

type Orders = Idempotency<String, SagaError<String>>;

fn checkout(orders: &Orders, shop: &Shop, charged: &Cell<u32>, order: &str, cents: u32) {
    println!("{order}, {cents} cents");
    let key = Key::new("customer-7", order).with_payload(cents.to_le_bytes());
    let answer = orders.run_saga(key, |steps| {
        let reserve = || shop.call("reserve", "a teapot").map(|()| format!("hold for {order}"));
        let hold = steps.step("reserve", reserve, |hold| shop.call("release", hold))?;
        let charge = || shop.call("charge", cents).map(|()| charged.update(|sum| sum + cents));
        let refund = |()| shop.call("refund", cents).map(|()| charged.update(|sum| sum - cents));
        steps.step("charge", charge, refund)?;
        let ship = || shop.call("ship", &hold).map(|()| format!("parcel for {order}"));
        steps.step("ship", ship, |parcel| shop.call("recall", parcel))
    });
    match answer {
        Ok(done) if done.origin == Origin::Replay => println!("  replayed: {}", done.value),
        Ok(done) => println!("  done: {}", done.value),
        Err(Error::Final(error, Origin::Replay)) => println!("  replayed: {error}"),
        Err(error) => println!("  {error}"),
    }
    println!("  charged in all: {} cents\n", charged.get());
}

fn main() {
    let orders = Orders::new();
    let charged = Cell::new(0);
    for (order, cents, down) in [
        ("order-1", 500, &["ship"][..]),
        ("order-1", 500, &[]),
        ("order-1", 500, &[]),
        ("order-1", 900, &[]),
        ("order-2", 700, &["ship", "refund"]),
        ("order-2", 700, &[]),
    ] {
        checkout(&orders, &Shop { down }, &charged, order, cents);
    }
}
