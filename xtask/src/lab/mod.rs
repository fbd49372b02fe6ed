//! `cargo xtask lab`: the learner's command.

mod attempt;
pub mod extras;
mod help;
mod journal;
mod logging;
mod manage;
mod manifest;
mod one_spec;
mod overview;
pub mod scaffold;
mod session;
mod timer;

use anyhow::Result;

pub use self::attempt::{Attempt, is_attempt_of};
pub use self::logging::write_missing_rows;
pub use self::manage::regrade;
pub use self::manifest::Lab;
use self::session::Session;
use crate::repo::Repo;
use crate::{Outcome, ui};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("action").requires("name"))]
pub struct Options {
    /// The lab to start or resume. Without it, the labs are listed, with what is due
    name: Option<String>,
    /// Run the specs again at every save, until they pass
    #[arg(long, group = "action")]
    watch: bool,
    /// Show the next hint for whatever is failing
    #[arg(long, group = "action")]
    hint: bool,
    /// Show the reference, as a diff against your code if the two are alike
    #[arg(long, group = "action", conflicts_with = "restart")]
    solution: bool,
    /// Run only this spec, such as `basics::worked_example`
    #[arg(long, requires = "name", value_name = "NAME", conflicts_with_all = ["action", "restart", "json"])]
    spec: Option<String>,
    /// Build the failing spec with symbols, and print how to run it alone and under a debugger
    #[arg(long, requires = "name", conflicts_with_all = ["action", "restart", "json"])]
    debug: bool,
    /// Show the answers to the follow-up questions, or to this one
    #[arg(long, group = "action", value_name = "NUMBER", conflicts_with_all = ["restart", "json"])]
    answers: Option<Option<usize>>,
    /// Run the lab's experiment: on your code if it passes, and otherwise on the reference
    #[arg(long, group = "action", conflicts_with_all = ["restart", "json"])]
    demo: bool,
    /// Time your code beside the reference
    #[arg(long, group = "action", conflicts_with_all = ["restart", "json"])]
    race: bool,
    /// Stop the timer until your next save or run
    #[arg(long, group = "action", conflicts_with_all = ["restart", "json"])]
    pause: bool,
    /// End the attempt without a pass, and log it. Your code is kept
    #[arg(long, group = "action", conflicts_with_all = ["restart", "json"])]
    give_up: bool,
    /// Open a new attempt. The old one is kept, and logged as given up
    #[arg(long, requires = "name")]
    restart: bool,
    /// Add a note to the attempt's row in the practice log
    #[arg(long, requires = "name", value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// Print the result as one JSON object, and all else on standard error
    #[arg(long, requires = "name")]
    json: bool,
}

impl Options {
    /// Whether anything is asked for that runs the specs.
    fn grades(&self) -> bool {
        self.note.is_none() || self.watch || self.hint || self.solution || self.restart || self.json
    }
}

pub fn run(repo: &Repo, options: &Options) -> Result<Outcome> {
    let Some(name) = &options.name else {
        overview::list(repo)?;
        return Ok(Outcome::Success);
    };
    if options.json {
        ui::reserve_stdout();
    }
    let lab = Lab::open(repo, name)?;
    mention_deleted_files(repo, &lab);
    if let Some(text) = &options.note {
        manage::note(repo, &lab, text)?;
    }
    match options {
        Options { pause: true, .. } => manage::pause(repo, &lab)?,
        Options { give_up: true, .. } => manage::give_up(repo, &lab)?,
        Options { demo: true, .. } => manage::demo(repo, &lab)?,
        Options { race: true, .. } => return manage::race(repo, &lab),
        Options { answers: Some(only), .. } => help::answers(&lab, *only)?,
        _ if options.debug || options.spec.is_some() => return one_spec::run(repo, &lab, options),
        _ if options.grades() => return work(Session::open(repo, &lab, options)?, options),
        _ => {}
    }
    Ok(Outcome::Success)
}

fn work(mut session: Session<'_>, options: &Options) -> Result<Outcome> {
    match options {
        Options { solution: true, .. } => session.show_solution(),
        Options { hint: true, .. } => session.show_hint(),
        Options { watch: true, .. } => session.watch(),
        _ => session.run_once(),
    }
}

/// Says how to restore a shipped file that is missing. A learner may delete one, in the belief that
/// this is how a lab starts.
fn mention_deleted_files(repo: &Repo, lab: &Lab) {
    for shipped in lab.files.iter().map(|file| file.shipped()) {
        if !repo.path(shipped).exists() {
            ui::notice(format!(
                "{shipped} is missing. A lab needs nothing deleted: you work on a copy under \
                 labs/attempts/, and can go on there. To have `cargo test` work again, run \
                 `git restore {shipped}` or unpack that file from the source archive."
            ));
        }
    }
}
