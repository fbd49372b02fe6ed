//! Filters to test, and how to judge a measured rate.

use bloom::{BloomFilter, Error, Item, Shape};
use spec_kit::{Answer, act, call, note, require};

/// The bits and the probes.
pub fn shape(items: usize, rate: f64) -> Answer<Result<(u64, u32), Error>> {
    let sizes = || Shape::new(items, rate).map(|shape| (shape.bits(), shape.probes()));
    call(format!("(bits, probes) of Shape::new({items}, {rate:?})"), sizes)
}

pub struct Filter(pub BloomFilter);

impl Filter {
    pub fn new(items: usize, rate: f64) -> Self {
        Self(act(format!("new({items}, {rate:?})"), || BloomFilter::new(items, rate).unwrap()))
    }

    pub fn insert(&mut self, item: &str) -> Answer<bool> {
        call(format!("insert({item:?})"), || self.0.insert(item))
    }

    pub fn contains(&self, item: &str) -> Answer<bool> {
        call(format!("contains({item:?})"), || self.0.contains(item))
    }
}

pub fn url(number: usize) -> String {
    format!("https://example.com/articles/{number}")
}

/// Fills `filters` filters to their design size with numbered items, and asks each about `probes`
/// absent ones. False positives are a count of rare events, so their deviation is the square root
/// of their mean; four of those and a tenth more allow for chance and for each filter's own luck.
pub fn require_rate<T: Item>(
    items: usize,
    rate: f64,
    filters: usize,
    probes: usize,
    item: fn(usize) -> T,
) {
    spec_kit::restart();
    note(format_args!(
        "{filters} x new({items}, {rate:?}), filled, and asked about {probes} others"
    ));
    let false_positives = |first: usize| {
        let mut filter = BloomFilter::new(items, rate).unwrap();
        (first..first + items).for_each(|number| _ = filter.insert(item(number)));
        (first + items..).take(probes).filter(|number| filter.contains(item(*number))).count()
    };
    let found: usize = (0..filters).map(|filter| false_positives(filter * (items + probes))).sum();
    let mean = rate * (filters * probes) as f64;
    let most = mean * 1.1 + 4.0 * mean.sqrt() + 2.0;
    require(found as f64 <= most, format_args!("at most {} false positives", most.floor()), found);
}
