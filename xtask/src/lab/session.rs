//! The options of `cargo xtask lab` that grade an attempt, record the run and show the result.

use std::io::IsTerminal;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::attempt::Attempt;
use super::journal::{Event, Stop};
use super::{Lab, Options, help, manage, overview, write_missing_rows};
use crate::grade::{self, OwnTests, Status, Verdict};
use crate::repo::Repo;
use crate::{Outcome, ui};

/// How often `--watch` looks for a save.
const WATCH_INTERVAL: Duration = Duration::from_millis(150);

/// One command's work on one attempt.
pub struct Session<'a> {
    repo: &'a Repo,
    lab: &'a Lab,
    attempt: Attempt,
    json: bool,
}

impl<'a> Session<'a> {
    /// Finds the attempt that `options` are about, and creates one if there is none.
    pub fn open(repo: &'a Repo, lab: &'a Lab, options: &Options) -> Result<Self> {
        let _lock = repo.lock()?;
        // These options ask about earlier work, so they must not start a new attempt after a pass.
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
        let verdict = self.grade_and_show()?;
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
            // The fingerprint is taken before the run, so that a save during the run is noticed.
            let graded = self.attempt.source(self.lab)?;
            if self.grade_and_show()?.passed() {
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

    /// Shows a hint. The failure is shown too only if the learner has not seen this code's result.
    pub fn show_hint(&mut self) -> Result<Outcome> {
        let last_graded = self.attempt.journal.events().rev().find_map(Event::source);
        let was_seen = last_graded == Some(&self.attempt.source(self.lab)?) && !self.json;
        let verdict = if was_seen { self.grade()? } else { self.grade_and_show()? };
        match verdict.failure {
            Some(failure) => help::hint(self.lab, &mut self.attempt, &failure)?,
            None => ui::say("\nNothing fails, so there is no hint to give."),
        }
        Ok(Outcome::Success)
    }

    pub fn show_solution(&mut self) -> Result<Outcome> {
        if self.json || self.is_starting() {
            self.grade_and_show()?;
        }
        help::solution(self.repo, self.lab, &self.attempt)?;
        self.attempt.record(self.lab, Event::SolutionViewed)?;
        Ok(Outcome::Success)
    }

    fn is_starting(&self) -> bool {
        !self.attempt.journal.has(&Event::Started)
    }

    fn grade_and_show(&mut self) -> Result<Verdict> {
        let verdict = self.grade()?;
        self.show(&verdict)?;
        write_missing_rows(self.repo, std::slice::from_ref(self.lab))?;
        Ok(verdict)
    }

    /// Runs the specs, and records the run in the journal.
    fn grade(&mut self) -> Result<Verdict> {
        let starting = self.is_starting();
        if starting {
            overview::brief(self.repo, self.lab, &self.attempt)?;
        }
        manage::refresh(self.repo, self.lab, &self.attempt)?;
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
        Ok(verdict)
    }

    /// Names the specs that were added since the attempt began, as happens after a `git pull`.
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

    /// Prints the verdict, with the result of the learner's own tests.
    fn show(&self, verdict: &Verdict) -> Result<()> {
        let lab = self.lab;
        let folder = self.repo.show(&self.attempt.folder);
        let compiles = verdict.stages[0].status != Status::DoesNotCompile;
        let own_tests =
            if compiles { OwnTests::run(self.repo, lab, &self.attempt.folder)? } else { None };
        let time = format!("{} of {} min", self.attempt.minutes(lab), lab.minutes);
        ui::say(format!(
            "\n{}  {}  {time}\n",
            ui::strong(&lab.title),
            ui::faint(&self.attempt.name)
        ));
        ui::say(grade::progress(verdict));
        if let Some(own_tests) = &own_tests {
            ui::say(own_tests);
        }
        if let Some(usage) = &verdict.rc_before_threads {
            ui::say(format!("\n{}", grade::rc_warning(usage, &folder)));
        }
        match &verdict.failure {
            Some(failure) => ui::say(grade::explain(failure, lab, &folder)),
            None => help::after_a_pass(lab),
        }
        if self.json {
            anstream::println!("{}", self.to_json(verdict, own_tests, &folder));
        }
        Ok(())
    }

    fn to_json(
        &self,
        verdict: &Verdict,
        own_tests: Option<OwnTests>,
        folder: &str,
    ) -> serde_json::Value {
        let files = self.lab.files.iter().map(|file| {
            json!({ "attempt": format!("{folder}/{}", file.path), "reference": file.reference })
        });
        let failure = verdict.failure.as_ref().map(|failure| {
            let warning =
                verdict.rc_before_threads.as_ref().map(|rc| grade::rc_warning(rc, folder));
            let text = format!(
                "{}\n{}",
                warning.unwrap_or_default(),
                grade::explain(failure, self.lab, folder)
            );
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
            "own_tests": own_tests,
        })
    }
}
