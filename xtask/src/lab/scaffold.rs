//! Makes a folder into a crate that a lab's specs can run in, and keeps it so.
//!
//! The starter's files are the learner's: they are written only when missing. All else is made
//! again from the repository on every run, which is what keeps a spec or a snapshot from being
//! changed to fit the code. A file that the learner changed anyway is moved to `kept/` first.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fs_err as fs;
use toml::{Table, Value};

use super::Lab;
use crate::cargo::Backend;
use crate::repo::{self, Repo, fingerprint};
use crate::{grade, ui};

/// Holds the fingerprint of each file as we last wrote it. That tells an outdated copy, which can
/// be overwritten, from one that the learner has edited.
const RECORD: &str = ".scaffold.json";
const TEST_TOOLS: [&str; 5] = ["allocation-counter", "insta", "proptest", "rand", "spec-kit"];

/// An attempt's `build.rs`. Cargo rebuilds by modification times, so without this it would miss a
/// file that was copied in with an older time.
const BUILD_SCRIPT: &str = "\
// Has cargo rebuild whenever the lab harness sees that the source has changed.
fn main() {
    println!(\"cargo::rerun-if-env-changed=GROUNDWORK_SOURCE\");
}
";

/// Text, by its path in an attempt.
type Files = BTreeMap<String, String>;

/// Writes whatever `folder` lacks, and brings the lab's own files in it up to date.
pub fn refresh(repo: &Repo, lab: &Lab, folder: &Path) -> Result<()> {
    for (path, text) in starter(lab)? {
        if !folder.join(&path).exists() {
            repo::write_whole(&folder.join(path), text)?;
        }
    }
    let recorded = fs::read(folder.join(RECORD)).unwrap_or_default();
    let before: Files = serde_json::from_slice(&recorded).unwrap_or_default();
    let wanted = generated(repo, lab, folder)?;
    for (path, text) in &wanted {
        restore(repo, folder, path, text, before.get(path))?;
    }
    let mut now: Files =
        wanted.iter().map(|(path, text)| (path.clone(), fingerprint(text))).collect();

    // The workspace's lockfile pins the attempt's versions. Cargo prunes the attempt's copy, so a
    // difference there is not an edit by the learner.
    let lock = fs::read(repo.path("Cargo.lock"))?;
    now.insert("Cargo.lock".into(), fingerprint(&lock));
    if now != before || !folder.join("Cargo.lock").exists() {
        repo::write_whole(&folder.join("Cargo.lock"), lock)?;
        repo::write_whole(&folder.join(RECORD), serde_json::to_string(&now)?)?;
    }
    Ok(())
}

/// The starter's files, by their paths in an attempt.
pub fn starter(lab: &Lab) -> Result<Files> {
    copies(&lab.folder.join("starter"), "src")
}

/// Makes the file at `path` hold `text`. If it matches neither that nor the fingerprint that we
/// `last_wrote`, the learner has edited it, and their version is saved under `kept/` first.
fn restore(
    repo: &Repo,
    folder: &Path,
    path: &str,
    text: &str,
    last_wrote: Option<&String>,
) -> Result<()> {
    let file = folder.join(path);
    if file.exists() {
        let found = fingerprint(fs::read(&file)?);
        if found == fingerprint(text) {
            return Ok(());
        }
        if Some(&found) != last_wrote {
            let kept = folder.join("kept").join(&found[..8]).join(path);
            repo::write_whole(&kept, fs::read(&file)?)?;
            ui::notice(format!(
                "{path} is part of the lab, so it is back as it was. Your version is now {}",
                repo.show(&kept)
            ));
            if path == "Cargo.toml" {
                ui::notice("labs are std only, as an interview is, so no crate can be added.");
            }
        }
    }
    repo::write_whole(&file, text)
}

/// Every file of an attempt that belongs to the lab, and not to the learner.
fn generated(repo: &Repo, lab: &Lab, folder: &Path) -> Result<Files> {
    let up = repo.way_up_from(folder);
    let mut files = specs(&repo.path(&lab.specs), &lab.specs_in_attempt())?;
    for (path, source) in &lab.given {
        files.extend(copies(&repo.path(source), path)?);
    }
    files.extend(copies(&repo.path(&lab.demo), "extras/demo.rs")?);
    files.extend(copies(&lab.folder.join("race.rs"), "extras/race.rs")?);
    let package = folder.file_name().context("an attempt has a name")?.to_string_lossy();
    files.insert("Cargo.toml".into(), manifest(repo, lab, &package, &up)?);
    files.insert("build.rs".into(), BUILD_SCRIPT.into());
    files.insert(".cargo/config.toml".into(), cargo_config(repo));

    // Only the learner's own work is worth committing, and only it can conflict.
    let ignored = files.keys().map(String::as_str).chain([RECORD, "Cargo.lock", ".gitignore"]);
    let ignored = ignored.map(|path| format!("/{path}\n")).collect();
    files.insert(".gitignore".into(), ignored);
    Ok(files)
}

/// The specs in `source`. A module that they borrow from another crate becomes a file like the rest.
fn specs(source: &Path, path: &str) -> Result<Files> {
    let mut files = copies(source, path)?;
    for module in grade::modules(source)? {
        let Some(borrowed) = module.path.filter(|from| from.starts_with("../../")) else {
            continue;
        };
        files.insert(
            format!("{path}/{}.rs", module.name),
            repo::read_text(&source.join(&borrowed))?,
        );
        let main = files.entry(format!("{path}/main.rs")).or_default();
        *main = main.replace(&format!("#[path = \"{borrowed}\"]\n"), "");
    }
    Ok(files)
}

/// The file `source` as `path`, or the files in the folder `source` under `path`.
fn copies(source: &Path, path: &str) -> Result<Files> {
    let copy = |file: PathBuf| {
        let place = format!("{path}/{}", repo::relative(&file, source));
        Ok((place.trim_end_matches('/').into(), repo::read_text(&file)?))
    };
    let files = repo::files_under(source).with_context(|| {
        format!(
            "the lab needs {}. If it was deleted, `git restore` brings it back",
            source.display()
        )
    })?;
    files.into_iter().map(copy).collect()
}

fn manifest(repo: &Repo, lab: &Lab, package: &str, up: &str) -> Result<String> {
    let root: Table = repo::read_toml(&repo.path("Cargo.toml"))?;
    let section = |usual: &[&str], extra: &[String]| -> Result<String> {
        let names = usual.iter().copied().chain(extra.iter().map(String::as_str));
        names.map(|name| Ok(format!("{name} = {}\n", dependency(&root, name, up)?))).collect()
    };
    Ok(format!(
        r#"# Made by `{command}`, which restores it on every run.
[workspace]

[package]
name = "{package}"
edition = "2024"
publish = false

[lib]
name = "{library}"
doctest = false

[[bin]]
name = "demo"
path = "extras/demo.rs"
required-features = ["demo-kit"]

[[bin]]
name = "race"
path = "extras/race.rs"
required-features = ["demo-kit"]

[dependencies]
demo-kit = {{ path = {demo_kit}, optional = true }}
{dependencies}
[dev-dependencies]
{dev_dependencies}
[profile.dev]
opt-level = {opt_level}
debug = false

[profile.dev.package."*"]
opt-level = 0
debug = false

# The specs spend much of their time in the step counter and in shuttle's scheduler.
[profile.dev.package.spec-probes]
opt-level = 3

[profile.dev.package.shuttle-engine]
opt-level = 1

[lints.rust]
unexpected_cfgs = {unexpected_cfgs}
"#,
        command = lab.command(),
        opt_level = if lab.optimised { 1 } else { 0 },
        unexpected_cfgs = root["workspace"]["lints"]["rust"]["unexpected_cfgs"],
        demo_kit = dependency(&root, "demo-kit", up)?["path"],
        library = lab.crate_name.replace('-', "_"),
        dependencies = section(&["checked-sync"], &lab.dependencies)?,
        dev_dependencies = section(&TEST_TOOLS, &lab.dev_dependencies)?,
    ))
}

/// A dependency as the workspace states it, with any path seen from the attempt.
fn dependency(root: &Table, name: &str, up: &str) -> Result<Value> {
    let stated = root.get("workspace").and_then(|table| table.get("dependencies")?.get(name));
    let mut stated =
        stated.with_context(|| format!("{name} is not a workspace dependency"))?.clone();
    if let Some(Value::String(path)) = stated.get_mut("path") {
        *path = Path::new(up).join(&path).display().to_string();
    }
    Ok(stated)
}

/// An attempt's `.cargo/config.toml`, for an editor or a terminal that is opened inside it.
///
/// The paths are absolute, because cargo reads those in an alias from wherever it is run. They go
/// in a list, since they may have spaces. The list needs an alias of its own, because cargo cannot
/// merge it with the string that the repository's `xtask` alias is.
fn cargo_config(repo: &Repo) -> String {
    let quoted = |path: PathBuf| Value::from(path.display().to_string());
    format!(
        r#"[build]
target-dir = {labs_target}

[alias]
xtask = "groundwork-xtask"
groundwork-xtask = ["run", "--manifest-path", {manifest}, "--target-dir", {target}, "--package", "xtask", "--"]
"#,
        labs_target = quoted(repo.labs_target(Backend::Std)),
        manifest = quoted(repo.path("Cargo.toml")),
        target = quoted(repo.target("")),
    )
}
