//! `cargo xtask servers`: runs the tests that start a real Redis, nginx or Caddy.
//!
//! The tests of a server that is not installed are listed as skipped. In CI, that is a failure.

use std::env;
use std::path::Path;
use std::process::Stdio;

use anyhow::Result;
use which::which;

use crate::cargo::{cargo, succeeds};
use crate::repo::Repo;
use crate::{Outcome, ui};

/// Each test target, with the server programs that it can use. Any one of them is enough, and the
/// first is also the name of the Debian package.
const TARGETS: [(&str, &[&str]); 3] =
    [("redis", &["redis-server", "valkey-server"]), ("nginx", &["nginx"]), ("caddy", &["caddy"])];

pub fn run(repo: &Repo) -> Result<Outcome> {
    let must_run_all = env::var("CI").is_ok_and(|value| value.eq_ignore_ascii_case("true"));
    let mut passed = true;
    for (target, programs) in TARGETS {
        let mut command = cargo(&repo.root, "test --locked --workspace --no-fail-fast --test");
        // These tests mostly wait for their servers, so more of them run at once than there are cores.
        command.args([target, "--", "--ignored", "--test-threads", "8"]);
        if programs.iter().any(|program| is_installed(program)) {
            passed &= succeeds(&mut command)?;
            continue;
        }
        let listed = command.arg("--list").stderr(Stdio::null()).output()?;
        let listing = String::from_utf8_lossy(&listed.stdout);
        for test in listing.lines().filter_map(|line| line.strip_suffix(": test")) {
            ui::say(format!("skipped  {test}"));
        }
        let names = programs.join(" or ");
        let package = programs[0];
        ui::say(ui::bad(format!("These need {names}. On Debian: apt install {package}")));
        passed &= listed.status.success() && !must_run_all;
    }
    Ok(Outcome::of(passed))
}

/// Whether `program` is on the `PATH` or in `/usr/sbin`. Debian installs nginx there, and only root
/// has that folder on its `PATH`.
fn is_installed(program: &str) -> bool {
    which(program).is_ok() || Path::new("/usr/sbin").join(program).is_file()
}
