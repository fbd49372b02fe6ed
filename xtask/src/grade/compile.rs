//! Builds an attempt's specs, and shows progress meanwhile.

use std::io::{self, BufRead, BufReader, IsTerminal, Seek};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use serde_json::Value;

use crate::cargo::{Backend, cargo};
use crate::lab::Lab;
use crate::repo::Repo;

/// rustc's codes for errors of borrowing, moving and lifetimes.
const BORROW_ERRORS: [&str; 15] = [
    "E0072", "E0106", "E0373", "E0382", "E0499", "E0502", "E0503", "E0505", "E0506", "E0507",
    "E0515", "E0594", "E0596", "E0597", "E0716",
];

#[derive(Debug, Clone)]
pub struct CompileError {
    /// As rustc printed it.
    pub text: String,
    /// The learner's code compiled, but the specs cannot call it.
    pub in_specs: bool,
    code: Option<String>,
}

impl CompileError {
    pub fn is_about_borrowing(&self) -> bool {
        self.code.as_deref().is_some_and(|code| BORROW_ERRORS.contains(&code))
    }
}

#[derive(Debug, Default)]
pub struct Build {
    pub program: Option<PathBuf>,
    pub error: Option<CompileError>,
    pub warnings: Vec<String>,
}

/// Shows that a build is alive: a spinner on a terminal, and otherwise a line now and then.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn start() -> Self {
        let spinner = ProgressBar::new_spinner().with_message("Compiling");
        spinner.enable_steady_tick(Duration::from_millis(100));
        Self(spinner)
    }

    fn built_a_library(&self, name: &str, backend: Backend) {
        self.0.inc(1);
        let tools = if backend == Backend::Std { "test tools" } else { "model checkers" };
        let message = format!("Compiling the {tools} ({} done: {name})", self.0.position());
        if !io::stderr().is_terminal() && self.0.position() % 25 == 3 {
            anstream::eprintln!("{message}");
        }
        self.0.set_message(message);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

/// A folder to build, and the fingerprint of its source.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub repo: &'a Repo,
    pub lab: &'a Lab,
    pub folder: &'a Path,
    pub source: &'a str,
}

impl Target<'_> {
    /// Builds the specs.
    pub fn build(self, backend: Backend, progress: &Progress) -> Result<Build> {
        self.build_with(&["--test", &self.lab.test_target()], backend, progress)
    }

    /// Has a program or an error. Trouble that is not in the attempt's own code is an `Err`.
    pub fn build_with(
        self,
        arguments: &[&str],
        backend: Backend,
        progress: &Progress,
    ) -> Result<Build> {
        let mut command =
            cargo(self.folder, "build --message-format json-diagnostic-rendered-ansi");
        command.args(arguments).arg("--target-dir");
        command.arg(self.repo.target("labs").join(backend.name()));
        backend.select(command.env("GROUNDWORK_SOURCE", self.source));
        let mut log = tempfile::tempfile()?;
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log.try_clone()?);
        let mut child = command.spawn().context("cannot run cargo")?;

        let (mut build, mut other_errors) = (Build::default(), String::new());
        for line in BufReader::new(child.stdout.take().context("cargo has no output")?).lines() {
            let message: Value = serde_json::from_str(&line?).unwrap_or_default();
            if self.is_ours(&message) {
                build.take_in(&message);
            } else if message["fresh"] == false {
                progress.built_a_library(text(&message["target"]["name"]), backend);
            } else if message["message"]["level"] == "error" {
                other_errors += text(&message["message"]["rendered"]);
            }
        }
        let built = child.wait()?.success() && build.program.is_some();
        if !built && build.error.is_none() {
            log.rewind()?;
            bail!(
                "cargo failed, and not on your code:\n{other_errors}{}",
                io::read_to_string(log)?
            );
        }
        Ok(build)
    }

    /// By name, because cargo may spell the path to the folder another way.
    fn is_ours(self, message: &Value) -> bool {
        let folder = Path::new(text(&message["manifest_path"])).parent();
        folder.is_some_and(|folder| folder.file_name() == self.folder.file_name())
    }
}

impl Build {
    fn take_in(&mut self, message: &Value) {
        let diagnostic = &message["message"];
        let rendered = text(&diagnostic["rendered"]).to_string();
        if let Some(program) = message["executable"].as_str() {
            self.program = Some(program.into());
        } else if diagnostic["level"] == "warning" {
            self.warnings.push(rendered);
        } else if diagnostic["level"] == "error" {
            self.error.get_or_insert(CompileError {
                text: rendered,
                in_specs: message["target"]["kind"][0] == "test",
                code: diagnostic["code"]["code"].as_str().map(String::from),
            });
        }
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
