//! One row of the practice log, which describes one finished attempt at a lab.
//!
//! Learners also write rows by hand, so parsing accepts the common spellings of each value.

use anyhow::{Context, Result, bail, ensure};
use jiff::SignedDuration;
use jiff::civil::Date;

use super::table::Line;

/// The date formats in which the day cannot be mistaken for the month. `%B` is a month's full name,
/// and `%b` is its abbreviation.
const DATE_FORMATS: [&str; 8] = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y",
];

/// What people write in a cell that has no value.
const BLANKS: [&str; 4] = ["", "-", "–", "—"];

/// How an attempt ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Passed,
    GaveUp,
}

/// A working time in whole minutes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Minutes {
    pub count: i64,
    /// Whether the time is an estimate, because the learner took a break without pausing the timer.
    /// An estimate is written with a leading `~`.
    pub estimated: bool,
}

/// One finished attempt.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// The day on which the attempt ended.
    pub date: Date,
    pub lab: String,
    /// The name of the attempt's folder. A row added by hand may leave it empty.
    pub attempt: String,
    pub ending: Ending,
    /// The time until the model stage first passed, which is as far as an interview would go.
    pub interview: Option<Minutes>,
    /// The time until every stage passed.
    pub full: Option<Minutes>,
    /// The lab's time budget when the attempt was made.
    pub budget: Option<Minutes>,
    /// How many times the specs ran on changed code.
    pub runs: usize,
    /// How many hints the learner asked for.
    pub hints: usize,
    pub saw_solution: bool,
    /// The names of the specs that failed during the attempt.
    pub failed: Vec<String>,
    pub note: String,
}

impl std::fmt::Display for Minutes {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}{}", if self.estimated { "~" } else { "" }, self.count)
    }
}

impl Row {
    /// Parses a line of the table. Only the date and the lab are required, so that a problem solved
    /// elsewhere is quick to add by hand.
    pub fn parse(line: &Line) -> Result<Self> {
        ensure!(
            !line.has_too_many_cells(),
            "it has more cells than the header; write a | in text as \\|"
        );
        let cell = |column| Some(line.get(column)).filter(|text| !BLANKS.contains(&text.as_str()));
        let lowercase = |column| cell(column).unwrap_or_default().to_lowercase();
        let minutes =
            |column| cell(column).map(|text| parse_minutes(&text)).transpose().context(column);
        let count = |column| match cell(column) {
            Some(text) => text.parse().with_context(|| format!("{column}: {text:?}")),
            None => Ok(0),
        };
        Ok(Self {
            date: parse_date(&line.get("date"))?,
            lab: cell("lab").context("it names no lab")?.trim_matches(['`', '*']).to_lowercase(),
            attempt: line.get("attempt"),
            ending: parse_ending(&lowercase("result"))?,
            interview: minutes("interview")?,
            full: minutes("full")?,
            budget: minutes("budget")?,
            runs: count("runs")?,
            hints: count("hints")?,
            saw_solution: parse_saw_solution(&lowercase("solution"))?,
            failed: parse_spec_names(&line.get("failed")),
            note: line.get("note"),
        })
    }

    /// The text to write under `column`, before any Markdown escaping.
    pub fn cell(&self, column: &str) -> String {
        let time = |minutes: Option<Minutes>| {
            minutes.map(|minutes| minutes.to_string()).unwrap_or_default()
        };
        match column {
            "date" => self.date.to_string(),
            "lab" => self.lab.clone(),
            "attempt" => self.attempt.clone(),
            "result" => if self.ending == Ending::Passed { "passed" } else { "gave up" }.into(),
            "interview" => time(self.interview),
            "full" => time(self.full),
            "budget" => time(self.budget),
            "runs" => self.runs.to_string(),
            "hints" => self.hints.to_string(),
            "solution" => if self.saw_solution { "yes" } else { "no" }.into(),
            "failed" => self.failed.join(", "),
            "note" => self.note.clone(),
            // A column that the learner added is left empty.
            _ => String::new(),
        }
    }

    /// The time that counts against the budget.
    pub fn minutes(&self) -> Option<Minutes> {
        self.interview.or(self.full)
    }

    /// Whether the learner used a hint or looked at the solution.
    pub fn was_helped(&self) -> bool {
        self.hints > 0 || self.saw_solution
    }
}

fn parse_ending(text: &str) -> Result<Ending> {
    match text.replace('-', " ").as_str() {
        "" | "passed" | "pass" | "solved" | "done" => Ok(Ending::Passed),
        "gave up" | "given up" | "failed" | "fail" => Ok(Ending::GaveUp),
        other => bail!("the result is {other:?}, not `passed` or `gave up`"),
    }
}

fn parse_saw_solution(text: &str) -> Result<bool> {
    match text {
        "" | "no" | "n" | "false" => Ok(false),
        "yes" | "y" | "true" | "viewed" => Ok(true),
        other => bail!("solution is {other:?}, not `yes` or `no`"),
    }
}

/// Splits a list of spec names. An item of one byte is a placeholder such as `-`, and is dropped.
fn parse_spec_names(text: &str) -> Vec<String> {
    text.split([',', ';']).map(str::trim).filter(|name| name.len() > 1).map(String::from).collect()
}

/// Parses a date in any common format, and rejects an ambiguous one such as `01/02/2027`.
fn parse_date(text: &str) -> Result<Date> {
    let normalized = text.replace(',', " ").split_whitespace().collect::<Vec<_>>().join(" ");
    // `%Y` accepts any number of digits, so without the filter `05.01.27` would be in the year 5.
    let parse_as =
        |format: &str| Date::strptime(format, &normalized).ok().filter(|date| date.year() >= 1970);
    let day_first = parse_as("%d/%m/%Y");
    let month_first = parse_as("%m/%d/%Y");
    let ambiguous = day_first.zip(month_first).is_some_and(|(one, other)| one != other);
    ensure!(
        !ambiguous,
        "the date {text:?} could have its day or its month first; write it as 2027-01-31"
    );
    let unambiguous = DATE_FORMATS.into_iter().find_map(parse_as);
    let iso_8601 = normalized.parse().ok();
    unambiguous
        .or(day_first)
        .or(month_first)
        .or(iso_8601)
        .with_context(|| format!("{text:?} is not a date; write it as 2027-01-31"))
}

/// Parses a number of minutes, or a duration with units such as `1h 5m`.
fn parse_minutes(text: &str) -> Result<Minutes> {
    let normalized = text.trim_start_matches(['~', ' ']).replace(',', ".").to_lowercase();
    let as_number = normalized.parse::<f64>().ok();
    let as_duration =
        normalized.parse::<SignedDuration>().ok().map(|time| time.as_secs_f64() / 60.0);
    // A time with a colon could be hours and minutes, or minutes and seconds.
    let ambiguous = normalized.contains(':');
    let count = as_number
        .or(as_duration)
        .filter(|count| !ambiguous && (0.0..1e5).contains(count))
        .with_context(|| format!("{text:?} is not a number of minutes"))?;
    Ok(Minutes { count: count.round() as i64, estimated: text.starts_with('~') })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_read_in_any_spelling_that_has_one_meaning() {
        for text in [
            "2027-01-25",
            "2027/1/25",
            "25.01.2027",
            "25 January 2027",
            "jan 25, 2027",
            "25/01/2027",
            "1/25/2027",
            "2027-01-25 09:30",
        ] {
            assert_eq!(parse_date(text).ok(), Some(jiff::civil::date(2027, 1, 25)), "{text}");
        }
        for text in ["01/02/2027", "25.01.27", "2027-02-30", "Monday", ""] {
            assert!(parse_date(text).is_err(), "{text}");
        }
    }

    #[test]
    fn minutes_are_read_with_or_without_units() {
        for text in ["65", "~65", "64,6", "65 min", "65m", "1h 5m", "65 Minutes"] {
            assert_eq!(parse_minutes(text).ok().map(|minutes| minutes.count), Some(65), "{text}");
        }
        for text in ["1:05", "1:05:00", "-3", "NaN", "quick"] {
            assert!(parse_minutes(text).is_err(), "{text}");
        }
    }
}
