//! Runs cargo, for an ordinary build or for one of the builds that some specs need.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::counting;

/// A way to build the code under test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Backend {
    /// An ordinary build, with std's locks and threads.
    Std,
    /// With the locks and threads of the model checker loom.
    Loom,
    /// With those of the model checker shuttle.
    Shuttle,
    /// Like `Std`, but the code counts the steps that it takes.
    Counted,
}

impl Backend {
    pub fn name(self) -> &'static str {
        match self {
            Self::Std => "std",
            Self::Loom => "loom",
            Self::Shuttle => "shuttle",
            Self::Counted => "counted",
        }
    }

    pub fn is_model_checker(self) -> bool {
        matches!(self, Self::Loom | Self::Shuttle)
    }

    /// Makes `cargo` build for this backend.
    ///
    /// The flags go in the variable that outranks all others, so that a user's `RUSTFLAGS`
    /// cannot silently turn a model check into an ordinary run.
    pub fn select(self, cargo: &mut Command) -> Result<()> {
        let flags = match self {
            Self::Std | Self::Counted => String::new(),
            checker => format!("--cfg=groundwork_{}", checker.name()),
        };
        cargo.env("CARGO_ENCODED_RUSTFLAGS", flags);
        if self == Self::Counted { counting::enable(cargo) } else { Ok(()) }
    }
}

/// A command for the cargo that started xtask, to be run in `folder` with these space-separated arguments.
pub fn cargo(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(folder).args(arguments.split(' '));
    // `cargo run` describes xtask's own package in these. Some build scripts watch them, and would
    // have their crates built again.
    remove_variables(&mut command, &["CARGO_PKG_", "CARGO_MANIFEST_"]);
    command
}

/// Runs a command on our own terminal, and tells whether it succeeded.
pub fn succeeds(command: &mut Command) -> Result<bool> {
    let status = command.status();
    Ok(status.with_context(|| format!("cannot run {}", command.get_program().display()))?.success())
}

/// Removes the variables by which a user could weaken a spec or have a snapshot rewritten, and fixes
/// the hash seeds, so that the same code always gets the same verdict.
pub fn pin_test_tools(command: &mut Command) {
    remove_variables(command, &["INSTA_", "LOOM_", "SHUTTLE_", "PROPTEST_", "RUST_TEST_"]);
    command.env("INSTA_UPDATE", "no").env("GROUNDWORK_SEED", "1");
}

/// Keeps `command` from inheriting the environment variables that start with one of `prefixes`.
fn remove_variables(command: &mut Command, prefixes: &[&str]) {
    for (name, _) in std::env::vars_os() {
        if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
}
