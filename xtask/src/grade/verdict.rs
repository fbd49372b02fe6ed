//! The result of grading an attempt.

use serde::Serialize;

use super::compile::CompileError;
use super::guard::Stuck;
use super::specs::Spec;
use super::stage::{Stage, Status};
use super::usage::Usage;
use crate::cargo::Backend;

/// How many of a stage's specs passed.
#[derive(Debug, Serialize)]
pub struct StageResult {
    pub name: Stage,
    pub status: Status,
    pub passed: usize,
    pub specs: usize,
}

/// The result of running all of a lab's specs, up to the first failure.
#[derive(Debug)]
pub struct Verdict {
    /// The fingerprint of the source that was graded.
    pub source: String,
    pub stages: Vec<StageResult>,
    /// The first failure, at which grading stopped. `None` if every spec passed.
    pub failure: Option<Box<Failure>>,
    /// The compiler's warnings, as it printed them.
    pub warnings: Vec<String>,
    /// Where the code uses an `Rc`, if a later stage will share it between threads.
    pub rc_before_threads: Option<Usage>,
}

impl Verdict {
    pub fn passed(&self) -> bool {
        self.failure.is_none()
    }
}

/// What went wrong, and where.
#[derive(Debug)]
pub struct Failure {
    pub stage: Stage,
    pub problem: Problem,
    /// The spec that failed. `None` if the problem was found before a spec could run.
    pub spec: Option<Spec>,
    pub backend: Backend,
    /// The calls that the spec made, a line each.
    pub calls: String,
    /// The end of what the learner's code printed.
    pub printed: String,
    /// Where the code uses floats, if the lab needs exact arithmetic and the answer was wrong.
    pub float: Option<Usage>,
}

#[derive(Debug)]
pub enum Problem {
    DoesNotCompile(CompileError),
    NotWritten {
        location: String,
    },
    Wrong {
        expected: String,
        got: String,
    },
    Panicked {
        message: String,
        location: String,
    },
    /// A checker found every thread waiting.
    Deadlock,
    /// A thread waits in a loop, so a checker cannot finish. The source may show where.
    Spins(Option<Usage>),
    /// A checker replayed a schedule, and the code took another path.
    NotReplayable,
    /// The source names a lock or atomic that no checker can see.
    StdSync(Usage),
    /// No call ever ran inside another, so a checker had nothing to check.
    NothingToCheck,
    Stuck(Stuck),
    StackOverflow,
    OutOfMemory,
    /// The operating system or the allocator ended the process for a bad use of memory.
    Crashed {
        how: String,
    },
    /// The process ended without the spec's having passed or failed.
    DidNotFinish {
        how: String,
    },
}

impl Failure {
    pub fn before_any_spec(stage: Stage, backend: Backend, problem: Problem) -> Box<Self> {
        Box::new(Self {
            stage,
            problem,
            spec: None,
            backend,
            calls: String::new(),
            printed: String::new(),
            float: None,
        })
    }

    pub fn status(&self) -> Status {
        match self.problem {
            Problem::DoesNotCompile(_) => Status::DoesNotCompile,
            Problem::NotWritten { .. } => Status::NotWritten,
            Problem::Stuck(_) => Status::TimedOut,
            _ => Status::Failed,
        }
    }
}
