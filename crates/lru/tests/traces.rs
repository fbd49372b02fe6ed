//! Hits on public traces, against counts from an independent LRU.

test_data::test!(
    fn every_trace_gets_the_expected_hits() {
        for row in test_data::table("traces/expected.tsv") {
            let (name, capacity) = (row.get::<String>("trace"), row.get("capacity"));
            let mut cache = lru::LruCache::new(capacity);
            let mut hits = 0;
            for key in test_data::trace(&name) {
                match cache.get(&key) {
                    Some(()) => hits += 1,
                    None => _ = cache.put(key, ()),
                }
            }
            assert_eq!(hits, row.get::<u64>("lru_hits"), "{name} at {capacity}");
        }
    }
);
