//! Runs the `#[test]`s that the learner has written. They are shown beside the specs, but only the
//! specs decide whether an attempt passes.

use std::fmt;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde::Serialize;

use super::compile::{Progress, Target};
use super::guard::{self, Ending};
use super::runner::deadline;
use super::source::learners_files;
use super::stage::Stage;
use crate::lab::Lab;
use crate::repo::{self, Repo};
use crate::ui;

/// How many lines of a failing test program's output are kept.
const SHOWN_LINES: usize = 30;

/// The result of the learner's own tests.
#[derive(Debug, Default, Serialize)]
pub struct OwnTests {
    pub passed: usize,
    /// What the compiler or the failing tests printed. Empty if all went well.
    pub failures: String,
}

impl OwnTests {
    /// Runs the tests in the learner's source files, and in their own files under `tests/`. Returns
    /// `None` if there are none.
    pub fn run(repo: &Repo, lab: &Lab, folder: &Path) -> Result<Option<Self>> {
        if !has_any(lab, folder)? {
            return Ok(None);
        }
        let build = Target::new(repo, lab, folder)?.build_all_tests(&Progress::start())?;
        if let Some(error) = build.error {
            return Ok(Some(Self { passed: 0, failures: error.text }));
        }
        // Cargo names a test program by its target and a hash.
        let specs_prefix = format!("{}-", lab.test_target());
        let mut result = Self::default();
        for program in &build.programs {
            let name = program.file_name().unwrap_or_default().to_string_lossy();
            if !name.starts_with(&specs_prefix) {
                result.run_program(program, folder)?;
            }
        }
        Ok(Some(result))
    }

    fn run_program(&mut self, program: &Path, folder: &Path) -> Result<()> {
        let mut command = Command::new(program);
        command.current_dir(folder).env("RUST_BACKTRACE", "0");
        let run = guard::run(command, deadline(Stage::Basics)?)?;
        self.passed += run.output.lines().filter(|line| line.ends_with(" ... ok")).count();
        match run.ending {
            Ending::Exited(status) if status.success() => {}
            Ending::Exited(_) => self.failures += &failure_details(&run.output),
            Ending::Stuck(_) => self.failures += "A test did not finish, and was stopped.\n",
            Ending::OutOfMemory => self.failures += "A test was stopped for its use of memory.\n",
        }
        Ok(())
    }
}

impl fmt::Display for OwnTests {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\nYour own tests: {} passed", self.passed)?;
        if self.failures.is_empty() {
            return write!(out, ".");
        }
        write!(out, ", and {}\n{}", ui::bad("some failed:"), ui::indent(&self.failures))
    }
}

fn has_any(lab: &Lab, folder: &Path) -> Result<bool> {
    let has_test = |file: &Path| repo::read_text(file).is_ok_and(|text| text.contains("#[test]"));
    let in_source = learners_files(lab, folder)?.iter().any(|file| has_test(file));
    let in_files = repo::names_in(&folder.join("tests"))?.iter().any(|name| name.ends_with(".rs"));
    Ok(in_source || in_files)
}

/// The messages of the tests that failed, which libtest prints between two "failures:" lines.
fn failure_details(output: &str) -> String {
    let details = output.split("\nfailures:\n").nth(1).unwrap_or(output);
    let lines = details.lines().filter(|line| !line.is_empty() && !line.contains("RUST_BACKTRACE"));
    lines.take(SHOWN_LINES).map(|line| format!("{line}\n")).collect()
}
