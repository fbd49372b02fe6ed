//! One scenario for threads, run at the size that each checker can afford.
//!
//! | build | threads x calls | schedules |
//! |---|---|---|
//! | `--cfg groundwork_loom` | 2 x 2 and 3 x 1 | all, up to 2 preemptions |
//! | `--cfg groundwork_shuttle` | 16 x 2 | 200 random and 100 by priority, seeded |
//! | ordinary | 16 x 1,000 | whichever the operating system picks |

use std::cell::Cell;
use std::panic;
use std::sync::{Arc, Barrier};

use checked_sync::thread;

use crate::trace::restart;
use crate::{report, thread_number};

/// How many threads a scenario gets, and how many calls each makes.
#[derive(Debug, Clone, Copy)]
pub struct Crowd {
    /// The number of threads.
    pub threads: usize,
    /// The calls that each makes in [`Crowd::repeat`].
    pub calls: usize,
}

/// One call by one thread. All three numbers count from zero.
#[derive(Debug, Clone, Copy)]
pub struct Turn {
    /// Which thread this is.
    pub thread: usize,
    /// Which of the thread's calls this is.
    pub call: usize,
    /// A number that no other turn has.
    pub id: usize,
}

// These belong to the real thread, on which a checker runs all of its own.
std::thread_local! {
    static TURNS_UNDER_WAY: Cell<usize> = const { Cell::new(0) };
    static OVERLAPPED: Cell<bool> = const { Cell::new(false) };
}

fn watch_turn<T>(turn: impl FnOnce() -> T) -> T {
    OVERLAPPED.set(OVERLAPPED.get() || TURNS_UNDER_WAY.get() > 0);
    TURNS_UNDER_WAY.set(TURNS_UNDER_WAY.get() + 1);
    let result = turn();
    TURNS_UNDER_WAY.set(TURNS_UNDER_WAY.get() - 1);
    result
}

impl Crowd {
    /// The calls made by all threads together.
    pub fn total(self) -> usize {
        self.threads * self.calls
    }

    /// The same threads, with one call each.
    pub fn once(self) -> Self {
        Self { calls: 1, ..self }
    }

    /// Starts the threads together, has each take its turns on `shared`, and collects the results.
    pub fn repeat<S: Send + Sync + 'static, T: Send + 'static>(
        self,
        shared: &Arc<S>,
        take_turn: impl Fn(&S, Turn) -> T + Send + Sync + 'static,
    ) -> Vec<T> {
        let take_turn = Arc::new(take_turn);
        // Real threads would otherwise finish one by one as they start. A checker needs no help.
        let gate = Arc::new(Barrier::new(if checked_sync::CHECKING { 1 } else { self.threads }));
        let spawn = |thread| {
            let (shared, take_turn, gate) = (shared.clone(), take_turn.clone(), gate.clone());
            thread::spawn(move || {
                thread_number::set(thread);
                gate.wait();
                let turn = |call| Turn { thread, call, id: thread * self.calls + call };
                (0..self.calls)
                    .map(|call| watch_turn(|| take_turn(&shared, turn(call))))
                    .collect::<Vec<_>>()
            })
        };
        let threads: Vec<_> = (0..self.threads).map(spawn).collect();
        let results = threads.into_iter().map(|thread| thread.join());
        results
            .flat_map(|turns| turns.unwrap_or_else(|panic| panic::resume_unwind(panic)))
            .collect()
    }
}

/// Runs `scenario` under the checker that this build is for. It must make its shared state anew.
pub fn race(scenario: impl Fn(Crowd) + Send + Sync + 'static) {
    report::install();
    report::write_field("checker", checker::NAME);
    checker::explore(Arc::new(move |crowd| {
        restart();
        scenario(crowd);
    }));
    // A checker can switch threads inside a turn only at a lock or an atomic that it can see.
    assert!(OVERLAPPED.get() || !checked_sync::CHECKING, "the checker saw no lock or atomic");
}

type Scenario = Arc<dyn Fn(Crowd) + Send + Sync>;

#[cfg(not(any(groundwork_loom, groundwork_shuttle)))]
mod checker {
    pub const NAME: &str = "std";

    pub fn explore(scenario: super::Scenario) {
        scenario(super::Crowd { threads: 16, calls: 1_000 });
    }
}

#[cfg(groundwork_loom)]
mod checker {
    use super::Crowd;

    pub const NAME: &str = "loom";

    pub fn explore(scenario: super::Scenario) {
        let mut model = loom::model::Builder::new();
        model.preemption_bound = Some(2);
        model.max_branches = 10_000;
        // loom takes caps from the environment, and reports success when it reaches one.
        (model.max_permutations, model.max_duration) = (None, None);
        for crowd in [Crowd { threads: 2, calls: 2 }, Crowd { threads: 3, calls: 1 }] {
            let scenario = scenario.clone();
            model.check(move || scenario(crowd));
        }
    }
}

#[cfg(groundwork_shuttle)]
mod checker {
    use shuttle::scheduler::{PctScheduler, RandomScheduler};
    use shuttle::{Config, Runner};

    pub const NAME: &str = "shuttle";
    const SEED: u64 = 0x5eed;

    pub fn explore(scenario: super::Scenario) {
        let run = move || scenario(super::Crowd { threads: 16, calls: 2 });
        let mut config = Config::new();
        // The warning is that shuttle treats every ordering as sequential. loom covers the rest.
        config.silence_warnings = true;
        config.stack_size = 256 << 10;
        Runner::new(RandomScheduler::new_from_seed(SEED, 200), config.clone()).run(run.clone());
        Runner::new(PctScheduler::new_from_seed(SEED, 3, 100), config).run(run);
    }
}
