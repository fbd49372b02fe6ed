//! A scheduler that stalls one thread in the middle of its calls, while the others run to their end.
//!
//! Many races need exactly that, such as a time or a lookup that goes stale before it is used. A random
//! scheduler finds such a stall only by luck, while this one tries each place in turn.

use std::ops::Range;

use shuttle::scheduler::{Schedule, Scheduler, Task, TaskId};

/// A thread is stalled after fewer than this many of its steps.
const MAX_STEPS_BEFORE_STALL: usize = 24;

pub(super) struct StallScheduler {
    threads: usize,
    /// The numbers of the schedules that are left. Each number stands for a thread and a step.
    schedules: Range<usize>,
    /// The task that this schedule stalls.
    victim: usize,
    steps_before_stall: usize,
    /// The source of the program's own choices, which only need to vary.
    choices: u64,
}

impl StallScheduler {
    pub(super) fn new(threads: usize, schedules: Range<usize>) -> Self {
        Self { threads, schedules, victim: 0, steps_before_stall: 0, choices: 0 }
    }
}

impl Scheduler for StallScheduler {
    fn new_execution(&mut self) -> Option<Schedule> {
        let number = self.schedules.next()?;
        // Task 0 is the main thread.
        self.victim = 1 + number % self.threads;
        self.steps_before_stall = number / self.threads % MAX_STEPS_BEFORE_STALL;
        Some(Schedule::new(0))
    }

    fn next_task(
        &mut self,
        runnable: &[&Task],
        current: Option<TaskId>,
        is_yielding: bool,
    ) -> Option<TaskId> {
        let ids = || {
            runnable.iter().map(|task| task.id()).filter(|id| !is_yielding || Some(*id) != current)
        };
        let victim = ids().find(|id| usize::from(*id) == self.victim);
        if victim.is_some() && self.steps_before_stall > 0 {
            self.steps_before_stall -= 1;
            return victim;
        }
        ids().find(|id| Some(*id) != victim).or(victim).or(current)
    }

    fn next_u64(&mut self) -> u64 {
        // This is the step of a Weyl sequence, which spreads its values evenly.
        self.choices = self.choices.wrapping_add(0x9e37_79b9_7f4a_7c15);
        self.choices
    }
}
