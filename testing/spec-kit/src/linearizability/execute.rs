//! Runs a program under shuttle, and checks each run against the model.
//!
//! The main thread starts the program's threads, and then runs only when none of them can. At each
//! such point it checks the calls that are waiting, and resumes one closure, such as a loader, that the
//! spec has paused in order to make it slow.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use shuttle::rand::{Rng, thread_rng};
use shuttle::scheduler::{PctScheduler, RandomScheduler, Schedule, Scheduler, Task, TaskId};
use shuttle::{Config, FailurePersistence, MaxSteps, Runner, thread};

use super::history::{Model, Timed, find_order};
use super::program::{Program, Subject};
use super::recorder::{Log, Recorder};
use super::stall::StallScheduler;
use crate::report::fail;
use crate::thread_number;
use crate::trace::clear_trace;

/// Far more scheduling steps than a program needs, unless a thread spins.
const MAX_STEPS: usize = 200_000;

type EventOf<S> = <<S as Subject>::Model as Model>::Event;

/// What a run did wrong.
struct Violation {
    expected: String,
    got: String,
}

// shuttle runs the scheduler and all of a program's threads on one real thread, so they share these.
thread_local! {
    /// Set while the main thread waits for all others to be blocked or finished.
    static AWAITING_IDLE: Cell<bool> = const { Cell::new(false) };
    static VIOLATION: RefCell<Option<Violation>> = const { RefCell::new(None) };
}

/// Runs `program` under this many schedules, and fails the spec at the first that goes wrong.
///
/// A third of the schedules are uniformly random, which finds races in a narrow window. A third are
/// PCT's (Burckhardt and others, 2010), which switches threads only a few times. The rest stall one thread.
pub(super) fn explore<S: Subject>(program: &Program<S>, schedules: usize) {
    let share = schedules / 3;
    run_under(RandomScheduler::new_from_seed(program.seed, share), program);
    if program.threads.len() > 1 {
        run_under(PctScheduler::new_from_seed(program.seed, 3, share), program);
        let first = program.seed as usize * share;
        run_under(StallScheduler::new(program.threads.len(), first..first + share), program);
    }
}

fn run_under<S: Subject>(scheduler: impl Scheduler + 'static, program: &Program<S>) {
    let mut config = Config::new();
    config.silence_warnings = true;
    config.stack_size = 256 << 10;
    config.max_steps = MaxSteps::FailAfter(MAX_STEPS);
    config.failure_persistence = FailurePersistence::None;
    let program = program.clone();
    AWAITING_IDLE.set(false);
    Runner::new(IdleAwareScheduler(scheduler), config).run(move || {
        if let Err(violation) = run_once(&program) {
            VIOLATION.set(Some(violation));
            // This gives the scheduler the chance to stop the run, in which threads may be stuck.
            thread::yield_now();
        }
    });
    if let Some(Violation { expected, got }) = VIOLATION.take() {
        fail(expected, got);
    }
}

fn run_once<S: Subject>(program: &Program<S>) -> Result<(), Violation> {
    clear_trace();
    let (subject, model) = S::new(&program.setup);
    shuttle::current::reset_step_count();
    let subject = Arc::new(subject);
    let log = Arc::new(Log::new());
    perform_all(&*subject, &program.before, &log, 0);

    log.state().concurrent = true;
    for (number, calls) in program.threads.iter().cloned().enumerate() {
        let subject = Arc::clone(&subject);
        let log = Arc::clone(&log);
        thread::spawn(move || {
            thread_number::set(number);
            perform_all(&*subject, &calls, &log, number);
        });
    }
    loop {
        wait_until_idle();
        if !log.state().running.is_empty() {
            check(&model, &log)?;
        }
        if !resume_one(&log) {
            break;
        }
    }
    log.state().concurrent = false;

    perform_all(&*subject, &program.after, &log, 0);
    check(&model, &log)
}

fn perform_all<S: Subject>(
    subject: &S,
    calls: &[S::Call],
    log: &Arc<Log<EventOf<S>>>,
    thread: usize,
) {
    for call in calls {
        checked_sync::allow_switch();
        let mut recorder = Recorder::start(log, thread);
        subject.perform(call, &mut recorder);
        recorder.finish();
    }
}

fn wait_until_idle() {
    AWAITING_IDLE.set(true);
    checked_sync::allow_switch();
    AWAITING_IDLE.set(false);
}

/// Lets a paused closure go on, chosen at random. Returns whether there was one.
fn resume_one<E>(log: &Log<E>) -> bool {
    let count = log.state().paused.len();
    if count > 0 {
        let chosen = thread_rng().gen_range(0..count);
        let release = log.state().paused.swap_remove(chosen);
        _ = release.send(());
    }
    count > 0
}

/// Checks the events so far, and that the model allows each call that is blocked to wait.
fn check<M: Model>(model: &M, log: &Log<M::Event>) -> Result<(), Violation> {
    let state = log.state();
    let mut events = state.events.clone();
    for running in state.running.values() {
        let line = format!("thread {} is still waiting", running.thread + 1);
        let Some(event) = running.event_if_blocked.clone().filter(|_| !state.paused.is_empty())
        else {
            let expected = "every call returns, unless it waits for a closure that is running";
            return Err(Violation { expected: expected.into(), got: line });
        };
        events.push(Timed { event, line, start: state.moment + 1, end: state.moment + 1 });
    }
    find_order(model, &events).map_err(|unexplained| Violation {
        expected: Vec::from_iter(unexplained.expected).join(", or "),
        got: unexplained.line,
    })
}

/// Follows another scheduler, except in three cases.
///
/// - The main thread goes first, except while it waits for the others to be idle. Then it is chosen
///   only if it alone can run.
/// - A thread that is unwinding from a panic keeps running, since every thread would seem to be
///   panicking until it is done.
/// - Once a violation is found, nothing more runs.
struct IdleAwareScheduler<S>(S);

impl<S: Scheduler> Scheduler for IdleAwareScheduler<S> {
    fn new_execution(&mut self) -> Option<Schedule> {
        if VIOLATION.with_borrow(Option::is_some) { None } else { self.0.new_execution() }
    }

    fn next_task(
        &mut self,
        runnable: &[&Task],
        current: Option<TaskId>,
        is_yielding: bool,
    ) -> Option<TaskId> {
        if VIOLATION.with_borrow(Option::is_some) {
            return None;
        }
        if std::thread::panicking() && runnable.iter().any(|task| Some(task.id()) == current) {
            return current;
        }
        let is_other = |task: &&Task| usize::from(task.id()) != 0 && task.runnable();
        let others: Vec<_> = runnable.iter().copied().filter(is_other).collect();
        match (AWAITING_IDLE.get(), others.is_empty()) {
            (true, false) => self.0.next_task(&others, current, is_yielding),
            _ => runnable.first().map(|main| main.id()),
        }
    }

    fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }
}
