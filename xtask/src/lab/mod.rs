//! `cargo xtask lab`: the learner's command.

mod attempt;
mod help;
mod journal;
mod manifest;
mod overview;
pub mod scaffold;
mod session;

use anyhow::Result;

pub use self::manifest::Lab;
use self::session::Session;
use crate::repo::Repo;
use crate::{Outcome, ui};

#[derive(clap::Args)]
pub struct Options {
    /// The lab to start or resume. Without it, the labs are listed
    name: Option<String>,
    /// Run the specs again at every save, until they pass
    #[arg(long, requires = "name", conflicts_with_all = ["hint", "solution"])]
    watch: bool,
    /// Show the next hint for whatever is failing
    #[arg(long, requires = "name")]
    hint: bool,
    /// Show the reference, as a diff against your code
    #[arg(long, requires = "name", conflicts_with_all = ["hint", "restart"])]
    solution: bool,
    /// Open a new attempt. The old one is kept
    #[arg(long, requires = "name")]
    restart: bool,
    /// Print the result as one JSON object, and all else on standard error
    #[arg(long, requires = "name")]
    json: bool,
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
    mention_deleted_cores(repo, &lab);
    let mut session = Session::open(repo, &lab, options)?;
    if options.solution {
        session.show_solution()
    } else if options.hint {
        session.show_hint()
    } else if options.watch {
        session.watch()
    } else {
        session.run_once()
    }
}

/// "The crate with its core deleted" tempts people to delete it themselves.
fn mention_deleted_cores(repo: &Repo, lab: &Lab) {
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
