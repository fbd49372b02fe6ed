//! Finds what the learner's source names, such as a std lock or a float.
//!
//! Some of these stop the model checkers from working. Others are the likely cause of a failure that
//! would be hard to understand from its symptoms.

use std::path::Path;

use anyhow::Result;
use syn::visit::{self, Visit};
use syn::{Ident, ItemMod, ItemUse, UseTree};

use super::source::learners_files;
use crate::lab::Lab;
use crate::repo;

/// What `std::sync` has that is the same under a checker, or that threads seldom wait on.
const ALLOWED_FROM_STD: [&str; 8] = [
    "Arc",
    "Weak",
    "PoisonError",
    "LockResult",
    "TryLockError",
    "TryLockResult",
    "LazyLock",
    "OnceLock",
];

/// One place where the source names a type or a function.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Usage {
    /// The name as it is written, such as `std::sync::Mutex`.
    pub path: String,
    /// The file, relative to the attempt, and the line.
    pub location: String,
}

impl Usage {
    /// Whether this is one of std's locks or atomics. Under a model checker, such a lock would either
    /// hide a race or block the checker's one real thread for ever.
    pub fn is_std_sync(&self) -> bool {
        match self.segments()[..] {
            ["std" | "core", "sync", "atomic", "Ordering", ..] => false,
            ["std" | "core", "sync", name, ..] => !ALLOWED_FROM_STD.contains(&name),
            ["std" | "core", "sync" | "*"] | ["std", "thread", "park"] => true,
            _ => false,
        }
    }

    /// Whether this is what a loop calls between its tries, when it waits by spinning.
    pub fn is_spinning(&self) -> bool {
        matches!(self.segments()[..], [.., "yield_now" | "spin_loop" | "sleep"])
    }

    pub fn is_from_std(&self) -> bool {
        matches!(self.segments()[..], ["std" | "core", ..])
    }

    pub fn is_float(&self) -> bool {
        self.segments().iter().any(|name| name.ends_with("f64") || name.ends_with("f32"))
    }

    pub fn is_rc(&self) -> bool {
        self.segments().contains(&"Rc")
    }

    /// What to import in place of one of std's locks or atomics.
    pub fn replacement(&self) -> String {
        match self.segments()[..] {
            [_, "sync", "atomic", name, ..] => format!("checked_sync::atomic::{name}"),
            [_, "thread", ..] | [_, "sync", "Barrier", ..] => "checked_sync::Condvar".into(),
            [_, "sync", name, ..] if !["*", "self", "Once"].contains(&name) => {
                format!("checked_sync::{name}")
            }
            _ => "checked_sync::Mutex".into(),
        }
    }

    fn segments(&self) -> Vec<&str> {
        self.path.split("::").collect()
    }
}

/// Every usage in the learner's files, in order, except those in their own unit tests.
pub fn all(lab: &Lab, attempt: &Path) -> Result<Vec<Usage>> {
    let mut usages = Vec::new();
    for file in learners_files(lab, attempt)? {
        // A file that cannot be read or parsed is left for the compiler to report.
        let source = repo::read_text(&file).unwrap_or_default();
        usages.extend(in_source(&source, &repo::relative(&file, attempt)));
    }
    Ok(usages)
}

fn in_source(source: &str, file: &str) -> Vec<Usage> {
    let mut collector = Collector { file, usages: Vec::new() };
    if let Ok(syntax) = syn::parse_file(source) {
        collector.visit_file(&syntax);
    }
    collector.usages
}

struct Collector<'a> {
    file: &'a str,
    usages: Vec<Usage>,
}

impl Collector<'_> {
    fn add(&mut self, segments: &[&Ident], suffix: &str) {
        let Some(last) = segments.last() else { return };
        let names: Vec<_> = segments.iter().map(ToString::to_string).collect();
        let location = format!("{}:{}", self.file, last.span().start().line);
        self.usages.push(Usage { path: names.join("::") + suffix, location });
    }

    /// Adds each name that a `use` brings in, with its whole path.
    fn add_imports(&mut self, prefix: &[&Ident], tree: &UseTree) {
        match tree {
            UseTree::Path(path) => self.add_imports(&[prefix, &[&path.ident]].concat(), &path.tree),
            UseTree::Name(name) => self.add(&[prefix, &[&name.ident]].concat(), ""),
            UseTree::Rename(name) => self.add(&[prefix, &[&name.ident]].concat(), ""),
            UseTree::Glob(_) => self.add(prefix, "::*"),
            UseTree::Group(group) => {
                group.items.iter().for_each(|tree| self.add_imports(prefix, tree));
            }
        }
    }
}

impl Visit<'_> for Collector<'_> {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_imports(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add(&Vec::from_iter(path.segments.iter().map(|part| &part.ident)), "");
        visit::visit_path(self, path);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        self.add(&[&call.method], "");
        visit::visit_expr_method_call(self, call);
    }

    fn visit_item_mod(&mut self, module: &ItemMod) {
        if !module.attrs.iter().any(is_for_tests) {
            visit::visit_item_mod(self, module);
        }
    }

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        if !function.attrs.iter().any(is_for_tests) {
            visit::visit_item_fn(self, function);
        }
    }
}

/// Whether `attribute` is `#[test]` or `#[cfg(test)]`.
fn is_for_tests(attribute: &syn::Attribute) -> bool {
    let is_cfg_test = attribute.path().is_ident("cfg")
        && attribute.parse_args::<Ident>().is_ok_and(|name| name == "test");
    is_cfg_test || attribute.path().is_ident("test")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first(source: &str, wanted: fn(&Usage) -> bool) -> Option<Usage> {
        in_source(source, "src/a.rs").into_iter().find(wanted)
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
            ("fn a() { std::thread::park(); }", "Condvar"),
        ] {
            let replacement = first(source, Usage::is_std_sync).map(|usage| usage.replacement());
            assert_eq!(replacement, Some(format!("checked_sync::{instead}")), "{source}");
        }
    }

    #[test]
    fn harmless_mentions_are_allowed() {
        for source in [
            "use std::sync::{Arc, OnceLock, PoisonError, atomic::Ordering::SeqCst};",
            "use checked_sync::Mutex; // not std::sync::Mutex",
            "#[cfg(test)] mod tests { use std::sync::Mutex; }",
            "#[test] fn mine() { std::sync::Mutex::new(0); }",
        ] {
            assert_eq!(first(source, Usage::is_std_sync), None, "{source}");
        }
    }

    #[test]
    fn floats_are_found_in_types_casts_and_methods() {
        for source in ["struct A(\nf64);", "fn a() {\n1 as f32; }", "fn a() {\nb.as_secs_f64(); }"]
        {
            let location = first(source, Usage::is_float).map(|usage| usage.location);
            assert_eq!(location.as_deref(), Some("src/a.rs:2"), "{source}");
        }
        assert_eq!(first("/// Not an f64.\nstruct A(u64);", Usage::is_float), None);
    }
}
