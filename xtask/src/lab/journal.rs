//! What happened in an attempt: one line of JSON an event, only ever added to.
//!
//! Nothing is rewritten, so a kill cannot lose history, and git merges two machines' lines.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::grade::{Stage, Status};
use crate::{repo, ui};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    /// The timer starts here, after the first build.
    Started,
    /// The specs ran on source with this fingerprint.
    Ran {
        source: String,
        stop: Option<Stop>,
    },
    Hint {
        topic: String,
    },
    SolutionViewed,
    /// `--restart` opened another attempt.
    Replaced,
    GaveUp,
    Paused,
    Note {
        text: String,
    },
    /// Its row is in the practice log. If the learner deletes the row, it stays deleted.
    Logged,
    /// The lab had these specs, besides those of earlier such events.
    Specs {
        names: Vec<String>,
    },
}

impl Event {
    pub fn is_pass(&self) -> bool {
        matches!(self, Self::Ran { stop: None, .. })
    }

    /// An interview would have ended here: right, but not yet shared or scaled.
    pub fn is_interview_pass(&self) -> bool {
        matches!(self, Self::Ran { stop, .. } if stop.as_ref().is_none_or(|stop| stop.stage > Stage::Model))
    }

    pub fn ends_the_attempt(&self) -> bool {
        self.is_pass() || matches!(self, Self::GaveUp | Self::Replaced)
    }

    pub fn source(&self) -> Option<&str> {
        let Self::Ran { source, .. } = self else { return None };
        Some(source)
    }
}

/// Where a run that did not pass got to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    pub stage: Stage,
    pub status: Status,
    pub spec: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub at: Timestamp,
    /// When the learner last saved, which is a sign of life between two events.
    pub saved: Option<Timestamp>,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Debug)]
pub struct Journal {
    file: PathBuf,
    pub entries: Vec<Entry>,
}

impl Journal {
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

    pub fn add(&mut self, entry: Entry) -> Result<()> {
        // A kill or an editor may have left the last line without its end.
        let open_line = fs_err::read(&self.file).is_ok_and(|text| !text.ends_with(b"\n"));
        let line =
            format!("{}{}\n", if open_line { "\n" } else { "" }, serde_json::to_string(&entry)?);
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
