//! A temporary copy of the repository, in which tests run xtask as a learner would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

pub const LOG: &str = "labs/practice-log.md";
pub const EMPTY_LOG: &str = "\
| date | lab | attempt | result | interview | full | budget | runs | hints | solution | failed | note |
| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |
";

pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Reply {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::Builder::new().prefix("a learner's ").tempdir().unwrap());
        let folders = ["crates", "support", "labs", "xtask"];
        for part in [".gitignore", "Cargo.toml", "Cargo.lock"].into_iter().chain(folders) {
            let files = WalkDir::new(repository().join(part)).into_iter();
            // Whoever runs these tests may have attempts and a log of their own.
            for file in files.filter_entry(|entry| entry.file_name() != "attempts").flatten() {
                let copy = sandbox.path(file.path().strip_prefix(repository()).unwrap());
                if file.file_type().is_dir() {
                    fs::create_dir_all(copy).unwrap();
                } else {
                    fs::copy(file.path(), copy).unwrap();
                }
            }
        }
        sandbox.write(LOG, EMPTY_LOG);
        sandbox.share_libraries();
        sandbox
    }

    /// Points the manifest at the real repository's support and testing crates. Cargo would
    /// otherwise build a copy of each for every sandbox.
    fn share_libraries(&self) {
        let root = repository().display().to_string().replace('\\', "/");
        for folder in ["support", "testing"] {
            let manifest = self.read("Cargo.toml");
            let relative = format!("path = \"{folder}/");
            let absolute = format!("path = \"{root}/{folder}/");
            self.write("Cargo.toml", &manifest.replace(&relative, &absolute));
        }
    }

    /// A sandbox with an open attempt at the `lru` lab, and that attempt's folder.
    pub fn with_attempt() -> (Self, String) {
        let sandbox = Self::new();
        let folder = sandbox.start("lru");
        (sandbox, folder)
    }

    /// Starts an attempt at `lab`, and returns its folder.
    pub fn start(&self, lab: &str) -> String {
        self.json(&format!("lab {lab}"))["attempt"].as_str().unwrap().into()
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn write(&self, relative: &str, text: &str) {
        fs::write(self.path(relative), text).unwrap();
    }

    pub fn edit(&self, relative: &str, old: &str, new: &str) {
        let text = self.read(relative);
        assert!(text.contains(old), "{relative} has no {old:?}");
        self.write(relative, &text.replacen(old, new, 1));
    }

    /// Copies its lab's reference solution into an attempt.
    pub fn solve(&self, attempt: &str) {
        // An attempt's name is its lab's, followed by a date, a time and some letters.
        let lab = attempt.trim_start_matches("labs/attempts/").rsplitn(4, '-').last().unwrap();
        for file in fs::read_dir(self.path(format!("labs/{lab}/solution"))).unwrap() {
            let file = file.unwrap();
            let solution = fs::read(file.path()).unwrap();
            fs::write(self.path(attempt).join("src").join(file.file_name()), solution).unwrap();
        }
    }

    /// An xtask command. It uses the real repository's target folder, so that the test tools are built once.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
        command.args(arguments.split(' ')).current_dir(self.path(""));
        command.env("CARGO_MANIFEST_DIR", self.path("xtask")).env_remove("CLICOLOR_FORCE");
        command.env_remove("GITHUB_STEP_SUMMARY");
        command.env("CARGO_TARGET_DIR", repository().join("target"));
        command
    }

    pub fn git(&self, arguments: &[&str]) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=learner", "-c", "user.email=learner@example.com"]);
        git.env("GIT_CONFIG_GLOBAL", self.path("no-config")).current_dir(self.path(""));
        Reply::of(git.args(arguments)).is(0, &[]);
    }

    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message", "practice"]);
    }

    pub fn clone_with_git(&self) -> Self {
        let clone = Self(tempfile::tempdir().unwrap());
        clone.git(&["clone", self.path("").to_str().unwrap(), "."]);
        clone
    }

    pub fn run(&self, arguments: &str) -> Reply {
        Reply::of(&mut self.command(arguments))
    }

    pub fn json(&self, arguments: &str) -> Value {
        let reply = self.run(&format!("{arguments} --json"));
        serde_json::from_str(&reply.stdout).unwrap_or_else(|_| panic!("{reply:#?}"))
    }
}

impl Reply {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let code = output.status.code().unwrap();
        Self { code, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Asserts the exit code, and that each phrase was printed, however its lines were wrapped.
    #[track_caller]
    pub fn is(self, code: i32, phrases: &[&str]) -> Self {
        let text = format!("{} {}", self.stdout, self.stderr);
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(phrases.iter().all(|phrase| words.contains(phrase)), "no {phrases:?} in:\n{text}");
        assert_eq!(self.code, code, "{text}");
        self
    }
}

/// Compares a screen with its snapshot, after masking what differs from run to run.
pub fn assert_screen(name: &str, screen: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.add_filter(r"-\d{8}-\d{4}-[a-z]{5}", "-[ID]");
    settings.add_filter(r"\d+ of (\d+) min", "[N] of $1 min");
    settings.add_filter(r"\.rs:\d+(:\d+)?", ".rs:[LINE]");
    settings.add_filter(r"\d{4}-\d\d-\d\d", "[DATE]");
    settings.set_omit_expression(true);
    settings.set_prepend_module_to_snapshot(false);
    settings.bind(|| insta::assert_snapshot!(name, screen));
}
