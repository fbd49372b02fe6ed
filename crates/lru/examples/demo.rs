//! What an LRU cache keeps, and the traffic that suits it.

use lru::LruCache;

/// Gets `key` and, on a miss, puts it. Returns whether it was a hit.
fn request(cache: &mut LruCache<u64, ()>, key: u64) -> bool {
    let hit = cache.get(&key).is_some();
    if !hit {
        cache.put(key, ());
    }
    hit
}

fn main() {
    let order =
        |cache: &LruCache<u64, ()>| Vec::from_iter(cache.keys()).into_iter().copied().collect();
    demo_kit::caches::run(LruCache::new, request, order);
}
