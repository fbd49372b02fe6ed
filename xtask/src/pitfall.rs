//! Pitfalls: plausible wrong solutions, each with the spec that must catch it.

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::cargo::Backend;
use crate::grade::{Failure, Kind, Status};
use crate::lab::Lab;
use crate::repo;
use crate::scratch::Scratch;

/// A lab's `pitfalls.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Pitfalls {
    pitfall: Vec<Pitfall>,
}

/// A plausible wrong solution: the reference with one file edited or replaced.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Pitfall {
    pub name: String,
    /// The name of the first spec that fails.
    pub caught_by: String,
    /// The path in an attempt of the file that has the mistake.
    file: String,
    /// A file in the lab's folder that replaces it, for a solution of another design.
    solution: Option<String>,
    /// Pairs of a text that occurs exactly once in the file, and what replaces it.
    #[serde(default)]
    edits: Vec<(String, String)>,
}

impl Pitfall {
    pub fn all(lab: &Lab) -> Result<Vec<Self>> {
        Ok(repo::read_toml::<Pitfalls>(&lab.folder.join("pitfalls.toml"))?.pitfall)
    }

    /// Makes `scratch` hold the reference with this mistake in it.
    pub fn write(&self, scratch: &Scratch<'_>) -> Result<()> {
        scratch.write_reference()?;
        let mut text = match &self.solution {
            Some(solution) => repo::read_text(&scratch.lab.folder.join(solution))?,
            None => scratch.read(&self.file)?,
        };
        for (old, new) in &self.edits {
            let count = text.matches(old).count();
            ensure!(count == 1, "{old:?} must occur once in {}, not {count} times", self.file);
            text = text.replace(old, new);
        }
        scratch.write(&self.file, &text)
    }

    /// Whether `failure` is the one that this pitfall must cause.
    ///
    /// Reaching the harness's deadline does not count, since any slow machine could cause that. A
    /// race must be caught by a model checker, since real threads catch one only by luck.
    pub fn is_caught_by(&self, failure: &Failure) -> bool {
        let Some(spec) = &failure.spec else { return false };
        let by_luck = spec.kind == Kind::Race && failure.backend == Backend::Std;
        spec.name == self.caught_by && failure.status() == Status::Failed && !by_luck
    }
}
