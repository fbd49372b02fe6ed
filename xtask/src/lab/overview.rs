//! The list of labs, and the brief of one.

use anyhow::Result;
use jiff::civil::Date;

use super::{Attempt, Lab, write_missing_rows};
use crate::practice::{Ending, Log, today};
use crate::repo::Repo;
use crate::ui;

/// In the order in which they should be taken up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Open,
    Due(Date),
    New,
    Resting(Date),
}

pub fn list(repo: &Repo) -> Result<()> {
    let labs = Lab::all(repo)?;
    write_missing_rows(repo, &labs)?;
    let (log, mut standings) = (Log::read(repo)?, Vec::new());
    for lab in &labs {
        let open = Attempt::all(repo, lab)?.into_iter().rfind(Attempt::is_open);
        let (standing, words) = match (open, log.due(lab)) {
            (Some(open), _) => (
                Standing::Open,
                ui::waiting(format!("{}, {} min so far", open.state(), open.minutes(lab))),
            ),
            (None, None) => (Standing::New, "new".into()),
            (None, Some(due)) if due <= today() => (Standing::Due(due), ui::bad("due")),
            (None, Some(due)) => (Standing::Resting(due), format!("again on {due}")),
        };
        let passes = log.of(&lab.name).iter().filter(|row| row.ending == Ending::Passed).count();
        let passes =
            if passes == 0 { String::new() } else { ui::good(format!("passed {passes}x; ")) };
        ui::say(format!("{:16} {:24} {:2} min  {passes}{words}", lab.name, lab.title, lab.minutes));
        standings.push((standing, lab));
    }
    if let Some((standing, lab)) = standings.iter().min_by_key(|(standing, _)| *standing) {
        let why = match standing {
            Standing::Open => "it is open",
            Standing::Due(_) => "it has been due longest",
            Standing::New => "it is the next new one",
            Standing::Resting(_) => "nothing is due, and it is the first that will be",
        };
        ui::say(format!("\nNext: `{}`, since {why}.", lab.command()));
    }
    Ok(())
}

pub fn brief(repo: &Repo, lab: &Lab, attempt: &Attempt) -> Result<()> {
    let folder = repo.show(&attempt.folder);
    ui::say(format!("\n{}\n\n{}\n", ui::strong(&lab.title), ui::wrap(lab.brief()?.trim())));
    ui::say(format!("  Budget  {} minutes, through the model stage", lab.minutes));
    for file in &lab.files {
        ui::say(format!("  Edit    {folder}/{}", file.path));
    }
    ui::say(format!("  Read    {folder}/{}/, from basics.rs on", lab.specs_in_attempt()));
    ui::say("  Editor  open the attempt's folder, and rust-analyzer sees a whole crate");
    Ok(())
}
