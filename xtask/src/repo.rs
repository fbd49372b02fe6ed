//! Where things are, and reading and writing files.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use fs_err as fs;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

#[derive(Debug, Clone)]
pub struct Repo {
    pub root: PathBuf,
}

impl Repo {
    /// Cargo says at run time where xtask is, so a checkout can be moved or copied.
    pub fn find() -> Result<Self> {
        let xtask = std::env::var_os("CARGO_MANIFEST_DIR");
        let xtask = xtask.map_or(env!("CARGO_MANIFEST_DIR").into(), PathBuf::from);
        Ok(Self { root: xtask.parent().context("xtask has no parent folder")?.into() })
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    /// Where builds go.
    pub fn target(&self, folder: &str) -> PathBuf {
        self.path(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into())).join(folder)
    }

    /// Keeps two commands from changing attempts or the log at once. The system frees it at a kill.
    pub fn lock(&self) -> Result<std::fs::File> {
        fs::create_dir_all(self.path("target/labs"))?;
        let file = fs::File::create(self.path("target/labs/lock"))?.into_file();
        file.lock()?;
        Ok(file)
    }

    /// A path as users see it.
    pub fn show(&self, path: &Path) -> String {
        relative(path, &self.root)
    }

    /// The way from `folder` back up to the root, such as `../../..`.
    pub fn way_up_from(&self, folder: &Path) -> String {
        self.show(folder).split('/').map(|_| "..").collect::<Vec<_>>().join("/")
    }
}

/// `path` from `base`, with forward slashes on every system.
pub fn relative(path: &Path, base: &Path) -> String {
    let path = path.strip_prefix(base).unwrap_or(path);
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A text file, the same however an editor or git saved it: no BOM, and `\n` between lines.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(fs::read_to_string(path)?.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    toml::from_str(&read_text(path)?).with_context(|| format!("cannot read {}", path.display()))
}

/// Replaces a file in one step, so that a kill leaves the old one or the new one.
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

/// Every file at or under `path`, in order of name, but for hidden ones such as editors leave.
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

/// The one of `names` that was asked for, in any letter case. A typo is told the nearest.
pub fn choose(kind: &str, asked: &str, names: &[String]) -> Result<String> {
    let wanted = asked.to_lowercase().replace('_', "-");
    if names.contains(&wanted) {
        return Ok(wanted);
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
