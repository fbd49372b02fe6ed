//! The specs that a lab expects to run, read from their source in the repository.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use syn::{Attribute, Expr, ExprLit, Item, ItemFn, Lit};

use super::Stage;
use crate::repo;

#[derive(Debug, Clone)]
pub struct Spec {
    /// As the test program knows it, such as `basics::get_refreshes_its_key`.
    pub name: String,
    /// Its doc comment.
    pub behaviour: String,
    /// Its file and line, from the folder of the specs.
    pub location: String,
    /// Whether it is a scenario for the model checkers.
    pub is_race: bool,
}

/// A stage's specs are the tests in the file of its name. `races.rs` belongs to the threads stage.
pub fn of_stage(folder: &Path, stage: Stage) -> Result<Vec<Spec>> {
    // The checkers go first. Real threads find a race only at times, and then blame another spec.
    let mut specs = if stage == Stage::Threads { in_module(folder, "races")? } else { Vec::new() };
    specs.extend(in_module(folder, &stage.to_string())?);
    Ok(specs)
}

fn in_module(folder: &Path, module: &str) -> Result<Vec<Spec>> {
    let (own, modules) = (format!("{module}.rs"), modules(folder)?);
    let path = match modules.iter().find(|(name, _)| name == module) {
        Some((_, path)) => folder.join(path.as_ref().unwrap_or(&own)),
        // A file that no `mod` line brings in is still expected to run.
        None if folder.join(&own).exists() => folder.join(&own),
        None => return Ok(Vec::new()),
    };
    let file = parse(&path)?;
    let spec = |function: &ItemFn| Spec {
        name: format!("{module}::{}", function.sig.ident),
        behaviour: function.attrs.iter().filter_map(doc_line).collect::<Vec<_>>().join(" "),
        location: format!("{module}.rs:{}", function.sig.ident.span().start().line),
        is_race: module == "races",
    };
    let specs: Vec<_> = file.items.iter().filter_map(as_test).map(spec).collect();
    ensure!(!specs.is_empty(), "{} has no specs", path.display());
    Ok(specs)
}

fn parse(path: &Path) -> Result<syn::File> {
    let text = repo::read_text(path).context("a spec is missing. `git restore` brings it back")?;
    syn::parse_file(&text).with_context(|| format!("cannot parse {}", path.display()))
}

/// The modules that a test program's `main.rs` declares, each with its `#[path]` if it has one.
pub fn modules(folder: &Path) -> Result<Vec<(String, Option<String>)>> {
    let declared = |item: &Item| {
        let Item::Mod(module) = item else { return None };
        let path = module.attrs.iter().find_map(|attribute| text_of("path", attribute));
        Some((module.ident.to_string(), path))
    };
    Ok(parse(&folder.join("main.rs"))?.items.iter().filter_map(declared).collect())
}

fn as_test(item: &Item) -> Option<&ItemFn> {
    let Item::Fn(function) = item else { return None };
    function.attrs.iter().any(|attribute| attribute.path().is_ident("test")).then_some(function)
}

fn doc_line(attribute: &Attribute) -> Option<String> {
    text_of("doc", attribute)
}

fn text_of(name: &str, attribute: &Attribute) -> Option<String> {
    let meta = attribute.meta.require_name_value().ok().filter(|meta| meta.path.is_ident(name))?;
    let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = &meta.value else { return None };
    Some(text.value().trim().into())
}
