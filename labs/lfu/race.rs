use demo_kit::{lap, scatter};
use lfu::LfuCache;

fn main() {
    for (name, keys) in [("all hits", 10_000), ("get, else put; half miss", 20_000)] {
        let mut cache = LfuCache::new(10_000);
        (0..10_000).for_each(|key| _ = cache.put(key, key));
        lap(name, |number| {
            let key = scatter(number, keys);
            cache.get(&key).copied().ok_or_else(|| cache.put(key, key))
        });
    }
}
