//! Finds locks and atomics that the model checkers cannot see.
//!
//! Under a checker, std's lock either hides a race or blocks the one real thread for ever.

use std::path::Path;

use anyhow::Result;
use syn::visit::{self, Visit};
use syn::{Ident, ItemMod, ItemUse, UseTree};

use crate::repo;

/// What `std::sync` has that involves no waiting, or is the same under a checker.
const HARMLESS: [&str; 6] =
    ["Arc", "Weak", "PoisonError", "LockResult", "TryLockError", "TryLockResult"];

#[derive(Debug, PartialEq, Eq)]
pub struct Unseen {
    /// As written, such as `std::sync::Mutex`.
    pub path: String,
    pub location: String,
}

impl Unseen {
    /// What to write in its place.
    pub fn replacement(&self) -> String {
        let rest = self.path.split("::").skip(1).skip_while(|part| *part == "sync");
        match rest.collect::<Vec<_>>()[..] {
            [] | ["*" | "self"] | ["OnceLock" | "LazyLock" | "Once" | "Barrier", ..] => {
                "checked_sync::Mutex".into()
            }
            ["atomic", name, ..] => format!("checked_sync::atomic::{name}"),
            ["thread", ..] => "checked_sync::thread::yield_now".into(),
            ["hint", ..] => "checked_sync::hint::spin_loop".into(),
            [name, ..] => format!("checked_sync::{name}"),
        }
    }
}

pub fn check(file: &Path, attempt: &Path) -> Result<Option<Unseen>> {
    let found = first_unseen(&repo::read_text(file)?);
    let name = repo::relative(file, attempt);
    Ok(found.map(|(path, line)| Unseen { path, location: format!("{name}:{line}") }))
}

/// The crate has compiled by now, so a file that does not parse is no part of it.
fn first_unseen(source: &str) -> Option<(String, usize)> {
    let mut search = Search(None);
    search.visit_file(&syn::parse_file(source).ok()?);
    search.0
}

fn is_unseen(path: &[&str]) -> bool {
    match path {
        ["std" | "core", "sync", "atomic", "Ordering", ..] => false,
        ["std" | "core", "sync", name, ..] => !HARMLESS.contains(name),
        ["std" | "core", "sync" | "*"] | ["std" | "core", "hint", "spin_loop"] => true,
        ["std", "thread", name] => ["sleep", "yield_now", "park"].contains(name),
        _ => false,
    }
}

struct Search(Option<(String, usize)>);

impl Search {
    fn consider(&mut self, idents: &[&Ident], glob: bool) {
        let names: Vec<_> = idents.iter().map(ToString::to_string).collect();
        let path: Vec<_> = names.iter().map(String::as_str).chain(glob.then_some("*")).collect();
        if let (None, true, Some(last)) = (&self.0, is_unseen(&path), idents.last()) {
            self.0 = Some((path.join("::"), last.span().start().line));
        }
    }

    fn flatten(&mut self, prefix: &[&Ident], tree: &UseTree) {
        match tree {
            UseTree::Path(path) => self.flatten(&[prefix, &[&path.ident]].concat(), &path.tree),
            UseTree::Name(name) => self.consider(&[prefix, &[&name.ident]].concat(), false),
            UseTree::Rename(name) => self.consider(&[prefix, &[&name.ident]].concat(), false),
            UseTree::Glob(_) => self.consider(prefix, true),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.flatten(prefix, tree)),
        }
    }
}

impl Visit<'_> for Search {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.flatten(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.consider(&Vec::from_iter(path.segments.iter().map(|part| &part.ident)), false);
        visit::visit_path(self, path);
    }

    /// The learner's own unit tests may use what they like.
    fn visit_item_mod(&mut self, module: &ItemMod) {
        let is_cfg_test = |attribute: &syn::Attribute| {
            attribute.path().is_ident("cfg")
                && attribute.parse_args::<Ident>().is_ok_and(|name| name == "test")
        };
        if !module.attrs.iter().any(is_cfg_test) {
            visit::visit_item_mod(self, module);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn advice(source: &str) -> Option<String> {
        let (path, _) = first_unseen(source)?;
        Some(Unseen { path, location: String::new() }.replacement())
    }

    #[test]
    fn every_spelling_of_a_std_lock_is_found() {
        for (source, instead) in [
            ("use std::sync::Mutex;", "Mutex"),
            ("use std::{collections::HashMap, sync::{Arc, RwLock as Lock}};", "RwLock"),
            ("use std::sync;", "Mutex"),
            ("use std::sync::*;", "Mutex"),
            ("use std::sync::{self};", "Mutex"),
            ("struct A(Vec<::std::sync::Mutex<u8>>);", "Mutex"),
            ("fn a() { core::sync::atomic::AtomicU64::new(0); }", "atomic::AtomicU64"),
            ("fn a() { std::thread::sleep(d); }", "thread::yield_now"),
        ] {
            assert_eq!(advice(source), Some(format!("checked_sync::{instead}")), "{source}");
        }
    }

    #[test]
    fn harmless_mentions_are_allowed() {
        for source in [
            "use std::sync::{Arc, PoisonError, atomic::Ordering::SeqCst};",
            "use checked_sync::Mutex; // not std::sync::Mutex",
            "#[cfg(test)] mod tests { use std::sync::Mutex; }",
        ] {
            assert_eq!(advice(source), None, "{source}");
        }
    }
}
