//! Builds an attempt's specs, and shows progress meanwhile.

use std::io::{self, BufRead, BufReader, IsTerminal, Seek};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use serde_json::Value;

use super::source::fingerprint;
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
    /// The error as rustc printed it.
    pub text: String,
    /// The learner's code compiled, but the specs cannot call it.
    pub in_specs: bool,
    /// rustc's code for the error, such as `E0502`.
    code: Option<String>,
}

impl CompileError {
    pub fn is_about_borrowing(&self) -> bool {
        self.code.as_deref().is_some_and(|code| BORROW_ERRORS.contains(&code))
    }

    /// Whether the code names a crate that the attempt does not depend on.
    pub fn is_about_a_missing_crate(&self) -> bool {
        self.text.contains("`cargo add ")
    }
}

/// What one run of cargo produced.
#[derive(Debug, Default)]
pub struct Build {
    pub programs: Vec<PathBuf>,
    pub error: Option<CompileError>,
    pub warnings: Vec<String>,
}

/// Shows that a build is still running: a spinner on a terminal, and otherwise a line now and then.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn start() -> Self {
        let spinner = ProgressBar::new_spinner().with_message("Compiling");
        spinner.enable_steady_tick(Duration::from_millis(100));
        Self(spinner)
    }

    fn built_a_library(&self, name: &str, backend: Backend) {
        self.0.inc(1);
        let tools = if backend.is_model_checker() { "model checkers" } else { "test tools" };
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

/// How the attempt's own code is compiled.
#[derive(Debug, Clone, Copy)]
pub enum Profile {
    /// The quickest to build.
    Unoptimised,
    /// As the attempt's manifest says, which is lightly optimised if the lab asks for that.
    Dev,
    /// Optimised, for a program whose speed is shown.
    Release,
    /// Not optimised, and with symbols for a debugger.
    Debug,
}

impl Profile {
    fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::Unoptimised => &["--config=profile.dev.opt-level=0"],
            Self::Dev => &[],
            Self::Release => &["--release"],
            // A profile of its own would have every library built again.
            Self::Debug => &["--config=profile.dev.debug=true", "--config=profile.dev.opt-level=0"],
        }
    }
}

/// An attempt to build.
pub struct Target<'a> {
    pub repo: &'a Repo,
    pub lab: &'a Lab,
    pub folder: &'a Path,
    /// The fingerprint of the learner's files.
    pub source: String,
}

impl<'a> Target<'a> {
    pub fn new(repo: &'a Repo, lab: &'a Lab, folder: &'a Path) -> Result<Self> {
        Ok(Self { repo, lab, folder, source: fingerprint(lab, folder)? })
    }

    /// Builds the test program that holds the specs.
    pub fn build_specs(
        &self,
        backend: Backend,
        profile: Profile,
        progress: &Progress,
    ) -> Result<Build> {
        let target = ["--test", &self.lab.test_target()];
        self.build(&[&target, profile.arguments()].concat(), backend, progress)
    }

    /// Builds every test program: that of the specs, and those that hold the learner's own tests.
    pub fn build_all_tests(&self, progress: &Progress) -> Result<Build> {
        self.build(&["--tests"], Backend::Std, progress)
    }

    /// Builds the attempt's `demo` or `race`.
    pub fn build_program(
        &self,
        name: &str,
        profile: Profile,
        progress: &Progress,
    ) -> Result<Build> {
        let target = ["--features", "demo-kit", "--bin", name];
        self.build(&[&target, profile.arguments()].concat(), Backend::Std, progress)
    }

    /// Returns a build that has either a program or a compile error. If cargo fails for a reason
    /// outside the attempt's own code, that is an `Err`.
    fn build(&self, arguments: &[&str], backend: Backend, progress: &Progress) -> Result<Build> {
        let mut command =
            cargo(self.folder, "build --message-format json-diagnostic-rendered-ansi");
        command.args(arguments).arg("--target-dir");
        command.arg(self.repo.labs_target(backend));
        // An attempt is built again after every small change, whatever suits the other builds.
        command.env("CARGO_INCREMENTAL", "1");
        backend.select(command.env("GROUNDWORK_SOURCE", &self.source))?;
        let mut log = tempfile::tempfile()?;
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log.try_clone()?);
        let mut child = command.spawn().context("cannot run cargo")?;

        let mut build = Build::default();
        let mut other_errors = String::new();
        for line in BufReader::new(child.stdout.take().context("cargo has no output")?).lines() {
            let message: Value = serde_json::from_str(&line?).unwrap_or_default();
            if self.is_about_attempt(&message) {
                build.record(&message);
            } else if message["fresh"] == false {
                progress.built_a_library(text(&message["target"]["name"]), backend);
            } else if message["message"]["level"] == "error" {
                other_errors += text(&message["message"]["rendered"]);
            }
        }
        let built = child.wait()?.success() && !build.programs.is_empty();
        if !built && build.error.is_none() {
            log.rewind()?;
            bail!(
                "cargo failed, and not on your code:\n{other_errors}{}",
                io::read_to_string(log)?
            );
        }
        Ok(build)
    }

    /// Whether one of cargo's messages is about the attempt, and not about a library. Only the
    /// folder's name is compared, because cargo may spell the path to it another way.
    fn is_about_attempt(&self, message: &Value) -> bool {
        let folder = Path::new(text(&message["manifest_path"])).parent();
        folder.is_some_and(|folder| folder.file_name() == self.folder.file_name())
    }
}

impl Build {
    /// The program that was built, or the compile error as an `Err`.
    pub fn into_program(self) -> Result<PathBuf> {
        let error = self.error.map(|error| error.text).unwrap_or_default();
        self.programs.into_iter().next().context(error)
    }

    /// Keeps the program, warning or first error that one of cargo's messages announces.
    fn record(&mut self, message: &Value) {
        let diagnostic = &message["message"];
        let rendered = text(&diagnostic["rendered"]).to_string();
        if let Some(program) = message["executable"].as_str() {
            self.programs.push(program.into());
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
