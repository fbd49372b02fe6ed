//! `cargo xtask adoption`: checks that a new user can adopt the project.
//!
//! In a folder outside the checkout, it depends on the crates, installs `ratelimitd` and starts a
//! lab. It uses the last commit, both through git and as a source archive.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use fs_err as fs;

use crate::cargo::{cargo, succeeds};
use crate::dependencies::{self, LIBRARIES};
use crate::repo::{self, Repo};
use crate::{Outcome, ui};

const ARCHIVE: &str = "target/groundwork.tar.gz";
/// The manifest lines for the third-party crates that the rustdoc examples use.
const EXAMPLE_DEPENDENCIES: &str =
    "axum = \"0.8\"\ntokio = { version = \"1\", features = [\"full\"] }\n";

/// Writes the last commit to a source archive.
pub fn archive(repo: &Repo) -> Result<Outcome> {
    fs::create_dir_all(repo.path("target"))?;
    let mut git = Command::new("git");
    git.current_dir(&repo.root);
    git.args(["archive", "--prefix=groundwork/", "--output", ARCHIVE, "HEAD"]);
    ensure!(succeeds(&mut git)?, "an archive is made from a git checkout");
    ui::say(format!("Wrote {ARCHIVE}"));
    Ok(Outcome::Success)
}

pub fn run(repo: &Repo) -> Result<Outcome> {
    archive(repo)?;
    let outside = tempfile::tempdir()?;
    let folder = outside.path();
    let url = format!("file://{}", repo.root.display());
    let mut tar = Command::new("tar");
    tar.arg("-xf").arg(repo.path(ARCHIVE)).current_dir(folder);
    ensure!(succeeds(&mut tar)?, "cannot unpack it");
    let unpacked = folder.join("groundwork");
    let by_git = |_: &str| format!("git = {url:?}");
    let by_path = |name: &str| format!("path = \"../groundwork/crates/{name}\"");
    let steps: [(&str, &dyn Fn() -> Result<bool>); 6] = [
        ("the dependencies are few, and ours", &|| dependencies::check(repo)),
        ("each crate's example, by git", &|| {
            examples_run(&unpacked, &folder.join("by-git"), by_git)
        }),
        ("each crate's example, from the archive", &|| {
            examples_run(&unpacked, &folder.join("by-path"), by_path)
        }),
        ("ratelimitd installs, by git", &|| {
            installs_and_runs(folder, &["--git", &url, "ratelimitd"])
        }),
        ("ratelimitd installs, from the archive", &|| {
            installs_and_runs(folder, &["--path", "groundwork/crates/ratelimitd"])
        }),
        ("a lab starts in the archive", &|| {
            succeeds(&mut cargo(&unpacked, "--quiet xtask lab lru"))
        }),
    ];
    ui::checklist(steps)
}

/// Creates a project whose only code is the opening rustdoc of each crate, and runs its doctests.
/// `location` gives the `git` or `path` key with which the project depends on a crate.
fn examples_run(source: &Path, project: &Path, location: impl Fn(&str) -> String) -> Result<bool> {
    let mut manifest = format!(
        "[package]\nname = \"adopter\"\nedition = \"2024\"\n[dependencies]\n{EXAMPLE_DEPENDENCIES}"
    );
    let mut code = String::new();
    for (name, _) in LIBRARIES {
        manifest += &format!("{name} = {{ {} }}\n", location(name));
        let text = repo::read_text(&source.join("crates").join(name).join("src/lib.rs"))?;
        let opening: Vec<_> = text.lines().take_while(|line| line.starts_with("//!")).collect();
        ensure!(opening.iter().any(|line| line.contains("```")), "{name}'s rustdoc has no example");
        code +=
            &format!("pub mod about_{} {{\n{}\n}}\n", name.replace('-', "_"), opening.join("\n"));
    }
    repo::write_whole(&project.join("Cargo.toml"), manifest)?;
    repo::write_whole(&project.join("src/lib.rs"), code)?;
    succeeds(&mut cargo(project, "test --quiet --doc --target-dir ../target"))
}

/// Installs `ratelimitd` from `source`, and checks that it replays a small access log correctly.
///
/// No target folder is shared between installs, because cargo would reuse the earlier build.
fn installs_and_runs(folder: &Path, source: &[&str]) -> Result<bool> {
    let mut install = cargo(folder, "install --quiet --locked --debug --force --root installed");
    if !succeeds(install.args(source))? {
        return Ok(false);
    }
    let log = "192.0.2.1 - - [31/Jan/2027:09:00:00 +0000] \"POST /api/login HTTP/1.1\" 200 5\n";
    fs::write(folder.join("access.log"), log.repeat(6))?;
    let mut replay = Command::new(folder.join("installed/bin/ratelimitd"));
    let rules = "groundwork/crates/ratelimitd/deploy/rules.toml";
    replay.args(["replay", "--rules", rules, "access.log"]);
    let output =
        replay.current_dir(folder).output().context("cannot run the installed ratelimitd")?;
    Ok(output.stdout.starts_with(b"6 requests: 5 allowed, 1 refused"))
}
