//! The experiment that the LRU and LFU demos share.

use fastrand::Rng;

use crate::chart;

const CAPACITY: usize = 100;
const REQUESTS: u64 = 40_000;

/// A workload's name, and a function that gives the key of the request with a given number.
type Workload = (&'static str, fn(&mut Rng, u64) -> u64);

/// Draws a key such that low keys are far likelier than high ones, as in web traffic.
fn skewed(rng: &mut Rng) -> u64 {
    2_000_f64.powf(rng.f64()) as u64
}

const WORKLOADS: [Workload; 4] = [
    ("a few hot keys", |rng, _| skewed(rng)),
    ("the same, between scans", |rng, at| if at % 400 < 200 { skewed(rng) } else { 10_000 + at }),
    ("hot keys that change", |rng, at| at / 4_000 * 10_000 + rng.u64(0..90)),
    ("a loop of 101 keys", |_, at| at % 101),
];

/// Prints a short trace of one kind of cache, and then its hit ratio on each workload.
///
/// `new` makes a cache of a given capacity. `request` gets a key, puts it on a miss, and returns
/// whether it was a hit. `order` lists the keys, with the one that would be evicted next last.
pub fn run<C>(new: fn(usize) -> C, request: fn(&mut C, u64) -> bool, order: fn(&C) -> Vec<u64>) {
    println!("\nA cache of 3, with the next victim on the right");
    let mut cache = new(3);
    let letter = |key: u64| format!(" {}", char::from(key as u8));
    for key in "AAABCBDECA".bytes().map(u64::from) {
        let answer = if request(&mut cache, key) { "hit " } else { "miss" };
        println!(
            " {} {answer} │{}",
            letter(key),
            order(&cache).into_iter().map(letter).collect::<String>()
        );
    }
    let hit_ratio = |(name, key): Workload| {
        let mut cache = new(CAPACITY);
        let mut rng = Rng::with_seed(1);
        let hits = (0..REQUESTS).filter(|at| request(&mut cache, key(&mut rng, *at))).count();
        (name, 100.0 * hits as f64 / REQUESTS as f64)
    };
    chart("Hit ratio of a cache of 100", "%", WORKLOADS.map(hit_ratio));
}
