//! Small programs of calls for several threads.

use std::fmt::Debug;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::strategy::ValueTree;

use super::history::Model;
use super::recorder::Recorder;
use crate::model::seeded_runner;

/// A type that threads share, as a linearizability spec drives it.
pub trait Subject: Sized + Send + Sync + 'static {
    /// What a new one is built from, such as a capacity.
    type Setup: Debug + Clone + Send + Sync;
    /// One call, with its arguments.
    type Call: Debug + Clone + Send + Sync;
    /// What the calls must look like when they are made one at a time.
    type Model: Model;

    /// Builds the real thing, and a model in the same state.
    fn new(setup: &Self::Setup) -> (Self, Self::Model);

    /// Makes `call`, and records what it answered.
    fn perform(&self, call: &Self::Call, recorder: &mut Recorder<<Self::Model as Model>::Event>);
}

/// How to generate programs for a subject.
#[derive(Debug)]
pub struct Programs<S: Subject> {
    /// How many programs to generate.
    pub count: u64,
    /// Chooses each program's setup.
    pub setup: BoxedStrategy<S::Setup>,
    /// Chooses each call.
    pub call: BoxedStrategy<S::Call>,
    /// The most threads in a program. Each has one to three calls.
    pub max_threads: usize,
    /// Calls that end every program, to read the state that the threads have left.
    pub last_calls: Vec<S::Call>,
}

/// One thread makes the calls `before`. Then `threads` run at once, and one thread makes the calls
/// `after`.
#[derive(Debug)]
pub struct Program<S: Subject> {
    /// The seed of its schedules.
    pub seed: u64,
    /// What the subject is built from.
    pub setup: S::Setup,
    /// The calls that prepare a state for the threads.
    pub before: Vec<S::Call>,
    /// Each thread's calls.
    pub threads: Vec<Vec<S::Call>>,
    /// The calls that read the state that the threads have left.
    pub after: Vec<S::Call>,
}

impl<S: Subject> Programs<S> {
    /// The same programs on every run.
    pub(super) fn generate(self) -> impl Iterator<Item = Program<S>> {
        let calls = |count| vec(self.call.clone(), count);
        let threads = vec(calls(1..=3), 2..=self.max_threads);
        let parts = (self.setup, calls(0..=4), threads, calls(0..=2));
        let mut runner = seeded_runner();
        (0..self.count).map(move |seed| {
            let tree = parts.new_tree(&mut runner).expect("the strategies reject nothing");
            let (setup, before, threads, mut after) = tree.current();
            after.extend_from_slice(&self.last_calls);
            Program { seed, setup, before, threads, after }
        })
    }
}

impl<S: Subject> Program<S> {
    /// Every program that has one thread fewer than this one, or one call fewer.
    pub(super) fn smaller(&self) -> Vec<Self> {
        let edited = |edit: &dyn Fn(&mut Self)| {
            let mut program = self.clone();
            edit(&mut program);
            program.threads.retain(|calls| !calls.is_empty());
            program
        };
        let mut smaller = Vec::new();
        for (thread, calls) in self.threads.iter().enumerate() {
            smaller.push(edited(&|program| program.threads[thread].clear()));
            for call in (0..calls.len()).filter(|_| calls.len() > 1) {
                smaller.push(edited(&|program| drop(program.threads[thread].remove(call))));
            }
        }
        for call in (0..self.after.len()).rev() {
            smaller.push(edited(&|program| drop(program.after.remove(call))));
        }
        for call in 0..self.before.len() {
            smaller.push(edited(&|program| drop(program.before.remove(call))));
        }
        smaller
    }
}

impl<S: Subject> Clone for Program<S> {
    fn clone(&self) -> Self {
        Self {
            seed: self.seed,
            setup: self.setup.clone(),
            before: self.before.clone(),
            threads: self.threads.clone(),
            after: self.after.clone(),
        }
    }
}
