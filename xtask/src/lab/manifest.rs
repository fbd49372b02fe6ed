//! A lab, as its folder under `labs/` describes it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;

use crate::grade::Stage;
use crate::repo::{self, Repo};

/// `lab.toml`. Its paths start at the repository's root, unless they name a place in an attempt.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Lab {
    /// The name of its folder, by which the command line knows it.
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub folder: PathBuf,
    /// What the lab is called in lists and headings.
    pub title: String,
    /// Its place in the course.
    pub order: u32,
    /// The time budget, up to and including the model stage.
    pub minutes: u32,
    /// The name by which the specs import the code.
    #[serde(rename = "crate")]
    pub crate_name: String,
    /// The folder of the test program that holds the specs.
    pub specs: PathBuf,
    /// Workspace dependencies that the code needs, beyond `checked-sync`.
    #[serde(default)]
    pub dependencies: Vec<String>,
    /// Workspace dependencies that the specs need, beyond the usual test tools.
    #[serde(default)]
    pub dev_dependencies: Vec<String>,
    #[serde(rename = "file")]
    pub files: Vec<CoreFile>,
    /// Files or folders that an attempt gets ready-made, from the path in the attempt to the source.
    #[serde(default)]
    pub given: BTreeMap<String, PathBuf>,
    /// Whether no solution that computes with floats can pass.
    #[serde(default)]
    pub exact_arithmetic: bool,
    /// Whether attempts are built with light optimisation. That triples the time to compile, so it
    /// is only for a lab whose specs have inputs large enough to repay it.
    #[serde(default)]
    pub optimised: bool,
    /// Each stage's hints, from a nudge to nearly the answer.
    pub hints: BTreeMap<Stage, Vec<String>>,
    /// Hints for one spec or one module of specs, by its name. They take the place of its stage's.
    #[serde(default)]
    pub spec_hints: BTreeMap<String, Vec<String>>,
    /// Hints for compile errors about ownership.
    pub borrow_hints: Vec<String>,
    /// The example that `--demo` runs.
    pub demo: PathBuf,
    #[serde(rename = "follow-up")]
    pub follow_ups: Vec<FollowUp>,
}

/// A question that an interviewer would ask after a pass.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FollowUp {
    pub question: String,
    pub answer: String,
}

/// A file that the learner writes.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CoreFile {
    /// Its place in an attempt.
    pub path: String,
    /// The model answer.
    pub reference: String,
    /// The file that the crate ships, if that is not the reference.
    pub shipped: Option<String>,
}

impl Lab {
    pub fn names(repo: &Repo) -> Result<Vec<String>> {
        let mut names = repo::names_in(&repo.path("labs"))?;
        names.retain(|name| repo.path("labs").join(name).join("lab.toml").exists());
        Ok(names)
    }

    /// Every lab, in the order of the course.
    pub fn all(repo: &Repo) -> Result<Vec<Self>> {
        let labs = Self::names(repo)?.into_iter().map(|name| Self::open(repo, &name));
        let mut labs = labs.collect::<Result<Vec<_>>>()?;
        labs.sort_by_key(|lab| lab.order);
        Ok(labs)
    }

    pub fn open(repo: &Repo, name: &str) -> Result<Self> {
        let name = repo::choose("lab", name, &Self::names(repo)?)?;
        let folder = repo.path("labs").join(&name);
        let lab: Self = repo::read_toml(&folder.join("lab.toml"))?;
        Ok(Self { name, folder, ..lab })
    }

    pub fn brief(&self) -> Result<String> {
        repo::read_text(&self.folder.join("brief.md"))
    }

    /// The name of the specs' test program.
    pub fn test_target(&self) -> String {
        self.specs.file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// Where an attempt has its copy of the specs.
    pub fn specs_in_attempt(&self) -> String {
        format!("tests/{}", self.test_target())
    }

    /// The command line that starts or resumes the lab.
    pub fn command(&self) -> String {
        format!("cargo xtask lab {}", self.name)
    }
}

impl CoreFile {
    pub fn shipped(&self) -> &str {
        self.shipped.as_ref().unwrap_or(&self.reference)
    }
}
