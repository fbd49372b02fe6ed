use demo_kit::lap;
use hitcounter::HitCounter;

fn main() {
    let new = || HitCounter::new(300).expect("the window is not zero");
    let counter = new();
    lap("hit, 1,000 a second", |number| counter.hit(number / 1_000));
    let counter = new();
    (0..300).for_each(|second| counter.hit(second));
    lap("count, of a full window", |_| counter.count(299));
}
