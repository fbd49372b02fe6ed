//! Hints, the reference as a diff, and the questions that follow a pass.

use anyhow::{Context, Result, ensure};
use similar::TextDiff;

use super::Lab;
use super::attempt::Attempt;
use super::journal::Event;
use crate::grade::{Failure, Problem};
use crate::repo::{self, Repo};
use crate::ui;

/// Shows the hints already given for this trouble, and one more.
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
    let event = Event::Hint { topic: topic.clone() };
    let seen = attempt.journal.events().filter(|other| **other == event).count();
    for (number, hint) in (1..).zip(hints).take(seen + 1) {
        let heading = ui::strong(format!("Hint {number} of {} for {topic}:", hints.len()));
        ui::say(format!("\n{heading}\n{}", ui::wrap(hint)));
    }
    if seen < hints.len() {
        return attempt.record(lab, event);
    }
    ui::say(format!("\nThat is every hint. `{} --solution` shows the reference.", lab.command()));
    Ok(())
}

/// The failing spec's own hints if it has any, and otherwise its stage's.
fn nearest_hints<'a>(lab: &'a Lab, failure: &Failure) -> (String, &'a [String]) {
    match failure.spec.as_ref().and_then(|spec| lab.spec_hints.get_key_value(&spec.name)) {
        Some((spec, hints)) => (spec.clone(), hints),
        None => {
            (failure.stage.to_string(), lab.hints.get(&failure.stage).map_or(&[], Vec::as_slice))
        }
    }
}

pub fn solution(repo: &Repo, lab: &Lab, attempt: &Attempt) -> Result<()> {
    for file in &lab.files {
        let path = attempt.folder.join(&file.path);
        let yours = if path.exists() { repo::read_text(&path)? } else { String::new() };
        let reference = repo::read_text(&repo.path(&file.reference)).with_context(|| {
            format!("`git restore {}` brings the reference back", file.reference)
        })?;
        if yours == reference {
            ui::say(format!("\n{} is the same as {}", file.path, file.reference));
            continue;
        }
        let diff = TextDiff::from_lines(&yours, &reference);
        let diff = diff.unified_diff().header(&repo.show(&path), &file.reference).to_string();
        ui::say(format!("\n{}", diff.lines().map(colour).collect::<Vec<_>>().join("\n")));
    }
    for shipped in lab.files.iter().filter_map(|file| file.shipped.as_ref()) {
        ui::say(ui::faint(format!("The tuned version that ships: {shipped}")));
    }
    Ok(())
}

fn colour(line: &str) -> String {
    match line.chars().next() {
        Some('+') => ui::good(line),
        Some('-') => ui::bad(line),
        Some('@') => ui::faint(line),
        _ => line.into(),
    }
}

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
