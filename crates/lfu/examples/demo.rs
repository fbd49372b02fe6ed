//! What an LFU cache keeps, and the traffic that suits it.

use lfu::LfuCache;

/// Gets `key` and, on a miss, puts it. Returns whether it was a hit.
fn request(cache: &mut LfuCache<u64, ()>, key: u64) -> bool {
    let hit = cache.get(&key).is_some();
    if !hit {
        cache.put(key, ());
    }
    hit
}

fn main() {
    let order =
        |cache: &LfuCache<u64, ()>| Vec::from_iter(cache.keys()).into_iter().copied().collect();
    demo_kit::caches::run(LfuCache::new, request, order);
}
