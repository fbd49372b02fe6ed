//! The stages of a lab, and how far each got. Journals store both by name.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A group of specs. The stages run in this order, and grading stops at the first failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    Basics,
    Edges,
    Model,
    Threads,
    Scale,
}

impl fmt::Display for Stage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

/// How a stage ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Passed,
    Failed,
    /// A spec reached a `todo!()`.
    NotWritten,
    DoesNotCompile,
    TimedOut,
    /// An earlier stage did not pass.
    NotRun,
}
