//! The specs that a lab expects to run, read from their source in the repository.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use syn::{Attribute, Expr, ExprLit, Item, ItemFn, Lit};

use super::stage::Stage;
use crate::cargo::Backend;
use crate::repo;

/// Each module that can hold specs, in the order in which they run.
///
/// The model checkers run before real threads do. Real threads hit a race only now and then, so
/// they would blame a different spec each time. `deep` comes last, because code that is too slow
/// would only time out on its large inputs.
const MODULES: [(&str, Stage, Kind); 10] = [
    ("basics", Stage::Basics, Kind::Answers),
    ("edges", Stage::Edges, Kind::Answers),
    ("model", Stage::Model, Kind::Answers),
    ("shared", Stage::Threads, Kind::Answers),
    ("races", Stage::Threads, Kind::Race),
    ("linearizability", Stage::Threads, Kind::Linearizability),
    ("threads", Stage::Threads, Kind::Answers),
    ("costs", Stage::Scale, Kind::Cost),
    ("scale", Stage::Scale, Kind::Growth),
    ("deep", Stage::Scale, Kind::Answers),
];

/// What a spec checks, which decides how it is built and how its failure is explained.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// That calls give the right answers.
    Answers,
    /// That an invariant holds however threads interleave.
    Race,
    /// That the answers of threads are those of the model, for some order of their calls.
    Linearizability,
    /// That a call's count of steps does not grow when it should not.
    Cost,
    /// That time on a stopwatch, or memory, does not grow when it should not.
    Growth,
}

impl Kind {
    /// The builds that such a spec runs on, in order.
    pub fn backends(self) -> &'static [Backend] {
        match self {
            Self::Answers | Self::Growth => &[Backend::Std],
            // loom goes first, because it is exhaustive and its failures have the fewest calls.
            Self::Race => &[Backend::Loom, Backend::Shuttle, Backend::Std],
            Self::Linearizability => &[Backend::Shuttle],
            Self::Cost => &[Backend::Counted],
        }
    }

    /// Whether such a spec tries many orders of several threads.
    pub fn interleaves_threads(self) -> bool {
        matches!(self, Self::Race | Self::Linearizability)
    }
}

/// One `#[test]` function of a lab.
#[derive(Debug, Clone)]
pub struct Spec {
    /// Its name in the test program, such as `basics::get_refreshes_its_key`.
    pub name: String,
    /// Its doc comment, which states the behaviour that it checks.
    pub behaviour: String,
    /// Its file and line, relative to the folder of the specs.
    pub location: String,
    pub stage: Stage,
    pub kind: Kind,
}

impl Spec {
    /// The module that it is in, such as `basics`.
    pub fn module(&self) -> &str {
        self.name.split("::").next().unwrap_or_default()
    }
}

/// A `mod` line in a test program's `main.rs`.
pub struct Module {
    pub name: String,
    /// The value of its `#[path]` attribute, if it has one.
    pub path: Option<String>,
}

/// Reads the specs of the test program in `folder`, in the order in which they run.
pub fn read_specs(folder: &Path) -> Result<Vec<Spec>> {
    let declared = modules(folder)?;
    let mut specs = Vec::new();
    for (name, stage, kind) in MODULES {
        let module = declared.iter().find(|module| module.name == name);
        let path = module.and_then(|module| module.path.clone());
        let file = folder.join(path.unwrap_or_else(|| format!("{name}.rs")));
        // A file that no `mod` line brings in still counts, so that leaving it out is a failure.
        if module.is_some() || file.exists() {
            specs.extend(specs_in(&file, name, stage, kind)?);
        }
    }
    Ok(specs)
}

fn specs_in(file: &Path, module: &str, stage: Stage, kind: Kind) -> Result<Vec<Spec>> {
    let spec = |function: &ItemFn| {
        let docs = function.attrs.iter().filter_map(|attribute| value_of("doc", attribute));
        Spec {
            name: format!("{module}::{}", function.sig.ident),
            behaviour: docs.collect::<Vec<_>>().join(" "),
            location: format!("{module}.rs:{}", function.sig.ident.span().start().line),
            stage,
            kind,
        }
    };
    let specs: Vec<_> = parse(file)?.items.iter().filter_map(as_test).map(spec).collect();
    ensure!(!specs.is_empty(), "{} has no specs", file.display());
    Ok(specs)
}

/// Reads the modules that the test program in `folder` declares.
pub fn modules(folder: &Path) -> Result<Vec<Module>> {
    let declared = |item: &Item| {
        let Item::Mod(module) = item else { return None };
        let path = module.attrs.iter().find_map(|attribute| value_of("path", attribute));
        Some(Module { name: module.ident.to_string(), path })
    };
    Ok(parse(&folder.join("main.rs"))?.items.iter().filter_map(declared).collect())
}

fn parse(path: &Path) -> Result<syn::File> {
    let text = repo::read_text(path).context("a spec is missing. `git restore` brings it back")?;
    syn::parse_file(&text).with_context(|| format!("cannot parse {}", path.display()))
}

fn as_test(item: &Item) -> Option<&ItemFn> {
    let Item::Fn(function) = item else { return None };
    function.attrs.iter().any(|attribute| attribute.path().is_ident("test")).then_some(function)
}

/// The string in `#[name = "..."]`, if `attribute` is of that form.
fn value_of(name: &str, attribute: &Attribute) -> Option<String> {
    let meta = attribute.meta.require_name_value().ok().filter(|meta| meta.path.is_ident(name))?;
    let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = &meta.value else { return None };
    Some(text.value().trim().into())
}
