//! Which files of an attempt are the learner's, and whether they have changed.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::lab::Lab;
use crate::repo;

/// The source files in `folder` that the lab does not supply.
pub fn learners_files(lab: &Lab, folder: &Path) -> Result<Vec<PathBuf>> {
    let source = folder.join("src");
    let mut files = if source.exists() { repo::rust_files_under(&source)? } else { Vec::new() };
    files.retain(|file| !lab.given.keys().any(|given| file.starts_with(folder.join(given))));
    Ok(files)
}

/// A hash of the learner's files, which changes whenever their code does.
pub fn fingerprint(lab: &Lab, folder: &Path) -> Result<String> {
    let name_and_hash = |file: &PathBuf| {
        // A file that vanishes in the middle of a save counts as empty.
        let contents = std::fs::read(file).unwrap_or_default();
        repo::relative(file, folder) + &repo::fingerprint(contents)
    };
    Ok(repo::fingerprint(
        learners_files(lab, folder)?.iter().map(name_and_hash).collect::<String>(),
    ))
}
