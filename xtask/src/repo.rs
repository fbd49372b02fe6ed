//! Where things are, and reading and writing files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use encoding_rs_io::DecodeReaderBytes;
use fs_err as fs;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use crate::cargo::Backend;

/// The checkout of Groundwork that xtask works on.
#[derive(Debug, Clone)]
pub struct Repo {
    pub root: PathBuf,
}

impl Repo {
    /// Finds the checkout from where cargo says that xtask is. That is read at run time, so a
    /// checkout can be moved or copied.
    pub fn find() -> Result<Self> {
        let xtask = std::env::var_os("CARGO_MANIFEST_DIR");
        let xtask = xtask.map_or(env!("CARGO_MANIFEST_DIR").into(), PathBuf::from);
        Ok(Self { root: xtask.parent().context("xtask has no parent folder")?.into() })
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    /// The path of `folder` inside cargo's target folder.
    pub fn target(&self, folder: &str) -> PathBuf {
        self.path(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into())).join(folder)
    }

    /// The target folder of the labs' builds. Each model checker has its own, so that they can build
    /// at once. A counted build shares the ordinary one's, since it has the same libraries.
    pub fn labs_target(&self, backend: Backend) -> PathBuf {
        let folder = if backend.is_model_checker() { backend } else { Backend::Std };
        self.target("labs").join(folder.name())
    }

    /// Takes a file lock that keeps two commands from changing attempts or the log at once. It is
    /// released when the returned file is dropped, or when the process is killed.
    pub fn lock(&self) -> Result<std::fs::File> {
        fs::create_dir_all(self.path("target/labs"))?;
        let file = fs::File::create(self.path("target/labs/lock"))?.into_file();
        file.lock()?;
        Ok(file)
    }

    /// A path as it is shown to users: relative to the root.
    pub fn show(&self, path: &Path) -> String {
        relative(path, &self.root)
    }

    /// The way from `folder` back up to the root, such as `../../..`.
    pub fn way_up_from(&self, folder: &Path) -> String {
        self.show(folder).split('/').map(|_| "..").collect::<Vec<_>>().join("/")
    }
}

/// `path` relative to `base`, with forward slashes on every system.
pub fn relative(path: &Path, base: &Path) -> String {
    let path = path.strip_prefix(base).unwrap_or(path);
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Reads a text file so that it is the same however an editor or git saved it: with no BOM, and
/// with `\n` between lines.
pub fn read_text(path: &Path) -> Result<String> {
    let text = io::read_to_string(DecodeReaderBytes::new(fs::File::open(path)?));
    Ok(text.with_context(|| format!("cannot read {}", path.display()))?.replace("\r\n", "\n"))
}

/// A short hash of a file's contents, by which to tell whether it has changed.
pub fn fingerprint(contents: impl AsRef<[u8]>) -> String {
    format!("{:016x}", xxhash_rust::xxh64::xxh64(contents.as_ref(), 0))
}

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    toml::from_str(&read_text(path)?).with_context(|| format!("cannot read {}", path.display()))
}

/// Replaces a file atomically, so that a process that is killed leaves the old one or the new one.
pub fn write_whole(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().context("a file has a folder")?;
    fs::create_dir_all(folder)?;
    let create = |path: &Path| std::fs::File::create_new(path);
    let mut file = tempfile::Builder::new().make_in(folder, create)?;
    file.write_all(contents.as_ref())?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.persist(path).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(())
}

/// Every file at or under `path`, in order of name, except hidden ones such as editors leave.
pub fn files_under(path: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
        let entry = match entry {
            Ok(entry) => entry,
            // An editor's lock or temporary file may dangle, or be gone by now.
            Err(error) if error.depth() > 0 && is_not_found(&error) => continue,
            Err(error) => return Err(error.into()),
        };
        if entry.file_type().is_file() && !entry.file_name().to_string_lossy().starts_with('.') {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

fn is_not_found(error: &walkdir::Error) -> bool {
    error.io_error().is_some_and(|error| error.kind() == std::io::ErrorKind::NotFound)
}

pub fn rust_files_under(path: &Path) -> Result<Vec<PathBuf>> {
    let mut files = files_under(path)?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "rs"));
    Ok(files)
}

/// The names of what is directly in `folder`, sorted. A missing folder is an empty one.
pub fn names_in(folder: &Path) -> Result<Vec<String>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let entries =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into()));
    let mut names = entries.collect::<Result<Vec<String>>>()?;
    names.sort();
    Ok(names)
}

/// The one of `names` that was asked for, in any letter case. For a typo, the error suggests the
/// nearest name. `kind` says what the names are of.
pub fn choose(kind: &str, asked: &str, names: &[String]) -> Result<String> {
    let plain = |name: &str| name.to_lowercase().replace('_', "-");
    let wanted = plain(asked);
    if let Some(name) = names.iter().find(|name| plain(name) == wanted) {
        return Ok(name.clone());
    }
    let likeness = |name: &&String| strsim::normalized_damerau_levenshtein(name, &wanted);
    let closeness = |name: &&String| likeness(name) + strsim::jaro_winkler(name, &wanted);
    match names.iter().max_by(|a, b| closeness(a).total_cmp(&closeness(b))) {
        Some(nearest) => bail!(
            "there is no {kind} {asked:?}. Did you mean `{nearest}`? There are: {}",
            names.join(", ")
        ),
        None => bail!("there is no {kind} at all"),
    }
}

/// All of `names`, or the one that was asked for.
pub fn select(kind: &str, asked: Option<&str>, names: Vec<String>) -> Result<Vec<String>> {
    match asked {
        Some(asked) => Ok(vec![choose(kind, asked, &names)?]),
        None => Ok(names),
    }
}
