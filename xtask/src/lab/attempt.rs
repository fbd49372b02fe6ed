//! An attempt is one try at a lab. It is a folder under `labs/attempts/` that holds the learner's
//! code and a journal of what happened.

use std::path::PathBuf;

use anyhow::Result;
use fs_err as fs;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::journal::{Entry, Event, Journal};
use super::{Lab, scaffold, timer};
use crate::grade;
use crate::practice::Minutes;
use crate::repo::{self, Repo};

const FOLDER: &str = "labs/attempts";
/// If a passed attempt is edited and run within this time of its last event, it is graded again.
/// After that, running the lab starts a new attempt.
const REGRADE_WINDOW: SignedDuration = SignedDuration::from_hours(12);

#[derive(Debug)]
pub struct Attempt {
    /// The folder's name: the lab, the date, the time and five random letters.
    pub name: String,
    pub folder: PathBuf,
    pub journal: Journal,
}

impl Attempt {
    /// Every attempt at `lab`, oldest first.
    pub fn all(repo: &Repo, lab: &Lab) -> Result<Vec<Self>> {
        let mut attempts = Vec::new();
        for name in repo::names_in(&repo.path(FOLDER))? {
            if is_attempt_of(&name, &lab.name) && repo.path(FOLDER).join(&name).is_dir() {
                attempts.push(Self::load(repo, name)?);
            }
        }
        // The time in a name is local and has no seconds, so the journal gives the order.
        attempts.sort_by_key(|attempt| attempt.journal.entries.first().map(|entry| entry.at));
        Ok(attempts)
    }

    /// The attempt that the learner is working on. In order of preference, it is the one whose
    /// folder the command runs in, the newest if it passed recently and has been edited since, or
    /// the newest that is open.
    pub fn current(repo: &Repo, lab: &Lab) -> Result<Option<Self>> {
        let mut attempts = Self::all(repo, lab)?;
        let working_dir = std::env::current_dir()?;
        let holds_working_dir =
            |attempt: &Self| working_dir.iter().any(|part| part == attempt.name.as_str());
        if let Some(index) = attempts.iter().position(holds_working_dir) {
            return Ok(Some(attempts.swap_remove(index)));
        }
        if let Some(newest) = attempts.last()
            && newest.was_edited_after_passing(lab)?
        {
            return Ok(attempts.pop());
        }
        Ok(attempts.into_iter().rfind(Self::is_open))
    }

    /// The current attempt, or the newest one if none is current.
    pub fn latest(repo: &Repo, lab: &Lab) -> Result<Option<Self>> {
        Ok(Self::current(repo, lab)?.or(Self::all(repo, lab)?.pop()))
    }

    /// Creates a new attempt with the lab's starter code. The random letters in its name keep it
    /// apart from one made in the same minute, by a restart or on another machine.
    pub fn create(repo: &Repo, lab: &Lab) -> Result<Self> {
        let letters: String = (0..5).map(|_| fastrand::lowercase()).collect();
        let name =
            format!("{}-{}-{letters}", lab.name, ZonedDateTime::now().strftime("%Y%m%d-%H%M"));
        fs::create_dir_all(repo.path(FOLDER))?;
        fs::create_dir(repo.path(FOLDER).join(&name))?;
        let attempt = Self::load(repo, name)?;
        scaffold::refresh(repo, lab, &attempt.folder)?;
        Ok(attempt)
    }

    fn load(repo: &Repo, name: String) -> Result<Self> {
        let folder = repo.path(FOLDER).join(&name);
        Ok(Self { journal: Journal::read(folder.join("journal.jsonl"))?, name, folder })
    }

    /// Whether the attempt has not yet been passed, given up or replaced.
    pub fn is_open(&self) -> bool {
        !self.journal.events().any(Event::ends_the_attempt)
    }

    /// The attempt's state, in the words that the learner is shown.
    pub fn state(&self) -> &'static str {
        match self.journal.events().find(|event| event.ends_the_attempt()) {
            Some(event) if event.is_pass() => "passed",
            Some(_) => "given up",
            None if self.journal.events().next_back() == Some(&Event::Paused) => "paused",
            None => "open",
        }
    }

    /// Whether the code has changed since it last passed, and the attempt is recent enough to be
    /// graded again.
    fn was_edited_after_passing(&self, lab: &Lab) -> Result<bool> {
        let recent = |entry: &Entry| Timestamp::now().duration_since(entry.at) < REGRADE_WINDOW;
        let source = self.source(lab)?;
        Ok(!self.journal.has(&Event::Replaced)
            && self.journal.entries.last().is_some_and(recent)
            && self.journal.passed_source().is_some_and(|passed| passed != source))
    }

    /// A fingerprint of the learner's code.
    pub fn source(&self, lab: &Lab) -> Result<String> {
        grade::fingerprint(lab, &self.folder)
    }

    /// Appends `event` to the journal, with the time now and the time of the learner's last save.
    pub fn record(&mut self, lab: &Lab, event: Event) -> Result<()> {
        let files = grade::learners_files(lab, &self.folder)?;
        let saves = files.iter().filter_map(|file| file.metadata().ok()?.modified().ok());
        let saved = saves.max().and_then(|time| Timestamp::try_from(time).ok());
        self.journal.add(Entry { at: Timestamp::now(), saved, event })
    }

    /// The time worked on the attempt, until it ended or until its latest event.
    pub fn minutes(&self, lab: &Lab) -> Minutes {
        timer::time_worked(&self.journal.entries, lab.minutes, Event::ends_the_attempt)
    }
}

/// Whether `name` is the name of an attempt at `lab`. A date must follow the lab's name, so that an
/// attempt at `sliding-log` is not taken for one at `sliding`.
pub fn is_attempt_of(name: &str, lab: &str) -> bool {
    let rest = name.strip_prefix(lab).and_then(|rest| rest.strip_prefix('-'));
    let date = rest.and_then(|rest| rest.get(..8));
    date.is_some_and(|date| date.bytes().all(|byte| byte.is_ascii_digit()))
}
