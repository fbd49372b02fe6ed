//! One finished attempt, as the log has it.

use anyhow::{Context, Result, bail, ensure};
use jiff::SignedDuration;
use jiff::civil::Date;

use super::table::Line;

/// Spellings that can mean only one day. `%B` reads a month's whole name, and `%b` its first letters.
const DATE_FORMATS: [&str; 8] = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Passed,
    GaveUp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Minutes {
    pub count: i64,
    /// A break that was not paused had to be left out.
    pub estimated: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    pub date: Date,
    pub lab: String,
    pub attempt: String,
    pub ending: Ending,
    /// To the first run that got through the model stage.
    pub interview: Option<Minutes>,
    pub full: Option<Minutes>,
    pub budget: Option<Minutes>,
    pub runs: usize,
    pub hints: usize,
    pub saw_solution: bool,
    pub failed: Vec<String>,
    pub note: String,
}

impl std::fmt::Display for Minutes {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}{}", if self.estimated { "~" } else { "" }, self.count)
    }
}

impl Row {
    /// Only the date and the lab are needed, so that a problem solved elsewhere is quick to add.
    pub fn parse(line: &Line) -> Result<Self> {
        ensure!(
            !line.has_too_many_cells(),
            "it has more cells than the header; write a | in text as \\|"
        );
        let cell = |column| {
            Some(line.get(column)).filter(|text| !["", "-", "–", "—"].contains(&text.as_str()))
        };
        let word = |column| cell(column).unwrap_or_default().to_lowercase();
        let time = |column| cell(column).map(|text| minutes(&text)).transpose().context(column);
        let count = |column| {
            cell(column)
                .map_or(Ok(0), |text| text.parse().with_context(|| format!("{column}: {text:?}")))
        };
        let failed = line.get("failed");
        Ok(Self {
            date: date(&line.get("date"))?,
            lab: cell("lab").context("it names no lab")?.trim_matches(['`', '*']).to_lowercase(),
            attempt: line.get("attempt"),
            ending: match word("result").replace('-', " ").as_str() {
                "" | "passed" | "pass" | "solved" | "done" => Ending::Passed,
                "gave up" | "given up" | "failed" | "fail" => Ending::GaveUp,
                other => bail!("the result is {other:?}, not `passed` or `gave up`"),
            },
            interview: time("interview")?,
            full: time("full")?,
            budget: time("budget")?,
            runs: count("runs")?,
            hints: count("hints")?,
            saw_solution: match word("solution").as_str() {
                "" | "no" | "n" | "false" => false,
                "yes" | "y" | "true" | "viewed" => true,
                other => bail!("solution is {other:?}, not `yes` or `no`"),
            },
            failed: failed
                .split([',', ';'])
                .map(|spec| spec.trim().into())
                .filter(|spec: &String| spec.len() > 1)
                .collect(),
            note: line.get("note"),
        })
    }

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
            _a_column_of_the_learners => String::new(),
        }
    }

    /// The time that counts against the budget.
    pub fn minutes(&self) -> Option<Minutes> {
        self.interview.or(self.full)
    }

    pub fn was_helped(&self) -> bool {
        self.hints > 0 || self.saw_solution
    }
}

fn date(text: &str) -> Result<Date> {
    let plain = text.replace(',', " ").split_whitespace().collect::<Vec<_>>().join(" ");
    // `%Y` takes any number of digits, and 05.01.27 is not in the year 5.
    let read =
        |format: &str| Date::strptime(format, &plain).ok().filter(|date| date.year() >= 1970);
    let (day_first, month_first) = (read("%d/%m/%Y"), read("%m/%d/%Y"));
    let ambiguous = day_first.zip(month_first).is_some_and(|(one, other)| one != other);
    ensure!(
        !ambiguous,
        "the date {text:?} could have its day or its month first; write it as 2027-01-31"
    );
    let date = DATE_FORMATS.into_iter().find_map(read).or(day_first).or(month_first);
    date.or(plain.parse().ok())
        .with_context(|| format!("{text:?} is not a date; write it as 2027-01-31"))
}

/// A number of minutes, or a time with its units such as `1h 5m`.
fn minutes(text: &str) -> Result<Minutes> {
    let plain = text.trim_start_matches(['~', ' ']).replace(',', ".").to_lowercase();
    let with_units = || plain.parse::<SignedDuration>().ok().map(|time| time.as_secs_f64() / 60.0);
    // With a colon it could be hours and minutes, or minutes and seconds.
    let count = plain
        .parse()
        .ok()
        .or_else(with_units)
        .filter(|count| (0.0..1e5).contains(count) && !plain.contains(':'));
    let count: f64 = count.with_context(|| format!("{text:?} is not a number of minutes"))?;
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
            assert_eq!(date(text).ok(), Some(jiff::civil::date(2027, 1, 25)), "{text}");
        }
        for text in ["01/02/2027", "25.01.27", "2027-02-30", "Monday", ""] {
            assert!(date(text).is_err(), "{text}");
        }
    }

    #[test]
    fn minutes_are_read_with_or_without_units() {
        for text in ["65", "~65", "64,6", "65 min", "65m", "1h 5m", "65 Minutes"] {
            assert_eq!(minutes(text).ok().map(|minutes| minutes.count), Some(65), "{text}");
        }
        for text in ["1:05", "1:05:00", "-3", "NaN", "quick"] {
            assert!(minutes(text).is_err(), "{text}");
        }
    }
}
