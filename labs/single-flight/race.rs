use cache::Cache;
use demo_kit::lap;

fn main() {
    let cache = Cache::unbounded();
    lap("a hit", |number| cache.get_or_load(0, || Ok::<_, ()>(number)));
    lap("a load", |number| cache.get_or_load(number, || Ok::<_, ()>(number)));
}
