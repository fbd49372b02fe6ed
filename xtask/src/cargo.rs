//! Running cargo, for an ordinary build or for a model checker.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

/// Whose locks and threads a build uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Backend {
    Std,
    Loom,
    Shuttle,
}

impl Backend {
    pub fn name(self) -> &'static str {
        match self {
            Self::Std => "std",
            Self::Loom => "loom",
            Self::Shuttle => "shuttle",
        }
    }

    pub fn is_model_checker(self) -> bool {
        matches!(self, Self::Loom | Self::Shuttle)
    }

    /// Makes `cargo` build for this backend.
    ///
    /// The flags go in the variable that outranks all others, so that a user's `RUSTFLAGS`
    /// cannot silently turn a model check into an ordinary run.
    pub fn select(self, cargo: &mut Command) {
        let flags = match self {
            Self::Std => String::new(),
            checker => format!("--cfg=groundwork_{}", checker.name()),
        };
        cargo.env("CARGO_ENCODED_RUSTFLAGS", flags);
    }
}

/// A command for the cargo that started xtask, to be run in `folder` with these space-separated arguments.
pub fn cargo(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(folder).args(arguments.split(' '));
    command
}

/// Runs a command on our own terminal, and tells whether it succeeded.
pub fn succeeds(command: &mut Command) -> Result<bool> {
    let status = command.status();
    Ok(status.with_context(|| format!("cannot run {}", command.get_program().display()))?.success())
}

/// Removes the variables by which a user could weaken a spec, or have a snapshot rewritten.
pub fn pin_test_tools(command: &mut Command) {
    let prefixes = ["INSTA_", "LOOM_", "SHUTTLE_", "PROPTEST_", "RUST_TEST_"];
    for (name, _) in std::env::vars_os() {
        if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command.env("INSTA_UPDATE", "no");
}
