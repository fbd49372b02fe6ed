//! One try at a lab: a folder under `labs/attempts/`, and its journal.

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
/// For this long after its last run, a passed attempt that is edited is graded again.
const POLISHING: SignedDuration = SignedDuration::from_hours(12);

#[derive(Debug)]
pub struct Attempt {
    pub name: String,
    pub folder: PathBuf,
    pub journal: Journal,
}

impl Attempt {
    /// Oldest first.
    pub fn all(repo: &Repo, lab: &Lab) -> Result<Vec<Self>> {
        let names = repo::names_in(&repo.path(FOLDER))?.into_iter();
        let ours = names.filter(|name| is_attempt_of(name, &lab.name));
        let ours = ours.filter(|name| repo.path(FOLDER).join(name).is_dir());
        let mut attempts = ours.map(|name| Self::at(repo, name)).collect::<Result<Vec<_>>>()?;
        // Names are in local time, and go only to the minute.
        attempts.sort_by_key(|attempt| attempt.journal.entries.first().map(|entry| entry.at));
        Ok(attempts)
    }

    /// The attempt that the learner is working on: the one whose folder they are in, the newest if
    /// they are still polishing it, or else the newest that is open.
    pub fn current(repo: &Repo, lab: &Lab) -> Result<Option<Self>> {
        let (mut attempts, here) = (Self::all(repo, lab)?, std::env::current_dir()?);
        let is_here = |attempt: &Self| here.iter().any(|part| part == attempt.name.as_str());
        if let Some(place) = attempts.iter().position(is_here) {
            return Ok(Some(attempts.swap_remove(place)));
        }
        if attempts.last().map(|newest| newest.is_being_polished(lab)).transpose()? == Some(true) {
            return Ok(attempts.pop());
        }
        Ok(attempts.into_iter().rfind(Self::is_open))
    }

    /// The current attempt, or else the last that ended.
    pub fn latest(repo: &Repo, lab: &Lab) -> Result<Option<Self>> {
        Ok(Self::current(repo, lab)?.or(Self::all(repo, lab)?.pop()))
    }

    /// The random letters keep two machines, or two restarts in a minute, from sharing a name.
    pub fn create(repo: &Repo, lab: &Lab) -> Result<Self> {
        let letters: String = (0..5).map(|_| fastrand::lowercase()).collect();
        let name =
            format!("{}-{}-{letters}", lab.name, ZonedDateTime::now().strftime("%Y%m%d-%H%M"));
        fs::create_dir_all(repo.path(FOLDER))?;
        fs::create_dir(repo.path(FOLDER).join(&name))?;
        let attempt = Self::at(repo, name)?;
        scaffold::refresh(repo, lab, &attempt.folder)?;
        Ok(attempt)
    }

    fn at(repo: &Repo, name: String) -> Result<Self> {
        let folder = repo.path(FOLDER).join(&name);
        Ok(Self { journal: Journal::read(folder.join("journal.jsonl"))?, name, folder })
    }

    pub fn is_open(&self) -> bool {
        !self.journal.events().any(Event::ends_the_attempt)
    }

    pub fn state(&self) -> &'static str {
        match self.journal.events().find(|event| event.ends_the_attempt()) {
            Some(event) if event.is_pass() => "passed",
            Some(_) => "given up",
            None if self.journal.events().next_back() == Some(&Event::Paused) => "paused",
            None => "open",
        }
    }

    fn is_being_polished(&self, lab: &Lab) -> Result<bool> {
        let recent = |entry: &Entry| Timestamp::now().duration_since(entry.at) < POLISHING;
        let source = self.source(lab)?;
        Ok(!self.journal.has(&Event::Replaced)
            && self.journal.entries.last().is_some_and(recent)
            && self.journal.passed_source().is_some_and(|passed| passed != source))
    }

    /// A fingerprint of the learner's code.
    pub fn source(&self, lab: &Lab) -> Result<String> {
        grade::fingerprint(lab, &self.folder)
    }

    pub fn record(&mut self, lab: &Lab, event: Event) -> Result<()> {
        let files = grade::learners_files(lab, &self.folder)?;
        let saves = files.iter().filter_map(|file| file.metadata().ok()?.modified().ok());
        let saved = saves.max().and_then(|time| Timestamp::try_from(time).ok());
        self.journal.add(Entry { at: Timestamp::now(), saved, event })
    }

    /// The time worked, up to the attempt's end.
    pub fn minutes(&self, lab: &Lab) -> Minutes {
        timer::worked(&self.journal.entries, lab.minutes, Event::ends_the_attempt)
    }
}

/// The date is what tells an attempt of `sliding` from one of `sliding-log`.
pub fn is_attempt_of(name: &str, lab: &str) -> bool {
    let rest = name.strip_prefix(lab).and_then(|rest| rest.strip_prefix('-'));
    let date = rest.and_then(|rest| rest.get(..8));
    date.is_some_and(|date| date.bytes().all(|byte| byte.is_ascii_digit()))
}
