use consistent_hash::{Ring, hash};
use demo_kit::{lap, scatter};

fn main() {
    let mut ring = Ring::new();
    (0..100).for_each(|node| _ = ring.add(format!("node-{node}")));
    let keys: Vec<_> = (0..10_000).map(|key| format!("/images/{key}.jpg")).collect();
    let key = |number| keys[scatter(number, 10_000) as usize].as_str();
    lap("hash", |number| hash(key(number).as_bytes()));
    lap("get, 100 nodes", |number| ring.get(key(number)));
    lap("3 replicas", |number| ring.replicas(key(number), 3));
}
