//! An attempt's journal: an append-only file with one line of JSON for each event.
//!
//! No line is ever rewritten, so killing a command cannot lose history, and git can merge the lines
//! written on two machines. Learners keep their journals, so the serialized names must not change.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::grade::{Stage, Status};
use crate::{repo, ui};

/// Something that happened during an attempt.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    /// The timer started. This follows the first build, so that build does not count as work.
    Started,
    /// The specs ran.
    Ran {
        /// The fingerprint of the learner's code.
        source: String,
        /// Where the run failed, or `None` if every stage passed.
        stop: Option<Stop>,
    },
    /// The learner was shown a new hint about `topic`, such as a spec or a stage.
    Hint { topic: String },
    /// The learner looked at the reference solution.
    SolutionViewed,
    /// The learner used `--restart`, which ended this attempt and opened another.
    Replaced,
    /// The learner used `--give-up`.
    GaveUp,
    /// The learner stopped the timer until their next save or command.
    Paused,
    /// The learner added a note for the attempt's row in the practice log.
    Note { text: String },
    /// The attempt's row was written to the practice log. It is never written again, so a row that
    /// the learner deletes stays deleted.
    Logged,
    /// The lab has these specs, in addition to those named by earlier `Specs` events. This is how a
    /// spec that was added during the attempt is recognized as new.
    Specs { names: Vec<String> },
}

impl Event {
    /// Whether this is a run in which every stage passed.
    pub fn is_pass(&self) -> bool {
        matches!(self, Self::Ran { stop: None, .. })
    }

    /// Whether this is a run that passed the model stage, which is enough for an interview. The
    /// later stages, on threads and on scale, may still have failed.
    pub fn is_interview_pass(&self) -> bool {
        let Self::Ran { stop, .. } = self else { return false };
        stop.as_ref().is_none_or(|stop| stop.stage > Stage::Model)
    }

    pub fn ends_the_attempt(&self) -> bool {
        self.is_pass() || matches!(self, Self::GaveUp | Self::Replaced)
    }

    /// The fingerprint of the code that ran, if this event is a run.
    pub fn source(&self) -> Option<&str> {
        let Self::Ran { source, .. } = self else { return None };
        Some(source)
    }
}

/// The first failure of a run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    pub stage: Stage,
    pub status: Status,
    /// The spec that failed, or `None` if no one spec did, as when the code does not compile.
    pub spec: Option<String>,
}

/// One line of the journal.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    /// When the event happened.
    pub at: Timestamp,
    /// When the learner last saved a file. The timer takes a save between two events as evidence
    /// that the learner was working.
    pub saved: Option<Timestamp>,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Debug)]
pub struct Journal {
    file: PathBuf,
    /// The entries in order of time, which after a merge may not be their order in the file.
    pub entries: Vec<Entry>,
}

impl Journal {
    /// Reads a journal. A missing file is an empty journal, and a line that cannot be parsed is
    /// skipped with a warning.
    pub fn read(file: PathBuf) -> Result<Self> {
        let text = if file.exists() { repo::read_text(&file)? } else { String::new() };
        let mut entries: Vec<Entry> = Vec::new();
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            match serde_json::from_str(line) {
                Ok(entry) => entries.push(entry),
                Err(_) => {
                    ui::notice(format!("{}:{number} cannot be read; it is kept", file.display()));
                }
            }
        }
        entries.sort_by_key(|entry| entry.at);
        Ok(Self { file, entries })
    }

    /// Appends an entry to the file.
    pub fn add(&mut self, entry: Entry) -> Result<()> {
        let mut line = serde_json::to_string(&entry)? + "\n";
        // A killed command or an editor may have left the last line without its newline.
        if fs_err::read(&self.file).is_ok_and(|text| !text.ends_with(b"\n")) {
            line.insert(0, '\n');
        }
        let mut file = fs_err::OpenOptions::new().create(true).append(true).open(&self.file)?;
        file.write_all(line.as_bytes())?;
        self.entries.push(entry);
        Ok(())
    }

    pub fn events(&self) -> impl DoubleEndedIterator<Item = &Event> {
        self.entries.iter().map(|entry| &entry.event)
    }

    pub fn has(&self, event: &Event) -> bool {
        self.events().any(|other| other == event)
    }

    /// The fingerprint of the source that last passed.
    pub fn passed_source(&self) -> Option<&str> {
        self.events().rfind(|event| event.is_pass())?.source()
    }
}
