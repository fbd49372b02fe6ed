//! A Bloom filter's error rate climbs steeply once it is past its design size.

use bloom::BloomFilter;

const DESIGN_SIZE: usize = 10_000;

fn main() {
    let mut filter = BloomFilter::new(DESIGN_SIZE, 0.01).expect("the size and rate are in range");
    let rate_at = |percent: usize| {
        (0..DESIGN_SIZE * percent / 100).for_each(|item| _ = filter.insert(item));
        let false_positives =
            (1_000_000..1_100_000).filter(|absent| filter.contains(absent)).count();
        (format!("{percent}% full"), false_positives as f64 / 1_000.0)
    };
    let rows = [50, 75, 100, 125, 150, 200, 300, 500, 1_000].map(rate_at);
    demo_kit::chart("False positives of a filter that was sized for 1%", "%", rows);
}
