//! `cargo xtask servers`: the tests that start a real Redis, nginx or Caddy.

use std::env;
use std::path::Path;
use std::process::Stdio;

use anyhow::Result;
use which::which;

use crate::cargo::{cargo, succeeds};
use crate::repo::Repo;
use crate::{Outcome, ui};

/// Each test target, and the programs that will do for it. The first is also Debian's package.
const TARGETS: [(&str, &[&str]); 3] =
    [("redis", &["redis-server", "valkey-server"]), ("nginx", &["nginx"]), ("caddy", &["caddy"])];

pub fn run(repo: &Repo) -> Result<Outcome> {
    let must_run_all = env::var("CI").is_ok_and(|value| value.eq_ignore_ascii_case("true"));
    let mut passed = true;
    for (target, programs) in TARGETS {
        let mut command = cargo(&repo.root, "test --locked --workspace --no-fail-fast --test");
        command.args([target, "--", "--ignored"]);
        if programs.iter().any(|program| is_installed(program)) {
            passed &= succeeds(&mut command)?;
            continue;
        }
        let listed = command.arg("--list").stderr(Stdio::null()).output()?;
        for test in String::from_utf8_lossy(&listed.stdout)
            .lines()
            .filter_map(|it| it.strip_suffix(": test"))
        {
            ui::say(format!("skipped  {test}"));
        }
        let (names, package) = (programs.join(" or "), programs[0]);
        ui::say(ui::bad(format!("These need {names}. On Debian: apt install {package}")));
        passed &= listed.status.success() && !must_run_all;
    }
    Ok(Outcome::of(passed))
}

/// Debian puts nginx where only root's path looks.
fn is_installed(program: &str) -> bool {
    which(program).is_ok() || Path::new("/usr/sbin").join(program).is_file()
}
