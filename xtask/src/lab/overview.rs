//! The list of labs, and the brief of one.

use anyhow::Result;

use super::Lab;
use super::attempt::Attempt;
use crate::repo::Repo;
use crate::ui;

pub fn list(repo: &Repo) -> Result<()> {
    for lab in Lab::all(repo)? {
        let attempts = Attempt::all(repo, &lab)?;
        let open = attempts.iter().rfind(|attempt| attempt.is_open());
        let progress = match (open, attempts.iter().rfind(|attempt| attempt.has_passed())) {
            (Some(open), _) => ui::waiting(format!("open, {} min so far", open.minutes(&lab))),
            (None, Some(passed)) => ui::good(format!("passed in {} min", passed.minutes(&lab))),
            (None, None) => "new".into(),
        };
        ui::say(format!("{:16} {:30} {:3} min  {progress}", lab.name, lab.title, lab.minutes));
    }
    ui::say("\nStart or resume one with `cargo xtask lab NAME`.");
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
