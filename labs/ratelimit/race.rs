use ratelimit::{Algorithm, FixedWindow, SlidingCounter, Time, TokenBucket};

/// Times `algorithm` on one request every 500 ns. About half of the requests are allowed.
fn race(name: &str, algorithm: impl Algorithm) {
    let mut state = algorithm.start(Time::ZERO);
    demo_kit::lap(name, |number| algorithm.check(&mut state, Time::from_nanos(number * 500), 1));
}

fn main() {
    let quota = "1000/ms".parse().expect("the quota is well formed");
    race("TokenBucket", TokenBucket::new(quota));
    race("FixedWindow", FixedWindow::new(quota));
    race("SlidingCounter", SlidingCounter::new(quota));
}
