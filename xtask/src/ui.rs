//! Printing to the terminal. anstream drops the colours when the output is piped, or under `NO_COLOR`.

use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};

const WIDTH: usize = 96;

static STDOUT_IS_FOR_JSON: AtomicBool = AtomicBool::new(false);

/// Keeps standard output for JSON: from now on, [`say`] prints to standard error.
pub fn reserve_stdout() {
    STDOUT_IS_FOR_JSON.store(true, Ordering::Relaxed);
}

/// Prints a line for the user.
pub fn say(text: impl Display) {
    if STDOUT_IS_FOR_JSON.load(Ordering::Relaxed) {
        anstream::eprintln!("{text}");
    } else {
        anstream::println!("{text}");
    }
}

/// Prints a side note to standard error: something the user should know, but did not ask about.
pub fn notice(text: impl Display) {
    anstream::eprintln!("{}", wrap(&format!("{} {text}", waiting("note:"))));
}

/// Wraps text into lines. It never breaks a word, so that a path or a command can still be copied.
pub fn wrap(text: &str) -> String {
    let whole_words = textwrap::Options::new(WIDTH).break_words(false);
    textwrap::fill(text, whole_words.word_splitter(textwrap::WordSplitter::NoHyphenation))
}

pub fn indent(text: &str) -> String {
    textwrap::indent(text.trim_end(), "    ")
}

fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn good(text: impl Display) -> String {
    paint(AnsiColor::Green.on_default(), text)
}

pub fn bad(text: impl Display) -> String {
    paint(AnsiColor::Red.on_default(), text)
}

pub fn waiting(text: impl Display) -> String {
    paint(AnsiColor::Yellow.on_default(), text)
}

pub fn broken(text: impl Display) -> String {
    paint(AnsiColor::Magenta.on_default(), text)
}

pub fn strong(text: impl Display) -> String {
    paint(Style::new().bold(), text)
}

pub fn faint(text: impl Display) -> String {
    paint(Style::new().dimmed(), text)
}

/// Says whether a check passed, and how long it took.
pub fn summary_line(name: &str, passed: bool, time: Duration) -> String {
    let word = if passed { good("passed") } else { bad("FAILED") };
    format!("{word}  {name} ({} s)", time.as_secs())
}

/// Runs each check under its heading, and ends with how they all went.
pub fn checklist<'a>(
    checks: impl IntoIterator<Item = (&'a str, impl Fn() -> anyhow::Result<bool>)>,
) -> anyhow::Result<crate::Outcome> {
    let mut summary = Vec::new();
    let mut all_passed = true;
    for (name, check) in checks {
        say(strong(format!("\n== {name}")));
        let start = Instant::now();
        let passed = check()?;
        summary.push(summary_line(name, passed, start.elapsed()));
        all_passed &= passed;
    }
    say(format!("\n{}", summary.join("\n")));
    Ok(crate::Outcome::of(all_passed))
}
