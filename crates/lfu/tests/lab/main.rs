//! The specs of the `lfu` lab. They judge the shipped crate and a learner's attempt alike.

mod basics;
#[path = "../../../lru/tests/lab/edges.rs"]
mod edges;
#[path = "../../../lru/tests/lab/model.rs"]
mod model;
#[path = "../../../lru/tests/lab/races.rs"]
mod races;
#[path = "../../../lru/tests/lab/scale.rs"]
mod scale;
#[path = "../../../lru/tests/lab/threads.rs"]
mod threads;
#[path = "../../../lru/tests/lab/traced.rs"]
mod traced;

// All but `basics.rs` hold for any exact cache, and go by these names.
use lfu::{LfuCache as Subject, Put, SharedLfuCache as SharedSubject};

/// What a use adds to an entry's rank in the model. The lowest rank is evicted first.
const RANK_PER_USE: u32 = 1;
