use demo_kit::lap;
use idempotency::{Clock, Idempotency, Key};

fn main() {
    let store = Idempotency::<u64, ()>::with_clock(Clock::system());
    lap("a replay", |number| store.run(Key::new("customer", "order"), || Ok(number)));
    lap("a first run", |number| {
        store.run(Key::new("customer", &number.to_string()), || Ok(number))
    });
}
