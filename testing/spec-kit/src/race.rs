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

use crate::trace::clear_trace;
use crate::{report, thread_number};

/// How many threads a scenario gets, and how many calls each makes.
#[derive(Debug, Clone, Copy)]
pub struct Workload {
    /// The number of threads.
    pub threads: usize,
    /// The calls that each makes in [`Workload::run`].
    pub calls: usize,
}

/// Identifies one call by one thread. All three numbers count from zero.
#[derive(Debug, Clone, Copy)]
pub struct Caller {
    /// Which thread this is.
    pub thread: usize,
    /// Which of the thread's calls this is.
    pub call: usize,
    /// A number that no other call has.
    pub id: usize,
}

// A checker runs all of a scenario's threads on one real thread, so they share these.
std::thread_local! {
    static CALLS_UNDER_WAY: Cell<usize> = const { Cell::new(0) };
    static OVERLAPPED: Cell<bool> = const { Cell::new(false) };
}

/// Makes a call, and notes whether it began while another was under way.
fn detect_overlap<T>(call: impl FnOnce() -> T) -> T {
    OVERLAPPED.set(OVERLAPPED.get() || CALLS_UNDER_WAY.get() > 0);
    CALLS_UNDER_WAY.set(CALLS_UNDER_WAY.get() + 1);
    let result = call();
    CALLS_UNDER_WAY.set(CALLS_UNDER_WAY.get() - 1);
    result
}

impl Workload {
    /// The calls made by all threads together.
    pub fn total(self) -> usize {
        self.threads * self.calls
    }

    /// The same threads, with one call each.
    pub fn once(self) -> Self {
        Self { calls: 1, ..self }
    }

    /// Starts the threads together, has each make its calls on `shared`, and collects the results.
    pub fn run<S: Send + Sync + 'static, T: Send + 'static>(
        self,
        shared: &Arc<S>,
        make_call: impl Fn(&S, Caller) -> T + Send + Sync + 'static,
    ) -> Vec<T> {
        let make_call = Arc::new(make_call);
        // Without a barrier, each real thread could finish before the next had started.
        let barrier = Arc::new(Barrier::new(if checked_sync::CHECKING { 1 } else { self.threads }));
        let spawn = |thread| {
            let shared = Arc::clone(shared);
            let make_call = Arc::clone(&make_call);
            let barrier = Arc::clone(&barrier);
            thread::spawn(move || {
                thread_number::set(thread);
                barrier.wait();
                let caller = |call| Caller { thread, call, id: thread * self.calls + call };
                (0..self.calls)
                    .map(|call| detect_overlap(|| make_call(&shared, caller(call))))
                    .collect::<Vec<_>>()
            })
        };
        let threads: Vec<_> = (0..self.threads).map(spawn).collect();
        let results = threads.into_iter().map(|thread| thread.join());
        results
            .flat_map(|answers| answers.unwrap_or_else(|panic| panic::resume_unwind(panic)))
            .collect()
    }
}

/// Runs `scenario` under the checker that this build is for. It runs many times, so it must
/// create its own shared state.
pub fn race(scenario: impl Fn(Workload) + Send + Sync + 'static) {
    report::install();
    report::write_field("checker", checker::NAME);
    checker::explore(Arc::new(move |workload| {
        clear_trace();
        scenario(workload);
    }));
    // A checker can switch threads inside a call only at a lock or an atomic that it can see.
    assert!(OVERLAPPED.get() || !checked_sync::CHECKING, "the checker saw no lock or atomic");
}

type Scenario = Arc<dyn Fn(Workload) + Send + Sync>;

#[cfg(not(any(groundwork_loom, groundwork_shuttle)))]
mod checker {
    pub const NAME: &str = "std";

    pub fn explore(scenario: super::Scenario) {
        scenario(super::Workload { threads: 16, calls: 1_000 });
    }
}

#[cfg(groundwork_loom)]
mod checker {
    use super::Workload;

    pub const NAME: &str = "loom";

    pub fn explore(scenario: super::Scenario) {
        let mut model = loom::model::Builder::new();
        model.preemption_bound = Some(2);
        model.max_branches = 10_000;
        // loom takes caps from the environment, and reports success when it reaches one.
        model.max_permutations = None;
        model.max_duration = None;
        for workload in [Workload { threads: 2, calls: 2 }, Workload { threads: 3, calls: 1 }] {
            let scenario = scenario.clone();
            model.check(move || scenario(workload));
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
        let run = move || scenario(super::Workload { threads: 16, calls: 2 });
        let mut config = Config::new();
        // The warning is that shuttle treats every ordering as sequential. loom covers the rest.
        config.silence_warnings = true;
        config.stack_size = 256 << 10;
        Runner::new(RandomScheduler::new_from_seed(SEED, 200), config.clone()).run(run.clone());
        Runner::new(PctScheduler::new_from_seed(SEED, 3, 100), config).run(run);
    }
}
