use bloom::BloomFilter;
use demo_kit::{lap, scatter};

fn main() {
    let mut filter = BloomFilter::new(100_000, 0.01).expect("the size and rate are in range");
    lap("insert", |number| filter.insert(number % 100_000));
    lap("contains, half present", |number| filter.contains(scatter(number, 200_000)));
}
