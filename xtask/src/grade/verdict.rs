//! What grading finds.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::compile::CompileError;
use super::guard::Stuck;
use super::specs::Spec;
use super::visibility::Unseen;
use crate::cargo::Backend;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    Basics,
    Edges,
    Model,
    Threads,
    Scale,
}

impl Stage {
    pub const ALL: [Self; 5] = [Self::Basics, Self::Edges, Self::Model, Self::Threads, Self::Scale];
}

impl fmt::Display for Stage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Passed,
    Failed,
    NotWritten,
    DoesNotCompile,
    TimedOut,
    NotRun,
}

#[derive(Debug, Serialize)]
pub struct StageResult {
    pub name: Stage,
    pub status: Status,
    pub passed: usize,
    pub specs: usize,
}

#[derive(Debug)]
pub struct Verdict {
    /// The fingerprint of the source that was graded.
    pub source: String,
    pub stages: Vec<StageResult>,
    /// The first, since grading stops there.
    pub failure: Option<Box<Failure>>,
    /// The compiler's, as it printed them.
    pub warnings: Vec<String>,
}

impl Verdict {
    pub fn passed(&self) -> bool {
        self.failure.is_none()
    }
}

#[derive(Debug)]
pub struct Failure {
    pub stage: Stage,
    pub problem: Problem,
    /// Absent if it was found before any spec ran.
    pub spec: Option<Spec>,
    pub backend: Backend,
    /// The calls that the spec made, a line each.
    pub calls: String,
    /// The end of what the learner's code printed.
    pub printed: String,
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
    /// A checker found a thread that waits in a loop without yielding.
    Spins,
    /// A checker replayed a schedule, and the code took another path.
    NotReplayable,
    /// The source names a lock or atomic that no checker can see.
    Unseen(Unseen),
    /// No call ever ran inside another, so a checker had nothing to check.
    NothingToCheck,
    Stuck(Stuck),
    StackOverflow,
    OutOfMemory,
    /// The process ended without the spec's having passed or failed.
    DidNotFinish {
        how: String,
    },
}

impl Failure {
    pub fn before_any_spec(stage: Stage, backend: Backend, problem: Problem) -> Box<Self> {
        let (calls, printed) = Default::default();
        Box::new(Self { stage, problem, spec: None, backend, calls, printed })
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
