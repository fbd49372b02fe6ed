//! One command's work on one attempt.

use std::io::IsTerminal;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::attempt::Attempt;
use super::journal::{Event, Stop};
use super::{Lab, Options, help, overview, scaffold, write_missing_rows};
use crate::grade::{self, Verdict};
use crate::repo::Repo;
use crate::{Outcome, ui};

const WATCH_INTERVAL: Duration = Duration::from_millis(150);

pub struct Session<'a> {
    repo: &'a Repo,
    lab: &'a Lab,
    attempt: Attempt,
    json: bool,
}

impl<'a> Session<'a> {
    pub fn open(repo: &'a Repo, lab: &'a Lab, options: &Options) -> Result<Self> {
        let _only_us = repo.lock()?;
        // These ask about work that was done, and must not start the timer on a new attempt.
        let looks_back = options.solution || options.hint;
        let mut attempt =
            if looks_back { Attempt::latest(repo, lab)? } else { Attempt::current(repo, lab)? };
        if let Some(mut old) = attempt.take_if(|_| options.restart) {
            old.record(lab, Event::Replaced)?;
            ui::say(format!("Your earlier attempt stays in {}", repo.show(&old.folder)));
        }
        let attempt = attempt.map_or_else(|| Attempt::create(repo, lab), Ok)?;
        Ok(Self { repo, lab, attempt, json: options.json })
    }

    pub fn run_once(&mut self) -> Result<Outcome> {
        let starting = self.is_starting();
        let verdict = self.grade()?;
        if !verdict.passed() {
            ui::say(format!("Then run `{}` again, or add --watch or --hint.", self.lab.command()));
        }
        if starting {
            ui::say(ui::strong("\nThe timer starts now."));
        }
        Ok(Outcome::of(starting || verdict.passed()))
    }

    pub fn watch(&mut self) -> Result<Outcome> {
        loop {
            // Taken before the run, so that a save during it differs afterwards.
            let graded = self.attempt.source(self.lab)?;
            if self.grade()?.passed() {
                return Ok(Outcome::Success);
            }
            ui::say(ui::faint("\nWatching for a save. Ctrl-C stops."));
            while self.attempt.source(self.lab)? == graded {
                std::thread::sleep(WATCH_INTERVAL);
            }
            // An editor may save by removing the file and writing it anew.
            std::thread::sleep(WATCH_INTERVAL);
            if !self.json && std::io::stdout().is_terminal() {
                ui::say("\x1b[2J\x1b[H");
            }
        }
    }

    pub fn show_hint(&mut self) -> Result<Outcome> {
        match self.grade()?.failure {
            Some(failure) => help::hint(self.lab, &mut self.attempt, &failure)?,
            None => ui::say("\nNothing fails, so there is no hint to give."),
        }
        Ok(Outcome::Success)
    }

    pub fn show_solution(&mut self) -> Result<Outcome> {
        if self.json || self.is_starting() {
            self.grade()?;
        }
        help::solution(self.repo, self.lab, &self.attempt)?;
        self.attempt.record(self.lab, Event::SolutionViewed)?;
        Ok(Outcome::Success)
    }

    fn is_starting(&self) -> bool {
        !self.attempt.journal.has(&Event::Started)
    }

    /// Runs the specs, writes the run down and shows it.
    fn grade(&mut self) -> Result<Verdict> {
        let starting = self.is_starting();
        if starting {
            overview::brief(self.repo, self.lab, &self.attempt)?;
        }
        self.repo
            .lock()
            .and_then(|_only_us| scaffold::refresh(self.repo, self.lab, &self.attempt.folder))?;
        let verdict = grade::run(self.repo, self.lab, &self.attempt.folder)?;
        if starting {
            self.attempt.record(self.lab, Event::Started)?;
        }
        self.mention_new_specs()?;
        let stop = verdict.failure.as_ref().map(|failure| Stop {
            stage: failure.stage,
            status: failure.status(),
            spec: failure.spec.as_ref().map(|spec| spec.name.clone()),
        });
        self.attempt.record(self.lab, Event::Ran { source: verdict.source.clone(), stop })?;
        self.show(&verdict);
        write_missing_rows(self.repo, std::slice::from_ref(self.lab))?;
        Ok(verdict)
    }

    /// After a pull, the attempt is graded by the specs as they are now.
    fn mention_new_specs(&mut self) -> Result<()> {
        let lists = self.attempt.journal.events().filter_map(|event| match event {
            Event::Specs { names } => Some(names),
            _ => None,
        });
        let known: Vec<_> = lists.flatten().collect();
        let specs = grade::specs(self.repo, self.lab)?.into_iter();
        let names: Vec<_> =
            specs.map(|spec| spec.name).filter(|name| !known.contains(&name)).collect();
        if names.is_empty() {
            return Ok(());
        }
        if !known.is_empty() {
            ui::notice(format!("new specs since this attempt began: {}", names.join(", ")));
        }
        self.attempt.record(self.lab, Event::Specs { names })
    }

    fn show(&self, verdict: &Verdict) {
        let (lab, folder) = (self.lab, self.repo.show(&self.attempt.folder));
        let time = format!("{} of {} min", self.attempt.minutes(lab), lab.minutes);
        ui::say(format!(
            "\n{}  {}  {time}\n",
            ui::strong(&lab.title),
            ui::faint(&self.attempt.name)
        ));
        ui::say(grade::progress(verdict));
        match &verdict.failure {
            Some(failure) => ui::say(grade::explain(failure, lab, &folder)),
            None => help::after_a_pass(lab),
        }
        if self.json {
            anstream::println!("{}", self.to_json(verdict, &folder));
        }
    }

    fn to_json(&self, verdict: &Verdict, folder: &str) -> serde_json::Value {
        let files = self.lab.files.iter().map(|file| {
            json!({ "attempt": format!("{folder}/{}", file.path), "reference": file.reference })
        });
        let failure = verdict.failure.as_ref().map(|failure| {
            let text = grade::explain(failure, self.lab, folder);
            json!({
                "stage": failure.stage,
                "spec": failure.spec.as_ref().map(|spec| &spec.name),
                "text": anstream::adapter::strip_str(text.trim()).to_string(),
            })
        });
        json!({
            "lab": self.lab.name,
            "attempt": folder,
            "passed": verdict.passed(),
            "minutes": self.attempt.minutes(self.lab).count,
            "files": files.collect::<Vec<_>>(),
            "stages": verdict.stages,
            "failure": failure,
        })
    }
}
