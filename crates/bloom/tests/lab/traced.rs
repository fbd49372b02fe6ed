//! Filters that add each call to the trace, and a check of a measured false positive rate.

use bloom::{BloomFilter, Error, Item, Shape, SharedFilter};
use spec_kit::{Answer, act, call, note, require};

/// The bits and the probes of a new shape.
pub fn shape(items: usize, rate: f64) -> Answer<Result<(u64, u32), Error>> {
    let sizes = || Shape::new(items, rate).map(|shape| (shape.bits(), shape.probes()));
    call(format!("(bits, probes) of Shape::new({items}, {rate:?})"), sizes)
}

/// What the plain filter and the shared one have in common, so that one spec can judge both.
pub trait AnyFilter: Sized {
    fn new(items: usize, rate: f64) -> Result<Self, Error>;
    fn insert(&mut self, item: impl Item) -> bool;
    fn contains(&self, item: impl Item) -> bool;
}

impl AnyFilter for BloomFilter {
    fn new(items: usize, rate: f64) -> Result<Self, Error> {
        Self::new(items, rate)
    }

    fn insert(&mut self, item: impl Item) -> bool {
        Self::insert(self, item)
    }

    fn contains(&self, item: impl Item) -> bool {
        Self::contains(self, item)
    }
}

impl AnyFilter for SharedFilter {
    fn new(items: usize, rate: f64) -> Result<Self, Error> {
        Self::new(items, rate)
    }

    fn insert(&mut self, item: impl Item) -> bool {
        Self::insert(self, item)
    }

    fn contains(&self, item: impl Item) -> bool {
        Self::contains(self, item)
    }
}

pub struct Traced<F>(pub F);

pub type Filter = Traced<BloomFilter>;

impl<F: AnyFilter> Traced<F> {
    pub fn new(items: usize, rate: f64) -> Self {
        Self(act(format!("new({items}, {rate:?})"), || F::new(items, rate).unwrap()))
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

/// Fills `filters` filters to their design size with numbered items, asks each about `lookups`
/// absent ones, and fails if too many of those are found.
///
/// False positives are a count of rare events, so their standard deviation is the square root of
/// their mean. The limit allows four deviations, and a tenth more for each filter's own luck.
pub fn require_rate<F: AnyFilter, T: Item>(
    items: usize,
    rate: f64,
    filters: usize,
    lookups: usize,
    item: fn(usize) -> T,
) {
    spec_kit::clear_trace();
    note(format_args!(
        "{filters} x new({items}, {rate:?}), filled, and asked about {lookups} others"
    ));
    let false_positives = |first: usize| {
        let mut filter = F::new(items, rate).unwrap();
        (first..first + items).for_each(|number| _ = filter.insert(item(number)));
        (first + items..).take(lookups).filter(|number| filter.contains(item(*number))).count()
    };
    let found: usize = (0..filters).map(|filter| false_positives(filter * (items + lookups))).sum();
    let mean = rate * (filters * lookups) as f64;
    let most = mean * 1.1 + 4.0 * mean.sqrt() + 2.0;
    require(found as f64 <= most, format_args!("at most {} false positives", most.floor()), found);
}

/// Fails unless `F::new` returns the errors of `Shape::new`.
pub fn require_errors_of_shape<F: AnyFilter>() {
    let rates = [0.0, 1.0, f64::NAN].map(|rate| (10, rate, Error::Rate));
    for (items, rate, error) in rates.into_iter().chain([(usize::MAX, 0.01, Error::TooLarge)]) {
        call(format!("new({items}, {rate:?}).err()"), || F::new(items, rate).err()).is(Some(error));
    }
}
