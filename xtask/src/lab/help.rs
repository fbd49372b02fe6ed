//! Prints hints, the reference solution, and the questions that follow a pass.

use anyhow::{Context, Result, ensure};
use similar::{ChangeTag, TextDiff};

use super::Lab;
use super::attempt::Attempt;
use super::journal::Event;
use crate::grade::{Failure, Problem};
use crate::repo::{self, Repo};
use crate::ui;

/// Shows the next hint for `failure`. Once they have all been shown, it repeats them together.
pub fn hint(lab: &Lab, attempt: &mut Attempt, failure: &Failure) -> Result<()> {
    let (topic, hints) = match &failure.problem {
        Problem::DoesNotCompile(error) if error.is_about_borrowing() => {
            ("the borrow checker".into(), lab.borrow_hints.as_slice())
        }
        Problem::DoesNotCompile(_) => {
            ui::say(
                "\nrustc's message is the hint here. The lab's own come once the code compiles.",
            );
            return Ok(());
        }
        _ => nearest_hints(lab, failure),
    };
    let show = |index: usize| {
        let heading = ui::strong(format!("Hint {} of {} for {topic}:", index + 1, hints.len()));
        ui::say(format!("\n{heading}\n{}", ui::wrap(&hints[index])));
    };
    let event = Event::Hint { topic: topic.clone() };
    let seen = attempt.journal.events().filter(|other| **other == event).count();
    if seen < hints.len() {
        show(seen);
        return attempt.record(lab, event);
    }
    (0..hints.len()).for_each(show);
    ui::say(format!("\nThat is every hint. `{} --solution` shows the reference.", lab.command()));
    Ok(())
}

/// The hints for the failing spec, or else for its module, or else for its stage, with that name.
fn nearest_hints<'a>(lab: &'a Lab, failure: &Failure) -> (String, &'a [String]) {
    let names = failure.spec.iter().flat_map(|spec| [&spec.name, spec.module()]);
    match names.filter_map(|name| lab.spec_hints.get_key_value(name)).next() {
        Some((name, hints)) => (name.clone(), hints),
        None => {
            (failure.stage.to_string(), lab.hints.get(&failure.stage).map_or(&[], Vec::as_slice))
        }
    }
}

/// Shows the reference for each file that the learner writes.
pub fn solution(repo: &Repo, lab: &Lab, attempt: &Attempt) -> Result<()> {
    for file in &lab.files {
        let path = attempt.folder.join(&file.path);
        let yours = if path.exists() { repo::read_text(&path)? } else { String::new() };
        let reference = repo::read_text(&repo.path(&file.reference)).with_context(|| {
            format!("`git restore {}` brings the reference back", file.reference)
        })?;
        let diff = TextDiff::from_lines(&yours, &reference);
        let changed_lines =
            diff.iter_all_changes().filter(|line| line.tag() != ChangeTag::Equal).count();
        if changed_lines == 0 {
            ui::say(format!("\n{} is the same as {}", file.path, file.reference));
        } else if changed_lines > reference.lines().count() / 2 {
            // The diff of two unrelated designs is harder to read than either of them.
            ui::say(format!("\n{}\n\n{}", ui::strong(&file.reference), reference.trim_end()));
        } else {
            let diff = diff.unified_diff().header(&repo.show(&path), &file.reference).to_string();
            ui::say(format!("\n{}", diff.lines().map(colour).collect::<Vec<_>>().join("\n")));
        }
    }
    for shipped in lab.files.iter().filter_map(|file| file.shipped.as_ref()) {
        ui::say(ui::faint(format!("The tuned version that ships: {shipped}")));
    }
    Ok(())
}

/// Colours one line of a diff.
fn colour(line: &str) -> String {
    match line.chars().next() {
        Some('+') => ui::good(line),
        Some('-') => ui::bad(line),
        Some('@') => ui::faint(line),
        _ => line.into(),
    }
}

/// Prints the follow-up questions, and what the learner can do next.
pub fn after_a_pass(lab: &Lab) {
    ui::say(format!("\n{} An interviewer would go on to ask:\n", ui::good("Every stage passes.")));
    for (number, follow_up) in (1..).zip(&lab.follow_ups) {
        ui::say(ui::wrap(&format!("{number}. {}", follow_up.question)));
    }
    ui::say(format!("\nAnswer aloud. Then `{}` with:", lab.command()));
    ui::say("  --answers   reveals the answers, or one by its number");
    ui::say("  --solution  compares your code with the reference");
    ui::say("  --demo      charts an experiment on your code, and --race times it");
    ui::say(
        "  nothing     grades your code again if you change it, and otherwise starts a new attempt",
    );
}

/// Prints the answers to the follow-up questions, or `only` the one with that number.
pub fn answers(lab: &Lab, only: Option<usize>) -> Result<()> {
    let count = lab.follow_ups.len();
    ensure!(only.is_none_or(|only| (1..=count).contains(&only)), "the questions are 1 to {count}");
    for (number, follow_up) in
        (1..).zip(&lab.follow_ups).filter(|(number, _)| only.is_none_or(|it| it == *number))
    {
        let question = ui::strong(ui::wrap(&format!("{number}. {}", follow_up.question)));
        ui::say(format!("\n{question}\n{}", ui::wrap(&follow_up.answer)));
    }
    Ok(())
}
