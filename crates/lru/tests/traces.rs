//! Hits on public traces, against counts from an independent LRU.

test_data::test!(
    fn every_trace_gets_the_expected_hits() {
        test_data::check_hits("lru_hits", |capacity, keys| {
            let mut cache = lru::LruCache::new(capacity);
            let hits = |key: &&u64| {
                cache.get(*key).is_some() || cache.put(**key, ()) == lru::Put::Replaced(())
            };
            keys.iter().filter(hits).count()
        });
    }
);
