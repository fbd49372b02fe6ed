//! `--spec` and `--debug`, which look closely at one spec. Neither is recorded in the journal.

use std::path::Path;

use anyhow::Result;

use super::manage::{refresh, require_latest_attempt};
use super::{Lab, Options};
use crate::cargo::Backend;
use crate::grade::{self, Failure, Grader, Problem, Spec};
use crate::repo::{self, Repo};
use crate::{Outcome, ui};

/// Runs the spec that `--spec` names, or else all of them, and explains the failure if there is one.
/// With `--debug`, it then builds that spec for a debugger.
pub fn run(repo: &Repo, lab: &Lab, options: &Options) -> Result<Outcome> {
    let attempt = require_latest_attempt(repo, lab)?;
    let folder = &attempt.folder;
    refresh(repo, lab, &attempt)?;
    let named = options.spec.as_deref().map(|name| find(repo, lab, name)).transpose()?;
    let failure = match &named {
        Some(spec) => Grader::new(repo, lab, folder)?.run_spec(spec)?,
        None => grade::run(repo, lab, folder)?.failure,
    };
    match (failure.as_deref(), &named) {
        (Some(failure), _) => ui::say(grade::explain(failure, lab, &repo.show(folder))),
        (None, Some(spec)) => ui::say(format!("{} {}", spec.name, ui::good("passes."))),
        (None, None) => ui::say("Nothing fails. Add `--spec NAME` to debug a spec that passes."),
    }
    if options.debug
        && let Some((spec, backend)) = to_debug(failure.as_deref(), named.as_ref())
    {
        let program = grade::build_with_symbols(repo, lab, folder, backend)?;
        print_commands(&program, spec);
    }
    Ok(Outcome::of(failure.is_none()))
}

/// The spec with this name. Its module may be left out if no other module has that name.
fn find(repo: &Repo, lab: &Lab, name: &str) -> Result<Spec> {
    let specs = grade::specs(repo, lab)?;
    let is_short_for = |spec: &&Spec| spec.name.ends_with(&format!("::{name}"));
    if let [only] = specs.iter().filter(is_short_for).collect::<Vec<_>>()[..] {
        return Ok(only.clone());
    }
    let names: Vec<_> = specs.iter().map(|spec| spec.name.clone()).collect();
    let name = repo::choose("spec", name, &names)?;
    Ok(specs.into_iter().find(|spec| spec.name == name).expect("it was chosen from these"))
}

/// The spec to debug and the build on which it fails. `None` if there is no spec that can run.
fn to_debug<'a>(
    failure: Option<&'a Failure>,
    named: Option<&'a Spec>,
) -> Option<(&'a Spec, Backend)> {
    match failure {
        Some(Failure { problem: Problem::DoesNotCompile(_), .. }) => None,
        Some(failure) => Some((failure.spec.as_ref()?, failure.backend)),
        None => named.and_then(|spec| Some((spec, *spec.kind.backends().last()?))),
    }
}

fn print_commands(program: &Path, spec: &Spec) {
    let program = format!("\"{}\"", program.display());
    let arguments = format!("--exact {} --include-ignored --nocapture", spec.name);
    ui::say(format!("\n{}", ui::strong("It is built with symbols. Build it again after an edit.")));
    ui::say(format!("  alone  GROUNDWORK_SEED=1 RUST_BACKTRACE=1 {program} {arguments}"));
    ui::say(format!("  gdb    GROUNDWORK_SEED=1 rust-gdb --args {program} {arguments}"));
    ui::say(format!("  lldb   GROUNDWORK_SEED=1 rust-lldb -- {program} {arguments}"));
    ui::say("In a debugger, set a breakpoint such as `b FILE.rs:LINE`, and then type `run`.");
}
