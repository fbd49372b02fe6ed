//! The specs of the `lfu` lab. They run on both the shipped crate and a learner's attempt.
//!
//! `docs/writing-a-lab.md` says what each module holds, and which build it runs in.

mod basics;
#[cfg(any(groundwork_counted, clippy))]
#[path = "../../../lru/tests/lab/costs.rs"]
mod costs;
#[path = "../../../lru/tests/lab/deep.rs"]
mod deep;
#[path = "../../../lru/tests/lab/edges.rs"]
mod edges;
#[cfg(any(groundwork_shuttle, clippy))]
#[path = "../../../lru/tests/lab/linearizability.rs"]
mod linearizability;
#[path = "../../../lru/tests/lab/model.rs"]
mod model;
#[path = "../../../lru/tests/lab/naive.rs"]
mod naive;
#[path = "../../../lru/tests/lab/races.rs"]
mod races;
#[path = "../../../lru/tests/lab/scale.rs"]
mod scale;
#[path = "../../../lru/tests/lab/shared.rs"]
mod shared;
#[path = "../../../lru/tests/lab/threads.rs"]
mod threads;
#[path = "../../../lru/tests/lab/traced.rs"]
mod traced;

// Every file but `basics.rs` is shared with the `lru` lab, and uses these neutral names.
use lfu::{LfuCache as Subject, Put, SharedLfuCache as SharedSubject};

/// What an access adds to an entry's rank in the model. The lowest rank is evicted first.
const RANK_PER_USE: u32 = 1;
